/* Memory that is released all at once, and growable arrays that live in it. */
#ifndef AIESIM_MODEL_ARENA_H
#define AIESIM_MODEL_ARENA_H

#include <glib.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

/* A zeroed arena is empty and ready for use. */
struct arena {
    struct arena_block *blocks;
    char *next, *end;
    size_t total; /* bytes held, for those who state a limit */
};

void *arena_alloc(struct arena *arena, size_t size); /* zeroed, aligned to 8 */
void *arena_copy(struct arena *arena, const void *bytes, size_t size);
char *arena_strndup(struct arena *arena, const char *text, size_t length);
char *arena_strdup(struct arena *arena, const char *text);
char *arena_printf(struct arena *arena, const char *format, ...) G_GNUC_PRINTF(2, 3);
char *arena_vprintf(struct arena *arena, const char *format, va_list args) G_GNUC_PRINTF(2, 0);
/* All that `other` holds now lives as long as `arena`, and `other` is empty. */
void arena_adopt(struct arena *arena, struct arena *other);
void arena_free(struct arena *arena);

#define ARENA_NEW(arena, type) ((type *)arena_alloc(arena, sizeof(type)))
#define ARENA_ARRAY(arena, type, count) ((type *)arena_alloc(arena, sizeof(type) * (count)))

/* A typed array that grows. Growing moves the items, so keep indices, not pointers. */
#define NAMED_VEC(name, type)   \
    struct name {               \
        type *items;            \
        size_t count, capacity; \
    }
#define VEC(type) NAMED_VEC(, type)

void *vec_grow(struct arena *arena, void *items, size_t *capacity, size_t item_size);

/* Appends one item and yields its address. `vec` is evaluated more than once. */
#define VEC_ADD(arena, vec)                                                                       \
    ((vec).count == (vec).capacity                                                                \
         ? (void)((vec).items =                                                                   \
                      vec_grow(arena, (void *)(vec).items, &(vec).capacity, sizeof *(vec).items)) \
         : (void)0,                                                                               \
     &(vec).items[(vec).count++])

#define VEC_FOR(item, vec)                             \
    for (__typeof__(&*(vec).items) item = (vec).items; \
         (vec).count && item < (vec).items + (vec).count; item++)

/* The first item that meets the condition, or NULL. In it, `item` points to each in turn. */
#define VEC_FIND(item, vec, condition)           \
    ({                                           \
        __typeof__(&*(vec).items) found_ = NULL; \
        VEC_FOR (item, vec)                      \
            if (condition) {                     \
                found_ = item;                   \
                break;                           \
            }                                    \
        found_;                                  \
    })
#define VEC_ANY(item, vec, condition) (VEC_FIND(item, vec, condition) != NULL)

/* Its index, or else the count. */
#define VEC_INDEX(item, vec, condition)                                 \
    ({                                                                  \
        __typeof__(&*(vec).items) at_ = VEC_FIND(item, vec, condition); \
        at_ ? (size_t)(at_ - (vec).items) : (vec).count;                \
    })

/* Stops at the first item that fails the condition. */
#define VEC_ALL(item, vec, condition) (!VEC_ANY(item, vec, !(condition)))

/* The same two, over the numbers from 0 to before `end`. */
#define ANY_BELOW(index, end, condition)                            \
    ({                                                              \
        bool holds_ = false;                                        \
        for (unsigned index = 0; !holds_ && index < (end); index++) \
            holds_ = (condition);                                   \
        holds_;                                                     \
    })
#define ALL_BELOW(index, end, condition) (!ANY_BELOW(index, end, !(condition)))

/* Drops the items that fail the condition, and keeps the order of the rest. */
#define VEC_KEEP(item, vec, condition)        \
    do {                                      \
        size_t kept_ = 0;                     \
        VEC_FOR (item, vec)                   \
            if (condition)                    \
                (vec).items[kept_++] = *item; \
        (vec).count = kept_;                  \
    } while (0)

/* For a set of plain values. */
#define VEC_HAS(vec, value) VEC_ANY(held_, vec, *held_ == (value))

#define VEC_EXTEND(arena, vec, more)        \
    do {                                    \
        VEC_FOR (added_, more)              \
            *VEC_ADD(arena, vec) = *added_; \
    } while (0)

/* For sorting: below 0, 0 or above 0. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#define VEC_SORT(vec, compare) \
    ((vec).count ? qsort((void *)(vec).items, (vec).count, sizeof *(vec).items, compare) : (void)0)

#endif
