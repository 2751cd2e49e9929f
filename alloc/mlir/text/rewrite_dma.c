/* Other spellings of BDs and their programs. */
#include "alloc/mlir/text/rewrites.h"

void fold_packet(struct mlir_parser *p, struct ir_op *op)
{
    struct ir_op *bd = op->next;
    for (; bd && bd->kind != IR_DMA_BD; bd = bd->next)
        if (bd->kind == op->kind)
            fail_at(p, bd->origin, "a BD has only one packet header");
    bd = bd ? bd : ir_first(op->block, IR_DMA_BD);
    if (!bd)
        fail_at(p, op->origin, "this packet header has no aie.dma_bd in its block");
    default_attr(p, bd, KEY_packet,
                 ir_pair(p->ir, KEY_pkt_type, ir_get_int(op, KEY_packet_type, 0), KEY_pkt_id,
                         ir_get_int(op, KEY_packet_id, 0)));
}

void split_dimensions(struct mlir_parser *p, struct ir_op *bd)
{
    const struct ir_attr *dimensions = ir_get(bd, KEY_dimensions);
    if (!dimensions)
        return;
    struct ir_attr sizes = ir_list(p->ir, dimensions->count), strides = ir_list(p->ir, sizes.count);
    for (uint32_t i = 0; i < sizes.count; i++) {
        const struct ir_attr *size = ir_field(&dimensions->items[i], KEY_size);
        const struct ir_attr *stride = ir_field(&dimensions->items[i], KEY_stride);
        if (!size || !stride)
            fail_at(p, bd->origin, "each dimension needs a size and a stride");
        sizes.items[i] = *size;
        strides.items[i] = *stride;
    }
    ir_unset(bd, KEY_dimensions);
    ir_set(p->ir, bd, KEY_sizes, sizes);
    ir_set(p->ir, bd, KEY_strides, strides);
}

/* Appends a dma_start to `block`, and the chain after it. Returns the block for the next start. */
static struct ir_block *expand_dma(struct mlir_parser *p, struct ir_block *block, struct ir_op *dma)
{
    struct ir_region *region = block->region;
    struct ir_op *start = add_op(p, block, IR_DMA_START, dma), *link = start;
    ir_set_int(p->ir, start, KEY_loop, 1); /* tells it from a dma_start that the user wrote */
    for (unsigned i = 0; i < dma->attr_count; i++)
        ir_set(p->ir, start, dma->attrs[i].key, dma->attrs[i]);
    for (unsigned i = 0; i < dma->region_count; i++) {
        struct ir_block *bd = dma->regions[i].first;
        if (!bd || bd->next || bd->arg_count || (bd->last && bd->last->successor_count))
            fail_at(p, dma->origin, "each region of aie.dma must be one block, with one BD");
        if (is_terminated(bd))
            ir_erase(bd->last);
        ir_link_block(region, bd);
        ir_add_successor(p->ir, link, bd);
        link = add_op(p, bd, IR_NEXT_BD, dma);
    }
    if (link == start)
        fail_at(p, dma->origin, "aie.dma needs at least one BD");
    if (ir_get_int(dma, KEY_loop, 1))
        ir_add_successor(p->ir, link, start->successors->block);
    else
        link->kind = IR_END;
    ir_add_successor(p->ir, start, ir_add_block(p->ir, region, 0));
    return region->last;
}

void expand_dmas(struct mlir_parser *p, struct ir_op *container)
{
    struct ir_block *body = ir_body(container), *current = body;
    if (!ir_first(body, (enum ir_kind)RAW_DMA))
        return;
    if (body->next)
        fail_at(p, container->origin, "a program is made of aie.dma ops or of blocks, not both");
    struct ir_op *op = body->first;
    body->first = body->last = NULL;
    for (struct ir_op *next; op; op = next) {
        next = op->next;
        if ((unsigned)op->kind == RAW_DMA)
            current = expand_dma(p, current, op);
        else
            ir_append(current, op);
    }
}
