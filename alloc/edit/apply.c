/* Makes an edit in a freshly parsed module. */
#include "alloc/edit/apply.h"

/* Objects that the acquire no longer gives were not used. */
static void fit_results(struct ir *ir, struct ir_op *acquire, unsigned count)
{
    struct ir_value *results = ARENA_ARRAY(ir->arena, struct ir_value, count);
    for (unsigned i = 0; i < count; i++) {
        results[i].op = acquire;
        ir_init_value(ir, &results[i], acquire->results->type);
        if (i < acquire->result_count)
            ir_replace(&acquire->results[i], &results[i]);
    }
    acquire->results = results;
    acquire->result_count = (uint16_t)count;
}

static void change_attribute(struct ir *ir, struct ir_op *op, struct ir_attr attr)
{
    if (attr.count)
        attr.items = arena_copy(ir->arena, attr.items, attr.count * sizeof *attr.items);
    ir_set(ir, op, attr.key, attr);
    if (op->kind == IR_FIFO_ACQUIRE && attr.key == KEY_size)
        fit_results(ir, op, (unsigned)attr.integer);
}

static struct ir_op *place(struct ir_op *op, struct ir_op *anchor, bool after)
{
    return after ? ir_insert_after(anchor, op) : ir_insert_before(anchor, op);
}

static struct ir_op *make_like(struct ir *ir, const struct ir_op *model,
                               const struct ir_change *change)
{
    struct ir_op *op = ir_create(ir, change->added, model->origin, change->slot, 0, 0);
    for (unsigned i = 0; i < model->attr_count && !model->region_count; i++)
        ir_set(ir, op, model->attrs[i].key, model->attrs[i]);
    return op;
}

static void apply_change(struct ir *ir, struct ir_op **ops, const struct ir_change *change)
{
    struct ir_op *op = ops[change->op], *other = ops[change->other];
    switch (change->kind) {
    case CHANGE_ATTRIBUTE:
        change_attribute(ir, op, change->attr);
        break;
    case CHANGE_OPERAND:
        op->operands[change->slot] =
            other->result_count ? other->results : &ir_body(other)->args[change->argument];
        break;
    case CHANGE_CONSTANT:
        other =
            ir_constant(ir, op->origin, ir_operand(op, change->slot)->type, change->attr.integer);
        op->operands[change->slot] = ir_insert_before(op, other)->results;
        break;
    case CHANGE_SUCCESSOR:
        op->successors->block = other->block;
        break;
    case CHANGE_ERASE:
        ir_erase(op);
        break;
    case CHANGE_MOVE:
        ir_erase(op);
        place(op, other, change->after);
        break;
    case CHANGE_ADD:
        ops[ADDED_OP] = place(make_like(ir, op, change), other, change->after);
        break;
    }
}

void apply_edit(struct ir *ir, const struct edit *edit)
{
    VEC(struct ir_op *) ops = {0};
    *VEC_ADD(ir->arena, ops) = NULL; /* ADDED_OP */
    for (struct ir_op *op = ir->module; (op = ir_walk(ir->module, op));)
        *VEC_ADD(ir->arena, ops) = op;
    VEC_FOR (change, edit->changes)
        apply_change(ir, ops.items, change);
}
