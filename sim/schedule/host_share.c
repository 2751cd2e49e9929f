#include "sim/schedule/host_share.h"

void host_share_init(struct host_share *share, struct machine *machine)
{
    *share = (struct host_share){.machine = machine, .due = NEVER};
    share->pools[S2MM].speed = share->pools[MM2S].speed = 1;
}

static void advance(struct host_share *share, ticks now)
{
    double elapsed = (double)(int64_t)(now - share->now);
    share->pools[S2MM].clock += elapsed * share->pools[S2MM].speed;
    share->pools[MM2S].clock += elapsed * share->pools[MM2S].speed;
    share->now = now;
}

static void set_speeds(struct host_share *share)
{
    const struct timing *timing = &share->machine->timing;
    struct host_pool *reads = &share->pools[MM2S], *writes = &share->pools[S2MM];
    double read = MIN(reads->demand, timing->host_read_bytes);
    double written = MIN(writes->demand, timing->host_write_bytes);
    double both =
        read + written > timing->host_total_bytes ? timing->host_total_bytes / (read + written) : 1;
    reads->speed = read < reads->demand ? both * read / reads->demand : both;
    writes->speed = written < writes->demand ? both * written / writes->demand : both;
}

static void find_next(struct host_share *share)
{
    set_speeds(share);
    share->due = NEVER;
    for (enum direction direction = S2MM; direction <= MM2S; direction++) {
        const struct host_pool *pool = &share->pools[direction];
        if (!pool->chunks.count)
            continue;
        double left = (pool->chunks.items[pool->chunks.count - 1].ends - pool->clock) / pool->speed;
        ticks due = share->now + (ticks)(int64_t)(CLAMP(left, 0, 0x1p60) + 0.5);
        if (due < share->due) {
            share->due = due;
            share->next = direction;
        }
    }
}

void host_share_add(struct host_share *share, ticks now, ticks duration, struct host_chunk chunk)
{
    advance(share, now);
    struct host_pool *pool = &share->pools[chunk.load[MM2S] > 0 ? MM2S : S2MM];
    chunk.ends = pool->clock + (double)(int64_t)duration;
    struct host_chunk *at = VEC_ADD(share->machine->arena, pool->chunks);
    for (; at > pool->chunks.items && at[-1].ends <= chunk.ends; at--)
        *at = at[-1];
    *at = chunk;
    share->pools[S2MM].demand += chunk.load[S2MM];
    share->pools[MM2S].demand += chunk.load[MM2S];
    find_next(share);
}

struct host_chunk host_share_finish(struct host_share *share)
{
    advance(share, share->due);
    struct host_pool *pool = &share->pools[share->next];
    struct host_chunk chunk = pool->chunks.items[--pool->chunks.count];
    share->pools[S2MM].demand -= chunk.load[S2MM];
    share->pools[MM2S].demand -= chunk.load[MM2S];
    if (!share->pools[S2MM].chunks.count && !share->pools[MM2S].chunks.count)
        for (enum direction direction = S2MM; direction <= MM2S; direction++)
            share->pools[direction].demand = share->pools[direction].clock =
                0; /* rounding ends here */
    find_next(share);
    return chunk;
}
