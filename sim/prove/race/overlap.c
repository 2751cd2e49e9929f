#include "sim/prove/race/overlap.h"

#include <glib.h>

/* A box from one of its dimensions inwards. */
struct box_part {
    const struct grid *box;
    unsigned dimension;
    int64_t base;
};

static int64_t extent(const struct grid *box, unsigned from)
{
    uint64_t last = 0;
    for (unsigned d = from; d < box->dimensions; d++)
        last += (box->of[d].count - 1) * box->of[d].step;
    return (int64_t)last;
}

static int64_t outer_step(struct box_part part)
{
    return part.dimension < part.box->dimensions ? (int64_t)part.box->of[part.dimension].step : 0;
}

static int64_t divide_down(int64_t value, int64_t divisor)
{
    return value / divisor - (value % divisor < 0);
}

/* Takes the outermost dimension off the part with the larger step, or off both if their steps are
 * equal, and tries only those of its rows that reach the other part at all. */
static bool parts_overlap(struct box_part a, struct box_part b, uint64_t *address, uint64_t *work)
{
    ++*work;
    if (outer_step(a) < outer_step(b))
        return parts_overlap(b, a, address, work);
    int64_t step = outer_step(a);
    if (step == 0) {
        *address = (uint64_t)a.base;
        return a.base == b.base;
    }
    int64_t lowest = 0, highest = (int64_t)a.box->of[a.dimension++].count - 1;
    if (outer_step(b) == step)
        lowest = 1 - (int64_t)b.box->of[b.dimension++].count;
    lowest = MAX(lowest, -divide_down(a.base + extent(a.box, a.dimension) - b.base, step));
    highest = MIN(highest, divide_down(b.base + extent(b.box, b.dimension) - a.base, step));
    for (int64_t rows = lowest; rows <= highest; rows++) {
        struct box_part row = a, other = b;
        *(rows < 0 ? &other.base : &row.base) += ABS(rows) * step;
        if (parts_overlap(row, other, address, work))
            return true;
    }
    return false;
}

bool stretches_overlap(struct pattern_span a, struct pattern_span b, uint64_t *address,
                       uint64_t *work)
{
    struct grid first[MAX_BOXES], second[MAX_BOXES];
    unsigned first_count = pattern_boxes(a.pattern, a.from, a.to, first);
    unsigned second_count = pattern_boxes(b.pattern, b.from, b.to, second);
    for (unsigned i = 0; i < first_count; i++)
        for (unsigned j = 0; j < second_count; j++)
            if (parts_overlap((struct box_part){&first[i], 0, (int64_t)first[i].base},
                              (struct box_part){&second[j], 0, (int64_t)second[j].base}, address,
                              work))
                return true;
    return false;
}
