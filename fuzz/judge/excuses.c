#include "fuzz/judge/excuses.h"

#include <string.h>

/* What is no end of the case has a bit too, which only a warning for every channel sets. */
static uint32_t end_bit(const struct fuzz_case *c, actor_id actor)
{
    bool is_channel = actor != NO_ACTOR && actor_kind(actor) == ACTOR_CHANNEL;
    return 1U << (is_channel
                      ? find_end(c, actor_tile(actor), actor_direction(actor), actor_channel(actor))
                      : CASE_ENDS);
}

struct excuses excuses_of_findings(const struct fuzz_case *c, const struct program *program,
                                   const struct findings *findings)
{
    struct excuses excuses = {.program = program};
    VEC_FOR (item, findings->list) {
        enum compile_code code = (*item)->code;
        uint32_t *ends = code == COMPILE_QUEUE_OVERFLOW ? &excuses.full_queue
                         : code == COMPILE_EARLY_WAIT   ? &excuses.early_wait
                         : code == COMPILE_BD_REUSE || code == COMPILE_EARLY_FREE ? &excuses.reuse
                                                                                  : NULL;
        excuses.warnings += ends != NULL;
        /* One that is tied to instructions excuses only those. */
        if (ends && !VEC_ANY(reuse, program->unproven_reuses, reuse->warning == *item))
            *ends |= end_bit(c, (*item)->channel);
    }
    return excuses;
}

struct excuses excuses_of_log(const char *log)
{
    struct excuses excuses = {0};
    g_auto(GStrv) lines = g_strsplit(log, "\n", -1);
    for (char **line = lines; *line; line++) {
        const char *text = strcasestr(*line, "warning");
        bool full_queue = text && strcasestr(text, "queue");
        bool early_wait = text && strcasestr(text, "return early");
        bool reuse = text && (strcasestr(text, "reus") || strcasestr(text, "rewrites BD"));
        excuses.full_queue |= full_queue ? UINT32_MAX : 0;
        excuses.early_wait |= early_wait ? UINT32_MAX : 0;
        excuses.reuse |= reuse ? UINT32_MAX : 0;
        excuses.warnings += full_queue || early_wait || reuse;
    }
    return excuses;
}

static bool was_warned_of_at_line(const struct program *program, const struct origin *origin)
{
    VEC_FOR (warned, program->unproven_reuses) {
        const struct origin *rewrite = program->sequence.items[warned->insn].origin;
        if (rewrite && origin && rewrite->line == origin->line)
            return true;
    }
    return false;
}

/* A warning excuses the hazard that it names, and the hangs and wrong bytes that follow from it. */
bool is_excused(const struct excuses *excuses, const struct fuzz_case *c,
                const struct finding *error, bool follows_excused)
{
    uint32_t end = end_bit(c, error->actor);
    if (error->kind == FINDING_DROPPED_PUSH)
        return excuses->full_queue & end;
    if (error->kind == FINDING_BD_REUSE)
        return excuses->reuse & end ||
               (excuses->program && was_warned_of_at_line(excuses->program, error->origin));
    return finding_kind_is(error->kind, KIND_SYMPTOM) &&
           (follows_excused || excuses->early_wait & end);
}
