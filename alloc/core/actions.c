/* The ops that others can see: locks, streams and task queues. */
#include "alloc/core/translate.h"
#include "alloc/layout/build.h"
#include "model/registers.h"

#include <inttypes.h>

enum { CASCADE_WORDS = 16, STREAM_WORDS = 4 };

void check_reach(struct translator *t, struct tile tile, const char *what, const char *name)
{
    struct tile own = t->graph->tile;
    if (!device_has_tile(t->ir->device, tile) || !tile_reaches_memory(t->ir->device, own, tile))
        refuse(t,
               "core %u,%u cannot reach %s%s%s on tile %u,%u: only its own tile and the core tiles "
               "to its south, west and north are in reach",
               own.col, own.row, name ? what : "a ", name ? " @" : "", name ? name : what, tile.col,
               tile.row);
}

struct core_node *lock_constant(struct translator *t, struct tile tile, int64_t index,
                                const char *name)
{
    check_reach(t, tile, "lock", name);
    lock_id lock =
        tile_lock(tile, (unsigned)index % t->ir->device->generation->tiles[TILE_CORE]->locks);
    if (!t->is_refused && !VEC_ANY(listed, t->graph->locks, *listed == lock))
        *VEC_ADD(t->arena, t->graph->locks) = lock;
    return constant(t, lock);
}

struct core_node *bind_lock(struct translator *t, const struct ir_op *lock)
{
    return lock_constant(t, ir_op_tile(lock), ir_get_int(lock, KEY_lockID, 0), ir_sym_name(lock));
}

void translate_use_lock(struct translator *t, const struct ir_op *op)
{
    int64_t action = ir_get_int(op, KEY_action, 0);
    if (action != LOCK_RELEASE && !ir_get_int(op, KEY_blocking, 1))
        stop(t, "tries a lock without waiting for it, which is not modelled");
    act(t, (struct core_node){action == LOCK_RELEASE   ? DO_RELEASE
                              : action == LOCK_ACQUIRE ? DO_ACQUIRE_EQUAL
                                                       : DO_ACQUIRE,
                              .in = {operand(t, op, 0), attribute(t, ir_get(op, KEY_value), 1)}});
}

void translate_transfer(struct translator *t, const struct ir_op *op)
{
    bool is_cascade = op->kind == IR_PUT_CASCADE || op->kind == IR_GET_CASCADE;
    bool is_put = op->kind == IR_PUT_CASCADE || op->kind == IR_PUT_STREAM;
    const struct ir_type *type = (is_put ? ir_operand(op, !is_cascade) : op->results)->type;
    uint64_t words =
        is_cascade ? CASCADE_WORDS : CLAMP((ir_type_bytes(type) + 3) / 4, 1, STREAM_WORDS);
    uint8_t bits = (uint8_t)scalar_bits(type);
    act(t, (struct core_node){is_put ? DO_PUT : DO_GET, bits, is_cascade,
                              .in = {is_cascade ? constant(t, 0) : operand(t, op, 0),
                                     constant(t, (int64_t)words),
                                     is_put ? operand(t, op, !is_cascade) : NULL}});
    if (is_put || !bits)
        bind_unknown_results(t, op, "a value too wide to be tracked");
    else
        yields(t, op, append(t, (struct core_node){DO_RECEIVE, .bits = bits}));
}

static struct core_node *queue_field(struct translator *t, struct core_node *value, uint32_t field,
                                     const char *name)
{
    struct core_node *most = constant(t, field_get(field, UINT32_MAX));
    if (is_constant(value) && (uint64_t)value->number > (uint64_t)most->number)
        refuse(t, "%s is %" PRId64 ", but must be from 0 to %" PRId64, name, value->number,
               most->number);
    return wide(t, DO_MULTIPLY, wide(t, DO_AND, value, most), constant(t, field_put(field, 1)));
}

void translate_queue_use(struct translator *t, const struct ir_op *op)
{
    struct reg reg = {op->kind == IR_CORE_PUSH ? REG_QUEUE : REG_STATUS,
                      ir_get_int(op, KEY_direction, 0) ? MM2S : S2MM,
                      .index = (uint32_t)ir_get_int(op, KEY_channel, 0)};
    const struct tile_spec *spec = device_tile(t->ir->device, t->graph->tile.row);
    if (reg.index >= spec->channels) {
        refuse(t, "a core's tile has no channel %" PRId64, ir_get_int(op, KEY_channel, 0));
        return;
    }
    struct core_node *address = constant(t, reg_address(t->ir->device, t->graph->tile, reg));
    if (op->kind == IR_CORE_POLL) {
        act(t, (struct core_node){
                   DO_POLL, .in = {address, constant(t, 0), constant(t, status_queue_full(spec))}});
        return;
    }
    struct core_node *bd = attribute(t, ir_get(op, KEY_bd_id), 0);
    struct core_node *repeat = attribute(t, ir_get(op, KEY_repeat_count), 0);
    bd = queue_field(t, bd, spec->queue_bd, "bd_id");
    repeat = queue_field(t, repeat, spec->queue_repeat, "repeat_count");
    act(t, (struct core_node){DO_WRITE, .in = {address, wide(t, DO_OR, bd, repeat)}});
}
