/* A job's report for people: what ran, its findings, and the closing line. */
#include "driver/report/printer.h"

#include "driver/job/stages.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_LISTED = 16 }; /* dispatches, so that the findings stay on the screen */

static void print_inputs(struct report_printer *printer, const struct job *job)
{
    const struct inputs *inputs = &job->inputs;
    if (inputs->choice)
        paint(printer, faint, "%s\n", inputs->choice);
    g_autoptr(GString) files = g_string_new(NULL);
    if (job->settings.steps.count)
        g_string_append_printf(files, ", the steps of %s", inputs->scenario->source.path);
    if (inputs->mlir)
        g_string_append_printf(files, ", %s", inputs->mlir->source.path);
    VEC_FOR (binary, inputs->binaries)
        g_string_append_printf(files, ", %s", binary->file->source.path);
    paint(printer, faint, "ran %s on %s%s", files->str + strlen(", "), job->program.device->name,
          job->compiled_here ? "; the sequence was compiled here" : "");
    int cores = __builtin_popcountll(job->result.machine_code_cores);
    if (cores)
        paint(printer, faint, "; with the machine code of %d core%s", cores,
              plural((uint64_t)cores));
    paint(printer, NULL, "\n");
}

static void print_counts(struct report_printer *printer, const struct findings *findings)
{
    static const char *const nouns[] = {"error", "open question", "warning", "allowed finding"};
    unsigned counts[G_N_ELEMENTS(nouns)] = {0};
    VEC_FOR (item, findings->list)
        if ((*item)->severity != SEVERITY_NOTE && !finding_is_folded(*item))
            counts[(*item)->allowed ? G_N_ELEMENTS(nouns) - 1 : (*item)->severity]++;
    const char *separator = "";
    for (size_t i = 0; i < G_N_ELEMENTS(nouns); i++)
        if (counts[i]) {
            paint(printer, NULL, "%s%u %s%s", separator, counts[i], nouns[i], plural(counts[i]));
            separator = ", ";
        }
    paint(printer, NULL, "%s", *separator ? "; " : "");
}

static void print_time(struct report_printer *printer, double us, const char *where)
{
    static const char *const units[] = {"us", "ms", "s"};
    size_t unit = 0;
    for (; us >= 1000 && unit + 1 < G_N_ELEMENTS(units); unit++)
        us /= 1000;
    paint(printer, NULL, "%.*f %s %s", us < 10 ? 2 : us < 100 ? 1 : 0, us, units[unit], where);
}

static void print_list(struct report_printer *printer, const struct job *job)
{
    for (size_t i = 0; i < job->program.dispatches.count; i++) {
        const struct dispatch *dispatch = &job->program.dispatches.items[i];
        if (i == MOST_LISTED) {
            paint(printer, faint, "  and %zu more, which --json lists\n",
                  job->program.dispatches.count - i);
            return;
        }
        paint(printer, faint, "  dispatch %zu: %s", i + 1, dispatch->name);
        if (dispatch->end_arg > dispatch->first_arg)
            paint(printer, faint, " with arg%zu", dispatch->first_arg);
        if (dispatch->end_arg > dispatch->first_arg + 1)
            paint(printer, faint, " to arg%zu", dispatch->end_arg - 1);
        if (job->result.dispatch_cycles[i])
            paint(printer, faint, "; %" PRIu64 " cycles", job->result.dispatch_cycles[i]);
        paint(printer, NULL, "\n");
    }
}

static void print_dispatches(struct report_printer *printer, const struct job *job)
{
    const struct sim_result *result = &job->result;
    if (result->coverage == COVERAGE_PARTIAL)
        return;
    if (result->dispatches == ANY_DISPATCHES)
        paint(printer, NULL, "; any number of dispatches work");
    else if (result->dispatches > 1 && result->dispatches == job->program.dispatches.count &&
             job->options.dispatches <= 1)
        paint(printer, NULL, "; each of the %u dispatches works", result->dispatches);
    else if (result->dispatches > 1)
        paint(printer, NULL, "; the first %u dispatches work", result->dispatches);
}

static void print_verdict(struct report_printer *printer, const struct job *job)
{
    static const char *const styles[] = {green, red, red, yellow, red};
    static const char *const coverages[] = {
        [COVERAGE_NOMINAL] = "nominal timing only",
        [COVERAGE_SAMPLED] = "timings sampled",
        [COVERAGE_PROVED] = "every timing examined (proved)",
        [COVERAGE_PARTIAL] =
            "the sequence is checked, but a hang in the unknown cores is not ruled out (partial)",
    };
    const struct sim_result *result = &job->result;
    enum verdict verdict = findings_verdict(&job->findings);
    paint(printer, styles[verdict], "%s: ", verdict_name(verdict));
    print_counts(printer, &job->findings);
    paint(printer, NULL, "%s", coverages[result->coverage]);
    if (result->coverage != COVERAGE_NOMINAL && result->why_sampled)
        paint(printer, NULL,
              result->coverage == COVERAGE_PARTIAL ? "; timings sampled (%s)" : " (%s)",
              result->why_sampled);
    print_dispatches(printer, job);
    paint(printer, NULL, "; %" PRIu64 " cycles, ", result->cycles);
    print_time(printer, job_array_us(job), "on the array, ");
    print_time(printer, job_host_us(job), "with the host");
    g_autofree char *guess = time_guess(job);
    if (guess)
        paint(printer, NULL, " (a guess: %s)", guess);
    else if (job->least_cycles)
        paint(printer, NULL, " (at most; %" PRIu64 " cycles with the quickest data)",
              job->least_cycles);
    paint(printer, NULL, "\n");
}

void job_append(GString *out, const struct job *job, bool colour)
{
    struct arena scratch = {0};
    struct report_printer printer = {out, colour, job->command, .program = &job->program, &scratch};
    if (job->judged)
        print_inputs(&printer, job);
    if (job->result.dispatch_cycles)
        print_list(&printer, job);
    paint_findings(&printer, &job->findings);
    if (job->judged && findings_verdict(&job->findings) != VERDICT_REJECTED) {
        if (job->options.keeps_state)
            paint_state(&printer, job);
        if (job->settings.profile)
            paint_profile(&printer, job);
        if (wants_dataflow(&job->options))
            paint_dataflow(&printer, job);
        print_verdict(&printer, job);
    }
    arena_free(&scratch);
    if (!job_is_test(job))
        return;
    g_autofree char *unmet = unmet_expectation(job);
    paint(&printer, unmet ? red : green, "[expect] %s", unmet ? "fails: " : "holds");
    paint(&printer, NULL, "%s\n", unmet ? unmet : "");
}
