/* Finds the loops of a graph: which are counted, and which could spin for ever. */
#include "alloc/core/graph.h"
#include "alloc/mlir/ir.h"

static uint64_t released_by(const struct graph *graph, const struct core_node *action)
{
    if (action->op == DO_STOP)
        return UINT64_MAX;
    if (action->op != DO_RELEASE)
        return 0;
    for (size_t i = 0; i < graph->locks.count; i++)
        if (is_number(action->in[0], graph->locks.items[i]))
            return UINT64_C(1) << i;
    return UINT64_MAX;
}

/* What may still happen from the start of each block. */
static void look_ahead(struct graph *graph)
{
    VEC_FOR (block, graph->blocks)
        if (block_acts(*block)) {
            (*block)->releases = released_by(graph, (*block)->last);
            (*block)->acts_later = (*block)->last->op != DO_END;
        }
    for (bool changed = true; changed && spend(graph, graph->blocks.count);) {
        changed = false;
        for (size_t at = graph->blocks.count; at--;) {
            struct block *block = graph->blocks.items[at];
            for (unsigned i = 0; i < 2 && block->to[i]; i++) {
                const struct block *next = block->to[i];
                changed |=
                    next->releases & ~block->releases || next->acts_later > block->acts_later;
                block->releases |= next->releases;
                block->acts_later |= next->acts_later;
            }
        }
    }
}

static bool precedes(const struct core_node *node, const struct block *header)
{
    return !node->block || node->block->order < header->order;
}

static struct core_node *step_of(struct graph *graph, const struct core_node *index,
                                 const struct core_node *next)
{
    if (next->op == DO_SUBTRACT && next->in[0] == index && is_constant(next->in[1]))
        return node_constant(graph, (int64_t) - (uint64_t)next->in[1]->number);
    if (next->op != DO_ADD)
        return NULL;
    return next->in[0] == index ? next->in[1] : next->in[1] == index ? next->in[0] : NULL;
}

/* A narrow index may wrap before it reaches its bound. */
static bool is_countable(const struct core_node *test, const struct core_node *next)
{
    bool rises = test->mode & ORDER_LESS, falls = test->mode & ORDER_GREATER;
    return rises != falls && next->bits >= 32;
}

static void count_loop(struct graph *graph, struct block *header)
{
    struct block *branch = header->to[0];
    if (header->from_count != 2 || header->condition || !branch || !branch->condition)
        return;
    struct block *before = header->from[0], *latch = header->from[1];
    const struct core_node *test = branch->condition;
    struct core_node *index = test->in[0];
    if (test->op != DO_COMPARE || index->op != NODE_PHI || index->block != header ||
        !precedes(test->in[1], header) || block_acts(before))
        return;
    struct core_node *first = before->arguments[index->number],
                     *next = latch->arguments[index->number];
    struct core_node *step = step_of(graph, index, next);
    if (!step || !precedes(step, header) || !is_countable(test, next))
        return;
    struct core_node *trips = node_calculate(
        graph, before,
        (struct core_node){DO_TRIPS, 64, test->mode, .in = {first, test->in[1], step}});
    branch->condition = node_append(graph, before, (struct core_node){DO_ARM, 64, .in = {trips}});
    branch->loop = ARENA_NEW(graph->arena, struct counted_loop);
    *branch->loop = (struct counted_loop){index, first, step, trips};
}

/* Stamps and lists the blocks that lead back to the header. */
static void collect_loop(struct graph *graph, struct block *header, block_list *blocks)
{
    blocks->count = 0;
    header->stamp = ++graph->stamp;
    *VEC_ADD(graph->arena, *blocks) = header;
    for (size_t at = 0; at < blocks->count; at++) {
        struct block *block = blocks->items[at];
        block->depth++;
        for (uint32_t i = 0; i < block->from_count; i++) {
            struct block *from = block->from[i];
            if (from->stamp != graph->stamp && from->order > header->order) {
                from->stamp = graph->stamp;
                *VEC_ADD(graph->arena, *blocks) = from;
            }
        }
    }
}

struct loop_facts {
    bool acts, has_exit, stores, writes;
    struct group *watched; /* the loop loads one address of it again and again */
    bool stores_watched;
};

static struct loop_facts find_loop_facts(struct graph *graph, block_list blocks)
{
    struct loop_facts facts = {0};
    VEC_FOR (block, blocks) {
        facts.acts |= block_acts(*block);
        for (unsigned i = 0; i < 2 && (*block)->to[i]; i++)
            facts.has_exit |= (*block)->to[i]->stamp != graph->stamp;
        FOR_NODES (node, *block) {
            spend(graph, 1);
            facts.stores |= node->op == DO_STORE;
            facts.writes |= node->op == DO_TOUCH && node->mode & TOUCH_KIND;
            if (node->op == DO_LOAD && node->is_used && precedes(node->in[0], blocks.items[0]))
                facts.watched = group_root(node->group);
        }
    }
    if (facts.watched && facts.stores)
        VEC_FOR (block, blocks)
            FOR_NODES (node, *block)
                facts.stores_watched |=
                    node->op == DO_STORE && group_root(node->group) == facts.watched;
    return facts;
}

static void end_latches_with(struct graph *graph, const struct block *header, enum core_op op)
{
    for (uint32_t i = 0; i < header->from_count; i++) {
        struct block *latch = header->from[i];
        if (latch->order >= header->order && !block_acts(latch))
            node_append(graph, latch, (struct core_node){(uint8_t)op, .origin = latch->origin});
    }
}

static void mark_flag_reads(struct graph *graph, block_list blocks)
{
    graph->awaits_flag = true;
    VEC_FOR (block, blocks)
        FOR_NODES (node, *block)
            if (node->op == DO_TOUCH && precedes(node->in[0], blocks.items[0]))
                node->mode |= TOUCH_FLAG;
}

static void guard_against_spinning(struct graph *graph, block_list blocks)
{
    const struct block *header = blocks.items[0], *branch = header->to[0];
    const struct counted_loop *loop = branch->loop;
    if (loop && !(is_constant(loop->trips) && loop->trips->number >= FOREVER_TRIPS))
        return;
    struct loop_facts facts = find_loop_facts(graph, blocks);
    bool is_endless = loop ? !branch->to[1]->acts_later : !facts.has_exit;
    if (!loop && facts.has_exit && facts.watched && !facts.acts && !facts.writes)
        mark_flag_reads(graph, blocks);
    if (is_endless ? (facts.acts ? facts.watched != NULL : facts.stores)
                   : !loop && facts.watched && !facts.stores_watched)
        end_latches_with(graph, header, DO_SPIN);
    else if (!facts.has_exit && !facts.acts)
        end_latches_with(graph, header, DO_END);
}

static bool is_header(const struct block *block)
{
    return block->from_count && block->from[block->from_count - 1]->order >= block->order;
}

void find_loops(struct graph *graph)
{
    look_ahead(graph);
    VEC_FOR (block, graph->blocks)
        if (is_header(*block))
            count_loop(graph, *block);
    block_list blocks = {0};
    /* Inner loops first: one that spins makes those around it act. */
    for (size_t at = graph->blocks.count; at-- && spend(graph, 1);) {
        if (!is_header(graph->blocks.items[at]))
            continue;
        collect_loop(graph, graph->blocks.items[at], &blocks);
        spend(graph, blocks.count);
        guard_against_spinning(graph, blocks);
    }
}
