/* What the user has said about findings in advance: --allow, and [expect]. */
#ifndef AIESIM_DRIVER_JOB_EXPECT_H
#define AIESIM_DRIVER_JOB_EXPECT_H

#include "driver/job.h"

static inline bool job_is_test(const struct job *job)
{
    return job->settled && job->settings.expect.given;
}

/* How the outcome differs from [expect], or NULL if it holds. Free it with g_free. */
char *unmet_expectation(const struct job *job);

int job_status(const struct job *job);

#endif
