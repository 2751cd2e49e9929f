/* The stages of objectFIFO lowering, in order. */
#include "alloc/passes.h"

#include "alloc/fifo/declared.h"

typedef bool planning_step(struct plan *plan, struct ir_op *op);

static bool list_pool(struct plan *plan, struct ir_op *op)
{
    *VEC_ADD(plan->ir->arena, plan->pools) = op->mark;
    return true;
}

static bool list_endpoint(struct plan *plan, struct ir_op *op)
{
    *VEC_ADD(plan->ir->arena, plan->endpoints) = op->mark;
    return true;
}

static bool list_route(struct plan *plan, struct ir_op *op)
{
    return add_route(plan, op);
}

/* A symbol may be used before it is defined, hence the several rounds. */
enum { HOLDERS, PARTS, ACCESSES, LINK_POOLS, LISTING, ROUNDS };
static planning_step *const steps[IR_KIND_COUNT][ROUNDS] = {
    [IR_FIFO] = {[HOLDERS] = declare_fifo, [LISTING] = split_fifo},
    [IR_FIFO_LINK] = {[PARTS] = declare_link, [LINK_POOLS] = split_link},
    [IR_FIFO_ALLOCATE... IR_FIFO_EXTERNAL] = {[PARTS] = declare_placement},
    [IR_FIFO_ACQUIRE... IR_FIFO_RELEASE] = {[ACCESSES] = declare_access},
    [IR_POOL] = {[HOLDERS] = read_pool, [LISTING] = list_pool},
    [IR_CORE_ENDPOINT... IR_ROUTE_ENDPOINT] = {[PARTS] = read_endpoint, [LISTING] = list_endpoint},
    [IR_ROUTE] = {[LISTING] = list_route},
};

/* The one walk over the whole device; the stages work from its lists. */
static void gather(struct plan *plan, op_list *ops)
{
    struct arena *arena = plan->ir->arena;
    for (struct ir_op *op = plan->device; (op = ir_walk(plan->device, op));) {
        int64_t tag = MAX(ir_get_int(op, KEY_bd_tag, -1), ir_get_int(op, KEY_out_of_order_tag, -1));
        if (op->kind == IR_CHANNEL_RESET_FOR)
            *VEC_ADD(arena, plan->resets) = op;
        else if (op->kind == IR_DMA_START)
            *VEC_ADD(arena, plan->starts) = op;
        else if (op->kind == IR_CONFIGURE_TASK_FOR)
            *VEC_ADD(arena, plan->named_tasks) = op;
        else if (op->kind == IR_DMA_BD)
            plan->next_tag = MAX(plan->next_tag, MIN(tag, INT32_MAX) + 1);

        else if (op->kind >= IR_FIFO && op->kind <= IR_ROUTE && op->kind != IR_SEGMENT)
            *VEC_ADD(arena, *ops) = op;
    }
}

static bool make_plan(struct plan *plan, const op_list *ops)
{
    for (unsigned round = 0; round < ROUNDS; round++)
        VEC_FOR (op, *ops)
            if (steps[(*op)->kind][round] && !steps[(*op)->kind][round](plan, *op))
                return false;
    return connect_written_routes(plan) && check_shapes(plan);
}

/* Instructions from elsewhere show that the user's compiler, an older one, took the design. */
static bool verify(struct plan *plan)
{
    const struct ir *ir = plan->ir;
    if (ir->options->skip_fifo_checks || (check_connections(plan) && check_cores(plan) &&
                                          check_dispatch_volumes(plan) && check_out_of_order(plan)))
        return true;
    if (ir->options->instructions)
        ir_latest_finding(ir)->severity = SEVERITY_WARNING;
    return ir->options->instructions != NULL;
}

bool lower_fifos(struct ir *ir, struct ir_op *device)
{
    if (!ir_created(ir, IR_FIFO, IR_ROUTE) && !ir->given[KEY_endpoint])
        return true;
    struct plan plan = {.ir = ir, .device = device};
    op_list ops = {0};
    gather(&plan, &ops);
    if (!make_plan(&plan, &ops) || !verify(&plan))
        return false;
    allocate_pools(&plan);
    if (!assign_channels(&plan) || !emit_flows(&plan) || !emit_dma_programs(&plan) ||
        !bind_sequences(&plan))
        return false;
    VEC_FOR (end, plan.endpoints)
        if ((*end)->accesses.count)
            lower_accesses(ir, *end);
    VEC_FOR (op, ops)
        ir_erase(*op);
    return true;
}
