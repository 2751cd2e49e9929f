/* Checks the channels and chains of static DMA programs. */
#include "alloc/design/programs.h"

#include "alloc/passes.h"

#include <inttypes.h>

enum { MAX_BLOCKS = 4096 };

static void mark_chains(struct ir_op *program)
{
    IR_FOR_BLOCKS (block, program->regions)
        IR_FOR_OPS (op, block)
            op->mark = NULL;
    IR_FOR_BLOCKS (block, program->regions) {
        struct ir_op *start = block_start(block);
        for (struct ir_op *bd = start ? first_bd(start) : NULL; bd && !bd->mark;) {
            const struct ir_op *last = bd->block->last;
            bd->mark = start;
            bd = last->successor_count ? ir_first(last->successors->block, IR_DMA_BD) : NULL;
        }
    }
}

static bool verify_start(struct ir *ir, const struct ir_op *program, const struct ir_op *start)
{
    const struct tile_spec *spec = op_tile_spec(ir, program);
    enum direction direction = (enum direction)ir_get_int(start, KEY_direction, 0);
    int64_t channel = ir_get_int(start, KEY_channel, -1),
            repeat = ir_get_int(start, KEY_repeat_count, 0);
    if (!ir_get(start, KEY_channel))
        return ir_error(ir, start, "@%s is not an endpoint that was given a channel",
                        ir_get_string(start, KEY_endpoint));
    if (channel < 0 || channel >= spec->channels)
        return ir_error(ir, start, "a %s tile has no %s channel %" PRId64 "; it has %u each way",
                        spec->name, direction_name(direction), channel, spec->channels);
    if (repeat < 0 || repeat > MAX_REPEAT)
        return ir_error(ir, start, "a repeat count is 0 to %d, not %" PRId64, MAX_REPEAT, repeat);
    if (ir_get_flag(start, KEY_out_of_order) && direction != S2MM)
        return ir_error(ir, start, "only a receiving (S2MM) channel can run out of order");
    if (ir_get_flag(start, KEY_pad_value) && (spec->kind != TILE_MEM || direction != MM2S))
        return ir_error(ir, start, "only a mem tile's sending (MM2S) channel has a pad value");
    return true;
}

static bool verify_block(struct ir *ir, const struct ir_op *program, const struct ir_block *block)
{
    const struct ir_op *bd = ir_first(block, IR_DMA_BD), *use = ir_first(block, IR_USE_LOCK);
    if (!bd)
        return !use ||
               ir_error(ir, use, "a DMA uses a lock only as part of a BD, and this block has none");
    for (const struct ir_op *op = bd->next; op; op = op->next)
        if (op->kind == IR_DMA_BD || op->kind == IR_DMA_START)
            return ir_error(
                ir, op, "each BD needs a block of its own, which ends in aie.next_bd or aie.end");
    return verify_bd(ir, program, bd);
}

static bool verify_program(struct ir *ir, struct ir_op *program)
{
    static const enum ir_kind suited[TILE_KINDS] = {IR_SHIM_DMA, IR_MEMTILE_DMA, IR_MEM};

    struct tile tile = ir_op_tile(program);
    const struct tile_spec *spec = op_tile_spec(ir, program);
    if (program->kind != suited[spec->kind])
        return ir_error(ir, program, "tile %u,%u is a %s tile, whose program is an %s", tile.col,
                        tile.row, spec->name,
                        ir_op_name(&(struct ir_op){.kind = suited[spec->kind]}));
    if (program->regions->last->index >= MAX_BLOCKS)
        return ir_error(ir, program, "a DMA program is limited to %d blocks", MAX_BLOCKS);
    IR_FOR_BLOCKS (block, program->regions)
        if (block_start(block) && !verify_start(ir, program, block->last))
            return false;
    mark_chains(program);
    IR_FOR_BLOCKS (block, program->regions)
        if (!verify_block(ir, program, block))
            return false;
    return true;
}

static bool verify_core(struct ir *ir, const struct ir_op *core, const struct ir_op **cores)
{
    struct tile tile = ir_op_tile(core);
    const struct ir_op *earlier = cores[tile_slot(ir->device, tile)];
    if (op_tile_spec(ir, core)->kind != TILE_CORE)
        return ir_error(ir, core, "tile %u,%u has no core", tile.col, tile.row);
    cores[tile_slot(ir->device, tile)] = core;
    return !earlier ||
           ir_error(ir, core, "tile %u,%u is given a second core", tile.col, tile.row) ||
           ir_note(ir, earlier, "its first is here");
}

bool verify_programs(struct ir *ir, struct ir_op *device)
{
    const struct ir_op **cores = TILE_TABLE(ir, const struct ir_op *);
    IR_FOR_OPS (op, ir_body(device)) {
        /* An allocation's channel matters only if a sequence uses it. */
        if (op->kind == IR_SHIM_ALLOCATION && op_tile_spec(ir, op)->kind != TILE_SHIM)
            return ir_error(ir, op, "@%s must be on a shim tile, in row 0", ir_sym_name(op));
        if ((is_dma_program(op) && !verify_program(ir, op)) ||
            (op->kind == IR_CORE && !verify_core(ir, op, cores)))
            return false;
    }
    return true;
}
