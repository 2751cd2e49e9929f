#include "load/summary.h"

#include "model/bd.h"
#include "model/ports.h"

enum { TILE_BYTES = 1 << 20 };

struct shim_bd {
    uint32_t words[BD_WORDS];
    bool written;
    const struct insn *patch;
};

struct summary_walk {
    struct insn_summary *summary;
    const struct device *device;
    const struct tile_spec *shim;
    const struct insn *insn;
    struct shim_bd bds[NPU_MAX_COLUMNS][MAX_SHIM_BDS];
    uint32_t masters[TILE_LIMIT]; /* a bit for each that is enabled */
};

static void note_impossible(struct summary_walk *walk, const char *why)
{
    if (!walk->summary->impossible) {
        walk->summary->impossible = walk->insn;
        walk->summary->why_impossible = why;
    }
}

static bool note_tile(struct summary_walk *walk, unsigned column, unsigned row)
{
    if (column >= NPU_MAX_COLUMNS || row >= walk->device->rows) {
        note_impossible(walk, "names a tile that no NPU has");
        return false;
    }
    if (column >= walk->summary->columns) {
        walk->summary->columns = column + 1;
        walk->summary->widest = walk->insn;
    }
    return true;
}

static void note_shim_push(struct summary_walk *walk, unsigned column, struct reg queue,
                           uint32_t value)
{
    struct insn_summary *summary = walk->summary;
    const struct insn **first =
        &summary->first_push[shim_channel_index(column, queue.direction, queue.index)];
    *first = *first ? *first : walk->insn;
    summary->shim_pushes++;
    struct bd_chain chain = bd_chain_from(walk->shim, field_get(walk->shim->queue_bd, value));
    while (bd_chain_goes_on(&chain)) {
        const struct shim_bd *bd = &walk->bds[column][chain.next];
        uint64_t bytes = 4 * (uint64_t)bd_get(walk->shim, bd->words, BD_LENGTH);
        summary->unwritten_pushes += !bd->written;
        summary->shim_bytes[queue.direction] +=
            bytes * (field_get(walk->shim->queue_repeat, value) + 1);
        if (bd->patch && queue.direction == MM2S) {
            uint64_t *end = &summary->sent_end[bd->patch->patch.arg];
            uint64_t moves = MIN(bd_get(walk->shim, bd->words, BD_ITERATION_WRAP),
                                 field_get(walk->shim->queue_repeat, value));
            uint64_t step = 4 * (bd_get(walk->shim, bd->words, BD_ITERATION_STEP) + UINT64_C(1));
            *end = MAX(*end, bd->patch->patch.offset + moves * step + bytes);
        }
        bd_chain_step(&chain, bd->words);
    }
}

static void note_mux(struct summary_walk *walk, unsigned column, enum direction direction,
                     uint32_t value)
{
    for (unsigned channel = 0; channel < walk->shim->channels; channel++)
        if (mux_joins_channel(walk->shim, value, direction, channel))
            walk->summary->joined |= 1U << shim_channel_index(column, direction, channel);
}

/* Takes as many of the words as fall in this BD, and returns how many that is. */
static uint32_t note_bd(struct summary_walk *walk, struct tile tile, struct reg reg,
                        struct stores stores)
{
    walk->summary->bd_writes++;
    if (tile.row != 0)
        return MIN(stores.count, device_tile(walk->device, tile.row)->bd_words - reg.word);
    struct shim_bd *bd = &walk->bds[tile.col][reg.index];
    walk->summary->shim_bd_writes++;
    bd->written = true;
    return bd_store(walk->shim, bd->words, reg.word, stores);
}

static void note_register(struct summary_walk *walk, struct tile tile, struct reg reg,
                          uint32_t value, uint32_t mask)
{
    const struct tile_spec *spec = device_tile(walk->device, tile.row);
    if (reg.kind == REG_QUEUE) {
        walk->summary->pushes++;
        if (tile.row == 0)
            note_shim_push(walk, tile.col, reg, value & mask);
    } else if (reg.kind == REG_MUX || reg.kind == REG_DEMUX) {
        note_mux(walk, tile.col, reg.kind == REG_MUX ? MM2S : S2MM, value & mask);
    } else if (reg.kind == REG_MASTER && mask & spec->port_enable) {
        uint32_t *masters = &walk->masters[tile_index(tile)];
        *masters = (*masters & ~(1U << reg.index)) | field_get(spec->port_enable, value)
                                                         << reg.index;
    } else if (reg.kind == REG_CORE_CONTROL && mask & spec->core_enable) {
        uint64_t bit = UINT64_C(1) << tile_index(tile);
        walk->summary->cores =
            value & spec->core_enable ? walk->summary->cores | bit : walk->summary->cores & ~bit;
    }
}

static void note_stores(struct summary_walk *walk, struct stores stores)
{
    struct tile tile = address_tile(walk->insn->address);
    uint32_t offset = address_offset(walk->insn->address);
    if (!note_tile(walk, tile.col, tile.row))
        return;
    if (stores.count > (TILE_BYTES - offset + 3) / 4) {
        note_impossible(walk, "runs past the end of its tile");
        return;
    }
    walk->summary->columns_written |= 1U << tile.col;
    const struct tile_spec *spec = device_tile(walk->device, tile.row);
    for (uint32_t i = 0; i < stores.count;) {
        struct reg reg = reg_decode(spec, offset + 4 * i);
        if (reg.kind == REG_BD) {
            i += note_bd(walk, tile, reg,
                         (struct stores){stores.words + i, stores.count - i, stores.mask});
        } else if (reg.kind == REG_DATA_MEMORY) {
            i += spec->memory_bytes / 4 - reg.index;
        } else {
            note_register(walk, tile, reg, stores.words[i++], stores.mask);
        }
    }
}

static void note_patch(struct summary_walk *walk)
{
    const struct insn *insn = walk->insn;
    struct tile tile = address_tile(insn->address);
    if (insn->patch.arg >= MAX_HOST_BUFFERS) {
        note_impossible(walk, "names a host buffer past the limit of 255");
        return;
    }
    walk->summary->buffers = MAX(walk->summary->buffers, insn->patch.arg + 1);
    if (!note_tile(walk, tile.col, tile.row) || tile.row != 0)
        return;
    struct reg reg = reg_decode(walk->shim, address_offset(insn->address));
    if (reg.kind == REG_BD)
        walk->bds[tile.col][reg.index].patch = insn;
}

static void note_sync(struct summary_walk *walk)
{
    const struct insn *insn = walk->insn;
    struct tile first = insn->sync.first;
    if (note_tile(walk, first.col + MAX(insn->sync.columns, 1U) - 1,
                  first.row + MAX(insn->sync.rows, 1U) - 1) &&
        (insn->sync.direction > MM2S || insn->sync.channel >= MAX_CHANNELS))
        note_impossible(walk, "names a channel that no tile has");
}

struct insn_summary summarize_insns(const struct device *device, const struct insn_list *insns)
{
    struct insn_summary summary = {0};
    struct summary_walk walk = {
        .summary = &summary, .device = device, .shim = device_tile(device, 0)};
    VEC_FOR (insn, *insns) {
        walk.insn = insn;
        summary.ops[insn->op]++;
        if (insn->op <= OP_MASK_WRITE)
            note_stores(&walk, insn_stores(insn));
        else if (insn->op == OP_PATCH)
            note_patch(&walk);
        else if (insn->op == OP_SYNC)
            note_sync(&walk);
        else if (insn->op == OP_MASK_POLL || insn->op == OP_UPDATE || insn->op == OP_ASSERT)
            note_tile(&walk, address_tile(insn->address).col, address_tile(insn->address).row);
    }
    for (size_t i = 0; i < TILE_LIMIT; i++)
        summary.masters_enabled += (unsigned)__builtin_popcount(walk.masters[i]);
    summary.cores_enabled = (unsigned)__builtin_popcountll(summary.cores);
    return summary;
}

const struct insn_summary *summary_of(struct arena *arena, const struct device *device,
                                      const struct insn_list *insns)
{
    struct insn_summary summary = summarize_insns(device, insns);
    return arena_copy(arena, &summary, sizeof summary);
}
