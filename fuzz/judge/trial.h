/* One case through a compiler and the simulator, and whether the compiler kept its promises. */
#ifndef AIESIM_FUZZ_JUDGE_TRIAL_H
#define AIESIM_FUZZ_JUDGE_TRIAL_H

#include "alloc/compile.h"
#include "fuzz/case/access.h"
#include "fuzz/judge/external.h"
#include "fuzz/judge/situations.h"

/* The compiler under test. */
struct subject {
    enum allocator allocator;
    const struct external_compiler *external; /* NULL: our own, with that allocator */
};

enum trial_outcome {
    OUTCOME_PASSED,
    OUTCOME_REFUSED,   /* by the compiler */
    OUTCOME_EXCUSED,   /* it failed as the compiler had warned */
    OUTCOME_UNDECIDED, /* by the simulator */
    OUTCOME_FAILED,
    OUTCOME_COUNT,
};

/* How cautious the compiler was in a case that passed. */
struct precautions {
    uint64_t polls, needless_polls, needless_warnings;
};

/* Its pointers are into the arena that it was made in. */
struct fuzz_trial {
    enum trial_outcome outcome;
    bool is_find;
    failure_kind kind; /* of a find */
    const char *message;
    unsigned line;          /* of the MLIR, that the message is about; or 0 */
    const char *wrong_word; /* the first that the instructions move otherwise than the case says */
    const char *mlir;
    struct case_bytes bytes;
    struct external_run external;
    bool proved;         /* for every timing, and not only for a sample */
    bool hang_confirmed; /* as the objectFIFO checks foretold it */
    struct precautions precautions;
    situation_set situations;
};

enum { SLOW_KERNEL_CYCLES = 40000 };

struct fuzz_trial run_trial(struct arena *arena, const struct fuzz_case *c,
                            const struct subject *subject);

struct fuzz_trial run_probe(struct arena *arena, const struct fifo_probe *probe);

#endif
