/* State comes in named parts, by how it behaves when a run comes round again:
 *
 *   repeats   must be the same, and is compared whole
 *   clocks    times, of which only the distance from the present matters
 *   counts    only add up, and decide nothing
 *   setup     is read by steps that repeat, and changed only by others
 *
 * A map lists where those parts live. */
#ifndef AIESIM_SIM_CHIP_STATE_MAP_H
#define AIESIM_SIM_CHIP_STATE_MAP_H

#include "model/arena.h"

/* Members that can be used one by one, and as a whole by the part's name. */
#define PART(name, ...)                     \
    union {                                 \
        struct {                            \
            __VA_ARGS__                     \
        };                                  \
        struct {                            \
            __VA_ARGS__                     \
        } __attribute__((aligned(8))) name; \
    }

/* A step waits longer for the cache than it computes. So the records that steps use begin on a line
 * of it, with the members that they use first. */
static inline void *alloc_on_line(struct arena *arena, size_t size)
{
    enum { LINE_BYTES = 64 };
    char *bytes = arena_alloc(arena, size + LINE_BYTES - 8);
    return bytes + -(uintptr_t)bytes % LINE_BYTES;
}

/* Once a time is long past even its distance does not matter, unless `*pinned` is set. */
struct time_word {
    uint64_t *time;
    const uint32_t *pinned;
};

/* Two counts of which only the difference matters. */
struct gap_words {
    const uint64_t *high, *low;
};

/* It counts down, and its value does not matter while it stays above `margin` + `*reserved`. */
struct countdown {
    uint64_t *count;
    const uint32_t *reserved; /* may be NULL */
    uint64_t margin;
    struct gap_words owed; /* if set, more that it is bound to lose */
    bool read_anyway;      /* it is looked at even when it is not changed */
    uint64_t *reloads;     /* if `reload_bit` gets set here, it has run out or been set anew */
    uint64_t reload_bit;
};

struct state_map {
    struct arena *arena;
    VEC(void *) repeats; /* 8 bytes each */
    VEC(struct time_word) clocks;
    VEC(struct gap_words) gaps;
    VEC(struct countdown) countdowns;
    VEC(uint64_t *) counts;
    VEC(const uint64_t *) setup;
    VEC(const uint64_t *) still; /* counts of steps that cannot be repeated, and so must not rise */
};

#define MAP_REPEATS(map, part) map_repeats(map, &(part), sizeof(part))
#define MAP_CLOCKS(map, part, pinned) map_clocks(map, &(part), sizeof(part), pinned)
#define MAP_SETUP(map, part) map_setup(map, &(part), sizeof(part))
#define MAP_COUNTS(map, part) map_counts(map, &(part), sizeof(part))

static inline void map_repeats(struct state_map *map, void *part, size_t bytes)
{
    g_assert(bytes % 8 == 0);
    for (size_t word = 0; word < bytes / 8; word++)
        *VEC_ADD(map->arena, map->repeats) = (uint64_t *)part + word;
}

static inline void map_clocks(struct state_map *map, void *part, size_t bytes,
                              const uint32_t *pinned)
{
    static const uint32_t never;
    for (size_t word = 0; word < bytes / 8; word++)
        *VEC_ADD(map->arena, map->clocks) =
            (struct time_word){(uint64_t *)part + word, pinned ? pinned : &never};
}

static inline void map_counts(struct state_map *map, void *part, size_t bytes)
{
    for (size_t word = 0; word < bytes / 8; word++)
        *VEC_ADD(map->arena, map->counts) = (uint64_t *)part + word;
}

static inline void map_setup(struct state_map *map, const void *part, size_t bytes)
{
    for (size_t word = 0; word < bytes / 8; word++)
        *VEC_ADD(map->arena, map->setup) = (const uint64_t *)part + word;
}

static inline void map_still(struct state_map *map, const uint64_t *count)
{
    *VEC_ADD(map->arena, map->still) = count;
}

#endif
