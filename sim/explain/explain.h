/* Puts facts and rulings into words. */
#ifndef AIESIM_SIM_EXPLAIN_EXPLAIN_H
#define AIESIM_SIM_EXPLAIN_EXPLAIN_H

#include "sim/prove/judge.h"

extern const struct narrator english;

/* Appends the findings, root cause first. */
void explain_judgement(const struct judgement *judgement, struct findings *findings);
void explain_assumptions(const struct judgement *judgement, struct findings *findings);
const char *explain_obstacle(unsigned obstacle); /* NULL for 0 */
/* What follows the core's name. */
const char *explain_core_stop(struct arena *arena, const struct core_stop *stop);

/* Why machine code could not be followed, to come after the name of its core. */
const char *explain_plan_ending(struct arena *arena, const struct code_plan *plan);

#endif
