/* One mistake in a sound design: the first line must be the mistaken one, and the hint undo it. */
#include "tests/support/command.h"
#include "tests/support/test.h"

#include <stdbool.h>

struct slip {
    const char *design; /* in tests/faults */
    const char *script; /* for sed */
    json_int_t line;
    const char *cure; /* NULL: none may be offered */
};

static bool is_undone(const struct slip *slip)
{
    g_auto(ran) run = run_shell("sed '%s' scenarios/../tests/faults/%s.mlir | aiesim - --json",
                                slip->script, slip->design);
    const char *hint = json_string_value(json_at(run.json, "findings.0.hint"));
    json_int_t line = json_integer_value(json_at(run.json, "findings.0.line"));
    g_autofree char *wanted = g_strconcat(slip->cure, ": a run with that change passes", NULL);
    bool holds = run.status && line == slip->line &&
                 (slip->cure ? g_strcmp0(hint, wanted) == 0 : !hint || !strstr(hint, "a run with"));
    if (!holds)
        print_error("%s, %s: line %d, %s\n", slip->design, slip->script, (int)line, hint);
    return holds;
}

#define CHECK_SLIPS(...)                                  \
    do {                                                  \
        static const struct slip slips[] = {__VA_ARGS__}; \
        unsigned failures = 0;                            \
        for (size_t i = 0; i < G_N_ELEMENTS(slips); i++)  \
            failures += !is_undone(&slips[i]);            \
        assert_int_equal(failures, 0);                    \
    } while (0)

SCRATCH_TEST(slips_in_a_core)
{
    CHECK_SLIPS(
        {"fifo", "16s/1)/2)/", 16, "release 1 object"}, {"fifo", "16p", 17, "drop one of the two"},
        {"fifo", "17d", 14, "release it after its last use"},
        {"fifo", "15{h;d};16G", 15, "move it after that use"},
        {"fifo", "17{h;d};18G", 18, "move it into that loop"},
        {"fifo", "13{s/%x/%x, %z/;s/1) \\(.*\\): \\(.*\\)/2) : \\2, \\2/}", 13, "acquire 1 object"},
        {"fifo", "11s/92[0-9]*/7/", 12, "let it run to 8"});
}

SCRATCH_TEST(slips_in_the_sequence)
{
    CHECK_SLIPS({"relay", "31s/len = 2048/len = 1024/", 31, "give it a length of 2048"},
                {"relay", "35s/len = 2048/len = 1024/", 35, "give it a length of 2048"},
                {"relay", "35s/offset = 0/offset = 64/", 35, "give it offset 0"},
                {"relay", "37s/true/false/", 37, "set issue_token = true"},
                {"relay", "37s/true/true, repeat_count = 1/", 37, "give it a repeat count of 0"},
                {"relay", "34s/@out/@in/", 34, "name @out"}, {"relay", "38d", 30, "start it"},
                {"relay", "38{h;d};40G", 40, "start it before that wait"},
                {"relay", "40d", 35, "let it issue a token, and wait for it"},
                {"fifo", "23s/\\[1, 1, 1, 2048\\]\\[0, 0, 0, 1\\]/[1, 1, 8, 256][0, 0, 512, 1]/",
                 23, "give it the strides [0, 0, 256, 1]"});
}

SCRATCH_TEST(slips_in_locks_routes_and_links)
{
    CHECK_SLIPS({"relay", "6s/init = 1/init = 0/", 6, "give @free an initial value of 1"},
                {"relay", "17s/%full/%free/", 17, "release @full"},
                {"relay", "22s/1)/2)/", 22, "give this acquire of @full a value of 1"},
                {"relay", "24d", 23, "release it there"},
                {"relay", "20s/MM2S, 0/MM2S, 1/", 20, "name channel 0"},
                {"relay", "25s/send/end/", 25, "go on to that BD"},
                {"split", "14s/256/128/", 14, "give it the offsets [0, 256]"},
                {"split", "14s/@d/@c/", 14, "link @d"});
}

SCRATCH_TEST(a_change_that_only_hides_the_mistake_is_not_offered)
{
    /* A shorter drain would end the first hang, and leave output unwritten. */
    CHECK_SLIPS({"fifo", "21s/X: memref<2048/X: memref<1000/;22s/2048/1000/g", 22, NULL},
                {"relay", "8d", 12, NULL});
}

SCRATCH_TEST(the_same_slip_in_several_cores_is_mended_at_once)
{
    CHECK_SLIPS({"split",
                 "17d;18d;24s/.*/}aie.end/;16s/$/ %c0 = arith.constant 0 : index %c1 = "
                 "arith.constant 1 : index "
                 "%forever = arith.constant 7 : index scf.for %n = %c0 to %forever step %c1 "
                 "{/;29s/92[0-9]*/7/",
                 16, "let it run to 8, in all 2 cores of this kind"});
}

SCRATCH_TEST(slips_in_one_line_of_a_loop)
{
    /* Each of four drains has its own fill, and awaits it before the BDs are used again. */
#define STEPS(core, stride)                                                                        \
    "{ sed '/runtime_sequence/,$d; " core "' scenarios/tiles/design.mlir; "                        \
    "echo 'aie.runtime_sequence(%%A: memref<2048xi32>, %%C: memref<1024xi32>) { "                  \
    "aiex.npu.rtp_write(@gain, 0, 3) aiex.npu.rtp_write(@gain, 1, 5)'; for i in 0 1 2 3; do echo " \
    "\"aiex.npu.dma_memcpy_nd(%%A[0, 0, 0, $((512 * i))][1, 1, 1, 512][0, 0, 0, 1]) {id = 0, "     \
    "metadata = @in} : memref<2048xi32> aiex.npu.dma_memcpy_nd(%%C[0, 0, 0, $((" stride " * i))]"  \
    "[1, 1, 1, 256][0, 0, 0, 1]) {id = 1, metadata = @out} : memref<1024xi32> "                    \
    "aiex.npu.dma_wait {symbol = @out}\"; done; echo '} }'; } | aiesim -"
    g_auto(ran) sound = run_shell(STEPS("", "256"));
    assert_int_equal(sound.status, 0);
    g_auto(ran) offsets = run_shell(STEPS("", "64"));
    assert_non_null(strstr(offsets.out, "let the offset go up by 256: a run with that"));
    g_auto(ran) trips = run_shell(STEPS("s/constant 2 /constant 1 /", "256"));
    assert_non_null(strstr(trips.out, "let it run to 2: a run with that"));
}
