/* Puts a freshly translated graph in order. */
#include "alloc/core/graph.h"

/* False targets are visited first, so that a true target follows its branch. */
static void order_blocks(struct graph *graph)
{
    struct block **all = ARENA_ARRAY(graph->arena, struct block *, graph->block_count);
    /* The stack grows up from the start of the array, and the result down from its end. */
    size_t depth = 0, first = graph->block_count;
    all[depth++] = graph->entry;
    graph->entry->stamp = ++graph->stamp;
    while (depth) {
        struct block *block = all[depth - 1], *next = NULL;
        for (unsigned i = 0; i < 2; i++)
            if (block->to[i] && block->to[i]->stamp != graph->stamp)
                next = block->to[i];
        if (next) {
            next->stamp = graph->stamp;
            all[depth++] = next;
        } else {
            depth--;
            all[--first] = block;
        }
    }
    size_t count = graph->block_count - first;
    graph->blocks = (block_list){all + first, count, count};
}

static void find_predecessors(struct graph *graph)
{
    uint32_t order = 0;
    VEC_FOR (block, graph->blocks) {
        (*block)->order = ++order;
        for (unsigned i = 0; i < 2 && (*block)->to[i]; i++)
            (*block)->to[i]->from_count++;
    }
    struct block **room = ARENA_ARRAY(graph->arena, struct block *, 2 * graph->blocks.count);
    VEC_FOR (block, graph->blocks) {
        (*block)->from = room;
        room += (*block)->from_count;
        (*block)->from_count = 0;
    }
    VEC_FOR (block, graph->blocks)
        for (unsigned i = 0; i < 2 && (*block)->to[i]; i++) {
            struct block *target = (*block)->to[i];
            target->from[target->from_count++] = *block;
        }
}

static struct core_node *resolve(struct core_node *node)
{
    struct core_node *end = node;
    while (end && end->op == NODE_PHI && end->other)
        end = end->other;
    if (end != node)
        node->other = end;
    return end;
}

static struct core_node *only_choice(const struct core_node *phi)
{
    struct core_node *only = NULL;
    for (uint32_t i = 0; i < phi->block->from_count; i++) {
        struct core_node *choice = resolve(phi->block->from[i]->arguments[phi->number]);
        if (choice == phi || choice == only)
            continue;
        if (only && !(is_constant(only) && is_number(choice, only->number)))
            return NULL;
        only = choice;
    }
    return only;
}

static bool replace_phis(struct graph *graph)
{
    bool changed = false;
    VEC_FOR (block, graph->blocks) {
        spend(graph, 1 + (size_t)(*block)->phi_count * (*block)->from_count);
        for (uint32_t i = 0; i < (*block)->phi_count; i++) {
            struct core_node *phi = (*block)->phis[i];
            if (!phi->other && (phi->other = only_choice(phi)))
                changed = true;
        }
    }
    return changed;
}

static void drop_replaced_phis(struct block *block)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < block->phi_count; i++) {
        struct core_node *phi = block->phis[i];
        if (phi->other)
            continue;
        for (uint32_t k = 0; k < block->from_count; k++)
            block->from[k]->arguments[kept] = resolve(block->from[k]->arguments[i]);
        phi->number = kept;
        block->phis[kept++] = phi;
    }
    block->phi_count = kept;
}

static bool touches_for_nothing(const struct core_node *node)
{
    return node->op == DO_TOUCH && node->other && !node->other->is_used;
}

void tidy_graph(struct graph *graph)
{
    order_blocks(graph);
    find_predecessors(graph);
    while (replace_phis(graph) && spend(graph, 1))
        continue;
    VEC_FOR (block, graph->blocks) {
        drop_replaced_phis(*block);
        remove_nodes(*block, touches_for_nothing);
        (*block)->condition = resolve((*block)->condition);
        FOR_NODES (node, *block)
            for (unsigned i = 0; i < 3; i++)
                node->in[i] = resolve(node->in[i]);
    }
}
