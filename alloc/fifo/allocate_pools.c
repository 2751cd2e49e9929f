/* Gives each pool its buffers and locks. */
#include "alloc/fifo/plan.h"

struct tile_load {
    uint64_t bytes;
    struct ir_op *last; /* what is made for a tile follows its op, in the order of making */
};

struct allocation {
    struct plan *plan;
    struct tile_load *tiles;
};

static struct tile_load *use_of(const struct allocation *allocation, struct tile tile)
{
    return &allocation->tiles[tile_slot(allocation->plan->ir->device, tile)];
}

static struct ir_value *place(struct allocation *allocation, const struct pool *pool,
                              struct ir_op *op)
{
    struct tile_load *use = use_of(allocation, ir_op_tile(op));
    ir_set(allocation->plan->ir, op, KEY_fifoName, IR_STRING(pool->name));
    use->last = ir_insert_after(use->last ? use->last : ir_operand(op, 0)->op, op);
    return op->results;
}

/* A buffer that a mem tile cannot hold goes to the emptier neighbour that can. */
static struct ir_value *choose_tile(struct allocation *allocation, const struct pool *pool,
                                    uint64_t bytes)
{
    struct plan *plan = allocation->plan;
    uint64_t capacity = plan->ir->device->generation->tiles[TILE_MEM]->memory_bytes,
             least = UINT64_MAX;
    struct tile best = pool->at;
    if (plan_tile_kind(plan, best) != TILE_MEM ||
        use_of(allocation, best)->bytes + bytes <= capacity)
        return pool->tile;
    for (int side = -1; side <= 1; side += 2) {
        struct tile next = {(uint8_t)(pool->at.col + side), pool->at.row};
        if (!device_has_tile(plan->ir->device, next))
            continue;
        uint64_t used = use_of(allocation, next)->bytes;
        if (used + bytes <= capacity && used < least) {
            least = used;
            best = next;
        }
    }
    return ir_tile_value(plan->ir, plan->device, best);
}

static void allocate_buffers(struct allocation *allocation, struct pool *pool)
{
    struct ir *ir = allocation->plan->ir;
    const struct ir_type *type =
        pool->is_contiguous
            ? make_row_type(ir, pool->type->element, pool->type->elements * pool->depth)
            : pool->type;
    uint64_t bytes = ir_type_bytes(type);
    pool->buffers = ARENA_ARRAY(ir->arena, struct ir_value *, (size_t)pool->depth);
    for (size_t i = 0; i < (size_t)pool->depth; i++) {
        if (i && pool->is_contiguous) {
            pool->buffers[i] = pool->buffers[0];
            continue;
        }
        struct ir_op *buffer =
            make_buffer(ir, pool->origin, choose_tile(allocation, pool, bytes), type,
                        arena_printf(ir->arena, "%s_buff_%zu", pool->prefix, i));
        if (i < ir_count(pool->initial))
            ir_set(ir, buffer, KEY_initial_value, *ir_item(pool->initial, i));
        use_of(allocation, ir_op_tile(buffer))->bytes += bytes;
        pool->buffers[i] = place(allocation, pool, buffer);
    }
}

static void allocate_locks(struct allocation *allocation, struct pool *pool)
{
    static const char *const roles[] = {"prod", "cons"};
    static const int counts[] = {COUNTS_FREE_OBJECTS, COUNTS_FULL_OBJECTS};
    struct ir *ir = allocation->plan->ir;
    int64_t full = ir_count(pool->initial), objects[] = {pool->depth - full, full};
    for (size_t i = 0; i < pool->segments.count; i++) {
        struct ir_value **locks = pool->segments.items[i].locks;
        for (int port = PORT_PRODUCE; port <= PORT_CONSUME; port++) {
            if (!locks[port]) {
                const char *name =
                    arena_printf(ir->arena, "%s_%s_lock_%zu", pool->prefix, roles[port], i);
                locks[port] = place(
                    allocation, pool,
                    make_lock(ir, pool->origin, pool->tile, objects[port] * pool->repeat, name));
            }
            ir_set_int(ir, locks[port]->op, KEY_counts, counts[port]);
        }
    }
}

/* Mem tiles serve their largest objects first, so that it is small ones that spill. */
static int64_t by_urgency(const void *item)
{
    const struct pool *pool = item;
    return pool->kind == TILE_MEM ? -(int64_t)ir_type_bytes(pool->type) : 0;
}

void allocate_pools(struct plan *plan)
{
    struct allocation allocation = {plan, TILE_TABLE(plan->ir, struct tile_load)};
    IR_FOR_KIND (op, plan->device, IR_BUFFER)
        use_of(&allocation, ir_op_tile(op))->bytes += ir_type_bytes(op->results->type);
    struct pool **order = SORTED(plan->ir->arena, plan->pools, by_urgency);
    for (size_t i = 0; i < plan->pools.count; i++) {
        /* On a shim, a pool that names no buffers leaves its transfers to the sequence. */
        if (!order[i]->buffers && order[i]->kind == TILE_SHIM)
            order[i]->depth = 0;
        else if (!order[i]->buffers)
            allocate_buffers(&allocation, order[i]);
        if (pool_needs_locks(plan, order[i]))
            allocate_locks(&allocation, order[i]);
    }
}
