/* Gives each lock without an id the lowest that its tile has left. */
#include "alloc/layout/build.h"
#include "alloc/passes.h"

static bool refuse_duplicate(struct ir *ir, const op_list *locks, const struct ir_op *lock)
{
    struct tile tile = ir_op_tile(lock);
    int64_t id = ir_get_int(lock, KEY_lockID, 0);
    struct ir_op *const *first = locks->items;
    while (!tile_equal(ir_op_tile(*first), tile) || ir_get_int(*first, KEY_lockID, -1) != id)
        first++;
    return ir_error(ir, lock, "lock %ld of tile (%u, %u) is declared twice", id, tile.col,
                    tile.row) ||
           ir_note(ir, *first, "first here");
}

static bool reserve_id(struct ir *ir, const op_list *locks, const struct ir_op *lock,
                       uint64_t *taken)
{
    const struct tile_spec *spec = op_tile_spec(ir, lock);
    int64_t id = ir_get_int(lock, KEY_lockID, -1);
    if (id < 0 || id >= spec->locks)
        return ir_error(ir, lock, "a %s tile has locks 0 to %u", spec->name, spec->locks - 1U);
    if (*taken >> id & 1)
        return refuse_duplicate(ir, locks, lock);
    *taken |= UINT64_C(1) << id;
    return true;
}

static bool choose_id(struct ir *ir, struct ir_op *lock, uint64_t *taken)
{
    int id = ~*taken ? __builtin_ctzll(~*taken) : MAX_LOCKS;
    struct tile tile = ir_op_tile(lock);
    if (id == MAX_LOCKS || id >= op_tile_spec(ir, lock)->locks)
        return ir_error(ir, lock, "this needs a lock, and all %u of tile (%u, %u) are taken",
                        op_tile_spec(ir, lock)->locks, tile.col, tile.row);
    *taken |= UINT64_C(1) << id;
    ir_set_int(ir, lock, KEY_lockID, id);
    return true;
}

bool assign_lock_ids(struct ir *ir, struct ir_op *device)
{
    uint64_t *taken = TILE_TABLE(ir, uint64_t);
    op_list locks = {0};
    IR_FOR_KIND (op, device, IR_LOCK)
        *VEC_ADD(ir->arena, locks) = op;
    VEC_FOR (lock, locks)
        if (ir_get(*lock, KEY_lockID) && !reserve_id(ir, &locks, *lock, &taken[op_slot(ir, *lock)]))
            return false;
    inferred_places inferred = infer_places(ir, device, IR_LOCK);
    VEC_FOR (seen, inferred) {
        uint64_t *ids = &taken[op_slot(ir, seen->op)];
        if (!(*ids >> seen->place & 1))
            ir_set_int(ir, seen->op, KEY_lockID, seen->place);
        *ids |= UINT64_C(1) << seen->place;
    }
    return VEC_ALL(lock, locks,
                   ir_get(*lock, KEY_lockID) || choose_id(ir, *lock, &taken[op_slot(ir, *lock)]));
}
