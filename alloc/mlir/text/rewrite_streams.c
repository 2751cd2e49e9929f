/* Other spellings of flows and shim allocations. */
#include "alloc/mlir/text/rewrites.h"

static void copy_port(struct mlir_parser *p, struct ir_op *to, enum ir_key bundle,
                      enum ir_key channel, const struct ir_op *from)
{
    ir_set(p->ir, to, bundle, *ir_get(from, KEY_bundle));
    ir_set(p->ir, to, channel, *ir_get(from, KEY_channel));
}

/* New ops go after the old one, where the walk will come to them and check them. */
static struct ir_op *add_after(struct mlir_parser *p, struct ir_op *anchor, const char *name,
                               const struct ir_op *like)
{
    const struct op_spec *spec = find_op(p, (struct slice){name, strlen(name)});
    struct ir_op *op = ir_create(p->ir, (enum ir_kind)spec->kind, like->origin, spec->operand_count,
                                 0, spec->regions);
    op->mark = (void *)spec;
    return ir_insert_after(anchor, op);
}

/* One flow for each id that agrees with the flow's own in the bits of the mask. */
void expand_mask(struct mlir_parser *p, struct ir_op *flow)
{
    int64_t own = ir_get_int(flow, KEY_id, 0), mask = ir_get_int(flow, KEY_mask, 0);
    ir_unset(flow, KEY_mask);
    for (int64_t id = 0; id < PACKET_IDS; id++) {
        if (id == own || (id ^ own) & mask)
            continue;
        struct ir_op *copy = ir_insert_before(flow, ir_copy(p->ir, flow));
        ir_set_int(p->ir, copy, KEY_id, id);
        struct ir_block *ports = ir_add_block(p->ir, copy->regions, 0);
        IR_FOR_OPS (port, ir_body(flow))
            if (port->kind == IR_PACKET_SOURCE || port->kind == IR_PACKET_DEST)
                ir_append(ports, ir_copy(p->ir, port));
    }
}

void expand_multicast(struct mlir_parser *p, struct ir_op *op)
{
    struct ir_op *flow = op;
    IR_FOR_OPS (dest, ir_body(op)) {
        if ((unsigned)dest->kind != RAW_MULTI_DEST)
            continue;
        flow = add_after(p, flow, "aie.flow", dest);
        flow->operands[0] = op->operands[0];
        flow->operands[1] = dest->operands[0];
        copy_port(p, flow, KEY_source_bundle, KEY_source_channel, op);
        copy_port(p, flow, KEY_dest_bundle, KEY_dest_channel, dest);
    }
}

void expand_broadcast(struct mlir_parser *p, struct ir_op *op)
{
    struct ir_op *anchor = op;
    IR_FOR_OPS (flow, ir_body(op)) {
        if ((unsigned)flow->kind != RAW_BROADCAST_ID || !ir_body(flow) || !ir_body(flow)->first)
            continue;
        ir_erase(flow);
        anchor = ir_insert_after(anchor, flow);
        flow->kind = IR_PACKET_FLOW;
        IR_FOR_OPS (dest, ir_body(flow))
            if ((unsigned)dest->kind == RAW_BROADCAST_DEST)
                dest->kind = IR_PACKET_DEST;
        struct ir_op *source = add_after(p, ir_body(flow)->first, "aie.packet_source", op);
        source->operands[0] = op->operands[0];
        copy_port(p, source, KEY_bundle, KEY_channel, op);
        move_before(ir_body(flow)->first, source);
    }
}

void place_allocation(struct mlir_parser *p, struct ir_op *op)
{
    struct ir_op *device = ir_ancestor(op, IR_DEVICE);
    int64_t column = ir_get_int(op, KEY_col, 0);
    if (op->operand_count)
        return;
    if (!device || column < 0 || column > UINT8_MAX)
        fail_at(p, op->origin, "there is no shim in column %" PRId64, column);
    op->operands = ARENA_NEW(p->ir->arena, struct ir_value *);
    struct ir_value **shim = &p->shims[column];
    if (!*shim || ir_parent((*shim)->op) != device)
        *shim = ir_tile_value(p->ir, device, (struct tile){(uint8_t)column, 0});
    op->operands[op->operand_count++] = *shim;
}
