/* The values of a sequence: numbers, and views of host buffers. */
#include "alloc/sequence/read/reader.h"

#include <inttypes.h>

enum { MAX_GAPS = 64 };

bool fail_reading(struct sequence_reader *reader)
{
    if (reader->saw_runtime && !reader->outlining)
        ir_latest_finding(reader->ir)->hint =
            "this follows from the run-time values given; the host would refuse them";
    reader->failed = true;
    return false;
}

bool read_error(struct sequence_reader *reader, const struct ir_op *op, const char *format, ...)
{
    if (reader->failed)
        return false;
    va_list args;
    va_start(args, format);
    findings_vadd(reader->ir->findings, FINDING_COMPILE, SEVERITY_ERROR, op->origin, format, args);
    va_end(args);
    return fail_reading(reader);
}

void read_gap(struct sequence_reader *reader, const struct ir_op *op, const char *what)
{
    const struct program *program = reader->ir->program;
    if (reader->ir->options->for_output) {
        read_error(reader, op, "no instructions can be written for %s in a runtime sequence", what);
        return;
    }
    VEC_FOR (gap, program->gaps)
        if (gap->origin == op->origin || gap - program->gaps.items == MAX_GAPS)
            return;
    ir_gap(reader->ir, op, "%s in a runtime sequence is not modelled", what);
}

bool spend_work(struct sequence_reader *reader, const struct ir_op *op, uint64_t work)
{
    if (work > MAX_SEQUENCE_WORK - reader->work)
        return read_error(reader, op,
                          "the sequence unrolls to more than %d ops, which is the limit",
                          MAX_SEQUENCE_WORK);
    reader->work += work;
    if (reader->sequence->steps.count > MAX_SEQUENCE_STEPS)
        return read_error(reader, op,
                          "the sequence unrolls to more than %d steps, which is the limit",
                          MAX_SEQUENCE_STEPS);
    return !reader->failed;
}

struct value value_of(const struct sequence_reader *reader, struct ir_value *value)
{
    value = ir_resolve(value);
    struct value known = reader->values[value->id];
    if (known.kind != VALUE_UNSET && known.kind != VALUE_TILE)
        return known;
    int64_t number;
    if (ir_fold(value, &number))
        return (struct value){.kind = VALUE_NUMBER, .number = number};
    return (struct value){.kind = VALUE_STATIC, .alias = value};
}

struct ir_op *static_op(const struct sequence_reader *reader, struct ir_value *value,
                        enum ir_kind kind)
{
    struct value known = value_of(reader, value);
    struct ir_op *op = known.kind == VALUE_STATIC && !known.runtime ? known.alias->op : NULL;
    return op && op->kind == kind ? op : NULL;
}

static void ask_for_value(struct sequence_reader *reader, const struct ir_op *op, uint32_t arg)
{
    if (reader->failed)
        return;
    reader->failed = true;
    const char *name = ir_body(reader->root)->args[arg].name;
    arg += reader->ir->options->first_argument;
    struct finding *error = findings_add(
        reader->ir->findings, FINDING_INPUT, SEVERITY_ERROR, op->origin,
        "this needs the run-time value of argument %u (%%%s): give it as [arg%u] value = ...", arg,
        name ? name : "", arg);
    error->hint = arena_printf(reader->ir->arena, "on the command line, --set arg%u.value=N", arg);
}

int64_t value_number(struct sequence_reader *reader, const struct ir_op *op, struct ir_value *value)
{
    struct value known = value_of(reader, value);
    if (known.kind != VALUE_NUMBER) {
        read_error(reader, op,
                   "the value of %%%s cannot be worked out from constants and the "
                   "sequence's scalar arguments",
                   value->name ? value->name : "");
        return 0;
    }
    reader->saw_runtime |= known.runtime;
    reader->needs_values |= known.runtime;
    if (known.missing && !reader->outlining)
        ask_for_value(reader, op, known.index);
    return known.missing ? 0 : known.number;
}

int64_t attr_number(struct sequence_reader *reader, const struct ir_op *op,
                    const struct ir_attr *attr, int64_t fallback)
{
    if (attr && attr->kind == ATTR_INT)
        return attr->integer;
    return attr && attr->kind == ATTR_VALUE ? value_number(reader, op, ir_attr_value(attr))
                                            : fallback;
}

int64_t read_number(struct sequence_reader *reader, const struct ir_op *op, enum ir_key key,
                    int64_t fallback)
{
    return attr_number(reader, op, ir_get(op, key), fallback);
}

uint32_t read_field(struct sequence_reader *reader, const struct ir_op *op, enum ir_key key,
                    uint32_t fallback, uint32_t max)
{
    int64_t number = read_number(reader, op, key, fallback);
    if (number >= 0 && number <= max)
        return (uint32_t)number;
    read_error(reader, op, "%s is %" PRId64 ", but must be from 0 to %u", ir_key_name(key), number,
               max);
    return 0;
}

static struct value compute(struct sequence_reader *reader, const struct ir_op *op)
{
    struct value result = {.kind = VALUE_NUMBER};
    int64_t operands[3] = {0};
    for (unsigned i = 0; i < op->operand_count && i < G_N_ELEMENTS(operands); i++) {
        struct value operand = value_of(reader, op->operands[i]);
        if (op->kind == IR_SELECT && i == 0 && operand.kind == VALUE_NUMBER && !operand.runtime)
            return value_of(reader, op->operands[operand.number ? 1 : 2]);
        if (operand.kind != VALUE_NUMBER)
            return (struct value){.kind = VALUE_OPAQUE};
        operands[i] = operand.number;
        result.runtime |= operand.runtime;
        if (operand.missing) {
            result.missing = true;
            result.index = operand.index;
        }
    }
    if (!result.missing && !ir_evaluate(op, operands, &result.number))
        result.kind = VALUE_OPAQUE;
    return result;
}

void read_arithmetic(struct sequence_reader *reader, const struct ir_op *op)
{
    struct value result = {.kind = VALUE_OPAQUE};
    if (op->kind != IR_CONSTANT)
        result = compute(reader, op);
    else if (ir_fold(op->results, &result.number))
        result.kind = VALUE_NUMBER;
    set_value(reader, op->results, result);
}

/* In bytes. False unless the view is one run of consecutive elements. */
static bool subview_shift(struct sequence_reader *reader, const struct ir_op *op, int64_t *shift)
{
    const struct ir_type *source = ir_operand(op, 0)->type;
    const struct ir_attr *offsets = ir_get(op, KEY_offsets);
    if (ir_count(offsets) != source->rank)
        return false;
    int64_t elements = 0;
    int64_t dense_stride = 1;
    int64_t run = 1;
    for (uint32_t d = source->rank; d--;) {
        int64_t stride = source->strides ? source->strides[d] : dense_stride;
        int64_t size = attr_number(reader, op, ir_item(ir_get(op, KEY_sizes), d), 1);
        int64_t step = attr_number(reader, op, ir_item(ir_get(op, KEY_strides), d), 1);
        if (stride < 0 || (size != 1 && pattern_multiply(stride, step) != run))
            return false;
        elements += pattern_multiply(attr_number(reader, op, ir_item(offsets, d), 0), stride);
        elements = pattern_multiply(elements, 1);
        dense_stride = pattern_multiply(dense_stride, source->shape[d]);
        run = pattern_multiply(run, size);
    }
    *shift = pattern_multiply(elements, ir_stored_bits(source)) / 8;
    return true;
}

void read_view(struct sequence_reader *reader, const struct ir_op *op)
{
    struct value view = value_of(reader, op->operands[0]);
    int64_t shift = 0;
    if (op->kind == IR_VIEW)
        shift = pattern_multiply(value_number(reader, op, op->operands[1]), 1);
    bool shifts = op->kind == IR_VIEW || op->kind == IR_SUBVIEW;
    if ((op->kind == IR_SUBVIEW && !subview_shift(reader, op, &shift)) || reader->saw_runtime ||
        (shifts && view.kind != VALUE_HOST))
        view.kind = VALUE_OPAQUE;
    else if (shifts)
        view.number = pattern_multiply(view.number + shift, 1);
    set_value(reader, op->results, view);
}
