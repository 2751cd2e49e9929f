/* Checks each core's acquires and releases against one another, and against the far end. */
#include "alloc/fifo/plan.h"

static const struct ir_op *first_acquire(const struct endpoint *end)
{
    struct ir_op **acquire = VEC_FIND(op, end->accesses, (*op)->kind == IR_FIFO_ACQUIRE);
    return acquire ? *acquire : NULL;
}

static const struct ir_op *loop_around(const struct ir_op *op)
{
    do
        op = ir_parent(op);
    while (op && op->kind != IR_FOR && !is_endless_while(op));
    return op;
}

static bool check_balance(struct plan *plan, const struct endpoint *end, size_t from, size_t to)
{
    int64_t acquired = 0, released = 0;
    const struct ir_op *blamed = end->accesses.items[from], *release = blamed;
    for (size_t i = from; i < to; i++) {
        const struct ir_op *op = end->accesses.items[i];
        if (op->kind == IR_FIFO_ACQUIRE && !acquired)
            blamed = op;
        else if (op->kind != IR_FIFO_ACQUIRE)
            release = op;
        *(op->kind == IR_FIFO_ACQUIRE ? &acquired : &released) += ir_get_int(op, KEY_size, 0);
    }
    return released <= acquired ||
           ir_error(plan->ir, blamed,
                    "each pass of the loop releases %ld object%s of @%s, but acquires only %ld",
                    released, plural((uint64_t)released), end->name, acquired) ||
           ir_note(plan->ir, release, "the last release is here") ||
           ir_note(plan->ir, loop_around(blamed), "the loop starts here");
}

/* A loop with further accesses in inner loops is left alone: its balance depends on their trips. */
static bool check_over_release(struct plan *plan, const struct endpoint *end)
{
    struct ir_op *const *ops = end->accesses.items;
    size_t count = end->accesses.count;
    for (size_t from = 0, to = 0; from < count; from = to) {
        const struct ir_op *loop = loop_around(ops[from]);
        while (to < count && loop_around(ops[to]) == loop)
            to++;
        bool has_more = (from > 0 && ir_is_inside(ops[from - 1], loop)) ||
                        (to < count && ir_is_inside(ops[to], loop));
        if (loop && !has_more && !check_balance(plan, end, from, to))
            return false;
    }
    return true;
}

/* The releases that static bounds make certain. */
struct releases {
    int64_t objects;
    const struct ir_op *first;
    bool are_all; /* there are no others */
};

static struct releases count_releases(const struct endpoint *end)
{
    struct releases releases = {.are_all = true};
    VEC_FOR (op, end->accesses) {
        if ((*op)->kind != IR_FIFO_RELEASE)
            continue;
        int64_t runs = count_runs(*op);
        releases.are_all &= runs != UNKNOWN_COUNT;
        if (runs == UNKNOWN_COUNT)
            continue;
        releases.objects =
            count_plus(releases.objects, count_times(runs, ir_get_int(*op, KEY_size, 0)));
        releases.first = releases.first ? releases.first : *op;
    }
    return releases;
}

/* Marks the latest error; returns false. */
static bool claim_hang(struct plan *plan)
{
    ir_latest_finding(plan->ir)->code = COMPILE_CERTAIN_HANG;
    return false;
}

static bool refuse_excess(struct plan *plan, const struct endpoint *end, const struct endpoint *dma,
                          struct releases releases)
{
    int64_t depth = end->pool->depth, budget = dma->iterations * depth;
    bool hangs = end->drains || releases.objects > budget + depth;
    const char *outcome =
        hangs ? "the core waits for ever"
              : arena_printf(plan->ir->arena, "%ld are never sent", releases.objects - budget);
    return ir_error(plan->ir, releases.first,
                    "the core releases %ld objects of @%s, but the DMA stops after %ld, so %s",
                    releases.objects, end->name, budget, outcome) ||
           (hangs && claim_hang(plan)) ||
           ir_note(plan->ir, dma->op, "the DMA makes %ld passes over %ld buffers", dma->iterations,
                   depth);
}

static bool check_budget(struct plan *plan, const struct endpoint *end)
{
    const struct pool *pool = end->pool;
    const struct endpoint *dma = NULL;
    VEC_FOR (other, pool->endpoints)
        dma = (*other)->iterations ? *other : dma;
    if (!dma || end->selects)
        return true;
    struct releases releases = count_releases(end);
    int64_t budget = dma->iterations * pool->depth;
    if (releases.first && releases.objects > budget)
        return refuse_excess(plan, end, dma, releases);
    int64_t possible = releases.objects + (end->drains ? pool->depth : 0);
    if (budget <= possible || !releases.are_all || !first_acquire(end) || dma->selects ||
        pool->initial || dma->drains == end->drains || !pool_needs_locks(plan, pool))
        return true;
    return ir_error(plan->ir, dma->op,
                    "the DMA of @%s is set to %s %ld objects (%ld passes over %ld buffers), but "
                    "waits for ever after %ld",
                    dma->name, dma->drains ? "send" : "receive", budget, dma->iterations,
                    pool->depth, possible) ||
           claim_hang(plan) ||
           ir_note(plan->ir, releases.first ? releases.first : end->op,
                   "the core releases %ld in all", releases.objects);
}

static bool is_certain_to_end(const struct ir_op *core)
{
    return !ir_body(core)->next &&
           !IR_ANY_WITHIN(op, core, op->kind == IR_WHILE || is_endless_loop(op));
}

static bool check_held_at_end(struct plan *plan, const struct endpoint *end)
{
    const struct ir_op *acquire = first_acquire(end);
    int64_t held = acquire ? held_at_end(end) : 0;
    if (held <= 0 || !pool_needs_locks(plan, end->pool) || !is_certain_to_end(end->core))
        return true;
    return ir_error(plan->ir, end->core,
                    "this core ends still holding %ld object%s of @%s; locks keep their values, so "
                    "the next run starts that short",
                    held, plural((uint64_t)held), end->name) ||
           ir_note(plan->ir, acquire, "it first acquires here");
}

static bool repeats_for_ever(struct plan *plan, const struct endpoint *end, struct period *period)
{
    if (!find_period(plan, end, period))
        return false;
    const struct ir_op *op = period->loop;
    while (op != end->core && !is_endless_loop(op))
        op = ir_parent(op);
    return op != end->core;
}

/* The end opposite `end`, if it would move objects for ever. */
static const struct endpoint *tireless_peer(struct plan *plan, const struct endpoint *end)
{
    struct period period;
    VEC_FOR (item, end->pool->endpoints) {
        const struct endpoint *peer = *item;
        if (peer->drains != end->drains && !peer->selects &&
            (peer->kind == END_DMA ? !peer->iterations
                                   : repeats_for_ever(plan, peer, &period) && period.objects))
            return peer;
    }
    return NULL;
}

static bool check_advances(struct plan *plan, const struct endpoint *end)
{
    struct period period;
    if (end->pool->initial || end->selects || !pool_needs_locks(plan, end->pool) ||
        !repeats_for_ever(plan, end, &period) || period.objects || !period.first_acquire)
        return true;
    const struct endpoint *peer = tireless_peer(plan, end);
    return !peer ||
           ir_error(plan->ir, period.first_acquire,
                    "an endless loop acquires from @%s and never releases, so %s", end->name,
                    end->drains ? "it sees the same objects on every pass, and no more arrive"
                                : "what it writes is never sent") ||
           claim_hang(plan) || ir_note(plan->ir, peer->op, "the other end waits here");
}

bool check_cores(struct plan *plan)
{
    static bool (*const checks[])(struct plan *, const struct endpoint *) = {
        check_over_release, check_budget, check_held_at_end, check_advances};
    for (size_t i = 0; i < G_N_ELEMENTS(checks); i++)
        if (!VEC_ALL(end, plan->endpoints, (*end)->kind != END_CORE || checks[i](plan, *end)))
            return false;
    return true;
}
