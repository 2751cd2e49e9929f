/* Random cases that keep the contract, each with a mix of features of its own. */
#ifndef AIESIM_FUZZ_CASE_GENERATE_H
#define AIESIM_FUZZ_CASE_GENERATE_H

#include "fuzz/case/case.h"
#include "model/rng.h"

/* clang-format off */
#define FEATURES(X) /* name, and the cases in 100 that may use it */ \
    X(TILES, 45)         X(ODD_CHANNELS, 80)   X(FIFOS, 20)        X(STATIC_PROGRAMS, 15) \
    X(PACKETS, 12)       X(CHAINS, 40)         X(REPEATS, 35)      X(LONG_REPEATS, 3) \
    X(STRIDES, 25)       X(ITERATIONS, 15)     X(PADDING, 15)      X(LOCKS, 10) \
    X(WIDE_PATTERNS, 4)  X(CUT_TASKS, 2)       X(CUT_COPIES, 8)    X(OUTER_OFFSETS, 50) \
    X(RESTARTS, 50)      X(LATE_STARTS, 40)    X(START_SETTINGS, 25) X(ANY_AWAITS, 40) \
    X(LATE_FREES, 75)    X(EXTRA_FREES, 4)     X(LATE_AWAITS, 12)  X(TOKENLESS_AWAITS, 2) \
    X(SYNCS, 40)         X(WIDE_SYNCS, 30)     X(POLLS, 30)        X(DEEP_QUEUES, 60) \
    X(TWINS, 8)          X(PINS, 12)           X(COPIES, 22)       X(COPIES_AND_TASKS, 65) \
    X(RAW_BDS, 12)       X(RESETS, 20)         X(LOADS, 10)        X(CYCLES, 8) \
    X(REGIONS, 25)       X(NESTING, 50)        X(RUN_TIME, 25)     X(RECLAIM, 25) \
    X(UNENFORCED, 12)    X(DISPATCHES, 20)     X(ANNOUNCED, 70)    X(LEFTOVERS, 50) \
    X(NPU1, 25)          X(FIFO_PROBE, 1)
/* clang-format on */

#define FEATURE_ENUM(name, share) FEATURE_##name,
enum feature { FEATURES(FEATURE_ENUM) FEATURE_COUNT };

typedef uint64_t feature_set;
#define FEATURE(name) (UINT64_C(1) << FEATURE_##name)

/* What the compiler of August 2026 does not read, or does not turn into instructions. */
#define NEWER_THAN_AUGUST                                                                   \
    (FEATURE(LONG_REPEATS) | FEATURE(START_SETTINGS) | FEATURE(POLLS) | FEATURE(RUN_TIME) | \
     FEATURE(RECLAIM) | FEATURE(UNENFORCED) | FEATURE(FIFO_PROBE) | FEATURE(PADDING))
/* What needs an option or a value that only our own compiler can be given. */
#define NEEDS_OPTIONS                                                                  \
    (FEATURE(RUN_TIME) | FEATURE(RECLAIM) | FEATURE(UNENFORCED) | FEATURE(ANNOUNCED) | \
     FEATURE(FIFO_PROBE))

/* A case with `wanted` features is a small one. */
void generate_case(struct fuzz_case *c, uint64_t seed, feature_set barred, feature_set wanted);

/* ---- Shared by the generator's own files ---- */

struct dice {
    struct rng rng;
    feature_set features;
    bool small; /* a case of few transfers, which uses its features more often */
};

static inline unsigned roll(struct dice *dice, unsigned sides)
{
    return rng_below(&dice->rng, sides);
}

static inline bool one_in(struct dice *dice, unsigned times)
{
    return roll(dice, times) == 0;
}

#define HAS(dice, name) (((dice)->features & FEATURE(name)) != 0)
#define SOMETIMES(dice, name, times) \
    (HAS(dice, name) && one_in(dice, (dice)->small ? (times) / 6 + 2 : (times)))

/* The simplest transfer that the case's features allow on the end, and any that they allow. */
struct transfer_spec plain_transfer(const struct fuzz_case *c, struct dice *dice, unsigned end);
struct transfer_spec draw_transfer(const struct fuzz_case *c, struct dice *dice, unsigned end);
/* False if it has found no way to end the sequence. */
bool generate_sequence(struct fuzz_case *c, struct dice *dice);

#endif
