/* How races are told: with their true margins, once, and only as gravely as they deserve. */
#include "tests/support/command.h"
#include "tests/support/test.h"

#define SLOW_KERNEL                                                                            \
    "aiesim tests/cli/slow_kernel.mlir --no-enforce-queue-depth --set timing.push=1000 --set " \
    "kernels.consume="

TEST(a_race_names_the_kernel_cost_that_brings_it_about)
{
    CHECK_EXAMPLES({SLOW_KERNEL "10", 4, "it happens if @consume takes over 2000 cycles a call"},
                   {SLOW_KERNEL "2000 --nominal", 0, "ok: 1 warning; nominal"},
                   {SLOW_KERNEL "2200 --nominal | grep dropped-push", 0, "dropped-push"},
                   {SLOW_KERNEL "5000", 4, "it happens at the nominal timing"});
}

#define OVERFLOW "sed '/^.expect/,$d' scenarios/queue-overflow.ini | aiesim - "

TEST(or_how_much_slower_host_memory_must_be)
{
    CHECK_EXAMPLES({OVERFLOW, 4, "it happens if host memory is 3.1 times slower"},
                   {OVERFLOW "--nominal --set run.host_slowdown=3", 0, "ok"},
                   {OVERFLOW "--nominal --set run.host_slowdown=3.1", 1, "dropped-push"});
}

#define PARAMETER "aiesim scenarios/early-parameter/design.mlir "

TEST(a_bad_order_that_is_the_nominal_one_is_called_that)
{
    CHECK_EXAMPLES({PARAMETER, 4, "it happens at the nominal timing: the read comes before"});
}

#define SHARED_ID "aiesim scenarios/upstream-allocator/copy/design.mlir "

TEST(a_race_outside_the_bounds_is_one_note)
{
    CHECK_EXAMPLES({SHARED_ID "--dispatches 1", 0, "note: bd-reuse: safe by timing alone"},
                   {SHARED_ID "--dispatches 1", 0, "at most 10 times slower"},
                   {SHARED_ID "--strict", 4, "error: bd-reuse"});
}

TEST(a_fifo_can_be_allowed_and_warnings_denied)
{
    CHECK_EXAMPLES({SHARED_ID "--strict --allow in2", 0, "allowed error"},
                   {SHARED_ID "--strict --allow @in2", 0, "allowed error"},
                   {SHARED_ID "--strict --allow bd-reuse@in2", 0, "allowed error"},
                   {SHARED_ID "--strict --allow deadlock@in2", 4, "race: 1 error"},
                   {SHARED_ID "--strict --allow in", 2, "neither a kind of finding nor a fifo"},
                   {OVERFLOW "--nominal", 0, "ok: 1 warning"},
                   {OVERFLOW "--nominal --deny warnings", 1, "fault: 1 warning"},
                   {OVERFLOW "--nominal --deny warnings --allow compile", 0, "ok"},
                   {OVERFLOW "--deny warnings --allow dropped-push", 0, "ok: 1 allowed finding"});
}

TEST(a_consequence_is_told_with_its_cause)
{
    CHECK_EXAMPLES(
        {"aiesim scenarios/await-out-of-order.ini", 0, "then: bd-reuse: this rewrites"},
        {"aiesim scenarios/await-out-of-order.ini", 0, "race: 1 error; every"},
        {"aiesim scenarios/await-out-of-order.ini --allow bad-token", 0, "error: bd-reuse"});
}

TEST(a_rare_hang_comes_after_the_dropped_push_behind_it)
{
    g_auto(ran) run = run_shell(
        "aiesim tests/cli/rare_drop.mlir --json --strict --dispatches 1 "
        "--set compile.allocator=safe --set compile.enforce_queue_depth=false "
        "--set compile.reclaim_bds=true --set run.ignore_lost_data=true --set 'arg0.init=iota 1'");
    assert_string_equal(json_text_at(run.json, "findings.0.kind"), "dropped-push");
    assert_string_equal(json_text_at(run.json, "findings.1.kind"), "deadlock");
}
