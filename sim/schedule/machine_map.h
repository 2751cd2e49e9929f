/* Maps the part of the machine that static channels, cores and transfers in progress work on.
 * The engine flags a step that involves any other part, with `novelty` or `epoch`. */
#ifndef AIESIM_SIM_SCHEDULE_MACHINE_MAP_H
#define AIESIM_SIM_SCHEDULE_MACHINE_MAP_H

#include "sim/engine/machine.h"
#include "sim/state_map.h"

void machine_map(struct machine *machine, struct state_map *map);
/* The age beyond which a time can no longer change any other. */
ticks machine_memory_span(const struct machine *machine);

#endif
