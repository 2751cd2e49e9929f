/* Judges each mistake of cases.txt and its sound twin, and replays the races. */
#include "tests/support/command.h"
#include "tests/support/test.h"

#include <stdbool.h>

static char *read_beside(const char *name, const char *ending)
{
    g_autofree char *path = g_strconcat("scenarios/../tests/faults/", name, ending, NULL);
    char *text = NULL;
    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    return text;
}

static char *take_lines(char ***line, char sign)
{
    GString *text = g_string_new("");
    for (char **first = *line; **line && ***line == sign; ++*line)
        g_string_append_printf(text, "%s%s", *line == first ? "" : "\n",
                               **line + MIN(strlen(**line), 2));
    return g_string_free(text, false);
}

static char **apply_edits(GString *design, char **line)
{
    while (*line && **line == '-') {
        g_autofree char *old = take_lines(&line, '-'), *new = take_lines(&line, '+');
        if (g_string_replace(design, old, new, 1) != 1)
            fail_msg("the design has no '%s'", old);
    }
    return line;
}

static bool is_at(json_t *remark, char **source, const char *text)
{
    json_int_t line = json_integer_value(json_at(remark, "line"));
    return line && strstr(source[line - 1], text);
}

static bool points_at(json_t *finding, const char *design, const char *text)
{
    g_auto(GStrv) source = g_strsplit(design, "\n", 0);
    size_t i;
    json_t *note;
    json_array_foreach (json_at(finding, "notes"), i, note)
        if (is_at(note, source, text))
            return true;
    return is_at(finding, source, text);
}

static bool replays(json_t *finding, const char *options)
{
    g_autoptr(GString) replay = g_string_new(options);
    size_t i;
    json_t *item;
    json_array_foreach (json_at(finding, "replay"), i, item)
        g_string_append_printf(replay, " '%s'", json_string_value(item));
    g_auto(ran) run = run_shell("aiesim bad.mlir --json --nominal %s", replay->str);
    json_array_foreach (json_at(run.json, "findings"), i, item)
        if (json_equal(json_at(item, "kind"), json_at(finding, "kind")))
            return true;
    return false;
}

static bool begins_with_kinds(json_t *findings, const char *list)
{
    g_auto(GStrv) kinds = g_strsplit(list, ",", 0);
    for (size_t i = 0; kinds[i]; i++)
        if (i >= json_array_size(findings) ||
            !g_str_equal(json_text_at(json_array_get(findings, i), "kind"), kinds[i]))
            return false;
    return true;
}

/* What is wrong with the report on the faulty design, or NULL. */
static const char *flaw(const struct ran *run, char **heading, char **line, const char *design)
{
    json_t *first = json_at(run->json, "findings.0");
    if (!g_str_equal(json_text_at(run->json, "verdict"), heading[2]))
        return "the verdict";
    if (!begins_with_kinds(json_at(run->json, "findings"), heading[3]))
        return "the kinds";
    if (g_str_equal(heading[2], "race") && !replays(first, heading[4] ? heading[4] : ""))
        return "the replay";
    for (; *line && **line; line++)
        if (g_str_has_prefix(*line, "at ") ? !points_at(first, design, *line + strlen("at "))
                                           : !strstr(run->out, *line + strlen("says ")))
            return *line;
    return NULL;
}

/* Many twins move only a part of the base design's arguments. */
static bool warns_only_of_unused_parts(json_t *report)
{
    size_t i;
    json_t *finding;
    json_array_foreach (json_at(report, "findings"), i, finding)
        if (g_str_equal(json_text_at(finding, "severity"), "warning") &&
            !g_str_equal(json_text_at(finding, "kind"), "lost-data"))
            return false;
    return true;
}

static bool holds(const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
    g_auto(GStrv) heading = g_strsplit(lines[0], " ", 5);
    g_autofree char *base = read_beside(heading[1], ".mlir");
    g_autoptr(GString) design = g_string_new(base);
    char **line = apply_edits(design, lines + 1);
    put_file("good.mlir", design->str);
    assert_string_equal(*line, "break");
    line = apply_edits(design, line + 1);
    put_file("bad.mlir", design->str);

    const char *options = heading[4] ? heading[4] : "";
    g_auto(ran) good = run_shell("aiesim good.mlir --json %s", options);
    g_auto(ran) bad = run_shell("aiesim bad.mlir --json %s", options);
    bool is_clean = good.status == 0 && warns_only_of_unused_parts(good.json);
    const char *wrong = is_clean ? flaw(&bad, heading, line, design->str) : "the sound twin";
    if (wrong)
        print_error("%s: %s: %.400s\n", heading[0], wrong, is_clean ? bad.out : good.out);
    return !wrong;
}

SCRATCH_TEST(each_mistake_is_found_at_its_line_and_its_twin_is_clean)
{
    g_autofree char *table = read_beside("cases", ".txt");
    g_auto(GStrv) cases = g_strsplit(table, "\ncase ", 0);
    assert_true(g_strv_length(cases) > 1);
    unsigned failures = 0;
    for (char **text = cases + 1; *text; text++)
        failures += !holds(*text);
    assert_int_equal(failures, 0);
}
