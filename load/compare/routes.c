#include "load/compare/routes.h"

#define ALL_IDS UINT32_MAX

struct switch_registers {
    uint32_t masters[MAX_PORTS], slaves[MAX_PORTS], slots[MAX_PORTS][SLOTS];
    uint32_t muxes[2];                       /* by direction */
    const struct origin *origins[MAX_PORTS]; /* of the masters */
    /* The ids that the source `visitor` has sent into each slave, so that a circle ends. */
    uint32_t seen[MAX_PORTS], visitor[MAX_PORTS];
};

struct route_tracer {
    struct arena *arena;
    const struct device *device;
    struct switch_registers *switches[TILE_LIMIT];
    struct traced_routes routes;
    struct flow_end source;
    uint32_t sources;
};

static bool is_terminal(struct flow_end end)
{
    return end.port.bundle == BUNDLE_DMA || end.port.bundle == BUNDLE_CORE;
}

static bool ends_equal(struct flow_end a, struct flow_end b)
{
    return tile_equal(a.tile, b.tile) && a.port.bundle == b.port.bundle &&
           a.port.channel == b.port.channel;
}

struct traced_route *route_like(const struct traced_routes *routes, const struct traced_route *like)
{
    return VEC_FIND(route, *routes,
                    ends_equal(route->from, like->from) && ends_equal(route->to, like->to));
}

static void add_route(struct route_tracer *tracer, struct traced_route route)
{
    struct traced_route *known = route_like(&tracer->routes, &route);
    if (known)
        known->ids |= route.ids;
    else
        *VEC_ADD(tracer->arena, tracer->routes) = route;
}

static void store(struct route_tracer *tracer, const struct insn *insn, uint32_t index)
{
    struct stores stores = insn_stores(insn);
    struct reg reg = reg_at(tracer->device, insn->address + 4 * index);
    struct switch_registers **box = &tracer->switches[tile_index(address_tile(insn->address))];
    if (!*box)
        *box = ARENA_NEW(tracer->arena, struct switch_registers);
    if (reg.kind == REG_MASTER)
        (*box)->origins[reg.index] = insn->origin;
    uint32_t *word = reg.kind == REG_MASTER  ? &(*box)->masters[reg.index]
                     : reg.kind == REG_SLAVE ? &(*box)->slaves[reg.index]
                     : reg.kind == REG_SLOT  ? &(*box)->slots[reg.index][reg.word]
                     : reg.kind == REG_MUX   ? &(*box)->muxes[MM2S]
                     : reg.kind == REG_DEMUX ? &(*box)->muxes[S2MM]
                                             : NULL;
    if (word)
        *word = (*word & ~stores.mask) | (stores.words[index] & stores.mask);
}

/* The first slot that matches an id decides where it goes. */
static uint32_t ids_for_master(const struct tile_spec *spec, const uint32_t *slots, uint32_t master)
{
    uint32_t ids = 0;
    for (uint32_t id = 0; id <= HEADER_ID; id++)
        for (const uint32_t *slot = slots; slot < slots + SLOTS; slot++) {
            if (!(*slot & spec->slot_enable) ||
                (id ^ field_get(spec->slot_id, *slot)) & field_get(spec->slot_mask, *slot))
                continue;
            if (field_get(spec->slot_arbiter, *slot) == field_get(spec->master_arbiter, master))
                ids |= (field_get(spec->master_selects, master) >>
                            field_get(spec->slot_select, *slot) &
                        1)
                       << id;
            break;
        }
    return ids;
}

static uint32_t ids_passed(const struct tile_spec *spec, const struct switch_registers *box,
                           unsigned slave, uint32_t master)
{
    if (!(master & box->slaves[slave] & spec->port_enable) ||
        (master ^ box->slaves[slave]) & spec->port_packet)
        return 0;
    if (master & spec->port_packet)
        return ids_for_master(spec, box->slots[slave], master);
    return field_get(spec->master_slave, master) == slave ? ALL_IDS : 0;
}

/* A South port that a shim's mux joins to a channel, as that channel. */
static struct port port_past_mux(const struct tile_spec *spec, const struct switch_registers *box,
                                 enum direction direction, struct port port)
{
    for (unsigned channel = 0; spec->kind == TILE_SHIM && channel < spec->channels; channel++)
        if (port.bundle == BUNDLE_SOUTH &&
            port.channel == spec->ports->shim_dma[direction][channel].south &&
            mux_joins_channel(spec, box->muxes[direction], direction, channel))
            return (struct port){BUNDLE_DMA, channel};
    return port;
}

static void follow(struct route_tracer *tracer, struct flow_end in, uint32_t ids)
{
    if (!device_has_tile(tracer->device, in.tile))
        return;
    const struct tile_spec *spec = device_tile(tracer->device, in.tile.row);
    struct switch_registers *box = tracer->switches[tile_index(in.tile)];
    int slave = port_index(spec, SLAVE, in.port);
    if (!box || slave < 0)
        return;
    if (box->visitor[slave] != tracer->sources)
        box->seen[slave] = 0;
    box->visitor[slave] = tracer->sources;
    ids &= ~box->seen[slave];
    box->seen[slave] |= ids;
    for (unsigned master = 0; ids && master < MAX_PORTS; master++) {
        uint32_t passed = ids & ids_passed(spec, box, (unsigned)slave, box->masters[master]);
        if (!passed)
            continue;
        struct flow_end out = {in.tile,
                               port_past_mux(spec, box, S2MM, port_at(spec, MASTER, master))};
        if (is_terminal(out))
            add_route(tracer,
                      (struct traced_route){tracer->source, out, passed, box->origins[master]});
        else if (!ends_equal(port_facing(out), out))
            follow(tracer, port_facing(out), passed);
    }
}

static void follow_from(struct route_tracer *tracer, struct tile tile)
{
    const struct tile_spec *spec = device_tile(tracer->device, tile.row);
    const struct switch_registers *box = tracer->switches[tile_index(tile)];
    for (unsigned slave = 0; slave < MAX_PORTS; slave++) {
        if (!(box->slaves[slave] & spec->port_enable))
            continue;
        struct port port = port_at(spec, SLAVE, slave);
        tracer->source = (struct flow_end){tile, port_past_mux(spec, box, MM2S, port)};
        tracer->sources++;
        if (is_terminal(tracer->source))
            follow(tracer, (struct flow_end){tile, port}, ALL_IDS);
    }
}

struct traced_routes trace_routes(struct arena *arena, const struct device *device,
                                  const struct image *image)
{
    struct route_tracer tracer = {arena, .device = device};
    VEC_FOR (insn, image->config) {
        enum reg_kind kind = reg_at(device, insn->address).kind;
        if (device_has_tile(device, address_tile(insn->address)) && kind != REG_DATA_MEMORY &&
            kind != REG_PROGRAM_MEMORY && kind != REG_BD)
            for (uint32_t i = 0; i < insn_stores(insn).count; i++)
                store(&tracer, insn, i);
    }
    for (unsigned i = 0; i < TILE_LIMIT; i++)
        if (tracer.switches[i])
            follow_from(&tracer, tile_at(i));
    VEC_FOR (flow, image->flows)
        if (is_terminal(flow->from) && is_terminal(flow->to))
            add_route(&tracer,
                      (struct traced_route){flow->from, flow->to,
                                            flow->is_packet ? 1U << flow->packet_id : ALL_IDS,
                                            flow->origin});
    return tracer.routes;
}
