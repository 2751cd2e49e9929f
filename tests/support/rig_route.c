/* The rig's routes: direct flows, or switch settings along a path with at most two turns. */
#include "tests/support/npu.h"
#include "tests/support/rig.h"

/* The configuration's write to a register, which is added if there is none yet. */
static uint32_t *setting(struct rig *rig, struct tile tile, struct reg reg)
{
    uint32_t address = reg_address(rig->program.device, tile, reg);
    VEC_FOR (insn, *rig->list)
        if (insn->op == OP_WRITE && insn->address == address)
            return &insn->value;
    uint32_t line = rig_write(rig, tile, reg, 0);
    return &rig->list->items[line - 1].value;
}

static void add_slot(struct rig *rig, struct tile tile, uint32_t slave, uint32_t rule)
{
    for (uint32_t slot = 0; slot < SLOTS; slot++) {
        uint32_t *value = setting(rig, tile, (struct reg){REG_SLOT, S2MM, slave, slot});
        if (*value == 0 || *value == rule) {
            *value = rule;
            return;
        }
    }
    g_error("a slave port has only four slots");
}

static void cross_switch(struct rig *rig, struct tile tile, struct port in, struct port out,
                         const struct rig_route *route, bool last)
{
    const struct tile_spec *spec = spec_at(tile);
    uint32_t slave = (uint32_t)port_index(spec, SLAVE, in);
    uint32_t master = (uint32_t)port_index(spec, MASTER, out);
    uint32_t mode = PORT_ENABLE | (route->packet ? PORT_PACKET : 0), source = slave;
    *setting(rig, tile, (struct reg){.kind = REG_SLAVE, .index = slave}) = mode;
    if (route->packet) {
        unsigned select = route->packet_id % SELECTS;
        add_slot(rig, tile, slave,
                 SLOT_ENABLE | SLOT_MASK | field_put(SLOT_ID, route->packet_id) |
                     field_put(SLOT_SELECT, select) | route->arbiter);
        source = route->arbiter | field_put(MASTER_SELECTS, 1U << select) |
                 (last && !route->keeps_header ? MASTER_DROP_HEADER : 0);
    }
    *setting(rig, tile, (struct reg){.kind = REG_MASTER, .index = master}) |= mode | source;
}

static struct port switch_port(struct rig *rig, struct flow_end end, enum direction direction)
{
    if (end.tile.row != 0 || end.port.bundle != BUNDLE_DMA)
        return end.port;
    struct shim_dma_port port = SHIM_SPEC->ports->shim_dma[direction][end.port.channel];
    *setting(rig, end.tile, (struct reg){.kind = direction == MM2S ? REG_MUX : REG_DEMUX}) |=
        field_put(port.mux_field, MUX_DMA);
    return (struct port){BUNDLE_SOUTH, port.south};
}

/* Mem tiles have no ports to the sides, so their words change column in the shim row. */
static enum bundle heading(struct tile at, struct tile goal)
{
    if (at.col == goal.col)
        return at.row < goal.row ? BUNDLE_NORTH : BUNDLE_SOUTH;
    if (spec_at(at)->kind == TILE_MEM)
        return BUNDLE_SOUTH;
    return at.col < goal.col ? BUNDLE_EAST : BUNDLE_WEST;
}

void rig_route_ports(struct rig *rig, struct flow_end from, struct flow_end to,
                     const struct rig_route *route)
{
    static const struct {
        int col, row;
        enum bundle arrives;
    } moves[BUNDLE_COUNT] = {[BUNDLE_SOUTH] = {0, -1, BUNDLE_NORTH},
                             [BUNDLE_NORTH] = {0, 1, BUNDLE_SOUTH},
                             [BUNDLE_WEST] = {-1, 0, BUNDLE_EAST},
                             [BUNDLE_EAST] = {1, 0, BUNDLE_WEST}};
    if (route->direct) {
        *VEC_ADD(&rig->arena, rig->image->flows) = (struct direct_flow){
            from, to, route->packet, route->keeps_header, (uint8_t)route->packet_id, NULL};
        return;
    }
    struct tile at = from.tile;
    struct port in = switch_port(rig, from, MM2S);
    while (!tile_equal(at, to.tile)) {
        enum bundle way = heading(at, to.tile);
        cross_switch(rig, at, in, (struct port){way, route->lane}, route, false);
        at = TILE(at.col + moves[way].col, at.row + moves[way].row);
        in = (struct port){moves[way].arrives, route->lane};
    }
    cross_switch(rig, at, in, switch_port(rig, to, S2MM), route, true);
}

static struct flow_end channel_end(actor_id channel)
{
    return (struct flow_end){actor_tile(channel), {BUNDLE_DMA, actor_channel(channel)}};
}

void rig_route(struct rig *rig, actor_id from, actor_id to, const struct rig_route *route)
{
    rig_route_ports(rig, channel_end(from), channel_end(to), route);
}

void rig_token_route(struct rig *rig, actor_id channel)
{
    struct tile tile = actor_tile(channel);
    unsigned id = default_controller_id(REAL_NPU, tile.row);
    rig_control(rig, channel, CONTROL_CONTROLLER_ID, id);
    VEC_FOR (flow, rig->image->flows)
        if (flow->from.port.bundle == BUNDLE_CONTROL && tile_equal(flow->from.tile, tile))
            return;
    rig_route_ports(rig, (struct flow_end){tile, {BUNDLE_CONTROL, 0}},
                    (struct flow_end){TILE(tile.col, 0), {BUNDLE_SOUTH, TOKEN_SOUTH_PORT}},
                    ROUTE(.direct = true, .packet = true, .keeps_header = true, .packet_id = id));
}
