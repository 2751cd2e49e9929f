/* Turns routes into flows, giving packet routes their ids and out-of-order ends their tags. */
#include "alloc/fifo/plan.h"

static uint32_t id_bit(int64_t id)
{
    return id >= 0 && id < PACKET_IDS ? 1U << id : 0;
}

static uint32_t find_taken_ids(const struct plan *plan)
{
    uint32_t taken = 0;
    IR_FOR_KIND (op, plan->device, IR_PACKET_FLOW)
        taken |= id_bit(ir_get_int(op, KEY_id, UNASSIGNED));
    VEC_FOR (route, plan->routes)
        taken |= id_bit((*route)->packet_id);
    return taken;
}

static bool assign_header(struct plan *plan, struct route *route, uint32_t *taken)
{
    if (route->packet_id == UNASSIGNED && *taken == UINT32_MAX)
        return ir_error(plan->ir, route->op, "this needs a packet id, and all %d are taken",
                        PACKET_IDS);
    if (route->packet_id == UNASSIGNED)
        route->packet_id = __builtin_ctz(~*taken);
    *taken |= id_bit(route->packet_id);
    struct ir_attr *header = ARENA_NEW(plan->ir->arena, struct ir_attr);
    *header = ir_pair(plan->ir, KEY_pkt_type, route->packet_type, KEY_pkt_id, route->packet_id);
    route->header = header;
    VEC_FOR (source, route->sources)
        if ((*source)->routes.count == 1)
            (*source)->packet = header;
    return true;
}

/* All the out-of-order ends of a route use one tag for buffer k. */
static void assign_tags(struct plan *plan, struct route *route)
{
    int64_t tags = 0;
    VEC_FOR (end, route->destinations) {
        if (!(*end)->out_of_order)
            continue;
        (*end)->first_tag = plan->next_tag;
        (*end)->packet = route->header;
        tags = MAX(tags, endpoint_descriptors(*end));
        route->keeps_header = true;
    }
    VEC_FOR (end, route->sources)
        if ((*end)->out_of_order && tags)
            (*end)->first_tag = plan->next_tag;
    plan->next_tag += tags;
}

static struct port port_of(const struct endpoint *end)
{
    return (struct port){end->bundle, (unsigned)end->channel};
}

static void emit_packet_flow(struct plan *plan, const struct route *route)
{
    struct ir_op *flow =
        make_packet_flow(plan->ir, route->op->origin, route->packet_id, route->keeps_header);
    VEC_FOR (end, route->sources)
        add_packet_port(plan->ir, flow, IR_PACKET_SOURCE, (*end)->tile, port_of(*end));
    VEC_FOR (end, route->destinations)
        add_packet_port(plan->ir, flow, IR_PACKET_DEST, (*end)->tile, port_of(*end));
    ir_insert_before(route->op, flow);
}

/* One circuit serves all the routes between two channels whose endpoints take turns. */
static bool has_circuit(const struct endpoint *source, const struct endpoint *end)
{
    for (size_t i = 0; i < end->turns.count && end->turns.items[i] != end; i++)
        VEC_FOR (route, end->turns.items[i]->routes) {
            const struct endpoint *other = (*route)->sources.items[0];
            if (tile_equal(other->at, source->at) && other->bundle == source->bundle &&
                other->channel == source->channel)
                return true;
        }
    return false;
}

static void emit_circuits(struct plan *plan, const struct route *route)
{
    struct ir *ir = plan->ir;
    const struct endpoint *source = route->sources.items[0];
    VEC_FOR (end, route->destinations) {
        if (has_circuit(source, *end))
            continue;
        struct ir_op *flow = IR_MAKE(ir, IR_FLOW, route->op->origin, 0, source->tile, (*end)->tile);
        ir_set_int(ir, flow, KEY_source_bundle, source->bundle);
        ir_set_int(ir, flow, KEY_source_channel, source->channel);
        ir_set_int(ir, flow, KEY_dest_bundle, (*end)->bundle);
        ir_set_int(ir, flow, KEY_dest_channel, (*end)->channel);
        ir_insert_before(route->op, flow);
    }
}

bool emit_flows(struct plan *plan)
{
    uint32_t taken = find_taken_ids(plan);
    VEC_FOR (item, plan->routes) {
        struct route *route = *item;
        if (!route->is_packet && !plan->ir->options->packet_fifos) {
            emit_circuits(plan, route);
            continue;
        }
        if (!assign_header(plan, route, &taken))
            return false;
        assign_tags(plan, route);
        emit_packet_flow(plan, route);
    }
    return true;
}
