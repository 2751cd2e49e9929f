/* The viewer's typefaces, with each glyph drawn once and kept. Text is UTF-8, valid or not. */
#ifndef AIESIM_VIZ_DRAW_FONT_H
#define AIESIM_VIZ_DRAW_FONT_H

#include "viz/draw/canvas.h"

enum face { FACE_TEXT, FACE_BOLD, FACE_TITLE, FACE_SMALL, FACE_SMALL_BOLD, FACE_MONO, FACES };

struct fonts;

/* `path` is one font file for every face, or NULL to ask fontconfig. NULL if there is none. */
struct fonts *fonts_open(const char *path, double scale);
void fonts_close(struct fonts *fonts);

double font_size(enum face face);
/* How many of the first `length` bytes fit in `room`; `width` is set to what they take. */
size_t font_fit(struct fonts *fonts, enum face face, const char *text, size_t length, double room,
                double *width);
/* `start` is the left end of the text's middle line. */
void font_draw(struct fonts *fonts, struct canvas *canvas, enum face face, struct point start,
               const char *text, size_t length, colour ink);

#endif
