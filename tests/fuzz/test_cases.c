/* The generator, the contract, the expected bytes and the shrinker, without the command. */
#include "fuzz/campaign.h"
#include "fuzz/case/contract.h"
#include "fuzz/case/print.h"
#include "fuzz/shrink.h"
#include "tests/support/test.h"

enum { SEND, RECEIVE };

#define ON_TRANSFER(kind, transfer) \
    {                               \
        kind, 0, transfer, 0        \
    }
#define CONFIGURE(transfer) ON_TRANSFER(DO_CONFIGURE, transfer)
#define START(transfer) ON_TRANSFER(DO_START, transfer)
#define GO(transfer) CONFIGURE(transfer), START(transfer)
#define AWAIT(transfer) ON_TRANSFER(DO_AWAIT, transfer)
#define FREE(transfer) ON_TRANSFER(DO_FREE, transfer)
#define RELAY(...)                               \
    relay((const struct case_op[]){__VA_ARGS__}, \
          sizeof((const struct case_op[]){__VA_ARGS__}) / sizeof(struct case_op))

/* One shim sends to another, and only the receiving task has a token. */
static struct fuzz_case relay(const struct case_op *ops, size_t count)
{
    struct fuzz_case c = {
        .device = case_device(&aie2p),
        .unit = 4,
        .dispatches = 1,
        .streams = {{.ends = {{.tile = {1, 0}}, {.tile = {0, 0}}},
                     .route = ROUTE_FLOW,
                     .burst = 1,
                     .partner = NO_STREAM}},
        .transfers =
            {{.end = MM2S, .bds = 1, .units = 1, .id = NO_ID, .inbox = NO_STREAM},
             {.end = S2MM, .bds = 1, .units = 1, .id = NO_ID, .inbox = NO_STREAM, .token = true}},
        .transfer_count = 2,
        .op_count = (unsigned)count,
    };
    memcpy(c.ops, ops, count * sizeof *ops);
    return c;
}

TEST(a_task_is_freed_only_once_its_data_has_arrived)
{
    struct fuzz_case c = RELAY(GO(SEND), GO(RECEIVE), AWAIT(RECEIVE), FREE(SEND));
    assert_true(keeps_contract(&c));
    c = RELAY(GO(SEND), GO(RECEIVE), FREE(SEND), AWAIT(RECEIVE));
    assert_int_equal(first_breach(&c), 4);
    c = RELAY(GO(SEND), START(SEND), GO(RECEIVE), AWAIT(RECEIVE), FREE(SEND));
    assert_int_equal(first_breach(&c), 6);
}

TEST(a_case_never_hangs_or_ends_early_by_itself)
{
    struct fuzz_case c = RELAY(GO(RECEIVE), AWAIT(RECEIVE), GO(SEND));
    assert_int_equal(first_breach(&c), 2);
    c = RELAY(GO(SEND), GO(RECEIVE));
    assert_false(keeps_contract(&c));
    c = RELAY(GO(SEND), START(SEND), START(SEND), START(SEND), START(SEND), START(SEND));
    assert_int_equal(first_breach(&c), 6);
}

TEST(expected_bytes_follow_the_source)
{
    struct arena arena = {0};
    struct fuzz_case c = RELAY(GO(SEND), GO(RECEIVE), AWAIT(RECEIVE));
    c.transfers[SEND].strided = true;
    c.transfers[SEND].bds = c.transfers[RECEIVE].units = 2;
    static const uint32_t expected[] = {1, 3, 2, 4, 2, 4, 3, 5};
    struct case_bytes bytes = case_bytes(&arena, &c);
    assert_int_equal(bytes.output_bytes, sizeof expected);
    assert_memory_equal(bytes.output, expected, sizeof expected);
    assert_int_equal(run_trial(&arena, &c, &(struct subject){0}).outcome, OUTCOME_PASSED);
    arena_free(&arena);
}

TEST(generated_cases_keep_the_contract_and_have_every_trait)
{
    trait_set seen = 0;
    for (uint64_t seed = 0; seed < 2000; seed++) {
        struct fuzz_case c;
        generate_case(&c, seed * 7919, 0);
        assert_true(keeps_contract(&c));
        seen |= case_traits(&c);
    }
    assert_int_equal(seen, (1U << TRAIT_COUNT) - 1);
}

TEST(the_august_dialect_has_nothing_newer)
{
    static const char *const newer[] = {"maskpoll", "no_token", ") {repeat_count", ": index) {",
                                        ": i1) {"};
    struct arena arena = {0};
    for (uint64_t seed = 0; seed < 1000; seed++) {
        struct fuzz_case c;
        generate_case(&c, seed, NEWER_THAN_AUGUST);
        arena_reset(&arena);
        const char *mlir = print_case(&arena, &c);
        for (size_t i = 0; i < G_N_ELEMENTS(newer); i++)
            assert_null(strstr(mlir, newer[i]));
        assert_false(case_traits(&c) & (TRAIT(LONG_REPEAT) | TRAIT(POOL) | TRAIT(RECLAIM)));
    }
    arena_free(&arena);
}

static bool frees_twice(void *context G_GNUC_UNUSED, const struct fuzz_case *c)
{
    assert_true(keeps_contract(c));
    return case_traits(c) & TRAIT(SECOND_FREE);
}

TEST(shrinking_leaves_only_what_the_failure_needs)
{
    unsigned shrunk = 0;
    for (uint64_t seed = 0; shrunk < 10; seed++) {
        struct fuzz_case c;
        generate_case(&c, seed, FEATURE(REGIONS));
        if (!frees_twice(NULL, &c))
            continue;
        shrink_case(&c, frees_twice, NULL);
        assert_int_equal(case_size(&c), 3);
        assert_int_equal(case_traits(&c) & ~TRAIT(STATIC), TRAIT(SECOND_FREE));
        shrunk++;
    }
}

static bool has_many_trips(void *context G_GNUC_UNUSED, const struct fuzz_case *c)
{
    return c->probe.trips >= 5;
}

TEST(a_foretold_hang_is_confirmed)
{
    struct arena arena = {0};
    struct fuzz_case c = {.device = case_device(&aie2p),
                          .probe = {.acquires = 1, .releases = 1, .trips = 9, .iterations = 2}};
    struct fuzz_trial trial = run_probe(&arena, &c.probe);
    assert_contains(trial.message, "the core waits for ever");
    assert_true(trial.hang_confirmed);
    c.probe.trips = 4;
    assert_null(run_probe(&arena, &c.probe).message);
    c.probe.trips = 9;
    shrink_case(&c, has_many_trips, NULL);
    assert_int_equal(c.probe.trips, 5);
    assert_int_equal(c.probe.iterations, 1);
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_task_is_freed_only_once_its_data_has_arrived),
        cmocka_unit_test(a_case_never_hangs_or_ends_early_by_itself),
        cmocka_unit_test(expected_bytes_follow_the_source),
        cmocka_unit_test(generated_cases_keep_the_contract_and_have_every_trait),
        cmocka_unit_test(the_august_dialect_has_nothing_newer),
        cmocka_unit_test(shrinking_leaves_only_what_the_failure_needs),
        cmocka_unit_test(a_foretold_hang_is_confirmed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
