/* Finds the endpoint that each acquire and release works through. */
#include "alloc/fifo/declared.h"

static bool attach(struct plan *plan, struct endpoint *end, struct ir_op *core, struct ir_op *op)
{
    if (end->core && end->core != core)
        return ir_error(plan->ir, core, "tile (%u, %u) has two cores", end->at.col, end->at.row);
    end->core = core;
    *VEC_ADD(plan->ir->arena, end->accesses) = op;
    return true;
}

static bool attach_to_endpoint(struct plan *plan, struct endpoint *end, struct ir_op *core,
                               struct ir_op *op)
{
    if (ir_get(op, KEY_port))
        return ir_error(plan->ir, op, "@%s is an endpoint, so it takes no port", end->name);
    if (!tile_equal(end->at, ir_op_tile(core)))
        return ir_error(plan->ir, core, "this core uses @%s, which is on tile (%u, %u)", end->name,
                        end->at.col, end->at.row) ||
               ir_note(plan->ir, op, "here");
    return attach(plan, end, core, op);
}

static bool check_acquire(struct plan *plan, const struct fifo *fifo, struct fifo_end *end,
                          const struct ir_op *op)
{
    for (unsigned i = 0; i < op->result_count; i++)
        if (!ir_type_equal(op->results[i].type, end->type) &&
            !ir_type_equal(op->results[i].type, fifo->ends[0].type))
            return ir_error(plan->ir, op, "the type here is not that of the objects of @%s",
                            fifo->name) ||
                   ir_note(plan->ir, fifo->op, "it is declared here");
    int64_t size = ir_get_int(op, KEY_size, 0);
    /* Older compilers make room for the largest acquire whatever the declaration says. */
    if (size > end->depth && size > end->largest_acquire)
        ir_warn(plan->ir, op,
                "this holds %ld objects of @%s, whose depth is %ld; mlir-aie has refused that "
                "since August 2026",
                size, fifo->name, end->depth);
    end->largest_acquire = MAX(end->largest_acquire, size);
    return true;
}

static bool attach_to_fifo(struct plan *plan, struct fifo *fifo, struct ir_op *core,
                           struct ir_op *op)
{
    if (!ir_get(op, KEY_port))
        return ir_error(plan->ir, op, "say which end of @%s is meant: Produce or Consume",
                        fifo->name);
    bool drains = ir_get_int(op, KEY_port, 0) == PORT_CONSUME;
    struct tile tile = ir_op_tile(core);
    struct fifo_end *end = drains ? fifo_consumer_on(fifo, tile) : fifo->ends;
    if (!end || !tile_equal(end->at, tile))
        return ir_error(plan->ir, core,
                        "tile (%u, %u) is not a %s of @%s, but its core acts as one", tile.col,
                        tile.row, drains ? "consumer" : "producer", fifo->name) ||
               ir_note(plan->ir, op, "here");
    if (end->is_stream)
        return ir_error(plan->ir, op, "this end of @%s is a stream port: it has no objects",
                        fifo->name);
    if (fifo->link && fifo->is_link_output != drains && tile_equal(fifo->link->meeting->at, tile))
        return ir_error(plan->ir, fifo->link->op,
                        "this link forwards @%s by DMA, so the core on its tile cannot use it too",
                        fifo->name) ||
               ir_note(plan->ir, op, "the core uses it here");
    if (op->kind == IR_FIFO_ACQUIRE && !check_acquire(plan, fifo, end, op))
        return false;
    if (!end->core) {
        end->core = new_endpoint(plan, END_CORE, fifo->op, end->tile);
        end->core->drains = drains;
    }
    return attach(plan, end->core, core, op);
}

bool declare_access(struct plan *plan, struct ir_op *op)
{
    const char *name = ir_get_string(op, KEY_symbol);
    struct ir_op *core = ir_ancestor(op, IR_CORE), *target = ir_symbol(plan->ir, op, name);
    bool acquires = op->kind == IR_FIFO_ACQUIRE;
    if (!core)
        return ir_error(plan->ir, op, "%s must stand in the body of a core", ir_op_name(op));
    if (!require_range(plan, op, "the number of objects", ir_get_int(op, KEY_size, -1), acquires,
                       LOCK_MAX))
        return false;
    if (target && target->kind == IR_CORE_ENDPOINT && ir_parent(target) == plan->device)
        return attach_to_endpoint(plan, target->mark, core, op);
    struct fifo *fifo = find_fifo(plan, op, name);
    return fifo && attach_to_fifo(plan, fifo, core, op);
}
