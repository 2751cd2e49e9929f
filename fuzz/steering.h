/* Which case a campaign tries next. */
#ifndef AIESIM_FUZZ_STEERING_H
#define AIESIM_FUZZ_STEERING_H

#include "fuzz/finds.h"

/* A random case that lacks a trait of each known cause, since a cause hides what lies behind it.
 * If a trial `is_costly`, the case is most often small, and has a trait chosen evenly from all. */
void draw_steered_case(struct fuzz_case *c, uint64_t seed, feature_set barred,
                       const struct find_list *finds, bool is_costly);

#endif
