#include "sim/run/host_share.h"

/* Slowness is in fixed point, finer than any timing parameter is known. */
enum { SLOWNESS_SHIFT = 16, FULL_SPEED = 1 << SLOWNESS_SHIFT };

static uint64_t limit_of(double bytes)
{
    return (uint64_t)CLAMP(bytes * LOAD_UNIT, 1, 1e12);
}

void host_share_init(struct host_share *share, const struct timing *timing)
{
    *share = (struct host_share){
        .due = NEVER,
        .limits = {[S2MM] = limit_of(timing->host_write_bytes),
                   [MM2S] = limit_of(timing->host_read_bytes)},
        .total_limit = limit_of(timing->host_total_bytes),
    };
    share->pools[S2MM].slowness = share->pools[MM2S].slowness = FULL_SPEED;
}

/* value * numerator / denominator, rounded, without overflow. */
static uint64_t scale(uint64_t value, uint64_t numerator, uint64_t denominator)
{
    double scaled =
        (double)(int64_t)value * (double)(int64_t)numerator / (double)(int64_t)denominator;
    return (uint64_t)(int64_t)(MIN(scaled, 0x1p60) + 0.5);
}

static void advance(struct host_share *share, ticks now)
{
    ticks elapsed = now - MIN(now, share->now);
    share->now = now;
    for (struct host_pool *pool = share->pools; elapsed && pool < share->pools + 2; pool++) {
        ticks done =
            pool->slowness == FULL_SPEED ? elapsed : scale(elapsed, FULL_SPEED, pool->slowness);
        for (uint64_t i = 0; i < pool->count; i++)
            pool->chunks[i].left -= MIN(done, pool->chunks[i].left);
    }
}

static uint64_t bytes_allowed(const struct host_share *share, enum direction direction)
{
    const struct host_pool *pool = &share->pools[direction];
    uint64_t limit = share->limits[direction];
    return pool->demand > limit ? scale(pool->bytes, limit, pool->demand) : pool->bytes;
}

static void find_next(struct host_share *share)
{
    uint64_t both = bytes_allowed(share, S2MM) + bytes_allowed(share, MM2S);
    uint64_t common =
        both > share->total_limit ? scale(FULL_SPEED, both, share->total_limit) : FULL_SPEED;
    share->due = NEVER;
    share->in_flight = (uint32_t)(share->pools[S2MM].count + share->pools[MM2S].count);
    for (enum direction direction = S2MM; direction <= MM2S; direction++) {
        struct host_pool *pool = &share->pools[direction];
        uint64_t limit = share->limits[direction];
        pool->slowness = pool->demand > limit ? scale(common, pool->demand, limit) : common;
        if (!pool->count)
            continue;
        ticks left = pool->chunks[pool->count - 1].left;
        ticks due = share->now +
                    (pool->slowness == FULL_SPEED ? left : scale(left, pool->slowness, FULL_SPEED));
        if (due < share->due) {
            share->due = due;
            share->next = direction;
        }
    }
}

void host_share_add(struct host_share *share, ticks now, struct host_chunk chunk)
{
    advance(share, now);
    struct host_pool *pool = &share->pools[chunk.load[MM2S] ? MM2S : S2MM];
    g_assert(pool->count < MAX_HOST_CHUNKS);
    struct host_chunk *at = &pool->chunks[pool->count++];
    for (; at > pool->chunks && at[-1].left <= chunk.left; at--)
        *at = at[-1];
    *at = chunk;
    for (enum direction direction = S2MM; direction <= MM2S; direction++) {
        share->pools[direction].demand += chunk.load[direction];
        share->pools[direction].bytes += MIN(chunk.bytes, chunk.load[direction]);
    }
    find_next(share);
}

static void take_out(struct host_share *share, struct host_pool *pool, uint64_t index)
{
    const struct host_chunk *chunk = &pool->chunks[index];
    for (enum direction direction = S2MM; direction <= MM2S; direction++) {
        share->pools[direction].demand -= chunk->load[direction];
        share->pools[direction].bytes -= MIN(chunk->bytes, chunk->load[direction]);
    }
    for (pool->count--; index < pool->count; index++)
        pool->chunks[index] = pool->chunks[index + 1];
    pool->chunks[pool->count] = (struct host_chunk){0};
}

struct actor *host_share_finish(struct host_share *share)
{
    advance(share, share->due);
    struct host_pool *pool = &share->pools[share->next];
    struct actor *sender = pool->chunks[pool->count - 1].sender;
    take_out(share, pool, pool->count - 1);
    find_next(share);
    return sender;
}

void host_share_prune(struct host_share *share, ticks now)
{
    advance(share, now);
    for (struct host_pool *pool = share->pools; pool < share->pools + 2; pool++)
        for (uint64_t i = pool->count; i-- > 0;)
            if (pool->chunks[i].sender->timer != TIMER_HOST)
                take_out(share, pool, i);
    find_next(share);
}

void host_share_map(struct host_share *share, struct state_map *map)
{
    MAP_REPEATS(map, share->pools);
    MAP_CLOCKS(map, share->now, &share->in_flight);
}

void host_share_resume(struct host_share *share)
{
    find_next(share);
}
