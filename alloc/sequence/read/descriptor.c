/* The BD fields that copies, tasks and writebd fill in alike. */
#include "alloc/sequence/read/reader.h"

#include <inttypes.h>

enum { LENGTH_GRAIN = 16 };

uint32_t element_bits(struct sequence_reader *reader, const struct ir_op *op)
{
    uint32_t bits = ir_operand(op, 0)->type->bits;
    if (!bits)
        read_error(reader, op, "the size of this buffer's elements is not known");
    return MAX(bits, 1);
}

void read_dimensions(struct sequence_reader *reader, const struct ir_op *op, enum ir_key key,
                     int64_t *numbers)
{
    const struct ir_attr *list = ir_get(op, key);
    uint32_t count = ir_count(list);
    if (count > DIMENSIONS)
        read_error(reader, op, "a BD in a sequence has at most %d dimensions, not %u", DIMENSIONS,
                   count);
    for (uint32_t d = 0; d < DIMENSIONS; d++)
        numbers[d] =
            d < count ? attr_number(reader, op, &list->items[count - 1 - d], 0) : key == KEY_sizes;
}

bool check_pattern(struct sequence_reader *reader, const struct ir_op *op,
                   const struct access_pattern *pattern)
{
    struct short_text why;
    return pattern_fits(pattern, &why) || read_error(reader, op, "%s", why.text);
}

void split_pattern(struct sequence_reader *reader, const struct ir_op *op,
                   const struct access_pattern *pattern, struct pieces *pieces)
{
    bool splits = !reader->saw_runtime && !pattern_is_contiguous(pattern) &&
                  !ir_get(op, KEY_length_state_table_idx);
    pieces->work = 0;
    if (!splits || !pattern_decompose(pattern, pieces)) {
        pieces->items[0] = *pattern;
        pieces->count = 1;
    }
    spend_work(reader, op, pieces->work);
}

void set_length(struct sequence_reader *reader, const struct ir_op *op,
                const struct access_pattern *pattern, int64_t elements, struct task_bd *bd)
{
    int64_t words = pattern_words(pattern, elements);
    uint32_t most = bd_field_max(pattern->tile, BD_LENGTH);
    if (words < !ir_get(op, KEY_length_state_table_idx) ||
        pattern_multiply(elements, pattern->bits) % 32)
        read_error(reader, op,
                   "a BD moves whole 32-bit words, at least one; this is %" PRId64
                   " elements of %u bits",
                   elements, pattern->bits);
    if (words > most)
        read_error(reader, op, "this is %" PRId64 " words, but a %s tile's BD moves at most %u",
                   words, tile_specs[pattern->tile].name, most);
    bd_set(pattern->tile, bd->words, BD_LENGTH, (uint32_t)words);
    bd_set(pattern->tile, bd->words, BD_VALID, 1);
}

void set_header(struct sequence_reader *reader, const struct ir_op *op, enum tile_kind tile,
                const struct ir_attr *packet, uint32_t *words)
{
    if (!packet)
        return;
    int64_t id = ir_attr_int(ir_field(packet, KEY_pkt_id), -1);
    int64_t type = ir_attr_int(ir_field(packet, KEY_pkt_type), 0);
    if (id < 0 || id > bd_field_max(tile, BD_PACKET_ID) || type < 0 ||
        type > bd_field_max(tile, BD_PACKET_TYPE))
        read_error(reader, op, "a packet header needs an id from 0 to 31 and a type from 0 to 7");
    bd_set(tile, words, BD_PACKET, 1);
    bd_set(tile, words, BD_PACKET_ID, (uint32_t)id);
    bd_set(tile, words, BD_PACKET_TYPE, (uint32_t)type);
}

void set_bus_fields(struct sequence_reader *reader, const struct ir_op *op, enum tile_kind tile,
                    uint32_t *words)
{
    int64_t burst = ir_get_int(op, KEY_burst_length, 0);
    if (tile != TILE_SHIM) {
        if (burst || ir_get(op, KEY_axcache))
            read_error(reader, op, "only a shim's BD has a burst length and cache attributes");
        return;
    }
    enum arch arch = reader->device->arch;
    int code = burst_code(arch, burst);
    if (code < 0)
        read_error(reader, op, "a burst on %s is a power of two from %d to %d bytes, not %" PRId64,
                   reader->device->name, SHORTEST_BURST_BYTES,
                   SHORTEST_BURST_BYTES << longest_burst_code(arch), burst);
    bd_set(tile, words, BD_BURST, (uint32_t)MAX(code, 0));
    bd_set(tile, words, BD_AXCACHE,
           read_field(reader, op, KEY_axcache, DEFAULT_AXCACHE, bd_field_max(tile, BD_AXCACHE)));
}

void set_zero_padding(struct sequence_reader *reader, const struct ir_op *op, enum tile_kind tile,
                      uint32_t *words)
{
    for (unsigned i = 0; i <= KEY_d2_zero_after - KEY_d0_zero_before; i++) {
        enum ir_key key = KEY_d0_zero_before + i;
        enum bd_field field = BD_D0_PAD_BEFORE + i;
        if (tile != TILE_MEM && ir_get_flag(op, key))
            read_error(reader, op, "only a mem tile can pad");
        bd_set(tile, words, field, read_field(reader, op, key, 0, bd_field_max(tile, field)));
    }
}

int64_t byte_offset(struct sequence_reader *reader, const struct ir_op *op,
                    const struct access_pattern *pattern)
{
    int64_t bits = pattern_multiply(pattern->offset, pattern->bits);
    if (bits % 32)
        read_error(reader, op,
                   "the offset, %" PRId64 " elements of %u bits, is not a whole number "
                   "of 32-bit words",
                   pattern->offset, pattern->bits);
    return bits / 8;
}

bool set_host_address(struct sequence_reader *reader, const struct ir_op *op,
                      const struct access_pattern *pattern, struct task_bd *bd)
{
    struct value buffer = value_of(reader, op->operands[0]);
    if (buffer.kind != VALUE_HOST || buffer.runtime)
        return read_error(reader, op,
                          "the buffer must be an argument of the sequence, or a "
                          "contiguous view of one at a constant offset");
    if (pattern->tile != TILE_SHIM)
        return read_error(reader, op, "only a shim can reach a host buffer");
    int64_t address = buffer.number + byte_offset(reader, op, pattern);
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
    if (pattern->tile != TILE_SHIM || unit < LENGTH_GRAIN || unit > UINT32_MAX ||
        unit % LENGTH_GRAIN || bd_get(TILE_SHIM, bd->words, BD_LENGTH) % (LENGTH_GRAIN / 4))
        read_error(reader, op,
                   "a length parameter needs a shim BD whose length and length_unit "
                   "are multiples of %d bytes",
                   LENGTH_GRAIN);
    /* A parameter that a core reads too is held shifted left by 2. */
    bd->length_update =
        (struct bd_update){(uint32_t)unit / (ir_get_flag(op, KEY_length_core_encoded) ? 16 : 4),
                           table_index(reader, op, KEY_length_state_table_idx)};
}

void set_updates(struct sequence_reader *reader, const struct ir_op *op,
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
