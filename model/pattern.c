#include "model/pattern.h"

#include <glib.h>

static uint64_t padded_size(const struct pattern *pattern, unsigned d)
{
    return (uint64_t)pattern->of[d].before + pattern->of[d].wrap + pattern->of[d].after;
}

/* Rows that follow each other without a gap are one longer row. */
static void merge_rows(struct pattern *pattern)
{
    while (pattern->dimensions > 1 && padded_size(pattern, 0) == pattern->of[0].wrap &&
           padded_size(pattern, 1) == pattern->of[1].wrap &&
           pattern->of[1].step == (uint64_t)pattern->of[0].step * pattern->of[0].wrap) {
        pattern->of[0].wrap *= pattern->of[1].wrap;
        pattern->dimensions--;
        for (unsigned d = 1; d < pattern->dimensions; d++)
            pattern->of[d] = pattern->of[d + 1];
    }
}

struct pattern pattern_decode(const struct tile_spec *tile, const uint32_t *bd, uint64_t base,
                              bool padded)
{
    struct pattern pattern = {.length = bd_get(tile, bd, BD_LENGTH)};
    pattern.base = base + (uint64_t)bd_get(tile, bd, BD_ITERATION_CURRENT) *
                              (bd_get(tile, bd, BD_ITERATION_STEP) + 1);
    for (unsigned d = 0; d == 0 || pattern.of[d - 1].wrap; d++) {
        pattern.of[d].step = bd_get(tile, bd, BD_D0_STEP + d) + 1;
        pattern.dimensions++;
        if (d == MAX_DIMENSIONS - 1)
            break;
        pattern.of[d].wrap = bd_get(tile, bd, BD_D0_WRAP + d);
        if (padded) {
            pattern.of[d].before = bd_get(tile, bd, BD_D0_PAD_BEFORE + d);
            pattern.of[d].after = bd_get(tile, bd, BD_D0_PAD_AFTER + d);
        }
    }
    merge_rows(&pattern);
    return pattern;
}

bool pattern_is_padded(const struct pattern *pattern)
{
    return ANY_BELOW(d, pattern->dimensions, pattern->of[d].before || pattern->of[d].after);
}

struct row pattern_row(const struct pattern *pattern, uint64_t index, uint64_t limit)
{
    struct row row = {pattern->base, limit, pattern->of[0].step, false, 1, 0};
    for (unsigned d = 0; d < pattern->dimensions; d++) {
        uint64_t digit = index, before = pattern->of[d].before, size = UINT64_MAX, end = UINT64_MAX;
        if (pattern->of[d].wrap) {
            size = padded_size(pattern, d);
            end = before + pattern->of[d].wrap;
            digit = index % size;
            index /= size;
        }
        row.is_padding |= digit < before || digit >= end;
        row.address += (digit - before) * pattern->of[d].step;
        if (d == 0)
            row.count = MIN(limit, (digit < before ? before : digit < end ? end : size) - digit);
        if (d == 1 && !row.is_padding && row.count == padded_size(pattern, 0)) {
            row.repeats = MIN(end - digit, limit / row.count);
            row.stride = pattern->of[1].step;
        }
    }
    return row;
}

/* Splits a range of words within one turn of dimension `d` into a ragged head, whole rows and a
 * ragged tail. */
static unsigned split(const struct pattern *pattern, unsigned d, uint64_t base, uint64_t from,
                      uint64_t to, struct grid *boxes)
{
    uint64_t row = 1, step = pattern->of[d].step;
    for (unsigned inner = 0; inner < d; inner++)
        row *= padded_size(pattern, inner);
    uint64_t start = pattern->of[d].before * row;
    from = MAX(from, start) - start;
    to = MAX(to, start) - start;
    if (pattern->of[d].wrap)
        to = MIN(to, pattern->of[d].wrap * row);
    if (from >= to)
        return 0;
    uint64_t first = (from + row - 1) / row, end = to / row;
    if (first > end)
        return split(pattern, d - 1, base + end * step, from % row, to % row, boxes);
    unsigned count = 0;
    if (from % row)
        count += split(pattern, d - 1, base + (first - 1) * step, from % row, row, boxes);
    if (first < end) {
        struct grid *box = &boxes[count++];
        *box = (struct grid){.base = base + first * step};
        grid_add_dimension(box, end - first, step);
        for (unsigned inner = d; inner-- > 0;)
            grid_add_dimension(box, pattern->of[inner].wrap, pattern->of[inner].step);
    }
    if (to % row)
        count += split(pattern, d - 1, base + end * step, 0, to % row, boxes + count);
    return count;
}

unsigned pattern_boxes(const struct pattern *pattern, uint64_t from, uint64_t to,
                       struct grid *boxes)
{
    return split(pattern, pattern->dimensions - 1, pattern->base, from, to, boxes);
}

static uint64_t box_last(const struct grid *box)
{
    uint64_t last = box->base;
    for (unsigned d = 0; d < box->dimensions; d++)
        last += (box->of[d].count - 1) * box->of[d].step;
    return last;
}

uint64_t pattern_last(const struct pattern *pattern, uint64_t count)
{
    struct grid boxes[MAX_BOXES];
    uint64_t last = 0;
    for (unsigned i = pattern_boxes(pattern, 0, count, boxes); i-- > 0;)
        last = MAX(last, box_last(&boxes[i]));
    return last;
}
