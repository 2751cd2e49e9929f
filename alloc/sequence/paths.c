#include "alloc/sequence/paths.h"

#include "alloc/sequence/completion.h"
#include "alloc/sequence/queue.h"
#include "model/iron_words.h"

#include <string.h>

/* Past either of the first two, only the queue is followed and no free counts as proved. */
enum { MAX_TRACKED_PATHS = 256, MAX_TRACKED_WORK = 16384, MAX_WORK = 1 << 24 };

struct path_state {
    struct queue queue;
    struct completion completion;
};

/* One channel's analysis. A set of paths is a GArray. */
struct analysis {
    struct outline *outline;
    struct sequence *sequence;
    struct dma_channel channel;
    bool tracks_completion;
    size_t tracked_work, work;
    uint32_t *variable_of; /* by task */
    uint32_t task_of[MAX_TASK_VARIABLES];
    unsigned variables;
};

#define FOR_PATHS(path, set)                                                 \
    for (struct path_state *path = (struct path_state *)(void *)(set)->data; \
         (set)->len && path < (struct path_state *)(void *)(set)->data + (set)->len; path++)

static bool add_path(struct analysis *analysis, GArray *set, const struct path_state *added)
{
    FOR_PATHS (path, set)
        if (!memcmp(&path->queue, &added->queue, sizeof path->queue) &&
            (!analysis->tracks_completion ||
             !memcmp(&path->completion, &added->completion, sizeof path->completion)))
            return false;
    g_array_append_vals(set, added, 1);
    analysis->tracks_completion &= set->len <= MAX_TRACKED_PATHS;
    return true;
}

static void merge_equal_paths(struct analysis *analysis, GArray *set)
{
    FOR_PATHS (path, set) {
        queue_forget_totals(&path->queue);
        if (analysis->tracks_completion)
            completion_normalise(&path->completion, analysis->variables);
    }
    if (set->len < 2)
        return;
    g_autoptr(GArray) all = g_array_copy(set);
    g_array_set_size(set, 0);
    FOR_PATHS (path, all)
        add_path(analysis, set, path);
}

static void leave_scope(struct analysis *analysis, const struct scope *scope, GArray *set)
{
    FOR_PATHS (path, set)
        for (unsigned i = 0; i < analysis->variables; i++)
            if (analysis->task_of[i] >= scope->first_task)
                path->completion.identities[i] = 0;
    merge_equal_paths(analysis, set);
}

static void follow_push(struct analysis *analysis, struct step *step, struct path_state *path)
{
    unsigned depth = queue_depth(analysis->sequence->program->device, step->channel);
    if (queue_is_full(&path->queue, depth)) {
        guard_push(analysis->sequence, step, path->queue.count);
        queue_make_room(&path->queue, depth);
        if (step->guarded)
            completion_room(&path->completion, depth);
        else
            path->completion.may_have_dropped = true;
    }
    queue_push(&path->queue, step->token);
    unsigned owner = step->kind == STEP_START
                         ? path->completion.identities[analysis->variable_of[step->task]]
                         : 0;
    completion_push(&path->completion, depth, owner, step->token);
}

static void warn_of_free(struct analysis *analysis, struct step *step)
{
    struct sequence *sequence = analysis->sequence;
    bool is_news = !step->unproven;
    step->unproven = true;
    if (!is_news || sequence->options.quiet_bd_reuse)
        return;
    struct finding *warning =
        channel_warning(sequence, COMPILE_EARLY_FREE, step->channel, step->origin,
                        "nothing on %s proves that this task is over, and the pool may give its BD "
                        "to the very next task",
                        channel_text(sequence->program->device, step->channel).text);
    warning->hint = in_words_of(
        warning->origin, "first take the token of this task, or of a later one on its channel",
        "first call dma_await_task on this task, or on a later one of its channel",
        "give this transfer wait=True");
    if (!analysis->tracks_completion)
        finding_note(sequence->findings, warning, NULL,
                     "the sequence has too many paths or tasks to follow each task to its end");
}

static void follow_raw(struct analysis *analysis, const struct step *step, struct path_state *path)
{
    struct dma_channel channel;
    const struct insn *poll = step_polls(analysis->sequence, step, &channel);
    if (!poll) {
        queue_await(&path->queue);
        completion_await(&path->completion);
        return;
    }
    const struct device *device = analysis->sequence->program->device;
    unsigned depth = queue_depth(device, channel);
    if (!poll_makes_room(device, poll))
        return;
    queue_make_room(&path->queue, depth);
    if (poll_bound(device, poll))
        completion_room(&path->completion, depth);
    else
        completion_idle(&path->completion);
}

static void follow_step(struct analysis *analysis, struct step *step, struct path_state *path)
{
    uint8_t *identities = path->completion.identities;
    if (step_pushes(step)) {
        follow_push(analysis, step, path);
    } else if (step->kind == STEP_FREE) {
        if (!analysis->tracks_completion ||
            !completion_proves(&path->completion, analysis->variable_of[step->task]))
            warn_of_free(analysis, step);
    } else if (step->kind == STEP_CONFIGURE) {
        identities[analysis->variable_of[step->task]] = FRESH_IDENTITY;
    } else if (step->kind == STEP_MOVE) {
        struct move move = analysis->outline->moves.items[step->detail];
        identities[analysis->variable_of[move.to]] = identities[analysis->variable_of[move.from]];
    } else {
        follow_raw(analysis, step, path);
    }
}

static bool concerns(const struct analysis *analysis, const struct step *step)
{
    struct dma_channel channel = step->channel;
    if (step->kind == STEP_RAW && !step_awaits(analysis->sequence, step, &channel) &&
        !step_polls(analysis->sequence, step, &channel))
        return false;
    return step->kind != STEP_RESET && channel_equal(channel, analysis->channel);
}

static void follow(struct analysis *analysis, uint32_t begin, uint32_t end, GArray *set);

/* The loop may stop after any number of passes, or none. */
static void follow_loop(struct analysis *analysis, uint32_t begin, const struct scope *scope,
                        GArray *reached)
{
    g_autoptr(GArray) fresh = g_array_copy(reached);
    while (fresh->len && analysis->work < MAX_WORK) {
        bool was_tracking = analysis->tracks_completion;
        follow(analysis, begin, scope->end, fresh);
        leave_scope(analysis, scope, fresh);
        guint known = reached->len;
        FOR_PATHS (path, fresh)
            add_path(analysis, reached, path);
        if (was_tracking && !analysis->tracks_completion) {
            merge_equal_paths(analysis, reached);
            known = 0; /* frees that were proved on the paths so far no longer are */
        }
        g_array_set_size(fresh, 0);
        g_array_append_vals(fresh, &g_array_index(reached, struct path_state, known),
                            reached->len - known);
    }
}

static void follow_branch(struct analysis *analysis, uint32_t begin, const struct scope *scope,
                          GArray *set)
{
    g_autoptr(GArray) otherwise = g_array_copy(set);
    follow(analysis, begin, scope->middle, set);
    follow(analysis, scope->middle, scope->end, otherwise);
    g_array_append_vals(set, otherwise->data, otherwise->len);
    leave_scope(analysis, scope, set);
}

/* No wait inside is credited, no free is proved, and every push is taken to meet a full queue. */
static void follow_region(struct analysis *analysis, uint32_t begin, const struct scope *scope,
                          GArray *set)
{
    for (uint32_t i = begin; i < scope->end; i++) {
        struct step *step = &analysis->sequence->steps.items[i];
        if ((!step_pushes(step) && step->kind != STEP_FREE) || !concerns(analysis, step))
            continue;
        if (step->kind == STEP_FREE) {
            warn_of_free(analysis, step);
            continue;
        }
        unsigned depth = queue_depth(analysis->sequence->program->device, step->channel);
        guard_push(analysis->sequence, step, depth);
        FOR_PATHS (path, set) {
            path->queue = (struct queue){.count = depth, .lost_track = true};
            path->completion.may_have_dropped |= !step->guarded;
            completion_push_unknown(&path->completion, depth, analysis->variables);
        }
    }
    merge_equal_paths(analysis, set);
}

static void follow(struct analysis *analysis, uint32_t begin, uint32_t end, GArray *set)
{
    for (uint32_t i = begin; i < end && ++analysis->work < MAX_WORK; i++) {
        struct step *step = &analysis->sequence->steps.items[i];
        bool is_scope = step->kind >= STEP_LOOP && step->kind <= STEP_REGION;
        if (!is_scope && !concerns(analysis, step))
            continue;
        analysis->work += 8 * (size_t)set->len;
        analysis->tracked_work += step->kind == STEP_MOVE ? 0 : set->len;
        analysis->tracks_completion &= analysis->tracked_work <= MAX_TRACKED_WORK;
        if (is_scope) {
            const struct scope *scope = &analysis->outline->scopes.items[step->detail];
            (step->kind == STEP_LOOP     ? follow_loop
             : step->kind == STEP_BRANCH ? follow_branch
                                         : follow_region)(analysis, i + 1, scope, set);
            i = scope->end - 1;
            continue;
        }
        FOR_PATHS (path, set)
            follow_step(analysis, step, path);
        merge_equal_paths(analysis, set);
    }
}

/* Gives each of the channel's tasks a variable. False if there are too many. */
static bool number_variables(struct analysis *analysis)
{
    const struct sequence *sequence = analysis->sequence;
    bool fits = true;
    for (uint32_t task = 0; task < sequence->tasks.count; task++) {
        const struct dma_task *candidate = &sequence->tasks.items[task];
        if (!channel_equal(candidate->channel, analysis->channel))
            continue;
        fits &= analysis->variables < MAX_TASK_VARIABLES;
        analysis->variable_of[task] = fits ? analysis->variables : 0;
        if (fits)
            analysis->task_of[analysis->variables++] = task;
    }
    return fits;
}

static bool analyse_channel(struct outline *outline, const struct step *first,
                            uint32_t *variable_of)
{
    struct sequence *sequence = &outline->sequence;
    struct analysis analysis = {
        .outline = outline, .sequence = sequence, .channel = first->channel};
    analysis.variable_of = variable_of;
    analysis.tracks_completion = number_variables(&analysis);
    g_autoptr(GArray) set = g_array_new(false, false, sizeof(struct path_state));
    add_path(&analysis, set, &(struct path_state){0});
    follow(&analysis, 0, (uint32_t)sequence->steps.count, set);
    return analysis.work < MAX_WORK ||
           refuse_design(sequence->findings, first->origin,
                         "the run-time loops and branches around %s have too many paths to follow",
                         channel_text(sequence->program->device, first->channel).text);
}

bool analyse_paths(struct outline *outline)
{
    struct sequence *sequence = &outline->sequence;
    const struct device *device = sequence->program->device;
    bool *analysed = ARENA_ARRAY(sequence->findings->arena, bool, channel_count(device));
    uint32_t *variable_of = ARENA_ARRAY(sequence->findings->arena, uint32_t, sequence->tasks.count);
    VEC_FOR (step, sequence->steps) {
        if (!step_pushes(step) || analysed[channel_number(device, step->channel)])
            continue;
        analysed[channel_number(device, step->channel)] = true;
        if (!analyse_channel(outline, step, variable_of))
            return false;
    }
    return true;
}
