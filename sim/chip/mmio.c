/* Configuration, instructions, control packets and cores all reach the registers through here. */
#include "sim/chip/steps.h"

#include <string.h>

static bool is_on_an_npu(const struct machine *machine, struct tile at)
{
    return at.col < NPU_MAX_COLUMNS && at.row < machine->program->device->rows;
}

const struct tile_state *mmio_decode(const struct machine *machine, uint32_t address,
                                     struct reg *reg)
{
    struct tile at = address_tile(address);
    const struct tile_state *tile =
        is_on_an_npu(machine, at) ? machine->tiles[tile_index(at)] : NULL;
    if (tile)
        *reg = reg_decode(tile->spec, address_offset(address));
    return tile;
}

struct tile_state *mmio_use_tile(struct machine *machine, uint32_t address)
{
    struct tile at = address_tile(address);
    return is_on_an_npu(machine, at) ? machine_tile(machine, at) : NULL;
}

static struct channel *channel_of(struct machine *machine, struct tile_state *tile, struct reg reg)
{
    return machine_channel(machine, tile, reg.direction, reg.index);
}

/* NULL unless it is one of the switch's. */
static uint32_t *switch_register(struct switch_state *state, struct reg reg)
{
    switch (reg.kind) {
    case REG_MASTER:
        return &state->masters[reg.index];
    case REG_SLAVE:
        return &state->slaves[reg.index];
    case REG_SLOT:
        return &state->slots[reg.index][reg.word];
    case REG_MUX:
    case REG_DEMUX:
        return &state->mux[reg.kind == REG_MUX ? MM2S : S2MM];
    default:
        return NULL;
    }
}

static void announce(struct machine *machine, const struct actor *writer,
                     const struct tile_state *tile, struct reg reg, uint32_t value)
{
    NOTIFY(machine, NOTICE_WRITE, .actor = writer, .write = {tile, reg, value});
}

/* Only the first word that changes the BD is announced. The mask is that of the last word. */
static void write_bd(struct machine *machine, struct actor *writer, struct tile_state *tile,
                     struct reg reg, struct stores stores)
{
    bool announced = false;
    for (uint32_t i = 0; i < stores.count; i++, reg.word++) {
        uint32_t *word = &tile->bds[reg.index][reg.word];
        uint32_t mask = i + 1 == stores.count ? stores.mask : UINT32_MAX;
        uint32_t value = (*word & ~mask) | (stores.words[i] & mask);
        if (!announced && bd_is_changed_by(tile->spec, tile->bds[reg.index], reg.word, value)) {
            announce(machine, writer, tile, reg, value);
            announced = true;
        }
        EMIT(machine, EV_BD_WRITE, writer, .tile = tile->at, .bd = (uint8_t)reg.index,
             .index = (uint16_t)reg.word, .value = value, .old = *word,
             .origin = machine->write_origin);
        *word = value;
    }
    uint64_t bit = UINT64_C(1) << reg.index;
    tile->bds_written |= bit;
    tile->bds_from_config = (tile->bds_from_config & ~bit) | (machine->configuring ? bit : 0);
    tile->bd_origins[reg.index] = machine->write_origin;
    descriptor_forget(tile, reg.index);
}

static void write_memory(struct machine *machine, struct actor *writer, struct tile_state *tile,
                         uint32_t address, const uint32_t *words, uint32_t count)
{
    memory_write(tile_memory_to(&machine->memories, tile->at, address + 4 * count), address, words,
                 count * sizeof *words);
    if (!machine->configuring)
        note_novelty(&machine->seen.novelty);
    for (uint32_t i = 0; i < count; i++)
        EMIT(machine, EV_MEMORY_WRITE, writer, .tile = tile->at, .value = address + 4 * i,
             .origin = machine->write_origin);
    /* Without data, it is decoding a BD that marks what it will overwrite as unknown. */
    if (!machine->with_data && !machine->configuring)
        for (unsigned bd = 0; bd < tile->spec->bds; bd++)
            descriptor_forget(tile, bd);
}

static void write_switch(struct machine *machine, struct tile_state *tile, struct reg reg,
                         uint32_t value)
{
    uint32_t *target = switch_register(routes_switch(machine, tile), reg);
    machine->routes_stale |= *target != value;
    bool is_port = reg.kind == REG_MASTER || reg.kind == REG_SLAVE;
    if (*target != value && is_port && (*target & tile->spec->port_enable) && !machine->configuring)
        INTERFERES(machine, INTERFERENCE_ROUTE_CHANGE);
    *target = value;
}

static void refuse_write(struct machine *machine, uint32_t address, enum unmodelled_kind why)
{
    UNMODELLED(machine, why, machine->write_origin, .value = address);
}

void mmio_write(struct machine *machine, struct actor *writer, uint32_t address, uint32_t value)
{
    struct tile_state *tile = mmio_use_tile(machine, address);
    if (!tile || tile->at.col >= machine->program->device->columns) {
        refuse_write(machine, address, UNMODELLED_WRITE_OUTSIDE);
        return;
    }
    struct reg reg = reg_decode(tile->spec, address_offset(address));
    switch (reg.kind) {
    case REG_BD:
        write_bd(machine, writer, tile, reg, (struct stores){&value, 1, UINT32_MAX});
        break;
    case REG_QUEUE:
        announce(machine, writer, tile, reg, value);
        channel_push(machine, writer, channel_of(machine, tile, reg), value);
        break;
    case REG_CONTROL:
        announce(machine, writer, tile, reg, value);
        channel_control(machine, writer, channel_of(machine, tile, reg), value);
        break;
    case REG_CORE_CONTROL:
        announce(machine, writer, tile, reg, value);
        processor_control(machine, writer, processor_at(machine, tile), value);
        break;
    case REG_STATUS:
        channel_of(machine, tile, reg)->overflowed &=
            !(value & tile->spec->status_flags[FLAG_OVERFLOW]);
        break;
    case REG_PAD_VALUE:
        if (machine->program->device->generation->quirks.has_pad_value)
            channel_of(machine, tile, reg)->pad_value = value;
        break;
    case REG_LOCK:
        lock_set(machine, writer, &tile->locks[reg.index],
                 (int32_t)field_get(tile->spec->lock_value, value));
        break;
    case REG_DATA_MEMORY:
        write_memory(machine, writer, tile, reg.index * 4, &value, 1);
        break;
    case REG_MASTER:
    case REG_SLAVE:
    case REG_SLOT:
    case REG_MUX:
    case REG_DEMUX:
        write_switch(machine, tile, reg, value);
        break;
    case REG_PROGRAM_MEMORY:
        /* Machine code is run only where the sequence loads no other program. */
        if (!machine->configuring && tile->processor && tile->processor->core &&
            !(tile->processor->core->ops->is_machine_code && writer->kind == ACTOR_CONTROLLER))
            refuse_write(machine, address & ~0x3FFFU, UNMODELLED_WRITE_PROGRAM);
        break;
    case REG_MERGE:
        if (reg.word == 2 && (value & tile->spec->merge_enable))
            refuse_write(machine, address, UNMODELLED_WRITE_MERGE);
        break;
    case REG_TILE_CONTROL:
    case REG_COLUMN_RESET:
        if (value && !machine->configuring)
            refuse_write(machine, address, UNMODELLED_WRITE_ISOLATES);
        break;
    case REG_UNKNOWN:
    case REG_LOCK_REQUEST:
        refuse_write(machine, address, UNMODELLED_WRITE_UNKNOWN);
        break;
    default: /* read-only, or it only observes */
        break;
    }
}

static bool read_memory(const struct machine *machine, struct tile at, uint32_t address,
                        uint32_t *value)
{
    const struct memory *memory = &machine->memories.of[tile_index(at)];
    if (address + sizeof *value > memory->size)
        return false;
    memcpy(value, memory->bytes + address, sizeof *value);
    return memory_known(memory, address, sizeof *value);
}

static bool is_of_channel(struct reg reg)
{
    return reg.kind == REG_CONTROL || reg.kind == REG_STATUS || reg.kind == REG_WRITE_COUNT ||
           reg.kind == REG_COUNT_POP || reg.kind == REG_PAD_VALUE;
}

static uint32_t read_channel(const struct channel *channel, struct reg reg)
{
    bool moving = channel->actor.phase == PHASE_MOVE && !channel->awaits_header;
    switch (reg.kind) {
    case REG_CONTROL:
        return channel->control;
    case REG_STATUS:
        return channel_status(channel);
    case REG_WRITE_COUNT:
        return moving ? (uint32_t)(channel->transfer->length - channel->actor.left) : 0;
    case REG_COUNT_POP:
        return channel->counts.count ? channel->counts.items[0] : 0;
    default:
        return channel->pad_value;
    }
}

static bool read_core(const struct tile_state *tile, struct reg reg, uint32_t *value)
{
    const struct processor *processor = tile->processor;
    bool is_done = reg.kind == REG_CORE_STATUS && processor->actor.phase == PHASE_STOPPED;
    *value = (processor->enabled ? tile->spec->core_enable : 0) |
             (processor->in_reset ? tile->spec->core_reset : 0) |
             (is_done ? tile->spec->core_done : 0);
    return reg.kind == REG_CORE_CONTROL || processor->core || !processor->enabled;
}

/* A channel, core or switch that has not been used yet reads as zeros. */
bool mmio_read(const struct machine *machine, uint32_t address, uint32_t *value)
{
    static const struct switch_state unused_switch;
    struct reg reg;
    const struct tile_state *tile = mmio_decode(machine, address, &reg);
    *value = 0;
    if (!tile)
        return false;
    if (is_of_channel(reg)) {
        *value = tile_channel(tile, reg) ? read_channel(tile_channel(tile, reg), reg) : 0;
        return true;
    }
    switch (reg.kind) {
    case REG_BD:
        *value = tile->bds[reg.index][reg.word];
        return true;
    case REG_LOCK:
        *value = field_put(tile->spec->lock_value, (uint32_t)tile->locks[reg.index].value);
        return !tile->locks[reg.index].open;
    case REG_DATA_MEMORY:
        return read_memory(machine, tile->at, reg.index * 4, value);
    case REG_CORE_CONTROL:
    case REG_CORE_STATUS:
        return !tile->processor || read_core(tile, reg, value);
    default: {
        const uint32_t *source = switch_register(
            tile->switch_state ? tile->switch_state : (struct switch_state *)&unused_switch, reg);
        *value = source ? *source : 0;
        return source != NULL;
    }
    }
}

void mmio_prepare_poll(struct machine *machine, uint32_t address)
{
    struct tile_state *tile = mmio_use_tile(machine, address);
    struct reg reg;
    if (mmio_decode(machine, address, &reg) && is_of_channel(reg))
        channel_of(machine, tile, reg);
}

static void mask_write(struct machine *machine, uint32_t address, uint32_t value, uint32_t mask)
{
    uint32_t old;
    bool known = mmio_read(machine, address, &old);
    mmio_write(machine, &machine->controller.actor, address, (old & ~mask) | (value & mask));
    struct reg reg;
    const struct tile_state *tile = known ? NULL : mmio_decode(machine, address, &reg);
    if (tile && reg.kind == REG_DATA_MEMORY)
        memory_mark(tile_memory(&machine->memories, tile->at), (uint64_t)reg.index * 4, 4, false);
}

bool mmio_is_in_one_memory(const struct machine *machine, uint32_t address, uint32_t words)
{
    struct reg first, last;
    const struct tile_state *tile = mmio_decode(machine, address, &first);
    return tile && (first.kind == REG_DATA_MEMORY || first.kind == REG_PROGRAM_MEMORY) &&
           mmio_decode(machine, address + 4 * (words - 1), &last) == tile &&
           last.kind == first.kind && last.index - first.index == words - 1;
}

/* Nearly every block is one BD, or lies in one memory, and needs decoding only once. False if this
 * one does not. */
static bool store_at_once(struct machine *machine, uint32_t address, struct stores stores)
{
    struct actor *writer = &machine->controller.actor;
    struct tile_state *tile = mmio_use_tile(machine, address);
    struct reg reg;
    if (!mmio_decode(machine, address, &reg) || tile->at.col >= machine->program->device->columns)
        return false;
    if (reg.kind == REG_BD && stores.count <= tile->spec->bd_words - reg.word) {
        write_bd(machine, writer, tile, reg, stores);
        return true;
    }
    if (stores.mask != UINT32_MAX || !mmio_is_in_one_memory(machine, address, stores.count))
        return false;
    if (reg.kind == REG_DATA_MEMORY)
        write_memory(machine, writer, tile, reg.index * 4, stores.words, stores.count);
    else /* a program's words are not kept */
        mmio_write(machine, writer, address, stores.words[0]);
    return true;
}

void mmio_store(struct machine *machine, uint32_t address, struct stores stores)
{
    if (stores.count > 1 && store_at_once(machine, address, stores))
        return;
    for (uint32_t i = 0; i < stores.count; i++)
        if (i + 1 == stores.count && stores.mask != UINT32_MAX)
            mask_write(machine, address + 4 * i, stores.words[i], stores.mask);
        else
            mmio_write(machine, &machine->controller.actor, address + 4 * i, stores.words[i]);
}
