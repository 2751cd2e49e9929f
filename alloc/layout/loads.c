/* A configuration that the sequence writes itself, as a load that the firmware cannot skip. */
#include "alloc/passes.h"

/* Its name is one that no file can have. */
static const char empty_device[] = "(empty)";

static void add_empty_device(struct ir *ir, const struct ir_op *like)
{
    struct ir_op *device = ir_create(ir, IR_DEVICE, like->origin, 0, 0, 1);
    ir_add_block(ir, device->regions, 0);
    ir_set(ir, device, KEY_device, *ir_get(like, KEY_device));
    ir_set_int(ir, device, KEY_id, UINT16_MAX);
    ir_set(ir, ir_append(ir_body(ir->module), device), KEY_sym_name, IR_STRING(empty_device));
}

static void load_before(struct ir *ir, struct ir_op *op, const char *device)
{
    struct ir_op *load = ir_insert_before(op, ir_create(ir, IR_LOAD_PDI, op->origin, 0, 0, 0));
    ir_set(ir, load, KEY_device_ref, IR_STRING(device));
    ir_set_int(ir, load, KEY_expand_mode, true);
}

static bool is_written_out(const struct ir *ir, const struct ir_op *op)
{
    if (op->kind == IR_CONFIGURE || (op->kind == IR_LOAD_PDI && ir_get(op, KEY_device_ref)))
        return ir_get_int(op, KEY_expand_mode, ir->options->expand_loads);
    return op->kind == IR_WRITE_CONFIG || op->kind == IR_WRITE_TEARDOWN;
}

void expand_loads(struct ir *ir)
{
    if (ir->options->instructions || !ir_created(ir, IR_LOAD_PDI, IR_WRITE_TEARDOWN))
        return;
    const struct ir_op *holder = NULL;
    for (struct ir_op *op = ir->module; (op = ir_walk(ir->module, op));) {
        if (!is_written_out(ir, op) || !ir_ancestor(op, IR_SEQUENCE))
            continue;
        holder = ir_ancestor(op, IR_DEVICE);
        if (op->kind != IR_WRITE_TEARDOWN)
            load_before(ir, op, empty_device);
        if (op->kind == IR_WRITE_CONFIG || op->kind == IR_WRITE_TEARDOWN) {
            ir_set(ir, op, KEY_device_ref,
                   op->kind == IR_WRITE_CONFIG ? *ir_get(op, KEY_symbol) : IR_STRING(empty_device));
            ir_set_int(ir, op, KEY_expand_mode, true);
            op->kind = IR_LOAD_PDI;
        }
    }
    if (holder)
        add_empty_device(ir, holder);
}
