/* Makers of common ops. */
#include "alloc/layout/build.h"

bool tile_reaches_memory(const struct device *device, struct tile user, struct tile owner)
{
    enum tile_kind kind = device_tile_kind(device, user.row);
    int east = owner.col - user.col, north = owner.row - user.row;
    if (kind == TILE_SHIM || kind != device_tile_kind(device, owner.row))
        return false;
    if (kind == TILE_MEM)
        return north == 0 && ABS(east) <= 1;
    return east == 0 ? ABS(north) <= 1 : east == -1 && north == 0;
}

static gint compare_keys(gconstpointer a, gconstpointer b, gpointer context)
{
    int64_t (*const *key)(const void *) = context;
    int64_t first = (*key)(*(void *const *)a), second = (*key)(*(void *const *)b);
    return (first > second) - (first < second);
}

void *sort_by_key(struct arena *arena, const void *pointers, size_t count,
                  int64_t (*key)(const void *item))
{
    void *copy = arena_copy(arena, pointers, count * sizeof(void *));
    g_qsort_with_data(copy, (gint)count, sizeof(void *), compare_keys, (void *)&key);
    return copy;
}

struct ir_op *make_buffer(struct ir *ir, const struct origin *origin, struct ir_value *tile,
                          const struct ir_type *type, const char *name)
{
    struct ir_op *op = IR_MAKE(ir, IR_BUFFER, origin, 1, tile);
    op->results->type = type;
    ir_set(ir, op, KEY_sym_name, IR_STRING(name));
    return op;
}

struct ir_op *make_lock(struct ir *ir, const struct origin *origin, struct ir_value *tile,
                        int64_t initial, const char *name)
{
    struct ir_op *op = IR_MAKE(ir, IR_LOCK, origin, 1, tile);
    ir_set_int(ir, op, KEY_init, initial);
    ir_set(ir, op, KEY_sym_name, IR_STRING(name));
    return op;
}

struct ir_op *make_use_lock(struct ir *ir, const struct origin *origin, struct ir_value *lock,
                            enum lock_action action, int64_t value)
{
    struct ir_op *op = IR_MAKE(ir, IR_USE_LOCK, origin, 0, lock);
    ir_set_int(ir, op, KEY_action, action);
    ir_set_int(ir, op, KEY_value, value);
    return op;
}

struct ir_op *make_packet_flow(struct ir *ir, const struct origin *origin, int64_t id,
                               bool keeps_header)
{
    struct ir_op *op = ir_create(ir, IR_PACKET_FLOW, origin, 0, 0, 1);
    ir_add_block(ir, op->regions, 0);
    ir_set_int(ir, op, KEY_id, id);
    if (keeps_header)
        ir_set_int(ir, op, KEY_keep_pkt_header, true);
    return op;
}

void add_packet_port(struct ir *ir, struct ir_op *flow, enum ir_kind kind, struct ir_value *tile,
                     struct port port)
{
    struct ir_op *op = ir_append(ir_body(flow), IR_MAKE(ir, kind, flow->origin, 0, tile));
    ir_set_int(ir, op, KEY_bundle, port.bundle);
    ir_set_int(ir, op, KEY_channel, port.channel);
}

const struct ir_type *make_row_type(struct ir *ir, const struct ir_type *element, int64_t elements)
{
    struct ir_type *type = ARENA_NEW(ir->arena, struct ir_type);
    *type = (struct ir_type){.kind = TYPE_MEMREF,
                             .bits = element->bits,
                             .rank = 1,
                             .element = element,
                             .shape = &type->elements,
                             .elements = elements};
    return type;
}
