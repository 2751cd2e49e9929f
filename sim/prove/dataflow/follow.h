/* Runs that keep a history of the data, after the nominal one. */
#ifndef AIESIM_SIM_PROVE_DATAFLOW_FOLLOW_H
#define AIESIM_SIM_PROVE_DATAFLOW_FOLLOW_H

#include "sim/prove/evidence.h"

/* Adds the errors that only a history shows, to causes that have been ruled on. */
void follow_objects(const struct run *nominal, struct evidence *evidence);
/* See `account_for_calls`. */
struct call_accounts follow_calls(const struct run *nominal, actor_id core, uint64_t call);

#endif
