/* Locks, and the turns that their users take. */
#ifndef AIESIM_SIM_CHIP_STATE_LOCK_H
#define AIESIM_SIM_CHIP_STATE_LOCK_H

#include "sim/chip/state/actor.h"

/* A lock or arbiter where the order of users is a choice. A party is an actor or a junction. */
struct contest {
    uint32_t resource;
    const uint16_t *turns; /* who goes next; anyone may, once these are used up */
    size_t count, next;
};
enum { FIRST_ARBITER = LOCK_LIMIT, FIRST_JUNCTION = ACTOR_LIMIT, PORT_STRIDE = 32 };

struct lock_op {
    enum { LOCK_TAKE, LOCK_TAKE_EQUAL, LOCK_ADD, LOCK_SET } kind;
    int32_t value;
};

/* One use of a contest's resource. `before` is a lock's value until then. */
struct turn {
    uint16_t contest, party;
    struct lock_op op;
    int before;
    ticks time; /* at a lock */
};

struct lock {
    /* clang-format off */
    PART(repeats,
        struct actor *parked;
        int32_t value;
        int16_t last_added;
        bool contested; /* several actors wait on it or feed it, or a wait can turn false again */
    );
    PART(clocks, ticks changed, changed_before;);
    PART(setup,
        struct actor *taker, *feeder; /* the last to acquire it, and to release it */
        lock_id id;
        uint16_t contest; /* its place among the machine's, from 1; or 0 */
        int16_t set_to;   /* by the configuration, or by the latest write */
        bool open;   /* its other side is unknown, and taken to be willing */
        bool listed; /* among the machine's used locks */
    );
    PART(counts, uint64_t given;); /* units released */
    /* clang-format on */
};

static inline bool has_turn(const struct contest *contest, uint16_t party)
{
    return !contest || contest->next >= contest->count || contest->turns[contest->next] == party;
}

#endif
