#include "driver/request.h"

#include "driver/help.h"
#include "driver/text.h"
#include "load/scenario/keys.h"
#include "load/scenario/values.h"

#include <string.h>

struct option_parser {
    struct request *request;
    const struct usage *usage;
    struct findings *findings;
    VEC(GOptionEntry) options;
    gboolean json, latest, help, version;
};

static bool is_negation(const struct key *key)
{
    return g_str_has_prefix(key->option, "no-");
}

/* Where no key has that option, as for --set, its value is the setting. A switch has no value. */
static const char *option_setting(struct arena *arena, const char *option, const char *value)
{
    FOR_EACH_KEY (key)
        if (g_strcmp0(key->option, option) == 0)
            return arena_printf(arena, "%s.%s=%s", sections[key->section].name, key->name,
                                value              ? value
                                : is_negation(key) ? "false"
                                                   : "true");
    return arena_strdup(arena, value);
}

static gboolean take_setting(const char *option, const char *value, void *context,
                             GError **error G_GNUC_UNUSED)
{
    struct option_parser *parser = context;
    struct arena *arena = parser->findings->arena;
    if (strcmp(option, "--kernels") == 0)
        parser->request->kernel_library = arena_strdup(arena, value);
    else
        *VEC_ADD(arena, parser->request->settings) =
            option_setting(arena, option + strlen("--"), value);
    return TRUE;
}

static void add_setting_option(struct option_parser *parser, const char *name, const char *form,
                               const char *help)
{
    *VEC_ADD(parser->findings->arena, parser->options) = (GOptionEntry){
        .long_name = name,
        .flags = form ? G_OPTION_FLAG_FILENAME : G_OPTION_FLAG_NO_ARG,
        .arg = G_OPTION_ARG_CALLBACK,
        .arg_data = (void *)take_setting,
        .description = help,
        .arg_description = form,
    };
}

static void add_switch(struct option_parser *parser, const char *name, char letter, gboolean *value,
                       const char *help)
{
    *VEC_ADD(parser->findings->arena, parser->options) =
        (GOptionEntry){name, letter, 0, G_OPTION_ARG_NONE, value, help, NULL};
}

static unsigned group_of(const struct key *key)
{
    return key->section == SECTION_RUN      ? OPTIONS_RUN
           : key->section == SECTION_REPORT ? OPTIONS_REPORT
                                            : OPTIONS_DESIGN;
}

static void list_options(struct option_parser *parser)
{
    struct arena *arena = parser->findings->arena;
    for (const GOptionEntry *own = parser->usage->options; own && own->long_name; own++)
        *VEC_ADD(arena, parser->options) = *own;
    FOR_EACH_KEY (key)
        if (key->option && parser->usage->offers & group_of(key))
            add_setting_option(parser, key->option, key->type == KEY_FLAG ? NULL : key->form,
                               is_negation(key) ? arena_printf(arena, "do not %s", key->help)
                                                : key->help);
    if (parser->usage->offers & OPTIONS_RUN)
        add_setting_option(parser, "kernels", "LIB.so",
                           "call its C functions in place of the external kernels");
    if (parser->usage->offers) {
        add_setting_option(parser, "set", "SECTION.KEY=VALUE",
                           "any scenario key; 'aiesim keys' lists them");
        add_switch(parser, "latest", 0, &parser->latest,
                   "take the newest design in $NPU_CACHE_HOME or ~/.npu/cache");
    }
    add_switch(parser, "json", 0, &parser->json, "print one JSON object, whatever the outcome");
    add_switch(parser, "help", 'h', &parser->help, "print this help");
    add_switch(parser, "version", 0, &parser->version, "print the version");
    *VEC_ADD(arena, parser->options) = (GOptionEntry){0};
}

/* GLib would take --nominal=false for --nominal. */
static bool check_switches(struct option_parser *parser, int argc, char **argv)
{
    bool good = true;
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++) {
        parser->request->json |= strcmp(argv[i], "--json") == 0;
        if (!good || !g_str_has_prefix(argv[i], "--") || !strchr(argv[i], '='))
            continue;
        const char *name = trimmed(parser->findings->arena, argv[i] + 2, strcspn(argv[i] + 2, "="));
        for (const GOptionEntry *option = parser->options.items; option->long_name; option++)
            if ((option->arg == G_OPTION_ARG_NONE || option->flags & G_OPTION_FLAG_NO_ARG) &&
                strcmp(option->long_name, name) == 0)
                good = refuse_input(parser->findings, NULL, "--%s takes no value", name);
    }
    return good;
}

static bool refuse_option(struct option_parser *parser, const char *word)
{
    struct arena *arena = parser->findings->arena;
    struct guess guess = {.typed = trimmed(arena, word, strcspn(word, "="))};
    for (const GOptionEntry *option = parser->options.items; option->long_name; option++)
        guess_consider(arena, &guess, arena_printf(arena, "--%s", option->long_name));
    return refuse_input(parser->findings, NULL, "there is no option %s%s", guess.typed,
                        guess.best                      ? guess_text(arena, &guess)
                        : parser->request->script.count ? "; a script's own arguments go after --"
                                                        : "; --help lists them");
}

static bool take_operand(struct option_parser *parser, const char *word)
{
    struct request *request = parser->request;
    struct arena *arena = parser->findings->arena;
    if (!parser->usage->offers || !has_extension(word, ".py"))
        *VEC_ADD(arena, request->inputs) = strcmp(word, "-") == 0 ? "/dev/stdin" : word;
    else if (request->script.count)
        return refuse_input(parser->findings, NULL,
                            "%s and %s are both scripts; a script's own arguments go after --",
                            *request->script.items, word);
    else
        *VEC_ADD(arena, request->script) = word;
    return true;
}

/* After "--" come inputs that may begin with a dash, and once a script is named its arguments. */
static bool take_last_words(struct option_parser *parser, int count, char **words)
{
    for (int i = 0; i < count; i++)
        if (parser->request->script.count)
            *VEC_ADD(parser->findings->arena, parser->request->script) = words[i];
        else if (!take_operand(parser, words[i]))
            return false;
    return true;
}

static bool parse_words(struct option_parser *parser, int argc, char **argv)
{
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    GOptionGroup *group = g_option_group_new("aiesim", "", "", parser, NULL);
    g_option_group_add_entries(group, parser->options.items);
    g_option_context_set_main_group(context, group);
    g_option_context_set_help_enabled(context, FALSE);
    g_option_context_set_ignore_unknown_options(context, TRUE);

    char **words = ARENA_ARRAY(parser->findings->arena, char *, (size_t)argc + 1);
    memcpy((void *)words, (void *)argv, (size_t)argc * sizeof *words);
    g_autoptr(GError) error = NULL;
    int dashes = 1;
    while (dashes < argc && strcmp(argv[dashes], "--") != 0)
        dashes++;
    int count = MIN(dashes, argc);
    words[count] = NULL;
    if (!g_option_context_parse(context, &count, &words, &error))
        return refuse_input(parser->findings, NULL, "%s", error->message);
    for (int i = 1; i < count; i++)
        if (words[i][0] == '-' && words[i][1] ? !refuse_option(parser, words[i])
                                              : !take_operand(parser, words[i]))
            return false;
    return dashes >= argc || take_last_words(parser, argc - dashes - 1, argv + dashes + 1);
}

static void print_version(bool json)
{
    if (json)
        print_json(json_pack("{ss}", "version", AIESIM_VERSION));
    else
        puts("aiesim " AIESIM_VERSION);
}

bool request_parse(struct request *request, const struct usage *usage, int argc, char **argv,
                   struct findings *findings)
{
    *request = (struct request){0};
    struct option_parser parser = {.request = request, .usage = usage, .findings = findings};
    list_options(&parser);
    if (!check_switches(&parser, argc, argv) || !parse_words(&parser, argc, argv))
        return false;
    request->latest = parser.latest;
    request->answered = parser.help || parser.version;
    if (parser.help)
        help_print(usage, parser.options.items, request->json);
    else if (parser.version)
        print_version(request->json);
    return true;
}
