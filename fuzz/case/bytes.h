/* The bytes that a case's source asks for, worked out with no BD ids, queues or time. */
#ifndef AIESIM_FUZZ_CASE_BYTES_H
#define AIESIM_FUZZ_CASE_BYTES_H

#include "fuzz/case/access.h"

struct case_bytes {
    const uint32_t *input, *zeros, *output; /* the host's output starts as zeros */
    size_t input_bytes, output_bytes;
    VEC(struct word_places) starts[CASE_ENDS];
};

/* The case must keep the contract. */
struct case_bytes case_bytes(struct arena *arena, const struct fuzz_case *c);

#endif
