/* NumPy's .npy files: a short text header, then the array's bytes. */
#ifndef AIESIM_LOAD_SCENARIO_NPY_H
#define AIESIM_LOAD_SCENARIO_NPY_H

#include "model/finding.h"
#include "model/program.h"

struct byte_span {
    const uint8_t *bytes;
    uint64_t size;
};

struct npy_array {
    const char *holds; /* "1024 elements of <i4" */
    char letter;       /* of its dtype */
    unsigned bytes;    /* of an element */
};

bool is_npy(struct byte_span file);
/* Narrows `file` to the array's bytes. */
bool npy_unwrap(struct byte_span *file, struct npy_array *array, const struct origin *origin,
                struct findings *findings);
/* Whether its bytes mean the same as elements of that type, but for their sign. */
bool npy_suits(const struct npy_array *array, struct element_type element);
/* As NumPy spells it: "float32". */
const char *npy_type_name(struct arena *arena, const struct npy_array *array);
/* A one-dimensional array. bf16, which NumPy lacks, is written as uint16. */
struct byte_span npy_wrap(struct arena *arena, struct byte_span data, struct element_type element);

#endif
