/* What a channel has still to do, read from the registers as they stand. */
#include "sim/chip/query.h"

struct bd_chain chain_from(const struct channel *channel, unsigned bd)
{
    struct bd_chain chain = bd_chain_from(channel->tile->spec, bd);
    chain.reach = channel_bds(chain.tile, channel->number);
    chain.heeds_valid = true;
    return bd_chain_walk(chain, channel->tile->bds);
}

bool chain_is_loaded(const struct channel *channel)
{
    enum phase phase = channel->actor.phase;
    return (phase == PHASE_ACT || phase == PHASE_MOVE || phase == PHASE_RELEASE) &&
           !channel->awaits_header;
}

/* The BDs of the present run that are not loaded yet. */
static struct bd_chain rest_of_run(const struct channel *channel)
{
    if (channel->actor.phase == PHASE_LOAD && !channel->out_of_order)
        return chain_from(channel, channel->bd);
    if (chain_is_loaded(channel) && channel->transfer->chains)
        return chain_from(channel, channel->transfer->next);
    return (struct bd_chain){0};
}

static uint64_t rest_of_task(const struct channel *channel)
{
    struct bd_chain rest = rest_of_run(channel);
    return rest.bds |
           (channel->runs_left && !rest.endless ? chain_from(channel, channel->task.bd).bds : 0);
}

static bool is_running(const struct channel *channel)
{
    return channel_busy(channel) && channel->actor.phase != PHASE_STOPPED;
}

const struct task *chain_needs(const struct channel *channel, unsigned bd)
{
    /* In out-of-order mode the senders pick the BDs. */
    if (!is_running(channel) || channel->out_of_order)
        return NULL;
    if (rest_of_task(channel) >> bd & 1)
        return &channel->task;
    for (unsigned i = 0; i < channel->queued; i++)
        if (chain_from(channel, channel->queue[i].bd).bds >> bd & 1)
            return &channel->queue[i];
    return NULL;
}

uint64_t chain_words_left(const struct channel *channel)
{
    if (!channel_busy(channel))
        return 0;
    struct bd_chain rest = rest_of_run(channel);
    if (rest.endless)
        return ENDLESS;
    uint64_t loaded = !chain_is_loaded(channel)           ? 0
                      : channel->actor.phase == PHASE_ACT ? channel->transfer->length
                                                          : channel->actor.left;
    return loaded + rest.words + channel->runs_left * chain_from(channel, channel->task.bd).words;
}

bool chain_releases(const struct machine *machine, const struct channel *channel, uint64_t bds,
                    const struct lock *lock)
{
    const struct tile_state *tile = channel->tile;
    for (unsigned bd; bds && (bd = (unsigned)__builtin_ctzll(bds)) < tile->spec->bds;
         bds &= bds - 1)
        if (bd_get(tile->spec, tile->bds[bd], BD_RELEASE_VALUE) &&
            descriptor_lock(machine, channel, bd_get(tile->spec, tile->bds[bd], BD_RELEASE_LOCK)) ==
                lock->id)
            return true;
    return false;
}

bool chain_may_release(const struct machine *machine, const struct channel *channel,
                       const struct lock *lock)
{
    struct tile owner = lock_tile(lock->id), at = channel->tile->at;
    if (!is_running(channel) || owner.row != at.row || abs(owner.col - at.col) > 1)
        return false;
    if (chain_is_loaded(channel) && channel->transfer->release == lock)
        return true;
    uint64_t bds = channel->out_of_order ? UINT64_MAX : rest_of_task(channel);
    for (unsigned i = 0; i < channel->queued; i++)
        bds |= chain_from(channel, channel->queue[i].bd).bds;
    return chain_releases(machine, channel, bds, lock);
}
