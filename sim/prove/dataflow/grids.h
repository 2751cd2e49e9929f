/* Sets of places, as grids. Transfers that tile a buffer fold into a few, so the cost of counting
 * follows descriptors and not words. */
#ifndef AIESIM_SIM_PROVE_DATAFLOW_GRIDS_H
#define AIESIM_SIM_PROVE_DATAFLOW_GRIDS_H

#include "model/pattern.h"
#include "sim/dataflow.h"

/* How often something happens to a place. */
struct uses {
    uint32_t reads, writes, traces;
};

struct used_grid {
    struct grid grid;
    struct uses uses;
};

NAMED_VEC(used_grids, struct used_grid);

struct grid grid_of_range(uint64_t first, uint64_t count);
bool grids_equal(const struct grid *a, const struct grid *b);
/* The same places in a unit that is so many times smaller. */
struct grid grid_scaled(struct grid grid, uint64_t factor);

/* Adds the places under the first `words` words of the pattern. */
void grids_add_pattern(struct arena *arena, struct used_grids *grids, const struct pattern *pattern,
                       uint64_t words, struct uses uses);
/* Joins grids that are equal, or alike and evenly spaced. Each place keeps its uses. */
void grids_fold(struct used_grids *grids);
/* Replaces the grids by ranges that do not overlap, in order, from 0 to at least `end`. False if
 * that would take too many. */
bool grids_flatten(struct arena *arena, struct used_grids *grids, uint64_t end);

#endif
