/* aiesim compile: a runtime sequence to the instructions that the firmware runs. */
#include "cli/commands.h"
#include "driver/job/polls.h"
#include "driver/output.h"
#include "driver/report.h"
#include "driver/report/progress.h"
#include "model/stream.h"

#include <string.h>

struct compile_output {
    char *path, *packets;
    gboolean unbiased;
    size_t bytes;
    bool written;
};

/* Instructions that send control packets are of no use without them. */
static bool write_packets(struct job *job, const struct compile_output *target)
{
    VEC_FOR (buffer, job->program.args)
        if (buffer->contents && target->packets)
            return write_output(target->packets, buffer->contents, buffer->bytes, NULL,
                                &job->findings);
        else if (buffer->contents && target->path)
            return refuse_input(&job->findings, buffer->origin,
                                "this sequence sends control packets from a further host buffer; "
                                "say with --packets where to write its contents");
    return true;
}

static void compile(struct job *job, struct request *request, struct compile_output *target)
{
    request->output = target->path;
    if (request->json && is_standard_output(target->path)) {
        refuse_input(&job->findings, NULL, "--json and -o - cannot share standard output");
        return;
    }
    if (!job_open(job, request))
        return;
    if (!job->compiled_here && !job->settings.steps.count) {
        refuse_input(&job->findings, NULL,
                     "these inputs are compiled already; give MLIR alone, or a [sequence]");
        return;
    }
    if (findings_verdict(&job->findings) != VERDICT_OK || !check_compiled_polls(job) ||
        !write_packets(job, target))
        return;
    struct word_span stream =
        stream_encode(&job->arena, job->program.device, &job->program.sequence,
                      (struct stream_format){.unbiased = target->unbiased});
    target->bytes = stream.count * sizeof *stream.words;
    if (target->path)
        target->written =
            write_output(target->path, stream.words, target->bytes, NULL, &job->findings);
}

static void print_outcome_json(const struct job *job, const struct compile_output *target)
{
    json_t *object = findings_json(&job->findings);
    json_object_set_new(object, "output", json_text(target->written ? target->path : NULL));
    if (target->bytes)
        json_object_update_new(object,
                               json_pack("{sI sI sI sI}", "bytes", (json_int_t)target->bytes,
                                         "instructions", (json_int_t)job->program.sequence.count,
                                         "polls", (json_int_t)count_inserted_polls(&job->program),
                                         "polls_dropped", (json_int_t)job->polls_dropped));
    print_json(object);
}

int compile_command(int argc, char **argv)
{
    struct compile_output target = {0};
    const GOptionEntry options[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, (void *)&target.path,
         "where to write the instructions, or - for standard output; without it, the design is "
         "only checked",
         "FILE"},
        {"packets", 0, 0, G_OPTION_ARG_FILENAME, (void *)&target.packets,
         "where to write the control packets, which the host passes as one more argument", "FILE"},
        {"full-elf", 0, 0, G_OPTION_ARG_NONE, &target.unbiased,
         "encode address patches as a full ELF wants them", NULL},
        {0},
    };
    const struct usage usage = {
        .command = "compile",
        .operands = "DESIGN.mlir -o insts.bin",
        .summary = "Compiles the design's runtime sequence to instructions, as mlir-aie does.",
        .offers = OPTIONS_DESIGN | OPTIONS_RUN,
        .options = options,
    };
    struct job job;
    struct request request;
    job_init(&job);
    job.settings.compile.allocator = ALLOCATOR_SAFE;
    job.settings.compile.for_output = true;
    if (request_parse(&request, &usage, argc, argv, &job.findings) && !request.answered) {
        struct progress_line *progress = progress_begin();
        job.settings.run.progress = progress_report;
        job.settings.run.progress_context = progress;
        compile(&job, &request, &target);
        progress_end(progress);
    }
    if (!request.answered && request.json)
        print_outcome_json(&job, &target);
    else
        print_findings(stderr, &job.findings);
    if (target.bytes && !target.path && !request.json)
        printf("%zu instructions, %zu bytes; -o FILE writes them\n", job.program.sequence.count,
               target.bytes);
    int status = (int)findings_verdict(&job.findings);
    g_free(target.path);
    g_free(target.packets);
    job_free(&job);
    return status;
}
