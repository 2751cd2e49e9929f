/* Completes each finding with its ruling, its replay and its margin. */
#include "sim/explain/explain.h"
#include "sim/explain/notes.h"
#include "sim/order.h"

#include <inttypes.h>

enum { MOST_CHANGES = 4 }; /* they are sorted, the most telling first */

#define REPLAY(story, ...) \
    (*VEC_ADD((story)->arena, (story)->finding->replay) = TEXT(story, __VA_ARGS__))

static void tell_replay(const struct story *story, const struct replay *replay)
{
    const struct hold *hold = &replay->hold;
    if (replay->holds)
        REPLAY(story, "run.hold=%s at %" PRIu64 " until %s at %" PRIu64,
               actor_text(story->machine->program->device, hold->actor).text, hold->step,
               actor_text(story->machine->program->device, hold->other).text, hold->other_step);
    if (replay->order_count)
        REPLAY(story, "run.order=%s", order_text(story->arena, replay->order, replay->order_count));
    if (replay->jitter)
        REPLAY(story, "run.jitter=%" PRIu64, replay->jitter);
    if (replay->host_slowdown > 0)
        REPLAY(story, "run.host_slowdown=%g", replay->host_slowdown);
    if (replay->kernel_cycles)
        REPLAY(story, "kernels.%s=%" PRIu64, story->machine->program->kernels.items[replay->kernel],
               replay->kernel_cycles);
    if (replay->five_tasks)
        REPLAY(story, "timing.shim_lookahead=0");
    if (replay->from_clocks)
        REPLAY(story, "run.races=true");
    if (replay->dispatches)
        REPLAY(story, "run.dispatches=%u", replay->dispatches);
}

static const char *name_time(const struct story *story, uint64_t cycles)
{
    return TEXT(story, "%.3g us (%s)", (double)cycles / story->machine->timing.clock_mhz,
                name_count(story, cycles, "cycle"));
}

static void tell_slow_parts(const struct story *story, struct margin margin)
{
    if (margin.cycles)
        NOTE(story, NULL,
             "it happens if @%s takes over %" PRIu64 " cycles a call; %" PRIu64 " were assumed",
             story->machine->program->kernels.items[margin.kernel], margin.cycles,
             margin.usual_cycles);
    if (margin.host_slowdown > 0)
        NOTE(story, NULL, "it %shappens if host memory is %g times slower",
             margin.cycles ? "also " : "", margin.host_slowdown);
}

/* One hold is all that it takes. An order of turns may need more than its largest delay. */
static const char *lateness_lead(const struct replay *replay)
{
    if (!replay->holds)
        return "it takes another order at the locks, in which";
    if (!replay->from_clocks)
        return "it happens if";
    return replay->order_count ? "their order turns round if" : "the nominal order turns round if";
}

static void tell_margin(const struct story *story, struct margin margin)
{
    switch (margin.kind) {
    case MARGIN_UNKNOWN:
        break;
    case MARGIN_NOMINAL:
        NOTE(story, NULL, "it happens at the nominal timing%s",
             story->fact->replay.from_clocks ? ": the read comes before the write" : "");
        break;
    case MARGIN_SLOW_PART:
        tell_slow_parts(story, margin);
        break;
    case MARGIN_LATE:
        NOTE(story, NULL, "%s %s is %s late, so that %s comes first",
             lateness_lead(&story->fact->replay), name_actor_id(story, margin.actor),
             name_time(story, margin.cycles), name_actor_id(story, margin.other));
        break;
    case MARGIN_OTHER_ORDER:
        NOTE(story, NULL,
             "it happens only if actors take their steps in another order than at the nominal "
             "timing");
        break;
    case MARGIN_FIVE_TASKS:
        NOTE(story, NULL, "it happens at the nominal timing if the channel holds only five tasks");
        break;
    }
}

/* Only an order of turns can decide whether a design hangs. */
static void tell_shared_lock(const struct story *story, const struct replay *replay)
{
    struct finding *finding = story->finding;
    for (size_t i = 0; i < replay->order_count && !finding->is_explained; i++) {
        lock_id lock = (lock_id)replay->order[i].resource;
        if (!has_rival_channels(&replay->order[i]) ||
            !VEC_ANY(link, finding->chain, tile_equal(actor_tile(link->actor), lock_tile(lock))))
            continue;
        const struct named_lock *named = image_lock(story->machine->image, lock);
        NOTE(story, named ? named->origin : NULL,
             "several channels count on %s, so one can take another's turn",
             name_lock(story, lock));
        finding->hint = blame_shared_locks(story, named && named->fifo);
    }
}

/* NULL for what a person cannot use. */
static const char *describe_change(const struct story *story, struct rest_change change)
{
    const char *name = change.kind < REST_LOCK ? name_actor_id(story, (actor_id)change.id) : NULL;
    switch (change.kind) {
    case REST_CORE_ENDED:
        return change.before ? NULL : TEXT(story, "%s has ended", name);
    case REST_TOKENS:
        return TEXT(story, "%s has %s left", name, name_count(story, change.after, "token"));
    case REST_TASKS:
        return TEXT(story, "%s has %s, not %" PRIu64, name,
                    name_count(story, change.after, "unfinished task"), change.before);
    case REST_WORDS:
        return TEXT(story, "the route to %s holds %s", name,
                    name_count(story, change.after, "word"));
    case REST_LOCK:
        return TEXT(story, "%s is %" PRIu64 ", not %" PRIu64, name_lock(story, (lock_id)change.id),
                    change.after, change.before);
    case REST_ITERATION:
        return TEXT(story, "BD %u of tile %u,%u is at iteration %" PRIu64 ", not %" PRIu64,
                    change.id % MAX_BDS, tile_at(change.id / MAX_BDS).col,
                    tile_at(change.id / MAX_BDS).row, change.after, change.before);
    default:
        return NULL;
    }
}

static void note_changes(const struct story *story, const struct judgement *judgement)
{
    unsigned notes = 0, after = judgement->nominal->after_dispatch;
    VEC_FOR (change, judgement->changes) {
        bool comparable = judgement->nominal->before.count || change->kind <= REST_TOKENS;
        const char *text =
            comparable && notes < MOST_CHANGES ? describe_change(story, *change) : NULL;
        if (!text)
            continue;
        const struct actor *actor =
            change->kind < REST_LOCK ? machine_actor(story->machine, (actor_id)change->id) : NULL;
        NOTE(story, actor ? origin_of_actor(story->machine, actor) : NULL, "after %s, %s",
             after ? TEXT(story, "dispatch %u", after + 1) : "the first dispatch", text);
        notes++;
    }
}

static bool note_lost_state(const struct story *story)
{
    const struct program *program = story->machine->program;
    for (unsigned i = story->fact->dispatch; i > 0; i--) {
        struct dispatch dispatch = program_dispatch(program, i);
        if (dispatch.first < dispatch.end &&
            program->sequence.items[dispatch.first].insertion == FOR_LOST_STATE) {
            NOTE(story, dispatch.origin, "the array has lost its state before dispatch %u", i + 1);
            return true;
        }
    }
    return false;
}

/* Whoever means to dispatch it again can ask for the rest. */
static void tell_briefly(const struct story *story)
{
    struct finding *finding = story->finding;
    HEADLINE(story, "%s (--dispatches %u says more)", finding->message,
             MAX(finding->dispatch + 1, 2));
    finding->notes.count = finding->chain.count = finding->repeats = 0;
    finding->hint = NULL;
}

static void tell_condition(const struct story *story, const struct cause *cause)
{
    if (cause->showing.only == WITHOUT_FIFOS)
        HEADLINE(story,
                 "the run finishes only because words fit in the stream FIFOs, whose size is not "
                 "promised; without them, %s",
                 story->finding->message);
    else if (cause->showing.only == IN_DISPATCH_NOT_ASKED_FOR)
        tell_briefly(story);
    else if (cause->showing.is_dismissed)
        NOTE(story, NULL,
             "the bounds on speed rule that out, but channels that share locks have hung on "
             "silicon");
    else if (cause->ruling.severity != cause->fact.severity)
        NOTE(story, NULL, "no timing that was tried brings this about");
}

/* One line, in place of all that was said of the race. */
static void tell_dismissal(const struct story *story, struct margin margin)
{
    struct finding *finding = story->finding;
    *finding = (struct finding){.kind = finding->kind,
                                .severity = SEVERITY_NOTE,
                                .origin = finding->origin,
                                .actor = finding->actor,
                                .channel = NO_ACTOR};
    if (margin.kind == MARGIN_LATE)
        HEADLINE(story, "safe by timing alone: %s would have to idle for %s",
                 name_actor_id(story, margin.actor), name_time(story, margin.cycles));
    else
        HEADLINE(story, "safe by timing alone: something would have to idle for no cause");
}

static struct finding *complete(const struct judgement *judgement, const struct cause *cause,
                                struct arena *arena)
{
    const struct fact *fact = &cause->fact;
    struct finding *finding = fact->words;
    const struct story *story =
        &(struct story){arena, judgement->nominal->machine, finding, fact, NULL};
    if (cause->showing.is_dismissed && cause->ruling.severity == SEVERITY_NOTE) {
        tell_dismissal(story, cause->margin);
        return finding;
    }
    finding->severity = cause->ruling.severity;
    finding->some_timings = cause->ruling.some_timings;
    finding->nominal = cause->ruling.nominal;
    finding->repeats = fact->repeats;
    finding->dispatch = fact->dispatch;
    finding->insn = fact->insn;
    finding->cycle = fact->cycle;
    finding->dispatch_name = program_dispatch(story->machine->program, fact->dispatch).name;
    if (fact->dispatch || finding->dispatch_name)
        HEADLINE(story, "in %s, %s", finding_dispatch_text(arena, finding), finding->message);
    if (cause->showing.replay == REPLAY_SHOWS_IT)
        tell_replay(story, &fact->replay);
    tell_margin(story, cause->margin);
    if (fact->kind == FACT_DEADLOCK && finding->some_timings)
        tell_shared_lock(story, &fact->replay);
    if (!note_lost_state(story) && cause->shows_changes &&
        judgement->nominal->after_dispatch < fact->dispatch)
        note_changes(story, judgement);
    tell_condition(story, cause);
    return finding;
}

static void warn_of_watchdog(const struct run *nominal, struct findings *findings)
{
    const struct timing *timing = &nominal->plan.options.timing;
    uint64_t longest = 0;
    for (unsigned i = 0; i < program_dispatch_count(nominal->plan.program); i++)
        longest = MAX(longest, nominal->dispatch_cycles[i]);
    double microseconds = (double)longest / timing->clock_mhz;
    if (nominal->finished && microseconds > timing->watchdog_us)
        findings_add(
            findings, FINDING_WATCHDOG, SEVERITY_WARNING, NULL,
            "the dispatch does not hang, but it takes %.3g s, and the driver gives up after %.3g s",
            microseconds / 1e6, timing->watchdog_us / 1e6);
}

/* After an error the run goes astray: a hang, wrong bytes and a stray token are then its doing. So
 * is what a wait that takes the wrong token lets happen. */
static bool follows_from(const struct cause *cause, const struct cause *first)
{
    enum fact_kind kind = cause->fact.kind;
    if (cause->showing.only == IN_REPLAY_OF_ANOTHER ||
        (first->fact.kind == FACT_WRONG_TOKEN && cause->fact.wait.taken.sync))
        return true;
    return kind == FACT_TOKEN_LEFT || kind == FACT_WRONG_BYTES || kind == FACT_UNWRITTEN_BYTES ||
           (kind == FACT_UNWRITTEN_READ && first->fact.kind == FACT_DATA_RACE) ||
           (kind == FACT_DEADLOCK &&
            (cause->ruling.some_timings || !first->ruling.some_timings || first->ruling.nominal) &&
            first->showing.kind != FINDING_OUT_OF_BOUNDS);
}

static bool can_lead_to(const struct cause *cause, const struct fact *hang)
{
    return cause->ruling.severity == SEVERITY_ERROR &&
           !finding_kind_is(cause->showing.kind, KIND_SYMPTOM) &&
           cause->fact.dispatch == hang->dispatch && cause->fact.insn <= hang->insn;
}

/* Causes are in the order in which runs met them, so a rare hang can precede its own reason. */
static const struct cause *leading_error(const struct evidence *evidence)
{
    const struct cause *first =
        VEC_FIND(cause, evidence->causes, cause->ruling.severity == SEVERITY_ERROR);
    if (!first || first->fact.kind != FACT_DEADLOCK || first->ruling.nominal ||
        !first->ruling.some_timings)
        return first;
    const struct cause *reason =
        VEC_FIND(cause, evidence->causes, can_lead_to(cause, &first->fact));
    return reason ? reason : first;
}

static void fold_consequences(const struct evidence *evidence, const struct cause *first)
{
    VEC_FOR (cause, evidence->causes)
        if (first && cause != first && cause->ruling.severity <= SEVERITY_WARNING &&
            follows_from(cause, first))
            cause->fact.words->follows = first->fact.words;
}

void explain_judgement(const struct judgement *judgement, struct findings *findings)
{
    VEC_FOR (gap, judgement->nominal->plan.program->gaps)
        findings_add(findings, FINDING_UNMODELLED, SEVERITY_UNDECIDED, gap->origin, "%s",
                     gap->message);
    const struct cause *first = leading_error(&judgement->evidence);
    if (first)
        *VEC_ADD(findings->arena, findings->list) = complete(judgement, first, findings->arena);
    for (enum severity severity = SEVERITY_ERROR; severity <= SEVERITY_NOTE; severity++)
        VEC_FOR (cause, judgement->evidence.causes)
            if (cause != first && cause->ruling.severity == severity)
                *VEC_ADD(findings->arena, findings->list) =
                    complete(judgement, cause, findings->arena);
    fold_consequences(&judgement->evidence, first);
    warn_of_watchdog(judgement->nominal, findings);
}
