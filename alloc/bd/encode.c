#include "alloc/bd/encode.h"

#include <inttypes.h>

struct bd_encoder {
    struct ir *ir;
    const struct ir_op *op;
    const struct tile_spec *tile;
    uint32_t *words;
};

static bool put(const struct bd_encoder *bd, enum bd_field field, int64_t value)
{
    uint32_t max = bd_field_max(bd->tile, field);
    if (value < 0 || value > max)
        return ir_error(bd->ir, bd->op,
                        "this BD needs %" PRId64 " in its %s field, where a %s tile holds 0 to %u",
                        value, bd_field_names[field], bd->tile->name, max);
    bd_set(bd->tile, bd->words, field, (uint32_t)value);
    return true;
}

static bool check_whole_words(const struct bd_encoder *bd, const struct access_pattern *pattern,
                              const char *what, int64_t elements)
{
    return pattern_is_whole_words(pattern, elements) ||
           ir_error(bd->ir, bd->op,
                    "the %s, %" PRId64 " elements of %u bits, must be whole 32-bit words", what,
                    elements, pattern->bits);
}

/* The window that shows the tile of a buffer or lock; -1, with an error, if there is none. */
static int64_t find_window(struct ir *ir, const struct bd_spec *spec, const struct ir_op *user,
                           const struct ir_op *owned)
{
    struct tile tile = ir_op_tile(owned);
    int window = dma_window_on(ir->device, spec->tile, tile);
    if (window >= 0 &&
        (spec->channel < spec->pattern.tile->neighbour_channels || tile_equal(tile, spec->tile)))
        return window;
    const char *noun = owned->kind == IR_LOCK ? "lock" : "buffer";
    /* mlir-aie blames the declaration where a task uses it. */
    ir_error(ir, spec->is_static ? user : owned,
             "channel %u of tile %u,%u cannot reach a %s on tile %u,%u", spec->channel,
             spec->tile.col, spec->tile.row, noun, tile.col, tile.row);
    ir_note(ir, spec->is_static ? owned : user, "the %s is %s here", noun,
            spec->is_static ? "declared" : "used");
    return -1;
}

static bool encode_address(const struct bd_encoder *bd, const struct bd_spec *spec)
{
    int64_t offset = pattern_words(&spec->pattern, spec->pattern.offset);
    if (!check_whole_words(bd, &spec->pattern, "offset", spec->pattern.offset))
        return false;
    if (!spec->buffer)
        return true;
    int64_t address = ir_get_int(spec->buffer, KEY_address, 0);
    if (spec->buffer->kind == IR_EXTERNAL_BUFFER) {
        uint64_t host = (uint64_t)address + 4 * (uint64_t)offset;
        return put(bd, BD_ADDRESS, (int64_t)(host & UINT32_MAX)) &&
               put(bd, BD_ADDRESS_HIGH, (int64_t)(host >> 32));
    }
    int64_t window = find_window(bd->ir, spec, bd->op, spec->buffer);
    return window >= 0 &&
           put(bd, BD_ADDRESS, address / 4 + window * bd->tile->memory_bytes / 4 + offset);
}

static bool encode_lock(const struct bd_encoder *bd, const struct bd_spec *spec,
                        const struct bd_lock *lock)
{
    int64_t action = ir_get_int(lock->use, KEY_action, 0);
    bool releases = action == LOCK_RELEASE;
    if (lock->value < (releases ? -LOCK_MAX - 1 : 0) || lock->value > LOCK_MAX)
        return ir_error(bd->ir, lock->use,
                        "a lock counts from 0 to %d, so %" PRId64 " cannot be used", LOCK_MAX,
                        lock->value);
    int64_t window = find_window(bd->ir, spec, lock->use, lock->lock);
    uint32_t id = (uint32_t)(ir_get_int(lock->lock, KEY_lockID, 0) + window * bd->tile->locks);
    bd_set(bd->tile, bd->words, releases ? BD_RELEASE_LOCK : BD_ACQUIRE_LOCK, id);
    bd_set(bd->tile, bd->words, releases ? BD_RELEASE_VALUE : BD_ACQUIRE_VALUE,
           (uint32_t)(action == LOCK_ACQUIRE_AT_LEAST ? -lock->value : lock->value));
    if (!releases)
        bd_set(bd->tile, bd->words, BD_ACQUIRE, ir_get_int(lock->use, KEY_acq_en, 1) != 0);
    /* aie-rt puts a lone lock in the other field too, where it does nothing. */
    if (spec->is_static && !spec->locks[1].use)
        bd_set(bd->tile, bd->words, releases ? BD_ACQUIRE_LOCK : BD_RELEASE_LOCK, id);
    return window >= 0;
}

/* The outermost dimension that walks has no size: the length ends it. */
static bool encode_walk(const struct bd_encoder *bd, const struct bd_spec *spec)
{
    const struct access_pattern *pattern = &spec->pattern;
    unsigned most = spec->is_static ? bd->tile->dimensions : ITERATION;
    unsigned count = spec->is_static ? spec->dimensions : pattern_is_linear(pattern) ? 0 : most;
    for (unsigned d = 0; d < count; d++) {
        int64_t stride = d ? pattern_words(pattern, pattern->strides[d]) : pattern->strides[0];
        if (!put(bd, BD_D0_STEP + d,
                 spec->is_static ? MAX(stride, 1) - 1 : pattern_step(pattern, d)) ||
            (d + 1 < most && !put(bd, BD_D0_WRAP + d, pattern_wrap(pattern, d))))
            return false;
    }
    return true;
}

/* In a sequence, a stride of 0 leaves it to the repeat count to send the same data again. */
static bool encode_iteration(const struct bd_encoder *bd, const struct bd_spec *spec)
{
    const struct ir_attr *given = ir_get(bd->op, KEY_iteration);
    int64_t size = spec->is_static ? 1 : spec->pattern.sizes[ITERATION];
    if (given && size > 1)
        return ir_error(bd->ir, bd->op, "a BD has a fourth dimension or an iteration, not both");
    size = ir_field_int(given, KEY_size, size);
    int64_t stride = ir_field_int(given, KEY_stride, spec->pattern.strides[ITERATION]);
    return size == 1 || (!spec->is_static && !stride) ||
           (check_whole_words(bd, &spec->pattern, "iteration stride", stride) &&
            put(bd, BD_ITERATION_WRAP, CLAMP(size, 0, PATTERN_HUGE) - 1) &&
            put(bd, BD_ITERATION_STEP, pattern_words(&spec->pattern, stride) - (stride != 0)) &&
            put(bd, BD_ITERATION_CURRENT, ir_field_int(given, KEY_current, 0)));
}

static int64_t padding(const struct bd_spec *spec, unsigned dimension, bool after)
{
    const struct ir_attr *pads = ir_get(spec->op, KEY_pad_dimensions);
    const struct ir_attr *pad = ir_item(pads, ir_count(pads) - 1 - dimension);
    return pattern_multiply(
        ir_field_int(pad, after ? KEY_const_pad_after : KEY_const_pad_before, 0), 1);
}

int64_t padded_elements(const struct bd_spec *spec, unsigned dimensions)
{
    int64_t elements = 1;
    for (unsigned d = 0; d < dimensions; d++)
        elements = pattern_multiply(elements, padding(spec, d, false) + spec->pattern.sizes[d] +
                                                  padding(spec, d, true));
    return elements;
}

static bool encode_padding(const struct bd_encoder *bd, const struct bd_spec *spec)
{
    unsigned count = ir_get_count(bd->op, KEY_pad_dimensions);
    if (count && bd->tile->kind != TILE_MEM)
        return ir_error(bd->ir, bd->op, "only a mem tile can pad");
    if (count > spec->dimensions || (spec->is_static && count && count < spec->dimensions))
        return ir_error(bd->ir, bd->op, "there is padding for %u dimensions, but sizes for %u",
                        count, spec->dimensions);
    for (unsigned i = 0; i < 2 * count; i++) {
        unsigned d = i / 2;
        int64_t pad = padding(spec, d, i % 2);
        if (pad && d == ITERATION)
            return ir_error(bd->ir, bd->op, "the fourth dimension cannot be padded");
        bool scales = !d && !spec->pads_words;
        if (pad && !((!scales || check_whole_words(bd, &spec->pattern, "innermost padding", pad)) &&
                     put(bd, (i % 2 ? BD_D0_PAD_AFTER : BD_D0_PAD_BEFORE) + d,
                         scales ? pattern_words(&spec->pattern, pad) : pad)))
            return false;
    }
    return true;
}

bool encode_bd_options(struct ir *ir, const struct ir_op *op, const struct tile_spec *tile,
                       uint32_t words[BD_WORDS])
{
    struct bd_encoder bd = {ir, op, tile, words};
    for (unsigned i = 0; op->kind != IR_DMA_BD && i <= KEY_d2_zero_after - KEY_d0_zero_before;
         i++) {
        int64_t zeros = ir_get_int(op, KEY_d0_zero_before + i, 0);
        if (zeros && !(tile->kind == TILE_MEM ? put(&bd, BD_D0_PAD_BEFORE + i, zeros)
                                              : ir_error(ir, op, "only a mem tile can pad")))
            return false;
    }
    int64_t burst = ir_get_int(op, KEY_burst_length, 0);
    if (tile->kind != TILE_SHIM)
        return (!burst && !ir_get(op, KEY_axcache)) ||
               ir_error(ir, op, "only a shim's BD has a burst length and cache attributes");
    int code = burst_code(ir->device->generation, burst);
    if (code < 0)
        return ir_error(ir, op, "a burst on %s is a power of two from %d to %d bytes, not %" PRId64,
                        ir->device->name, SHORTEST_BURST_BYTES,
                        SHORTEST_BURST_BYTES << ir->device->generation->longest_burst_code, burst);
    return put(&bd, BD_BURST, code) &&
           put(&bd, BD_AXCACHE, ir_get_int(op, KEY_axcache, DEFAULT_AXCACHE));
}

bool encode_bd(struct ir *ir, const struct bd_spec *spec, uint32_t words[BD_WORDS])
{
    struct bd_encoder bd = {ir, spec->op, spec->pattern.tile, words};
    for (const struct bd_lock *lock = spec->locks; lock < spec->locks + 2 && lock->use; lock++)
        if (!encode_lock(&bd, spec, lock))
            return false;
    return put(&bd, BD_VALID, 1) && encode_address(&bd, spec) &&
           check_whole_words(&bd, &spec->pattern, "length", spec->length) &&
           put(&bd, BD_LENGTH, pattern_words(&spec->pattern, spec->length)) &&
           encode_walk(&bd, spec) && encode_iteration(&bd, spec) && encode_padding(&bd, spec) &&
           put(&bd, BD_OUT_OF_ORDER_ID, ir_get_int(spec->op, KEY_out_of_order_id, 0)) &&
           (!spec->next ||
            (put(&bd, BD_USE_NEXT, 1) && put(&bd, BD_NEXT, ir_attr_int(spec->next, 0)))) &&
           (!spec->packet ||
            (put(&bd, BD_PACKET, 1) &&
             put(&bd, BD_PACKET_ID,
                 ir_field_int(spec->packet, KEY_pkt_id, spec->is_static ? 0 : -1)) &&
             put(&bd, BD_PACKET_TYPE, ir_field_int(spec->packet, KEY_pkt_type, 0)))) &&
           encode_bd_options(ir, spec->op, bd.tile, words);
}
