/* The plain model's slots, locks, memory and cores. */
#include "tests/oracle/plain_parts.h"

#include <assert.h>
#include <string.h>

static unsigned slot_of(uint16_t *keys, unsigned *count, unsigned limit, unsigned key)
{
    for (unsigned slot = 0; slot < *count; slot++)
        if (keys[slot] == key)
            return slot;
    assert(*count < limit);
    keys[*count] = (uint16_t)key;
    return (*count)++;
}

struct plain_channel *channel_state(struct move *move, actor_id channel)
{
    struct plain *plain = move->plain;
    return &move->state->channels[slot_of(plain->channels, &plain->channel_count, PLAIN_CHANNELS,
                                          channel)];
}

uint8_t *lock_state(struct move *move, lock_id lock)
{
    struct plain *plain = move->plain;
    return &move->state->locks[slot_of(plain->locks, &plain->lock_count, PLAIN_LOCKS, lock)];
}

uint16_t *bd_version(struct move *move, struct tile tile, unsigned bd)
{
    struct plain *plain = move->plain;
    unsigned key = tile_index(tile) * MAX_BDS + bd;
    return &move->state->bds[slot_of(plain->bds, &plain->bd_count, PLAIN_BDS, key)];
}

const uint32_t *bd_words(struct move *move, struct tile tile, unsigned bd)
{
    return move->plain->versions[*bd_version(move, tile, bd)].words;
}

void store_bd(struct move *move, struct tile tile, unsigned bd, const uint32_t *words)
{
    struct plain *plain = move->plain;
    unsigned version = 0;
    while (version < plain->version_count &&
           memcmp(plain->versions[version].words, words, sizeof(struct plain_version)) != 0)
        version++;
    if (version == plain->version_count) {
        assert(version < PLAIN_VERSIONS);
        memcpy(plain->versions[plain->version_count++].words, words, sizeof(struct plain_version));
    }
    *bd_version(move, tile, bd) = (uint16_t)version;
}

void raise_error(struct move *move, enum finding_kind kind)
{
    move->effect->errors |= KIND_BIT(kind);
}

bool try_acquire(struct move *move, lock_id lock, int units)
{
    uint8_t *value = lock_state(move, lock);
    if (*value < units)
        return false;
    *value = (uint8_t)(*value - units);
    return true;
}

void release_lock(struct move *move, lock_id lock, int units)
{
    uint8_t *value = lock_state(move, lock);
    int sum = *value + units;
    if (sum < 0 || sum > LOCK_MAX)
        raise_error(move, FINDING_LOCK_RANGE);
    *value = (uint8_t)CLAMP(sum, 0, LOCK_MAX);
}

void note_access(struct move *move, struct plain_access access)
{
    if (move->effect->access_count < G_N_ELEMENTS(move->effect->accesses))
        move->effect->accesses[move->effect->access_count++] = access;
}

static void *memory_key(unsigned space, uint32_t address)
{
    return GUINT_TO_POINTER(space << 24 | address); // NOLINT(performance-no-int-to-ptr)
}

void store_word(struct move *move, unsigned space, uint32_t address, struct plain_value value)
{
    if (move->plain->record)
        g_hash_table_insert(move->plain->record->memory, memory_key(space, address),
                            g_memdup2(&value, sizeof value));
}

uint64_t plain_tile_bytes(const struct plain *plain)
{
    uint64_t bytes = 0;
    GHashTableIter words;
    g_hash_table_iter_init(&words, plain->record->memory);
    for (void *key, *stored; g_hash_table_iter_next(&words, &key, &stored);) {
        const struct plain_value *word = stored;
        if (word->known && key < memory_key(PLAIN_HOST, 0))
            bytes += hash_mix((uintptr_t)key, word->value);
    }
    return bytes;
}

struct plain_value plain_load(const struct plain *plain, unsigned space, uint32_t address)
{
    struct plain_value value = {0, false};
    if (!plain->record)
        return value;
    const struct plain_value *stored =
        g_hash_table_lookup(plain->record->memory, memory_key(space, address));
    if (stored)
        return *stored;
    if (space >= PLAIN_HOST) {
        memcpy(&value.value, plain->rig->data[space - PLAIN_HOST].init + (size_t)address * 4, 4);
        value.known = true;
    }
    return value;
}

static void compute(struct move *move, unsigned space, const struct script_op *op)
{
    if (op->kind == SCRIPT_COPY)
        note_access(move, (struct plain_access){space, op->from, op->words, false});
    note_access(move, (struct plain_access){space, op->to, op->words, true});
    for (uint32_t i = 0; i < op->words; i++) {
        struct plain_value word = {0, true};
        if (op->kind == SCRIPT_COPY)
            word = plain_load(move->plain, space, op->from + i);
        word.value += (uint32_t)op->value;
        store_word(move, space, op->to + i, word);
    }
}

static bool core_step(struct move *move, unsigned core)
{
    const struct script *script = &move->plain->rig->scripts.items[core];
    __auto_type at = &move->state->cores[core];
    if (script->turns != FOREVER && at->turn == script->turns)
        return false;
    const struct script_op *op = &script->ops[at->op];
    lock_id lock = tile_lock(script->tile, op->lock);
    if (op->kind == SCRIPT_ACQUIRE && !try_acquire(move, lock, op->value))
        return false;
    if (op->kind == SCRIPT_RELEASE)
        release_lock(move, lock, op->value);
    if (op->kind == SCRIPT_COPY || op->kind == SCRIPT_FILL)
        compute(move, tile_index(script->tile), op);
    if (++at->op == script->count) {
        at->op = 0;
        at->turn = (uint8_t)(at->turn + (script->turns != FOREVER));
    }
    return true;
}

void plain_start(struct plain *plain, const struct rig *rig, struct plain_record *record,
                 struct plain_state *state)
{
    assert(rig->scripts.count <= PLAIN_CORES);
    *plain = (struct plain){.rig = rig, .record = record, .version_count = 1};
    memset(state, 0, sizeof *state);
    build_fabric(plain);
    struct plain_effect effect = {0};
    VEC_FOR (insn, rig->image->config)
        plain_execute(&(struct move){plain, state, &effect}, insn);
    assert(!effect.errors);
}

size_t plain_state_size(const struct plain *plain)
{
    return offsetof(struct plain_state, words) + plain->word_count * sizeof(uint16_t);
}

bool plain_finished(const struct plain *plain, const struct plain_state *state)
{
    return state->dispatch == plain->rig->options.dispatches;
}

unsigned plain_mover_count(const struct plain *plain)
{
    return 1 + (unsigned)plain->rig->scripts.count + plain->junction_count + plain->channel_count;
}

bool plain_step(struct plain *plain, struct plain_state *state, unsigned mover,
                struct plain_effect *effect)
{
    struct move move = {plain, state, effect};
    unsigned first_junction = 1 + (unsigned)plain->rig->scripts.count;
    unsigned first_channel = first_junction + plain->junction_count;
    effect->errors = effect->access_count = 0;
    effect->marginal = false;
    if (mover >= first_channel)
        return plain_channel_step(&move, plain->channels[mover - first_channel]);
    if (mover >= first_junction)
        return plain_junction_step(&move, mover - first_junction);
    return mover ? core_step(&move, mover - 1) : plain_controller_step(&move);
}
