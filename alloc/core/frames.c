/* Faults in the use of a core's memory that the source alone shows. They are errors of the design,
 * which can still be run. */
#include "alloc/core/translate.h"

#include "alloc/passes.h"
#include "model/iron_words.h"

#include <inttypes.h>

enum { LEAST_VECTOR_BYTES = 16, MOST_DEPTH = 8 /* of the arithmetic of an index */ };

static bool is_loop_index(const struct ir_value *value)
{
    return !value->op && value == value->block->args && value->block->region->op->kind == IR_FOR;
}

/* An index on the first trip of its loops, but on the second of `stepped`. */
static bool first_value(struct ir_value *value, const struct ir_op *stepped, unsigned depth,
                        int64_t *number)
{
    int64_t a, b, end;
    if (ir_fold(value, number))
        return true;
    const struct ir_op *op = ir_definer(value);
    if ((!value->op && !is_loop_index(value)) || op->operand_count < 2 || depth == MOST_DEPTH ||
        !first_value(ir_operand(op, 0), stepped, depth + 1, &a) ||
        !first_value(ir_operand(op, 1), stepped, depth + 1, &b))
        return false;
    if (is_loop_index(value)) {
        end = b;
        b = 0;
        return (op != stepped || first_value(ir_operand(op, 2), stepped, depth + 1, &b)) &&
               !__builtin_add_overflow(a, b, number) && *number < end;
    }
    return (op->kind == IR_ADDI && !__builtin_add_overflow(a, b, number)) ||
           (op->kind == IR_MULI && !__builtin_mul_overflow(a, b, number));
}

/* In bytes from the start of the memref at operand `at`; 0 if it is not known. */
static uint64_t offset_of(const struct ir_op *access, unsigned at, const struct ir_op *stepped)
{
    const struct ir_type *type = ir_operand(access, at)->type;
    uint64_t offset = 0;
    for (unsigned i = 0; i < type->rank; i++) {
        int64_t index;
        if (type->shape[i] == IR_DYNAMIC ||
            !first_value(ir_operand(access, at + 1 + i), stepped, 0, &index))
            return 0;
        offset = offset * (uint64_t)type->shape[i] + (uint64_t)index;
    }
    return offset * (type->bits / 8);
}

static bool is_unconditional(const struct ir_op *op)
{
    const struct ir_op *outer = ir_parent(op);
    while (outer && outer->kind == IR_FOR)
        outer = ir_parent(outer);
    return outer && outer->kind == IR_CORE;
}

static void report_misaligned(struct ir *ir, const struct ir_op *access, const struct ir_op *buffer,
                              uint64_t address, uint64_t width)
{
    struct finding *finding = findings_add(
        ir->findings, FINDING_MISALIGNED, SEVERITY_ERROR, (buffer ? buffer : access)->origin,
        "%s %" PRIu64 ", but a vector of %" PRIu64 " bytes is moved only at a multiple of that",
        buffer ? "this buffer is at address" : "this vector access is at byte", address, width);
    if (buffer)
        finding_note(ir->findings, finding, access->origin, "the vector access is here");
    finding->hint = "the core ignores the low bits of the address, and so moves other bytes; "
                    "align the buffer and each offset into it";
}

/* False if it has reported the access. */
static bool check_vector_access(struct ir *ir, const struct ir_op *op)
{
    bool stores;
    const struct ir_type *vector = vector_access(op, &stores);
    if (!vector || IR_NAMED(op, "vector.transfer") || ir_operand(op, stores)->type->strides ||
        !is_unconditional(op))
        return true;
    uint64_t width = MIN(ir_type_bytes(vector), ir->device->generation->vector_bytes);
    if (width < LEAST_VECTOR_BYTES || width & (width - 1))
        return true;
    const struct ir_op *buffer = ir_operand_op(op, stores, IR_BUFFER);
    uint64_t base = buffer ? (uint64_t)ir_get_int(buffer, KEY_address, 0) : 0;
    for (const struct ir_op *loop = op; loop->kind != IR_CORE; loop = ir_parent(loop)) {
        uint64_t offset = offset_of(op, stores, loop);
        if ((base + offset) % width) {
            report_misaligned(ir, op, base % width ? buffer : NULL, base % width ? base : offset,
                              width);
            return false;
        }
    }
    return true;
}

bool check_vector_alignment(struct ir *ir, struct ir_op *device)
{
    IR_FOR_KIND (core, device, IR_CORE)
        if (IR_ANY_WITHIN(op, core, op->kind == IR_UNKNOWN && !check_vector_access(ir, op)))
            break;
    return true;
}

static void report_overflow(struct ir *ir, const struct ir_op *core, const struct ir_op *largest,
                            uint64_t frame, int64_t stack)
{
    struct finding *finding =
        findings_add(ir->findings, FINDING_STACK_OVERRUN, SEVERITY_ERROR, largest->origin,
                     "the arrays of this core need %" PRIu64 " bytes of stack, and it has %" PRId64,
                     frame, stack);
    finding_note(ir->findings, finding, core->origin, "its stack_size is set here");
    IR_FOR_KIND (op, ir_parent(core), IR_BUFFER)
        if (tile_equal(ir_op_tile(op), ir_op_tile(core)) &&
            (uint64_t)ir_get_int(op, KEY_address, INT64_MAX) < frame && ir_sym_name(op)) {
            finding_note(ir->findings, finding, op->origin, "the stack grows into @%s",
                         ir_sym_name(op));
            break;
        }
    finding->hint =
        arena_printf(ir->findings->arena, "make stack_size more than %" PRIu64 ", or use %s", frame,
                     in_words_of(finding->origin, "an aie.buffer", "a buffer()", "a Buffer"));
}

/* False if it has reported the core. */
static bool check_stack(struct ir *ir, const struct ir_op *core)
{
    const struct ir_op *largest = NULL;
    uint64_t frame = 0, most = 0;
    for (const struct ir_op *op = core; op; op = ir_walk(core, op)) {
        /* A scalar lives in a register. */
        if (op->kind != IR_ALLOC || op->results->type->elements <= 1)
            continue;
        uint64_t bytes = MIN(ir_type_bytes(op->results->type), UINT32_MAX);
        frame += bytes;
        largest = bytes > most ? op : largest;
        most = MAX(most, bytes);
    }
    int64_t stack = ir_get_int(core, KEY_stack_size, DEFAULT_STACK_BYTES);
    if (largest && (int64_t)frame > stack)
        report_overflow(ir, core, largest, frame, stack);
    return !largest || (int64_t)frame <= stack;
}

bool check_stacks(struct ir *ir, struct ir_op *device)
{
    IR_FOR_KIND (op, device, IR_CORE)
        if (!check_stack(ir, op))
            break;
    return true;
}

bool check_parameter_indices(struct ir *ir, struct ir_op *device)
{
    for (const struct ir_op *op = device;
         ir->created[IR_RTP_WRITE] && (op = ir_walk(device, op));) {
        const struct ir_op *buffer =
            op->kind == IR_RTP_WRITE ? ir_get_symbol(ir, op, KEY_buffer) : NULL;
        if (!buffer || buffer->kind != IR_BUFFER)
            continue;
        uint64_t words = (ir_type_bytes(buffer->results->type) + 3) / 4;
        int64_t index = ir_get_int(op, KEY_index, 0);
        if (!words || (uint64_t)index < words)
            continue;
        struct finding *finding =
            findings_add(ir->findings, FINDING_OUT_OF_BOUNDS, SEVERITY_ERROR, op->origin,
                         "this writes word %" PRId64 " of @%s, which has only %" PRIu64, index,
                         ir_get_string(op, KEY_buffer), words);
        finding_note(ir->findings, finding, buffer->origin, "the buffer is declared here");
        finding->hint = "the index counts 32-bit words, from 0";
        break;
    }
    return true;
}
