/* Breaks up a pattern that no BD can hold, as mlir-aie's aie-decompose-large-dma-bd does. */
#include "alloc/bd/pattern.h"

#include <string.h>

/* A few milliseconds, which is enough for every divisor of a 32-bit size. */
enum { SEARCH_LIMIT = 1 << 18 };

static bool decompose(const struct access_pattern *pattern, struct pieces *pieces);

static bool try_factor(const struct access_pattern *pattern, unsigned d, int64_t inner,
                       struct pieces *pieces)
{
    if (d == 0 && !pattern_is_whole_words(pattern, inner))
        return false;
    struct access_pattern factored = *pattern;
    for (unsigned above = ITERATION; above > d + 1; above--) {
        factored.sizes[above] = pattern->sizes[above - 1];
        factored.strides[above] = pattern->strides[above - 1];
    }
    factored.sizes[d] = inner;
    factored.sizes[d + 1] = pattern->sizes[d] / inner;
    factored.strides[d + 1] = pattern_multiply(inner, pattern->strides[d]);
    size_t count = pieces->list.count;
    if (decompose(&factored, pieces))
        return true;
    pieces->list.count = count;
    return false;
}

/* Tries the divisors from the largest down. */
static bool factor(const struct access_pattern *pattern, unsigned d, struct pieces *pieces)
{
    int64_t size = pattern->sizes[d];
    int64_t divisor = 2;
    for (; divisor * divisor <= size && pieces->work++ < SEARCH_LIMIT; divisor++)
        if (size % divisor == 0 && try_factor(pattern, d, size / divisor, pieces))
            return true;
    while (--divisor >= 2 && pieces->work++ < SEARCH_LIMIT)
        if (size % divisor == 0 && try_factor(pattern, d, divisor, pieces))
            return true;
    return false;
}

static bool cut_outermost(const struct access_pattern *pattern, struct pieces *pieces)
{
    unsigned d = ITERATION;
    while (d && pattern->sizes[d] <= 1)
        d--;
    int64_t chunk = largest_wrap(pattern, d) + (d == ITERATION);
    if (d == 0)
        chunk = chunk * 32 / pattern->bits;
    /* What does not fit is then a stride, or a size further in. */
    uint32_t longest = bd_field_max(pattern->tile, BD_D0_STEP);
    bool has_long_stride = ANY_BELOW(i, DIMENSIONS, pattern_step(pattern, i) > longest);
    if (pieces->cuts_to_slices && d && (pattern->sizes[d] <= chunk || has_long_stride))
        chunk = 1;
    if (chunk < 1 || pattern->sizes[d] <= chunk)
        return false;
    for (int64_t done = 0; done < pattern->sizes[d]; done += chunk) {
        struct access_pattern piece = *pattern;
        piece.sizes[d] = MIN(chunk, pattern->sizes[d] - done);
        piece.offset += pattern_multiply(done, pattern->strides[d]);
        if (!decompose(&piece, pieces))
            return false;
    }
    return true;
}

static bool decompose(const struct access_pattern *pattern, struct pieces *pieces)
{
    if (pieces->work++ >= SEARCH_LIMIT || pieces->list.count == pieces->limit)
        return false;
    if (pattern_fits(pattern, NULL)) {
        *VEC_ADD(pieces->arena, pieces->list) = *pattern;
        return true;
    }
    for (unsigned d = 0; d < ITERATION && pattern->sizes[ITERATION] == 1; d++)
        if (factor(pattern, d, pieces))
            return true;
    return cut_outermost(pattern, pieces);
}

/* One pattern of four dimensions for each index of the others. */
static bool peel(struct access_pattern pattern, const struct dimension *outer, unsigned count,
                 struct pieces *pieces)
{
    if (!count && pattern_is_contiguous(&pattern) && !pattern_fits(&pattern, NULL))
        pattern_flatten(&pattern);
    if (!count)
        return decompose(&pattern, pieces);
    for (int64_t index = 0; index < outer[count - 1].size; index++) {
        if (!peel(pattern, outer, count - 1, pieces))
            return false;
        pattern.offset = pattern_multiply(pattern.offset + outer[count - 1].stride, 1);
    }
    return true;
}

/* Drops dimensions of size 1, and joins those past the third that continue each other. */
static unsigned reduce(struct dimension *all, unsigned count)
{
    for (unsigned d = 1; d < count && count > DIMENSIONS;) {
        bool joins =
            d > ITERATION && all[d].stride == pattern_multiply(all[d - 1].size, all[d - 1].stride);
        if (all[d].size != 1 && !joins) {
            d++;
            continue;
        }
        all[d - 1].size = pattern_multiply(all[d - 1].size, all[d].size);
        memmove(all + d, all + d + 1, (--count - d) * sizeof *all);
    }
    return count;
}

bool pattern_decompose(const struct access_pattern *pattern, const struct dimension *outer,
                       unsigned outer_count, struct pieces *pieces)
{
    struct dimension all[MAX_SOURCE_DIMENSIONS] = {0};
    pieces->work = 0;
    for (unsigned d = 0; d < DIMENSIONS + outer_count; d++) {
        all[d] = d < DIMENSIONS ? (struct dimension){pattern->sizes[d], pattern->strides[d]}
                                : outer[d - DIMENSIONS];
        all[d].stride = pattern_multiply(all[d].stride, 1);
        if (all[d].size < 1 || (all[d].size > 1 && all[d].stride < (d < ITERATION)))
            return false;
    }
    unsigned count = reduce(all, DIMENSIONS + outer_count) - DIMENSIONS;
    struct access_pattern inner = *pattern;
    for (unsigned d = 0; d < DIMENSIONS; d++) {
        inner.sizes[d] = all[d].size;
        inner.strides[d] = all[d].stride;
    }
    /* Single indices come last: they make many pieces, and August 2026's compiler never cut so. */
    uint32_t work = 0;
    bool found = false;
    for (int attempt = 0; attempt < 2 && !found; attempt++) {
        pieces->cuts_to_slices = attempt;
        pieces->list.count = pieces->work = 0;
        found = peel(inner, all + DIMENSIONS, count, pieces);
        work += pieces->work;
    }
    pieces->work = work;
    return found;
}
