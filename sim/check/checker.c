/* Keeps a run's findings, and folds the repeats of one cause into one. */
#include "sim/check/checker.h"

enum { MOST_OF_A_KIND = 3, MOST_OTHER_LINES = 2 };

void checker_attach(struct checker *checker, struct machine *machine, struct arena *findings_arena)
{
    *checker = (struct checker){
        .machine = machine, .findings.arena = findings_arena, .cut_off.actor = NO_ACTOR};
    machine->monitor = (struct monitor){checker, check_write, check_trouble};
    machine_observe(machine,
                    &(struct observer){EVENT_BIT(EV_TOKEN_TAKEN), check_token_taken, checker});
}

/* Lower is graver. */
static int gravity(enum severity severity, bool some_timings)
{
    return 2 * (int)severity + some_timings;
}

/* Columns are mostly copies of each other, and so are a tile's channels of one direction. */
static bool actors_alike(actor_id a, actor_id b)
{
    return a != NO_ACTOR && b != NO_ACTOR && actor_kind(a) == actor_kind(b) &&
           actor_tile(a).row == actor_tile(b).row && actor_direction(a) == actor_direction(b);
}

bool findings_alike(const struct finding *a, const struct finding *b)
{
    if (a->kind != b->kind)
        return false;
    if (a->kind == FINDING_UNMODELLED && a->message && b->message &&
        g_str_equal(a->message, b->message))
        return true;
    return finding_kind_is(a->kind, KIND_ONCE) || actors_alike(a->actor, b->actor) ||
           (a->origin && a->origin == b->origin);
}

static struct incident *find_same_cause(struct checker *checker, const struct finding *like)
{
    struct incident *first = NULL;
    unsigned count = 0;
    VEC_FOR (incident, checker->incidents) {
        if (findings_alike(incident->finding, like))
            return incident;
        if (incident->finding->kind == like->kind && count++ == 0)
            first = incident;
    }
    return count >= MOST_OF_A_KIND ? first : NULL;
}

static void note_other_line(struct checker *checker, struct incident *incident,
                            const struct actor *actor, const struct origin *origin)
{
    struct finding *finding = incident->finding;
    if (!origin || !actor || actor->id == finding->actor || origin == finding->origin ||
        incident->other_lines == MOST_OTHER_LINES)
        return;
    VEC_FOR (note, finding->notes)
        if (note->origin == origin)
            return;
    incident->other_lines++;
    NOTE(checker, finding, origin, "the same holds here for %s", name_actor(checker, actor));
}

struct incident *checker_vreport(struct checker *checker, enum finding_kind kind,
                                 enum severity severity, bool some_timings,
                                 const struct actor *actor, const struct origin *origin,
                                 const char *format, va_list args)
{
    const struct machine *machine = checker->machine;
    if (severity != SEVERITY_UNDECIDED && (checker->guessed || machine->halted))
        return NULL;
    struct incident *incident = find_same_cause(
        checker,
        &(struct finding){.kind = kind, .actor = actor ? actor->id : NO_ACTOR, .origin = origin});
    unsigned repeats = 0;
    if (incident) {
        struct finding *earlier = incident->finding;
        repeats = earlier->repeats += severity == earlier->severity;
        if (gravity(severity, some_timings) >= gravity(earlier->severity, earlier->some_timings)) {
            if (severity == earlier->severity)
                note_other_line(checker, incident, actor, origin);
            return NULL;
        }
    } else {
        incident = VEC_ADD(machine->arena, checker->incidents);
    }
    struct finding *finding =
        findings_vadd(&checker->findings, kind, severity, origin, format, args);
    finding->some_timings = some_timings;
    finding->repeats = repeats;
    finding->actor = actor ? actor->id : NO_ACTOR;
    finding->dispatch = machine->controller.dispatch;
    finding->insn = machine->controller.pc;
    finding->cycle = to_cycles(MAX(machine->controller.actor.time *
                                       (!actor || machine->controller.actor.phase == PHASE_ACT),
                                   actor ? actor->time : 0));
    if (finding->dispatch)
        finding->message =
            TEXT(checker, "in dispatch %u, %s", finding->dispatch + 1, finding->message);
    *incident = (struct incident){.finding = finding, .hold.actor = NO_ACTOR};
    if (finding_kind_is(kind, KIND_OF_HASTE))
        incident->wait = checker->stale;
    return incident;
}

struct incident *checker_report(struct checker *checker, enum finding_kind kind,
                                enum severity severity, bool some_timings,
                                const struct actor *actor, const struct origin *origin,
                                const char *format, ...)
{
    va_list args;
    va_start(args, format);
    struct incident *incident =
        checker_vreport(checker, kind, severity, some_timings, actor, origin, format, args);
    va_end(args);
    return incident;
}

bool checker_has_error(const struct checker *checker)
{
    VEC_FOR (incident, checker->incidents)
        if (incident->finding->severity == SEVERITY_ERROR)
            return true;
    return false;
}

void checker_collect_gaps(struct checker *checker)
{
    VEC_FOR (gap, checker->machine->gaps)
        checker_report(checker, FINDING_UNMODELLED, SEVERITY_UNDECIDED, false, NULL, gap->origin,
                       "%s", gap->message);
}

void checker_mend(struct checker *checker, struct finding *finding, struct mend mend)
{
    VEC_FOR (known, finding->mends)
        if (known->kind == mend.kind && known->lock == mend.lock && known->actor == mend.actor &&
            g_strcmp0(known->fifo, mend.fifo) == 0)
            return;
    *VEC_ADD(checker->findings.arena, finding->mends) = mend;
}
