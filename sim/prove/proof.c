#include "sim/prove/proof.h"

#include "sim/prove/ahead.h"
#include "sim/prove/explore.h"

#include <string.h>

enum { DEFAULT_SLACK = 2 }; /* the FIFO sizes that sources give differ by up to this factor */

enum { SMALL_DESIGN = 500 }; /* instructions; such a proof is over before a thread has begun */

static bool expects_data(const struct run_plan *plan)
{
    for (size_t arg = 0; plan->options.data && arg < plan->program->args.count; arg++)
        if (plan->options.data[arg].expect)
            return true;
    return false;
}

struct run_plan with_slack(struct run_plan plan, unsigned slack)
{
    plan.options.timing.switch_words *= slack;
    plan.options.timing.last_switch_words *= slack;
    plan.options.timing.intake_words *= slack;
    return plan;
}

static struct run_plan lazy_plan(struct run_plan plan)
{
    plan.lazy = true;
    plan.keeps_account = plan.with_data = false;
    plan.observer = NULL;
    plan.options.hold_count = plan.options.jitter = 0;
    return plan;
}

/* Bytes are the same at every timing unless there is a choice or a race, so they are moved again
 * only if they steer something, or are expected of a design with choices. */
struct run_plan proof_plan(const struct run *nominal, bool with_choices)
{
    struct run_plan plan = lazy_plan(nominal->plan);
    plan.with_data = nominal->plan.with_data && (nominal->machine->seen.steered_by_data ||
                                                 (with_choices && expects_data(&plan)));
    return plan;
}

static unsigned slack_of(const struct run_plan *plan)
{
    return plan->options.slack ? plan->options.slack : DEFAULT_SLACK;
}

/* A proof for wider FIFOs is of no use once it has an error. */
static struct run_plan for_slack(struct run_plan plan, unsigned slack)
{
    if (slack > 1)
        plan.ending = (struct run_ending){.at_once = true, .after = UINT64_MAX};
    return with_slack(plan, slack);
}

/* The usual design has no contests, and does not work in place. */
void prove_ahead(const struct run_plan *nominal)
{
    const struct program *program = nominal->program;
    if (program->sequence.count + (program->boot ? program->boot->config.count : 0) < SMALL_DESIGN)
        return;
    struct run_plan plan = for_slack(lazy_plan(*nominal), slack_of(nominal));
    plan.options.races = true;
    memset(plan.host_shared, false, sizeof plan.host_shared);
    run_ahead(&plan);
}

static bool may_have_data_race(const struct proof *proof)
{
    return VEC_ANY(cause, proof->evidence.causes,
                   finding_kind_is(cause->showing.kind, KIND_LOSES_DATA)) ||
           proof->obstacle;
}

/* With the `strict` proof, this one keeps to the bounds. */
static struct proof go_through(struct run_plan plan, const struct run *nominal, unsigned slack,
                               const struct proof *strict)
{
    struct proof proof = {.evidence.arena = plan.arena, .slack = slack};
    struct exploration exploration = {.evidence = &proof.evidence, .only_if_unique = slack > 1};
    plan = for_slack(plan, slack);
    plan.bounded = strict;
    plan.suspects = strict ? strict->suspects : NULL;
    /* Where the nominal run passes, one race that the bounds cannot dismiss is the verdict. */
    if (slack == 1 && (strict || !plan.options.trusts_bounds) &&
        !checker_has_error(&nominal->checker))
        plan.ending.after = UINT64_MAX;
    plan.may_read_early = strict && may_have_data_race(strict);
    explore(&plan, nominal, &exploration);
    proof.obstacle = nominal->checker.obstacle ? nominal->checker.obstacle : exploration.obstacle;
    proof.orders = exploration.orders;
    proof.work = exploration.work;
    proof.suspects = exploration.suspects;
    return proof;
}

/* Wider FIFOs allow every run that narrower ones do, so a clean proof with them covers both. */
static struct proof prove_by_rule(const struct run *nominal, const struct proof *strict)
{
    unsigned slack = slack_of(&nominal->plan);
    struct proof wide = {0};
    if (slack > 1 && !checker_has_error(&nominal->checker) && !nominal->checker.obstacle) {
        wide = go_through(proof_plan(nominal, false), nominal, slack, strict);
        if (!wide.obstacle && !evidence_has_error(&wide.evidence))
            return wide;
    }
    struct proof proof =
        go_through(proof_plan(nominal, machine_has_contests(nominal->machine)), nominal, 1, strict);
    proof.work += wide.work;
    return proof;
}

static bool controller_takes_turns(const struct replay *replay)
{
    for (size_t i = 0; i < replay->order_count; i++)
        for (size_t turn = 0; turn < replay->order[i].count; turn++)
            if (replay->order[i].turns[turn] == CONTROLLER)
                return true;
    return false;
}

/* Whether the bounds could make the proof say less. They only put steps before the controller's, so
 * they cannot thin out the orders of others' turns. */
static bool rests_on_speeds(const struct proof *proof)
{
    if (proof->obstacle == OBSTACLE_STOPPED_IN_MOTION || proof->obstacle == OBSTACLE_TOKEN_OR_LOAD)
        return true;
    if (proof->obstacle && proof->obstacle != OBSTACLE_TOO_MANY_ORDERS)
        return false;
    return VEC_ANY(cause, proof->evidence.causes,
                   cause->showing.elsewhere <= SEVERITY_UNDECIDED &&
                       (proof->obstacle ? controller_takes_turns(&cause->fact.replay)
                                        : cause->showing.avoidable || proof->orders > 1));
}

static bool is_dismissed(const struct evidence *evidence, enum finding_kind kind)
{
    return VEC_ANY(cause, evidence->causes,
                   cause->showing.is_dismissed && cause->showing.kind == kind);
}

/* Keeps one race of each kind that only the bounds rule out. A wrong token is none itself. */
static void add_dismissed(struct evidence *bounded, const struct evidence *strict)
{
    VEC_FOR (cause, strict->causes)
        if (cause->showing.elsewhere <= SEVERITY_UNDECIDED &&
            cause->fact.kind != FACT_WRONG_TOKEN && !evidence_find(bounded, &cause->fact) &&
            !is_dismissed(bounded, cause->showing.kind)) {
            struct showing *showing = &evidence_append(bounded, &cause->fact)->showing;
            showing->is_dismissed = true;
            showing->shares_locks = ANY_BELOW(i, cause->fact.replay.order_count,
                                              has_rival_channels(&cause->fact.replay.order[i]));
        }
    assumptions_add(&bounded->assumptions, ASSUME_BOUNDS);
    bounded->waited = strict->waited; /* a poll is needless only if it is so at any speeds */
}

struct proof prove(const struct run *nominal)
{
    struct proof strict = prove_by_rule(nominal, NULL);
    if (!nominal->plan.options.trusts_bounds || !rests_on_speeds(&strict))
        return strict;
    struct proof bounded = prove_by_rule(nominal, &strict);
    bounded.work = strict.work += bounded.work;
    if (bounded.obstacle)
        return strict;
    add_dismissed(&bounded.evidence, &strict.evidence);
    if (strict.obstacle)
        bounded.evidence.waited = NULL;
    return bounded;
}
