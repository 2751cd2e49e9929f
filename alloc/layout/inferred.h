/* Where another compiler put buffers and locks, as far as its instructions show. */
#ifndef AIESIM_ALLOC_LAYOUT_INFERRED_H
#define AIESIM_ALLOC_LAYOUT_INFERRED_H

#include "alloc/layout/build.h"

struct inferred_place {
    struct ir_op *op; /* a buffer with no address, or a lock with no id */
    int64_t place;    /* its address or id */
};
typedef VEC(struct inferred_place) inferred_places;

/* `kind` is IR_BUFFER or IR_LOCK. Empty unless the options bring instructions. Where the sequence
 * depends on a place that cannot be told, that is listed as an assumption. */
inferred_places infer_places(struct ir *ir, const struct ir_op *device, enum ir_kind kind);

#endif
