/* What would bound a design if its present bound were lifted, found by a rerun. */
#ifndef AIESIM_DRIVER_JOB_NEXT_LIMIT_H
#define AIESIM_DRIVER_JOB_NEXT_LIMIT_H

#include "driver/job.h"

struct next_limit {
    const char *change; /* "if kernel matmul took no time" */
    uint64_t cycles;
    struct profile profile;
};

/* Sets the profiled job's `next_limit`, unless its bound is not one that timing can lift, or the
 * faster run fails. */
void find_next_limit(struct job *job);

#endif
