/* Keys go to the commands, and the mouse to whatever the last frame drew under it. */
#ifndef AIESIM_VIZ_INPUT_H
#define AIESIM_VIZ_INPUT_H

#include "viz/view.h"

#include <SDL_events.h>

/* `unit` is the size in logical pixels of the event's coordinates. */
void input_handle(struct view *view, const SDL_Event *event, double unit);
/* Turns the list at that place, and nothing else, as the wheel would. */
void input_scroll(struct view *view, struct point at, double turn);

#endif
