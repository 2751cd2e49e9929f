/* Runs an IRON script in a Python of its own, for the designs that it makes. */
#ifndef AIESIM_DRIVER_JOB_SCRIPT_H
#define AIESIM_DRIVER_JOB_SCRIPT_H

#include "driver/job.h"

/* Fills `job->designs` with at least one, or refuses. */
bool run_script(struct job *job, const struct request *request);
/* Where the script is that a location in that MLIR names. It was named from where it was run, which
 * is mostly beside the MLIR. The caller frees the path. */
char *script_path(const char *mlir, const char *name);

#endif
