#include "sim/prove/rest_state.h"

#include "model/rng.h"

#include <string.h>

/* With zeros left out, what was never used equals what has come back to rest. */
static void add(const struct machine *machine, struct rest_state *state, enum rest_kind kind,
                unsigned id, uint64_t value)
{
    if (value)
        *VEC_ADD(machine->arena, *state) = (struct rest_item){kind, id, value};
}

static void add_channel(const struct machine *machine, struct rest_state *state,
                        const struct channel *channel)
{
    const struct actor *actor = &channel->actor;
    add(machine, state, REST_TOKENS, actor->id,
        channel->last_taken.sync || machine->timing.token_depth >= 1
            ? channel->tokens.count - channel->tokens_taken
            : 0);
    add(machine, state, REST_TASKS, actor->id, channel->queued + (unsigned)channel_busy(channel));
    add(machine, state, REST_WORDS, actor->id, channel->sends ? 0 : tap_level(&channel->tap));
    if (channel_busy(channel))
        add(machine, state, REST_POSITION, actor->id,
            hash_mix(hash_mix(channel->bd | (uint64_t)actor->phase << 8, actor->left),
                     channel->runs_left));
}

static void add_tile(const struct machine *machine, struct rest_state *state,
                     const struct tile_state *tile)
{
    for (unsigned i = 0; i < tile->spec->locks; i++)
        add(machine, state, REST_LOCK, tile->locks[i].id, (uint64_t)tile->locks[i].value);
    for (unsigned bd = 0; bd < tile->spec->bds; bd++)
        if (tile->bds_from_config >> bd & 1)
            add(machine, state, REST_ITERATION, tile_index(tile->at) * MAX_BDS + bd,
                bd_get(tile->spec, tile->bds[bd], BD_ITERATION_CURRENT));
    add(machine, state, REST_POSITION, ACTOR_LIMIT + tile_index(tile->at), tile->bds_from_config);
}

/* One that never stops is only so far into its block. */
static uint64_t far_position(const struct far_actor *far)
{
    if (far->spec.words != UINT64_MAX)
        return far->actor.words;
    return hash_mix(far->spec.block ? far->actor.left : 0, (uint64_t)far->credit.value);
}

static int compare_keys(const void *left, const void *right)
{
    const struct rest_item *a = left, *b = right;
    return a->kind != b->kind ? (int)a->kind - (int)b->kind : (int)a->id - (int)b->id;
}

struct rest_state rest_state_of(const struct machine *machine)
{
    struct rest_state state = {0};
    add(machine, &state, REST_POSITION, CONTROLLER, 1 + (machine->last_pdi != NULL));
    VEC_FOR (item, machine->actors) {
        const struct actor *actor = *item;
        if (actor->kind == ACTOR_CHANNEL)
            add_channel(machine, &state, as_channel(actor));
        else if (actor_core(actor))
            add(machine, &state, actor->phase == PHASE_STOPPED ? REST_CORE_ENDED : REST_POSITION,
                actor->id, actor_core(actor)->ops->fingerprint(actor_core(actor)) | 1);
        else if (actor->kind == ACTOR_FAR_END && !as_far_actor(actor)->unknown)
            add(machine, &state, REST_POSITION, actor->id, far_position(as_far_actor(actor)));
    }
    VEC_FOR (net, machine->nets)
        VEC_FOR (tap, (*net)->taps)
            if ((*tap)->junction)
                add(machine, &state, REST_POSITION, (*tap)->junction->party + TILE_LIMIT,
                    tap_level(*tap));
    for (unsigned i = 0; i < TILE_LIMIT; i++)
        if (machine->tiles[i])
            add_tile(machine, &state, machine->tiles[i]);
    VEC_SORT(state, compare_keys);
    return state;
}

struct rest_changes rest_changes(struct arena *arena, const struct rest_state *before,
                                 const struct rest_state *after)
{
    struct rest_changes changes = {0};
    for (size_t i = 0, j = 0; i < before->count || j < after->count;) {
        int order = i == before->count  ? 1
                    : j == after->count ? -1
                                        : compare_keys(&before->items[i], &after->items[j]);
        const struct rest_item *item = order <= 0 ? &before->items[i] : &after->items[j];
        struct rest_change change = {item->kind, item->id, 0, 0};
        if (order <= 0)
            change.before = before->items[i++].value;
        if (order >= 0)
            change.after = after->items[j++].value;
        if (change.before != change.after)
            *VEC_ADD(arena, changes) = change;
    }
    return changes;
}

static uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size)
{
    for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
        uint64_t word = 0;
        if (G_LIKELY(size - at >= sizeof word))
            memcpy(&word, (const char *)bytes + at, sizeof word);
        else
            memcpy(&word, (const char *)bytes + at, size - at);
        hash = word ? hash_mix(hash + at, word) : hash;
    }
    return hash;
}

static uint64_t hash_memory(uint64_t hash, const struct memory *memory)
{
    return hash_bytes(hash_bytes(hash, memory->known, memory->size / 4), memory->bytes,
                      memory->size);
}

static uint64_t hash_tasks(uint64_t hash, const struct channel *channel)
{
    hash = hash_mix(hash,
                    (uint64_t)channel->control << 32 | channel->error << 1 | channel->overflowed);
    for (unsigned i = !channel_busy(channel); i <= channel->queued; i++) {
        const struct task *task = i ? &channel->queue[i - 1] : &channel->task;
        hash = hash_mix(hash, (uint64_t)task->runs << 16 | (uint64_t)task->bd << 8 | task->token);
    }
    return hash;
}

/* The rest state, and what a dispatch may have written that a person need not be told of. */
static uint64_t hash_machine(const struct machine *machine)
{
    struct rest_state state = rest_state_of(machine);
    uint64_t hash =
        hash_bytes((uintptr_t)machine->image, state.items, state.count * sizeof *state.items);
    FOR_EACH_CHANNEL (channel, machine)
        hash = hash_tasks(hash, channel);
    bool bytes_matter = machine->with_data || machine->seen.steered_by_data;
    for (unsigned i = 0; i < TILE_LIMIT; i++) {
        const struct tile_state *tile = machine->tiles[i];
        if (tile)
            hash = hash_bytes(hash, tile->bds, tile->spec->bds * sizeof *tile->bds);
        if (tile && tile->switch_state)
            hash = hash_bytes(hash, &tile->switch_state->registers,
                              sizeof tile->switch_state->registers);
        if (bytes_matter)
            hash = hash_memory(hash, &machine->memories.of[i]);
    }
    for (size_t arg = 0; machine->with_data && arg < machine->program->args.count; arg++)
        hash = hash_memory(hash, &machine->host[arg]);
    return hash;
}

void rest_history_add(struct rest_history *history, const struct machine *machine)
{
    uint64_t hash = hash_machine(machine);
    history->repeats = VEC_HAS(history->hashes, hash) ? history->repeats + 1 : 0;
    *VEC_ADD(machine->arena, history->hashes) = hash;
}
