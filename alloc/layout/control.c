/* Controller ids, and the packet flows that carry tokens out and control packets in. */
#include "alloc/layout/build.h"
#include "alloc/layout/layout.h"

static const struct port control_port = {BUNDLE_CONTROL, 0};

int64_t controller_id(struct ir *ir, struct ir_op *tile)
{
    int64_t id = default_controller_id(ir->device, (unsigned)ir_get_int(tile, KEY_row, 0));
    if (!ir_get(tile, KEY_controller_id))
        ir_set(ir, tile, KEY_controller_id, ir_pair(ir, KEY_pkt_type, 0, KEY_pkt_id, id));
    return ir_attr_int(ir_field(ir_get(tile, KEY_controller_id), KEY_pkt_id), id);
}

/* For each tile, whether packets leave its control port already, and whether they reach it. */
struct control_use {
    bool sends, receives;
};

/* iree-amd-aie carries tokens on a circuit. */
static void note_circuit(struct ir *ir, const struct ir_op *circuit, const struct ir_op *at,
                         struct control_use *uses)
{
    if (ir_get_int(circuit, KEY_source_bundle, 0) == BUNDLE_CONTROL)
        uses[tile_slot(ir->device, ir_op_tile(at))].sends = true;
}

static void note_control_use(struct ir *ir, const struct ir_op *holder, struct control_use *uses)
{
    IR_FOR_OPS (op, ir_body(holder)) {
        if (op->kind == IR_CONNECT)
            note_circuit(ir, op, holder, uses);
        if (ir_get_int(op, KEY_bundle, 0) != BUNDLE_CONTROL || op->kind == IR_UNKNOWN)
            continue;
        struct tile tile = ir_op_tile(holder->kind == IR_SWITCHBOX ? holder : op);
        struct control_use *use = &uses[tile_slot(ir->device, tile)];
        /* A flow under another id carries the replies to reads, and no tokens. */
        if (op->kind == IR_PACKET_RULES)
            use->sends = true;
        else if (op->kind == IR_PACKET_SOURCE)
            use->sends |= ir_get_int(holder, KEY_id, 0) == controller_id(ir, ir_operand(op, 0)->op);
        else
            use->receives = true;
    }
}

static void add_route(struct ir *ir, struct ir_op *device, struct ir_value *tile,
                      struct ir_value *shim, struct port at_shim, bool leaves_tile)
{
    struct ir_op *flow = make_packet_flow(ir, tile->op->origin, controller_id(ir, tile->op), true);
    add_packet_port(ir, flow, IR_PACKET_SOURCE, leaves_tile ? tile : shim,
                    leaves_tile ? control_port : at_shim);
    add_packet_port(ir, flow, IR_PACKET_DEST, leaves_tile ? shim : tile,
                    leaves_tile ? at_shim : control_port);
    ir_append(ir_body(device), flow);
}

/* A shim's first channel serves the lower half of its column, and its second the upper half. */
static void add_inward_routes(struct ir *ir, struct ir_op *device, struct tile top,
                              struct control_use *uses)
{
    struct ir_value *shim = ir_tile_value(ir, device, (struct tile){top.col, 0});
    for (struct tile tile = {top.col, 0}; tile.row <= top.row; tile.row++) {
        struct control_use *use = &uses[tile_slot(ir->device, tile)];
        struct port channel = {BUNDLE_DMA, tile.row >= ir->device->rows / 2};
        if (!use->receives)
            add_route(ir, device, ir_tile_value(ir, device, tile), shim, channel, false);
        use->receives = true;
    }
}

bool add_control_routes(struct ir *ir, struct ir_op *device)
{
    struct control_use *uses = ARENA_ARRAY(ir->arena, struct control_use, tile_slots(ir->device));
    IR_FOR_OPS (op, ir_body(device))
        if (op->kind == IR_PACKET_FLOW || op->kind == IR_SWITCHBOX)
            note_control_use(ir, op, uses);
        else if (op->kind == IR_FLOW)
            note_circuit(ir, op, op, uses);
    IR_FOR_OPS (op, ir_body(device)) {
        struct tile tile;
        if (ir->options->control_overlay && op->kind == IR_TILE && ir_tile(op->results, &tile))
            add_inward_routes(ir, device, tile, uses);
    }
    IR_FOR_OPS (op, ir_body(device)) {
        struct tile tile;
        if (op->kind != IR_TILE || !ir_tile(op->results, &tile))
            continue;
        controller_id(ir, op);
        bool *sends = &uses[tile_slot(ir->device, tile)].sends;
        if (tile.row == 0 && !*sends)
            add_route(ir, device, op->results, op->results,
                      (struct port){BUNDLE_SOUTH, TOKEN_SOUTH_PORT}, true);
        *sends = true;
    }
    return true;
}
