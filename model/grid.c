#include "model/grid.h"

#include <glib.h>
#include <string.h>

bool grid_add_dimension(struct grid *grid, uint64_t count, uint64_t step)
{
    if (count == 1)
        return true;
    for (unsigned d = 0; d < grid->dimensions; d++) {
        uint64_t own_count = grid->of[d].count, own_step = grid->of[d].step;
        if (own_count * own_step == step || count * step == own_step) {
            memmove(grid->of + d, grid->of + d + 1, (--grid->dimensions - d) * sizeof *grid->of);
            return grid_add_dimension(grid, own_count * count, MIN(own_step, step));
        }
    }
    if (grid->dimensions == GRID_DIMENSIONS)
        return false;
    unsigned at = grid->dimensions++;
    for (; at > 0 && grid->of[at - 1].step < step; at--)
        grid->of[at] = grid->of[at - 1];
    grid->of[at].count = count;
    grid->of[at].step = step;
    return true;
}
