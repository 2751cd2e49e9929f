/* Locks, and the turns that their users take. */
#ifndef AIESIM_SIM_ENGINE_STATE_LOCK_H
#define AIESIM_SIM_ENGINE_STATE_LOCK_H

#include "sim/engine/state/actor.h"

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
};

struct lock {
    int32_t value, last_added;
    lock_id id;
    bool contested; /* several actors wait on it or feed it, or a wait on it can turn false again */
    bool open;      /* its other side is unknown, and taken to be willing */
    struct actor *parked;
    struct actor *taker, *feeder;
    ticks changed, changed_before;
    struct contest *contest;
};

static inline bool has_turn(const struct contest *contest, uint16_t party)
{
    return !contest || contest->next >= contest->count || contest->turns[contest->next] == party;
}

#endif
