/* Gives acquires and releases their buffers and locks, and adds the pushes that cores make. */
#include "alloc/fifo/plan.h"

static void resolve_access(struct plan *plan, const struct endpoint *end, struct ir_op *op,
                           int64_t index)
{
    struct ir *ir = plan->ir;
    const struct pool *pool = end->pool;
    bool acquires = op->kind == IR_FIFO_ACQUIRE;
    size_t count = 0, buffers = acquires ? (size_t)pool->depth : 0;
    op->operands = ARENA_ARRAY(ir->arena, struct ir_value *, buffers + end->segments.count);
    for (; count < buffers; count++)
        op->operands[count] = pool->buffers[count];
    for (size_t i = 0; i < end->segments.count; i++) {
        struct ir_value *lock = endpoint_segment(end, i)->locks[acquires == end->drains];
        if (lock)
            op->operands[count++] = lock;
    }
    op->operand_count = (uint16_t)count;
    ir_unset(op, KEY_symbol);
    ir_unset(op, KEY_port);
    ir_set_int(ir, op, KEY_index, index);
    ir_set_int(ir, op, KEY_depth, pool->depth);
    ir_set_int(ir, op, KEY_repeatCount, pool->repeat);
    if (acquires)
        ir_set_int(ir, op, KEY_offset, endpoint_segment(end, 0)->offset);
}

/* A word of the core's own, which counts the objects released, modulo something. */
struct tally {
    struct ir_value *word, *zero;
    int64_t modulus;
};

static void store_tally(struct builder at, struct tally tally, struct ir_value *value)
{
    struct ir_op *store = ir_create(at.ir, IR_STORE, at.next->origin, 3, 0, 0);
    store->operands[0] = value;
    store->operands[1] = tally.word;
    store->operands[2] = tally.zero;
    ir_insert_before(at.next, store);
}

static struct tally start_tally(struct ir *ir, const struct endpoint *end, int64_t modulus)
{
    struct builder at = {ir, ir_body(end->core)->first};
    struct ir_op *word = ir_insert_before(at.next, ir_create(ir, IR_ALLOC, end->op->origin, 0, 1, 0));
    word->results->type = make_row_type(ir, &ir_i32, 1);
    struct tally tally = {word->results, build_constant(at, &ir_index, 0), modulus};
    store_tally(at, tally, build_constant(at, &ir_i32, 0));
    return tally;
}

/* Counts one object, and gives the count before it. */
static struct ir_value *advance_tally(struct builder at, struct tally tally)
{
    struct ir_value *count = build_value(at, IR_LOAD, &ir_i32, tally.word, tally.zero);
    struct ir_value *next = build_value(at, IR_ADDI, &ir_i32, count, build_constant(at, &ir_i32, 1));
    store_tally(at, tally,
                build_value(at, IR_REMUI, &ir_i32, next, build_constant(at, &ir_i32, tally.modulus)));
    return count;
}

/* If count == wanted: wait for room in the channel's queue, and push. Gives the push. */
static struct ir_op *push_if(struct builder at, struct ir_value *count, int64_t wanted,
                             enum direction direction, int64_t channel)
{
    static const enum ir_kind steps[] = {IR_CORE_POLL, IR_CORE_PUSH};
    struct ir *ir = at.ir;
    struct ir_value *is_due =
        build_value(at, IR_CMPI, &ir_i1, count, build_constant(at, &ir_i32, wanted));
    ir_set_int(ir, is_due->op, KEY_predicate, CMP_EQ);
    struct ir_op *branch = ir_insert_before(at.next, ir_create(ir, IR_IF, at.next->origin, 1, 0, 2));
    branch->operands[0] = is_due;
    struct ir_block *block = ir_add_block(ir, branch->regions, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        struct ir_op *op = ir_append(block, ir_create(ir, steps[i], branch->origin, 0, 0, 0));
        ir_set_int(ir, op, KEY_direction, direction);
        ir_set_int(ir, op, KEY_channel, channel);
    }
    return ir_append(block, ir_create(ir, IR_YIELD, branch->origin, 0, 0, 0))->prev;
}

static void push_released_buffer(struct builder at, const struct endpoint *end,
                                 struct ir_value *count)
{
    const struct ir_attr *tags = ir_field(end->push, KEY_bd_tags);
    int64_t channel = ir_attr_int(ir_field(end->push, KEY_channel), 0);
    for (uint32_t i = 0; i < tags->count; i++)
        ir_set_int(at.ir, push_if(at, count, i, end->drains ? S2MM : MM2S, channel), KEY_bd_tag,
                   ir_attr_int(ir_item(tags, i), 0));
}

/* An out-of-order push takes at most 256 packets, so the core keeps one more push queued. */
static void top_up_receiver(struct builder at, const struct endpoint *receiver,
                            struct ir_value *count)
{
    for (size_t i = 0; i < receiver->segments.count; i++) {
        struct ir_op *push = push_if(at, count, 0, S2MM, receiver->channel);
        ir_set_int(at.ir, push, KEY_bd_tag, receiver->first_tag);
        ir_set_int(at.ir, push, KEY_repeat_count, MAX_REPEAT);
        ir_set_int(at.ir, push, KEY_out_of_order, true);
    }
}

static void add_pushes(struct ir *ir, const struct endpoint *end)
{
    const struct endpoint *receiver = pool_endpoint(end->pool, END_DMA, false);
    if (!end->push && !(end->drains && receiver && receiver->out_of_order && !receiver->iterations))
        return;
    struct tally tally = start_tally(ir, end, end->push ? end->pool->depth : MAX_REPEAT + 1);
    VEC_FOR (op, end->accesses) {
        if ((*op)->kind != IR_FIFO_RELEASE)
            continue;
        /* A stand-in after the release lends its origin and its place to what is built. */
        struct builder at = {ir, ir_insert_after(*op, ir_create(ir, IR_EVENT, (*op)->origin, 0, 0, 0))};
        for (int64_t i = MIN(ir_get_int(*op, KEY_size, 0), end->pool->depth); i > 0; i--) {
            struct ir_value *count = advance_tally(at, tally);
            if (end->push)
                push_released_buffer(at, end, count);
            else
                top_up_receiver(at, receiver, count);
        }
        ir_erase(at.next);
    }
}

void lower_accesses(struct plan *plan)
{
    int64_t *used = ARENA_ARRAY(plan->ir->arena, int64_t, tile_slots(plan->ir->device));
    VEC_FOR (end, plan->endpoints) {
        if (!(*end)->accesses.count)
            continue;
        int64_t index = used[tile_slot(plan->ir->device, (*end)->at)]++;
        VEC_FOR (op, (*end)->accesses)
            resolve_access(plan, *end, *op, index);
        add_pushes(plan->ir, *end);
    }
}
