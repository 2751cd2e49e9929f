/* What --timings measures. */
#ifndef AIESIM_VIZ_TIMINGS_H
#define AIESIM_VIZ_TIMINGS_H

#include "viz/view.h"

/* The two times are from the start of the program. Prints one JSON object. */
void timings_print(struct view *view, gint64 first_frame_us, gint64 whole_run_us);

#endif
