/* Works a core's machine code out into a plan, and walks through one. */
#ifndef AIESIM_SIM_CHIP_CORE_CODE_PLAN_H
#define AIESIM_SIM_CHIP_CORE_CODE_PLAN_H

#include "model/core_code.h"

/* Of bundles that are really run: a quarter of a second. Summed-up loops and reused calls are free.
 */
enum { MAX_PLAN_BUNDLES = 4 << 20, MAX_PLAN_ACTIONS = 1 << 15, MAX_CALL_DEPTH = 32 };
/* Each makes a new plan, from the start. */
enum { MAX_PARAMETER_CHANGES = 64 };

struct plan_request {
    const struct code_setting *setting;
    struct tile tile;
    const struct parameter_values *history; /* in order, the first from 0 */
    size_t history_count;
    uint64_t most_bundles;
    bool every_bundle;     /* sums up no loop and reuses no call, to check those against */
    uint64_t most_actions; /* 0: MAX_PLAN_ACTIONS */
};

const struct code_plan *plan_code(struct arena *arena, const struct plan_request *request);

/* A loop has two trips or more, and a plan fewer than 2^40 actions. */
enum { MAX_PLAN_COUNTERS = 40 };

/* A place in a plan: always at an action. */
struct plan_walk {
    uint64_t step;
    uint64_t reloads; /* a bit for each counter that has been set or has run out */
    uint64_t counters[MAX_PLAN_COUNTERS];
};

/* Goes to the action that follows `actions` others. */
void plan_seek(const struct code_plan *plan, struct plan_walk *walk, uint64_t actions);
uint64_t plan_tell(const struct code_plan *plan, const struct plan_walk *walk);

static inline void plan_pass_loops(const struct code_plan *plan, struct plan_walk *walk)
{
    for (const struct plan_step *step; (step = &plan->steps.items[walk->step])->op > PLAN_END;) {
        uint64_t *counter = &walk->counters[step->counter];
        if (step->op == PLAN_AGAIN && --*counter) {
            walk->step = step->body;
            continue;
        }
        *counter = step->op == PLAN_LOOP ? step->trips : 0;
        walk->reloads |= UINT64_C(1) << step->counter;
        walk->step++;
    }
}

/* Returns the action where it stands, and moves on unless that is the end. */
static inline const struct code_action *plan_next(const struct code_plan *plan,
                                                  struct plan_walk *walk)
{
    const struct plan_step *step = &plan->steps.items[walk->step];
    walk->step += step->op != PLAN_END;
    plan_pass_loops(plan, walk);
    return step->action;
}

#endif
