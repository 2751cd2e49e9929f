/* Smooth shapes, drawn into memory. A window and a screenshot therefore get the same pixels. */
#ifndef AIESIM_VIZ_DRAW_CANVAS_H
#define AIESIM_VIZ_DRAW_CANVAS_H

#include "viz/draw/box.h"

#include <stdint.h>
#include <stdio.h>

typedef uint32_t colour; /* 0xAARRGGBB */

struct canvas {
    uint32_t *pixels;
    int width, height;
    double scale; /* device pixels to a logical one */
    struct box clip;
};

static inline colour faded(colour ink, double opacity)
{
    return (ink & 0xFFFFFF) | (uint32_t)((ink >> 24) * opacity) << 24;
}

void canvas_resize(struct canvas *canvas, int width, int height, double scale);
struct box canvas_bounds(const struct canvas *canvas);
/* Narrows the clip, and returns the old one for the caller to put back. */
struct box canvas_clip(struct canvas *canvas, struct box box);

void draw_fill(struct canvas *canvas, struct box box, colour ink);
void draw_hatch(struct canvas *canvas, struct box box, colour ink);
void draw_rounded(struct canvas *canvas, struct box box, double radius, colour ink);
void draw_outline(struct canvas *canvas, struct box box, double radius, double width, colour ink);
void draw_disc(struct canvas *canvas, struct point centre, double radius, colour ink);
void draw_line(struct canvas *canvas, struct point from, struct point to, double width, colour ink);
void draw_dashes(struct canvas *canvas, struct point from, struct point to, double width,
                 double dash, colour ink);
/* Convex, with its corners in clockwise order on the screen. */
void draw_polygon(struct canvas *canvas, const struct point *corners, int count, colour ink);
/* A triangle with its tip at `tip`, pointing away from `from`. */
void draw_arrowhead(struct canvas *canvas, struct point from, struct point tip, double size,
                    colour ink);
/* `coverage` has a byte for each device pixel; x and y are in device pixels too. */
void draw_mask(struct canvas *canvas, int x, int y, int width, int height, const uint8_t *coverage,
               colour ink);

/* The caller checks the stream for errors. */
void canvas_write_png(FILE *out, const void *canvas);

#endif
