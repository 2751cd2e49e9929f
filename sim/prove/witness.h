/* Makes a race happen in a timed run, and finds how far from the nominal timing that is. */
#ifndef AIESIM_SIM_PROVE_WITNESS_H
#define AIESIM_SIM_PROVE_WITNESS_H

#include "sim/prove/evidence.h"

/* Runs the fact's replay. NULL if that does not show it; else `cycle` is when it does. */
struct run *witness_run(const struct run_plan *nominal, struct fact *fact, uint64_t *cycle);
/* `work` is what one nominal run costs. */
struct margin witness_margin(const struct run_plan *nominal, const struct fact *fact,
                             struct run *witness, uint64_t work);

#endif
