/* What a BD makes a channel do: addresses, iteration, padding, chains, and its errors. */
#include "tests/support/rig_test.h"

TEST(words_go_from_one_argument_to_the_other)
{
    RIG(rig, rig_loopback());
    rig_task(rig, SHIM_OUT, 0, BD(.address = 5, .length = 3), 0);
    rig_collect(rig, 3);
    expect_clean(rig);
    expect_output(rig, IN + 5, IN + 6, IN + 7, UNTOUCHED + 3);
    struct totals totals = {7, 2, 2, 12, 12};
    assert_memory_equal(&rig->result.totals, &totals, sizeof totals);
}

TEST(the_length_alone_ends_a_strided_bd)
{
    RIG(rig, rig_loopback());
    rig_task(rig, SHIM_OUT, 0, BD(.length = 7, .wrap = {2, 2}, .step = {3, 10, 100}), 0);
    rig_collect(rig, 7);
    expect_clean(rig);
    expect_output(rig, IN, IN + 3, IN + 10, IN + 13, IN + 100, IN + 103, IN + 110, UNTOUCHED + 7);
}

TEST(a_receiver_scatters)
{
    RIG(rig, rig_loopback());
    rig_task(rig, SHIM_OUT, 0, BD(.length = 6), 0);
    rig_task(rig, SHIM_IN, 1, BD(.arg = OUTPUT, .length = 6, .wrap = {3}, .step = {2, 1}),
             QUEUE_TOKEN);
    rig_sync(rig, SHIM_IN);
    expect_clean(rig);
    expect_output(rig, IN, IN + 3, IN + 1, IN + 4, IN + 2, IN + 5);
}

static struct rig *mem_tile_sends(const char *device, const struct rig_bd *bd)
{
    struct rig *rig = rig_with_route(MEM_OUT, SHIM_IN);
    rig->program.device = device_find(device);
    rig_fill(rig, MEM, 0, 64, 100);
    rig_sequence(rig);
    rig_task(rig, MEM_OUT, 0, bd, 0);
    rig_collect(rig, bd->length);
    return rig;
}

TEST(a_mem_tile_has_four_dimensions)
{
    RIG(rig, mem_tile_sends("npu1", BD(.length = 10, .wrap = {2, 2, 2}, .step = {8, 4, 2, 1})));
    expect_clean(rig);
    expect_output(rig, 100, 108, 104, 112, 102, 110, 106, 114, 101, 109);
}

TEST(padding_surrounds_rows_and_planes)
{
    RIG(rig, mem_tile_sends("npu1", BD(.length = 18, .wrap = {2, 2, 1}, .step = {1, 10},
                                       .pad_before = {1, 1}, .pad_after = {0, 0, 1})));
    expect_clean(rig);
    expect_output(rig, 0, 0, 0, 0, 100, 101, 0, 110, 111, 0, 0, 0, 0, 0, 0, 0, 0, 0,
                  UNTOUCHED + 18);
}

TEST(npu2_pads_with_the_channels_value)
{
    RIG(rig, mem_tile_sends("npu2", BD(.length = 3, .wrap = {2}, .pad_after = {1})));
    rig->list = &rig->image->config;
    rig_write(rig, MEM, channel_reg(REG_PAD_VALUE, MEM_OUT), 77);
    expect_clean(rig);
    expect_output(rig, 100, 101, 77);
}

TEST(iteration_wraps_and_carries_on_into_the_next_task)
{
    RIG(rig, rig_loopback());
    rig_bd(rig, SHIM, 0, BD(.length = 1, .iterations = 3, .iteration_step = 10));
    rig_push(rig, SHIM_OUT, 0, 4, 0);
    rig_push(rig, SHIM_OUT, 0, 1, 0);
    rig_collect(rig, 5);
    expect_clean(rig);
    expect_output(rig, IN, IN + 10, IN + 20, IN, IN + 10);
}

TEST(a_repeat_runs_the_whole_chain_and_sends_one_token)
{
    RIG(rig, rig_loopback());
    rig_bd(rig, SHIM, 0, BD(.length = 1, THEN(3)));
    rig_bd(rig, SHIM, 3, BD(.address = 9, .length = 1));
    rig_push(rig, SHIM_OUT, 0, 2, QUEUE_TOKEN);
    rig_collect(rig, 4);
    rig_sync(rig, SHIM_OUT);
    expect_clean(rig);
    expect_output(rig, IN, IN + 9, IN, IN + 9);
    assert_int_equal(rig_count_events(rig, EV_TOKEN, SHIM_OUT), 1);
}

TEST(an_empty_bd_still_locks_chains_and_sends_its_token)
{
    RIG(rig, rig_loopback());
    lock_id lock = tile_lock(SHIM, 2);
    rig_bd(rig, SHIM, 1, BD(.acquire = {3, lock}));
    rig_task(rig, SHIM_OUT, 0, BD(.release = {3, lock}, THEN(1)), QUEUE_TOKEN);
    rig_sync(rig, SHIM_OUT);
    expect_clean(rig);
    assert_int_equal(rig->result.totals.descriptors, 2);
}

TEST(a_bd_that_was_never_written_is_invalid)
{
    RIG(rig, rig_loopback());
    rig_push(rig, SHIM_OUT, 7, 1, 0);
    expect_fault(rig, FINDING_INVALID_BD, 0);
    assert_null(rig_finding(rig, FINDING_DEADLOCK, SEVERITY_ERROR));
}

TEST(a_channel_in_error_says_so_in_its_status)
{
    RIG(rig, rig_loopback());
    rig_task(rig, SHIM_OUT, 0, BD(.length = 1, .invalid = true), 0);
    rig_poll(rig, SHIM, channel_reg(REG_STATUS, SHIM_OUT), STATUS_ERROR_BD_INVALID,
             STATUS_ERROR_BD_INVALID);
    expect_fault(rig, FINDING_INVALID_BD, 0);
    assert_int_equal(rig_count_events(rig, EV_DISPATCH_END, CONTROLLER), 1);
}

TEST(an_invalid_bd_comes_before_the_hang_that_it_causes)
{
    RIG(rig, rig_loopback());
    rig_task(rig, SHIM_OUT, 0, BD(.length = 1, THEN(9)), 0);
    rig_collect(rig, 2);
    const struct finding *cause = expect_fault(rig, FINDING_INVALID_BD, 0);
    assert_ptr_equal(cause, rig->findings.list.items[0]);
}

TEST(an_even_mem_channel_cannot_use_the_high_bds)
{
    RIG(rig, rig_with_route(MEM_OUT, SHIM_IN));
    rig_sequence(rig);
    rig_task(rig, MEM_OUT, 24, BD(.length = 1), 0);
    expect_fault(rig, FINDING_INVALID_BD, 0);
}

TEST(the_last_word_of_an_argument_is_in_bounds_and_the_next_is_not)
{
    for (int32_t over = 0; over < 2; over++) {
        RIG(rig, rig_loopback());
        rig_task(rig, SHIM_OUT, 0, BD(.address = ARG_WORDS - 7 + over, .length = 3, .step = {3}),
                 0);
        rig_collect(rig, 3);
        if (over)
            expect_fault(rig, FINDING_OUT_OF_BOUNDS, 0);
        else
            expect_clean(rig);
    }
}

TEST(a_core_tiles_dma_ends_at_its_memory)
{
    RIG(rig, rig_with_route(SENDER(CORE, 0), SHIM_IN));
    rig_sequence(rig);
    rig_task(rig, SENDER(CORE, 0), 0, BD(.address = 16383, .length = 2), 0);
    rig_collect(rig, 2);
    expect_fault(rig, FINDING_OUT_OF_BOUNDS, 0);
}

TEST(only_the_first_four_mem_channels_reach_a_neighbour)
{
    static const struct {
        unsigned channel;
        int32_t address;
        bool locks_next_door;
        enum verdict verdict;
    } cases[] = {{2, 0x80000 / 4, true, VERDICT_OK},
                 {4, 0x80000 / 4, false, VERDICT_FAULT},
                 {4, 0, true, VERDICT_FAULT},
                 {2, 0x80000 / 2, false, VERDICT_FAULT}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        actor_id sender = SENDER(MEM, cases[i].channel);
        lock_id lock = tile_lock(TILE(1, 1), 5);
        RIG(rig, rig_with_route(sender, SHIM_IN));
        rig_fill(rig, TILE(1, 1), 0, 2, 700);
        rig_set_lock(rig, lock, 1);
        rig_sequence(rig);
        rig_task(rig, sender, 0,
                 BD(.address = cases[i].address, .length = 2,
                    .acquire = {cases[i].locks_next_door, lock}),
                 0);
        rig_collect(rig, 2);
        expect_verdict(rig, cases[i].verdict);
        if (cases[i].verdict == VERDICT_OK)
            expect_output(rig, 700, 701);
    }
}

TEST(memory_that_nobody_wrote_stays_unknown)
{
    RIG(rig, mem_tile_sends("npu1", BD(.address = 63, .length = 2)));
    rig->options.nominal = false;
    expect_warning(rig, FINDING_DATA_RACE, 0);
    expect_output(rig, 163);
    assert_false(memory_known(&rig->result.buffers[OUTPUT], 4, 4));
}

TEST(a_buffer_is_held_against_what_is_expected)
{
    static const uint32_t expected[] = {IN, IN + 1, IN + 3};
    RIG(rig, rig_loopback());
    rig_task(rig, SHIM_OUT, 0, BD(.length = 3), 0);
    rig_collect(rig, 3);
    rig->data[OUTPUT].expect = (const uint8_t *)expected;
    rig->data[OUTPUT].expect_bytes = 8;
    expect_clean(rig);
    rig->data[OUTPUT].expect_bytes = sizeof expected;
    expect_fault(rig, FINDING_WRONG_DATA, 0);
}

TEST(unknown_bytes_are_neither_right_nor_wrong)
{
    static const uint32_t expected[] = {163, 164};
    RIG(rig, mem_tile_sends("npu1", BD(.address = 63, .length = 2)));
    rig->data[OUTPUT].expect = (const uint8_t *)expected;
    rig->data[OUTPUT].expect_bytes = sizeof expected;
    expect_verdict(rig, VERDICT_UNDECIDED);
}

TEST(a_write_to_shim_bd_16_pushes_four_tasks)
{
    static const uint32_t zeros[8];
    RIG(rig, rig_loopback());
    rig_bd(rig, SHIM, 0, BD(.length = 0));
    rig_insn(rig, (struct insn){.op = OP_BLOCK_WRITE, .address = 0x1D200, .block = {zeros, 8}});
    rig_run(rig);
    assert_int_equal(rig->result.totals.pushes, 4);
}
