#include "sim/prove/margin.h"

#include "sim/prove/witness.h"

#include <math.h>

enum {
    MARGIN_WORK = 20000000, /* what the search may cost: under a second */
    USUAL_RUNS = 20,        /* that it takes */
    PROBE_FACTOR = 8,
    BISECTIONS = 7,            /* of that factor: two digits */
    MOST_KERNELS = 3,          /* the first are the ones that the design is about */
    SLOWEST_KERNEL = 10000000, /* cycles; 5 ms a call */
    SLOWEST_HOST = 512,        /* times; a read then takes most of a millisecond */
};

/* Host memory, or a kernel. */
struct slow_part {
    const struct run_plan *nominal;
    struct fact fact;
    bool is_kernel;
    double safe; /* the setting just below the threshold, at which a run has passed */
};

static double two_digits(double value, double (*round_to)(double))
{
    double unit = pow(10, floor(log10(value)) - 1);
    return round_to(value / unit) * unit;
}

static struct run *run_slowed(struct slow_part *part, double setting)
{
    if (part->is_kernel)
        part->fact.replay.kernel_cycles = (uint64_t)ceil(setting);
    else
        part->fact.replay.host_slowdown = setting;
    struct run_plan plan = witness_plan(part->nominal, &part->fact);
    return run_execute(&plan);
}

static bool shows_at(struct slow_part *part, double setting)
{
    struct run *run = run_slowed(part, setting);
    const struct fact *shown = witness_shows(run, &part->fact);
    bool shows = shown && facts_alike(shown, &part->fact);
    run_free(run);
    return shows;
}

/* The least setting, to two digits, at which a run has shown it; 0 if none has. */
static double threshold(struct slow_part *part, double safe, double most)
{
    double failing = two_digits(safe * PROBE_FACTOR, ceil);
    while (failing <= most && !shows_at(part, failing)) {
        safe = failing;
        failing = two_digits(failing * PROBE_FACTOR, ceil);
    }
    for (unsigned i = 0; i < BISECTIONS && failing <= most; i++) {
        double middle = two_digits(sqrt(safe * failing), round);
        if (middle <= safe || middle >= failing)
            break;
        *(shows_at(part, middle) ? &failing : &safe) = middle;
    }
    part->safe = safe;
    return failing <= most ? failing : 0;
}

struct run *margin_find_slow_part(const struct run *nominal, struct cause *cause)
{
    /* Clocks show a race in every run, so a run cannot tell that its order has turned. */
    if (cause->fact.replay.from_clocks || nominal->machine->work > MARGIN_WORK / USUAL_RUNS)
        return NULL;
    const struct sim_options *options = &nominal->plan.options;
    struct slow_part host = {&nominal->plan, cause->fact, false, 0};
    host.fact.replay = (struct replay){.five_tasks = cause->fact.replay.five_tasks,
                                       .dispatches = cause->fact.replay.dispatches};
    struct slow_part kernel = {&nominal->plan, host.fact, true, 0};
    struct margin margin = {.kind = MARGIN_SLOW_PART};
    margin.host_slowdown = threshold(&host, MAX(options->host_slowdown, 1), SLOWEST_HOST);
    for (size_t i = 0;
         i < MIN(nominal->plan.program->kernels.count, MOST_KERNELS) && !margin.cycles; i++) {
        margin.kernel = kernel.fact.replay.kernel = i;
        margin.usual_cycles = kernel_cost(nominal->plan.program, options, i);
        margin.cycles =
            (uint64_t)ceil(threshold(&kernel, (double)MAX(margin.usual_cycles, 1), SLOWEST_KERNEL));
    }
    if (!margin.cycles && margin.host_slowdown == 0)
        return NULL;
    struct slow_part *chosen = margin.cycles ? &kernel : &host;
    struct run *run =
        run_slowed(chosen, margin.cycles ? (double)margin.cycles : margin.host_slowdown);
    cause->fact.replay = chosen->fact.replay;
    margin.cycles = margin.cycles ? (uint64_t)MAX(kernel.safe, 1) : 0;
    cause->margin = margin;
    return run;
}

/* When the party took its next turn at the contest, after the `*passed` of the log. */
static const struct turn *next_turn(const struct machine *machine, size_t contest, uint16_t party,
                                    size_t *passed)
{
    while (*passed < machine->turns.count) {
        const struct turn *turn = &machine->turns.items[(*passed)++];
        if (turn->contest == contest && turn->party == party)
            return turn;
    }
    return NULL;
}

static void put_off(struct margin *margin, const struct turn *turn, const struct turn *until)
{
    if (turn && until && until->time > turn->time &&
        to_cycles(until->time - turn->time) > margin->cycles)
        *margin = (struct margin){MARGIN_LATE, .actor = turn->party, .other = until->party,
                                  .cycles = to_cycles(until->time - turn->time)};
}

/* For contest `index` of the nominal machine. */
static void widen_margin(struct margin *margin, const struct machine *machine, size_t index,
                         const struct machine *witness)
{
    const struct turn *latest = NULL;
    size_t passed[ACTOR_LIMIT] = {0};
    VEC_FOR (replayed, witness->turns) {
        if (witness->contests[replayed->contest].resource != machine->contests[index].resource)
            continue;
        const struct turn *turn =
            next_turn(machine, index, replayed->party, &passed[replayed->party]);
        put_off(margin, turn, latest);
        latest = turn && (!latest || turn->time > latest->time) ? turn : latest;
    }
    /* The replay may end before some turns. */
    for (size_t at = 0; at < machine->turns.count; at++) {
        const struct turn *turn = &machine->turns.items[at];
        if (turn->contest == index && at >= passed[turn->party])
            put_off(margin, turn, latest);
    }
}

/* Runs the plan with a log of the turns at the locks that are contested in `seen`. */
static struct run *log_turns(struct run_plan plan, const struct machine *seen)
{
    VEC(struct contest) contests = {0};
    VEC_FOR (lock, seen->used_locks)
        if ((*lock)->contested)
            *VEC_ADD(plan.arena, contests) = (struct contest){.resource = (*lock)->id};
    plan.contests = contests.items;
    plan.contest_count = contests.count;
    plan.options.races = false;
    return run_execute(&plan);
}

/* Of all the turns at locks that the witness puts after later ones, the one that is put off most.
 */
static struct margin margin_of_order(const struct run_plan *nominal, const struct run *witness)
{
    struct run_plan plan = *nominal;
    plan.options.dispatches = witness->plan.options.dispatches;
    struct run *usual = log_turns(plan, witness->machine);
    struct run *logged =
        witness->plan.contest_count ? NULL : log_turns(witness->plan, witness->machine);
    struct margin margin = {.kind = MARGIN_OTHER_ORDER};
    for (size_t i = 0; i < usual->machine->contest_count; i++)
        widen_margin(&margin, usual->machine, i, logged ? logged->machine : witness->machine);
    run_free(usual);
    run_free(logged);
    return margin;
}

struct margin margin_of_witness(const struct run_plan *nominal, const struct fact *fact,
                                const struct run *witness)
{
    const struct replay *replay = &fact->replay;
    uint64_t cycles = to_cycles(witness->held_for);
    if (replay->holds && cycles)
        return (struct margin){MARGIN_LATE, .actor = replay->hold.actor,
                               .other = replay->hold.other, .cycles = cycles};
    if (replay->order_count || replay->jitter)
        return margin_of_order(nominal, witness);
    return (struct margin){.kind = replay->five_tasks ? MARGIN_FIVE_TASKS
                                   : replay->holds    ? MARGIN_UNKNOWN
                                                      : MARGIN_NOMINAL};
}
