/* The parts of the window, and what they have in common. */
#ifndef AIESIM_VIZ_PANES_PANES_H
#define AIESIM_VIZ_PANES_PANES_H

#include "viz/view.h"

void draw_frame(struct view *view);

void draw_toolbar(struct view *view, struct box box);
void draw_legend(struct view *view, struct box box);
void draw_help(struct view *view, struct box screen);
void draw_diagnosis(struct view *view, struct box box);
/* What the pane would need at that width to show all that it has. */
double diagnosis_height(struct view *view, double width);
void draw_program(struct view *view, struct box box);
void draw_array(struct view *view, struct box box);
double array_width(const struct view *view);
void draw_queues(struct view *view, struct box box);
/* The selected tile's BDs and locks, cut off the top of `room`. */
void draw_tables(struct view *view, struct box *room);
void draw_dataflow(struct view *view, struct box box);
void draw_timeline(struct view *view, struct box box);
/* One actor's history, across the timeline's span. */
void draw_lane(struct view *view, actor_id actor, struct box box);

/* Draws a pane's background and title. Cuts the header off `box`, and returns its free part. */
struct box begin_pane(struct view *view, enum pane pane, struct box *box, const char *title);
/* A button with a label, cut off the right of `room`, that acts as the key does. */
void key_button(struct view *view, struct box *room, const char *label, const char *key,
                const char *tip, bool active);
/* A wait chain's numbered marker. */
void draw_link_badge(struct view *view, struct point centre, size_t link, bool culprit);
colour finding_ink(const struct finding *finding);

/* What a click on `box` does. */
struct hit select_hit(struct box box, actor_id actor);
struct hit follow_hit(struct box box, actor_id actor);
struct hit origin_hit(struct box box, const struct origin *origin);
struct hit finding_hit(struct box box, const struct finding *finding);

static inline double timeline_x(const struct view *view, struct box lanes, uint64_t cycle)
{
    double x = ((double)cycle - view->from) / view->span * lanes.w;
    return lanes.x + CLAMP(x, -1e4, lanes.w + 1e4);
}

#endif
