/* Lets what named a fifo or an endpoint find its channel: tasks, starts and resets. */
#include "alloc/fifo/plan.h"

static void name_channel(struct ir *ir, struct ir_op *op, const struct endpoint *end)
{
    ir_set_int(ir, op, KEY_direction, endpoint_direction(end));
    ir_set_int(ir, op, KEY_channel, end->channel);
    ir_set(ir, op, KEY_fifoName, IR_STRING(end->fifo ? end->fifo : end->name));
    if (end->packet && end->drains && !ir_get(op, KEY_packet))
        ir_set(ir, op, KEY_packet, *end->packet);
}

/* The channel answers to the endpoint's own name, and to the one that mlir-aie gives it. */
static void allocate_shim_channel(struct plan *plan, const struct endpoint *end)
{
    struct ir *ir = plan->ir;
    const char *name = arena_printf(ir->arena, "%s_shim_alloc", end->fifo ? end->fifo : end->name);
    struct ir_op *op = ir_symbol(ir, plan->device, name);
    if (op && ir_get(op, KEY_fifoName) && end->op->kind == IR_FIFO)
        return; /* the sequence gets the first of a fifo's shim ends */
    if (!op || op->kind != IR_SHIM_ALLOCATION) {
        op = IR_MAKE(ir, IR_SHIM_ALLOCATION, end->op->origin, 0, end->tile);
        ir_set(ir, ir_append(ir_body(plan->device), op), KEY_sym_name, IR_STRING(name));
        name_channel(ir, op, end);
    }
    struct ir_op *alias = ir_copy(ir, op);
    ir_set(ir, ir_append(ir_body(plan->device), alias), KEY_sym_name, IR_STRING(end->name));
}

/* The route endpoint that the attribute names, or NULL. */
static const struct endpoint *named_endpoint(const struct plan *plan, const struct ir_op *op,
                                             enum ir_key key)
{
    const struct ir_op *target = ir_get_symbol(plan->ir, op, key);
    return target && target->kind == IR_ROUTE_ENDPOINT && ir_parent(target) == plan->device
               ? target->mark
               : NULL;
}

static bool bind_start(struct plan *plan, struct ir_op *start)
{
    const char *name = ir_get_string(start, KEY_endpoint);
    if (!name)
        return true;
    const struct endpoint *end = named_endpoint(plan, start, KEY_endpoint);
    const struct ir_op *program = ir_parent(start);
    if (!end || end->bundle != BUNDLE_DMA || !tile_equal(end->at, ir_op_tile(program)) ||
        ir_get_int(start, KEY_direction, S2MM) != endpoint_direction(end))
        return ir_error(plan->ir, start,
                        "@%s is not a DMA route endpoint of this tile and direction", name);
    name_channel(plan->ir, start, end);
    ir_unset(start, KEY_endpoint);
    ir_unset(start, KEY_packet);
    struct ir_block *block = start->successors[0].block;
    struct ir_op *bd;
    while (end->packet && end->drains && (bd = ir_first(block, IR_DMA_BD)) &&
           !ir_get(bd, KEY_packet)) {
        ir_set(plan->ir, bd, KEY_packet, *end->packet);
        block = block->last->successor_count ? block->last->successors[0].block : block;
    }
    return true;
}

/* Only shims have allocations, so a task for any other tile's endpoint names its channel. */
static void bind_task(struct plan *plan, struct ir_op *task)
{
    const struct endpoint *end = named_endpoint(plan, task, KEY_symbol);
    if (!end || end->bundle != BUNDLE_DMA || plan_tile_kind(plan, end->at) == TILE_SHIM)
        return;
    task->kind = IR_CONFIGURE_TASK;
    plan->ir->created[IR_CONFIGURE_TASK]++;
    task->operands = arena_copy(plan->ir->arena, (const void *)&end->tile, sizeof end->tile);
    task->operand_count = 1;
    ir_unset(task, KEY_symbol);
    name_channel(plan->ir, task, end);
}

struct rearm {
    VEC(struct ir_value *) operands;
    VEC(struct ir_attr) directions, channels, values;
};

#define AS_LIST(vec) \
    ((struct ir_attr){.kind = ATTR_LIST, .count = (uint32_t)(vec).count, .items = (vec).items})

/* Shim ends are left out: the sequence pushes those again itself. */
static struct rearm gather_rearm(struct plan *plan, const char *fifo)
{
    struct arena *arena = plan->ir->arena;
    struct rearm rearm = {0};
    VEC_FOR (item, plan->endpoints) {
        const struct endpoint *end = *item;
        if (end->kind == END_CORE || end->bundle != BUNDLE_DMA || g_strcmp0(end->fifo, fifo) != 0 ||
            plan_tile_kind(plan, end->at) == TILE_SHIM)
            continue;
        *VEC_ADD(arena, rearm.operands) = end->tile;
        *VEC_ADD(arena, rearm.directions) = IR_INT(endpoint_direction(end));
        *VEC_ADD(arena, rearm.channels) = IR_INT(end->channel);
    }
    VEC_FOR (pool, plan->pools) {
        if (strcmp((*pool)->name, fifo) != 0 || (*pool)->kind == TILE_SHIM)
            continue;
        for (size_t i = 0; i < 2 * (*pool)->segments.count; i++) {
            struct ir_value *lock = (*pool)->segments.items[i / 2].locks[i % 2];
            if (!lock)
                continue;
            *VEC_ADD(arena, rearm.operands) = lock;
            *VEC_ADD(arena, rearm.values) = IR_INT(ir_get_int(lock->op, KEY_init, 0));
        }
    }
    return rearm;
}

static bool bind_reset(struct plan *plan, struct ir_op *reset)
{
    struct ir *ir = plan->ir;
    const char *fifo = reset_fifo(plan, reset);
    if (!fifo)
        return true;
    const char *name = arena_printf(ir->arena, "%s_rearm", fifo);
    const struct ir_op *bearer;
    while ((bearer = ir_symbol(ir, plan->device, name)) && bearer->kind != IR_REARM_BINDING)
        name = arena_printf(ir->arena, "%s_", name);
    ir_set(ir, reset, KEY_symbol, IR_STRING(name));
    if (bearer)
        return true;
    struct rearm rearm = gather_rearm(plan, fifo);
    if (!rearm.operands.count)
        return ir_error(ir, reset, "@%s has no channel or lock on a core or mem tile to reset",
                        fifo);
    struct ir_op *binding =
        ir_create(ir, IR_REARM_BINDING, reset->origin, (unsigned)rearm.operands.count, 0, 0);
    binding->operands = rearm.operands.items;
    ir_set(ir, binding, KEY_sym_name, IR_STRING(name));
    ir_set(ir, binding, KEY_channel_dirs, AS_LIST(rearm.directions));
    ir_set(ir, binding, KEY_channel_indices, AS_LIST(rearm.channels));
    ir_set(ir, binding, KEY_lock_inits, AS_LIST(rearm.values));
    ir_append(ir_body(plan->device), binding);
    return true;
}

bool bind_sequences(struct plan *plan)
{
    bool has_route_endpoints = ir_first(ir_body(plan->device), IR_ROUTE_ENDPOINT) != NULL;
    if (!VEC_ALL(start, plan->starts, bind_start(plan, *start)) ||
        (plan->pools.count + plan->endpoints.count &&
         !VEC_ALL(reset, plan->resets, bind_reset(plan, *reset))))
        return false;
    for (size_t i = 0; has_route_endpoints && i < plan->named_tasks.count; i++)
        bind_task(plan, plan->named_tasks.items[i]);
    VEC_FOR (end, plan->endpoints)
        if ((*end)->kind != END_CORE && plan_tile_kind(plan, (*end)->at) == TILE_SHIM)
            allocate_shim_channel(plan, *end);
    return true;
}
