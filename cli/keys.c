/* aiesim keys: the table of settings, for people, for the docs and for completion. */
#include "load/scenario/keys.h"
#include "cli/commands.h"
#include "driver/help.h"
#include "driver/report.h"

#include <string.h>

static double default_on(const struct generation *generation, size_t offset)
{
    struct timing timing = generation->timing->defaults;
    return *timing_value(&timing, offset);
}

static void append_defaults(GString *text, size_t offset)
{
    double oldest = default_on(generations[0], offset);
    bool differ = false;
    FOR_EACH_GENERATION (generation)
        differ |= default_on(generation, offset) != oldest;
    if (!differ)
        g_string_append_printf(text, " (%.10g", oldest);
    for (size_t i = 0; differ && generations[i]; i++)
        g_string_append_printf(text, "%s%s %.10g", i ? ", " : " (", generations[i]->name,
                               default_on(generations[i], offset));
    g_string_append_c(text, ')');
}

static char *meaning_of(const struct key *key)
{
    GString *text = g_string_new(key->help);
    if (key->type == KEY_TIMING)
        append_defaults(text, key->offset);
    if (key_repeats(key))
        g_string_append(text, "; may be repeated");
    if (key->option)
        g_string_append_printf(text, " (--%s)", key->option);
    return g_string_free(text, FALSE);
}

static void append_section(GString *out, enum section_id id, bool markdown)
{
    g_string_append_printf(
        out, markdown ? "\n## [%s]\n\n%c%s.\n" : "[%s]  %c%s\n", sections[id].name,
        markdown ? g_ascii_toupper(*sections[id].help) : *sections[id].help, sections[id].help + 1);
    const char *heading = "\n| Key | Value | Meaning |\n|---|---|---|\n";
    FOR_EACH_KEY (key) {
        if (key->section != id)
            continue;
        g_autofree char *meaning = meaning_of(key);
        g_autoptr(GString) form = g_string_new(key->form);
        if (markdown) {
            g_string_replace(form, "|", "\\|", 0);
            g_string_append_printf(out, "%s| `%s` | `%s` | %s |\n", heading, key->name, form->str,
                                   meaning);
            heading = "";
        } else {
            g_string_printf(form, "%s = %s", key->name, key->form);
            help_row(out, form->str, meaning);
        }
    }
    g_string_append(out, markdown ? "" : "\n");
}

static void print_keys(bool markdown)
{
    g_autoptr(GString) out =
        g_string_new(markdown ? "# Scenario keys\n\n"
                                "`aiesim keys --markdown` writes this page. Any key can also be "
                                "given as `--set SECTION.KEY=VALUE`.\n"
                                "[Scenarios](scenarios.md) shows how they are used.\n"
                              : "");
    for (enum section_id id = 0; id < SECTION_COUNT; id++)
        append_section(out, id, markdown);
    fputs(out->str, stdout);
}

static json_t *keys_json(void)
{
    json_t *list = json_array();
    FOR_EACH_KEY (key) {
        g_autofree char *meaning = meaning_of(key);
        json_array_append_new(list,
                              json_pack("{ss ss ss ss}", "section", sections[key->section].name,
                                        "key", key->name, "value", key->form, "meaning", meaning));
    }
    return json_pack("{so}", "keys", list);
}

int keys_command(int argc, char **argv)
{
    gboolean markdown = FALSE;
    const GOptionEntry options[] = {
        {"markdown", 0, 0, G_OPTION_ARG_NONE, &markdown, "print Markdown tables", NULL},
        {0},
    };
    const struct usage usage = {
        .command = "keys",
        .summary =
            "Lists the sections and keys of a scenario file. Any of them can also be given as\n"
            "--set SECTION.KEY=VALUE.",
        .options = options,
    };
    struct arena arena = {0};
    struct findings findings = {.arena = &arena};
    struct request request;
    int status = 0;
    if (!request_parse(&request, &usage, argc, argv, &findings))
        status = report_findings(&request, &findings);
    else if (!request.answered && request.json)
        print_json(keys_json());
    else if (!request.answered)
        print_keys(markdown);
    arena_free(&arena);
    return status;
}
