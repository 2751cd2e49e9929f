/* Cores that differ only in the names and data that they work on. */
#include "alloc/edit/editor.h"
#include "model/rng.h"

struct op_list *accesses_of(struct editor *editor, const struct ir_op *core,
                            const struct ir_op *fifo)
{
    return group(editor, "accesses", core, fifo, 0);
}

/* A fifo counts as the place where the core first names it. */
static int64_t fifo_mark(struct editor *editor, const struct ir_op *core, struct ir_op *access)
{
    const struct ir_op *fifo = ir_get_symbol(editor->ir, access, KEY_symbol);
    struct op_list *accesses = accesses_of(editor, core, fifo);
    group_add(editor, accesses, access);
    return site_of(accesses->items[0])->number - site_of(core)->number;
}

static uint64_t outline(struct editor *editor, struct ir_op *core)
{
    uint64_t hash = 0;
    for (struct ir_op *op = core; (op = ir_walk(core, op));) {
        int64_t bound = 0;
        int64_t place = site_of(op)->number - site_of(ir_parent(op))->number;
        hash = hash_mix(hash_mix(hash, op->kind), (uint64_t)place);
        if (op->kind == IR_FOR && ir_fold(ir_operand(op, 1), &bound))
            hash = hash_mix(hash, (uint64_t)bound);
        else if (op->kind == IR_FIFO_ACQUIRE || op->kind == IR_FIFO_RELEASE)
            hash = hash_mix(hash_mix(hash, (uint64_t)ir_get_int(op, KEY_size, 0)),
                            (uint64_t)fifo_mark(editor, core, op));
    }
    return hash;
}

void find_twins(struct editor *editor)
{
    FOR_KIND (core, editor, IR_CORE) {
        uint32_t ops = 0;
        for (const struct ir_op *op = core; (op = ir_walk(core, op));)
            ops++;
        struct op_list *twins = group(editor, "twins", ir_parent(core), GUINT_TO_POINTER(ops),
                                      (int64_t)outline(editor, core));
        group_add(editor, twins, core);
        site_of(core)->twins = twins;
    }
    FOR_KIND (core, editor, IR_CORE)
        site_of(site_of(core)->twins->items[0])->party_is_named |= site_of(core)->party_is_named;
}

bool stands_for_twins(const struct ir_op *op)
{
    const struct op_list *twins = site_of(party_of(op))->twins;
    return !twins || twins->items[0] == party_of(op);
}

void extend_to_twins(struct editor *editor, struct edit *edit, const struct ir_op *op)
{
    const struct op_list *twins = site_of(party_of(op))->twins;
    if (!edit || !twins || twins->count == 1)
        return;
    size_t own = edit->changes.count;
    for (size_t twin = 1; twin < twins->count; twin++)
        for (size_t i = 0; i < own; i++) {
            struct ir_change change = edit->changes.items[i];
            uint32_t shift = site_of(twins->items[twin])->number - site_of(party_of(op))->number;
            change.op += change.op == ADDED_OP ? 0 : shift;
            change.other += change.other == ADDED_OP ? 0 : shift;
            *VEC_ADD(editor->ir->arena, edit->changes) = change;
        }
    edit->cure = TEXT(editor, "%s, in all %zu cores of this kind", edit->cure, twins->count);
}
