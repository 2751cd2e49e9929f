/* The report for programs. docs/commands.md lists the fields. */
#include "driver/report/printer.h"

#include "driver/job/stages.h"

static json_t *placed(json_t *object, const struct origin *origin)
{
    bool known = origin && origin->file;
    json_object_set_new(object, "file", json_text(known ? origin->file->path : NULL));
    json_object_set_new(object, "line",
                        known && origin->line ? json_count(origin->line) : json_null());
    if (known && origin->column)
        json_object_set_new(object, origin->line ? "column" : "offset", json_count(origin->column));
    if (known && origin->user)
        json_object_set_new(object, "source", placed(json_object(), origin->user));
    return object;
}

static json_t *remark_json(const char *message, const struct origin *origin)
{
    return placed(json_pack("{so}", "message", json_text(message)), origin);
}

static json_t *finding_json(const struct device *device, const struct finding *finding)
{
    json_t *notes = JSON_LIST(note, finding->notes, remark_json(note->message, note->origin));
    json_t *chain = json_array(), *replay = json_array();
    VEC_FOR (link, finding->chain) {
        json_t *item = remark_json(link->message, link->origin);
        json_object_set_new(item, "actor", json_actor(device, link->actor));
        json_array_append_new(chain, item);
        /* A reader of the notes alone still gets the whole explanation, as the text gives it. */
        if (link->message)
            json_array_append_new(notes, remark_json(link->message, link->origin));
    }
    VEC_FOR (setting, finding->replay) {
        json_array_append_new(replay, json_string("--set"));
        json_array_append_new(replay, json_text(*setting));
    }
    json_t *object =
        json_pack("{ss ss ss sb sb so}", "kind", finding_kind_name(finding->kind), "severity",
                  severity_name(finding->severity), "timing",
                  finding->some_timings ? "some" : "always", "nominal", finding->nominal, "allowed",
                  finding->allowed, "message", json_text(finding->message));
    json_object_update_new(
        placed(object, finding->origin),
        json_pack("{so so so so so so so so}", "notes", notes, "chain", chain, "hint",
                  json_text(finding->hint), "replay", replay, "repeats",
                  json_count(finding->repeats), "actor", json_actor(device, finding->actor),
                  "dispatch", json_count(finding->dispatch), "cycle", json_count(finding->cycle)));
    return object;
}

static json_t *findings_on(const struct device *device, const struct findings *findings)
{
    json_t *list = json_array();
    VEC_FOR (item, findings->list) {
        json_t *object = finding_json(device, *item);
        const struct finding *follows = (*item)->follows;
        struct finding **cause =
            follows ? VEC_FIND(other, findings->list, *other == follows) : NULL;
        json_object_set_new(object, "follows",
                            cause ? json_integer(cause - findings->list.items) : json_null());
        json_array_append_new(list, object);
    }
    return json_pack("{ss so so}", "verdict", verdict_name(findings_verdict(findings)), "findings",
                     list, "assumptions", JSON_LIST(text, findings->assumptions, json_text(*text)));
}

json_t *findings_json(const struct findings *findings)
{
    return findings_on(npu_of(NULL), findings);
}

static json_t *totals_json(const struct totals *totals)
{
    return json_pack("{so so so so so}", "instructions", json_count(totals->instructions), "pushes",
                     json_count(totals->pushes), "descriptors", json_count(totals->descriptors),
                     "shim_mm2s_bytes", json_count(totals->shim_mm2s_bytes), "shim_s2mm_bytes",
                     json_count(totals->shim_s2mm_bytes));
}

static json_t *result_json(const struct job *job)
{
    const struct sim_result *result = &job->result;
    return json_pack(
        "{ss so so so sf sf so ss sb}", "coverage", coverage_name(result->coverage), "dispatches",
        result->dispatches == ANY_DISPATCHES ? json_string("any") : json_count(result->dispatches),
        "why_sampled", json_text(result->why_sampled), "cycles", json_count(result->cycles),
        "array_us", job_array_us(job), "host_us", job_host_us(job), "totals",
        totals_json(&result->totals), "device", job->program.device->name, "compiled_here",
        job->compiled_here);
}

static json_t *list_json(const struct job *job)
{
    json_t *list = json_array();
    for (size_t i = 0; i < job->program.dispatches.count; i++) {
        const struct dispatch *dispatch = &job->program.dispatches.items[i];
        json_array_append_new(list,
                              json_pack("{so so so so}", "name", json_text(dispatch->name),
                                        "first_arg", json_count(dispatch->first_arg), "args",
                                        json_count(dispatch->end_arg - dispatch->first_arg),
                                        "cycles", json_count(job->result.dispatch_cycles[i])));
    }
    return list;
}

json_t *job_json(const struct job *job)
{
    json_t *object = findings_on(job->program.device, &job->findings);
    if (job->judged) {
        json_object_update_new(object, result_json(job));
        json_object_update_new(object, cores_json(job));
    }
    if (job->result.dispatch_cycles && job->program.dispatches.count)
        json_object_set_new(object, "list", list_json(job));
    if (job->judged && wants_dataflow(&job->options))
        json_object_set_new(object, "dataflow", dataflow_json(job));
    if (job->judged && job->options.keeps_state)
        json_object_set_new(object, "state", state_json(job));
    if (job->judged && job->settings.profile)
        json_object_set_new(object, "profile", profile_json(job));
    json_object_set_new(
        object, "inputs",
        JSON_LIST(file, job->files,
                  json_pack("{ss so}", "role", file->role, "file", json_text(file->source->path))));
    if (job->inputs.choice)
        json_object_set_new(object, "choice", json_text(job->inputs.choice));
    if (job_is_test(job)) {
        g_autofree char *unmet = unmet_expectation(job);
        json_object_set_new(object, "expect",
                            json_pack("{sb so}", "holds", !unmet, "message", json_text(unmet)));
    }
    return object;
}
