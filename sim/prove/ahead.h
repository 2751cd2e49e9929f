/* Makes runs on other threads before they are asked for. A run depends on nothing but its plan, so
 * this changes how long a verdict takes, and never what it says. */
#ifndef AIESIM_SIM_PROVE_AHEAD_H
#define AIESIM_SIM_PROVE_AHEAD_H

#include "sim/prove/checked_run.h"

/* Zeroed, it is empty. Only one thread uses it. */
struct runs_ahead {
    struct early_run *begun;
    unsigned count;
};

/* Whether runs like this one take longer than starting a thread does. */
static inline bool is_worth_a_thread(const struct run *run)
{
    return run->machine->work > 5000;
}

/* run_execute will probably be given the same plan. What it points to must last until then, or
 * until runs_ahead_drop. */
void run_ahead(const struct run_plan *plan);
/* Waits for the run with that plan; NULL if none was begun. */
struct run *runs_ahead_take(const struct run_plan *plan);
/* The plan will not be asked for after all. */
void run_abandon(const struct run_plan *plan);
/* Gives up all that have not been taken.  */
void runs_ahead_drop(struct runs_ahead *ahead);

#endif
