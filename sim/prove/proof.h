/* Covers every timing with lazy runs: first at any speeds, and if that shows a race, again within
 * the bounds on speed. */
#ifndef AIESIM_SIM_PROVE_PROOF_H
#define AIESIM_SIM_PROVE_PROOF_H

#include "sim/prove/evidence.h"

struct proof {
    struct evidence evidence;
    unsigned obstacle; /* why not every timing is covered, or 0 */
    unsigned slack;    /* it covers FIFOs up to so many times their size */
    unsigned orders;   /* of turns, each with its lazy run */
    uint64_t work;
    const struct suspects *suspects; /* or NULL */
};

/* The plan of a lazy run of what `nominal` ran. With choices, its bytes may come out otherwise. */
struct run_plan proof_plan(const struct run *nominal, bool with_choices);
struct run_plan with_slack(struct run_plan plan, unsigned slack);

/* `nominal` is a timed run of as many dispatches as are to be proved. */
/* Begins what `prove` will probably need, while the nominal run is made. */
void prove_ahead(const struct run_plan *nominal);
struct proof prove(const struct run *nominal);

#endif
