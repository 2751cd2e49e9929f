/* A table of names in an arena. It takes slices of text, so the parser copies nothing to look. */
#ifndef AIESIM_ALLOC_MLIR_NAMES_H
#define AIESIM_ALLOC_MLIR_NAMES_H

#include "model/arena.h"

struct name {
    struct name *next;
    void *meaning; /* the caller's; NULL at first */
    uint32_t hash, length;
    char text[];
};

/* A zeroed table is empty. */
struct name_table {
    struct name **buckets;
    uint32_t count, capacity;
};

struct name *names_find(const struct name_table *table, const char *text, size_t length);
/* Finds the name, or adds it. Its address never changes. */
struct name *names_intern(struct arena *arena, struct name_table *table, const char *text,
                          size_t length);

#endif
