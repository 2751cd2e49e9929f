/* A job's account of where its data goes, for people and for programs. */
#ifndef AIESIM_DRIVER_REPORT_DATAFLOW_H
#define AIESIM_DRIVER_REPORT_DATAFLOW_H

#include "driver/job.h"

#include <jansson.h>

void dataflow_append(GString *out, const struct job *job);
json_t *dataflow_json(const struct job *job);

/* "read twice", "read once, written once", "never touched". */
const char *part_uses_text(struct arena *arena, const struct argument_part *part);
/* "@in to core 0,2 S2MM 0" */
const char *fifo_title(struct arena *arena, const struct device *device,
                       const struct fifo_account *fifo);

#endif
