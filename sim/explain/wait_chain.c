/* A sentence for each link of a wait chain. */
#include "sim/explain/blame.h"

static const char *describe_lock_wait(const struct story *story, const struct chain_link *link)
{
    const struct lock *lock = link->wait.lock;
    const struct named_lock *named = image_lock(story->machine->image, lock->id);
    int value = link->wait.op.value;
    if (link->actor->kind == ACTOR_FAR_END)
        return "waits for its next block to be allowed";
    if (link->wait.op.kind == LOCK_TAKE_EQUAL)
        return TEXT(story, "waits for %s to be %d; it is %d", name_lock(story, lock->id), value,
                    lock->value);
    if (!named || !named->fifo || named->counts == COUNTS_UNKNOWN)
        return TEXT(story, "waits to take %d from %s, which holds %d", value,
                    name_lock(story, lock->id), lock->value);
    const char *noun = named->counts == COUNTS_FREE_OBJECTS ? "free slot" : "object";
    if (value == 1)
        return TEXT(story, "waits for %s %s of @%s",
                    named->counts == COUNTS_FREE_OBJECTS ? "a" : "an", noun, named->fifo);
    return TEXT(story, "waits for %s of @%s, and there are %d",
                name_count(story, (uint64_t)value, noun), named->fifo, lock->value);
}

static const char *describe_data_wait(const struct story *story, const struct chain_link *link)
{
    const struct actor *actor = link->actor;
    const char *from = link->next ? name_actor(story, link->next) : NULL;
    if (from && tap_level(actor->in))
        return TEXT(story, "shares a broadcast with %s, which is full", from);
    if (link->wait.arbiter && from)
        return TEXT(story, "waits for data that is stuck behind a packet for or from %s", from);
    const char *source = from ? TEXT(story, " from %s", from) : "";
    const struct transfer *transfer =
        actor->kind == ACTOR_CHANNEL && !as_channel(link->actor)->awaits_header
            ? as_channel(link->actor)->transfer
            : NULL;
    if (transfer && actor->left < transfer->length && !as_channel(link->actor)->task.from_sequence)
        return TEXT(story, "has %u of the %u words that fill its buffer, and waits for the rest%s",
                    transfer->length - (uint32_t)actor->left, transfer->length, source);
    return TEXT(story, "waits for data%s", source);
}

static const char *describe_idle(const struct story *story, const struct actor *actor)
{
    if (actor->kind != ACTOR_CHANNEL)
        return "is not running";
    const struct channel *channel = as_channel(actor);
    if (!channel->tasks_begun)
        return "has been given no task";
    if (channel_was_killed(channel))
        return "lost its task to a reset";
    return TEXT(story, "has %s all %s of its %s", channel->sends ? "sent" : "taken",
                name_count(story, actor->words - channel->headers, "word"),
                name_count(story, channel->tasks_begun, "task"));
}

static const char *describe_wait(const struct story *story, const struct chain_link *link)
{
    const struct wait *wait = &link->wait;
    const char *next = link->next ? name_actor(story, link->next) : NULL;
    switch (wait->reason) {
    case WAIT_LOCK:
        return describe_lock_wait(story, link);
    case WAIT_DATA:
        return describe_data_wait(story, link);
    case WAIT_ROOM:
        return next ? TEXT(story, "cannot send: %s takes no more", next) : "cannot send";
    case WAIT_ARBITER:
        return next ? TEXT(story, "waits for an arbiter, held by a packet that waits for %s", next)
                    : "waits for an arbiter";
    case WAIT_TOKEN:
        return wait->channel ? TEXT(story, "waits for a token from %s",
                                    name_actor(story, &wait->channel->actor))
                             : "waits for tokens";
    case WAIT_POLL:
        return wait->channel
                   ? TEXT(story, "polls the status of %s", name_actor(story, &wait->channel->actor))
                   : "polls a register";
    case WAIT_TOKEN_FIFO:
        return "cannot issue its token: its token FIFO is full";
    case WAIT_TASK:
        return describe_idle(story, link->actor);
    case WAIT_HOLD:
        return "is paused";
    default:
        return link->actor->kind == ACTOR_CHANNEL ? "has stopped with an error" : "has ended";
    }
}

struct wait_link wait_chain_describe(const struct story *story, const struct chain_link *link)
{
    const char *message =
        TEXT(story, "%s %s", name_actor(story, link->actor), describe_wait(story, link));
    const struct core_action *action =
        actor_core(link->actor) ? as_processor(link->actor)->action : NULL;
    if (action && action->pc && !as_processor(link->actor)->source->code)
        message = TEXT(story, "%s, at 0x%04X of its code", message, action->pc);
    bool has_lock = link->wait.lock && link->actor->kind != ACTOR_FAR_END;
    return (struct wait_link){link->actor->id, has_lock ? link->wait.lock->id : NO_LOCK, message,
                              origin_of_actor(story->machine, link->actor), false};
}

/* A static channel that waits for its input is a piece of pipe: the next link says more. */
static bool only_passes_on(const struct story *story, const struct chain_link *link)
{
    if (link->actor->kind != ACTOR_CHANNEL || as_channel(link->actor)->task.from_sequence)
        return link->actor->kind == ACTOR_CONTROLLER;
    const struct channel *channel = as_channel(link->actor);
    if (link->wait.lock) {
        const struct named_lock *named = image_lock(story->machine->image, link->wait.lock->id);
        return channel->sends && named && named->fifo;
    }
    return link->wait.reason == WAIT_DATA && !link->wait.arbiter && !channel->awaits_header &&
           !tap_level(&channel->tap) && link->actor->left == channel->transfer->length;
}

void wait_chain_attach(const struct story *story, const struct deadlock *chain)
{
    enum { SHOWN_AT_END = 6 }; /* a column's worth: the cause is at the end */
    VEC_FOR (link, chain->links)
        *VEC_ADD(story->arena, story->finding->chain) = wait_chain_describe(story, link);
    size_t count = chain->links.count, shown = 1;
    for (size_t i = count - 1; i-- > 0;) {
        bool minor =
            i != 1 && (shown >= SHOWN_AT_END || only_passes_on(story, &chain->links.items[i]));
        story->finding->chain.items[i].minor = minor;
        shown += !minor;
    }
    story->finding->chain.items[0].minor = true; /* the finding's own message says it */
}
