#include "alloc/sequence/allocator.h"

#include <string.h>

struct tile_ids *tile_ids(struct allocator_state *allocator, struct tile tile)
{
    struct tile_ids **ids = &allocator->tiles[tile_slot(allocator->lowering->device, tile)];
    if (!*ids)
        *ids = ARENA_NEW(allocator->lowering->arena, struct tile_ids);
    if ((*ids)->loads != allocator->loads) {
        /* A load restarts the ids, but not the count of pushes and tokens. */
        (*ids)->loads = allocator->loads;
        (*ids)->generators = NULL;
        memset((void *)(*ids)->early_frees, 0, sizeof(*ids)->early_frees);
    }
    return *ids;
}

struct channel_progress *channel_progress(struct allocator_state *allocator,
                                          struct dma_channel channel)
{
    return &tile_ids(allocator, channel.tile)->channels[channel_slot(channel)];
}

struct id_generator *generator_for(struct allocator_state *allocator, const struct dma_task *task)
{
    struct lowering *lowering = allocator->lowering;
    struct tile tile = task->channel.tile;
    struct id_generator **link = &tile_ids(allocator, tile)->generators;
    while (*link && (*link)->twin != task->tile_twin)
        link = &(*link)->next;
    if (!*link) {
        *link = ARENA_NEW(lowering->arena, struct id_generator);
        (*link)->twin = task->tile_twin;
        (*link)->assigned = static_tile(lowering->statics, lowering->sequence->home, tile)->held |
                            static_tile(lowering->statics, allocator->loaded, tile)->held;
    }
    return *link;
}

struct queue *task_queue(struct allocator_state *allocator, uint32_t task)
{
    return &channel_progress(allocator, task_at(allocator->lowering, task)->channel)->queue;
}

bool is_finished(struct allocator_state *allocator, uint32_t task)
{
    return queue_has_finished(task_queue(allocator, task), allocator->tasks[task].last_push);
}
