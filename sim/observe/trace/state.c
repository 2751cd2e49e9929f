/* Looks up a recording. Nothing here costs more than a binary search for each thing asked about. */
#include "sim/observe/trace/state.h"

uint64_t sample_end(const struct actor_history *history, size_t index)
{
    return index + 1 < SERIES_COUNT(history->samples)
               ? SERIES_AT(history->samples, index + 1)->cycle
               : NOT_YET;
}

size_t instruction_last_sample(const struct actor_history *controller, size_t index)
{
    const struct sample *sample = SERIES_AT(controller->samples, index);
    for (; index + 1 < SERIES_COUNT(controller->samples); index++) {
        const struct sample *next = SERIES_AT(controller->samples, index + 1);
        if (next->insn != sample->insn || next->run != sample->run ||
            activities[next->activity].group == GROUP_IDLE)
            break;
    }
    return index;
}

struct sample sample_at(const struct recording *recording, actor_id actor, uint64_t cycle)
{
    const struct actor_history *history = recording->actors[actor];
    size_t count = history ? SERIES_UNTIL(history->samples, cycle, cycle) : 0;
    if (!count)
        return (struct sample){0};
    struct sample sample = *SERIES_AT(history->samples, count - 1);
    if (sample.activity == ACTIVITY_MOVING && actor_kind(actor) != ACTOR_CORE) {
        double length = (double)(sample_end(history, count - 1) - sample.cycle);
        sample.done += (uint32_t)(sample.moved * (double)(cycle - sample.cycle) / length);
    }
    return sample;
}

size_t queue_depth_at(const struct actor_history *channel, uint64_t cycle)
{
    size_t pushed = SERIES_UNTIL(channel->tasks, pushed, cycle);
    size_t begun = SERIES_UNTIL(channel->tasks, begun, cycle);
    return pushed > begun ? MIN(pushed - begun, channel->tile->queue_depth) : 0;
}

size_t tokens_at(const struct actor_history *channel, uint64_t cycle)
{
    size_t arrived = SERIES_UNTIL(channel->tokens, arrived, cycle);
    return arrived - MIN(arrived, SERIES_UNTIL(channel->tokens, taken, cycle));
}

static uint32_t status_of(const struct tile_spec *spec, const struct channel_state *state)
{
    static const enum status_flag stalls[ACTIVITY_COUNT] = {
        [ACTIVITY_LOCK] = FLAG_STALLED_ACQUIRE,       [ACTIVITY_STARVED] = FLAG_STALLED_STREAM,
        [ACTIVITY_PUSHED_BACK] = FLAG_STALLED_STREAM, [ACTIVITY_ARBITER] = FLAG_STALLED_STREAM,
        [ACTIVITY_TOKEN_FIFO] = FLAG_STALLED_TOKEN,
    };
    const struct sample *sample = &state->sample;
    enum status_state progress = sample->run ? STATUS_IS_RUNNING : STATUS_IS_STARTING;
    return status_word(spec, state->running ? progress : STATUS_IS_IDLE,
                       (unsigned)state->queued_count, sample->bd, stalls[sample->activity],
                       sample->activity == ACTIVITY_ERROR ? sample->error : NO_FLAG,
                       state->dropped);
}

struct channel_state channel_at(const struct recording *recording, actor_id channel, uint64_t cycle)
{
    struct channel_state state = {.sample = sample_at(recording, channel, cycle)};
    const struct actor_history *history = recording->actors[channel];
    if (!history)
        return state;
    size_t begun = SERIES_UNTIL(history->tasks, begun, cycle);
    size_t ended = SERIES_UNTIL(history->tasks, ended, cycle);
    if (ended < begun)
        state.running = SERIES_AT(history->tasks, ended);
    if (SERIES_UNTIL(history->tasks, pushed, cycle) > begun + history->tile->queue_depth)
        state.early = SERIES_AT(history->tasks, begun++);
    state.queued_count = queue_depth_at(history, cycle);
    for (size_t slot = 0; slot < state.queued_count; slot++)
        state.queued[slot] = SERIES_AT(history->tasks, begun + slot);
    state.dropped_count = SERIES_UNTIL(history->dropped, pushed, cycle);
    if (state.dropped_count)
        state.dropped = SERIES_AT(history->dropped, state.dropped_count - 1);
    state.tokens = tokens_at(history, cycle);
    state.status = status_of(history->tile, &state);
    return state;
}

int lock_at(const struct recording *recording, lock_id lock, uint64_t cycle)
{
    const struct lock_history *history = recording->locks[lock];
    size_t count = history ? SERIES_UNTIL(history->samples, cycle, cycle) : 0;
    return count ? SERIES_AT(history->samples, count - 1)->value : 0;
}

static void claim_chain(const struct actor_history *channel, struct bd_state *bds,
                        const struct task_record *task, unsigned first, enum bd_owner owner)
{
    for (struct bd_chain chain = bd_chain_from(channel->tile, first); bd_chain_goes_on(&chain);) {
        unsigned bd = chain.next;
        const struct bd_version *version = bds[bd].version;
        enum bd_owner claim = bd_changed_since(version, task) ? OWNER_OVERWRITTEN : owner;
        if (claim > bds[bd].owner) {
            bds[bd].owner = claim;
            bds[bd].channel = channel->actor;
        }
        bd_chain_step(&chain, version->words);
    }
}

static void claim_for_channel(const struct recording *recording, actor_id channel, uint64_t cycle,
                              struct bd_state *bds)
{
    struct channel_state state = channel_at(recording, channel, cycle);
    if (state.running) {
        bool repeats = state.sample.run < state.running->runs;
        claim_chain(recording->actors[channel], bds, state.running,
                    repeats ? state.running->bd : state.sample.bd, OWNER_QUEUED);
        struct bd_state *current = &bds[state.sample.bd % MAX_BDS];
        if (current->owner < OWNER_RUNNING)
            *current = (struct bd_state){current->version, OWNER_RUNNING, channel};
    }
    if (state.early)
        claim_chain(recording->actors[channel], bds, state.early, state.early->bd, OWNER_QUEUED);
    for (size_t slot = 0; slot < state.queued_count; slot++)
        claim_chain(recording->actors[channel], bds, state.queued[slot], state.queued[slot]->bd,
                    OWNER_QUEUED);
}

void bds_at(const struct recording *recording, struct tile tile, uint64_t cycle,
            struct bd_state bds[MAX_BDS])
{
    static const struct bd_version blank;
    for (unsigned bd = 0; bd < MAX_BDS; bd++) {
        const struct bd_history *history = recording->bds[tile_index(tile)][bd];
        size_t count = history ? SERIES_UNTIL(history->versions, cycle, cycle) : 0;
        const struct bd_version *version = count ? SERIES_AT(history->versions, count - 1) : &blank;
        bds[bd] = (struct bd_state){version, version->written ? OWNER_FREE : OWNER_NONE, NO_ACTOR};
    }
    for (unsigned slot = 0; slot < CORE_SLOT; slot++)
        claim_for_channel(recording, (actor_id)(channel_actor(tile, S2MM, 0) + slot), cycle, bds);
}

static actor_id route_partner(const struct recording *recording, actor_id actor, uint64_t cycle,
                              bool sends)
{
    VEC_FOR (route, recording->routes)
        if ((sends ? route->from : route->to) == actor && route_exists_at(route, cycle))
            return sends ? route->to : route->from;
    return NO_ACTOR;
}

/* For a lock that the run never releases: a channel whose BD would, or else the tile's core. */
static actor_id feeder_of(const struct recording *recording, lock_id lock, actor_id waiter,
                          uint64_t cycle)
{
    if (recording->locks[lock] && recording->locks[lock]->feeder != NO_ACTOR)
        return recording->locks[lock]->feeder;
    struct tile tile = lock_tile(lock);
    const struct tile_spec *spec = device_tile(recording->device, tile.row);
    struct bd_state bds[MAX_BDS];
    bds_at(recording, tile, cycle, bds);
    for (const struct bd_state *bd = bds; bd < bds + MAX_BDS; bd++)
        if (bd->channel != NO_ACTOR && bd_get(spec, bd->version->words, BD_RELEASE_VALUE) &&
            bd_get(spec, bd->version->words, BD_RELEASE_LOCK) % spec->locks == lock_index(lock))
            return bd->channel;
    actor_id core = core_actor(tile);
    return recording->actors[core] && core != waiter ? core : NO_ACTOR;
}

actor_id awaited_at(const struct recording *recording, actor_id actor, uint64_t cycle)
{
    struct sample sample = sample_at(recording, actor, cycle);
    bool named = sample.subject < ACTOR_LIMIT;
    switch (sample.activity) {
    case ACTIVITY_LOCK:
        return feeder_of(recording, sample.subject, actor, cycle);
    case ACTIVITY_STARVED:
        return named ? sample.subject : route_partner(recording, actor, cycle, false);
    case ACTIVITY_PUSHED_BACK:
        return named ? sample.subject : route_partner(recording, actor, cycle, true);
    case ACTIVITY_ARBITER:
    case ACTIVITY_TOKEN:
    case ACTIVITY_POLL:
        return named ? sample.subject : NO_ACTOR;
    case ACTIVITY_TOKEN_FIFO:
        return CONTROLLER;
    default:
        return NO_ACTOR;
    }
}

static uint64_t near(const struct series *series, size_t size, size_t offset, uint64_t cycle,
                     bool forward)
{
    if (!forward && !cycle)
        return NOT_YET;
    size_t count = series_until(series, size, offset, forward ? cycle : cycle - 1);
    if (count == (forward ? series->count : 0))
        return NOT_YET;
    return series_time(series, size, offset, count - !forward);
}

#define NEAR(series, member, cycle, forward)                                                   \
    near(&(series).all, sizeof *(series).typed, offsetof(__typeof__(*(series).typed), member), \
         cycle, forward)

static uint64_t nearer(uint64_t a, uint64_t b, bool forward)
{
    return forward || a == NOT_YET || b == NOT_YET ? MIN(a, b) : MAX(a, b);
}

uint64_t queue_change_near(const struct actor_history *channel, uint64_t cycle, bool forward)
{
    return nearer(NEAR(channel->tasks, pushed, cycle, forward),
                  NEAR(channel->tasks, begun, cycle, forward), forward);
}

uint64_t token_change_near(const struct actor_history *channel, uint64_t cycle, bool forward)
{
    return nearer(NEAR(channel->tokens, arrived, cycle, forward),
                  NEAR(channel->tokens, taken, cycle, forward), forward);
}

uint64_t change_near(const struct recording *recording, actor_id actor, uint64_t cycle,
                     bool forward)
{
    uint64_t best = NOT_YET;
    for (unsigned id = 0; id < ACTOR_LIMIT; id++) {
        const struct actor_history *history = recording->actors[id];
        if (!history || (actor != NO_ACTOR && actor != id))
            continue;
        best = nearer(best, NEAR(history->samples, cycle, cycle, forward), forward);
        best = nearer(best, NEAR(history->dropped, pushed, cycle, forward), forward);
        best = nearer(best, queue_change_near(history, cycle, forward), forward);
        best = nearer(best, token_change_near(history, cycle, forward), forward);
    }
    return best;
}

const struct named_channel *recorded_channel(const struct recording *recording, actor_id channel)
{
    VEC_FOR (image, recording->images) {
        const struct named_channel *named = image_channel(*image, channel);
        if (named && named->name)
            return named;
    }
    return NULL;
}

const struct named_lock *recorded_lock(const struct recording *recording, lock_id lock)
{
    VEC_FOR (image, recording->images) {
        const struct named_lock *named = image_lock(*image, lock);
        if (named && named->name)
            return named;
    }
    return NULL;
}
