/* The chain of waits from the controller to whatever is the cause of a deadlock. */
#ifndef AIESIM_SIM_CHECK_WAIT_CHAIN_H
#define AIESIM_SIM_CHECK_WAIT_CHAIN_H

#include "sim/check/checker.h"

struct link {
    struct actor *actor;
    struct wait wait;
    struct actor *next; /* whom it waits for, or NULL */
};

struct wait_chain {
    VEC(struct link) links;
    bool is_cycle;
    size_t cycle_start; /* the link that the last one waits for */
};

struct wait_chain wait_chain_follow(struct checker *checker);
/* One sentence on a link, and the line that it is about. */
struct wait_link wait_chain_describe(struct checker *checker, const struct link *link);

/* Gives the finding every link, and marks as minor those that only pass the wait on. */
void wait_chain_attach(struct checker *checker, const struct wait_chain *chain,
                       struct finding *finding);

#endif
