/* --allow: findings that are reported, but let the run pass. */
#include "driver/job/stages.h"

#include <string.h>

static bool is_at(const struct origin *origin, const struct allowance *allowance)
{
    const char *file = allowance->place + (g_str_has_prefix(allowance->place, "./") ? 2 : 0);
    for (; origin; origin = origin->user) {
        if (!origin->file || (allowance->line && allowance->line != origin->line) ||
            !g_str_has_suffix(origin->file->path, file))
            continue;
        size_t before = strlen(origin->file->path) - strlen(file);
        if (before == 0 || origin->file->path[before - 1] == '/')
            return true;
    }
    return false;
}

static bool names(const struct finding *finding, const char *name)
{
    for (const char *at = strchr(finding->message, '@'); name && at; at = strchr(at + 1, '@'))
        if (g_str_has_prefix(at + 1, name)) {
            char next = at[1 + strlen(name)];
            if (!g_ascii_isalnum(next) && next != '_')
                return true;
        }
    return false;
}

static bool is_called(const char *name, const char *pattern)
{
    return name && g_pattern_match_simple(pattern, name);
}

static bool is_about_fifo(const struct program *program, const struct finding *finding,
                          const char *fifo)
{
    bool found = names(finding, fifo);
    VEC_FOR (image, program->images) {
        VEC_FOR (end, image->channels)
            found |= is_called(end->name, fifo) &&
                     (end->channel == finding->actor || end->channel == finding->channel ||
                      names(finding, end->name));
        VEC_FOR (buffer, image->buffers)
            found |= is_called(buffer->fifo, fifo) &&
                     (names(finding, buffer->name) || names(finding, buffer->fifo));
        VEC_FOR (lock, image->locks)
            found |= is_called(lock->fifo, fifo) && names(finding, lock->name);
    }
    return found;
}

static bool has_fifo(const struct program *program, const char *fifo)
{
    VEC_FOR (image, program->images)
        if (VEC_ANY(end, image->channels, is_called(end->name, fifo)) ||
            VEC_ANY(buffer, image->buffers, is_called(buffer->fifo, fifo)))
            return true;
    return false;
}

static bool allows(const struct program *program, const struct allowance *allowance,
                   const struct finding *finding)
{
    if (allowance->kind == FINDING_KIND_COUNT)
        return is_about_fifo(program, finding, allowance->place);
    return finding->kind == allowance->kind &&
           (!allowance->place || is_at(finding->origin, allowance) ||
            is_at(finding->shown_at, allowance) ||
            is_about_fifo(program, finding, allowance->place));
}

void apply_allowances(const struct job *job, struct findings *findings)
{
    VEC_FOR (allowance, job->settings.allowed)
        VEC_FOR (item, findings->list)
            (*item)->allowed |= allows(&job->program, allowance, *item);
    /* The compiler's warning of a hazard goes with the hazard. */
    VEC_FOR (item, findings->list)
        (*item)->allowed |=
            (*item)->kind == FINDING_COMPILE && (*item)->follows && (*item)->follows->allowed;
}

void check_allowed_fifos(struct job *job)
{
    VEC_FOR (allowance, job->settings.allowed)
        if (allowance->kind == FINDING_KIND_COUNT && !has_fifo(&job->program, allowance->place))
            refuse_input(&job->findings, allowance->origin,
                         "'%s' is neither a kind of finding nor a fifo of this design",
                         allowance->place);
}
