/* dma_memcpy_nd: one BD with an id of the user's choice, written and pushed at once. */
#include "alloc/sequence/read/reader.h"

#include <inttypes.h>
#include <string.h>

/* Which copy uses each id, among those of one sequence that name the same allocation. */
struct copy_ids {
    struct copy_ids *next;
    const struct ir_op *sequence;
    const char *allocation;
    const struct ir_op *users[MAX_BDS]; /* the sequence itself stands for several */
};

static struct copy_ids *ids_in_use(struct sequence_reader *reader, const struct ir_op *copy)
{
    const struct ir_op *sequence = ir_ancestor(copy, IR_SEQUENCE);
    const char *allocation = ir_get_string(copy, KEY_metadata);
    for (struct copy_ids *ids = reader->copy_ids; ids; ids = ids->next)
        if (ids->sequence == sequence && !strcmp(ids->allocation, allocation))
            return ids;
    struct copy_ids *ids = ARENA_NEW(reader->ir->arena, struct copy_ids);
    *ids =
        (struct copy_ids){.next = reader->copy_ids, .sequence = sequence, .allocation = allocation};
    for (const struct ir_op *op = sequence; (op = ir_walk(sequence, op));) {
        if (op->kind != IR_MEMCPY_ND || g_strcmp0(ir_get_string(op, KEY_metadata), allocation) != 0)
            continue;
        int64_t id = ir_get_int(op, KEY_id, 0);
        if (id >= 0 && id < MAX_BDS)
            ids->users[id] = ids->users[id] ? sequence : op;
    }
    return reader->copy_ids = ids;
}

static unsigned next_piece_id(struct sequence_reader *reader, const struct ir_op *op, unsigned id,
                              unsigned limit)
{
    struct copy_ids *ids = ids_in_use(reader, op);
    while (id < limit && ids->users[id] && ids->users[id] != op)
        id++;
    if (id >= limit) {
        read_error(reader, op, "this pattern needs several BDs, and the ids above its own run out");
        return 0;
    }
    ids->users[id] = op;
    return id;
}

static struct access_pattern read_pattern(struct sequence_reader *reader, const struct ir_op *op,
                                          const struct tile_spec *tile)
{
    struct access_pattern pattern = {.bits = element_bits(reader, op), .tile = tile};
    int64_t offsets[DIMENSIONS];
    read_dimensions(reader, op, KEY_offsets, offsets);
    read_dimensions(reader, op, KEY_sizes, pattern.sizes);
    read_dimensions(reader, op, KEY_strides, pattern.strides);
    for (unsigned d = 0; d < DIMENSIONS; d++)
        pattern.offset += pattern_multiply(offsets[d], pattern.strides[d]);
    if (!reader->saw_runtime && pattern_is_contiguous(&pattern) && pattern.sizes[1] > 0 &&
        pattern.sizes[2] > 0)
        pattern_flatten(&pattern);
    return pattern;
}

static void check_buffer_type(struct sequence_reader *reader, const struct ir_op *op)
{
    const struct ir_type *type = ir_operand(op, 0)->type;
    if (type->bits > 32 && type->element && type->element->kind != TYPE_OTHER)
        read_error(reader, op, "a copy's elements have at most 32 bits, not %u", type->bits);
    if (type->bits % 8)
        read_error(reader, op,
                   "a copy's elements must be whole bytes, not %u bits; pack them into i8",
                   type->bits);
    if (ir_type_bytes(type) && ir_type_bytes(type) < 4)
        read_error(reader, op, "a copy's buffer must hold at least one 32-bit word");
}

/* The host makes this check for a walk that it works out itself. */
static void check_bounds(struct sequence_reader *reader, const struct ir_op *op,
                         const struct access_pattern *pattern, const struct task_bd *bd)
{
    const struct ir_block *body = ir_body(reader->root);
    uint64_t bytes = 0;
    for (uint32_t i = 0, buffers = 0; i < body->arg_count; i++)
        if (body->args[i].type->kind == TYPE_MEMREF && buffers++ == bd->arg)
            bytes = ir_type_bytes(body->args[i].type);
    int64_t last = 0;
    for (unsigned d = 0; d < DIMENSIONS; d++)
        last += pattern_multiply(pattern->sizes[d] - 1, pattern->strides[d]);
    uint64_t end = bd->address + (uint64_t)pattern_multiply(last + 1, pattern->bits) / 8;
    if (bytes && end > bytes)
        read_error(reader, op, "this reaches byte %" PRIu64 " of a host buffer of %" PRIu64, end,
                   bytes);
}

void read_copy(struct sequence_reader *reader, const struct ir_op *op)
{
    struct dma_task copy = {.bd_count = 1, .origin = op->origin};
    const struct ir_op *allocation = read_allocation(reader, op, KEY_metadata, &copy.channel);
    if (!allocation)
        return;
    check_buffer_type(reader, op);
    const struct tile_spec *tile = device_tile(reader->device, copy.channel.tile.row);
    unsigned id = read_field(reader, op, KEY_id, 0, tile->bds - 1U);
    const struct ir_attr *packet = ir_get(ir_get(op, KEY_packet) ? op : allocation, KEY_packet);
    struct access_pattern pattern = read_pattern(reader, op, tile);
    bool splits = !reader->saw_runtime && !pattern_is_contiguous(&pattern) &&
                  !ir_get(op, KEY_length_state_table_idx) &&
                  split_pattern(reader, op, &pattern, tile->bds);
    const struct access_pattern *pieces = splits ? reader->pieces.list.items : &pattern;
    size_t count = splits ? reader->pieces.list.count : 1;
    bool is_safe = reader->ir->options->allocator == ALLOCATOR_SAFE;
    for (unsigned i = 0; i < count && !reader->failed; i++) {
        if (count > 1 && !is_safe)
            id = next_piece_id(reader, op, id + (i > 0), tile->bds);
        copy.spare_id = is_safe && i ? SPARE_FOR_PIECE : NOT_SPARE;
        copy.bds = ARENA_NEW(reader->ir->arena, struct task_bd);
        *copy.bds = (struct task_bd){.pinned = true, .id = (uint8_t)id, .origin = op->origin};
        struct bd_spec spec = {.op = op,
                               .tile = copy.channel.tile,
                               .pattern = pieces[i],
                               .dimensions = DIMENSIONS,
                               .length = pattern_elements(&pieces[i]),
                               .packet = packet};
        if (!has_placeholders(reader) && build_bd(reader, spec, copy.bds) && reader->saw_runtime)
            check_bounds(reader, op, &spec.pattern, copy.bds);
        copy.repeat = (uint32_t)pieces[i].sizes[ITERATION] - 1;
        /* mlir-aie has each piece that receives send a token, so the copy's wait returns early. */
        copy.token = i + 1 == count
                         ? copy.channel.direction == S2MM || ir_get_flag(op, KEY_issue_token)
                         : copy.channel.direction == S2MM && !is_safe;
        sequence_copy(reader->sequence, &copy);
    }
}
