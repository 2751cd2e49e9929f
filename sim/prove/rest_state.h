/* The state that one dispatch hands to the next. */
#ifndef AIESIM_SIM_PROVE_REST_STATE_H
#define AIESIM_SIM_PROVE_REST_STATE_H

#include "sim/chip/query.h"

/* In the order of how much a change in each tells a person. */
enum rest_kind {
    REST_CORE_ENDED, /* id: an actor, as for the next three */
    REST_TOKENS,
    REST_TASKS,
    REST_WORDS,
    REST_LOCK,
    REST_ITERATION, /* id: tile index * MAX_BDS + BD */
    REST_POSITION,  /* a hash, of no use to a person */
};

/* One thing about the machine at rest. What is 0 is left out. */
struct rest_item {
    enum rest_kind kind;
    unsigned id;
    uint64_t value;
};

NAMED_VEC(rest_state, struct rest_item); /* sorted */

struct rest_change {
    enum rest_kind kind;
    unsigned id;
    uint64_t before, after;
};

NAMED_VEC(rest_changes, struct rest_change);

/* The states that the dispatches of one run have left. */
struct rest_history {
    VEC(uint64_t) hashes;
    unsigned repeats; /* so many of the latest had been left before */
};

void rest_history_add(struct rest_history *history, const struct machine *machine);
struct rest_state rest_state_of(const struct machine *machine);
struct rest_changes rest_changes(struct arena *arena, const struct rest_state *before,
                                 const struct rest_state *after);

#endif
