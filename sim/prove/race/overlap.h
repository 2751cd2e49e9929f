/* Whether two strided transfers touch the same word, without walking them. */
#ifndef AIESIM_SIM_PROVE_RACE_OVERLAP_H
#define AIESIM_SIM_PROVE_RACE_OVERLAP_H

#include "model/pattern.h"

/* Words `from` to `to` - 1 of a pattern. */
struct pattern_span {
    const struct pattern *pattern;
    uint64_t from, to;
};

/* `work` counts what the search costs. `address` gets a word that both touch. */
bool stretches_overlap(struct pattern_span a, struct pattern_span b, uint64_t *address,
                       uint64_t *work);

#endif
