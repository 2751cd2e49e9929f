/* Whether a case gives a compiler any cause to refuse it. */

#include "fuzz/case/contract.h"
#include "fuzz/case/traits.h"

/* What a compiler may call a mistake. */
#define SUSPECT_TRAITS (TRAIT(TOKENLESS) | TRAIT(SECOND_FREE) | TRAIT(LATE_AWAIT))
/* What needs particular ids, which may be in use, or a poll, which may never return. */
#define DEMANDING_TRAITS (TRAIT(PIN) | TRAIT(CUT_COPY) | TRAIT(RECLAIM))
/* After these, it cannot be asked to know all that the contract does about pushes and tokens. */
#define OBSCURING_TRAITS                                                         \
    (TRAIT(WRITTEN_PUSH) | TRAIT(WIDE_SYNC) | TRAIT(UNENFORCED) | TRAIT(RESET) | \
     TRAIT(SKIPPED_LOAD) | TRAIT(RELOAD))

/* The most ids that any compiler could still hold on each tile. */
struct id_count {
    struct contract contract;
    bool awaits_release;
    unsigned held[CASE_COLUMNS][CASE_ROWS];
    bool holds[CASE_TRANSFERS];
};

static void count_static_ids(struct id_count *count, const struct fuzz_case *c)
{
    for (unsigned end = 0; end < CASE_ENDS; end++) {
        const struct case_stream *stream = &c->streams[end / 2];
        struct tile tile = stream->route == ROUTE_FLOW ? end_at(c, end)->tile : stream->via.tile;
        count->held[tile.col][tile.row] += stream->route == ROUTE_FLOW
                                               ? end_at(c, end)->program != STATIC_NONE
                                           : stream->route == ROUTE_NONE ? 0
                                                                         : stream->depth + 1U;
    }
}

/* A compiler may keep its tasks off them from the start. */
static void count_chosen_ids(struct id_count *count, const struct fuzz_case *c)
{
    uint64_t chosen[CASE_COLUMNS] = {0};
    for (const struct transfer_spec *at = c->transfers; at < c->transfers + c->transfer_count; at++)
        if (!is_task(at))
            chosen[end_at(c, at->end)->tile.col] |= UINT64_C(1) << at->id;
    for (unsigned col = 0; col < CASE_COLUMNS; col++)
        count->held[col][0] += (unsigned)__builtin_popcountll(chosen[col]);
}

/* False at the first cause for a refusal. */
static bool visit(void *context, const struct case_op *op)
{
    struct id_count *count = context;
    const struct fuzz_case *c = count->contract.c;
    if (op->kind == DO_BEGIN && op->flags & REGION_RUN_TIME && !op->count)
        return false; /* a compiler answers for the body too, which the contract has not seen */
    if (!op_names_transfer(op))
        return contract_step(&count->contract, op);
    const struct transfer_spec *transfer = &c->transfers[op->subject];
    if (op->kind == DO_START && (count->contract.ends[transfer->end].units == ENDLESS_UNITS ||
                                 (transfer->cyclic && start_runs(c, op) > MAX_REPEAT + 1)))
        return false; /* one of its pushes would never run */
    contract_step(&count->contract, op);
    struct tile tile = end_at(c, transfer->end)->tile;
    unsigned *held = &count->held[tile.col][tile.row];
    if (op->kind == DO_CONFIGURE && is_task(transfer)) {
        *held += ids_taken(c, transfer);
        count->holds[op->subject] = true;
    } else if (count->holds[op->subject] &&
               (op->kind == DO_FREE || (op->kind == DO_AWAIT && count->awaits_release))) {
        *held -= ids_taken(c, transfer);
        count->holds[op->subject] = false;
    }
    return *held <= (unsigned)__builtin_popcountll(end_bds(c, transfer->end));
}

bool may_be_refused(const struct fuzz_case *c)
{
    trait_set traits = case_traits(c);
    if (traits & (SUSPECT_TRAITS | DEMANDING_TRAITS | OBSCURING_TRAITS))
        return true;
    struct id_count count = {.awaits_release =
                                 !(traits & (TRAIT(POOL) | TRAIT(RESTART) | TRAIT(OTHER_AWAIT)))};
    contract_init(&count.contract, c);
    count_static_ids(&count, c);
    count_chosen_ids(&count, c);
    return !case_walk(c, 0, c->op_count, visit, &count);
}
