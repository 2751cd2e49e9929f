#include "sim/schedule/machine_map.h"

#include "sim/engine/engine.h"

static const uint64_t zero;

/* The words from one member of a struct up to, but not including, another. */
#define MAP_MEMBERS(map, object, first, next) \
    map_exact(map, &(object)->first, (size_t)((char *)&(object)->next - (char *)&(object)->first))

static void map_time(struct state_map *map, ticks *time, const uint64_t *pinned)
{
    *VEC_ADD(map->arena, map->times) = (struct time_word){time, pinned ? pinned : &zero};
}

static void map_tally(struct state_map *map, uint64_t *tally)
{
    *VEC_ADD(map->arena, map->tallies) = tally;
}

/* A chunk's times count from when it was planned, however long ago that was. */
static const uint64_t *chunk_of(const struct net *net)
{
    return net && net->source ? &net->source->chunk : NULL;
}

static void map_actor(struct state_map *map, struct actor *actor, const struct net *net)
{
    MAP_MEMBERS(map, actor, kind, time);
    map_time(map, &actor->time, chunk_of(net));
    map_tally(map, &actor->steps);

    map_time(map, &actor->due, NULL);
}

/* A long transfer that the sequence started runs on in the same way until it nears its end. */
static void map_words_left(const struct machine *machine, struct state_map *map, uint64_t *words,
                           const struct net *net, bool is_long)
{
    if (!is_long) {
        map_exact(map, words, sizeof *words);
        return;
    }
    *VEC_ADD(map->arena, map->countdowns) = (struct countdown){
        .count = words,
        .reserved = chunk_of(net) ? chunk_of(net) : &zero,
        .margin = (machine->on_demand ? machine->longest_static : 0) + 3 * (uint64_t)net->span + 1,
        .read_anyway = true,
    };
}

static void map_sender(struct machine *machine, struct state_map *map, struct actor *actor,
                       struct net *net, bool is_long)
{
    map_actor(map, actor, net);
    map_words_left(machine, map, &actor->left, net, is_long);
    map_words_left(machine, map, &net->offer, net, is_long);
    MAP_MEMBERS(map, net, pace, source);
    map_exact(map, &actor->chunk, sizeof actor->chunk);
    map_time(map, &net->began, &actor->chunk);
    map_time(map, &net->time, NULL);
    map_tally(map, &actor->words);
    map_tally(map, &net->sent);
}

static void map_receiver(struct machine *machine, struct state_map *map, struct actor *actor,
                         struct tap *tap, bool is_long)
{
    map_actor(map, actor, tap->net);
    map_words_left(machine, map, &actor->left, tap->net, is_long);
    map_words_left(machine, map, &tap->want, tap->net, is_long);
    MAP_MEMBERS(map, tap, intake, capacity);
    *VEC_ADD(map->arena, map->gaps) = (struct gap_words){&tap->net->sent, &tap->taken};
    map_tally(map, &actor->words);
    map_tally(map, &tap->taken);
}

static void map_channel(struct machine *machine, struct state_map *map, struct channel *channel)
{
    bool is_static = channel->tasks_begun && !channel->task.from_sequence;
    if (channel->sends)
        map_sender(machine, map, &channel->actor, &channel->net, !is_static);
    else
        map_receiver(machine, map, &channel->actor, &channel->tap, !is_static);
    if (channel->tile->kind == TILE_SHIM)
        MAP_MEMBERS(map, channel, control, tap);
    if (!is_static)
        return;
    MAP_MEMBERS(map, channel, transfer, runs_left);
    if (channel->runs_left)
        *VEC_ADD(map->arena, map->countdowns) =
            (struct countdown){.count = &channel->runs_left, .reserved = &zero};
}

static void map_processor(struct state_map *map, struct processor *processor)
{
    map_actor(map, &processor->actor, NULL);
    MAP_MEMBERS(map, processor, action, control);
    core_map(processor->core, map);
}

static void map_lock(struct state_map *map, struct lock *lock)
{
    MAP_MEMBERS(map, lock, value, taker);
    map_time(map, &lock->changed, NULL);
    map_time(map, &lock->changed_before, NULL);
}

void machine_map(struct machine *machine, struct state_map *map)
{
    VEC_FOR (item, machine->actors) {
        struct actor *actor = *item;
        if (actor->kind == ACTOR_CHANNEL) {
            map_channel(machine, map, as_channel(actor));
        } else if (actor->kind == ACTOR_CORE && as_processor(actor)->core) {
            map_processor(map, as_processor(actor));
        } else if (actor->kind == ACTOR_FAR_END) {
            struct far_actor *far = (struct far_actor *)actor;
            if (actor_direction(far->spec.channel) == S2MM)
                map_sender(machine, map, actor, &far->net, true);
            else
                map_receiver(machine, map, actor, &far->tap, true);
        } else if (actor->kind == ACTOR_CONTROLLER) {
            map_actor(map, actor, NULL);
        }
    }
    for (unsigned i = 0; i < TILE_LIMIT; i++) {
        struct tile_state *tile = machine->tiles[i];
        for (unsigned lock = 0; tile && lock < tile_specs[tile->kind].locks; lock++)
            if (tile->locks[lock].taker || tile->locks[lock].feeder)
                map_lock(map, &tile->locks[lock]);
    }
    map_tally(map, &machine->totals.descriptors);
    *VEC_ADD(map->arena, map->novelties) = &machine->novelty;
}

ticks machine_memory_span(const struct machine *machine)
{
    return 2 * machine_lateness(machine) + machine->cost.lock_wake + machine->longest_latency;
}
