/* What a dispatch leaves behind: drains that are not over, and tokens that nobody took. */
#include "sim/check/checker.h"

#include <string.h>

static uint64_t words_due(const struct channel *channel)
{
    uint64_t words = chain_words_left(channel);
    for (unsigned i = 0; i < channel->queued; i++)
        words += channel->queue[i].runs * chain_from(channel, channel->queue[i].bd).words;
    return words;
}

static void find_stragglers(struct checker *checker)
{
    const struct machine *machine = checker->machine;
    checker->stragglers.count = 0;
    VEC_FOR (actor, machine->actors) {
        struct channel *channel = as_channel(*actor);
        if ((*actor)->kind == ACTOR_CHANNEL && channel->tile->kind == TILE_SHIM &&
            !channel->sends && channel_busy(channel) && channel->task.from_sequence &&
            (*actor)->phase != PHASE_STOPPED)
            *VEC_ADD(machine->arena, checker->stragglers) =
                (struct straggler){channel,
                                   channel->task,
                                   (*actor)->words,
                                   words_due(channel),
                                   machine->controller.waits_passed,
                                   machine->controller.actor.steps,
                                   machine->controller.actor.time};
    }
}

static void report_late_data(struct checker *checker, const struct straggler *straggler,
                             const char *event)
{
    struct actor *actor = &straggler->channel->actor;
    bool may = checker->lazy && !checker->drains_driven;
    bool guess =
        rests_on_unknowns(checker, &straggler->task, straggler->waits_passed) ||
        (straggler->channel->far && straggler->channel->far->unknown && !straggler->task.token);
    struct incident *incident = checker_report(
        checker, FINDING_UNFINISHED, guess ? SEVERITY_UNDECIDED : SEVERITY_ERROR, may, actor,
        straggler->task.origin, "%s %s while this drain of %s is still writing to the host", event,
        may || guess ? "can come" : "comes", name_actor(checker, actor));
    if (!incident)
        return;
    struct finding *finding = incident->finding;
    finding->cycle = to_cycles(straggler->time);
    if (straggler->words_due < ENDLESS)
        NOTE(checker, finding, NULL, "%s %s still to arrive then",
             name_count(checker, straggler->words_due, "word"),
             may                         ? "may be"
             : straggler->words_due == 1 ? "is"
                                         : "are");
    if (guess)
        NOTE(checker, finding, NULL,
             "whether that can happen depends on parts of the design that were not given");
    finding->hint = straggler->task.token ? "wait for this task's token"
                                          : "let this task issue a token, and wait for it";
    if (may)
        incident->hold =
            (struct hold){actor->id, CONTROLLER, actor->steps - 1,
                          straggler->controller_steps + !controller_done(checker->machine)};
}

static void report_starved(struct checker *checker, const struct straggler *straggler)
{
    struct channel *channel = straggler->channel;
    if (channel->tap.from_trace || straggler->words_due == 0 || straggler->words_due >= ENDLESS ||
        checker->machine->has_unknowns)
        return;
    checker_report(checker, FINDING_UNFINISHED, SEVERITY_WARNING, false, &channel->actor,
                   straggler->task.origin,
                   "this drain of %s still wants %s when the dispatch ends, and no more can arrive",
                   name_actor(checker, &channel->actor),
                   name_count(checker, straggler->words_due, "word"));
}

static void drive(struct checker *checker, const struct straggler *straggler)
{
    struct actor *actor = &straggler->channel->actor;
    struct machine *machine = checker->machine;
    bool endless = straggler->words_due >= ENDLESS;
    while (channel_busy(straggler->channel) && !(endless && actor->words > straggler->words) &&
           lazy_force(checker->lazy, actor, endless ? 1 : ENDLESS))
        if (machine->controller.dispatch + 1 < machine->options->dispatches)
            machine->irregular = "a drain is still under way when the next dispatch begins";
}

void check_stragglers(struct checker *checker)
{
    VEC_FOR (straggler, checker->stragglers) {
        if (straggler->channel->actor.words > straggler->words)
            report_late_data(checker, straggler, "the end of the dispatch");
        else
            report_starved(checker, straggler);
    }
    checker->stragglers.count = 0;
}

/* Words that can arrive only after the last instruction are late at every timing. */
void check_before_last_write(struct checker *checker)
{
    find_stragglers(checker);
    VEC_FOR (straggler, checker->stragglers) {
        straggler->controller_steps++;
        drive(checker, straggler);
    }
    VEC_FOR (straggler, checker->stragglers)
        if (straggler->channel->actor.words > straggler->words)
            report_late_data(checker, straggler, "the end of the dispatch");
    checker->stragglers.count = 0;
    checker->drains_driven = true;
}

void check_dispatch_end(struct checker *checker)
{
    find_stragglers(checker);
    if (!checker->lazy)
        return;
    VEC_FOR (straggler, checker->stragglers)
        drive(checker, straggler);
    check_stragglers(checker);
    checker->drains_driven = false;
}

/* Whether a task's token comes before the load is a matter of timing, if it can come at all. */
static void check_tokens_at_load(struct checker *checker)
{
    struct machine *machine = checker->machine;
    for (size_t i = 0; i < machine->actors.count; i++) {
        struct actor *actor = machine->actors.items[i];
        if (checker->lazy && actor->kind == ACTOR_CHANNEL &&
            channel_tokens_coming(as_channel(actor)))
            check_cut_off(checker, actor, actor->steps,
                          "a PDI load may come before or after a task's token");
    }
}

void check_pdi_load(struct checker *checker)
{
    find_stragglers(checker);
    VEC_FOR (straggler, checker->stragglers) {
        struct actor *actor = &straggler->channel->actor;
        if (checker->lazy)
            drive(checker, straggler);
        if (checker->lazy ? actor->words > straggler->words : wait_can_end(checker->machine, actor))
            report_late_data(checker, straggler, "a PDI load");
    }
    checker->stragglers.count = 0;
    check_tokens_at_load(checker);
}

static uint64_t tokens_left(const struct channel *channel)
{
    return channel->tokens.count - channel->tokens_taken + channel_tokens_coming(channel);
}

/* The first error that an early return from a wait on this channel can explain. */
static struct incident *consequence(struct checker *checker, const struct channel *channel)
{
    VEC_FOR (incident, checker->incidents) {
        const struct finding *finding = incident->finding;
        bool too_early = finding->kind == FINDING_UNFINISHED || finding->kind == FINDING_BD_REUSE ||
                         finding->kind == FINDING_DROPPED_PUSH;
        bool after_a_wait = channel->first_sync_step < incident->controller_steps;
        bool stale = checker->took_stale_token && finding->dispatch > 0;
        if (finding->severity == SEVERITY_ERROR && too_early && after_a_wait &&
            (finding->actor == channel->actor.id || stale))
            return incident;
    }
    return NULL;
}

static void move_before(struct checker *checker, size_t from, size_t to)
{
    struct incident *items = checker->incidents.items, moved = items[from];
    if (from <= to)
        return;
    memmove(items + to + 1, items + to, (from - to) * sizeof *items);
    items[to] = moved;
}

static void report_wrong_token(struct checker *checker, struct channel *channel,
                               struct incident *effect)
{
    struct incident cause = *effect;
    size_t place = (size_t)(effect - checker->incidents.items);
    const struct origin *wait =
        checker->machine->program->sequence.items[channel->last_sync].origin;
    struct incident *incident = checker_report(
        checker, FINDING_BAD_TOKEN, SEVERITY_ERROR, cause.finding->some_timings, &channel->actor,
        wait, "this wait on %s returns too early: it takes the token of an earlier task",
        name_actor(checker, &channel->actor));
    if (!incident)
        return;
    struct finding *finding = cause.finding = incident->finding;
    *incident = cause;
    NOTE(checker, finding, channel->last_taken.origin,
         "a wait takes the channel's oldest token, which comes from the task started here%s",
         channel->last_taken.dispatch < finding->dispatch ? ", in an earlier dispatch" : "");
    NOTE(checker, finding, NULL, "the channel's tasks issue %s more than the waits take",
         name_count(checker, tokens_left(channel), "token"));
    finding->hint =
        "wait once for each task that issues a token, or issue a token from the last task alone";
    move_before(checker, (size_t)(incident - checker->incidents.items), place);
}

void check_tokens_left(struct checker *checker)
{
    VEC_FOR (actor, checker->machine->actors) {
        struct channel *channel = as_channel(*actor);
        if ((*actor)->kind != ACTOR_CHANNEL || !channel->awaited || !tokens_left(channel))
            continue;
        struct incident *effect = consequence(checker, channel);
        const struct token *token = token_oldest(channel);
        if (effect)
            report_wrong_token(checker, channel, effect);
        else if (token)
            checker_report(
                checker, FINDING_BAD_TOKEN, SEVERITY_WARNING, false, *actor, token->task.origin,
                "%s of %s %s never taken, so a wait in the next dispatch would return too early",
                name_count(checker, tokens_left(channel), "token"), name_actor(checker, *actor),
                tokens_left(channel) == 1 ? "is" : "are");
    }
}
