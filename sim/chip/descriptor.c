/* Reads a BD's registers into a transfer. The result is kept until the BD is written again.
 * Fields and iteration follow AM025; padding and the mem tile's windows, AM020 ch. 5. */
#include "sim/chip/steps.h"

static bool window_tile(const struct machine *machine, const struct channel *channel,
                        uint64_t window, struct tile *tile)
{
    *tile = channel->tile->at;
    if (window == WINDOW_OWN)
        return true;
    /* mlir-aie has left the window out of run-time BDs on such a device, and they work. */
    if (window == WINDOW_WEST && tile->col == 0)
        return machine->program->device->generation->quirks.has_column_to_the_west;
    tile->col = (uint8_t)(tile->col + window - WINDOW_OWN);
    return window <= WINDOW_EAST && channel->number < channel->tile->spec->neighbour_channels &&
           tile->col < machine->program->device->columns;
}

bool descriptor_window(const struct machine *machine, const struct channel *channel, uint64_t word,
                       struct tile *tile)
{
    uint32_t window_words = channel->tile->spec->memory_bytes / 4;
    if (channel->tile->kind == TILE_MEM)
        return window_tile(machine, channel, word / window_words, tile);
    *tile = channel->tile->at;
    return word < window_words;
}

lock_id descriptor_lock(const struct machine *machine, const struct channel *channel,
                        unsigned field)
{
    struct tile at = channel->tile->at;
    unsigned locks = channel->tile->spec->locks;
    if (channel->tile->kind == TILE_MEM && !window_tile(machine, channel, field / locks, &at))
        return NO_LOCK;
    return tile_lock(at, field % locks);
}

static bool some_bd_uses(const struct tile_state *tile, unsigned lock, enum bd_field enable,
                         enum bd_field id)
{
    return ANY_BELOW(bd, tile->spec->bds,
                     bd_get(tile->spec, tile->bds[bd], enable) &&
                         bd_get(tile->spec, tile->bds[bd], id) == lock);
}

/* A lock is open if nothing known works its other side. */
static void decide_openness(struct machine *machine, const struct tile_state *tile,
                            struct lock *lock, unsigned field)
{
    if (!machine->image)
        lock->open = true;
    else if (tile->kind == TILE_CORE && processor_unknown_near(machine, tile->at))
        lock->open = !some_bd_uses(tile, field, BD_ACQUIRE, BD_ACQUIRE_LOCK) ||
                     !some_bd_uses(tile, field, BD_RELEASE_VALUE, BD_RELEASE_LOCK);
    machine->has_unknowns |= lock->open;
}

static struct lock *decode_lock(struct machine *machine, const struct channel *channel,
                                struct transfer *transfer, enum bd_field id)
{
    const struct tile_state *tile = channel->tile;
    unsigned field = bd_get(tile->spec, tile->bds[transfer->bd], id);
    lock_id reached = descriptor_lock(machine, channel, field);
    struct lock *lock = reached == NO_LOCK ? NULL : machine_use_lock(machine, reached);
    if (lock)
        decide_openness(machine, tile, lock, field);
    else
        transfer->error = FLAG_ERROR_LOCK;
    return lock;
}

static uint64_t words_below(const struct pattern *pattern, uint64_t limit)
{
    if (pattern_last(pattern, pattern->length) < limit)
        return ENDLESS;
    uint64_t safe = 0, unsafe = pattern->length;
    while (unsafe - safe > 1) {
        uint64_t middle = safe + (unsafe - safe) / 2;
        *(pattern_last(pattern, middle) < limit ? &safe : &unsafe) = middle;
    }
    return safe;
}

static void decode_host_access(struct machine *machine, const struct channel *channel,
                               struct transfer *transfer)
{
    const uint32_t *bd = channel->tile->bds[transfer->bd];
    const struct tile_spec *shim = channel->tile->spec;
    uint64_t address =
        (uint64_t)bd_get(shim, bd, BD_ADDRESS_HIGH) << 32 | bd_get(shim, bd, BD_ADDRESS);
    uint64_t offset = address & ((UINT64_C(1) << HOST_BUFFER_SHIFT) - 1);
    transfer->pattern = pattern_decode(shim, bd, offset / 4, false);
    transfer->arg = (int)(address >> HOST_BUFFER_SHIFT) - 1;
    host_access_time(machine, channel, transfer);
    if (transfer->arg >= 0)
        (channel->sends ? machine->seen.host_read : machine->seen.host_written)[transfer->arg] =
            true;
    const struct program *program = machine->program;
    if (transfer->arg >= 0 && (size_t)transfer->arg < program->args.count) {
        uint64_t bytes = program->args.items[transfer->arg].bytes;
        if (bytes)
            transfer->safe_words = words_below(&transfer->pattern, (bytes + 3) / 4);
    } else if (transfer->arg < 0 && transfer->pattern.length && !channel->far) {
        if (channel->tile->bds_from_config >> transfer->bd & 1)
            ASSUME(machine, ASSUME_STATIC_SHIM_BDS_FIT);
        else
            transfer->safe_words = 0;
    }
}

/* A BD that finishes on TLAST is at fault only if a packet really takes it out of the memory. */
static void cut_at_end_of_memory(struct machine *machine, const struct channel *channel,
                                 struct pattern *pattern)
{
    uint64_t window = channel->tile->spec->memory_bytes / 4, end = pattern->base;
    struct tile ignored;
    while (descriptor_window(machine, channel, end, &ignored))
        end = (end / window + 1) * window;
    if (end > pattern->base)
        pattern->length = MIN(pattern->length, words_below(pattern, end));
}

static void decode_tile_access(struct machine *machine, const struct channel *channel,
                               struct transfer *transfer)
{
    const struct tile_spec *spec = channel->tile->spec;
    const uint32_t *bd = channel->tile->bds[transfer->bd];
    struct pattern *pattern = &transfer->pattern;
    *pattern = pattern_decode(spec, bd, bd_get(spec, bd, BD_ADDRESS), channel->sends);
    if (!channel->sends && channel->control & spec->control_finish_on_tlast && pattern->length)
        cut_at_end_of_memory(machine, channel, pattern);
    struct tile ignored;
    if (pattern->length &&
        (!descriptor_window(machine, channel, pattern->base, &ignored) ||
         !descriptor_window(machine, channel,
                            MAX(pattern->base, pattern_last(pattern, pattern->length)), &ignored)))
        transfer->error = FLAG_ERROR_MEMORY;
    else if (!channel->sends && !machine->with_data)
        payload_forget(machine, channel, transfer);
    if (bd_get(spec, bd, BD_COMPRESSION) && (channel->control & spec->control_compression)) {
        UNMODELLED(machine, UNMODELLED_COMPRESSION, transfer->origin, .actor = channel->actor.id);
        machine->halted = true;
    }
}

static void decode(struct machine *machine, struct channel *channel, struct transfer *transfer)
{
    const struct tile_spec *spec = channel->tile->spec;
    const uint32_t *bd = channel->tile->bds[transfer->bd];
    if (spec->kind == TILE_SHIM)
        decode_host_access(machine, channel, transfer);
    else
        decode_tile_access(machine, channel, transfer);
    if (bd_get(spec, bd, BD_ACQUIRE)) {
        transfer->acquire = decode_lock(machine, channel, transfer, BD_ACQUIRE_LOCK);
        transfer->acquire_op = lock_acquire_op(lock_operand(bd_get(spec, bd, BD_ACQUIRE_VALUE)));
    }
    transfer->release_value = (int16_t)lock_operand(bd_get(spec, bd, BD_RELEASE_VALUE));
    if (transfer->release_value)
        transfer->release = decode_lock(machine, channel, transfer, BD_RELEASE_LOCK);
    transfer->has_header = channel->sends && bd_get(spec, bd, BD_PACKET);
    transfer->header = packet_header(channel->tile->at, bd_get(spec, bd, BD_PACKET_TYPE),
                                     bd_get(spec, bd, BD_PACKET_ID));
    transfer->out_of_order_id = (uint8_t)bd_get(spec, bd, BD_OUT_OF_ORDER_ID);
    transfer->length = (uint32_t)MIN(transfer->pattern.length + transfer->has_header, UINT32_MAX);
    transfer->has_last = !bd_get(spec, bd, BD_NO_TLAST);
    transfer->next = (uint8_t)bd_get(spec, bd, BD_NEXT);
    transfer->chains = bd_get(spec, bd, BD_USE_NEXT) && !channel->out_of_order;
    transfer->iterates =
        bd_get(spec, bd, BD_ITERATION_WRAP) || bd_get(spec, bd, BD_ITERATION_CURRENT);
    machine->slowest_pace = MAX(machine->slowest_pace, transfer->pace);
    if (!channel->task.from_sequence)
        channel->longest_static = MAX(channel->longest_static, transfer->length);
    transfer->inspects_words = machine->with_data || transfer->safe_words != ENDLESS;
}

/* A channel that is running the old decoding keeps it. */
static struct transfer *vacate(struct machine *machine, struct tile_state *tile, unsigned bd)
{
    struct transfer **slot = &tile->transfers[bd];
    if (!*slot)
        return *slot = alloc_on_line(machine->arena, sizeof **slot);
    for (unsigned i = 0; i < G_N_ELEMENTS(tile->channels); i++) {
        struct channel *channel = tile->channels[i];
        if (channel && channel->transfer == *slot && channel->actor.phase != PHASE_LOAD) {
            channel->spare = **slot;
            channel->transfer = &channel->spare;
        }
    }
    return *slot;
}

const struct transfer *descriptor_decode(struct machine *machine, struct channel *channel,
                                         unsigned bd)
{
    struct tile_state *tile = channel->tile;
    if (!channel_reaches_bd(tile->spec, channel->number, bd)) {
        channel->spare = (struct transfer){.bd = (uint8_t)bd, .error = FLAG_ERROR_BD_UNAVAILABLE};
        channel->spare.origin = bd < tile->spec->bds ? tile->bd_origins[bd] : NULL;
        return &channel->spare;
    }
    descriptor_forget(tile, bd);
    if (tile->kind != TILE_SHIM && (channel->task.from_sequence || !machine->seen.is_reloaded))
        note_novelty(&machine->seen.novelty);
    struct transfer *transfer = vacate(machine, tile, bd);
    *transfer = (struct transfer){
        .reader = channel,
        .bd = (uint8_t)bd,
        .arg = -1,
        .pace = machine->cost.pace,
        .safe_words = ENDLESS,
        .serial = ++machine->transfers_decoded,
        .origin = tile->bd_origins[bd],
    };
    if (bd_get(tile->spec, tile->bds[bd], BD_VALID))
        decode(machine, channel, transfer);
    else
        transfer->error = FLAG_ERROR_BD_INVALID;
    return transfer;
}

void descriptor_iterate(struct machine *machine, struct channel *channel, unsigned bd)
{
    struct tile_state *tile = channel->tile;
    uint32_t *words = tile->bds[bd];
    unsigned word = tile->spec->bd[BD_ITERATION_CURRENT].word;
    uint32_t old = words[word], position = bd_get(tile->spec, words, BD_ITERATION_CURRENT);
    bd_set(tile->spec, words, BD_ITERATION_CURRENT,
           position >= bd_get(tile->spec, words, BD_ITERATION_WRAP) ? 0 : position + 1);
    descriptor_forget(tile, bd);
    EMIT(machine, EV_BD_WRITE, &channel->actor, .tile = tile->at, .bd = (uint8_t)bd,
         .index = (uint16_t)word, .value = words[word], .old = old, .flag = true);
}
