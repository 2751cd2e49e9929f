/* Which steps can be skipped, and the state that they work on.
 *
 * A step is routine only if it is on the short list in routine.c. All others are new: a stretch
 * that holds one is never replayed, and what routine steps rely on is compared again after it. */
#ifndef AIESIM_SIM_RUN_SKIP_ROUTINE_H
#define AIESIM_SIM_RUN_SKIP_ROUTINE_H

#include "sim/chip/machine.h"

/* Lists all that routine steps change, and the counts of all other steps. */
void routine_map(struct machine *machine, struct state_map *map);

/* All that routine steps read but do not change. A map holds for as long as this stays the same. */
struct routine_setup {
    uint64_t *items;
    size_t count, capacity;
};
void routine_describe(const struct machine *machine, struct arena *arena,
                      struct routine_setup *setup);

#endif
