/* The calls that judge a job's designs, and report on them as one. */
#include "lib/job.h"

#include "driver/job/stages.h"
#include "driver/report.h"

_Static_assert((int)AIESIM_FAULT == VERDICT_FAULT && (int)AIESIM_REJECTED == VERDICT_REJECTED &&
                   (int)AIESIM_UNDECIDED == VERDICT_UNDECIDED && (int)AIESIM_RACE == VERDICT_RACE,
               "both are the exit statuses");

void judge_design_of(struct aiesim_job *whole, struct job *job, const struct request *request)
{
    job->settings.run.cancelled = &whole->cancelled;
    job->settings.run.progress = whole->sweeps.count ? NULL : whole->progress;
    job->settings.run.progress_context = whole->progress_context;
    if (job_open(job, request))
        job_judge(job);
    else
        try_mends(job);
    if (!is_cancelled(&job->settings.run))
        return;
    job->findings = (struct findings){.arena = &job->arena};
    job->judged = job->settled = false;
    findings_add(&job->findings, FINDING_LIMIT, SEVERITY_UNDECIDED, NULL,
                 "the run was cancelled, so nothing is decided");
}

static void judge_all(struct aiesim_job *whole)
{
    if (whole->jobs.count)
        return;
    struct arena *arena = &whole->first.arena;
    *VEC_ADD(arena, whole->jobs) = &whole->first;
    if (whole->first.findings.list.count)
        return;
    if (whole->sweeps.count) {
        judge_sweep(whole);
        return;
    }
    whole->request.takes_several = true;
    judge_design_of(whole, &whole->first, &whole->request);
    for (size_t i = 1; i < whole->first.designs.count; i++) {
        struct request request = whole->request;
        struct job *job = ARENA_NEW(arena, struct job);
        job_init(job);
        request.script_has_run = true;
        request.texts.capacity = request.texts.count; /* so that adding to it makes a copy */
        *VEC_ADD(arena, request.texts) = whole->first.designs.items[i];
        *VEC_ADD(arena, whole->jobs) = job;
        judge_design_of(whole, job, &request);
    }
}

/* Every design's findings together decide the verdict. */
static struct findings all_findings(struct aiesim_job *whole)
{
    struct findings all = {.arena = &whole->first.arena};
    judge_all(whole);
    all.denies_warnings = whole->first.findings.denies_warnings;
    VEC_FOR (job, whole->jobs)
        VEC_EXTEND(all.arena, all.list, (*job)->findings.list);
    return all;
}

enum aiesim_verdict aiesim_verdict(struct aiesim_job *job)
{
    struct findings all = all_findings(job);
    return (enum aiesim_verdict)(job->table ? job->sweep_verdict : findings_verdict(&all));
}

int aiesim_judge(struct aiesim_job *job)
{
    int verdict = (int)aiesim_verdict(job);
    if (job->table)
        return verdict;
    return !VEC_ANY(each, job->jobs, job_status(*each)) ? 0 : verdict ? verdict : VERDICT_FAULT;
}

void aiesim_cancel(struct aiesim_job *job)
{
    g_atomic_int_set(&job->cancelled, 1);
}

const char *aiesim_text(struct aiesim_job *job, bool colour)
{
    enum verdict verdict = (enum verdict)aiesim_verdict(job);
    g_autoptr(GString) text = g_string_new(NULL);
    if (job->table)
        sweep_append(text, job->table, job->wants_csv);
    bool are_several = job->jobs.count > 1;
    VEC_FOR (each, job->jobs) {
        job_append(text, *each, colour);
        g_string_append(text, are_several ? "\n" : "");
    }
    if (are_several)
        g_string_append_printf(text, "%s: the worst of %zu designs\n", verdict_name(verdict),
                               job->jobs.count);
    return arena_strdup(&job->first.arena, text->str);
}

static json_t *several_json(struct aiesim_job *job)
{
    json_t *designs = json_array(), *findings = json_array(), *assumptions = json_array();
    VEC_FOR (each, job->jobs) {
        json_t *design = job_json(*each);
        json_array_extend(findings, json_object_get(design, "findings"));
        json_array_extend(assumptions, json_object_get(design, "assumptions"));
        json_array_append_new(designs, design);
    }
    return json_pack("{ss so so so}", "verdict", verdict_name((enum verdict)aiesim_verdict(job)),
                     "findings", findings, "assumptions", assumptions, "designs", designs);
}

const char *aiesim_json(struct aiesim_job *job)
{
    judge_all(job);
    g_autofree char *line = json_line(job->table            ? json_incref(job->table)
                                      : job->jobs.count > 1 ? several_json(job)
                                                            : job_json(&job->first));
    return arena_strdup(&job->first.arena, line);
}
