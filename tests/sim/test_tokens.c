/* Tokens, syncs, and how a dispatch ends. */
#include "tests/support/rig_test.h"

static uint32_t empty_task(struct rig *rig, actor_id channel, uint32_t flags)
{
    return rig_task(rig, channel, 0, BD(.length = 0), flags);
}

TEST(a_wait_with_no_token_coming_is_named)
{
    RIG(rig, rig_loopback());
    empty_task(rig, SHIM_OUT, 0);
    expect_fault(rig, FINDING_BAD_TOKEN, rig_sync(rig, SHIM_OUT));
}

TEST(a_sync_uses_its_token_up)
{
    RIG(rig, rig_loopback());
    empty_task(rig, SHIM_OUT, QUEUE_TOKEN);
    rig_sync(rig, SHIM_OUT);
    expect_clean(rig);
    expect_fault(rig, FINDING_BAD_TOKEN, rig_sync(rig, SHIM_OUT));
}

TEST(waits_may_come_in_any_order)
{
    RIG(rig, rig_loopback());
    rig_task(rig, SHIM_OUT, 0, BD(.length = 4), QUEUE_TOKEN);
    rig_collect(rig, 4);
    rig_sync(rig, SHIM_OUT);
    expect_proved(rig, VERDICT_OK);
}

TEST(a_sync_over_a_range_takes_a_token_from_each_tile)
{
    for (unsigned columns = 2; columns <= 3; columns++) {
        RIG(rig, rig_loopback());
        empty_task(rig, SHIM_OUT, QUEUE_TOKEN);
        empty_task(rig, SENDER(TILE(1, 0), 0), QUEUE_TOKEN);
        uint32_t line = rig_sync(rig, SHIM_OUT);
        rig->list->items[line - 1].sync.columns = (uint8_t)columns;
        if (columns == 2)
            expect_clean(rig);
        else
            expect_fault(rig, FINDING_BAD_TOKEN, line);
    }
}

TEST(a_merged_sync_takes_tokens_from_any_channels)
{
    for (uint32_t wanted = 2; wanted <= 3; wanted++) {
        RIG(rig, rig_loopback());
        rig_task(rig, SHIM_OUT, 0, BD(.length = 4), QUEUE_TOKEN);
        rig_task(rig, SHIM_IN, 1, BD(.arg = OUTPUT, .length = 4), QUEUE_TOKEN);
        rig_insn(rig, (struct insn){.op = OP_MERGE_SYNC, .value = wanted});
        rig->options.nominal = false;
        expect_verdict(rig, wanted == 2 ? VERDICT_OK : VERDICT_FAULT);
    }
}

TEST(a_mem_tiles_token_needs_a_route_for_its_id)
{
    enum { NO_ROUTE, DIRECT, SWITCHED, WRONG_ID };
    for (int how = NO_ROUTE; how <= WRONG_ID; how++) {
        RIG(rig, rig_with_args());
        if (how == DIRECT)
            rig_token_route(rig, MEM_OUT);
        if (how >= SWITCHED) {
            rig_route_ports(rig, (struct flow_end){MEM, {BUNDLE_CONTROL, 0}},
                            (struct flow_end){SHIM, {BUNDLE_SOUTH, TOKEN_SOUTH_PORT}},
                            ROUTE(.packet = true, .packet_id = 26, .keeps_header = true));
            rig_control(rig, MEM_OUT, CONTROL_CONTROLLER_ID, how == SWITCHED ? 26 : 27);
        }
        rig_sequence(rig);
        empty_task(rig, MEM_OUT, QUEUE_TOKEN);
        uint32_t line = rig_sync(rig, MEM_OUT);
        if (how == DIRECT || how == SWITCHED)
            expect_clean(rig);
        else
            assert_contains(expect_fault(rig, FINDING_DEADLOCK, line)->message, "route");
    }
}

TEST(a_stalled_packet_holds_up_a_token_on_its_arbiter)
{
    for (int drained = 0; drained < 2; drained++) {
        RIG(rig, rig_with_args());
        rig_route(rig, SHIM_OUT, MEM_IN, ROUTE(.packet = true));
        rig_route_ports(rig, (struct flow_end){MEM, {BUNDLE_CONTROL, 0}},
                        (struct flow_end){SHIM, {BUNDLE_SOUTH, TOKEN_SOUTH_PORT}},
                        ROUTE(.packet = true, .packet_id = 26, .keeps_header = true));
        rig_control(rig, MEM_OUT, CONTROL_CONTROLLER_ID, 26);
        rig_sequence(rig);
        rig_task(rig, SHIM_OUT, 0, BD(.length = 64, .packet = true), 0);
        rig_poll(rig, SHIM, channel_reg(REG_STATUS, SHIM_OUT), STATUS_STALLED_STREAM,
                 STATUS_STALLED_STREAM);
        empty_task(rig, MEM_OUT, QUEUE_TOKEN);
        rig_await_idle(rig, MEM_OUT);
        if (drained)
            rig_task(rig, MEM_IN, 1, BD(.length = 64), 0);
        uint32_t line = rig_sync(rig, MEM_OUT);
        if (drained)
            expect_clean(rig);
        else
            expect_fault(rig, FINDING_DEADLOCK, line);
    }
}

static struct rig *leaves_tokens(unsigned tasks, unsigned syncs)
{
    struct rig *rig = rig_loopback();
    rig_bd(rig, SHIM, 0, BD(.length = 0));
    for (unsigned i = 0; i < tasks; i++) {
        rig_push(rig, SHIM_OUT, 0, 1, QUEUE_TOKEN);
        rig_await_idle(rig, SHIM_OUT);
    }
    for (unsigned i = 0; i < syncs; i++)
        rig_sync(rig, SHIM_OUT);
    return rig;
}

TEST(left_over_tokens_matter_only_on_a_channel_that_a_wait_names)
{
    RIG(unnamed, leaves_tokens(8, 0));
    RIG(named, leaves_tokens(8, 7));
    expect_clean(unnamed);
    expect_warning(named, FINDING_BAD_TOKEN, 0);
}

TEST(more_than_255_outstanding_tokens_are_a_warning)
{
    RIG(most, leaves_tokens(255, 255));
    RIG(more, leaves_tokens(256, 256));
    expect_clean(most);
    expect_warning(more, FINDING_BAD_TOKEN, 0);
}

TEST(a_full_token_fifo_stalls_its_channel)
{
    RIG(rig, leaves_tokens(3, 3));
    rig->options.timing.token_depth = 3;
    expect_clean(rig);
    rig->options.timing.token_depth = 2;
    expect_fault(rig, FINDING_DEADLOCK, 8);
}

TEST(a_sync_lets_a_stalled_token_through)
{
    RIG(rig, rig_loopback());
    rig->options.timing.token_depth = 1;
    empty_task(rig, SHIM_OUT, QUEUE_TOKEN);
    rig_push(rig, SHIM_OUT, 0, 1, QUEUE_TOKEN);
    rig_poll(rig, SHIM, channel_reg(REG_STATUS, SHIM_OUT), STATUS_STALLED_TOKEN,
             STATUS_STALLED_TOKEN);
    rig_sync(rig, SHIM_OUT);
    rig_sync(rig, SHIM_OUT);
    expect_clean(rig);
}

TEST(a_left_over_token_ends_the_next_dispatch_too_early)
{
    RIG(rig, rig_loopback());
    rig_task(rig, SHIM_OUT, 0, BD(.length = 8), 0);
    rig_collect(rig, 4);
    rig_task(rig, SHIM_IN, 1, BD(.arg = OUTPUT, .address = 4, .length = 4), QUEUE_TOKEN);
    rig_await_idle(rig, SHIM_IN);
    rig->options.nominal = false;
    rig->options.dispatches = 2;
    expect_warning(rig, FINDING_BAD_TOKEN, 0);
    assert_int_equal(rig_count_events(rig, EV_DISPATCH_END, CONTROLLER), 2);
}

TEST(a_dispatch_does_not_wait_for_its_output)
{
    RIG(rig, rig_loopback());
    rig_task(rig, SHIM_IN, 1, BD(.arg = OUTPUT, .length = 200), 0);
    rig_task(rig, SHIM_OUT, 0, BD(.length = 200), 0);
    expect_fault(rig, FINDING_UNFINISHED, 0);
    expect_output(rig, IN, IN + 1);
    expect_proved(rig, VERDICT_FAULT);
}

TEST(a_senders_token_does_not_prove_that_the_words_arrived)
{
    RIG(rig, rig_loopback());
    rig_task(rig, SHIM_IN, 1, BD(.arg = OUTPUT, .length = 200), 0);
    rig_task(rig, SHIM_OUT, 0, BD(.length = 200), QUEUE_TOKEN);
    rig_sync(rig, SHIM_OUT);
    expect_verdict(rig, VERDICT_OK);
    expect_race(rig, FINDING_UNFINISHED, 0);
}

TEST(a_task_that_can_get_no_more_words_is_only_a_warning)
{
    RIG(rig, rig_loopback());
    rig_task(rig, SHIM_IN, 1, BD(.arg = OUTPUT, .length = 4), 0);
    expect_warning(rig, FINDING_UNFINISHED, 0);
    expect_proved(rig, VERDICT_OK);
}

TEST(a_trace_drain_is_not_reported)
{
    RIG(rig, rig_with_args());
    rig_route_ports(rig, (struct flow_end){CORE, {BUNDLE_TRACE, 0}},
                    (struct flow_end){SHIM, {BUNDLE_DMA, 0}},
                    ROUTE(.packet = true, .packet_id = 1, .keeps_header = true));
    rig_sequence(rig);
    rig_task(rig, SHIM_IN, 1, BD(.arg = OUTPUT, .length = 200), 0);
    expect_proved(rig, VERDICT_OK);
    expect_clean(rig);
}

TEST(a_dispatch_that_outlasts_the_watchdog_is_reported)
{
    RIG(rig, leaves_tokens(1, 1));
    rig->options.timing.watchdog_us = 0.5;
    expect_warning(rig, FINDING_WATCHDOG, 0);
}
