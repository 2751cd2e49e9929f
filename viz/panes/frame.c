/* Lays out the window: diagnosis and program on the left; array, queues and timeline beside. */
#include "viz/panes/panes.h"
#include "viz/words.h"

#include <math.h>

enum { TOOLBAR = 46, LEGEND = 26, LEAST_QUEUES = 400 };

static void (*const painters[])(struct view *view, struct box box) = {
    [PANE_DIAGNOSIS] = draw_diagnosis, [PANE_PROGRAM] = draw_program,
    [PANE_ARRAY] = draw_array,         [PANE_QUEUES] = draw_queues,
    [PANE_TIMELINE] = draw_timeline,   [PANE_DATAFLOW] = draw_dataflow,
};

static void paint(struct view *view, enum pane pane, struct box box)
{
    struct box clip = canvas_clip(&view->ui.canvas, box);
    painters[pane](view, box);
    view->ui.canvas.clip = clip;
}

static void drag_divider(struct view *view, const struct hit *hit)
{
    struct box screen = canvas_bounds(&view->ui.canvas);
    double side = (view->ui.pointer.at.x - GAP) / screen.w;
    double below = (screen.h - LEGEND - view->ui.pointer.at.y) / screen.h;
    if (hit->value == PANE_TIMELINE)
        view->timeline_share = CLAMP(below, 0.15, 0.6);
    else
        view->side_share = CLAMP(side, 0.2, 0.45);
}

static void divider(struct view *view, struct box box, enum pane pane)
{
    if (ui_hit(&view->ui, (struct hit){box, .drag = drag_divider, .value = pane}))
        draw_rounded(&view->ui.canvas, box_inset(box, 2, 2), 1, INK_ACCENT);
}

static void paint_all(struct view *view, struct box room, struct box screen)
{
    double side_share = view->side_share > 0 ? view->side_share : 0.31;
    struct box side = cut_left(&room, round(screen.w * side_share));
    divider(view, cut_left(&room, GAP), PANE_DIAGNOSIS);
    double wanted = diagnosis_height(view, side.w);
    paint(view, PANE_DIAGNOSIS, cut_top(&side, round(MIN(wanted, side.h * 0.64))));
    cut_top(&side, GAP);
    paint(view, PANE_PROGRAM, side);

    double timeline_share = view->timeline_share > 0 ? view->timeline_share : 0.31;
    paint(view, PANE_TIMELINE, cut_bottom(&room, round(screen.h * timeline_share)));
    divider(view, cut_bottom(&room, GAP), PANE_TIMELINE);
    double array = MAX(MIN(array_width(view), room.w - LEAST_QUEUES), room.w * 0.36);
    paint(view, PANE_ARRAY, cut_left(&room, round(MIN(array, room.w * 0.56))));
    cut_left(&room, GAP);
    paint(view, PANE_QUEUES, room);
}

void draw_frame(struct view *view)
{
    struct ui *ui = &view->ui;
    ui_begin_frame(ui);
    struct box screen = canvas_bounds(&ui->canvas);
    draw_fill(&ui->canvas, screen, INK_WINDOW);
    if (!view->session) {
        text_centred(ui, screen, FACE_TITLE, INK_DIM,
                     ui_format(ui, "Simulating %s…", input_title(view)));
        return;
    }
    struct box room = box_inset(screen, GAP, 0);
    draw_toolbar(view, cut_top(&room, TOOLBAR));
    draw_legend(view, cut_bottom(&room, LEGEND));
    if (view->enlarged)
        paint(view, view->enlarged, room);
    else
        paint_all(view, room, screen);
    if (view->helping)
        draw_help(view, screen);
    ui_draw_tip(ui);
}
