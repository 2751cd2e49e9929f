/* How an actor spent any stretch of a run, at a cost that does not depend on the stretch. */
#ifndef AIESIM_SIM_OBSERVE_TRACE_SUMMARY_H
#define AIESIM_SIM_OBSERVE_TRACE_SUMMARY_H

#include "sim/observe/trace/recording.h"

struct group_times {
    uint64_t cycles[ACTIVITY_GROUPS];
};

/* Running totals, taken at every few samples. */
struct summary {
    const struct actor_history *history;
    uint64_t *cycles;
    struct group_times *totals;
    size_t count;
};

struct summary summary_create(struct arena *arena, const struct actor_history *history);

/* For `count` columns of `width` cycles each. An edge may move by a quarter of a column. */
void summary_columns(const struct summary *summary, double from, double width, size_t count,
                     struct group_times *columns);

#endif
