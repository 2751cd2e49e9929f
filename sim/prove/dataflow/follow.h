/* Runs that keep a history of the data, after the nominal one. */
#ifndef AIESIM_SIM_PROVE_DATAFLOW_FOLLOW_H
#define AIESIM_SIM_PROVE_DATAFLOW_FOLLOW_H

#include "sim/prove/evidence.h"

struct followed_run {
    struct run *run; /* NULL: none has been made */
    struct data_history *history;
    uint64_t work; /* that it was allowed */
};

/* The run that follow_objects mostly needs, for whoever has to wait for a proof anyway. */
struct followed_run follow_early(const struct run *nominal);
/* Adds the first dispatch's error that only a history shows, to causes that have been ruled on.
 * False if there is none. Frees `early`. */
bool follow_objects(const struct run *nominal, struct followed_run early,
                    struct evidence *evidence);
/* See `account_for_calls`. */
struct call_accounts follow_calls(const struct run *nominal, actor_id core, uint64_t call);

#endif
