/* A core that waits for each dispatch's parameters must move what one dispatch moves. */
#include "alloc/fifo/plan.h"

static int64_t count_syncs(const struct ir_op *sequence)
{
    int64_t syncs = 0;
    IR_FOR_OPS (op, ir_body(sequence))
        syncs += op->kind == IR_SYNC_PARAMETERS;
    return syncs ? syncs : ir_get_int(sequence, KEY_emit_parameter_sync_preamble, true) != 0;
}

/* The sequence that every dispatch must be running: the only one that syncs. Else NULL. */
static const struct ir_op *syncing_sequence(const struct plan *plan)
{
    const struct ir_op *found = NULL;
    IR_FOR_KIND (op, plan->device, IR_SEQUENCE) {
        if (!count_syncs(op))
            continue;
        if (found)
            return NULL;
        found = op;
    }
    return found;
}

static int64_t task_bytes(const struct ir_op *task)
{
    const struct ir_attr *repeat = ir_get(task, KEY_repeat_count);
    int64_t runs = count_runs(task), repeats = ir_attr_int(repeat, 0), bits = 0;
    if (task->kind != IR_CONFIGURE_TASK_FOR || runs == UNKNOWN_COUNT || ir_attr_value(repeat) ||
        repeats < 0)
        return UNKNOWN_COUNT;
    for (const struct ir_op *op = task; (op = ir_walk(task, op));) {
        if (op->kind != IR_DMA_BD)
            continue;
        int64_t length = ir_get_int(op, KEY_len, UNKNOWN_COUNT);
        if (length < 0 || ir_get(op, KEY_length_parameter))
            return UNKNOWN_COUNT;
        bits = count_plus(bits, count_times(length, ir_operand(op, 0)->type->bits));
    }
    return count_times(count_times(runs, count_plus(MIN(repeats, COUNT_CEILING), 1)), bits / 8);
}

static int64_t host_bytes(const struct ir_op *sequence, const struct endpoint *shim)
{
    int64_t total = 0;
    for (const struct ir_op *op = sequence; (op = ir_walk(sequence, op));) {
        if (g_strcmp0(ir_get_string(op, KEY_symbol), shim->name) != 0 &&
            g_strcmp0(ir_get_string(op, KEY_metadata), shim->name) != 0)
            continue;
        int64_t bytes = task_bytes(op);
        if (bytes == UNKNOWN_COUNT)
            return UNKNOWN_COUNT;
        total = count_plus(total, bytes);
    }
    return total;
}

/* What one object puts on the channel, repeats included. */
static int64_t object_bytes(const struct endpoint *end)
{
    int64_t bytes = count_times(transfer_elements(end), end->pool->type->bits) / 8;
    return count_times(bytes, endpoint_repeat(end));
}

/* The DMA that works the pool from the other side than `end`, if there is just one. */
static const struct endpoint *only_dma_opposite(const struct endpoint *end)
{
    const struct endpoint *first = pool_endpoint(end->pool, END_DMA, !end->drains);
    VEC_FOR (other, end->pool->endpoints)
        if (*other != first && (*other)->kind == END_DMA && (*other)->drains != end->drains)
            return NULL;
    return first;
}

/* Objects that a dispatch moves through `end`, which is at most `pools` pools from the host. */
static int64_t host_objects(const struct ir_op *sequence, const struct endpoint *end, int pools)
{
    if (!end || end->iterations || end->dispatch.count || end->routes.count != 1)
        return UNKNOWN_COUNT;
    const struct route *route = end->routes.items[0];
    const endpoint_list *peers = end->drains ? &route->destinations : &route->sources;
    const struct endpoint *peer = peers->items[0];
    if (peers->count > 1 || (peer->kind == END_DMA && pools == 0))
        return UNKNOWN_COUNT;
    int64_t moved = peer->kind == END_BARE
                        ? host_bytes(sequence, peer)
                        : host_objects(sequence, only_dma_opposite(peer), pools - 1);
    if (moved == UNKNOWN_COUNT)
        return UNKNOWN_COUNT;
    int64_t bytes = peer->kind == END_BARE ? moved : count_times(moved, object_bytes(peer));
    return object_bytes(end) && bytes % object_bytes(end) == 0 ? bytes / object_bytes(end)
                                                               : UNKNOWN_COUNT;
}

static bool check_volume(struct plan *plan, const struct endpoint *end)
{
    const struct endpoint *dma = only_dma_opposite(end);
    struct period period;
    if (!dma || dma->selects || end->selects || end->pool->initial ||
        !pool_needs_locks(plan, end->pool) || !find_period(plan, end, &period) || !period.objects ||
        !period.first_acquire || !is_endless_while(period.loop) ||
        !ir_first(period.loop->regions[1].first, IR_WAIT_PARAMETERS))
        return true;
    const struct ir_op *sequence = syncing_sequence(plan);
    int64_t by_host = sequence ? host_objects(sequence, dma, 1) : UNKNOWN_COUNT;
    if (by_host == UNKNOWN_COUNT)
        return true;
    int64_t syncs = count_syncs(sequence), by_core = syncs * period.objects;
    return by_host == by_core ||
           ir_error(plan->ir, period.first_acquire,
                    "in each dispatch the core %s %ld of the objects of @%s and the host moves "
                    "%ld, so they fall out of step",
                    end->drains ? "takes" : "hands over", by_core, end->name, by_host) ||
           ir_note(plan->ir, sequence,
                   "the core's loop makes one pass for each sync of the parameters, and this "
                   "sequence has %ld",
                   syncs);
}

bool check_dispatch_volumes(struct plan *plan)
{
    return VEC_ALL(end, plan->endpoints, !(*end)->accesses.count || check_volume(plan, *end));
}
