/* A dma_bd or dma_memcpy_nd whose numbers are all constants. */
#ifndef AIESIM_ALLOC_EDIT_TRANSFER_H
#define AIESIM_ALLOC_EDIT_TRANSFER_H

#include "alloc/bd/pattern.h"
#include "alloc/edit/editor.h"

enum { ON_CHANNEL, ON_BUFFER, ANYWHERE, PEER_GROUPS };

/* In elements. A transfer without dimensions has one. */
struct transfer_shape {
    int64_t sizes[DIMENSIONS], strides[DIMENSIONS], padding[DIMENSIONS], length, repeats, offset;
};

struct written_transfer {
    struct ir_op *op;
    const struct ir_op *task; /* what holds its repeat count, or NULL */
    struct transfer_shape shape;
    unsigned rank, first;     /* the length covers the dimensions from `first` on */
    int64_t elements, object; /* of its buffer, and of an object of its fifo; or 0 */
    struct op_list *alike;    /* with the same shape but for the offset, as from one Python line */
    struct op_list *peers[PEER_GROUPS];
    size_t places[PEER_GROUPS]; /* its own, among those */
};

static inline struct written_transfer *transfer_of(const struct ir_op *op)
{
    return site_of(op)->transfer;
}

/* Adds the op to `all`, if it can be read. */
void read_transfer(struct editor *editor, struct ir_op *op, struct op_list *all);
int64_t size_product(const struct transfer_shape *shape, unsigned from, unsigned to);
/* One past the last element that it touches. */
int64_t reach_of(const struct written_transfer *transfer, const struct transfer_shape *shape);
int64_t runs_of(const struct written_transfer *transfer, const struct transfer_shape *shape);
/* Its outermost size is part of its length, and its repeat count too. */
bool counts_twice(const struct written_transfer *transfer);

/* The edit has its words, and the caller adds its changes. May be NULL. */
struct edit *propose_fitting(struct editor *editor, const struct written_transfer *transfer,
                             const struct transfer_shape *changed, enum oddness oddness);
/* For all the transfers that are alike. */
void propose_shape(struct editor *editor, const struct written_transfer *transfer,
                   struct transfer_shape changed, enum oddness oddness);

#endif
