/* What aie.objectfifo ops and their links declare, in one form for every spelling. */
#ifndef AIESIM_ALLOC_FIFO_DECLARED_H
#define AIESIM_ALLOC_FIFO_DECLARED_H

#include "alloc/fifo/plan.h"

struct fifo_end {
    struct ir_value *tile;
    struct tile at;
    const struct ir_type *type;
    const struct ir_attr *dimensions; /* NULL if there are none */
    int64_t depth;                    /* as declared */
    bool is_stream;                   /* a core's stream port, with no objects */
    int64_t channel;                  /* pinned, or the port's number; else UNASSIGNED */
    struct endpoint *core;            /* NULL unless the tile's core acquires or releases */
    int64_t largest_acquire;
    op_list external; /* registered host buffers */
};

struct fifo {
    struct ir_op *op;
    const char *name;
    struct fifo_end *ends; /* the producer, then the consumers */
    size_t end_count;
    bool lists_depths, wants_dma, wants_shared_memory, out_of_order, core_pushes;
    int64_t repeat, iterations; /* 0 where not given */
    const struct ir_attr *initial, *padding;
    struct ir_op *allocate;
    struct fifo_link *link;
    size_t link_position; /* among the link's inputs or outputs */
    bool is_link_output;
};

typedef VEC(struct fifo *) fifo_list;

struct fifo_link {
    struct ir_op *op;
    fifo_list inputs, outputs;
    struct fifo_end *meeting; /* the end of the first output, whose tile all of them share */
    bool takes_turns;         /* whole objects alternate, rather than parts of each */
    struct fifo *owner;       /* gives the pool its type, depth and place among the others */
    struct pool *pool;
    struct endpoint *shared_end; /* where they take turns: the one channel of the many */
};

/* The op's mark becomes its struct fifo. */
bool declare_fifo(struct plan *plan, struct ir_op *op);
/* Records an allocate or register_external_buffers op with its fifo. */
bool declare_placement(struct plan *plan, struct ir_op *op);
bool declare_link(struct plan *plan, struct ir_op *op);
/* Hands an acquire or release to the core endpoint that it works through. */
bool declare_access(struct plan *plan, struct ir_op *op);

/* NULL, after an error at `user`, if the name is not a fifo's. */
struct fifo *find_fifo(struct plan *plan, const struct ir_op *user, const char *name);
struct fifo_end *fifo_consumer_on(const struct fifo *fifo, struct tile tile); /* or NULL */

/* Makes the link's pool. */
bool split_link(struct plan *plan, struct ir_op *op);
/* Adds the fifo's pools, endpoints and route to the plan. */
bool split_fifo(struct plan *plan, struct ir_op *op);

#endif
