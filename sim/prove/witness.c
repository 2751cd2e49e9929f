#include "sim/prove/witness.h"

#include <math.h>

enum {
    MARGIN_WORK = 20000000,    /* what the search for a margin may cost: under a second */
    MARGIN_RUNS = 12,          /* of bisection: two digits over the whole range */
    MOST_KERNELS = 3,          /* the first are the ones that the design is about */
    SLOWEST_KERNEL = 10000000, /* cycles; 5 ms a call */
};

static const struct fact *error_like(const struct run *run, const struct fact *like)
{
    const struct fact *same_kind = NULL;
    /* A timed run calls every hazard a guess once anything is unknown; the lazy run knew better. */
    enum severity mildest = run->machine->has_unknowns ? SEVERITY_UNDECIDED : SEVERITY_ERROR;
    VEC_FOR (fact, run->checker.facts)
        if (fact_finding_kind(fact->kind) == fact_finding_kind(like->kind) &&
            fact->severity <= mildest && (!same_kind || facts_alike(fact, like)))
            same_kind = fact;
    return same_kind;
}

struct run *witness_run(const struct run_plan *nominal, struct fact *fact, uint64_t *cycle)
{
    struct run_plan plan = *nominal;
    struct replay *replay = &fact->replay;
    if (replay->holds) {
        plan.options.holds = &replay->hold;
        plan.options.hold_count = 1;
    }
    if (replay->order_count) {
        plan.contests = replay->order;
        plan.contest_count = replay->order_count;
    }
    if (replay->jitter)
        plan.options.jitter = replay->jitter;
    if (replay->five_tasks)
        plan.options.timing.shim_lookahead = 0;
    if (fact->dispatch)
        plan.options.dispatches = replay->dispatches =
            MAX(plan.options.dispatches, fact->dispatch + 1);
    plan.options.races |= replay->from_clocks;
    struct run *run = run_execute(&plan);
    const struct fact *shown = error_like(run, fact);
    /* Clocks report a race in any order, so only a hold that was kept shows the other order. */
    if (!shown || (replay->from_clocks && run->hold_broken)) {
        run_free(run);
        return NULL;
    }
    *cycle = shown->cycle;
    return run;
}

static bool shows_at_cost(struct run_plan plan, uint64_t *costs, size_t kernel, uint64_t cycles,
                          const struct fact *fact)
{
    uint64_t usual = costs[kernel];
    costs[kernel] = cycles;
    plan.options.kernel_cycles = costs;
    struct run *run = run_execute(&plan);
    bool shows = error_like(run, fact) != NULL;
    run_free(run);
    costs[kernel] = usual;
    return shows;
}

/* The cost above which the finding shows, to two digits; 0 if no cost brings it about. */
static uint64_t kernel_threshold(const struct run_plan *plan, uint64_t *costs, size_t kernel,
                                 const struct fact *fact)
{
    uint64_t safe = MAX(costs[kernel], 1), failing = SLOWEST_KERNEL;
    if (safe >= failing || !shows_at_cost(*plan, costs, kernel, failing, fact))
        return 0;
    for (unsigned runs = 1; runs < MARGIN_RUNS; runs++) {
        uint64_t middle = (uint64_t)sqrt((double)safe * (double)failing);
        *(shows_at_cost(*plan, costs, kernel, middle, fact) ? &failing : &safe) = middle;
    }
    uint64_t unit = 1;
    while (safe / unit >= 100)
        unit *= 10;
    return safe / unit * unit;
}

static struct margin kernel_margin(const struct run_plan *nominal, const struct fact *fact,
                                   struct run *witness)
{
    struct run_plan plan = *nominal;
    plan.options.timing = witness->plan.options.timing;
    plan.options.dispatches = witness->plan.options.dispatches;
    size_t count = plan.program->kernels.count;
    uint64_t *costs = arena_copy(&witness->arena, witness->machine->core_environment.kernel_cycles,
                                 count * sizeof *costs);
    for (size_t kernel = 0; kernel < MIN(count, MOST_KERNELS); kernel++) {
        uint64_t threshold = kernel_threshold(&plan, costs, kernel, fact);
        if (threshold)
            return (struct margin){MARGIN_KERNEL, kernel, threshold, costs[kernel]};
    }
    return (struct margin){0};
}

struct margin witness_margin(const struct run_plan *nominal, const struct fact *fact,
                             struct run *witness, uint64_t work)
{
    const struct replay *replay = &fact->replay;
    bool affordable = work * (MARGIN_RUNS + MOST_KERNELS) <= MARGIN_WORK;
    struct margin margin = !replay->from_clocks && affordable
                               ? kernel_margin(nominal, fact, witness)
                               : (struct margin){0};
    if (margin.kind == MARGIN_KERNEL)
        return margin;
    bool held = replay->holds && machine_actor(witness->machine, replay->hold.actor);
    margin.cycles = to_cycles(witness->held_for);
    margin.kind = held && margin.cycles                   ? MARGIN_STALL
                  : held && replay->from_clocks           ? MARGIN_COMES_SECOND
                  : replay->order_count || replay->jitter ? MARGIN_OTHER_ORDER
                  : replay->five_tasks                    ? MARGIN_FIVE_TASKS
                                                          : MARGIN_UNKNOWN;
    return margin;
}
