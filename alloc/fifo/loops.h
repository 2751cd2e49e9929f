/* What the loops around a core's acquires and releases say about how often they run. */
#ifndef AIESIM_ALLOC_FIFO_LOOPS_H
#define AIESIM_ALLOC_FIFO_LOOPS_H

#include "alloc/fifo/plan.h"

enum { UNKNOWN_COUNT = -1 };

bool is_endless_while(const struct ir_op *op);
/* Such a while, or a for with a bound that no design counts to. */
bool is_endless_loop(const struct ir_op *op);
/* How often the op runs in one run of its core or sequence, or UNKNOWN_COUNT. */
int64_t count_runs(const struct ir_op *op);
/* How many objects the core holds when it ends, or UNKNOWN_COUNT. */
int64_t held_at_end(const struct endpoint *end);

/* One pass of the innermost loop around all of an endpoint's accesses, once it has settled. */
struct period {
    const struct ir_op *loop;
    const struct ir_op *first_acquire; /* or NULL */
    int64_t objects;                   /* that it moves through the pool */
};
bool find_period(struct plan *plan, const struct endpoint *end, struct period *period);

#endif
