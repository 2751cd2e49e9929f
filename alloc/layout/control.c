/* Controller ids, and the packet flows that carry tokens out and control packets in. */
#include "alloc/layout/build.h"
#include "alloc/passes.h"

static const struct port control_port = {BUNDLE_CONTROL, 0},
                         token_exit = {BUNDLE_SOUTH, TOKEN_SOUTH_PORT};

int64_t controller_id(struct ir *ir, struct ir_op *tile)
{
    int64_t id = default_controller_id(ir->device, (unsigned)ir_get_int(tile, KEY_row, 0));
    if (!ir_get(tile, KEY_controller_id))
        ir_set(ir, tile, KEY_controller_id, ir_pair(ir, KEY_pkt_type, 0, KEY_pkt_id, id));
    return ir_field_int(ir_get(tile, KEY_controller_id), KEY_pkt_id, id);
}

/* For each tile, whether packets leave its control port already, and whether they reach it. */
struct control_use {
    bool sends, receives;
    bool is_routed; /* what it sends goes through switches that the file sets itself */
};

/* iree-amd-aie carries tokens on a circuit. */
static void note_circuit(struct ir *ir, const struct ir_op *circuit, const struct ir_op *at,
                         struct control_use *uses)
{
    if (ir_get_int(circuit, KEY_source_bundle, 0) == BUNDLE_CONTROL)
        uses[op_slot(ir, at)].sends = true;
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
            use->sends = use->is_routed = true;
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

static void add_inward_routes(struct ir *ir, struct ir_op *device, struct tile top,
                              struct control_use *uses)
{
    struct ir_value *shim = ir_tile_value(ir, device, (struct tile){top.col, 0});
    for (struct tile tile = {top.col, 0}; tile.row <= top.row; tile.row++) {
        struct control_use *use = &uses[tile_slot(ir->device, tile)];
        struct port channel = {BUNDLE_DMA, control_channel(ir->device, tile)};
        if (!use->receives)
            add_route(ir, device, ir_tile_value(ir, device, tile), shim, channel, false);
        use->receives = true;
    }
}

static bool issuing_tile(const struct ir_op *op, struct tile *tile)
{
    if ((op->kind != IR_CONFIGURE_TASK && op->kind != IR_START_CHAIN &&
         op->kind != IR_PUSH_QUEUE) ||
        !ir_get_flag(op, KEY_issue_token))
        return false;
    *tile =
        (struct tile){(uint8_t)ir_get_int(op, KEY_column, 0), (uint8_t)ir_get_int(op, KEY_row, 0)};
    return op->kind == IR_PUSH_QUEUE || ir_tile(op->operands[0], tile);
}

/* Tokens from above a shim leave the array there too. A column that is routed already stays so. */
static void route_for_sequence(struct ir *ir, struct ir_op *device, const struct ir_op *sequence,
                               struct control_use *uses)
{
    struct tile tile;
    bool may_need_routes = ir->created[IR_CONTROL_PACKET] || ir->created[IR_CONFIGURE_TASK] ||
                           ir->created[IR_START_CHAIN] || ir->created[IR_PUSH_QUEUE];
    for (const struct ir_op *op = sequence; may_need_routes && (op = ir_walk(sequence, op));) {
        if (op->kind == IR_CONTROL_PACKET &&
            device_has_tile(ir->device,
                            tile = address_tile((uint32_t)ir_get_int(op, KEY_address, 0))))
            add_inward_routes(ir, device, tile, uses);
        if (!issuing_tile(op, &tile) || !tile.row || !device_has_tile(ir->device, tile))
            continue;
        struct tile shim = {tile.col, 0};
        bool *sends = &uses[tile_slot(ir->device, tile)].sends;
        if (!*sends && !uses[tile_slot(ir->device, shim)].is_routed)
            add_route(ir, device, ir_tile_value(ir, device, tile), ir_tile_value(ir, device, shim),
                      token_exit, true);
        *sends = true;
    }
}

bool add_control_routes(struct ir *ir, struct ir_op *device)
{
    struct control_use *uses = TILE_TABLE(ir, struct control_use);
    IR_FOR_OPS (op, ir_body(device))
        if (op->kind == IR_PACKET_FLOW || op->kind == IR_SWITCHBOX)
            note_control_use(ir, op, uses);
        else if (op->kind == IR_FLOW)
            note_circuit(ir, op, op, uses);
    IR_FOR_OPS (op, ir_body(device)) {
        struct tile tile;
        if (ir->options->control_overlay && op->kind == IR_TILE && ir_tile(op->results, &tile))
            add_inward_routes(ir, device, tile, uses);
        if (op->kind == IR_SEQUENCE)
            route_for_sequence(ir, device, op, uses);
    }
    IR_FOR_OPS (op, ir_body(device)) {
        struct tile tile;
        if (op->kind != IR_TILE || !ir_tile(op->results, &tile))
            continue;
        controller_id(ir, op);
        bool *sends = &uses[tile_slot(ir->device, tile)].sends;
        if (tile.row == 0 && !*sends)
            add_route(ir, device, op->results, op->results, token_exit, true);
        *sends |= tile.row == 0;
    }
    return true;
}
