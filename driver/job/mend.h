/* Finds a number that mends the first error, by running the changed design. */
#ifndef AIESIM_DRIVER_JOB_MEND_H
#define AIESIM_DRIVER_JOB_MEND_H

#include "driver/job.h"

/* Adds to that finding's hint each of its mends with which a run has passed. */
void try_mends(struct job *job);

#endif
