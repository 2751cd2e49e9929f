/* Static DMA programs, and the registers that their BDs come to. */
#ifndef AIESIM_ALLOC_DESIGN_PROGRAMS_H
#define AIESIM_ALLOC_DESIGN_PROGRAMS_H

#include "alloc/bd/encode.h"

static inline bool is_dma_program(const struct ir_op *op)
{
    return op->kind >= IR_MEM && op->kind <= IR_SHIM_DMA;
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

/* After verify_programs, a BD's `mark` is the dma_start whose chain reaches it first, or NULL. */
bool verify_bd(struct ir *ir, const struct ir_op *program, const struct ir_op *bd);
struct bd_spec static_bd_spec(const struct ir *ir, const struct ir_op *program,
                              const struct ir_op *op);

#endif
