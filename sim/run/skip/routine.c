#include "sim/run/skip/routine.h"

#include "sim/chip/query.h"

#include <string.h>

/* Which of an actor's steps are routine, so long as they emit only STEADY_EVENTS. */
enum routine {
    ROUTINE_NONE,
    ROUTINE_WORDS, /* the moving of words that are only counted, within one transfer */
    ROUTINE_RING,  /* those, and going round BDs that the configuration set up */
    ROUTINE_LOCKS, /* a core's lock actions, and its way from one to the next */
};

static const struct net *net_of(const struct actor *actor)
{
    if (actor->kind == ACTOR_CHANNEL)
        return as_channel(actor)->sends ? &as_channel(actor)->net : as_channel(actor)->tap.net;
    return actor->out ? actor->out : actor->in ? actor->in->net : NULL;
}

static bool is_circuit(const struct net *net)
{
    return net && net->taps.count && !net->framed;
}

/* Adds the BDs from `bd` on. False if one is not decoded, or is more than a transfer and its locks.
 */
static bool add_plain_bds(const struct channel *channel, unsigned bd, uint64_t *bds)
{
    while (bd < channel->tile->spec->bds && !(*bds >> bd & 1)) {
        const struct transfer *transfer = channel->tile->transfers[bd];
        if (!transfer || transfer->reader != channel || transfer->error || transfer->iterates ||
            transfer->has_header || transfer->inspects_words)
            return false;
        *bds |= UINT64_C(1) << bd;
        bd = transfer->chains ? transfer->next : bd;
    }
    return bd < channel->tile->spec->bds;
}

/* A bit for each BD that the channel goes round; 0 if it is not in a ring. */
static uint64_t ring_of(const struct channel *channel)
{
    uint64_t bds = 0;
    bool is_ring = channel_busy(channel) && !channel->task.from_sequence &&
                   channel->transfer != &channel->spare &&
                   add_plain_bds(channel, channel->task.bd, &bds) &&
                   add_plain_bds(channel, channel->bd, &bds);
    return is_ring ? bds : 0;
}

static enum routine routine_of(const struct actor *actor, uint64_t *ring)
{
    *ring = 0;
    if (actor->hold != ENDLESS)
        return ROUTINE_NONE;
    if (actor_core(actor)) {
        const struct core_action *action = as_processor(actor)->action;
        return action && is_lock_action(action) ? ROUTINE_LOCKS : ROUTINE_NONE;
    }
    if (actor->inspects_words || !is_circuit(net_of(actor)))
        return ROUTINE_NONE;
    *ring = actor->kind == ACTOR_CHANNEL ? ring_of(as_channel(actor)) : 0;
    return *ring ? ROUTINE_RING : ROUTINE_WORDS;
}

/* A chunk's times count from when it was planned, however long ago that was. */
static const uint32_t *chunk_on(const struct net *net)
{
    return is_circuit(net) && net->source ? &net->source->chunk : NULL;
}

/* Outside a ring a transfer can be very long, and runs on in the same way until it nears its end.
 */
static void map_words_left(const struct machine *machine, struct state_map *map,
                           const struct actor *actor, const struct net *net, uint64_t *words)
{
    uint64_t ring;
    if (routine_of(actor, &ring) == ROUTINE_RING) {
        MAP_REPEATS(map, *words);
        return;
    }
    /* Steps look two spans ahead for an end, with one span in flight. A throttled sink can be
     * asked for a whole BD at once. */
    *VEC_ADD(map->arena, map->countdowns) = (struct countdown){
        .count = words,
        .reserved = chunk_on(net),
        .margin = (machine->throttle ? machine->longest_static : 0) + 3 * (uint64_t)net->span + 1,
        .read_anyway = true,
    };
}

static void map_circuit(const struct machine *machine, struct state_map *map, struct net *net)
{
    MAP_REPEATS(map, net->repeats);
    MAP_CLOCKS(map, net->clocks, chunk_on(net));
    MAP_COUNTS(map, net->counts);
    if (net->source) {
        map_words_left(machine, map, net->source, net, &net->source->left);
        map_words_left(machine, map, net->source, net, &net->offer);
    }
    VEC_FOR (item, net->taps) {
        struct tap *tap = *item;
        MAP_REPEATS(map, tap->repeats);
        MAP_COUNTS(map, tap->counts);
        *VEC_ADD(map->arena, map->gaps) = (struct gap_words){&net->sent, &tap->taken};
        if (tap->sink) {
            map_words_left(machine, map, tap->sink, net, &tap->sink->left);
            map_words_left(machine, map, tap->sink, net, &tap->want);
        }
    }
}

static void map_ring(struct state_map *map, struct channel *channel)
{
    MAP_REPEATS(map, channel->repeats);
    if (channel->runs_left)
        *VEC_ADD(map->arena, map->countdowns) = (struct countdown){.count = &channel->runs_left};
}

static void map_actor(struct state_map *map, struct actor *actor)
{
    MAP_REPEATS(map, actor->repeats);
    MAP_CLOCKS(map, actor->clocks, chunk_on(net_of(actor)));
    MAP_COUNTS(map, actor->counts);
    uint64_t ring;
    switch (routine_of(actor, &ring)) {
    case ROUTINE_NONE:
        map_still(map, &actor->attempts);
        map_still(map, &actor->steps);
        map_still(map, &actor->firings);
        break;
    case ROUTINE_WORDS:
        map_still(map, &actor->attempts);
        break;
    case ROUTINE_RING:
        map_ring(map, as_channel(actor));
        break;
    case ROUTINE_LOCKS:
        MAP_REPEATS(map, as_processor(actor)->repeats);
        as_processor(actor)->core->ops->map(as_processor(actor)->core, map);
        break;
    }
}

void routine_map(struct machine *machine, struct state_map *map)
{
    VEC_FOR (actor, machine->actors)
        map_actor(map, *actor);
    VEC_FOR (net, machine->nets)
        if (is_circuit(*net))
            map_circuit(machine, map, *net);
    VEC_FOR (lock, machine->used_locks) {
        MAP_REPEATS(map, (*lock)->repeats);
        MAP_CLOCKS(map, (*lock)->clocks, NULL);
    }
    MAP_COUNTS(map, machine->totals.descriptors);
    map_still(map, &machine->rare_events);
}

static void describe_ring(const struct channel *channel, uint64_t ring, struct arena *arena,
                          struct routine_setup *setup)
{
    *VEC_ADD(arena, *setup) = channel->tasks_begun;
    for (; ring; ring &= ring - 1) {
        const struct transfer *transfer = channel->tile->transfers[__builtin_ctzll(ring)];
        uint32_t load; /* the one thing about a decoding that can change */
        memcpy(&load, &transfer->host_load, sizeof load);
        *VEC_ADD(arena, *setup) = (uint64_t)transfer->serial << 32 | load;
    }
}

void routine_describe(const struct machine *machine, struct arena *arena,
                      struct routine_setup *setup)
{
    setup->count = 0;
    for (size_t at = 0; at < sizeof machine->setup; at += sizeof(uint64_t))
        memcpy(VEC_ADD(arena, *setup), (const char *)&machine->setup + at, sizeof(uint64_t));
    VEC_FOR (actor, machine->actors) {
        uint64_t ring;
        *VEC_ADD(arena, *setup) = routine_of(*actor, &ring);
        if (ring)
            describe_ring(as_channel(*actor), ring, arena, setup);
    }
    VEC_FOR (lock, machine->used_locks) {
        *VEC_ADD(arena, *setup) = (uintptr_t)(*lock)->taker | (*lock)->open;
        *VEC_ADD(arena, *setup) = (uintptr_t)(*lock)->feeder;
    }
    for (size_t i = 0; i < machine->contest_count; i++) {
        const struct contest *contest = &machine->contests[i];
        *VEC_ADD(arena, *setup) = contest->count - MIN(contest->count, contest->next);
    }
}
