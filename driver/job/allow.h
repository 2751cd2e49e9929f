/* --allow: findings that are reported, but let the run pass. */
#ifndef AIESIM_DRIVER_JOB_ALLOW_H
#define AIESIM_DRIVER_JOB_ALLOW_H

#include "driver/job.h"

void apply_allowances(const struct job *job, struct findings *findings);
/* Refuses the name of a fifo that the design lacks. */
void check_allowed_fifos(struct job *job);

#endif
