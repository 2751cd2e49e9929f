/* Marks the nodes and regions that each version of a core's code needs. */
#include "alloc/core/graph.h"

struct slicer {
    struct graph *graph;
    uint8_t version;
    VEC(struct core_node *) waiting;
    bool found_steering;
};

static void need(struct slicer *slicer, struct core_node *node)
{
    if (!node || node->needed & slicer->version)
        return;
    node->needed |= slicer->version;
    if (!is_constant(node))
        *VEC_ADD(slicer->graph->arena, slicer->waiting) = node;
}

static void need_block(struct slicer *slicer, const struct block *block)
{
    for (struct control_region *region = block->region;
         region && !(region->needed & slicer->version); region = region->parent) {
        region->needed |= slicer->version;
        VEC_FOR (inside, region->blocks)
            if ((*inside)->region == region)
                need(slicer, (*inside)->condition);
    }
}

static void need_inputs(struct slicer *slicer, const struct core_node *node)
{
    need_block(slicer, node->block);
    for (uint32_t i = 0; node->op == NODE_PHI && i < node->block->from_count; i++) {
        need_block(slicer, node->block->from[i]);
        need(slicer, node->block->from[i]->arguments[node->number]);
    }
    bool sends_data = node->op == DO_PUT && node->in[2]->certainty == DATA;
    for (unsigned i = 0; i < (sends_data && slicer->version == LEAN ? 2 : 3); i++)
        need(slicer, node->in[i]);
    if (node->op == DO_LOAD && slicer->version == LEAN) {
        struct group *group = group_root(node->group);
        slicer->found_steering |= !group->steers;
        group->steers = true;
    }
}

static void need_effects(struct slicer *slicer, const struct block *block)
{
    FOR_NODES (node, block) {
        bool writes = node->op == DO_STORE || node->op == DO_FORGET;
        bool calls = node->op == DO_PASS || node->op == DO_CALL;
        if (writes  ? slicer->version == FULL || group_root(node->group)->steers
            : calls ? slicer->version == FULL
                    : node->op >= DO_TOUCH)
            need(slicer, node);
    }
}

static void slice(struct slicer *slicer, struct graph *graph)
{
    slicer->graph = graph;
    spend(graph, graph->blocks.count);
    VEC_FOR (block, graph->blocks) {
        need_effects(slicer, *block);
        if (!(*block)->region)
            need(slicer, (*block)->condition);
    }
    VEC_FOR (region, graph->regions)
        if ((*region)->escape)
            need_effects(slicer, (*region)->escape);
    while (slicer->waiting.count)
        need_inputs(slicer, slicer->waiting.items[--slicer->waiting.count]);
}

void slice_graphs(struct graph *graphs, size_t count)
{
    struct slicer slicer = {.version = LEAN};
    do {
        slicer.found_steering = false;
        for (size_t i = 0; i < count; i++)
            slice(&slicer, &graphs[i]);
    } while (slicer.found_steering && spend(graphs, 1));
    slicer.version = FULL;
    for (size_t i = 0; i < count; i++)
        slice(&slicer, &graphs[i]);
}
