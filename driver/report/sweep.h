/* What if: the same request, run for each value of one or more settings. */
#ifndef AIESIM_DRIVER_REPORT_SWEEP_H
#define AIESIM_DRIVER_REPORT_SWEEP_H

#include "driver/request.h"

#include <jansson.h>

/* Each of `sweeps`, which ends with NULL, is SECTION.KEY=A,B,C; every combination is run. Gives an
 * object with a report for each run in "sweep", and the first verdict that is not ok. NULL if the
 * sweep is refused; the findings say why. */
json_t *sweep_run(const struct request *request, char *const *sweeps, struct findings *findings,
                  enum verdict *verdict);
void sweep_append(GString *out, json_t *sweep, bool csv);

#endif
