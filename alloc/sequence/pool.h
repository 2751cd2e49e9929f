/* The dynamic BD pool: stacks of free ids that the host keeps while it builds a dispatch. */
#ifndef AIESIM_ALLOC_SEQUENCE_POOL_H
#define AIESIM_ALLOC_SEQUENCE_POOL_H

#include "alloc/sequence/lowering.h"

/* The top is the end. A tile has a stack for each range of ids that its channels can reach. */
struct id_stack {
    struct id_stack *next;
    struct tile tile;
    bd_ids range;
    VEC(uint8_t) ids;
};

/* Finds the stack in a list, or adds one that yields `range` from the bottom up, less `held`. */
struct id_stack *id_stack(struct arena *arena, struct id_stack **list, struct tile tile,
                          bd_ids range, bd_ids held);
uint8_t id_stack_take(struct id_stack *stack, size_t place);

struct pool_allocator *pool_allocator_new(struct lowering *lowering);
/* A configure pops its ids, and only a free pushes them back. */
bool pool_allocator_step(struct pool_allocator *pool, const struct step *step);

#endif
