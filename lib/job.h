/* What is behind the public header. The command fills in the request from its own words. */
#ifndef AIESIM_LIB_JOB_H
#define AIESIM_LIB_JOB_H

#include "driver/job.h"
#include "lib/aiesim.h"

struct aiesim_job {
    struct request request; /* in the arena of `first` */
    struct job first;
    VEC(struct job *) jobs; /* once judged: one for each design, from `first` on */
    void (*progress)(void *context, const char *stage, double done);
    void *progress_context;
    gint cancelled;
};

#endif
