/* Finds the silent regions of a graph: the loops and conditionals that hold no action. */
#include "alloc/core/graph.h"

#include <stdlib.h>

struct region_search {
    struct graph *graph;
    block_list inside, frontier;
};

static void reach_successors(struct region_search *search, struct block *block)
{
    struct graph *graph = search->graph;
    *VEC_ADD(graph->arena, search->inside) = block;
    for (unsigned i = 0; i < 2 && block->to[i]; i++)
        if (block->to[i]->stamp != graph->stamp) {
            block->to[i]->stamp = graph->stamp;
            *VEC_ADD(graph->arena, search->frontier) = block->to[i];
        }
}

/* The deepest in loops and then the earliest, so that the place where all paths meet stays. */
static struct block *take_next(block_list *frontier)
{
    struct block **best = frontier->items;
    VEC_FOR (block, *frontier)
        if ((*block)->depth > (*best)->depth ||
            ((*block)->depth == (*best)->depth && (*block)->order < (*best)->order))
            best = block;
    struct block *next = *best;
    *best = frontier->items[--frontier->count];
    return next;
}

/* Where the paths from a branch meet, if none acts before that. What they pass is stamped. */
static struct block *find_exit(struct region_search *search, struct block *branch)
{
    struct graph *graph = search->graph;
    search->inside.count = search->frontier.count = 0;
    branch->stamp = ++graph->stamp;
    reach_successors(search, branch);
    while (search->frontier.count > 1) {
        struct block *next = take_next(&search->frontier);
        if (block_acts(next) || !spend(graph, 16 + search->frontier.count))
            return NULL;
        reach_successors(search, next);
    }
    if (!search->frontier.count)
        return NULL;
    search->frontier.items[0]->stamp = 0;
    return search->frontier.items[0];
}

static bool find_entry(const struct region_search *search, struct control_region *region)
{
    VEC_FOR (block, search->inside)
        for (uint32_t i = 0; i < (*block)->from_count; i++) {
            struct block *from = (*block)->from[i];
            if (from->stamp == search->graph->stamp)
                continue;
            if (region->entry)
                return false;
            region->entry = *block;
            region->before = from;
        }
    if (!region->entry || region->before->condition || block_acts(region->before))
        return false;
    region->is_cyclic = region->entry->from_count > 1;
    return region->is_cyclic || region->entry == region->branch;
}

static int compare_order(const void *a, const void *b)
{
    return (int)(*(struct block *const *)a)->order - (int)(*(struct block *const *)b)->order;
}

static void add_region(struct region_search *search, struct block *branch)
{
    struct graph *graph = search->graph;
    struct control_region region = {.branch = branch, .exit = find_exit(search, branch)};
    if (!region.exit || !find_entry(search, &region))
        return;
    size_t count = search->inside.count;
    qsort(search->inside.items, count, sizeof(struct block *), compare_order);
    region.blocks =
        (block_list){arena_copy(graph->arena, search->inside.items, count * sizeof(struct block *)),
                     count, count};
    *VEC_ADD(graph->arena, graph->regions) = arena_copy(graph->arena, &region, sizeof region);
}

static int compare_size(const void *a, const void *b)
{
    const struct control_region *first = *(struct control_region *const *)a,
                                *second = *(struct control_region *const *)b;
    int larger = (int)second->blocks.count - (int)first->blocks.count;
    return larger ? larger : compare_order(&first->branch, &second->branch);
}

/* A region that overlaps another, or equals it, is left out: its branch belongs to the other. */
static bool nest(struct control_region *region)
{
    region->parent = region->entry->region;
    if (region->before->region != region->parent)
        return false;
    VEC_FOR (block, region->blocks)
        if ((*block)->region != region->parent)
            return false;
    VEC_FOR (block, region->blocks)
        (*block)->region = region;
    return true;
}

static bool is_plain_loop(const struct control_region *region)
{
    if (region->entry != region->branch->from[0] || region->exit != region->branch->to[1])
        return false;
    FOR_NODES (node, region->entry)
        if (node->op == DO_TOUCH || node->op == DO_FORGET)
            return false;
    return !VEC_ANY(block, region->blocks,
                    (*block)->condition && (*block)->region == region && *block != region->branch);
}

void find_regions(struct graph *graph)
{
    struct region_search search = {.graph = graph};
    VEC_FOR (block, graph->blocks)
        if ((*block)->condition)
            add_region(&search, *block);
    if (!graph->regions.count)
        return;
    VEC_SORT(graph->regions, compare_size);
    VEC_KEEP(region, graph->regions, nest(*region));
    VEC_FOR (region, graph->regions)
        if ((*region)->branch->loop && is_plain_loop(*region))
            (*region)->loop = (*region)->branch->loop;
}
