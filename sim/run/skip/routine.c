#include "sim/run/skip/routine.h"

#include "sim/chip/query.h"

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

static uint64_t longest_of(const struct actor *actor)
{
    return actor && actor->kind == ACTOR_CHANNEL ? as_channel(actor)->longest_static : 0;
}

static uint64_t longest_static(const struct net *net)
{
    uint64_t longest = longest_of(net->source);
    VEC_FOR (tap, net->taps)
        longest = MAX(longest, longest_of((*tap)->sink));
    return longest;
}

/* Outside a ring a transfer can be very long, and runs on in the same way until it nears its end.
 */
static void map_words_left(const struct machine *machine, struct state_map *map,
                           const struct actor *actor, const struct net *net, uint64_t *words,
                           struct gap_words owed)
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
        .margin = (machine->throttle ? longest_static(net) : 0) + 3 * (uint64_t)net->span + 1,
        .owed = owed,
        .read_anyway = true,
    };
}

static void map_circuit(const struct machine *machine, struct state_map *map, struct net *net)
{
    MAP_REPEATS(map, net->repeats);
    MAP_CLOCKS(map, net->clocks, chunk_on(net));
    MAP_COUNTS(map, net->counts);
    if (net->source) {
        map_words_left(machine, map, net->source, net, &net->source->left, (struct gap_words){0});
        map_words_left(machine, map, net->source, net, &net->offer, (struct gap_words){0});
    }
    VEC_FOR (item, net->taps) {
        struct tap *tap = *item;
        MAP_REPEATS(map, tap->repeats);
        MAP_COUNTS(map, tap->counts);
        struct gap_words level = {&net->sent, &tap->taken};
        *VEC_ADD(map->arena, map->gaps) = level;
        if (tap->sink) {
            map_words_left(machine, map, tap->sink, net, &tap->sink->left, level);
            map_words_left(machine, map, tap->sink, net, &tap->want, level);
        }
    }
}

static void map_ring(struct state_map *map, struct channel *channel, uint64_t ring)
{
    MAP_REPEATS(map, channel->repeats);
    MAP_SETUP(map, channel->setup);
    MAP_SETUP(map, channel->actor.hold);
    for (; ring; ring &= ring - 1)
        MAP_SETUP(map, channel->tile->transfers[__builtin_ctzll(ring)]->setup);
    if (channel->runs_left)
        *VEC_ADD(map->arena, map->countdowns) = (struct countdown){.count = &channel->runs_left};
}

static void map_actor(struct state_map *map, struct actor *actor)
{
    MAP_REPEATS(map, actor->repeats);
    MAP_CLOCKS(map, actor->clocks, chunk_on(net_of(actor)));
    MAP_COUNTS(map, actor->counts);
    if (actor->kind == ACTOR_CHANNEL)
        MAP_SETUP(map, as_channel(actor)->longest_static);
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
        map_ring(map, as_channel(actor), ring);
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
        MAP_SETUP(map, (*lock)->setup);
        MAP_COUNTS(map, (*lock)->counts);
    }
    for (size_t i = 0; i < machine->contest_count; i++)
        if (machine->contests[i].next < machine->contests[i].count)
            MAP_SETUP(map, machine->contests[i]);
    MAP_SETUP(map, machine->setup);
    MAP_SETUP(map, machine->actors.count);
    MAP_SETUP(map, machine->used_locks.count);
    MAP_COUNTS(map, machine->totals.descriptors);
    map_still(map, &machine->rare_events);
}

uint8_t *routine_list(const struct machine *machine, struct arena *arena)
{
    uint8_t *routines = ARENA_ARRAY(arena, uint8_t, machine->actors.count);
    uint64_t ring;
    VEC_FOR (actor, machine->actors)
        routines[(*actor)->index] = (uint8_t)routine_of(*actor, &ring);
    return routines;
}

bool routine_is_unchanged(const struct machine *machine, const uint8_t *routines)
{
    uint64_t ring;
    VEC_FOR (actor, machine->actors) /* all that makes a ring is in its setup */
        if (routines[(*actor)->index] != ROUTINE_RING &&
            routines[(*actor)->index] != routine_of(*actor, &ring))
            return false;
    return true;
}
