#include "alloc/core/graph.h"

enum { NODE_WORK = 64 }; /* a node counts for its memory, and for the passes that visit it */

struct group *group_root(struct group *group)
{
    while (group->merged) {
        if (group->merged->merged)
            group->merged = group->merged->merged;
        group = group->merged;
    }
    return group;
}

void group_merge(struct group *a, struct group *b)
{
    a = group_root(a);
    b = group_root(b);
    if (a == b)
        return;
    b->merged = a;
    a->is_moved |= b->is_moved;
    a->is_set_by_sequence |= b->is_set_by_sequence;
    a->is_initialised |= b->is_initialised;
    a->is_loaded |= b->is_loaded;
    a->is_stored |= b->is_stored;
    a->steers |= b->steers;
}

struct block *block_create(struct graph *graph)
{
    spend(graph, NODE_WORK);
    graph->block_count++;
    return ARENA_NEW(graph->arena, struct block);
}

struct core_node *node_constant(struct graph *graph, int64_t number)
{
    spend(graph, NODE_WORK);
    struct core_node *node = ARENA_NEW(graph->arena, struct core_node);
    node->op = NODE_CONSTANT;
    node->number = number;
    return node;
}

struct core_node *node_append(struct graph *graph, struct block *block, struct core_node node)
{
    spend(graph, NODE_WORK);
    struct core_node *added = ARENA_NEW(graph->arena, struct core_node);
    *added = node;
    added->block = block;
    added->next = NULL;
    *(block->last ? &block->last->next : &block->first) = added;
    return block->last = added;
}

static struct core_node *same_as_operand(const struct core_node *node)
{
    struct core_node *a = node->in[0], *b = node->in[1], *c = node->in[2];
    switch (node->op) {
    case DO_SELECT:
        return is_constant(a) ? (a->number ? b : c) : b == c ? b : NULL;
    case DO_MULTIPLY:
    case DO_TIMES:
        return is_number(a, 1) ? b : is_number(b, 1) ? a : NULL;
    case DO_INDEX:
        return is_number(b, 0) || is_number(c, 0) ? a : NULL;
    case DO_ADD:
        return is_number(a, 0) ? b : is_number(b, 0) ? a : NULL;
    default:
        return NULL;
    }
}

struct core_node *node_calculate(struct graph *graph, struct block *block, struct core_node node)
{
    struct core_node *same = same_as_operand(&node);
    if (same)
        return same;
    int64_t in[3] = {0}, result;
    bool is_foldable = true;
    for (unsigned i = 0; i < 3 && node.in[i] && is_foldable; i++) {
        is_foldable = is_constant(node.in[i]);
        in[i] = node.in[i]->number;
    }
    if (is_foldable && core_compute(node.op, node.bits, node.mode, in[0], in[1], in[2], &result))
        return node_constant(graph, result);
    return node_append(graph, block, node);
}

struct core_node *node_wide(struct graph *graph, struct block *block, enum core_op op,
                            struct core_node *a, struct core_node *b)
{
    return node_calculate(graph, block, (struct core_node){(uint8_t)op, 64, .in = {a, b}});
}

struct core_node *node_index(struct graph *graph, struct block *block, struct core_node *base,
                             struct core_node *index, struct core_node *stride)
{
    if (!is_constant(stride))
        return node_wide(graph, block, DO_ADD, base,
                         node_wide(graph, block, DO_MULTIPLY, index, stride));
    return node_calculate(graph, block,
                          (struct core_node){DO_INDEX, 64, .in = {base, index, stride}});
}

void remove_nodes(struct block *block, bool (*goes)(const struct core_node *node))
{
    block->last = NULL;
    for (struct core_node **link = &block->first; *link;) {
        if (goes(*link)) {
            *link = (*link)->next;
        } else {
            block->last = *link;
            link = &block->last->next;
        }
    }
}
