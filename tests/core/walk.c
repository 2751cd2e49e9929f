/* The plain walk of a random body. It shares only the parser with the product's cores. */
#include "alloc/passes.h"
#include "tests/core/random_body.h"

#include <string.h>

struct walker {
    struct arena *arena;
    int64_t *values;
    struct walk_step now;
    walk_steps steps;
    size_t most_steps;
};

static int64_t value_of(const struct walker *w, struct ir_value *value)
{
    const struct ir_op *op = ir_resolve(value)->op;
    if (op && op->kind == IR_BUFFER)
        return ir_get_int(op, KEY_address, 0) / 4;
    return op && op->kind == IR_CONSTANT ? ir_get_int(op, KEY_value, 0)
                                         : w->values[ir_resolve(value)->id];
}

static void take_step(struct walker *w, enum core_action_kind kind, int64_t lock, int64_t value)
{
    w->now.kind = kind;
    w->now.lock = (unsigned)lock;
    w->now.value = (int32_t)value;
    *VEC_ADD(w->arena, w->steps) = w->now;
    memset(w->now.was_written, 0, sizeof w->now.was_written);
}

static void write_word(struct walker *w, int64_t at, int64_t value)
{
    w->now.words[at] = (uint32_t)value;
    w->now.was_written[at] = true;
}

static int64_t walk_block(struct walker *w, const struct ir_block *block);

static int64_t walk_op(struct walker *w, const struct ir_op *op, const int64_t *in)
{
    const struct ir_attr *amount = ir_get(op, KEY_value);
    int64_t result = 0;
    switch (op->kind) {
    case IR_USE_LOCK:
        take_step(w, ir_get_int(op, KEY_action, 0) == LOCK_RELEASE ? CORE_RELEASE : CORE_ACQUIRE,
                  ir_get_int(ir_operand(op, 0)->op, KEY_lockID, 0),
                  ir_attr_value(amount) ? value_of(w, ir_attr_value(amount))
                                        : ir_attr_int(amount, 0));
        return 0;
    case IR_END:
        take_step(w, CORE_END, 0, 0);
        return 0;
    case IR_LOAD:
        return (int32_t)w->now.words[in[0] + in[1]];
    case IR_STORE:
        write_word(w, in[1] + in[2], in[0]);
        return 0;
    case IR_CALL:
        for (int64_t at = in[0]; at < in[0] + 64; at++)
            write_word(w, at, w->now.words[at] ^ 5);
        return 0;
    case IR_IF:
        return walk_block(w, op->regions[!in[0]].first);
    case IR_FOR:
        result = in[3];
        for (int64_t index = in[0]; index < in[1]; index += in[2]) {
            w->values[ir_body(op)->args[0].id] = index;
            w->values[ir_body(op)->args[1].id] = result;
            result = walk_block(w, ir_body(op));
        }
        return result;
    default:
        return ir_evaluate(op, in, &result) ? result : in[0];
    }
}

/* Returns what the block yields. */
static int64_t walk_block(struct walker *w, const struct ir_block *block)
{
    int64_t result = 0;
    for (const struct ir_op *op = block->first; op && w->steps.count < w->most_steps;) {
        int64_t in[4] = {0};
        for (unsigned i = 0; i < op->operand_count; i++)
            in[i] = value_of(w, op->operands[i]);
        if (op->successor_count) {
            const struct ir_successor *next = &op->successors[op->kind == IR_COND_BR && !in[0]];
            for (unsigned i = 0; i < next->operand_count; i++)
                in[i] = value_of(w, next->operands[i]);
            for (unsigned i = 0; i < next->operand_count; i++)
                w->values[next->block->args[i].id] = in[i];
            op = next->block->first;
            continue;
        }
        result = walk_op(w, op, in);
        if (op->result_count)
            w->values[op->results->id] = result;
        op = op->next;
    }
    return result;
}

walk_steps walk_body(struct lone_core *lone, const uint32_t *words, size_t most_steps)
{
    struct program program = {0};
    struct ir ir = {&lone->arena, &lone->findings, &lone->options, .program = &program};
    if (!mlir_parse(&ir, &lone->source))
        return (walk_steps){0};
    struct walker walker = {&lone->arena, ARENA_ARRAY(&lone->arena, int64_t, ir.value_count),
                            .most_steps = most_steps};
    memcpy(walker.now.words, words, sizeof walker.now.words);
    const struct ir_op *device = ir_first(ir_body(ir.module), IR_DEVICE);
    walk_block(&walker, ir_body(ir_first(ir_body(device), IR_CORE)));
    return walker.steps;
}
