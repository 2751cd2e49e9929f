/* A sweep's JSON as a table. */
#ifndef AIESIM_DRIVER_REPORT_SWEEP_H
#define AIESIM_DRIVER_REPORT_SWEEP_H

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

void sweep_append(GString *out, json_t *sweep, bool csv);

#endif
