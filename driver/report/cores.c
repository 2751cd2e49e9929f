/* The parts of a report that are about cores and kernels. */
#include "driver/report/printer.h"

#include "driver/job/stages.h"
#include "model/core_code.h"

#include <inttypes.h>

static json_t *core_json(const struct job *job, const struct image *image,
                         const struct image_core *core)
{
    const struct code_plan *plan = core->machine_code ? core->machine_code->plan : NULL;
    return json_pack("{ss so ss so}", "core", tile_text(job->program.device, core->tile).text,
                     "configuration", json_text(image->name), "runs",
                     runs_machine_code(job, core) ? "machine-code"
                     : core->code                 ? "mlir"
                                                  : "unknown",
                     "stack_bytes",
                     plan ? json_count(plan->stack.end - plan->stack.first) : json_null());
}

json_t *cores_json(const struct job *job)
{
    json_t *cores = json_array();
    VEC_FOR (image, job->program.images)
        VEC_FOR (core, image->cores)
            json_array_append_new(cores, core_json(job, image, core));
    g_autofree char *guess = time_guess(job);
    return json_pack("{so sb so so}", "cores", cores, "time_is_guess", guess != NULL, "why_guess",
                     json_text(guess), "least_cycles",
                     json_count(job->least_cycles ? job->least_cycles : job->result.cycles));
}

static void paint_code_time(struct report_printer *printer, const struct kernel_time *time)
{
    if (time->is_unbounded)
        paint(printer, NULL, "a guess: a loop's count depends on data");
    else if (time->least != time->most)
        paint(printer, NULL, "at most; %" PRIu64 " with the quickest data",
              (time->least + time->stalls) / time->calls);
    else
        paint(printer, NULL, "from its code");
    if (time->stalls >= time->calls)
        paint(printer, NULL, "; %" PRIu64 " are memory stalls", time->stalls / time->calls);
}

void paint_kernels(struct report_printer *printer, const struct job *job)
{
    if (job->program.kernels.count)
        paint(printer, NULL, "cycles a call:\n");
    for (size_t kernel = 0; kernel < job->program.kernels.count; kernel++) {
        enum cost_source source = cost_source(job, kernel);
        paint(printer, NULL, "  %10" PRIu64 "  %s (",
              kernel_cost(&job->program, &job->options, kernel),
              job->program.kernels.items[kernel]);
        if (source == COST_FROM_CODE)
            paint_code_time(printer, &job->program.kernel_times[kernel]);
        else
            paint(printer, NULL,
                  source == COST_GIVEN
                      ? "given"
                      : "the default; give the build's xclbin, or a cost under [kernels]");
        paint(printer, NULL, ")\n");
    }
}

json_t *kernels_json(const struct job *job)
{
    static const char *const sources[] = {"default", "given", "machine-code"};
    json_t *list = json_array();
    for (size_t kernel = 0; kernel < job->program.kernels.count; kernel++) {
        enum cost_source source = cost_source(job, kernel);
        json_t *item =
            json_pack("{so so ss}", "name", json_text(job->program.kernels.items[kernel]), "cycles",
                      json_count(kernel_cost(&job->program, &job->options, kernel)), "source",
                      sources[source]);
        if (source == COST_FROM_CODE) {
            const struct kernel_time *time = &job->program.kernel_times[kernel];
            json_object_set_new(item, "least_cycles",
                                json_count((time->least + time->stalls) / time->calls));
            json_object_set_new(item, "stall_cycles", json_count(time->stalls / time->calls));
        }
        json_array_append_new(list, item);
    }
    return list;
}
