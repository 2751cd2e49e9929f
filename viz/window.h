/* The real window. */
#ifndef AIESIM_VIZ_WINDOW_H
#define AIESIM_VIZ_WINDOW_H

#include "viz/loader.h"
#include "viz/view.h"

enum { LEAST_WIDTH = 1024, LEAST_HEIGHT = 640 };

struct display_options {
    int width, height; /* logical pixels; 0: as the screen allows */
    double scale;      /* 0: as the screen says */
    const char *font;
};

/* Gives the view a canvas of that many device pixels. False, with a finding, if it has no font. */
bool display_prepare(struct view *view, const char *font, int width, int height, double scale,
                     struct findings *findings);
/* False, with a finding, if no window could be seen. */
bool display_connect(struct findings *findings);

struct window {
    struct SDL_Window *handle; /* NULL until there is something to show */
    const struct display_options *options;
    struct view *view;
    struct findings *findings; /* says why the window failed, if it does */
    struct loader loader;
    double scale; /* window units to a logical pixel */
    uint64_t stamp, pending_stamp;
};

/* Waits for the loader, with a note in the window if that is slow. NULL if the window fails or is
 * closed first. */
struct session *window_load(struct window *window);
/* Shows the open view until the user quits. False if the window fails. */
bool window_run(struct window *window);

#endif
