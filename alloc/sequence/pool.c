#include "alloc/sequence/pool.h"

#include "alloc/sequence/audit.h"

#include <string.h>

struct pool_allocator {
    struct lowering *lowering;
    struct id_stack *stacks;
    bd_ids *copy_ids;             /* by tile_slot */
    uint32_t (*excused)[MAX_BDS]; /* by tile_slot, then id: 1 + the task whose free had a warning */
};

struct id_stack *id_stack(struct arena *arena, struct id_stack **list, struct tile tile,
                          bd_ids range, bd_ids held)
{
    while (*list && !(tile_equal((*list)->tile, tile) && (*list)->range == range))
        list = &(*list)->next;
    if (*list)
        return *list;
    struct id_stack *stack = ARENA_NEW(arena, struct id_stack);
    stack->tile = tile;
    stack->range = range;
    for (unsigned id = MAX_BDS; id--;)
        if (range & ~held & bd_bit(id))
            *VEC_ADD(arena, stack->ids) = (uint8_t)id;
    return *list = stack;
}

uint8_t id_stack_take(struct id_stack *stack, size_t place)
{
    uint8_t *ids = stack->ids.items;
    uint8_t id = ids[place];
    memmove(ids + place, ids + place + 1, --stack->ids.count - place);
    return id;
}

struct pool_allocator *pool_allocator_new(struct lowering *lowering)
{
    size_t tiles = tile_slots(lowering->device);
    struct pool_allocator *pool = ARENA_NEW(lowering->arena, struct pool_allocator);
    pool->lowering = lowering;
    pool->copy_ids = ARENA_ARRAY(lowering->arena, bd_ids, tiles);
    pool->excused = arena_alloc(lowering->arena, tiles * sizeof *pool->excused);
    VEC_FOR (step, lowering->sequence->steps)
        if (step->kind == STEP_COPY)
            pool->copy_ids[tile_slot(lowering->device, step->channel.tile)] |=
                task_bds(task_at(lowering, step->task));
    return pool;
}

static struct id_stack *stack_for(struct pool_allocator *pool, struct dma_channel channel)
{
    struct lowering *lowering = pool->lowering;
    bd_ids held = static_tile(lowering->statics, lowering->sequence->home, channel.tile)->held |
                  pool->copy_ids[tile_slot(lowering->device, channel.tile)];
    return id_stack(lowering->arena, &pool->stacks, channel.tile,
                    reachable_bds(lowering->device, channel), held);
}

static bool pop_id(struct pool_allocator *pool, uint32_t number, struct task_bd *bd, bd_ids taken)
{
    struct lowering *lowering = pool->lowering;
    const struct dma_task *task = task_at(lowering, number);
    struct id_stack *stack = stack_for(pool, task->channel);
    const uint32_t *excused = pool->excused[tile_slot(lowering->device, task->channel.tile)];
    for (size_t place = stack->ids.count; place--;) {
        uint8_t id = stack->ids.items[place];
        if (lowering->audit &&
            (taken & bd_bit(id) ||
             !audit_allows(lowering->audit, number, id, excused[id] ? excused[id] - 1 : NO_TASK)))
            continue;
        bd->id = id_stack_take(stack, place);
        return true;
    }
    return refuse_design(lowering->findings, task->origin,
                         "the host would refuse this dispatch: the BD pool of %s is empty here, "
                         "and only a free refills it",
                         tile_text(lowering->device, task->channel.tile).text);
}

static bool configure(struct pool_allocator *pool, uint32_t number)
{
    const struct dma_task *task = task_at(pool->lowering, number);
    bd_ids taken = 0;
    for (uint32_t i = 0; i < task->bd_count; i++) {
        if (!pop_id(pool, number, &task->bds[i], taken))
            return false;
        taken |= bd_bit(task->bds[i].id);
    }
    EXPLAIN(pool->lowering, task->origin, "%s on %s gets %s: from the top of the run-time pool",
            task_text(task).text, channel_text(pool->lowering->device, task->channel).text,
            bds_text(taken).text);
    return true;
}

static void give_back(struct pool_allocator *pool, const struct step *step)
{
    struct lowering *lowering = pool->lowering;
    const struct dma_task *task = task_at(lowering, step->task);
    struct id_stack *stack = stack_for(pool, task->channel);
    if (lowering->audit)
        audit_free(lowering->audit, step->task);
    for (uint32_t i = 0; i < task->bd_count && stack->ids.count < MAX_BDS; i++) {
        *VEC_ADD(lowering->arena, stack->ids) = task->bds[i].id;
        pool->excused[tile_slot(lowering->device, task->channel.tile)][task->bds[i].id] =
            step->unproven ? step->task + 1 : 0;
    }
    EXPLAIN(lowering, step->origin, "%s releases %s: it is freed into the run-time pool",
            task_text(task).text, bds_text(task_bds(task)).text);
}

bool pool_allocator_step(struct pool_allocator *pool, const struct step *step)
{
    if (step->kind == STEP_FREE)
        give_back(pool, step);
    return step->kind != STEP_CONFIGURE || configure(pool, step->task);
}
