/* Static counts of a core's accesses. Only the ops around the accesses are looked at. */
#include "alloc/fifo/plan.h"

enum { MAX_EVENTS = 4096, MAX_ROUNDS = 256, MAX_STEPS = 1 << 20 };

/* Consecutive accesses of one endpoint. */
struct access_span {
    struct ir_op *const *first, *const *end;
};

/* Removes from `rest` the first child of `parent` that holds accesses, and gives those. */
static struct ir_op *take_child(const struct ir_op *parent, struct access_span *rest,
                                struct access_span *inside)
{
    struct ir_op *child = *rest->first;
    while (ir_parent(child) != parent)
        child = ir_parent(child);
    inside->first = rest->first;
    while (rest->first < rest->end && ir_is_inside(*rest->first, child))
        rest->first++;
    inside->end = rest->first;
    return child;
}

static struct access_span all_accesses(const struct endpoint *end)
{
    return (struct access_span){end->accesses.items, end->accesses.items + end->accesses.count};
}

static bool constant_operand(const struct ir_op *op, unsigned index, int64_t *number)
{
    return ir_operand_op(op, index, IR_CONSTANT) && ir_fold(ir_operand(op, index), number);
}

static int64_t count_trips(const struct ir_op *op)
{
    int64_t bounds[3];
    if (op->kind != IR_FOR || !ALL_BELOW(i, 3, constant_operand(op, i, &bounds[i])))
        return UNKNOWN_COUNT;
    return bounds[2] > 0 ? MIN(ir_loop_trips(bounds), COUNT_CEILING) : UNKNOWN_COUNT;
}

bool is_endless_while(const struct ir_op *op)
{
    int64_t goes_on = 0;
    if (op->kind != IR_WHILE)
        return false;
    const struct ir_op *test = ir_body(op)->first;
    while (test && test->kind == IR_CONSTANT)
        test = test->next;
    return test && test->kind == IR_CONDITION && constant_operand(test, 0, &goes_on) && goes_on;
}

bool is_endless_loop(const struct ir_op *op)
{
    return is_endless_while(op) || count_trips(op) >= FOREVER_TRIPS;
}

int64_t count_runs(const struct ir_op *op)
{
    int64_t runs = 1;
    while (op->block->index == 0) {
        op = ir_parent(op);
        if (op->kind == IR_CORE || op->kind == IR_SEQUENCE)
            return runs < COUNT_CEILING ? runs : UNKNOWN_COUNT;
        int64_t trips = count_trips(op);
        if (trips == UNKNOWN_COUNT || trips >= FOREVER_TRIPS)
            break;
        runs = count_times(runs, trips);
    }
    return UNKNOWN_COUNT;
}

/* A loop counts only if a second pass leaves as many held as the first. */
static int64_t held_after(const struct ir_op *parent, struct access_span rest, int64_t held,
                          int *steps)
{
    while (held >= 0 && rest.first < rest.end) {
        struct access_span inside;
        const struct ir_op *child = take_child(parent, &rest, &inside);
        int64_t trips = count_trips(child);
        if (++*steps > MAX_STEPS || (child != *inside.first && trips == UNKNOWN_COUNT))
            return UNKNOWN_COUNT;
        if (child == *inside.first)
            held = held_after_access(child, held);
        else if (trips > 0)
            held = held_after(child, inside, held, steps);
        if (trips > 1 && held_after(child, inside, held, steps) != held)
            return UNKNOWN_COUNT;
    }
    return MAX(held, UNKNOWN_COUNT);
}

int64_t held_at_end(const struct endpoint *end)
{
    int steps = 0;
    return held_after(end->core, all_accesses(end), 0, &steps);
}

struct flattening {
    struct arena *arena;
    op_list events;
    int steps;
};

static bool flatten(struct flattening *flat, const struct ir_op *parent, struct access_span rest,
                    const struct ir_known *counters);

static bool flatten_loop(struct flattening *flat, const struct ir_op *loop,
                         struct access_span inside, const struct ir_known *counters)
{
    int64_t trips = count_trips(loop), step = 0;
    struct ir_known counter = {ir_body(loop)->args, 0, counters};
    if (trips == UNKNOWN_COUNT || trips > MAX_EVENTS)
        return false;
    constant_operand(loop, 0, &counter.number);
    constant_operand(loop, 2, &step);
    for (int64_t trip = 0; trip < trips; trip++) {
        counter.number += trip ? step : 0;
        if (!flatten(flat, loop, inside, &counter))
            return false;
    }
    return true;
}

static bool flatten_branch(struct flattening *flat, const struct ir_op *branch,
                           struct access_span inside, const struct ir_known *counters)
{
    int64_t condition;
    if (!ir_fold_with(ir_operand(branch, 0), counters, &condition))
        return false;
    while (inside.first < inside.end) {
        struct access_span part;
        const struct ir_op *child = take_child(branch, &inside, &part);
        if (child->block->region == &branch->regions[condition ? 0 : 1] &&
            !flatten(flat, branch, part, counters))
            return false;
    }
    return true;
}

/* Lists the accesses in the order that one pass of `parent` makes them. */
static bool flatten(struct flattening *flat, const struct ir_op *parent, struct access_span rest,
                    const struct ir_known *counters)
{
    bool is_known = true;
    while (is_known && rest.first < rest.end) {
        struct access_span inside;
        struct ir_op *child = take_child(parent, &rest, &inside);
        if (++flat->steps > MAX_STEPS)
            return false;
        if (child == *inside.first)
            *VEC_ADD(flat->arena, flat->events) = child;
        else if (child->kind == IR_FOR)
            is_known = flatten_loop(flat, child, inside, counters);
        else
            is_known = child->kind == IR_IF && flatten_branch(flat, child, inside, counters);
        is_known &= flat->events.count <= MAX_EVENTS;
    }
    return is_known;
}

/* Once a round ends holding what it began with, it takes exactly what it releases. */
static bool settle(const op_list *events, struct period *period)
{
    int64_t held = 0;
    for (int round = 0; round < MAX_ROUNDS; round++) {
        int64_t before = held;
        period->objects = 0;
        VEC_FOR (op, *events) {
            if ((*op)->kind == IR_FIFO_RELEASE)
                period->objects += ir_get_int(*op, KEY_size, 0);
            else if (!period->first_acquire)
                period->first_acquire = *op;
            held = held_after_access(*op, held);
            if (held < 0)
                return false;
        }
        if (held == before)
            return true;
    }
    return false;
}

bool find_period(struct plan *plan, const struct endpoint *end, struct period *period)
{
    if (!end->accesses.count)
        return false;
    struct access_span all = all_accesses(end);
    struct flattening flat = {.arena = plan->ir->arena};
    for (const struct ir_op *loop = *all.first; loop != end->core; loop = ir_parent(loop)) {
        flat.events.count = 0;
        if ((loop->kind == IR_FOR || is_endless_while(loop)) && ir_is_inside(all.end[-1], loop) &&
            flatten(&flat, loop, all, NULL)) {
            *period = (struct period){.loop = loop};
            return settle(&flat.events, period);
        }
    }
    return false;
}
