#include "sim/prove/witness.h"

#include "sim/prove/race/traffic.h"

/* A race that needs its own order of turns seldom shows in the nominal one, and a run with clocks
 * can cost a hundred times this. */
enum { FLIP_WORK = 100000 };
enum { NEVER_REACHED = 1000000000 }; /* more steps than a dispatch takes by default */

struct run_plan witness_plan(const struct run_plan *nominal, const struct fact *fact)
{
    struct run_plan plan = *nominal;
    const struct replay *replay = &fact->replay;
    plan.ending.after = UINT64_C(1) << fact_finding_kind(fact->kind);
    if (replay->holds) {
        plan.options.holds = arena_copy(plan.arena, &replay->hold, sizeof replay->hold);
        plan.options.hold_count = 1;
    }
    plan.only_suspects = fact->kind == FACT_DATA_RACE;
    if (plan.only_suspects)
        plan.suspects =
            arena_copy(plan.arena, &(struct suspects){{replay->hold.actor, replay->hold.other}, 2},
                       sizeof *plan.suspects);
    if (replay->order_count) {
        plan.contests = replay->order;
        plan.contest_count = replay->order_count;
    }
    if (replay->jitter)
        plan.options.jitter = replay->jitter;
    if (replay->five_tasks)
        plan.options.timing.shim_lookahead = 0;
    if (replay->host_slowdown > 0)
        plan.options.host_slowdown = replay->host_slowdown;
    if (replay->kernel_cycles) {
        uint64_t *costs = ARENA_ARRAY(plan.arena, uint64_t, plan.program->kernels.count);
        for (size_t i = 0; i < plan.program->kernels.count; i++)
            costs[i] = i == replay->kernel ? replay->kernel_cycles
                                           : kernel_cost(plan.program, &plan.options, i);
        plan.options.kernel_cycles = costs;
    }
    plan.options.dispatches = MAX(plan.options.dispatches, replay->dispatches);
    plan.options.races |= replay->from_clocks;
    return plan;
}

const struct fact *witness_shows(const struct run *run, const struct fact *like)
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

static bool can_be_kept(struct run_plan plan, struct hold hold)
{
    plan.options.holds = &hold;
    plan.options.hold_count = 1;
    plan.options.races = false;
    struct run *run = run_execute(&plan);
    bool is_kept = !run->hold_broken;
    run_free(run);
    return is_kept;
}

/* `flip` turns round the order in which a run has seen two accesses. But packets pass their
 * switches in bulk, which can show an order that full FIFOs forbid; the opposite hold tells. */
static bool order_is_real(const struct run *witness, struct hold flip)
{
    const struct actor *later = machine_actor(witness->machine, flip.other);
    return !later || !gets_packets(later) ||
           can_be_kept(witness->plan,
                       (struct hold){flip.other, flip.actor, flip.other_step - 1, flip.step + 1});
}

static struct run *try_replay(const struct run_plan *nominal, const struct fact *fact)
{
    struct run_plan plan = witness_plan(nominal, fact);
    struct run *run = run_execute(&plan);
    const struct fact *seen = witness_shows(run, fact);
    /* Clocks report a race in any order, so only a hold that was kept shows the other order. */
    if (seen && !(fact->replay.from_clocks && run->hold_broken) &&
        (fact->kind != FACT_DATA_RACE ||
         order_is_real(run, (fact->replay.holds ? fact : seen)->replay.hold)))
        return run;
    run_free(run);
    return NULL;
}

static bool same_pair(struct hold a, struct hold b)
{
    return (a.actor == b.actor && a.other == b.other) || (a.actor == b.other && a.other == b.actor);
}

/* The hold of a lazy run turns that run's order round, which may only give the nominal order. So
 * the race is looked for in a timed run, and that run's order is turned round, unless it is itself
 * the one that does harm. */
static struct run *flip_timed_order(const struct run_plan *nominal, struct fact *fact,
                                    bool keeps_turns)
{
    struct fact flipped = *fact;
    flipped.replay.holds = false;
    flipped.replay.order_count *= keeps_turns;
    flipped.replay.jitter *= keeps_turns;
    struct run *run = try_replay(nominal, &flipped);
    const struct fact *seen = run ? witness_shows(run, fact) : NULL;
    bool is_same =
        seen && seen->kind == fact->kind && same_pair(seen->replay.hold, fact->replay.hold);
    if (is_same && !seen->reads_too_early) {
        flipped.replay.holds = true;
        flipped.replay.hold = seen->replay.hold;
    }
    if (!is_same || flipped.replay.holds) {
        run_free(run);
        run = is_same ? try_replay(nominal, &flipped) : NULL;
    }
    if (run)
        *fact = flipped;
    return run;
}

/* A packet waits longest in the FIFOs if the receiver stops at the first step that lets its rival
 * be sent, and stays there until nothing else can move. */
static struct run *overtake_in_fifos(const struct run_plan *nominal, struct fact *fact,
                                     uint64_t receiver_steps)
{
    struct fact stalled = *fact;
    struct hold *hold = &stalled.replay.hold;
    stalled.replay.order_count = 0; /* an arbiter that keeps to turns would let anything overtake */
    struct run_plan plan = witness_plan(nominal, &stalled);
    for (uint64_t enough = receiver_steps; hold->step < enough;) {
        struct hold middle = *hold;
        middle.step += (enough - hold->step) / 2;
        if (can_be_kept(plan, middle))
            enough = middle.step;
        else
            hold->step = middle.step + 1;
    }
    hold->other_step = NEVER_REACHED;
    plan = witness_plan(nominal, &stalled);
    struct run *run = run_execute(&plan);
    const struct fact *seen = witness_shows(run, fact);
    if (seen && seen->kind == FACT_PACKETS_SWAP) {
        *fact = stalled;
        return run;
    }
    run_free(run);
    return NULL;
}

struct run *witness_run(const struct run *nominal, struct fact *fact)
{
    const struct run_plan *plan = &nominal->plan;
    bool has_turns = fact->replay.order_count || fact->replay.jitter;
    bool flips = fact->replay.from_clocks && (!has_turns || nominal->machine->work < FLIP_WORK);
    unsigned round = fact->dispatch / program_dispatch_count(plan->program);
    if (round)
        fact->replay.dispatches = MAX(plan->options.dispatches, round + 1);
    if (fact->kind == FACT_PACKET_WAITS) {
        const struct actor *receiver = machine_actor(nominal->machine, fact->replay.hold.actor);
        return receiver ? overtake_in_fifos(plan, fact, receiver->steps * (round + 1)) : NULL;
    }
    struct run *run = flips ? flip_timed_order(plan, fact, false) : NULL;
    if (flips && has_turns && !run)
        run = flip_timed_order(plan, fact, true);
    return run ? run : try_replay(plan, fact);
}
