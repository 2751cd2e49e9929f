/* A run that is also written to a trace file. */
#include "driver/job/stages.h"

#include "driver/output.h"
#include "load/listing.h"
#include "load/scenario/values.h"
#include "sim/observe/trace/export.h"

#include <inttypes.h>

/* A 4096 GEMM, the largest design in common use, needs 128; the file then stays under 1 GiB. */
enum { RECORDING_MIB = 160 };

bool check_trace_path(const struct text_setting *path, struct findings *findings)
{
    return !path->text || has_extension(path->text, ".json") || has_extension(path->text, ".vcd") ||
           refuse_input(findings, path->origin,
                        "a trace is FILE.json for Perfetto or FILE.vcd for waveforms, not '%s'",
                        path->text);
}

static void notify_both(void *context, const struct event *event)
{
    const struct observer *pair = context;
    for (int i = 0; i < 2; i++)
        if (pair[i].wants & EVENT_BIT(event->kind))
            pair[i].notify(pair[i].context, event);
}

static void write_json(FILE *out, const void *trace)
{
    trace_write_json(out, trace);
}

static void write_vcd(FILE *out, const void *trace)
{
    trace_write_vcd(out, trace);
}

struct sim_result simulate_traced(struct job *job, const struct observer *observer)
{
    struct recording *recording = recording_create(job->program.device);
    recording->byte_limit = (size_t)RECORDING_MIB << 20;
    struct observer pair[2] = {recording_observer(recording)};
    if (observer)
        pair[1] = *observer;
    struct observer both = {pair[0].wants | pair[1].wants, notify_both, pair};
    struct sim_result result = simulate(&job->program, &job->options, &both, &job->findings);

    job_report_stage(job, "writing the trace");
    const struct text_setting *path = &job->settings.trace;
    struct trace trace = {recording, &job->program, &job->findings, listing_print};
    if (!is_cancelled(&job->options))
        write_output_with(path->text, has_extension(path->text, ".vcd") ? write_vcd : write_json,
                          &trace, path->origin, &job->findings);
    if (recording->cut_short)
        findings_add(&job->findings, FINDING_LIMIT, SEVERITY_WARNING, path->origin,
                     "%s ends at cycle %" PRIu64 " of %" PRIu64
                     ": a trace is limited to %d MiB of events",
                     path->text, recording->end, result.cycles, RECORDING_MIB);
    recording_free(recording);
    return result;
}
