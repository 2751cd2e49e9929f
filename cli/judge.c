/* aiesim INPUT...: simulate and judge. */
#include "cli/commands.h"
#include "cli/progress.h"
#include "driver/job/expect.h"
#include "driver/job/mend.h"
#include "driver/report.h"
#include "driver/report/sweep.h"

static void judge(struct job *job)
{
    struct progress progress;
    progress_attach(&progress, &job->options);
    job_judge(job, NULL);
    progress_clear(&progress);
}

static void print_report(const struct job *job)
{
    FILE *stream = findings_verdict(&job->findings) == VERDICT_REJECTED ? stderr : stdout;
    g_autoptr(GString) report = g_string_new(NULL);
    job_append(report, job, wants_colour(stream));
    fputs(report->str, stream);
}

static int sweep(const struct request *request, char *const *sweeps, bool csv,
                 struct findings *findings)
{
    enum verdict verdict;
    json_t *table = sweep_run(request, sweeps, findings, &verdict);
    if (!table)
        return report_findings(request, findings);
    if (request->json) {
        print_json(table);
    } else {
        g_autoptr(GString) text = g_string_new(NULL);
        sweep_append(text, table, csv);
        fputs(text->str, stdout);
        json_decref(table);
    }
    return (int)verdict;
}

int judge_command(int argc, char **argv, const char *epilogue)
{
    g_auto(GStrv) sweeps = NULL;
    gboolean csv = FALSE;
    const GOptionEntry options[] = {
        {"sweep", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&sweeps,
         "tabulate time and verdict for each value; may be repeated", "SECTION.KEY=A,B,C"},
        {"csv", 0, 0, G_OPTION_ARG_NONE, &csv, "print a sweep's table as CSV", NULL},
        {0},
    };
    const struct usage usage = {
        .operands = "INPUT...",
        .summary =
            "Simulates the DMA program of an AMD NPU design, and says whether it can hang or\n"
            "corrupt data under any timing. INPUT is a scenario file, a build folder, or any\n"
            "of MLIR, instructions and a configuration (xclbin, PDI, ELF), in any order.",
        .epilogue = epilogue,
        .offers = OPTIONS_DESIGN | OPTIONS_RUN | OPTIONS_REPORT,
        .options = options,
    };
    struct job job;
    struct request request;
    job_init(&job);
    bool parsed = request_parse(&request, &usage, argc, argv, &job.findings);
    if (parsed && csv && !request.answered && (!sweeps || request.json))
        parsed = refuse_input(&job.findings, NULL, "--csv goes with --sweep, and not with --json");
    if (parsed && sweeps && !request.answered) {
        int status = sweep(&request, sweeps, csv, &job.findings);
        job_free(&job);
        return status;
    }
    if (!request.answered) {
        if (parsed && job_open(&job, &request))
            judge(&job);
        else
            try_mends(&job);
        if (request.json)
            print_json(job_json(&job));
        else
            print_report(&job);
    }
    int status = job_status(&job);
    job_free(&job);
    return status;
}
