/* Random core bodies for a lone core, and a plain walk of their ops to hold the results against. */
#ifndef AIESIM_TESTS_CORE_RANDOM_BODY_H
#define AIESIM_TESTS_CORE_RANDOM_BODY_H

#include "tests/core/lone_core.h"

enum { WALKED_WORDS = S_ADDRESS / 4 + 16 };

const char *random_body(struct arena *arena, uint64_t seed);

/* A lock op or the end, and the memory at that point. */
struct walk_step {
    enum core_action_kind kind;
    unsigned lock;
    int32_t value;
    uint32_t words[WALKED_WORDS];
    bool was_written[WALKED_WORDS]; /* since the step before */
};

typedef VEC(struct walk_step) walk_steps;

/* Runs the lone core op by op, on known memory. @k scrambles what it is given. */
walk_steps walk_body(struct lone_core *lone, const uint32_t *words, size_t most_steps);

#endif
