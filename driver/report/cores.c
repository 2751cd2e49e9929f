#include "driver/report/cores.h"

#include "driver/job/core_times.h"
#include "driver/text.h"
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

static void append_code_time(GString *out, const struct kernel_time *time)
{
    if (time->is_unbounded)
        g_string_append(out, "a guess: a loop's count depends on data");
    else if (time->least != time->most)
        g_string_append_printf(out, "at most; %" PRIu64 " with the quickest data",
                               (time->least + time->stalls) / time->calls);
    else
        g_string_append(out, "from its code");
    if (time->stalls >= time->calls)
        g_string_append_printf(out, "; %" PRIu64 " are memory stalls", time->stalls / time->calls);
}

void kernels_append(GString *out, const struct job *job)
{
    g_string_append(out, job->program.kernels.count ? "cycles a call:\n" : "");
    for (size_t kernel = 0; kernel < job->program.kernels.count; kernel++) {
        enum cost_source source = cost_source(job, kernel);
        g_string_append_printf(out, "  %10" PRIu64 "  %s (",
                               kernel_cost(&job->program, &job->options, kernel),
                               job->program.kernels.items[kernel]);
        if (source == COST_FROM_CODE)
            append_code_time(out, &job->program.kernel_times[kernel]);
        else
            g_string_append(
                out, source == COST_GIVEN
                         ? "given"
                         : "the default; give the build's xclbin, or a cost under [kernels]");
        g_string_append(out, ")\n");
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
