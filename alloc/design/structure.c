/* What must hold of a device before anything is lowered. */
#include "alloc/design/design.h"
#include "alloc/design/programs.h"

#include <inttypes.h>
#include <string.h>

static bool uses_column(const struct ir_op *device, int64_t column)
{
    IR_FOR_OPS (op, ir_body(device))
        if (op->kind == IR_TILE && ir_get_int(op, KEY_col, 0) == column)
            return true;
    return false;
}

bool select_device(struct ir *ir, const struct ir_op *device)
{
    const char *word = ir_get_string(device, KEY_device);
    /* Until June 2025, npu1 had a fifth column. */
    ir->device = device_find(strcmp(word, "npu1") == 0 && uses_column(device, 4) ? "npu" : word);
    return ir->device ||
           refuse_input(ir->findings, device->origin,
                        "'%s' is not a device that aiesim models; it knows npu1, npu2 and their "
                        "_Ncol forms",
                        word);
}

/* The kind of op that must be directly around an op; IR_UNKNOWN if there is no one such kind. */
static enum ir_kind required_parent(enum ir_kind kind)
{
    switch (kind) {
    case IR_CORE:
    case IR_MEM:
    case IR_MEMTILE_DMA:
    case IR_SHIM_DMA:
    case IR_FLOW:
    case IR_PACKET_FLOW:
    case IR_SWITCHBOX:
    case IR_SHIM_MUX:
    case IR_CASCADE_FLOW:
    case IR_CONFIGURE_CASCADE:
    case IR_SHIM_ALLOCATION:
    case IR_FIFO:
    case IR_FIFO_LINK:
    case IR_FIFO_ALLOCATE:
    case IR_FIFO_EXTERNAL:
    case IR_POOL:
    case IR_CORE_ENDPOINT:
    case IR_DMA_ENDPOINT:
    case IR_ROUTE_ENDPOINT:
    case IR_ROUTE:
    case IR_REARM_BINDING:
    case IR_SEQUENCE:
    case IR_BD_CHAIN:
    case IR_TRACE:
    case IR_TRACE_CONFIG:
        return IR_DEVICE;
    case IR_PACKET_SOURCE:
    case IR_PACKET_DEST:
        return IR_PACKET_FLOW;
    case IR_AMSEL:
    case IR_MASTERSET:
    case IR_PACKET_RULES:
        return IR_SWITCHBOX;
    case IR_RULE:
        return IR_PACKET_RULES;
    case IR_SEGMENT:
        return IR_POOL;
    default:
        return IR_UNKNOWN;
    }
}

static bool is_plain(const struct ir_op *op)
{
    return op->kind == IR_UNKNOWN ||
           (op->kind >= IR_CONSTANT && op->kind != IR_STORE && op->kind != IR_COPY);
}

/* Ops in cores, functions and sequences are left to those who compile them. */
static bool may_hold(const struct ir_op *parent, const struct ir_op *op)
{
    enum ir_kind required = required_parent(op->kind);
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
    case IR_MEM:
    case IR_MEMTILE_DMA:
    case IR_SHIM_DMA:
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

static bool is_retired(const char *name)
{
    static const char *const prefixes[] = {"aie.objectfifo.register_process",
                                           "aiex.token",
                                           "aiex.useToken",
                                           "aiex.memcpy",
                                           "aiex.herd",
                                           "aiex.place",
                                           "aiex.route",
                                           "aiex.cert."};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (g_str_has_prefix(name, prefixes[i]))
            return true;
    return false;
}

static bool could_matter(const struct ir_op *unknown)
{
    for (const struct ir_op *op = unknown; op; op = ir_walk(unknown, op)) {
        const char *name = ir_op_name(op);
        if ((g_str_has_prefix(name, "aie.") && strcmp(name, "aie.plio") != 0) ||
            g_str_has_prefix(name, "aiex.") || g_str_has_prefix(name, "amdaie."))
            return true;
    }
    return false;
}

static bool verify_unknown(struct ir *ir, const struct ir_op *op)
{
    const char *name = ir_op_name(op);
    if (is_retired(name))
        return ir_error(ir, op, "%s has no meaning on an NPU", name);
    bool is_code =
        ir_ancestor(op, IR_CORE) || ir_ancestor(op, IR_FUNC) || ir_ancestor(op, IR_SEQUENCE);
    if (is_code || !could_matter(op))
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
    const char *name = ir_get_string(op, KEY_sym_name);
    const struct ir_op *last = name && op->kind != IR_LOCK ? ir_symbol(ir, op, name) : NULL;
    if (!last || last == op || last->kind != op->kind)
        return true;
    ir_error(ir, last, "@%s is defined twice", name);
    return ir_note(ir, op, "it is also defined here");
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
    for (struct ir_op *op = ir_walk(device, device); op; op = ir_walk(device, op))
        if (!verify_op(ir, device, op))
            return false;
    return true;
}
