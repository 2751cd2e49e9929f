/* How each group of activities looks. Each has its own shape, so colour is never the only sign. */
#ifndef AIESIM_VIZ_DRAW_SYMBOLS_H
#define AIESIM_VIZ_DRAW_SYMBOLS_H

#include "sim/observe/trace/recording.h"
#include "viz/draw/canvas.h"

extern const struct group_look {
    const char *name;
    colour ink;
} group_looks[ACTIVITY_GROUPS];

void draw_group_symbol(struct canvas *canvas, enum activity_group group, struct point centre,
                       double size);
/* A stretch of the timeline. */
void draw_group_band(struct canvas *canvas, enum activity_group group, struct box box);
/* A piece of a route. */
void draw_group_line(struct canvas *canvas, enum activity_group group, struct point from,
                     struct point to, double width, double opacity);
void draw_cross(struct canvas *canvas, struct point centre, double size, colour ink);
void draw_diamond(struct canvas *canvas, struct point centre, double size, colour ink);

#endif
