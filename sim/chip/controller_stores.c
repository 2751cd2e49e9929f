/* What instructions write, also where only the host knows it: addresses and scratchpad values. */
#include "sim/chip/controller.h"

/* An address has 48 bits: a register, and the low half of the next. */
static struct stores address_stores(uint64_t address, uint32_t words[2])
{
    words[0] = (uint32_t)address & ~3U;
    words[1] = (uint32_t)(address >> 32);
    return (struct stores){words, 2, 0xFFFF};
}

static bool is_address_word(const struct tile_state *tile, struct reg reg)
{
    return reg.kind == REG_BD && reg.word == tile->spec->bd[BD_ADDRESS].word;
}

static struct stores patch_stores(const struct machine *machine, const struct insn *insn,
                                  uint32_t words[2])
{
    struct reg reg;
    const struct tile_state *tile = mmio_decode(machine, insn->address, &reg);
    if (!tile || insn->patch.arg >= MAX_HOST_BUFFERS || insn->patch.offset >> HOST_BUFFER_SHIFT ||
        (reg.kind == REG_BD && (tile->kind != TILE_SHIM || !is_address_word(tile, reg))))
        return (struct stores){0};
    return address_stores(host_address(insn->patch.arg, insn->patch.offset), words);
}

static const struct scratchpad *scratchpad_of(const struct machine *machine)
{
    static const struct scratchpad none;
    const struct scratchpad *all = machine->options->scratchpads;
    return all ? &all[machine->controller.dispatch % program_dispatch_count(machine->program)]
               : &none;
}

static struct stores update_stores(const struct machine *machine, const struct insn *insn,
                                   uint32_t words[2])
{
    /* A word has a sign, so that an offset can move an address back. */
    int64_t word = (int32_t)scratchpad_of(machine)->words[insn->update.index % SCRATCHPAD_WORDS];
    uint64_t entry = (uint64_t)word, operand = insn->update.operand;
    uint64_t delta = insn->update.function == UPDATE_MULTIPLY ? entry * operand
                     : insn->update.function == UPDATE_ADD    ? entry + operand
                                                              : entry - operand;
    uint32_t low, high;
    mmio_read(machine, insn->address, &low);
    mmio_read(machine, insn->address + 4, &high);
    return address_stores(((uint64_t)high << 32 | low) + delta, words);
}

struct stores controller_stores(const struct machine *machine, uint32_t scratch[2])
{
    const struct insn *insn = controller_insn(machine);
    return insn->op == OP_PATCH    ? patch_stores(machine, insn, scratch)
           : insn->op == OP_UPDATE ? update_stores(machine, insn, scratch)
                                   : insn_stores(insn);
}

/* False if the update cannot be made without the host's value. */
static bool update_without_value(struct machine *machine, const struct insn *insn)
{
    struct reg reg;
    const struct tile_state *tile = mmio_decode(machine, insn->address, &reg);
    if (tile && reg.kind == REG_DATA_MEMORY) {
        mmio_write(machine, &machine->controller.actor, insn->address, 0);
        memory_mark(tile_memory(&machine->memories, tile->at), (uint64_t)reg.index * 4, 4, false);
        return false;
    }
    if (tile && is_address_word(tile, reg))
        ASSUME(machine, ASSUME_ADDRESS_PARAMETERS_ZERO);
    else
        UNMODELLED(machine, UNMODELLED_PARAMETER, insn->origin, .value = insn->update.index);
    return true;
}

void controller_store(struct machine *machine, const struct insn *insn)
{
    if (insn->op == OP_UPDATE &&
        !(scratchpad_of(machine)->given >> insn->update.index % SCRATCHPAD_WORDS & 1) &&
        !update_without_value(machine, insn))
        return;
    uint32_t scratch[2];
    struct stores stores = controller_stores(machine, scratch);
    if (insn->op == OP_PATCH && !stores.count)
        UNMODELLED(machine, UNMODELLED_PATCH, .origin = insn->origin);
    mmio_store(machine, insn->address, stores);
}
