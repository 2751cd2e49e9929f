/* Functions of the host that do the work of external kernels, so that a run's bytes are real. */
#ifndef AIESIM_MODEL_STAND_IN_H
#define AIESIM_MODEL_STAND_IN_H

#include "model/finding.h"
#include "model/program.h"

enum { MAX_KERNEL_ARGUMENTS = 64 }; /* far more than a core passes in registers */

struct kernel_parameter {
    struct element_type element; /* of no bytes for the result of a kernel that has none */
    uint8_t bits;                /* of a number; 0 for a memref */
    /* Of a memref. Where its type leaves a size or stride open, `bytes` and `rank` are 0. */
    unsigned rank;
    const int64_t *shape, *strides; /* in elements */
    uint64_t bytes;                 /* from its first element to the end of its last */
};

struct kernel_value {
    union {
        uint64_t number; /* its bits */
        uint8_t *memory;
    };
    uint64_t bytes; /* of that memory */
};

/* One call in a core's body. */
struct kernel_call {
    const char *name;
    const struct origin *origin;
    const struct kernel_parameter *parameters;
    unsigned count;
    struct kernel_parameter result;

    /* Returns the bits of the result. */
    uint64_t (*invoke)(const struct kernel_call *call, struct kernel_value *values);
    void *context;
};

/* The first member of whatever supplies the functions. */
struct stand_in_source {
    /* Sets the call's `invoke` and `context`, or refuses. */
    bool (*bind)(const struct stand_in_source *source, struct kernel_call *call,
                 struct findings *findings);
};

#endif
