/* Ids for the BDs of static programs: pinned ones, then shared tags, then the lowest free. */
#include "alloc/design/programs.h"
#include "alloc/layout/build.h"
#include "alloc/passes.h"

#include <inttypes.h>

struct static_bd {
    struct ir_op *op;
    struct tile tile;
    const struct tile_spec *spec; /* NULL for the BD of a task */
    unsigned channel;
    uint64_t *taken; /* its tile's ids, a bit for each */
};

struct numbering {
    struct ir *ir;
    struct ir_op *device;
    uint64_t *taken; /* by tile */
    VEC(struct static_bd) bds;
    VEC(struct static_bd *) tagged; /* by tag, then as in `bds` */
};

static uint64_t id_bit(int64_t id)
{
    return id >= 0 && id < MAX_BDS ? UINT64_C(1) << id : 0;
}

static int64_t id_of(const struct static_bd *bd)
{
    return ir_get_int(bd->op, KEY_bd_id, -1);
}

static int64_t tag_of(const struct static_bd *bd)
{
    return ir_get_int(bd->op, KEY_bd_tag, -1);
}

static void give_id(struct numbering *numbering, const struct static_bd *bd, int64_t id)
{
    *bd->taken |= id_bit(id);
    ir_set_int(numbering->ir, bd->op, KEY_bd_id, id);
}

static void collect_program(struct numbering *numbering, struct ir_op *program)
{
    struct ir *ir = numbering->ir;
    struct tile tile = ir_op_tile(program);
    IR_FOR_BLOCKS (block, program->regions) {
        struct ir_op *op = ir_first(block, IR_DMA_BD);
        if (op)
            *VEC_ADD(ir->arena, numbering->bds) =
                (struct static_bd){op, tile, op_tile_spec(ir, program),
                                   op->mark ? (unsigned)ir_get_int(op->mark, KEY_channel, 0) : 0,
                                   &numbering->taken[tile_slot(ir->device, tile)]};
    }
}

static void reserve_listed_ids(struct numbering *numbering, struct ir_op *op)
{
    const struct ir_attr *reserved = ir_get(op, KEY_reserved_bd_ids);
    struct tile tile;
    for (uint32_t i = 0; i < ir_count(reserved) && ir_tile(op->results, &tile); i++)
        numbering->taken[tile_slot(numbering->ir->device, tile)] |=
            id_bit(ir_attr_int(&reserved->items[i], -1));
}

static bool take_pinned_ids(struct numbering *numbering)
{
    VEC_FOR (bd, numbering->bds) {
        if (*bd->taken & id_bit(id_of(bd)))
            return ir_error(numbering->ir, bd->op, "BD %" PRId64 " of tile %u,%u is already taken",
                            id_of(bd), bd->tile.col, bd->tile.row);
        *bd->taken |= id_bit(id_of(bd));
    }
    return true;
}

/* Ids that the tasks of a sequence pin are kept from the BDs that are still to be numbered. */
static void reserve_task_ids(struct numbering *numbering, const struct ir_op *sequence)
{
    for (const struct ir_op *op = sequence; op; op = ir_walk(sequence, op))
        if (op->kind == IR_DMA_BD && ir_parent(op)->kind == IR_CONFIGURE_TASK)
            numbering->taken[op_slot(numbering->ir, ir_parent(op))] |=
                id_bit(ir_get_int(op, KEY_bd_id, -1));
}

static int64_t by_tag(const void *bd)
{
    return tag_of(bd);
}

static bool refuse_unequal_pins(struct numbering *numbering, const struct static_bd *bd)
{
    return ir_error(numbering->ir, bd->op,
                    "the BDs with tag %" PRId64 " are pinned to different ids", tag_of(bd));
}

/* The receivers of a broadcast share a tag, and a header names their BD by one id. */
static bool number_tag(struct numbering *numbering, struct static_bd **group, size_t count)
{
    uint64_t possible = UINT64_MAX, pinned = 0;
    for (size_t i = 0; i < count; i++) {
        pinned |= id_bit(id_of(group[i]));
        if (pinned & (pinned - 1))
            return refuse_unequal_pins(numbering, group[i]);
        possible &= channel_bds(group[i]->spec, group[i]->channel) &
                    (id_of(group[i]) < 0 ? ~*group[i]->taken : UINT64_MAX);
        for (size_t j = 0; j < i && possible; j++)
            if (group[j]->taken == group[i]->taken)
                possible = 0;
    }
    possible &= pinned ? pinned : UINT64_MAX;
    if (!possible)
        return ir_error(numbering->ir, group[0]->op,
                        "no one id is free for every BD with tag %" PRId64, tag_of(*group));
    for (size_t i = 0; i < count; i++)
        give_id(numbering, group[i], __builtin_ctzll(possible));
    return true;
}

static bool number_shared_tags(struct numbering *numbering)
{
    VEC_FOR (bd, numbering->bds)
        if (tag_of(bd) >= 0)
            *VEC_ADD(numbering->ir->arena, numbering->tagged) = bd;
    struct static_bd **tagged = numbering->tagged.items =
        SORTED(numbering->ir->arena, numbering->tagged, by_tag);
    size_t count = numbering->tagged.count;
    for (size_t first = 0, end; first < count; first = end) {
        for (end = first + 1; end < count && tag_of(tagged[end]) == tag_of(tagged[first]);)
            end++;
        if (end - first > 1 && !number_tag(numbering, tagged + first, end - first))
            return false;
    }
    return true;
}

static bool number_bd(struct numbering *numbering, const struct static_bd *bd)
{
    uint64_t reachable = channel_bds(bd->spec, bd->channel), available = reachable & ~*bd->taken;
    if (id_of(bd) >= 0)
        return (reachable & id_bit(id_of(bd))) ||
               ir_error(numbering->ir, bd->op,
                        "mem tile channel %u cannot use BD %" PRId64
                        ": even channels have 0 to 23, odd ones 24 to 47",
                        bd->channel, id_of(bd));
    if (!available)
        return ir_error(
            numbering->ir, bd->op,
            "tile %u,%u has no id left for this BD: all %d that channel %u can use are taken",
            bd->tile.col, bd->tile.row, __builtin_popcountll(reachable), bd->channel);
    give_id(numbering, bd, __builtin_ctzll(available));
    return true;
}

/* Older compilers let a BD that no channel reaches lead anywhere, so their output may have one. */
static bool link_bd(struct ir *ir, struct ir_op *bd, bool was_numbered)
{
    const struct ir_op *last = bd->block->last;
    if (!last->successor_count)
        return true;
    const struct ir_block *block = last->successors->block;
    const struct ir_op *next = ir_first(block, IR_DMA_BD);
    ir_unset(bd, KEY_next_bd_id);
    if (next)
        ir_set(ir, bd, KEY_next_bd_id, *ir_get(next, KEY_bd_id));
    return next || (was_numbered && !bd->mark) || (block->first && block->first->kind == IR_END) ||
           ir_error(ir, bd, "the block after this BD must hold another BD, or just aie.end");
}

/* The id of the BD with that tag, on `tile` unless that is NULL; or -1. */
static int64_t tagged_id(const struct numbering *numbering, int64_t tag, const struct tile *tile)
{
    VEC_FOR (bd, numbering->tagged)
        if (tag_of(*bd) == tag && (!tile || ((*bd)->spec && tile_equal((*bd)->tile, *tile))))
            return id_of(*bd);
    return -1;
}

/* The BD of a task has an id this early only if it is pinned. No core can push it by its tag. */
static bool add_task_tag(struct numbering *numbering, struct ir_op *op)
{
    if (!ir_get(op, KEY_bd_tag) || !ir_get(op, KEY_bd_id))
        return true;
    struct static_bd *bd = ARENA_NEW(numbering->ir->arena, struct static_bd);
    bd->op = op;
    int64_t id = tagged_id(numbering, tag_of(bd), NULL);
    if (id < 0)
        *VEC_ADD(numbering->ir->arena, numbering->tagged) = bd;
    return id < 0 || id == id_of(bd) || refuse_unequal_pins(numbering, bd);
}

static bool resolve_tag(struct numbering *numbering, struct ir_op *op)
{
    struct ir *ir = numbering->ir;
    const struct ir_op *core = op->kind == IR_CORE_PUSH ? ir_ancestor(op, IR_CORE) : NULL;
    enum ir_key key = core ? KEY_bd_tag : KEY_out_of_order_tag;
    if (!ir_get(op, key))
        return true;
    struct tile tile = core ? ir_op_tile(core) : (struct tile){0};
    int64_t tag = ir_get_int(op, key, -1), id = tagged_id(numbering, tag, core ? &tile : NULL);
    if (id < 0)
        return ir_error(ir, op, "no BD %shas the tag %" PRId64, core ? "of this core's tile " : "",
                        tag);
    ir_unset(op, key);
    ir_set_int(ir, op, core ? KEY_bd_id : KEY_out_of_order_id, id);
    return true;
}

static const struct ir_op *find_start(const struct numbering *numbering,
                                      const struct ir_op *binding, unsigned index)
{
    struct tile tile = {0};
    ir_tile(binding->operands[index], &tile);
    VEC_FOR (bd, numbering->bds) {
        const struct ir_op *start = bd->op->mark;
        if (start && bd->spec->kind != TILE_SHIM && tile_equal(bd->tile, tile) &&
            bd->channel == ir_item_int(ir_get(binding, KEY_channel_indices), index, -1) &&
            ir_get_flag(start, KEY_direction) ==
                (ir_item_int(ir_get(binding, KEY_channel_dirs), index, 0) != 0))
            return start;
    }
    return NULL;
}

/* A binding that cannot be completed is left for its first use to refuse. */
static void complete_binding(const struct numbering *numbering, struct ir_op *binding)
{
    struct ir *ir = numbering->ir;
    if (ir_get(binding, KEY_head_bd_ids) || ir_get(binding, KEY_repeat_counts))
        return;
    struct ir_attr heads = ir_list(ir, ir_get_count(binding, KEY_channel_dirs)),
                   repeats = ir_list(ir, heads.count);
    for (unsigned i = 0; i < heads.count; i++) {
        const struct ir_op *start = find_start(numbering, binding, i);
        if (!start)
            return;
        heads.items[i] = IR_INT(ir_get_int(first_bd(start), KEY_bd_id, 0));
        repeats.items[i] = IR_INT(ir_get_int(start, KEY_repeat_count, 0));
    }
    ir_set(ir, binding, KEY_head_bd_ids, heads);
    ir_set(ir, binding, KEY_repeat_counts, repeats);
}

static bool number_all(struct numbering *numbering)
{
    bool has_unnumbered = VEC_ANY(bd, numbering->bds, id_of(bd) < 0);
    IR_FOR_KIND (op, numbering->device, IR_SEQUENCE)
        if (has_unnumbered)
            reserve_task_ids(numbering, op);
    return number_shared_tags(numbering) && VEC_ALL(bd, numbering->bds, number_bd(numbering, bd)) &&
           VEC_ALL(bd, numbering->bds, link_bd(numbering->ir, bd->op, !has_unnumbered));
}

bool assign_bd_ids(struct ir *ir, struct ir_op *device)
{
    struct numbering numbering = {ir, device, .taken = TILE_TABLE(ir, uint64_t)};
    IR_FOR_KIND (op, device, IR_TILE)
        reserve_listed_ids(&numbering, op);
    for (enum ir_kind kind = IR_MEM; kind <= IR_SHIM_DMA; kind++)
        IR_FOR_KIND (op, device, kind)
            collect_program(&numbering, op);
    if (!take_pinned_ids(&numbering) || !number_all(&numbering))
        return false;
    if (!ir->given[KEY_bd_tag] && !ir->given[KEY_out_of_order_tag] &&
        !ir->created[IR_REARM_BINDING])
        return true;
    VEC(struct ir_op *) tag_users = {0};
    for (struct ir_op *op = device; op; op = ir_walk(device, op)) {
        if (op->kind == IR_DMA_BD && !add_task_tag(&numbering, op))
            return false;
        if (op->kind == IR_CORE_PUSH || (op->kind == IR_DMA_BD && ir_get(op, KEY_out_of_order_tag)))
            *VEC_ADD(ir->arena, tag_users) = op;
        if (op->kind == IR_REARM_BINDING)
            complete_binding(&numbering, op);
    }
    return VEC_ALL(op, tag_users, resolve_tag(&numbering, *op));
}
