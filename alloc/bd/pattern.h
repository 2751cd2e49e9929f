/* Access patterns: whether a BD can hold one, and what its fields then hold. */
#ifndef AIESIM_ALLOC_BD_PATTERN_H
#define AIESIM_ALLOC_BD_PATTERN_H

#include "model/arena.h"
#include "model/bd.h"

enum { DIMENSIONS = 4, ITERATION = 3 };

/* In elements, innermost first. The last dimension steps once for each run of the BD. */
struct access_pattern {
    int64_t sizes[DIMENSIONS], strides[DIMENSIONS];
    int64_t offset;
    uint32_t bits; /* of an element */
    const struct tile_spec *tile;
};

/* Products stop at PATTERN_HUGE, which no field can hold and which leaves room to add. */
#define PATTERN_HUGE (INT64_C(1) << 56)
int64_t pattern_multiply(int64_t a, int64_t b);

/* Of one run. */
int64_t pattern_elements(const struct access_pattern *pattern);
int64_t pattern_words(const struct access_pattern *pattern, int64_t elements);
bool pattern_is_contiguous(const struct access_pattern *pattern);

bool pattern_is_whole_words(const struct access_pattern *pattern, int64_t elements);
/* Whether the BD can do without its three inner dimensions. */
bool pattern_is_linear(const struct access_pattern *pattern);
/* What the BD's fields hold for a dimension. */
int64_t pattern_wrap(const struct access_pattern *pattern, unsigned dimension);
int64_t pattern_step(const struct access_pattern *pattern, unsigned dimension);
int64_t largest_wrap(const struct access_pattern *pattern, unsigned dimension);

struct short_text {
    char text[200];
};
/* If a sequence's BD cannot hold it, and `why` is not NULL, that says so in words. */
bool pattern_fits(const struct access_pattern *pattern, struct short_text *why);
/* Makes one dimension of the inner three of a contiguous pattern. */
void pattern_flatten(struct access_pattern *pattern);
/* Moves the outermost walk to dimension 2, which has no wrap, so that added length continues it. */
void pattern_open_end(struct access_pattern *pattern);

/* ---- decompose.c: breaks up a pattern that no BD can hold ---- */
/* Of one BD of the source; far more than any design has. */
enum { MAX_SOURCE_DIMENSIONS = 16, MAX_PIECES = 4096 };

struct dimension {
    int64_t size, stride;
};

/* Patterns that fit, and that walk the same elements in the same order. Set `arena` and `limit`. */
struct pieces {
    struct arena *arena;
    size_t limit;
    VEC(struct access_pattern) list;
    uint32_t work;       /* steps that the search took */
    bool cuts_to_slices; /* a dimension may be cut into single indices */
};

/* `outer` are the dimensions past the fourth, innermost first. False if there is no way. */
bool pattern_decompose(const struct access_pattern *pattern, const struct dimension *outer,
                       unsigned outer_count, struct pieces *pieces);

#endif
