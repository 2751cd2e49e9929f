/* Makes a race happen in a timed run. */
#ifndef AIESIM_SIM_PROVE_WITNESS_H
#define AIESIM_SIM_PROVE_WITNESS_H

#include "sim/prove/evidence.h"

/* The nominal plan under the fact's replay. */
struct run_plan witness_plan(const struct run_plan *nominal, const struct fact *fact);
/* The run's error of the same kind, or NULL. */
const struct fact *witness_shows(const struct run *run, const struct fact *like);
/* Runs the fact's replay, after making it the other order of a data race than the nominal one.
 * NULL if that does not show it. */
struct run *witness_run(const struct run *nominal, struct fact *fact);

#endif
