/* A recording, written for other tools. In both formats one cycle is shown as one nanosecond. */
#ifndef AIESIM_SIM_OBSERVE_TRACE_EXPORT_H
#define AIESIM_SIM_OBSERVE_TRACE_EXPORT_H

#include "model/finding.h"
#include "sim/observe/trace/recording.h"

#include <stdio.h>

struct trace {
    const struct recording *recording;
    const struct program *program;
    const struct findings *findings;
    /* Appends one line's text. */
    void (*print_insn)(GString *text, const struct device *device, const struct insn *insn);
};

/* The Trace Event format, which Perfetto reads. The caller checks the stream for errors. */
void trace_write_json(FILE *out, const struct trace *trace);
void trace_write_vcd(FILE *out, const struct trace *trace);

#endif
