/* The instructions that write what only the host knows: buffer addresses and scratchpad values. */
#include "sim/engine/controller.h"

/* Writes the 48-bit address that a register and the low half of the next one hold. */
static void write_address(struct machine *machine, uint32_t address, uint64_t value)
{
    struct actor *writer = &machine->controller.actor;
    mmio_write(machine, writer, address, (uint32_t)value & ~3U);
    mmio_mask_write(machine, writer, address + 4, (uint32_t)(value >> 32), 0xFFFF);
}

void controller_patch(struct machine *machine, const struct insn *insn)
{
    struct reg reg;
    const struct tile_state *tile = mmio_decode(machine, insn->address, &reg);
    if (!tile || insn->patch.arg >= MAX_HOST_ARGS || insn->patch.offset >> HOST_ARG_SHIFT ||
        (reg.kind == REG_BD &&
         (tile->kind != TILE_SHIM || reg.word != bd_fields[BD_ADDRESS].at[TILE_SHIM].word))) {
        machine_gap(machine, insn->origin,
                    "this patch gives something other than a host address to a shim BD");
        return;
    }
    write_address(machine, insn->address,
                  (uint64_t)(insn->patch.arg + 1) << HOST_ARG_SHIFT | insn->patch.offset);
}

/* False if the update cannot be made without the host's value. */
static bool update_without_value(struct machine *machine, const struct insn *insn)
{
    struct reg reg;
    struct tile_state *tile = mmio_decode(machine, insn->address, &reg);
    if (tile && reg.kind == REG_DATA_MEMORY) {
        mmio_write(machine, &machine->controller.actor, insn->address, 0);
        memory_mark(tile_memory(&machine->memories, tile->at), (uint64_t)reg.index * 4, 4, false);
        return false;
    }
    if (tile && reg.kind == REG_BD && reg.word == bd_fields[BD_ADDRESS].at[tile->kind].word)
        machine_assume(machine, "scratchpad parameters that move an address are 0");
    else
        machine_gap(machine, insn->origin,
                    "this needs the host's value of scratchpad word %u; give it in [scratchpad]",
                    insn->update.index);
    return true;
}

void controller_update(struct machine *machine, const struct insn *insn)
{
    unsigned index = insn->update.index % SCRATCHPAD_WORDS;
    if (!(machine->options->scratchpad_given >> index & 1) && !update_without_value(machine, insn))
        return;
    uint64_t entry = machine->options->scratchpad[index], operand = insn->update.operand;
    uint64_t delta = insn->update.function == UPDATE_MULTIPLY ? entry * operand
                     : insn->update.function == UPDATE_ADD    ? entry + operand
                                                              : entry - operand;
    uint32_t low, high;
    mmio_read(machine, insn->address, &low);
    mmio_read(machine, insn->address + 4, &high);
    write_address(machine, insn->address, ((uint64_t)high << 32 | low) + delta);
}
