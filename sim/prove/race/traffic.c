#include "sim/prove/race/traffic.h"

#include "model/rng.h"

enum { MOST_ENTRIES = 1 << 14 }; /* each has a clock, and they are compared in pairs */

bool knows_step(struct races *races, struct knowledge knowledge, const struct actor *other,
                uint64_t step)
{
    if (!step || other == knowledge.actor)
        return step <= knowledge.step;
    return races_can_judge(races, other) && knowledge.actor &&
           knowledge.suspects[clock_of(&races->clocks, other)->slot] >= step;
}

static struct knowledge knowledge_of(struct traffic_log *traffic, const struct actor *actor,
                                     uint64_t step)
{
    struct clocks *clocks = &traffic->races->clocks;
    traffic->is_beyond |= ++traffic->entries == MOST_ENTRIES;
    return (struct knowledge){actor, step,
                              arena_copy(clocks->machine->arena, clock_of(clocks, actor)->suspects,
                                         clocks->width * sizeof(uint64_t))};
}

static struct actor_traffic *log_of(struct traffic_log *traffic, const struct actor *actor)
{
    struct actor_traffic **log = &traffic->actors[actor->index];
    return *log ? *log : (*log = ARENA_NEW(traffic->races->machine->arena, struct actor_traffic));
}

static uint64_t place_hash(const struct pattern *pattern)
{
    uint64_t hash = hash_mix(pattern->base, pattern->length);
    for (unsigned d = 0; d < pattern->dimensions; d++)
        hash = hash_mix(hash_mix(hash, pattern->of[d].step), pattern->of[d].wrap);
    return hash;
}

/* A packet that goes on in another BD has no one place in host memory. */
static void lengthen(struct sent_packet *sent, const struct packet *open,
                     const struct actor *sender)
{
    uint64_t words = sender->words + sender->left - open->source_start;
    if (sent->first_word == open->source_start && words > sent->words) {
        sent->words = words;
        sent->arg = -1;
    }
}

static void on_send(struct traffic_log *traffic, const struct actor *actor, uint64_t words)
{
    size_t junctions = 0;
    VEC_FOR (tap, actor->out->taps)
        junctions += (*tap)->junction != NULL;
    const struct channel *channel = actor->kind == ACTOR_CHANNEL ? as_channel(actor) : NULL;
    if (!junctions)
        return;
    /* A sender that can wait in the middle of a packet keeps its arbiters meanwhile. */
    traffic->is_beyond |= !channel || !channel->transfer->has_header ||
                          !channel->transfer->has_last || junctions < actor->out->taps.count;
    const struct packet *open = packet_at(actor->out, actor->out->sent - 1);
    if (!channel || !open || !open->header_known)
        return;
    struct actor_traffic *log = log_of(traffic, actor);
    if (open->source_start != actor->words - words) {
        if (log->sent.count)
            lengthen(log->sent.items[log->sent.count - 1], open, actor);
        return;
    }
    struct sent_packet *packet = ARENA_NEW(traffic->races->machine->arena, struct sent_packet);
    *packet = (struct sent_packet){
        .sender = knowledge_of(traffic, actor, actor->steps - words),
        .id = field_get(HEADER_ID, open->header),
        .bd = channel->bd,
        .task = channel->task.number,
        .from_sequence = channel->task.from_sequence,
        .releases = channel->transfer->release && channel->transfer->release_value,
        .first_word = actor->words - words,
        .words = words + actor->left,
        .arg = channel->tile->kind == TILE_SHIM ? channel->transfer->arg : -1,
        .place = place_hash(&channel->transfer->pattern),
        .origin = origin_of_actor(traffic->races->machine, actor)};
    *VEC_ADD(traffic->races->machine->arena, log->sent) = packet;
}

static struct sent_packet *find_sent(struct traffic_log *traffic, const struct packet *packet)
{
    const struct actor_traffic *log = log_of(traffic, packet->source);
    for (size_t i = log->sent.count; i-- > 0;)
        if (log->sent.items[i]->first_word <= packet->source_start)
            return packet->source_start - log->sent.items[i]->first_word < log->sent.items[i]->words
                       ? log->sent.items[i]
                       : NULL;
    return NULL;
}

static void note_bytes(struct traffic_log *traffic, const struct channel *channel,
                       struct arrival *arrival)
{
    struct races *races = traffic->races;
    const struct footprint *footprint =
        races_history(races, &channel->actor)->cache[channel->bd % CACHED_FOOTPRINTS].footprint;
    arrival->is_one_bd &= !arrival->transfer;
    if (!arrival->transfer) {
        arrival->transfer =
            arena_copy(races->machine->arena, channel->transfer, sizeof *channel->transfer);
        arrival->first_byte = footprint ? footprint->first_byte : 0;
        arrival->last_byte = footprint ? footprint->last_byte : UINT64_MAX;
    }
    for (size_t i = 0; traffic->with_locks && footprint && i < footprint->rivals.count; i++) {
        const struct footprint *rival = footprint->rivals.items[i];
        bool is_free = rival->actor == &channel->actor ||
                       knows_step(races, arrival->ready, rival->actor, rival->last_step);
        arrival->is_free_when_ready &= is_free;
        arrival->is_free_when_sent &=
            is_free || knows_step(races, arrival->packet->sender, rival->actor, rival->last_step);
    }
}

static void on_receive(struct traffic_log *traffic, const struct channel *channel, uint64_t words)
{
    const struct tap *tap = &channel->tap;
    struct actor_traffic *log = log_of(traffic, &channel->actor);
    for (uint64_t position = tap->taken - words; position < tap->taken;) {
        const struct packet *packet = packet_at(tap->net, position);
        struct sent_packet *sent = packet ? find_sent(traffic, packet) : NULL;
        if (!sent) {
            traffic->is_beyond = true;
            return;
        }
        if (position == packet->start || !log->arrivals.count)
            *VEC_ADD(traffic->races->machine->arena, log->arrivals) =
                (struct arrival){sent, .keeps_header = packet->has_header, .is_one_bd = true,
                                 .is_free_when_ready = true, .is_free_when_sent = true};
        struct arrival *arrival = &log->arrivals.items[log->arrivals.count - 1];
        position = MIN(packet->end, tap->taken);
        sent->has_reached_a_sink = true;
        sent->arrivals += position == packet->end;
        arrival->ready = log->ready;
        arrival->acquires |= log->has_acquired;
        arrival->last_step = channel->actor.steps - (tap->taken - position);
        log->has_acquired = false;
        if (!channel->awaits_header &&
            (!arrival->transfer || arrival->transfer->serial != channel->transfer->serial ||
             !channel->out_of_order))
            note_bytes(traffic, channel, arrival);
    }
}

static struct arrival *last_arrival(const struct traffic_log *traffic, const struct actor *actor)
{
    const struct actor_traffic *log = traffic->actors[actor->index];
    return log && log->arrivals.count ? &log->arrivals.items[log->arrivals.count - 1] : NULL;
}

bool gets_packets(const struct actor *actor)
{
    return actor->kind == ACTOR_CHANNEL && as_channel(actor)->tap.net->arbiter;
}

static void on_lock(struct traffic_log *traffic, const struct actor *actor,
                    const struct event *event)
{
    struct arena *arena = traffic->races->machine->arena;
    struct lock_traffic **log = &traffic->locks[event->lock];
    if (!*log)
        (*log = ARENA_NEW(arena, struct lock_traffic))->first_value = event->old;
    struct lock_step step = {knowledge_of(traffic, actor, actor->steps), actor,
                             actor->steps + (event->kind == EV_ACQUIRE), event->value, NULL};
    struct arrival *arrival = event->kind == EV_RELEASE ? last_arrival(traffic, actor) : NULL;
    if (arrival) {
        arrival->releases = true;
        step.knew = arrival->packet->sender;
        step.packet = arrival->packet;
    }
    if (event->kind == EV_ACQUIRE)
        *VEC_ADD(arena, (*log)->acquires) = step;
    else
        *VEC_ADD(arena, (*log)->releases) = step;
    (*log)->is_set |= event->kind == EV_LOCK_SET;
}

/* With the arbiters left free, an actor may have been moved that no order needs. So what the
 * controller writes to, and every drain at the end, must be just as far as the controller knows. */
static void expect_known(struct traffic_log *traffic, const struct tile_state *tile)
{
    struct races *races = traffic->races;
    const struct actor *controller = &races->machine->controller.actor;
    struct knowledge known = {controller, controller->steps,
                              clock_of(&races->clocks, controller)->suspects};
    VEC_FOR (item, races->machine->actors) {
        const struct actor *actor = *item;
        bool is_drain = actor->kind == ACTOR_CHANNEL && actor->words &&
                        as_channel(actor)->tile->kind == TILE_SHIM && !as_channel(actor)->sends;
        if (actor == controller ||
            (tile ? tile_index(actor_tile(actor->id)) != tile_index(tile->at) : !is_drain))
            continue;
        traffic->is_beyond |= !knows_step(races, known, actor, actor->steps) ||
                              (actor->kind == ACTOR_CHANNEL && actor->hold != ENDLESS);
    }
}

static void on_instruction(struct traffic_log *traffic, const struct insn *insn)
{
    struct reg reg;
    bool writes = insn_stores(insn).count || insn->op == OP_PATCH || insn->op == OP_UPDATE;
    const struct tile_state *tile =
        writes ? mmio_decode(traffic->races->machine, insn->address, &reg) : NULL;
    if (tile && reg.kind != REG_DATA_MEMORY)
        expect_known(traffic, tile);
}

static void on_step(struct traffic_log *traffic, const struct actor *actor,
                    const struct event *event)
{
    const struct machine *machine = traffic->races->machine;
    if ((event->kind == EV_TASK_BEGIN || event->kind == EV_ACQUIRE) && !machine->configuring &&
        gets_packets(actor)) {
        log_of(traffic, actor)->ready = knowledge_of(traffic, actor, actor->steps);
        log_of(traffic, actor)->has_acquired |= event->kind == EV_ACQUIRE;
    }
    if (event->kind == EV_TASK_END && last_arrival(traffic, actor))
        last_arrival(traffic, actor)->ends_task = true;
    else if (event->kind == EV_ACQUIRE || event->kind == EV_RELEASE ||
             (event->kind == EV_LOCK_SET && !machine->configuring))
        on_lock(traffic, actor, event);
    else if (event->kind == EV_INSN_END)
        on_instruction(traffic, &machine->program->sequence.items[event->value]);
    else if (event->kind == EV_DISPATCH_END)
        expect_known(traffic, NULL);
    else if (event->kind == EV_IMAGE || event->kind == EV_RESET)
        traffic->is_beyond |= traffic->entries > 0;
}

bool traffic_is_whole(const struct traffic_log *traffic)
{
    return traffic->entries < MOST_ENTRIES;
}

static void on_event(void *context, const struct event *event)
{
    struct traffic_log *traffic = context;
    const struct actor *actor = event->subject;
    if (!traffic_is_whole(traffic))
        return;
    if (event->kind != EV_MOVE)
        on_step(traffic, actor, event);
    else if (actor->out && actor->out->framed)
        on_send(traffic, actor, (uint64_t)event->value);
    else if (actor->in && gets_packets(actor))
        on_receive(traffic, as_channel(actor), (uint64_t)event->value);
    else if (actor->in && actor->in->net->arbiter)
        traffic->is_beyond = true;
}

struct observer traffic_watch(struct traffic_log *traffic, struct races *races, bool with_locks)
{
    *traffic = (struct traffic_log){.races = races, .with_locks = with_locks};
    if (!with_locks)
        return (struct observer){EVENT_BIT(EV_MOVE), on_event, traffic};
    traffic->locks = ARENA_ARRAY(races->machine->arena, struct lock_traffic *, LOCK_LIMIT);
    return (struct observer){EVENT_BIT(EV_MOVE) | EVENT_BIT(EV_ACQUIRE) | EVENT_BIT(EV_RELEASE) |
                                 EVENT_BIT(EV_LOCK_SET) | EVENT_BIT(EV_TASK_BEGIN) |
                                 EVENT_BIT(EV_TASK_END) | EVENT_BIT(EV_INSN_END) |
                                 EVENT_BIT(EV_DISPATCH_END) | EVENT_BIT(EV_IMAGE) |
                                 EVENT_BIT(EV_RESET),
                             on_event, traffic};
}
