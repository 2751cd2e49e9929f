/* Offsets are from AMD's aie-rt headers; AIE2 and AIE2P agree except where noted. */
#include "model/registers.h"

#include <assert.h>

/* `count` instances, `stride` bytes apart, of `words` registers each. */
struct reg_block {
    enum reg_kind kind;
    enum direction direction;
    uint32_t base, count, stride, words;
};

#define ONE(kind, base)           \
    {                             \
        kind, S2MM, base, 1, 4, 1 \
    }
#define RANGE(kind, base, end)                       \
    {                                                \
        kind, S2MM, base, ((end) - (base)) / 4, 4, 1 \
    }
#define CHANNELS(direction, count, control, status)         \
    {REG_CONTROL, direction, control, count, 8, 1},         \
        {REG_QUEUE, direction, (control) + 4, count, 8, 1}, \
    {                                                       \
        REG_STATUS, direction, status, count, 4, 1          \
    }
#define SWITCH(base, masters, slaves)                                                         \
    {REG_MASTER, S2MM, base, masters, 4, 1}, {REG_SLAVE, S2MM, (base) + 0x100, slaves, 4, 1}, \
        {REG_SLOT, S2MM, (base) + 0x200, slaves, 16, 4},                                      \
        {REG_MERGE, S2MM, (base) + 0x800, 2, 16, 3},                                          \
        RANGE(REG_MONITOR, (base) + 0xF00, (base) + 0xF40)

static const struct reg_block shim_blocks[] = {
    {REG_BD, S2MM, 0x1D000, 16, 32, 8},
    CHANNELS(S2MM, 2, 0x1D200, 0x1D220),
    CHANNELS(MM2S, 2, 0x1D210, 0x1D228),
    {REG_WRITE_COUNT, S2MM, 0x1D230, 2, 4, 1},
    {REG_COUNT_POP, S2MM, 0x1D238, 2, 4, 1},
    {REG_LOCK, S2MM, 0x14000, 16, 16, 1},
    RANGE(REG_LOCK_FLAGS, 0x14100, 0x14130),
    {REG_LOCK_REQUEST, S2MM, 0x40000, 16, 0x400, 256},
    ONE(REG_MUX, 0x1F000),
    ONE(REG_DEMUX, 0x1F004),
    SWITCH(0x3F000, 22, 23),
    ONE(REG_TILE_CONTROL, 0x36030),
    ONE(REG_TILE_CONTROL, 0xFFF40), /* AIE2P */
    ONE(REG_COLUMN_RESET, 0xFFF28),
    RANGE(REG_MONITOR, 0x15000, 0x15020),
    RANGE(REG_MONITOR, 0x33000, 0x33010), /* widths of ports to the PL, which an NPU lacks */
    RANGE(REG_MONITOR, 0x31000, 0x31100),
    RANGE(REG_MONITOR, 0x34000, 0x35100),
    {0},
};

static const struct reg_block mem_blocks[] = {
    {REG_BD, S2MM, 0xA0000, 48, 32, 8},
    CHANNELS(S2MM, 6, 0xA0600, 0xA0660),
    CHANNELS(MM2S, 6, 0xA0630, 0xA0680),
    {REG_WRITE_COUNT, S2MM, 0xA06B0, 6, 4, 1},
    {REG_COUNT_POP, S2MM, 0xA06C8, 6, 4, 1},
    {REG_PAD_VALUE, MM2S, 0xA06E0, 6, 4, 1}, /* AIE2P */
    {REG_LOCK, S2MM, 0xC0000, 64, 16, 1},
    RANGE(REG_LOCK_FLAGS, 0xC0400, 0xC0430),
    {REG_LOCK_REQUEST, S2MM, 0xD0000, 64, 0x400, 256},
    RANGE(REG_DATA_MEMORY, 0, 0x80000),
    SWITCH(0xB0000, 17, 18),
    ONE(REG_TILE_CONTROL, 0x96030),
    ONE(REG_TILE_CONTROL, 0xFFF20), /* AIE2P */
    RANGE(REG_MONITOR, 0x91000, 0x91100),
    RANGE(REG_MONITOR, 0x94000, 0x94600),
    ONE(REG_MONITOR, 0xA06A0),
    {0},
};

static const struct reg_block core_blocks[] = {
    {REG_BD, S2MM, 0x1D000, 16, 32, 6},
    CHANNELS(S2MM, 2, 0x1DE00, 0x1DF00),
    CHANNELS(MM2S, 2, 0x1DE10, 0x1DF10),
    {REG_WRITE_COUNT, S2MM, 0x1DF18, 2, 4, 1},
    {REG_COUNT_POP, S2MM, 0x1DF20, 2, 4, 1},
    {REG_LOCK, S2MM, 0x1F000, 16, 16, 1},
    RANGE(REG_LOCK_FLAGS, 0x1F100, 0x1F130),
    {REG_LOCK_REQUEST, S2MM, 0x40000, 16, 0x400, 256},
    RANGE(REG_DATA_MEMORY, 0, 0x10000),
    RANGE(REG_PROGRAM_MEMORY, 0x20000, 0x24000),
    ONE(REG_CORE_CONTROL, 0x32000),
    ONE(REG_CORE_STATUS, 0x32004),
    ONE(REG_MONITOR, 0x32038), /* lets the core reach its tile's registers */
    SWITCH(0x3F000, 23, 25),
    ONE(REG_TILE_CONTROL, 0x36030),
    ONE(REG_TILE_CONTROL, 0x60020), /* AIE2P */
    RANGE(REG_MONITOR, 0x11000, 0x11100),
    RANGE(REG_MONITOR, 0x14000, 0x14600),
    RANGE(REG_MONITOR, 0x31500, 0x31600),
    RANGE(REG_MONITOR, 0x32034, 0x32038), /* which error halts the core */
    ONE(REG_MONITOR, 0x36060), /* cascade directions; an image lists the links of known cores */
    RANGE(REG_MONITOR, 0x34000, 0x34600),
    {0},
};

static const struct reg_block *const blocks[TILE_KINDS] = {shim_blocks, mem_blocks, core_blocks};

struct reg reg_decode(enum tile_kind tile, uint32_t offset)
{
    for (const struct reg_block *block = blocks[tile]; block->count && offset % 4 == 0; block++) {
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

uint32_t reg_offset(enum tile_kind tile, struct reg reg)
{
    const struct reg_block *block = blocks[tile];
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
    };
    return names[kind];
}
