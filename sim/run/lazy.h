/* The lazy scheduler: nothing moves until the controller's next instruction cannot do without it.
 * Where steps commute, that leaves the least state in which the instruction can run. */
#ifndef AIESIM_SIM_RUN_LAZY_H
#define AIESIM_SIM_RUN_LAZY_H

#include "sim/run/deadlines.h"
#include "sim/run/skip/skipper.h"

struct lazy {
    struct machine *machine;
    const struct throttle *throttle;
    uint64_t work_limit;
    uint64_t steps, searches;
    uint64_t paused_at; /* the controller's step at the last pause, plus 1 */
    bool pauses;
    bool bounded; /* it keeps to the bounds on speed */
    struct deadlines deadlines;

    struct skipper skipper;
    void (*map_watcher)(void *watcher, struct state_map *map); /* may be NULL */
    void *watcher;
    struct { /* the wait whose loop took the last checkpoint */
        struct actor *actor;
        uint64_t words, insn;
    } loop;
    uint64_t loops, loop_number, checkpoint_due;
    unsigned long_wait; /* the turn of a loop from which it takes checkpoints */

    bool *waited;             /* by index in the sequence: it could not run at once */
    bool controller_gave_way; /* it had to wait for its turn at a lock */
    bool turns_impossible;    /* they would part a release from its last word */
    bool not_least;           /* something may have moved that did not have to */
    bool still_moving;        /* when it was last let run */
};

/* The machine has one of `lazy_throttle`. */
void lazy_init(struct lazy *lazy, struct machine *machine, uint64_t work_limit);
void lazy_free(struct lazy *lazy);
/* Runs until the dispatch ends or `pauses` is set: the controller is about to write, and will do so
 * at the next call. False if it is stuck, or the work limit is reached. */
bool lazy_run(struct lazy *lazy);
/* Makes the actor take one step, of up to `words` words, and others what that needs of them. The
 * controller never moves for it. False if that cannot be done. */
bool lazy_force(struct lazy *lazy, const struct actor *actor, uint64_t words);

#endif
