/* Queue and completion analysis over every path of a sequence with run-time control flow. */
#ifndef AIESIM_ALLOC_SEQUENCE_PATHS_H
#define AIESIM_ALLOC_SEQUENCE_PATHS_H

#include "alloc/sequence/steps.h"

/* The steps inside a loop, branch or region follow its own step, and stop before `end`. */
struct scope {
    uint32_t middle;        /* where the else branch begins */
    const uint32_t *blocks; /* of a region: where each begins */
    uint32_t end;
    uint32_t first_task; /* tasks from this one on are made inside */
};

/* Tasks that a loop carries or a branch yields are variables, with no BDs of their own. */
struct move {
    uint32_t to, from;
};

/* A sequence in which each rolled loop's body, and both sides of each branch, appear once. */
struct outline {
    struct sequence sequence;
    VEC(struct scope) scopes;
    VEC(struct move) moves;
};

/* Marks the pushes that can meet a full queue as guarded, and the frees of tasks that can still
 * be running as unproven, with their warnings. False if the control flow is too intricate. */
bool analyse_paths(struct outline *outline);

#endif
