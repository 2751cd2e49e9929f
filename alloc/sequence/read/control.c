/* Runs a block op by op, and inlines the sequences of other devices. */
#include "alloc/sequence/read/reader.h"

#include <inttypes.h>

bool pass_arguments(struct sequence_reader *reader, const struct ir_op *op, unsigned first,
                    const struct ir_block *block)
{
    const char *callee = ir_get_string(op, KEY_callee);
    if (op->operand_count - first != block->arg_count)
        return read_error(reader, op, "@%s takes %u arguments, but is given %u", callee,
                          block->arg_count, op->operand_count - first);
    for (unsigned i = 0; i < block->arg_count; i++) {
        struct ir_value *operand = ir_operand(op, first + i);
        if (!ir_type_equal(operand->type, block->args[i].type))
            return read_error(reader, op, "argument %u is not of the type that @%s declares", i,
                              callee);
        set_value(reader, &block->args[i], value_of(reader, operand));
    }
    return true;
}

static bool read_configure(struct sequence_reader *reader, const struct ir_op *op)
{
    struct ir_op *outer = reader->configured;
    reader->configured = read_symbol(reader, op, KEY_symbol, IR_DEVICE);
    if (!reader->configured)
        return false;
    size_t first = reader->sequence->steps.count;
    add_load(reader, op, reader->configured);
    follow_outline(reader, first);
    adopt_tiles(reader, reader->configured);
    bool done = read_block(reader, ir_body(op));
    reader->configured = outer;
    return done;
}

static bool read_run(struct sequence_reader *reader, const struct ir_op *op)
{
    if (!reader->configured)
        return read_error(reader, op, "aiex.run must be inside an aiex.configure");
    const struct ir_op *callee = read_symbol(reader, op, KEY_callee, IR_SEQUENCE);
    if (!callee)
        return false;
    if (ANY_BELOW(i, reader->depth, reader->callers[i] == callee))
        return read_error(reader, reader->root, "this sequence never ends: @%s runs itself",
                          ir_sym_name(callee));
    if (reader->depth == MAX_RUN_DEPTH)
        return read_error(reader, op,
                          "sequences run each other more than %d deep, which is the "
                          "limit",
                          MAX_RUN_DEPTH);
    reader->callers[reader->depth++] = callee;
    bool done = pass_arguments(reader, op, 0, ir_body(callee)) && read_regions(reader, callee);
    reader->depth--;
    return done;
}

static void read_guard(struct sequence_reader *reader, const struct ir_op *op)
{
    if (op->kind == IR_ASSERT) {
        const char *message = ir_get_string(op, KEY_msg);
        if (!value_number(reader, op, op->operands[0]) && !has_placeholders(reader))
            read_error(reader, op, "this assertion fails: %s", message ? message : "");
        return;
    }
    uint32_t value = (uint32_t)read_number(reader, op, KEY_value, 0);
    int64_t max = ir_get_int(op, KEY_max, 0);
    int64_t divisor = MAX(ir_get_int(op, KEY_divisor, 1), 1);
    if (op->kind == IR_ASSERT_FIELD && value > max && !has_placeholders(reader))
        read_error(reader, op, "%u does not fit a field that holds at most %" PRId64, value, max);
    if (value % divisor && !(value == 1 && ir_get_flag(op, KEY_allow_unit)))
        read_error(reader, op, "%u is not a multiple of %" PRId64, value, divisor);
}

/* An op of another dialect that only computes a result matters when that result is used. */
static void read_other(struct sequence_reader *reader, const struct ir_op *op)
{
    for (unsigned i = 0; i < op->result_count; i++)
        set_value(reader, &op->results[i], (struct value){.kind = VALUE_OPAQUE});
    if (!op->result_count || op->region_count || op->kind == IR_CALL || IR_NAMED(op, "aie"))
        read_gap(reader, op, ir_op_name(op));
}

static void read_leaf(struct sequence_reader *reader, const struct ir_op *op)
{
    static void (*const readers[IR_KIND_COUNT])(struct sequence_reader *, const struct ir_op *) = {
        [IR_CONFIGURE_TASK... IR_START_CHAIN_FOR] = read_task_op,
        [IR_BD_POOL_POP... IR_BD_POOL_PUSH] = read_pool_op,
        [IR_MEMCPY_ND] = read_copy,
        [IR_ASSERT_FIELD... IR_ASSERT_DIVISIBLE] = read_guard,
        [IR_ASSERT] = read_guard,
        [IR_CONSTANT... IR_BITCAST] = read_arithmetic,
        [IR_SUBVIEW... IR_MEMREF_CAST] = read_view,
    };
    if (readers[op->kind])
        readers[op->kind](reader, op);
    else if (!read_raw_op(reader, op))
        read_other(reader, op);
}

static bool read_op(struct sequence_reader *reader, const struct ir_op *op)
{
    size_t first = reader->sequence->steps.count;
    ir_look_ahead(op);
    reader->saw_runtime = false;
    switch (op->kind) {
    case IR_FOR:
        return read_for(reader, op);
    case IR_IF:
        return read_if(reader, op);
    case IR_WHILE:
    case IR_INDEX_SWITCH:
    case IR_EXECUTE_REGION:
        return read_regions(reader, op);
    case IR_CONFIGURE:
        return read_configure(reader, op);
    case IR_RUN:
        return read_run(reader, op);
    case IR_YIELD ... IR_SWITCH:
    case IR_CONDITION:
    case IR_END:
    case IR_RETURN:
    case IR_EVENT:
    case IR_GET_GLOBAL:
    case IR_TILE:
        return true;
    default:
        read_leaf(reader, op);
        follow_outline(reader, first);
        return true;
    }
}

bool read_block(struct sequence_reader *reader, const struct ir_block *block)
{
    return !block || IR_ALL_OPS(op, block, read_op(reader, op) && spend_work(reader, op, 1));
}
