/* How a finding is written, as text and as JSON. */
#include "driver/report/printer.h"
#include "tests/support/command.h"
#include "tests/support/test.h"

static const struct source_file mlir = {"a.mlir", "module {\n    aiex.dma_await_task(%t)\n}\n"};
static const struct source_file python = {"design.py", NULL};
static const struct source_file binary = {"insts.bin", NULL};
static const struct origin written = {&python, 2, 5, NULL};
static const struct origin await = {&mlir, 2, 10, &written};
static const struct origin in_binary = {&binary, 0, 64, NULL};

static struct finding *full_finding(struct findings *findings)
{
    struct finding *finding =
        findings_add(findings, FINDING_DEADLOCK, SEVERITY_ERROR, &await, "@out never returns");
    finding_note(findings, finding, &in_binary, "it wants 8 words");
    *VEC_ADD(findings->arena, finding->chain) = (struct wait_link){
        .actor = CONTROLLER, .message = "the controller waits", .origin = &await};
    *VEC_ADD(findings->arena, finding->replay) = "run.hold=core 0,2 at 1 until controller at 2";
    finding->some_timings = true;
    finding->repeats = 2;
    finding->hint = "shorten it";
    return finding;
}

static void finding_append(GString *out, struct finding *finding, bool colour)
{
    paint_findings(&(struct report_printer){.out = out, .colour = colour},
                   &(struct findings){.list = {&finding, 1, 1}});
}

TEST(a_note_with_no_place_is_made_once)
{
    struct arena arena = {0};
    struct findings findings = {.arena = &arena};
    struct finding *finding = full_finding(&findings);
    for (int round = 0; round < 2; round++)
        for (int lock = 4; lock < 6; lock++)
            finding_note(&findings, finding, NULL, "lock %d starts at 0", lock);
    assert_int_equal(finding->notes.count, 3);
    assert_string_equal(finding->notes.items[2].message, "lock 5 starts at 0");
    arena_free(&arena);
}

SCRATCH_TEST(text_has_every_part_in_order)
{
    put_file("design.py", "import aie\n    rt.drain(out)\n");
    struct arena arena = {0};
    struct findings findings = {.arena = &arena};
    g_autoptr(GString) text = g_string_new(NULL);
    finding_append(text, full_finding(&findings), false);
    assert_string_equal(
        text->str,
        "design.py:2: error: deadlock: @out never returns\n"
        "    2 | rt.drain(out)\n"
        "  it wants 8 words [insts.bin, byte 64]\n"
        "  -> the controller waits [design.py:2]\n"
        "  timing: a race: the nominal run does not show it\n"
        "  repeats: 2 more times\n"
        "  hint: shorten it\n"
        "  replay: aiesim ... --nominal --set 'run.hold=core 0,2 at 1 until controller at 2'\n");
    assert_int_equal(remove("design.py"), 0);
    finding_append(text, findings.list.items[0], false);
    assert_contains(text->str, "design.py:2: error: deadlock: @out never returns\n"
                               "  which became a.mlir:2:10\n"
                               "    2 | aiex.dma_await_task(%t)\n");
    finding_append(text, findings.list.items[0], true);
    assert_contains(text->str, "\033[1;31merror: \033[0m");
    arena_free(&arena);
}

SCRATCH_TEST(ops_of_one_python_line_share_a_note_or_a_warning)
{
    struct arena arena = {0};
    struct findings findings = {.arena = &arena};
    struct finding *finding = findings_add(&findings, FINDING_DEADLOCK, SEVERITY_ERROR, NULL, "no");
    const struct origin next_trip = {&mlir, 3, 1, &written};
    finding_note(&findings, finding, &await, "here too");
    finding_note(&findings, finding, &next_trip, "here too");
    finding_note(&findings, finding, &next_trip, "and more");
    g_autoptr(GString) text = g_string_new(NULL);
    finding_append(text, finding, false);
    assert_contains(text->str, ": no\n  here too [design.py:2]\n  and more [design.py:2]\n");

    findings_add(&findings, FINDING_COMPILE, SEVERITY_WARNING, &await, "BD 0")->code =
        COMPILE_EARLY_FREE;
    findings_add(&findings, FINDING_COMPILE, SEVERITY_WARNING, &next_trip, "BD 1")->code =
        COMPILE_EARLY_FREE;
    paint_findings(&(struct report_printer){.out = text}, &findings);
    assert_contains(text->str, "repeats: 1 more time");
    assert_null(strstr(text->str, "BD 1"));
    arena_free(&arena);
}

SCRATCH_TEST(a_long_line_is_cut_around_the_caret)
{
    g_autofree char *filler = g_strnfill(3000, 'x');
    g_autofree char *line = g_strconcat(filler, "é HERE ", filler, NULL);
    struct source_file file = {"a.mlir", line};
    struct finding finding = {.message = "m", .origin = &(struct origin){&file, 1, 3004, NULL}};
    g_autoptr(GString) text = g_string_new(NULL);
    finding_append(text, &finding, false);
    g_auto(GStrv) lines = g_strsplit(text->str, "\n", 0);
    assert_in_range(strlen(lines[1]), 80, 130);
    assert_int_equal(g_utf8_pointer_to_offset(lines[1], strstr(lines[1], "HERE")),
                     strchr(lines[2], '^') - lines[2]);
}

SCRATCH_TEST(names_stay_text)
{
    struct arena arena = {0};
    struct findings findings = {.arena = &arena};
    refuse_input(&findings, NULL, "@\"\033[2J\xFF");
    g_autoptr(GString) text = g_string_new(NULL);
    finding_append(text, findings.list.items[0], false);
    assert_null(strchr(text->str, '\033'));
    json_t *json = findings_json(&findings);
    assert_string_equal(json_text_at(json, "findings.0.message"), "@\"\033[2J\xEF\xBF\xBD");
    json_decref(json);
    g_string_truncate(text, 0);
    shell_word_append(text, "it's $HOME");
    assert_string_equal(text->str, " 'it'\\''s $HOME'");
    arena_free(&arena);
}

SCRATCH_TEST(json_has_the_documented_fields)
{
    struct arena arena = {0};
    struct findings findings = {.arena = &arena};
    full_finding(&findings);
    findings_assume(&findings, "cores keep up");
    json_t *json = findings_json(&findings);
    assert_string_equal(json_text_at(json, "verdict"), "race");
    assert_string_equal(json_text_at(json, "assumptions.0"), "cores keep up");
    json_t *finding = json_at(json, "findings.0");
    assert_string_equal(json_text_at(finding, "timing"), "some");
    assert_true(json_is_false(json_at(finding, "nominal")));
    assert_int_equal(json_integer_value(json_at(finding, "line")), 2);
    assert_string_equal(json_text_at(finding, "source.file"), "design.py");
    assert_int_equal(json_integer_value(json_at(finding, "notes.0.offset")), 64);
    assert_string_equal(json_text_at(finding, "notes.1.message"), "the controller waits");
    assert_string_equal(json_text_at(finding, "chain.0.actor"), "controller");
    assert_string_equal(json_text_at(finding, "replay.0"), "--set");
    assert_contains(json_text_at(finding, "replay.1"), "run.hold=core 0,2");
    json_decref(json);
    arena_free(&arena);
}
