/* The rewrites that normalize() applies, each to one op. */
#ifndef AIESIM_ALLOC_MLIR_TEXT_REWRITES_H
#define AIESIM_ALLOC_MLIR_TEXT_REWRITES_H

#include "alloc/mlir/text/parser.h"

typedef void op_rewrite(struct mlir_parser *p, struct ir_op *op);
op_rewrite fold_packet, split_dimensions, expand_dmas; /* rewrite_dma.c */
op_rewrite count_with_sign;                            /* rewrite_loops.c */
op_rewrite expand_mask, expand_multicast, expand_broadcast,
    place_allocation; /* rewrite_streams.c */
op_rewrite resolve_access, list_segments_as_ops, number_segments, spell_out_packet;

static inline void move_before(struct ir_op *anchor, struct ir_op *op)
{
    ir_erase(op);
    ir_insert_before(anchor, op);
}

static inline void default_attr(struct mlir_parser *p, struct ir_op *op, enum ir_key key,
                                struct ir_attr attr)
{
    if (!ir_get(op, key))
        ir_set(p->ir, op, key, attr);
}

static inline struct ir_op *add_op(struct mlir_parser *p, struct ir_block *block, enum ir_kind kind,
                                   const struct ir_op *like)
{
    return ir_append(block, ir_create(p->ir, kind, like->origin, 0, 0, 0));
}

static inline bool is_terminated(const struct ir_block *block)
{
    const struct ir_op *last = block->last;
    return last && (last->successor_count || last->kind == IR_END || last->kind == IR_YIELD ||
                    last->kind == IR_RETURN || last->kind == IR_CONDITION);
}

#endif
