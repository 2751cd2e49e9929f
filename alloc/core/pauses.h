/* Finds the registers that can still steer a core at each of its actions. */
#ifndef AIESIM_ALLOC_CORE_PAUSES_H
#define AIESIM_ALLOC_CORE_PAUSES_H

#include "alloc/core/graph.h"

/* Returns a pause for each block that acts, by its order. `by_register` lists the `count` values
 * of the lean code, from FIRST_REGISTER on. NULL if the budget does not allow it. */
const struct core_pause **find_pauses(struct graph *graph, struct core_node *const *by_register,
                                      size_t count, struct arena *arena);

#endif
