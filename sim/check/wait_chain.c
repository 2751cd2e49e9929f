#include "sim/check/wait_chain.h"

/* Who feeds a lock in the ordinary course of things, even if it has stopped for good. */
static struct actor *usual_feeder(struct machine *machine, const struct lock *lock,
                                  const struct actor *waiter)
{
    if (lock->feeder && lock->feeder != waiter)
        return lock->feeder;
    VEC_FOR (actor, machine->actors) {
        const struct channel *channel = as_channel(*actor);
        if (*actor != waiter && (*actor)->kind == ACTOR_CORE && as_processor(*actor)->core &&
            core_ever_releases(as_processor(*actor)->core, lock->id))
            return *actor;
        if (*actor != waiter && (*actor)->kind == ACTOR_CHANNEL && channel->tasks_begun &&
            chain_releases(machine, channel, chain_from(channel, channel->task.bd).bds, lock))
            return *actor;
    }
    return NULL;
}

static size_t find(const struct wait_chain *chain, const struct actor *actor)
{
    size_t i = 0;
    while (i < chain->links.count && chain->links.items[i].actor != actor)
        i++;
    return i;
}

static struct actor *choose_next(struct machine *machine, const struct wait_chain *chain,
                                 const struct link *link)
{
    const struct wait *wait = &link->wait;
    struct actor *chosen = NULL;
    for (unsigned i = wait->helper_count; i-- > 0;) {
        struct actor *helper = wait->helpers[i].actor;
        bool is_new = find(chain, helper) == chain->links.count;
        if (helper->kind != ACTOR_CONTROL_PORT && (!chosen || is_new))
            chosen = helper;
    }
    if (wait->lock && wait->op.kind == LOCK_TAKE_EQUAL && wait->lock->value > wait->op.value)
        return NULL;
    if (wait->reason == WAIT_TOKEN_FIFO)
        return &machine->controller.actor;
    return chosen || !wait->lock ? chosen : usual_feeder(machine, wait->lock, link->actor);
}

struct wait_chain wait_chain_follow(struct checker *checker)
{
    struct machine *machine = checker->machine;
    struct wait_chain chain = {0};
    for (struct actor *actor = &machine->controller.actor; actor;) {
        chain.cycle_start = find(&chain, actor);
        chain.is_cycle = chain.cycle_start < chain.links.count;
        if (chain.is_cycle)
            break;
        struct link *link = VEC_ADD(machine->arena, chain.links);
        link->actor = actor;
        wait_of(machine, actor, 1, &link->wait);
        actor = link->next = choose_next(machine, &chain, link);
    }
    return chain;
}

static const char *describe_lock_wait(struct checker *checker, const struct link *link)
{
    const struct lock *lock = link->wait.lock;
    const struct named_lock *named = image_lock(checker->machine->image, lock->id);
    int value = link->wait.op.value;
    if (link->actor->kind == ACTOR_FAR_END)
        return "waits for its next block to be allowed";
    if (link->wait.op.kind == LOCK_TAKE_EQUAL)
        return TEXT(checker, "waits for %s to be %d; it is %d", name_lock(checker, lock), value,
                    lock->value);
    if (!named || !named->fifo || named->counts == COUNTS_UNKNOWN)
        return TEXT(checker, "waits to take %d from %s, which holds %d", value,
                    name_lock(checker, lock), lock->value);
    const char *noun = named->counts == COUNTS_FREE_OBJECTS ? "free slot" : "object";
    if (value == 1)
        return TEXT(checker, "waits for %s %s of @%s",
                    named->counts == COUNTS_FREE_OBJECTS ? "a" : "an", noun, named->fifo);
    return TEXT(checker, "waits for %s of @%s, and there are %d",
                name_count(checker, (uint64_t)value, noun), named->fifo, lock->value);
}

static const char *describe_data_wait(struct checker *checker, const struct link *link)
{
    const struct actor *actor = link->actor;
    const char *from = link->next ? name_actor(checker, link->next) : NULL;
    if (from && tap_level(actor->in))
        return TEXT(checker, "shares a broadcast with %s, which is full", from);
    if (link->wait.arbiter && from)
        return TEXT(checker, "waits for data that is stuck behind a packet for or from %s", from);
    const char *source = from ? TEXT(checker, " from %s", from) : "";
    const struct transfer *transfer =
        actor->kind == ACTOR_CHANNEL && !as_channel(link->actor)->awaits_header
            ? as_channel(link->actor)->transfer
            : NULL;
    if (transfer && actor->left < transfer->length && !as_channel(link->actor)->task.from_sequence)
        return TEXT(checker,
                    "has %u of the %u words that fill its buffer, and waits for the rest%s",
                    transfer->length - (uint32_t)actor->left, transfer->length, source);
    return TEXT(checker, "waits for data%s", source);
}

static const char *describe_idle(struct checker *checker, struct actor *actor)
{
    if (actor->kind != ACTOR_CHANNEL)
        return "is not running";
    const struct channel *channel = as_channel(actor);
    if (!channel->tasks_begun)
        return "has been given no task";
    if (channel_was_killed(channel))
        return "lost its task to a reset";
    return TEXT(checker, "has %s all %s of its %s", channel->sends ? "sent" : "taken",
                name_count(checker, actor->words - channel->headers, "word"),
                name_count(checker, channel->tasks_begun, "task"));
}

static const char *describe_wait(struct checker *checker, const struct link *link)
{
    const struct wait *wait = &link->wait;
    const char *next = link->next ? name_actor(checker, link->next) : NULL;
    switch (wait->reason) {
    case WAIT_LOCK:
        return describe_lock_wait(checker, link);
    case WAIT_DATA:
        return describe_data_wait(checker, link);
    case WAIT_ROOM:
        return next ? TEXT(checker, "cannot send: %s takes no more", next) : "cannot send";
    case WAIT_ARBITER:
        return next
                   ? TEXT(checker, "waits for an arbiter, held by a packet that waits for %s", next)
                   : "waits for an arbiter";
    case WAIT_TOKEN:
        return wait->channel ? TEXT(checker, "waits for a token from %s",
                                    name_actor(checker, &wait->channel->actor))
                             : "waits for tokens";
    case WAIT_POLL:
        return wait->channel ? TEXT(checker, "polls the status of %s",
                                    name_actor(checker, &wait->channel->actor))
                             : "polls a register";
    case WAIT_TOKEN_FIFO:
        return "cannot issue its token: its token FIFO is full";
    case WAIT_TASK:
        return describe_idle(checker, link->actor);
    case WAIT_HOLD:
        return "is paused";
    default:
        return link->actor->kind == ACTOR_CHANNEL ? "has stopped with an error" : "has ended";
    }
}

struct wait_link wait_chain_describe(struct checker *checker, const struct link *link)
{
    const char *message =
        TEXT(checker, "%s %s", name_actor(checker, link->actor), describe_wait(checker, link));
    bool has_lock = link->wait.lock && link->actor->kind != ACTOR_FAR_END;
    return (struct wait_link){link->actor->id, has_lock ? link->wait.lock->id : NO_LOCK, message,
                              origin_of_actor(checker, link->actor), false};
}

/* A static channel that waits for its input is a piece of pipe: the next link says more. */
static bool only_passes_on(const struct checker *checker, const struct link *link)
{
    if (link->actor->kind != ACTOR_CHANNEL || as_channel(link->actor)->task.from_sequence)
        return link->actor->kind == ACTOR_CONTROLLER;
    const struct channel *channel = as_channel(link->actor);
    if (link->wait.lock) {
        const struct named_lock *named = image_lock(checker->machine->image, link->wait.lock->id);
        return channel->sends && named && named->fifo;
    }
    return link->wait.reason == WAIT_DATA && !link->wait.arbiter && !channel->awaits_header &&
           !tap_level(&channel->tap) && link->actor->left == channel->transfer->length;
}

void wait_chain_attach(struct checker *checker, const struct wait_chain *chain,
                       struct finding *finding)
{
    enum { SHOWN_AT_END = 6 };
    VEC_FOR (link, chain->links)
        *VEC_ADD(checker->findings.arena, finding->chain) = wait_chain_describe(checker, link);
    size_t count = chain->links.count, shown = 1;
    for (size_t i = count - 1; i-- > 0;) {
        bool minor =
            i != 1 && (shown >= SHOWN_AT_END || only_passes_on(checker, &chain->links.items[i]));
        finding->chain.items[i].minor = minor;
        shown += !minor;
    }
    finding->chain.items[0].minor = true; /* the finding's own message says it */
}
