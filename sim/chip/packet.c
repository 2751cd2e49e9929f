/* Packets, and the junctions that pass them from net to net under an arbiter's grant. */
#include "sim/chip/steps.h"

#include <string.h>

const struct packet *packet_at(const struct net *net, uint64_t position)
{
    for (size_t i = net->packets.count; i-- > 0;) {
        const struct packet *packet = &net->packets.items[i];
        if (packet->start <= position)
            return position < packet->end ? packet : NULL;
    }
    return NULL;
}

bool packet_ends_at(const struct net *net, uint64_t position)
{
    const struct packet *packet = packet_at(net, position - 1);
    return packet && packet->end == position;
}

bool packet_is_open(const struct net *net)
{
    return net->packets.count && net->packets.items[net->packets.count - 1].end == ENDLESS;
}

void packet_begin(struct machine *machine, struct net *net, struct packet packet)
{
    if (net->packets.count && net->packets.count == net->packets.capacity) {
        uint64_t oldest = stream_slowest_position(net);
        size_t gone = 0;
        while (gone < net->packets.count && net->packets.items[gone].end < oldest)
            gone++;
        net->packets.count -= gone;
        memmove(net->packets.items, net->packets.items + gone, net->packets.count * sizeof packet);
    }
    packet.start = net->sent;
    packet.end = ENDLESS;
    *VEC_ADD(machine->arena, net->packets) = packet;
}

const struct rule *junction_rule(const struct junction *junction, unsigned id)
{
    VEC_FOR (rule, junction->rules)
        if (((id ^ rule->id) & rule->mask) == 0)
            return rule->outlets.count ? rule : NULL;
    return NULL;
}

const struct rule *junction_request(const struct junction *junction)
{
    const struct tap *in = &junction->in;
    const struct packet *packet = tap_level(in) ? packet_at(in->net, in->taken) : NULL;
    if (packet && packet->has_header && packet->is_assumed && junction->rules.count == 1)
        return junction_rule(junction, junction->rules.items->id);
    if (!packet || !packet->has_header || !packet->header_known)
        return NULL;
    return junction_rule(junction, field_get(HEADER_ID, packet->header));
}

/* The least of `measure` over the outlets, in words of the incoming packet. */
static uint64_t outlet_space(const struct junction *junction,
                             uint64_t (*measure)(const struct net *))
{
    const struct packet *packet = packet_at(junction->in.net, junction->in.taken);
    uint64_t space = packet ? packet->end - junction->in.taken : ENDLESS;
    bool at_header = packet && packet->start == junction->in.taken;
    VEC_FOR (outlet, junction->granted->outlets) {
        uint64_t words = measure(outlet->net) + (at_header && outlet->drops_header);
        space = MIN(space, words);
    }
    return space;
}

uint64_t junction_room(struct junction *junction)
{
    /* A packet that is routed in a circle finds no room in its own tail. */
    if (!junction->granted || junction->measuring)
        return 0;
    junction->measuring = true;
    uint64_t room = outlet_space(junction, stream_room);
    junction->measuring = false;
    return room;
}

uint64_t junction_free_space(const struct junction *junction)
{
    return outlet_space(junction, stream_free_space);
}

void junction_wake(struct machine *machine, struct junction *junction)
{
    if (junction->awake)
        return;
    junction->awake = true;
    junction->next_awake = machine->awake_junctions;
    machine->awake_junctions = junction;
}

static bool may_have(struct machine *machine, struct arbiter *arbiter, struct junction *junction)
{
    arbiter->contested |= arbiter->user && arbiter->user != junction;
    arbiter->user = junction;
    if (!arbiter->holder && has_turn(arbiter->contest, junction->party))
        return true;
    if (!VEC_HAS(arbiter->waiting, junction))
        *VEC_ADD(machine->arena, arbiter->waiting) = junction;
    return false;
}

static void report_unknown_header(struct machine *machine, const struct junction *junction)
{
    const struct packet *packet = packet_at(junction->in.net, junction->in.taken);
    if (!packet || (packet->has_header && packet->header_known))
        return;
    struct actor *source = packet->source;
    const struct origin *origin =
        source->kind == ACTOR_CHANNEL ? as_channel(source)->task.bd_origin : NULL;
    UNMODELLED(machine, UNMODELLED_UNKNOWN_HEADER, origin, .actor = source->id);
    machine->seen.needs_data = machine->halted = true;
}

static bool win_grant(struct machine *machine, struct junction *junction)
{
    const struct rule *rule = junction_request(junction);
    if (!rule) {
        report_unknown_header(machine, junction);
        return false;
    }
    bool free = true;
    VEC_FOR (outlet, rule->outlets)
        free &= may_have(machine, outlet->net->arbiter, junction);
    if (!free)
        return false;
    junction->granted = rule;
    VEC_FOR (outlet, rule->outlets) {
        struct arbiter *arbiter = outlet->net->arbiter;
        if (arbiter->holder != junction && arbiter->contest)
            contest_take_turn(machine, arbiter->contest, junction->party,
                              (struct lock_op){LOCK_ADD, 0}, 0);
        arbiter->holder = junction;
        junction->time = MAX(junction->time, arbiter->freed);
    }
    junction->time += machine->cost.arbitrate;
    return true;
}

/* Waiters are woken after the junction itself, and so run before it: a round robin. */
static void give_up_grant(struct machine *machine, struct junction *junction)
{
    junction_wake(machine, junction);
    VEC_FOR (outlet, junction->granted->outlets) {
        struct arbiter *arbiter = outlet->net->arbiter;
        arbiter->holder = NULL;
        arbiter->freed = junction->time;
        while (arbiter->waiting.count)
            junction_wake(machine, arbiter->waiting.items[--arbiter->waiting.count]);
    }
    junction->granted = NULL;
    if (machine->tokens_held_up)
        tokens_move_on(machine, junction->time);
}

static void pass_to(struct machine *machine, const struct junction *junction,
                    const struct outlet *outlet, struct packet packet, uint64_t words)
{
    const struct tap *in = &junction->in;
    struct net *out = outlet->net;
    uint64_t from = in->taken + (in->taken == packet.start && outlet->drops_header);
    uint64_t count = in->taken + words - from;
    if (count == 0)
        return;
    if (machine->with_data) {
        size_t at = stream_reserve(machine, out, count);
        memcpy(out->data + at, in->net->data + (from - in->net->first), count * sizeof *out->data);
        memcpy(out->known + at, in->net->known + (from - in->net->first), count);
    }
    bool is_last = in->taken + words == packet.end;
    if (!packet_is_open(out)) {
        packet.source_start += from - packet.start;
        packet.has_header = from == packet.start;
        packet_begin(machine, out, packet);
    }
    out->sent += count;
    out->began = in->net->began + in->latency;
    out->time = junction->time;
    out->pace = in->net->pace;
    if (is_last)
        out->packets.items[out->packets.count - 1].end = out->sent;
    stream_deliver(machine, out);
}

static uint64_t words_to_pass(const struct machine *machine, struct junction *junction)
{
    uint64_t room = junction_room(junction);
    uint64_t limit = machine->throttle ? machine->throttle->limit(junction) : ENDLESS;
    return MIN(MIN(room, limit), tap_level(&junction->in));
}

static void forward(struct machine *machine, struct junction *junction)
{
    struct tap *in = &junction->in;
    if (tap_level(in) && (junction->granted || win_grant(machine, junction))) {
        uint64_t words = words_to_pass(machine, junction);
        if (machine->with_data && words > 1 && junction->granted->outlets.count > 1 &&
            stream_sinks_overlap(machine, in->net)) {
            words = 1; /* else one sink would get all of them before the next gets any */
            junction_wake(machine, junction);
        }
        if (words) {
            struct packet packet = *packet_at(in->net, in->taken);
            ticks arrived = in->net->time + in->latency,
                  after = (tap_level(in) - words) * in->net->pace;
            junction->time =
                MAX(junction->time + words * machine->cost.pace, arrived - MIN(arrived, after));
            VEC_FOR (outlet, junction->granted->outlets)
                pass_to(machine, junction, outlet, packet, words);
            in->taken += words;
            if (in->taken == packet.end)
                give_up_grant(machine, junction);
            stream_relieve(machine, in->net);
            return;
        }
    }
    /* Room further on is room for the sender too, even with nothing here to pass. */
    if (junction->granted && !machine->throttle && junction_room(junction))
        stream_relieve(machine, in->net);
}

void junctions_run(struct machine *machine)
{
    if (machine->forwarding)
        return;
    machine->forwarding = true;
    while (machine->awake_junctions) {
        struct junction *junction = machine->awake_junctions;
        machine->awake_junctions = junction->next_awake;
        junction->awake = false;
        forward(machine, junction);
        machine->work += 2;
    }
    machine->forwarding = false;
}
