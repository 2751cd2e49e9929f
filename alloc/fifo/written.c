/* Reads the pools, endpoints and routes that a design spells out itself. */
#include "alloc/fifo/plan.h"

/* What the symbol names, if that is an op of one of the two kinds; else NULL, after an error. */
static struct ir_op *find(struct plan *plan, const struct ir_op *user, const struct ir_attr *symbol,
                          enum ir_kind kind, enum ir_kind other_kind, const char *wanted)
{
    const char *name = ir_attr_string(symbol);
    struct ir_op *op = ir_symbol(plan->ir, user, name);
    if (op && (op->kind == kind || op->kind == other_kind) && ir_parent(op) == plan->device)
        return op;
    ir_error(plan->ir, user, "@%s is not %s of this device", name ? name : "", wanted);
    return NULL;
}

static bool read_buffers(struct plan *plan, struct pool *pool, const struct ir_attr *names)
{
    if (names->count != (pool->is_contiguous ? 1 : pool->depth))
        return ir_error(plan->ir, pool->op, "the pool has depth %ld, but lists %u buffers",
                        pool->depth, names->count);
    pool->buffers = ARENA_ARRAY(plan->ir->arena, struct ir_value *, (size_t)pool->depth);
    for (size_t i = 0; i < (size_t)pool->depth; i++) {
        struct ir_op *buffer = find(plan, pool->op, ir_item(names, i % names->count), IR_BUFFER,
                                    IR_EXTERNAL_BUFFER, "a buffer");
        if (!buffer)
            return false;
        pool->buffers[i] = buffer->results;
    }
    return true;
}

static bool read_segment(struct plan *plan, struct pool *pool, const struct ir_op *op)
{
    static const enum ir_key lock_keys[] = {KEY_produceLock, KEY_consumeLock};
    static const enum ir_key manual_keys[] = {KEY_manualFill, KEY_manualDrain};
    int64_t offset = ir_get_int(op, KEY_offset, -1), size = ir_get_int(op, KEY_size, -1);
    if (!require_range(plan, pool->op, "a segment's offset", offset, 0, pool->type->elements - 1) ||
        !require_range(plan, pool->op, "a segment's size", size, 1, pool->type->elements - offset))
        return false;
    add_segment(plan, pool, offset, size);
    struct segment *segment = &pool->segments.items[pool->segments.count - 1];
    for (int port = PORT_PRODUCE; port <= PORT_CONSUME; port++) {
        const struct ir_attr *name = ir_get(op, lock_keys[port]);
        struct ir_op *lock = name ? find(plan, pool->op, name, IR_LOCK, IR_LOCK, "a lock") : NULL;
        if (name && !lock)
            return false;
        segment->locks[port] = lock ? lock->results : NULL;
        segment->manual[port] = ir_get_flag(op, manual_keys[port]);
    }
    return true;
}

static bool read_segments(struct plan *plan, struct pool *pool)
{
    IR_FOR_KIND (op, pool->op, IR_SEGMENT)
        if (!read_segment(plan, pool, op))
            return false;
    if (!pool->segments.count)
        add_segment(plan, pool, 0, pool->type->elements);
    return true;
}

bool read_pool(struct plan *plan, struct ir_op *op)
{
    if (!require_object_type(plan, op, ir_get(op, KEY_elem_type)))
        return false;
    struct pool *pool = op->mark = new_pool(plan, op, ir_operand(op, 0));
    const char *symbol = ir_sym_name(op), *fifo = ir_get_string(op, KEY_fifoName);
    size_t suffix = g_str_has_suffix(symbol, "_pool") ? strlen("_pool") : 0;
    pool->name = fifo ? fifo : symbol;
    pool->prefix = arena_strndup(plan->ir->arena, symbol, strlen(symbol) - suffix);
    pool->type = ir_get(op, KEY_elem_type)->type;
    pool->depth = chosen_depth(plan, pool->name, ir_get_int(op, KEY_depth, -1));
    pool->repeat = ir_get_int(op, KEY_repeatCount, 1);
    pool->initial = ir_get(op, KEY_initValues);
    pool->unsynchronized = ir_get_flag(op, KEY_disableSynchronization);
    if (ir_get(op, KEY_locks))
        return ir_error(plan->ir, op, "a lock for each buffer is for AIE1; give segments theirs");
    pool->is_contiguous = ir_get_flag(op, KEY_contiguous);
    if (ir_get(op, KEY_zeroObjects))
        ir_gap(plan->ir, op, "a pool with objects of zeros, for windows, is not modelled");
    const struct ir_attr *buffers = ir_get(op, KEY_buffers);
    return require_range(plan, op, "the depth", pool->depth, 0, MAX_FIFO_DEPTH) &&
           require_range(plan, op, "repeatCount", pool->repeat, 1, MAX_FIFO_COUNT) &&
           require_range(plan, op, "the number of initial objects", ir_count(pool->initial), 0,
                         pool->depth) &&
           (!buffers || read_buffers(plan, pool, buffers)) && read_segments(plan, pool);
}

static bool select_segments(struct plan *plan, struct endpoint *end)
{
    const struct ir_attr *indices = ir_get(end->op, KEY_segments);
    int64_t available = (int64_t)end->pool->segments.count, lowest = 0;
    end->selects = indices != NULL;
    if (indices ? indices->count == 0 : available > 1)
        return ir_error(plan->ir, end->op, "@%s must say which of the pool's segments it works",
                        end->name);
    for (size_t i = 0; i < MAX(ir_count(indices), 1); i++) {
        int64_t index = indices ? ir_item_int(indices, i, -1) : 0;
        if (index < lowest || index >= available)
            return ir_error(plan->ir, end->op,
                            "@%s must list segments of the pool's %ld, each once and in order",
                            end->name, available);
        if (end->kind == END_CORE && i && index != lowest)
            return ir_error(plan->ir, end->op,
                            "a core sees its segments as one memref, so @%s cannot skip any",
                            end->name);
        *VEC_ADD(plan->ir->arena, end->segments) = (size_t)index;
        lowest = index + 1;
    }
    return true;
}

static bool read_transfers(struct plan *plan, struct endpoint *end)
{
    const struct ir_op *op = end->op;
    end->dimensions = ir_get(op, KEY_dimensions);
    end->padding = ir_get(op, KEY_padDimensions);
    end->pad_value = ir_get_int(op, KEY_padValue, 0);
    end->iterations = ir_get_int(op, KEY_iterCount, 0);
    end->out_of_order = ir_get_flag(op, KEY_out_of_order);
    return require_range(plan, op, "iterCount", ir_get_int(op, KEY_iterCount, 1), 1,
                         MAX_FIFO_COUNT);
}

bool read_endpoint(struct plan *plan, struct ir_op *op)
{
    enum endpoint_kind kind = op->kind == IR_CORE_ENDPOINT  ? END_CORE
                              : op->kind == IR_DMA_ENDPOINT ? END_DMA
                                                            : END_BARE;
    if (!require_range(plan, op, "channelIndex", ir_get_int(op, KEY_channelIndex, 0), 0, INT32_MAX))
        return false;
    struct endpoint *end = op->mark = new_endpoint(plan, kind, op, ir_operand(op, 0));
    end->fifo = ir_get_string(op, KEY_fifoName);
    end->channel = ir_get_int(op, KEY_channelIndex, UNASSIGNED);
    end->packet = ir_get(op, KEY_packet);
    if (kind == END_BARE) {
        end->bundle = (enum bundle)ir_get_int(op, KEY_bundle, BUNDLE_DMA);
        return end->bundle == BUNDLE_DMA || end->bundle == BUNDLE_CORE ||
               end->bundle == BUNDLE_PLIO ||
               ir_error(plan->ir, op, "a route ends at DMA, Core or PLIO");
    }
    struct ir_op *pool = find(plan, op, ir_get(op, KEY_pool), IR_POOL, IR_POOL, "a pool");
    if (!pool)
        return false;
    end->pool = pool->mark;
    end->drains = ir_get_flag(op, KEY_drains);
    end->push = ir_get(op, KEY_core_push);
    *VEC_ADD(plan->ir->arena, end->pool->endpoints) = end;
    return select_segments(plan, end) && (kind == END_CORE || read_transfers(plan, end));
}

static struct endpoint *find_channel(struct plan *plan, const struct ir_op *user,
                                     const struct ir_attr *symbol)
{
    struct ir_op *op =
        find(plan, user, symbol, IR_DMA_ENDPOINT, IR_ROUTE_ENDPOINT, "a DMA or route endpoint");
    return op ? op->mark : NULL;
}

static bool connect_side(struct plan *plan, struct route *route, bool is_source)
{
    const struct ir_attr *names = ir_get(route->op, is_source ? KEY_from : KEY_to);
    for (size_t i = 0; i < ir_count(names); i++) {
        struct endpoint *end = find_channel(plan, route->op, ir_item(names, i));
        if (!end)
            return false;
        route_connect(plan, route, end, is_source);
        if (end->drains != is_source)
            return ir_error(plan->ir, route->op, "@%s %s, so it cannot be a %s of this route",
                            end->name, end->drains ? "sends" : "receives",
                            is_source ? "source" : "destination");
    }
    return ir_count(names) ||
           ir_error(plan->ir, route->op, "a route needs a source and a destination");
}

static bool read_channels(struct plan *plan, const struct endpoint *end,
                          const struct ir_attr *names, endpoint_list *list)
{
    for (size_t i = 0; i < ir_count(names); i++)
        if (!(*VEC_ADD(plan->ir->arena, *list) = find_channel(plan, end->op, ir_item(names, i))))
            return false;
    return true;
}

static bool read_dispatch(struct plan *plan, struct endpoint *end)
{
    const struct ir_attr *names = ir_get(end->op, KEY_dispatch);
    if (names && (!end->drains || !names->count))
        return ir_error(plan->ir, end->op, "to dispatch, @%s must drain and list a destination",
                        end->name);
    return read_channels(plan, end, names, &end->dispatch);
}

/* A core needs each object as a memref of its own, as does an initial value. */
static void part_objects(struct plan *plan, struct pool *pool)
{
    if (!pool->is_contiguous || !(pool->initial || pool_endpoint(pool, END_CORE, false) ||
                                  pool_endpoint(pool, END_CORE, true)))
        return;
    if (pool->buffers)
        ir_gap(plan->ir, pool->op,
               "that this pool lies in the one buffer that it names is not modelled");
    pool->is_contiguous = false;
    pool->buffers = NULL;
}

bool connect_written_routes(struct plan *plan)
{
    VEC_FOR (route, plan->routes)
        if ((*route)->op->kind == IR_ROUTE &&
            (!connect_side(plan, *route, true) || !connect_side(plan, *route, false)))
            return false;
    VEC_FOR (end, plan->endpoints)
        if ((*end)->op->kind == IR_DMA_ENDPOINT &&
            (!read_dispatch(plan, *end) ||
             !read_channels(plan, *end, ir_get((*end)->op, KEY_turns), &(*end)->turns)))
            return false;
    if (!VEC_ALL(end, plan->endpoints, !(*end)->turns.count || check_turns(plan, *end)))
        return false;
    VEC_FOR (pool, plan->pools)
        part_objects(plan, *pool);
    return true;
}
