#include "sim/observe/profile/fold.h"

#include "sim/chip/core/core.h"

#include <string.h>

/* Of all contention: a smaller part would not be worth a user's change. */
#define NOTABLE_SHARE 0.2

static const enum bound bounds[] = {
    [CAUSE_KERNEL] = BOUND_KERNEL,     [CAUSE_HOST_STREAM] = BOUND_HOST,
    [CAUSE_HOST_ROWS] = BOUND_HOST,    [CAUSE_HOST_SHARED] = BOUND_HOST,
    [CAUSE_HOST_LATENCY] = BOUND_HOST, [CAUSE_INSTRUCTIONS] = BOUND_CONTROLLER,
    [CAUSE_WAKING] = BOUND_CONTROLLER, [CAUSE_STREAM] = BOUND_STREAM,
    [CAUSE_HANDOVER] = BOUND_STREAM,   [CAUSE_FAR_END] = BOUND_FAR_END,
};

static void list_stretches(struct arena *arena, struct profile *profile, const struct trail *trail)
{
    uint64_t to = profile->ended;
    for (; trail && to > profile->begun; trail = trail->before) {
        uint64_t from = MAX(trail_cycle(trail->before), profile->begun);
        if (from >= to)
            continue;
        *VEC_ADD(arena, profile->path) =
            (struct stretch){from, to, trail->blame.actor, trail->blame.detail, trail->blame.cause};
        to = from;
    }
    struct stretch *path = profile->path.items;
    for (size_t i = 0, count = profile->path.count; i < count / 2; i++) {
        struct stretch early = path[count - 1 - i];
        path[count - 1 - i] = path[i];
        path[i] = early;
    }
}

/* The length of "B" in "B_3_1". */
static size_t stem_length(const char *name)
{
    size_t length = strlen(name);
    for (;;) {
        size_t digits = length;
        while (digits && g_ascii_isdigit(name[digits - 1]))
            digits--;
        if (digits == length || digits < 2 || name[digits - 1] != '_')
            return length;
        length = digits - 1;
    }
}

const char *profile_family(struct arena *arena, const struct profile *profile,
                           const struct actor_profile *actor)
{
    if (!actor->name)
        return arena_strdup(arena, actor_text(profile->device, actor->actor).text);
    size_t length = stem_length(actor->name);
    VEC_FOR (other, profile->actors)
        if (other->name && actor->name[length] && stem_length(other->name) == length &&
            strncmp(other->name, actor->name, length + 1) == 0 &&
            strcmp(other->name, actor->name) != 0)
            return arena_printf(arena, "@%.*s_*", (int)length, actor->name);
    return arena_printf(arena, "@%s", actor->name);
}

static const char *subject_of(const struct program *program, const char *const *families,
                              const struct stretch *stretch)
{
    if (stretch->cause == CAUSE_KERNEL)
        return stretch->detail == NO_KERNEL ? "" : program->kernels.items[stretch->detail];
    return bounds[stretch->cause] == BOUND_CONTROLLER || stretch->cause == CAUSE_HANDOVER
               ? ""
               : families[stretch->actor];
}

static const char *describe(struct arena *arena, const struct stretch *stretch, const char *subject)
{
    const char *access = actor_direction(stretch->actor) == MM2S ? "reads" : "writes";
    switch (stretch->cause) {
    case CAUSE_KERNEL:
        return *subject ? arena_printf(arena, "kernel %s", subject) : "the cores' own code";
    case CAUSE_HOST_STREAM:
        return arena_printf(arena, "host %s of %s: each channel at its full rate", access, subject);
    case CAUSE_HOST_ROWS:
        return arena_printf(arena, "host %s of %s: rows of %u bytes", access, subject,
                            4U * stretch->detail);
    case CAUSE_HOST_SHARED:
        return arena_printf(arena, "host %s of %s: the channels share host memory's bandwidth%s",
                            access, subject,
                            stretch->detail ? ", cut by 64-byte bursts or AxCache 0" : "");
    case CAUSE_HOST_LATENCY:
        return arena_printf(arena, "host %s of %s: the latency of each task", access, subject);
    case CAUSE_INSTRUCTIONS:
        return "the controller: issuing instructions";
    case CAUSE_WAKING:
        return "the controller: waking from waits";
    case CAUSE_STREAM:
        return arena_printf(arena, "the stream of %s", subject);
    case CAUSE_HANDOVER:
        return "BD loads, locks and switches";
    default:
        return arena_printf(arena, "the %s", subject);
    }
}

static int longest_first(const void *left, const void *right)
{
    const struct path_line *a = left, *b = right;
    return a->cycles != b->cycles ? (a->cycles < b->cycles ? 1 : -1) : strcmp(a->text, b->text);
}

static size_t line_for(struct arena *arena, struct profile *profile, const struct stretch *stretch,
                       const char *subject)
{
    const char *text = describe(arena, stretch, subject);
    for (size_t i = 0; i < profile->lines.count; i++)
        if (strcmp(profile->lines.items[i].text, text) == 0)
            return i;
    *VEC_ADD(arena, profile->lines) = (struct path_line){
        stretch->cause, bounds[stretch->cause], stretch->detail, 0, subject, text};
    return profile->lines.count - 1;
}

static void list_lines(struct arena *arena, struct profile *profile, const struct program *program,
                       const char *const *families)
{
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    VEC_FOR (stretch, profile->path) {
        void *key = GUINT_TO_POINTER(
            ((unsigned)stretch->cause * ACTOR_LIMIT + stretch->actor) << 16 | stretch->detail);
        void *line;
        if (!g_hash_table_lookup_extended(known, key, NULL, &line)) {
            line = GSIZE_TO_POINTER(
                line_for(arena, profile, stretch, subject_of(program, families, stretch)));
            g_hash_table_insert(known, key, line);
        }
        profile->lines.items[GPOINTER_TO_SIZE(line)].cycles += stretch->to - stretch->from;
    }
    VEC_SORT(profile->lines, longest_first);
}

static void find_bound(struct profile *profile)
{
    uint64_t cycles[BOUND_COUNT] = {0};
    VEC_FOR (line, profile->lines)
        cycles[line->bound] += line->cycles;
    VEC_FOR (line, profile->lines)
        if (cycles[line->bound] > profile->bound_cycles) {
            profile->bound = line->bound;
            profile->bound_cycles = cycles[line->bound];
            profile->culprit = line;
        }
}

/* What the family's channels asked of host memory while it was the limit; everyone's for NULL. */
static double contended_by(const struct profile *profile, const char *const *families,
                           const char *family)
{
    double bytes = 0;
    VEC_FOR (actor, profile->actors)
        if (!family || strcmp(families[actor->actor], family) == 0)
            bytes += actor->contended;
    return bytes;
}

/* Only one of the fifos that slow each other can be on the path, but each is as much to blame. */
static void find_rivals(struct arena *arena, struct profile *profile, const char *const *families)
{
    const struct path_line *culprit = profile->culprit;
    double notable = NOTABLE_SHARE * contended_by(profile, families, NULL);
    profile->rivals = "";
    if (!culprit || (culprit->cause != CAUSE_HOST_ROWS && culprit->cause != CAUSE_HOST_SHARED) ||
        contended_by(profile, families, culprit->subject) == 0)
        return;
    g_autoptr(GHashTable) named = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_add(named, (void *)culprit->subject);
    VEC_FOR (actor, profile->actors) {
        const char *family = families[actor->actor];
        if (actor->contended > 0 && g_hash_table_add(named, (void *)family) &&
            contended_by(profile, families, family) >= notable)
            profile->rivals = arena_printf(
                arena, "%s%s%s%s", profile->rivals, *profile->rivals ? ", " : "", family,
                actor->row_words ? arena_printf(arena, " (rows of %u bytes)", 4U * actor->row_words)
                                 : "");
    }
}

void profile_fold(struct arena *arena, struct profile *profile, const struct program *program,
                  const struct trail *end)
{
    list_stretches(arena, profile, end);
    const char **families = ARENA_ARRAY(arena, const char *, ACTOR_LIMIT);
    VEC_FOR (actor, profile->actors)
        families[actor->actor] = profile_family(arena, profile, actor);
    list_lines(arena, profile, program, families);
    find_bound(profile);
    find_rivals(arena, profile, families);
}
