/* Judges the job, and runs it with a recording attached; and again for each witness that is asked
 * for. */
#include "viz/session.h"

#include "driver/report.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static void run_take(struct recorded_run *run, struct recording *recording)
{
    recording_free(run->recording);
    memset(run, 0, sizeof *run);
    run->recording = recording;
    run->start = recording->dispatches.count ? recording->dispatches.items[0].begun : 0;
}

static struct recording *record(const struct job *job, const char *const *settings, size_t count)
{
    struct recording *recording = recording_create(job->program.device);
    struct observer observer = recording_observer(recording);
    struct arena *arena = &recording->arena;
    VEC(const char *) all = {0};
    for (size_t i = 0; i < count; i++)
        *VEC_ADD(arena, all) = settings[i];
    *VEC_ADD(arena, all) = "run.nominal=true";
    *VEC_ADD(arena, all) = "run.terse=true";
    job_rerun(job, all.items, all.count, &observer, &(struct findings){.arena = arena});
    return recording;
}

struct session *session_new(const struct request *request)
{
    struct session *session = g_new0(struct session, 1);
    session->whole = aiesim_new();
    session->whole->request = *request;
    return session;
}

bool session_judge(struct session *session)
{
    aiesim_judge(session->whole);
    session->job = &session->whole->first;
    VEC_FOR (job, session->whole->jobs)
        if (session->verdict == VERDICT_OK && findings_verdict(&(*job)->findings) != VERDICT_OK) {
            session->job = *job;
            session->verdict = findings_verdict(&(*job)->findings);
        }
    return session->verdict != VERDICT_REJECTED && session->job->judged;
}

struct recording *session_record(const struct session *session, uint64_t steps)
{
    g_autofree char *limit = g_strdup_printf("run.max_steps=%" G_GUINT64_FORMAT, steps);
    return record(session->job, (const char *[]){limit}, steps > 0);
}

void session_show(struct session *session, struct recording *recording, bool is_opening)
{
    run_take(&session->nominal, recording);
    session->nominal.is_opening = is_opening;
}

void session_free(struct session *session)
{
    if (!session)
        return;
    recording_free(session->nominal.recording);
    recording_free(session->witness.recording);
    aiesim_free(session->whole);
    g_free(session);
}

bool finding_has_witness(const struct finding *finding)
{
    return finding && !finding->nominal && finding->replay.count;
}

struct recorded_run *session_witness(struct session *session, const struct finding *finding)
{
    struct recorded_run *run = &session->witness;
    if (run->witnessed != finding)
        run_take(run, record(session->job, finding->replay.items, finding->replay.count));
    run->witnessed = finding;
    return run;
}

bool run_shows(const struct recorded_run *run, const struct finding *finding)
{
    return finding && !run->is_opening &&
           (run->witnessed ? finding == run->witnessed : finding->nominal);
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
    struct job *job = session->job;
    struct critical_path *path = session->path = ARENA_NEW(&job->arena, struct critical_path);
    struct observer observer =
        profile_observer(&job->arena, &path->profile, &job->program, &job->options.timing);
    if (job->settings.profile)
        path->profile = job->profile;
    else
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

static const struct source_file *script_of(struct session *session, const struct origin *origin)
{
    struct arena *arena = &session->job->arena;
    VEC_FOR (known, session->scripts)
        if ((*known)->named == origin->user->file)
            return &(*known)->found;
    struct script_file *script = ARENA_NEW(arena, struct script_file);
    *VEC_ADD(arena, session->scripts) = script;
    script->named = origin->user->file;
    g_autofree char *path = NULL, *text = NULL;
    struct source_file file = {0};
    if (written_place(origin, &file, &path).file == &file &&
        g_file_test(file.path, G_FILE_TEST_IS_REGULAR) &&
        g_file_get_contents(file.path, &text, NULL, NULL))
        script->found =
            (struct source_file){arena_strdup(arena, file.path), arena_strdup(arena, text)};
    return &script->found;
}

struct origin session_place(struct session *session, const struct origin *origin)
{
    if (!origin)
        return (struct origin){0};
    const struct source_file *script = origin->user ? script_of(session, origin) : NULL;
    return script && script->text ? (struct origin){script, .line = origin->user->line} : *origin;
}

const struct source_lines *session_lines(struct session *session, const struct source_file *file)
{
    struct source_lines *lines = &session->lines;
    if (lines->file == file)
        return lines;
    lines->file = file;
    lines->starts.count = 0;
    for (const char *at = file->text; *at; at += *at == '\n') {
        *VEC_ADD(&session->job->arena, lines->starts) = at;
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
    VEC_FOR (file, session->job->files)
        stamp = stamp_file(stamp, file->source->path);
    return stamp;
}
