/* A view with no window, worked with SDL's events and read by the text that it shows. */
#ifndef AIESIM_TESTS_VIZ_STAGE_H
#define AIESIM_TESTS_VIZ_STAGE_H

#include "viz/view.h"

#include <SDL_events.h>

struct stage {
    struct view view;
    struct request request;
    const char *path;
};

/* Each of these ends by drawing a frame. */
struct stage *stage_open(const char *path, int width, int height);
/* Eight pipelines of four cores. The one in column `starved`, if any, is given too little. */
struct stage *stage_open_full_array(int starved, const int size[2]);
void stage_type(struct stage *stage, const char *characters);
void stage_key(struct stage *stage, SDL_Keycode key, bool shift);
void stage_move(struct stage *stage, struct point to);
void stage_drag(struct stage *stage, struct point from, struct point to, uint8_t button);
void stage_click(struct stage *stage, struct point at);
void stage_wheel(struct stage *stage, struct point at, float turn);
void stage_close(struct stage *stage);

/* The centre of the last text drawn that contains `part`; the test fails if there is none. */
struct point stage_find(const struct stage *stage, const char *part);
bool stage_shows(const struct stage *stage, const char *part);
/* Once all is at rest, fails if two texts overlap, or one leaves the window. */
void stage_check_layout(struct stage *stage);

#endif
