/* The state that one dispatch hands to the next. */
#include "sim/verdict/run.h"

#include "model/rng.h"

#include <inttypes.h>

enum trait_kind {
    TRAIT_CORE,
    TRAIT_TOKENS,
    TRAIT_TASKS,
    TRAIT_WORDS,
    TRAIT_LOCK,
    TRAIT_ITERATION,
    TRAIT_POSITION
};
enum { MOST_NOTES = 4 };

/* A trait that is 0 is left out, so what was never used equals what has come back to rest. */
static void add(struct machine *machine, struct traits *traits, enum trait_kind kind, unsigned id,
                uint64_t value)
{
    if (value)
        *VEC_ADD(machine->arena, *traits) = (struct trait){(uint32_t)kind << 16 | id, value};
}

static void add_channel(struct machine *machine, struct traits *traits,
                        const struct channel *channel)
{
    const struct actor *actor = &channel->actor;
    add(machine, traits, TRAIT_TOKENS, actor->id,
        channel->last_taken.sync || machine->timing.token_depth >= 1
            ? channel->tokens.count - channel->tokens_taken
            : 0);
    add(machine, traits, TRAIT_TASKS, actor->id, channel->queued + (unsigned)channel_busy(channel));
    add(machine, traits, TRAIT_WORDS, actor->id, channel->sends ? 0 : tap_level(&channel->tap));
    if (channel_busy(channel))
        add(machine, traits, TRAIT_POSITION, actor->id,
            hash_mix(hash_mix(channel->bd | (uint64_t)actor->phase << 8, actor->left),
                     channel->runs_left));
}

static void add_tile(struct machine *machine, struct traits *traits, const struct tile_state *tile)
{
    for (unsigned i = 0; i < tile_specs[tile->kind].locks; i++)
        add(machine, traits, TRAIT_LOCK, tile->locks[i].id, (uint64_t)tile->locks[i].value);
    for (unsigned bd = 0; bd < tile_specs[tile->kind].bds; bd++)
        if (tile->bds_from_config >> bd & 1)
            add(machine, traits, TRAIT_ITERATION, tile_index(tile->at) * MAX_BDS + bd,
                bd_get(tile->kind, tile->bds[bd], BD_ITERATION_CURRENT));
    add(machine, traits, TRAIT_POSITION, ACTOR_LIMIT + tile_index(tile->at), tile->bds_from_config);
}

static int compare_keys(const void *left, const void *right)
{
    const struct trait *a = left, *b = right;
    return (a->key > b->key) - (a->key < b->key);
}

struct traits traits_of(struct machine *machine)
{
    struct traits traits = {0};
    add(machine, &traits, TRAIT_POSITION, CONTROLLER, 1 + (machine->last_pdi != NULL));
    VEC_FOR (item, machine->actors) {
        struct actor *actor = *item;
        if (actor->kind == ACTOR_CHANNEL)
            add_channel(machine, &traits, as_channel(actor));
        else if (actor->kind == ACTOR_CORE && as_processor(actor)->core)
            add(machine, &traits, actor->phase == PHASE_STOPPED ? TRAIT_CORE : TRAIT_POSITION,
                actor->id, core_fingerprint(as_processor(actor)->core) | 1);
        else if (actor->kind == ACTOR_FAR_END && !((struct far_actor *)actor)->unknown)
            add(machine, &traits, TRAIT_POSITION, actor->id, actor->words);
    }
    VEC_FOR (net, machine->nets)
        VEC_FOR (tap, (*net)->taps)
            if ((*tap)->junction)
                add(machine, &traits, TRAIT_POSITION, (*tap)->junction->party + TILE_LIMIT,
                    tap_level(*tap));
    for (unsigned i = 0; i < TILE_LIMIT; i++)
        if (machine->tiles[i])
            add_tile(machine, &traits, machine->tiles[i]);
    if (traits.items)
        qsort(traits.items, traits.count, sizeof *traits.items, compare_keys);
    return traits;
}

static uint64_t value_in(const struct traits *traits, uint32_t key)
{
    const struct trait *trait = traits->count ? bsearch(&(struct trait){.key = key}, traits->items,
                                                        traits->count, sizeof *trait, compare_keys)
                                              : NULL;
    return trait ? trait->value : 0;
}

bool run_returned_to_start(const struct run *run)
{
    bool same = run->before.count && run->before.count == run->after.count && !run->restless;
    VEC_FOR (trait, run->after)
        same = same && value_in(&run->before, trait->key) == trait->value;
    return same;
}

/* NULL for what a person cannot use. */
static const char *describe_change(struct run *run, uint32_t key, uint64_t before, uint64_t after,
                                   const struct origin **origin)
{
    struct checker *checker = &run->checker;
    enum trait_kind kind = key >> 16;
    unsigned id = key & 0xFFFF;
    struct actor *actor = kind < TRAIT_LOCK ? machine_actor(run->machine, (actor_id)id) : NULL;
    *origin = actor ? origin_of_actor(checker, actor) : NULL;
    switch (kind) {
    case TRAIT_CORE:
        return before ? NULL : TEXT(checker, "%s has ended", name_actor(checker, actor));
    case TRAIT_TOKENS:
        return TEXT(checker, "%s has %s left", name_actor(checker, actor),
                    name_count(checker, after, "token"));
    case TRAIT_TASKS:
        return TEXT(checker, "%s has %s, not %" PRIu64, name_actor(checker, actor),
                    name_count(checker, after, "unfinished task"), before);
    case TRAIT_WORDS:
        return TEXT(checker, "the route to %s holds %s", name_actor(checker, actor),
                    name_count(checker, after, "word"));
    case TRAIT_LOCK:
        return TEXT(checker, "%s is %" PRIu64 ", not %" PRIu64,
                    name_lock(checker, machine_lock(run->machine, (lock_id)id)), after, before);
    case TRAIT_ITERATION:
        return TEXT(checker, "BD %u of tile %u,%u is at iteration %" PRIu64 ", not %" PRIu64,
                    id % MAX_BDS, tile_at(id / MAX_BDS).col, tile_at(id / MAX_BDS).row, after,
                    before);
    default:
        return NULL;
    }
}

void run_note_changes(struct run *run, struct finding *finding)
{
    unsigned notes = 0;
    size_t i = 0, j = 0;
    while ((i < run->before.count || j < run->after.count) && notes < MOST_NOTES) {
        uint32_t key = MIN(i < run->before.count ? run->before.items[i].key : UINT32_MAX,
                           j < run->after.count ? run->after.items[j].key : UINT32_MAX);
        uint64_t before = i < run->before.count && run->before.items[i].key == key
                              ? run->before.items[i++].value
                              : 0;
        uint64_t after = j < run->after.count && run->after.items[j].key == key
                             ? run->after.items[j++].value
                             : 0;
        const struct origin *origin = NULL;
        bool comparable = run->before.count || key >> 16 <= TRAIT_TOKENS;
        const char *change = before != after && comparable
                                 ? describe_change(run, key, before, after, &origin)
                                 : NULL;
        if (change) {
            NOTE(&run->checker, finding, origin, "after the first dispatch, %s", change);
            notes++;
        }
    }
}
