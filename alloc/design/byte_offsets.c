/* Until 19 March 2024 mlir-aie took the offset of a dma_bd in bytes, and since then in elements.
 * The text is the same. The device was called ipu until a month later, so there the numbers decide.
 */
#include "alloc/passes.h"

#include <string.h>

static int64_t element_bytes(const struct ir_op *op)
{
    bool matters = op->kind == IR_DMA_BD && ir_get_int(op, KEY_offset, 0) > 0;
    return matters && ir_operand(op, 0)->type->bits > 8 ? ir_operand(op, 0)->type->bits / 8 : 0;
}

/* The elements from the BD's offset to just past the last that it touches. */
static double extent(const struct ir_op *bd)
{
    const struct ir_attr *sizes = ir_get(bd, KEY_sizes), *strides = ir_get(bd, KEY_strides);
    double last = 0;
    for (uint32_t i = 0; i < ir_count(sizes); i++)
        last += ((double)ir_item_int(sizes, i, 1) - 1) * (double)ir_item_int(strides, i, 0);
    return ir_count(sizes) ? last + 1 : (double)ir_get_int(bd, KEY_len, 0);
}

bool convert_byte_offsets(struct ir *ir, struct ir_op *device)
{
    if (strcmp(ir->device->name, "ipu") != 0)
        return true;
    bool matters = false, whole = true, overflows = false, fills = false;
    for (const struct ir_op *op = device; (op = ir_walk(device, op));) {
        int64_t bytes = element_bytes(op);
        if (!bytes)
            continue;
        int64_t offset = ir_get_int(op, KEY_offset, 0);
        double room = (double)ir_operand(op, 0)->type->elements - (double)offset - extent(op);
        matters = true;
        whole &= offset % MAX(bytes, 4) == 0;
        overflows |= room < 0;
        fills |= room == 0;
    }
    if (!matters)
        return true;
    bool in_bytes = whole && (overflows || !fills);
    findings_assume(ir->findings, "the offsets of BDs count %s 19 March 2024",
                    in_bytes ? "bytes, as they did until" : "elements, as they have since");
    for (struct ir_op *op = device; in_bytes && (op = ir_walk(device, op));) {
        int64_t bytes = element_bytes(op);
        if (bytes)
            ir_set_int(ir, op, KEY_offset, ir_get_int(op, KEY_offset, 0) / bytes);
    }
    return true;
}
