/* Writes the BD chain of each DMA endpoint into its tile's static program. */
#include "alloc/fifo/plan.h"

/* Longer chains are refused before they are built; shorter ones by the BD allocator. */
enum { MAX_CHAIN = 1024, MAX_RUNS = MAX_REPEAT + 1 };

struct endpoint_chain {
    struct plan *plan;
    struct endpoint *end;
    struct ir_block **open; /* the tile's empty last block, for its next start or its end */
    int64_t passes;         /* over the pool that the chain spells out */
    int64_t copies;         /* of each BD, in a row */
    int64_t runs;           /* of the whole chain */
    bool loops;
};

/* What one BD of a chain moves. */
struct planned_bd {
    const struct endpoint *end;
    int64_t object;
    size_t position; /* among the endpoint's segments */
    int64_t hop;     /* objects from one run of the BD to its next; 0 if it keeps to one */
};

static struct ir_block *add_block(const struct endpoint_chain *chain)
{
    return ir_add_block(chain->plan->ir, (*chain->open)->region, 0);
}

static void end_block(const struct endpoint_chain *chain, struct ir_block *block,
                      struct ir_block *next)
{
    struct ir *ir = chain->plan->ir;
    struct ir_op *op = ir_create(ir, next ? IR_NEXT_BD : IR_END, chain->end->op->origin, 0, 0, 0);
    if (next)
        ir_add_successor(ir, op, next);
    ir_append(block, op);
}

static struct ir_attr column_of(struct ir *ir, const struct ir_attr *dimensions, enum ir_key key)
{
    struct ir_attr list = ir_list(ir, dimensions->count);
    for (size_t i = 0; i < list.count; i++)
        list.items[i] = IR_INT(ir_field_int(ir_item(dimensions, i), key, 0));
    return list;
}

static int64_t padded_length(const struct ir_attr *dimensions, const struct ir_attr *padding)
{
    int64_t length = 1;
    for (size_t i = 0; i < padding->count; i++) {
        const struct ir_attr *pad = ir_item(padding, i);
        length = count_times(length, ir_field_int(ir_item(dimensions, i), KEY_size, 0) +
                                         ir_field_int(pad, KEY_const_pad_before, 0) +
                                         ir_field_int(pad, KEY_const_pad_after, 0));
    }
    return length;
}

static struct ir_op *make_transfer(struct ir *ir, const struct planned_bd *link)
{
    const struct endpoint *end = link->end;
    size_t position = link->position;
    int64_t object = link->object % end->pool->depth, elements = end->pool->type->elements;
    const struct ir_attr *dimensions = ir_item(end->dimensions, position);
    const struct ir_attr *padding = ir_item(end->padding, position);
    const struct segment *segment = endpoint_segment(end, position);
    /* The length of one part of an object comes from the offsets of the link. */
    const struct ir_op *source = end->pool->segments.count > 1 ? end->pool->op : end->op;
    struct ir_op *bd = IR_MAKE(ir, IR_DMA_BD, source->origin, 0, end->pool->buffers[object]);
    ir_set_int(ir, bd, KEY_offset, segment->offset + end->pool->is_contiguous * object * elements);
    if (link->hop)
        ir_set(
            ir, bd, KEY_iteration,
            ir_pair(ir, KEY_size, end->pool->depth / link->hop, KEY_stride, link->hop * elements));
    ir_set_int(ir, bd, KEY_len,
               ir_count(padding) ? padded_length(dimensions, padding) : segment->size);
    if (ir_count(dimensions)) {
        ir_set(ir, bd, KEY_sizes, column_of(ir, dimensions, KEY_size));
        ir_set(ir, bd, KEY_strides, column_of(ir, dimensions, KEY_stride));
    }
    if (ir_count(padding))
        ir_set(ir, bd, KEY_pad_dimensions, *padding);
    return bd;
}

static const struct ir_attr *header_of(const struct endpoint *end, int64_t object)
{
    if (!end->dispatch.count)
        return end->packet;
    const struct route *route =
        route_between(end, end->dispatch.items[(size_t)object % end->dispatch.count]);
    return route ? route->header : NULL;
}

/* A filler takes all the repeats of an object at once; a drainer takes one for each send. */
static struct ir_op *fill_block(struct ir *ir, struct ir_block *block,
                                const struct planned_bd *link)
{
    const struct endpoint *end = link->end;
    int64_t object = link->object;
    size_t position = link->position;
    const struct origin *origin = end->op->origin;
    const struct ir_attr *header = header_of(end, object);
    struct ir_value *const *locks = endpoint_segment(end, position)->locks;
    int64_t count = end->drains ? 1 : end->pool->repeat;
    struct ir_op *bd = ir_append(block, make_transfer(ir, link));
    if (header)
        ir_set(ir, bd, KEY_packet, *header);
    if (end->first_tag != UNASSIGNED)
        ir_set_int(ir, bd, end->drains ? KEY_out_of_order_tag : KEY_bd_tag,
                   end->first_tag + object % end->pool->depth * (int64_t)end->segments.count +
                       (int64_t)position);
    if (locks[PORT_PRODUCE] && locks[PORT_CONSUME]) {
        ir_prepend(block,
                   make_use_lock(ir, origin, locks[end->drains], LOCK_ACQUIRE_AT_LEAST, count));
        ir_append(block, make_use_lock(ir, origin, locks[!end->drains], LOCK_RELEASE, count));
    }
    return bd;
}

/* BD `index` of a chain of `total`, which begins at `object`. */
static struct planned_bd link_at(const struct endpoint_chain *chain, int64_t object, int64_t index,
                                 int64_t total)
{
    const struct endpoint *end = chain->end;
    if (end->turns.count)
        end = end->turns.items[(size_t)index % end->turns.count];
    int64_t part = turns_of(chain->end, end, (size_t)index) / chain->copies;
    int64_t bds = turns_of(chain->end, end, (size_t)total), parts = (int64_t)end->segments.count;
    bool iterates = bds < end->pool->depth && can_iterate(chain->plan, end, bds);
    return (struct planned_bd){end, object + part / parts, (size_t)(part % parts),
                               iterates ? bds : 0};
}

/* Spells out `total` BDs from `object` on, under a start of their own; gives the head BD. */
static struct ir_op *emit_start(const struct endpoint_chain *chain, int64_t object, int64_t total)
{
    struct ir *ir = chain->plan->ir;
    const struct endpoint *end = chain->end;
    struct ir_op *start = ir_create(ir, IR_DMA_START, end->op->origin, 0, 0, 0), *head = NULL;
    struct ir_block *first = add_block(chain), *block = first;
    for (int64_t i = 0; i < total; i++) {
        struct planned_bd link = link_at(chain, object, i, total);
        struct ir_op *bd = fill_block(ir, block, &link);
        struct ir_block *next = i + 1 == total && chain->loops ? first : add_block(chain);
        end_block(chain, block, next);
        head = head ? head : bd;
        block = next;
    }
    if (!chain->loops)
        end_block(chain, block, NULL);
    ir_set_int(ir, start, KEY_direction, endpoint_direction(end));
    ir_set_int(ir, start, KEY_channel, end->channel);
    ir_set_int(ir, start, KEY_repeat_count, chain->runs - 1);
    ir_set(ir, start, KEY_fifoName, IR_STRING(end->fifo ? end->fifo : end->name));
    if (end->pad_value)
        ir_set_int(ir, start, KEY_pad_value, end->pad_value);
    if (end->out_of_order && !end->drains)
        ir_set_int(ir, start, KEY_out_of_order, true);
    if (end->core_pushes)
        ir_set_int(ir, start, KEY_core_pushes, true);
    ir_append(*chain->open, start);
    *chain->open = add_block(chain);
    ir_add_successor(ir, start, first);
    ir_add_successor(ir, start, *chain->open);
    return head;
}

/* Each object gets a chain of its own, which the filling core pushes by its tag. */
static bool emit_pushed_chains(struct endpoint_chain *chain)
{
    struct plan *plan = chain->plan;
    const struct endpoint *end = chain->end;
    struct endpoint *core = pool_endpoint(end->pool, END_CORE, false);
    if (!core)
        return ir_error(plan->ir, end->op, "no core fills @%s, so none can push its objects",
                        end->name);
    struct ir_attr *push = ARENA_NEW(plan->ir->arena, struct ir_attr);
    struct ir_attr tags = ir_list(plan->ir, (size_t)end->pool->depth);
    for (uint32_t i = 0; i < tags.count; i++) {
        tags.items[i] = IR_INT(plan->next_tag++);
        ir_set(plan->ir, emit_start(chain, i, (int64_t)end->segments.count * chain->copies),
               KEY_bd_tag, tags.items[i]);
    }
    *push = ir_pair(plan->ir, KEY_channel, end->channel, KEY_bd_tags, 0);
    push->items[1] = tags;
    push->items[1].key = KEY_bd_tags;
    core->push = push;
    return true;
}

/* The chain only lists the BDs, and a push counts packets. A core tops up an endless receiver. */
static bool shape_out_of_order(struct endpoint_chain *chain)
{
    const struct endpoint *end = chain->end;
    chain->loops = false;
    chain->runs = end->iterations ? end->iterations * endpoint_descriptors(end) : MAX_RUNS;
    if (end->first_tag == UNASSIGNED)
        return ir_error(chain->plan->ir, end->op,
                        "@%s receives out of order, so its route needs a packet header", end->name);
    const struct endpoint *core = pool_endpoint(end->pool, END_CORE, true);
    return end->iterations || (core && tile_equal(core->at, end->at)) ||
           ir_error(chain->plan->ir, end->op,
                    "@%s receives out of order without end, which needs a core on tile (%u, %u) "
                    "to keep the channel going",
                    end->name, end->at.col, end->at.row);
}

static bool shape_chain(struct endpoint_chain *chain)
{
    const struct endpoint *end = chain->end;
    while (end->dispatch.count && chain->passes * end->pool->depth % (int64_t)end->dispatch.count)
        chain->passes++;
    chain->copies = endpoint_repeat(end);
    chain->loops = !end->iterations && !end->core_pushes;
    chain->runs = end->iterations && !end->core_pushes ? end->iterations / chain->passes : 1;
    if (chain->loops && chain->passes * endpoint_descriptors(end) == 1) {
        chain->runs = chain->copies;
        chain->copies = 1;
    }
    if (end->iterations % chain->passes != 0)
        return ir_error(chain->plan->ir, end->op,
                        "the turns of @%s come round every %ld passes, which does not divide its "
                        "iterCount of %ld",
                        end->name, chain->passes, end->iterations);
    return !end->out_of_order || end->drains || shape_out_of_order(chain);
}

static struct ir_block *open_program(struct plan *plan, const struct endpoint *end)
{
    static const enum ir_kind kinds[TILE_KINDS] = {IR_SHIM_DMA, IR_MEMTILE_DMA, IR_MEM};
    struct ir_op *op =
        ir_create(plan->ir, kinds[plan_tile_kind(plan, end->at)], end->op->origin, 1, 1, 1);
    op->operands[0] = end->tile;
    return ir_add_block(plan->ir, ir_append(ir_body(plan->device), op)->regions, 0);
}

static bool emit_chain(struct plan *plan, struct endpoint *end, struct ir_block **open)
{
    struct endpoint_chain chain = {.plan = plan, .end = end, .open = open, .passes = 1};
    if (!shape_chain(&chain))
        return false;
    int64_t length = end->turns.count ? turns_in_chain(plan, end)
                     : can_iterate(plan, end, 1)
                         ? 1
                         : count_times(chain.passes * chain.copies, endpoint_descriptors(end));
    if (length > MAX_CHAIN)
        return ir_error(plan->ir, end->op, "@%s needs %ld BDs on tile (%u, %u)", end->name, length,
                        end->at.col, end->at.row);
    if (chain.runs > MAX_RUNS)
        return ir_error(plan->ir, end->op,
                        "@%s needs %ld runs of its channel on tile (%u, %u), and a push gives at "
                        "most %d",
                        end->name, chain.runs, end->at.col, end->at.row, MAX_RUNS);
    if (!*open)
        *open = open_program(plan, end);
    if (end->core_pushes)
        return emit_pushed_chains(&chain);
    emit_start(&chain, 0, length);
    return true;
}

bool emit_dma_programs(struct plan *plan)
{
    struct ir *ir = plan->ir;
    size_t tiles = tile_slots(ir->device);
    struct ir_block **open = ARENA_ARRAY(ir->arena, struct ir_block *, tiles);
    VEC_FOR (end, plan->endpoints)
        if ((*end)->kind == END_DMA && (*end)->pool->depth && !follows_in_turn(*end) &&
            !emit_chain(plan, *end, &open[tile_slot(ir->device, (*end)->at)]))
            return false;
    for (size_t i = 0; i < tiles; i++)
        if (open[i])
            ir_append(open[i], ir_create(ir, IR_END, open[i]->region->op->origin, 0, 0, 0));
    return true;
}
