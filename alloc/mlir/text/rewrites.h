/* The rewrites that normalize() applies, each to one op. */
#ifndef AIESIM_ALLOC_MLIR_TEXT_REWRITES_H
#define AIESIM_ALLOC_MLIR_TEXT_REWRITES_H

#include "alloc/mlir/text/parser.h"

void fold_packet(struct mlir_parser *p, struct ir_op *op);
void split_dimensions(struct mlir_parser *p, struct ir_op *bd);
void expand_dmas(struct mlir_parser *p, struct ir_op *container);

void count_with_sign(struct mlir_parser *p, struct ir_op *loop);

void expand_mask(struct mlir_parser *p, struct ir_op *flow);
void expand_multicast(struct mlir_parser *p, struct ir_op *op);
void expand_broadcast(struct mlir_parser *p, struct ir_op *op);
void place_allocation(struct mlir_parser *p, struct ir_op *op);

void resolve_access(struct mlir_parser *p, struct ir_op *op);
void list_segments_as_ops(struct mlir_parser *p, struct ir_op *pool);
void number_segments(struct mlir_parser *p, struct ir_op *endpoint);
void spell_out_packet(struct mlir_parser *p, struct ir_op *route);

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
