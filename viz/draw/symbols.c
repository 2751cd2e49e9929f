/* Symbols are drawn from shapes, so that they do not depend on the font. */
#include "viz/draw/symbols.h"

#include "viz/draw/theme.h"

enum { DOT_PITCH = 5 };

const struct group_look group_looks[ACTIVITY_GROUPS] = {
    [GROUP_IDLE] = {"idle", INK_FAINT},
    [GROUP_MOVING] = {"moving", INK_GREEN},
    [GROUP_WORKING] = {"working", INK_BLUE},
    [GROUP_LOCK] = {"waiting on a lock", INK_VIOLET},
    [GROUP_STARVED] = {"starved", INK_YELLOW},
    [GROUP_BLOCKED] = {"pushed back", INK_ORANGE},
    [GROUP_AWAITING] = {"token, poll or hold", INK_CYAN},
    [GROUP_ERROR] = {"error", INK_RED},
};

void draw_cross(struct canvas *canvas, struct point centre, double size, colour ink)
{
    double x = centre.x, y = centre.y, r = size * 0.36;
    draw_line(canvas, (struct point){x - r, y - r}, (struct point){x + r, y + r}, size / 5, ink);
    draw_line(canvas, (struct point){x - r, y + r}, (struct point){x + r, y - r}, size / 5, ink);
}

void draw_diamond(struct canvas *canvas, struct point centre, double size, colour ink)
{
    double x = centre.x, y = centre.y, r = size / 2;
    draw_polygon(canvas, (struct point[]){{x, y - r}, {x + r, y}, {x, y + r}, {x - r, y}}, 4, ink);
}

void draw_group_symbol(struct canvas *canvas, enum activity_group group, struct point centre,
                       double size)
{
    colour ink = group_looks[group].ink;
    double x = centre.x, y = centre.y, r = size / 2;
    struct box box = box_around(centre, size, size);
    switch (group) {
    case GROUP_MOVING:
        draw_arrowhead(canvas, centre, (struct point){x + r * 0.9, y}, size * 0.88, ink);
        break;
    case GROUP_WORKING:
        draw_rounded(canvas, box_inset(box, size / 10, size / 10), 1, ink);
        break;
    case GROUP_LOCK:
        draw_outline(canvas, box_inset(box, size * 0.2, 0), r * 0.6, size / 8, ink);
        draw_rounded(canvas, cut_bottom(&box, size * 0.58), 1, ink);
        break;
    case GROUP_STARVED:
        draw_outline(canvas, box, r, size / 6, ink);
        break;
    case GROUP_BLOCKED:
        box = box_inset(box, size / 10, 0);
        draw_fill(canvas, cut_left(&box, size * 0.3), ink);
        draw_fill(canvas, cut_right(&box, size * 0.3), ink);
        break;
    case GROUP_AWAITING:
        draw_arrowhead(canvas, (struct point){x, y - r}, (struct point){x, y + r * 0.3}, r * 1.3,
                       ink);
        draw_arrowhead(canvas, (struct point){x, y + r}, (struct point){x, y - r * 0.3}, r * 1.3,
                       ink);
        break;
    case GROUP_ERROR:
        draw_cross(canvas, centre, size, ink);
        break;
    default:
        draw_disc(canvas, centre, size / 5, ink);
    }
}

void draw_group_band(struct canvas *canvas, enum activity_group group, struct box box)
{
    colour ink = group_looks[group].ink;
    if (group == GROUP_IDLE)
        return;
    bool waits = group >= GROUP_LOCK && group != GROUP_ERROR;
    draw_fill(canvas, box, faded(ink, waits ? 0.17 : 0.9));
    if (group == GROUP_BLOCKED)
        draw_hatch(canvas, box, faded(ink, 0.6));
    if (group == GROUP_LOCK)
        draw_fill(canvas, cut_bottom(&box, 2), ink);
    if (group == GROUP_AWAITING)
        draw_fill(canvas, cut_top(&box, 1), ink);
    if (group != GROUP_STARVED)
        return;
    /* The dots lie on one grid, so that narrow stretches side by side look like a wide one. */
    for (int dot = (int)(box.x / DOT_PITCH); dot * DOT_PITCH < box_right(box); dot++)
        draw_fill(canvas, box_meet(box, (struct box){dot * DOT_PITCH, box_bottom(box) - 2, 2, 2}),
                  ink);
}

void draw_group_line(struct canvas *canvas, enum activity_group group, struct point from,
                     struct point to, double width, double opacity)
{
    colour ink = faded(group_looks[group].ink, opacity);
    if (group == GROUP_STARVED || group == GROUP_BLOCKED)
        draw_dashes(canvas, from, to, width, group == GROUP_STARVED ? 0.5 : 5, ink);
    else
        draw_line(canvas, from, to, width, ink);
}
