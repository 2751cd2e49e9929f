/* Edits of a transfer's length, sizes, strides, offset and repeat count. */
#include "alloc/edit/editor.h"

#include <string.h>

enum { DIMENSIONS = 4, REACH = 2 /* neighbours on each side that a transfer is compared with */ };

/* In elements. A transfer without dimensions has one. */
struct transfer_shape {
    int64_t sizes[DIMENSIONS], strides[DIMENSIONS], padding[DIMENSIONS], length, repeats, offset;
};

struct written_transfer {
    struct ir_op *op;
    const struct ir_op *task; /* what holds its repeat count, or NULL */
    struct transfer_shape shape;
    unsigned rank, first;     /* the length covers the dimensions from `first` on */
    int64_t elements, object; /* of its buffer, and of an object of its fifo; or 0 */
    struct op_list *alike;    /* with the same shape but for the offset, as from one Python line */
    struct op_list *peers[3]; /* on its channel, on its buffer, and anywhere */
    size_t places[3];
};

static bool read_number(const struct ir_attr *attr, int64_t *number)
{
    return (!attr || ir_attr_fold(attr, number)) && *number >= 0 && *number <= INT32_MAX;
}

static int64_t product(const struct transfer_shape *shape, unsigned from, unsigned to)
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
    shape->length = product(shape, transfer->first, transfer->rank);
    known = read_number(ir_get(op, KEY_len), &shape->length);
    if (!ir_count(sizes))
        shape->sizes[0] = shape->length;
    return known;
}

/* One past the last element that it touches. */
static int64_t reach(const struct written_transfer *transfer, const struct transfer_shape *shape)
{
    int64_t last = shape->offset;
    for (unsigned i = 0; i < transfer->rank; i++)
        last += MIN(MAX(shape->sizes[i] - 1, 0) * shape->strides[i], INT64_C(1) << 48);
    return last + 1;
}

static int64_t runs(const struct written_transfer *transfer, const struct transfer_shape *shape)
{
    return transfer->op->kind == IR_MEMCPY_ND ? shape->sizes[0] : shape->repeats + 1;
}

static bool counts_twice(const struct written_transfer *transfer)
{
    const struct transfer_shape *shape = &transfer->shape;
    return !transfer->first && transfer->rank > 1 && shape->repeats &&
           shape->sizes[0] == shape->repeats + 1;
}

static const char *amount_text(struct editor *editor, const struct written_transfer *transfer,
                               int64_t elements, bool in_objects)
{
    return in_objects ? count_text(editor, elements / transfer->object, "object")
                      : count_text(editor, elements, "element");
}

static void word_edit(struct editor *editor, struct edit *edit,
                      const struct written_transfer *transfer, const struct transfer_shape *new)
{
    const struct transfer_shape *old = &transfer->shape;
    int64_t moved = old->length * runs(transfer, old), needed = new->length *runs(transfer, new);
    bool whole =
        transfer->object && moved % transfer->object == 0 && needed % transfer->object == 0;
    const char *fifo = transfer->object ? TEXT(editor, " of @%s",
                                               ir_get_string(party_of(transfer->op), KEY_sym_name))
                                        : "";
    const char *sizes = list_text(editor, new->sizes, transfer->rank),
               *strides = list_text(editor, new->strides, transfer->rank);
    edit->fault = moved == needed ? "the sizes of this transfer do not fit its length"
                                  : TEXT(editor, "this transfer moves %s%s, and should move %ld",
                                         amount_text(editor, transfer, moved, whole), fifo,
                                         whole ? needed / transfer->object : needed);
    if (new->offset != old->offset) {
        edit->fault = TEXT(editor, "this transfer starts at element %ld, and should start at %ld",
                           old->offset, new->offset);
        edit->cure = TEXT(editor, "give it offset %ld", new->offset);
    } else if (new->repeats != old->repeats) {
        edit->cure = TEXT(editor, "give it a repeat count of %ld", new->repeats);
        if (counts_twice(transfer) && !new->repeats)
            edit->fault =
                TEXT(editor, "%s: its outermost size is in its length, and in its repeat count too",
                     edit->fault);
        else
            edit->origin = attribute_origin(editor, transfer->task, KEY_repeat_count);
    } else if (memcmp(new->strides, old->strides, sizeof old->strides) != 0) {
        edit->fault = TEXT(editor, "this transfer has the strides %s, and needs %s",
                           list_text(editor, old->strides, transfer->rank), strides);
        edit->cure = TEXT(editor, "give it the strides %s", strides);
    } else if (new->length == old->length && ir_get(transfer->op, KEY_sizes)) {
        edit->cure = TEXT(editor, "give it the sizes %s", sizes);
    } else {
        edit->cure =
            TEXT(editor, "give it a length of %ld%s", new->length,
                 ir_get(transfer->op, KEY_sizes) ? TEXT(editor, ", with the sizes %s", sizes) : "");
    }
}

static void change_shape(struct editor *editor, struct edit *edit,
                         const struct written_transfer *transfer, const struct transfer_shape *new)
{
    const struct ir_op *op = transfer->op;
    if (new->repeats != transfer->shape.repeats)
        set_attribute(editor, edit, transfer->task, KEY_repeat_count, IR_INT(new->repeats));
    if (ir_count(ir_get(op, KEY_sizes))) {
        set_attribute(editor, edit, op, KEY_sizes, number_list(editor, new->sizes, transfer->rank));
        set_attribute(editor, edit, op, KEY_strides,
                      number_list(editor, new->strides, transfer->rank));
    }
    if (op->kind == IR_DMA_BD)
        set_attribute(editor, edit, op, KEY_len, IR_INT(new->length));
}

static struct written_transfer *transfer_of(const struct ir_op *op)
{
    return site_of(op)->transfer;
}

static int64_t shape_hash(const struct transfer_shape *shape)
{
    g_autoptr(GBytes) bytes = g_bytes_new_static(shape, sizeof *shape);
    return g_bytes_hash(bytes);
}

/* A shape that leaves the buffer is not tried, and one that ends just at its end is tried first. */
static struct edit *propose_fitting(struct editor *editor, const struct written_transfer *transfer,
                                    const struct transfer_shape *new, enum oddness oddness)
{
    const struct transfer_shape *old = &transfer->shape;
    int64_t end = transfer->elements, old_reach = reach(transfer, old),
            new_reach = reach(transfer, new);
    if (!memcmp(new, old, sizeof *old) || new->length <= 0 || new->offset < 0 || new->repeats < 0 ||
        (end && new_reach > end && new_reach != old_reach))
        return NULL;
    bool restores_pattern = oddness == UNLIKE_PEERS;
    if (oddness && new_reach == end && old_reach != end)
        oddness--;
    if (oddness < FAR_FETCHED && new_reach < end && old_reach == end)
        oddness++;
    struct edit *edit = propose_once(editor, transfer->op, oddness, shape_hash(new));
    if (edit) {
        word_edit(editor, edit, transfer, new);
        edit->restores_pattern = restores_pattern;
    }
    return edit;
}

static void propose_shape(struct editor *editor, const struct written_transfer *transfer,
                          struct transfer_shape new, enum oddness oddness)
{
    struct edit *edit = propose_fitting(editor, transfer, &new, oddness);
    if (!edit)
        return;
    VEC_FOR (op, *transfer->alike)
        change_shape(editor, edit, transfer_of(*op), &new);
    if (transfer->alike->count > 1)
        edit->cure = TEXT(editor, "%s, in all %zu transfers of this kind", edit->cure,
                          transfer->alike->count);
}

static void propose_size(struct editor *editor, const struct written_transfer *transfer,
                         unsigned dimension, int64_t size, enum oddness oddness)
{
    struct transfer_shape new = transfer->shape;
    new.sizes[dimension] = size;
    new.length = product(&new, transfer->first, transfer->rank);
    if (size > 0 && size <= INT32_MAX)
        propose_shape(editor, transfer, new, oddness);
}

static void propose_length(struct editor *editor, const struct written_transfer *transfer,
                           int64_t length, enum oddness oddness)
{
    const struct transfer_shape *shape = &transfer->shape;
    for (unsigned i = transfer->rank; i-- > transfer->first;) {
        int64_t others = product(shape, transfer->first, i) * product(shape, i + 1, transfer->rank);
        if (others && length % others == 0 && shape->strides[i])
            propose_size(editor, transfer, i, length / others - shape->padding[i], oddness);
    }
}

static void propose_runs(struct editor *editor, const struct written_transfer *transfer,
                         int64_t count, enum oddness oddness)
{
    struct transfer_shape new = transfer->shape;
    new.repeats = count - 1;
    /* Moving the same bytes once more could hide a mistake; for a drain, it mostly is one. */
    const struct ir_op *party = party_of(transfer->op);
    bool advances = (transfer->first && new.strides[0]) || ir_get(transfer->op, KEY_iteration);
    if (!advances && oddness == OFF_BALANCE && count > runs(transfer, &transfer->shape))
        oddness = MERE_SLIP;
    if (!advances && count == 1 && party->kind != IR_DMA_START && is_drain(party))
        oddness = UNLIKE_PEERS;
    if (transfer->op->kind == IR_MEMCPY_ND)
        propose_size(editor, transfer, 0, count, oddness);
    else if (transfer->task)
        propose_shape(editor, transfer, new, oddness);
}

static void propose_amounts(struct editor *editor, const struct written_transfer *transfer)
{
    const struct transfer_shape *shape = &transfer->shape;
    int64_t length = shape->length, count = runs(transfer, shape), object = transfer->object;
    int64_t steps = transfer->first
                        ? shape->sizes[0]
                        : ir_attr_int(ir_field(ir_get(transfer->op, KEY_iteration), KEY_size), 1);
    int64_t covered = product(shape, transfer->first, transfer->rank);
    if (covered != length) {
        propose_length(editor, transfer, covered, UNLIKE_PEERS);
        propose_length(editor, transfer, length, UNLIKE_PEERS);
    }
    if (steps > 1 || counts_twice(transfer))
        propose_runs(editor, transfer, steps, UNLIKE_PEERS);
    int64_t shares = (int64_t)transfer->alike->count *
                     (transfer->first && shape->strides[0] ? MAX(steps, 1) : 1);
    propose_length(editor, transfer, transfer->elements / shares, OFF_BALANCE);
    propose_length(editor, transfer, transfer->elements - shape->offset, MERE_SLIP);
    for (int up = 1; up >= 0; up--) {
        if (object && length * count % object)
            propose_length(editor, transfer, (length / object + up) * object, OFF_BALANCE);
        propose_length(editor, transfer, rebalanced(editor, length, up), OFF_BALANCE);
        propose_runs(editor, transfer, rebalanced(editor, count, up), OFF_BALANCE);
        propose_runs(editor, transfer, up ? count + 1 : count - 1,
                     count > 1 ? MERE_SLIP : FAR_FETCHED);
    }
}

/* In a tiling, a stride is the extent of another dimension, or the buffer's over its size. */
static void propose_dimension(struct editor *editor, const struct written_transfer *transfer,
                              unsigned own)
{
    const struct transfer_shape *shape = &transfer->shape;
    int64_t size = shape->sizes[own], stride = shape->strides[own], strides[2 * DIMENSIONS + 3];
    unsigned count = 0;
    if (size < 2 && own + 1 < transfer->rank)
        return;
    strides[count++] = transfer->elements / MAX(size, 1);
    for (unsigned i = 0; i < transfer->rank; i++) {
        if (i == own || shape->sizes[i] < 2)
            continue;
        strides[count++] = shape->sizes[i] * shape->strides[i];
        strides[count++] = shape->strides[i] / MAX(size, 1);
        if (stride && shape->strides[i] > stride && shape->strides[i] % stride == 0)
            propose_size(editor, transfer, own, shape->strides[i] / stride, MERE_SLIP);
    }
    bool tiles = stride < 2;
    for (unsigned i = 0; i < count; i++)
        tiles |= strides[i] == stride;
    strides[count++] = stride * 2;
    strides[count++] = stride / 2;
    for (unsigned i = 0; i < count && own + 1 < transfer->rank; i++) {
        struct transfer_shape new = *shape;
        new.strides[own] = strides[i];
        if (strides[i] > 1 && strides[i] <= INT32_MAX)
            propose_shape(editor, transfer, new,
                          tiles           ? FAR_FETCHED
                          : i + 2 < count ? OFF_BALANCE
                                          : MERE_SLIP);
    }
    int64_t slips[] = {size * 2, size / 2, size + 1, size - 1};
    for (size_t i = 0; i < G_N_ELEMENTS(slips); i++)
        propose_size(editor, transfer, own, slips[i], i < 2 || size % 2 ? MERE_SLIP : FAR_FETCHED);
}

static const struct written_transfer *neighbour(const struct written_transfer *transfer,
                                                size_t group, int step)
{
    size_t place = transfer->places[group] + (size_t)step;
    return place < transfer->peers[group]->count ? transfer_of(transfer->peers[group]->items[place])
                                                 : NULL;
}

/* A neighbour whose shape differs in one number shows what that should be. */
static void propose_peer_shapes(struct editor *editor, const struct written_transfer *transfer)
{
    const struct transfer_shape *shape = &transfer->shape;
    for (size_t group = 0; group < G_N_ELEMENTS(transfer->peers); group++)
        for (int step = -REACH; step <= REACH; step++) {
            const struct written_transfer *peer = neighbour(transfer, group, step);
            if (!peer || peer->rank != transfer->rank || !peer->task != !transfer->task)
                continue;
            struct transfer_shape new = peer->shape;
            unsigned differences = new.repeats != shape->repeats;
            for (unsigned i = 0; i < transfer->rank; i++)
                differences += (unsigned)(new.sizes[i] != shape->sizes[i]) +
                               (new.strides[i] != shape->strides[i]);
            new.offset = shape->offset;
            size_t own = transfer->alike->count, theirs = peer->alike->count;
            if (differences == 1)
                propose_shape(editor, transfer, new,
                              own > theirs   ? FAR_FETCHED
                              : group == 2   ? MERE_SLIP
                              : own < theirs ? UNLIKE_PEERS
                                             : OFF_BALANCE);
        }
}

/* Offsets mostly stay, or advance by a step that the neighbours show. */
static unsigned predict_offsets(const struct written_transfer *transfer, size_t group,
                                int64_t *guesses)
{
    unsigned count = 0;
    const struct written_transfer *before = neighbour(transfer, group, -1),
                                  *after = neighbour(transfer, group, 1);
    for (int side = -1; side <= 1; side += 2) {
        const struct written_transfer *near = side < 0 ? before : after,
                                      *far = neighbour(transfer, group, 2 * side),
                                      *across = side < 0 ? after : before;
        if (!near)
            continue;
        int64_t offset = near->shape.offset;
        guesses[count++] = offset;
        guesses[count++] = offset - side * (side < 0 ? near : transfer)->shape.length;
        if (far)
            guesses[count++] = 2 * offset - far->shape.offset;
        if (far && across)
            guesses[count++] = across->shape.offset + far->shape.offset - offset;
    }
    if (before && after)
        guesses[count++] = (before->shape.offset + after->shape.offset) / 2;
    return count;
}

static void propose_offsets(struct editor *editor, const struct written_transfer *transfer)
{
    struct transfer_shape new = transfer->shape;
    int64_t guesses[20] = {0, transfer->elements - reach(transfer, &new) + new.offset};
    unsigned count = 2, own = 0;
    for (size_t group = 0; group < 2; group++)
        count += predict_offsets(transfer, group, guesses + count);
    for (unsigned i = 0; i < count; i++)
        own += guesses[i] == transfer->shape.offset;
    for (unsigned i = 0; i < count; i++) {
        unsigned votes = 0;
        for (unsigned k = 0; k < count; k++)
            votes += guesses[k] == guesses[i];
        new.offset = guesses[i];
        enum oddness oddness = votes <= own ? FAR_FETCHED
                               : own        ? MERE_SLIP
                               : votes > 1  ? UNLIKE_PEERS
                                            : OFF_BALANCE;
        struct edit *edit = own > 2 ? NULL : propose_fitting(editor, transfer, &new, oddness);
        if (!edit)
            continue;
        int64_t offsets[DIMENSIONS] = {0, 0, 0, new.offset};
        for (unsigned k = 0; k + 1 < DIMENSIONS; k++)
            offsets[k] = ir_attr_int(ir_item(ir_get(transfer->op, KEY_offsets), k), 0);
        if (transfer->op->kind == IR_MEMCPY_ND)
            set_attribute(editor, edit, transfer->op, KEY_offsets,
                          number_list(editor, offsets, DIMENSIONS));
        else
            set_attribute(editor, edit, transfer->op, KEY_offset, IR_INT(new.offset));
    }
}

static void read_transfer(struct editor *editor, struct ir_op *op, struct op_list *all)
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
    transfer->peers[0] = group(editor, "transfers", party, NULL, 0);
    transfer->peers[1] = group(editor, "transfers", buffer, NULL, 0);
    transfer->peers[2] = all;
    for (size_t i = 0; i < G_N_ELEMENTS(transfer->peers); i++) {
        transfer->places[i] = transfer->peers[i]->count;
        group_add(editor, transfer->peers[i], op);
    }
    struct transfer_shape shape = transfer->shape;
    shape.offset = transfer->rank * 2 + !transfer->task;
    transfer->alike =
        group(editor, "alike", buffer->op ? (const void *)party : buffer, NULL, shape_hash(&shape));
    group_add(editor, transfer->alike, op);
    site_of(transfer->alike->items[0])->is_named |= site_of(op)->is_named;
}

void propose_transfer_edits(struct editor *editor)
{
    struct op_list all = {0};
    VEC_FOR (op, editor->ops)
        if ((*op)->kind == IR_DMA_BD || (*op)->kind == IR_MEMCPY_ND)
            read_transfer(editor, *op, &all);
    VEC_FOR (op, all) {
        const struct written_transfer *transfer = transfer_of(*op);
        if (transfer->alike->items[0] == *op) {
            propose_peer_shapes(editor, transfer);
            propose_amounts(editor, transfer);
            for (unsigned i = 0; i < transfer->rank; i++)
                propose_dimension(editor, transfer, i);
        }
        propose_offsets(editor, transfer);
    }
}
