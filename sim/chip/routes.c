/* Compiles the switch registers, direct flows, cascades and far ends into nets. Nets and taps last
 * from one compilation to the next, so words already on their way stay where they are.
 * Buffering, broadcast and packet routing follow AM020 ch. 2. */
#include "sim/chip/steps.h"

enum {
    FIFO_PORT_BEATS = 16,                    /* AM020 ch. 2 */
    CASCADE_WORDS = 4 * CORE_TRANSFER_WORDS, /* AM020: two transfers at each end */
};

struct route_cost {
    uint32_t capacity;
    double cycles;
};

struct net_builder {
    struct machine *machine;
    struct net *net;
    uint32_t fork; /* the least capacity on the way back from the last tap, and so shared with it */
};

struct switch_state *routes_switch(struct machine *machine, struct tile_state *tile)
{
    if (!tile->switch_state)
        tile->switch_state = ARENA_NEW(machine->arena, struct switch_state);
    return tile->switch_state;
}

static void list_net(struct machine *machine, struct net *net)
{
    if (!net->listed)
        *VEC_ADD(machine->arena, machine->nets) = net;
    net->listed = true;
}

static void add_tap(struct net_builder *builder, struct tap *tap, struct route_cost path)
{
    struct machine *machine = builder->machine;
    struct net *net = builder->net;
    if (tap->net != &machine->no_net) {
        if (tap->net != net)
            UNMODELLED(machine, UNMODELLED_TWO_CIRCUITS, .tile = tap->tile);
        return;
    }
    list_net(machine, net);
    if (tap->last_net != net)
        tap->taken = net->oldest;
    tap->net = tap->last_net = net;
    tap->position = (uint16_t)net->taps.count;
    tap->capacity = tap->junction ? MAX(path.capacity, 1) : path.capacity;
    tap->trunk = builder->fork;
    tap->latency = (uint32_t)MIN(to_ticks(path.cycles), UINT32_MAX);
    builder->fork = path.capacity;
    *VEC_ADD(machine->arena, net->taps) = tap;
}

static struct tap *loose_tap(struct machine *machine, struct tile at, bool is_exit)
{
    struct tap *tap = ARENA_NEW(machine->arena, struct tap);
    *tap = (struct tap){.net = &machine->no_net, .tile = at, .is_exit = is_exit};
    tap->want = is_exit ? ENDLESS : 0;
    return tap;
}

static struct junction *junction_at(struct machine *machine, struct tile_state *tile,
                                    unsigned slave)
{
    struct junction **slot = &routes_switch(machine, tile)->junctions[slave];
    if (!*slot) {
        *slot = ARENA_NEW(machine->arena, struct junction);
        (*slot)->party = (uint16_t)(FIRST_JUNCTION + tile_index(tile->at) * PORT_STRIDE + slave);
        (*slot)->in = (struct tap){.net = &machine->no_net, .junction = *slot, .tile = tile->at};
    }
    return *slot;
}

static struct arbiter *arbiter_at(struct machine *machine, struct tile_state *tile, unsigned index)
{
    struct arbiter **slot = &routes_switch(machine, tile)->arbiters[index];
    if (!*slot) {
        *slot = ARENA_NEW(machine->arena, struct arbiter);
        (*slot)->resource = FIRST_ARBITER + tile_index(tile->at) * PORT_STRIDE + index;
        (*slot)->contest = machine_contest(machine, (*slot)->resource);
    }
    return *slot;
}

static struct net *net_in(struct machine *machine, struct net **slot, struct tile at)
{
    if (!*slot) {
        *slot = ARENA_NEW(machine->arena, struct net);
        (*slot)->tile = at;
    }
    return *slot;
}

static struct port local_port(const struct tile_state *tile, struct port port,
                              enum direction direction)
{
    for (unsigned channel = 0; tile->kind == TILE_SHIM && channel < tile->spec->channels;
         channel++) {
        if (port.bundle == BUNDLE_SOUTH &&
            port.channel == tile->spec->ports->shim_dma[direction][channel].south &&
            mux_joins_channel(tile->spec, tile->switch_state->mux[direction], direction, channel))
            return (struct port){BUNDLE_DMA, channel};
    }
    return port;
}

static struct tap *sink_at(struct machine *machine, struct tile_state *tile, struct port port)
{
    if (port.bundle == BUNDLE_DMA && port.channel < tile->spec->channels)
        return &machine_channel(machine, tile, S2MM, port.channel)->tap;
    if (port.bundle == BUNDLE_CONTROL)
        return &control_port_at(machine, tile)->tap;
    if (port.bundle == BUNDLE_CORE && tile->kind == TILE_CORE && processor_at(machine, tile)->core)
        return &tile->processor->stream_in;
    bool is_token_exit = port.bundle == BUNDLE_SOUTH && port.channel == TOKEN_SOUTH_PORT;
    return loose_tap(machine, tile->at, is_token_exit || port.bundle == BUNDLE_CORE);
}

/* NULL for a port that another switch feeds. */
static struct net *source_at(struct machine *machine, struct tile_state *tile, struct port port)
{
    if (port.bundle == BUNDLE_DMA && port.channel < tile->spec->channels)
        return &machine_channel(machine, tile, MM2S, port.channel)->net;
    if (port.bundle == BUNDLE_CONTROL)
        return &control_port_at(machine, tile)->net;
    if (port.bundle == BUNDLE_CORE && tile->kind == TILE_CORE)
        return &processor_at(machine, tile)->stream_out;
    if (port.bundle != BUNDLE_TRACE)
        return NULL;
    struct net *net =
        net_in(machine, &routes_switch(machine, tile)->trace_nets[port.channel % 2], tile->at);
    net->is_trace = true;
    return net;
}

static uint32_t slave_words(const struct timing *timing)
{
    return (uint32_t)MIN(timing->switch_words / 2, timing->last_switch_words);
}

static void follow_slave(struct net_builder *builder, struct tile_state *tile, unsigned slave,
                         struct route_cost path);

static void follow_master(struct net_builder *builder, struct tile_state *tile, unsigned master,
                          struct route_cost path)
{
    struct machine *machine = builder->machine;
    const struct timing *timing = &machine->timing;
    struct port port = port_at(tile->spec, MASTER, master);
    struct tile at = tile->at;
    bool is_local = port.bundle < BUNDLE_FIFO || port.bundle > BUNDLE_EAST ||
                    (port.bundle == BUNDLE_SOUTH && at.row == 0);
    path.capacity += (uint32_t)(is_local ? timing->last_switch_words : timing->switch_words) -
                     slave_words(timing);
    path.cycles += is_local ? timing->switch_local : timing->switch_onward;
    if (is_local) {
        add_tap(builder, sink_at(machine, tile, local_port(tile, port, S2MM)), path);
        return;
    }
    if (port.bundle == BUNDLE_FIFO) {
        path.capacity += (uint32_t)(FIFO_PORT_BEATS * timing->stream_bytes / 4);
    } else {
        struct flow_end beyond = port_facing((struct flow_end){at, port});
        at = beyond.tile;
        port = beyond.port;
    }
    struct tile_state *next =
        device_has_tile(machine->program->device, at) ? machine->tiles[tile_index(at)] : NULL;
    int slave = next && next->switch_state ? port_index(next->spec, SLAVE, port) : -1;
    if (slave >= 0 && (next->switch_state->slaves[slave] & next->spec->port_enable))
        follow_slave(builder, next, (unsigned)slave, path);
    else
        add_tap(builder, loose_tap(machine, tile->at, false), path);
}

static void follow_slave(struct net_builder *builder, struct tile_state *tile, unsigned slave,
                         struct route_cost path)
{
    const struct switch_state *state = tile->switch_state;
    const struct tile_spec *spec = tile->spec;
    path.capacity += slave_words(&builder->machine->timing);
    if (state->slaves[slave] & spec->port_packet) {
        add_tap(builder, &junction_at(builder->machine, tile, slave)->in, path);
        return;
    }
    bool leads_on = false;
    for (unsigned master = 0; master < MAX_PORTS; master++) {
        uint32_t value = state->masters[master];
        if ((value & (spec->port_enable | spec->port_packet)) == spec->port_enable &&
            field_get(spec->master_slave, value) == slave) {
            builder->fork = MIN(builder->fork, path.capacity);
            follow_master(builder, tile, master, path);
            leads_on = true;
        }
    }
    if (!leads_on)
        add_tap(builder, loose_tap(builder->machine, tile->at, false), path);
}

static struct rule *add_rule(struct machine *machine, struct junction *junction, unsigned mask,
                             unsigned id)
{
    struct rule *rule = VEC_ADD(machine->arena, junction->rules);
    *rule = (struct rule){.mask = (uint8_t)mask, .id = (uint8_t)id};
    return rule;
}

static void add_outlet(struct machine *machine, struct junction *junction, struct rule *rule,
                       struct outlet outlet)
{
    if (VEC_ANY(known, rule->outlets, known->net == outlet.net))
        return;
    *VEC_ADD(machine->arena, rule->outlets) = outlet;
    *VEC_ADD(machine->arena, outlet.net->feeders) = junction;
}

static void compile_slots(struct machine *machine, struct tile_state *tile, unsigned slave)
{
    struct switch_state *state = tile->switch_state;
    const struct tile_spec *spec = tile->spec;
    struct junction *junction = junction_at(machine, tile, slave);
    for (unsigned i = 0; i < SLOTS; i++) {
        uint32_t slot = state->slots[slave][i];
        if (!(slot & spec->slot_enable))
            continue;
        struct rule *rule = add_rule(machine, junction, field_get(spec->slot_mask, slot),
                                     field_get(spec->slot_id, slot));
        for (unsigned master = 0; master < MAX_PORTS; master++) {
            uint32_t value = state->masters[master];
            if ((value & spec->port_enable) && (value & spec->port_packet) &&
                field_get(spec->master_arbiter, value) == field_get(spec->slot_arbiter, slot) &&
                (field_get(spec->master_selects, value) >> field_get(spec->slot_select, slot) & 1))
                add_outlet(machine, junction, rule,
                           (struct outlet){state->master_nets[master],
                                           (value & spec->master_drop_header) != 0});
        }
    }
}

static void compile_switch(struct machine *machine, struct tile_state *tile)
{
    struct switch_state *state = tile->switch_state;
    const struct tile_spec *spec = tile->spec;
    for (unsigned master = 0; master < MAX_PORTS; master++) {
        uint32_t value = state->masters[master];
        if (!(value & spec->port_enable) || !(value & spec->port_packet))
            continue;
        struct net *net = net_in(machine, &state->master_nets[master], tile->at);
        net->arbiter = arbiter_at(machine, tile, field_get(spec->master_arbiter, value) % ARBITERS);
        follow_master(&(struct net_builder){machine, net, 0}, tile, master, (struct route_cost){0});
    }
    for (unsigned slave = 0; slave < MAX_PORTS; slave++) {
        if (!(state->slaves[slave] & spec->port_enable))
            continue;
        if (state->slaves[slave] & spec->port_packet)
            compile_slots(machine, tile, slave);
        struct net *net =
            source_at(machine, tile, local_port(tile, port_at(tile->spec, SLAVE, slave), MM2S));
        if (net)
            follow_slave(&(struct net_builder){machine, net, 0}, tile, slave,
                         (struct route_cost){0});
    }
}

static struct route_cost path_between(const struct timing *timing, struct tile from, struct tile to)
{
    int hops = tile_distance(from, to);
    return (struct route_cost){(uint32_t)(hops * timing->switch_words + timing->last_switch_words),
                               hops * timing->switch_onward + timing->switch_local};
}

static void connect(struct machine *machine, struct net *net, struct tap *tap,
                    struct route_cost path)
{
    add_tap(&(struct net_builder){machine, net, 0}, tap, path);
}

/* A packet flow with no route gets a junction at its source and an arbiter at each destination. */
static void connect_packets(struct machine *machine, const struct direct_flow *flow,
                            struct net *net, struct route_cost path)
{
    struct tile_state *from = machine_tile(machine, flow->from.tile),
                      *to = machine_tile(machine, flow->to.tile);
    int slave = port_index(from->spec, SLAVE, port_in_switch(from->spec, SLAVE, flow->from.port));
    int master = port_index(to->spec, MASTER, port_in_switch(to->spec, MASTER, flow->to.port));
    if (slave < 0 || master < 0) {
        UNMODELLED(machine, UNMODELLED_PACKET_FLOW_PORT, .origin = flow->origin);
        return;
    }
    struct junction *junction = junction_at(machine, from, (unsigned)slave);
    struct route_cost first = {slave_words(&machine->timing), 0};
    connect(machine, net, &junction->in, first);
    struct net *out = net_in(machine, &routes_switch(machine, to)->master_nets[master], to->at);
    if (!out->taps.count) {
        out->arbiter = arbiter_at(machine, to, ARBITERS + (unsigned)master);
        path.capacity -= first.capacity;
        connect(machine, out, sink_at(machine, to, flow->to.port), path);
    }
    struct rule *rule = VEC_FIND(known, junction->rules, known->id == flow->packet_id);
    bool drops = !flow->keeps_header && flow->to.port.bundle != BUNDLE_CONTROL;
    add_outlet(machine, junction,
               rule ? rule : add_rule(machine, junction, HEADER_ID, flow->packet_id),
               (struct outlet){out, drops});
}

static void compile_flow(struct machine *machine, const struct direct_flow *flow)
{
    struct net *net = source_at(machine, machine_tile(machine, flow->from.tile), flow->from.port);
    struct route_cost path = path_between(&machine->timing, flow->from.tile, flow->to.tile);
    if (!net)
        UNMODELLED(machine, UNMODELLED_FLOW_PORT, .origin = flow->origin);
    else if (flow->is_packet)
        connect_packets(machine, flow, net, path);
    else
        connect(machine, net, sink_at(machine, machine_tile(machine, flow->to.tile), flow->to.port),
                path);
}

static void compile_cascade(struct machine *machine, const struct cascade_link *link)
{
    struct processor *from = processor_at(machine, machine_tile(machine, link->from));
    struct processor *to = processor_at(machine, machine_tile(machine, link->to));
    connect(machine, &from->cascade_out, &to->cascade_in, (struct route_cost){CASCADE_WORDS, 1});
    machine->seen.kernels_linked |= to->core && !core_surely(to->core, CORE_EVER_RECEIVES, 0) &&
                                    !to->core->ops->is_machine_code &&
                                    machine->program->kernels.count;
}

static void compile_image(struct machine *machine, const struct image *image)
{
    VEC_FOR (flow, image->flows)
        compile_flow(machine, flow);
    VEC_FOR (link, image->cascades)
        compile_cascade(machine, link);
}

static void connect_far_end(struct machine *machine, struct far_actor *far)
{
    struct channel *channel = as_channel(machine_actor(machine, far->spec.channel));
    struct route_cost path =
        path_between(&machine->timing, (struct tile){0, 0}, (struct tile){0, 1});
    if (channel->sends)
        connect(machine, &channel->net, &far->tap, path);
    else
        connect(machine, &far->net, &channel->tap, path);
}

static void take_apart(struct machine *machine, struct net *net)
{
    net->oldest = stream_slowest_position(net);
    VEC_FOR (item, net->taps) {
        struct tap *tap = *item;
        tap->net = &machine->no_net;
        tap->from_trace = tap->from_data = false;
    }
    VEC_FOR (junction, net->feeders) {
        /* A grant in progress keeps its old rule, so the rules get new storage. */
        (*junction)->rules.items = NULL;
        (*junction)->rules.count = (*junction)->rules.capacity = 0;
    }
    net->taps.count = net->feeders.count = 0;
}

static void describe_sink(const struct machine *machine, struct net *net, struct tap *tap)
{
    if (!tap->sink || tap->sink->kind != ACTOR_CHANNEL)
        return;
    const struct channel *channel = as_channel(tap->sink);
    bool is_shim = channel->tile->kind == TILE_SHIM;
    tap->ends_at_last =
        channel->out_of_order || channel->control & channel->tile->spec->control_finish_on_tlast;
    tap->intake_size = is_shim || tap->ends_at_last ? 0 : (uint32_t)machine->timing.intake_words;
    net->to_host |= is_shim;
}

static void summarise(struct machine *machine, struct net *net)
{
    net->framed = net->arbiter != NULL;
    net->to_host = false;
    net->near_end = true;
    net->span = net->idle_taps = 0;
    net->has_trunk = net->has_bare_branch = false;
    net->all_accept = false;
    VEC_FOR (item, net->taps) {
        struct tap *tap = *item;
        describe_sink(machine, net, tap);
        net->framed |= tap->junction || tap->ends_at_last ||
                       (tap->sink && tap->sink->kind == ACTOR_CONTROL_PORT);
        if (tap->want == 0)
            net->idle_taps++;
        net->span = MAX(net->span, tap->capacity + tap->intake_size);
        net->has_trunk |= tap->trunk > 0;
        machine->widest_span = MAX(machine->widest_span, net->span);
        machine->longest_latency = MAX(machine->longest_latency, tap->latency);
        uint32_t before = item > net->taps.items ? item[-1]->capacity : UINT32_MAX;
        net->has_bare_branch |= tap->trunk >= MIN(tap->capacity, before) || tap->is_exit;
    }
}

void routes_compile(struct machine *machine)
{
    machine->routes_stale = false;
    machine->route_compilations++;
    machine->disturbed |= machine->work > 0;
    VEC_FOR (net, machine->nets)
        take_apart(machine, *net);
    for (unsigned i = 0; i < TILE_LIMIT; i++)
        if (machine->tiles[i] && machine->tiles[i]->switch_state)
            compile_switch(machine, machine->tiles[i]);
    if (machine->image)
        compile_image(machine, machine->image);
    VEC_FOR (far, machine->far_actors)
        connect_far_end(machine, *far);
    VEC_FOR (net, machine->nets)
        summarise(machine, *net);
    VEC_FOR (actor, machine->actors)
        if ((*actor)->kind == ACTOR_CHANNEL && as_channel(*actor)->tap.net == &machine->no_net) {
            as_channel(*actor)->tap.taken = 0;
            as_channel(*actor)->tap.last_net = NULL;
        }
    reach_update(machine);
    stream_settle(machine);
}
