#include "sim/prove/judge.h"

#include "sim/prove/ahead.h"
#include "sim/prove/dispatches.h"
#include "sim/prove/margin.h"
#include "sim/prove/proof.h"
#include "sim/prove/race/footprints.h"
#include "sim/prove/witness.h"

#include <string.h>

enum {
    MOST_SAMPLES = 24, /* each actor meets each of the eight scales of delay about three times */
    LEAST_SAMPLES = 2,
    SLOW_INSTRUCTION = 1000000, /* cycles; longer than any one transfer of a usual design */
    SAMPLE_WORK = 4000000,      /* as for an exploration */
    MOST_MARGINS = 3,           /* each costs about twenty runs */
};

bool host_data_fits(const struct program *program)
{
    uint64_t bytes = 0;
    VEC_FOR (arg, program->args)
        bytes += MIN(arg->bytes, MOST_HOST_BYTES + 1);
    return bytes <= MOST_HOST_BYTES;
}

static struct run *run_with_needed_data(const struct run_plan *plan)
{
    struct run *run = run_execute(plan);
    if (plan->with_data || !run->machine->seen.needs_data || !host_data_fits(plan->program))
        return run;
    /* Bytes that one tile makes may steer another. */
    struct run_plan again = *plan;
    again.with_data = true;
    again.observer = NULL;
    struct run *with_data = run_execute(&again);
    bool better = !with_data->cut_short || with_data->machine->halted;
    run_free(better ? run : with_data);
    return better ? with_data : run;
}

/* A first word that is not known either finds its route or stalls. If the design hangs even when it
 * does find it, the word does not matter. */
static struct run *run_nominal(const struct run_plan *plan)
{
    struct run *run = run_with_needed_data(plan);
    if (run->checker.unmodelled.count != 1 ||
        run->checker.unmodelled.items->kind != UNMODELLED_UNKNOWN_HEADER)
        return run;
    struct run_plan again = run->plan;
    again.options.assumes_headers = true;
    again.observer = NULL;
    struct run *assumed = run_execute(&again);
    bool hangs = !assumed->finished && !assumed->cut_short && !assumed->checker.unmodelled.count &&
                 !machine_has_contests(assumed->machine);
    run_free(hangs ? run : assumed);
    return hangs ? assumed : run;
}

/* To call an error certain is to speak of every timing, so it is worth a whole budget to look for
 * one that passes. Most mistakes of haste do no harm if the array comes to rest before every
 * instruction, which random speeds seldom let it, so that comes first. */
static bool some_timing_passes(struct run_plan plan)
{
    struct timing usual = plan.options.timing, slow = usual;
    slow.write = slow.push = slow.block_write = slow.mask_write = slow.patch = SLOW_INSTRUCTION;
    uint64_t spent = 0, budget = plan.options.brief ? 1 : SAMPLE_WORK;
    bool passes = false;
    for (unsigned seed = 0; !passes && spent < budget; seed++) {
        plan.options.timing = seed ? usual : slow;
        plan.options.jitter = seed ? MOST_SAMPLES + seed : 0;
        plan.options.stalls_transfers = seed % 2 == 0;
        struct run *run = run_execute(&plan);
        passes = run->finished && !run->machine->has_unknowns && !run_has_certain_error(run);
        spent += run_cost(run);
        run_free(run);
    }
    return passes;
}

/* Once one timing has passed and another has failed, no more can change the verdict. */
static unsigned samples_due(const struct judgement *judgement, uint64_t spent, bool has_failed)
{
    const struct sim_options *options = &judgement->nominal->plan.options;
    bool is_settled = has_failed && !options->runs_past_errors &&
                      !checker_has_error(&judgement->nominal->checker);
    return spent < SAMPLE_WORK && !options->brief && !is_settled ? MOST_SAMPLES : LEAST_SAMPLES;
}

/* A reset races with what it can catch moving, and no run tries each word at which it might. */
static bool has_race(const struct judgement *judgement)
{
    return judgement->evidence.stopped_in_motion ||
           VEC_ANY(cause, judgement->evidence.causes,
                   cause->showing.elsewhere == SEVERITY_ERROR && cause->showing.avoidable);
}

static void sample(struct judgement *judgement)
{
    struct run_plan plan = proof_plan(judgement->nominal, true);
    plan.lazy = false;
    plan.ending.at_once = true;
    if (run_has_certain_error(judgement->nominal) && !judgement->evidence.some_run_passed &&
        !has_race(judgement))
        judgement->evidence.some_run_passed = some_timing_passes(plan);
    plan.options.races = true;
    /* A sample looks for races, so it can cost a hundred times the nominal run. */
    uint64_t spent = 0;
    bool has_failed = false;
    for (unsigned taken = 0; taken < samples_due(judgement, spent, has_failed); taken++) {
        plan.options.jitter = taken + 2;
        if (taken + 1 < samples_due(judgement, spent, has_failed) && taken % 2 == 0 &&
            is_worth_a_thread(judgement->nominal))
            run_ahead(&plan);
        plan.options.jitter = taken + 1;
        struct run *run = run_execute(&plan);
        spent += run->machine->work;
        if (!run->cut_short && !run->machine->has_unknowns) {
            evidence_add(&judgement->evidence, run);
            has_failed |= checker_has_error(&run->checker);
        }
        run_free(run);
    }
    judgement->work += spent;
}

static void summarise(struct judgement *judgement)
{
    const struct run *nominal = judgement->nominal;
    struct run_summary *runs = &judgement->runs;
    runs->complete = !judgement->obstacle;
    runs->nominal_fails = run_has_certain_error(nominal);
    /* A lock can overflow in a lazy run only because its taker was never asked to move. */
    runs->some_run_passed =
        judgement->evidence.some_run_passed ||
        (!checker_has_error(&nominal->checker) && !nominal->machine->has_unknowns);
    runs->has_race = has_race(judgement);
}

static void add_nominal(struct judgement *judgement)
{
    struct evidence *evidence = &judgement->evidence;
    VEC_FOR (fact, judgement->nominal->checker.facts) {
        struct cause *cause = judgement->runs.nominal_only ? NULL : evidence_find(evidence, fact);
        cause = cause ? cause : evidence_append(evidence, fact);
        bool is_graver = fact->severity < cause->showing.nominal;
        cause->showing.nominal = MIN(cause->showing.nominal, fact->severity);
        if (is_graver && nominal_speaks(cause->showing, judgement->runs)) {
            cause->fact = *fact;
            cause->showing.from_clocks = fact->replay.from_clocks;
            cause->showing.is_inherent = fact->is_inherent;
        } else if (cause->fact.severity <= fact->severity) {
            cause->fact.cycle = fact->cycle;
        }
    }
}

/* Rules on every cause, as things stand. False if none is an error. */
static bool rule(struct judgement *judgement)
{
    bool has_error = false;
    VEC_FOR (cause, judgement->evidence.causes) {
        cause->ruling = rule_on(cause->showing, judgement->runs);
        has_error |= cause->ruling.severity == SEVERITY_ERROR;
    }
    return has_error;
}

static void add_consequence(struct evidence *evidence, const struct run *witness, struct fact cause)
{
    VEC_FOR (fact, witness->checker.facts) {
        if (fact->severity != SEVERITY_ERROR ||
            fact_finding_kind(fact->kind) == fact_finding_kind(cause.kind) ||
            evidence_find(evidence, fact))
            continue;
        struct cause *consequence = evidence_append(evidence, fact);
        consequence->fact.replay = cause.replay;
        consequence->showing.only = IN_REPLAY_OF_ANOTHER;
        consequence->showing.replay = REPLAY_SHOWS_IT;
        return;
    }
}

/* Leaves in the cause the way that worked. */
static struct run *try_each_way(const struct run *nominal, struct cause *cause)
{
    for (struct fact *way = &cause->fact; way; way = way->other_ways) {
        uint64_t nominal_cycle = cause->fact.cycle;
        struct run *witness = witness_run(nominal, way);
        if (witness) {
            cause->fact = *way;
            cause->fact.cycle = nominal_cycle;
            return witness;
        }
    }
    return NULL;
}

/* If the nominal run passes and a replay fails, no sample can change the verdict. */
static bool has_shown_race(struct judgement *judgement)
{
    const struct run *nominal = judgement->nominal;
    if (checker_has_error(&nominal->checker) || nominal->machine->has_unknowns ||
        nominal->plan.options.runs_past_errors)
        return false;
    VEC_FOR (cause, judgement->evidence.causes)
        if (cause->showing.elsewhere == SEVERITY_ERROR)
            return (cause->witness = try_each_way(nominal, cause));
    return false;
}

/* Returns the witness that goes with the margin, in place of the given one. */
static struct run *measure(const struct run *nominal, struct cause *cause, struct run *witness)
{
    if (cause->ruling.nominal) {
        cause->margin.kind = MARGIN_NOMINAL;
        return witness;
    }
    cause->margin = margin_of_witness(&nominal->plan, &cause->fact, witness);
    if (cause->margin.kind == MARGIN_NOMINAL) /* only clocks show it, but in the nominal run */
        cause->showing.nominal = SEVERITY_ERROR;
    struct run *slowed =
        cause->margin.kind == MARGIN_NOMINAL || cause->margin.kind == MARGIN_FIVE_TASKS
            ? NULL
            : margin_find_slow_part(nominal, cause);
    run_free(slowed ? witness : NULL);
    return slowed ? slowed : witness;
}

/* A race is reported only if a timed run shows it. */
static void find_witnesses(struct judgement *judgement)
{
    struct evidence *evidence = &judgement->evidence;
    const struct run *nominal = judgement->nominal;
    bool terse = nominal->plan.options.terse;
    for (size_t i = 0, count = evidence->causes.count, margins = 0; i < count; i++) {
        struct cause *cause = &evidence->causes.items[i];
        bool in_doubt = cause->showing.from_clocks || judgement->obstacle;
        if (cause->ruling.severity != SEVERITY_ERROR || !cause->ruling.some_timings ||
            (terse && !in_doubt))
            continue;
        struct run *witness =
            cause->witness ? g_steal_pointer(&cause->witness) : try_each_way(nominal, cause);
        cause->showing.replay = witness ? REPLAY_SHOWS_IT : REPLAY_FAILS;
        if (witness) {
            if (!terse && margins++ < MOST_MARGINS)
                witness = measure(nominal, cause, witness);
            if (!cause->ruling.nominal)
                cause->fact.cycle = witness_shows(witness, &cause->fact)->cycle;
            if (!terse)
                add_consequence(evidence, witness, cause->fact);
        } else if (!cause->ruling.nominal && !judgement->runs.nominal_fails &&
                   !judgement->obstacle) {
            judgement->obstacle = OBSTACLE_NO_WITNESS;
        }
        run_free(witness);
        if (evidence->causes.items[i].showing.replay == REPLAY_SHOWS_IT &&
            nominal->plan.wants_one_error)
            return;
    }
}

/* A race that the bounds rule out is told with the stall that it would take. */
static void measure_dismissed(struct judgement *judgement)
{
    const struct run *nominal = judgement->nominal;
    VEC_FOR (cause, judgement->evidence.causes) {
        if (cause->ruling.severity == NOT_SHOWN || cause->showing.nominal != NOT_SHOWN ||
            !cause->showing.is_dismissed)
            continue;
        struct run *witness = try_each_way(nominal, cause);
        cause->showing.replay = witness ? REPLAY_SHOWS_IT : REPLAY_FAILS;
        cause->ruling = rule_on(cause->showing, judgement->runs);
        if (witness)
            cause->margin = margin_of_witness(&nominal->plan, &cause->fact, witness);
        run_free(witness);
    }
}

/* False if there is no error. With none, the first suspicion that stands is left open. */
static bool rule_finally(struct judgement *judgement)
{
    struct run_summary *runs = &judgement->runs;
    rule(judgement); /* the consequences are new */
    VEC_FOR (cause, judgement->evidence.causes)
        runs->has_fault |= cause->ruling.severity == SEVERITY_ERROR && !cause->ruling.some_timings;
    runs->is_explained = true;
    if (rule(judgement))
        return true;
    runs->is_explained = false;
    VEC_FOR (cause, judgement->evidence.causes) {
        cause->ruling = rule_on(cause->showing, *runs);
        runs->is_explained |=
            cause->showing.replay == REPLAY_FAILS && cause->ruling.severity != NOT_SHOWN;
    }
    return false;
}

static void try_without_fifos(struct judgement *judgement, const struct run_plan *plan)
{
    struct run *run = run_execute(plan);
    VEC_FOR (fact, run->checker.facts)
        if (fact->kind == FACT_DEADLOCK && fact->severity == SEVERITY_ERROR) {
            struct cause *cause = evidence_append(&judgement->evidence, fact);
            cause->showing.only = WITHOUT_FIFOS;
            cause->ruling = rule_on(cause->showing, judgement->runs);
        }
    run_free(run);
}

static void find_needless_polls(struct judgement *judgement)
{
    const struct evidence *evidence = &judgement->evidence;
    const struct insn_list *sequence = &judgement->nominal->plan.program->sequence;
    judgement->poll_needless = ARENA_ARRAY(evidence->arena, bool, sequence->count);
    for (size_t i = 0; evidence->waited && i < sequence->count; i++)
        judgement->poll_needless[i] =
            sequence->items[i].insertion != FROM_SOURCE && !evidence->waited[i];
}

static bool rules_out_hangs(const struct run *nominal)
{
    return nominal->finished && !checker_has_error(&nominal->checker) &&
           !nominal->checker.obstacle && !machine_has_contests(nominal->machine);
}

/* Those that are read, and whose memory is also written. */
static void find_shared_arguments(const struct machine *machine, bool *shared)
{
    bool written[MAX_HOST_BUFFERS + 1] = {0};
    for (size_t arg = 0; arg <= MAX_HOST_BUFFERS; arg++)
        if (machine->seen.host_written[arg])
            written[outermost_arg(machine, arg)] = true;
    for (size_t arg = 0; arg <= MAX_HOST_BUFFERS; arg++)
        shared[arg] = machine->seen.host_read[arg] && written[outermost_arg(machine, arg)];
}

static void judge_every_timing(struct judgement *judgement, bool tries_more_dispatches)
{
    struct run *nominal = judgement->nominal;
    const struct machine *machine = nominal->machine;
    if (nominal->finished && !checker_has_error(&nominal->checker))
        find_shared_arguments(machine, nominal->plan.host_shared);
    if (!rules_out_hangs(nominal) ||
        memchr(nominal->plan.host_shared, true, sizeof nominal->plan.host_shared))
        runs_ahead_drop(nominal->plan.ahead);
    struct run_plan bare = with_slack(proof_plan(nominal, false), 0);
    bare.lazy = false;
    bool tries_bare = nominal->finished && machine->seen.used_slack && !bare.options.terse &&
                      !machine->has_unknowns;
    if (tries_bare && !checker_has_error(&nominal->checker))
        run_ahead(&bare);
    judgement->changes = rest_changes(&nominal->arena, &nominal->before, &nominal->after);
    if (!nominal->plan.options.brief)
        judgement->followed = follow_early(nominal);
    struct proof proof = prove(nominal);
    judgement->evidence = proof.evidence;
    judgement->obstacle = proof.obstacle;
    judgement->slack = proof.slack;
    judgement->work = proof.work;
    judgement->runs.orders = proof.orders;
    if (judgement->obstacle && !has_shown_race(judgement))
        sample(judgement);
    summarise(judgement);
    add_nominal(judgement);
    rule(judgement);
    find_witnesses(judgement);
    bool has_error = rule_finally(judgement);
    judgement->dispatches = dispatches_that_work(judgement);
    if (has_error) {
        VEC_FOR (cause, judgement->evidence.causes)
            if (cause->fact.dispatch && cause->ruling.severity == SEVERITY_ERROR) {
                cause->shows_changes = true;
                break;
            }
        return;
    }
    if (!nominal->plan.options.terse)
        measure_dismissed(judgement);
    if (tries_bare)
        try_without_fifos(judgement, &bare);
    if (!judgement->obstacle)
        assumptions_add(&judgement->evidence.assumptions, ASSUME_FIFO_SIZES);
    if (judgement->dispatches && tries_more_dispatches)
        judge_later_dispatches(judgement);
    if (!judgement->obstacle)
        find_needless_polls(judgement);
}

struct judgement judge_design(struct run_plan plan)
{
    bool tries_more_dispatches = !plan.options.dispatches && !plan.program->dispatches.count;
    plan.options.dispatches = MAX(plan.options.dispatches, 1);
    plan.keeps_account =
        !plan.options.hangs_only && !(plan.options.brief && plan.options.ignores_loss);
    memset(plan.host_shared, true, sizeof plan.host_shared);
    struct runs_ahead ahead = {0};
    plan.ahead = &ahead;
    if (!plan.options.nominal && !plan.options.hangs_only)
        prove_ahead(&plan);
    plan.ending.at_once = plan.options.ends_at_error;
    struct run *nominal = run_nominal(&plan);
    nominal->plan.ending.at_once = false;
    nominal->plan.observer = NULL;
    struct judgement judgement = {.nominal = nominal, .evidence.arena = plan.arena};
    struct assumptions *assumptions = &judgement.evidence.assumptions;
    judgement.runs.nominal_only = plan.options.nominal || nominal->cut_short ||
                                  (plan.options.hangs_only && rules_out_hangs(nominal));
    if (judgement.runs.nominal_only) {
        *assumptions = nominal->checker.assumptions;
        add_nominal(&judgement);
        rule(&judgement);
    } else {
        judge_every_timing(&judgement, tries_more_dispatches);
    }
    runs_ahead_drop(&ahead);
    nominal->plan.ahead = NULL;
    if (plan.program->kernels.count && nominal->machine->seen.runs_mlir)
        assumptions_add(assumptions, ASSUME_KERNELS_KEEP_TO_BUFFERS);
    if (nominal->machine->has_unknowns)
        assumptions_add(assumptions,
                        nominal->machine->image ? ASSUME_CORES_KEEP_UP : ASSUME_FAR_ENDS_KEEP_UP);
    return judgement;
}
