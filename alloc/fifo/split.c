/* Splits each fifo into pools, endpoints and a route. */
#include "alloc/fifo/declared.h"

/* Unless it is fixed: enough for the largest acquire, and one more for the DMA to work on. */
static int64_t depth_at(const struct fifo *fifo, const struct fifo_end *end)
{
    if (end == fifo->ends ? fifo->initial != NULL : fifo->lists_depths)
        return end->depth;
    int64_t declared = fifo->ends[0].depth, held = end->largest_acquire;
    return declared == 0 || held == 0 || (held == 1 && declared == 1) ? declared : held + 1;
}

/* The pool of one end, with no segments yet. */
static struct pool *pool_of(struct plan *plan, const struct fifo *fifo, const struct fifo_end *end,
                            struct ir_value *tile)
{
    struct pool *pool = new_pool(plan, fifo->op, tile);
    pool->name = pool->prefix = fifo->name;
    pool->type = end->type;
    pool->depth = depth_at(fifo, end);
    pool->unsynchronized = ir_get_flag(fifo->op, KEY_disable_synchronization);
    if (end == fifo->ends) {
        pool->initial = fifo->initial;
        pool->repeat = MAX(fifo->repeat, 1);
    } else if (fifo->end_count > 2) {
        pool->prefix =
            arena_printf(plan->ir->arena, "%s_%td_cons", fifo->name, end - fifo->ends - 1);
    } else {
        pool->prefix = arena_printf(plan->ir->arena, "%s_cons", fifo->name);
    }
    return pool;
}

static struct pool *add_whole(struct plan *plan, struct pool *pool)
{
    add_segment(plan, pool, 0, pool->type->elements);
    return *VEC_ADD(plan->ir->arena, plan->pools) = pool;
}

/* Each part runs to the next one's offset. With no offsets, the parts lie end to end. */
static bool add_parts(struct plan *plan, const struct fifo_link *link, const fifo_list *parts)
{
    const struct ir_attr *offsets =
        ir_get(link->op, parts == &link->inputs ? KEY_src_offsets : KEY_dst_offsets);
    int64_t offset = ir_item_int(offsets, 0, 0);
    for (size_t i = 0; i < parts->count; i++) {
        if (!require_range(plan, link->op, "an offset", offset, 0, link->pool->type->elements - 1))
            return false;
        int64_t next = offset + parts->items[i]->ends->type->elements;
        if (offsets)
            next = ir_item_int(offsets, i + 1, link->pool->type->elements);
        if (next <= offset)
            return ir_error(plan->ir, link->op, "the offsets of a link must rise");
        add_segment(plan, link->pool, offset, next - offset);
        offset = next;
    }
    return true;
}

bool split_link(struct plan *plan, struct ir_op *op)
{
    struct fifo_link *link = op->mark;
    const struct fifo *owner = link->owner;
    const struct fifo_end *end =
        owner->is_link_output ? owner->ends : fifo_consumer_on(owner, link->meeting->at);
    struct pool *pool = link->pool = pool_of(plan, owner, end, link->meeting->tile);
    pool->op = link->op;
    pool->type = owner->ends->type;
    pool->repeat = MAX(link->outputs.items[0]->repeat, 1);
    const fifo_list *parts = link->inputs.count > 1 ? &link->inputs : &link->outputs;
    if (parts->count > 1 && !link->takes_turns)
        return add_parts(plan, link, parts);
    add_segment(plan, pool, 0, pool->type->elements);
    return true;
}

/* Whether the fifo is one of several on its side of a link. */
static bool is_one_of_many(const struct fifo *fifo)
{
    const struct fifo_link *link = fifo->link;
    return link && (fifo->is_link_output ? link->outputs.count : link->inputs.count) > 1;
}

static bool is_linked_end(const struct fifo *fifo, const struct fifo_end *end)
{
    return fifo->link && fifo->is_link_output == (end == fifo->ends) &&
           tile_equal(end->at, fifo->link->meeting->at);
}

static void add_endpoint(struct plan *plan, const struct fifo *fifo, struct endpoint *end,
                         struct pool *pool)
{
    struct arena *arena = plan->ir->arena;
    end->fifo = fifo->name;
    *VEC_ADD(arena, plan->endpoints) = end;
    if (!pool)
        return;
    end->pool = pool;
    end->selects = pool->segments.count > 1;
    *VEC_ADD(arena, pool->endpoints) = end;
    for (size_t i = 0; i < pool->segments.count; i++)
        if (!end->selects || !is_one_of_many(fifo) || i == fifo->link_position)
            *VEC_ADD(arena, end->segments) = i;
}

static struct pool *add_external_pool(struct plan *plan, const struct fifo *fifo,
                                      const struct fifo_end *end)
{
    struct pool *pool = pool_of(plan, fifo, end, end->tile);
    pool->depth = (int64_t)end->external.count;
    pool->buffers = ARENA_ARRAY(plan->ir->arena, struct ir_value *, end->external.count);
    for (size_t i = 0; i < end->external.count; i++) {
        pool->buffers[i] = end->external.items[i]->results;
        pool->type = pool->buffers[i]->type;
    }
    return add_whole(plan, pool);
}

/* NULL for an end that holds no objects. */
static struct pool *pool_for_dma(struct plan *plan, const struct fifo *fifo,
                                 const struct fifo_end *end)
{
    if (is_linked_end(fifo, end))
        return fifo->link->pool;
    if (plan_tile_kind(plan, end->at) == TILE_SHIM)
        return end->external.count && !ir_get_flag(fifo->op, KEY_plio)
                   ? add_external_pool(plan, fifo, end)
                   : NULL;
    return end->is_stream ? NULL : add_whole(plan, pool_of(plan, fifo, end, end->tile));
}

static const struct ir_attr *for_each_segment(struct plan *plan, const struct endpoint *end,
                                              const struct ir_attr *item)
{
    if (!item)
        return NULL;
    struct ir_attr *list = ARENA_NEW(plan->ir->arena, struct ir_attr);
    *list = ir_list(plan->ir, end->segments.count);
    for (size_t i = 0; i < list->count; i++)
        list->items[i] = *item;
    return list;
}

static void describe_transfers(struct plan *plan, const struct fifo *fifo,
                               const struct fifo_end *end, struct endpoint *dma)
{
    dma->dimensions = for_each_segment(plan, dma, end->dimensions);
    dma->out_of_order = fifo->out_of_order;
    /* The sender repeats each object within a pass; the receiver needs more passes instead. */
    dma->iterations = fifo->iterations * (dma->drains ? 1 : MAX(fifo->repeat, 1));
    if (dma->drains) {
        dma->padding = for_each_segment(plan, dma, fifo->padding);
        dma->pad_value = ir_get_int(fifo->op, KEY_padValue, 0);
        dma->core_pushes = fifo->core_pushes;
    }
}

static struct endpoint *split_end(struct plan *plan, const struct fifo *fifo,
                                  const struct fifo_end *end)
{
    bool is_shared = is_linked_end(fifo, end) && fifo->link->takes_turns && is_one_of_many(fifo);
    if (is_shared && fifo->link->shared_end)
        return fifo->link->shared_end;
    struct pool *pool = pool_for_dma(plan, fifo, end);
    if (pool && end->core)
        add_endpoint(plan, fifo, end->core, pool);
    struct endpoint *channel = new_endpoint(plan, pool ? END_DMA : END_BARE, fifo->op, end->tile);
    channel->drains = end == fifo->ends;
    channel->channel = end->channel;
    add_endpoint(plan, fifo, channel, pool);
    if (pool)
        describe_transfers(plan, fifo, end, channel);
    else if (end->is_stream)
        channel->bundle = BUNDLE_CORE;
    else if (ir_get_flag(fifo->op, KEY_plio))
        channel->bundle = BUNDLE_PLIO;
    if (is_shared)
        fifo->link->shared_end = channel;
    return channel;
}

/* The inputs of a link that takes turns share one route; its outputs share one sender. */
static void split_over_dma(struct plan *plan, const struct fifo *fifo)
{
    struct fifo_link *turns = is_one_of_many(fifo) && fifo->link->takes_turns ? fifo->link : NULL;
    bool joins_route = turns && !fifo->is_link_output && turns->shared_end;
    struct route *route =
        joins_route ? turns->shared_end->routes.items[0] : add_route(plan, fifo->op);
    route->is_packet |= turns || fifo->out_of_order;
    route_connect(plan, route, split_end(plan, fifo, fifo->ends), true);
    for (size_t i = 1; i < fifo->end_count && !joins_route; i++)
        route_connect(plan, route, split_end(plan, fifo, &fifo->ends[i]), false);
    if (turns && fifo->is_link_output) {
        endpoint_list *dispatch = &turns->shared_end->dispatch;
        while (dispatch->count < turns->outputs.count)
            *VEC_ADD(plan->ir->arena, *dispatch) = NULL;
        dispatch->items[fifo->link_position] = route->destinations.items[0];
    }
}

static bool both_ends_reach(const struct plan *plan, const struct fifo *fifo, struct tile tile)
{
    return tile_reaches_memory(plan->ir->device, fifo->ends[0].at, tile) &&
           tile_reaches_memory(plan->ir->device, fifo->ends[1].at, tile);
}

/* The tile whose memory both ends work on, or NULL if the objects travel by DMA. */
static struct ir_value *shared_tile(const struct plan *plan, const struct fifo *fifo)
{
    const struct fifo_end *producer = fifo->ends, *consumer = fifo->ends + 1;
    if (fifo->wants_dma || fifo->end_count > 2 || producer->dimensions || consumer->dimensions)
        return NULL;
    bool on_producer = both_ends_reach(plan, fifo, producer->at);
    bool on_consumer = both_ends_reach(plan, fifo, consumer->at);
    if (!on_producer && !on_consumer)
        return NULL;
    if (fifo->allocate && both_ends_reach(plan, fifo, ir_op_tile(fifo->allocate)))
        return ir_operand(fifo->allocate, 0);
    if (fifo->link)
        return NULL;
    bool prefers_consumer = ir_get_int(fifo->op, KEY_via_shared_mem, 0) == 1;
    return on_consumer && (prefers_consumer || !on_producer) ? consumer->tile : producer->tile;
}

static void split_over_memory(struct plan *plan, const struct fifo *fifo, struct ir_value *tile)
{
    struct pool *pool =
        fifo->link ? fifo->link->pool : add_whole(plan, pool_of(plan, fifo, fifo->ends, tile));
    if (!fifo->link)
        pool->depth = fifo->ends[0].depth;
    for (size_t i = 0; i < fifo->end_count; i++)
        if (fifo->ends[i].core)
            add_endpoint(plan, fifo, fifo->ends[i].core, pool);
}

bool split_fifo(struct plan *plan, struct ir_op *op)
{
    struct fifo *fifo = op->mark;
    bool owns_link = fifo->link && fifo->link->owner == fifo;
    if (fifo->allocate && (!fifo->link || owns_link) &&
        !both_ends_reach(plan, fifo, ir_op_tile(fifo->allocate)))
        return ir_error(plan->ir, fifo->allocate,
                        "the two ends of @%s do not both reach the memory of this tile",
                        fifo->name);
    if (owns_link)
        *VEC_ADD(plan->ir->arena, plan->pools) = fifo->link->pool;
    struct ir_value *tile = shared_tile(plan, fifo);
    if (!tile && fifo->wants_shared_memory)
        return ir_error(plan->ir, fifo->op, "@%s asks for shared memory, but needs a DMA",
                        fifo->name);
    if (tile)
        split_over_memory(plan, fifo, tile);
    else
        split_over_dma(plan, fifo);
    return true;
}
