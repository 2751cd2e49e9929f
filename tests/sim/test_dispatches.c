/* Runs of many dispatches, and what they cost. */
#include "tests/support/rig_test.h"

#include <string.h>

/* Sends four words round. Each dispatch adds `step` to a lock that starts at `first`. */
static struct rig *round_trip(unsigned first, int step)
{
    struct rig *rig = rig_loopback();
    lock_id counter = tile_lock(SHIM, 3);
    rig->list = &rig->image->config;
    rig_set_lock(rig, counter, first);
    rig_sequence(rig);
    rig_task(rig, SHIM_OUT, 0, BD(.length = 4, .release = {step, counter}), 0);
    rig_collect(rig, 4);
    rig->options.nominal = false;
    rig->options.dispatches = 0;
    rig->options.data = NULL;
    return rig;
}

TEST(a_state_that_repeats_is_good_for_any_number)
{
    RIG(rig, round_trip(0, 0));
    assert_int_equal(rig_run(rig), VERDICT_OK);
    assert_int_equal(rig->result.dispatches, ANY_DISPATCHES);
}

TEST(dispatches_that_repeat_a_state_are_not_run_again)
{
    RIG(rig, round_trip(0, 0));
    struct findings findings = {.arena = &rig->arena};
    rig->options.dispatches = 1;
    uint64_t steps = simulate(&rig->program, &rig->options, NULL, &findings).steps;
    rig->options.dispatches = 100000;
    struct sim_result result = simulate(&rig->program, &rig->options, NULL, &findings);
    assert_int_equal(findings_verdict(&findings), VERDICT_OK);
    assert_int_equal(result.dispatches, ANY_DISPATCHES);
    assert_true(result.steps <= 3 * steps);
}

TEST(the_first_dispatch_to_fail_is_one_short_warning)
{
    RIG(rig, round_trip(LOCK_MAX - 6, 1));
    assert_int_equal(rig_run(rig), VERDICT_OK);
    assert_int_equal(rig->result.dispatches, 6);
    assert_int_equal(rig->findings.list.count, 1);
    const struct finding *warning = rig_finding(rig, FINDING_LOCK_RANGE, SEVERITY_WARNING);
    assert_non_null(strstr(warning->message, "in dispatch 7,"));
    assert_int_equal(warning->notes.count, 0);
    rig->options.dispatches = 7;
    assert_int_equal(rig_run(rig), VERDICT_FAULT);
}

TEST(the_step_limit_is_for_each_dispatch)
{
    RIG(rig, round_trip(0, 1));
    rig->options.dispatches = 60;
    rig->options.max_steps = 500;
    assert_int_equal(rig_run(rig), VERDICT_OK);
    assert_true(rig->result.steps > rig->options.max_steps);
    assert_int_equal(rig->result.dispatches, 60);
}

TEST(a_run_stops_soon_after_a_certain_error)
{
    RIG(rig, rig_loopback());
    rig->list = &rig->image->config;
    rig_task(rig, MEM_OUT, 0, BD(.length = 0, THEN(0), .release = {1, tile_lock(MEM, 0)}), 0);
    rig_sequence(rig);
    rig->options.timing.write = 20000000;
    rig_set_lock(rig, tile_lock(SHIM, 0), 0);
    struct findings findings = {.arena = &rig->arena};
    struct sim_result result = simulate(&rig->program, &rig->options, NULL, &findings);
    assert_int_equal(findings_verdict(&findings), VERDICT_FAULT);
    assert_int_equal(findings.list.count, 1);
    assert_true(result.steps < 3000000);
}
