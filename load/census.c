#include "load/census.h"

#include "model/bd.h"
#include "model/ports.h"

enum { SHIM_BDS = 16, TILE_BYTES = 1 << 20 };

struct shim_bd {
    uint32_t words[BD_WORDS];
    bool written;
    const struct insn *patch;
};

struct walk {
    struct census *census;
    const struct insn *insn;
    struct shim_bd bds[NPU_MAX_COLUMNS][SHIM_BDS];
    uint32_t masters[TILE_LIMIT]; /* a bit for each that is enabled */
};

static void note_stray(struct walk *walk, const char *why)
{
    if (!walk->census->stray) {
        walk->census->stray = walk->insn;
        walk->census->why_stray = why;
    }
}

static bool note_tile(struct walk *walk, unsigned column, unsigned row)
{
    if (column >= NPU_MAX_COLUMNS || row >= NPU_ROWS) {
        note_stray(walk, "names a tile that no NPU has");
        return false;
    }
    if (column >= walk->census->columns) {
        walk->census->columns = column + 1;
        walk->census->widest = walk->insn;
    }
    return true;
}

static void note_shim_push(struct walk *walk, unsigned column, struct reg queue, uint32_t value)
{
    struct census *census = walk->census;
    const struct insn **first =
        &census->first_push[shim_channel_index(column, queue.direction, queue.index)];
    *first = *first ? *first : walk->insn;
    census->shim_pushes++;
    uint32_t seen = 0;
    for (uint32_t id = field_get(QUEUE_BD(TILE_SHIM), value); !(seen >> id & 1);) {
        const struct shim_bd *bd = &walk->bds[column][id];
        uint64_t bytes = 4 * (uint64_t)bd_get(TILE_SHIM, bd->words, BD_LENGTH);
        seen |= 1U << id;
        census->unwritten_pushes += !bd->written;
        census->shim_bytes[queue.direction] += bytes * (field_get(QUEUE_REPEAT, value) + 1);
        if (bd->patch && queue.direction == MM2S) {
            uint64_t *end = &census->sent_end[bd->patch->patch.arg];
            uint64_t moves = MIN(bd_get(TILE_SHIM, bd->words, BD_ITERATION_WRAP),
                                 field_get(QUEUE_REPEAT, value));
            uint64_t step = 4 * (bd_get(TILE_SHIM, bd->words, BD_ITERATION_STEP) + UINT64_C(1));
            *end = MAX(*end, bd->patch->patch.offset + moves * step + bytes);
        }
        if (bd_get(TILE_SHIM, bd->words, BD_USE_NEXT))
            id = bd_get(TILE_SHIM, bd->words, BD_NEXT);
    }
}

static void note_mux(struct walk *walk, unsigned column, enum direction direction, uint32_t value)
{
    for (unsigned channel = 0; channel < tile_specs[TILE_SHIM].channels; channel++)
        if (mux_joins_channel(value, direction, channel))
            walk->census->joined |= 1U << shim_channel_index(column, direction, channel);
}

/* Takes as many of the words as fall in this BD, and returns how many that is. */
static uint32_t note_bd(struct walk *walk, struct tile tile, struct reg reg, const uint32_t *words,
                        uint32_t count, uint32_t mask)
{
    count = MIN(count, tile_specs[npu_tile_kind(tile.row)].bd_words - reg.word);
    walk->census->bd_writes++;
    if (tile.row == 0) {
        struct shim_bd *bd = &walk->bds[tile.col][reg.index];
        walk->census->shim_bd_writes++;
        bd->written = true;
        for (uint32_t i = 0; i < count; i++)
            bd->words[reg.word + i] = (bd->words[reg.word + i] & ~mask) | (words[i] & mask);
    }
    return count;
}

static void note_register(struct walk *walk, struct tile tile, struct reg reg, uint32_t value,
                          uint32_t mask)
{
    if (reg.kind == REG_QUEUE) {
        walk->census->pushes++;
        if (tile.row == 0)
            note_shim_push(walk, tile.col, reg, value & mask);
    } else if (reg.kind == REG_MUX || reg.kind == REG_DEMUX) {
        note_mux(walk, tile.col, reg.kind == REG_MUX ? MM2S : S2MM, value & mask);
    } else if (reg.kind == REG_MASTER && mask & PORT_ENABLE) {
        uint32_t *masters = &walk->masters[tile_index(tile)];
        *masters = (*masters & ~(1U << reg.index)) | field_get(PORT_ENABLE, value) << reg.index;
    } else if (reg.kind == REG_CORE_CONTROL && mask & CORE_ENABLE) {
        uint64_t bit = UINT64_C(1) << tile_index(tile);
        walk->census->cores =
            value & CORE_ENABLE ? walk->census->cores | bit : walk->census->cores & ~bit;
    }
}

static void note_stores(struct walk *walk, struct stores stores)
{
    struct tile tile = address_tile(walk->insn->address);
    uint32_t offset = address_offset(walk->insn->address);
    if (!note_tile(walk, tile.col, tile.row))
        return;
    if (stores.count > (TILE_BYTES - offset + 3) / 4) {
        note_stray(walk, "runs past the end of its tile");
        return;
    }
    walk->census->columns_written |= 1U << tile.col;
    for (uint32_t i = 0; i < stores.count;) {
        struct reg reg = reg_decode(npu_tile_kind(tile.row), offset + 4 * i);
        if (reg.kind == REG_BD) {
            i += note_bd(walk, tile, reg, stores.words + i, stores.count - i, stores.mask);
        } else if (reg.kind == REG_DATA_MEMORY) {
            i += tile_specs[npu_tile_kind(tile.row)].memory_bytes / 4 - reg.index;
        } else {
            note_register(walk, tile, reg, stores.words[i++], stores.mask);
        }
    }
}

static void note_patch(struct walk *walk)
{
    const struct insn *insn = walk->insn;
    struct tile tile = address_tile(insn->address);
    if (insn->patch.arg >= MAX_HOST_BUFFERS) {
        note_stray(walk, "names a host buffer past the limit of 256");
        return;
    }
    walk->census->buffers = MAX(walk->census->buffers, insn->patch.arg + 1);
    if (!note_tile(walk, tile.col, tile.row) || tile.row != 0)
        return;
    struct reg reg = reg_decode(TILE_SHIM, address_offset(insn->address));
    if (reg.kind == REG_BD)
        walk->bds[tile.col][reg.index].patch = insn;
}

static void note_sync(struct walk *walk)
{
    const struct insn *insn = walk->insn;
    struct tile first = insn->sync.first;
    if (note_tile(walk, first.col + MAX(insn->sync.columns, 1U) - 1,
                  first.row + MAX(insn->sync.rows, 1U) - 1) &&
        (insn->sync.direction > MM2S || insn->sync.channel >= MAX_CHANNELS))
        note_stray(walk, "names a channel that no tile has");
}

void census_take(struct census *census, const struct insn *insns, size_t count)
{
    *census = (struct census){0};
    struct walk walk = {.census = census};
    for (size_t i = 0; i < count; i++) {
        const struct insn *insn = walk.insn = &insns[i];
        census->ops[insn->op]++;
        if (insn->op <= OP_MASK_WRITE)
            note_stores(&walk, insn_stores(insn));
        else if (insn->op == OP_PATCH)
            note_patch(&walk);
        else if (insn->op == OP_SYNC)
            note_sync(&walk);
        else if (insn->op == OP_MASK_POLL || insn->op == OP_UPDATE)
            note_tile(&walk, address_tile(insn->address).col, address_tile(insn->address).row);
    }
    for (size_t i = 0; i < TILE_LIMIT; i++)
        census->masters_enabled += (unsigned)__builtin_popcount(walk.masters[i]);
    census->cores_enabled = (unsigned)__builtin_popcountll(census->cores);
}

const struct census *census_of(struct arena *arena, const struct insn_list *insns)
{
    struct census *census = ARENA_NEW(arena, struct census);
    census_take(census, insns->items, insns->count);
    return census;
}
