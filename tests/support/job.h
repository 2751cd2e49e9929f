/* Opens a job on a text in memory. */
#ifndef AIESIM_TESTS_SUPPORT_JOB_H
#define AIESIM_TESTS_SUPPORT_JOB_H

#include "driver/job.h"

#include <string.h>

static inline const struct input_file *file_from_bytes(const char *path, const void *bytes,
                                                       size_t size, struct findings *findings)
{
    const char *copy = arena_strndup(findings->arena, size ? bytes : "", size);
    return file_recognise(path, (const uint8_t *)copy, size, findings);
}

static inline bool job_open_text(struct job *job, const char *name, const char *text)
{
    const struct input_file *file = file_from_bytes(name, text, strlen(text), &job->findings);
    return file && inputs_add_file(&job->inputs, file, ROLE_ANY, &job->findings) &&
           job_open(job, &(struct request){0});
}

#endif
