/* Points and rectangles in logical pixels. Layouts are made by cutting strips off a box. */
#ifndef AIESIM_VIZ_DRAW_BOX_H
#define AIESIM_VIZ_DRAW_BOX_H

#include <glib.h>
#include <stdbool.h>

struct point {
    double x, y;
};

struct box {
    double x, y, w, h;
};

static inline double box_right(struct box box)
{
    return box.x + box.w;
}

static inline double box_bottom(struct box box)
{
    return box.y + box.h;
}

static inline struct point box_centre(struct box box)
{
    return (struct point){box.x + box.w / 2, box.y + box.h / 2};
}

static inline struct box box_around(struct point centre, double w, double h)
{
    return (struct box){centre.x - w / 2, centre.y - h / 2, w, h};
}

static inline struct box box_inset(struct box box, double x, double y)
{
    return (struct box){box.x + x, box.y + y, MAX(box.w - 2 * x, 0), MAX(box.h - 2 * y, 0)};
}

static inline bool box_holds(struct box box, struct point at)
{
    return at.x >= box.x && at.x < box_right(box) && at.y >= box.y && at.y < box_bottom(box);
}

static inline struct box box_meet(struct box a, struct box b)
{
    double x = MAX(a.x, b.x), y = MAX(a.y, b.y);
    double right = MIN(box_right(a), box_right(b)), bottom = MIN(box_bottom(a), box_bottom(b));
    return (struct box){x, y, MAX(right - x, 0), MAX(bottom - y, 0)};
}

static inline struct box cut_left(struct box *box, double w)
{
    struct box strip = {box->x, box->y, MIN(w, box->w), box->h};
    box->x += strip.w;
    box->w -= strip.w;
    return strip;
}

static inline struct box cut_right(struct box *box, double w)
{
    w = MIN(w, box->w);
    box->w -= w;
    return (struct box){box_right(*box), box->y, w, box->h};
}

static inline struct box cut_top(struct box *box, double h)
{
    struct box strip = {box->x, box->y, box->w, MIN(h, box->h)};
    box->y += strip.h;
    box->h -= strip.h;
    return strip;
}

static inline struct box cut_bottom(struct box *box, double h)
{
    h = MIN(h, box->h);
    box->h -= h;
    return (struct box){box->x, box_bottom(*box), box->w, h};
}

#endif
