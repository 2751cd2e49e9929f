/* Counts the objects of fifos, and finds those that a dispatch leaves behind. */
#ifndef AIESIM_SIM_PROVE_DATAFLOW_OBJECTS_H
#define AIESIM_SIM_PROVE_DATAFLOW_OBJECTS_H

#include "sim/chip/query.h"
#include "sim/dataflow.h"

struct checker;

/* objects.c. These hold at any moment, unless a lazy run has skipped. */
struct fifo_accounts fifo_accounts(const struct machine *machine, struct arena *arena);
/* The words that the channel's BDs move for one buffer; 0 if it has loaded none. */
uint64_t object_words(const struct machine *machine, const struct channel *channel);
/* Whether the lock counts objects that are full, rather than room or turns. */
bool lock_counts_data(const struct machine *machine, const struct lock *lock);
/* Who sends to the channel; of several, the last. NULL if nobody does. */
const struct actor *sender_to(const struct channel *receiver);
/* Of the tasks that a channel has, or ENDLESS. */
uint64_t words_still_due(const struct channel *channel);

/* Data of this dispatch that is still on the chip when nothing moves any more. */
struct data_left {
    const struct dataflow *account; /* of the first dispatch */
    const struct fifo_accounts *fifos;
    const struct fifo_account *fifo; /* where it is, or what the core has taken it from */
};

struct primed_lock {
    const struct lock *lock;
    int32_t value;
};

/* What is on its way before the first dispatch, such as the start of a feedback loop. */
struct primed_data {
    struct fifo_accounts fifos;
    VEC(struct primed_lock) locks; /* those that have been used */
    VEC(const struct lock *) unanswered;
};

/* What each BD of a sender puts on the stream, besides its padding. */
struct drift {
    const struct channel *sender;
    uint64_t payload;
    bool has_header;
};

/* drift.c. `has_part_left`: the dispatch has ended within one of the receiver's objects. */
void check_drift(struct checker *checker, const struct channel *receiver, bool has_part_left);
/* A circuit passes a header on; a packet route may have dropped it. */
bool gets_header(const struct channel *receiver, const struct transfer *sent);

/* leftovers.c */
struct primed_data primed_data(const struct machine *machine);
void check_leftovers(struct checker *checker, const struct dataflow *account);

#endif
