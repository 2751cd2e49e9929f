/* Locks as BDs, the controller and cores use them. */
#include "tests/support/rig_test.h"

#define LOCK tile_lock(SHIM, 3)

static void poll_value(struct rig *rig, unsigned value)
{
    rig_poll(rig, SHIM, (struct reg){.kind = REG_LOCK, .index = lock_index(LOCK)}, LOCK_VALUE,
             value);
}

TEST(an_acquire_waits_for_at_least_or_for_exactly)
{
    static const struct {
        unsigned start;
        int wanted;
        bool equal, passes;
        unsigned left;
    } cases[] = {{5, 2, false, true, 3}, {1, 2, false, false, 1}, {2, 2, true, true, 2},
                 {3, 2, true, false, 3}, {0, 0, true, true, 0},   {1, 0, true, false, 1}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        RIG(rig, rig_loopback());
        rig_set_lock(rig, LOCK, cases[i].start);
        rig_task(
            rig, SHIM_OUT, 0,
            BD(.length = 1, .acquire = {cases[i].wanted, LOCK}, .acquire_equal = cases[i].equal),
            0);
        uint32_t wait = rig_collect(rig, 1);
        poll_value(rig, cases[i].left);
        if (cases[i].passes)
            expect_clean(rig);
        else
            expect_fault(rig, FINDING_DEADLOCK, wait);
    }
}

TEST(a_release_stays_between_0_and_63)
{
    static const struct {
        unsigned start;
        int added;
        unsigned end;
    } cases[] = {{61, 2, 63}, {62, 2, 63}, {2, -2, 0}, {1, -2, 0}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        RIG(rig, rig_loopback());
        rig_set_lock(rig, LOCK, cases[i].start);
        rig_task(rig, SHIM_OUT, 0, BD(.length = 1, .release = {cases[i].added, LOCK}), 0);
        rig_collect(rig, 1);
        poll_value(rig, cases[i].end);
        if ((int)cases[i].start + cases[i].added == (int)cases[i].end)
            expect_clean(rig);
        else
            expect_fault(rig, FINDING_LOCK_RANGE, 0);
        assert_null(rig_finding(rig, FINDING_DEADLOCK, SEVERITY_ERROR));
    }
}

TEST(a_lock_overflows_if_its_taker_is_slow)
{
    RIG(rig, rig_loopback());
    rig_set_lock(rig, LOCK, 63);
    rig_task(rig, SHIM_IN, 1, BD(.arg = OUTPUT, .length = 1, .acquire = {1, LOCK}), QUEUE_TOKEN);
    rig_task(rig, SHIM_OUT, 0, BD(.length = 1, .release = {1, LOCK}), 0);
    rig_sync(rig, SHIM_IN);
    expect_clean(rig);
    expect_race(rig, FINDING_LOCK_RANGE, 0);
}

static uint32_t request(struct rig *rig, bool acquires, int value)
{
    uint32_t word =
        field_put(LOCK_REQUEST_VALUE, (uint32_t)value) | field_put(LOCK_REQUEST_ACQUIRE, acquires);
    return rig_poll(rig, SHIM, (struct reg){REG_LOCK_REQUEST, S2MM, lock_index(LOCK), word}, 1, 1);
}

TEST(a_poll_of_the_request_window_acquires_and_releases)
{
    RIG(rig, rig_loopback());
    request(rig, false, 3);
    rig_task(rig, SHIM_OUT, 0, BD(.length = 1, .release = {2, LOCK}), 0);
    request(rig, true, -4);
    poll_value(rig, 1);
    rig_collect(rig, 1);
    expect_clean(rig);
    expect_fault(rig, FINDING_DEADLOCK, request(rig, true, -2));
}

TEST(two_waiters_take_turns)
{
    RIG(rig, rig_with_route(SHIM_OUT, SHIM_IN));
    rig_route(rig, SENDER(SHIM, 1), RECEIVER(SHIM, 1), ROUTE(.lane = 1));
    rig_sequence(rig);
    rig_bd(rig, SHIM, 0, BD(.length = 1, .acquire = {1, LOCK}, .release = {1, LOCK}));
    rig_push(rig, SHIM_OUT, 0, 4, QUEUE_TOKEN);
    rig_push(rig, SENDER(SHIM, 1), 0, 4, QUEUE_TOKEN);
    rig_poll(rig, SHIM, channel_reg(REG_STATUS, SENDER(SHIM, 1)), STATUS_STALLED_ACQUIRE,
             STATUS_STALLED_ACQUIRE);
    rig_set_lock(rig, LOCK, 1);
    rig_sync(rig, SHIM_OUT);
    rig_sync(rig, SENDER(SHIM, 1));
    expect_verdict(rig, VERDICT_OK);
    actor_id last = NO_ACTOR;
    VEC_FOR (event, rig->events)
        if (event->kind == EV_ACQUIRE) {
            assert_int_not_equal(event->actor, last);
            last = event->actor;
        }
    assert_int_equal(rig_count_events(rig, EV_ACQUIRE, SHIM_OUT), 4);
}

TEST(two_waiters_for_one_unit_are_a_race)
{
    RIG(rig, rig_loopback());
    rig_set_lock(rig, LOCK, 1);
    rig_bd(rig, SHIM, 0, BD(.length = 1, .acquire = {1, LOCK}));
    rig_push(rig, SHIM_OUT, 0, 1, 0);
    rig_push(rig, SENDER(SHIM, 1), 0, 1, 0);
    uint32_t wait = rig_collect(rig, 1);
    expect_verdict(rig, VERDICT_OK);
    expect_race(rig, FINDING_DEADLOCK, wait);
}

enum { FREE, FULL, OUT_FREE, OUT_FULL };

/* A core adds 7 to `objects` objects of 4 words, on their way from INPUT to OUTPUT. */
static struct rig *core_pipeline(unsigned turns, uint32_t objects, bool frees_early)
{
    struct rig *rig = rig_with_route(SHIM_OUT, RECEIVER(CORE, 0));
    struct script_op work = {.kind = SCRIPT_COPY, .value = 7, .from = 0, .to = 4, .words = 4};
    struct script_op free_input = {.kind = SCRIPT_RELEASE, .lock = FREE, .value = 1};
    rig_route(rig, SENDER(CORE, 0), SHIM_IN, ROUTE(.lane = 0));
    rig_set_lock(rig, tile_lock(CORE, FREE), 1);
    rig_set_lock(rig, tile_lock(CORE, OUT_FREE), 1);
    rig_task(rig, RECEIVER(CORE, 0), 0,
             BD(.length = 4, .acquire = {1, tile_lock(CORE, FREE)},
                .release = {1, tile_lock(CORE, FULL)}, THEN(0)),
             0);
    rig_task(rig, SENDER(CORE, 0), 1,
             BD(.address = 4, .length = 4, .acquire = {1, tile_lock(CORE, OUT_FULL)},
                .release = {1, tile_lock(CORE, OUT_FREE)}, THEN(1)),
             0);
    rig_core(rig, &(struct script){CORE,
                                   turns,
                                   5,
                                   {{.kind = SCRIPT_ACQUIRE, .lock = FULL, .value = 1},
                                    {.kind = SCRIPT_ACQUIRE, .lock = OUT_FREE, .value = 1},
                                    frees_early ? free_input : work,
                                    frees_early ? work : free_input,
                                    {.kind = SCRIPT_RELEASE, .lock = OUT_FULL, .value = 1}}});
    rig_sequence(rig);
    rig_task(rig, SHIM_OUT, 0, BD(.length = 4 * objects), 0);
    rig_collect(rig, 4 * objects);
    return rig;
}

TEST(a_core_left_waiting_is_how_a_design_ends)
{
    RIG(rig, core_pipeline(FOREVER, 3, false));
    rig->options.dispatches = 0;
    expect_proved(rig, VERDICT_OK);
    expect_clean(rig);
    expect_output(rig, IN + 7, IN + 8, IN + 9, IN + 10, IN + 11, IN + 12);
}

TEST(a_cores_negative_acquire_is_the_other_kind)
{
    const struct {
        const char *action;
        int value;
        enum verdict verdict;
    } cases[] = {{"AcquireGreaterEqual", -2, VERDICT_OK},
                 {"AcquireGreaterEqual", -1, VERDICT_FAULT},
                 {"AcquireGreaterEqual", INT32_MIN, VERDICT_FAULT},
                 {"Acquire", -1, VERDICT_OK},
                 {"Acquire", -3, VERDICT_FAULT}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        RIG(rig, rig_with_args());
        rig_route_ports(rig, (struct flow_end){CORE, {BUNDLE_CORE, 0}},
                        (struct flow_end){SHIM, {BUNDLE_DMA, 0}}, ROUTE(.direct = true));
        rig_core_body(
            rig, CORE,
            arena_printf(
                &rig->arena,
                "%%two = arith.constant 2 : i32\n%%value = arith.constant %d : i32\n"
                "aie.use_lock(%%lock0, Release, %%two)\naie.use_lock(%%lock0, %s, %%value)\n"
                "aie.put_stream(%%port : i32, %%port : i32)",
                cases[i].value, cases[i].action));
        rig_sequence(rig);
        rig_collect(rig, 1);
        assert_int_equal(rig_run(rig), cases[i].verdict);
    }
}

TEST(the_wait_chain_ends_at_a_core_that_has_ended)
{
    RIG(rig, core_pipeline(2, 3, false));
    const struct finding *finding = expect_fault(rig, FINDING_DEADLOCK, 7);
    assert_int_equal(finding->chain.items[finding->chain.count - 1].actor, core_actor(CORE));
}

TEST(a_core_that_ends_fails_only_the_second_dispatch)
{
    RIG(rig, core_pipeline(3, 3, false));
    rig->options.nominal = false;
    rig->options.dispatches = 0;
    assert_int_equal(expect_warning(rig, FINDING_DEADLOCK, 7)->dispatch, 1);
    rig->options.dispatches = 2;
    expect_fault(rig, FINDING_DEADLOCK, 7);
}

TEST(a_core_that_reads_after_its_release_races_with_the_dma)
{
    RIG(rig, core_pipeline(FOREVER, 2, true));
    expect_race(rig, FINDING_DATA_RACE, 0);
}

TEST(a_deadlock_is_found_beside_a_core_that_never_rests)
{
    RIG(rig, rig_with_route(SHIM_OUT, SHIM_IN));
    rig_core(rig, &(struct script){CORE,
                                   FOREVER,
                                   2,
                                   {{.kind = SCRIPT_RELEASE, .value = 1},
                                    {.kind = SCRIPT_ACQUIRE, .value = 1}}});
    rig_sequence(rig);
    expect_fault(rig, FINDING_DEADLOCK, rig_collect(rig, 1));
    rig->options.nominal = false;
    expect_verdict(rig, VERDICT_FAULT);
}

TEST(what_an_unknown_core_may_release_is_no_fault)
{
    RIG(rig, core_pipeline(FOREVER, 3, false));
    rig->image->cores.items[0].code = NULL;
    rig->options.nominal = false;
    expect_verdict(rig, VERDICT_OK);
    assert_true(rig->findings.assumptions.count > 0);
}
