#include "sim/prove/dataflow/follow.h"

#include "sim/prove/dataflow/history.h"

#include <string.h>

/* Such a run can skip nothing, so it ends soon after the array has done its last new thing. */
enum {
    LAP_WORK = 20000,     /* a millisecond, in which cores go round their buffers many times */
    USUAL_WORK = 400000,  /* some 30 ms; no design of the corpora is new for so long */
    LONG_WORK = 10000000, /* for a suspicion: all of the 4096 GEMM, in a few hundred MiB */
};

static struct followed_run follow(const struct run *nominal, uint64_t work)
{
    struct data_history *history = g_new0(struct data_history, 1);
    struct run_plan plan = nominal->plan;
    plan.history = history;
    plan.observer = NULL;
    plan.keeps_account = plan.options.races = false;
    plan.with_data &= nominal->machine->seen.steered_by_data;
    plan.options.dispatches = 1;
    plan.options.max_steps = plan.options.max_steps ? MIN(plan.options.max_steps, work) : work;
    plan.options.progress = NULL;
    struct run *run = run_execute(&plan);
    history_close(history);
    return (struct followed_run){run, history, work};
}

static void followed_free(struct followed_run followed)
{
    if (followed.run)
        history_free(followed.history);
    g_free(followed.history);
    run_free(followed.run);
}

static bool is_wanted(const struct run *nominal)
{
    return nominal->plan.keeps_account && !nominal->plan.options.ignores_loss;
}

static uint64_t work_needed(const struct run *nominal)
{
    return nominal->machine->seen.novelty.latest + LAP_WORK;
}

struct followed_run follow_early(const struct run *nominal)
{
    return nominal->finished && is_wanted(nominal)
               ? follow(nominal, MIN(work_needed(nominal), USUAL_WORK))
               : (struct followed_run){0};
}

static bool needs_history(enum fact_kind kind)
{
    return kind == FACT_USE_AFTER_RELEASE || kind == FACT_UNWRITTEN_USE ||
           kind == FACT_MISPLACED_WORDS || kind == FACT_WRONG_PARAMETER;
}

/* A warning of the same bytes, a race for them, or a core that cannot go on without them. */
static bool is_explained_by(const struct fact *fact, const struct fact *other)
{
    return other->kind == FACT_UNWRITTEN_READ || other->kind == FACT_DATA_RACE ||
           (other->kind == FACT_BUFFER_BOUNDS && fact->kind == FACT_MISPLACED_WORDS) ||
           (other->kind == FACT_UNMODELLED && fact->kind == FACT_UNWRITTEN_USE);
}

static void lead_with(struct evidence *evidence, const struct fact *fact)
{
    VEC_KEEP(cause, evidence->causes, !is_explained_by(fact, &cause->fact));
    struct cause cause = *evidence_append(evidence, fact);
    cause.showing.nominal = SEVERITY_ERROR;
    cause.ruling = (struct ruling){SEVERITY_ERROR, false, true};
    memmove(evidence->causes.items + 1, evidence->causes.items,
            (evidence->causes.count - 1) * sizeof cause);
    evidence->causes.items[0] = cause;
}

/* All that is undecided is what cores would do with words that they have loaded. */
static bool stops_only_at_loads(const struct run *run)
{
    return run->checker.unmodelled.count && !run->plan.program->gaps.count &&
           VEC_ALL(what, run->checker.unmodelled,
                   what->kind == UNMODELLED_CORE && what->stop->source == FROM_LOAD);
}

bool follow_objects(const struct run *nominal, struct followed_run early, struct evidence *evidence)
{
    const struct machine *machine = nominal->machine;
    bool is_suspect = stops_only_at_loads(nominal), is_explained = machine->has_unknowns;
    if (!(nominal->finished || is_suspect) || !is_wanted(nominal))
        return false;
    for (size_t arg = 0; arg < machine->program->args.count; arg++)
        if (machine->program->args.items[arg].bytes && !nominal->dataflow.args[arg].is_counted)
            assumptions_add(&evidence->assumptions, ASSUME_ARGUMENTS_ARE_COVERED);
    enum severity gravest = is_suspect ? SEVERITY_ERROR : SEVERITY_UNDECIDED;
    VEC_FOR (cause, evidence->causes) {
        is_explained |= cause->ruling.severity <= gravest;
        is_suspect |= cause->fact.kind == FACT_UNWRITTEN_READ;
    }
    bool knows_cores = !is_explained && !machine->seen.machine_code_cores;
    uint64_t needed = work_needed(nominal),
             work = is_suspect && knows_cores ? LONG_WORK : MIN(needed, USUAL_WORK);
    if (early.work != work) {
        followed_free(early);
        early = follow(nominal, work);
    }
    const struct run *run = early.run;
    struct data_history *history = early.history;
    bool has_seen_all = run->finished || work >= needed;
    if (!has_seen_all)
        assumptions_add(&evidence->assumptions, ASSUME_OPENING_IS_TYPICAL);
    if (!is_explained && has_seen_all && !checker_has_error(&run->checker))
        check_misplaced(history);
    if (knows_cores && !checker_has_error(&run->checker))
        check_unwritten(history);
    if (knows_cores && has_seen_all && !checker_has_error(&run->checker))
        check_parameters(history);
    const struct fact *error = VEC_FIND(fact, run->checker.facts, needs_history(fact->kind));
    bool has_error = error;
    if (error)
        lead_with(evidence, error);
    followed_free(early);
    return has_error;
}

struct call_accounts follow_calls(const struct run *nominal, actor_id core, uint64_t call)
{
    struct followed_run followed = follow(nominal, LONG_WORK);
    struct call_accounts accounts =
        account_for_calls(followed.history, core, call, nominal->plan.arena);
    accounts.is_cut_short = followed.run->machine->work >= LONG_WORK;
    followed_free(followed);
    return accounts;
}
