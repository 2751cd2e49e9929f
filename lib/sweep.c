/* What if: the same job, judged for each value of one or more settings. */
#include "lib/job.h"

#include "driver/report.h"
#include "load/scenario/values.h"

#include <string.h>

enum { MOST_RUNS = 4096 };

struct axis {
    const char *key;
    VEC(const char *) values;
};

struct sweep {
    struct aiesim_job *whole;
    struct findings *findings;
    VEC(struct axis) axes;
    size_t runs;
};

static bool add_axis(struct sweep *sweep, const char *text)
{
    struct arena *arena = sweep->findings->arena;
    size_t length = strcspn(text, "=");
    if (!text[length] || !text[length + 1])
        return refuse_input(sweep->findings, NULL, "a sweep is SECTION.KEY=A,B,C, not '%s'", text);
    struct axis axis = {.key = trimmed(arena, text, length)};
    VEC_FOR (other, sweep->axes)
        if (same_name(other->key, axis.key))
            return refuse_input(sweep->findings, NULL, "%s is swept twice", axis.key);
    for (const char *at = text + length; *at; at += 1 + length) {
        length = strcspn(at + 1, ",");
        const char *value = trimmed(arena, at + 1, length);
        struct settings trial = settings_defaults();
        if (!settings_assign(&trial, arena_printf(arena, "%s=%s", axis.key, value),
                             sweep->findings))
            return false;
        *VEC_ADD(arena, axis.values) = value;
    }
    *VEC_ADD(arena, sweep->axes) = axis;
    sweep->runs *= axis.values.count;
    return sweep->runs <= MOST_RUNS ||
           refuse_input(sweep->findings, NULL, "a sweep makes up to %d runs", MOST_RUNS);
}

/* The error, the open question or the watchdog's warning that a row should mention; or NULL. */
static const struct finding *main_finding(const struct findings *findings)
{
    VEC_FOR (item, findings->list)
        if (!(*item)->allowed &&
            ((*item)->severity < SEVERITY_WARNING || (*item)->kind == FINDING_WATCHDOG))
            return *item;
    return NULL;
}

/* Runs one combination, in which the last axis turns fastest. Gives its values, by key. */
static json_t *run_one(const struct sweep *sweep, size_t run, struct job *job)
{
    struct request request = sweep->whole->request;
    request.sweep_runs = sweep->runs;
    json_t *values = json_object();
    request.settings.capacity = request.settings.count; /* so that adding to it makes a copy */
    *VEC_ADD(&job->arena, request.settings) = "report.mends=false";
    size_t stride = sweep->runs;
    VEC_FOR (axis, sweep->axes) {
        stride /= axis->values.count;
        const char *value = axis->values.items[run / stride % axis->values.count];
        *VEC_ADD(&job->arena, request.settings) =
            arena_printf(&job->arena, "%s=%s", axis->key, value);
        g_autofree char *key = g_utf8_make_valid(axis->key, -1);
        json_object_set_new(values, key, json_text(value));
    }
    judge_design_of(sweep->whole, job, &request);
    return values;
}

/* A script takes seconds to run, and makes the same design each time. */
static void keep_scripts_design(struct aiesim_job *whole, const struct job *job)
{
    if (job->designs.count != 1)
        return;
    const struct given_text *design = job->designs.items;
    aiesim_add_bytes(whole, design->name, design->bytes, design->size);
    whole->request.script_has_run = true;
}

void judge_sweep(struct aiesim_job *whole)
{
    struct sweep sweep = {whole, &whole->first.findings, .runs = 1};
    VEC_FOR (text, whole->sweeps)
        if (!add_axis(&sweep, *text))
            return;
    json_t *rows = json_array();
    enum verdict *verdict = &whole->sweep_verdict;
    for (size_t run = 0; run < sweep.runs; run++) {
        if (whole->progress)
            whole->progress(whole->progress_context, "sweeping", (double)run / (double)sweep.runs);
        struct job job;
        job_init(&job);
        json_t *values = run_one(&sweep, run, &job), *row = job_json(&job);
        const struct finding *finding = main_finding(&job.findings);
        g_autofree char *bound = job.profile.culprit ? profile_verdict(&job) : NULL;
        const char *note = finding
                               ? arena_printf(&job.arena, "%s: %s",
                                              finding_kind_name(finding->kind), finding->message)
                               : bound;
        json_object_update_new(row,
                               json_pack("{so so}", "values", values, "note", json_text(note)));
        json_array_append_new(rows, row);
        if (*verdict == VERDICT_OK)
            *verdict = findings_verdict(&job.findings);
        keep_scripts_design(whole, &job);
        job_free(&job);
        if (g_atomic_int_get(&whole->cancelled))
            break;
    }
    whole->table = json_pack("{ss s[] s[] so}", "verdict", verdict_name(*verdict), "findings",
                             "assumptions", "sweep", rows);
}
