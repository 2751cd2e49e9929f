/* Reads a transfer as it is written, and makes the edit that gives it another shape. */
#include "alloc/edit/transfer.h"

#include <string.h>

static bool read_number(const struct ir_attr *attr, int64_t *number)
{
    return (!attr || ir_attr_fold(attr, number)) && *number >= 0 && *number <= INT32_MAX;
}

int64_t size_product(const struct transfer_shape *shape, unsigned from, unsigned to)
{
    int64_t elements = 1;
    for (unsigned i = from; i < to; i++)
        elements = MIN(elements * (shape->sizes[i] + shape->padding[i]), INT32_MAX);
    return elements;
}

static bool read_shape(struct written_transfer *transfer)
{
    const struct ir_op *op = transfer->op;
    struct transfer_shape *shape = &transfer->shape;
    const struct ir_attr *sizes = ir_get(op, KEY_sizes), *offsets = ir_get(op, KEY_offsets);
    bool known =
        ir_count(sizes) <= DIMENSIONS &&
        read_number(offsets ? ir_item(offsets, 3) : ir_get(op, KEY_offset), &shape->offset) &&
        (!transfer->task || read_number(ir_get(transfer->task, KEY_repeat_count), &shape->repeats));
    transfer->rank = MAX(ir_count(sizes), 1);
    shape->sizes[0] = transfer->elements;
    shape->strides[0] = 1;
    for (uint32_t i = 0; known && i < ir_count(sizes); i++)
        known = read_number(ir_item(sizes, i), &shape->sizes[i]) &&
                read_number(ir_item(ir_get(op, KEY_strides), i), &shape->strides[i]);
    for (uint32_t i = 0; known && i < ir_count(sizes); i++) {
        const struct ir_attr *pad = ir_item(ir_get(op, KEY_pad_dimensions), i);
        int64_t before = 0, after = 0;
        known = read_number(ir_field(pad, KEY_const_pad_before), &before) &&
                read_number(ir_field(pad, KEY_const_pad_after), &after);
        shape->padding[i] = MIN(before + after, INT32_MAX);
    }
    if (!known)
        return false;
    transfer->first = transfer->rank == DIMENSIONS && ir_ancestor(op, IR_SEQUENCE);
    shape->length = size_product(shape, transfer->first, transfer->rank);
    known = read_number(ir_get(op, KEY_len), &shape->length);
    if (!ir_count(sizes))
        shape->sizes[0] = shape->length;
    return known;
}

int64_t reach_of(const struct written_transfer *transfer, const struct transfer_shape *shape)
{
    int64_t last = shape->offset;
    for (unsigned i = 0; i < transfer->rank; i++)
        last += MIN(MAX(shape->sizes[i] - 1, 0) * shape->strides[i], INT64_C(1) << 48);
    return last + 1;
}

int64_t runs_of(const struct written_transfer *transfer, const struct transfer_shape *shape)
{
    return transfer->op->kind == IR_MEMCPY_ND ? shape->sizes[0] : shape->repeats + 1;
}

bool counts_twice(const struct written_transfer *transfer)
{
    const struct transfer_shape *shape = &transfer->shape;
    return !transfer->first && transfer->rank > 1 && shape->repeats &&
           shape->sizes[0] == shape->repeats + 1;
}

static void word_edit(struct editor *editor, struct edit *edit,
                      const struct written_transfer *transfer, const struct transfer_shape *changed)
{
    const struct transfer_shape *old = &transfer->shape;
    int64_t moved = old->length * runs_of(transfer, old),
            needed = changed->length * runs_of(transfer, changed);
    bool whole =
        transfer->object && moved % transfer->object == 0 && needed % transfer->object == 0;
    const char *fifo =
        transfer->object ? TEXT(editor, " of @%s", ir_sym_name(party_of(transfer->op))) : "";
    const char *sizes = list_text(editor, changed->sizes, transfer->rank),
               *strides = list_text(editor, changed->strides, transfer->rank);
    edit->fault = moved == needed
                      ? "the sizes of this transfer do not fit its length"
                      : TEXT(editor, "this transfer moves %s%s, and should move %ld",
                             whole ? count_text(editor, moved / transfer->object, "object")
                                   : count_text(editor, moved, "element"),
                             fifo, whole ? needed / transfer->object : needed);
    bool is_python = origin_is_python(transfer->op->origin);
    if (changed->offset != old->offset) {
        edit->fault = TEXT(editor, "this transfer starts at element %ld, and should start at %ld",
                           old->offset, changed->offset);
        edit->cure = TEXT(editor, "give it offset%s%ld",
                          !is_python       ? " "
                          : transfer->task ? "="
                                           : "s that end in ",
                          changed->offset);
    } else if (changed->repeats != old->repeats) {
        /* IRON makes the repeat count from the first of four sizes. */
        edit->cure =
            is_python && transfer->first && old->sizes[0] == old->repeats + 1
                ? TEXT(editor, "make the first of its four sizes= %ld", changed->repeats + 1)
                : TEXT(editor, "give it %s%ld", is_python ? "repeat_count=" : "a repeat count of ",
                       changed->repeats);
        if (counts_twice(transfer) && !changed->repeats)
            edit->fault =
                TEXT(editor, "%s: its outermost size is in its length, and in its repeat count too",
                     edit->fault);
        else
            edit->origin = attribute_origin(editor, transfer->task, KEY_repeat_count);
    } else if (memcmp(changed->strides, old->strides, sizeof old->strides) != 0) {
        edit->fault = TEXT(editor, "this transfer has the strides %s, and needs %s",
                           list_text(editor, old->strides, transfer->rank), strides);
        edit->cure = TEXT(editor, "give it %s%s", is_python ? "strides=" : "the strides ", strides);
    } else if ((is_python || changed->length == old->length) && ir_get(transfer->op, KEY_sizes)) {
        edit->cure = TEXT(editor, "give it %s%s", is_python ? "sizes=" : "the sizes ", sizes);
        if (is_python && memcmp(changed->sizes, old->sizes, sizeof old->sizes) == 0)
            edit->cure = TEXT(editor, "give it transfer_len=%ld", changed->length);
    } else {
        edit->cure =
            TEXT(editor, "give it a length of %ld%s", changed->length,
                 ir_get(transfer->op, KEY_sizes) ? TEXT(editor, ", with the sizes %s", sizes) : "");
    }
}

static void change_shape(struct editor *editor, struct edit *edit,
                         const struct written_transfer *transfer,
                         const struct transfer_shape *changed)
{
    const struct ir_op *op = transfer->op;
    if (changed->repeats != transfer->shape.repeats)
        set_attribute(editor, edit, transfer->task, KEY_repeat_count, IR_INT(changed->repeats));
    if (ir_get_count(op, KEY_sizes)) {
        set_attribute(editor, edit, op, KEY_sizes,
                      number_list(editor, changed->sizes, transfer->rank));
        set_attribute(editor, edit, op, KEY_strides,
                      number_list(editor, changed->strides, transfer->rank));
    }
    if (op->kind == IR_DMA_BD)
        set_attribute(editor, edit, op, KEY_len, IR_INT(changed->length));
}

static int64_t shape_hash(const struct transfer_shape *shape)
{
    g_autoptr(GBytes) bytes = g_bytes_new_static(shape, sizeof *shape);
    return g_bytes_hash(bytes);
}

/* A shape that leaves the buffer is not tried, and one that ends just at its end is tried first. */
struct edit *propose_fitting(struct editor *editor, const struct written_transfer *transfer,
                             const struct transfer_shape *changed, enum oddness oddness)
{
    const struct transfer_shape *old = &transfer->shape;
    int64_t end = transfer->elements, old_reach = reach_of(transfer, old),
            changed_reach = reach_of(transfer, changed);
    if (!memcmp(changed, old, sizeof *old) || changed->length <= 0 || changed->offset < 0 ||
        changed->repeats < 0 || (end && changed_reach > end && changed_reach != old_reach))
        return NULL;
    bool restores_pattern = oddness == UNLIKE_PEERS;
    if (oddness && changed_reach == end && old_reach != end)
        oddness--;
    if (oddness < FAR_FETCHED && changed_reach < end && old_reach == end)
        oddness++;
    struct edit *edit = propose_once(editor, transfer->op, oddness, shape_hash(changed));
    if (edit) {
        word_edit(editor, edit, transfer, changed);
        edit->restores_pattern = restores_pattern;
    }
    return edit;
}

void propose_shape(struct editor *editor, const struct written_transfer *transfer,
                   struct transfer_shape changed, enum oddness oddness)
{
    struct edit *edit = propose_fitting(editor, transfer, &changed, oddness);
    if (!edit)
        return;
    VEC_FOR (op, *transfer->alike)
        change_shape(editor, edit, transfer_of(*op), &changed);
    if (transfer->alike->count > 1)
        edit->cure = TEXT(editor, "%s, in all %zu transfers of this kind", edit->cure,
                          transfer->alike->count);
}

void read_transfer(struct editor *editor, struct ir_op *op, struct op_list *all)
{
    const struct ir_value *buffer = ir_operand(op, 0);
    struct ir_op *party = party_of(op), *parent = ir_parent(op);
    struct written_transfer *transfer = ARENA_NEW(editor->ir->arena, struct written_transfer);
    transfer->op = op;
    transfer->task = party->kind == IR_DMA_START                          ? party
                     : op->kind == IR_DMA_BD && party_of(parent) == party ? parent
                                                                          : NULL;
    transfer->elements = CLAMP(buffer->type->elements, 0, INT32_MAX);
    transfer->object = party->kind == IR_FIFO ? object_elements(party) : 0;
    if (!read_shape(transfer))
        return;
    site_of(op)->transfer = transfer;
    transfer->peers[ON_CHANNEL] = group(editor, "transfers", party, NULL, 0);
    transfer->peers[ON_BUFFER] = group(editor, "transfers", buffer, NULL, 0);
    transfer->peers[ANYWHERE] = all;
    for (size_t i = 0; i < G_N_ELEMENTS(transfer->peers); i++) {
        transfer->places[i] = transfer->peers[i]->count;
        group_add(editor, transfer->peers[i], op);
    }
    struct transfer_shape shape = transfer->shape;
    shape.offset = transfer->rank * 2 + !transfer->task; /* in its place, the way it is written */
    transfer->alike =
        group(editor, "alike", buffer->op ? (const void *)party : buffer, NULL, shape_hash(&shape));
    group_add(editor, transfer->alike, op);
    site_of(transfer->alike->items[0])->is_named |= site_of(op)->is_named;
}
