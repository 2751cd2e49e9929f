/* Groups of tiles that have nothing in common but the controller: no lock, stream, arbiter or byte.
 * What one does cannot depend on the order of turns in another. */
#ifndef AIESIM_SIM_PROVE_GROUPS_H
#define AIESIM_SIM_PROVE_GROUPS_H

#include "sim/chip/query.h"

/* All zeros: every tile is on its own. */
struct tile_groups {
    uint16_t joined_to[TILE_LIMIT]; /* the index of another of the group, plus 1; 0 for its head */
    uint64_t host_bytes;            /* a hash of the places in host memory that were touched */
};

unsigned groups_find(const struct tile_groups *groups, unsigned tile);
/* These two say whether any groups became one. */
bool groups_join(struct tile_groups *groups, unsigned tile, unsigned other);
bool groups_merge(struct tile_groups *groups, const struct tile_groups *others);
void groups_add_links(struct tile_groups *groups, const struct machine *machine);
/* A tile of the group that uses the lock or arbiter. */
unsigned groups_tile_of(const struct machine *machine, uint32_t resource);

#endif
