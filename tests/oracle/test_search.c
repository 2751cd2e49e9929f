/* The judges themselves, on designs small enough to reason about. */
#include "tests/oracle/clocked.h"
#include "tests/oracle/search.h"
#include "tests/support/rig_test.h"

static void expect_search(const struct rig *rig, enum verdict verdict, uint32_t errors)
{
    struct search_result result = search_all_orders(rig, 100000);
    assert_true(result.complete);
    assert_string_equal(verdict_name(search_verdict(&result)), verdict_name(verdict));
    assert_int_equal(result.errors, errors);
}

TEST(a_bd_is_free_only_after_a_wait_that_depends_on_it)
{
    for (int waits = 0; waits < 2; waits++) {
        RIG(rig, rig_loopback());
        rig_task(rig, SHIM_OUT, 0, BD(.length = 2), 0);
        if (waits)
            rig_collect(rig, 1);
        rig_bd(rig, SHIM, 0, BD(.length = 3));
        expect_search(rig, waits ? VERDICT_OK : VERDICT_RACE,
                      waits ? 0 : KIND_BIT(FINDING_BD_REUSE));
        assert_int_equal(run_clocked(rig, PACE_SLOW, 0).errors, 0);
        assert_int_equal(run_clocked(rig, PACE_FREE, 0).errors == 0, waits);
    }
}

TEST(a_route_holds_its_words_and_no_more)
{
    for (uint32_t words = 14; words <= 15; words++) {
        RIG(rig, rig_with_route(SHIM_OUT, MEM_IN));
        rig_sequence(rig);
        rig_task(rig, SHIM_OUT, 0, BD(.length = words), QUEUE_TOKEN);
        rig_sync(rig, SHIM_OUT);
        expect_search(rig, words == 14 ? VERDICT_OK : VERDICT_FAULT,
                      words == 14 ? 0 : KIND_BIT(FINDING_DEADLOCK));
    }
}

TEST(a_deadlock_is_seen_beside_an_endless_loop)
{
    RIG(rig, rig_loopback());
    rig_task(rig, MEM_OUT, 0, BD(.length = 0, THEN(0)), 0);
    rig_collect(rig, 1);
    expect_search(rig, VERDICT_FAULT, KIND_BIT(FINDING_DEADLOCK));
}

TEST(a_write_ahead_of_the_reader_is_a_data_race_and_one_behind_it_is_not)
{
    for (int32_t shift = 0; shift < 2; shift++) {
        RIG(rig, rig_loopback());
        rig_task(rig, SHIM_OUT, 0, BD(.arg = OUTPUT, .address = 1 - shift, .length = 3), 0);
        rig_task(rig, SHIM_IN, 1, BD(.arg = OUTPUT, .address = 1, .length = 3), QUEUE_TOKEN);
        rig_sync(rig, SHIM_IN);
        expect_search(rig, shift ? VERDICT_RACE : VERDICT_OK,
                      shift ? KIND_BIT(FINDING_DATA_RACE) : 0);
    }
}

TEST(a_search_that_is_cut_short_says_so)
{
    RIG(rig, rig_loopback());
    rig_task(rig, SHIM_OUT, 0, BD(.length = 64), 0);
    rig_collect(rig, 64);
    assert_false(search_all_orders(rig, 100).complete);
}
