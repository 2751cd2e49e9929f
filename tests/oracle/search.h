/* Visits every state that some order of the plain model's steps can reach. */
#ifndef AIESIM_TESTS_ORACLE_SEARCH_H
#define AIESIM_TESTS_ORACLE_SEARCH_H

#include "tests/oracle/plain.h"

struct search_result {
    bool complete; /* false: there were too many states, and the rest means nothing */
    size_t states;
    uint32_t errors;   /* KIND_BITs: the first error of each run, and any data race before it */
    bool can_pass;     /* some run ends the sequence and meets no error but data races */
    bool packets_swap; /* some word of a receiver comes from one sender or another */
    bool marginal;     /* some run drops a sixth task on a shim MM2S */
};

/* Both keep to the bounds if the rig's options trust them. The second gives one run's errors. */
struct search_result search_all_orders(const struct rig *rig, size_t state_limit);
uint32_t search_one_order(const struct rig *rig, uint64_t seed);

static inline enum verdict search_verdict(const struct search_result *result)
{
    return !result->errors ? VERDICT_OK : result->can_pass ? VERDICT_RACE : VERDICT_FAULT;
}

#endif
