/* The lazy scheduler: nothing moves until the controller's next instruction cannot do without it.
 * Where steps commute, that leaves the least state in which the instruction can run. */
#ifndef AIESIM_SIM_SCHEDULE_LAZY_H
#define AIESIM_SIM_SCHEDULE_LAZY_H

#include "sim/schedule/shortcut.h"

struct lazy {
    struct machine *machine;
    uint64_t work_limit;
    uint64_t steps, searches;
    struct shortcut shortcut;
    struct { /* the wait whose loop took the last checkpoint */
        struct actor *actor;
        uint64_t words, insn;
    } loop;
    uint64_t loops, loop_number, checkpoint_due;
    bool controller_gave_way; /* it had to wait for its turn at a lock */
    bool *waited;             /* by index in the sequence; may be NULL */
};

void lazy_init(struct lazy *lazy, struct machine *machine, uint64_t work_limit);
void lazy_free(struct lazy *lazy);
/* Runs the dispatch. False if the controller is stuck, or the work limit is reached. */
bool lazy_run(struct lazy *lazy);
/* Makes the actor take one step, of up to `words` words, and others what that needs of them. The
 * controller never moves for it. False if that cannot be done. */
bool lazy_force(struct lazy *lazy, struct actor *actor, uint64_t words);

#endif
