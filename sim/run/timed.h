/* The timed scheduler: every actor moves as soon as it can, in order of time. */
#ifndef AIESIM_SIM_RUN_TIMED_H
#define AIESIM_SIM_RUN_TIMED_H

#include "model/rng.h"
#include "sim/run/host_share.h"
#include "sim/run/skip/skipper.h"

struct timed {
    struct machine *machine;
    ticks now;
    uint64_t work_limit;  /* of the dispatch */
    VEC(uint64_t) timers; /* a heap of times, each with its actor's index in the low bits */
    struct host_share host;
    struct skipper skipper;
    struct actor *beat;    /* whose timer the checkpoints follow */
    uint64_t beat_overdue; /* the work at which another is chosen */
    bool flushing, dispatching;
    bool unusual; /* there are holds, jitter, or observers of waits */

    struct rng jitter;
    uint64_t *jittered; /* by actor id: the step at which it was last delayed, plus 1 */

    bool *hold_ended;
    bool keeps_turns; /* holds and turns stay in force even when nothing can move */
    bool hold_broken; /* a hold had to be lifted early */
    ticks held_for;   /* how long the last hold kept its actor */
};

enum timed_stop {
    STOP_QUIET, /* nothing can move */
    STOP_DISPATCH_END,
    STOP_TIME,
    STOP_WORK,
    STOP_HALTED,
};

void timed_init(struct timed *timed, struct machine *machine);
void timed_free(struct timed *timed);
/* Takes over a machine that another scheduler has been running. */
void timed_adopt(struct timed *timed, struct machine *machine);
/* Runs until the dispatch in progress ends, or the time or the machine's work reaches its bound. */
enum timed_stop timed_run(struct timed *timed, ticks until, uint64_t work);
/* Lifts the holds and turns that are still in force. False if there are none. */
bool timed_give_way(struct timed *timed);
bool timed_holds_left(const struct timed *timed);

/* Later than any run that is simulated: about an hour of array time. */
#define END_OF_TIME (UINT64_C(1) << 49)

#endif
