/* What must hold of a device before anything is lowered. */
#include "alloc/design/programs.h"
#include "alloc/passes.h"

#include <inttypes.h>
#include <string.h>

bool select_device(struct ir *ir, const struct ir_op *device)
{
    const char *word = ir_get_string(device, KEY_device);
    /* Until June 2025, npu1 had a fifth column. */
    bool is_wide =
        strcmp(word, "npu1") == 0 &&
        IR_ANY_OP(op, ir_body(device), op->kind == IR_TILE && ir_get_int(op, KEY_col, 0) == 4);
    ir->device = device_find(is_wide ? "npu" : word);
    return ir->device ||
           refuse_input(ir->findings, device->origin,
                        "'%s' is not a device that aiesim models; it knows npu1, npu2 and their "
                        "_Ncol forms",
                        word);
}

/* The kind of op that must be directly around an op; IR_UNKNOWN if there is no one such kind. */
static const uint8_t required_parents[IR_KIND_COUNT] = {
    [IR_CORE] = IR_DEVICE,
    [IR_MEM... IR_SHIM_DMA] = IR_DEVICE,
    [IR_FLOW... IR_PACKET_FLOW] = IR_DEVICE,
    [IR_PACKET_SOURCE... IR_PACKET_DEST] = IR_PACKET_FLOW,
    [IR_SWITCHBOX... IR_SHIM_MUX] = IR_DEVICE,
    [IR_AMSEL... IR_PACKET_RULES] = IR_SWITCHBOX,
    [IR_RULE] = IR_PACKET_RULES,
    [IR_CASCADE_FLOW... IR_FIFO_EXTERNAL] = IR_DEVICE,
    [IR_POOL] = IR_DEVICE,
    [IR_SEGMENT] = IR_POOL,
    [IR_CORE_ENDPOINT... IR_SEQUENCE] = IR_DEVICE,
    [IR_BD_CHAIN] = IR_DEVICE,
    [IR_TRACE... IR_TRACE_CONFIG] = IR_DEVICE,
};

static bool is_plain(const struct ir_op *op)
{
    return op->kind == IR_UNKNOWN ||
           (op->kind >= IR_CONSTANT && op->kind != IR_STORE && op->kind != IR_COPY);
}

/* Ops in cores, functions and sequences are left to those who compile them. */
static bool may_hold(const struct ir_op *parent, const struct ir_op *op)
{
    enum ir_kind required = required_parents[op->kind];
    if (required != IR_UNKNOWN)
        return parent->kind == required;
    if (op->kind == IR_DMA_START)
        return is_dma_program(parent);
    if (op->kind == IR_CONNECT)
        return parent->kind == IR_SWITCHBOX || parent->kind == IR_SHIM_MUX;
    switch (parent->kind) {
    case IR_DEVICE:
        return is_plain(op) || (op->kind >= IR_TILE && op->kind <= IR_LOCK) ||
               op->kind == IR_FUNC || op->kind == IR_PARAMETER || op->kind == IR_EVENT;
    case IR_MEM ... IR_SHIM_DMA:
        return is_plain(op) || op->kind == IR_USE_LOCK || op->kind == IR_DMA_BD ||
               op->kind == IR_NEXT_BD || op->kind == IR_END || op->kind == IR_BR;
    case IR_PACKET_FLOW:
    case IR_SWITCHBOX:
    case IR_SHIM_MUX:
    case IR_PACKET_RULES:
    case IR_POOL:
        return op->kind == IR_UNKNOWN;
    default:
        return true;
    }
}

static bool is_of_the_array(const struct ir_op *op)
{
    return IR_NAMED(op, "aie.", "aiex.", "amdaie.") && strcmp(ir_op_name(op), "aie.plio") != 0;
}

static bool verify_unknown(struct ir *ir, const struct ir_op *op)
{
    const char *name = ir_op_name(op);
    if (IR_NAMED(op, "aie.objectfifo.register_process", "aiex.token", "aiex.useToken",
                 "aiex.memcpy", "aiex.herd", "aiex.place", "aiex.route", "aiex.cert."))
        return ir_error(ir, op, "%s has no meaning on an NPU", name);
    bool is_code =
        ir_ancestor(op, IR_CORE) || ir_ancestor(op, IR_FUNC) || ir_ancestor(op, IR_SEQUENCE);
    if (is_code || !IR_ANY_WITHIN(inner, op, is_of_the_array(inner)))
        return true;
    if (ir->options->for_output)
        return ir_error(
            ir, op, "%s is not an op that aiesim knows, and it may change the instructions", name);
    ir_gap(ir, op, "%s is not an op that aiesim knows, and it may change the design", name);
    return true;
}

static bool verify_coordinate(struct ir *ir, const struct ir_op *op, enum ir_key key,
                              const char *noun, unsigned count)
{
    int64_t value = ir_get_int(op, key, 0);
    return (value >= 0 && value < count) ||
           ir_error(ir, op, "%s has no %s %" PRId64 "; its last is %u", ir->device->name, noun,
                    value, count - 1);
}

static bool verify_symbol(struct ir *ir, const struct ir_op *op)
{
    const char *name = ir_sym_name(op);
    const struct ir_op *last = name && op->kind != IR_LOCK ? ir_symbol(ir, op, name) : NULL;
    return !last || last == op || last->kind != op->kind ||
           ir_error(ir, last, "@%s is defined twice", name) ||
           ir_note(ir, op, "it is also defined here");
}

static bool verify_op(struct ir *ir, const struct ir_op *device, const struct ir_op *op)
{
    const struct ir_op *parent = ir_parent(op);
    if (!may_hold(parent, op))
        return ir_error(ir, op, "%s cannot stand directly in %s", ir_op_name(op),
                        ir_op_name(parent));
    if (op->kind == IR_UNKNOWN)
        return verify_unknown(ir, op);
    if (op->kind == IR_TILE || op->kind == IR_LOGICAL_TILE)
        return verify_coordinate(ir, op, KEY_col, "column", ir->device->columns) &&
               verify_coordinate(ir, op, KEY_row, "row", ir->device->rows);
    return parent != device || verify_symbol(ir, op);
}

bool verify_structure(struct ir *ir, struct ir_op *device)
{
    return !IR_ANY_WITHIN(op, device, op != device && !verify_op(ir, device, op));
}
