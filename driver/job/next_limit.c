/* What would bound a design if its present bound were lifted, found by a rerun. */
#include "driver/job/stages.h"

#include "sim/chip/core/core.h"

enum { AMPLE_BYTES = 4096 }; /* a cycle: more than every shim channel together can ask for */

static const char *lift_kernel(struct job *job, size_t kernel, struct sim_options *options)
{
    const struct program *program = &job->program;
    if (kernel == NO_KERNEL) {
        options->timing.core_op = 0;
        return job->result.machine_code_cores ? NULL : "if the cores' own code took no time";
    }
    uint64_t *cycles = ARENA_ARRAY(&job->arena, uint64_t, program->kernels.count);
    for (size_t i = 0; i < program->kernels.count; i++)
        cycles[i] = i == kernel ? 1 : kernel_cost(program, options, i);
    options->kernel_cycles = cycles;
    return arena_printf(&job->arena, "if kernel %s took no time", program->kernels.items[kernel]);
}

/* Says what it has changed; NULL if nothing. */
static const char *lift(struct job *job, const struct path_line *bound, struct sim_options *options)
{
    struct timing *timing = &options->timing;
    switch (bound->cause) {
    case CAUSE_KERNEL:
        return lift_kernel(job, bound->detail, options);
    case CAUSE_HOST_SHARED:
        timing->host_read_bytes = timing->host_write_bytes = timing->host_total_bytes = AMPLE_BYTES;
        timing->host_run_ns = timing->host_page_ns = timing->aliased_rows_bytes = 0;
        return "if host memory kept up with every channel";
    case CAUSE_HOST_ROWS:
        timing->host_run_ns = timing->host_page_ns = timing->aliased_rows_bytes = 0;
        return "with long rows";
    case CAUSE_HOST_LATENCY:
        timing->read_latency = timing->first_read = timing->write_latency = timing->first_write = 0;
        return "if tasks had no latency";
    case CAUSE_HOST_STREAM:
    case CAUSE_STREAM:
        timing->stream_bytes *= 2;
        return "with twice the rate of each stream";
    case CAUSE_INSTRUCTIONS:
        timing->write = timing->push = timing->block_write = timing->mask_write = timing->patch =
            timing->sync = timing->poll = timing->pdi_load = 1;
        timing->block_write_word = timing->token_interrupt = 0;
        return "if instructions took no time";
    case CAUSE_WAKING:
        timing->sync_wake = timing->first_sync_wake = timing->token_interrupt = 0;
        return "if the controller woke at once";
    default:
        return NULL;
    }
}

void find_next_limit(struct job *job)
{
    struct sim_options options = job->options;
    struct next_limit *next = ARENA_NEW(&job->arena, struct next_limit);
    if (!job->profile.culprit || !(next->change = lift(job, job->profile.culprit, &options)))
        return;
    options.nominal = options.terse = true;
    options.with_data |= job->result.needed_data;
    options.dispatches = 1;
    struct findings findings = {.arena = &job->arena};
    struct observer profiler =
        profile_observer(&job->arena, &next->profile, &job->program, &options.timing);
    next->cycles = *simulate(&job->program, &options, &profiler, &findings).dispatch_cycles;
    apply_allowances(job, &findings);
    if (next->profile.culprit && findings_verdict(&findings) != VERDICT_FAULT)
        job->next_limit = next;
}
