/* A table of names in an arena. It takes slices of text, so the parser copies nothing to look. */
#ifndef AIESIM_ALLOC_MLIR_NAMES_H
#define AIESIM_ALLOC_MLIR_NAMES_H

#include "model/arena.h"

struct name {
    void *meaning; /* the caller's; NULL at first */
    uint32_t length;
    char text[];
};

/* A zeroed table is empty. */
struct name_table {
    struct name_slot {
        uint32_t hash; /* here, so that a search reads no name but the one that it finds */
        struct name *name;
    } * slots;
    uint32_t count, capacity;
};

struct name *names_find(const struct name_table *table, const char *text, size_t length);
/* Finds the name, or adds it. Its address never changes. */
struct name *names_intern(struct arena *arena, struct name_table *table, const char *text,
                          size_t length);

/* What the bytes of `key` stand for in the table: an object that starts as zeros. */
#define NAMED_OBJECT(arena, table, key, type)                                                  \
    ({                                                                                         \
        struct name *name_ = names_intern(arena, table, (const char *)&(key), sizeof(key));    \
        (type *)(name_->meaning ? name_->meaning : (name_->meaning = ARENA_NEW(arena, type))); \
    })

#endif
