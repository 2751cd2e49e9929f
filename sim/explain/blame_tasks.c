/* Deadlocks at a channel that lacks a task or a route, counted in objects or elements. */
#include "sim/explain/blame.h"
#include "sim/prove/dataflow/objects.h"

#include <inttypes.h>

struct count_unit {
    uint64_t bytes;
    const char *noun;
};

/* The largest in which both amounts are whole. `partner` is the stream's other end, or NULL. */
static struct count_unit unit_for(const struct story *story, const struct channel *channel,
                                  const struct actor *partner, uint64_t words, uint64_t other_words)
{
    const struct program *program = story->machine->program;
    uint64_t object =
        partner && partner->kind == ACTOR_CHANNEL && !as_channel(partner)->task.from_sequence
            ? object_words(story->machine, as_channel(partner))
            : 0;
    if (object && words % object == 0 && other_words % object == 0)
        return (struct count_unit){4 * object, "object"};
    int arg = channel->transfer ? channel->transfer->arg : -1;
    const struct host_buffer *buffer =
        arg >= 0 && (size_t)arg < program->args.count ? &program->args.items[arg] : NULL;
    uint64_t bytes = buffer && !buffer->is_untyped ? buffer->element.bytes : 0;
    return bytes && 4 * words % bytes == 0 && 4 * other_words % bytes == 0
               ? (struct count_unit){bytes, "element"}
               : (struct count_unit){4, "word"};
}

static const char *amount(const struct story *story, struct count_unit unit, uint64_t words)
{
    return name_count(story, 4 * words / unit.bytes, unit.noun);
}

const char *blame_endless_chain(const struct story *story, const struct channel *channel)
{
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

const char *count_awaited(const struct story *story, const struct channel *channel)
{
    const struct task *task = &channel->task;
    uint64_t left = chain_words_left(channel), moved = channel->actor.words - task->words_before;
    story->finding->balance.have = channel->actor.words;
    story->finding->balance.need = channel->actor.words + left;
    const struct actor *partner = story->detail->deadlock->links.items[1].next;
    struct count_unit unit =
        unit_for(story, channel, partner, moved ? moved : task->words_before, left);
    const struct insn *ahead =
        insn_last_write(&story->machine->program->sequence, task->from_sequence ? task->insn : 0,
                        channel_address(story->machine, channel, REG_QUEUE));
    if (!moved) {
        if (ahead && task->words_before)
            NOTE(story, ahead->origin, "the channel stops after this task, having moved %s",
                 amount(story, unit, task->words_before));
        return NULL;
    }
    const char *text = TEXT(story, "this transfer has %s%s, and only %" PRIu64 " can ever %s",
                            amount(story, unit, moved + left),
                            task->runs > 1 ? TEXT(story, " in %u runs", task->runs) : "",
                            4 * moved / unit.bytes, channel->sends ? "leave" : "arrive");
    const struct origin *origin = channel->transfer ? channel->transfer->origin : task->origin;
    if (origin == story->finding->origin)
        return text;
    NOTE(story, origin, "%s", text);
    return NULL;
}

static const char *blame_spent_channel(const struct story *story, const struct channel *channel)
{
    const struct actor *partner = last_waiter(story->detail->deadlock);
    uint64_t words = channel->actor.words - channel->headers;
    struct count_unit unit = unit_for(story, channel, partner, words, 0);
    const struct transfer *part =
        partner && partner->phase == PHASE_MOVE ? actor_transfer(partner) : NULL;
    if (channel->transfer && channel->transfer->origin != story->finding->origin)
        NOTE(story, channel->transfer->origin, "the last transfer of %s is here",
             name_briefly(story, &channel->actor));
    if (part && partner->left < part->length && !as_channel(partner)->task.from_sequence) {
        uint64_t object = object_words(story->machine, as_channel(partner));
        if (object && words % object)
            NOTE(story, part->origin,
                 "that ends inside an object of %s, and only whole ones move on",
                 amount(story, unit, object));
    }
    return TEXT(story,
                channel->sends ? "%s has nothing more to send after %s"
                               : "%s has no task left to take the data after %s",
                name_briefly(story, &channel->actor), amount(story, unit, words));
}

static void note_loose_end(const struct story *story, const struct channel *channel)
{
    const struct origin *origin = channel ? loose_end_origin(story->machine, channel) : NULL;
    if (origin && origin != story->finding->origin)
        NOTE(story, origin,
             channel->tasks_begun ? "%s is started, but has no flow"
                                  : "%s has a flow, but is never started",
             name_actor(story, &channel->actor));
}

static void note_loose_ends(const struct story *story)
{
    const struct deadlock *deadlock = story->detail->deadlock;
    note_loose_end(story, deadlock->channel);
    note_loose_end(story, deadlock->loose_end);
    if (deadlock->loose_end)
        story->finding->hint = deadlock->loose_end->sends == deadlock->channel->sends
                                   ? "let the flow and the DMA name the same channel"
                                   : "join the two with a flow";
}

const char *blame_unrouted(const struct story *story, const struct actor *actor)
{
    const struct channel *channel = story->detail->deadlock->channel;
    note_loose_ends(story);
    if (channel && channel->sends && channel->tile->kind == TILE_SHIM && !story->finding->hint &&
        channel->transfer->has_header)
        story->finding->hint =
            "if these are control packets, --set compile.control_overlay=true adds their routes";
    return TEXT(story, actor->in ? "no route leads to %s" : "%s has no route",
                name_briefly(story, actor));
}

const char *blame_idle_channel(const struct story *story, const struct channel *channel)
{
    const struct deadlock *deadlock = story->detail->deadlock;
    const char *name = name_briefly(story, &channel->actor);
    switch (deadlock->cause) {
    case CAUSE_LOST_PUSH:
        return TEXT(story, "%s has lost a push", name);
    case CAUSE_STARTED_LATER:
        if (story->finding->origin != deadlock->later->origin)
            NOTE(story, deadlock->later->origin, "that task is started here");
        story->finding->hint = "start that task before the wait";
        return TEXT(story, "a task of %s is started only after the wait that needs it", name);
    case CAUSE_RESET:
        story->finding->hint =
            "a reset empties the queue: push the channel's first BD again after it";
        return TEXT(story, "%s was reset and never started again", name);
    case CAUSE_NEVER_STARTED:
        note_loose_ends(story);
        return TEXT(story, "nothing starts %s", name);
    case CAUSE_OPEN_PACKET:
        note_bd(story, channel);
        story->finding->hint = "let the last BD send TLAST: until then an arbiter keeps its "
                               "grant, and a receiver that finishes on TLAST waits";
        return TEXT(story, "the last packet of %s never ends, as its BD suppresses TLAST", name);
    default:
        return blame_spent_channel(story, channel);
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
