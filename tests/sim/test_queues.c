/* Task queues, status registers, resets, and BDs that are rewritten while in use. */
#include "tests/support/rig_test.h"

#define GATE tile_lock(MEM, 0)

/* MEM_OUT's BD 0 sends one word each time that it gets through GATE. */
static struct rig *gated_sender(void)
{
    struct rig *rig = rig_with_route(MEM_OUT, SHIM_IN);
    rig_fill(rig, MEM, 0, 16, 100);
    rig_bd(rig, MEM, 0, BD(.length = 1, .acquire = {1, GATE}));
    rig_sequence(rig);
    return rig;
}

static uint32_t push_times(struct rig *rig, actor_id channel, unsigned times)
{
    uint32_t line = 0;
    for (unsigned i = 0; i < times; i++)
        line = rig_push(rig, channel, 0, 1, 0);
    return line;
}

static void poll_status(struct rig *rig, actor_id channel, uint32_t mask, uint32_t value)
{
    rig_poll(rig, actor_tile(channel), channel_reg(REG_STATUS, channel), mask, value);
}

TEST(a_channel_holds_five_tasks)
{
    RIG(rig, gated_sender());
    push_times(rig, MEM_OUT, 5);
    poll_status(rig, MEM_OUT, STATUS_BUSY | STATUS_OVERFLOW,
                field_put(STATUS_QUEUE_SIZE, 4) | STATUS_RUNNING | STATUS_STALLED_ACQUIRE);
    rig_set_lock(rig, GATE, 5);
    rig_collect(rig, 5);
    rig_await_idle(rig, MEM_OUT);
    expect_clean(rig);
}

TEST(the_sixth_is_dropped_and_leaves_a_sticky_bit)
{
    RIG(rig, gated_sender());
    uint32_t sixth = push_times(rig, MEM_OUT, 6);
    rig_set_lock(rig, GATE, 6);
    rig_collect(rig, 5);
    poll_status(rig, MEM_OUT, STATUS_BUSY | STATUS_OVERFLOW, STATUS_OVERFLOW);
    rig_write(rig, MEM, channel_reg(REG_STATUS, MEM_OUT), STATUS_OVERFLOW);
    poll_status(rig, MEM_OUT, STATUS_OVERFLOW, 0);
    expect_fault(rig, FINDING_DROPPED_PUSH, sixth);
    assert_null(rig_finding(rig, FINDING_DEADLOCK, SEVERITY_ERROR));
    assert_int_equal(rig_count_events(rig, EV_TASK_END, MEM_OUT), 5);
    rig->list->count = sixth;
    expect_proved(rig, VERDICT_FAULT);
}

TEST(drops_fold_into_one_finding_ahead_of_their_hang)
{
    RIG(rig, gated_sender());
    push_times(rig, MEM_OUT, 8);
    rig_set_lock(rig, GATE, 8);
    rig_collect(rig, 8);
    const struct finding *drop = expect_fault(rig, FINDING_DROPPED_PUSH, 6);
    assert_ptr_equal(drop, rig->findings.list.items[0]);
    assert_int_equal(drop->repeats, 2);
}

TEST(a_sixth_task_on_a_shim_sender_is_marginal)
{
    RIG(rig, rig_loopback());
    rig_bd(rig, SHIM, 0, BD(.length = 32));
    uint32_t sixth = push_times(rig, SHIM_OUT, 6);
    rig_collect(rig, 6 * 32);
    expect_warning(rig, FINDING_DROPPED_PUSH, sixth);
    expect_race(rig, FINDING_DROPPED_PUSH, sixth);
    rig->options.nominal = true;
    rig->options.timing.shim_lookahead = 1;
    expect_verdict(rig, VERDICT_OK);
    rig->options.timing.shim_lookahead = 0;
    expect_fault(rig, FINDING_DROPPED_PUSH, sixth);
}

TEST(a_push_is_safe_for_every_timing_only_after_a_poll_for_room)
{
    for (int polls = 0; polls < 2; polls++) {
        RIG(rig, gated_sender());
        rig_set_lock(rig, GATE, 6);
        push_times(rig, MEM_OUT, 5);
        if (polls)
            rig_await_room(rig, MEM_OUT);
        uint32_t sixth = push_times(rig, MEM_OUT, 1);
        rig_collect(rig, 6);
        expect_clean(rig);
        if (polls)
            expect_proved(rig, VERDICT_OK);
        else
            assert_false(expect_race(rig, FINDING_DROPPED_PUSH, sixth)->nominal);
    }
}

TEST(an_inserted_poll_is_needless_only_if_it_can_never_wait)
{
    RIG(rig, gated_sender());
    rig_set_lock(rig, GATE, 6);
    push_times(rig, MEM_OUT, 4);
    uint32_t early = rig_await_room(rig, MEM_OUT) - 1;
    push_times(rig, MEM_OUT, 1);
    uint32_t late = rig_await_room(rig, MEM_OUT) - 1;
    push_times(rig, MEM_OUT, 1);
    rig_collect(rig, 6);
    rig->list->items[early].insertion = rig->list->items[late].insertion = FOR_QUEUE_SPACE;
    expect_proved(rig, VERDICT_OK);
    assert_true(rig->result.poll_needless[early]);
    assert_false(rig->result.poll_needless[late]);
}

TEST(a_poll_that_rests_on_a_later_instruction_hangs)
{
    RIG(rig, gated_sender());
    push_times(rig, MEM_OUT, 5);
    uint32_t poll = rig_await_room(rig, MEM_OUT);
    rig_set_lock(rig, GATE, 5);
    expect_fault(rig, FINDING_DEADLOCK, poll);
    expect_proved(rig, VERDICT_FAULT);
}

TEST(nothing_queued_behind_a_loop_ever_starts)
{
    RIG(rig, rig_loopback());
    rig_task(rig, SHIM_OUT, 0, BD(.length = 4, THEN(0)), 0);
    rig_task(rig, SHIM_OUT, 1, BD(.length = 4), QUEUE_TOKEN);
    rig_sync(rig, SHIM_OUT);
    expect_verdict(rig, VERDICT_FAULT);
    assert_int_equal(rig_count_events(rig, EV_TASK_BEGIN, SHIM_OUT), 1);
}

TEST(the_status_shows_a_starved_receiver_and_its_bd_and_count)
{
    RIG(rig, rig_loopback());
    rig_task(rig, SHIM_IN, 9, BD(.arg = OUTPUT, .length = 5), QUEUE_TOKEN);
    rig_task(rig, SHIM_OUT, 0, BD(.length = 3), 0);
    rig_poll(rig, SHIM, channel_reg(REG_WRITE_COUNT, SHIM_IN), COUNT_POP_WORDS, 3);
    poll_status(rig, SHIM_IN, STATUS_BD | STATUS_STALLED_STREAM | STATUS_STATE,
                field_put(STATUS_BD, 9) | STATUS_STALLED_STREAM | 2);
    rig_task(rig, SHIM_OUT, 1, BD(.length = 2), 0);
    rig_sync(rig, SHIM_IN);
    expect_clean(rig);
}

TEST(a_reset_drops_the_tasks_and_keeps_the_bds)
{
    RIG(rig, gated_sender());
    push_times(rig, MEM_OUT, 3);
    rig_reset(rig, MEM_OUT);
    rig_await_idle(rig, MEM_OUT);
    rig_set_lock(rig, GATE, 9);
    push_times(rig, MEM_OUT, 1);
    rig_collect(rig, 1);
    expect_verdict(rig, VERDICT_OK);
    expect_output(rig, 100);
    assert_int_equal(rig_count_events(rig, EV_BD_END, MEM_OUT), 1);
}

TEST(a_push_during_a_reset_is_lost)
{
    RIG(rig, gated_sender());
    rig_set_lock(rig, GATE, 1);
    rig_control(rig, MEM_OUT, CONTROL_RESET, 1);
    push_times(rig, MEM_OUT, 1);
    rig_control(rig, MEM_OUT, CONTROL_RESET, 0);
    uint32_t wait = rig_collect(rig, 1);
    expect_fault(rig, FINDING_DEADLOCK, wait);
}

TEST(on_a_shim_the_same_bits_only_pause)
{
    static const uint32_t bits[] = {CONTROL_RESET, CONTROL_PAUSE_STREAM};
    for (unsigned i = 0; i < 4; i++) {
        RIG(rig, rig_loopback());
        bool resumes = i < 2;
        rig_control(rig, SHIM_OUT, bits[i % 2], 1);
        rig_task(rig, SHIM_OUT, 0, BD(.length = 2), 0);
        if (resumes)
            rig_control(rig, SHIM_OUT, bits[i % 2], 0);
        rig_collect(rig, 2);
        expect_verdict(rig, resumes ? VERDICT_OK : VERDICT_FAULT);
    }
}

static uint32_t rewrite(struct rig *rig, unsigned bd, int32_t address)
{
    return rig_bd(rig, MEM, bd, BD(.address = address, .length = 1, .acquire = {1, GATE}));
}

TEST(a_waiting_task_runs_the_new_contents_of_its_bd)
{
    RIG(rig, gated_sender());
    push_times(rig, MEM_OUT, 1);
    rewrite(rig, 1, 1);
    rig_push(rig, MEM_OUT, 1, 1, 0);
    uint32_t line = rewrite(rig, 1, 7);
    rig_set_lock(rig, GATE, 2);
    rig_collect(rig, 2);
    expect_fault(rig, FINDING_BD_REUSE, line);
    expect_output(rig, 100, 107);
    expect_proved(rig, VERDICT_FAULT);
}

TEST(a_loaded_bd_is_intact_and_its_repeats_change)
{
    RIG(rig, gated_sender());
    rig_push(rig, MEM_OUT, 0, 2, 0);
    uint32_t line = rewrite(rig, 0, 7);
    rig_set_lock(rig, GATE, 2);
    rig_collect(rig, 2);
    expect_fault(rig, FINDING_BD_REUSE, line);
    expect_output(rig, 100, 107);
}

TEST(a_bd_loaded_for_its_last_run_is_safe_by_timing_alone)
{
    RIG(rig, gated_sender());
    push_times(rig, MEM_OUT, 1);
    uint32_t line = rewrite(rig, 0, 7);
    rig_set_lock(rig, GATE, 1);
    rig_collect(rig, 1);
    expect_clean(rig);
    expect_output(rig, 100);
    expect_race(rig, FINDING_BD_REUSE, line);
}

TEST(the_same_values_are_harmless)
{
    RIG(rig, gated_sender());
    push_times(rig, MEM_OUT, 2);
    rewrite(rig, 0, 0);
    rig_set_lock(rig, GATE, 2);
    rig_collect(rig, 2);
    expect_proved(rig, VERDICT_OK);
}

TEST(but_they_restart_an_iteration)
{
    RIG(rig, gated_sender());
    const struct rig_bd *bd =
        BD(.length = 1, .iterations = 4, .iteration_step = 2, .acquire = {1, GATE});
    rig_bd(rig, MEM, 0, bd);
    rig_push(rig, MEM_OUT, 0, 3, 0);
    uint32_t line = rig_bd(rig, MEM, 0, bd);
    rig_set_lock(rig, GATE, 3);
    rig_collect(rig, 3);
    expect_fault(rig, FINDING_BD_REUSE, line);
    expect_output(rig, 100, 100, 102);
}

TEST(and_on_a_shim_they_undo_the_patch)
{
    RIG(rig, rig_loopback());
    rig_bd(rig, SHIM, 0, BD(.length = 32));
    push_times(rig, SHIM_OUT, 2);
    rig_bd(rig, SHIM, 0, BD(.length = 32));
    rig_collect(rig, 64);
    expect_fault(rig, FINDING_BD_REUSE, 0);
}

TEST(awaiting_the_output_frees_the_input)
{
    RIG(rig, rig_loopback());
    for (int32_t round = 0; round < 3; round++) {
        rig_task(rig, SHIM_OUT, 0, BD(.address = round * 8, .length = 8), 0);
        rig_collect(rig, 8);
    }
    expect_proved(rig, VERDICT_OK);
    expect_output(rig, IN + 16, IN + 17);
}
