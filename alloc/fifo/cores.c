/* Turns acquires and releases into lock ops, a choice of buffers, and pushes by cores. */
#include "alloc/fifo/plan.h"

/* A word of the core's own. With no `word` it is always 0. */
struct object_counter {
    struct ir_value *word, *index;
};

struct rotation {
    const struct endpoint *end;
    const struct endpoint *receiver; /* an endless out-of-order channel that the core keeps going */
    struct object_counter first;     /* the buffer of the oldest object held */
    struct object_counter held;      /* only where `known_held` will not do */
    struct object_counter released;  /* for `receiver` */
    int64_t known_held;
};

static struct ir_value *number(struct op_builder at, int64_t value)
{
    return build_constant(at, &ir_i32, value);
}

static struct ir_value *calculate(struct op_builder at, enum ir_kind kind, struct ir_value *a,
                                  int64_t b)
{
    return build_value(at, kind, &ir_i32, a, number(at, b));
}

static struct ir_value *equals(struct op_builder at, struct ir_value *a, int64_t b)
{
    struct ir_value *result = build_value(at, IR_CMPI, &ir_i1, a, number(at, b));
    ir_set_int(at.ir, result->op, KEY_predicate, CMP_EQ);
    return result;
}

static struct ir_value *load(struct op_builder at, struct object_counter counter)
{
    return counter.word ? build_value(at, IR_LOAD, &ir_i32, counter.word, counter.index)
                        : number(at, 0);
}

static void store(struct op_builder at, struct object_counter counter, struct ir_value *value)
{
    ir_insert_before(
        at.next, IR_MAKE(at.ir, IR_STORE, at.next->origin, 0, value, counter.word, counter.index));
}

static void advance(struct op_builder at, struct object_counter counter, int64_t step,
                    int64_t modulus)
{
    if (step % modulus != 0)
        store(at, counter,
              calculate(at, IR_REMUI, calculate(at, IR_ADDI, load(at, counter), step), modulus));
}

static struct object_counter start_counter(struct ir *ir, const struct endpoint *end)
{
    struct op_builder at = {ir, ir_body(end->core)->first};
    struct ir_op *word = ir_create(ir, IR_ALLOC, end->op->origin, 0, 1, 0);
    ir_insert_before(at.next, word)->results->type = make_row_type(ir, &ir_i32, 1);
    struct object_counter counter = {word->results, build_constant(at, &ir_index, 0)};
    store(at, counter, number(at, 0));
    return counter;
}

/* True if nothing is held whenever control may pass from one block's accesses to another's. */
static bool held_is_static(const struct endpoint *end)
{
    const struct ir_block *block = NULL;
    int64_t held = 0;
    VEC_FOR (op, end->accesses) {
        if (held != 0 && (*op)->block != block)
            return false;
        block = (*op)->block;
        held = held_after_access(*op, held);
    }
    return held == 0 || block == ir_body(end->core);
}

static void use_locks(struct op_builder at, const struct endpoint *end, enum lock_action action,
                      struct ir_attr amount)
{
    bool of_full_objects = (action != LOCK_RELEASE) == end->drains;
    for (size_t i = 0; i < end->segments.count; i++) {
        struct ir_value *lock = endpoint_segment(end, i)->locks[of_full_objects];
        if (!lock || (amount.kind == ATTR_INT && amount.integer <= 0))
            continue;
        struct ir_op *use = make_use_lock(at.ir, at.next->origin, lock, action, 0);
        ir_set(at.ir, ir_insert_before(at.next, use), KEY_value, amount);
    }
}

/* An acquire names all that the core wants to hold, so it takes only what is missing. */
static void take_missing(struct op_builder at, const struct rotation *rotation, int64_t size)
{
    int64_t repeat = rotation->end->pool->repeat;
    struct ir_attr amount = IR_INT((size - rotation->known_held) * repeat);
    if (rotation->held.word) {
        struct ir_value *before = load(at, rotation->held);
        struct ir_value *after = calculate(at, IR_MAXSI, before, size);
        struct ir_value *missing = build_value(at, IR_SUBI, &ir_i32, after, before);
        store(at, rotation->held, after);
        amount = IR_VALUE(repeat == 1 ? missing : calculate(at, IR_MULI, missing, repeat));
    }
    use_locks(at, rotation->end, LOCK_ACQUIRE_AT_LEAST, amount);
}

/* The endpoint's part of an object, as the type that the acquire gives. */
static struct ir_value *view_part(struct op_builder at, const struct endpoint *end,
                                  struct ir_value *object, const struct ir_type *type)
{
    int64_t offset = endpoint_segment(end, 0)->offset;
    if (offset == 0 && ir_type_equal(type, object->type))
        return object;
    struct ir_type *plain = arena_copy(at.ir->arena, type, sizeof *type);
    plain->strides = NULL;
    plain->offset = 0;
    return build_value(at, IR_VIEW, plain, object,
                       build_constant(at, &ir_index, offset * ir_stored_bits(end->pool->type) / 8));
}

static void choose_objects(struct op_builder at, const struct rotation *rotation,
                           struct ir_op *acquire)
{
    const struct pool *pool = rotation->end->pool;
    struct ir_value *first = rotation->first.word ? load(at, rotation->first) : NULL;
    for (unsigned k = 0; k < acquire->result_count; k++) {
        struct ir_value *object = pool->buffers[k % pool->depth];
        for (int64_t turn = 1; first && turn < pool->depth; turn++) {
            struct ir_op *choice =
                IR_MAKE(at.ir, IR_SELECT, at.next->origin, 1, equals(at, first, turn),
                        pool->buffers[(turn + k) % pool->depth], object);
            choice->results->type = object->type;
            object = ir_insert_before(at.next, choice)->results;
        }
        ir_replace(&acquire->results[k],
                   view_part(at, rotation->end, object, acquire->results[k].type));
    }
}

/* If `is_due`: wait for room in the channel's queue, and push the tagged BD. Gives the push. */
static struct ir_op *push_if(struct op_builder at, struct ir_value *is_due,
                             enum direction direction, int64_t channel, int64_t tag)
{
    static const enum ir_kind steps[] = {IR_CORE_POLL, IR_CORE_PUSH};
    struct ir *ir = at.ir;
    struct ir_op *branch = ir_create(ir, IR_IF, at.next->origin, 1, 0, 2);
    ir_insert_before(at.next, branch)->operands[0] = is_due;
    struct ir_block *block = ir_add_block(ir, branch->regions, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        struct ir_op *op = ir_append(block, ir_create(ir, steps[i], branch->origin, 0, 0, 0));
        ir_set_int(ir, op, KEY_direction, direction);
        ir_set_int(ir, op, KEY_channel, channel);
    }
    ir_set_int(ir, block->last, KEY_bd_tag, tag);
    return ir_append(block, ir_create(ir, IR_YIELD, branch->origin, 0, 0, 0))->prev;
}

static void push_oldest_buffer(struct op_builder at, const struct rotation *rotation)
{
    const struct endpoint *end = rotation->end;
    const struct ir_attr *tags = ir_field(end->push, KEY_bd_tags);
    struct ir_value *first = load(at, rotation->first);
    for (uint32_t i = 0; i < tags->count; i++)
        push_if(at, equals(at, first, i), end->drains ? S2MM : MM2S,
                ir_field_int(end->push, KEY_channel, 0), ir_item_int(tags, i, 0));
}

/* An out-of-order push takes at most 256 packets, so the core keeps one more push queued. */
static void top_up_receiver(struct op_builder at, const struct rotation *rotation)
{
    const struct endpoint *receiver = rotation->receiver;
    struct ir_value *is_due = equals(at, load(at, rotation->released), 0);
    for (size_t i = 0; i < receiver->segments.count; i++) {
        struct ir_op *push = push_if(at, is_due, S2MM, receiver->channel, receiver->first_tag);
        ir_set_int(at.ir, push, KEY_repeat_count, MAX_REPEAT);
        ir_set_int(at.ir, push, KEY_out_of_order, true);
    }
    advance(at, rotation->released, 1, MAX_REPEAT + 1);
}

static void release(struct op_builder at, const struct rotation *rotation, int64_t size)
{
    const struct endpoint *end = rotation->end;
    use_locks(at, end, LOCK_RELEASE, IR_INT(size * end->pool->repeat));
    if (rotation->held.word)
        store(at, rotation->held, calculate(at, IR_SUBI, load(at, rotation->held), size));
    for (int64_t i = 0; rotation->receiver && i < size; i++)
        top_up_receiver(at, rotation);
    for (int64_t i = 0; end->push && i < size; i++) {
        push_oldest_buffer(at, rotation);
        advance(at, rotation->first, 1, end->pool->depth);
    }
    if (!end->push)
        advance(at, rotation->first, size, end->pool->depth);
}

void lower_accesses(struct ir *ir, const struct endpoint *end)
{
    const struct endpoint *filler = pool_endpoint(end->pool, END_DMA, false);
    struct rotation rotation = {.end = end};
    if (end->pool->depth > 1)
        rotation.first = start_counter(ir, end);
    if (!held_is_static(end))
        rotation.held = start_counter(ir, end);
    if (end->drains && filler && filler->out_of_order && !filler->iterations) {
        rotation.receiver = filler;
        rotation.released = start_counter(ir, end);
    }
    VEC_FOR (op, end->accesses) {
        struct op_builder at = {ir, *op};
        int64_t size = ir_get_int(*op, KEY_size, 0);
        if ((*op)->kind == IR_FIFO_ACQUIRE) {
            take_missing(at, &rotation, size);
            choose_objects(at, &rotation, *op);
        } else {
            release(at, &rotation, size);
        }
        rotation.known_held = held_after_access(*op, rotation.known_held);
    }
}
