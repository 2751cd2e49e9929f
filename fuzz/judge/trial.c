#include "fuzz/judge/trial.h"

#include "fuzz/case/print.h"
#include "fuzz/case/traits.h"
#include "sim/sim.h"

#include <string.h>

/* The hazards that a compiler has warned of. */
struct warnings {
    bool full_queue, early_wait;
    bool reuse_anywhere; /* from a warning that is not tied to an instruction */
    unsigned count;
};

struct session {
    const struct fuzz_case *c;
    const struct subject *subject;
    struct trial trial;
    struct source_file source;
    struct program program;
    struct findings findings;
    struct warnings warnings;
};

static bool mentions(const char *text, const char *words)
{
    return strcasestr(text, words) != NULL;
}

static bool warns_of_reuse(const char *text)
{
    return mentions(text, "rewrites BD") || mentions(text, "give its BD") || mentions(text, "reus");
}

static void read_warning(struct warnings *warnings, const char *text, bool is_tied)
{
    bool full_queue = mentions(text, "queue"), early_wait = mentions(text, "may return early");
    warnings->full_queue |= full_queue;
    warnings->early_wait |= early_wait;
    warnings->reuse_anywhere |= !is_tied && warns_of_reuse(text);
    warnings->count += full_queue || early_wait || warns_of_reuse(text);
}

static struct compile_options options_for(struct session *session)
{
    const struct fuzz_case *c = session->c;
    struct arena *arena = session->findings.arena;
    struct compile_options options = {.allocator = session->subject->allocator,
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

static bool conclude(struct session *session, enum outcome outcome, const char *kind,
                     const char *message)
{
    session->trial.outcome = outcome;
    session->trial.kind = kind;
    session->trial.message = message;
    return false;
}

static const struct finding *first_of_severity(const struct findings *findings,
                                               enum severity severity)
{
    VEC_FOR (item, findings->list)
        if ((*item)->severity == severity)
            return *item;
    return NULL;
}

static bool compile_elsewhere(struct session *session, struct compile_options *options)
{
    struct external_run *run = &session->trial.external;
    *run = run_external(session->findings.arena, session->subject->external, session->trial.mlir);
    if (run->failure)
        return conclude(session, OUTCOME_FAILED, run->failure, run->message);
    if (!run->accepted)
        return conclude(session, OUTCOME_REFUSED, NULL, run->message);
    g_auto(GStrv) lines = g_strsplit(run->log, "\n", -1);
    for (char **line = lines; *line; line++)
        if (mentions(*line, "warning"))
            read_warning(&session->warnings, strcasestr(*line, "warning"), false);
    options->instructions = &run->instructions;
    return true;
}

static bool compile(struct session *session)
{
    struct compile_options options = options_for(session);
    if (session->subject->external && !compile_elsewhere(session, &options))
        return false;
    if (!compile_mlir(&session->source, &options, &session->program, &session->findings))
        return conclude(session, session->subject->external ? OUTCOME_UNDECIDED : OUTCOME_REFUSED,
                        NULL, first_of_severity(&session->findings, SEVERITY_ERROR)->message);
    VEC_FOR (item, session->findings.list)
        if ((*item)->severity == SEVERITY_WARNING && !session->subject->external)
            read_warning(&session->warnings, (*item)->message,
                         session->program.unproven_reuses.count > 0);
    return true;
}

static bool same_line(const struct origin *a, const struct origin *b)
{
    return a && b && a->line == b->line;
}

static bool reuse_was_warned_of(const struct session *session, const struct finding *reuse)
{
    const struct program *program = &session->program;
    VEC_FOR (warned, program->unproven_reuses)
        if (same_line(program->sequence.items[warned->insn].origin, reuse->origin))
            return true;
    return session->warnings.reuse_anywhere;
}

/* A warning excuses the hazard that it names, and the hangs and wrong bytes that follow from it. */
static bool is_excused(const struct session *session, const struct finding *error,
                       bool follows_excused)
{
    switch (error->kind) {
    case FINDING_DROPPED_PUSH:
        return session->warnings.full_queue;
    case FINDING_BD_REUSE:
        return reuse_was_warned_of(session, error);
    default:
        return follows_excused || session->warnings.early_wait;
    }
}

/* Whether a reclaim poll can return depends on the design, which `aiesim compile` therefore
 * simulates before it writes the safe allocator's instructions. */
static bool compile_would_refuse(const struct session *session, const struct finding *error)
{
    const struct insn_list *sequence = &session->program.sequence;
    return session->subject->allocator == ALLOCATOR_SAFE && session->c->reclaims &&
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
static bool fail(struct session *session, struct finding *const *item)
{
    const struct finding *error = *item;
    if (item > session->findings.list.items && only_explains(&session->findings, item - 1) &&
        error->dispatch > 0 && case_traits(session->c) & TRAIT(SPARE_TOKEN))
        error = item[-1];
    return conclude(session, OUTCOME_FAILED, finding_kind_name(error->kind), error->message);
}

/* Once a push is really dropped, the case's frees rest on transfers that never happened.
 * The same case with queue polls tells whether a reuse has a cause of its own. */
static bool reuse_follows_drop(const struct session *session, const struct finding *error,
                               const struct finding *excused)
{
    if (error->kind != FINDING_BD_REUSE || !excused || excused->kind != FINDING_DROPPED_PUSH ||
        !session->c->unenforced || session->subject->external)
        return false;
    struct arena *arena = session->findings.arena;
    struct fuzz_case *polled = arena_copy(arena, session->c, sizeof *polled);
    polled->unenforced = false;
    return run_trial(arena, polled, session->subject).outcome == OUTCOME_PASSED;
}

static bool check_errors(struct session *session)
{
    const struct finding *excused = NULL;
    VEC_FOR (item, session->findings.list) {
        const struct finding *error = *item;
        if (error->severity != SEVERITY_ERROR || only_explains(&session->findings, item))
            continue;
        if (compile_would_refuse(session, error))
            return conclude(session, OUTCOME_REFUSED, NULL,
                            "a poll for a BD would hang the design");
        if (!is_excused(session, error, excused) && !reuse_follows_drop(session, error, excused))
            return fail(session, item);
        excused = excused ? excused : error;
    }
    if (excused)
        return conclude(session, OUTCOME_EXCUSED, NULL, excused->message);
    const struct finding *open = first_of_severity(&session->findings, SEVERITY_UNDECIDED);
    return !open || conclude(session, OUTCOME_UNDECIDED, NULL, open->message);
}

static struct caution measure_caution(const struct session *session,
                                      const struct sim_result *result)
{
    struct caution caution = {.needless_warnings = session->warnings.count};
    const struct insn_list *sequence = &session->program.sequence;
    for (size_t i = 0; result->poll_needless && i < sequence->count; i++) {
        caution.polls += sequence->items[i].insertion != FROM_SOURCE;
        caution.needless_polls += result->poll_needless[i];
    }
    return caution;
}

static void judge(struct session *session)
{
    struct trial *trial = &session->trial;
    const struct case_bytes *bytes = &trial->bytes;
    const struct host_data data[] = {
        {.init = (const uint8_t *)bytes->input, .init_bytes = bytes->input_bytes},
        {.init = (const uint8_t *)bytes->zeros,
         .init_bytes = bytes->output_bytes,
         .expect = (const uint8_t *)bytes->output,
         .expect_bytes = bytes->output_bytes},
    };
    struct sim_options options = {.timing = timing_defaults(session->c->arch),
                                  .data = data,
                                  .dispatches = session->c->dispatches,
                                  .terse = true,
                                  .brief = true};
    options.timing.kernel = SLOW_KERNEL_CYCLES;
    struct situation_watch watch;
    struct observer observer = watch_situations(&watch);
    struct sim_result result = simulate(&session->program, &options, &observer, &session->findings);
    trial->situations = watch.reached;
    trial->proved = result.coverage == COVERAGE_PROVED;
    if (check_errors(session))
        trial->caution = measure_caution(session, &result);
}

struct trial run_trial(struct arena *arena, const struct fuzz_case *c,
                       const struct subject *subject)
{
    if (c->probe.acquires)
        return run_probe(arena, &c->probe);
    struct session session = {.c = c, .subject = subject, .findings = {.arena = arena}};
    session.trial.mlir = print_case(arena, c);
    session.trial.bytes = case_bytes(arena, c);
    session.source = (struct source_file){"design.mlir", session.trial.mlir};
    if (compile(&session))
        judge(&session);
    return session.trial;
}
