/* Alone in its file, so that a test can link another list in its place. */
#include "model/generation.h"

const struct generation *const generations[] = {&aie2, &aie2p, NULL};
