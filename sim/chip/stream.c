/* Words on a net. Only counts are kept: what was sent, and what each tap has taken of it. */
#include "sim/chip/steps.h"

#include <string.h>

/* With data, words pass through a buffer that stays in the cache. */
enum { PIECE_WORDS = 4096, WORDS_PER_STEP = 64 /* copying so many takes as long as one step */ };

static uint64_t movable(const struct actor *actor)
{
    if (actor->phase != PHASE_MOVE || actor_held(actor))
        return 0;
    return MIN(actor->left, actor->hold - actor->steps);
}

static void set_want(struct tap *tap, uint64_t want)
{
    tap->net->idle_taps = (uint16_t)(tap->net->idle_taps + (want == 0) - (tap->want == 0));
    tap->want = want;
}

/* What the sink can take before its transfer ends. */
static uint64_t appetite(const struct tap *tap)
{
    if (G_LIKELY(!tap->ends_at_last) || !tap->want)
        return tap->want;
    const struct packet *packet = packet_at(tap->net, tap->taken);
    return packet ? MIN(tap->want, packet->end - tap->taken) : tap->want;
}

static uint64_t beyond(uint64_t limit, uint64_t position)
{
    return limit > position ? limit - position : 0;
}

uint64_t stream_tap_room(const struct tap *tap)
{
    uint64_t onward = tap->intake;
    if (tap->want)
        onward = appetite(tap);
    else if (tap->junction)
        onward = junction_room(tap->junction);
    return beyond(tap->taken + tap->capacity + onward, tap->net->sent);
}

bool stream_tap_is_full(const struct tap *tap)
{
    return !tap->is_exit && tap_buffered_limit(tap) <= tap->net->sent;
}

uint64_t stream_room(const struct net *net)
{
    uint64_t room = net->taps.count ? ENDLESS : 0;
    VEC_FOR (tap, net->taps) {
        uint64_t tap_room = stream_tap_room(*tap);
        room = MIN(room, tap_room);
    }
    return room;
}

uint64_t stream_free_space(const struct net *net)
{
    uint64_t limit = net->taps.count ? ENDLESS : 0;
    VEC_FOR (tap, net->taps)
        if (!(*tap)->is_exit)
            limit = MIN(limit, tap_buffered_limit(*tap));
    return beyond(limit, net->sent);
}

/* A broadcast's words pass each fork together, so a tap can be ahead of a sibling by no more than
 * what the sibling's own branch holds. Calls `visit` with that capacity for each sibling. */
static inline void each_sibling(const struct tap *tap, void *context,
                                void (*visit)(void *context, struct tap *sibling, uint64_t branch))
{
    struct tap *const *taps = tap->net->taps.items;
    uint32_t shared = UINT32_MAX;
    for (size_t i = tap->position; i-- > 0;) {
        shared = MIN(shared, taps[i + 1]->trunk);
        if (!taps[i]->junction)
            visit(context, taps[i], taps[i]->capacity - shared);
    }
    shared = UINT32_MAX;
    for (size_t i = tap->position + 1U; i < tap->net->taps.count; i++) {
        shared = MIN(shared, taps[i]->trunk);
        if (!taps[i]->junction)
            visit(context, taps[i], taps[i]->capacity - shared);
    }
}

uint64_t stream_lead(const struct tap *tap, const struct tap *sibling)
{
    uint32_t shared = UINT32_MAX;
    for (size_t i = MAX(tap->position, sibling->position);
         i > MIN(tap->position, sibling->position); i--)
        shared = MIN(shared, tap->net->taps.items[i]->trunk);
    return (uint64_t)sibling->capacity - shared + sibling->intake_size;
}

struct visible {
    uint64_t limit;
    const struct tap *laggard;
};

static void lower_visible(void *context, struct tap *sibling, uint64_t branch)
{
    struct visible *visible = context;
    uint64_t limit =
        sibling->taken + branch + (sibling->want ? appetite(sibling) : sibling->intake);
    if (limit < visible->limit)
        *visible = (struct visible){limit, sibling};
}

static struct visible visible_to(const struct tap *tap)
{
    struct visible visible = {tap->net->sent, NULL};
    if (tap->net->has_trunk && !tap->net->all_accept)
        each_sibling(tap, &visible, lower_visible);
    return visible;
}

uint64_t stream_available(const struct tap *tap)
{
    uint64_t words = beyond(visible_to(tap).limit, tap->taken);
    uint64_t wanted = appetite(tap);
    return MIN(words, wanted);
}

const struct tap *stream_laggard(const struct tap *tap)
{
    return visible_to(tap).laggard;
}

static G_GNUC_NO_INLINE void report_take(struct machine *machine, const struct tap *tap,
                                         uint64_t words, ticks began)
{
    const struct packet *packet = packet_at(tap->net, tap->taken - 1);
    const struct actor *source = packet ? packet->source : tap->net->source;
    uint64_t position = packet   ? packet->source_start + tap->taken - packet->start
                        : source ? source->words - tap_level(tap)
                                 : 0;
    EMIT(machine, EV_MOVE, tap->sink, .value = (int64_t)words, .since = to_cycles(began),
         .other = source ? source->id : NO_ACTOR, .sender_words = position);
    if (tap->sink->left && actor_held(tap->sink))
        EMIT(machine, EV_WAIT, tap->sink, .index = WAIT_HOLD, .other = NO_ACTOR);
}

static G_GNUC_NO_INLINE void store_words(struct machine *machine, struct tap *tap, uint64_t words)
{
    const struct net *net = tap->net;
    size_t at = tap->taken - net->first;
    actor_write_words(machine, tap->sink, net->data ? net->data + at : NULL,
                      net->data ? net->known + at : NULL, words);
}

static inline void take(struct machine *machine, struct tap *tap, uint64_t words)
{
    struct net *net = tap->net;
    struct actor *sink = tap->sink;
    if (G_UNLIKELY(!sink)) {
        tap->taken += words;
        return;
    }
    if (G_UNLIKELY(sink->inspects_words))
        store_words(machine, tap, words);
    bool at_last = G_UNLIKELY(tap->ends_at_last) && packet_ends_at(net, tap->taken + words);
    ticks waiting_since = sink->time, duration = words * tap->pace;
    tap->taken += words;
    ticks arrived = net->time + tap->latency;
    /* A slow sink cannot make up for the time that it stood waiting for the first word. */
    ticks start = tap->pace > net->pace ? MAX(sink->time, MIN(net->began, net->time) + tap->latency)
                                        : sink->time;
    sink->time = MAX(start + duration, beyond(arrived, (net->sent - tap->taken) * net->pace));
    actor_reach(sink, machine->earliest);
    sink->steps += words;
    sink->words += words;
    sink->left -= words;
    tap->want = at_last ? 0 : tap->want - words;
    if (WANTED(machine, EV_MOVE))
        report_take(machine, tap, words,
                    MAX(waiting_since, MIN(net->began + tap->latency, sink->time - duration)));
    if (tap->want == 0) {
        net->idle_taps++;
        if (sink->left == 0 || at_last)
            actor_transfer_done(machine, sink);
    }
}

struct drag {
    struct machine *machine;
    uint64_t position;
};

static void drag_sibling(void *context, struct tap *sibling, uint64_t branch)
{
    struct drag *drag = context;
    uint64_t held = tap_buffered_limit(sibling) - sibling->capacity + branch;
    if (drag->position > held)
        take(drag->machine, sibling, drag->position - held);
}

void stream_drag_siblings(struct machine *machine, const struct tap *tap, uint64_t words)
{
    each_sibling(tap, &(struct drag){machine, tap->taken + words}, drag_sibling);
}

void stream_take(struct machine *machine, struct tap *tap, uint64_t words)
{
    take(machine, tap, words);
}

void stream_relieve(struct machine *machine, struct net *net)
{
    if (net->offer)
        actor_wake(machine, net->source);
    else if (net->arbiter && net->arbiter->holder)
        junction_wake(machine, net->arbiter->holder);
}

/* The source, and then each sink that its words reach now. */
struct stream_ends {
    struct payload_span spans[ACTOR_LIMIT];
    size_t count;
};

/* A piece is read whole, and then written by one sink after another. Where two ends overlap, that
 * order would show, unless the piece is so small that the FIFOs between them allow it. */
static uint64_t piece_words(const struct machine *machine, const struct net *net,
                            struct stream_ends *ends)
{
    uint64_t words = PIECE_WORDS;
    VEC_FOR (each, net->taps) {
        const struct tap *tap = *each;
        struct payload_span span = payload_span(machine, tap->want ? tap->sink : NULL);
        for (size_t i = 0; span.space && i < ends->count; i++)
            if (span.space == ends->spans[i].space && span.first <= ends->spans[i].last &&
                ends->spans[i].first <= span.last)
                words = MIN(words, i ? 1 : MAX(tap->capacity, 1));
        if (span.space)
            ends->spans[ends->count++] = span;
        struct junction *junction = tap->junction;
        if (!junction || !junction->granted || junction->measuring)
            continue;
        junction->measuring = true;
        VEC_FOR (outlet, junction->granted->outlets) {
            uint64_t onward = piece_words(machine, outlet->net, ends);
            words = MIN(words, onward);
        }
        junction->measuring = false;
    }
    return words;
}

bool stream_sinks_overlap(const struct machine *machine, const struct net *net)
{
    struct stream_ends ends; /* too large to clear at every step */
    ends.spans[0] = (struct payload_span){0};
    ends.count = 1;
    return piece_words(machine, net, &ends) == 1;
}

/* Sinks that overlap take the words that have waited for them in the stream's order, so that none
 * gets further ahead of another than its branch allows. */
static G_GNUC_NO_INLINE void take_in_step(struct machine *machine, struct net *net)
{
    for (;;) {
        struct tap *last = NULL;
        VEC_FOR (tap, net->taps)
            if (!(*tap)->junction && (*tap)->share && (!last || (*tap)->taken < last->taken))
                last = *tap;
        if (!last)
            return;
        last->share--;
        take(machine, last, 1);
    }
}

/* Every sink takes what it can see. How far each may go is settled before any of them moves. */
static G_GNUC_NO_INLINE void deliver_unevenly(struct machine *machine, struct net *net)
{
    VEC_FOR (tap, net->taps)
        (*tap)->share = (*tap)->want ? stream_available(*tap) : 0;
    if (machine->with_data && net->taps.count > 1 && stream_sinks_overlap(machine, net))
        take_in_step(machine, net);
    VEC_FOR (tap, net->taps) {
        if ((*tap)->junction)
            junction_wake(machine, (*tap)->junction);
        else if ((*tap)->share)
            take(machine, *tap, (*tap)->share);
    }
}

static bool all_can_take_all(const struct net *net)
{
    bool all = net->idle_taps == 0 && !net->framed;
    for (size_t i = 0; all && i < net->taps.count; i++)
        all = net->taps.items[i]->taken + net->taps.items[i]->want >= net->sent;
    return all;
}

void stream_deliver(struct machine *machine, struct net *net)
{
    bool all_accept = net->all_accept = all_can_take_all(net);
    if (machine->throttle) {
        machine->throttle->deliver(machine, net);
    } else if (all_accept && !(machine->with_data && net->taps.count > 1)) {
        VEC_FOR (tap, net->taps)
            if (net->sent > (*tap)->taken)
                take(machine, *tap, net->sent - (*tap)->taken);
    } else {
        deliver_unevenly(machine, net);
    }
}

uint64_t stream_slowest_position(const struct net *net)
{
    uint64_t position = net->sent;
    VEC_FOR (tap, net->taps)
        position = MIN(position, (*tap)->taken);
    return position;
}

size_t stream_reserve(struct machine *machine, struct net *net, uint64_t words)
{
    uint64_t oldest = stream_slowest_position(net), live = net->sent - oldest;
    if (live && net->sent - net->first + words <= net->data_capacity)
        return net->sent - net->first;
    uint32_t *data = net->data;
    uint8_t *known = net->known;
    if (live + words > net->data_capacity) {
        net->data_capacity = 2 * (live + words);
        net->data = ARENA_ARRAY(machine->arena, uint32_t, net->data_capacity);
        net->known = ARENA_ARRAY(machine->arena, uint8_t, net->data_capacity);
    }
    if (live) {
        memmove(net->data, data + (oldest - net->first), live * sizeof *data);
        memmove(net->known, known + (oldest - net->first), live);
    }
    net->first = oldest;
    return live;
}

/* Records where packets begin and end, and fetches the words if there is data. */
static G_GNUC_NO_INLINE void inspect_sent_words(struct machine *machine, struct net *net,
                                                uint64_t words)
{
    struct actor *source = net->source;
    size_t at = machine->with_data ? stream_reserve(machine, net, words) : 0;
    uint32_t *data = machine->with_data ? net->data + at : NULL;
    uint8_t *known = machine->with_data ? net->known + at : NULL;
    actor_read_words(machine, source, data, known, words);
    machine->work += data ? words / WORDS_PER_STEP : 0;
    if (!net->framed)
        return;
    const struct transfer *transfer = actor_transfer(source);
    if (!packet_is_open(net)) {
        bool own_header = transfer && transfer->has_header && source->left == transfer->length;
        machine->seen.steered_by_data |= !own_header;
        bool is_known = own_header || (known && *known == WORD_KNOWN);
        bool is_assumed = !is_known && transfer && machine->options->assumes_headers;
        if (is_assumed && net->taps.count && net->taps.items[0]->junction) {
            machine->seen.headless_sender = source;
            machine->seen.headless_bd = transfer->origin;
        }
        packet_begin(machine, net,
                     (struct packet){
                         .source = source,
                         .source_start = source->words,
                         .has_header = true,
                         .header_known = is_known,
                         .is_assumed = is_assumed,
                         .header = own_header ? transfer->header
                                   : data     ? *data
                                              : 0,
                         .out_of_order_id = own_header ? transfer->out_of_order_id : 0,
                     });
    }
    if (words == source->left && (transfer ? transfer->has_last : source->kind != ACTOR_CORE))
        net->packets.items[net->packets.count - 1].end = net->sent + words;
}

static void note_slack(struct machine *machine, const struct net *net)
{
    machine->seen.used_slack |= net->framed || stream_slowest_position(net) < net->sent;
}

static inline void send_piece(struct machine *machine, struct net *net, uint64_t words, ticks done)
{
    struct actor *source = net->source;
    if (G_UNLIKELY(source->inspects_words || net->framed))
        inspect_sent_words(machine, net, words);
    net->sent += words;
    net->offer -= words;
    net->time = source->time = MAX(source->time, done);
    source->steps += words;
    source->words += words;
    source->left -= words;
    EMIT(machine, EV_MOVE, source, .value = (int64_t)words, .since = to_cycles(net->began),
         .other = source->id, .sender_words = source->words);
    stream_deliver(machine, net);
    if (G_UNLIKELY(machine->awake_junctions))
        junctions_run(machine);
}

/* Sends all but the last piece, and gives its length. */
static G_GNUC_NO_INLINE uint64_t send_early_pieces(struct machine *machine, struct net *net,
                                                   uint64_t words, ticks done)
{
    struct stream_ends ends; /* too large to clear at every step */
    ends.spans[0] = payload_span(machine, net->source);
    ends.count = 1;
    for (uint64_t piece = piece_words(machine, net, &ends); words > piece; words -= piece) {
        double share = (double)piece / (double)words;
        ticks piece_done = net->began + (ticks)((double)beyond(done, net->began) * share);
        send_piece(machine, net, piece, piece_done);
        net->began = piece_done;
    }
    return words;
}

void stream_send(struct machine *machine, struct net *net, uint64_t words, ticks done)
{
    struct actor *source = net->source;
    if (G_UNLIKELY(machine->with_data))
        words = send_early_pieces(machine, net, words, done);
    send_piece(machine, net, words, done);
    if (source->left == 0) {
        if (!machine->seen.used_slack)
            note_slack(machine, net);
        actor_transfer_done(machine, source);
    }
}

void stream_open_send(struct actor *actor, struct net *net, uint64_t words)
{
    actor->phase = PHASE_MOVE;
    actor->left = words;
    actor->out = net;
    actor->in = NULL;
    net->offer = movable(actor);
}

static void serve(struct machine *machine, struct tap *tap)
{
    struct net *net = tap->net;
    if (G_UNLIKELY(net->sent > tap->taken) && !machine->throttle)
        stream_deliver(machine, net);
    net->near_end |= tap->want && tap->want <= 2 * (uint64_t)net->span;
    if (net->idle_taps == 0 || net->near_end || net->framed)
        stream_relieve(machine, net);
    if (G_UNLIKELY(machine->awake_junctions))
        junctions_run(machine);
}

void stream_open_receive(struct machine *machine, struct actor *actor, struct tap *tap,
                         uint64_t words)
{
    actor->phase = PHASE_MOVE;
    actor->left = words;
    actor->in = tap;
    actor->out = NULL;
    set_want(tap, movable(actor));
    serve(machine, tap);
}

void stream_expect(struct machine *machine, struct tap *tap, uint64_t words)
{
    tap->intake = (uint32_t)MIN(words, tap->intake_size);
    if (G_UNLIKELY(tap->net->near_end || tap->net->framed || tap_level(tap)))
        serve(machine, tap);
}

void stream_refresh(struct machine *machine, struct actor *actor)
{
    machine->disturbed = true;
    if (actor->out)
        actor->out->offer = movable(actor);
    if (actor->in) {
        actor->in->net->all_accept = false;
        set_want(actor->in, movable(actor));
        if (actor->in->want)
            serve(machine, actor->in);
    }
}

void stream_settle(struct machine *machine)
{
    VEC_FOR (net, machine->nets) {
        stream_deliver(machine, *net);
        stream_relieve(machine, *net);
    }
    junctions_run(machine);
}
