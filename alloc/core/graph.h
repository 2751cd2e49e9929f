/* A core's body as a flow graph in SSA form, and the passes over it, in the order they run. */
#ifndef AIESIM_ALLOC_CORE_GRAPH_H
#define AIESIM_ALLOC_CORE_GRAPH_H

#include "model/arena.h"
#include "model/core_compute.h"

enum { NODE_CONSTANT = DO_STOP + 1, NODE_PHI };

/* How sure it is that a value is known. Data may be known in a run with data and not in another,
 * so neither time nor accesses may depend on it. A parameter is as well known in both. */
enum certainty { ALWAYS_KNOWN, PARAMETER, DATA };
enum code_version { LEAN = 1, FULL = 2 };

/* Buffers that one memref may stand for, over all the cores of a device. */
struct group {
    struct group *merged;
    uint32_t id;
    uint8_t certainty;
    bool is_moved, is_set_by_sequence, is_initialised, is_loaded, is_stored;
    bool steers; /* the lean code loads from it, so it must store to it too */
};

/* An op of model/core_program.h, with its operands a, b and c as `in`. */
struct core_node {
    uint8_t op, bits, mode;
    uint8_t certainty;
    uint8_t needed; /* a bit for each code_version */
    bool is_used;   /* the source names it as an operand */
    uint32_t reg;
    struct core_node *in[3];
    struct core_node *next;
    struct block *block; /* NULL for a constant */
    /* A phi: the value that it always is. DO_INHERIT: what it overwrites. DO_TOUCH: its load. */
    struct core_node *other;
    union {
        int64_t number; /* also a phi's place among its block's, and a charge's kernel */
        struct group *group;
        const char *text;
        const struct kernel_call *call;
    };
    const struct origin *origin;
};

/* A loop that runs `index` from `first` in steps of `step`, and whose branch tests a counter. */
struct counted_loop {
    struct core_node *index, *first, *step, *trips;
};

/* A block that branches has no nodes, and each of its targets has no other predecessor. */
struct block {
    struct core_node *first, *last; /* only the last can be an action */
    struct core_node *condition;
    struct block *to[2]; /* a jump's target; or where a true and a false condition lead */
    struct core_node **phis, **arguments; /* a jump's arguments are for its target's phis */
    struct block **from;
    uint32_t phi_count, from_count;
    uint32_t order; /* from 1, in reverse postorder */
    uint32_t depth, stamp, position;
    bool acts_later;
    uint64_t releases;
    struct counted_loop *loop;
    struct control_region *region; /* the innermost */
    const struct origin *origin;
    struct core_node **variables; /* as the translator finds them on entry */
};

typedef VEC(struct block *) block_list;

/* Blocks around a branch, with no action, one way in and one way out. */
struct control_region {
    block_list blocks;
    struct block *before, *entry, *branch, *exit;
    struct block *escape; /* stands for the region where one of its conditions is unknown */
    struct control_region *parent;
    struct counted_loop *loop; /* if the region is that loop, with no other way out */
    uint8_t certainty;         /* of its own conditions */
    bool is_cyclic, is_summarised;
    uint8_t needed;
};

struct graph_buffer {
    struct core_buffer buffer;
    struct group *group;
};

struct graph {
    struct arena *arena;
    int64_t *budget; /* of work for the whole device; once it is spent, results are not used */
    struct tile tile;
    struct block *entry;
    struct core_node *unknown;
    block_list blocks;                    /* those that can be reached, in order */
    VEC(struct control_region *) regions; /* outer before inner */
    VEC(struct graph_buffer) buffers;
    VEC(lock_id) locks;
    uint32_t block_count, stamp;
    bool may_hide_locks, awaits_flag;
};

#define FOR_NODES(node, in_block) \
    for (struct core_node *node = (in_block)->first; node; node = node->next)

static inline bool spend(const struct graph *graph, size_t work)
{
    return (*graph->budget -= (int64_t)work) >= 0;
}

static inline bool is_constant(const struct core_node *node)
{
    return node->op == NODE_CONSTANT;
}

static inline bool is_number(const struct core_node *node, int64_t number)
{
    return is_constant(node) && node->number == number;
}

static inline bool block_acts(const struct block *block)
{
    return block->last && block->last->op >= DO_ACQUIRE;
}

static inline bool region_holds(const struct control_region *region, const struct block *block)
{
    const struct control_region *around = block ? block->region : NULL;
    while (around && around != region)
        around = around->parent;
    return around != NULL;
}

struct group *group_root(struct group *group);
void group_merge(struct group *a, struct group *b);

struct block *block_create(struct graph *graph);
struct core_node *node_constant(struct graph *graph, int64_t number);
struct core_node *node_append(struct graph *graph, struct block *block, struct core_node node);
/* Appends a calculation, unless its result is a constant or one of its operands. */
struct core_node *node_calculate(struct graph *graph, struct block *block, struct core_node node);
/* The same for addresses and counts. */
struct core_node *node_wide(struct graph *graph, struct block *block, enum core_op op,
                            struct core_node *a, struct core_node *b);
struct core_node *node_index(struct graph *graph, struct block *block, struct core_node *base,
                             struct core_node *index, struct core_node *stride);
void remove_nodes(struct block *block, bool (*goes)(const struct core_node *node));

/* Orders the blocks, finds their predecessors, and drops phis that choose nothing. */
void tidy_graph(struct graph *graph);
/* Gives counted loops their counters, and ends or slows the loops that could spin for ever. */
void find_loops(struct graph *graph);
void find_regions(struct graph *graph);
void find_certainty(struct graph *graphs, size_t count);
/* Moves the time and the accesses of silent loops in front of them, and adds the escapes. */
void summarise_regions(struct graph *graph);
/* Marks what each version of the code needs. */
void slice_graphs(struct graph *graphs, size_t count);
const struct core_program *emit_program(struct graph *graph, struct arena *arena);

/* Returns a pause for each block that acts, by its order. `by_register` lists the `count` values
 * of the lean code, from FIRST_REGISTER on. NULL if the budget does not allow it. */
const struct core_pause **find_pauses(struct graph *graph, struct core_node *const *by_register,
                                      size_t count, struct arena *arena);

#endif
