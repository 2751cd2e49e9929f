/* Which lengths, sizes, strides, offsets and repeat counts a transfer may have been meant to have.
 */
#include "alloc/edit/transfer.h"

#include <string.h>

enum { REACH = 2 };            /* neighbours on each side that a transfer is compared with */
enum { MOST_PREDICTIONS = 9 }; /* of predict_offsets */

static void propose_size(struct editor *editor, const struct written_transfer *transfer,
                         unsigned dimension, int64_t size, enum oddness oddness)
{
    struct transfer_shape changed = transfer->shape;
    changed.sizes[dimension] = size;
    changed.length = size_product(&changed, transfer->first, transfer->rank);
    if (size > 0 && size <= INT32_MAX)
        propose_shape(editor, transfer, changed, oddness);
}

static void propose_length(struct editor *editor, const struct written_transfer *transfer,
                           int64_t length, enum oddness oddness)
{
    const struct transfer_shape *shape = &transfer->shape;
    for (unsigned i = transfer->rank; i-- > transfer->first;) {
        int64_t others =
            size_product(shape, transfer->first, i) * size_product(shape, i + 1, transfer->rank);
        if (others && length % others == 0 && shape->strides[i])
            propose_size(editor, transfer, i, length / others - shape->padding[i], oddness);
    }
}

static void propose_runs(struct editor *editor, const struct written_transfer *transfer,
                         int64_t count, enum oddness oddness)
{
    struct transfer_shape changed = transfer->shape;
    changed.repeats = count - 1;
    /* Moving the same bytes once more could hide a mistake; for a drain, it mostly is one. */
    const struct ir_op *party = party_of(transfer->op);
    bool advances = (transfer->first && changed.strides[0]) || ir_get(transfer->op, KEY_iteration);
    if (!advances && oddness == OFF_BALANCE && count > runs_of(transfer, &transfer->shape))
        oddness = MERE_SLIP;
    if (!advances && count == 1 && party->kind != IR_DMA_START && is_drain(party))
        oddness = UNLIKE_PEERS;
    if (transfer->op->kind == IR_MEMCPY_ND)
        propose_size(editor, transfer, 0, count, oddness);
    else if (transfer->task && count <= INT32_MAX)
        propose_shape(editor, transfer, changed, oddness);
}

static void propose_amounts(struct editor *editor, const struct written_transfer *transfer)
{
    const struct transfer_shape *shape = &transfer->shape;
    int64_t length = shape->length, count = runs_of(transfer, shape), object = transfer->object;
    int64_t steps = transfer->first
                        ? shape->sizes[0]
                        : ir_field_int(ir_get(transfer->op, KEY_iteration), KEY_size, 1);
    int64_t covered = size_product(shape, transfer->first, transfer->rank);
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
    bool tiles = stride < 2 || ANY_BELOW(i, count, strides[i] == stride);
    strides[count++] = stride * 2;
    strides[count++] = stride / 2;
    for (unsigned i = 0; i < count && own + 1 < transfer->rank; i++) {
        struct transfer_shape changed = *shape;
        changed.strides[own] = strides[i];
        if (strides[i] > 1 && strides[i] <= INT32_MAX)
            propose_shape(editor, transfer, changed,
                          tiles           ? FAR_FETCHED
                          : i + 2 < count ? OFF_BALANCE
                                          : MERE_SLIP);
    }
    int64_t slips[] = {size * 2, size / 2, size + 1, size - 1};
    for (size_t i = 0; i < G_N_ELEMENTS(slips); i++)
        propose_size(editor, transfer, own, slips[i], i < 2 || size % 2 ? MERE_SLIP : FAR_FETCHED);
}

static const struct written_transfer *neighbour(const struct written_transfer *transfer,
                                                size_t among, int step)
{
    size_t place = transfer->places[among] + (size_t)step;
    return place < transfer->peers[among]->count ? transfer_of(transfer->peers[among]->items[place])
                                                 : NULL;
}

/* A neighbour whose shape differs in one number shows what that should be. */
static void propose_peer_shapes(struct editor *editor, const struct written_transfer *transfer)
{
    const struct transfer_shape *shape = &transfer->shape;
    for (size_t among = 0; among < G_N_ELEMENTS(transfer->peers); among++)
        for (int step = -REACH; step <= REACH; step++) {
            const struct written_transfer *peer = neighbour(transfer, among, step);
            if (!peer || peer->rank != transfer->rank ||
                memcmp(peer->shape.padding, shape->padding, sizeof shape->padding) != 0 ||
                !peer->task != !transfer->task)
                continue;
            struct transfer_shape changed = peer->shape;
            unsigned differences = changed.repeats != shape->repeats;
            for (unsigned i = 0; i < transfer->rank; i++)
                differences += (unsigned)(changed.sizes[i] != shape->sizes[i]) +
                               (changed.strides[i] != shape->strides[i]);
            changed.offset = shape->offset;
            size_t own = transfer->alike->count, theirs = peer->alike->count;
            if (differences == 1)
                propose_shape(editor, transfer, changed,
                              own > theirs        ? FAR_FETCHED
                              : among == ANYWHERE ? MERE_SLIP
                              : own < theirs      ? UNLIKE_PEERS
                                                  : OFF_BALANCE);
        }
}

/* Offsets mostly stay, or advance by a step that the neighbours show. */
static unsigned predict_offsets(const struct written_transfer *transfer, size_t among,
                                int64_t *guesses)
{
    unsigned count = 0;
    const struct written_transfer *before = neighbour(transfer, among, -1),
                                  *after = neighbour(transfer, among, 1);
    for (int side = -1; side <= 1; side += 2) {
        const struct written_transfer *near = side < 0 ? before : after,
                                      *far = neighbour(transfer, among, 2 * side),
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

static void set_offset(struct editor *editor, struct edit *edit, const struct ir_op *op,
                       int64_t offset)
{
    int64_t offsets[DIMENSIONS] = {0, 0, 0, offset};
    for (unsigned k = 0; k + 1 < DIMENSIONS; k++)
        offsets[k] = ir_item_int(ir_get(op, KEY_offsets), k, 0);
    if (op->kind == IR_MEMCPY_ND)
        set_attribute(editor, edit, op, KEY_offsets, number_list(editor, offsets, DIMENSIONS));
    else
        set_attribute(editor, edit, op, KEY_offset, IR_INT(offset));
}

static void propose_offsets(struct editor *editor, const struct written_transfer *transfer)
{
    struct transfer_shape changed = transfer->shape;
    int64_t guesses[2 + 2 * MOST_PREDICTIONS] = {
        0, transfer->elements - reach_of(transfer, &changed) + changed.offset};
    unsigned count = 2, own = 0;
    for (size_t among = ON_CHANNEL; among <= ON_BUFFER; among++)
        count += predict_offsets(transfer, among, guesses + count);
    for (unsigned i = 0; i < count; i++)
        own += guesses[i] == transfer->shape.offset;
    for (unsigned i = 0; i < count; i++) {
        unsigned votes = 0;
        for (unsigned k = 0; k < count; k++)
            votes += guesses[k] == guesses[i];
        changed.offset = guesses[i];
        enum oddness oddness = votes <= own ? FAR_FETCHED
                               : own        ? MERE_SLIP
                               : votes > 1  ? UNLIKE_PEERS
                                            : OFF_BALANCE;
        struct edit *edit = own > 2 ? NULL : propose_fitting(editor, transfer, &changed, oddness);
        if (edit)
            set_offset(editor, edit, transfer->op, changed.offset);
    }
}

/* One line of a loop makes transfers at even steps, and they are mostly meant to tile the buffer.
 */
static void propose_offset_step(struct editor *editor, const struct written_transfer *first)
{
    int64_t count = (int64_t)first->alike->count, step = first->elements / count;
    int64_t old = count > 1 ? transfer_of(first->alike->items[1])->shape.offset : step;
    if (old == step || first->elements % count || reach_of(first, &first->shape) > step ||
        VEC_ANY(op, *first->alike,
                transfer_of(*op)->shape.offset != old * (op - first->alike->items)))
        return;
    struct edit *edit = count > 2 ? propose(editor, first->alike->items[1], OFF_BALANCE) : NULL;
    if (!edit)
        return;
    VEC_FOR (op, *first->alike)
        set_offset(editor, edit, *op, step * (op - first->alike->items));
    edit->fault =
        TEXT(editor, "the offsets of these %ld transfers go up by %ld, and should go up by %ld",
             count, old, step);
    edit->cure = TEXT(editor, "let the offset go up by %ld", step);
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
            propose_offset_step(editor, transfer);
            for (unsigned i = 0; i < transfer->rank; i++)
                propose_dimension(editor, transfer, i);
        }
        propose_offsets(editor, transfer);
    }
}
