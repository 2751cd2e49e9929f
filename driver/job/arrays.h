/* Host buffers that are arrays of the library's caller. */
#ifndef AIESIM_DRIVER_JOB_ARRAYS_H
#define AIESIM_DRIVER_JOB_ARRAYS_H

#include "driver/job.h"

/* Makes the request's arrays the first contents of the built job's arguments. */
bool bind_arrays(struct job *job, const struct request *request);
/* Writes into them what the first dispatch changed. Unknown bytes stay as they were. */
void return_arrays(struct job *job);

#endif
