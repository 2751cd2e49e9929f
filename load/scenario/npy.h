/* NumPy's .npy files: a short text header, then the array's bytes. */
#ifndef AIESIM_LOAD_SCENARIO_NPY_H
#define AIESIM_LOAD_SCENARIO_NPY_H

#include "model/finding.h"
#include "model/program.h"

struct byte_span {
    const uint8_t *bytes;
    uint64_t size;
};

bool is_npy(struct byte_span file);
/* Narrows `file` to the array's bytes, and says what it holds, as in "1024 elements of <i4". */
bool npy_unwrap(struct byte_span *file, const char **holds, const struct origin *origin,
                struct findings *findings);
/* A one-dimensional array. bf16, which NumPy lacks, is written as uint16. */
struct byte_span npy_wrap(struct arena *arena, struct byte_span data, struct element_type element);

#endif
