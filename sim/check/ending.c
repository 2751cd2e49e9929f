/* What a dispatch leaves behind: drains that are not over, and tokens that nobody took. */
#include "sim/check/leads.h"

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
    suspect_wait(incident, straggler->channel, &straggler->task);
    if (straggler->words_due < ENDLESS)
        NOTE(checker, finding, NULL, "%s %s still to arrive then",
             name_count(checker, straggler->words_due, "word"),
             may                         ? "may be"
             : straggler->words_due == 1 ? "is"
                                         : "are");
    lead_to_ending(checker, finding, &straggler->task);
    if (guess)
        note_unknowns(checker, finding);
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
