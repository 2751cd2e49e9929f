/* Lists where the state of a simulation lives, by how each word behaves when the run repeats. */
#ifndef AIESIM_SIM_STATE_MAP_H
#define AIESIM_SIM_STATE_MAP_H

#include "model/arena.h"

/* Only its distance from the present matters, and once that is large not even that, unless
 * `*pinned` is set. */
struct time_word {
    uint64_t *time;
    const uint64_t *pinned;
};

/* Two words of which only the difference matters. */
struct gap_words {
    const uint64_t *high, *low;
};

/* It counts down, and its value does not matter while it stays above `margin` + `*reserved`. */
struct countdown {
    uint64_t *count;
    const uint64_t *reserved;
    uint64_t margin;
    bool read_anyway;  /* it is looked at even when it is not changed */
    uint64_t *reloads; /* if `reload_bit` gets set here, it has run out or been set anew */
    uint64_t reload_bit;
};

struct state_map {
    struct arena *arena;
    VEC(void *) exact; /* 8 bytes each */
    VEC(struct time_word) times;
    VEC(struct gap_words) gaps;
    VEC(struct countdown) countdowns;
    VEC(uint64_t *) tallies;         /* they only add up, and decide nothing */
    VEC(const uint64_t *) novelties; /* they change when something unmapped is involved */
};

static inline void map_exact(struct state_map *map, void *first, size_t bytes)
{
    for (size_t offset = 0; offset < bytes; offset += 8)
        *VEC_ADD(map->arena, map->exact) = (char *)first + offset;
}

#endif
