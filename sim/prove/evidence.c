#include "sim/prove/evidence.h"

/* More findings than anyone reads; and each way costs a timed run to try. */
enum { MOST_CAUSES = 32, MOST_WAYS = 12 };

struct cause *evidence_find(const struct evidence *evidence, const struct fact *like)
{
    return VEC_FIND(cause, evidence->causes, facts_alike(&cause->fact, like));
}

bool evidence_has_error(const struct evidence *evidence)
{
    return VEC_ANY(cause, evidence->causes, cause->showing.elsewhere == SEVERITY_ERROR);
}

static struct cause cause_of(const struct fact *fact, enum severity elsewhere)
{
    return (struct cause){*fact, .showing = {.kind = fact_finding_kind(fact->kind),
                                             .nominal = NOT_SHOWN,
                                             .elsewhere = elsewhere,
                                             .avoidable = fact->avoidable,
                                             .is_inherent = fact->is_inherent,
                                             .from_clocks = fact->replay.from_clocks}};
}

struct cause *evidence_append(struct evidence *evidence, const struct fact *fact)
{
    struct cause *cause = VEC_ADD(evidence->arena, evidence->causes);
    *cause = cause_of(fact, NOT_SHOWN);
    return cause;
}

/* Explored orders come first and resemble each other, so they leave room for sampled timings. */
static void add_other_way(struct evidence *evidence, struct fact *known, const struct fact *other)
{
    unsigned count = 1;
    for (; known->other_ways; count++)
        known = known->other_ways;
    if (count < (other->replay.jitter ? MOST_WAYS : MOST_WAYS / 2))
        known->other_ways = arena_copy(evidence->arena, other, sizeof *other);
}

/* Leaves out the contests that had no turns. */
static const struct contest *copy_order(struct arena *arena, const struct run_plan *plan,
                                        size_t *count)
{
    struct contest *order = ARENA_ARRAY(arena, struct contest, plan->contest_count);
    for (size_t i = 0; i < plan->contest_count; i++) {
        struct contest contest = plan->contests[i];
        contest.turns = arena_copy(arena, contest.turns, contest.count * sizeof *contest.turns);
        if (contest.count)
            order[(*count)++] = contest;
    }
    return order;
}

void evidence_add_facts(struct evidence *evidence, const struct run *run, enum fact_kind only)
{
    size_t earlier = evidence->causes.count;
    size_t count = 0;
    const struct contest *order = run->plan.lazy && run->checker.facts.count
                                      ? copy_order(evidence->arena, &run->plan, &count)
                                      : NULL;
    VEC_FOR (item, run->checker.facts) {
        struct fact fact = *item;
        if (only != FACT_KIND_COUNT && fact.kind != only)
            continue;
        fact.replay.order = order;
        fact.replay.order_count = count;
        fact.replay.jitter = run->plan.options.jitter;
        if (!fact.replay.holds) {
            fact.replay.holds = run->checker.cut_off.holds;
            fact.replay.hold = run->checker.cut_off.hold;
        }
        struct cause *known = evidence_find(evidence, &fact);
        if (known && known >= evidence->causes.items + earlier)
            known = NULL; /* the run has folded its own repeats */
        if (known && fact.severity < known->showing.elsewhere)
            *known = cause_of(&fact, fact.severity);
        else if (known && fact.severity == known->showing.elsewhere)
            add_other_way(evidence, &known->fact, &fact);
        else if (!known && evidence->causes.count < MOST_CAUSES)
            evidence_append(evidence, &fact)->showing.elsewhere = fact.severity;
    }
}

void evidence_add(struct evidence *evidence, const struct run *run)
{
    evidence_add_facts(evidence, run, FACT_KIND_COUNT);
    for (size_t i = 0; i < run->checker.assumptions.count; i++)
        assumptions_add(&evidence->assumptions, run->checker.assumptions.items[i]);
    evidence->some_run_passed |= !run_has_certain_error(run) && !run->lazy.deadlines.too_late;
    evidence->tasks_outlive |= run->tasks_outlive;
    evidence->some_run_went_on |= run->plan.lazy && !run->repeats;
    size_t count = run->plan.program->sequence.count;
    if (run->plan.lazy && !evidence->waited)
        evidence->waited = ARENA_ARRAY(evidence->arena, bool, count);
    for (size_t i = 0; run->plan.lazy && i < count; i++)
        evidence->waited[i] |= run->lazy.waited[i] || run->plan.frees_merges;
}
