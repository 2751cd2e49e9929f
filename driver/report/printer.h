/* The sections of a report: as text for a terminal, in colour or plain, and as JSON. */
#ifndef AIESIM_DRIVER_REPORT_PRINTER_H
#define AIESIM_DRIVER_REPORT_PRINTER_H

#include "driver/report.h"

static const char bold[] = "1", red[] = "1;31", green[] = "1;32", yellow[] = "1;33",
                  magenta[] = "1;35", cyan[] = "1;36", faint[] = "2";

struct report_printer {
    GString *out;
    bool colour;
    const char *command; /* to which a replay's options are added */
    /* The line last looked up: findings mostly go down a file, which is then read once. */
    const char *text, *line_start;
    uint32_t line;
    /* For the sections of a job's report. */
    const struct program *program;
    struct arena *scratch;
};

/* `style` is one of those above, or NULL. The only newline that is kept is one that ends `format`.
 */
void paint(struct report_printer *printer, const char *style, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
/* Every finding, then the assumptions. */
void paint_findings(struct report_printer *printer, const struct findings *findings);

void paint_state(struct report_printer *printer, const struct job *job);
json_t *state_json(const struct job *job);
void paint_profile(struct report_printer *printer, const struct job *job);
json_t *profile_json(const struct job *job);
void paint_dataflow(struct report_printer *printer, const struct job *job);
json_t *dataflow_json(const struct job *job);
/* What a call of each kernel takes. */
void paint_kernels(struct report_printer *printer, const struct job *job);
json_t *kernels_json(const struct job *job);
/* An object with `cores`, and what the time rests on. */
json_t *cores_json(const struct job *job);

#endif
