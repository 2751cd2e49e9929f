/* Versions of mlir-aie lay a tile out differently, but all write to it in the sequence's order. So
 * the nth word or lock of a tile that the sequence names is the nth that the instructions touch. */
#include "alloc/layout/build.h"

/* Only so many of each tile are paired. */
enum { MAX_TOUCHES = 64 };

/* A word of a buffer, or a lock. Of an instruction only `index` is known. */
struct touch {
    struct ir_op *op;
    int64_t index;
};
typedef VEC(struct touch) touch_list;

struct tile_touches {
    touch_list named, written;
    bool is_guessed; /* a runtime task relies on a place that is ours to choose */
};

static bool is_placed(const struct ir_op *op)
{
    return ir_get(op, op->kind == IR_LOCK ? KEY_lockID : KEY_address) != NULL;
}

static void add_touch(struct ir *ir, touch_list *list, struct touch touch)
{
    if (list->count < MAX_TOUCHES &&
        !VEC_ANY(known, *list, known->op == touch.op && known->index == touch.index))
        *VEC_ADD(ir->arena, *list) = touch;
}

static struct touch touch_of(const struct ir *ir, const struct ir_op *op)
{
    if (op->kind == IR_SET_LOCK || op->kind == IR_USE_LOCK || op->kind == IR_DMA_BD)
        return (struct touch){ir_operand(op, 0)->op, 0};
    if (op->kind != IR_RTP_WRITE && op->kind != IR_WRITE32 && op->kind != IR_MASKWRITE32 &&
        op->kind != IR_BLOCKWRITE)
        return (struct touch){0};
    return (struct touch){
        ir_get_symbol(ir, op, KEY_buffer),
        (uint32_t)ir_get_int(op, op->kind == IR_RTP_WRITE ? KEY_index : KEY_address, 0)};
}

static void read_sequence(struct ir *ir, const struct ir_op *sequence, enum ir_kind kind,
                          struct tile_touches *tiles)
{
    for (const struct ir_op *op = sequence; (op = ir_walk(sequence, op));) {
        struct touch touch = touch_of(ir, op);
        if (!touch.op || touch.op->kind != kind || ir_parent(touch.op) != ir_parent(sequence))
            continue;
        struct tile_touches *tile = &tiles[op_slot(ir, touch.op)];
        if (op->kind == IR_USE_LOCK || op->kind == IR_DMA_BD)
            tile->is_guessed |= !is_placed(touch.op);
        else
            add_touch(ir, &tile->named, touch);
    }
}

static void read_instructions(struct ir *ir, enum reg_kind wanted, struct tile_touches *tiles)
{
    VEC_FOR (insn, *ir->options->instructions) {
        struct tile tile = address_tile(insn->address);
        if (insn->op > OP_MASK_WRITE || !device_has_tile(ir->device, tile) ||
            !tiles[tile_slot(ir->device, tile)].named.count)
            continue;
        struct reg reg = reg_at(ir->device, insn->address);
        if (reg.kind == wanted)
            add_touch(ir, &tiles[tile_slot(ir->device, tile)].written,
                      (struct touch){NULL, reg.index});
    }
}

static int64_t place_of(const struct tile_touches *tile, size_t n)
{
    int64_t start = tile->written.items[n].index - tile->named.items[n].index;
    return tile->named.items[n].op->kind == IR_BUFFER ? 4 * start : start;
}

/* The two lists must give each buffer or lock one place, and the right one if it has its own. */
static bool lists_agree(const struct tile_touches *tile)
{
    if (tile->named.count != tile->written.count)
        return false;
    for (size_t n = 0; n < tile->named.count; n++) {
        const struct ir_op *op = tile->named.items[n].op;
        int64_t place = place_of(tile, n);
        if (place < 0 ||
            ir_get_int(op, op->kind == IR_LOCK ? KEY_lockID : KEY_address, place) != place)
            return false;
        for (size_t earlier = 0; earlier < n; earlier++)
            if ((tile->named.items[earlier].op == op) != (place_of(tile, earlier) == place))
                return false;
    }
    return true;
}

/* False if some place stays a guess. */
static bool add_places(struct ir *ir, const struct tile_touches *tile, inferred_places *found)
{
    bool agree = lists_agree(tile), is_known = !tile->is_guessed;
    for (size_t n = 0; n < tile->named.count; n++) {
        struct ir_op *op = tile->named.items[n].op;
        if (!is_placed(op) && agree)
            *VEC_ADD(ir->arena, *found) = (struct inferred_place){op, place_of(tile, n)};
        is_known &= agree || is_placed(op);
    }
    return is_known;
}

inferred_places infer_places(struct ir *ir, const struct ir_op *device, enum ir_kind kind)
{
    inferred_places found = {0};
    bool is_known = true;
    if (!ir->options->instructions ||
        !IR_ANY_OP(op, ir_body(device), op->kind == kind && !is_placed(op)))
        return found;
    struct tile_touches *tiles = TILE_TABLE(ir, struct tile_touches);
    const char *chosen = ir->options->sequence;
    IR_FOR_KIND (op, device, IR_SEQUENCE)
        if ((!chosen || !g_strcmp0(chosen, ir_sym_name(op))))
            read_sequence(ir, op, kind, tiles);
    read_instructions(ir, kind == IR_LOCK ? REG_LOCK : REG_DATA_MEMORY, tiles);
    for (size_t i = 0; i < tile_slots(ir->device); i++)
        is_known &= add_places(ir, &tiles[i], &found);
    if (!is_known)
        findings_assume(ir->findings,
                        "the instructions were built with the %s that aiesim chose; "
                        "input_physical.mlir would settle it",
                        kind == IR_LOCK ? "lock ids" : "buffer addresses");
    return found;
}
