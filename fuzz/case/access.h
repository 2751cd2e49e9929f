/* Which words each BD of a case moves. The printer spells this out, and the judges walk it. */
#ifndef AIESIM_FUZZ_CASE_ACCESS_H
#define AIESIM_FUZZ_CASE_ACCESS_H

#include "fuzz/case/case.h"

/* In words. */
struct case_layout {
    unsigned offsets[CASE_TRANSFERS]; /* each BD that writes to the host has a place of its own */
    unsigned buffer_words;            /* of each end's buffer on a tile */
    unsigned input_words, output_words;
};

struct case_layout case_layout(const struct fuzz_case *c);
/* What an end's buffer holds at first. Every shim reads the host's input, which counts from 1. */
uint32_t first_word(const struct fuzz_case *c, unsigned end);
/* Of an end's buffer in its tile, in bytes. */
unsigned buffer_address(unsigned end);
/* The end whose buffer a transfer uses. */
unsigned buffer_end(const struct transfer_spec *transfer);

enum { ACCESS_DIMENSIONS = 3 };

struct access_dimension {
    unsigned size, stride;
    unsigned zeros_before, zeros_after;
};

struct bd_access {
    unsigned offset, words;                                /* the words include the padding */
    unsigned count;                                        /* of dimensions; 1 at least */
    struct access_dimension dimensions[ACCESS_DIMENSIONS]; /* innermost first */
    unsigned run_stride;                                   /* each run starts so much further on */
};

struct bd_access bd_access(const struct fuzz_case *c, const struct case_layout *layout,
                           unsigned transfer, unsigned bd);

enum { PADDING_WORD = 1 << 30 };

/* The words of a buffer that one start moves, in order; of a cyclic task, those of one round. */
struct word_places {
    const struct case_op *start; /* NULL: a static program */
    uint32_t *words;
    unsigned count;
    bool endless;
};

struct word_places start_places(struct arena *arena, const struct fuzz_case *c,
                                const struct case_layout *layout, const struct case_op *start);

/* The bytes that a case's source asks for, worked out with no BD ids, queues or time. */
struct case_bytes {
    const uint32_t *input, *zeros, *output; /* the host's output starts as zeros */
    size_t input_bytes, output_bytes;
    VEC(struct word_places) starts[CASE_ENDS];
};

/* The case must keep the contract. */
struct case_bytes case_bytes(struct arena *arena, const struct fuzz_case *c);

#endif
