/* Where something came from, in the user's terms. Everywhere, a NULL origin means "not known". */
#ifndef AIESIM_MODEL_ORIGIN_H
#define AIESIM_MODEL_ORIGIN_H

#include <stdbool.h>
#include <stdint.h>

struct source_file {
    const char *path; /* as the user would type it */
    const char *text; /* for carets and the viewer; NULL for a binary file */
};

struct origin {
    const struct source_file *file;
    uint32_t line;             /* from 1; 0 in a binary file, or for a file as a whole */
    uint32_t column;           /* from 1, or 0; in a binary file, the byte offset */
    const struct origin *user; /* what a loc(...) names, such as the Python line */
};

/* False if either is not known. */
static inline bool origin_precedes(const struct origin *a, const struct origin *b)
{
    return a && b && a->file == b->file &&
           (a->line != b->line ? a->line < b->line : a->column < b->column);
}

#endif
