/* A run that is also written to a trace file. */
#ifndef AIESIM_DRIVER_JOB_TRACE_H
#define AIESIM_DRIVER_JOB_TRACE_H

#include "driver/job.h"

bool check_trace_path(const struct text_setting *path, struct findings *findings);

/* Simulates the job, and writes the file that its settings name. `observer` may be NULL. */
struct sim_result simulate_traced(struct job *job, const struct observer *observer);

#endif
