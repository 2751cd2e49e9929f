/* Finds which values may be unknown, through the memory that a device's cores share. */
#include "alloc/core/graph.h"

/* A kernel is taken to leave run-time parameters alone: a buffer that the sequence sets by name, or
 * that a core loads and nothing else could have filled. */
static bool forgets_parameters(const struct core_node *node)
{
    if (node->op != DO_FORGET || node->mode != TOUCH_KERNEL)
        return false;
    const struct group *group = group_root(node->group);
    return !group->is_moved && (group->is_set_by_sequence ||
                                (group->is_loaded && !group->is_initialised && !group->is_stored));
}

static unsigned control_certainty(const struct graph *graph, const struct block *block)
{
    unsigned certainty = ALWAYS_KNOWN;
    for (const struct control_region *region = block->region; region; region = region->parent) {
        spend(graph, 1);
        certainty = MAX(certainty, region->certainty);
    }
    return certainty;
}

static unsigned node_certainty(const struct core_node *node)
{
    bool may_be_undefined = node->op >= DO_DIVIDE && node->op <= DO_DIVIDE_DOWN
                                ? !is_constant(node->in[1]) || node->in[1]->number == 0
                                : node->op >= DO_FLOAT_MIN && node->op <= DO_CONVERT;
    unsigned certainty = may_be_undefined ? PARAMETER : ALWAYS_KNOWN;
    if (node->op == DO_UNKNOWN || node->op == DO_RECEIVE || node->op == DO_FORGET)
        return DATA;
    if (node->op == DO_LOAD) {
        const struct group *group = group_root(node->group);
        certainty = group->is_moved ? DATA : MAX(PARAMETER, group->certainty);
    }
    for (unsigned i = 0; i < 3 && node->in[i]; i++)
        certainty = MAX(certainty, node->in[i]->certainty);
    return certainty;
}

static bool lower(uint8_t *certainty, unsigned to)
{
    if (*certainty >= to)
        return false;
    *certainty = (uint8_t)to;
    return true;
}

static bool visit_block(const struct graph *graph, const struct block *block)
{
    bool changed = false;
    unsigned control = control_certainty(graph, block);
    FOR_NODES (node, block) {
        spend(graph, 1);
        changed |= lower(&node->certainty, node_certainty(node));
        if (node->op == DO_STORE || node->op == DO_FORGET)
            changed |= lower(&group_root(node->group)->certainty, MAX(node->certainty, control));
    }
    if (block->condition && block->region)
        changed |= lower(&block->region->certainty, block->condition->certainty);
    for (uint32_t i = 0; block->arguments && i < block->to[0]->phi_count; i++)
        changed |=
            lower(&block->to[0]->phis[i]->certainty, MAX(block->arguments[i]->certainty, control));
    return changed;
}

void find_certainty(struct graph *graphs, size_t count)
{
    for (struct graph *graph = graphs; graph < graphs + count; graph++)
        VEC_FOR (block, graph->blocks)
            remove_nodes(*block, forgets_parameters);
    for (bool changed = true; changed && spend(graphs, 1);) {
        changed = false;
        for (const struct graph *graph = graphs; graph < graphs + count; graph++)
            VEC_FOR (block, graph->blocks)
                changed |= visit_block(graph, *block);
    }
}
