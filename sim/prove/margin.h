/* How far from the nominal timing a race is, in terms that its author knows. */
#ifndef AIESIM_SIM_PROVE_MARGIN_H
#define AIESIM_SIM_PROVE_MARGIN_H

#include "sim/prove/evidence.h"

/* Who is how late in the witness of the fact. */
struct margin margin_of_witness(const struct run_plan *nominal, const struct fact *fact,
                                const struct run *witness);
/* Looks for a slower host memory and a slower kernel that each bring the cause about alone. If
 * there is one, it becomes the replay, and its run is returned; else NULL. */
struct run *margin_find_slow_part(const struct run *nominal, struct cause *cause);

#endif
