/* Building a plan, and the questions that several stages ask of it. */
#include "alloc/fifo/plan.h"

struct pool *new_pool(struct plan *plan, struct ir_op *op, struct ir_value *tile)
{
    struct pool *pool = ARENA_NEW(plan->ir->arena, struct pool);
    *pool = (struct pool){.op = op, .origin = op->origin, .tile = tile, .repeat = 1};
    ir_tile(tile, &pool->at);
    pool->kind = plan_tile_kind(plan, pool->at);
    return pool;
}

struct endpoint *new_endpoint(struct plan *plan, enum endpoint_kind kind, struct ir_op *op,
                              struct ir_value *tile)
{
    struct endpoint *end = ARENA_NEW(plan->ir->arena, struct endpoint);
    *end = (struct endpoint){.kind = kind,
                             .op = op,
                             .name = ir_sym_name(op),
                             .tile = tile,
                             .bundle = BUNDLE_DMA,
                             .channel = UNASSIGNED,
                             .first_tag = UNASSIGNED};
    ir_tile(tile, &end->at);
    return end;
}

struct route *add_route(struct plan *plan, struct ir_op *op)
{
    struct route *route = ARENA_NEW(plan->ir->arena, struct route);
    const struct ir_attr *header = ir_field(ir_get(op, KEY_transport), KEY_packet);
    if (!header)
        header = ir_get(op, KEY_packet);
    route->op = op;
    route->is_packet = header && ir_attr_int(header, true);
    route->packet_id = ir_field_int(header, KEY_pkt_id, ir_get_int(op, KEY_packet_id, UNASSIGNED));
    route->packet_type = ir_field_int(header, KEY_pkt_type, 0);
    route->keeps_header = ir_get_flag(op, KEY_keep_pkt_header);
    return *VEC_ADD(plan->ir->arena, plan->routes) = route;
}

void add_segment(struct plan *plan, struct pool *pool, int64_t offset, int64_t size)
{
    *VEC_ADD(plan->ir->arena, pool->segments) = (struct segment){.offset = offset, .size = size};
}

void route_connect(struct plan *plan, struct route *route, struct endpoint *end, bool is_source)
{
    endpoint_list *side = is_source ? &route->sources : &route->destinations;
    *VEC_ADD(plan->ir->arena, *side) = end;
    *VEC_ADD(plan->ir->arena, end->routes) = route;
    if (end->kind == END_BARE && end->routes.count == 1)
        end->drains = is_source;
}

struct route *route_between(const struct endpoint *from, const struct endpoint *to)
{
    VEC_FOR (route, to->routes)
        if (!to->drains && (*route)->sources.items[0] == from)
            return *route;
    return NULL;
}

struct endpoint *pool_endpoint(const struct pool *pool, enum endpoint_kind kind, bool drains)
{
    VEC_FOR (end, pool->endpoints)
        if ((*end)->kind == kind && (*end)->drains == drains)
            return *end;
    return NULL;
}

const char *reset_fifo(const struct plan *plan, const struct ir_op *reset)
{
    const char *name = ir_get_string(reset, KEY_symbol);
    const struct ir_op *target = ir_symbol(plan->ir, reset, name);
    if (!target)
        return name;
    if (target->kind == IR_REARM_BINDING)
        return NULL;
    const char *fifo = ir_get_string(target, KEY_fifoName);
    return fifo ? fifo : name;
}

/* A pool that starts full and is never refilled holds constants: nobody has to wait for it. */
bool pool_needs_locks(const struct plan *plan, const struct pool *pool)
{
    if (pool->unsynchronized)
        return false;
    if (pool->depth == 0 || ir_count(pool->initial) != pool->depth ||
        pool_endpoint(pool, END_CORE, false) || pool_endpoint(pool, END_DMA, false))
        return true;
    return VEC_ANY(reset, plan->resets, g_strcmp0(reset_fifo(plan, *reset), pool->name) == 0);
}

int64_t transfer_elements(const struct endpoint *end)
{
    int64_t total = 0;
    for (size_t i = 0; i < end->segments.count; i++) {
        const struct ir_attr *dimensions = ir_item(end->dimensions, i);
        int64_t elements = ir_count(dimensions) ? 1 : endpoint_segment(end, i)->size;
        for (size_t d = 0; d < ir_count(dimensions); d++)
            elements = count_times(elements, ir_field_int(ir_item(dimensions, d), KEY_size, 0));
        total = count_plus(total, elements);
    }
    return total;
}

int64_t chosen_depth(const struct plan *plan, const char *name, int64_t declared)
{
    VEC_FOR (depth, plan->ir->options->fifo_depths)
        if (g_pattern_match_simple(depth->name, name))
            return depth->value;
    return declared;
}

bool require_object_type(struct plan *plan, const struct ir_op *op, const struct ir_attr *type)
{
    if (type && type->kind == ATTR_TYPE && type->type->kind == TYPE_MEMREF && type->type->bits &&
        type->type->elements > 0 && type->type->elements <= UINT32_MAX)
        return true;
    return ir_error(plan->ir, op, "an object must be a memref of a fixed size, and not empty");
}

bool require_range(struct plan *plan, const struct ir_op *op, const char *what, int64_t value,
                   int64_t low, int64_t high)
{
    return (value >= low && value <= high) ||
           ir_error(plan->ir, op, "%s is %ld, but must be from %ld to %ld", what, value, low, high);
}
