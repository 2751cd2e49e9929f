/* The BD blocks of a task. */
#include "alloc/sequence/read/reader.h"

#include <inttypes.h>

struct bd_block {
    const struct ir_op *bd, *acquire, *release;
    unsigned locks;
};

/* One BD as the source gives it. */
struct source_bd {
    struct bd_block ops;
    struct dma_channel channel;
    const struct ir_attr *packet;
    struct access_pattern pattern;
    bool has_dimensions;
    int64_t length;
};

static bool scan_block(struct sequence_reader *reader, const struct ir_block *block,
                       struct bd_block *ops)
{
    for (const struct ir_op *op = block->first; op && spend_work(reader, op, 1); op = op->next) {
        if (op->kind == IR_DMA_BD && ops->bd)
            return read_error(reader, block->last, "this block has more than one aie.dma_bd");
        if (op->kind == IR_DMA_BD) {
            ops->bd = op;
        } else if (op->kind == IR_USE_LOCK) {
            ops->locks++;
            *(ir_get_int(op, KEY_action, 0) == LOCK_RELEASE ? &ops->release : &ops->acquire) = op;
        } else if (op->kind >= IR_CONSTANT && op->kind <= IR_BITCAST) {
            read_arithmetic(reader, op);
        } else if (op->kind != IR_NEXT_BD && op->kind != IR_END) {
            return read_error(reader, op, "%s cannot be part of a BD", ir_op_name(op));
        }
    }
    if (ops->locks && (ops->locks != 2 || !ops->acquire || !ops->release))
        return read_error(reader, ops->acquire ? ops->acquire : ops->release,
                          "a task's BD takes no locks, or one acquire and one release");
    return !reader->failed;
}

static int reach(struct sequence_reader *reader, const struct ir_op *user, struct ir_op *owned,
                 struct dma_channel channel)
{
    struct tile tile;
    int window = read_tile(reader, user, owned->results, &tile)
                     ? dma_window_on(reader->device, channel.tile, tile)
                     : 0;
    if (window < 0 && !reader->failed) {
        read_error(reader, owned, "this is on %s, where %s cannot reach it",
                   tile_text(reader->device, tile).text,
                   channel_text(reader->device, channel).text);
        ir_note(reader->ir, user, "it is used here");
    }
    return MAX(window, 0);
}

static void set_lock(struct sequence_reader *reader, const struct source_bd *source,
                     const struct ir_op *use, uint32_t *words)
{
    enum tile_kind tile = source->pattern.tile;
    struct ir_op *lock = static_op(reader, use->operands[0], IR_LOCK);
    bool runtime = reader->saw_runtime;
    reader->saw_runtime = false;
    uint32_t value = read_field(reader, use, KEY_value, 1, LOCK_MAX);
    if (!lock || reader->saw_runtime) {
        read_error(reader, use, "a BD needs a lock and a value that are known when compiling");
        return;
    }
    reader->saw_runtime = runtime;
    uint32_t id = (uint32_t)(ir_get_int(lock, KEY_lockID, 0) +
                             (int64_t)MAX_LOCKS * reach(reader, use, lock, source->channel));
    int64_t action = ir_get_int(use, KEY_action, 0);
    if (action == LOCK_RELEASE) {
        bd_set(tile, words, BD_RELEASE_LOCK, id);
        bd_set(tile, words, BD_RELEASE_VALUE, value);
    } else {
        bd_set(tile, words, BD_ACQUIRE, ir_get_int(use, KEY_acq_en, 1) != 0);
        bd_set(tile, words, BD_ACQUIRE_LOCK, id);
        bd_set(tile, words, BD_ACQUIRE_VALUE, action == LOCK_ACQUIRE_AT_LEAST ? 0 - value : value);
    }
}

static void set_address(struct sequence_reader *reader, const struct source_bd *source,
                        struct task_bd *bd)
{
    const struct ir_op *op = source->ops.bd;
    const struct access_pattern *pattern = &source->pattern;
    int64_t offset = byte_offset(reader, op, pattern);
    /* The write that follows replaces this; it is kept so that the bytes are mlir-aie's. */
    bd_set(pattern->tile, bd->words, BD_ADDRESS,
           (uint32_t)(pattern->tile == TILE_CORE ? offset / 4 : offset));
    struct ir_op *buffer = static_op(reader, op->operands[0], IR_BUFFER);
    if (!buffer) {
        set_host_address(reader, op, pattern, bd);
        return;
    }
    int64_t window = reach(reader, op, buffer, source->channel);
    bd->addressing = ADDRESS_OF_TILE;
    bd->address =
        (uint64_t)(window * MEM_WINDOW_BYTES + ir_get_int(buffer, KEY_address, 0) + offset) / 4;
}

/* Returns the elements that a run sends, padding included. */
static int64_t set_padding(struct sequence_reader *reader, const struct source_bd *source,
                           uint32_t *words)
{
    const struct ir_op *op = source->ops.bd;
    const struct ir_attr *pads = ir_get(op, KEY_pad_dimensions);
    struct access_pattern padded = source->pattern;
    uint32_t count = ir_count(pads);
    if (count && (padded.tile != TILE_MEM || source->channel.direction != MM2S))
        read_error(reader, op, "only an MM2S channel of a mem tile can pad");
    if (count > MIN(ir_count(ir_get(op, KEY_sizes)), ITERATION))
        read_error(reader, op,
                   "each padded dimension needs a size and a stride, and only the "
                   "inner three can be padded");
    for (uint32_t i = 0; i < 2 * count && !reader->failed; i++) {
        uint32_t d = i / 2;
        enum bd_field field = (i % 2 ? BD_D0_PAD_AFTER : BD_D0_PAD_BEFORE) + d;
        int64_t pad = ir_attr_int(ir_field(&pads->items[count - 1 - d],
                                           i % 2 ? KEY_const_pad_after : KEY_const_pad_before),
                                  0);
        int64_t units = d ? pad : pattern_words(&padded, pad);
        if (!d && pattern_multiply(pad, padded.bits) % 32)
            read_error(reader, op, "the innermost padding must be whole 32-bit words");
        if (pad < 0 || units > bd_field_max(TILE_MEM, field))
            read_error(reader, op, "a padding of %" PRId64 " does not fit the field %s", pad,
                       bd_fields[field].name);
        bd_set(TILE_MEM, words, field, (uint32_t)units);
        padded.sizes[d] += reader->failed ? 0 : pad;
    }
    return pattern_elements(&padded);
}

static void set_walk(struct sequence_reader *reader, const struct source_bd *source,
                     struct task_bd *bd)
{
    const struct ir_op *op = source->ops.bd;
    struct access_pattern pattern = source->pattern;
    const struct ir_attr *iteration = ir_get(op, KEY_iteration);
    if (iteration) {
        if (pattern.sizes[ITERATION] > 1)
            read_error(reader, op, "a BD has a fourth dimension or an iteration, not both");
        pattern.sizes[ITERATION] = ir_attr_int(ir_field(iteration, KEY_size), 1);
        pattern.strides[ITERATION] = ir_attr_int(ir_field(iteration, KEY_stride), 0);
        bd_set(pattern.tile, bd->words, BD_ITERATION_CURRENT,
               (uint32_t)ir_attr_int(ir_field(iteration, KEY_current), 0));
    }
    bool grows = ir_get(op, KEY_length_state_table_idx);
    if (grows)
        pattern_open_end(&pattern);
    if ((source->has_dimensions || iteration) && check_pattern(reader, op, &pattern))
        pattern_encode(&pattern, bd->words);
    int64_t walked = pattern_elements(&pattern);
    int64_t sent = reader->failed ? 0 : set_padding(reader, source, bd->words);
    if (source->has_dimensions && !grows && source->length != walked && source->length != sent)
        read_error(reader, op,
                   "the length is %" PRId64 " elements, but the three inner sizes walk %" PRId64
                   "%s",
                   source->length, sent,
                   pattern.sizes[ITERATION] > 1
                       ? "; the fourth size counts runs and is no part of the length"
                       : "");
}

static void build_bd(struct sequence_reader *reader, const struct source_bd *source,
                     struct task_bd *bd)
{
    const struct ir_op *op = source->ops.bd;
    enum tile_kind tile = source->pattern.tile;
    bd->origin = op->origin;
    set_address(reader, source, bd);
    set_length(reader, op, &source->pattern, source->length, bd);
    set_walk(reader, source, bd);
    set_header(reader, op, tile, source->packet, bd->words);
    set_bus_fields(reader, op, tile, bd->words);
    set_updates(reader, op, &source->pattern, bd);
    bd_set(tile, bd->words, BD_OUT_OF_ORDER_ID,
           read_field(reader, op, KEY_out_of_order_id, 0, bd_field_max(tile, BD_OUT_OF_ORDER_ID)));
    if (ir_get(op, KEY_next_bd_id)) {
        bd_set(tile, bd->words, BD_USE_NEXT, 1);
        bd_set(tile, bd->words, BD_NEXT,
               read_field(reader, op, KEY_next_bd_id, 0, tile_specs[tile].bds - 1U));
    }
    if (source->ops.locks) {
        set_lock(reader, source, source->ops.acquire, bd->words);
        set_lock(reader, source, source->ops.release, bd->words);
    }
}

/* A shim BD that walks straight through at least all its sizes needs no dimensions. */
static bool dimensions_are_idle(const struct source_bd *source)
{
    const struct access_pattern *pattern = &source->pattern;
    int64_t run = pattern_elements(pattern);
    return pattern->tile == TILE_SHIM && pattern_is_contiguous(pattern) && run > 0 &&
           (pattern->sizes[ITERATION] == 1 || pattern->strides[ITERATION] == run) &&
           source->length >= pattern_multiply(run, pattern->sizes[ITERATION]);
}

static void read_shape(struct sequence_reader *reader, struct source_bd *source)
{
    const struct ir_op *op = source->ops.bd;
    struct access_pattern *pattern = &source->pattern;
    pattern->tile = device_tile_kind(reader->device, source->channel.tile.row);
    pattern->bits = element_bits(reader, op);
    uint32_t dimensions = ir_count(ir_get(op, KEY_sizes));
    if (dimensions != ir_count(ir_get(op, KEY_strides)))
        read_error(reader, op, "a BD needs as many strides as sizes");
    read_dimensions(reader, op, KEY_sizes, pattern->sizes);
    read_dimensions(reader, op, KEY_strides, pattern->strides);
    int64_t elements = ir_operand(op, 0)->type->elements;
    if (elements == IR_DYNAMIC && !ir_get(op, KEY_len))
        read_error(reader, op, "this BD needs a length, since its buffer's size is not known");
    source->length = read_number(reader, op, KEY_len, elements);
    pattern->offset = pattern_multiply(read_number(reader, op, KEY_offset, 0), 1);
    source->has_dimensions = dimensions && (reader->saw_runtime || !dimensions_are_idle(source));
    if (!source->has_dimensions)
        *pattern = (struct access_pattern){
            {source->length, 1, 1, 1}, {1}, pattern->offset, pattern->bits, pattern->tile};
}

static void read_id(struct sequence_reader *reader, const struct source_bd *source,
                    const struct ir_attr *given_id, struct task_bd *bd)
{
    const struct ir_op *op = source->ops.bd;
    const struct ir_attr *own = ir_get(op, KEY_bd_id_val);
    const struct ir_attr *given = own ? own : given_id;
    int64_t id = attr_number(reader, op, given ? given : ir_get(op, KEY_bd_id), 0);
    bd->pinned = given || ir_get(op, KEY_bd_id);
    bd->id = (uint8_t)id;
    if (id < 0 || id >= tile_specs[source->pattern.tile].bds)
        read_error(reader, op, "%s has no BD %" PRId64,
                   tile_text(reader->device, source->channel.tile).text, id);
    if (given)
        reader->sequence->ids = IDS_GIVEN;
    else
        *(bd->pinned ? &reader->pinned_bd : &reader->unpinned_bd) = op;
}

/* A chain cannot stand for pieces that iterate: each run would visit all of them in turn. */
static bool pieces_can_chain(const struct pieces *pieces)
{
    for (unsigned i = 0; i < pieces->count && pieces->count > 1; i++)
        if (pieces->items[i].sizes[ITERATION] > 1)
            return false;
    return true;
}

/* A task's only BD may become a smaller pattern, or a chain of them. */
static void build_only_bd(struct sequence_reader *reader, struct source_bd *source,
                          struct dma_task *task)
{
    const struct ir_op *op = source->ops.bd;
    struct pieces pieces;
    split_pattern(reader, op, &source->pattern, &pieces);
    if (pieces.count > 1 && ir_get(op, KEY_out_of_order_id))
        read_error(reader, op,
                   "this pattern needs several BDs, but an out-of-order packet must "
                   "come from one");
    bool iterates = pieces.items[0].sizes[ITERATION] != source->pattern.sizes[ITERATION];
    if (!pieces_can_chain(&pieces) || source->length != pattern_elements(&source->pattern) ||
        (source->ops.locks && (pieces.count > 1 || iterates))) {
        build_bd(reader, source, task->bds);
        return;
    }
    if (pieces.count > 1) {
        struct task_bd first = task->bds[0];
        task->bds = ARENA_ARRAY(reader->ir->arena, struct task_bd, pieces.count);
        task->bds[0] = first;
        task->bd_count = pieces.count;
    }
    if (iterates)
        task->extra_runs = (uint8_t)(pieces.items[0].sizes[ITERATION] - 1);
    for (unsigned i = 0; i < pieces.count; i++) {
        source->pattern = pieces.items[i];
        source->length = pattern_elements(&source->pattern);
        build_bd(reader, source, &task->bds[i]);
        task->bds[i].has_next = i + 1 < pieces.count;
        task->bds[i].next = (uint8_t)(i + 1);
    }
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
                    uint32_t first_block, struct source_bd source, const struct ir_attr *given_id,
                    struct dma_task *task)
{
    if (!scan_block(reader, block, &source.ops))
        return false;
    const struct ir_op *op = source.ops.bd;
    if (!op)
        return read_error(reader, block->last ? block->last : block->region->op,
                          "this block has no aie.dma_bd; end a task's chain with aie.end in the "
                          "block of its last BD");
    struct task_bd *bd = &task->bds[block->index - first_block];
    if (ir_get(op, KEY_packet))
        source.packet = ir_get(op, KEY_packet);
    reader->saw_runtime = false;
    read_shape(reader, &source);
    read_id(reader, &source, given_id, bd);
    bool may_split = task->bd_count == 1 && source.has_dimensions && !reader->saw_runtime &&
                     !ir_get(op, KEY_pad_dimensions) && !ir_get(op, KEY_iteration);

    read_link(reader, block, first_block, op, bd);
    if (reader->saw_runtime && source.pattern.tile != TILE_SHIM)
        return read_error(reader, op, "only a shim's BD can be built from run-time values");
    if (reader->failed || has_placeholders(reader))
        return !reader->failed;
    if (may_split && !bd->has_next)
        build_only_bd(reader, &source, task);
    else
        build_bd(reader, &source, bd);
    return !reader->failed;
}

bool read_task_bds(struct sequence_reader *reader, const struct ir_region *blocks,
                   const struct ir_attr *packet, const struct ir_attr *given_id,
                   struct dma_task *task)
{
    const struct ir_block *block = blocks->first;
    struct bd_block entry = {0};
    if (block && !ir_first(block, IR_DMA_BD) && scan_block(reader, block, &entry))
        block = block->next;
    if (!block)
        return read_error(reader, blocks->op, "this task has no aie.dma_bd");
    uint32_t first_block = block->index;
    task->bd_count = blocks->last->index - first_block + 1;
    if (task->bd_count > MAX_BDS)
        return read_error(reader, blocks->op, "this task has %u BDs, more than any tile",
                          task->bd_count);
    task->bds = ARENA_ARRAY(reader->ir->arena, struct task_bd, task->bd_count);
    struct source_bd source = {.channel = task->channel, .packet = packet};
    for (; block; block = block->next, given_id = NULL)
        if (!read_bd(reader, block, first_block, source, given_id, task))
            return false;
    return spend_work(reader, blocks->op, 4 * (uint64_t)task->bd_count);
}
