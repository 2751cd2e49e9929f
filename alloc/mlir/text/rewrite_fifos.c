/* Other spellings of acquires, pools and routes. */
#include "alloc/mlir/text/rewrites.h"

enum { MAX_SEGMENTS = 1024 };

void resolve_access(struct mlir_parser *p, struct ir_op *op)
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

void list_segments_as_ops(struct mlir_parser *p, struct ir_op *pool)
{
    const struct ir_attr *segments = ir_get(pool, KEY_segments);
    size_t count = ir_count(segments);
    IR_FOR_OPS (op, ir_body(pool))
        count++;
    if (count > MAX_SEGMENTS)
        fail_at(p, pool->origin, "a pool is limited to %d segments", MAX_SEGMENTS);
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

static int64_t segment_index(struct mlir_parser *p, const struct ir_op *endpoint, const char *name)
{
    const struct ir_op *pool = ir_get_symbol(p->ir, endpoint, KEY_pool);
    int64_t index = 0;
    if (name && pool && pool->kind == IR_POOL && ir_body(pool))
        for (const struct ir_op *op = ir_body(pool)->first; op && index < MAX_SEGMENTS;
             op = op->next, index++)
            if (g_strcmp0(ir_sym_name(op), name) == 0)
                return index;
    fail_at(p, endpoint->origin, "pool @%s has no segment @%s", ir_get_string(endpoint, KEY_pool),
            name ? name : "");
}

void number_segments(struct mlir_parser *p, struct ir_op *endpoint)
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
void spell_out_packet(struct mlir_parser *p, struct ir_op *route)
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
