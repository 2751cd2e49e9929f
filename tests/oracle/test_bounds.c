/* Races that the bounds on speed dismiss, against a search and random runs within those bounds. */
#include "tests/oracle/bounds.h"
#include "tests/oracle/campaign.h"
#include "tests/oracle/search.h"
#include "tests/support/test.h"

enum { QUICK_CASES = 300, STATE_LIMIT = 20000 };
enum { DISMISSED, REAL_RACE, NOT_DISMISSED, RUN_AT_RANDOM };
enum { RANDOM_RUNS = 300 };

/* Runs the engine under both rules. True if only the strict one fails the design, or cannot prove
 * it. */
static bool passes_by_the_bounds(struct rig *rig, uint64_t seed)
{
    bounds_set_timing(rig, 1 + (unsigned)(seed % 6));
    rig->options.nominal = rig->options.trusts_bounds = false;
    rig->options.max_steps = STEP_LIMIT;
    bool passes_anyway = rig_run(rig) == VERDICT_OK && rig->result.coverage == COVERAGE_PROVED;
    rig->options.trusts_bounds = true;
    return !passes_anyway && rig_run(rig) == VERDICT_OK && rig->result.coverage == COVERAGE_PROVED;
}

/* The engine may keep a race that the bounds rule out, but may dismiss none that they allow. */
static struct ruling judge_within_bounds(struct rig *rig, uint64_t seed)
{
    bool is_dismissed = passes_by_the_bounds(rig, seed);
    enum verdict verdict = findings_verdict(&rig->findings);
    if (!is_dismissed && (verdict == VERDICT_OK || verdict == VERDICT_UNDECIDED))
        return (struct ruling){0};
    struct search_result search = search_all_orders(rig, STATE_LIMIT);
    struct ruling ruling = {.skipped = !search.complete, .detail = kinds_text(rig, search.errors)};
    if (!search.complete)
        return ruling;
    bool is_real = search.errors || (search.packets_swap && reports_a_swap(rig, SEVERITY_ERROR));
    ruling.tally = is_dismissed              ? BIT(DISMISSED)
                   : verdict != VERDICT_RACE ? 0
                                             : BIT(is_real ? REAL_RACE : NOT_DISMISSED);
    if (is_dismissed && search.errors)
        ruling.complaint = "a dismissed race can happen within the bounds";
    else if (verdict == VERDICT_FAULT && !is_real)
        ruling.complaint = "a fault never happens within the bounds";
    else if (verdict == VERDICT_RACE && !races_replay(rig))
        ruling.complaint = "a race does not replay";
    return ruling;
}

static struct ruling judge_by_random_runs(struct rig *rig, uint64_t seed)
{
    struct ruling ruling = {.detail = "",
                            .tally = passes_by_the_bounds(rig, seed) ? BIT(RUN_AT_RANDOM) : 0};
    for (uint64_t run = 0; ruling.tally && !ruling.complaint && run < RANDOM_RUNS; run++)
        if (search_one_order(rig, seed_at(seed, run)))
            ruling.complaint = "a dismissed race happens in a run within the bounds";
    return ruling;
}

static const char *const bounded_tallies[] = {
    "dismissed races", "races that the search has too", "races that only the search rules out",
    "dismissed races, each run 300 times at random", NULL};

TEST(no_dismissed_race_is_within_the_bounds)
{
    struct campaign campaign = {DESIGN_TINY, QUICK_CASES, judge_within_bounds, bounded_tallies, 0,
                                0,           {0}};
    campaign_run(&campaign);
    assert_int_equal(campaign.disagreements, 0);
    assert_true(campaign.tallies[DISMISSED] >= campaign.cases / 100);
    assert_true(campaign.tallies[REAL_RACE] >= campaign.cases / 50);
}

TEST(nor_does_one_happen_at_random_speeds)
{
    struct campaign campaign = {
        DESIGN_SMALL, QUICK_CASES / 2, judge_by_random_runs, bounded_tallies, 0, 0, {0}};
    campaign_run(&campaign);
    assert_int_equal(campaign.disagreements, 0);
    assert_true(campaign.tallies[RUN_AT_RANDOM] >= campaign.cases / 100);
}

/* Few designs tell how long a deadline is: with a tenth of it, this one's hang would be dismissed.
 */
TEST(a_race_just_within_the_bounds_stays)
{
    struct campaign campaign = {
        .size = DESIGN_TINY, .judge = judge_within_bounds, .tally_names = bounded_tallies};
    campaign_try(&campaign, 5640);
    assert_int_equal(campaign.disagreements + campaign.skipped, 0);
    assert_int_equal(campaign.tallies[DISMISSED], 0);
}
