/* Deadlocks at a channel whose tasks have run out, with the arithmetic in words and objects. */
#include "sim/explain/blame.h"

#include <inttypes.h>

const char *blame_endless_chain(const struct story *story, const struct channel *channel)
{
    NOTE(story, channel->task.origin, "the task started here loops for ever");
    if (channel->task.bd_origin && channel->task.bd_origin != channel->task.origin)
        NOTE(story, channel->task.bd_origin, "its chain begins with this BD");
    if (channel->queued)
        NOTE(story, channel->queue[0].origin, "the task started here waits behind it");
    story->finding->hint = channel->queued
                               ? "end the chain, or reset the channel before giving it another task"
                               : "end the chain, and let a repeat count run it again";
    return TEXT(story, "%s runs a chain of BDs that has no end",
                name_briefly(story, &channel->actor));
}

void count_awaited_words(const struct story *story, const struct channel *channel)
{
    uint64_t left = chain_words_left(channel),
             moved = channel->actor.words - channel->task.words_before;
    const struct task *task = &channel->task;
    uint64_t run = chain_from(channel, task->bd).words;
    const char *runs =
        task->runs > 1 ? TEXT(story, " (%u runs of %" PRIu64 ")", task->runs, run) : "";
    NOTE(story, task->origin, "the %s started here %s %s%s; %s can ever %s",
         channel->tile->kind != TILE_SHIM ? "task"
         : channel->sends                 ? "fill"
                                          : "drain",
         channel->sends ? "has" : "wants", name_count(story, moved + left, "word"), runs,
         moved ? TEXT(story, "only %" PRIu64, moved) : "none", channel->sends ? "leave" : "arrive");
    if (task->bd_origin && task->bd_origin != task->origin && moved)
        NOTE(story, task->bd_origin,
             task->runs > 1 && moved == run
                 ? "its BD is run %u times; a size that the repeat count covers must not "
                   "be in the length too"
                 : "its length comes from here",
             task->runs);
    if (!moved)
        note_earlier_task(story, channel);
    note_odd_task(story, channel);
    story->finding->balance.have = channel->actor.words;
    story->finding->balance.need = channel->actor.words + left;
}

static void count_objects(const struct story *story, const struct channel *channel)
{
    const struct actor *partner = last_waiter(story->detail->deadlock);
    uint64_t words = channel->actor.words - channel->headers;
    const struct transfer *object =
        partner && partner->kind == ACTOR_CHANNEL && partner->phase == PHASE_MOVE
            ? as_channel(partner)->transfer
            : NULL;
    uint64_t size = object && !as_channel(partner)->task.from_sequence ? object->pattern.length : 0;
    const struct named_buffer *buffer =
        size ? image_buffer_at(story->machine->image, actor_tile(partner->id),
                               (uint32_t)(object->pattern.base * 4 %
                                          MAX(as_channel(partner)->tile->spec->memory_bytes, 1)))
             : NULL;
    if (buffer && buffer->fifo) /* a join or distribute has a BD for each part */
        size = MAX(size, buffer->bytes / 4);
    const char *objects = "";
    if (size && words % size)
        objects = TEXT(story,
                       ", which is %s of %" PRIu64 " words and %" PRIu64
                       " words of another; only whole objects move on",
                       name_count(story, words / size, "object"), size, words % size);
    else if (size)
        objects = TEXT(story, ", which is %s", name_count(story, words / size, "object"));
    NOTE(story, channel->task.origin, "the last task of %s is started here; in all it %s %s%s",
         name_briefly(story, &channel->actor), channel->sends ? "sends" : "takes",
         name_count(story, words, "word"), objects);
    const struct transfer *last = channel->transfer;
    if (last && last->origin && last->origin != channel->task.origin)
        NOTE(story, last->origin,
             last->iterates && channel->task.runs == 1
                 ? "its BD iterates, but the task has no repeat count, so it runs only once"
             : channel->task.from_sequence ? "the length of that task comes from here"
                                           : "its chain ends with this BD");
    if (size && words % size && object->origin)
        NOTE(story, object->origin, "the size of an object comes from here");
}

const char *blame_idle_channel(const struct story *story, const struct channel *channel)
{
    const struct deadlock *deadlock = story->detail->deadlock;
    const char *name = name_briefly(story, &channel->actor);
    switch (deadlock->cause) {
    case CAUSE_LOST_PUSH:
        return TEXT(story, "%s has lost a push", name);
    case CAUSE_STARTED_LATER:
        NOTE(story, deadlock->later->origin, "that task is started here");
        note_odd_task(story, channel);
        story->finding->hint = "start that task before the wait";
        return TEXT(story, "it needs a task of %s that is started only after it", name);
    case CAUSE_RESET:
        NOTE(story, channel->killed_at,
             "this empties the channel's queue, and only a new push starts it again");
        story->finding->hint = "push the channel's first BD again after the reset";
        return TEXT(story, "%s was reset and never started again", name);
    case CAUSE_NEVER_STARTED:
        note_loose_ends(story, channel, deadlock->loose_end);
        return TEXT(story, "nothing starts %s", name);
    case CAUSE_OPEN_PACKET:
        NOTE(story, channel->transfer->origin,
             "this BD suppresses TLAST, and nothing is sent after it");
        note_bd(story, channel);
        story->finding->hint = "let the last BD send TLAST: until then an arbiter keeps its "
                               "grant, and a receiver that finishes on TLAST waits";
        return TEXT(story, "the last packet of %s never ends", name);
    default:
        count_objects(story, channel);
        note_odd_task(story, channel);
        return TEXT(story,
                    channel->sends ? "%s has nothing more to send"
                                   : "%s has no task left to take the data",
                    name);
    }
}

const char *blame_unrouted_token(const struct story *story, const struct channel *channel)
{
    const struct token *token = token_oldest(channel);
    NOTE(story, token->task.origin,
         "the task started here is over, but no packet flow with id %u leads from the "
         "control port of tile %u,%u to South 0 of a shim",
         token->packet_id, channel->tile->at.col, channel->tile->at.row);
    story->finding->hint =
        "add that packet flow, keeping its header; only shim tiles get one by default";
    return "its token has no route to the controller";
}
