/* Ties settings to a program: names are checked against it, and defaults come from its device. */
#ifndef AIESIM_DRIVER_JOB_BIND_H
#define AIESIM_DRIVER_JOB_BIND_H

#include "driver/job.h"

/* Buffer sizes and far ends go into the program, and the rest into the options. */
bool bind_settings(const struct settings *settings, struct program *program,
                   struct sim_options *options, struct findings *findings);

/* Writes the buffers that a save key names. */
bool save_buffers(const struct settings *settings, const struct program *program,
                  const struct sim_result *result, struct findings *findings);

#endif
