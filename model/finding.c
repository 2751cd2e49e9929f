#include "model/finding.h"

#include <string.h>

struct finding *findings_vadd(struct findings *findings, enum finding_kind kind,
                              enum severity severity, const struct origin *origin,
                              const char *format, va_list args)
{
    struct finding *finding = ARENA_NEW(findings->arena, struct finding);
    finding->kind = kind;
    finding->severity = severity;
    finding->origin = origin;
    finding->actor = finding->channel = NO_ACTOR;
    finding->message = arena_vprintf(findings->arena, format, args);
    *VEC_ADD(findings->arena, findings->list) = finding;
    return finding;
}

struct finding *findings_add(struct findings *findings, enum finding_kind kind,
                             enum severity severity, const struct origin *origin,
                             const char *format, ...)
{
    va_list args;
    va_start(args, format);
    struct finding *finding = findings_vadd(findings, kind, severity, origin, format, args);
    va_end(args);
    return finding;
}

void finding_note(struct findings *findings, struct finding *finding, const struct origin *origin,
                  const char *format, ...)
{
    va_list args;
    va_start(args, format);
    struct note note = {arena_vprintf(findings->arena, format, args), origin};
    va_end(args);
    if (origin ||
        !VEC_ANY(said, finding->notes, !said->origin && strcmp(said->message, note.message) == 0))
        *VEC_ADD(findings->arena, finding->notes) = note;
}

void findings_assume(struct findings *findings, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    if (!VEC_ANY(listed, findings->assumptions, strcmp(*listed, text) == 0))
        *VEC_ADD(findings->arena, findings->assumptions) = arena_strdup(findings->arena, text);
}

bool refuse_input(struct findings *findings, const struct origin *origin, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    findings_vadd(findings, FINDING_INPUT, SEVERITY_ERROR, origin, format, args);
    va_end(args);
    return false;
}

bool refuse_design(struct findings *findings, const struct origin *origin, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    findings_vadd(findings, FINDING_COMPILE, SEVERITY_ERROR, origin, format, args);
    va_end(args);
    return false;
}

enum verdict findings_verdict(const struct findings *findings)
{
    bool fault = false, race = false, undecided = false, denied = false;
    VEC_FOR (item, findings->list) {
        const struct finding *finding = *item;
        bool error = finding->severity == SEVERITY_ERROR;
        if (error && finding_kind_is(finding->kind, KIND_REJECTS))
            return VERDICT_REJECTED;
        if (finding->allowed)
            continue;
        fault |= error && !finding->some_timings;
        race |= error && finding->some_timings;
        denied |= finding->severity == SEVERITY_WARNING && findings->denies_warnings;
        undecided |= finding->severity == SEVERITY_UNDECIDED;
    }
    fault |= denied && !race;
    return fault ? VERDICT_FAULT : race ? VERDICT_RACE : undecided ? VERDICT_UNDECIDED : VERDICT_OK;
}

bool finding_kind_is(enum finding_kind kind, enum finding_trait trait)
{
#define AS_TRAITS(id, name, traits) traits,
    static const unsigned traits[] = {FINDING_KINDS(AS_TRAITS)};
    return traits[kind] & trait;
}

const char *finding_kind_name(enum finding_kind kind)
{
#define AS_NAME(id, name, traits) name,
    static const char *const names[] = {FINDING_KINDS(AS_NAME)};
    return names[kind];
}

const char *severity_name(enum severity severity)
{
    static const char *const names[] = {"error", "undecided", "warning", "note"};
    return names[severity];
}

const char *verdict_name(enum verdict verdict)
{
    static const char *const names[] = {"ok", "fault", "rejected", "undecided", "race"};
    return names[verdict];
}

const char *finding_dispatch_text(struct arena *arena, const struct finding *finding)
{
    return finding->dispatch_name ? arena_printf(arena, "dispatch %u (%s)", finding->dispatch + 1,
                                                 finding->dispatch_name)
                                  : arena_printf(arena, "dispatch %u", finding->dispatch + 1);
}
