/* The timeline: its rows, ruler, markers, cursor and measurement, and the bar for the whole run. */
#include "viz/commands.h"
#include "viz/draw/symbols.h"
#include "viz/panes/panes.h"
#include "viz/words.h"

#include <math.h>

enum { ROW = 26, RULER = 26, TICK_SPACING = 110, FILTER_WIDTH = 140, SHOWN_MARKERS = 200 };

static double cycle_under_pointer(const struct view *view, struct box lanes, double x)
{
    return view->from + (x - lanes.x) / lanes.w * view->span;
}

static uint64_t whole_cycle(const struct view *view, double cycle)
{
    return (uint64_t)CLAMP(round(cycle), 0, (double)view->recording->end);
}

static void scrub(struct view *view, const struct hit *hit)
{
    view->playing = false;
    view_seek(view, whole_cycle(view, cycle_under_pointer(view, hit->box, view->ui.pointer.at.x)));
}

static void scrub_run(struct view *view, const struct hit *hit)
{
    double share = (view->ui.pointer.at.x - hit->box.x) / hit->box.w;
    double start = (double)view->run->start, end = (double)view->recording->end;
    view->playing = false;
    view_seek(view, whole_cycle(view, start + (end - start) * MAX(share, 0)));
}

static void click_lane(struct view *view, const struct hit *hit)
{
    scrub(view, hit);
    view_select(view, (actor_id)hit->value);
}

static void drag_lane(struct view *view, const struct hit *hit)
{
    const struct pointer *pointer = &view->ui.pointer;
    if (!pointer->shift && !pointer->secondary) {
        view_pan(view, -pointer->moved.x / hit->box.w * view->span);
        view->timeline.offset -= pointer->moved.y;
        return;
    }
    if (pointer->at.x - pointer->moved.x == pointer->pressed_at.x)
        view->mark = whole_cycle(view, cycle_under_pointer(view, hit->box, pointer->pressed_at.x));
    scrub(view, hit);
}

static void turn_lanes(struct view *view, const struct hit *hit, struct point turn)
{
    view_pan(view, turn.x * view->span / 10);
    view_zoom(view, pow(1.3, -turn.y), cycle_under_pointer(view, hit->box, view->ui.pointer.at.x));
}

static void draw_filter(struct view *view, struct box box)
{
    struct ui *ui = &view->ui;
    box = box_inset(box, 0, 4);
    ui_hit(ui, command_hit(view, box, "/", NULL));
    draw_rounded(&ui->canvas, box, 5, INK_WINDOW);
    draw_outline(&ui->canvas, box, 5, 1, view->filtering ? INK_ACCENT : INK_RAISED);
    box = box_inset(box, 8, 4);
    bool empty = !view->filter[0] && !view->filtering;
    text_left(ui, &box, FACE_TEXT, empty ? INK_FAINT : INK_BRIGHT,
              empty ? "/ filter rows" : view->filter);
    if (view->filtering)
        draw_fill(&ui->canvas, (struct box){box.x + 1, box.y, 1, box.h}, INK_BRIGHT);
}

static void draw_run_bar(struct view *view, struct box box)
{
    struct ui *ui = &view->ui;
    ui_hit(ui, (struct hit){box, .drag = scrub_run, .tip = "The whole run: drag to scrub"});
    struct box track = box_around(box_centre(box), box.w, 6);
    double start = (double)view->run->start;
    double length = MAX((double)view->recording->end - start, 1);
    struct box shown = {track.x + (view->from - start) / length * track.w, track.y,
                        MAX(view->span / length * track.w, 3), track.h};
    draw_rounded(&ui->canvas, track, 3, INK_CARD);
    draw_rounded(&ui->canvas, box_meet(shown, track), 3, faded(INK_ACCENT, 0.45));
    double share = MAX((double)view->cursor - start, 0) / length;
    draw_disc(&ui->canvas, (struct point){track.x + share * track.w, box_centre(track).y}, 5,
              INK_BRIGHT);
}

static void draw_header(struct view *view, struct box header)
{
    draw_filter(view, cut_left(&header, FILTER_WIDTH));
    key_button(view, &header, "Fit", "f", "Fit the measurement, or the run", false);
    key_button(view, &header, "+", "w", "Zoom in", false);
    key_button(view, &header, "−", "s", "Zoom out", false);
    cut_right(&header, GAP);
    key_button(view, &header, "Path", "k", "Mark the critical path", view->path);
    key_button(view, &header, "Measure", "m", "Measure from the cursor", view->mark != NOT_YET);
    if (view->mark != NOT_YET) {
        struct box reading = box_inset(cut_right(&header, 230), GAP, 0);
        uint64_t cycles = MAX(view->mark, view->cursor) - MIN(view->mark, view->cursor);
        text_right(&view->ui, &reading, FACE_TEXT, INK_ACCENT, duration_text(view, cycles));
    }
    if (header.w > FILTER_WIDTH / 2.0)
        draw_run_bar(view, box_inset(header, 20, 0));
}

static uint64_t tick_step(double least)
{
    uint64_t step = 1;
    for (int turn = 0; (double)step < least; turn++)
        step = turn % 3 == 1 ? step / 2 * 5 : step * 2;
    return step;
}

static void draw_ruler(struct view *view, struct box ruler, struct box lanes)
{
    struct ui *ui = &view->ui;
    ui_hit(ui, (struct hit){ruler, .drag = scrub, .wheel = turn_lanes});
    ui_hit(ui, (struct hit){lanes, scrub, drag_lane, .wheel = turn_lanes});
    uint64_t step = tick_step(view->span / lanes.w * TICK_SPACING);
    uint64_t tick = (uint64_t)ceil(MAX(view->from, 0) / (double)step) * step;
    for (; (double)tick < view->from + view->span; tick += step) {
        double x = timeline_x(view, lanes, tick);
        draw_fill(&ui->canvas, (struct box){x, ruler.y + 4, 1, ruler.h - 4 + lanes.h}, INK_RULE);
        struct box label = {x + 4, ruler.y + 2, box_right(ruler) - x - 4, 14};
        const char *text = ui_number(ui, tick);
        if (text_width(ui, FACE_SMALL, text) <= label.w)
            text_left(ui, &label, FACE_SMALL, INK_DIM, text);
    }
}

static void draw_markers(struct view *view, struct box ruler, struct box lanes)
{
    struct canvas *canvas = &view->ui.canvas;
    const struct findings *findings = &view->session->job->findings;
    for (size_t index = MIN(findings->list.count, SHOWN_MARKERS); index--;) {
        const struct finding *finding = findings->list.items[index];
        if (!run_shows(view->run, finding))
            continue;
        struct point at = {timeline_x(view, lanes, run_cycle_of(view->run, finding)),
                           box_bottom(ruler) - 5};
        draw_fill(canvas, (struct box){at.x - 1, at.y, 2, lanes.h + 5},
                  faded(finding_ink(finding), 0.7));
        draw_diamond(canvas, at, 12, finding_ink(finding));
        ui_hit(&view->ui, finding_hit(box_around(at, 12, 12), finding));
    }
}

static void draw_cursor(struct view *view, struct box ruler, struct box lanes)
{
    struct canvas *canvas = &view->ui.canvas;
    double x = timeline_x(view, lanes, view->cursor);
    if (view->mark != NOT_YET) {
        double mark = timeline_x(view, lanes, view->mark);
        struct box between = {MIN(x, mark), lanes.y - 6, fabs(x - mark), lanes.h + 6};
        draw_fill(canvas, between, faded(INK_ACCENT, 0.12));
        draw_fill(canvas, (struct box){mark, between.y, 1, between.h}, INK_ACCENT);
        draw_fill(canvas, cut_top(&between, 2), INK_ACCENT);
    }
    draw_fill(canvas, (struct box){x - 0.5, lanes.y, 1, lanes.h}, INK_BRIGHT);
    draw_arrowhead(canvas, (struct point){x, ruler.y}, (struct point){x, lanes.y + 1}, 7,
                   INK_BRIGHT);
}

static void draw_row_label(struct view *view, struct box label, actor_id actor)
{
    struct ui *ui = &view->ui;
    const struct finding *finding = view_evident_finding(view);
    size_t link = finding_link(finding, actor);
    bool blamed = actor == finding_actor(finding);
    struct hit hit = select_hit(label, actor);
    const char *name = actor_name(view, actor);
    ui_row(ui, hit,
           blamed                 ? faded(finding_ink(finding), 0.2)
           : actor == view->actor ? faded(INK_ACCENT, 0.16)
                                  : 0);
    if (actor == view->actor)
        draw_fill(&ui->canvas, (struct box){label.x, label.y, 2, label.h}, INK_ACCENT);
    label = box_inset(label, GAP, 0);
    enum activity_group group =
        activities[sample_at(view->recording, actor, view->cursor).activity].group;
    draw_group_symbol(&ui->canvas, group, box_centre(cut_left(&label, 18)), 10);
    cut_left(&label, 2);
    if (link)
        draw_link_badge(view, box_centre(cut_right(&label, 18)), link, blamed);
    text_left(ui, &label, FACE_SMALL, *name ? INK_DIM : INK_TEXT,
              ui_format(ui, "%s ", actor_text(view->recording->device, actor).text));
    text_left(ui, &label, FACE_SMALL, INK_BRIGHT, name);
}

static const char *lane_tip(struct view *view, struct box lane, actor_id actor)
{
    uint64_t cycle = whole_cycle(view, cycle_under_pointer(view, lane, view->ui.pointer.at.x));
    const struct actor_history *history = view->recording->actors[actor];
    size_t count = SERIES_UNTIL(history->samples, cycle, cycle);
    if (!count)
        return NULL;
    const struct sample *sample = SERIES_AT(history->samples, count - 1);
    uint64_t end = sample_end(history, count - 1);
    return ui_format(&view->ui, "%s\n%s\nfrom cycle %s, %s%s", actor_title(view, actor),
                     sample_text(view, actor, sample), ui_number(&view->ui, sample->cycle),
                     end == NOT_YET ? "to the end" : "for ",
                     end == NOT_YET ? "" : duration_text(view, end - sample->cycle));
}

static void draw_rows(struct view *view, struct box labels, struct box lanes)
{
    struct ui *ui = &view->ui;
    size_t first = (size_t)round(view->timeline.offset / ROW);
    if (!view->rows.count)
        text_centred(ui, lanes, FACE_TEXT, INK_DIM, "No row has that in its name");
    for (size_t row = first; row < view->rows.count && lanes.h >= ROW; row++) {
        actor_id actor = view->rows.items[row];
        draw_row_label(view, cut_top(&labels, ROW), actor);
        struct box lane = cut_top(&lanes, ROW);
        struct box clip = canvas_clip(&ui->canvas, lane);
        bool hovered = box_holds(lane, ui->pointer.at);
        ui_hit(ui, (struct hit){lane, click_lane, drag_lane, turn_lanes, .value = actor,
                                .tip = hovered ? lane_tip(view, lane, actor) : NULL});
        if (row % 2)
            draw_fill(&ui->canvas, lane, faded(INK_BRIGHT, 0.02));
        draw_lane(view, actor, lane);
        ui->canvas.clip = clip;
    }
}

void draw_timeline(struct view *view, struct box box)
{
    struct ui *ui = &view->ui;
    draw_header(view, begin_pane(view, PANE_TIMELINE, &box, "Timeline"));
    struct box ruler = cut_top(&box, RULER);
    box.h = floor(box.h / ROW) * ROW;
    size_t selected = VEC_INDEX(row, view->rows, *row == view->actor);
    view->timeline.content = (double)view->rows.count * ROW;
    view->timeline.reveal &= selected < view->rows.count;
    box.w = ui_scroll(ui, &view->timeline, box, (double)selected * ROW, ROW).w;
    struct box labels = cut_left(&box, round(CLAMP(box.w * 0.25, 190, 280)));
    struct box corner = box_inset(cut_left(&ruler, labels.w), PAD, 0);
    ruler.w = box.w;
    text_left(ui, &corner, FACE_SMALL, INK_DIM,
              ui_format(ui, "%zu row%s", view->rows.count, plural(view->rows.count)));
    text_right(ui, &corner, FACE_SMALL, INK_DIM, "cycle");

    draw_ruler(view, ruler, box);
    draw_rows(view, labels, box);
    canvas_clip(&ui->canvas, (struct box){box.x, ruler.y, box.w, ruler.h + box.h});
    draw_markers(view, ruler, box);
    draw_cursor(view, ruler, box);
}
