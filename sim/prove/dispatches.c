#include "sim/prove/dispatches.h"

#include "sim/prove/proof.h"

enum {
    LATER_WORK = 2000000,   /* what the dispatches that nobody asked for may cost: about 0.1 s */
    UNNOTICED_WORK = 50000, /* a few milliseconds */
    MOST_DISPATCHES = 64,   /* a lock that drifts by one in each has overflowed by then */
};

static bool writes_memory(const struct program *program)
{
    return VEC_ANY(insn, program->sequence,
                   (insn_stores(insn).count || insn->op == OP_UPDATE) &&
                       reg_at(program->device, insn->address).kind == REG_DATA_MEMORY);
}

/* Then the second dispatch is the first again, and nothing of the first is left to race with it. */
static bool is_back_at_start(const struct judgement *first)
{
    const struct run *nominal = first->nominal;
    return nominal->before.count && !first->changes.count && !nominal->still_moving &&
           !first->evidence.tasks_outlive && !writes_memory(nominal->plan.program);
}

unsigned dispatches_that_work(const struct judgement *judgement)
{
    const struct run *nominal = judgement->nominal;
    unsigned count = nominal->dispatches_finished;
    bool repeats = nominal->repeats && !judgement->evidence.some_run_went_on;
    VEC_FOR (cause, judgement->evidence.causes)
        if (cause->ruling.severity <= SEVERITY_UNDECIDED) {
            /* A lazy run may come to a task's race only dispatches after its start. */
            bool may_be_older = cause->showing.from_clocks && judgement->evidence.tasks_outlive;
            count = may_be_older ? 0 : MIN(count, cause->fact.dispatch);
            repeats = false;
        }
    return repeats ? ANY_DISPATCHES : count;
}

static bool comes_before(const struct cause *a, const struct cause *b)
{
    return a->ruling.severity != b->ruling.severity ? a->ruling.severity < b->ruling.severity
                                                    : a->fact.dispatch < b->fact.dispatch;
}

/* Of what the first dispatch has not shown, the earliest of the gravest; or NULL. */
static const struct cause *first_new_cause(const struct judgement *first,
                                           const struct judgement *later)
{
    const struct cause *found = NULL;
    VEC_FOR (cause, later->evidence.causes) {
        bool is_error = cause->ruling.severity == SEVERITY_ERROR;
        bool is_new = cause->ruling.severity == SEVERITY_WARNING && cause->fact.dispatch &&
                      cause->showing.only == IN_ITSELF &&
                      !evidence_find(&first->evidence, &cause->fact);
        if ((is_error || is_new) && (!found || comes_before(cause, found)))
            found = cause;
    }
    return found;
}

static void adopt(struct judgement *first, const struct judgement *later)
{
    struct evidence *evidence = &first->evidence;
    const struct cause *found = first_new_cause(first, later);
    if (found) {
        struct cause *cause = evidence_append(evidence, &found->fact);
        cause->showing.only = IN_DISPATCH_NOT_ASKED_FOR;
        cause->showing.avoidable = found->ruling.some_timings;
        cause->ruling = rule_on(cause->showing, first->runs);
    }
    for (size_t i = 0; i < later->evidence.assumptions.count && !found; i++)
        if (later->evidence.assumptions.items[i] != ASSUME_FIFO_SIZES)
            assumptions_add(&evidence->assumptions, later->evidence.assumptions.items[i]);
    for (size_t i = 0; evidence->waited && i < first->nominal->plan.program->sequence.count; i++)
        evidence->waited[i] |= !later->evidence.waited || later->evidence.waited[i];
    /* A search that has stopped at one race may have missed another in an earlier dispatch. */
    bool has_stopped = later->obstacle && found && found->ruling.severity == SEVERITY_ERROR;
    first->dispatches = has_stopped ? 1 : MAX(later->dispatches, 1);
    first->work += later->work + later->nominal->machine->work;
}

void judge_later_dispatches(struct judgement *first)
{
    uint64_t work = first->nominal->machine->work + first->work;
    if (work > UNNOTICED_WORK && is_back_at_start(first)) {
        first->dispatches = ANY_DISPATCHES;
        return;
    }
    struct run_plan plan = first->nominal->plan;
    plan.options.dispatches = (unsigned)CLAMP(LATER_WORK / (work + 1), 2, MOST_DISPATCHES);
    plan.options.terse = plan.options.brief = plan.wants_one_error = true;
    plan.with_data = proof_plan(first->nominal, true).with_data; /* only if bytes can matter */
    struct judgement later = judge_design(plan);
    adopt(first, &later);
    run_free(later.nominal);
}
