/* Wires a random design: sources, relays and sinks, joined by circuits and packets. */
#include "tests/oracle/draft.h"

#include "tests/oracle/draft_buffers.h"
#include "tests/support/aie2_fields.h"
#include "tests/support/npu.h"

/* The words that cross a route in each round. */
struct traffic {
    uint32_t words;
    unsigned phase;
    unsigned relays; /* how many more they may pass */
};

static bool has_channel(const struct draft *draft, struct tile tile, enum direction direction)
{
    return draft->channels[tile_index(tile)][direction] < spec_at(tile)->channels;
}

static actor_id take_channel(struct draft *draft, struct tile tile, enum direction direction)
{
    return channel_actor(tile, direction, draft->channels[tile_index(tile)][direction]++);
}

/* A tile with a free channel each way. No two stages share a core's tile. */
static struct tile pick_tile(struct draft *draft, enum tile_kind kind)
{
    for (unsigned tries = 0;; tries++) {
        unsigned row = kind == TILE_CORE ? pick(draft, 2, 3 + tries / 8 % 3) : kind;
        struct tile tile =
            TILE(tries || one_in(draft, 4) ? pick(draft, 0, 1 + tries / 4 % 3) : 0, row);
        const uint8_t *used = draft->channels[tile_index(tile)];
        if (kind == TILE_CORE ? !used[S2MM] && !used[MM2S]
                              : has_channel(draft, tile, S2MM) && has_channel(draft, tile, MM2S))
            return tile;
    }
}

static enum tile_kind mem_or_core(struct draft *draft)
{
    return one_in(draft, 3) ? TILE_CORE : TILE_MEM;
}

static struct rig_route new_route(struct draft *draft)
{
    struct rig_route route = {.direct = draft->lanes == 4 || one_in(draft, 3)};
    if (!route.direct)
        route.lane = route.arbiter = draft->lanes++;
    return route;
}

/* Shallow FIFOs must still leave a word on each side of a fork or an arbiter. */
static void make_room_for_junctions(struct draft *draft)
{
    struct timing *timing = &draft->rig->options.timing;
    timing->switch_words = MAX(timing->switch_words, 2);
    timing->last_switch_words = MAX(timing->last_switch_words, 2);
}

static struct rig_route new_packet_route(struct draft *draft)
{
    struct rig_route route = new_route(draft);
    route.packet = true;
    route.packet_id = pick(draft, 0, 15) * 2;
    make_room_for_junctions(draft);
    return route;
}

static uint32_t a_little_off(struct draft *draft, uint32_t words)
{
    return slips(draft, 10) ? pick(draft, MAX(words, 2) - 1, words + 3) : words;
}

static struct job *new_end(struct draft *draft, enum direction direction, struct traffic traffic)
{
    enum tile_kind kind = one_in(draft, 4) ? mem_or_core(draft) : TILE_SHIM;
    actor_id channel = take_channel(draft, pick_tile(draft, kind), direction);
    struct job *job = add_job(draft, channel, traffic.phase);
    job->words = a_little_off(draft, traffic.words);
    job->must_wait = direction == S2MM;
    return job;
}

static struct job *new_packet_source(struct draft *draft, struct traffic traffic, unsigned id)
{
    struct job *job = new_end(draft, MM2S, traffic);
    job->model.packet = true;
    job->model.packet_id = id;
    return job;
}

static void deliver(struct draft *draft, actor_id sender, struct traffic traffic);

static actor_id ring_relay(struct draft *draft, struct traffic traffic)
{
    struct tile tile = pick_tile(draft, mem_or_core(draft));
    actor_id in = take_channel(draft, tile, S2MM), out = take_channel(draft, tile, MM2S);
    struct ring ring = new_ring(draft, tile, traffic.words, traffic.phase);
    ring_attach(draft, &ring, in);
    traffic.words = ring_attach(draft, &ring, out);
    deliver(draft, out, traffic);
    return in;
}

static actor_id core_relay(struct draft *draft, struct traffic traffic)
{
    struct tile tile = pick_tile(draft, TILE_CORE);
    actor_id in = take_channel(draft, tile, S2MM), out = take_channel(draft, tile, MM2S);
    struct ring inputs = new_ring(draft, tile, traffic.words, traffic.phase);
    struct ring outputs = ring_like(draft, &inputs);
    ring_attach(draft, &inputs, in);
    ring_attach(draft, &outputs, out);
    ring_core(draft, &inputs, &outputs);
    deliver(draft, out, traffic);
    return in;
}

/* Sends on, in the next phase, a buffer that the sequence has waited for. */
static void drain_later(struct draft *draft, struct job *filler, struct traffic traffic)
{
    struct tile tile = actor_tile(filler->channel);
    struct job *drain = add_job(draft, take_channel(draft, tile, MM2S), ++traffic.phase);
    filler->must_wait = true;
    drain->one_buffer = true;
    drain->model.arg = filler->model.arg;
    drain->model.address = filler->model.address;
    drain->words = traffic.words;
    deliver(draft, drain->channel, traffic);
}

static struct job *new_buffer_filler(struct draft *draft, enum tile_kind kind, uint32_t words,
                                     unsigned phase)
{
    struct tile tile = pick_tile(draft, kind);
    struct job *job = add_job(draft, take_channel(draft, tile, S2MM), phase);
    job->words = words;
    job->one_buffer = true;
    job->model.arg = 1;
    job->model.address =
        take_words(draft, kind == TILE_SHIM ? SPACE_HOST + 1 : tile_index(tile), words);
    return job;
}

static actor_id staged_relay(struct draft *draft, struct traffic traffic)
{
    struct job *filler =
        new_buffer_filler(draft, pick(draft, TILE_SHIM, TILE_CORE), traffic.words, traffic.phase);
    drain_later(draft, filler, traffic);
    return filler->channel;
}

static actor_id core_end(struct draft *draft, enum direction direction, struct traffic traffic)
{
    struct tile tile = pick_tile(draft, TILE_CORE);
    actor_id channel = take_channel(draft, tile, direction);
    struct ring ring = new_ring(draft, tile, traffic.words, traffic.phase);
    ring_attach(draft, &ring, channel);
    ring_core(draft, direction == S2MM ? &ring : NULL, direction == MM2S ? &ring : NULL);
    return channel;
}

static actor_id new_receiver(struct draft *draft, struct traffic traffic)
{
    bool core_is_free = draft->rig->scripts.count < 2;
    if (traffic.relays == 0 || one_in(draft, 4))
        return core_is_free && one_in(draft, 12) ? core_end(draft, S2MM, traffic)
                                                 : new_end(draft, S2MM, traffic)->channel;
    traffic.relays--;
    if (core_is_free && one_in(draft, 4))
        return core_relay(draft, traffic);
    return one_in(draft, 4) ? staged_relay(draft, traffic) : ring_relay(draft, traffic);
}

static actor_id new_sender(struct draft *draft, struct traffic traffic)
{
    return one_in(draft, 10) ? core_end(draft, MM2S, traffic)
                             : new_end(draft, MM2S, traffic)->channel;
}

static void deliver(struct draft *draft, actor_id sender, struct traffic traffic)
{
    struct rig_route route = new_route(draft);
    rig_route(draft->rig, sender, new_receiver(draft, traffic), &route);
}

static void wire_line(struct draft *draft, struct traffic traffic)
{
    deliver(draft, new_sender(draft, traffic), traffic);
}

static void wire_two_lines(struct draft *draft, struct traffic traffic)
{
    wire_line(draft, traffic);
    traffic.relays = 0;
    wire_line(draft, traffic);
}

static void wire_broadcast(struct draft *draft, struct traffic traffic)
{
    actor_id sender = new_sender(draft, traffic);
    struct rig_route route = new_route(draft);
    if (!route.direct)
        make_room_for_junctions(draft);
    rig_route(draft->rig, sender, new_receiver(draft, traffic), &route);
    traffic.relays = 0;
    traffic.phase = one_in(draft, 4); /* a late receiver holds the other up */
    rig_route(draft->rig, sender, new_receiver(draft, traffic), &route);
}

/* One sender's packets, to one receiver, to both of two, or to each in turn. */
static void wire_packets(struct draft *draft, struct traffic traffic)
{
    struct rig_route route = new_packet_route(draft);
    struct job *source = new_packet_source(draft, traffic, route.packet_id);
    unsigned style = pick(draft, 0, 3);
    if (style == 0) {
        route.keeps_header = true;
        source->packets = 1;
        traffic.words++;
    } else if (style == 1) {
        source->takes_turns = true;
        source->packets = 2;
        source->words *= 2;
    }
    rig_route(draft->rig, source->channel, new_receiver(draft, traffic), &route);
    route.packet_id += source->takes_turns;
    traffic.relays = 0;
    traffic.phase = one_in(draft, 4);
    if (style == 1 || style == 2)
        rig_route(draft->rig, source->channel, new_receiver(draft, traffic), &route);
}

static void wire_merge(struct draft *draft, struct traffic traffic)
{
    struct rig_route route = new_packet_route(draft);
    struct traffic both = traffic;
    both.words *= 2;
    actor_id receiver = new_receiver(draft, both);
    for (unsigned i = 0; i < 2; i++, route.packet_id++)
        rig_route(draft->rig, new_packet_source(draft, traffic, route.packet_id)->channel, receiver,
                  &route);
}

static void wire_shared_arbiter(struct draft *draft, struct traffic traffic)
{
    struct rig_route route = new_packet_route(draft);
    route.direct = false;
    draft->lanes = 2;
    for (route.lane = 0; route.lane < 2; route.lane++, route.packet_id++) {
        actor_id sender = new_packet_source(draft, traffic, route.packet_id)->channel;
        rig_route(draft->rig, sender, new_receiver(draft, traffic), &route);
        traffic.relays = 0;
        traffic.phase = one_in(draft, 3);
    }
}

/* Two channels share one end of a mem tile's ring, and so its locks. */
static void wire_shared_locks(struct draft *draft, struct traffic traffic)
{
    enum direction pair = one_in(draft, 2) ? S2MM : MM2S;
    struct tile tile = pick_tile(draft, TILE_MEM);
    actor_id whole = take_channel(draft, tile, pair == S2MM ? MM2S : S2MM);
    actor_id halves[2] = {take_channel(draft, tile, pair), take_channel(draft, tile, pair)};
    ring_of_halves(draft, whole, halves, traffic.words);
    traffic.relays = 0;
    for (unsigned i = 0; i < 3; i++) {
        actor_id channel = i < 2 ? halves[i] : whole;
        traffic.words *= i < 2 ? 1 : 2;
        if (actor_direction(channel) == MM2S) {
            deliver(draft, channel, traffic);
            continue;
        }
        struct rig_route route = new_route(draft);
        rig_route(draft->rig, new_end(draft, MM2S, traffic)->channel, channel, &route);
    }
}

static void wire_finish_on_tlast(struct draft *draft, struct traffic traffic)
{
    struct job *source = new_end(draft, MM2S, traffic), *sink = new_end(draft, S2MM, traffic);
    struct rig_route route = new_route(draft);
    source->packets = sink->packets = pick_divisor(draft, source->words, 2);
    sink->words = sink->packets * (traffic.words / sink->packets + pick(draft, 0, 2));
    sink->words = MAX(sink->words, sink->packets);
    rig_control(draft->rig, sink->channel, CONTROL_FINISH_ON_TLAST, 1);
    rig_route(draft->rig, source->channel, sink->channel, &route);
}

/* Two packets a round, from one sender or from two, each of which picks its half of a buffer. */
static void wire_out_of_order(struct draft *draft, struct traffic traffic)
{
    struct rig_route route = new_packet_route(draft);
    struct job *filler = new_buffer_filler(draft, mem_or_core(draft), traffic.words * 2, 0);
    unsigned bd = take_bds(draft, filler->channel, 2), senders = pick(draft, 1, 2);
    route.keeps_header = filler->bare_push = true;
    rig_control(draft->rig, filler->channel, CONTROL_OUT_OF_ORDER, 1);
    for (unsigned i = 0; i < 2; i++)
        rig_bd(draft->rig, actor_tile(filler->channel), bd + i,
               BD(.address = filler->model.address + (int32_t)((1 - i) * traffic.words),
                  .length = traffic.words));
    for (unsigned i = 0; i < senders; i++) {
        struct job *source = new_packet_source(draft, traffic, route.packet_id);
        source->model.out_of_order_id = bd + i;
        source->packets = 2 / senders;
        source->takes_turns = senders == 1;
        source->words = traffic.words * source->packets;
        for (unsigned turn = 0; turn < source->packets; turn++, route.packet_id++)
            rig_route(draft->rig, source->channel, filler->channel, &route);
    }
    drain_later(draft, filler, (struct traffic){.words = traffic.words * 2});
}

static void choose_sizes(struct draft *draft)
{
    struct sim_options *options = &draft->rig->options;
    options->timing.shim_lookahead = 0;
    options->dispatches = one_in(draft, 6) ? 2 : 1;
    draft->care = pick(draft, 0, 3);
    draft->rounds = one_in(draft, 8) ? pick(draft, 3, 7) : pick(draft, 1, 2);
    if (!draft->tiny && one_in(draft, 2))
        return;
    options->timing.switch_words = pick(draft, 1, 2);
    options->timing.last_switch_words = pick(draft, 1, 2);
    options->timing.intake_words = pick(draft, 1, 2);
}

struct rig *generate_design(uint64_t seed, enum design_size size)
{
    static void (*const shapes[])(struct draft *, struct traffic) = {
        wire_line,         wire_line,           wire_line,
        wire_line,         wire_line,           wire_two_lines,
        wire_two_lines,    wire_broadcast,      wire_broadcast,
        wire_packets,      wire_packets,        wire_merge,
        wire_shared_locks, wire_shared_arbiter, wire_finish_on_tlast,
        wire_out_of_order,
    };
    g_autofree struct draft *draft = g_new0(struct draft, 1);
    draft->rng.state = seed_at(seed, size);
    draft->tiny = size != DESIGN_SMALL;
    draft->rig = rig_create(one_in(draft, 3) ? "npu2" : "npu1");
    rig_arg(draft->rig, DRAFT_ARG_WORDS, 0x10000);
    rig_arg(draft->rig, DRAFT_ARG_WORDS, 0x20000);
    choose_sizes(draft);
    if (size == DESIGN_GATHER) {
        draft_gather(draft);
        return draft->rig;
    }
    unsigned shape = pick(draft, 0, G_N_ELEMENTS(shapes) - 1);
    unsigned most = draft->rounds > 2 ? 2 : 6;
    struct traffic traffic = {pick(draft, 1, most), 0, shapes[shape] == wire_line};
    if (!draft->tiny) {
        traffic.words *= pick(draft, 1, 8);
        traffic.relays++;
    } else if (traffic.words <= 2 && draft->rounds <= 2) {
        traffic.relays += one_in(draft, 3);
    }
    shapes[shape](draft, traffic);
    draft_sequence(draft);
    return draft->rig;
}
