/* Text for a terminal, in colour or plain. */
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
};

/* `style` is one of those above, or NULL. */
void paint(struct report_printer *printer, const char *style, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
void paint_line_end(struct report_printer *printer);
/* Every finding, then the assumptions. */
void paint_findings(struct report_printer *printer, const struct findings *findings);

#endif
