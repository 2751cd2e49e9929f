/* Checks one value against its key, and stores it. */
#include "load/scenario/settings.h"

#include "load/scenario/keys.h"
#include "load/scenario/values.h"

#include <string.h>

struct given_setting {
    struct settings *settings;
    struct section_name section;
    struct key key;
    const char *section_text, *name, *value;
    const struct origin *origin;
    struct findings *findings;
    struct arena *arena;
};

struct settings settings_defaults(void)
{
    return (struct settings){
        .compile.enforce_queue_depth = true, .warn_bd_reuse = true, .mends = true};
}

#define UNSHARE(arena, vec)        \
    ((vec).capacity = (vec).count, \
     (vec).items =                 \
         (vec).count ? arena_copy(arena, (vec).items, (vec).count * sizeof *(vec).items) : NULL)

struct settings settings_copy(struct arena *arena, const struct settings *settings)
{
    struct settings copy = *settings;
    UNSHARE(arena, copy.files);
    UNSHARE(arena, copy.far_ends);
    UNSHARE(arena, copy.compile.scalars);
    UNSHARE(arena, copy.compile.kernel_locks);
    UNSHARE(arena, copy.depths);
    UNSHARE(arena, copy.kernels);
    UNSHARE(arena, copy.parameters);
    UNSHARE(arena, copy.holds);
    UNSHARE(arena, copy.timing);
    UNSHARE(arena, copy.args);
    UNSHARE(arena, copy.allowed);
    UNSHARE(arena, copy.expect.mention);
    return copy;
}

struct compile_options settings_compile_options(struct arena *arena,
                                                const struct settings *settings)
{
    struct compile_options options = settings->compile;
    options.device = settings->device.text;
    options.sequence = settings->sequence.text;
    options.quiet_bd_reuse = !settings->warn_bd_reuse;
    options.redispatched = settings->run.dispatches > 1;
    /* The last value given for a fifo is the one that counts. */
    for (size_t i = settings->depths.count; i-- > 0;) {
        const struct named_setting *depth = &settings->depths.items[i];
        if (!VEC_ANY(later, options.fifo_depths, strcmp(later->name, depth->name) == 0))
            *VEC_ADD(arena, options.fifo_depths) =
                (struct named_value){depth->name + (*depth->name == '@'), depth->value};
    }
    return options;
}

static bool refuse_value(const struct given_setting *given, const char *wanted, const char *advice)
{
    return refuse_input(given->findings, given->origin, "%s.%s must be %s, not '%s'%s",
                        given->section_text, given->name, wanted, given->value, advice);
}

static bool refuse_number(const struct given_setting *given, const char *kind)
{
    const struct key *key = &given->key;
    const char *range = key->most >= 0x1p63 ? (key->least < 0 ? "" : ", 0 or more")
                                            : arena_printf(given->arena, " from %.15g to %.15g",
                                                           key->least, key->most);
    return refuse_value(given, arena_printf(given->arena, "%s%s", kind, range), "");
}

static bool take_whole(const struct given_setting *given, int64_t *value)
{
    guint64 wide;
    if (given->key.most > 0x1p63 &&
        g_ascii_string_to_unsigned(given->value, 10, 0, UINT64_MAX, &wide, NULL)) {
        *value = (int64_t)wide;
        return true;
    }
    return (parse_whole(given->value, value) && (double)*value >= given->key.least &&
            (double)*value <= given->key.most) ||
           refuse_number(given, "a whole number");
}

static bool take_real(const struct given_setting *given, double *value)
{
    return (parse_real(given->value, value) && *value >= given->key.least &&
            *value <= given->key.most) ||
           refuse_number(given, "a number");
}

static bool store_choice(const struct given_setting *given, int *choice)
{
    const char **choices = split_words(given->arena, given->key.form, "|");
    struct guess guess = {.typed = given->value};
    for (int i = 0; choices[i]; i++)
        if (guess_is(given->arena, &guess, choices[i])) {
            *choice = i + (int)given->key.least;
            return true;
        }
    return refuse_value(given, given->key.form, guess.best ? guess_text(given->arena, &guess) : "");
}

static bool find_kind(struct arena *arena, struct guess *guess, enum finding_kind *kind)
{
    for (*kind = 0; *kind < FINDING_KIND_COUNT; ++*kind)
        if (guess_is(arena, guess, finding_kind_name(*kind)))
            return true;
    return false;
}

static bool take_kind(const struct given_setting *given, const char *name, enum finding_kind *kind)
{
    struct guess guess = {.typed = name};
    return find_kind(given->arena, &guess, kind) ||
           refuse_input(given->findings, given->origin, "'%s' is not a kind of finding%s", name,
                        guess_text(given->arena, &guess));
}

static bool store_kinds(const struct given_setting *given, uint32_t *kinds)
{
    *kinds = KINDS_GIVEN;
    if (same_name(given->value, "none"))
        return true;
    for (const char **name = split_words(given->arena, given->value, ","); *name; name++) {
        enum finding_kind kind;
        if (!take_kind(given, *name, &kind))
            return false;
        *kinds |= 1U << kind;
    }
    return true;
}

static bool looks_like_a_kind(const struct given_setting *given, const char *name)
{
    struct guess guess = {.typed = name};
    return find_kind(given->arena, &guess, &(enum finding_kind){0}) ||
           *guess_text(given->arena, &guess) || strchr(name, '-');
}

static bool store_allowance(const struct given_setting *given)
{
    struct allowance allowance = {.origin = given->origin};
    size_t length = strcspn(given->value, "@");
    const char *name = trimmed(given->arena, given->value, length);
    allowance.kind = FINDING_KIND_COUNT;
    if (*name && !given->value[length] && !looks_like_a_kind(given, name))
        allowance.place = name;
    else if ((*name || !given->value[length]) && !take_kind(given, name, &allowance.kind))
        return false;
    if (given->value[length]) {
        char *file = arena_strdup(given->arena, given->value + length + 1);
        char *colon = strrchr(file, ':');
        guint64 line = 0;
        if (!*file ||
            (colon && !g_ascii_string_to_unsigned(colon + 1, 10, 1, UINT32_MAX, &line, NULL)))
            return refuse_value(given, given->key.form, "");
        if (colon)
            *colon = '\0';
        allowance.place = unquoted(given->arena, file);
        allowance.line = (uint32_t)line;
    }
    *VEC_ADD(given->arena, given->settings->allowed) = allowance;
    return true;
}

/* position = ACTOR "at" STEP */
static const char *take_position(const char *text, actor_id *actor, uint64_t *step)
{
    if (!text || !(text = actor_parse(text, actor)) || !(text = after_word(text, "at")))
        return NULL;
    text += strspn(text, " \t");
    char *end;
    *step = g_ascii_strtoull(text, &end, 10);
    return g_ascii_isdigit(*text) ? end : NULL;
}

static bool store_hold(const struct given_setting *given)
{
    struct hold hold;
    const char *rest = take_position(given->value, &hold.actor, &hold.step);
    rest = take_position(rest ? after_word(rest, "until") : NULL, &hold.other, &hold.other_step);
    if (!rest || *rest)
        return refuse_value(given, "like 'shim 0,0 MM2S 0 at 0 until controller at 9'", "");
    *VEC_ADD(given->arena, given->settings->holds) = hold;
    return true;
}

static bool store_channel(const struct given_setting *given, actor_id *channel)
{
    unsigned index;
    bool is_channel = names_far_end(given->value, &index);
    *channel = (actor_id)index;
    return is_channel || refuse_value(given, "a channel, like 'shim 0,0 MM2S 0'", "");
}

static bool take_operand(const char *word, struct contents *contents, double *real, int64_t *whole)
{
    if (parse_whole(word, whole)) {
        *real = (double)*whole;
        return true;
    }
    contents->is_whole = false;
    return parse_real(word, real);
}

static bool store_contents(const struct given_setting *given, struct contents *contents)
{
    *contents = (struct contents){.is_whole = true, .origin = given->origin};
    const char **words = split_words(given->arena, given->value, "");
    size_t operands = g_strv_length((char **)words) - 1;
    if (same_name(words[0], "file") && operands) {
        const char *path = after_word(given->value, "file");
        path = unquoted(given->arena, trimmed(given->arena, path, strlen(path)));
        contents->kind = CONTENTS_FILE;
        contents->path = path_from(given->arena, given->origin, path);
        return true;
    }
    if (same_name(words[0], "iota") && operands <= 2) {
        contents->kind = CONTENTS_IOTA;
        contents->step = 1;
        contents->whole_step = 1;
    } else if (same_name(words[0], "fill") && operands == 1) {
        contents->kind = CONTENTS_FILL;
    } else if (same_name(words[0], "random") && operands <= 1) {
        contents->kind = CONTENTS_RANDOM;
    }
    bool good = contents->kind != CONTENTS_NONE &&
                (operands < 1 ||
                 take_operand(words[1], contents, &contents->first, &contents->whole_first)) &&
                (operands < 2 ||
                 take_operand(words[2], contents, &contents->step, &contents->whole_step)) &&
                (contents->kind != CONTENTS_RANDOM || contents->is_whole);
    return good || refuse_value(given, given->key.form, "");
}

static bool store_scratchpad(const struct given_setting *given)
{
    struct parameter_setting parameter = {.origin = given->origin};
    int64_t word = 0;
    if (!parse_whole(given->name, &word))
        parameter.name = given->name + (given->name[0] == '@');
    if (word < 0 || word >= SCRATCHPAD_WORDS)
        return refuse_input(
            given->findings, given->origin,
            "a key of [scratchpad] is a parameter's name, or a word's index, 0 to %d, not '%s'",
            SCRATCHPAD_WORDS - 1, given->name);
    parameter.word = (uint8_t)word;
    struct given_setting each = *given;
    for (const char **value = split_words(given->arena, given->value, ","); *value; value++) {
        each.value = *value;
        if (!take_whole(&each, VEC_ADD(given->arena, parameter.values)))
            return false;
    }
    *VEC_ADD(given->arena, given->settings->parameters) = parameter;
    return true;
}

static void store_scalar(const struct given_setting *given, int64_t value)
{
    const char *name = arena_printf(given->arena, "arg%u", given->section.index);
    VEC_FOR (scalar, given->settings->compile.scalars)
        if (strcmp(scalar->name, name) == 0) {
            scalar->value = value;
            return;
        }
    *VEC_ADD(given->arena, given->settings->compile.scalars) = (struct named_value){name, value};
}

static bool store_whole(const struct given_setting *given, void *field)
{
    int64_t value;
    if (!take_whole(given, &value))
        return false;
    switch (given->key.type) {
    case KEY_UNSIGNED:
        *(unsigned *)field = (unsigned)value;
        return true;
    case KEY_NAMED:
        *VEC_ADD(given->arena, *(struct named_settings *)field) =
            (struct named_setting){given->name + (given->name[0] == '@'), value, given->origin};
        return true;
    case KEY_SCALAR:
        store_scalar(given, value);
        return true;
    case KEY_FORMAT:
        return value <= SCENARIO_FORMAT ||
               refuse_input(given->findings, given->origin,
                            "this scenario is in format %d, and aiesim %s reads up to format %d",
                            (int)value, AIESIM_VERSION, SCENARIO_FORMAT);
    default:
        *(uint64_t *)field = (uint64_t)value;
        return true;
    }
}

static bool store_timing(const struct given_setting *given)
{
    struct timing_setting *setting = VEC_ADD(given->arena, given->settings->timing);
    setting->offset = given->key.offset;
    return take_real(given, &setting->value);
}

static struct arg_settings *argument(const struct given_setting *given)
{
    VEC_FOR (arg, given->settings->args)
        if (arg->index == given->section.index)
            return arg;
    struct arg_settings *arg = VEC_ADD(given->arena, given->settings->args);
    *arg = (struct arg_settings){.index = given->section.index, .origin = given->origin};
    return arg;
}

struct far_end *settings_far_end(struct arena *arena, struct settings *settings, actor_id channel,
                                 const struct origin *origin)
{
    VEC_FOR (end, settings->far_ends)
        if (end->channel == channel)
            return end;
    struct far_end *end = VEC_ADD(arena, settings->far_ends);
    *end = willing_far_end(channel, origin);
    return end;
}

/* What the key's offset counts from. */
static char *record_of(const struct given_setting *given)
{
    if (given->section.id == SECTION_ARG && given->key.type != KEY_SCALAR)
        return (char *)argument(given);
    if (given->section.id == SECTION_FAR_END)
        return (char *)settings_far_end(given->arena, given->settings,
                                        (actor_id)given->section.index, given->origin);
    return (char *)given->settings;
}

static bool store(const struct given_setting *given)
{
    void *field = record_of(given) + given->key.offset;
    struct text_setting text = {given->value, given->origin};
    if (given->key.type == KEY_PATH || given->key.type == KEY_PATHS)
        text.text = path_from(given->arena, given->origin, given->value);
    switch (given->key.type) {
    case KEY_FLAG:
        return parse_flag(given->value, field) || refuse_value(given, "true or false", "");
    case KEY_REAL:
        return take_real(given, field);
    case KEY_CHOICE:
        return store_choice(given, field);
    case KEY_STRING:
        *(const char **)field = given->value;
        return true;
    case KEY_PATH:
    case KEY_TEXT:
        *(struct text_setting *)field = text;
        return true;
    case KEY_LOCK_STEPS:
        *VEC_ADD(given->arena, given->settings->compile.kernel_locks) = (struct kernel_locks){
            given->name + (given->name[0] == '@'), given->value, given->origin};
        return true;
    case KEY_PATHS:
    case KEY_TEXTS:
        *VEC_ADD(given->arena, *(struct text_settings *)field) = text;
        return true;
    case KEY_CONTENTS:
        return store_contents(given, field);
    case KEY_KINDS:
        return store_kinds(given, field);
    case KEY_CHANNEL:
        return store_channel(given, field);
    case KEY_TIMING:
        return store_timing(given);
    case KEY_SCRATCHPAD:
        return store_scratchpad(given);
    case KEY_HOLD:
        return store_hold(given);
    case KEY_ALLOW:
        return store_allowance(given);
    default:
        return store_whole(given, field);
    }
}

bool settings_set(struct settings *settings, const char *section, const char *key,
                  const char *value, const struct origin *origin, struct findings *findings)
{
    struct arena *arena = findings->arena;
    value = unquoted(arena, value);
    struct given_setting given = {
        .settings = settings,
        .section_text = section,
        .name = arena_strdup(arena, unquoted(arena, key)),
        .value = arena_strdup(arena, value),
        .origin = origin,
        .findings = findings,
        .arena = arena,
    };
    if (!section_find(section, &given.section, origin, findings) ||
        !key_find(given.section.id, given.name, &given.key, origin, findings))
        return false;
    if (!value[strspn(value, " \t")] && given.key.type != KEY_KINDS && given.key.type != KEY_STRING)
        return refuse_input(findings, origin, "%s.%s has no value; it takes %s", section, key,
                            given.key.form);
    settings->expect.given |= given.section.id == SECTION_EXPECT;
    return store(&given);
}

bool settings_assign(struct settings *settings, const char *assignment, struct findings *findings)
{
    struct arena *arena = findings->arena;
    const char *dot = strchr(assignment, '.'), *equals = strchr(assignment, '=');
    if (!dot || !equals || equals < dot)
        return refuse_input(findings, NULL, "a setting is SECTION.KEY=VALUE, not '%s'", assignment);
    return settings_set(settings, trimmed(arena, assignment, (size_t)(dot - assignment)),
                        trimmed(arena, dot + 1, (size_t)(equals - dot - 1)),
                        trimmed(arena, equals + 1, strlen(equals + 1)), NULL, findings);
}
