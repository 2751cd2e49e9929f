/* A line on a terminal that says how far long work has come. */
#ifndef AIESIM_CLI_PROGRESS_H
#define AIESIM_CLI_PROGRESS_H

#include "lib/aiesim.h"

#include <stdint.h>

struct progress {
    int64_t began, next_due; /* microseconds */
    bool shown;
};

/* Does nothing unless standard error is a terminal. */
void progress_attach(struct progress *progress, struct aiesim_job *job);
void progress_clear(struct progress *progress);

#endif
