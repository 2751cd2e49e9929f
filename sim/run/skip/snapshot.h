/* A copy of the mapped state, with times taken from the present. */
#ifndef AIESIM_SIM_RUN_SKIP_SNAPSHOT_H
#define AIESIM_SIM_RUN_SKIP_SNAPSHOT_H

#include "sim/chip/machine.h"

size_t snapshot_words(const struct state_map *map);
/* Times older than `span` are all alike. False if one is too far from `now` to be kept. */
bool snapshot_take(const struct state_map *map, ticks now, ticks span, uint64_t *words);
void snapshot_restore(const struct state_map *map, ticks now, ticks span, const uint64_t *words);
bool snapshot_has_setup(const struct state_map *map, const uint64_t *words);
uint64_t snapshot_hash(const uint64_t *words, size_t count);

#endif
