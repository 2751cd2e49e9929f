/* aiesim INPUT...: simulate and judge. */
#include "cli/commands.h"
#include "driver/report.h"
#include "driver/report/progress.h"
#include "lib/job.h"

static int judge(struct aiesim_job *job)
{
    struct progress_line *progress = progress_begin();
    aiesim_on_progress(job, progress_report, progress);
    int status = aiesim_judge(job);
    progress_end(progress);
    FILE *stream = aiesim_verdict(job) == AIESIM_REJECTED && !job->table ? stderr : stdout;
    if (job->request.json)
        puts(aiesim_json(job));
    else
        fputs(aiesim_text(job, wants_colour(stream)), stream);
    return status;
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
            "of MLIR, instructions and a configuration (xclbin, PDI, ELF), in any order.\n"
            "An IRON script, as in 'aiesim design.py -- ARGS', is run by $AIESIM_PYTHON or\n"
            "python3, and each design that it makes is judged.",
        .epilogue = epilogue,
        .offers = OPTIONS_DESIGN | OPTIONS_RUN | OPTIONS_REPORT,
        .options = options,
    };
    struct aiesim_job *job = aiesim_new();
    struct request *request = &job->request;
    struct findings *findings = &job->first.findings;
    bool parsed = request_parse(request, &usage, argc, argv, findings);
    if (parsed && csv && !request->answered && (!sweeps || request->json))
        refuse_input(findings, NULL, "--csv goes with --sweep, and not with --json");
    if (sweeps)
        aiesim_set_list(job, "sweep", (const char *const *)sweeps);
    job->wants_csv = csv;
    int status = request->answered ? VERDICT_OK : judge(job);
    aiesim_free(job);
    return status;
}
