/* Advice in the words that the design was written in: MLIR's, or those of IRON's two styles. */
#ifndef AIESIM_MODEL_IRON_WORDS_H
#define AIESIM_MODEL_IRON_WORDS_H

#include "model/origin.h"

#include <stdbool.h>

bool origin_is_python(const struct origin *origin);
/* Made of Workers and a Runtime, and not of placed tiles and tasks. */
bool origin_is_high_level(const struct origin *origin);

/* With NULL for `placed`, MLIR's words serve; with NULL for `high_level`, those of `placed`. */
const char *in_words_of(const struct origin *origin, const char *mlir, const char *placed,
                        const char *high_level);

#endif
