/* The BD blocks of a task. */
#include "alloc/sequence/read/reader.h"

#include <inttypes.h>

static void add_lock(struct sequence_reader *reader, const struct ir_op *use, struct bd_spec *spec)
{
    const struct ir_op *lock = static_op(reader, use->operands[0], IR_LOCK);
    if (!lock)
        read_error(reader, use, "a BD needs a lock that is known when compiling");
    spec->locks[spec->locks->use != NULL] = (struct bd_lock){use, lock, 0};
}

/* A value of 0 would turn "at least" into "exactly". */
static void read_lock_values(struct sequence_reader *reader, struct bd_spec *spec)
{
    for (struct bd_lock *lock = spec->locks; lock < spec->locks + 2 && lock->use; lock++) {
        lock->value = read_number(reader, lock->use, KEY_value, 1);
        if (!lock->value && reader->saw_runtime && !reader->outlining &&
            ir_get_int(lock->use, KEY_action, 0) == LOCK_ACQUIRE_AT_LEAST)
            read_error(reader, lock->use, "a BD cannot acquire at least 0");
    }
}

static bool scan_block(struct sequence_reader *reader, const struct ir_block *block,
                       bool out_of_order, struct bd_spec *spec)
{
    unsigned uses[2] = {0};
    for (const struct ir_op *op = block->first; op && spend_work(reader, op, 1); op = op->next) {
        if (op->kind == IR_DMA_BD && spec->op)
            return read_error(reader, block->last, "this block has more than one aie.dma_bd");
        if (op->kind == IR_DMA_BD) {
            spec->op = op;
        } else if (op->kind == IR_USE_LOCK) {
            uses[ir_get_int(op, KEY_action, 0) == LOCK_RELEASE]++;
            add_lock(reader, op, spec);
        } else if (op->kind >= IR_CONSTANT && op->kind <= IR_BITCAST) {
            read_arithmetic(reader, op);
        } else if (op->kind != IR_NEXT_BD && op->kind != IR_END) {
            return read_error(reader, op, "%s cannot be part of a BD", ir_op_name(op));
        }
    }
    if (uses[1] > 1 || (uses[0] != uses[1] && (uses[0] || !out_of_order)))
        return read_error(reader, spec->locks->use,
                          "a task's BD takes no locks, or one acquire and one release");
    return !reader->failed;
}

/* A shim BD that walks straight through at least all its sizes needs no dimensions. */
static bool dimensions_are_idle(const struct bd_spec *spec)
{
    const struct access_pattern *pattern = &spec->pattern;
    int64_t run = pattern_elements(pattern);
    return ir_get_count(spec->op, KEY_sizes) <= DIMENSIONS && pattern->tile->kind == TILE_SHIM &&
           pattern_is_contiguous(pattern) && run > 0 &&
           (pattern->sizes[ITERATION] == 1 || pattern->strides[ITERATION] == run) &&
           spec->length >= pattern_multiply(run, pattern->sizes[ITERATION]);
}

static void read_shape(struct sequence_reader *reader, struct bd_spec *spec)
{
    const struct ir_op *op = spec->op;
    struct access_pattern *pattern = &spec->pattern;
    pattern->tile = device_tile(reader->device, spec->tile.row);
    pattern->bits = element_bits(reader, op);
    uint32_t dimensions = ir_get_count(op, KEY_sizes);
    if (dimensions > MAX_SOURCE_DIMENSIONS)
        read_error(reader, op, "a BD is limited to %d dimensions", MAX_SOURCE_DIMENSIONS);
    read_dimensions(reader, op, KEY_sizes, pattern->sizes);
    read_dimensions(reader, op, KEY_strides, pattern->strides);
    for (uint32_t i = 0; i + DIMENSIONS < dimensions; i++) {
        attr_number(reader, op, ir_item(ir_get(op, KEY_sizes), i),
                    0); /* any run-time value counts */
        attr_number(reader, op, ir_item(ir_get(op, KEY_strides), i), 0);
    }
    int64_t elements = ir_operand(op, 0)->type->elements;
    if (elements == IR_DYNAMIC && !ir_get(op, KEY_len))
        read_error(reader, op, "this BD needs a length, since its buffer's size is not known");
    spec->length = read_number(reader, op, KEY_len, elements);
    pattern->offset = pattern_multiply(read_number(reader, op, KEY_offset, 0), 1);
    spec->dimensions = reader->saw_runtime || !dimensions_are_idle(spec) ? dimensions : 0;
    if (!spec->dimensions)
        *pattern = (struct access_pattern){
            {spec->length, 1, 1, 1}, {1}, pattern->offset, pattern->bits, pattern->tile};
}

static void read_id(struct sequence_reader *reader, const struct bd_spec *spec,
                    const struct ir_attr *given_id, struct task_bd *bd)
{
    const struct ir_op *op = spec->op;
    const struct ir_attr *own = ir_get(op, KEY_bd_id_val);
    const struct ir_attr *given = own ? own : given_id;
    int64_t id = attr_number(reader, op, given ? given : ir_get(op, KEY_bd_id), 0);
    bd->pinned = given || ir_get(op, KEY_bd_id);
    bd->id = (uint8_t)id;
    if (id < 0 || id >= spec->pattern.tile->bds)
        read_error(reader, op, "%s has no BD %" PRId64, tile_text(reader->device, spec->tile).text,
                   id);
    if (given)
        reader->sequence->ids = IDS_GIVEN;
    else
        *(bd->pinned ? &reader->pinned_bd : &reader->unpinned_bd) = op;
}

static void read_link(struct sequence_reader *reader, const struct ir_block *block,
                      uint32_t first_block, const struct ir_op *op, struct task_bd *bd)
{
    bd->has_next = block->last->kind == IR_NEXT_BD;
    if (!bd->has_next)
        return;
    uint32_t next = block->last->successors[0].block->index;
    if (ir_get(op, KEY_next_bd_id) || next < first_block)
        read_error(reader, op,
                   "this BD needs one successor that is a BD: by next_bd_id or by "
                   "aie.next_bd");
    bd->next = (uint8_t)(next - first_block);
}

static bool read_bd(struct sequence_reader *reader, const struct ir_block *block,
                    uint32_t first_block, struct bd_spec spec, const struct ir_attr *given_id,
                    struct dma_task *task)
{
    if (!scan_block(reader, block, task->out_of_order, &spec))
        return false;
    const struct ir_op *op = spec.op;
    if (!op)
        return read_error(reader, block->last ? block->last : block->region->op,
                          "this block has no aie.dma_bd; end a task's chain with aie.end in the "
                          "block of its last BD");
    struct task_bd *bd = &task->bds[block->index - first_block];
    if (ir_get(op, KEY_packet))
        spec.packet = ir_get(op, KEY_packet);
    spec.buffer = static_op(reader, op->operands[0], IR_BUFFER);
    spec.next = ir_get(op, KEY_next_bd_id);
    read_field(reader, op, KEY_next_bd_id, 0, device_tile(reader->device, spec.tile.row)->bds - 1U);
    if (ir_get_count(op, KEY_pad_dimensions) && task->channel.direction != MM2S)
        return read_error(reader, op, "only an MM2S channel of a mem tile can pad");
    reader->saw_runtime = false;
    read_lock_values(reader, &spec);
    read_shape(reader, &spec);
    /* Until August 2026 a task's length had to leave out the padding, which counted words. */
    spec.pads_words = spec.length == pattern_elements(&spec.pattern);
    read_id(reader, &spec, given_id, bd);
    bool may_split = task->bd_count == 1 && spec.dimensions && !reader->saw_runtime &&
                     !ir_get(op, KEY_pad_dimensions) && !ir_get(op, KEY_iteration) &&
                     !ir_get(op, KEY_length_state_table_idx);
    read_link(reader, block, first_block, op, bd);
    if (reader->saw_runtime && ir_get_count(op, KEY_pad_dimensions))
        return read_error(reader, op, "a BD that is built from run-time values cannot pad");
    if (reader->failed || has_placeholders(reader))
        return !reader->failed;
    bd->has_next &= !task->out_of_order; /* each header picks its own BD */
    if (may_split && !bd->has_next)
        build_only_bd(reader, spec, task);
    else
        build_task_bd(reader, &spec, bd);
    return !reader->failed;
}

bool read_task_bds(struct sequence_reader *reader, const struct ir_region *blocks,
                   const struct ir_attr *packet, const struct ir_attr *given_id,
                   struct dma_task *task)
{
    const struct ir_block *block = blocks->first;
    struct bd_spec entry = {0};
    if (block && !ir_first(block, IR_DMA_BD) && scan_block(reader, block, false, &entry))
        block = block->next;
    if (!block)
        return read_error(reader, blocks->op, "this task has no aie.dma_bd");
    uint32_t first_block = block->index;
    task->bd_count = blocks->last->index - first_block + 1;
    if (task->bd_count > MAX_BDS)
        return read_error(reader, blocks->op, "this task has %u BDs, more than any tile",
                          task->bd_count);
    task->bds = ARENA_ARRAY(reader->ir->arena, struct task_bd, task->bd_count);
    struct bd_spec spec = {
        .tile = task->channel.tile, .channel = task->channel.index, .packet = packet};
    for (; block; block = block->next, given_id = NULL)
        if (!read_bd(reader, block, first_block, spec, given_id, task))
            return false;
    return spend_work(reader, blocks->op, 4 * (uint64_t)task->bd_count);
}
