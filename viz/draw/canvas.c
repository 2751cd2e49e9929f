/* Straight edges are snapped to device pixels; the rest is shaded by distance from the edge. */
#include "viz/draw/canvas.h"

#include <math.h>
#include <png.h>

struct pixels {
    int left, top, right, bottom;
};

void canvas_resize(struct canvas *canvas, int width, int height, double scale)
{
    canvas->pixels = g_renew(uint32_t, canvas->pixels, (size_t)width * (size_t)height);
    canvas->width = width;
    canvas->height = height;
    canvas->scale = scale;
    canvas->clip = canvas_bounds(canvas);
}

struct box canvas_bounds(const struct canvas *canvas)
{
    return (struct box){0, 0, canvas->width / canvas->scale, canvas->height / canvas->scale};
}

struct box canvas_clip(struct canvas *canvas, struct box box)
{
    struct box old = canvas->clip;
    canvas->clip = box_meet(old, box);
    return old;
}

static inline int device(const struct canvas *canvas, double logical)
{
    return (int)(logical * canvas->scale + 0.5);
}

static inline struct pixels clipped(const struct canvas *canvas, struct box box)
{
    box = box_meet(box, canvas->clip);
    if (box.w <= 0 || box.h <= 0)
        return (struct pixels){0};
    return (struct pixels){device(canvas, box.x), device(canvas, box.y),
                           device(canvas, box_right(box)), device(canvas, box_bottom(box))};
}

static inline uint32_t *row_of(const struct canvas *canvas, int y)
{
    return canvas->pixels + (size_t)y * (size_t)canvas->width;
}

static inline void blend(uint32_t *pixel, colour ink, uint32_t opacity)
{
    uint32_t over = opacity + (opacity >> 7), under = 256 - over;
    uint32_t red_blue = ((ink & 0xFF00FF) * over + (*pixel & 0xFF00FF) * under) >> 8 & 0xFF00FF;
    uint32_t green = ((ink & 0xFF00) * over + (*pixel & 0xFF00) * under) >> 8 & 0xFF00;
    *pixel = 0xFF000000 | red_blue | green;
}

void draw_fill(struct canvas *canvas, struct box box, colour ink)
{
    struct pixels area = clipped(canvas, box);
    for (int y = area.top; y < area.bottom; y++) {
        uint32_t *row = row_of(canvas, y);
        if (ink >> 24 == 0xFF)
            for (int x = area.left; x < area.right; x++)
                row[x] = ink;
        else
            for (int x = area.left; x < area.right; x++)
                blend(&row[x], ink, ink >> 24);
    }
}

void draw_hatch(struct canvas *canvas, struct box box, colour ink)
{
    struct pixels area = clipped(canvas, box);
    int period = MAX(device(canvas, 5), 2);
    for (int y = area.top; y < area.bottom; y++)
        for (int x = area.left + period - 1 - (area.left + y) % period; x < area.right; x += period)
            blend(&row_of(canvas, y)[x], ink, ink >> 24);
}

/* `distance` is negative inside the shape. */
static inline void shade(struct canvas *canvas, struct box bounds, colour ink,
                         double (*distance)(const void *shape, struct point at), const void *shape)
{
    struct pixels area = clipped(canvas, bounds);
    double scale = canvas->scale;
    for (int y = area.top; y < area.bottom; y++)
        for (int x = area.left; x < area.right; x++) {
            struct point at = {(x + 0.5) / scale, (y + 0.5) / scale};
            double coverage = 0.5 - distance(shape, at) * scale;
            if (coverage > 0)
                blend(&row_of(canvas, y)[x], ink, (uint32_t)((ink >> 24) * MIN(coverage, 1)));
        }
}

struct ring {
    struct point centre;
    double inner, outer;
};

static double length_of(double x, double y)
{
    return sqrt(x * x + y * y);
}

static double ring_distance(const void *shape, struct point at)
{
    const struct ring *ring = shape;
    double radius = length_of(at.x - ring->centre.x, at.y - ring->centre.y);
    return MAX(radius - ring->outer, ring->inner - radius);
}

void draw_disc(struct canvas *canvas, struct point centre, double radius, colour ink)
{
    shade(canvas, box_around(centre, 2 * radius + 2, 2 * radius + 2), ink, ring_distance,
          &(struct ring){centre, -1, radius});
}

static double snapped(const struct canvas *canvas, double logical)
{
    return round(logical * canvas->scale) / canvas->scale;
}

/* Draws the four corners, and leaves the box and the radius on whole device pixels. */
static void draw_corners(struct canvas *canvas, struct box *box, double *radius, double inner,
                         colour ink)
{
    double x = snapped(canvas, box->x), y = snapped(canvas, box->y);
    *box = (struct box){x, y, snapped(canvas, box_right(*box)) - x,
                        snapped(canvas, box_bottom(*box)) - y};
    double largest = MIN(box->w, box->h) / 2;
    double r = *radius = floor(MIN(*radius, largest) * canvas->scale) / canvas->scale;
    for (int corner = 0; corner < 4; corner++) {
        bool right = corner & 1, bottom = corner & 2;
        struct box square = {right ? x + box->w - r : x, bottom ? y + box->h - r : y, r, r};
        struct point centre = {square.x + (right ? 0 : r), square.y + (bottom ? 0 : r)};
        shade(canvas, square, ink, ring_distance, &(struct ring){centre, r - inner, r});
    }
}

void draw_rounded(struct canvas *canvas, struct box box, double radius, colour ink)
{
    draw_corners(canvas, &box, &radius, radius + 1, ink);
    draw_fill(canvas, box_inset(cut_top(&box, radius), radius, 0), ink);
    draw_fill(canvas, box_inset(cut_bottom(&box, radius), radius, 0), ink);
    draw_fill(canvas, box, ink);
}

void draw_outline(struct canvas *canvas, struct box box, double radius, double width, colour ink)
{
    draw_corners(canvas, &box, &radius, width, ink);
    struct box across = box_inset(box, radius, 0), down = box_inset(box, 0, radius);
    draw_fill(canvas, cut_top(&across, width), ink);
    draw_fill(canvas, cut_bottom(&across, width), ink);
    draw_fill(canvas, cut_left(&down, width), ink);
    draw_fill(canvas, cut_right(&down, width), ink);
}

struct stroke {
    struct point from, to;
    double radius;
};

static double stroke_distance(const void *shape, struct point at)
{
    const struct stroke *stroke = shape;
    double dx = stroke->to.x - stroke->from.x, dy = stroke->to.y - stroke->from.y;
    double x = at.x - stroke->from.x, y = at.y - stroke->from.y;
    double along = (x * dx + y * dy) / (dx * dx + dy * dy);
    along = CLAMP(along, 0, 1);
    return length_of(x - dx * along, y - dy * along) - stroke->radius;
}

void draw_line(struct canvas *canvas, struct point from, struct point to, double width, colour ink)
{
    struct box bounds = {MIN(from.x, to.x), MIN(from.y, to.y), fabs(to.x - from.x),
                         fabs(to.y - from.y)};
    if (bounds.w < 0.01 || bounds.h < 0.01)
        draw_fill(canvas, box_inset(bounds, -width / 2, -width / 2), ink);
    else
        shade(canvas, box_inset(bounds, -width, -width), ink, stroke_distance,
              &(struct stroke){from, to, width / 2});
}

void draw_dashes(struct canvas *canvas, struct point from, struct point to, double width,
                 double dash, colour ink)
{
    double length = length_of(to.x - from.x, to.y - from.y), period = dash + width + 2.5;
    for (int index = 0; index * period < length; index++) {
        double a = index * period / length, b = MIN(a + dash / length, 1);
        draw_line(
            canvas, (struct point){from.x + (to.x - from.x) * a, from.y + (to.y - from.y) * a},
            (struct point){from.x + (to.x - from.x) * b, from.y + (to.y - from.y) * b}, width, ink);
    }
}

struct polygon {
    const struct point *corners;
    int count;
};

static double polygon_distance(const void *shape, struct point at)
{
    const struct polygon *polygon = shape;
    double distance = -INFINITY;
    struct point a = polygon->corners[polygon->count - 1];
    for (int index = 0; index < polygon->count; a = polygon->corners[index++]) {
        double dx = polygon->corners[index].x - a.x, dy = polygon->corners[index].y - a.y;
        double outside = ((at.x - a.x) * dy - (at.y - a.y) * dx) / length_of(dx, dy);
        distance = MAX(distance, outside);
    }
    return distance;
}

void draw_polygon(struct canvas *canvas, const struct point *corners, int count, colour ink)
{
    struct point low = corners[0], high = corners[0];
    for (int index = 1; index < count; index++) {
        low = (struct point){MIN(low.x, corners[index].x), MIN(low.y, corners[index].y)};
        high = (struct point){MAX(high.x, corners[index].x), MAX(high.y, corners[index].y)};
    }
    shade(canvas, box_inset((struct box){low.x, low.y, high.x - low.x, high.y - low.y}, -1, -1),
          ink, polygon_distance, &(struct polygon){corners, count});
}

void draw_arrowhead(struct canvas *canvas, struct point from, struct point tip, double size,
                    colour ink)
{
    double length = length_of(tip.x - from.x, tip.y - from.y);
    if (length <= 0)
        return;
    double dx = (tip.x - from.x) / length * size, dy = (tip.y - from.y) / length * size;
    struct point corners[] = {tip,
                              {tip.x - dx - dy * 0.58, tip.y - dy + dx * 0.58},
                              {tip.x - dx + dy * 0.58, tip.y - dy - dx * 0.58}};
    draw_polygon(canvas, corners, 3, ink);
}

void draw_mask(struct canvas *canvas, int x, int y, int width, int height, const uint8_t *coverage,
               colour ink)
{
    struct pixels area = clipped(canvas, canvas->clip);
    int left = MAX(x, area.left), right = MIN(x + width, area.right);
    for (int row = MAX(y, area.top); row < MIN(y + height, area.bottom); row++)
        for (int column = left; column < right; column++) {
            uint32_t amount = coverage[(row - y) * width + column - x];
            if (amount)
                blend(&row_of(canvas, row)[column], ink, amount * (ink >> 24) / 255);
        }
}

void canvas_write_png(FILE *out, const void *canvas)
{
    const struct canvas *picture = canvas;
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (png_uint_32)picture->width,
                       .height = (png_uint_32)picture->height,
                       .format = PNG_FORMAT_BGRA,
                       .flags = PNG_IMAGE_FLAG_FAST};
    png_image_write_to_stdio(&image, out, 0, picture->pixels, 0, NULL);
}
