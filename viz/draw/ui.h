/* Immediate-mode widgets. Drawing a frame also lists what the pointer can do in it. */
#ifndef AIESIM_VIZ_DRAW_UI_H
#define AIESIM_VIZ_DRAW_UI_H

#include "model/arena.h"
#include "viz/draw/font.h"
#include "viz/draw/theme.h"

struct view;

enum { SCROLL_STEP = 48 };

struct scroll {
    double offset, content;
    bool reveal; /* the next frame brings the current item into sight */
    bool gently; /* by the least move, and not to the middle */
};

/* Part of the frame that answers the pointer. A later one covers an earlier one. */
struct hit {
    struct box box;
    void (*click)(struct view *view, const struct hit *hit);
    void (*drag)(struct view *view, const struct hit *hit);
    void (*wheel)(struct view *view, const struct hit *hit, struct point turn);
    uint64_t value;
    const void *target;
    struct scroll *scroll;
    const char *tip;
};

struct pointer {
    struct point at, pressed_at, moved; /* `moved`: since the last call of `drag` */
    bool dragging, shift, secondary;
};

/* Kept so that a frame can be checked, and driven, by what it says. */
struct shown_text {
    struct box box;
    const char *text;
};

struct ui {
    struct canvas canvas;
    struct fonts *fonts;
    struct pointer pointer;
    struct arena arena; /* lasts for one frame */
    VEC(struct hit) hits;
    VEC(struct shown_text) texts;
};

void ui_begin_frame(struct ui *ui);
void ui_free(struct ui *ui);
#define ui_format(ui, ...) arena_printf(&(ui)->arena, __VA_ARGS__)
/* "1,234,567" */
const char *ui_number(struct ui *ui, uint64_t number);

/* Returns whether the pointer is over it. */
bool ui_hit(struct ui *ui, struct hit hit);
void ui_draw_tip(struct ui *ui);

/* One line, centred on the height of `room` and shortened to fit it. Its width is cut off `room`,
 * and its box returned. A line that the clip would cut through is left out. */
struct box text_left(struct ui *ui, struct box *room, enum face face, colour ink, const char *text);
struct box text_right(struct ui *ui, struct box *room, enum face face, colour ink,
                      const char *text);
void text_centred(struct ui *ui, struct box room, enum face face, colour ink, const char *text);
double text_width(struct ui *ui, enum face face, const char *text);
/* Wrapped lines, cut off the top of `room`. */
struct box text_wrapped(struct ui *ui, struct box *room, enum face face, colour ink,
                        const char *text);

/* These too are cut off the left of `room`. */
struct box ui_pill(struct ui *ui, struct box *room, colour ink, bool solid, const char *text);
void ui_link(struct ui *ui, struct box *room, enum face face, const char *text, struct hit hit);

/* Draws a button's face in `hit.box`, and returns the ink for its label. */
colour ui_button(struct ui *ui, struct hit hit, bool active);
/* A list line's background, in `hit.box`. */
void ui_row(struct ui *ui, struct hit hit, colour tint);

/* Call with the content's height set. Keeps `item`, measured from the content's top, in sight if
 * that was asked for, and draws the scroll bar. Returns the whole content's box. */
struct box ui_scroll(struct ui *ui, struct scroll *scroll, struct box window, double item_top,
                     double item_height);

/* Call after the content. It melts into the pane at each edge beyond which there is more. */
void ui_fade_edges(struct ui *ui, const struct scroll *scroll, struct box window);

#endif
