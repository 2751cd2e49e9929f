/* What --timings measures. */
#ifndef AIESIM_VIZ_TIMINGS_H
#define AIESIM_VIZ_TIMINGS_H

#include "viz/view.h"

/* Call just after the first frame; `started` is a g_get_monotonic_time. Prints one JSON object. */
void timings_print(struct view *view, gint64 started);

#endif
