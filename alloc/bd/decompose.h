/* Breaks up a pattern that no BD can hold, as mlir-aie's aie-decompose-large-dma-bd does. */
#ifndef AIESIM_ALLOC_BD_DECOMPOSE_H
#define AIESIM_ALLOC_BD_DECOMPOSE_H

#include "alloc/bd/pattern.h"

/* Of one BD of the source; far more than any design has. */
enum { MAX_SOURCE_DIMENSIONS = 16, MAX_PIECES = 4096 };

struct dimension {
    int64_t size, stride;
};

/* Patterns that fit, and that walk the same elements in the same order. Set `arena` and `limit`. */
struct pieces {
    struct arena *arena;
    size_t limit;
    VEC(struct access_pattern) list;
    uint32_t work;       /* steps that the search took */
    bool cuts_to_slices; /* a dimension may be cut into single indices */
};

/* `outer` are the dimensions past the fourth, innermost first. False if there is no way. */
bool pattern_decompose(const struct access_pattern *pattern, const struct dimension *outer,
                       unsigned outer_count, struct pieces *pieces);

#endif
