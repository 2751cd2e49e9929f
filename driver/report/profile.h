/* A job's profile, for people and for programs. */
#ifndef AIESIM_DRIVER_REPORT_PROFILE_H
#define AIESIM_DRIVER_REPORT_PROFILE_H

#include "driver/job.h"

#include <jansson.h>

/* "bound by kernel matmul", or why there is no answer. Free it with g_free. */
char *profile_verdict(const struct job *job);
void profile_append(GString *out, const struct job *job);
json_t *profile_json(const struct job *job);

#endif
