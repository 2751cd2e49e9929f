/* A line on a terminal that says how far long work has come. */
#ifndef AIESIM_DRIVER_REPORT_PROGRESS_H
#define AIESIM_DRIVER_REPORT_PROGRESS_H

struct progress_line;

/* The line appears after a second, also while nothing is reported. It never does unless standard
 * error is a terminal. */
struct progress_line *progress_begin(void);
/* Takes the line as its context, on any thread. `stage` must last. */
void progress_report(void *context, const char *stage, double done);
void progress_end(struct progress_line *line);

#endif
