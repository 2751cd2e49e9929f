/* How each phase looks. Every one has a shape of its own, so colour is never the only sign. */
#ifndef AIESIM_VIZ_DRAW_SYMBOLS_H
#define AIESIM_VIZ_DRAW_SYMBOLS_H

#include "sim/observe/trace/recording.h"
#include "viz/draw/canvas.h"

extern const struct phase_look {
    const char *name;
    colour ink;
} phase_looks[PHASES];

void draw_phase_symbol(struct canvas *canvas, enum activity_group phase, struct point centre,
                       double size);
/* A stretch of the timeline. */
void draw_phase_band(struct canvas *canvas, enum activity_group phase, struct box box);
/* A piece of a route. */
void draw_phase_line(struct canvas *canvas, enum activity_group phase, struct point from,
                     struct point to, double width, double opacity);
void draw_cross(struct canvas *canvas, struct point centre, double size, colour ink);
void draw_diamond(struct canvas *canvas, struct point centre, double size, colour ink);

#endif
