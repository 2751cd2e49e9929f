/* Flows that no switchbox routes, and where a circuit comes from. */
#include "alloc/design/builder.h"

#include <inttypes.h>

enum { MAX_FLOWS = 1 << 16 };

static const struct switch_setup *switch_at(const struct image_builder *builder, struct tile tile)
{
    static const struct switch_setup untouched;
    const struct switch_setup *state = device_has_tile(builder->ir->device, tile)
                                           ? builder->switches[tile_slot(builder->ir->device, tile)]
                                           : NULL;
    return state ? state : &untouched;
}

static enum direction feeding(enum port_side side)
{
    return side == SLAVE ? MM2S : S2MM;
}

/* An end's index in its switch, or -1. */
static int switch_port(const struct image_builder *builder, struct flow_end end,
                       enum port_side side)
{
    const struct tile_spec *spec = device_tile(builder->ir->device, end.tile.row);
    return port_index(spec, side, port_in_switch(spec, side, end.port));
}

/* A South port that the mux joins to a channel, as that channel. */
static struct flow_end through_mux(const struct image_builder *builder, struct flow_end end,
                                   enum port_side side)
{
    const struct tile_spec *shim = device_tile(builder->ir->device, 0);
    for (unsigned channel = 0; channel < shim->channels && end.port.bundle == BUNDLE_SOUTH;
         channel++)
        if (switch_at(builder, end.tile)->muxed[feeding(side)][channel] &&
            shim->ports->shim_dma[feeding(side)][channel].south == end.port.channel)
            end.port = (struct port){BUNDLE_DMA, channel};
    return end;
}

static bool read_end(const struct image_builder *builder, const struct ir_op *op,
                     enum port_side side, struct flow_end *end)
{
    bool is_circuit = op->kind == IR_FLOW;
    end->port = !is_circuit     ? op_port(op, KEY_bundle, KEY_channel)
                : side == SLAVE ? op_port(op, KEY_source_bundle, KEY_source_channel)
                                : op_port(op, KEY_dest_bundle, KEY_dest_channel);
    ir_tile(op->operands[is_circuit && side == MASTER], &end->tile);
    *end = through_mux(builder, *end, side);
    return !builder->ir->device->is_npu || switch_port(builder, *end, side) >= 0 ||
           refuse_port(builder->ir, op, end->tile, side, end->port);
}

static bool same_end(struct flow_end a, struct flow_end b)
{
    return tile_equal(a.tile, b.tile) && a.port.bundle == b.port.bundle &&
           a.port.channel == b.port.channel;
}

/* The router leaves packet flows in the file, beside the switchboxes that it made of them. */
static bool is_routed(const struct image_builder *builder, const struct direct_flow *flow)
{
    const struct switch_setup *source = switch_at(builder, flow->from.tile);
    int slave = switch_port(builder, flow->from, SLAVE);
    if (!switch_at(builder, flow->to.tile)->masters[switch_port(builder, flow->to, MASTER)])
        return false;
    if (!source->rules[slave])
        return source->circuits[slave] > 0;
    return IR_ANY_OP(
        rule, ir_body(source->rules[slave]),
        ((flow->packet_id ^ ir_get_int(rule, KEY_value, 0)) & ir_get_int(rule, KEY_mask, 0)) == 0);
}

/* For each master port of a tile, 1 more than the index of the last flow that ends there. */
struct arrivals {
    uint32_t latest[MAX_PORTS];
};

static bool add_flow(struct image_builder *builder, const struct ir_op *op, struct direct_flow flow,
                     struct arrivals *arrivals)
{

    struct ir *ir = builder->ir;
    struct image *image = builder->image;
    if (++builder->flow_pairs > MAX_FLOWS)
        return ir_error(ir, op, "a device is limited to %d pairs of a source and a destination",
                        MAX_FLOWS);
    if (!ir->device->is_npu || is_routed(builder, &flow))
        return true;
    uint32_t *slot = &arrivals[tile_slot(ir->device, flow.to.tile)]
                          .latest[switch_port(builder, flow.to, MASTER)];
    const struct direct_flow *earlier = *slot ? &image->flows.items[*slot - 1] : NULL;
    if (earlier && !earlier->is_packet && !flow.is_packet && same_end(earlier->from, flow.from))
        return true;
    if (earlier && !(earlier->is_packet && flow.is_packet)) {
        ir_error(ir, op, "%s : %u of tile %u,%u already has a source; only packet flows can merge",
                 bundle_name(flow.to.port.bundle), flow.to.port.channel, flow.to.tile.col,
                 flow.to.tile.row);
        return ir_note(ir, &(struct ir_op){.origin = earlier->origin}, "the other flow is here");
    }
    *VEC_ADD(ir->arena, image->flows) = flow;
    *slot = (uint32_t)image->flows.count;
    return true;
}

static bool add_packet_flows(struct image_builder *builder, const struct ir_op *op,
                             struct arrivals *arrivals)
{
    int64_t id = ir_get_int(op, KEY_id, 0);
    struct direct_flow flow = {.is_packet = true, .packet_id = (uint8_t)id, .origin = op->origin};
    if (id < 0 || id > HEADER_ID)
        return ir_error(builder->ir, op, "a packet id is 0 to %u, not %" PRId64, HEADER_ID, id);
    IR_FOR_KIND (source, op, IR_PACKET_SOURCE) {
        if (!read_end(builder, source, SLAVE, &flow.from))
            return false;
        IR_FOR_KIND (dest, op, IR_PACKET_DEST) {
            if (!read_end(builder, dest, MASTER, &flow.to))
                return false;
            flow.keeps_header = keeps_header(op, flow.to.tile, flow.to.port);
            if (!add_flow(builder, op, flow, arrivals))
                return false;
        }
    }
    return true;
}

bool add_direct_flows(struct image_builder *builder)
{
    struct arrivals *arrivals = TILE_TABLE(builder->ir, struct arrivals);
    IR_FOR_OPS (op, ir_body(builder->device)) {
        struct direct_flow flow = {.origin = op->origin};
        if (op->kind == IR_FLOW &&
            !(read_end(builder, op, SLAVE, &flow.from) && read_end(builder, op, MASTER, &flow.to) &&
              add_flow(builder, op, flow, arrivals)))
            return false;
        if (op->kind == IR_PACKET_FLOW && !add_packet_flows(builder, op, arrivals))
            return false;
    }
    return true;
}

static actor_id sender_at(struct flow_end end)
{
    return end.port.bundle == BUNDLE_DMA ? channel_actor(end.tile, MM2S, end.port.channel)
                                         : NO_ACTOR;
}

static actor_id direct_source(const struct image_builder *builder, struct flow_end end,
                              bool *is_broadcast)
{
    VEC_FOR (flow, builder->image->flows) {
        if (flow->is_packet || !same_end(flow->to, end))
            continue;
        VEC_FOR (other, builder->image->flows)
            *is_broadcast |= other != flow && same_end(other->from, flow->from);
        return sender_at(flow->from);
    }
    return NO_ACTOR;
}

actor_id circuit_source(const struct image_builder *builder, actor_id receiver, bool *is_broadcast)
{
    struct flow_end end = {actor_tile(receiver), {BUNDLE_DMA, actor_channel(receiver)}};
    *is_broadcast = false;
    for (unsigned hops = 0; hops < TILE_LIMIT * MAX_PORTS; hops++) {
        const struct switch_setup *state = switch_at(builder, end.tile);
        int master = switch_port(builder, end, MASTER);
        const struct ir_op *op = master < 0 ? NULL : state->masters[master];
        if (!op || op->kind != IR_CONNECT)
            break;
        end.port = op_port(op, KEY_source_bundle, KEY_source_channel);
        *is_broadcast |= state->circuits[switch_port(builder, end, SLAVE)] > 1;
        end = through_mux(builder, end, SLAVE);
        if (same_end(port_facing(end), end))
            return sender_at(end);
        end = port_facing(end);
    }
    return direct_source(builder, end, is_broadcast);
}
