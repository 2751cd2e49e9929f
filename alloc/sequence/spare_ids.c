/* The safe allocator's ids for the further pieces of a copy that is split, and for control packets.
 *
 * The user cannot know them, so they are ids that nothing else names on the tile. Copies of one id
 * share them: whoever writes that id again vouches that the whole of the earlier copy is over. */
#include "alloc/sequence/lowering.h"

struct piece_ids {
    bd_ids taken;
    /* The id of the piece that follows one with this id, plus 1; or 0. Last, the packets' id. */
    uint8_t after[MAX_BDS + 1];
};

static struct piece_ids *ids_on(const struct lowering *lowering, struct piece_ids *tiles,
                                struct tile tile)
{
    return &tiles[tile_slot(lowering->device, tile)];
}

static void take_named_ids(const struct lowering *lowering, struct piece_ids *tiles)
{
    const struct sequence *sequence = lowering->sequence;
    VEC_FOR (task, sequence->tasks)
        for (uint32_t i = 0; i < task->bd_count && !task->spare_id; i++)
            if (task->bds[i].pinned)
                ids_on(lowering, tiles, task->channel.tile)->taken |= bd_bit(task->bds[i].id);
    VEC_FOR (step, sequence->steps)
        if (step->kind == STEP_PUSH)
            ids_on(lowering, tiles, step->channel.tile)->taken |= bd_bit(step->bd);
    VEC_FOR (insn, sequence->raws)
        FOR_WRITES (write, lowering->device, insn)
            if (write.reg.kind == REG_BD)
                ids_on(lowering, tiles, write.tile)->taken |= bd_bit(write.reg.index);
}

/* The next one up if there is one, as mlir-aie would choose. */
static bool choose_id_after(struct lowering *lowering, struct piece_ids *ids,
                            const struct dma_task *piece, unsigned previous)
{
    bd_ids spare = reachable_bds(lowering->device, piece->channel) & ~ids->taken;
    VEC_FOR (image, lowering->sequence->program->images)
        spare &= ~static_tile(lowering->statics, image, piece->channel.tile)->held;
    if (!spare)
        return refuse_design(
            lowering->findings, piece->origin,
            "this needs a BD of its own choosing, and every id of %s is spoken for; "
            "use tasks, which hold their ids only while they live",
            tile_text(lowering->device, piece->channel.tile).text);
    bd_ids above = spare & ~(bd_bit(previous) - 1);
    unsigned id = (unsigned)__builtin_ctzll(above ? above : spare);
    ids->taken |= bd_bit(id);
    ids->after[previous] = (uint8_t)(id + 1);
    return true;
}

bool choose_spare_ids(struct lowering *lowering)
{
    struct piece_ids *tiles = NULL;
    VEC_FOR (piece, lowering->sequence->tasks) {
        if (!piece->spare_id)
            continue;
        if (!tiles) {
            tiles = ARENA_ARRAY(lowering->arena, struct piece_ids, tile_slots(lowering->device));
            take_named_ids(lowering, tiles);
        }
        struct piece_ids *ids = ids_on(lowering, tiles, piece->channel.tile);
        unsigned previous = piece->spare_id == SPARE_FOR_PIECE ? piece[-1].bds->id : MAX_BDS;
        if (!ids->after[previous] && !choose_id_after(lowering, ids, piece, previous))
            return false;
        piece->bds->id = (uint8_t)(ids->after[previous] - 1);
    }
    return true;
}
