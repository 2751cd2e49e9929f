/* Seeded designs that go round their loops for long enough to be skipped. */
#ifndef AIESIM_TESTS_SIM_REPEATING_H
#define AIESIM_TESTS_SIM_REPEATING_H

#include "model/rng.h"
#include "tests/support/rig.h"

/* MLIR for columns of cores, as in a GEMM. */
char *repeating_columns(struct rng *rng);
/* One of the oracle's designs with longer transfers, a line of rings beside it, and writes that
 * disturb them while they run. */
struct rig *repeating_rig(uint64_t seed);

static inline unsigned between(struct rng *rng, unsigned least, unsigned most)
{
    return least + rng_below(rng, most - least + 1);
}

#endif
