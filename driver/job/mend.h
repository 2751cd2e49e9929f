/* Finds the line to change, by running the changed design. */
#ifndef AIESIM_DRIVER_JOB_MEND_H
#define AIESIM_DRIVER_JOB_MEND_H

#include "driver/job.h"

/* For a judged job, or one that was refused: if an edit mends the first error, that finding moves
 * to the edited line, and its hint is the edit. */
void try_mends(struct job *job);

#endif
