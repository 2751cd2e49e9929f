/* Turns the trail of the dispatch's end into the critical path, its lines and the bound. */
#ifndef AIESIM_SIM_OBSERVE_PROFILE_FOLD_H
#define AIESIM_SIM_OBSERVE_PROFILE_FOLD_H

#include "sim/observe/profile/trail.h"

/* The profile's actors must be listed already. */
void profile_fold(struct arena *arena, struct profile *profile, const struct program *program,
                  const struct trail *end);

#endif
