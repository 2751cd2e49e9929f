#include "fuzz/judge/trial.h"

#include "fuzz/case/print.h"
#include "fuzz/case/traits.h"
#include "fuzz/judge/excuses.h"
#include "fuzz/judge/transfers.h"
#include "sim/sim.h"

struct trial_state {
    const struct fuzz_case *c;
    const struct subject *subject;
    struct fuzz_trial trial;
    struct source_file source;
    struct program program;
    struct findings findings;
    struct excuses excuses;
};

static struct compile_options options_for(struct trial_state *state)
{
    const struct fuzz_case *c = state->c;
    struct arena *arena = state->findings.arena;
    struct compile_options options = {.allocator = state->subject->allocator,
                                      .enforce_queue_depth = !c->unenforced,
                                      .reclaim_bds = c->reclaims,
                                      .redispatched = c->dispatches > 1 && c->announced};
    for (const struct case_op *op = c->ops; op < c->ops + c->op_count; op++)
        if (op->kind == DO_BEGIN && op->flags & REGION_RUN_TIME) {
            const char *name =
                arena_printf(arena, "arg%zu", FIRST_SCALAR_ARG + options.scalars.count);
            *VEC_ADD(arena, options.scalars) = (struct named_value){name, op->count};
        }
    return options;
}

static bool conclude(struct trial_state *state, enum trial_outcome outcome, const char *message)
{
    state->trial.outcome = outcome;
    state->trial.message = message;
    return false;
}

static bool fail_with(struct trial_state *state, failure_kind kind, const char *message)
{
    state->trial.is_find = true;
    state->trial.kind = kind;
    return conclude(state, OUTCOME_FAILED, message);
}

static bool refuse(struct trial_state *state, const char *message)
{
    state->trial.is_find = !may_be_refused(state->c);
    state->trial.kind = FAILURE_REFUSAL;
    return conclude(state, OUTCOME_REFUSED, message);
}

static const struct finding *first_of_severity(const struct findings *findings,
                                               enum severity severity)
{
    struct finding **first = VEC_FIND(item, findings->list, (*item)->severity == severity);
    return first ? *first : NULL;
}

static bool compile_elsewhere(struct trial_state *state, struct compile_options *options)
{
    struct external_run *run = &state->trial.external;
    *run = run_external(state->findings.arena, state->subject->external, state->trial.mlir);
    if (run->interrupted)
        return conclude(state, OUTCOME_UNDECIDED, run->message);
    if (run->broke)
        return fail_with(state, run->failure, run->message);
    if (!run->accepted)
        return refuse(state, run->message);
    state->excuses = excuses_of_log(run->log);
    options->instructions = &run->instructions;
    return true;
}

static bool compile(struct trial_state *state)
{
    struct compile_options options = options_for(state);
    if (state->subject->external && !compile_elsewhere(state, &options))
        return false;
    if (!compile_mlir(&state->source, &options, &state->program, &state->findings)) {
        const char *message = first_of_severity(&state->findings, SEVERITY_ERROR)->message;
        return state->subject->external ? conclude(state, OUTCOME_UNDECIDED, message)
                                        : refuse(state, message);
    }
    state->trial.wrong_word = find_wrong_word(state->findings.arena, state->c, &state->trial.bytes,
                                              &state->program.sequence);
    if (!state->subject->external)
        state->excuses = excuses_of_findings(state->c, &state->program, &state->findings);
    return true;
}

/* Whether a reclaim poll can return depends on the design, which `aiesim compile` therefore
 * simulates before it writes the safe allocator's instructions. */
static bool compile_would_refuse(const struct trial_state *state, const struct finding *error)
{
    const struct insn_list *sequence = &state->program.sequence;
    return state->subject->allocator == ALLOCATOR_SAFE && state->c->reclaims &&
           error->kind == FINDING_DEADLOCK && error->insn < sequence->count &&
           sequence->items[error->insn].insertion == FOR_BD_RECLAIM;
}

/* The simulator puts a wait that took a wrong token before the error that it may have led to. */
static bool only_explains(const struct findings *findings, struct finding *const *item)
{
    return (*item)->kind == FINDING_BAD_TOKEN && (*item)->severity == SEVERITY_ERROR &&
           item + 1 < findings->list.items + findings->list.count &&
           item[1]->severity == SEVERITY_ERROR && item[1]->kind != FINDING_DEADLOCK;
}

/* Every wait of a case is for the token that it gets, until a dispatch leaves one behind. */
static bool fail(struct trial_state *state, struct finding *const *item)
{
    const struct finding *error = *item;
    if (item > state->findings.list.items && only_explains(&state->findings, item - 1) &&
        error->dispatch > 0 && case_traits(state->c) & TRAIT(SPARE_TOKEN))
        error = item[-1];
    if (error->origin && error->origin->file == &state->source)
        state->trial.line = error->origin->line;
    return fail_with(state, error->kind, error->message);
}

/* Once a push is really dropped, the case's frees rest on transfers that never happened.
 * The same case with queue polls tells whether a reuse has a cause of its own. */
static bool reuse_follows_drop(const struct trial_state *state, const struct finding *error,
                               const struct finding *excused)
{
    if (error->kind != FINDING_BD_REUSE || !excused || excused->kind != FINDING_DROPPED_PUSH ||
        !state->c->unenforced || state->subject->external)
        return false;
    struct arena *arena = state->findings.arena;
    struct fuzz_case *polled = arena_copy(arena, state->c, sizeof *polled);
    polled->unenforced = false;
    return run_trial(arena, polled, state->subject).outcome == OUTCOME_PASSED;
}

static bool check_errors(struct trial_state *state)
{
    const struct finding *excused = NULL;
    VEC_FOR (item, state->findings.list) {
        const struct finding *error = *item;
        if (error->severity != SEVERITY_ERROR || only_explains(&state->findings, item))
            continue;
        if (compile_would_refuse(state, error))
            return conclude(state, OUTCOME_REFUSED, "a poll for a BD would hang the design");
        if (!is_excused(&state->excuses, state->c, error, excused) &&
            !reuse_follows_drop(state, error, excused))
            return fail(state, item);
        excused = excused ? excused : error;
    }
    if (state->trial.wrong_word)
        return fail_with(state, FINDING_MISMATCH, state->trial.wrong_word);
    if (excused)
        return conclude(state, OUTCOME_EXCUSED, excused->message);
    const struct finding *open = first_of_severity(&state->findings, SEVERITY_UNDECIDED);
    return !open || conclude(state, OUTCOME_UNDECIDED, open->message);
}

static struct precautions count_precautions(const struct trial_state *state,
                                            const struct sim_result *result)
{
    struct precautions precautions = {.needless_warnings = state->excuses.warnings};
    const struct insn_list *sequence = &state->program.sequence;
    for (size_t i = 0; result->poll_needless && i < sequence->count; i++) {
        precautions.polls += sequence->items[i].insertion != FROM_SOURCE;
        precautions.needless_polls += result->poll_needless[i];
    }
    return precautions;
}

static void judge(struct trial_state *state)
{
    struct fuzz_trial *trial = &state->trial;
    const struct case_bytes *bytes = &trial->bytes;
    const struct host_data data[] = {
        {.init = (const uint8_t *)bytes->input, .init_bytes = bytes->input_bytes},
        {.init = (const uint8_t *)bytes->zeros,
         .init_bytes = bytes->output_bytes,
         .expect = (const uint8_t *)bytes->output,
         .expect_bytes = bytes->output_bytes},
    };
    struct sim_options options = {.timing = state->c->device->generation->timing->defaults,
                                  .data = data,
                                  .dispatches = state->c->dispatches,
                                  .threads = 1,
                                  .ignores_loss = true,
                                  .terse = true,
                                  .brief = true};
    options.timing.kernel = SLOW_KERNEL_CYCLES;
    struct situation_watch watch;
    struct observer observer = watch_situations(&watch, state->c->device);
    struct sim_result result = simulate(&state->program, &options, &observer, &state->findings);
    trial->situations = watch.reached;
    trial->proved = result.coverage == COVERAGE_PROVED;
    if (check_errors(state))
        trial->precautions = count_precautions(state, &result);
}

struct fuzz_trial run_trial(struct arena *arena, const struct fuzz_case *c,
                            const struct subject *subject)
{
    if (c->probe.acquires)
        return run_probe(arena, &c->probe);
    struct trial_state state = {.c = c, .subject = subject, .findings = {.arena = arena}};
    state.trial.mlir = print_case(arena, c);
    state.trial.bytes = case_bytes(arena, c);
    state.source = (struct source_file){"design.mlir", state.trial.mlir};
    if (compile(&state))
        judge(&state);
    return state.trial;
}
