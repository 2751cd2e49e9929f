/* The verdict for every timing against a search of all interleavings. */
#include "tests/oracle/campaign.h"
#include "tests/oracle/clocked.h"
#include "tests/oracle/search.h"
#include "tests/support/test.h"

#include <string.h>

enum { QUICK_CASES = 500, STATE_LIMIT = 20000, SETS_OF_SPEEDS = 24 };
enum {
    PROVED_OK,
    PROVED_RACE,
    PROVED_FAULT,
    SAMPLED_RIGHT,
    SAMPLED_SHORT,
    UNDECIDED,
    REPLAYED,
    WIDER_FIFOS
};

/* Silicon may take a sixth shim task, so the engine need not call that drop certain. */
static bool same_verdict(enum verdict verdict, const struct search_result *search)
{
    return verdict == search_verdict(search) || (verdict == VERDICT_RACE && search->marginal);
}

static const char *check_verdict(const struct rig *rig, const struct search_result *search)
{
    enum verdict verdict = findings_verdict(&rig->findings);
    if (rig->result.coverage == COVERAGE_PROVED && !same_verdict(verdict, search))
        return "a proved verdict is wrong";
    if (error_kinds(rig) && !(error_kinds(rig) & search->errors))
        return "no interleaving has any of the errors found";
    if (rig->result.coverage == COVERAGE_SAMPLED && verdict == VERDICT_FAULT && search->can_pass)
        return "a sampled fault can be avoided";
    return NULL;
}

static unsigned tally(const struct rig *rig, const struct search_result *search)
{
    enum verdict verdict = findings_verdict(&rig->findings);
    unsigned replayed = verdict == VERDICT_RACE ? BIT(REPLAYED) : 0;
    if (verdict == VERDICT_UNDECIDED)
        return BIT(UNDECIDED);
    if (rig->result.coverage != COVERAGE_PROVED)
        return replayed | BIT(same_verdict(verdict, search) ? SAMPLED_RIGHT : SAMPLED_SHORT);
    return replayed | BIT(verdict == VERDICT_OK     ? PROVED_OK
                          : verdict == VERDICT_RACE ? PROVED_RACE
                                                    : PROVED_FAULT);
}

static bool claims_wider_fifos(const struct rig *rig)
{
    VEC_FOR (assumption, rig->findings.assumptions)
        if (strstr(*assumption, "between 1 and 2 times"))
            return true;
    return false;
}

/* Half of the designs get all sizes doubled, and the rest only the switches' or the intakes'. */
static void check_wider_fifos(struct rig *rig, uint64_t seed, struct ruling *ruling)
{
    struct timing *timing = &rig->options.timing, modelled = *timing;
    timing->switch_words *= seed % 4 == 0 ? 1 : 2;
    timing->last_switch_words *= seed % 4 == 0 ? 1 : 2;
    timing->intake_words *= seed % 4 == 1 ? 1 : 2;
    struct search_result search = search_all_orders(rig, STATE_LIMIT);
    *timing = modelled;
    ruling->tally |= search.complete ? BIT(WIDER_FIFOS) : 0;
    if (search.complete && search_verdict(&search) != VERDICT_OK)
        ruling->complaint = "a proof does not hold for wider FIFOs";
}

struct variation {
    bool on_host, in_tiles;
};

/* The search sees a data race where two steps are possible at once. Transfers that share an arbiter
 * never are, yet either may come first, and only the bytes that they leave show it. */
static struct variation vary_speeds(const struct rig *rig)
{
    struct variation varies = {0};
    struct outcome first = run_clocked(rig, PACE_FREE, 0);
    for (uint64_t speeds = 1; !first.errors && speeds <= SETS_OF_SPEEDS; speeds++) {
        struct outcome other = run_clocked(rig, speeds % 4 ? PACE_FREE : PACE_RANDOM, speeds);
        varies.on_host |= !other.errors && other.bytes != first.bytes;
        varies.in_tiles |= !other.errors && other.tile_bytes != first.tile_bytes;
    }
    return varies;
}

/* A lock that is taken in turns orders its takers either way, and that is no race. */
static bool takes_turns_at_a_lock(const struct rig *rig)
{
    const struct event *first[LOCK_LIMIT] = {0};
    VEC_FOR (event, rig->events) {
        if (event->kind != EV_ACQUIRE && !(event->kind == EV_WAIT && event->index == WAIT_LOCK))
            continue;
        if (first[event->lock] && first[event->lock]->actor != event->actor)
            return true;
        first[event->lock] = event;
    }
    return false;
}

/* Whether packets that swap are an error depends on what the author has written down. Bytes in
 * tiles bear out a race, but they also vary with how far a transfer gets that nothing awaits. */
static bool is_a_data_race(const struct rig *rig, bool packets_swap, struct variation varies)
{
    return (packets_swap && reports_a_swap(rig, SEVERITY_ERROR)) ||
           (varies.on_host && !reports_a_swap(rig, SEVERITY_WARNING) &&
            !takes_turns_at_a_lock(rig)) ||
           ((varies.on_host || varies.in_tiles) && error_kinds(rig) & KIND_BIT(FINDING_DATA_RACE));
}

static struct ruling judge(struct rig *rig, uint64_t seed)
{
    struct search_result search = search_all_orders(rig, STATE_LIMIT);
    if (!search.complete)
        return (struct ruling){.skipped = true};
    struct variation varies = search.errors ? (struct variation){0} : vary_speeds(rig);
    rig->options.nominal = false;
    rig->options.max_steps = STEP_LIMIT;
    rig->options.data = seed % 4 ? NULL : rig->data;
    enum verdict verdict = rig_run(rig);
    if (is_a_data_race(rig, search.packets_swap, varies))
        search.errors |= KIND_BIT(FINDING_DATA_RACE);
    struct ruling ruling = {.complaint = check_verdict(rig, &search), .tally = tally(rig, &search)};
    if (!ruling.complaint && verdict == VERDICT_RACE && !races_replay(rig))
        ruling.complaint = "a race does not replay";
    if (!ruling.complaint && claims_wider_fifos(rig))
        check_wider_fifos(rig, seed, &ruling);
    ruling.detail =
        arena_printf(&rig->arena, "engine: %s,%s; search: %s,%s", verdict_name(verdict),
                     kinds_text(rig, error_kinds(rig)), verdict_name(search_verdict(&search)),
                     kinds_text(rig, search.errors));
    return ruling;
}

static const char *const tallies[] = {"proved ok",
                                      "proved races",
                                      "proved faults",
                                      "sampled, with the search's verdict",
                                      "sampled, with a milder verdict than the search's",
                                      "undecided",
                                      "races, each replayed",
                                      "proofs searched again with wider FIFOs",
                                      NULL};

TEST(proved_is_never_wrong)
{
    struct campaign campaign = {DESIGN_TINY, QUICK_CASES, judge, tallies, 0, 0, {0}};
    campaign_run(&campaign);
    assert_int_equal(campaign.disagreements, 0);
    assert_true(campaign.tallies[PROVED_OK] >= campaign.cases / 4);
    assert_true(campaign.tallies[WIDER_FIFOS] >= campaign.cases / 5);
    assert_true(campaign.tallies[PROVED_RACE] >= campaign.cases / 50);
    assert_true(campaign.tallies[PROVED_FAULT] >= campaign.cases / 50);
}

TEST(nor_where_packets_or_releases_merge)
{
    struct campaign campaign = {DESIGN_GATHER, QUICK_CASES / 4, judge, tallies, 0, 0, {0}};
    campaign_run(&campaign);
    assert_int_equal(campaign.disagreements, 0);
    assert_true(campaign.tallies[PROVED_OK] >= campaign.cases / 4);
    assert_true(campaign.tallies[PROVED_RACE] >= campaign.cases / 20);
}

static void expect_agreement(uint64_t seed, unsigned tally)
{
    struct campaign campaign = {.size = DESIGN_TINY, .judge = judge, .tally_names = tallies};
    campaign_try(&campaign, seed);
    assert_int_equal(campaign.disagreements, 0);
    assert_int_equal(campaign.tallies[tally], 1);
}

TEST(packets_that_hold_each_others_arbiters_are_a_deadlock)
{
    expect_agreement(5910, PROVED_RACE);
}

TEST(a_bd_that_ends_on_tlast_before_the_end_of_memory_is_in_bounds)
{
    expect_agreement(309749, PROVED_OK);
}

TEST(a_fork_orders_the_writes_of_two_drains)
{
    expect_agreement(305640, PROVED_OK);
}

TEST(a_reset_may_come_before_a_bad_bd_is_read)
{
    expect_agreement(1000050, SAMPLED_RIGHT);
}

TEST(a_sampled_error_that_a_slow_controller_avoids_is_a_race)
{
    expect_agreement(1007792, SAMPLED_RIGHT);
}

TEST(an_overflow_is_not_proved_while_a_first_taker_can_move)
{
    expect_agreement(3002712, SAMPLED_RIGHT);
    expect_agreement(8212444, SAMPLED_RIGHT); /* after the last instruction */
}

TEST(a_taker_may_wait_for_the_very_step_that_overflows_its_lock)
{
    expect_agreement(19009527, SAMPLED_RIGHT);
}

TEST(the_consequence_of_a_race_is_no_fault_that_excuses_a_replay)
{
    expect_agreement(3018707, REPLAYED);
}

TEST(a_full_route_orders_a_copy_within_one_buffer)
{
    expect_agreement(2009236, PROVED_OK);
    expect_agreement(2036938, PROVED_OK);
    expect_agreement(2057595, PROVED_OK);
}

TEST(but_not_the_earlier_passes_of_a_read_that_is_repeated)
{
    expect_agreement(3052810, PROVED_RACE);
}

TEST(an_arbiter_keeps_two_transfers_apart_but_does_not_order_them)
{
    expect_agreement(9057458, PROVED_RACE);
    expect_agreement(11040490, PROVED_RACE);
}

TEST(transfers_that_take_turns_at_a_lock_do_not_race)
{
    expect_agreement(13045006, PROVED_OK);
    expect_agreement(13050650, PROVED_OK);
}

TEST(a_packet_of_several_bds_may_swap_with_another)
{
    expect_agreement(10002843, PROVED_RACE);
}

TEST(packets_that_end_at_one_address_are_not_the_same_bytes)
{
    expect_agreement(11043987, PROVED_RACE);
}

TEST(a_packet_that_waits_in_the_fifos_may_be_overtaken)
{
    expect_agreement(13019342, PROVED_RACE);
}

TEST(a_packet_that_is_left_over_may_take_anothers_place)
{
    expect_agreement(10005566, PROVED_RACE);
}

TEST(but_not_if_it_is_empty)
{
    expect_agreement(10002605, PROVED_OK);
}

TEST(packets_race_if_one_order_at_a_lock_leaves_them_unordered)
{
    expect_agreement(17030730, PROVED_RACE);
}

TEST(an_error_that_one_order_in_thousands_avoids_is_a_race)
{
    expect_agreement(1013601, SAMPLED_RIGHT);
    expect_agreement(2030247, SAMPLED_RIGHT);
    expect_agreement(2034140, SAMPLED_RIGHT);
    expect_agreement(3009267, SAMPLED_RIGHT);
}

TEST(beside_a_race_no_error_is_certain_without_a_proof)
{
    expect_agreement(4030735, SAMPLED_RIGHT);
}

TEST(a_poll_may_catch_a_lock_while_a_transfer_holds_it)
{
    expect_agreement(5023987, SAMPLED_RIGHT);
}

TEST(a_reset_may_come_in_the_middle_of_a_transfer)
{
    expect_agreement(4056114, SAMPLED_RIGHT);
}

TEST(also_where_a_poll_has_already_cost_the_proof)
{
    expect_agreement(12004814, SAMPLED_RIGHT);
}
