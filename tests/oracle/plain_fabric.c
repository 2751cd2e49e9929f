/* Reads the plain model's wires and junctions out of switch settings and direct flows. */
#include "tests/oracle/plain_parts.h"
#include "tests/support/aie2_fields.h"
#include "tests/support/npu.h"

#include <assert.h>
#include <stdlib.h>

enum { NO_PORT = 0xFFFF, FIRST_DIRECT_PORT = TILE_LIMIT * MAX_PORTS };

static uint32_t setting(const struct plain *plain, struct tile tile, struct reg reg)
{
    uint32_t address = reg_address(plain->rig->program.device, tile, reg), value = 0;
    VEC_FOR (insn, plain->rig->image->config)
        if (insn->op == OP_WRITE && insn->address == address)
            value = insn->value;
    return value;
}

static unsigned slave_words(const struct plain *plain)
{
    return (unsigned)plain->rig->options.timing.switch_words / 2;
}

static unsigned master_words(const struct plain *plain, bool last)
{
    const struct timing *timing = &plain->rig->options.timing;
    return (unsigned)(last ? timing->last_switch_words : timing->switch_words) - slave_words(plain);
}

static unsigned add_wire(struct plain *plain, unsigned port)
{
    assert(plain->wire_count < PLAIN_WIRES);
    plain->wires[plain->wire_count] = (struct plain_wire){.receiver = NO_ACTOR, .port = port};
    return plain->wire_count++;
}

/* Returns false if the port had its wire already. */
static bool port_wire(struct plain *plain, unsigned port, unsigned *wire)
{
    for (*wire = 0; *wire < plain->wire_count; ++*wire)
        if (plain->wires[*wire].port == port)
            return false;
    add_wire(plain, port);
    return true;
}

static struct plain_junction *add_junction(struct plain *plain, actor_id sender, unsigned wire)
{
    assert(plain->junction_count < PLAIN_JUNCTIONS);
    struct plain_junction *junction = &plain->junctions[plain->junction_count++];
    *junction = (struct plain_junction){.sender = sender, .wire = wire};
    return junction;
}

static struct plain_route *add_route(struct plain_junction *junction, struct plain_route route)
{
    assert(junction->route_count < PLAIN_ROUTES);
    junction->routes[junction->route_count] = route;
    return &junction->routes[junction->route_count++];
}

static actor_id receiver_at(const struct plain *plain, struct tile tile, struct port port)
{
    if (port.bundle == BUNDLE_DMA)
        return RECEIVER(tile, port.channel);
    for (unsigned channel = 0; tile.row == 0 && channel < 2; channel++) {
        struct shim_dma_port dma = SHIM_SPEC->ports->shim_dma[S2MM][channel];
        uint32_t demux = setting(plain, tile, (struct reg){.kind = REG_DEMUX});
        if (port.bundle == BUNDLE_SOUTH && port.channel == dma.south &&
            field_get(dma.mux_field, demux) == MUX_DMA)
            return RECEIVER(tile, channel);
    }
    return NO_ACTOR;
}

static void enter_slave(struct plain *plain, unsigned wire, struct tile tile, struct port port);

static void leave_master(struct plain *plain, unsigned wire, struct tile tile, unsigned master)
{
    struct port port = port_at(spec_at(tile), MASTER, master);
    actor_id receiver = plain->wires[wire].receiver = receiver_at(plain, tile, port);
    plain->wires[wire].capacity += master_words(plain, receiver != NO_ACTOR);
    if (receiver != NO_ACTOR)
        return;
    int north = (port.bundle == BUNDLE_NORTH) - (port.bundle == BUNDLE_SOUTH);
    int east = (port.bundle == BUNDLE_EAST) - (port.bundle == BUNDLE_WEST);
    port.bundle =
        north ? (north > 0 ? BUNDLE_SOUTH : BUNDLE_NORTH) : (east > 0 ? BUNDLE_WEST : BUNDLE_EAST);
    enter_slave(plain, wire, TILE(tile.col + east, tile.row + north), port);
}

/* A bit for each master whose setting, under `mask`, is `wanted`. */
static uint32_t masters_with(const struct plain *plain, struct tile tile, uint32_t mask,
                             uint32_t wanted)
{
    uint32_t masters = 0;
    for (unsigned m = 0; port_at(spec_at(tile), MASTER, m).bundle != BUNDLE_COUNT; m++)
        if ((setting(plain, tile, (struct reg){.kind = REG_MASTER, .index = m}) & mask) == wanted)
            masters |= 1U << m;
    return masters;
}

static uint32_t wires_from(struct plain *plain, struct tile tile, uint32_t masters)
{
    uint32_t wires = 0;
    for (unsigned master = 0, wire; master < MAX_PORTS; master++) {
        if (!(masters >> master & 1))
            continue;
        if (port_wire(plain, tile_index(tile) * MAX_PORTS + master, &wire)) {
            uint32_t value =
                setting(plain, tile, (struct reg){.kind = REG_MASTER, .index = master});
            plain->wires[wire].drops_header = value & PORT_PACKET && value & MASTER_DROP_HEADER;
            leave_master(plain, wire, tile, master);
        }
        wires |= 1U << wire;
    }
    return wires;
}

static void read_slots(struct plain *plain, struct plain_junction *junction, struct tile tile,
                       unsigned slave)
{
    junction->packet = true;
    for (unsigned slot = 0; slot < SLOTS; slot++) {
        uint32_t rule = setting(plain, tile, (struct reg){REG_SLOT, S2MM, slave, slot});
        if (!(rule & SLOT_ENABLE))
            continue;
        uint32_t arbiter = field_get(SLOT_ARBITER, rule);
        uint32_t accepts = PORT_ENABLE | PORT_PACKET |
                           field_put(MASTER_SELECTS, 1U << field_get(SLOT_SELECT, rule));
        uint32_t masters = masters_with(plain, tile, accepts | MASTER_ARBITER, accepts | arbiter);
        add_route(junction,
                  (struct plain_route){field_get(SLOT_ID, rule), field_get(SLOT_MASK, rule),
                                       1 + tile_index(tile) * ARBITERS + arbiter,
                                       wires_from(plain, tile, masters)});
    }
}

static void enter_slave(struct plain *plain, unsigned wire, struct tile tile, struct port port)
{
    unsigned slave = (unsigned)port_index(spec_at(tile), SLAVE, port);
    plain->wires[wire].capacity += slave_words(plain);
    if (setting(plain, tile, (struct reg){.kind = REG_SLAVE, .index = slave}) & PORT_PACKET) {
        read_slots(plain, add_junction(plain, NO_ACTOR, wire), tile, slave);
        return;
    }
    uint32_t masters =
        masters_with(plain, tile, PORT_ENABLE | PORT_PACKET | MASTER_SLAVE, PORT_ENABLE | slave);
    if (__builtin_popcount(masters) == 1) {
        leave_master(plain, wire, tile, (unsigned)__builtin_ctz(masters));
        return;
    }
    struct plain_junction *fork = add_junction(plain, NO_ACTOR, wire);
    add_route(fork, (struct plain_route){.wires = wires_from(plain, tile, masters)});
}

static void follow_switches(struct plain *plain, struct tile tile, unsigned slave)
{
    struct port port = port_at(spec_at(tile), SLAVE, slave);
    actor_id sender = port.bundle == BUNDLE_DMA ? SENDER(tile, port.channel) : NO_ACTOR;
    for (unsigned channel = 0; tile.row == 0 && channel < 2; channel++)
        if (port.bundle == BUNDLE_SOUTH &&
            port.channel == SHIM_SPEC->ports->shim_dma[MM2S][channel].south)
            sender = SENDER(tile, channel);
    if (sender == NO_ACTOR)
        return;
    unsigned wire = add_wire(plain, NO_PORT);
    add_route(add_junction(plain, sender, PLAIN_NONE), (struct plain_route){.wires = 1U << wire});
    enter_slave(plain, wire, tile, port);
}

static struct plain_junction *junction_after(struct plain *plain, actor_id sender, unsigned wire)
{
    for (unsigned i = 0; i < plain->junction_count; i++)
        if (plain->junctions[i].sender == sender && plain->junctions[i].wire == wire)
            return &plain->junctions[i];
    return add_junction(plain, sender, wire);
}

static struct plain_route *route_of(struct plain_junction *junction, unsigned id, unsigned mask)
{
    for (unsigned i = 0; i < junction->route_count; i++)
        if (junction->routes[i].id == id)
            return &junction->routes[i];
    return add_route(junction, (struct plain_route){.id = id, .mask = mask});
}

/* Each receiver has a path of its own. Packets win its arbiter as they leave the sender's slave. */
static void follow_flow(struct plain *plain, const struct direct_flow *flow)
{
    const struct timing *timing = &plain->rig->options.timing;
    actor_id sender = SENDER(flow->from.tile, flow->from.port.channel);
    actor_id receiver = RECEIVER(flow->to.tile, flow->to.port.channel);
    int distance =
        abs(flow->from.tile.col - flow->to.tile.col) + abs(flow->from.tile.row - flow->to.tile.row);
    unsigned words = (unsigned)(distance * timing->switch_words + timing->last_switch_words);
    struct plain_route *route = route_of(junction_after(plain, sender, PLAIN_NONE), 0, 0);
    unsigned wire;
    if (flow->is_packet) {
        port_wire(plain, FIRST_DIRECT_PORT + sender, &wire);
        route->wires = 1U << wire;
        words -= plain->wires[wire].capacity = slave_words(plain);
        struct plain_junction *slave = junction_after(plain, NO_ACTOR, wire);
        slave->packet = true;
        route = route_of(slave, flow->packet_id, WORD_ID);
        route->arbiter = FIRST_DIRECT_PORT + receiver;
    }
    if (port_wire(plain, FIRST_DIRECT_PORT + receiver, &wire)) {
        plain->wires[wire].capacity = words;
        plain->wires[wire].receiver = receiver;
        plain->wires[wire].drops_header = flow->is_packet && !flow->keeps_header;
    }
    route->wires |= 1U << wire;
}

void build_fabric(struct plain *plain)
{
    VEC_FOR (insn, plain->rig->image->config) {
        struct tile tile = address_tile(insn->address);
        struct reg reg = reg_decode(spec_at(tile), address_offset(insn->address));
        if (reg.kind == REG_SLAVE)
            follow_switches(plain, tile, reg.index);
    }
    VEC_FOR (flow, plain->rig->image->flows)
        if (flow->from.port.bundle == BUNDLE_DMA)
            follow_flow(plain, flow);
    for (struct plain_wire *wire = plain->wires; wire < plain->wires + plain->wire_count; wire++) {
        assert(wire->capacity > 0);
        wire->first = plain->word_count;
        plain->word_count += wire->capacity;
        if (wire->receiver != NO_ACTOR)
            plain->word_count += (unsigned)plain->rig->options.timing.intake_words;
    }
    assert(plain->word_count <= PLAIN_WORDS);
}

bool tokens_arrive(const struct plain *plain, struct tile tile, unsigned controller_id)
{
    VEC_FOR (flow, plain->rig->image->flows)
        if (flow->from.port.bundle == BUNDLE_CONTROL && tile_equal(flow->from.tile, tile) &&
            flow->packet_id == (controller_id & WORD_ID))
            return true;
    return tile.row == 0;
}
