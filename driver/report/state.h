/* --state: status words and lock values, to compare with a chip's. */
#ifndef AIESIM_DRIVER_REPORT_STATE_H
#define AIESIM_DRIVER_REPORT_STATE_H

#include "driver/report/printer.h"

void paint_state(struct report_printer *printer, const struct job *job);
json_t *state_json(const struct job *job);

#endif
