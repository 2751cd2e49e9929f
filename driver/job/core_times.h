/* What the cores' times rest on. */
#ifndef AIESIM_DRIVER_JOB_CORE_TIMES_H
#define AIESIM_DRIVER_JOB_CORE_TIMES_H

#include "driver/job.h"

enum cost_source { COST_GUESSED, COST_GIVEN, COST_FROM_CODE };

enum cost_source cost_source(const struct job *job, size_t kernel);

/* Whether the run that was timed followed the core's machine code. */
bool runs_machine_code(const struct job *job, const struct image_core *core);
/* Why the time is a guess, or NULL if it is none. The caller frees it. */
char *time_guess(const struct job *job);
/* Sets the job's `least_cycles`, with one more run, if the machine code makes a range of them. */
void time_shortest_ways(struct job *job);

#endif
