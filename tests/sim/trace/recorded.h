/* A scenario, run with a recording attached. */
#ifndef AIESIM_TESTS_SIM_TRACE_RECORDED_H
#define AIESIM_TESTS_SIM_TRACE_RECORDED_H

#include "driver/job.h"
#include "sim/observe/trace/state.h"

struct recorded {
    struct job job;
    struct recording *recording;
};

/* `byte_limit` may be 0, for the usual one. */
struct recorded *recorded_open(const char *path, size_t byte_limit);
void recorded_free(struct recorded *recorded);

#endif
