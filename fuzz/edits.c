/* The ways to make a case simpler. */
#include "fuzz/shrink.h"

/* A region's end goes only with its beginning, and a copy's two halves only together. */
void remove_ops(struct fuzz_case *c, unsigned first, unsigned count)
{
    if (c->ops[first].kind == DO_START && c->transfers[c->ops[first].subject].form == FORM_COPY) {
        first--;
        count++;
    }
    unsigned kept = first;
    uint32_t removed = 0; /* a bit for each region that opens from `first` on; innermost lowest */
    for (unsigned i = first; i < c->op_count; i++) {
        struct case_op op = c->ops[i];
        bool goes = op.kind == DO_END ? removed & 1 : i < first + count;
        removed = op.kind == DO_BEGIN ? removed << 1 | goes : removed >> (op.kind == DO_END);
        if (!goes)
            c->ops[kept++] = op;
    }
    c->op_count = kept;
}

#define SIMPLIFY(field, value) ((field) != (value) && ((field) = (value), true))

bool simplify_option(struct fuzz_case *c, unsigned option)
{
    switch (option) {
    case 0:
        return SIMPLIFY(c->dispatches, 1);
    case 1:
        return c->dispatches > 2 && SIMPLIFY(c->dispatches, 2);
    case 2:
        return SIMPLIFY(c->reclaims, false);
    case 3:
        return SIMPLIFY(c->unenforced, false);
    case 4:
        return SIMPLIFY(c->device, case_device(&aie2p));
    case 5:
        return SIMPLIFY(c->unit, 4);
    default:
        return SIMPLIFY(c->slow_cores, false);
    }
}

static void leave_partner(struct fuzz_case *c, unsigned number)
{
    struct case_stream *stream = &c->streams[number];
    if (stream->partner == NO_STREAM)
        return;
    struct case_stream *partner = &c->streams[stream->partner];
    partner->via = (struct case_end){.tile = private_tile(stream->partner)};
    partner->partner = stream->partner = NO_STREAM;
}

static void forget_inbox(struct fuzz_case *c, unsigned end)
{
    for (unsigned number = 0; number < c->transfer_count; number++)
        if (c->transfers[number].end == end || end_number(c->transfers[number].inbox, S2MM) == end)
            c->transfers[number].inbox = NO_STREAM;
}

static void remove_ops_of_end(struct fuzz_case *c, unsigned end)
{
    unsigned kept = 0;
    for (unsigned i = 0; i < c->op_count; i++) {
        const struct case_op *op = &c->ops[i];
        if (op_names_transfer(op) ? c->transfers[op->subject].end != end
                                  : !op_names_end(op) || op->subject != end)
            c->ops[kept++] = *op;
    }
    c->op_count = kept;
    forget_inbox(c, end);
}

static void make_flow(struct fuzz_case *c, unsigned number)
{
    leave_partner(c, number);
    c->streams[number].route = ROUTE_FLOW;
    c->streams[number].burst = 1;
    c->slow_cores &= ANY_BELOW(stream, CASE_STREAMS, c->streams[stream].route == ROUTE_CORE);
}

bool remove_stream(struct fuzz_case *c, unsigned number)
{
    if (c->streams[number].route == ROUTE_NONE)
        return false;
    make_flow(c, number);
    forget_inbox(c, end_number(number, S2MM));
    c->streams[number].route = ROUTE_NONE;
    return true;
}

bool remove_packets(struct fuzz_case *c, unsigned number)
{
    return c->streams[number].route != ROUTE_NONE && SIMPLIFY(c->streams[number].packets, false);
}

/* Only the odd channels of a mem tile are out of the ordinary. */
bool move_to_even_channel(struct fuzz_case *c, unsigned end)
{
    struct case_end *at = &c->streams[end / 2].ends[end % 2];
    if (!end_exists(c, end) || !end_spec(c, end)->splits_bds || at->channel % 2 == 0)
        return false;
    for (struct case_end even = {at->tile, 0, at->program};
         even.channel < end_spec(c, end)->channels; even.channel += 2)
        if (!channel_is_taken(c, even, end_direction(end))) {
            *at = even;
            return true;
        }
    return false;
}

static bool is_private(const struct fuzz_case *c, unsigned end)
{
    return tile_equal(end_at(c, end)->tile, private_tile(end / 2));
}

/* Leaves an end to an endless static program, on a tile of its own. */
bool make_end_static(struct fuzz_case *c, unsigned end)
{
    if (!end_exists(c, end) || end_is_endless(c, end ^ 1) || is_private(c, end ^ 1) ||
        (is_private(c, end) && end_at(c, end)->program == STATIC_RING))
        return false;
    remove_ops_of_end(c, end);
    make_flow(c, end / 2);
    c->streams[end / 2].ends[end % 2] = (struct case_end){private_tile(end / 2), 0, STATIC_RING};
    return true;
}

bool remove_program(struct fuzz_case *c, unsigned end)
{
    return end_exists(c, end) && end_at(c, end)->program == STATIC_ONCE &&
           SIMPLIFY(c->streams[end / 2].ends[end % 2].program, STATIC_NONE);
}

static void renumber_end(struct fuzz_case *c, unsigned from, unsigned to)
{
    forget_inbox(c, from);
    for (unsigned number = 0; number < c->transfer_count; number++)
        if (c->transfers[number].end == from)
            c->transfers[number].end = (uint8_t)to;
    for (struct case_op *op = c->ops; op < c->ops + c->op_count; op++)
        if (op_names_end(op) && op->subject == from)
            op->subject = (uint8_t)to;
}

static bool has_cycle(const struct fuzz_case *c, unsigned end)
{
    return ANY_BELOW(i, c->transfer_count, c->transfers[i].end == end && c->transfers[i].cyclic);
}

/* Sends need no wait at the end, so they shrink further than receives do. */
bool reverse_stream(struct fuzz_case *c, unsigned number)
{
    struct case_stream *stream = &c->streams[number];
    unsigned receiver = end_number(number, S2MM), sender = end_number(number, MM2S);
    struct case_end driven = stream->ends[S2MM];
    if (!end_exists(c, sender) || !end_is_endless(c, sender) || !is_private(c, sender) ||
        has_cycle(c, receiver))
        return false;
    for (unsigned tried = 0; find_end(c, driven.tile, MM2S, driven.channel) != CASE_ENDS; tried++) {
        if (tried || device_tile_kind(c->device, driven.tile.row) == TILE_MEM)
            return false;
        driven.channel ^= 1;
    }
    remove_ops_of_end(c, sender);
    renumber_end(c, receiver, sender);
    stream->ends[S2MM] = stream->ends[MM2S];
    stream->ends[MM2S] = driven;
    return true;
}

/* Moves all the work of one end to an earlier one of the same tile and direction. */
bool merge_ends(struct fuzz_case *c, unsigned place)
{
    unsigned from = place / CASE_ENDS, to = place % CASE_ENDS;
    if (from == to || (from ^ to) & 1 || !end_exists(c, from) || !end_exists(c, to) ||
        !end_on_shim(c, from) || !end_on_shim(c, to))
        return false;
    renumber_end(c, from, to);
    return remove_stream(c, from / 2);
}

bool move_to_shim(struct fuzz_case *c, unsigned end)
{
    struct case_end *at = &c->streams[end / 2].ends[end % 2];
    if (!end_exists(c, end) || end_on_shim(c, end) || at->program || !end_is_endless(c, end ^ 1) ||
        has_cycle(c, end))
        return false;
    for (struct case_end shim = {{0, 0}, 0, STATIC_NONE}; shim.channel < 2; shim.channel++)
        if (find_end(c, shim.tile, end_direction(end), shim.channel) == CASE_ENDS) {
            *at = shim;
            forget_inbox(c, end);
            return true;
        }
    return false;
}

static bool make_task(struct transfer_spec *transfer)
{
    if (transfer->form == FORM_TASK)
        return false;
    if (!is_task(transfer))
        transfer->id = NO_ID;
    transfer->form = FORM_TASK;
    transfer->outer_offset = false;
    return true;
}

static bool has_flagged_start(const struct fuzz_case *c, unsigned number)
{
    return ANY_BELOW(i, c->op_count,
                     c->ops[i].kind == DO_START && c->ops[i].subject == number && c->ops[i].flags);
}

bool simplify_transfer(struct fuzz_case *c, unsigned place)
{
    unsigned number = place / TRANSFER_EDITS;
    struct transfer_spec *transfer = &c->transfers[number];
    if (number >= c->transfer_count)
        return false;
    switch (place % TRANSFER_EDITS) {
    case 0:
        return (is_task(transfer) || !has_flagged_start(c, number)) && make_task(transfer);
    case 1:
        return SIMPLIFY(transfer->bds, 1);
    case 2:
        transfer->iterates = false;
        return SIMPLIFY(transfer->repeat, 0);
    case 3:
        return transfer->repeat > 1 && SIMPLIFY(transfer->repeat, 1);
    case 4:
        return SIMPLIFY(transfer->units, 1);
    case 5:
        return SIMPLIFY(transfer->shape, SHAPE_LINEAR);
    case 6:
        return SIMPLIFY(transfer->cyclic, false);
    case 7:
        return SIMPLIFY(transfer->twin, false);
    case 8:
        return SIMPLIFY(transfer->inbox, NO_STREAM);
    case 9:
        return SIMPLIFY(transfer->id, is_task(transfer) ? NO_ID : 0);
    case 10:
        return SIMPLIFY(transfer->iterates, false);
    case 11:
        return SIMPLIFY(transfer->locked, false);
    case 12:
        return SIMPLIFY(transfer->outer_offset, false);
    case 13:
        return transfer->id != NO_ID && transfer->id > 1 && transfer->id--;
    default: /* a copy that receives always has a token */
        return (transfer->form != FORM_COPY || end_direction(transfer->end) == MM2S) &&
               SIMPLIFY(transfer->token, false);
    }
}

bool simplify_op(struct fuzz_case *c, unsigned place)
{
    struct case_op *op = &c->ops[place / OP_EDITS];
    unsigned variant = place % OP_EDITS, flag = 1U << variant;
    if (place / OP_EDITS >= c->op_count)
        return false;
    if (variant < 3)
        return op->flags & flag && SIMPLIFY(op->flags, (uint8_t)(op->flags & ~flag));
    if (variant == 3)
        return op->kind == DO_BEGIN && op->count > 2 && op->count--;
    if (op->kind == DO_RELOAD)
        return SIMPLIFY(op->kind, DO_LOAD);
    /* A plain sync says less about a cause than an await does. */
    if (op->kind != DO_AWAIT)
        return false;
    *op = (struct case_op){.kind = DO_SYNC, .subject = c->transfers[op->subject].end};
    return true;
}

/* The ids after a task's move down when it goes, so the ids that the author chose follow them. */
bool remove_and_lower_ids(struct fuzz_case *c, unsigned place)
{
    if (place >= c->op_count || c->ops[place].kind != DO_CONFIGURE)
        return false;
    bool lowered = false;
    for (struct transfer_spec *transfer = c->transfers; transfer < c->transfers + c->transfer_count;
         transfer++)
        if (transfer->id != NO_ID && transfer->id && end_on_shim(c, transfer->end)) {
            transfer->id--;
            lowered = true;
        }
    if (lowered)
        remove_ops(c, place, 1);
    return lowered;
}

/* Where only the pushes matter, an earlier task of the channel is started again instead. */
bool restart_earlier(struct fuzz_case *c, unsigned place)
{
    const struct case_op *configure = &c->ops[place];
    if (place >= c->op_count || configure->kind != DO_CONFIGURE ||
        !is_task(&c->transfers[configure->subject]))
        return false;
    unsigned later = configure->subject, earlier = later;
    while (earlier-- && (c->transfers[earlier].end != c->transfers[later].end ||
                         !is_task(&c->transfers[earlier])))
        continue;
    if (earlier > later || case_has_op(c, DO_BEGIN))
        return false;
    for (struct case_op *op = c->ops + place + 1; op < c->ops + c->op_count; op++)
        if (op_names_transfer(op) && op->subject == later)
            op->subject = (uint8_t)earlier;
    remove_ops(c, place, 1);
    return true;
}

bool lower_probe_count(struct fuzz_case *c, unsigned place)
{
    uint8_t *counts[PROBE_EDITS] = {&c->probe.trips, &c->probe.iterations, &c->probe.releases,
                                    &c->probe.acquires};
    return *counts[place] > 1 && (*counts[place])--;
}
