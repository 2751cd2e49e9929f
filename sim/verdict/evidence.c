/* Gathers the findings of many runs, one for each cause. */
#include "sim/verdict/judge.h"

#include "sim/verdict/witness.h"

enum { MOST_FINDINGS = 32, MOST_WAYS = 12 };

struct incident *evidence_find(const struct evidence *evidence, const struct finding *like)
{
    VEC_FOR (incident, evidence->incidents)
        if (findings_alike(incident->finding, like))
            return incident;
    return NULL;
}

bool evidence_has_error(const struct evidence *evidence)
{
    VEC_FOR (incident, evidence->incidents)
        if (incident->finding->severity == SEVERITY_ERROR)
            return true;
    return false;
}

static void add_assumption(struct evidence *evidence, const char *assumption)
{
    VEC_FOR (listed, evidence->assumptions)
        if (g_str_equal(*listed, assumption))
            return;
    *VEC_ADD(evidence->arena, evidence->assumptions) = assumption;
}

/* Explored orders come first and resemble each other, so they leave room for sampled timings. */
static void add_other_way(struct evidence *evidence, struct incident *known,
                          const struct incident *other)
{
    unsigned count = 1;
    for (; known->other_ways; count++)
        known = known->other_ways;
    if (count < (other->jitter ? MOST_WAYS : MOST_WAYS / 2))
        known->other_ways = arena_copy(evidence->arena, other, sizeof *other);
}

void evidence_add(struct evidence *evidence, const struct run *run, const char *order,
                  uint64_t jitter)
{
    size_t earlier = evidence->incidents.count;
    VEC_FOR (item, run->checker.incidents) {
        struct incident incident = *item;
        incident.order = order;
        incident.jitter = jitter;
        if (incident.hold.actor == NO_ACTOR)
            incident.hold = run->checker.cut_off;
        struct incident *known = evidence_find(evidence, incident.finding);
        if (known && known >= evidence->incidents.items + earlier)
            known = NULL; /* the run has folded its own repeats */
        if (known && incident.finding->severity < known->finding->severity)
            *known = incident;
        else if (known && incident.finding->severity == known->finding->severity)
            add_other_way(evidence, known, &incident);
        else if (!known && evidence->incidents.count < MOST_FINDINGS)
            *VEC_ADD(evidence->arena, evidence->incidents) = incident;
    }
    VEC_FOR (assumption, run->machine->assumptions)
        add_assumption(evidence, *assumption);
    VEC_FOR (assumption, run->checker.findings.assumptions)
        add_assumption(evidence, *assumption);
    evidence->some_run_passed |= !run_has_certain_error(run);
    evidence->tasks_outlive |= run->tasks_outlive;
    size_t count = run->plan.program->sequence.count;
    if (run->plan.lazy && !evidence->waited)
        evidence->waited = ARENA_ARRAY(evidence->arena, bool, count);
    for (size_t i = 0; run->plan.lazy && i < count; i++)
        evidence->waited[i] |= run->lazy.waited[i];
}
