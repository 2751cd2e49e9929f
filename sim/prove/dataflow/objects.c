#include "sim/prove/dataflow/objects.h"

/* Calls it `transfer` for each BD of the channel's task that the channel has loaded. */
#define FOR_EACH_TRANSFER(transfer, channel)                                                      \
    for (uint64_t bds_ = chain_from(channel, (channel)->task.bd).bds; bds_; bds_ &= bds_ - 1)     \
        for (const struct transfer *transfer = (channel)->tile->transfers[__builtin_ctzll(bds_)]; \
             transfer; transfer = NULL)

static const struct named_buffer *buffer_of(const struct machine *machine,
                                            const struct channel *channel, unsigned bd)
{
    const struct tile_state *tile = channel->tile;
    uint64_t word = bd_get(tile->spec, tile->bds[bd], BD_ADDRESS);
    struct tile at;
    return descriptor_window(machine, channel, word, &at)
               ? image_buffer_at(machine->image, at,
                                 (uint32_t)(4 * word % tile->spec->memory_bytes))
               : NULL;
}

uint64_t object_words(const struct machine *machine, const struct channel *channel)
{
    const struct tile_state *tile = channel->tile;
    if (!channel->transfer || channel->transfer->error)
        return 0;
    unsigned first = channel->task.bd;
    uint64_t chain = chain_from(channel, first).bds, words = 0;
    const struct named_buffer *buffer =
        chain && tile->spec->kind != TILE_SHIM ? buffer_of(machine, channel, first) : NULL;
    if (!buffer || !buffer->fifo)
        return channel->transfer->pattern.length;
    /* A link has a BD for each part of an object, and a repeat has several for the same part. */
    for (uint32_t last = UINT32_MAX; chain; chain &= chain - 1) {
        unsigned bd = (unsigned)__builtin_ctzll(chain);
        uint32_t address = bd_get(tile->spec, tile->bds[bd], BD_ADDRESS);
        if (buffer_of(machine, channel, bd) != buffer)
            continue;
        if (words && address == bd_get(tile->spec, tile->bds[first], BD_ADDRESS))
            last = address;
        words += address == last ? 0 : bd_get(tile->spec, tile->bds[bd], BD_LENGTH);
        last = address;
    }
    return words;
}

bool lock_counts_data(const struct machine *machine, const struct lock *lock)
{
    if (lock->feeder && lock->feeder->kind == ACTOR_CHANNEL)
        return !as_channel(lock->feeder)->sends;
    if (lock->taker && lock->taker->kind == ACTOR_CHANNEL)
        return as_channel(lock->taker)->sends;
    const struct named_lock *named = image_lock(machine->image, lock->id);
    return named && named->counts != COUNTS_UNKNOWN
               ? named->counts == COUNTS_FULL_OBJECTS
               : lock->set_to == 0 && lock->feeder != lock->taker && !lock->contested;
}

const struct actor *sender_to(const struct channel *receiver)
{
    const struct net *net = receiver->tap.net;
    return net->source          ? net->source
           : net->packets.count ? net->packets.items[net->packets.count - 1].source
                                : NULL;
}

uint64_t words_still_due(const struct channel *channel)
{
    uint64_t words = chain_words_left(channel);
    for (unsigned i = 0; i < channel->queued; i++) {
        struct bd_chain chain = chain_from(channel, channel->queue[i].bd);
        words += chain.endless ? ENDLESS : channel->queue[i].runs * chain.words;
        words = MIN(words, ENDLESS);
    }
    return words;
}

/* The words that a sender has been given, and has not got rid of. */
static uint64_t backlog(const struct channel *sender)
{
    const struct transfer *transfer = sender->transfer;
    uint64_t due = words_still_due(sender);
    if (!transfer || !transfer->acquire || transfer->acquire_op.kind != LOCK_TAKE)
        return due < ENDLESS ? due : 0;
    uint64_t words =
        sender->actor.phase == PHASE_MOVE ? MIN(sender->actor.left, transfer->pattern.length) : 0;
    const struct lock *lock = transfer->acquire;
    uint64_t ready = (uint64_t)(lock->value / MAX(transfer->acquire_op.value, 1));
    /* Each part of a joined object has a lock of its own; it is ready if this part is. */
    return words + ready * transfer->pattern.length;
}

static bool is_of_fifo(const struct machine *machine, const struct lock *lock)
{
    const struct named_lock *named = image_lock(machine->image, lock->id);
    return named && !named->is_declared;
}

/* Objects that the receiver has filled, and that nobody has acquired. */
static uint64_t objects_waiting(const struct machine *machine, const struct channel *receiver,
                                lock_id *fullest)
{
    uint64_t most = 0;
    FOR_EACH_TRANSFER(transfer, receiver)
    {
        const struct lock *lock = transfer->release;
        /* A lock that is only tested for a value, or not at all, never goes down. */
        if (!lock || transfer->release_value <= 0 || lock->contested ||
            (!lock->taker && !is_of_fifo(machine, lock)))
            continue;
        int units = MAX(lock->value - lock->set_to, 0);
        uint64_t objects =
            (uint64_t)((units + transfer->release_value - 1) / transfer->release_value);
        if (objects > most || *fullest == NO_LOCK)
            *fullest = lock->id;
        most = MAX(most, objects);
    }
    return most;
}

static struct fifo_account account_of_flow(const struct machine *machine,
                                           const struct channel *receiver)
{
    const struct actor *source = sender_to(receiver);
    const struct channel *sender =
        source && source->kind == ACTOR_CHANNEL ? as_channel(source) : NULL;
    const struct named_channel *named = image_channel(machine->image, receiver->actor.id);
    struct fifo_account account = {named ? named->name : NULL, source ? source->id : NO_ACTOR,
                                   receiver->actor.id, .lock = NO_LOCK};
    bool to_host = receiver->tile->spec->kind == TILE_SHIM;
    bool by_sender =
        sender && sender->tile->spec->kind != TILE_SHIM && (to_host || !receiver->transfer);
    uint64_t size = MAX(object_words(machine, by_sender ? sender : receiver), 1);
    uint64_t received = receiver->actor.words - MIN(receiver->actor.words, receiver->headers);
    uint64_t sent = received + tap_level(&receiver->tap);
    /* What a sender of packets still holds may be meant for another. */
    if (sender && (receiver->tap.net->source || tap_level(&receiver->tap)))
        sent += backlog(sender);
    uint64_t partial = receiver->transfer && receiver->actor.phase == PHASE_MOVE && !to_host &&
                               !receiver->awaits_header
                           ? receiver->transfer->length - receiver->actor.left
                           : 0;
    uint64_t waiting = objects_waiting(machine, receiver, &account.lock) * size;
    uint64_t left = sent - received + MIN(received, partial + waiting);
    if (by_sender && account.lock == NO_LOCK && sender->transfer && sender->transfer->acquire)
        account.lock = sender->transfer->acquire->id;
    account.object_bytes = 4 * size;
    account.left = left / size;
    account.odd_bytes = 4 * (left % size);
    account.taken = (sent - left) / size;
    account.sent = account.taken + account.left;
    return account;
}

/* Objects that pass from core to core in memory that both can reach. */
static struct fifo_account account_of_lock(const struct machine *machine, const struct lock *lock)
{
    const struct named_lock *named = image_lock(machine->image, lock->id);
    const char *fifo = named ? named->fifo : NULL;
    struct fifo_account account = {fifo    ? fifo
                                   : named ? named->name
                                           : NULL,
                                   lock->feeder->id, lock->taker->id, .lock = lock->id};
    for (size_t i = 0; fifo && i < machine->image->buffers.count; i++)
        if (g_strcmp0(machine->image->buffers.items[i].fifo, fifo) == 0)
            account.object_bytes = machine->image->buffers.items[i].bytes;
    account.sent = lock->given + (uint64_t)lock->set_to;
    account.left = MIN((uint64_t)lock->value, account.sent);
    account.taken = account.sent - account.left;
    return account;
}

struct fifo_accounts fifo_accounts(const struct machine *machine, struct arena *arena)
{
    struct fifo_accounts accounts = {0};
    FOR_EACH_CHANNEL (channel, machine)
        if (!channel->sends && !channel->tap.from_trace &&
            (channel->transfer || tap_level(&channel->tap)))
            *VEC_ADD(arena, accounts) = account_of_flow(machine, channel);
    VEC_FOR (item, machine->used_locks) {
        const struct lock *lock = *item;
        if (lock->feeder && lock->feeder->kind == ACTOR_CORE && lock->taker &&
            lock->taker->kind == ACTOR_CORE && lock_counts_data(machine, lock))
            *VEC_ADD(arena, accounts) = account_of_lock(machine, lock);
    }
    return accounts;
}
