#include "fuzz/shrink.h"

#include "fuzz/case/contract.h"

#include <glib.h>
#include <string.h>

enum { MOST_OPS_FOR_PAIRS = 48 };

struct shrinker {
    struct fuzz_case *best;
    case_test *still_fails;
    void *context;
};

/* Changes the case at the given place, in a way that no other edit undoes. False if it cannot. */
typedef bool edit(struct fuzz_case *c, unsigned place);

/* Drops the ops that have lost their subject, and numbers the transfers afresh. */
static void tidy(struct fuzz_case *c)
{
    struct transfer_spec transfers[CASE_TRANSFERS];
    unsigned numbers[CASE_TRANSFERS] = {0}, count = 0, kept = 0;
    bool in_region = false;
    for (unsigned i = 0; i < c->op_count; i++) {
        struct case_op op = c->ops[i];
        if (op.kind == DO_CONFIGURE && end_exists(c, c->transfers[op.subject].end)) {
            transfers[count] = c->transfers[op.subject];
            numbers[op.subject] = ++count;
        }
        if ((op_names_transfer(&op) && !numbers[op.subject]) ||
            (op_names_end(&op) && !end_exists(c, op.subject)) || (op.kind == DO_END && !in_region))
            continue;
        in_region = op.kind == DO_BEGIN || (in_region && op.kind != DO_END);
        if (op_names_transfer(&op))
            op.subject = (uint8_t)(numbers[op.subject] - 1);
        c->ops[kept++] = op;
    }
    c->op_count = kept;
    c->transfer_count = count;
    memcpy(c->transfers, transfers, count * sizeof *transfers);
}

/* A region's end goes only with its beginning, and a copy's two halves only together. */
static void remove_ops(struct fuzz_case *c, unsigned first, unsigned count)
{
    if (c->ops[first].kind == DO_START && c->transfers[c->ops[first].subject].form == FORM_COPY) {
        first--;
        count++;
    }
    unsigned kept = first;
    for (unsigned i = first; i < c->op_count; i++)
        if (i >= first + count || c->ops[i].kind == DO_END)
            c->ops[kept++] = c->ops[i];
    c->op_count = kept;
}

/* An edit takes with it the ops that it has made wrong, such as the wait for a token that is gone.
 */
static bool try_case(struct shrinker *shrinker, struct fuzz_case *candidate)
{
    tidy(candidate);
    for (unsigned breach; (breach = first_breach(candidate)) < candidate->op_count; tidy(candidate))
        remove_ops(candidate, breach, 1);
    if (!keeps_contract(candidate) || !shrinker->still_fails(shrinker->context, candidate))
        return false;
    *shrinker->best = *candidate;
    return true;
}

static bool remove_stretches(struct shrinker *shrinker)
{
    bool progress = false;
    for (unsigned length = shrinker->best->op_count / 2 + 1; length; length /= 2)
        for (unsigned last = shrinker->best->op_count; last; last -= MIN(last, length)) {
            struct fuzz_case candidate = *shrinker->best;
            unsigned first = last - MIN(last, length);
            if (first >= candidate.op_count)
                continue;
            remove_ops(&candidate, first, last - first);
            progress |=
                candidate.op_count < shrinker->best->op_count && try_case(shrinker, &candidate);
        }
    return progress;
}

static bool go_together(const struct fuzz_case *c, unsigned first, unsigned second)
{
    return c->ops[first].kind <= DO_START && c->ops[second].kind == c->ops[first].kind;
}

/* A transfer can often go only with the one that it feeds, or with one that keeps the ids alike. */
static bool remove_pairs(struct shrinker *shrinker)
{
    const struct fuzz_case *best = shrinker->best;
    for (unsigned second = best->op_count; best->op_count <= MOST_OPS_FOR_PAIRS && second--;)
        for (unsigned first = second; first--;) {
            struct fuzz_case candidate = *best;
            remove_ops(&candidate, second, 1);
            if (first >= candidate.op_count || candidate.op_count == best->op_count)
                continue;
            remove_ops(&candidate, first, 1);
            if (go_together(best, first, second) && try_case(shrinker, &candidate))
                return true;
        }
    return false;
}

#define SIMPLIFY(field, value) ((field) != (value) && ((field) = (value), true))

static bool has_core(const struct fuzz_case *c)
{
    for (unsigned lane = 0; lane < CASE_LANES; lane++)
        if (c->lanes[lane].route == ROUTE_CORE)
            return true;
    return false;
}

static bool simplify_option(struct fuzz_case *c, unsigned option)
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
        return SIMPLIFY(c->arch, ARCH_AIE2P);
    case 5:
        return SIMPLIFY(c->unit, 4);
    default:
        return SIMPLIFY(c->slow_cores, false);
    }
}

enum { OPTION_EDITS = 7 };

static void leave_partner(struct fuzz_case *c, unsigned number)
{
    struct lane *lane = &c->lanes[number];
    if (lane->partner == NO_LANE)
        return;
    struct lane *partner = &c->lanes[lane->partner];
    partner->via = (struct lane_end){.tile = private_tile(lane->partner)};
    partner->partner = lane->partner = NO_LANE;
}

static void forget_inbox(struct fuzz_case *c, unsigned end)
{
    for (unsigned number = 0; number < c->transfer_count; number++)
        if (c->transfers[number].end == end || end_number(c->transfers[number].inbox, S2MM) == end)
            c->transfers[number].inbox = NO_LANE;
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
    c->lanes[number].route = ROUTE_FLOW;
    c->lanes[number].burst = 1;
    c->slow_cores &= has_core(c);
}

static bool remove_lane(struct fuzz_case *c, unsigned number)
{
    if (c->lanes[number].route == ROUTE_NONE)
        return false;
    make_flow(c, number);
    forget_inbox(c, end_number(number, S2MM));
    c->lanes[number].route = ROUTE_NONE;
    return true;
}

static bool is_private(const struct fuzz_case *c, unsigned end)
{
    return tile_equal(end_at(c, end)->tile, private_tile(end / 2));
}

/* Leaves an end to an endless static program, on a tile of its own. */
static bool automate_end(struct fuzz_case *c, unsigned end)
{
    if (!end_exists(c, end) || end_is_endless(c, end ^ 1) || is_private(c, end ^ 1) ||
        (is_private(c, end) && end_at(c, end)->preset == PRESET_RING))
        return false;
    remove_ops_of_end(c, end);
    make_flow(c, end / 2);
    c->lanes[end / 2].ends[end % 2] = (struct lane_end){private_tile(end / 2), 0, PRESET_RING};
    return true;
}

static bool remove_preset(struct fuzz_case *c, unsigned end)
{
    return end_exists(c, end) && end_at(c, end)->preset == PRESET_ONCE &&
           SIMPLIFY(c->lanes[end / 2].ends[end % 2].preset, PRESET_NONE);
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
    for (unsigned number = 0; number < c->transfer_count; number++)
        if (c->transfers[number].end == end && c->transfers[number].cyclic)
            return true;
    return false;
}

/* Sends need no wait at the end, so they shrink further than receives do. */
static bool reverse_lane(struct fuzz_case *c, unsigned number)
{
    struct lane *lane = &c->lanes[number];
    unsigned receiver = end_number(number, S2MM), sender = end_number(number, MM2S);
    struct lane_end driven = lane->ends[S2MM];
    if (!end_exists(c, sender) || !end_is_endless(c, sender) || !is_private(c, sender) ||
        has_cycle(c, receiver))
        return false;
    for (unsigned tried = 0; find_end(c, driven.tile, MM2S, driven.channel) != CASE_ENDS; tried++) {
        if (tried || driven.tile.row == 1)
            return false;
        driven.channel ^= 1;
    }
    remove_ops_of_end(c, sender);
    renumber_end(c, receiver, sender);
    lane->ends[S2MM] = lane->ends[MM2S];
    lane->ends[MM2S] = driven;
    return true;
}

/* Moves all the work of one end to an earlier one of the same tile and direction. */
static bool merge_ends(struct fuzz_case *c, unsigned place)
{
    unsigned from = place / CASE_ENDS, to = place % CASE_ENDS;
    if (from == to || (from ^ to) & 1 || !end_exists(c, from) || !end_exists(c, to) ||
        !end_on_shim(c, from) || !end_on_shim(c, to))
        return false;
    renumber_end(c, from, to);
    return remove_lane(c, from / 2);
}

static bool move_to_shim(struct fuzz_case *c, unsigned end)
{
    struct lane_end *at = &c->lanes[end / 2].ends[end % 2];
    if (!end_exists(c, end) || end_on_shim(c, end) || at->preset || !end_is_endless(c, end ^ 1) ||
        has_cycle(c, end))
        return false;
    for (struct lane_end shim = {{0, 0}, 0, PRESET_NONE}; shim.channel < 2; shim.channel++)
        if (find_end(c, shim.tile, end_direction(end), shim.channel) == CASE_ENDS) {
            *at = shim;
            forget_inbox(c, end);
            return true;
        }
    return false;
}

enum { TRANSFER_EDITS = 11, OP_EDITS = 5, PROBE_EDITS = 4 };

static bool make_task(struct transfer_spec *transfer)
{
    if (transfer->form == FORM_TASK)
        return false;
    if (!is_task(transfer))
        transfer->id = NO_ID;
    transfer->form = FORM_TASK;
    return true;
}

static bool has_flagged_start(const struct fuzz_case *c, unsigned number)
{
    for (const struct case_op *op = c->ops; op < c->ops + c->op_count; op++)
        if (op->kind == DO_START && op->subject == number && op->flags)
            return true;
    return false;
}

static bool simplify_transfer(struct fuzz_case *c, unsigned place)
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
        return SIMPLIFY(transfer->repeat, 0);
    case 3:
        return transfer->repeat > 1 && SIMPLIFY(transfer->repeat, 1);
    case 4:
        return SIMPLIFY(transfer->units, 1);
    case 5:
        return SIMPLIFY(transfer->strided, false);
    case 6:
        return SIMPLIFY(transfer->cyclic, false);
    case 7:
        return SIMPLIFY(transfer->twin, false);
    case 8:
        return SIMPLIFY(transfer->inbox, NO_LANE);
    case 9:
        return SIMPLIFY(transfer->id, is_task(transfer) ? NO_ID : 0);
    default: /* a copy that receives always has a token */
        return (transfer->form != FORM_COPY || end_direction(transfer->end) == MM2S) &&
               SIMPLIFY(transfer->token, false);
    }
}

static bool simplify_op(struct fuzz_case *c, unsigned place)
{
    struct case_op *op = &c->ops[place / OP_EDITS];
    unsigned variant = place % OP_EDITS, flag = 1U << variant;
    if (place / OP_EDITS >= c->op_count)
        return false;
    if (variant < 3)
        return op->flags & flag && SIMPLIFY(op->flags, (uint8_t)(op->flags & ~flag));
    if (variant == 3)
        return op->kind == DO_BEGIN && op->count > 2 && SIMPLIFY(op->count, op->count - 1);
    if (op->kind == DO_RELOAD)
        return SIMPLIFY(op->kind, DO_LOAD);
    /* A plain sync says less about a cause than an await does. */
    if (op->kind == DO_AWAIT)
        *op = (struct case_op){.kind = DO_SYNC, .subject = c->transfers[op->subject].end};
    else
        return false;
    return true;
}

/* The ids after a task's move down when it goes, so the ids that the author chose follow them. */
static bool remove_and_lower_ids(struct fuzz_case *c, unsigned place)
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
static bool restart_earlier(struct fuzz_case *c, unsigned place)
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

static bool try_edits(struct shrinker *shrinker, edit *change, unsigned places)
{
    bool progress = false;
    struct fuzz_case candidate = *shrinker->best;
    for (unsigned place = 0; place < places; place++)
        if (change(&candidate, place)) {
            progress |= try_case(shrinker, &candidate);
            candidate = *shrinker->best;
        }
    return progress;
}

static bool lower_probe_count(struct fuzz_case *c, unsigned place)
{
    uint8_t *counts[PROBE_EDITS] = {&c->probe.trips, &c->probe.iterations, &c->probe.releases,
                                    &c->probe.acquires};
    return *counts[place] > 1 && SIMPLIFY(*counts[place], *counts[place] - 1);
}

/* The edits that take away the most come first. */
static bool shrink_once(struct shrinker *shrinker)
{
    const struct fuzz_case *best = shrinker->best;
    if (best->probe.acquires)
        return try_edits(shrinker, lower_probe_count, PROBE_EDITS);
    bool progress = try_edits(shrinker, remove_lane, CASE_LANES);
    progress |= try_edits(shrinker, automate_end, CASE_ENDS);
    progress |= try_edits(shrinker, reverse_lane, CASE_LANES);
    progress |= try_edits(shrinker, simplify_option, OPTION_EDITS);
    progress |= remove_stretches(shrinker);
    progress |= try_edits(shrinker, remove_preset, CASE_ENDS);
    progress |= try_edits(shrinker, move_to_shim, CASE_ENDS);
    progress |= try_edits(shrinker, simplify_op, best->op_count * OP_EDITS);
    progress |= try_edits(shrinker, simplify_transfer, best->transfer_count * TRANSFER_EDITS);
    return progress || try_edits(shrinker, merge_ends, CASE_ENDS * CASE_ENDS) ||
           try_edits(shrinker, remove_and_lower_ids, best->op_count) ||
           try_edits(shrinker, restart_earlier, best->op_count) || remove_pairs(shrinker);
}

void shrink_case(struct fuzz_case *c, case_test *still_fails, void *context)
{
    struct shrinker shrinker = {c, still_fails, context};
    while (shrink_once(&shrinker))
        continue;
}
