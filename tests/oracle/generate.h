/* Seeded random designs: sound pipelines, each with a small chance of every kind of mistake. */
#ifndef AIESIM_TESTS_ORACLE_GENERATE_H
#define AIESIM_TESTS_ORACLE_GENERATE_H

#include "tests/support/rig.h"

enum design_size {
    DESIGN_TINY,   /* few words and shallow FIFOs, for a search. Parts may run for ever */
    DESIGN_SMALL,  /* up to hundreds of words and real FIFOs. Every run comes to rest */
    DESIGN_GATHER, /* tiny, and always with packets or releases that merge */
};

struct rig *generate_design(uint64_t seed, enum design_size size);

#endif
