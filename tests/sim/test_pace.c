/* What sets the pace of a run: rates, far ends, holds, jitter and limits. */
#include "tests/support/rig_test.h"

enum { LONG_WORDS = 1 << 20 };

static struct rig *long_transfers(const char *device, unsigned columns)
{
    struct rig *rig = rig_create(device);
    rig_arg(rig, 1, 0);
    rig->program.args.items[0].bytes = (uint64_t)LONG_WORDS * 4;
    rig->options.data = NULL;
    for (unsigned i = 0; i < 2 * columns; i++) {
        actor_id receiver = RECEIVER(TILE(i / 2, 1), i % 2);
        unsigned bd = i % 2 * MAX_BDS / 2;
        rig_route(rig, SENDER(TILE(i / 2, 0), i % 2), receiver, ROUTE(.lane = i % 2));
        rig_task(rig, receiver, bd,
                 BD(.address = (int32_t)(i % 2) << 16, .length = 1 << 16, THEN(bd)), 0);
    }
    rig_sequence(rig);
    for (unsigned i = 0; i < 2 * columns; i++)
        rig_task(rig, SENDER(TILE(i / 2, 0), i % 2), i % 2, BD(.length = LONG_WORDS), QUEUE_TOKEN);
    for (unsigned i = 0; i < 2 * columns; i++)
        rig_sync(rig, SENDER(TILE(i / 2, 0), i % 2));
    return rig;
}

static void expect_cycles(struct rig *rig, double cycles)
{
    expect_verdict(rig, VERDICT_OK);
    assert_in_range(rig->result.cycles, (uint64_t)cycles, (uint64_t)(cycles * 1.1));
}

TEST(a_stream_sets_the_rate_until_the_host_is_the_limit)
{
    RIG(narrow, long_transfers("npu1", 1));
    RIG(wide, long_transfers("npu2", 1));
    RIG(crowded, long_transfers("npu1", 4));
    expect_cycles(narrow, LONG_WORDS);
    expect_cycles(wide, LONG_WORDS / 2.0);
    expect_cycles(crowded, 8.0 * LONG_WORDS * 4 / crowded->options.timing.host_read_bytes);
}

TEST(a_seed_fixes_a_jittered_run)
{
    RIG(rig, long_transfers("npu1", 1));
    uint64_t cycles[3];
    for (unsigned i = 0; i < 3; i++) {
        rig->options.jitter = 1 + i % 2;
        expect_verdict(rig, VERDICT_OK);
        cycles[i] = rig->result.cycles;
    }
    assert_int_equal(cycles[0], cycles[2]);
    assert_int_not_equal(cycles[0], cycles[1]);
}

TEST(a_hold_keeps_a_channel_back_until_an_instruction)
{
    RIG(rig, rig_loopback());
    rig_task(rig, SHIM_OUT, 0, BD(.length = 2), 0);
    rig_set_lock(rig, tile_lock(SHIM, 0), 0);
    rig_bd(rig, SHIM, 0, BD(.address = 8, .length = 2));
    rig_collect(rig, 2);
    expect_verdict(rig, VERDICT_OK);
    expect_output(rig, IN, IN + 1);
    rig->options.holds = &(struct hold){SHIM_OUT, CONTROLLER, 0, 7};
    rig->options.hold_count = 1;
    expect_fault(rig, FINDING_BD_REUSE, 0);
    expect_output(rig, IN + 8, IN + 9);
}

TEST(a_run_that_meets_its_step_limit_is_undecided)
{
    RIG(rig, long_transfers("npu1", 4));
    rig->options.max_steps = 20;
    expect_verdict(rig, VERDICT_UNDECIDED);
    assert_non_null(rig_finding(rig, FINDING_LIMIT, SEVERITY_UNDECIDED));
}

/* Instructions alone: 64 words out and 64 back, with no design between. */
static struct rig *instructions_alone(void)
{
    struct rig *rig = rig_with_args();
    rig->program.boot = NULL;
    rig_sequence(rig);
    rig_task(rig, SHIM_OUT, 0, BD(.length = 64), 0);
    rig_collect(rig, 64);
    return rig;
}

static void add_far_end(struct rig *rig, struct far_end far_end)
{
    *VEC_ADD(&rig->arena, rig->program.far_ends) = far_end;
}

TEST(unknown_far_ends_are_assumed_to_keep_up)
{
    RIG(rig, instructions_alone());
    rig->options.nominal = false;
    expect_verdict(rig, VERDICT_OK);
    assert_true(rig->findings.assumptions.count > 0);
    assert_false(memory_known(&rig->result.buffers[OUTPUT], 0, 4));
}

TEST(a_hazard_that_rests_on_an_unknown_far_end_is_undecided)
{
    RIG(rig, instructions_alone());
    rig_task(rig, SHIM_OUT, 0, BD(.length = 32), 0);
    rig->options.nominal = false;
    expect_verdict(rig, VERDICT_UNDECIDED);
}

TEST(a_far_end_has_a_delay_a_rate_and_stalls)
{
    RIG(rig, instructions_alone());
    add_far_end(rig, (struct far_end){.channel = SHIM_IN,
                                      .rate = 0.001,
                                      .block = 16,
                                      .words = UINT64_MAX,
                                      .delay = 200000,
                                      .stall = 100000,
                                      .after = NO_ACTOR});
    expect_cycles(rig, 0.95 * (200000 + 64 * 4 / 0.001 + 3 * 100000));
}

TEST(a_far_end_that_runs_dry_is_a_deadlock)
{
    RIG(rig, instructions_alone());
    add_far_end(rig, (struct far_end){.channel = SHIM_IN, .words = 48, .after = NO_ACTOR});
    expect_fault(rig, FINDING_DEADLOCK, 7);
    rig->options.nominal = false;
    expect_verdict(rig, VERDICT_FAULT);
    assert_int_equal(rig->result.coverage, COVERAGE_PARTIAL); /* the other far end is unknown */
}

TEST(a_far_end_can_answer_another_block_by_block)
{
    for (uint64_t ahead = 0; ahead < 3; ahead++) {
        RIG(rig, instructions_alone());
        add_far_end(rig,
                    (struct far_end){
                        .channel = SHIM_OUT, .block = 32, .words = UINT64_MAX, .after = NO_ACTOR});
        add_far_end(rig, (struct far_end){.channel = SHIM_IN,
                                          .block = 16,
                                          .words = UINT64_MAX,
                                          .after = SHIM_OUT,
                                          .ahead = ahead});
        expect_proved(rig, ahead == 2 ? VERDICT_OK : VERDICT_FAULT);
    }
}
