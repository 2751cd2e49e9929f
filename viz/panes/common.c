/* Pane headers, and the clicks that link one pane to another. */
#include "viz/commands.h"
#include "viz/panes/panes.h"

static void click_title(struct view *view, const struct hit *hit)
{
    view->enlarged = view->enlarged ? PANE_NONE : (enum pane)hit->value;
    view->source.reveal = view->listing.reveal = view->timeline.reveal = true;
}

struct box begin_pane(struct view *view, enum pane pane, struct box *box, const char *title)
{
    struct ui *ui = &view->ui;
    draw_rounded(&ui->canvas, *box, RADIUS, INK_PANE);
    struct box header = cut_top(box, PANE_HEADER);
    draw_fill(&ui->canvas, (struct box){header.x, box->y - 1, header.w, 1}, INK_RULE);
    header = box_inset(header, PAD, 0);
    struct box name = text_left(ui, &header, FACE_BOLD, INK_TEXT, title);
    ui_hit(ui, (struct hit){name, .click = click_title, .value = pane,
                            .tip = view->enlarged ? "Show all panes" : "Enlarge this pane"});
    cut_left(&header, PAD);
    cut_bottom(box, 4);
    return header;
}

void key_button(struct view *view, struct box *room, const char *label, const char *key,
                const char *tip, bool active)
{
    struct box box = cut_right(room, MAX(text_width(&view->ui, FACE_TEXT, label) + 16, 24));
    box = box_around(box_centre(box), box.w, MIN(box.h - 8, 26));
    colour ink = ui_button(&view->ui, command_hit(view, box, key, tip), active);
    text_centred(&view->ui, box, FACE_TEXT, ink, label);
    cut_right(room, 4);
}

void draw_link_badge(struct view *view, struct point centre, size_t link, bool culprit)
{
    struct ui *ui = &view->ui;
    struct box box = box_around(centre, 16, 16);
    draw_disc(&ui->canvas, centre, 8, culprit ? INK_RED : INK_WINDOW);
    draw_outline(&ui->canvas, box, 8, 1.4, INK_RED);
    text_centred(ui, box, link < 10 ? FACE_SMALL_BOLD : FACE_SMALL,
                 culprit ? INK_WINDOW : INK_BRIGHT, ui_format(ui, "%zu", link));
}

colour finding_ink(const struct finding *finding)
{
    static const colour inks[] = {
        [SEVERITY_ERROR] = INK_RED,
        [SEVERITY_UNDECIDED] = INK_VIOLET,
        [SEVERITY_WARNING] = INK_YELLOW,
        [SEVERITY_NOTE] = INK_DIM,
    };
    return inks[finding->severity];
}

static void click_select(struct view *view, const struct hit *hit)
{
    view_select(view, (actor_id)hit->value);
}

struct hit select_hit(struct box box, actor_id actor)
{
    return (struct hit){box, .click = click_select, .value = actor};
}

static void click_follow(struct view *view, const struct hit *hit)
{
    view_follow(view, (actor_id)hit->value);
}

struct hit follow_hit(struct box box, actor_id actor)
{
    return (struct hit){box, .click = click_follow, .value = actor,
                        .tip = "Go to what it waits for"};
}

static void click_origin(struct view *view, const struct hit *hit)
{
    view_show_origin(view, hit->target);
}

struct hit origin_hit(struct box box, const struct origin *origin)
{
    return (struct hit){box, .click = click_origin, .target = origin};
}

static void click_finding(struct view *view, const struct hit *hit)
{
    view_show_finding(view, hit->target);
}

struct hit finding_hit(struct box box, const struct finding *finding)
{
    return (struct hit){box, .click = click_finding, .target = finding, .tip = finding->message};
}
