/* Runs a rig's program, and looks at what was found. */
#include "tests/support/rig.h"

#include "load/scenario/settings.h"

static void keep_event(void *context, const struct event *event)
{
    struct rig *rig = context;
    *VEC_ADD(&rig->arena, rig->events) = *event;
}

enum verdict rig_run(struct rig *rig)
{
    struct observer observer = {ALL_EVENTS, keep_event, rig};
    rig->events.count = 0;
    rig->findings = (struct findings){.arena = &rig->arena};
    rig->result = simulate(&rig->program, &rig->options, &observer, &rig->findings);
    return findings_verdict(&rig->findings);
}

const struct finding *rig_finding(const struct rig *rig, enum finding_kind kind,
                                  enum severity severity)
{
    VEC_FOR (item, rig->findings.list)
        if ((*item)->kind == kind && (*item)->severity == severity)
            return *item;
    return NULL;
}

const char *rig_report(struct rig *rig)
{
    g_autoptr(GString) text = g_string_new(NULL);
    VEC_FOR (item, rig->findings.list) {
        const struct finding *finding = *item;
        g_string_append_printf(
            text, "line %u: %s%s: %s: %s\n", finding->origin ? finding->origin->line : 0,
            severity_name(finding->severity), finding->some_timings ? " at some timings" : "",
            finding_kind_name(finding->kind), finding->message);
        VEC_FOR (note, finding->notes)
            g_string_append_printf(text, "  %s\n", note->message);
        VEC_FOR (link, finding->chain)
            g_string_append_printf(text, "  %s\n", link->message);
        VEC_FOR (setting, finding->replay)
            g_string_append_printf(text, "  replay: %s\n", *setting);
        if (finding->hint)
            g_string_append_printf(text, "  hint: %s\n", finding->hint);
    }
    return arena_strdup(&rig->arena, text->str);
}

bool rig_replays(struct rig *rig, const struct finding *finding)
{
    struct findings findings = {.arena = &rig->arena};
    struct settings settings = settings_defaults();
    settings.run = rig->options;
    VEC_FOR (assignment, finding->replay)
        if (!settings_assign(&settings, *assignment, &findings))
            return false;
    VEC_FOR (setting, settings.timing)
        *timing_value(&settings.run.timing, setting->offset) = setting->value;
    settings.run.holds = settings.holds.items;
    settings.run.hold_count = settings.holds.count;
    settings.run.nominal = true;
    simulate(&rig->program, &settings.run, NULL, &findings);
    VEC_FOR (item, findings.list)
        if ((*item)->kind == finding->kind && (*item)->severity == SEVERITY_ERROR)
            return true;
    return false;
}
