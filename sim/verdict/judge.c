/* From one nominal run to a verdict for every timing: proof where it can be had, else samples. */
#include "sim/verdict/judge.h"

#include "sim/verdict/explore.h"
#include "sim/verdict/witness.h"

enum {
    DEFAULT_SLACK = 2,
    MOST_SAMPLES = 24,
    LEAST_SAMPLES = 2,
    SAMPLE_WORK = 4000000,
    MOST_MARGINS = 3
};

struct judge {
    struct run *nominal;
    struct run_plan plan; /* the nominal one, with nobody watching */
    struct evidence *evidence;
    const char *incomplete;
    unsigned orders, slack;
    uint64_t work; /* of the searches and samples */
};

static void visit(void *context, struct run *run, const char *order)
{
    evidence_add(context, run, order, 0);
}

static bool expects_data(const struct run_plan *plan)
{
    for (size_t arg = 0; plan->options.data && arg < plan->program->args.count; arg++)
        if (plan->options.data[arg].expect)
            return true;
    return false;
}

static struct run_plan with_slack(struct run_plan plan, unsigned slack)
{
    plan.options.timing.switch_words *= slack;
    plan.options.timing.last_switch_words *= slack;
    plan.options.timing.intake_words *= slack;
    return plan;
}

/* Bytes are the same at every timing unless there is a choice or a race, so they are moved again
 * only if they steer something, or are expected of a design with choices. */
static struct run_plan proof_plan(const struct judge *judge, bool with_choices)
{
    struct run_plan plan = judge->plan;
    plan.lazy = true;
    plan.with_data = plan.with_data && (judge->nominal->machine->steered_by_data ||
                                        (with_choices && expects_data(&plan)));
    plan.options.hold_count = 0;
    plan.options.jitter = 0;
    return plan;
}

/* Wider FIFOs allow every run that narrower ones do, so a clean proof with them covers both. */
static bool prove_with_slack(struct judge *judge, unsigned slack)
{
    struct evidence evidence = {.arena = judge->evidence->arena};
    struct exploration exploration = {.visit = visit, .context = &evidence, .only_if_unique = true};
    struct run_plan plan = with_slack(proof_plan(judge, false), slack);
    explore(&plan, judge->nominal, &exploration);
    judge->work += exploration.work;
    if (exploration.incomplete || evidence_has_error(&evidence))
        return false;
    *judge->evidence = evidence;
    judge->slack = slack;
    judge->orders = 1;
    return true;
}

static void prove(struct judge *judge)
{
    unsigned slack = judge->plan.options.slack ? judge->plan.options.slack : DEFAULT_SLACK;
    if (slack > 1 && !checker_has_error(&judge->nominal->checker) &&
        !judge->nominal->machine->irregular && prove_with_slack(judge, slack))
        return;
    struct exploration exploration = {.visit = visit, .context = judge->evidence};
    struct run_plan plan = proof_plan(judge, machine_has_contests(judge->nominal->machine));
    explore(&plan, judge->nominal, &exploration);
    judge->incomplete = judge->nominal->machine->irregular ? judge->nominal->machine->irregular
                                                           : exploration.incomplete;
    judge->work += exploration.work;
    judge->orders = exploration.orders;
    judge->slack = 1;
}

static void sample(struct judge *judge)
{
    struct run_plan plan = proof_plan(judge, true);
    plan.lazy = false;
    plan.options.races = true;
    /* A sample looks for races, so it can cost a hundred times the nominal run. */
    uint64_t spent = 0;
    for (unsigned taken = 0;
         taken < (spent < SAMPLE_WORK && !plan.options.brief ? MOST_SAMPLES : LEAST_SAMPLES);
         taken++) {
        plan.options.jitter = taken + 1;
        struct run *run = run_execute(&plan);
        spent += run->machine->work;
        if (!run->cut_short && !run->machine->has_unknowns)
            evidence_add(judge->evidence, run, NULL, plan.options.jitter);
        run_free(run);
    }
    judge->work += spent;
}

/* What the nominal run alone shows is the consequence of a race, or a matter of data. */
static void add_nominal(struct judge *judge)
{
    struct evidence *evidence = judge->evidence;
    bool has_race = false;
    VEC_FOR (incident, evidence->incidents)
        has_race |=
            incident->finding->severity == SEVERITY_ERROR && incident->finding->some_timings;
    /* A lock can overflow in a lazy run only because its taker was never asked to move. */
    evidence->some_run_passed |=
        !checker_has_error(&judge->nominal->checker) && !judge->nominal->machine->has_unknowns;
    bool fails_always =
        !evidence->some_run_passed && (!judge->incomplete || run_has_certain_error(judge->nominal));
    bool is_determinate = !has_race && judge->orders == 1 && !judge->incomplete;
    VEC_FOR (incident, evidence->incidents)
        incident->finding->some_timings |=
            incident->finding->severity == SEVERITY_ERROR && !fails_always;
    VEC_FOR (item, judge->nominal->checker.incidents) {
        struct finding *finding = item->finding;
        struct incident *known = evidence_find(evidence, finding);
        bool is_guess = finding->severity == SEVERITY_UNDECIDED &&
                        finding_kind_is(finding->kind, KIND_OF_ORDER);
        if (known && known->finding->severity <= finding->severity) {
            known->finding->nominal = known->finding->severity == finding->severity;
            known->finding->cycle = finding->cycle;
            continue;
        }
        if (is_guess && judge->orders)
            continue;
        bool certain = finding_kind_is(finding->kind, KIND_OF_BYTES)
                           ? is_determinate || (fails_always && !has_race)
                           : fails_always && !has_race;
        finding->some_timings = finding->severity == SEVERITY_ERROR && !certain;
        finding->nominal = true;
        *(known ? known : VEC_ADD(evidence->arena, evidence->incidents)) = *item;
    }
}

static void add_consequences(struct evidence *evidence, const struct run *witness,
                             struct incident cause)
{
    VEC_FOR (item, witness->checker.incidents) {
        struct finding *finding = item->finding;
        if (finding->severity != SEVERITY_ERROR || finding->kind == cause.finding->kind ||
            evidence_find(evidence, finding))
            continue;
        finding->some_timings = true;
        VEC_FOR (setting, cause.finding->replay)
            *VEC_ADD(evidence->arena, finding->replay) = *setting;
        cause.finding = finding;
        *VEC_ADD(evidence->arena, evidence->incidents) = cause;
        return;
    }
}

/* Leaves in `incident` the way that worked. */
static struct run *try_each_way(struct judge *judge, struct incident *incident)
{
    for (const struct incident *way = incident; way; way = way->other_ways) {
        way->finding->some_timings = true;
        way->finding->nominal = incident->finding->nominal;
        struct run *witness = witness_run(&judge->plan, way);
        if (witness) {
            *incident = *way;
            return witness;
        }
    }
    return NULL;
}

/* A suspicion that no run confirms is no error, but neither has it been ruled out. */
static void leave_open(struct judge *judge, struct finding *finding)
{
    finding->severity = SEVERITY_UNDECIDED;
    finding->replay.count = finding->mends.count = 0;
    NOTE(&judge->nominal->checker, finding, NULL, "no timing that was tried brings this about");
}

/* A race is reported only if a timed run shows it. */
static void find_witnesses(struct judge *judge)
{
    struct evidence *evidence = judge->evidence;
    size_t count = evidence->incidents.count, kept = 0, margins = 0;
    bool fails_always = false;
    struct finding *unconfirmed = NULL;
    VEC_FOR (incident, evidence->incidents)
        fails_always |=
            incident->finding->severity == SEVERITY_ERROR && !incident->finding->some_timings;
    for (size_t i = 0; i < count; i++) {
        struct incident incident = evidence->incidents.items[i];
        struct finding *finding = incident.finding;
        bool needs_one = finding->severity == SEVERITY_ERROR && finding->some_timings;
        bool in_doubt = incident.from_clocks || judge->incomplete;
        if (!needs_one || (judge->plan.options.terse && !in_doubt))
            continue;
        struct run *witness = try_each_way(judge, &evidence->incidents.items[i]);
        incident = evidence->incidents.items[i];
        finding = incident.finding;
        if (witness && !judge->plan.options.terse) {
            if (margins++ < MOST_MARGINS)
                witness_margin(&judge->plan, &incident, witness, judge->nominal->machine->work);
            add_consequences(evidence, witness, incident);
        } else if (!witness && finding->nominal) {
            finding->replay.count = 0;
        } else if (!witness && !run_has_certain_error(judge->nominal)) {
            judge->incomplete = judge->incomplete ? judge->incomplete
                                                  : "a suspected race could not be brought about";
            finding->severity = SEVERITY_NOTE;
            /* Clocks miss orderings, so there a hold that cannot be kept clears the suspect. */
            if (!unconfirmed && !incident.from_clocks)
                unconfirmed = finding;
        } else if (!witness) {
            finding->replay.count = 0;
            if (!fails_always)
                finding->severity = SEVERITY_NOTE;
        }
        run_free(witness);
    }
    if (unconfirmed && !evidence_has_error(evidence))
        leave_open(judge, unconfirmed);
    VEC_FOR (incident, evidence->incidents)
        if (incident->finding->severity != SEVERITY_NOTE)
            evidence->incidents.items[kept++] = *incident;
    evidence->incidents.count = kept;
}

static void add_as_warning(struct judge *judge, struct incident incident)
{
    incident.finding->severity = SEVERITY_WARNING;
    *VEC_ADD(judge->evidence->arena, judge->evidence->incidents) = incident;
}

static void try_without_slack(struct judge *judge)
{
    struct run_plan plan = with_slack(proof_plan(judge, false), 0);
    plan.lazy = false;
    struct run *run = run_execute(&plan);
    struct incident *incident = run_find(run, &(struct finding){.kind = FINDING_DEADLOCK});
    if (incident && incident->finding->severity == SEVERITY_ERROR) {
        struct finding *finding = incident->finding;
        finding->message = TEXT(&run->checker,
                                "the run finishes only because words fit in the stream FIFOs, "
                                "whose size is not promised; without them, %s",
                                finding->message);
        finding->mends.count = 0;
        add_as_warning(judge, *incident);
    }
    run_free(run);
}

static bool writes_memory(const struct program *program)
{
    VEC_FOR (insn, program->sequence)
        if ((insn->op <= OP_MASK_WRITE || insn->op == OP_UPDATE) &&
            address_offset(insn->address) <
                tile_specs[npu_tile_kind(address_tile(insn->address).row)].memory_bytes)
            return true;
    return false;
}

/* Many designs are made to run once, so what fails only the second time is a warning. */
static void try_second_dispatch(struct judge *judge)
{
    struct run_plan plan = proof_plan(judge, false);
    bool has_parameters = writes_memory(plan.program);
    if (!judge->evidence->tasks_outlive && !has_parameters && run_returned_to_start(judge->nominal))
        return;
    plan.options.dispatches = 2;
    plan.options.races = has_parameters && !machine_has_contests(judge->nominal->machine);
    struct run *run = run_execute(&plan);
    VEC_FOR (incident, run->checker.incidents) {
        struct finding *finding = incident->finding;
        if (finding->severity != SEVERITY_ERROR || finding->dispatch == 0)
            continue;
        run_note_changes(judge->nominal, finding);
        NOTE(&run->checker, finding, NULL,
             "this matters only if the design is dispatched more than once; --dispatches 2 makes "
             "it an error");
        finding->mends.count = 0;
        add_as_warning(judge, *incident);
        break;
    }
    for (size_t i = 0; judge->evidence->waited && i < plan.program->sequence.count; i++)
        judge->evidence->waited[i] |= run->lazy.waited[i];
    run_free(run);
}

static void report_coverage(struct judge *judge, struct sim_result *result)
{
    struct evidence *evidence = judge->evidence;
    result->coverage = judge->incomplete ? COVERAGE_SAMPLED : COVERAGE_PROVED;
    result->why_sampled = judge->incomplete;
    result->search_work = judge->work;
    if (judge->incomplete || evidence_has_error(evidence))
        return;
    const struct insn_list *sequence = &judge->plan.program->sequence;
    result->poll_needless = ARENA_ARRAY(evidence->arena, bool, sequence->count);
    for (size_t i = 0; evidence->waited && i < sequence->count; i++)
        result->poll_needless[i] =
            sequence->items[i].insertion != FROM_SOURCE && !evidence->waited[i];
    *VEC_ADD(evidence->arena, evidence->assumptions) =
        judge->slack > 1
            ? arena_printf(evidence->arena,
                           "stream FIFOs hold between 1 and %u times their modelled size",
                           judge->slack)
            : "stream FIFOs hold just their modelled size";
}

void judge_every_timing(struct run *nominal, unsigned dispatches_asked, struct evidence *evidence,
                        struct sim_result *result)
{
    struct judge judge = {.nominal = nominal, .plan = nominal->plan, .evidence = evidence};
    judge.plan.observer = NULL;
    prove(&judge);
    if (judge.incomplete)
        sample(&judge);
    add_nominal(&judge);
    find_witnesses(&judge);
    VEC_FOR (incident, evidence->incidents)
        if (incident->finding->dispatch && incident->finding->severity == SEVERITY_ERROR) {
            run_note_changes(nominal, incident->finding);
            break;
        }
    if (!evidence_has_error(evidence) && nominal->finished) {
        if (nominal->machine->used_slack && !judge.plan.options.terse &&
            !nominal->machine->has_unknowns)
            try_without_slack(&judge);
        if (!dispatches_asked)
            try_second_dispatch(&judge);
    }
    report_coverage(&judge, result);
}
