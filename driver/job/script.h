/* Runs an IRON script in a Python of its own, for the designs that it makes. */
#ifndef AIESIM_DRIVER_JOB_SCRIPT_H
#define AIESIM_DRIVER_JOB_SCRIPT_H

#include "driver/job.h"

/* Fills `job->designs` with at least one, or refuses. */
bool run_script(struct job *job, const struct request *request);
/* Refuses settings that would have several designs write one file. */
bool check_script_outputs(struct job *job);

#endif
