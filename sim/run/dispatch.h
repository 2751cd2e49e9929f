/* Takes a dispatch to its end under either scheduler, and lets the array come to rest. */
#ifndef AIESIM_SIM_RUN_DISPATCH_H
#define AIESIM_SIM_RUN_DISPATCH_H

#include "sim/run/lazy.h"
#include "sim/run/timed.h"

enum dispatch_end {
    DISPATCH_FINISHED,
    DISPATCH_PAUSED, /* a lazy one, before a write */
    DISPATCH_STUCK,
    DISPATCH_HALTED,
    DISPATCH_OUT_OF_WORK,
    DISPATCH_OUT_OF_TIME,
    DISPATCH_OUT_OF_MEMORY,
};

enum dispatch_end timed_dispatch(struct timed *timed);
enum dispatch_end lazy_dispatch(struct lazy *lazy);

/* Lets the array run on, until nothing moves or only what may well move for ever: then false. */
bool timed_settle(struct timed *timed, ticks until);
void lazy_settle(struct lazy *lazy);

#endif
