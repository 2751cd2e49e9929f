#include "alloc/bd/pattern.h"

#include <inttypes.h>

enum { WORD_BITS = 32 };

int64_t pattern_multiply(int64_t a, int64_t b)
{
    int64_t product;
    if (__builtin_mul_overflow(a, b, &product))
        return (a < 0) == (b < 0) ? PATTERN_HUGE : -PATTERN_HUGE;
    return CLAMP(product, -PATTERN_HUGE, PATTERN_HUGE);
}

int64_t pattern_elements(const struct access_pattern *pattern)
{
    return pattern_multiply(pattern_multiply(pattern->sizes[0], pattern->sizes[1]),
                            pattern->sizes[2]);
}

int64_t pattern_words(const struct access_pattern *pattern, int64_t elements)
{
    return pattern_multiply(elements, pattern->bits) / WORD_BITS;
}

bool pattern_is_whole_words(const struct access_pattern *pattern, int64_t elements)
{
    return pattern_multiply(elements, pattern->bits) % WORD_BITS == 0;
}

bool pattern_is_contiguous(const struct access_pattern *pattern)
{
    const int64_t *sizes = pattern->sizes;
    const int64_t *strides = pattern->strides;
    return strides[0] == 1 && (sizes[1] == 1 || strides[1] == sizes[0]) &&
           (sizes[2] == 1 || strides[2] == pattern_multiply(sizes[0], sizes[1]));
}

bool pattern_is_linear(const struct access_pattern *pattern)
{
    if (pattern->tile->kind == TILE_SHIM)
        return pattern_is_contiguous(pattern);
    return pattern->strides[0] == 1 && pattern->sizes[1] == 1 && pattern->sizes[2] == 1 &&
           !pattern->strides[1] && !pattern->strides[2];
}

int64_t pattern_wrap(const struct access_pattern *pattern, unsigned dimension)
{
    int64_t size = pattern->sizes[dimension];
    return dimension == 0 ? pattern_words(pattern, size) : dimension == ITERATION ? size - 1 : size;
}

int64_t pattern_step(const struct access_pattern *pattern, unsigned dimension)
{
    int64_t words = pattern_words(pattern, pattern->strides[dimension]);
    bool steps = dimension == 0 ? pattern->bits <= WORD_BITS : pattern->sizes[dimension] > 1;
    return steps && words > 0 ? words - 1 : 0;
}

int64_t largest_wrap(const struct access_pattern *pattern, unsigned dimension)
{
    return bd_field_max(pattern->tile, dimension == ITERATION ? BD_ITERATION_WRAP : BD_D0_WRAP);
}

G_GNUC_PRINTF(2, 3) static bool misfit(struct short_text *why, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    if (why)
        g_vsnprintf(why->text, sizeof why->text, format, args);
    va_end(args);
    return false;
}

static bool dimension_fits(const struct access_pattern *pattern, unsigned d, struct short_text *why)
{
    static const char *const names[] = {"innermost", "second", "third", "outermost"};
    int64_t size = pattern->sizes[d];
    int64_t stride = pattern->strides[d];
    if (size < 1)
        return misfit(why, "the %s size is %" PRId64 ", but must be at least 1", names[d], size);
    if (d == 0 && !pattern_is_whole_words(pattern, size))
        return misfit(why,
                      "the innermost size, %" PRId64 " elements of %u bits, is not a whole "
                      "number of 32-bit words",
                      size, pattern->bits);
    if (size > 1 && stride < (d == ITERATION ? 0 : 1))
        return misfit(why, "the %s stride is %" PRId64 ", but must be at least %d", names[d],
                      stride, d != ITERATION);
    if (!pattern_is_whole_words(pattern, stride) && !(d == 0 && stride == 1))
        return misfit(why,
                      "the %s stride, %" PRId64 " elements of %u bits, is not a whole number "
                      "of 32-bit words",
                      names[d], stride, pattern->bits);
    bool wraps = d == ITERATION || (d < 2 && !pattern_is_linear(pattern));
    if (wraps && pattern_wrap(pattern, d) > largest_wrap(pattern, d))
        return misfit(why,
                      "the %s size is %" PRId64 "%s, but a %s tile's BD holds at most %" PRId64,
                      names[d], d ? size : pattern_wrap(pattern, d), d ? "" : " words",
                      pattern->tile->name, largest_wrap(pattern, d) + (d == ITERATION));
    uint32_t largest_step = bd_field_max(pattern->tile, BD_D0_STEP);
    if (pattern_step(pattern, d) > largest_step)
        return misfit(
            why, "the %s stride is %" PRId64 " words, but a %s tile's BD holds at most %u",
            names[d], pattern_step(pattern, d) + 1, pattern->tile->name, largest_step + 1);
    return true;
}

bool pattern_fits(const struct access_pattern *pattern, struct short_text *why)
{
    return ALL_BELOW(d, DIMENSIONS, dimension_fits(pattern, d, why));
}

void pattern_flatten(struct access_pattern *pattern)
{
    pattern->sizes[0] = pattern_elements(pattern);
    pattern->sizes[1] = pattern->sizes[2] = 1;
    pattern->strides[1] = pattern->strides[2] = 0;
}

void pattern_open_end(struct access_pattern *pattern)
{
    if (pattern_is_linear(pattern) || pattern->sizes[2] != 1 || pattern->sizes[1] == 1)
        return;
    pattern->sizes[2] = pattern->sizes[1];
    pattern->strides[2] = pattern->strides[1];
    pattern->sizes[1] = 1;
    pattern->strides[1] = 0;
}
