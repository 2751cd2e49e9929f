/* Configuration, instructions, control packets and cores all reach the registers through here. */
#include "sim/engine/engine.h"

#include <string.h>

struct tile_state *mmio_decode(struct machine *machine, uint32_t address, struct reg *reg)
{
    struct tile at = address_tile(address);
    if (at.col >= NPU_MAX_COLUMNS || at.row >= NPU_ROWS)
        return NULL;
    struct tile_state *tile = machine_tile(machine, at);
    *reg = reg_decode(tile->kind, address_offset(address));
    return tile;
}

static struct channel *channel_of(struct machine *machine, struct tile_state *tile, struct reg reg)
{
    return machine_channel(machine, tile, reg.direction, reg.index);
}

/* NULL unless it is one of the switch's. */
static uint32_t *switch_register(struct machine *machine, struct tile_state *tile, struct reg reg)
{
    switch (reg.kind) {
    case REG_MASTER:
        return &routes_switch(machine, tile)->masters[reg.index];
    case REG_SLAVE:
        return &routes_switch(machine, tile)->slaves[reg.index];
    case REG_SLOT:
        return &routes_switch(machine, tile)->slots[reg.index][reg.word];
    case REG_MUX:
    case REG_DEMUX:
        return &routes_switch(machine, tile)->mux[reg.kind == REG_MUX ? MM2S : S2MM];
    default:
        return NULL;
    }
}

static void write_bd(struct machine *machine, struct actor *writer, struct tile_state *tile,
                     struct reg reg, uint32_t value)
{
    uint32_t *word = &tile->bds[reg.index][reg.word];
    EMIT(machine, EV_BD_WRITE, writer, .tile = tile->at, .bd = (uint8_t)reg.index,
         .index = (uint16_t)reg.word, .value = value, .old = *word,
         .origin = machine->write_origin);
    *word = value;
    uint64_t bit = UINT64_C(1) << reg.index;
    tile->bds_written |= bit;
    tile->bds_from_config = (tile->bds_from_config & ~bit) | (machine->configuring ? bit : 0);
    tile->bd_origins[reg.index] = machine->write_origin;
    descriptor_forget(machine, tile, reg.index);
}

static void write_memory(struct machine *machine, struct actor *writer, struct tile_state *tile,
                         uint32_t address, uint32_t value)
{
    memory_write(tile_memory_to(&machine->memories, tile->at, address + 4), address, &value,
                 sizeof value);
    EMIT(machine, EV_MEMORY_WRITE, writer, .tile = tile->at, .value = address,
         .origin = machine->write_origin);
    /* Without data, it is decoding a BD that marks what it will overwrite as unknown. */
    if (!machine->with_data && !machine->configuring)
        for (unsigned bd = 0; bd < tile_specs[tile->kind].bds; bd++)
            descriptor_forget(machine, tile, bd);
}

static void write_switch(struct machine *machine, uint32_t *target, uint32_t value)
{
    machine->routes_stale |= *target != value;
    if (*target != value && (*target & PORT_ENABLE) && !machine->configuring)
        machine->irregular = "a route is changed while the array runs";
    *target = value;
}

static void warn_monitor(struct machine *machine, struct actor *writer, struct tile_state *tile,
                         struct reg reg, uint32_t value)
{
    if (!machine->monitor.before_write)
        return;
    const struct origin *origin = machine->write_origin;
    machine->monitor.before_write(machine->monitor.context, writer, tile, reg, value);
    machine->write_origin = origin;
}

static void refuse_write(struct machine *machine, uint32_t address, const char *why)
{
    struct tile at = address_tile(address);
    machine_gap(machine, machine->write_origin, "the write to offset 0x%05X of tile %u,%u %s",
                address_offset(address), at.col, at.row, why);
}

void mmio_write(struct machine *machine, struct actor *writer, uint32_t address, uint32_t value)
{
    struct reg reg;
    struct tile_state *tile = mmio_decode(machine, address, &reg);
    if (!tile || tile->at.col >= machine->program->device->columns) {
        refuse_write(machine, address, "is outside the device");
        return;
    }
    switch (reg.kind) {
    case REG_BD:
        warn_monitor(machine, writer, tile, reg, value);
        write_bd(machine, writer, tile, reg, value);
        break;
    case REG_QUEUE:
        warn_monitor(machine, writer, tile, reg, value);
        channel_push(machine, writer, channel_of(machine, tile, reg), value);
        break;
    case REG_CONTROL:
        warn_monitor(machine, writer, tile, reg, value);
        channel_control(machine, writer, channel_of(machine, tile, reg), value);
        break;
    case REG_CORE_CONTROL:
        warn_monitor(machine, writer, tile, reg, value);
        processor_control(machine, writer, processor_at(machine, tile), value);
        break;
    case REG_STATUS:
        channel_of(machine, tile, reg)->overflowed &= !(value & STATUS_OVERFLOW);
        break;
    case REG_PAD_VALUE:
        if (machine->program->device->arch == ARCH_AIE2P)
            channel_of(machine, tile, reg)->pad_value = value;
        break;
    case REG_LOCK:
        warn_monitor(machine, writer, tile, reg, value);
        lock_set(machine, writer, &tile->locks[reg.index], (int32_t)field_get(LOCK_VALUE, value));
        break;
    case REG_DATA_MEMORY:
        write_memory(machine, writer, tile, reg.index * 4, value);
        break;
    case REG_MASTER:
    case REG_SLAVE:
    case REG_SLOT:
    case REG_MUX:
    case REG_DEMUX:
        write_switch(machine, switch_register(machine, tile, reg), value);
        break;
    case REG_PROGRAM_MEMORY:
        if (!machine->configuring && tile->processor && tile->processor->core)
            refuse_write(machine, address & ~0x3FFFU, "replaces the core's program");
        break;
    case REG_MERGE:
        if (reg.word == 2 && (value & MERGE_ENABLE))
            refuse_write(machine, address, "turns on deterministic merging, which is not modelled");
        break;
    case REG_TILE_CONTROL:
    case REG_COLUMN_RESET:
        if (value && !machine->configuring)
            refuse_write(machine, address, "isolates or resets tiles, which is not modelled");
        break;
    case REG_UNKNOWN:
    case REG_LOCK_REQUEST:
        refuse_write(machine, address, "goes to a register that is not modelled");
        break;
    default: /* read-only, or it only observes */
        break;
    }
}

static bool read_memory(struct machine *machine, struct tile at, uint32_t address, uint32_t *value)
{
    const struct memory *memory = tile_memory_to(&machine->memories, at, address + 4);
    memcpy(value, memory->bytes + address, sizeof *value);
    return memory_known(memory, address, sizeof *value);
}

static bool read_core_status(const struct processor *processor, uint32_t *value)
{
    *value = processor->control | (processor->actor.phase == PHASE_STOPPED ? CORE_DONE : 0);
    return processor->core || !(processor->control & CORE_ENABLE);
}

static uint32_t words_written(const struct channel *channel)
{
    bool moving = channel->actor.phase == PHASE_MOVE && !channel->awaits_header;
    return moving ? (uint32_t)(channel->transfer->length - channel->actor.left) : 0;
}

bool mmio_read(struct machine *machine, uint32_t address, uint32_t *value)
{
    struct reg reg;
    struct tile_state *tile = mmio_decode(machine, address, &reg);
    *value = 0;
    switch (tile ? reg.kind : REG_UNKNOWN) {
    case REG_BD:
        *value = tile->bds[reg.index][reg.word];
        return true;
    case REG_CONTROL:
        *value = channel_of(machine, tile, reg)->control;
        return true;
    case REG_STATUS:
        *value = channel_status(channel_of(machine, tile, reg));
        return true;
    case REG_WRITE_COUNT:
        *value = words_written(channel_of(machine, tile, reg));
        return true;
    case REG_COUNT_POP: {
        const struct channel *channel = channel_of(machine, tile, reg);
        *value = channel->counts.count ? channel->counts.items[0] : 0;
        return true;
    }
    case REG_PAD_VALUE:
        *value = channel_of(machine, tile, reg)->pad_value;
        return true;
    case REG_LOCK:
        *value = (uint32_t)tile->locks[reg.index].value;
        return !tile->locks[reg.index].open;
    case REG_DATA_MEMORY:
        return read_memory(machine, tile->at, reg.index * 4, value);
    case REG_CORE_CONTROL:
        *value = processor_at(machine, tile)->control;
        return true;
    case REG_CORE_STATUS:
        return read_core_status(processor_at(machine, tile), value);
    case REG_UNKNOWN:
        return false;
    default: {
        const uint32_t *source = switch_register(machine, tile, reg);
        *value = source ? *source : 0;
        return source != NULL;
    }
    }
}

void mmio_mask_write(struct machine *machine, struct actor *writer, uint32_t address,
                     uint32_t value, uint32_t mask)
{
    uint32_t old;
    bool known = mmio_read(machine, address, &old);
    mmio_write(machine, writer, address, (old & ~mask) | (value & mask));
    struct reg reg;
    struct tile_state *tile = known ? NULL : mmio_decode(machine, address, &reg);
    if (tile && reg.kind == REG_DATA_MEMORY && mask != UINT32_MAX)
        memory_mark(tile_memory(&machine->memories, tile->at), (uint64_t)reg.index * 4, 4, false);
}

/* Nearly every block write is one BD, which needs decoding only once. */
static void write_block(struct machine *machine, struct actor *writer, const struct insn *insn)
{
    struct reg reg;
    struct tile_state *tile = mmio_decode(machine, insn->address, &reg);
    bool within_bd = tile && reg.kind == REG_BD &&
                     tile->at.col < machine->program->device->columns &&
                     insn->block.count <= tile_specs[tile->kind].bd_words - reg.word;
    for (uint32_t i = 0; i < insn->block.count; i++) {
        if (!within_bd) {
            mmio_write(machine, writer, insn->address + 4 * i, insn->block.words[i]);
            continue;
        }
        warn_monitor(machine, writer, tile, reg, insn->block.words[i]);
        write_bd(machine, writer, tile, reg, insn->block.words[i]);
        reg.word++;
    }
}

void mmio_apply(struct machine *machine, const struct insn *insn)
{
    struct actor *writer = &machine->controller.actor;
    if (insn->op == OP_WRITE)
        mmio_write(machine, writer, insn->address, insn->value);
    else if (insn->op == OP_MASK_WRITE)
        mmio_mask_write(machine, writer, insn->address, insn->value, insn->mask);
    else
        write_block(machine, writer, insn);
}
