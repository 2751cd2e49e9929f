/* Which steps can be skipped, and the state that they work on.
 *
 * A step is routine only if it is on the short list in routine.c. All others are new: a stretch
 * that holds one is never replayed, and what routine steps rely on is compared again after it. */
#ifndef AIESIM_SIM_RUN_SKIP_ROUTINE_H
#define AIESIM_SIM_RUN_SKIP_ROUTINE_H

#include "sim/chip/machine.h"

/* Lists all that routine steps read or change, and the counts of all other steps. */
void routine_map(struct machine *machine, struct state_map *map);
/* Whether the same steps would be routine in a new map, given that the setup is the same. */
bool routine_is_unchanged(const struct machine *machine, const uint8_t *routines);
/* By actor index. */
uint8_t *routine_list(const struct machine *machine, struct arena *arena);

#endif
