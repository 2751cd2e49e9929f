/* Text that fits its room, and the few widgets that the panes share. */
#include "viz/draw/ui.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#define ELLIPSIS "…"

enum { TIP_WIDTH = 460, FADE = 18 };

void ui_begin_frame(struct ui *ui)
{
    arena_free(&ui->arena);
    *ui = (struct ui){.canvas = ui->canvas, .fonts = ui->fonts, .pointer = ui->pointer};
    ui->canvas.clip = canvas_bounds(&ui->canvas);
}

void ui_free(struct ui *ui)
{
    arena_free(&ui->arena);
    fonts_close(ui->fonts);
    g_free(ui->canvas.pixels);
}

const char *ui_number(struct ui *ui, uint64_t number)
{
    return number < 1000
               ? ui_format(ui, "%" PRIu64, number)
               : ui_format(ui, "%s,%03" PRIu64, ui_number(ui, number / 1000), number % 1000);
}

bool ui_hit(struct ui *ui, struct hit hit)
{
    hit.box = box_meet(hit.box, ui->canvas.clip);
    if (hit.box.w > 0 && hit.box.h > 0)
        *VEC_ADD(&ui->arena, ui->hits) = hit;
    return !ui->pointer.dragging && box_holds(hit.box, ui->pointer.at);
}

double text_width(struct ui *ui, enum face face, const char *text)
{
    double width;
    font_fit(ui->fonts, face, text, strlen(text), INFINITY, &width);
    return width;
}

/* Returns the text, or as much as fits and an ellipsis. */
static const char *shortened(struct ui *ui, enum face face, const char *text, double room,
                             double *width)
{
    size_t length = strlen(text);
    if (font_fit(ui->fonts, face, text, length, room, width) == length)
        return text;
    double dots = text_width(ui, face, ELLIPSIS);
    length = font_fit(ui->fonts, face, text, length, room - dots, width);
    if (!length)
        return "";
    *width += dots;
    return ui_format(ui, "%.*s" ELLIPSIS, (int)length, text);
}

static void put(struct ui *ui, struct box box, enum face face, colour ink, const char *text)
{
    struct box letters = box_around(box_centre(box), box.w, font_size(face));
    struct box visible = box_meet(letters, ui->canvas.clip);
    if (!*text || visible.h < letters.h - 0.01 || visible.w <= 0)
        return;
    font_draw(ui->fonts, &ui->canvas, face, (struct point){box.x, box_centre(box).y}, text,
              strlen(text), ink);
    *VEC_ADD(&ui->arena, ui->texts) = (struct shown_text){letters, text};
}

struct box text_left(struct ui *ui, struct box *room, enum face face, colour ink, const char *text)
{
    double width;
    text = shortened(ui, face, text, room->w, &width);
    struct box box = cut_left(room, width);
    put(ui, box, face, ink, text);
    return box;
}

struct box text_right(struct ui *ui, struct box *room, enum face face, colour ink, const char *text)
{
    double width;
    text = shortened(ui, face, text, room->w, &width);
    struct box box = cut_right(room, width);
    put(ui, box, face, ink, text);
    return box;
}

void text_centred(struct ui *ui, struct box room, enum face face, colour ink, const char *text)
{
    double width;
    text = shortened(ui, face, text, room.w, &width);
    put(ui, box_around(box_centre(room), width, room.h), face, ink, text);
}

static size_t line_length(struct ui *ui, enum face face, const char *text, double room)
{
    double width;
    size_t length = strcspn(text, "\n");
    size_t fitting = font_fit(ui->fonts, face, text, length, room, &width);
    if (fitting == length)
        return length;
    for (size_t space = fitting; space > 0; space--)
        if (text[space] == ' ')
            return space;
    return MAX(fitting, 1);
}

struct box text_wrapped(struct ui *ui, struct box *room, enum face face, colour ink,
                        const char *text)
{
    struct box all = {room->x, room->y, 0, 0};
    while (*text) {
        size_t length = line_length(ui, face, text, room->w);
        struct box line = cut_top(room, font_size(face) + 5);
        double width = text_left(ui, &line, face, ink, arena_strndup(&ui->arena, text, length)).w;
        all.w = MAX(all.w, width);
        text += length + strspn(text + length, " \n");
    }
    all.h = room->y - all.y;
    return all;
}

void ui_draw_tip(struct ui *ui)
{
    const char *tip = NULL;
    VEC_FOR (hit, ui->hits)
        if (box_holds(hit->box, ui->pointer.at) && (hit->tip || hit->click))
            tip = hit->tip;
    if (!tip || ui->pointer.dragging)
        return;
    struct box screen = canvas_clip(&ui->canvas, (struct box){0});
    struct box box = text_wrapped(ui, &(struct box){0, 0, TIP_WIDTH, 1e6}, FACE_TEXT, 0, tip);
    ui->canvas.clip = screen;
    box = box_inset(box, -PAD, -GAP);
    box.x = MIN(ui->pointer.at.x + 12, screen.w - box.w - GAP);
    box.y = ui->pointer.at.y + 20 + box.h < screen.h ? ui->pointer.at.y + 20
                                                     : ui->pointer.at.y - 10 - box.h;
    draw_rounded(&ui->canvas, box, RADIUS, INK_RAISED);
    draw_outline(&ui->canvas, box, RADIUS, 1, INK_FAINT);
    text_wrapped(ui, &(struct box){box.x + PAD, box.y + GAP, TIP_WIDTH, box.h}, FACE_TEXT, INK_TEXT,
                 tip);
}

struct box ui_pill(struct ui *ui, struct box *room, colour ink, bool solid, const char *text)
{
    struct box box = cut_left(room, text_width(ui, FACE_SMALL_BOLD, text) + 12);
    box = box_around(box_centre(box), box.w, MIN(box.h, 18));
    draw_rounded(&ui->canvas, box, 4, solid ? ink : faded(ink, 0.17));
    text_centred(ui, box, FACE_SMALL_BOLD, solid ? INK_WINDOW : ink, text);
    cut_left(room, GAP);
    return box;
}

void ui_link(struct ui *ui, struct box *room, enum face face, const char *text, struct hit hit)
{
    hit.box = text_left(ui, room, face, INK_ACCENT, text);
    double under = box_centre(hit.box).y + font_size(face) / 2 + 1;
    if (ui_hit(ui, hit))
        draw_fill(&ui->canvas, (struct box){hit.box.x, under, hit.box.w, 1}, INK_ACCENT);
}

colour ui_button(struct ui *ui, struct hit hit, bool active)
{
    bool hovered = ui_hit(ui, hit);
    draw_rounded(&ui->canvas, hit.box, 5, active ? INK_ACCENT : hovered ? INK_RAISED : INK_CARD);
    return active ? INK_WINDOW : hovered ? INK_BRIGHT : INK_TEXT;
}

void ui_row(struct ui *ui, struct hit hit, colour tint)
{
    if (tint)
        draw_fill(&ui->canvas, hit.box, tint);
    if (ui_hit(ui, hit))
        draw_fill(&ui->canvas, hit.box, faded(INK_BRIGHT, 0.05));
}

static void turn_scroll(struct view *view G_GNUC_UNUSED, const struct hit *hit, struct point turn)
{
    hit->scroll->offset -= turn.y * SCROLL_STEP;
}

static void drag_scroll(struct view *view G_GNUC_UNUSED, const struct hit *hit)
{
    const struct pointer *pointer = hit->target;
    hit->scroll->offset =
        (pointer->at.y - hit->box.y) / hit->box.h * hit->scroll->content - hit->box.h / 2;
}

struct box ui_scroll(struct ui *ui, struct scroll *scroll, struct box window, double item_top,
                     double item_height)
{
    bool hidden = item_top < scroll->offset || item_top + item_height > scroll->offset + window.h;
    if (scroll->reveal && scroll->gently)
        scroll->offset = MIN(MAX(scroll->offset, item_top + item_height - window.h), item_top);
    else if (scroll->reveal && hidden)
        scroll->offset = item_top - item_height * floor(MAX(window.h / item_height - 1, 0) / 2);
    scroll->reveal = false;
    scroll->offset = round(MAX(MIN(scroll->offset, scroll->content - window.h), 0));
    ui_hit(ui, (struct hit){window, .wheel = turn_scroll, .scroll = scroll});
    struct box bar = cut_right(&window, PAD);
    if (scroll->content > window.h + 1) {
        bool hovered = ui_hit(
            ui, (struct hit){bar, .drag = drag_scroll, .target = &ui->pointer, .scroll = scroll});
        double length = MAX(bar.h * bar.h / scroll->content, 20);
        double top = (bar.h - length) * scroll->offset / (scroll->content - bar.h);
        draw_rounded(&ui->canvas, (struct box){bar.x + 3, bar.y + top, 4, length}, 2,
                     hovered ? INK_DIM : INK_FAINT);
    }
    return (struct box){window.x, window.y - scroll->offset, window.w, 1e9};
}

void ui_fade_edges(struct ui *ui, const struct scroll *scroll, struct box window)
{
    bool above = scroll->offset > 0, below = scroll->offset + window.h + GAP < scroll->content;
    cut_right(&window, PAD);
    for (int line = 0; line < FADE; line++) {
        colour ink = faded(INK_PANE, MIN(1.4 * (FADE - line) / FADE, 1));
        if (above)
            draw_fill(&ui->canvas, cut_top(&window, 1), ink);
        if (below)
            draw_fill(&ui->canvas, cut_bottom(&window, 1), ink);
    }
}
