/* Goes through every order in which the users of contested locks and arbiters can take turns.
 *
 * With one such order fixed, steps commute again, so one lazy run judges all of its timings. */
#ifndef AIESIM_SIM_PROVE_EXPLORE_H
#define AIESIM_SIM_PROVE_EXPLORE_H

#include "sim/prove/evidence.h"

struct exploration {
    struct evidence *evidence; /* gets the lazy run of each order */
    bool only_if_unique;       /* stop at the second order, or at an error */

    const struct suspects *suspects; /* of the first run that had any */
    unsigned orders;
    uint64_t work;
    unsigned obstacle; /* why some timings are not covered, or 0 */
};

/* `seen` is an earlier run, whose contests are known to matter. */
void explore(const struct run_plan *plan, const struct run *seen, struct exploration *exploration);

#endif
