/* The stages of objectFIFO lowering, in order. */
#include "alloc/fifo/fifo.h"

#include "alloc/fifo/declared.h"

static bool is_endpoint(const struct ir_op *op)
{
    return op->kind == IR_CORE_ENDPOINT || op->kind == IR_DMA_ENDPOINT ||
           op->kind == IR_ROUTE_ENDPOINT;
}

static bool is_declaration(const struct ir_op *op)
{
    return is_endpoint(op) || op->kind == IR_FIFO || op->kind == IR_FIFO_LINK ||
           op->kind == IR_FIFO_ALLOCATE || op->kind == IR_FIFO_EXTERNAL || op->kind == IR_POOL ||
           op->kind == IR_ROUTE;
}

static void note_tag(struct plan *plan, const struct ir_op *op)
{
    int64_t tag = MAX(ir_get_int(op, KEY_bd_tag, -1), ir_get_int(op, KEY_out_of_order_tag, -1));
    plan->next_tag = MAX(plan->next_tag, MIN(tag, INT32_MAX) + 1);
}

/* The one walk over the whole device; the stages work from its lists. */
static void gather(struct plan *plan, op_list *declarations)
{
    struct arena *arena = plan->ir->arena;
    for (struct ir_op *op = plan->device; (op = ir_walk(plan->device, op));) {
        if (op->kind == IR_FIFO_ACQUIRE || op->kind == IR_FIFO_RELEASE)
            *VEC_ADD(arena, plan->accesses) = op;
        else if (op->kind == IR_CHANNEL_RESET_FOR)
            *VEC_ADD(arena, plan->resets) = op;
        else if (op->kind == IR_DMA_START)
            *VEC_ADD(arena, plan->starts) = op;
        else if (op->kind == IR_CONFIGURE_TASK_FOR)
            *VEC_ADD(arena, plan->named_tasks) = op;
        else if (op->kind == IR_DMA_BD)
            note_tag(plan, op);

        else if (is_declaration(op))
            *VEC_ADD(arena, *declarations) = op;
    }
}

static bool read_holder(struct plan *plan, struct ir_op *op)
{
    if (op->kind == IR_FIFO)
        return declare_fifo(plan, op);
    return op->kind != IR_POOL || read_pool(plan, op);
}

static bool read_attachment(struct plan *plan, struct ir_op *op)
{
    if (op->kind == IR_FIFO_LINK)
        return declare_link(plan, op);
    if (op->kind == IR_FIFO_ALLOCATE || op->kind == IR_FIFO_EXTERNAL)
        return declare_placement(plan, op);
    return !is_endpoint(op) || read_endpoint(plan, op);
}

static bool make_link_pool(struct plan *plan, struct ir_op *op)
{
    return op->kind != IR_FIFO_LINK || split_link(plan, op->mark);
}

static bool add_to_plan(struct plan *plan, struct ir_op *op)
{
    if (op->kind == IR_POOL)
        *VEC_ADD(plan->ir->arena, plan->pools) = op->mark;
    else if (is_endpoint(op))
        *VEC_ADD(plan->ir->arena, plan->endpoints) = op->mark;
    else if (op->kind == IR_ROUTE)
        add_route(plan, op);
    return op->kind != IR_FIFO || split_fifo(plan, op->mark);
}

static bool for_each(struct plan *plan, const op_list *ops,
                     bool (*step)(struct plan *, struct ir_op *))
{
    VEC_FOR (op, *ops)
        if (!step(plan, *op))
            return false;
    return true;
}

/* A symbol may be used before it is defined, hence the several rounds. */
static bool make_plan(struct plan *plan, const op_list *declarations)
{
    return for_each(plan, declarations, read_holder) &&
           for_each(plan, declarations, read_attachment) &&
           for_each(plan, &plan->accesses, declare_access) &&
           for_each(plan, declarations, make_link_pool) &&
           for_each(plan, declarations, add_to_plan) && connect_written_routes(plan) &&
           check_shapes(plan);
}

/* Instructions from elsewhere show that the user's compiler, an older one, took the design. */
static bool verify(struct plan *plan)
{
    const struct ir *ir = plan->ir;
    if (ir->options->skip_fifo_checks || (check_connections(plan) && check_cores(plan) &&
                                          check_dispatch_volumes(plan) && check_out_of_order(plan)))
        return true;
    if (ir->options->instructions)
        ir->findings->list.items[ir->findings->list.count - 1]->severity = SEVERITY_WARNING;
    return ir->options->instructions != NULL;
}

bool lower_fifos(struct ir *ir, struct ir_op *device)
{
    if (!ir_created(ir, IR_FIFO, IR_ROUTE) && !ir->given[KEY_endpoint])
        return true;
    struct plan plan = {.ir = ir, .device = device};
    op_list declarations = {0};
    gather(&plan, &declarations);
    if (!make_plan(&plan, &declarations) || !verify(&plan))
        return false;
    allocate_pools(&plan);
    if (!assign_channels(&plan) || !emit_flows(&plan) || !emit_dma_programs(&plan) ||
        !bind_sequences(&plan))
        return false;
    lower_accesses(&plan);
    VEC_FOR (op, declarations)
        ir_erase(*op);
    return true;
}
