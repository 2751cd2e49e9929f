/* One BD of a static program: what it must be before it is encoded. */
#include "alloc/design/programs.h"

#include <inttypes.h>

/* Larger numbers fit no field; refusing them first keeps the arithmetic from overflowing. */
#define LARGEST INT64_C(0xFFFFFFFFF)

struct bd_spec static_bd_spec(const struct ir *ir, const struct ir_op *program,
                              const struct ir_op *op)
{
    const struct ir_value *buffer = ir_operand(op, 0);
    const struct ir_op *start = op->mark;
    const struct ir_attr *sizes = ir_get(op, KEY_sizes), *strides = ir_get(op, KEY_strides);
    struct bd_spec spec = {
        .op = op,
        .is_static = true,
        .tile = ir_op_tile(program),
        .channel = start ? (unsigned)ir_get_int(start, KEY_channel, 0) : 0,
        .buffer = buffer->op,
        .pattern = {.offset = ir_get_int(op, KEY_offset, 0),
                    .bits = ir_stored_bits(buffer->type),
                    .tile = op_tile_spec(ir, program)},
        .dimensions = ir_count(sizes),
        .length = ir_get_int(op, KEY_len, buffer->type->elements),
        .packet = ir_get(op, KEY_packet),
        /* Out of order, each header picks its own BD. */
        .next = start && ir_get_flag(start, KEY_out_of_order) ? NULL : ir_get(op, KEY_next_bd_id),
    };
    for (unsigned d = 0; d < MIN(spec.dimensions, DIMENSIONS); d++) {
        spec.pattern.sizes[d] = ir_item_int(sizes, spec.dimensions - 1 - d, 0);
        spec.pattern.strides[d] = ir_item_int(strides, ir_count(strides) - 1 - d, 0);
    }
    IR_FOR_OPS (use, op->block)
        if (use->kind == IR_USE_LOCK)
            spec.locks[spec.locks->use != NULL] =
                (struct bd_lock){use, ir_operand(use, 0)->op, ir_get_int(use, KEY_value, 0)};
    return spec;
}

static bool verify_number(struct ir *ir, const struct ir_op *op, const struct ir_attr *attr,
                          enum ir_key key)
{
    int64_t number = 0;
    if (!ALL_BELOW(i, attr->count, verify_number(ir, op, &attr->items[i], key)))
        return false;
    if (attr->kind == ATTR_VALUE && !ir_attr_fold(attr, &number))
        return ir_error(ir, op, "'%s' must be a constant in a static program", ir_key_name(key));
    number = ir_attr_int(attr, 0);
    return (number >= 0 && number <= LARGEST) ||
           ir_error(ir, op, "%" PRId64 " is out of range for '%s'", number, ir_key_name(key));
}

static bool verify_locks(struct ir *ir, const struct ir_block *block)
{
    bool seen[2] = {false, false};
    IR_FOR_OPS (use, block) {
        if (use->kind != IR_USE_LOCK)
            continue;
        bool releases = ir_get_int(use, KEY_action, 0) == LOCK_RELEASE;
        int64_t value;
        if (seen[releases])
            return ir_error(ir, use, "a BD can %s only one lock", releases ? "release" : "acquire");
        seen[releases] = true;
        if (!ir_operand_op(use, 0, IR_LOCK) || !ir_attr_fold(ir_get(use, KEY_value), &value))
            return ir_error(ir, use, "a BD's lock and its value must be constants");
    }
    return true;
}

static bool verify_dimensions(struct ir *ir, const struct bd_spec *bd)
{
    const struct tile_spec *spec = bd->pattern.tile;
    int64_t elements = ir_operand(bd->op, 0)->type->elements;
    double last = 0;
    if (bd->dimensions > spec->dimensions)
        return ir_error(ir, bd->op, "a static BD of a %s tile has at most %u dimensions, not %u",
                        spec->name, spec->dimensions, bd->dimensions);
    for (unsigned d = 0; d < bd->dimensions; d++) {
        int64_t size = bd->pattern.sizes[d], stride = bd->pattern.strides[d];
        if (size == 0 || (stride == 0 && size > 1))
            return ir_error(ir, bd->op, "the sizes and strides of a static BD must be positive");
        if (d == 0 && bd->pattern.bits != 32 && stride != 1 && size > 1)
            return ir_error(ir, bd->op,
                            "the DMA steps in 32-bit words, so for %u-bit elements the innermost "
                            "stride must be 1",
                            bd->pattern.bits);
        last += (double)(size - 1) * (double)stride;
    }
    if (bd->dimensions && elements != IR_DYNAMIC && last >= (double)elements)
        return ir_error(ir, bd->op,
                        "these sizes and strides reach element %.0f of a buffer that has %" PRId64,
                        last, elements);
    int64_t sent = padded_elements(bd, bd->dimensions);
    return !ir_get_count(bd->op, KEY_pad_dimensions) || sent <= bd->length ||
           ir_error(ir, bd->op,
                    "with its padding this BD sends %" PRId64
                    " elements, but its length is %" PRId64,
                    sent, bd->length);
}

static bool verify_id(struct ir *ir, const struct bd_spec *bd, enum ir_key key)
{
    const struct tile_spec *spec = bd->pattern.tile;
    return ir_get_int(bd->op, key, 0) < spec->bds ||
           ir_error(ir, bd->op, "'%s' is %" PRId64 ", but a %s tile's BDs are 0 to %u",
                    ir_key_name(key), ir_get_int(bd->op, key, 0), spec->name, spec->bds - 1);
}

bool verify_bd(struct ir *ir, const struct ir_op *program, const struct ir_op *op)
{
    for (unsigned i = 0; i < op->attr_count; i++)
        if (op->attrs[i].key != KEY_pad_value &&
            !verify_number(ir, op, &op->attrs[i], op->attrs[i].key))
            return false;
    struct bd_spec bd = static_bd_spec(ir, program, op);
    if (!bd.pattern.bits || bd.length < 0 || bd.length > LARGEST)
        return ir_error(ir, op, "the length in bytes of this BD is not known, or is too large");
    if (!ir_operand_op(op, 0, IR_BUFFER) &&
        !(bd.pattern.tile->kind == TILE_SHIM && ir_operand_op(op, 0, IR_EXTERNAL_BUFFER)))
        return ir_error(ir, op,
                        "a static BD needs an aie.buffer, or on a shim an aie.external_buffer");
    return verify_id(ir, &bd, KEY_bd_id) && verify_id(ir, &bd, KEY_next_bd_id) &&
           verify_locks(ir, op->block) && verify_dimensions(ir, &bd);
}
