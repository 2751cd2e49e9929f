/* Where the array pane puts tiles and actors, and how lines run between them. */
#ifndef AIESIM_VIZ_PANES_FLOORPLAN_H
#define AIESIM_VIZ_PANES_FLOORPLAN_H

#include "viz/view.h"

enum side { LEFT, RIGHT };
/* A tight tile has its core on its title line; the smallest has symbols with no names. */
enum tile_style { STYLE_ROOMY, STYLE_TIGHT, STYLE_SYMBOLS };
enum { PATH_POINTS = 6, GUTTERS = 2 * NPU_MAX_COLUMNS + NPU_MAX_ROWS + 1, LANE_LIMIT = 64 };

/* Only columns and rows that the run uses take room. Data going away from the host is on the left
 * of a tile, and data coming back on the right, so most routes stay in one gutter. */
struct floorplan {
    struct box tiles[NPU_MAX_COLUMNS][NPU_MAX_ROWS]; /* empty where none is shown */
    struct box seats[FAR_END_BIT];                   /* each actor's line in its tile, or empty */
    uint8_t sides[FAR_END_BIT];
    double side_room, row_gap; /* beside each tile, and between rows */
    double header, foot;       /* of a tile */
    enum tile_style style;
    unsigned columns;
    bool crowded;    /* a wait chain is better shown alone */
    bool chain_only; /* and is */

    struct gutter {
        unsigned keys[LANE_LIMIT], count;
    } gutters[GUTTERS];
};

struct polyline {
    struct point points[PATH_POINTS];
    int count;
};

/* A bit for each column to show: those of the wait chain if there is one, unless all are wanted. */
unsigned floorplan_columns(const struct view *view);
void floorplan_make(struct floorplan *plan, const struct view *view, struct box box);

static inline bool floorplan_shows(const struct floorplan *plan, actor_id actor)
{
    return actor < FAR_END_BIT && plan->seats[actor].w > 0;
}

/* `out` pixels outside the tile's edge, level with the actor. */
struct point floorplan_port(const struct floorplan *plan, actor_id actor, enum side side,
                            double out);

struct path_end {
    actor_id actor;
    enum side side;
};

/* Through the gutters. Paths with the same key share their lanes. */
struct polyline floorplan_path(struct floorplan *plan, struct path_end from, struct path_end to,
                               unsigned key, double out);

#endif
