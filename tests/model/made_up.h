/* A generation that no chip has, and that the product knows only by its description. */
#ifndef AIESIM_TESTS_MODEL_MADE_UP_H
#define AIESIM_TESTS_MODEL_MADE_UP_H

#include "model/generation.h"

extern const struct generation made_up;

#endif
