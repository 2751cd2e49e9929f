/* The parts of a report that are about cores and kernels. */
#ifndef AIESIM_DRIVER_REPORT_CORES_H
#define AIESIM_DRIVER_REPORT_CORES_H

#include "driver/job.h"

#include <jansson.h>

/* An object with `cores`, and what the time rests on. */
json_t *cores_json(const struct job *job);
/* What a call of each kernel takes. */
void kernels_append(GString *out, const struct job *job);
json_t *kernels_json(const struct job *job);

#endif
