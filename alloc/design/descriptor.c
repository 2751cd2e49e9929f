/* One BD of a static program: its checks, and its register words. */
#include "alloc/design/programs.h"

#include <inttypes.h>

struct descriptor {
    struct ir *ir;
    const struct ir_op *op;
    struct tile tile;
    enum tile_kind kind;
    const struct ir_type *type;
    int64_t offset, length; /* in elements */
    const struct ir_attr *sizes, *strides, *pads;
    uint32_t *words;
};

/* Larger numbers fit no field; refusing them first keeps the arithmetic from overflowing. */
#define LARGEST INT64_C(0xFFFFFFFFF)

static struct descriptor describe(struct ir *ir, const struct ir_op *program,
                                  const struct ir_op *op)
{
    const struct ir_type *type = ir_operand(op, 0)->type;
    return (struct descriptor){ir,
                               op,
                               ir_op_tile(program),
                               op_tile_kind(ir, program),
                               type,
                               ir_get_int(op, KEY_offset, 0),
                               ir_get_int(op, KEY_len, type->elements),
                               ir_get(op, KEY_sizes),
                               ir_get(op, KEY_strides),
                               ir_get(op, KEY_pad_dimensions),
                               NULL};
}

/* Dimensions count from the innermost here, as the hardware's do. */
static const struct ir_attr *dimension(const struct ir_attr *list, unsigned index)
{
    return ir_item(list, ir_count(list) - 1 - index);
}

static int64_t padding(const struct descriptor *bd, unsigned index, enum ir_key side)
{
    return ir_attr_int(ir_field(dimension(bd->pads, index), side), 0);
}

static bool is_whole_words(const struct descriptor *bd, int64_t elements)
{
    return elements * bd->type->bits % 32 == 0;
}

static int64_t in_words(const struct descriptor *bd, int64_t elements)
{
    return elements * bd->type->bits / 32;
}

static bool verify_number(const struct descriptor *bd, const struct ir_attr *attr, enum ir_key key)
{
    int64_t number = 0;
    for (uint32_t i = 0; i < attr->count; i++)
        if (!verify_number(bd, &attr->items[i], key))
            return false;
    if (attr->kind == ATTR_VALUE && !ir_attr_fold(attr, &number))
        return ir_error(bd->ir, bd->op, "'%s' must be a constant in a static program",
                        ir_key_name(key));
    number = ir_attr_int(attr, 0);
    return (number >= 0 && number <= LARGEST) ||
           ir_error(bd->ir, bd->op, "%" PRId64 " is out of range for '%s'", number,
                    ir_key_name(key));
}

/* The window that shows the tile of a buffer or lock; -1 if this BD cannot reach it. */
static int window_of(const struct descriptor *bd, const struct ir_op *owned)
{
    struct tile tile = ir_op_tile(owned);
    const struct ir_op *start = bd->op->mark;
    bool sees_neighbours = !start || ir_get_int(start, KEY_channel, 0) < MEM_NEIGHBOUR_CHANNELS;
    return sees_neighbours || tile_equal(tile, bd->tile)
               ? dma_window_on(bd->ir->device, bd->tile, tile)
               : -1;
}

static bool verify_reach(const struct descriptor *bd, const struct ir_op *user,
                         const struct ir_op *owned)
{
    if (window_of(bd, owned) >= 0)
        return true;
    struct tile tile = ir_op_tile(owned);
    const char *noun = owned->kind == IR_LOCK ? "lock" : "buffer";
    ir_error(bd->ir, user, "this channel of tile %u,%u cannot reach a %s on tile %u,%u",
             bd->tile.col, bd->tile.row, noun, tile.col, tile.row);
    return ir_note(bd->ir, owned, "the %s is declared here", noun);
}

static bool verify_buffer(const struct descriptor *bd)
{
    const struct ir_op *buffer = ir_operand_op(bd->op, 0, IR_BUFFER);
    if (!bd->type->bits || bd->length < 0 || bd->length > LARGEST)
        return ir_error(bd->ir, bd->op,
                        "the length in bytes of this BD is not known, or is too large");
    if (buffer)
        return verify_reach(bd, bd->op, buffer);
    return (bd->kind == TILE_SHIM && ir_operand_op(bd->op, 0, IR_EXTERNAL_BUFFER)) ||
           ir_error(bd->ir, bd->op,
                    "a static BD needs an aie.buffer, or on a shim an aie.external_buffer");
}

static bool verify_locks(const struct descriptor *bd)
{
    bool seen[2] = {false, false};
    IR_FOR_OPS (use, bd->op->block) {
        if (use->kind != IR_USE_LOCK)
            continue;
        const struct ir_op *lock = ir_operand_op(use, 0, IR_LOCK);
        bool releases = ir_get_int(use, KEY_action, 0) == LOCK_RELEASE;
        int64_t value;
        if (seen[releases])
            return ir_error(bd->ir, use, "a BD can %s only one lock",
                            releases ? "release" : "acquire");
        seen[releases] = true;
        if (!lock || !ir_attr_fold(ir_get(use, KEY_value), &value))
            return ir_error(bd->ir, use, "a BD's lock and its value must be constants");
        if (value < (releases ? -LOCK_MAX - 1 : 0) || value > LOCK_MAX)
            return ir_error(bd->ir, use,
                            "a lock counts from 0 to %d, so %" PRId64 " cannot be used", LOCK_MAX,
                            value);
        if (!verify_reach(bd, use, lock))
            return false;
    }
    return true;
}

static bool verify_dimensions(const struct descriptor *bd)
{
    const struct tile_spec *spec = &tile_specs[bd->kind];
    double last = 0;
    if (ir_count(bd->sizes) > spec->dimensions)
        return ir_error(bd->ir, bd->op,
                        "a static BD of a %s tile has at most %u dimensions, not %u", spec->name,
                        spec->dimensions, ir_count(bd->sizes));
    for (unsigned i = 0; i < ir_count(bd->sizes); i++) {
        int64_t size = ir_attr_int(dimension(bd->sizes, i), 0),
                stride = ir_attr_int(dimension(bd->strides, i), 0);
        if (size == 0 || (stride == 0 && size > 1))
            return ir_error(bd->ir, bd->op,
                            "the sizes and strides of a static BD must be positive");
        if (i == 0 && bd->type->bits != 32 && stride != 1 && size > 1)
            return ir_error(bd->ir, bd->op,
                            "the DMA steps in 32-bit words, so for %u-bit elements the innermost "
                            "stride must be 1",
                            bd->type->bits);
        last += (double)(size - 1) * (double)stride;
    }
    return !ir_count(bd->sizes) || bd->type->elements == IR_DYNAMIC ||
           last < (double)bd->type->elements ||
           ir_error(bd->ir, bd->op,
                    "these sizes and strides reach element %.0f of a buffer that has %" PRId64,
                    last, bd->type->elements);
}

static bool verify_padding(const struct descriptor *bd)
{
    double padded = 1;
    if (bd->kind != TILE_MEM)
        return ir_error(bd->ir, bd->op, "only a mem tile can pad");
    if (ir_count(bd->pads) != ir_count(bd->sizes))
        return ir_error(bd->ir, bd->op, "there is padding for %u dimensions, but sizes for %u",
                        ir_count(bd->pads), ir_count(bd->sizes));
    for (unsigned i = 0; i < ir_count(bd->pads); i++)
        padded *=
            (double)(padding(bd, i, KEY_const_pad_before) + padding(bd, i, KEY_const_pad_after) +
                     ir_attr_int(dimension(bd->sizes, i), 0));
    if (padded > (double)bd->length)
        return ir_error(bd->ir, bd->op,
                        "with its padding this BD sends %.0f elements, but its length is %" PRId64,
                        padded, bd->length);
    return (is_whole_words(bd, padding(bd, 0, KEY_const_pad_before)) &&
            is_whole_words(bd, padding(bd, 0, KEY_const_pad_after))) ||
           ir_error(bd->ir, bd->op, "the innermost padding must be whole 32-bit words");
}

static bool verify_id(const struct descriptor *bd, enum ir_key key)
{
    const struct tile_spec *spec = &tile_specs[bd->kind];
    return ir_get_int(bd->op, key, 0) < spec->bds ||
           ir_error(bd->ir, bd->op, "'%s' is %" PRId64 ", but a %s tile's BDs are 0 to %u",
                    ir_key_name(key), ir_get_int(bd->op, key, 0), spec->name, spec->bds - 1);
}

bool verify_bd(struct ir *ir, const struct ir_op *program, const struct ir_op *op)
{
    struct descriptor bd = describe(ir, program, op);
    for (unsigned i = 0; i < op->attr_count; i++)
        if (op->attrs[i].key != KEY_pad_value &&
            !verify_number(&bd, &op->attrs[i], op->attrs[i].key))
            return false;
    if (!verify_buffer(&bd))
        return false;
    if (!is_whole_words(&bd, bd.length) || !is_whole_words(&bd, bd.offset))
        return ir_error(ir, op, "a BD's %s must be whole 32-bit words",
                        is_whole_words(&bd, bd.length) ? "offset" : "length");
    if (ir_get_flag(op, KEY_burst_length) && bd.kind != TILE_SHIM)
        return ir_error(ir, op, "only a shim's BD has a burst length");
    return verify_id(&bd, KEY_bd_id) && verify_id(&bd, KEY_next_bd_id) && verify_locks(&bd) &&
           verify_dimensions(&bd) && (!ir_count(bd.pads) || verify_padding(&bd));
}

static bool put(const struct descriptor *bd, enum bd_field field, int64_t value)
{
    uint32_t max = bd_field_max(bd->kind, field);
    if (value < 0 || value > max)
        return ir_error(bd->ir, bd->op,
                        "this BD needs %" PRId64
                        " in its %s field, where a %s tile holds at most %u",
                        value, bd_fields[field].name, tile_specs[bd->kind].name, max);
    bd_set(bd->kind, bd->words, field, (uint32_t)value);
    return true;
}

static bool encode_address(const struct descriptor *bd)
{
    const struct ir_op *buffer = ir_operand(bd->op, 0)->op;
    int64_t address = ir_get_int(buffer, KEY_address, 0);
    if (bd->kind != TILE_SHIM)
        return put(bd, BD_ADDRESS,
                   address / 4 + (int64_t)window_of(bd, buffer) * MEM_WINDOW_BYTES / 4 +
                       in_words(bd, bd->offset));
    uint64_t host = (uint64_t)address + 4 * (uint64_t)in_words(bd, bd->offset);
    return put(bd, BD_ADDRESS, (int64_t)(host & UINT32_MAX)) &&
           put(bd, BD_ADDRESS_HIGH, (int64_t)(host >> 32));
}

static bool encode_padding(const struct descriptor *bd, unsigned index)
{
    int64_t before = padding(bd, index, KEY_const_pad_before),
            after = padding(bd, index, KEY_const_pad_after);
    if (index == 3)
        return before + after == 0 ||
               ir_error(bd->ir, bd->op, "the fourth dimension cannot be padded");
    return put(bd, BD_D0_PAD_BEFORE + index, index ? before : in_words(bd, before)) &&
           put(bd, BD_D0_PAD_AFTER + index, index ? after : in_words(bd, after));
}

/* The tile's outermost dimension has no size: the length ends it. */
static bool encode_dimensions(const struct descriptor *bd)
{
    for (unsigned i = 0; i < ir_count(bd->sizes); i++) {
        int64_t size = ir_attr_int(dimension(bd->sizes, i), 0),
                stride = ir_attr_int(dimension(bd->strides, i), 0);
        if (!put(bd, BD_D0_STEP + i, MAX(i ? in_words(bd, stride) : stride, 1) - 1) ||
            (i + 1 < tile_specs[bd->kind].dimensions &&
             !put(bd, BD_D0_WRAP + i, i ? size : in_words(bd, size))) ||
            (ir_count(bd->pads) && !encode_padding(bd, i)))
            return false;
    }
    const struct ir_attr *iteration = ir_get(bd->op, KEY_iteration);
    return ir_attr_int(ir_field(iteration, KEY_size), 1) == 1 ||
           (put(bd, BD_ITERATION_WRAP, ir_attr_int(ir_field(iteration, KEY_size), 1) - 1) &&
            put(bd, BD_ITERATION_STEP,
                MAX(in_words(bd, ir_attr_int(ir_field(iteration, KEY_stride), 0)), 1) - 1) &&
            put(bd, BD_ITERATION_CURRENT, ir_attr_int(ir_field(iteration, KEY_current), 0)));
}

static void encode_lock(const struct descriptor *bd, const struct ir_op *use)
{
    const struct ir_op *lock = ir_operand(use, 0)->op;
    int64_t action = ir_get_int(use, KEY_action, 0), value = ir_get_int(use, KEY_value, 0);
    uint32_t id =
        (uint32_t)(ir_get_int(lock, KEY_lockID, 0) + (int64_t)window_of(bd, lock) * MAX_LOCKS);
    bool releases = action == LOCK_RELEASE;
    bd_set(bd->kind, bd->words, releases ? BD_RELEASE_LOCK : BD_ACQUIRE_LOCK, id);
    bd_set(bd->kind, bd->words, releases ? BD_RELEASE_VALUE : BD_ACQUIRE_VALUE,
           (uint32_t)(action == LOCK_ACQUIRE_AT_LEAST ? -value : value));
    if (!releases)
        bd_set(bd->kind, bd->words, BD_ACQUIRE, ir_get_int(use, KEY_acq_en, 1) != 0);
    /* With one lock op, its lock fills the other field too, where it does nothing. */
    if (use == ir_first(use->block, IR_USE_LOCK))
        bd_set(bd->kind, bd->words, releases ? BD_ACQUIRE_LOCK : BD_RELEASE_LOCK, id);
}

static bool encode_host_access(const struct descriptor *bd)
{
    enum arch arch = bd->ir->device->arch;
    int code = burst_code(arch, ir_get_int(bd->op, KEY_burst_length, 0));
    if (code < 0)
        return ir_error(bd->ir, bd->op, "a burst is a power of two from %d to %d bytes",
                        SHORTEST_BURST_BYTES, SHORTEST_BURST_BYTES << longest_burst_code(arch));
    return put(bd, BD_BURST, code) &&
           put(bd, BD_AXCACHE, ir_get_int(bd->op, KEY_axcache, DEFAULT_AXCACHE));
}

bool encode_bd(struct ir *ir, const struct ir_op *program, const struct ir_op *op,
               uint32_t words[BD_WORDS])
{
    struct descriptor bd = describe(ir, program, op);
    const struct ir_attr *packet = ir_get(op, KEY_packet), *next = ir_get(op, KEY_next_bd_id);
    if (op->mark && ir_get_flag(op->mark, KEY_out_of_order))
        next = NULL; /* each header picks its own BD */
    bd.words = words;
    IR_FOR_OPS (use, op->block)
        if (use->kind == IR_USE_LOCK)
            encode_lock(&bd, use);
    return put(&bd, BD_VALID, 1) && put(&bd, BD_LENGTH, in_words(&bd, bd.length)) &&
           encode_address(&bd) && encode_dimensions(&bd) && put(&bd, BD_USE_NEXT, next != NULL) &&
           put(&bd, BD_NEXT, ir_attr_int(next, 0)) &&
           put(&bd, BD_OUT_OF_ORDER_ID, ir_get_int(op, KEY_out_of_order_id, 0)) &&
           (!packet ||
            (put(&bd, BD_PACKET, 1) &&
             put(&bd, BD_PACKET_ID, ir_attr_int(ir_field(packet, KEY_pkt_id), 0)) &&
             put(&bd, BD_PACKET_TYPE, ir_attr_int(ir_field(packet, KEY_pkt_type), 0)))) &&
           (bd.kind != TILE_SHIM || encode_host_access(&bd));
}
