/* The real window. */
#ifndef AIESIM_VIZ_WINDOW_H
#define AIESIM_VIZ_WINDOW_H

#include "viz/view.h"

enum { LEAST_WIDTH = 1024, LEAST_HEIGHT = 640 };

struct display_options {
    int width, height; /* logical pixels; 0: as the screen allows */
    double scale;      /* 0: as the screen says */
    const char *font;
};

/* Gives the view a canvas of that many device pixels. False, with a finding, if there is no font.
 */
bool display_prepare(struct view *view, const char *font, int width, int height, double scale,
                     struct findings *findings);
/* False, with a finding, if no window could be seen. */
bool display_connect(struct findings *findings);
/* Returns when the window is closed; false, with a finding, if it could not be opened. */
bool window_run(struct view *view, const struct display_options *options,
                struct findings *findings);

#endif
