/* Static DMA programs, and the registers that their BDs come to. */
#ifndef AIESIM_ALLOC_DESIGN_PROGRAMS_H
#define AIESIM_ALLOC_DESIGN_PROGRAMS_H

#include "alloc/bd/encode.h"

/* A table with an item for each tile_slot. */
#define TILE_TABLE(ir, type) ARENA_ARRAY((ir)->arena, type, tile_slots((ir)->device))

static inline bool is_dma_program(const struct ir_op *op)
{
    return op->kind >= IR_MEM && op->kind <= IR_SHIM_DMA;
}

static inline const struct tile_spec *op_tile_spec(const struct ir *ir, const struct ir_op *op)
{
    return device_tile(ir->device, ir_op_tile(op).row);
}

/* The dma_start that ends a block, or NULL. */
static inline struct ir_op *block_start(const struct ir_block *block)
{
    return block->last && block->last->kind == IR_DMA_START ? block->last : NULL;
}

/* NULL for a chain of no BDs. */
static inline struct ir_op *first_bd(const struct ir_op *start)
{
    return ir_first(start->successors->block, IR_DMA_BD);
}

/* A BD's `mark` is the dma_start whose chain reaches it first, or NULL. */
void mark_chains(struct ir_op *program);
bool verify_bd(struct ir *ir, const struct ir_op *program, const struct ir_op *bd);
struct bd_spec static_bd_spec(const struct ir *ir, const struct ir_op *program,
                              const struct ir_op *op);

#endif
