/* Evenly spaced places in a memory. */
#ifndef AIESIM_MODEL_GRID_H
#define AIESIM_MODEL_GRID_H

#include <stdbool.h>
#include <stdint.h>

enum { GRID_DIMENSIONS = 6 };

/* Counts and steps, largest step first. */
struct grid {
    uint64_t base;
    unsigned dimensions;
    struct {
        uint64_t count, step;
    } of[GRID_DIMENSIONS];
};

/* Keeps the largest step first, and makes one dimension of two that follow on without a gap. False
 * if there is no room. */
bool grid_add_dimension(struct grid *grid, uint64_t count, uint64_t step);

static inline uint64_t grid_size(const struct grid *grid)
{
    uint64_t size = 1;
    for (unsigned d = 0; d < grid->dimensions; d++)
        size *= grid->of[d].count;
    return size;
}

/* A row is a run of places without a gap. */
static inline uint64_t grid_row_length(const struct grid *grid)
{
    unsigned inner = grid->dimensions - 1;
    return grid->dimensions && grid->of[inner].step == 1 ? grid->of[inner].count : 1;
}

static inline uint64_t grid_row_start(const struct grid *grid, uint64_t row)
{
    uint64_t at = grid->base;
    for (unsigned d = grid->dimensions - (grid_row_length(grid) > 1); d-- > 0;) {
        at += row % grid->of[d].count * grid->of[d].step;
        row /= grid->of[d].count;
    }
    return at;
}

#endif
