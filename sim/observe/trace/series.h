/* An append-only array in order of time. It grows by chunks, so nothing is ever copied or moved. */
#ifndef AIESIM_SIM_OBSERVE_TRACE_SERIES_H
#define AIESIM_SIM_OBSERVE_TRACE_SERIES_H

#include "model/arena.h"

#include <string.h>

enum { SERIES_CHUNK = 128 }; /* small, for most of a large design's series stay short */

struct series {
    VEC(char *) chunks;
    size_t count;
    char *next; /* spares an append the look-up in `chunks`, which is seldom in the cache */
};

static inline void *series_item(const struct series *series, size_t size, size_t index)
{
    return series->chunks.items[index / SERIES_CHUNK] + index % SERIES_CHUNK * size;
}

static inline void *series_add(struct arena *arena, struct series *series, size_t size)
{
    if (series->count++ % SERIES_CHUNK == 0)
        *VEC_ADD(arena, series->chunks) = series->next = arena_alloc(arena, SERIES_CHUNK * size);
    char *item = series->next;
    series->next += size;
    /* Hundreds of series grow by turns, which is more than the processor foresees. */
    __builtin_prefetch(item + 128, 1);
    return item;
}

/* The time that an item holds at `offset`, which need not be aligned. */
static inline uint64_t series_time(const struct series *series, size_t size, size_t offset,
                                   size_t index)
{
    uint64_t cycle;
    memcpy(&cycle, (char *)series_item(series, size, index) + offset, sizeof cycle);
    return cycle;
}

static inline size_t series_until(const struct series *series, size_t size, size_t offset,
                                  uint64_t cycle)
{
    size_t low = 0, high = series->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (series_time(series, size, offset, middle) <= cycle)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

#define SERIES(type)       \
    union {                \
        struct series all; \
        type *typed;       \
    }

#define SERIES_COUNT(series) ((series).all.count)
#define SERIES_AT(series, index) \
    ((__typeof__((series).typed))series_item(&(series).all, sizeof *(series).typed, index))
#define SERIES_ADD(arena, series) \
    ((__typeof__((series).typed))series_add(arena, &(series).all, sizeof *(series).typed))
#define SERIES_LAST(series) \
    (SERIES_COUNT(series) ? SERIES_AT(series, SERIES_COUNT(series) - 1) : NULL)
/* How many items have a `member`, which must never fall, of at most `cycle`. */
#define SERIES_UNTIL(series, member, cycle)             \
    series_until(&(series).all, sizeof *(series).typed, \
                 offsetof(__typeof__(*(series).typed), member), cycle)

#endif
