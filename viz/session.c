/* Runs the job with a recording attached, and again for each witness that is asked for. */
#include "viz/session.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static void run_finish(struct recorded_run *run)
{
    const struct recording *recording = run->recording;
    run->start = recording->dispatches.count ? recording->dispatches.items[0].begun : 0;
}

struct session *session_open(const struct request *request)
{
    struct session *session = g_new0(struct session, 1);
    job_init(&session->job);
    session->verdict = VERDICT_REJECTED;
    if (job_open(&session->job, request)) {
        session->nominal.recording = recording_create(session->job.program.device);
        struct observer observer = recording_observer(session->nominal.recording);
        session->verdict = job_judge(&session->job, &observer);
        run_finish(&session->nominal);
    }
    return session;
}

void session_free(struct session *session)
{
    if (!session)
        return;
    recording_free(session->nominal.recording);
    recording_free(session->witness.recording);
    job_free(&session->job);
    g_free(session);
}

bool finding_has_witness(const struct finding *finding)
{
    return finding && !finding->nominal && finding->replay.count;
}

struct recorded_run *session_witness(struct session *session, const struct finding *finding)
{
    struct recorded_run *run = &session->witness;
    if (run->witnessed == finding)
        return run;
    recording_free(run->recording);
    memset(run, 0, sizeof *run);
    run->recording = recording_create(session->job.program.device);
    run->witnessed = finding;

    struct arena *arena = &run->recording->arena;
    VEC(const char *) settings = {0};
    VEC_FOR (setting, finding->replay)
        *VEC_ADD(arena, settings) = *setting;
    *VEC_ADD(arena, settings) = "run.nominal=true";
    struct observer observer = recording_observer(run->recording);
    job_rerun(&session->job, settings.items, settings.count, &observer,
              &(struct findings){.arena = arena});
    run_finish(run);
    return run;
}

bool run_shows(const struct recorded_run *run, const struct finding *finding)
{
    return finding && (run->witnessed ? finding == run->witnessed : finding->nominal);
}

uint64_t run_cycle_of(const struct recorded_run *run, const struct finding *finding)
{
    return MIN(finding->cycle, run->recording->end);
}

const struct summary *run_summary(struct recorded_run *run, actor_id actor)
{
    if (!run->summaries[actor].history)
        run->summaries[actor] =
            summary_create(&run->recording->arena, run->recording->actors[actor]);
    return &run->summaries[actor];
}

static int longest_first(const void *a, const void *b, void *context)
{
    const uint64_t *cycles = context;
    uint64_t left = cycles[*(const actor_id *)a], right = cycles[*(const actor_id *)b];
    return (left < right) - (left > right);
}

const struct critical_path *session_path(struct session *session)
{
    if (session->path)
        return session->path;
    struct job *job = &session->job;
    struct critical_path *path = session->path = ARENA_NEW(&job->arena, struct critical_path);
    struct observer observer =
        profile_observer(&job->arena, &path->profile, &job->program, &job->options.timing);
    job_rerun(job, (const char *[]){"run.nominal=true"}, 1, &observer,
              &(struct findings){.arena = &job->arena});
    uint64_t cycles[ACTOR_LIMIT] = {0};
    VEC_FOR (stretch, path->profile.path) {
        if (!SERIES_COUNT(path->of[stretch->actor]))
            *VEC_ADD(&job->arena, path->actors) = stretch->actor;
        *SERIES_ADD(&job->arena, path->of[stretch->actor]) = *stretch;
        cycles[stretch->actor] += stretch->to - stretch->from;
    }
    if (path->actors.count)
        qsort_r(path->actors.items, path->actors.count, sizeof(actor_id), longest_first, cycles);
    return path;
}

const struct source_lines *session_lines(struct session *session, const struct source_file *file)
{
    struct source_lines *lines = &session->lines;
    if (lines->file == file)
        return lines;
    lines->file = file;
    lines->starts.count = 0;
    for (const char *at = file->text; *at; at += *at == '\n') {
        *VEC_ADD(&session->job.arena, lines->starts) = at;
        at = strchrnul(at, '\n');
    }
    return lines;
}

/* A folder does not count: an output written into it would start one reload after another. */
static uint64_t stamp_file(uint64_t stamp, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return stamp * 31;
    return stamp * 31 + (uint64_t)status.st_mtim.tv_sec * 1000000000 +
           (uint64_t)status.st_mtim.tv_nsec + (uint64_t)status.st_size;
}

uint64_t session_stamp(const struct session *session, const struct request *request)
{
    uint64_t stamp = request->script.count ? stamp_file(0, *request->script.items) : 0;
    VEC_FOR (input, request->inputs)
        stamp = stamp_file(stamp, *input);
    VEC_FOR (file, session->job.files)
        stamp = stamp_file(stamp, file->source->path);
    return stamp;
}
