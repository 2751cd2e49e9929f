/* What happens after the first dispatch. */
#ifndef AIESIM_SIM_PROVE_DISPATCHES_H
#define AIESIM_SIM_PROVE_DISPATCHES_H

#include "sim/prove/judge.h"

/* Judges as many dispatches as it takes for the state to repeat, within a budget. Many designs are
 * made to run once, so the first thing that fails is added as a warning. */
void judge_later_dispatches(struct judgement *first);
/* Of those that were asked for; as in `struct sim_result`. */
unsigned dispatches_that_work(const struct judgement *judgement);

#endif
