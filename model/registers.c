#include "model/registers.h"

#include <assert.h>

struct reg reg_decode(const struct tile_spec *tile, uint32_t offset)
{
    for (const struct reg_block *block = tile->registers; block->count && offset % 4 == 0;
         block++) {
        uint32_t within = offset - block->base;
        if (within >= block->count * block->stride)
            continue;
        uint32_t word = (within & (block->stride - 1)) / 4;
        if (word < block->words)
            return (struct reg){block->kind, block->direction,
                                within >> __builtin_ctz(block->stride), word};
    }
    return (struct reg){.kind = REG_UNKNOWN};
}

uint32_t reg_offset(const struct tile_spec *tile, struct reg reg)
{
    const struct reg_block *block = tile->registers;
    while (block->count && (block->kind != reg.kind || block->direction != reg.direction))
        block++;
    assert(block->count);
    return block->base + reg.index * block->stride + reg.word * 4;
}

const char *reg_kind_name(enum reg_kind kind)
{
    static const char *const names[REG_KINDS] = {
        [REG_UNKNOWN] = "register",
        [REG_DATA_MEMORY] = "memory",
        [REG_PROGRAM_MEMORY] = "program",
        [REG_BD] = "bd",
        [REG_CONTROL] = "control",
        [REG_QUEUE] = "queue",
        [REG_STATUS] = "status",
        [REG_WRITE_COUNT] = "write-count",
        [REG_COUNT_POP] = "count-pop",
        [REG_PAD_VALUE] = "pad-value",
        [REG_LOCK] = "lock",
        [REG_LOCK_REQUEST] = "lock-request",
        [REG_LOCK_FLAGS] = "lock-flags",
        [REG_MASTER] = "master",
        [REG_SLAVE] = "slave",
        [REG_SLOT] = "slot",
        [REG_MERGE] = "merge",
        [REG_MUX] = "mux",
        [REG_DEMUX] = "demux",
        [REG_CORE_CONTROL] = "core-control",
        [REG_CORE_STATUS] = "core-status",
        [REG_TILE_CONTROL] = "tile-control",
        [REG_COLUMN_RESET] = "column-reset",
        [REG_MONITOR] = "monitor",
        [REG_PROCESSOR_BUS] = "processor-bus",
        [REG_CASCADE_CONTROL] = "cascade-control",
    };
    return names[kind];
}
