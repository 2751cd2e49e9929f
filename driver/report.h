/* Findings and verdicts, written for people and for programs. */
#ifndef AIESIM_DRIVER_REPORT_H
#define AIESIM_DRIVER_REPORT_H

#include "driver/job.h"
#include "driver/text.h"

#include <stdio.h>

/* The whole report of a job: what ran, its findings and assumptions, and the closing line. */
void job_append(GString *out, const struct job *job, bool colour);
void print_findings(FILE *stream, const struct findings *findings);
bool wants_colour(FILE *stream);
/* The line that the user wrote: the Python behind an op if that is known, else the op's own. The
 * former is in `script`, which gets a path and no text. The caller frees `*path`. */
struct origin written_place(const struct origin *origin, struct source_file *script, char **path);

/* "bound by kernel matmul", or why there is no answer. Free it with g_free. */
char *profile_verdict(const struct job *job);
/* "read twice", "read once, written once", "never touched". */
const char *part_uses_text(struct arena *arena, const struct argument_part *part);
/* "@in to core 0,2 S2MM 0" */
const char *fifo_title(struct arena *arena, const struct device *device,
                       const struct fifo_account *fifo);
/* A sweep's JSON as a table. */
void sweep_append(GString *out, json_t *sweep, bool csv);

/* Objects with "verdict", "findings" and "assumptions", to which a command may add. */
json_t *findings_json(const struct findings *findings);
json_t *job_json(const struct job *job);

/* Ends a command that only has findings to show: as JSON on standard output, or as text on standard
 * error. Returns the exit status. */
int report_findings(const struct request *request, const struct findings *findings);
/* The same for one error, as JSON if the words ask for that. */
int refuse_usage(char **argv, const char *message);

/* From now on, running out of memory ends the process with a report and the status `undecided`. */
void report_lack_of_memory(char **argv);

#endif
