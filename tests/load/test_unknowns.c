/* Verdicts from binaries alone: what holds whatever the cores do, and what does not. */
#include "tests/load/fixture.h"
#include "tests/support/command.h"

static void assert_first_finding(const char *files, const char *verdict, const char *kind)
{
    g_auto(ran) result = run_shell("aiesim --json %s", files);
    assert_string_equal(json_text_at(result.json, "verdict"), verdict);
    assert_string_equal(json_text_at(result.json, "findings.0.kind"), kind);
}

SCRATCH_READER_TEST(a_burst_of_pushes_is_a_race_whatever_is_at_the_far_end)
{
    const char *steps = "bd shim 0,0 0 length=64\npatch shim 0,0 0 arg=0\n";
    for (int i = 0; i < 10; i++)
        steps = arena_printf(arena, "%spush shim 0,0 MM2S 0 bd=0\n", steps);
    put_blob("insts.bin", make_stream(arena, "npu2", STREAM_0_1, steps));
    assert_first_finding("insts.bin", "race", "dropped-push");
}

/* The core's channels hand two locks to each other, and both start at 0. */
SCRATCH_READER_TEST(an_unknown_core_may_break_a_ring_of_locks)
{
    static const char ring[] =
        "bd core 0,2 0 length=16 next=0 acquire_lock=0 acquire_value=-1 release_lock=1 "
        "release_value=1\n"
        "bd core 0,2 1 length=16 next=1 acquire_lock=1 acquire_value=-1 release_lock=0 "
        "release_value=1\n"
        "push core 0,2 S2MM 0 bd=0\npush core 0,2 MM2S 0 bd=1\n"
        "master shim 0,0 North:0 enable from=South:3\nslave shim 0,0 South:3 enable\n"
        "master mem 0,1 North:0 enable from=South:0\nslave mem 0,1 South:0 enable\n"
        "master core 0,2 DMA:0 enable from=South:0\nslave core 0,2 South:0 enable\n"
        "master core 0,2 South:0 enable from=DMA:0\nslave core 0,2 DMA:0 enable\n"
        "master mem 0,1 South:0 enable from=North:0\nslave mem 0,1 North:0 enable\n"
        "master shim 0,0 South:2 enable from=North:0\nslave shim 0,0 North:0 enable\n"
        "mux shim 0,0 mm2s0=1\ndemux shim 0,0 s2mm0=1\n";
    put_blob("insts.bin", sample_named(arena, "insts.bin"));
    put_blob("no-core.cdo", make_cdo(arena, ring));
    put_blob("core.cdo",
             make_cdo(arena, arena_printf(arena, "%score-control core 0,2 enable", ring)));
    assert_first_finding("insts.bin no-core.cdo", "fault", "deadlock");
    assert_first_finding("insts.bin core.cdo", "undecided", "deadlock");
}

SCRATCH_READER_TEST(out_of_order_mode_may_end_while_a_header_is_awaited)
{
    put_blob("insts.bin", make_stream(arena, "npu2", STREAM_0_1,
                                      "bd shim 0,0 0 length=16\npatch shim 0,0 0 arg=0\n"
                                      "control shim 0,0 S2MM 0 out_of_order\n"
                                      "push shim 0,0 S2MM 0 bd=0 token\n"
                                      "control shim 0,0 S2MM 0\nsync shim 0,0 S2MM 0"));
    g_auto(ran) result = run_shell("aiesim insts.bin");
    assert_int_equal(result.status, VERDICT_OK);
}
