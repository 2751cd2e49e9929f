/* The ways in which a compiler can fail a case: the simulator's kinds of finding, and a few more.
 */
#ifndef AIESIM_FUZZ_JUDGE_FAILURE_H
#define AIESIM_FUZZ_JUDGE_FAILURE_H

#include "model/finding.h"

/* An enum finding_kind, or one of these. */
typedef unsigned failure_kind;
enum {
    FAILURE_CRASH = FINDING_KIND_COUNT,
    FAILURE_TIMEOUT,
    FAILURE_OUTPUT,
    FAILURE_REFUSAL, /* of a case that gives no cause for it */
    FAILURE_FALSE_HANG,
};

static inline const char *failure_name(failure_kind kind)
{
    static const char *const names[] = {"compiler-crash", "compiler-timeout", "compiler-output",
                                        "compiler-refusal", "false-hang"};
    return kind < FINDING_KIND_COUNT ? finding_kind_name(kind) : names[kind - FINDING_KIND_COUNT];
}

/* Here a mismatch is a wrong word, which the simulator may as well meet as a hang or wrong data. */
static inline bool failure_is(failure_kind kind, enum finding_trait trait)
{
    kind = kind == FINDING_MISMATCH ? FINDING_WRONG_DATA : kind;
    return kind < FINDING_KIND_COUNT && finding_kind_is(kind, trait);
}

#endif
