/* The nominal run against the plain model: the same verdict, bytes and task order.
 *
 * The engine's cycles are approximate, so it is enough that the plain model gives the same outcome
 * at some speeds. A part of the outcome is excused only if it changes with those speeds. */
#include "tests/oracle/campaign.h"
#include "tests/oracle/clocked.h"
#include "tests/support/test.h"

enum { QUICK_CASES = 2000, SPEEDS_TRIED = 300, SLOW_CYCLES = 1000000 };
enum { PART_VERDICT = 1, PART_ORDER = 2, PART_BYTES = 4 };
enum { SAME_OK, SAME_FAULT, HANGS_ON_TIMING, UNDECIDED };

static void set_pace(struct timing *timing, enum pace pace)
{
    if (pace == PACE_RANDOM)
        return;
    double cycles = pace == PACE_SLOW ? SLOW_CYCLES : 0;
    timing->write = timing->push = timing->block_write = timing->mask_write = cycles;
    timing->patch = timing->sync = timing->poll = cycles;
    timing->sync_wake = timing->first_sync_wake = cycles;
    timing->block_write_word = timing->token_interrupt = 0;
}

static uint64_t engine_order(const struct rig *rig)
{
    uint64_t histories[FAR_END_BIT] = {0};
    VEC_FOR (event, rig->events)
        if (event->kind == EV_TASK_BEGIN || event->kind == EV_TASK_END || event->kind == EV_BD_END)
            histories[event->actor] =
                plain_history(histories[event->actor], event->kind,
                              event->kind == EV_BD_END ? event->bd : event->task);
    return outcome_order(histories);
}

static uint64_t engine_bytes(const struct rig *rig)
{
    uint64_t bytes = 0;
    for (size_t arg = 0; arg < rig->program.args.count; arg++) {
        const struct memory *memory = &rig->result.buffers[arg];
        for (uint64_t at = 0; at < memory->size; at += 4) {
            struct plain_value word = {.known = memory_known(memory, at, 4)};
            memcpy(&word.value, memory->bytes + at, 4);
            bytes = outcome_add_word(bytes, word);
        }
    }
    return bytes;
}

/* The plain model stops at its first error; the engine may go on to find more. */
static unsigned differences(const struct outcome *plain, const struct outcome *other)
{
    if (plain->errors || other->errors)
        return plain->errors & other->errors ? 0 : PART_VERDICT;
    return (plain->order != other->order ? PART_ORDER : 0U) |
           (plain->bytes != other->bytes ? PART_BYTES : 0U);
}

static struct ruling judge(struct rig *rig, uint64_t seed)
{
    static const char *const paces[] = {"slow", "free", "default"};
    enum pace pace = (enum pace)(seed % G_N_ELEMENTS(paces));
    set_pace(&rig->options.timing, pace);
    enum verdict verdict = rig_run(rig);
    if (verdict == VERDICT_UNDECIDED)
        return (struct ruling){.tally = BIT(UNDECIDED)};
    struct outcome engine = {.errors = error_kinds(rig)};
    if (verdict == VERDICT_OK)
        engine = (struct outcome){.order = engine_order(rig), .bytes = engine_bytes(rig)};

    struct outcome first = run_clocked(rig, pace, 0), plain = first;
    unsigned varies = 0;
    for (uint64_t speeds = 1; speeds < SPEEDS_TRIED; speeds++) {
        if (!differences(&plain, &engine))
            return (struct ruling){.tally = BIT(verdict == VERDICT_OK ? SAME_OK : SAME_FAULT)};
        plain = run_clocked(
            rig, pace == PACE_RANDOM ? (enum pace)(MIN(speeds % 8, PACE_RANDOM)) : pace, speeds);
        varies |= differences(&plain, &first);
    }
    plain = run_in_step(rig);
    for (unsigned mover = 1; mover < PLAIN_MOVERS && differences(&plain, &engine); mover++)
        plain = run_with_laggard(rig, pace, mover);
    if (!differences(&plain, &engine))
        return (struct ruling){.tally = BIT(verdict == VERDICT_OK ? SAME_OK : SAME_FAULT)};
    unsigned wrong = differences(&first, &engine) & ~varies;
    if (!wrong)
        return (struct ruling){.tally = BIT(HANGS_ON_TIMING)};
    return (struct ruling){.complaint = wrong & PART_VERDICT ? "the verdicts differ"
                                        : wrong & PART_ORDER ? "the task orders differ"
                                                             : "the bytes differ",
                           .detail = arena_printf(&rig->arena, "%s controller; engine:%s; plain:%s",
                                                  paces[pace], kinds_text(rig, engine.errors),
                                                  kinds_text(rig, first.errors))};
}

static const char *const tallies[] = {
    "ok in both, with the same bytes and task order", "faults in both, of the same kind",
    "alike but for parts that change with timing", "undecided", NULL};

/* In each, a lock is changed just before one who waits for it would have taken a unit. */
TEST(an_outcome_that_needs_rare_speeds_is_one_of_the_plain_models)
{
    struct campaign campaign = {.size = DESIGN_SMALL, .judge = judge, .tally_names = tallies};
    campaign_try(&campaign, 19481);
    campaign_try(&campaign, 121771);
    campaign_try(&campaign, 1000542);
    assert_int_equal(campaign.tallies[SAME_OK], 1);
    assert_int_equal(campaign.tallies[SAME_FAULT], 2);
}

TEST(a_copy_may_read_a_word_before_its_own_receiver_overwrites_it)
{
    struct campaign campaign = {.size = DESIGN_SMALL, .judge = judge, .tally_names = tallies};
    campaign_try(&campaign, 7025175);
    assert_int_equal(campaign.tallies[SAME_OK], 1);
}

/* A copy within a buffer, one from a neighbour's window, and two drains of one broadcast. */
TEST(ends_that_overlap_see_each_others_words_as_the_fifos_allow)
{
    struct campaign campaign = {.size = DESIGN_SMALL, .judge = judge, .tally_names = tallies};
    campaign_try(&campaign, 10034578);
    campaign_try(&campaign, 10059542);
    campaign_try(&campaign, 10016320);
    campaign_try(&campaign, 16029761); /* one of the drains starts late */
    campaign_try(&campaign, 19040826); /* and its words are a packet's */
    assert_int_equal(campaign.tallies[SAME_OK], 5);
}

TEST(a_reset_closes_the_intake_of_a_channel_that_has_never_received)
{
    struct campaign campaign = {.size = DESIGN_SMALL, .judge = judge, .tally_names = tallies};
    campaign_try(&campaign, 18000495);
    assert_int_equal(campaign.disagreements, 0);
    assert_int_equal(campaign.tallies[SAME_OK], 1);
}

TEST(a_started_bd_that_leaves_its_memory_is_a_fault_though_no_word_comes)
{
    struct campaign campaign = {.size = DESIGN_SMALL, .judge = judge, .tally_names = tallies};
    campaign_try(&campaign, 6016576);
    assert_int_equal(campaign.tallies[SAME_FAULT], 1);
}

TEST(the_engine_agrees_with_the_plain_model)
{
    struct campaign campaign = {DESIGN_SMALL, QUICK_CASES, judge, tallies, 0, 0, {0}};
    campaign_run(&campaign);
    assert_int_equal(campaign.disagreements, 0);
    assert_true(campaign.tallies[SAME_OK] >= campaign.cases / 3);
    assert_true(campaign.tallies[SAME_FAULT] >= campaign.cases / 10);
    assert_true(campaign.tallies[HANGS_ON_TIMING] + campaign.tallies[UNDECIDED] <=
                campaign.cases / 50);
}
