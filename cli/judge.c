/* aiesim INPUT...: simulate and judge. */
#include "cli/commands.h"
#include "cli/progress.h"
#include "driver/report.h"
#include "driver/report/sweep.h"
#include "lib/job.h"

static int judge(struct aiesim_job *job)
{
    struct progress progress;
    progress_attach(&progress, job);
    int status = aiesim_judge(job);
    progress_clear(&progress);
    FILE *stream = aiesim_verdict(job) == AIESIM_REJECTED ? stderr : stdout;
    if (job->request.json)
        puts(aiesim_json(job));
    else
        fputs(aiesim_text(job, wants_colour(stream)), stream);
    return status;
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
        parsed = refuse_input(findings, NULL, "--csv goes with --sweep, and not with --json");
    int status = request->answered  ? VERDICT_OK
                 : parsed && sweeps ? sweep(request, sweeps, csv, findings)
                                    : judge(job);
    aiesim_free(job);
    return status;
}
