#include "tests/sim/trace/recorded.h"

#include "tests/support/test.h"

struct recorded *recorded_open(const char *path, size_t byte_limit)
{
    struct recorded *recorded = g_new0(struct recorded, 1);
    job_init(&recorded->job);
    struct request request = {.inputs = {&path, 1, 1}};
    if (!job_open(&recorded->job, &request))
        fail_msg("%s: %s", path, recorded->job.findings.list.items[0]->message);
    recorded->recording = recording_create(recorded->job.program.device);
    if (byte_limit)
        recorded->recording->byte_limit = byte_limit;
    struct observer observer = recording_observer(recorded->recording);
    job_judge(&recorded->job);
    job_rerun(&recorded->job, (const char *[]){"run.nominal=true"}, 1, &observer,
              &(struct findings){.arena = &recorded->job.arena});
    return recorded;
}

void recorded_free(struct recorded *recorded)
{
    recording_free(recorded->recording);
    job_free(&recorded->job);
    g_free(recorded);
}
