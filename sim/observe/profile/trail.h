/* Trails: each is a moment with the one chain of stretches that decided it. Trails share their
 * past, and what none leads back to is used again, so memory follows the critical path alone. */
#ifndef AIESIM_SIM_OBSERVE_PROFILE_TRAIL_H
#define AIESIM_SIM_OBSERVE_PROFILE_TRAIL_H

#include "sim/observe/profile/profile.h"

struct blame {
    actor_id actor;
    uint16_t detail;
    enum path_cause cause;
};

/* NULL is the trail of cycle 0. */
struct trail {
    struct trail *before;
    uint64_t cycle;
    struct blame blame;
    uint32_t holders;
};

struct trails {
    struct arena *arena;
    struct trail *spare;
};

static inline uint64_t trail_cycle(const struct trail *trail)
{
    return trail ? trail->cycle : 0;
}

static inline void trail_copy(struct trails *trails, struct trail **to, struct trail *from)
{
    struct trail *dropped = *to;
    *to = from;
    if (from)
        from->holders++;
    while (dropped && --dropped->holders == 0) {
        struct trail *before = dropped->before;
        dropped->before = trails->spare;
        trails->spare = dropped;
        dropped = before;
    }
}

/* What follows has waited for `other` too. */
static inline void trail_join(struct trails *trails, struct trail **trail, struct trail *other)
{
    if (trail_cycle(other) > trail_cycle(*trail))
        trail_copy(trails, trail, other);
}

static inline void trail_extend(struct trails *trails, struct trail **trail, uint64_t cycle,
                                struct blame blame)
{
    if (cycle <= trail_cycle(*trail))
        return;
    struct trail *next = trails->spare;
    if (next)
        trails->spare = next->before;
    else
        next = ARENA_NEW(trails->arena, struct trail);
    *next = (struct trail){*trail, cycle, blame, 1};
    *trail = next;
}

#endif
