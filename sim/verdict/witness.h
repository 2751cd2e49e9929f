/* Makes a race happen in a timed run, and says how far from the nominal timing that is. */
#ifndef AIESIM_SIM_VERDICT_WITNESS_H
#define AIESIM_SIM_VERDICT_WITNESS_H

#include "sim/verdict/run.h"

/* Fills in the finding's replay, and runs it. NULL if the run does not show the finding. */
struct run *witness_run(const struct run_plan *nominal, const struct incident *incident);
/* Adds the margin as a note. `work` is what one nominal run costs. */
void witness_margin(const struct run_plan *nominal, const struct incident *incident,
                    struct run *witness, uint64_t work);

/* The run's finding of the same kind about the same actor or line, or NULL. */
struct incident *run_find(const struct run *run, const struct finding *like);

#endif
