/* aiesim INPUT...: simulate and judge. */
#include "cli/commands.h"
#include "cli/progress.h"
#include "driver/expect.h"
#include "driver/report.h"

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

int judge_command(int argc, char **argv, const char *epilogue)
{
    const struct usage usage = {
        .operands = "INPUT...",
        .summary =
            "Simulates the DMA program of an AMD NPU design, and says whether it can hang or\n"
            "corrupt data under any timing. INPUT is a scenario file, a build folder, or any\n"
            "of MLIR, instructions and a configuration (xclbin, PDI, ELF), in any order.",
        .epilogue = epilogue,
        .offers = OPTIONS_DESIGN | OPTIONS_RUN | OPTIONS_REPORT,
    };
    struct job job;
    struct request request;
    job_init(&job);
    bool parsed = request_parse(&request, &usage, argc, argv, &job.findings);
    if (!request.answered) {
        if (parsed && job_open(&job, &request))
            judge(&job);
        if (request.json)
            print_json(job_json(&job));
        else
            print_report(&job);
    }
    int status = job_status(&job);
    job_free(&job);
    return status;
}
