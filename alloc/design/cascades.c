/* Which cores are joined by their cascade ports. */
#include "alloc/design/builder.h"

/* A cascade goes south and comes from the north unless it is told otherwise. */
struct cascade_ends {
    bool sends, sends_east, takes_west, is_core;
};

static bool join_cascade(struct image_builder *builder, const struct ir_op *op,
                         struct cascade_ends *ends)
{
    struct ir *ir = builder->ir;
    struct tile from = ir_op_tile(op), to = from;
    ir_tile(op->operands[1], &to);
    bool is_east = to.col == from.col + 1 && to.row == from.row;
    if (device_tile_kind(ir->device, to.row) != TILE_CORE ||
        !(is_east || (to.col == from.col && to.row + 1 == from.row)))
        return ir_error(ir, op, "a cascade runs from a core to the next core east or south");
    ends[tile_slot(ir->device, from)].sends = true;
    ends[tile_slot(ir->device, from)].sends_east = is_east;
    ends[tile_slot(ir->device, to)].takes_west = is_east;
    return true;
}

static bool configure_cascade(struct image_builder *builder, const struct ir_op *op,
                              struct cascade_ends *ends)
{
    int64_t in = ir_get_int(op, KEY_inputDir, 0), out = ir_get_int(op, KEY_outputDir, 0);
    if ((in != BUNDLE_NORTH && in != BUNDLE_WEST) || (out != BUNDLE_SOUTH && out != BUNDLE_EAST))
        return ir_error(builder->ir, op,
                        "a cascade comes from North or West, and goes South or East");
    ends->sends = true;
    ends->sends_east = out == BUNDLE_EAST;
    ends->takes_west = in == BUNDLE_WEST;
    return true;
}

bool add_cascades(struct image_builder *builder)
{
    struct ir *ir = builder->ir;
    struct cascade_ends *ends = TILE_TABLE(ir, struct cascade_ends);
    IR_FOR_OPS (op, ir_body(builder->device)) {
        if ((op->kind == IR_CASCADE_FLOW && !join_cascade(builder, op, ends)) ||
            (op->kind == IR_CONFIGURE_CASCADE &&
             !configure_cascade(builder, op, &ends[op_slot(ir, op)])))
            return false;
        if (op->kind == IR_CORE)
            ends[op_slot(ir, op)].is_core = true;
    }
    IR_FOR_KIND (op, builder->device, IR_CORE) {
        struct tile from = ir_op_tile(op);
        struct cascade_ends source = ends[tile_slot(ir->device, from)];
        struct tile to = {(uint8_t)(from.col + source.sends_east),
                          (uint8_t)(from.row - !source.sends_east)};
        if (device_has_tile(ir->device, to) && ends[tile_slot(ir->device, to)].is_core &&
            ends[tile_slot(ir->device, to)].takes_west == source.sends_east &&
            (source.sends || IR_ANY_WITHIN(inner, op, inner->kind == IR_PUT_CASCADE)))
            *VEC_ADD(ir->arena, builder->image->cascades) = (struct cascade_link){from, to};
    }
    return true;
}
