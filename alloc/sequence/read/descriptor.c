/* What copies and tasks have in common: a BD, its address and its scratchpad updates. */
#include "alloc/sequence/read/reader.h"

#include <inttypes.h>

enum { LENGTH_GRAIN = 16 };

uint32_t element_bits(struct sequence_reader *reader, const struct ir_op *op)
{
    uint32_t bits = ir_stored_bits(ir_operand(op, 0)->type);
    if (!bits)
        read_error(reader, op, "the size of this buffer's elements is not known");
    return MAX(bits, 1);
}

void read_dimensions(struct sequence_reader *reader, const struct ir_op *op, enum ir_key key,
                     int64_t *numbers)
{
    const struct ir_attr *list = ir_get(op, key);
    uint32_t count = ir_count(list);
    for (uint32_t d = 0; d < DIMENSIONS; d++)
        numbers[d] =
            d < count ? attr_number(reader, op, &list->items[count - 1 - d], 0) : key == KEY_sizes;
}

bool split_pattern(struct sequence_reader *reader, const struct ir_op *op,
                   const struct access_pattern *pattern, size_t limit)
{
    const struct ir_attr *sizes = ir_get(op, KEY_sizes), *strides = ir_get(op, KEY_strides);
    struct dimension outer[MAX_SOURCE_DIMENSIONS];
    unsigned count = 0;
    for (uint32_t i = ir_count(sizes); i > DIMENSIONS; i--)
        outer[count++] =
            (struct dimension){attr_number(reader, op, ir_item(sizes, i - DIMENSIONS - 1), 0),
                               attr_number(reader, op, ir_item(strides, i - DIMENSIONS - 1), 0)};
    reader->pieces.arena = reader->ir->arena;
    reader->pieces.limit = limit;
    bool found = pattern_decompose(pattern, outer, count, &reader->pieces);
    return spend_work(reader, op, reader->pieces.work) && found;
}

/* From its first element to its last; IR_DYNAMIC if that is not known. */
static int64_t span_of(const struct ir_type *type)
{
    int64_t span = 1;
    if (!type->strides || type->elements == IR_DYNAMIC)
        return type->elements;
    for (unsigned d = 0; d < type->rank; d++) {
        if (type->strides[d] < 0 || type->strides[d] == IR_DYNAMIC)
            return IR_DYNAMIC;
        span += pattern_multiply(type->shape[d] - 1, type->strides[d]);
    }
    return span;
}

/* The simulator knows only the size of the whole argument. Later runs may step further. */
static void check_view(struct sequence_reader *reader, const struct bd_spec *spec)
{
    const struct ir_value *view = ir_operand(spec->op, 0);
    const struct access_pattern *pattern = &spec->pattern;
    int64_t end = pattern->offset + 1, elements = span_of(view->type);
    if ((!view->op && view->block == ir_body(reader->root)) || elements == IR_DYNAMIC ||
        reader->has_left_view)
        return;
    for (unsigned d = 0; d < (spec->op->kind == IR_DMA_BD ? ITERATION : DIMENSIONS); d++)
        end += pattern_multiply(pattern->sizes[d] - 1, pattern->strides[d]);
    reader->has_left_view = end > elements;
    if (reader->has_left_view)
        findings_add(reader->ir->findings, FINDING_OUT_OF_BOUNDS, SEVERITY_WARNING,
                     spec->op->origin,
                     "this transfer reaches %" PRId64 " elements into a view that has %" PRId64
                     ", so it touches other parts of the argument",
                     end, elements);
}

static bool set_host_address(struct sequence_reader *reader, const struct ir_op *op,
                             const struct access_pattern *pattern, struct task_bd *bd)
{
    struct value buffer = value_of(reader, op->operands[0]);
    if (buffer.kind != VALUE_HOST || buffer.runtime)
        return read_error(reader, op,
                          "the buffer must be an argument of the sequence, or a "
                          "contiguous view of one at a constant offset");
    if (pattern->tile->kind != TILE_SHIM)
        return read_error(reader, op, "only a shim can reach a host buffer");
    int64_t address = buffer.number + 4 * pattern_words(pattern, pattern->offset);
    if (address < 0)
        return read_error(reader, op, "this starts %" PRId64 " bytes before its buffer", -address);
    bd->addressing = ADDRESS_OF_HOST;
    bd->arg = buffer.index;
    bd->address = (uint64_t)address;
    return true;
}

static uint8_t table_index(struct sequence_reader *reader, const struct ir_op *op, enum ir_key key)
{
    return (uint8_t)read_field(reader, op, key, 0, SCRATCHPAD_ENTRIES - 1);
}

static void set_length_update(struct sequence_reader *reader, const struct ir_op *op,
                              const struct access_pattern *pattern, struct task_bd *bd)
{
    int64_t unit = pattern_multiply(ir_get_int(op, KEY_length_unit, 0), pattern->bits) / 8;
    if (pattern->tile->kind != TILE_SHIM || unit < LENGTH_GRAIN || unit > UINT32_MAX ||
        unit % LENGTH_GRAIN || bd_get(pattern->tile, bd->words, BD_LENGTH) % (LENGTH_GRAIN / 4))
        read_error(reader, op,
                   "a length parameter needs a shim BD whose length and length_unit "
                   "are multiples of %d bytes",
                   LENGTH_GRAIN);
    /* A parameter that a core reads too is held shifted left by 2. */
    bd->length_update =
        (struct bd_update){(uint32_t)unit / (ir_get_flag(op, KEY_length_core_encoded) ? 16 : 4),
                           table_index(reader, op, KEY_length_state_table_idx)};
}

static void set_updates(struct sequence_reader *reader, const struct ir_op *op,
                        const struct access_pattern *pattern, struct task_bd *bd)
{
    if (ir_get(op, KEY_offset_state_table_idx))
        bd->offset_update = (struct bd_update){MAX(pattern->bits / 8, 1),
                                               table_index(reader, op, KEY_offset_state_table_idx)};
    if (ir_get(op, KEY_length_state_table_idx))
        set_length_update(reader, op, pattern, bd);
    if (ir_get(op, KEY_size_state_table_idx))
        read_gap(reader, op, "a size parameter");
}

bool build_bd(struct sequence_reader *reader, struct bd_spec spec, struct task_bd *bd)
{
    const struct ir_op *op = spec.op;
    const struct access_pattern *pattern = &spec.pattern;
    bool grows = ir_get(op, KEY_length_state_table_idx);
    struct short_text why;
    if (grows)
        pattern_open_end(&spec.pattern);
    if (reader->failed || (!spec.buffer && !set_host_address(reader, op, pattern, bd)))
        return false;
    if (spec.dimensions && (!grows || pattern->sizes[0]) && !pattern_fits(pattern, &why))
        return read_error(reader, op, "%s", why.text);
    if (!spec.length && !grows)
        return read_error(reader, op, "a BD in a sequence moves at least one 32-bit word");
    if (!encode_bd(reader->ir, &spec, bd->words))
        return fail_reading(reader);
    if (spec.buffer) {
        bd->addressing = ADDRESS_OF_TILE;
        bd->address = bd_get(pattern->tile, bd->words, BD_ADDRESS);
    } else {
        check_view(reader, &spec);
    }
    /* The write that follows replaces this; it is kept so that the bytes are mlir-aie's. */
    if (op->kind == IR_DMA_BD)
        bd_set(pattern->tile, bd->words, BD_ADDRESS,
               (uint32_t)(reader->saw_runtime ? 0 : pattern_words(pattern, pattern->offset)) *
                   (pattern->tile->kind == TILE_CORE ? 1 : 4));
    bd->origin = op->origin;
    set_updates(reader, op, pattern, bd);
    return !reader->failed;
}
