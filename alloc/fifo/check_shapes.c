/* What must hold for a plan to be lowered at all, even when the other checks are turned off. */
#include "alloc/fifo/plan.h"

static int64_t field_of(const struct ir_attr *list, size_t index, enum ir_key key)
{
    return ir_field_int(ir_item(list, index), key, -1);
}

static bool check_pool(struct plan *plan, const struct pool *pool)
{
    int64_t covered = 0;
    VEC_FOR (segment, pool->segments) {
        if (segment->offset != covered)
            return ir_error(plan->ir, pool->op,
                            "the parts of an object of @%s must adjoin, but one starts at element "
                            "%ld where %ld is next",
                            pool->name, segment->offset, covered);
        covered += segment->size;
    }
    if (covered != pool->type->elements)
        return ir_error(plan->ir, pool->op,
                        "an object of @%s has %ld elements, but its parts add up to %ld",
                        pool->name, pool->type->elements, covered);

    for (size_t i = 0; i < ir_count(pool->initial); i++) {
        const struct ir_attr *object = ir_item(pool->initial, i);
        if (!object->dense->is_splat && object->dense->size != ir_type_bytes(pool->type))
            return ir_error(plan->ir, pool->op, "initial value %zu does not fill an object of @%s",
                            i, pool->name);
    }
    return true;
}

static bool check_walk(struct plan *plan, const struct endpoint *end, size_t position)
{
    const struct ir_attr *dimensions = ir_item(end->dimensions, position);
    const struct ir_attr *padding = ir_item(end->padding, position);
    if (ir_count(padding) && ir_count(padding) != ir_count(dimensions))
        return ir_error(plan->ir, end->op, "@%s pads %u dimensions, but walks %u", end->name,
                        ir_count(padding), ir_count(dimensions));
    int64_t last = 0, size = endpoint_segment(end, position)->size;
    for (size_t d = 0; d < ir_count(dimensions); d++) {
        int64_t steps = field_of(dimensions, d, KEY_size);
        int64_t stride = field_of(dimensions, d, KEY_stride);
        if (!require_range(plan, end->op, "a size", steps, 1, UINT32_MAX) ||
            !require_range(plan, end->op, "a stride", stride, 0, UINT32_MAX))
            return false;
        last = count_plus(last, count_times(steps - 1, stride));
    }
    for (size_t d = 0; d < ir_count(padding); d++)
        if (!require_range(plan, end->op, "a padding", field_of(padding, d, KEY_const_pad_before),
                           0, UINT16_MAX) ||
            !require_range(plan, end->op, "a padding", field_of(padding, d, KEY_const_pad_after), 0,
                           UINT16_MAX))
            return false;
    return last < size ||
           ir_error(plan->ir, end->op,
                    "the dimensions of @%s on tile (%u, %u) reach element %ld of only %ld%s",
                    end->name, end->at.col, end->at.row, last, size,
                    end->pool->is_contiguous ? "; windows across objects are not modelled" : "");
}

static bool check_dma(struct plan *plan, const struct endpoint *end)
{
    size_t segments = end->segments.count;
    if ((end->dimensions && end->dimensions->count != segments) ||
        (end->padding && end->padding->count != segments))
        return ir_error(
            plan->ir, end->op,
            "@%s works %zu segments, so its dimensions and padding need a list for each", end->name,
            segments);
    if (end->padding && !end->drains)
        return ir_error(plan->ir, end->op, "@%s receives, and only a sender pads", end->name);
    if (end->pad_value && !end->padding)
        return ir_error(plan->ir, end->op, "@%s has a padValue, but no padDimensions", end->name);
    return ALL_BELOW(i, segments, check_walk(plan, end, i));
}

static bool check_core(struct plan *plan, const struct endpoint *end)
{
    int64_t depth = end->pool->depth;
    if (end->pool->kind == TILE_SHIM)
        return ir_error(plan->ir, end->op, "a core cannot reach the objects of a pool on a shim");
    if (end->push && ir_count(ir_field(end->push, KEY_bd_tags)) != depth)
        return ir_error(plan->ir, end->op, "@%s needs a tag to push for each of its %ld buffers",
                        end->name, depth);
    VEC_FOR (op, end->accesses) {
        int64_t size = ir_get_int(*op, KEY_size, 0);
        if (depth == 0 || ((*op)->kind == IR_FIFO_ACQUIRE && size > depth))
            return ir_error(plan->ir, *op, "this needs %ld objects of @%s at once, but it has %ld",
                            size, end->name, depth) ||
                   ir_note(plan->ir, end->pool->op, "its depth is set here");
    }
    return true;
}

/* Packet routes can share a bare endpoint, as long as its tasks can name their headers. */
static bool check_bare(struct plan *plan, const struct endpoint *end)
{
    if (end->bundle == BUNDLE_CORE && end->channel == UNASSIGNED)
        return ir_error(plan->ir, end->op, "@%s must say which stream port it uses", end->name);
    VEC_FOR (route, end->routes)
        if (end->routes.count > 1 &&
            (!(*route)->is_packet || (end->drains && (*route)->packet_id == UNASSIGNED)))
            return ir_error(plan->ir, end->op,
                            "several routes share @%s, so each needs a packet header%s", end->name,
                            end->drains ? " with an id" : "") ||
                   ir_note(plan->ir, (*route)->op, "this one has none");
    return true;
}

static bool check_route(struct plan *plan, const struct route *route)
{
    if (route->sources.count > 1 && !route->is_packet)
        return ir_error(plan->ir, route->op, "a route with several sources needs a packet header");
    if (route->packet_id == UNASSIGNED)
        return true;
    if (!route->is_packet)
        return ir_error(plan->ir, route->op, "packet_id means nothing without packet");
    return require_range(plan, route->op, "the packet id", route->packet_id, 0, PACKET_IDS - 1);
}

bool check_shapes(struct plan *plan)
{
    static bool (*const checks[])(struct plan *, const struct endpoint *) = {
        [END_CORE] = check_core, [END_DMA] = check_dma, [END_BARE] = check_bare};
    return VEC_ALL(pool, plan->pools, check_pool(plan, *pool)) &&
           VEC_ALL(end, plan->endpoints, checks[(*end)->kind](plan, *end)) &&
           VEC_ALL(route, plan->routes, check_route(plan, *route));
}
