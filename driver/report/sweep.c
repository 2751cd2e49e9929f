#include "driver/report/sweep.h"

#include "driver/report.h"
#include "driver/report/profile.h"
#include "load/scenario/values.h"

#include <string.h>

enum { MOST_RUNS = 4096 };

struct axis {
    const char *key;
    VEC(const char *) values;
};

struct sweep {
    const struct request *request;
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
    struct request request = *sweep->request;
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
    if (job_open(job, &request))
        job_judge(job, NULL);
    return values;
}

json_t *sweep_run(const struct request *request, char *const *sweeps, struct findings *findings,
                  enum verdict *verdict)
{
    struct sweep sweep = {.request = request, .findings = findings, .runs = 1};
    for (; *sweeps; sweeps++)
        if (!add_axis(&sweep, *sweeps))
            return NULL;
    json_t *rows = json_array();
    *verdict = VERDICT_OK;
    for (size_t run = 0; run < sweep.runs; run++) {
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
        job_free(&job);
    }
    return json_pack("{ss so}", "verdict", verdict_name(*verdict), "sweep", rows);
}

static const char *const columns[] = {"verdict", "cycles", "array_us", "host_us", "note"};

static char *cell_text(json_t *value)
{
    return json_is_real(value) ? g_strdup_printf("%.2f", json_real_value(value))
           : json_is_integer(value)
               ? g_strdup_printf("%" JSON_INTEGER_FORMAT, json_integer_value(value))
               : g_strdup(json_is_string(value) ? json_string_value(value) : "");
}

/* The heading, then each row, one cell after the other. */
static GPtrArray *list_cells(json_t *rows)
{
    GPtrArray *cells = g_ptr_array_new_with_free_func(g_free);
    const char *key;
    json_t *value, *row;
    size_t index;
    json_object_foreach (json_object_get(json_array_get(rows, 0), "values"), key, value)
        g_ptr_array_add(cells, g_strdup(key));
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
        g_ptr_array_add(cells, g_strdup(columns[i]));
    json_array_foreach (rows, index, row) {
        json_object_foreach (json_object_get(row, "values"), key, value)
            g_ptr_array_add(cells, cell_text(value));
        for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
            g_ptr_array_add(cells, cell_text(json_object_get(row, columns[i])));
    }
    return cells;
}

static void append_csv_cell(GString *out, const char *cell, bool first)
{
    g_autoptr(GString) quoted = g_string_new(cell);
    g_string_replace(quoted, "\"", "\"\"", 0);
    const char *quote = strpbrk(cell, ",\"\r\n") ? "\"" : "";
    g_string_append_printf(out, "%s%s%s%s", first ? "" : ",", quote, quoted->str, quote);
}

void sweep_append(GString *out, json_t *sweep, bool csv)
{
    json_t *rows = json_object_get(sweep, "sweep");
    g_autoptr(GPtrArray) cells = list_cells(rows);
    size_t count = cells->len / (json_array_size(rows) + 1);
    size_t *widths = g_new0(size_t, count);
    for (size_t i = 0; i < cells->len; i++)
        widths[i % count] = MAX(widths[i % count], strlen(cells->pdata[i]));
    for (size_t i = 0; i < cells->len; i++) {
        const char *cell = cells->pdata[i];
        size_t column = i % count;
        if (csv) {
            append_csv_cell(out, cell, column == 0);
        } else if (*cell || column + 1 < count) {
            size_t padding = column + 1 < count ? widths[column] - strlen(cell) : 0;
            g_string_append_printf(out, "%*s", (int)padding + (column ? 2 : 0), "");
            append_plain(out, cell, strlen(cell));
        }
        if (column + 1 == count)
            g_string_append_c(out, '\n');
    }
    g_free(widths);
}
