/* Deadlocks at a channel whose tasks have run out, with the arithmetic in words and objects. */
#include "sim/check/diagnosis.h"

#include <inttypes.h>

void blame_endless_chain(struct diagnosis *diagnosis, const struct channel *channel)
{
    diagnosis->cause = TEXT(diagnosis->checker, "%s runs a chain of BDs that has no end",
                            name_briefly(diagnosis->checker, &channel->actor));
    SAY(diagnosis, channel->task.origin, "the task started here loops for ever");
    if (channel->task.bd_origin && channel->task.bd_origin != channel->task.origin)
        SAY(diagnosis, channel->task.bd_origin, "its chain begins with this BD");
    if (channel->queued)
        SAY(diagnosis, channel->queue[0].origin, "the task started here waits behind it");
    diagnosis->draft->hint =
        channel->queued ? "end the chain, or reset the channel before giving it another task"
                        : "end the chain, and let a repeat count run it again";
}

void count_awaited_words(struct diagnosis *diagnosis, struct channel *channel)
{
    uint64_t left = chain_words_left(channel),
             moved = channel->actor.words - channel->task.words_before;
    if (!channel_busy(channel) || channel->actor.phase == PHASE_STOPPED)
        return;
    if (left == ENDLESS) {
        blame_endless_chain(diagnosis, channel);
        return;
    }
    const struct task *task = &channel->task;
    uint64_t run = chain_from(channel, task->bd).words;
    const char *runs = task->runs > 1
                           ? TEXT(diagnosis->checker, " (%u runs of %" PRIu64 ")", task->runs, run)
                           : "";
    SAY(diagnosis, task->origin, "the %s started here %s %s%s; %s can ever %s",
        channel->tile->kind != TILE_SHIM ? "task"
        : channel->sends                 ? "fill"
                                         : "drain",
        channel->sends ? "has" : "wants", name_count(diagnosis->checker, moved + left, "word"),
        runs, moved ? TEXT(diagnosis->checker, "only %" PRIu64, moved) : "none",
        channel->sends ? "leave" : "arrive");
    if (task->bd_origin && task->bd_origin != task->origin && moved)
        SAY(diagnosis, task->bd_origin,
            task->runs > 1 && moved == run
                ? "its BD is run %u times; a size that the repeat count covers must not "
                  "be in the length too"
                : "its length comes from here",
            task->runs);
    if (!moved)
        lead_to_earlier_task(diagnosis->checker, diagnosis->draft, channel);
    lead_to_odd_task(diagnosis->checker, diagnosis->draft, channel);
    /* Asking for less is a mend only where the sequence itself supplies too little. */
    struct actor *last = diagnosis->chain.links.items[diagnosis->chain.links.count - 1].actor;
    bool runs_dry = last->kind == ACTOR_FAR_END ||
                    (last->kind == ACTOR_CHANNEL && as_channel(last)->task.from_sequence);
    if (!task->from_sequence || !moved || diagnosis->chain.is_cycle || !runs_dry)
        return;
    if (task->runs > 1 && run && moved % run == 0)
        mend(diagnosis, (struct mend){.kind = MEND_REPEAT,
                                      .actor = channel->actor.id,
                                      .insn = task->insn,
                                      .value = moved / run});
    else if (task->runs == 1 && !channel->sends)
        mend(diagnosis, (struct mend){.kind = MEND_LENGTH,
                                      .actor = channel->actor.id,
                                      .insn = task->insn,
                                      .value = moved});
}

static void count_objects(struct diagnosis *diagnosis, const struct channel *channel)
{
    const struct wait_chain *chain = &diagnosis->chain;
    struct actor *partner =
        chain->links.count > 1 ? chain->links.items[chain->links.count - 2].actor : NULL;
    uint64_t words = channel->actor.words - channel->headers;
    const struct transfer *object =
        partner && partner->kind == ACTOR_CHANNEL && partner->phase == PHASE_MOVE
            ? as_channel(partner)->transfer
            : NULL;
    uint64_t size = object && !as_channel(partner)->task.from_sequence ? object->pattern.length : 0;
    const struct named_buffer *buffer =
        size ? image_buffer_at(diagnosis->checker->machine->image, actor_tile(partner->id),
                               (uint32_t)(object->pattern.base * 4 % MEM_WINDOW_BYTES))
             : NULL;
    if (buffer && buffer->fifo) /* a join or distribute has a BD for each part */
        size = MAX(size, buffer->bytes / 4);
    const char *objects = "";
    if (size && words % size)
        objects = TEXT(diagnosis->checker,
                       ", which is %s of %" PRIu64 " words and %" PRIu64
                       " words of another; only whole objects move on",
                       name_count(diagnosis->checker, words / size, "object"), size, words % size);
    else if (size)
        objects = TEXT(diagnosis->checker, ", which is %s",
                       name_count(diagnosis->checker, words / size, "object"));
    SAY(diagnosis, channel->task.origin, "the last task of %s is started here; in all it %s %s%s",
        name_briefly(diagnosis->checker, &channel->actor), channel->sends ? "sends" : "takes",
        name_count(diagnosis->checker, words, "word"), objects);
    const struct transfer *last = channel->transfer;
    if (last && last->origin && last->origin != channel->task.origin)
        SAY(diagnosis, last->origin,
            last->iterates && channel->task.runs == 1
                ? "its BD iterates, but the task has no repeat count, so it runs only once"
            : channel->task.from_sequence ? "the length of that task comes from here"
                                          : "its chain ends with this BD");
    if (size && words % size && object->origin)
        SAY(diagnosis, object->origin, "the size of an object comes from here");
    if (channel->task.from_sequence)
        mend(diagnosis,
             (struct mend){.kind = channel->task.runs > 1 || (last && last->iterates) ? MEND_REPEAT
                                                                                      : MEND_LENGTH,
                           .actor = channel->actor.id,
                           .insn = channel->task.insn});
}

static bool end_is_awaited(const struct diagnosis *diagnosis)
{
    const struct wait_chain *chain = &diagnosis->chain;
    const struct actor *receiver =
        chain->links.count > 1 ? chain->links.items[chain->links.count - 2].actor : NULL;
    VEC_FOR (net, diagnosis->checker->machine->nets)
        if ((*net)->arbiter && (*net)->arbiter->waiting.count)
            return true;
    return receiver && receiver->in && receiver->in->ends_at_last;
}

void blame_idle_channel(struct diagnosis *diagnosis, struct channel *channel)
{
    struct checker *checker = diagnosis->checker;
    const struct machine *machine = checker->machine;
    const char *name = name_briefly(checker, &channel->actor);
    const struct insn *push = later_write(
        machine, address_of(machine, channel->tile->at,
                            (struct reg){REG_QUEUE, channel->sends, channel->number, 0}));
    if (channel->overflowed) {
        diagnosis->cause = TEXT(checker, "%s has lost a push", name);
    } else if (push) {
        diagnosis->cause =
            TEXT(checker, "it needs a task of %s that is started only after it", name);
        SAY(diagnosis, push->origin, "that task is started here");
        lead_to_odd_task(checker, diagnosis->draft, channel);
        diagnosis->draft->hint = "start that task before the wait";
    } else if (channel_was_killed(channel)) {
        diagnosis->cause = TEXT(checker, "%s was reset and never started again", name);
        SAY(diagnosis, channel->killed_at,
            "this empties the channel's queue, and only a new push starts it again");
        diagnosis->draft->hint = "push the channel's first BD again after the reset";
    } else if (!channel->tasks_begun) {
        diagnosis->cause = TEXT(checker, "nothing starts %s", name);
        lead_to_loose_ends(checker, diagnosis->draft, channel);
        diagnosis->is_guess =
            channel->tile->kind == TILE_CORE && processor_unknown_near(machine, channel->tile->at);
    } else if (channel->sends && packet_is_open(&channel->net) && end_is_awaited(diagnosis)) {
        diagnosis->cause = TEXT(checker, "the last packet of %s never ends", name);
        SAY(diagnosis, channel->transfer->origin,
            "this BD suppresses TLAST, and nothing is sent after it");
        lead_to_bd(checker, diagnosis->draft, channel);
        diagnosis->draft->hint = "let the last BD send TLAST: until then an arbiter keeps its "
                                 "grant, and a receiver that finishes on TLAST waits";
    } else {
        diagnosis->cause = TEXT(checker,
                                channel->sends ? "%s has nothing more to send"
                                               : "%s has no task left to take the data",
                                name);
        count_objects(diagnosis, channel);
        /* Making up for it in the last task would end the hang, and give wrong results. */
        if (lead_to_odd_task(checker, diagnosis->draft, channel))
            diagnosis->draft->mends.count = 0;
    }
}

void blame_missing_token(struct diagnosis *diagnosis, struct channel *channel)
{
    struct checker *checker = diagnosis->checker;
    const struct token *token = channel ? token_oldest(channel) : NULL;
    if (token) {
        diagnosis->cause = "its token has no route to the controller";
        SAY(diagnosis, token->task.origin,
            "the task started here is over, but no packet flow with id %u leads from the "
            "control port of tile %u,%u to South 0 of a shim",
            token->packet_id, channel->tile->at.col, channel->tile->at.row);
        diagnosis->draft->hint =
            "add that packet flow, keeping its header; only shim tiles get one by default";
        return;
    }
    if (channel && (channel->overflowed || channel_was_killed(channel))) {
        blame_idle_channel(diagnosis, channel);
        return;
    }
    diagnosis->cause = "no token is coming";
    if (checker->machine->gaps.count || checker->machine->program->gaps.count)
        return;
    struct incident *incident = checker_report(
        checker, FINDING_BAD_TOKEN, SEVERITY_ERROR, false, channel ? &channel->actor : NULL,
        controller_insn(checker->machine)->origin, "this wait has no token coming: %s",
        !channel ? "the tasks started so far issue too few, or the device has no such channel"
        : channel->tokens_asked
            ? TEXT(checker, "earlier waits have taken the %s of %s",
                   name_count(checker, channel->tokens_asked, "token"),
                   name_actor(checker, &channel->actor))
            : TEXT(checker, "no task of %s issues one", name_actor(checker, &channel->actor)));
    if (incident && channel && channel->tasks_begun && !channel->task.token)
        NOTE(checker, incident->finding, channel->task.origin,
             "the task started here issues no token");
    if (!incident)
        return;
    if (!channel || !channel->tokens_asked)
        lead_to_untaken_token(checker, incident->finding);
    incident->finding->hint = "each wait needs one earlier task on its channel that issues a token";
}
