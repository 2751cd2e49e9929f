/* Finds the registers that can still steer a core at each of its actions. */
#include "alloc/core/graph.h"

struct liveness {
    struct core_node *const *by_register;
    size_t count, words;
    uint64_t *on_entry; /* a set of registers for each block */
    uint64_t *set;
};

static void mark(const struct liveness *liveness, const struct core_node *node, bool is_live)
{
    size_t bit = node ? (size_t)node->reg - FIRST_REGISTER : SIZE_MAX;
    if (bit >= liveness->count)
        return;
    uint64_t *word = &liveness->set[bit / 64], mask = UINT64_C(1) << bit % 64;
    *word = is_live ? *word | mask : *word & ~mask;
}

static void find_live_at_end(const struct liveness *liveness, const struct block *block)
{
    for (size_t word = 0; word < liveness->words; word++) {
        liveness->set[word] = 0;
        for (unsigned i = 0; i < 2 && block->to[i]; i++)
            liveness->set[word] |= liveness->on_entry[block->to[i]->order * liveness->words + word];
    }
    for (uint32_t i = 0; block->to[0] && i < block->to[0]->phi_count; i++)
        if (block->to[0]->phis[i]->needed & LEAN)
            mark(liveness, block->arguments[i], true);
    if (!block->region || block->region->needed & LEAN)
        mark(liveness, block->condition, true);
}

/* In SSA form, what a block defines is never live where it starts. */
static void pass_back_through(const struct liveness *liveness, const struct block *block)
{
    FOR_NODES (node, block)
        for (unsigned i = 0; i < 3 && node->needed & LEAN; i++)
            mark(liveness, node->in[i], true);
    FOR_NODES (node, block)
        mark(liveness, node, false);
    for (uint32_t i = 0; i < block->phi_count; i++)
        mark(liveness, block->phis[i], false);
}

static bool update(const struct liveness *liveness, const struct block *block)
{
    find_live_at_end(liveness, block);
    pass_back_through(liveness, block);
    if (block->region && block->region->entry == block && block->region->escape)
        pass_back_through(liveness, block->region->escape);
    uint64_t *on_entry = &liveness->on_entry[block->order * liveness->words], changes = 0;
    for (size_t word = 0; word < liveness->words; word++) {
        changes |= on_entry[word] ^ liveness->set[word];
        on_entry[word] = liveness->set[word];
    }
    return changes;
}

/* A block that is stamped is up to date with its successors. */
static void propagate(const struct liveness *liveness, struct graph *graph)
{
    graph->stamp++;
    for (bool changed = true; changed && spend(graph, graph->blocks.count * liveness->words);) {
        changed = false;
        for (size_t at = graph->blocks.count; at--;) {
            struct block *block = graph->blocks.items[at];
            if (block->stamp == graph->stamp)
                continue;
            block->stamp = graph->stamp;
            if (!update(liveness, block))
                continue;
            for (uint32_t i = 0; i < block->from_count; i++) {
                block->from[i]->stamp = 0;
                changed |= block->from[i]->order >= block->order;
            }
        }
    }
}

static const struct core_pause *make_pause(const struct liveness *liveness, struct graph *graph,
                                           const struct block *block, struct arena *arena)
{
    find_live_at_end(liveness, block);
    /* The action's own operands tell two states apart as well. */
    for (unsigned i = 0; i < 2; i++)
        mark(liveness, block->last->in[i], true);
    size_t count = 0;
    for (size_t word = 0; word < liveness->words; word++)
        count += (size_t)__builtin_popcountll(liveness->set[word]);
    if (!spend(graph, 4 * count))
        return NULL;
    uint32_t *registers = ARENA_ARRAY(arena, uint32_t, count);
    struct core_pause pause = {block->order, .registers = registers, .releases = block->releases};
    for (size_t word = 0; word < liveness->words; word++)
        for (uint64_t bits = liveness->set[word]; bits; bits &= bits - 1) {
            const struct core_node *node =
                liveness->by_register[word * 64 + (size_t)__builtin_ctzll(bits)];
            registers[node->op == DO_ARM ? count - ++pause.counter_count : pause.value_count++] =
                node->reg;
        }
    return arena_copy(arena, &pause, sizeof pause);
}

const struct core_pause **find_pauses(struct graph *graph, struct core_node *const *by_register,
                                      size_t count, struct arena *arena)
{
    struct liveness liveness = {by_register, count, .words = count / 64 + 1};
    size_t size = (graph->blocks.count + 1) * liveness.words;
    if (!spend(graph, 4 * size))
        return NULL;
    /* No block has order 0. */
    liveness.set = liveness.on_entry = ARENA_ARRAY(graph->arena, uint64_t, size);
    propagate(&liveness, graph);
    const struct core_pause **pauses =
        ARENA_ARRAY(graph->arena, const struct core_pause *, graph->blocks.count + 1);
    VEC_FOR (block, graph->blocks)
        if (block_acts(*block))
            pauses[(*block)->order] = make_pause(&liveness, graph, *block, arena);
    return pauses;
}
