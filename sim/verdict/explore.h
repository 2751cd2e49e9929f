/* Goes through every order in which the users of contested locks and arbiters can take turns.
 *
 * With one such order fixed, steps commute again, so one lazy run judges all of its timings. */
#ifndef AIESIM_SIM_VERDICT_EXPLORE_H
#define AIESIM_SIM_VERDICT_EXPLORE_H

#include "sim/verdict/run.h"

struct exploration {
    /* Gets the lazy run of each order, with that order as text; NULL if there was no choice. */
    void (*visit)(void *context, struct run *run, const char *order);
    void *context;
    bool only_if_unique; /* stop at the second order */

    unsigned orders;
    uint64_t work;
    const char *incomplete; /* why some timings are not covered, or NULL */
};

/* `seen` is an earlier run, whose contests are known to matter. */
void explore(const struct run_plan *plan, const struct run *seen, struct exploration *exploration);

/* The text of run.order: "RESOURCE:PARTY,PARTY/RESOURCE:PARTY". */
const char *order_text(struct arena *arena, const struct contest *contests, size_t count);
bool order_parse(struct arena *arena, const char *text, const struct contest **contests,
                 size_t *count);

#endif
