/* Endpoints that take turns on one channel, and the one chain of BDs that serves them all. */
#include "alloc/fifo/plan.h"

#include "model/bd.h"

#include <string.h>

/* Whether one BD for each object is all that the endpoint's chain would be. */
static bool moves_plainly(const struct endpoint *end)
{
    return !end->iterations && !end->dispatch.count && !end->out_of_order && !end->core_pushes &&
           endpoint_repeat(end) == 1;
}

bool check_turns(struct plan *plan, const struct endpoint *end)
{
    if (!require_range(plan, end->op, "the number of turns", (int64_t)end->turns.count, 1, MAX_BDS))
        return false;
    if (!turns_of(end, end, end->turns.count) || !moves_plainly(end))
        return ir_error(plan->ir, end->op,
                        "to take turns, @%s must have one, and cannot repeat, dispatch, end or go "
                        "out of order",
                        end->name);
    VEC_FOR (item, end->turns) {
        const struct endpoint *other = *item;
        if (other->kind != END_DMA || !other->pool->depth || other->drains != end->drains ||
            !tile_equal(other->at, end->at) || other->channel != end->channel ||
            other->turns.count != end->turns.count ||
            memcmp((const void *)other->turns.items, (const void *)end->turns.items,
                   end->turns.count * sizeof *end->turns.items) != 0)
            return ir_error(plan->ir, end->op,
                            "@%s and @%s take turns, so they need one tile, direction and channel, "
                            "and the same list of turns",
                            end->name, other->name);
    }
    return true;
}

int64_t turns_of(const struct endpoint *leader, const struct endpoint *end, size_t turns)
{
    if (!leader->turns.count)
        return (int64_t)turns;
    int64_t count = 0;
    for (size_t i = 0; i < turns; i++)
        count += leader->turns.items[i % leader->turns.count] == end;
    return count;
}

/* In one buffer, each of `bds` BDs can step through its share of the objects by iterating. */
bool can_iterate(const struct plan *plan, const struct endpoint *end, int64_t bds)
{
    const struct pool *pool = end->pool;
    const struct tile_spec *spec = device_tile(plan->ir->device, end->at.row);
    return pool->is_contiguous && end->segments.count == 1 && moves_plainly(end) &&
           pool->depth % bds == 0 && pool->depth / bds <= bd_field_max(spec, BD_ITERATION_WRAP) + 1;
}

int64_t turns_in_chain(const struct plan *plan, const struct endpoint *leader)
{
    size_t length = leader->turns.count;
    for (size_t turn = 0; turn < leader->turns.count && length <= MAX_BDS;) {
        const struct endpoint *end = leader->turns.items[turn++];
        int64_t bds = turns_of(leader, end, length);
        if (bds % endpoint_descriptors(end) && !can_iterate(plan, end, bds)) {
            length += leader->turns.count;
            turn = 0;
        }
    }
    return (int64_t)length;
}
