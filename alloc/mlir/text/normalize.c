/* Rewrites older spellings and shorthand into the one form that each op has in ops.h. */
#include "alloc/mlir/text/parser.h"

static void move_before(struct ir_op *anchor, struct ir_op *op)
{
    ir_erase(op);
    ir_insert_before(anchor, op);
}

static void default_attr(struct parser *p, struct ir_op *op, enum ir_key key, struct ir_attr attr)
{
    if (!ir_get(op, key))
        ir_set(p->ir, op, key, attr);
}

static struct ir_op *add_op(struct parser *p, struct ir_block *block, enum ir_kind kind,
                            const struct ir_op *like)
{
    return ir_append(block, ir_create(p->ir, kind, like->origin, 0, 0, 0));
}

static bool is_terminated(const struct ir_block *block)
{
    const struct ir_op *last = block->last;
    return last && (last->successor_count || last->kind == IR_END || last->kind == IR_YIELD ||
                    last->kind == IR_RETURN || last->kind == IR_CONDITION);
}

static struct ir_value *named_value(struct parser *p, const struct ir_op *user, const char *name)
{
    struct ir_op *op = ir_symbol(p->ir, user, name);
    if (!op || (op->kind != IR_LOCK && op->kind != IR_BUFFER && op->kind != IR_EXTERNAL_BUFFER))
        fail_at(p, user->origin, "there is no lock or buffer @%s", name);
    return op->results;
}

/* ---- Static DMA programs ---- */

static void fold_packet(struct parser *p, struct ir_op *op)
{
    struct ir_op *bd = op->next;
    while (bd && bd->kind != IR_DMA_BD)
        bd = bd->next;
    bd = bd ? bd : ir_first(op->block, IR_DMA_BD);
    if (!bd)
        fail_at(p, op->origin, "this packet header has no aie.dma_bd in its block");
    default_attr(p, bd, KEY_packet,
                 ir_pair(p->ir, KEY_pkt_type, ir_get_int(op, KEY_packet_type, 0), KEY_pkt_id,
                         ir_get_int(op, KEY_packet_id, 0)));
}

static void split_dimensions(struct parser *p, struct ir_op *bd)
{
    const struct ir_attr *dimensions = ir_get(bd, KEY_dimensions);
    if (!dimensions)
        return;
    struct ir_attr sizes = ir_list(p->ir, dimensions->count), strides = ir_list(p->ir, sizes.count);
    for (uint32_t i = 0; i < sizes.count; i++) {
        const struct ir_attr *size = ir_field(&dimensions->items[i], KEY_size);
        const struct ir_attr *stride = ir_field(&dimensions->items[i], KEY_stride);
        if (!size || !stride)
            fail_at(p, bd->origin, "each dimension needs a size and a stride");
        sizes.items[i] = *size;
        strides.items[i] = *stride;
    }
    ir_unset(bd, KEY_dimensions);
    ir_set(p->ir, bd, KEY_sizes, sizes);
    ir_set(p->ir, bd, KEY_strides, strides);
}

/* Appends a dma_start to `block`, and the chain after it. Returns the block for the next start. */
static struct ir_block *expand_dma(struct parser *p, struct ir_block *block, struct ir_op *dma)
{
    struct ir_region *region = block->region;
    struct ir_op *start = add_op(p, block, IR_DMA_START, dma), *link = start;
    for (unsigned i = 0; i < dma->attr_count; i++)
        ir_set(p->ir, start, dma->attrs[i].key, dma->attrs[i]);
    for (unsigned i = 0; i < dma->region_count; i++) {
        struct ir_block *bd = dma->regions[i].first;
        if (!bd || bd->next || bd->arg_count || (bd->last && bd->last->successor_count))
            fail_at(p, dma->origin, "each region of aie.dma must be one block, with one BD");
        if (is_terminated(bd))
            ir_erase(bd->last);
        ir_link_block(region, bd);
        ir_add_successor(p->ir, link, bd);
        link = add_op(p, bd, IR_NEXT_BD, dma);
    }
    if (link == start)
        fail_at(p, dma->origin, "aie.dma needs at least one BD");
    if (ir_get_int(dma, KEY_loop, 1))
        ir_add_successor(p->ir, link, start->successors->block);
    else
        link->kind = IR_END;
    ir_add_successor(p->ir, start, ir_add_block(p->ir, region, 0));
    return region->last;
}

static void expand_dmas(struct parser *p, struct ir_op *container)
{
    struct ir_block *body = ir_body(container), *current = body;
    if (!ir_first(body, (enum ir_kind)RAW_DMA))
        return;
    if (body->next)
        fail_at(p, container->origin, "a program is made of aie.dma ops or of blocks, not both");
    struct ir_op *op = body->first;
    body->first = body->last = NULL;
    for (struct ir_op *next; op; op = next) {
        next = op->next;
        if ((unsigned)op->kind == RAW_DMA)
            current = expand_dma(p, current, op);
        else
            ir_append(current, op);
    }
}

/* ---- Streams ---- */

static void copy_port(struct parser *p, struct ir_op *to, enum ir_key bundle, enum ir_key channel,
                      const struct ir_op *from)
{
    ir_set(p->ir, to, bundle, *ir_get(from, KEY_bundle));
    ir_set(p->ir, to, channel, *ir_get(from, KEY_channel));
}

/* New ops go after the old one, where the walk will come to them and check them. */
static struct ir_op *add_after(struct parser *p, struct ir_op *anchor, const char *name,
                               const struct ir_op *like)
{
    const struct op_spec *spec = find_op(p, (struct slice){name, strlen(name)});
    struct ir_op *op = ir_create(p->ir, (enum ir_kind)spec->kind, like->origin,
                                 (unsigned)strlen(spec->operands), 0, spec->regions);
    op->mark = (void *)spec;
    return ir_insert_after(anchor, op);
}

static void expand_multicast(struct parser *p, struct ir_op *op)
{
    struct ir_op *flow = op;
    IR_FOR_OPS (dest, ir_body(op)) {
        if ((unsigned)dest->kind != RAW_MULTI_DEST)
            continue;
        flow = add_after(p, flow, "aie.flow", dest);
        flow->operands[0] = op->operands[0];
        flow->operands[1] = dest->operands[0];
        copy_port(p, flow, KEY_source_bundle, KEY_source_channel, op);
        copy_port(p, flow, KEY_dest_bundle, KEY_dest_channel, dest);
    }
}

static void expand_broadcast(struct parser *p, struct ir_op *op)
{
    struct ir_op *anchor = op;
    IR_FOR_OPS (flow, ir_body(op)) {
        if ((unsigned)flow->kind != RAW_BROADCAST_ID || !ir_body(flow) || !ir_body(flow)->first)
            continue;
        ir_erase(flow);
        anchor = ir_insert_after(anchor, flow);
        flow->kind = IR_PACKET_FLOW;
        IR_FOR_OPS (dest, ir_body(flow))
            if ((unsigned)dest->kind == RAW_BROADCAST_DEST)
                dest->kind = IR_PACKET_DEST;
        struct ir_op *source = add_after(p, ir_body(flow)->first, "aie.packet_source", op);
        source->operands[0] = op->operands[0];
        copy_port(p, source, KEY_bundle, KEY_channel, op);
        move_before(ir_body(flow)->first, source);
    }
}

static void place_allocation(struct parser *p, struct ir_op *op)
{
    struct ir_op *device = ir_ancestor(op, IR_DEVICE);
    int64_t column = ir_get_int(op, KEY_col, 0);
    if (op->operand_count)
        return;
    if (!device || column < 0 || column > UINT8_MAX)
        fail_at(p, op->origin, "there is no shim in column %" PRId64, column);
    op->operands = ARENA_NEW(p->ir->arena, struct ir_value *);
    op->operands[op->operand_count++] =
        ir_tile_value(p->ir, device, (struct tile){(uint8_t)column, 0});
}

/* ---- ObjectFifos ---- */

static void resolve_access(struct parser *p, struct ir_op *op)
{
    struct ir_op *acquire = ir_operand_op(op, 0, IR_FIFO_ACQUIRE);
    int64_t index = ir_get_int(op, KEY_index, -1);
    if (!acquire)
        fail_at(p, op->origin, "this subview must come straight from aie.objectfifo.acquire");
    if (index < 0 || index >= ir_get_int(acquire, KEY_size, 0))
        fail_at(p, op->origin, "there is no object %" PRId64 " among the %" PRId64 " acquired",
                index, ir_get_int(acquire, KEY_size, 0));
    ir_replace(op->results, &acquire->results[index]);
}

static void list_segments_as_ops(struct parser *p, struct ir_op *pool)
{
    const struct ir_attr *segments = ir_get(pool, KEY_segments);
    for (uint32_t i = 0; i < ir_count(segments); i++) {
        const struct ir_attr *fields = &segments->items[i];
        if (!ir_field(fields, KEY_offset) || !ir_field(fields, KEY_size))
            fail_at(p, pool->origin, "each segment needs an offset and a size");
        struct ir_op *segment = add_op(p, ir_body(pool), IR_SEGMENT, pool);
        for (uint32_t j = 0; j < fields->count; j++)
            ir_set(p->ir, segment, fields->items[j].key, fields->items[j]);
    }
    ir_unset(pool, KEY_segments);
}

static int64_t segment_index(struct parser *p, const struct ir_op *endpoint, const char *name)
{
    const struct ir_op *pool = ir_symbol(p->ir, endpoint, ir_get_string(endpoint, KEY_pool));
    int64_t index = 0;
    if (name && pool && pool->kind == IR_POOL && ir_body(pool))
        for (const struct ir_op *op = ir_body(pool)->first; op; op = op->next, index++)
            if (g_strcmp0(ir_get_string(op, KEY_sym_name), name) == 0)
                return index;
    fail_at(p, endpoint->origin, "pool @%s has no segment @%s", ir_get_string(endpoint, KEY_pool),
            name ? name : "");
}

static void number_segments(struct parser *p, struct ir_op *endpoint)
{
    const struct ir_attr *segments = ir_get(endpoint, KEY_segments);
    if (!segments)
        return;
    struct ir_attr numbers = ir_list(p->ir, segments->count);
    for (uint32_t i = 0; i < numbers.count; i++) {
        const struct ir_attr *item = &segments->items[i];
        numbers.items[i] = item->kind == ATTR_INT
                               ? *item
                               : IR_INT(segment_index(p, endpoint, ir_attr_string(item)));
    }
    ir_set(p->ir, endpoint, KEY_segments, numbers);
}

/* A bare `packet`, with or without `packet_id`, becomes a header. */
static void spell_out_packet(struct parser *p, struct ir_op *route)
{
    const struct ir_attr *packet = ir_get(route, KEY_packet);
    if (packet && packet->kind == ATTR_INT && !packet->integer)
        ir_unset(route, KEY_packet);
    else if (packet && packet->kind == ATTR_INT) {
        struct ir_attr header =
            ir_pair(p->ir, KEY_pkt_type, 0, KEY_pkt_id, ir_get_int(route, KEY_packet_id, 0));
        header.count -= !ir_get(route, KEY_packet_id);
        ir_set(p->ir, route, KEY_packet, header);
    }
}

/* ---- Structure ---- */

static void name_device(struct parser *p, struct ir_op *op)
{
    /* By the numbers of the generic form. */
    static const char *const words[] = {"",          "xcvc1902",  "xcve2302",  "xcve2802",
                                        "npu1",      "npu1_1col", "npu1_2col", "npu1_3col",
                                        "npu2",      "npu2_1col", "npu2_2col", "npu2_3col",
                                        "npu2_4col", "npu2_5col", "npu2_6col", "npu2_7col"};
    uint64_t number = (uint64_t)ir_get_int(op, KEY_device, 0);
    const char *word = ir_get_string(op, KEY_device);
    if (!word)
        word = words[number < G_N_ELEMENTS(words) ? number : 0];
    ir_set(p->ir, op, KEY_device, IR_STRING(strcmp(word, "npu4") == 0 ? "npu2" : word));
    default_attr(p, op, KEY_sym_name, IR_STRING("main"));
}

static bool holds_instructions(const struct ir_op *function)
{
    for (const struct ir_op *op = function; op; op = ir_walk(function, op))
        if (op->kind > IR_SEQUENCE && op->kind <= IR_RUN)
            return true;
    return ir_body(function) && g_strcmp0(ir_get_string(function, KEY_sym_name), "sequence") == 0;
}

/* Before there was an op for it, a sequence was a function. */
static void find_sequence_functions(struct ir_op *device)
{
    if (!ir_first(ir_body(device), IR_SEQUENCE))
        IR_FOR_OPS (op, ir_body(device))
            if (op->kind == IR_FUNC && holds_instructions(op))
                op->kind = IR_SEQUENCE;
}

static struct ir_op *outermost_within(struct ir_op *op, const struct ir_op *container)
{
    while (ir_parent(op) != container)
        op = ir_parent(op);
    return op;
}

static void hoist(struct ir_op *op, const struct ir_op *container)
{
    if (container && ir_parent(op) != container)
        move_before(outermost_within(op, container), op);
}

enum ending { AS_WRITTEN, ENDS_BARE, ENDS_IN_END, ENDS_IN_YIELD };

static enum ending ending_of(const struct ir_op *op)
{
    switch (op->kind) {
    case IR_UNKNOWN:
    case IR_FUNC:
        return AS_WRITTEN;
    case IR_CORE:
    case IR_MEM:
    case IR_MEMTILE_DMA:
    case IR_SHIM_DMA:
    case IR_BD_CHAIN:
    case IR_CONFIGURE_TASK:
    case IR_CONFIGURE_TASK_FOR:
        return ENDS_IN_END;
    case IR_FOR:
    case IR_IF:
    case IR_WHILE:
    case IR_INDEX_SWITCH:
    case IR_EXECUTE_REGION:
        return ENDS_IN_YIELD;
    default:
        return ENDS_BARE;
    }
}

static void complete_regions(struct parser *p, struct ir_op *op)
{
    enum ending ending = ending_of(op);
    bool is_one_block = ending != ENDS_IN_END && op->kind != IR_EXECUTE_REGION;
    for (unsigned i = 0; i < op->region_count && ending != AS_WRITTEN; i++) {
        struct ir_region *region = &op->regions[i];
        if (!region->first && (op->kind != IR_IF || i == 0))
            ir_add_block(p->ir, region, 0);
        if (is_one_block && region->first != region->last)
            fail_at(p, op->origin, "the body of this op must be one block");
        IR_FOR_BLOCKS (block, region) {
            if (ending == ENDS_BARE && is_terminated(block))
                ir_erase(block->last);
            else if (ending != ENDS_BARE && !is_terminated(block) && (block->first || !block->next))
                add_op(p, block, ending == ENDS_IN_END ? IR_END : IR_YIELD, op);
        }
    }
}

static void rewrite(struct parser *p, struct ir_op *op)
{
    const struct ir_attr *attr;
    switch (op->kind) {
    case IR_DEVICE:
        name_device(p, op);
        find_sequence_functions(op);
        break;
    case IR_USE_LOCK:
        default_attr(p, op, KEY_value, IR_INT(1));
        break;
    case IR_DMA_BD:
        split_dimensions(p, op);
        break;
    case IR_SHIM_ALLOCATION:
        place_allocation(p, op);
        break;
    case IR_FIFO:
        if ((attr = ir_get(op, KEY_memtile_repeat)) && attr->integer > 0 &&
            attr->integer < INT32_MAX)
            default_attr(p, op, KEY_repeat_count, IR_INT(attr->integer + 1));
        break;
    case IR_POOL:
        list_segments_as_ops(p, op);
        break;
    case IR_CORE_ENDPOINT:
    case IR_DMA_ENDPOINT:
        number_segments(p, op);
        break;
    case IR_ROUTE:
        spell_out_packet(p, op);
        break;
    case IR_SEQUENCE:
        default_attr(p, op, KEY_sym_name, IR_STRING("sequence"));
        break;
    case IR_START_CHAIN: /* the tile is written last */
        for (unsigned i = op->operand_count - 1U; i > 0; i--) {
            struct ir_value *tile = op->operands[i];
            op->operands[i] = op->operands[i - 1];
            op->operands[i - 1] = tile;
        }
        break;
    case IR_MEMCPY_ND: /* the innermost stride used to be implied */
        if ((attr = ir_get(op, KEY_strides))->count == 3) {
            struct ir_attr strides = ir_list(p->ir, 4);
            memcpy(strides.items, attr->items, 3 * sizeof *strides.items);
            strides.items[3] = IR_INT(1);
            ir_set(p->ir, op, KEY_strides, strides);
        }
        break;
    case IR_CONSTANT:
        if ((attr = ir_get(op, KEY_value))->kind == ATTR_INT)
            ir_set_int(p->ir, op, KEY_value, ir_wrap(op->results->type, attr->integer));
        break;
    case IR_BUFFER:
    case IR_GLOBAL:
        if ((attr = ir_get(op, KEY_initial_value)) && attr->kind != ATTR_DENSE)
            ir_unset(op, KEY_initial_value);
        break;
    default:
        break;
    }
}

/* Puts ops of the canonical form, or nothing, in the place of one that has none. */
static void dissolve(struct parser *p, struct ir_op *op)
{
    switch ((unsigned)op->kind) {
    case RAW_BD_PACKET:
        fold_packet(p, op);
        break;
    case RAW_GET_BUFFER:
        ir_replace(op->results, named_value(p, op, ir_get_string(op, KEY_symbol)));
        break;
    case RAW_ACCESS:
        resolve_access(p, op);
        break;
    case RAW_MULTICAST:
        expand_multicast(p, op);
        break;
    case RAW_BROADCAST:
        expand_broadcast(p, op);
        break;
    case RAW_AFFINE_APPLY:
    case RAW_AFFINE_MIN:
    case RAW_AFFINE_MAX:
        ir_replace(op->results, op->operands[0]);
        break;
    case IR_MODULE:
        while (ir_body(op)->last) {
            struct ir_op *inner = ir_body(op)->last;
            ir_erase(inner);
            ir_insert_after(op, inner);
        }
        break;
    default:
        fail_at(p, op->origin, "%s cannot stand here", ((const struct op_spec *)op->mark)->name);
    }
}

static void normalize_block(struct parser *p, struct ir_block *block);

static void normalize_op(struct parser *p, struct ir_op *op)
{
    for (unsigned i = 0; i < op->operand_count; i++) {
        op->operands[i] = ir_operand(op, i);
        if (!op->operands[i]->op && !op->operands[i]->block)
            op->operands[i] = named_value(p, op, op->operands[i]->name);
    }
    if (op->kind >= IR_MEM && op->kind <= IR_SHIM_DMA && ir_body(op))
        expand_dmas(p, op);
    if (op->region_count)
        complete_regions(p, op);
    if (op->kind == IR_MODULE || op->kind >= IR_KIND_COUNT) {
        dissolve(p, op);
        return;
    }
    rewrite(p, op);
    check_uses(p, op);
    op->mark = NULL;
    for (unsigned i = 0; i < op->region_count; i++)
        IR_FOR_BLOCKS (block, &op->regions[i])
            normalize_block(p, block);
}

static void normalize_block(struct parser *p, struct ir_block *block)
{
    for (struct ir_op *op = block->first, *next; op; op = next) {
        normalize_op(p, op);
        next = op->next;
        if (op->kind == IR_MODULE || op->kind >= IR_KIND_COUNT)
            ir_erase(op);
        else if (op->kind == IR_DEVICE)
            hoist(op, p->ir->module);
        else if (op->kind >= IR_TILE && op->kind <= IR_LOCK)
            hoist(op, ir_ancestor(op, IR_DEVICE));
    }
}

void normalize(struct parser *p)
{
    normalize_block(p, ir_body(p->ir->module));
}
