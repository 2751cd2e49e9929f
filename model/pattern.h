/* Address generation: the words that a BD walks, in order. */
#ifndef AIESIM_MODEL_PATTERN_H
#define AIESIM_MODEL_PATTERN_H

#include "model/bd.h"
#include "model/grid.h"

enum { MAX_DIMENSIONS = 4 };

/* Innermost first, in words. The outermost dimension takes all that is left. */
struct pattern {
    uint64_t base, length;
    unsigned dimensions;
    struct {
        uint32_t step, wrap, before, after;
    } of[MAX_DIMENSIONS];
};

/* Words at an even distance from each other, or padding. */
struct row {
    uint64_t address, count;
    uint32_t step;
    bool is_padding;
    uint64_t repeats, stride; /* so many such rows come in turn, this far apart; at least 1 */
};

/* `base` is the word address before iteration is added. */
struct pattern pattern_decode(const struct tile_spec *tile, const uint32_t *bd, uint64_t base,
                              bool padded);
bool pattern_is_padded(const struct pattern *pattern);
/* The longest row that starts at word `index`, up to `limit` words. */
struct row pattern_row(const struct pattern *pattern, uint64_t index, uint64_t limit);

enum { MAX_BOXES = 2 * MAX_DIMENSIONS - 1 };
/* The memory under words `from` to `to` - 1, padding left out. Returns how many boxes it takes. */
unsigned pattern_boxes(const struct pattern *pattern, uint64_t from, uint64_t to,
                       struct grid *boxes);
/* The highest address among the first `count` words; 0 if they touch no memory. */
uint64_t pattern_last(const struct pattern *pattern, uint64_t count);

#endif
