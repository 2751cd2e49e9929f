/* One row of the timeline. Its cost follows its width in pixels, never the length of the run. */
#include "viz/draw/symbols.h"
#include "viz/panes/panes.h"
#include "viz/words.h"

#include <math.h>
#include <string.h>

enum {
    COLUMN = 2,
    PIXELS_A_SAMPLE = 4,
    QUEUE_HEIGHT = 2 * MAX_QUEUE_DEPTH,
    LEAST_LABEL = 22,
    LABEL_MARGINS = 10
};

static uint64_t first_cycle(const struct view *view)
{
    return (uint64_t)MAX(view->from, 0);
}

static uint64_t last_cycle(const struct view *view)
{
    return (uint64_t)(view->from + view->span) + 1;
}

static struct box stretch(const struct view *view, struct box box, uint64_t from, uint64_t to)
{
    double left = MAX(timeline_x(view, box, from), box.x);
    double right = MIN(timeline_x(view, box, to), box_right(box));
    return (struct box){left, box.y, MAX(right - left, 0), box.h};
}

/* `cursor` is the x of the cursor's line, which a label steps aside from. */
static void draw_label(struct view *view, struct box box, double cursor, actor_id actor,
                       const struct sample *sample)
{
    struct ui *ui = &view->ui;
    enum activity_group group = activities[sample->activity].group;
    const char *text = sample_text(view, actor, sample);
    double width = text_width(ui, FACE_SMALL, text) + LABEL_MARGINS;
    if (cursor > box.x && cursor < MIN(box.x + width, box_right(box))) {
        struct box before = cut_left(&box, cursor - box.x);
        box = before.w > box.w ? before : box;
    }
    if (width > box.w) {
        text = sample->activity == ACTIVITY_EXECUTING
                   ? arena_strndup(&ui->arena, text, strcspn(text, " "))
                   : activities[sample->activity].name;
        width = text_width(ui, FACE_SMALL, text) + LABEL_MARGINS;
    }
    if (width > box.w)
        return;
    box = box_inset(cut_left(&box, width), 3, 0);
    bool waits = group >= GROUP_LOCK && group != GROUP_ERROR;
    if (group == GROUP_BLOCKED)
        draw_fill(&ui->canvas, box, INK_CARD);
    cut_bottom(&box, waits && group != GROUP_BLOCKED ? 2 : 0);
    text_centred(ui, box, FACE_SMALL, waits ? group_looks[group].ink : INK_WINDOW, text);
}

static void draw_samples(struct view *view, struct box box, const struct actor_history *history,
                         size_t first, size_t end)
{
    for (size_t index = first; index < end; index++) {
        const struct sample *sample = SERIES_AT(history->samples, index);
        enum activity_group group = activities[sample->activity].group;
        if (group == GROUP_IDLE && sample->activity != ACTIVITY_ENDED)
            continue;
        struct box band = stretch(view, box, sample->cycle, sample_end(history, index));
        if (group == GROUP_IDLE) {
            band = box_inset(band, GAP, 0);
            if (band.w > 2 * LEAST_LABEL)
                text_left(&view->ui, &band, FACE_SMALL, INK_DIM, "ended");
            continue;
        }
        /* A hairline parts wide neighbours, and even the shortest transfer gets a pixel. */
        band.w = band.w > 5 ? band.w - 1 : group == GROUP_MOVING ? MAX(band.w, 1) : band.w;
        draw_group_band(&view->ui.canvas, group, band);
        if (band.w > LEAST_LABEL)
            draw_label(view, band, timeline_x(view, box, view->cursor), history->actor, sample);
    }
}

/* Each column is divided among the groups by their shares of its time. */
static void draw_summary(struct view *view, struct box box, actor_id actor)
{
    size_t count = (size_t)ceil(box.w / COLUMN);
    g_autofree struct group_times *columns = g_new(struct group_times, count);
    summary_columns(run_summary(view->run, actor), view->from, view->span / box.w * COLUMN, count,
                    columns);
    for (size_t column = 0; column < count; column++) {
        const uint64_t *cycles = columns[column].cycles;
        uint64_t all = 0;
        for (int group = 0; group < ACTIVITY_GROUPS; group++)
            all += cycles[group];
        struct box bar = {box.x + (double)column * COLUMN, box.y, COLUMN, box.h};
        for (enum activity_group group = GROUP_MOVING; group < ACTIVITY_GROUPS; group++)
            if (cycles[group])
                draw_group_band(&view->ui.canvas, group,
                                cut_bottom(&bar, box.h * (double)cycles[group] / (double)all));
    }
}

static uint64_t cycles_a_pixel(const struct view *view, struct box box)
{
    return (uint64_t)ceil(view->span / box.w);
}

static void draw_queue_depth(struct view *view, struct box box, const struct actor_history *channel)
{
    for (uint64_t at = first_cycle(view), next; at < last_cycle(view); at = next) {
        next = queue_change_near(channel, at, true);
        next = MAX(next, at + cycles_a_pixel(view, box));
        size_t depth = queue_depth_at(channel, at);
        struct box bar = stretch(view, box, at, next);
        draw_fill(&view->ui.canvas,
                  cut_bottom(&bar, box.h * (double)depth / channel->tile->queue_depth),
                  depth == channel->tile->queue_depth ? INK_DIM : INK_FAINT);
    }
}

/* A bracket over each task, and a cross for each dropped push. */
static void draw_tasks(struct view *view, struct box box, const struct actor_history *channel)
{
    struct canvas *canvas = &view->ui.canvas;
    uint64_t step = 3 * cycles_a_pixel(view, box);
    for (uint64_t at = first_cycle(view); at < last_cycle(view);) {
        size_t index = SERIES_UNTIL(channel->tasks, ended, at);
        if (index == SERIES_COUNT(channel->tasks))
            break;
        const struct task_record *task = SERIES_AT(channel->tasks, index);
        struct box bar = stretch(view, box, task->begun, task->ended);
        if (task->begun >= first_cycle(view) && bar.w > 0)
            draw_fill(canvas, (struct box){bar.x, box.y, 1, 6}, INK_TEXT);
        draw_fill(canvas, (struct box){bar.x, box.y, MAX(bar.w - 2, 0), 1}, faded(INK_TEXT, 0.55));
        at = MAX(task->ended, at + step);
    }
    for (uint64_t at = first_cycle(view); at < last_cycle(view);) {
        size_t index = SERIES_UNTIL(channel->dropped, pushed, at);
        if (index == SERIES_COUNT(channel->dropped))
            break;
        uint64_t pushed = SERIES_AT(channel->dropped, index)->pushed;
        struct point centre = {timeline_x(view, box, pushed), box_bottom(box) - 5};
        draw_disc(canvas, centre, 5, INK_RED);
        draw_cross(canvas, centre, 6, INK_WINDOW);
        at = pushed + step;
    }
}

/* What is on the critical path gets a bar on top, and the rest of the row is dimmed. */
static void draw_critical(struct view *view, struct box box, actor_id actor)
{
    struct canvas *canvas = &view->ui.canvas;
    const __typeof__(view->path->of[0]) *stretches = &view->path->of[actor];
    uint64_t at = first_cycle(view), dimmed_from = at;
    while (at < last_cycle(view)) {
        size_t index = SERIES_UNTIL(*stretches, to, at);
        if (index == SERIES_COUNT(*stretches))
            break;
        const struct stretch *critical = SERIES_AT(*stretches, index);
        at = MAX(critical->to, MAX(at, critical->from) + cycles_a_pixel(view, box));
        draw_fill(canvas, stretch(view, box, dimmed_from, critical->from), faded(INK_PANE, 0.55));
        struct box bar = stretch(view, box, critical->from, at);
        draw_fill(canvas, cut_top(&bar, 3), INK_PINK);
        dimmed_from = at;
    }
    draw_fill(canvas, stretch(view, box, dimmed_from, NOT_YET), faded(INK_PANE, 0.55));
}

void draw_lane(struct view *view, actor_id actor, struct box box)
{
    const struct actor_history *history = view->recording->actors[actor];
    size_t first = SERIES_UNTIL(history->samples, cycle, first_cycle(view));
    size_t end = SERIES_UNTIL(history->samples, cycle, last_cycle(view));
    first -= first > 0;
    box = box_inset(box, 0, 1);
    struct box band = box;
    cut_top(&band, 2);
    bool queues = SERIES_COUNT(history->tasks) > 1 || actor_tile(actor).row == 0;
    if (queues && actor_kind(actor) == ACTOR_CHANNEL)
        draw_queue_depth(view, cut_bottom(&band, QUEUE_HEIGHT), history);
    else
        cut_bottom(&band, 2);
    if ((double)(end - first) * PIXELS_A_SAMPLE <= box.w)
        draw_samples(view, band, history, first, end);
    else
        draw_summary(view, band, actor);
    if (queues)
        draw_tasks(view, box, history);
    if (view->path)
        draw_critical(view, box_inset(box, 0, -1), actor);
}
