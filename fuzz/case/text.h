/* Text that is put together many times faster than printf would. */
#ifndef AIESIM_FUZZ_CASE_TEXT_H
#define AIESIM_FUZZ_CASE_TEXT_H

#include "model/arena.h"

/* Its bytes always end in a NUL. */
struct case_text {
    struct arena *arena;
    char *bytes;
    size_t length, capacity;
};

/* In the pattern, $ stands for an unsigned number and ~ for a string. */
void text_put(struct case_text *text, const char *pattern, ...);

#endif
