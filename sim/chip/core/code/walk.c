/* Places in a plan, as counts of the actions before them. */
#include "sim/chip/core/code/plan.h"

void plan_seek(const struct code_plan *plan, struct plan_walk *walk, uint64_t actions)
{
    *walk = (struct plan_walk){0};
    for (;; walk->step++) {
        const struct plan_step *step = &plan->steps.items[walk->step];
        if (step->op == PLAN_END || (step->op < PLAN_END && actions-- == 0))
            return;
        if (step->op != PLAN_LOOP)
            continue;
        uint64_t trips = MIN(actions / step->trip_actions, step->trips);
        actions -= trips * step->trip_actions;
        walk->counters[step->counter] = step->trips - trips;
        if (trips == step->trips)
            walk->step = step->body - 1;
    }
}

uint64_t plan_tell(const struct code_plan *plan, const struct plan_walk *walk)
{
    uint64_t actions = 0;
    for (uint64_t i = 0; i < walk->step; i++) {
        const struct plan_step *step = &plan->steps.items[i];
        actions += step->op < PLAN_END;
        if (step->op != PLAN_LOOP)
            continue;
        bool is_over = walk->step >= step->body;
        actions +=
            (step->trips - (is_over ? 0 : walk->counters[step->counter])) * step->trip_actions;
        i = is_over ? step->body - 1 : i;
    }
    return actions;
}
