/* Scenario files, through inih. The line reader here counts lines and makes up for what inih lacks:
 * long lines, indented keys, # comments after a value, quotes, and sections that list steps. */
#include "load/scenario/keys.h"
#include "load/scenario/values.h"

#include <ini.h>
#include <string.h>

struct scenario_reader {
    const struct source_file *file;
    const char *rest;
    uint32_t line_number;
    const char *line; /* in full, without its indentation and comment */
    const struct origin *origin;
    const char *section_text;
    struct section_name section;
    GHashTable *lines_of_keys;
    struct settings *settings;
    struct findings *findings;
    bool failed;
};

/* A comment starts a line or follows white space. A quote counts if it starts a word and closes. */
static size_t length_before_comment(const char *line, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        bool starts_word = i == 0 || strchr(" \t]", line[i - 1]);
        if (starts_word && (line[i] == ';' || line[i] == '#'))
            return i;
        if ((line[i] == '"' || line[i] == '\'') && (starts_word || line[i - 1] == '=')) {
            const char *close = memchr(line + i + 1, line[i], length - i - 1);
            i = close ? (size_t)(close - line) : i;
        }
    }
    return length;
}

static void take_line(struct scenario_reader *reader)
{
    struct arena *arena = reader->findings->arena;
    size_t indent = strspn(reader->rest, " \t");
    const char *start = reader->rest + indent;
    size_t length = strcspn(start, "\r\n");
    reader->rest =
        start + length + (g_str_has_prefix(start + length, "\r\n") ? 2 : !!start[length]);
    char *line = arena_strndup(arena, start, length);
    /* Text pasted from a web page has no-break spaces. Those after a quote may be a name's own. */
    const char *quote = line + strcspn(line, "\"'");
    for (char *space = line; (space = strstr(space, "\xC2\xA0")) && space < quote;)
        space[0] = space[1] = ' ';
    line[length_before_comment(line, length)] = '\0';
    reader->line = g_strstrip(line);
    struct origin origin = {reader->file, ++reader->line_number, (uint32_t)indent + 1, NULL};
    reader->origin = arena_copy(arena, &origin, sizeof origin);
}

static bool open_section(struct scenario_reader *reader)
{
    struct arena *arena = reader->findings->arena;
    const char *close = strchr(reader->line, ']');
    if (!close || close[1])
        return refuse_input(reader->findings, reader->origin,
                            "a section's name stands alone on its line, between [ and ]");
    reader->section_text = trimmed(arena, reader->line + 1, (size_t)(close - reader->line - 1));
    if (!section_find(reader->section_text, &reader->section, reader->origin, reader->findings))
        return false;
    if (reader->section.id == SECTION_FAR_END)
        settings_far_end(arena, reader->settings, (actor_id)reader->section.index, reader->origin);
    return true;
}

static struct text_settings *steps_of(const struct scenario_reader *reader)
{
    return reader->section.id == SECTION_SETUP      ? &reader->settings->setup
           : reader->section.id == SECTION_SEQUENCE ? &reader->settings->steps
                                                    : NULL;
}

static bool check_pair(struct scenario_reader *reader, size_t room)
{
    size_t key_length = strcspn(reader->line, "=:");
    if (!reader->line[key_length] || key_length == 0)
        return refuse_input(reader->findings, reader->origin,
                            "expected KEY = VALUE, a [section] or a comment");
    if (key_length + 2 > room)
        return refuse_input(reader->findings, reader->origin,
                            "a key may be at most %zu characters long", room - 2);
    return reader->section_text ||
           refuse_input(reader->findings, reader->origin,
                        "this key comes before any section, such as [design]");
}

/* Hands inih the start of the next KEY = VALUE line. */
static char *next_pair(char *buffer, int size, void *context)
{
    struct scenario_reader *reader = context;
    size_t room = (size_t)size - 2;
    while (!reader->failed && *reader->rest) {
        take_line(reader);
        if (!*reader->line)
            continue;
        if (*reader->line == '[') {
            reader->failed = !open_section(reader);
        } else if (steps_of(reader)) {
            *VEC_ADD(reader->findings->arena, *steps_of(reader)) =
                (struct text_setting){reader->line, reader->origin};
        } else if (check_pair(reader, room)) {
            g_strlcpy(buffer, reader->line, room);
            return buffer;
        } else {
            reader->failed = true;
        }
    }
    return NULL;
}

static bool check_not_repeated(struct scenario_reader *reader, const char *name)
{
    struct key key;
    if (!key_find(reader->section.id, name, &key, reader->origin, reader->findings))
        return false;
    char *identity = arena_printf(reader->findings->arena, "%d %u %s", reader->section.id,
                                  reader->section.index, key_is_pattern(&key) ? name : key.name);
    const struct origin *first = g_hash_table_lookup(reader->lines_of_keys, identity);
    g_hash_table_insert(reader->lines_of_keys, identity, (void *)reader->origin);
    return !first || key_repeats(&key) ||
           refuse_input(reader->findings, reader->origin, "%s.%s was already given at line %u",
                        reader->section_text, name, first->line);
}

static int take_pair(void *context, const char *section G_GNUC_UNUSED, const char *name,
                     const char *cut_value G_GNUC_UNUSED)
{
    struct scenario_reader *reader = context;
    const char *value = reader->line + strcspn(reader->line, "=:") + 1;
    reader->failed = !check_not_repeated(reader, name) ||
                     !settings_set(reader->settings, reader->section_text, name,
                                   value + strspn(value, " \t"), reader->origin, reader->findings);
    return !reader->failed;
}

/* A reproducer is judged by the rules of the fuzzer that found it. Those of release 0.1.0 do not
 * state them, and only their heading tells what they are. */
static void migrate_reproducer(struct settings *settings, const char *text)
{
    if (g_regex_match_simple("^;.*shrunk by aiesim fuzz", text,
                             G_REGEX_CASELESS | G_REGEX_MULTILINE | G_REGEX_RAW, 0))
        settings->strict = settings->run.ignores_loss = true;
}

bool settings_read(struct settings *settings, const struct source_file *scenario,
                   struct findings *findings)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    g_autoptr(GHashTable) lines_of_keys = g_hash_table_new(g_str_hash, g_str_equal);
    struct scenario_reader reader = {
        .file = scenario,
        .rest = scenario->text,
        .lines_of_keys = lines_of_keys,
        .settings = settings,
        .findings = findings,
    };
    if (g_str_has_prefix(reader.rest, byte_order_mark))
        reader.rest += strlen(byte_order_mark);
    migrate_reproducer(settings, reader.rest);
    int status = ini_parse_stream(next_pair, &reader, take_pair, &reader);
    if (status != 0 && !reader.failed)
        return refuse_input(findings, reader.origin, "this is not a well-formed INI file");
    return !reader.failed;
}
