/* Findings and verdicts, written for people and for programs. */
#ifndef AIESIM_DRIVER_REPORT_H
#define AIESIM_DRIVER_REPORT_H

#include "driver/job.h"

#include <jansson.h>
#include <stdio.h>

/* "aie.mlir:37:5", "insts.bin, byte 64", or "aiesim" for no origin. */
void origin_append(GString *out, const struct origin *origin);
void finding_append(GString *out, const struct finding *finding, bool colour);
/* The whole report of a job: what ran, its findings and assumptions, and the closing line. */
void job_append(GString *out, const struct job *job, bool colour);

/* Names come from the user's files, and must not steer a terminal. */
void append_plain(GString *out, const char *text, size_t length);
/* A space, then the word as a shell needs it written. */
void shell_word_append(GString *out, const char *word);
const char *coverage_name(enum coverage coverage);

/* The first dispatch at nominal timing: on the array, and as the host sees it. */
double job_array_us(const struct job *job);
double job_host_us(const struct job *job);

/* A JSON string, with any bytes that are not UTF-8 replaced; null for NULL. */
json_t *json_text(const char *text);
void json_set_count(json_t *object, const char *key, uint64_t count);
/* Objects with "verdict", "findings" and "assumptions", to which a command may add. */
json_t *findings_json(const struct findings *findings);
json_t *job_json(const struct job *job);

/* Writes one line to standard output, and releases `object`. */
void print_json(json_t *object);
void print_findings(FILE *stream, const struct findings *findings);
bool wants_colour(FILE *stream);

/* Ends a command that only has findings to show: as JSON on standard output, or as text on standard
 * error. Returns the exit status. */
int report_findings(const struct request *request, const struct findings *findings);

#endif
