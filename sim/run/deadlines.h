/* The bounds on speed, as a lazy run keeps to them. Its clock is the least time that the controller
 * can have taken. A step that has nothing slow to wait for gets a deadline on that clock, and is
 * taken when that has passed, needed or not. So the state stays the least that any run within the
 * bounds can be in. docs/proofs.md has the argument. */
#ifndef AIESIM_SIM_RUN_DEADLINES_H
#define AIESIM_SIM_RUN_DEADLINES_H

#include "sim/chip/machine.h"

enum {
    /* A step on the chip takes at most so many times its nominal time. That leaves room for bank
     * conflicts, and for a core's code being some times slower than its count of source ops. */
    SLOWEST_STEP = 10,
    /* An instruction takes at least this part of its cost, most of which are measured. */
    FASTEST_INSTRUCTION = 2,
    /* The same for the time before a dispatch, which depends on the driver. */
    FASTEST_HOST = 10,
};

struct deadline {
    bool is_set;
    ticks due;
    uint64_t steps, turn; /* of the actor and its contest: it holds while they stay */
    uint64_t position;    /* of a stream: the words up to here can pass */
    uint64_t computed;    /* a core's steps, when its computing was last certain to be over */
};

struct deadlines {
    ticks now;
    VEC(struct deadline) of; /* by actor index */
    /* The actor's steps so far are over before the controller's next. May be NULL. */
    void (*on_met)(void *watcher, const struct actor *actor);
    bool too_late; /* the planned turns would keep an actor past its deadline */
};

struct lazy;
/* Call it when the controller is about to begin an instruction. */
void deadlines_pass(struct lazy *lazy);

#endif
