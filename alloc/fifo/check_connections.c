/* Checks that every object has someone at each end, and that routes join ends that agree. */
#include "alloc/fifo/plan.h"

/* For each segment, by enum fifo_port: the first two endpoints that work it. */
struct workers {
    const struct endpoint *first[2], *second[2];
};

static struct workers *find_workers(struct plan *plan, const struct pool *pool)
{
    struct workers *workers = ARENA_ARRAY(plan->ir->arena, struct workers, pool->segments.count);
    VEC_FOR (end, pool->endpoints) {
        bool port = (*end)->drains;
        VEC_FOR (index, (*end)->segments)
            *(workers[*index].first[port] ? workers[*index].second + port
                                          : workers[*index].first + port) = *end;
    }
    return workers;
}

static const char *describe_segment(struct plan *plan, const struct pool *pool, size_t index)
{
    struct arena *arena = plan->ir->arena;
    const char *part = pool->segments.count > 1 || pool->op->kind == IR_POOL
                           ? arena_printf(arena, "segment %zu", index)
                           : "the objects";
    return arena_printf(arena, "%s of @%s on tile (%u, %u)", part, pool->name, pool->at.col,
                        pool->at.row);
}

static bool is_in_host_memory(const struct pool *pool)
{
    return pool->buffers &&
           ANY_BELOW(i, pool->depth, pool->buffers[i]->op->kind == IR_EXTERNAL_BUFFER);
}

static bool check_segment(struct plan *plan, const struct pool *pool, size_t index,
                          const struct workers *workers)
{
    static const char *const verbs[] = {"fills", "drains"};
    const bool *manual = pool->segments.items[index].manual;
    for (int port = PORT_PRODUCE; port <= PORT_CONSUME; port++) {
        const struct endpoint *extra = manual[port] ? workers->first[port] : workers->second[port];
        if (extra)
            return ir_error(plan->ir, pool->op, "more than one end %s %s", verbs[port],
                            describe_segment(plan, pool, index)) ||
                   ir_note(plan->ir, extra->op, "@%s is one too many", extra->name);
    }
    for (int port = PORT_CONSUME; port >= PORT_PRODUCE; port--) {
        bool by_host = workers->first[!port] && is_in_host_memory(pool);
        if (workers->first[port] || manual[port] || by_host ||
            (port == PORT_PRODUCE && pool->initial))
            continue;
        ir_error(plan->ir, pool->op, "nothing %s %s", verbs[port],
                 describe_segment(plan, pool, index));
        return pool->op->kind == IR_FIFO &&
               ir_note(plan->ir, pool->op, "no core acquires that end, and no link names it");
    }
    return true;
}

static bool check_actors(struct plan *plan, const struct pool *pool)
{
    const struct workers *workers = find_workers(plan, pool);
    return ALL_BELOW(i, pool->segments.count, check_segment(plan, pool, i, &workers[i]));
}

static bool check_dispatch_route(struct plan *plan, const struct endpoint *dealer,
                                 const struct route *route)
{
    if (route->sources.count != 1 || route->destinations.count != 1)
        return ir_error(plan->ir, route->op,
                        "@%s dispatches, so a route from it has one source and one destination",
                        dealer->name);
    if (!route->is_packet)
        return ir_error(plan->ir, route->op,
                        "@%s dispatches by packet header, and this route has none", dealer->name);
    return VEC_ANY(turn, dealer->dispatch, *turn == route->destinations.items[0]) ||
           ir_error(plan->ir, route->op, "this route leads to @%s, which never gets a turn",
                    route->destinations.items[0]->name) ||
           ir_note(plan->ir, dealer->op, "the turns of @%s are listed here", dealer->name);
}

static bool check_dispatch(struct plan *plan, const struct endpoint *dealer)
{
    if (!VEC_ALL(route, dealer->routes, check_dispatch_route(plan, dealer, *route)))
        return false;
    VEC_FOR (turn, dealer->dispatch)
        if (!route_between(dealer, *turn))
            return ir_error(plan->ir, dealer->op, "@%s has a turn for @%s, but no route to it",
                            dealer->name, (*turn)->name);
    VEC_FOR (turn, dealer->dispatch)
        if ((*turn)->kind == END_DMA && transfer_elements(*turn) != transfer_elements(dealer))
            return ir_error(plan->ir, dealer->op,
                            "each turn of @%s sends %ld elements, but an object of @%s takes %ld",
                            dealer->name, transfer_elements(dealer), (*turn)->name,
                            transfer_elements(*turn));
    return true;
}

static bool check_routed(struct plan *plan, const struct endpoint *end)
{
    if (end->kind == END_CORE)
        return true;
    if (end->routes.count == 0)
        return ir_error(plan->ir, end->op, "no route starts or ends at @%s", end->name);
    if (end->dispatch.count)
        return check_dispatch(plan, end);
    if (end->kind == END_DMA && end->routes.count > 1)
        return ir_error(plan->ir, end->op, "@%s is one channel, but routes name it %zu times",
                        end->name, end->routes.count) ||
               ir_note(plan->ir, end->routes.items[1]->op, "the second is here");
    return true;
}

/* Whichever packet comes next fills the next object, so a packet must be exactly one object. */
static bool check_fan_in(struct plan *plan, const struct route *route)
{
    const struct endpoint *first = NULL;
    size_t sources = route->sources.count;
    for (size_t i = 0; sources > 1 && i < sources + route->destinations.count; i++) {
        const struct endpoint *end =
            i < sources ? route->sources.items[i] : route->destinations.items[i - sources];
        if (end->kind != END_DMA)
            continue;
        if (!first)
            first = end;
        if (transfer_elements(end) != transfer_elements(first))
            return ir_error(plan->ir, route->op,
                            "the ends of a fan-in need objects of one size, but @%s moves %ld "
                            "elements and @%s moves %ld",
                            first->name, transfer_elements(first), end->name,
                            transfer_elements(end));
    }
    return true;
}

bool check_connections(struct plan *plan)
{
    return VEC_ALL(pool, plan->pools, check_actors(plan, *pool)) &&
           VEC_ALL(end, plan->endpoints, check_routed(plan, *end)) &&
           VEC_ALL(route, plan->routes, check_fan_in(plan, *route));
}

/* A header names one whole buffer of the receiver, so all ends need the same buffers. */
static bool require_same_buffers(struct plan *plan, const struct ir_op *blamed,
                                 const struct endpoint *a, const struct endpoint *b)
{
    uint64_t a_bytes = ir_type_bytes(a->pool->type), b_bytes = ir_type_bytes(b->pool->type);
    if (endpoint_descriptors(a) == endpoint_descriptors(b) && a_bytes == b_bytes)
        return true;
    return ir_error(plan->ir, blamed,
                    "the ends of an out-of-order route need the same buffers, but tile (%u, %u) "
                    "has %ld of %lu bytes and tile (%u, %u) has %ld of %lu",
                    a->at.col, a->at.row, endpoint_descriptors(a), a_bytes, b->at.col, b->at.row,
                    endpoint_descriptors(b), b_bytes);
}

bool check_out_of_order(struct plan *plan)
{
    VEC_FOR (route, plan->routes) {
        const struct endpoint *sender = (*route)->sources.items[0], *first = NULL;
        VEC_FOR (receiver, (*route)->destinations) {
            if ((*route)->sources.count > 1 || !(*receiver)->out_of_order)
                continue;
            first = first ? first : *receiver;
            if (!require_same_buffers(plan, (*route)->op, first, *receiver) ||
                (sender->out_of_order &&
                 !require_same_buffers(plan, sender->op, sender, *receiver)))
                return false;
        }
    }
    return true;
}
