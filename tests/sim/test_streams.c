/* Routes: what they hold, broadcasts, packets, arbiters, TLAST and out-of-order receive. */
#include "tests/support/rig_test.h"

#define SHIM_OUT_1 SENDER(SHIM, 1)
#define SHIM_IN_1 RECEIVER(SHIM, 1)

static struct rig *sends_unreceived(actor_id to, bool direct, bool waits_at_lock, uint32_t words)
{
    struct rig *rig = rig_with_args();
    rig_route(rig, SHIM_OUT, to, ROUTE(.direct = direct));
    if (waits_at_lock)
        rig_task(rig, to, 0, BD(.length = 100, .acquire = {1, tile_lock(actor_tile(to), 0)}), 0);
    rig_sequence(rig);
    rig_task(rig, SHIM_OUT, 0, BD(.length = words), QUEUE_TOKEN);
    rig_sync(rig, SHIM_OUT);
    return rig;
}

TEST(a_route_holds_an_exact_number_of_words)
{
    const struct {
        actor_id to;
        bool waits_at_lock;
        uint32_t words;
    } cases[] = {{MEM_IN, false, 14},
                 {MEM_IN, true, 30},
                 {RECEIVER(CORE, 0), false, 22},
                 {RECEIVER(CORE, 0), true, 38},
                 {RECEIVER(TILE(2, 2), 1), false, 38}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases) * 2; i++) {
        __auto_type c = &cases[i / 2];
        RIG(fits, sends_unreceived(c->to, i % 2, c->waits_at_lock, c->words));
        RIG(too_long, sends_unreceived(c->to, i % 2, c->waits_at_lock, c->words + 1));
        expect_verdict(fits, VERDICT_OK);
        expect_fault(too_long, FINDING_DEADLOCK, 4);
    }
}

TEST(finishing_only_thanks_to_fifos_is_a_warning)
{
    RIG(rig, sends_unreceived(MEM_IN, false, false, 14));
    rig->options.nominal = false;
    expect_warning(rig, FINDING_DEADLOCK, 0);
}

TEST(a_channel_with_no_route_moves_nothing)
{
    RIG(rig, rig_loopback());
    rig_task(rig, SHIM_OUT_1, 0, BD(.length = 64), QUEUE_TOKEN);
    expect_fault(rig, FINDING_DEADLOCK, rig_sync(rig, SHIM_OUT_1));
}

TEST(a_short_sender_is_the_culprit_and_the_arithmetic_is_shown)
{
    RIG(rig, rig_loopback());
    uint32_t bd = rig_bd(rig, SHIM, 0, BD(.length = 96));
    rig_push(rig, SHIM_OUT, 0, 1, 0);
    const struct finding *finding = expect_fault(rig, FINDING_DEADLOCK, rig_collect(rig, 128));
    assert_int_equal(finding->chain.items[finding->chain.count - 1].actor, SHIM_OUT);
    assert_int_equal(finding->origin->line, bd);
    assert_contains(finding->message, "nothing more to send after 96 elements");
    assert_contains(rig_report(rig), "has 128 elements, and only 96 can ever arrive");
}

TEST(senders_and_receivers_bds_need_not_line_up)
{
    RIG(rig, rig_loopback());
    rig_bd(rig, SHIM, 0, BD(.length = 3));
    rig_push(rig, SHIM_OUT, 0, 2, 0);
    rig_bd(rig, SHIM, 1, BD(.arg = OUTPUT, .length = 2, .iterations = 3, .iteration_step = 2));
    rig_push(rig, SHIM_IN, 1, 3, QUEUE_TOKEN);
    rig_sync(rig, SHIM_IN);
    expect_clean(rig);
    expect_output(rig, IN, IN + 1, IN + 2, IN, IN + 1, IN + 2);
}

TEST(one_stalled_receiver_stops_a_broadcast)
{
    for (unsigned i = 0; i < 4; i++) {
        RIG(rig, rig_with_args());
        bool stalls = i / 2;
        rig_route(rig, SHIM_OUT, SHIM_IN, ROUTE(.direct = i % 2));
        rig_route(rig, SHIM_OUT, MEM_IN, ROUTE(.direct = i % 2));
        rig_sequence(rig);
        rig_task(rig, MEM_IN, 0, BD(.length = stalls ? 8 : 64), 0);
        rig_task(rig, SHIM_OUT, 0, BD(.length = 64), 0);
        rig_collect(rig, 64);
        expect_proved(rig, stalls ? VERDICT_FAULT : VERDICT_OK);
        if (stalls)
            assert_contains(rig_report(rig), "mem 0,1 S2MM 0");
    }
}

static uint32_t send_packet(struct rig *rig, actor_id channel, unsigned id, int32_t address,
                            uint32_t words)
{
    return rig_task(rig, channel, id,
                    BD(.address = address, .length = words, .packet = true, .packet_id = id), 0);
}

TEST(the_id_picks_the_receiver_and_a_kept_header_is_data)
{
    for (int direct = 0; direct < 2; direct++) {
        RIG(rig, rig_with_args());
        rig_route(rig, SHIM_OUT, SHIM_IN,
                  ROUTE(.direct = direct, .packet = true, .packet_id = 1, .keeps_header = true));
        rig_route(rig, SHIM_OUT, SHIM_IN_1,
                  ROUTE(.direct = direct, .packet = true, .packet_id = 2));
        rig_sequence(rig);
        rig_task(rig, SHIM_IN_1, 9, BD(.arg = OUTPUT, .address = 3, .length = 2), 0);
        send_packet(rig, SHIM_OUT, 2, 20, 2);
        send_packet(rig, SHIM_OUT, 1, 10, 2);
        rig_collect(rig, 3);
        rig_await_idle(rig, SHIM_IN_1);
        expect_proved(rig, VERDICT_OK);
        expect_output(rig, packet_header(SHIM, 0, 1), IN + 10, IN + 11, IN + 20, IN + 21);
    }
}

TEST(a_packet_that_matches_no_slot_stalls_its_port)
{
    RIG(rig, rig_with_args());
    rig_route(rig, SHIM_OUT, SHIM_IN, ROUTE(.packet = true, .packet_id = 1));
    rig_sequence(rig);
    send_packet(rig, SHIM_OUT, 6, 0, 2);
    send_packet(rig, SHIM_OUT, 1, 0, 2);
    expect_fault(rig, FINDING_DEADLOCK, rig_collect(rig, 2));
    assert_contains(rig_report(rig), "6");
}

/* The shim's two senders have routes with ids 0 and 1 through one arbiter. */
static struct rig *one_arbiter(actor_id second_receiver, bool direct)
{
    struct rig *rig = rig_with_args();
    rig_route(rig, SHIM_OUT, SHIM_IN, ROUTE(.direct = direct, .packet = true));
    rig_route(rig, SHIM_OUT_1, second_receiver,
              ROUTE(.direct = direct, .packet = true, .packet_id = 1));
    rig_sequence(rig);
    return rig;
}

TEST(merged_packets_arrive_whole)
{
    for (int direct = 0; direct < 2; direct++) {
        RIG(rig, one_arbiter(SHIM_IN, direct));
        send_packet(rig, SHIM_OUT, 0, 0, 40);
        send_packet(rig, SHIM_OUT_1, 1, 100, 40);
        rig_collect(rig, 80);
        expect_clean(rig);
        uint32_t words[80];
        for (uint32_t i = 0; i < 80; i++)
            words[i] = IN + (i < 40 ? i : 60 + i);
        expect_words(rig, words, 80);
    }
}

TEST(a_stalled_packet_blocks_every_flow_on_its_arbiter)
{
    RIG(rig, one_arbiter(MEM_IN, false));
    send_packet(rig, SHIM_OUT_1, 1, 0, 64);
    send_packet(rig, SHIM_OUT, 0, 0, 2);
    uint32_t wait = rig_collect(rig, 2);
    expect_fault(rig, FINDING_DEADLOCK, wait);
    assert_contains(rig_report(rig), "mem 0,1 S2MM 0");
    expect_race(rig, FINDING_DEADLOCK, wait);
}

TEST(the_other_order_of_grants_is_found_too)
{
    RIG(rig, one_arbiter(MEM_IN, false));
    send_packet(rig, SHIM_OUT, 0, 0, 2);
    send_packet(rig, SHIM_OUT_1, 1, 0, 64);
    uint32_t wait = rig_collect(rig, 2);
    expect_verdict(rig, VERDICT_OK);
    expect_race(rig, FINDING_DEADLOCK, wait);
}

TEST(a_suppressed_tlast_keeps_the_grant)
{
    for (int suppressed = 0; suppressed < 2; suppressed++) {
        RIG(rig, one_arbiter(SHIM_IN, false));
        rig_task(rig, SHIM_OUT, 0, BD(.length = 1, .packet = true, .no_tlast = suppressed),
                 QUEUE_TOKEN);
        rig_sync(rig, SHIM_OUT);
        send_packet(rig, SHIM_OUT_1, 1, 0, 1);
        rig_collect(rig, 2);
        expect_verdict(rig, suppressed ? VERDICT_FAULT : VERDICT_OK);
    }
}

TEST(an_empty_packet_is_its_header)
{
    RIG(rig, rig_with_args());
    rig_route(rig, SHIM_OUT, SHIM_IN, ROUTE(.packet = true, .packet_id = 3, .keeps_header = true));
    rig_sequence(rig);
    send_packet(rig, SHIM_OUT, 3, 0, 0);
    rig_collect(rig, 1);
    expect_clean(rig);
    expect_output(rig, packet_header(SHIM, 0, 3));
}

static struct rig *finishes_on_tlast(unsigned mode, uint32_t sent, uint32_t room)
{
    struct rig *rig = rig_loopback();
    rig_control(rig, SHIM_IN, CONTROL_FINISH_ON_TLAST, mode);
    rig_task(rig, SHIM_OUT, 0, BD(.length = sent), 0);
    rig_collect(rig, room);
    return rig;
}

TEST(tlast_can_end_a_bd_early)
{
    RIG(rig, finishes_on_tlast(1, 2, 8));
    expect_proved(rig, VERDICT_OK);
    expect_output(rig, IN, IN + 1, UNTOUCHED + 2);
}

TEST(the_count_of_a_finished_bd_can_be_popped_once)
{
    RIG(rig, finishes_on_tlast(3, 2, 8));
    rig_poll(rig, SHIM, channel_reg(REG_COUNT_POP, SHIM_IN), UINT32_MAX,
             COUNT_POP_VALID | COUNT_POP_LAST | field_put(COUNT_POP_BD, 15) | 2);
    rig_poll(rig, SHIM, channel_reg(REG_COUNT_POP, SHIM_IN), COUNT_POP_VALID, 0);
    expect_clean(rig);
}

TEST(a_full_buffer_without_tlast_is_an_error)
{
    RIG(exact, finishes_on_tlast(1, 8, 8));
    RIG(longer, finishes_on_tlast(1, 9, 8));
    expect_clean(exact);
    expect_fault(longer, FINDING_OUT_OF_BOUNDS, 0);
}

TEST(out_of_order_headers_pick_the_bds_and_repeats_count_packets)
{
    RIG(rig, rig_with_route(MEM_OUT, SHIM_IN));
    rig_route(rig, SHIM_OUT, MEM_IN, ROUTE(.packet = true, .keeps_header = true));
    rig_control(rig, MEM_IN, CONTROL_OUT_OF_ORDER, 1);
    rig_bd(rig, MEM, 4, BD(.address = 0, .length = 2, THEN(9)));
    rig_bd(rig, MEM, 5, BD(.address = 2, .length = 2));
    rig_sequence(rig);
    rig_push(rig, MEM_IN, 0, 2, 0);
    rig_task(rig, SHIM_OUT, 0, BD(.length = 2, .packet = true, .out_of_order_id = 5), 0);
    rig_task(rig, SHIM_OUT, 1, BD(.address = 8, .length = 2, .packet = true, .out_of_order_id = 4),
             0);
    rig_await_idle(rig, MEM_IN);
    rig_task(rig, MEM_OUT, 0, BD(.length = 4), 0);
    rig_collect(rig, 4);
    expect_clean(rig);
    expect_output(rig, IN + 8, IN + 9, IN, IN + 1);
}

TEST(the_sequence_can_lay_a_route)
{
    RIG(rig, rig_loopback());
    rig_task(rig, SHIM_OUT, 0, BD(.length = 2), 0);
    rig_collect(rig, 2);
    rig_route(rig, SHIM_OUT_1, MEM_IN, ROUTE(.lane = 1));
    rig_task(rig, SHIM_OUT_1, 1, BD(.length = 64), 0);
    rig_task(rig, MEM_IN, 0, BD(.length = 64), 0);
    rig_await_idle(rig, MEM_IN);
    expect_clean(rig);
}
