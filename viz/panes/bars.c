/* The toolbar, the legend and the help. */
#include "viz/commands.h"
#include "viz/draw/symbols.h"
#include "viz/panes/panes.h"
#include "viz/words.h"

enum { HELP_WIDTH = 860, HELP_LINE = 23, HELP_KEYS = 168 };

struct transport {
    const char *key, *tip;
    int direction;
    int arrows;
    bool bar;
};

static const struct transport transports[] = {
    {"End", "The last event", 1, 1, true},          {"]", "Next instruction", 1, 2, false},
    {"Right", "Next event", 1, 1, false},           {"Space", "Play or pause", 0, 0, false},
    {"Left", "Previous event", -1, 1, false},       {"[", "Previous instruction", -1, 2, false},
    {"Home", "The first instruction", -1, 1, true},
};

static void draw_play(struct view *view, struct point at, colour ink)
{
    struct canvas *canvas = &view->ui.canvas;
    if (view->playing) {
        draw_fill(canvas, (struct box){at.x - 5, at.y - 6, 4, 12}, ink);
        draw_fill(canvas, (struct box){at.x + 1, at.y - 6, 4, 12}, ink);
    } else {
        draw_arrowhead(canvas, at, (struct point){at.x + 7, at.y}, 12, ink);
    }
}

static void draw_transport(struct view *view, struct box *room, const struct transport *button)
{
    struct canvas *canvas = &view->ui.canvas;
    struct point at = box_centre(cut_right(room, button->direction ? 31 : 43));
    struct box box = box_around(at, button->direction ? 28 : 40, 26);
    colour ink = ui_button(&view->ui, command_hit(view, box, button->key, button->tip),
                           !button->direction && view->playing);
    if (!button->direction)
        draw_play(view, at, ink);
    double way = button->direction;
    for (int arrow = 0; arrow < button->arrows; arrow++) {
        struct point tip = {at.x + way * (button->bar ? 0 : button->arrows * 2.5 - arrow * 6),
                            at.y};
        draw_line(canvas, (struct point){tip.x - way * 4, tip.y - 4}, tip, 1.6, ink);
        draw_line(canvas, (struct point){tip.x - way * 4, tip.y + 4}, tip, 1.6, ink);
    }
    if (button->bar)
        draw_fill(canvas, box_around((struct point){at.x + way * 4, at.y}, 2, 10), ink);
}

static void draw_clock(struct view *view, struct box box)
{
    struct ui *ui = &view->ui;
    text_left(ui, &box, FACE_TEXT, INK_DIM, "cycle ");
    text_left(ui, &box, FACE_BOLD, INK_BRIGHT, ui_number(ui, view->cursor));
    text_left(ui, &box, FACE_TEXT, INK_DIM,
              ui_format(ui, " of %s", ui_number(ui, view->recording->end)));
    if (view->speed != 1)
        text_left(ui, &box, FACE_TEXT, INK_ACCENT, ui_format(ui, "  ×%.2g", view->speed));
}

static void draw_run_switch(struct view *view, struct box *room)
{
    bool witness = view->run->witnessed;
    key_button(view, room, "Witness", witness ? "" : "r",
               witness ? NULL : "The timing under which it goes wrong", witness);
    key_button(view, room, "Nominal", witness ? "r" : "",
               witness ? "The run at the expected timing" : NULL, !witness);
    cut_right(room, PAD);
}

void draw_toolbar(struct view *view, struct box box)
{
    static const colour verdict_inks[] = {
        [VERDICT_OK] = INK_GREEN,         [VERDICT_FAULT] = INK_RED,   [VERDICT_REJECTED] = INK_RED,
        [VERDICT_UNDECIDED] = INK_VIOLET, [VERDICT_RACE] = INK_ORANGE,
    };
    struct ui *ui = &view->ui;
    key_button(view, &box, "? Keys", "?", NULL, view->helping);
    cut_right(&box, PAD);
    if (finding_has_witness(view->finding))
        draw_run_switch(view, &box);
    double digits = text_width(ui, FACE_BOLD, ui_number(ui, view->recording->end));
    draw_clock(view, cut_right(&box, 2 * digits + 110));
    cut_right(&box, 14);
    for (size_t index = 0; index < G_N_ELEMENTS(transports); index++)
        draw_transport(view, &box, &transports[index]);

    box = box_inset(box, PAD, 0);
    text_left(ui, &box, FACE_TITLE, INK_BRIGHT, "aiesim");
    cut_left(&box, 14);
    enum verdict verdict = view->session->verdict;
    g_autofree char *name = g_ascii_strup(verdict_name(verdict), -1);
    ui_pill(ui, &box, verdict_inks[verdict], true, arena_strdup(&ui->arena, name));
    cut_left(&box, 4);
    text_left(ui, &box, FACE_TEXT, INK_TEXT, input_title(view));
    cut_left(&box, PAD);
    const char *device = view->session->job->program.device->name;
    if (text_width(ui, FACE_TEXT, device) <= box.w)
        text_left(ui, &box, FACE_TEXT, INK_DIM, device);
}

static void draw_swatch(struct ui *ui, struct box *room, colour ink, const char *name)
{
    if (room->w < text_width(ui, FACE_SMALL, name) + 28)
        return;
    draw_fill(&ui->canvas, box_inset(cut_left(room, 28), 3, 11), ink);
    text_left(ui, room, FACE_SMALL, INK_DIM, name);
    cut_left(room, 20);
}

void draw_legend(struct view *view, struct box box)
{
    struct ui *ui = &view->ui;
    box = box_inset(box, PAD, 0);
    const char *notice = view->run->is_opening
                             ? "This is the beginning of the run; the rest is being recorded…"
                         : view->recording->cut_short
                             ? "The run is too long to record in full; this is its beginning"
                             : NULL;
    if (view->notice || notice)
        text_right(ui, &box, FACE_TEXT, INK_ACCENT, view->notice ? view->notice : notice);
    for (enum activity_group group = GROUP_MOVING; group < ACTIVITY_GROUPS; group++) {
        if (box.w < text_width(ui, FACE_SMALL, group_looks[group].name) + 50)
            return;
        draw_group_symbol(&ui->canvas, group, box_centre(cut_left(&box, 10)), 10);
        draw_group_band(&ui->canvas, group, box_inset(cut_left(&box, 32), 5, 8));
        text_left(ui, &box, FACE_SMALL, INK_DIM, group_looks[group].name);
        cut_left(&box, 20);
    }
    draw_swatch(ui, &box, INK_DIM, "queue depth");
    if (view->path)
        draw_swatch(ui, &box, INK_PINK, "critical path");
}

static void draw_help_heading(struct ui *ui, struct box *column, const char *heading)
{
    cut_top(column, GAP);
    struct box line = cut_top(column, HELP_LINE);
    text_left(ui, &line, FACE_BOLD, INK_ACCENT, heading);
}

static void draw_help_line(struct ui *ui, struct box *column, const char *const keys[2],
                           const char *help)
{
    struct box line = cut_top(column, HELP_LINE);
    struct box caps = cut_left(&line, HELP_KEYS);
    for (int which = 0; which < 2 && keys[which]; which++) {
        double width = text_width(ui, FACE_SMALL, keys[which]) + 12;
        struct box cap = box_inset(cut_left(&caps, MAX(width, 22)), 0, 2);
        draw_rounded(&ui->canvas, cap, 4, INK_RAISED);
        text_centred(ui, cap, FACE_SMALL, INK_BRIGHT, keys[which]);
        cut_left(&caps, 4);
    }
    text_left(ui, &line, FACE_TEXT, INK_TEXT, help);
}

static const struct key_command gestures[] = {
    {"Mouse", {"click a waiter"}, "go to what it waits for", NULL},
    {NULL, {"click a line"}, "go to when it next runs", NULL},
    {NULL, {"drag the ruler"}, "scrub", NULL},
    {NULL, {"wheel", "drag"}, "zoom and pan the timeline", NULL},
    {NULL, {"Shift+drag", "right drag"}, "measure", NULL},
};

void draw_help(struct view *view, struct box screen)
{
    struct ui *ui = &view->ui;
    draw_fill(&ui->canvas, screen, faded(INK_WINDOW, 0.8));
    ui_hit(ui, command_hit(view, screen, "?", NULL));
    struct box box = box_around(box_centre(screen), HELP_WIDTH, 21 * HELP_LINE + 76);
    draw_rounded(&ui->canvas, box, 10, INK_PANE);
    draw_outline(&ui->canvas, box, 10, 1, INK_RAISED);
    box = box_inset(box, 24, 14);
    struct box title = cut_top(&box, 28);
    text_left(ui, &title, FACE_TITLE, INK_BRIGHT, "Keys and mouse");
    struct box column = cut_left(&box, box.w / 2);
    unsigned groups = 0;
    for (size_t index = 0; index < command_count + G_N_ELEMENTS(gestures); index++) {
        const struct key_command *command =
            index < command_count ? &commands[index] : &gestures[index - command_count];
        if (command->group && ++groups == 4)
            column = box;
        if (command->group)
            draw_help_heading(ui, &column, command->group);
        draw_help_line(ui, &column, command->keys, command->help);
    }
}
