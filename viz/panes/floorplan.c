/* Lays the tiles out to fit the pane, and finds lanes between them. */
#include "viz/panes/floorplan.h"

#include <math.h>

enum { CONTROLLER_HEIGHT = 24, WIDEST_TILE = 300, LABELLED_TILE = 116, TALLEST_LINE = 26 };

static bool tile_is_used(const struct recording *recording, struct tile tile)
{
    for (unsigned slot = 0; slot <= CONTROL_PORT_SLOT; slot++)
        if (recording->actors[channel_actor(tile, S2MM, 0) + slot])
            return true;
    for (unsigned lock = 0; lock < MAX_LOCKS; lock++)
        if (recording->locks[tile_lock(tile, lock)])
            return true;
    return false;
}

static unsigned used_rows(const struct recording *recording, unsigned col)
{
    unsigned rows = 0;
    for (unsigned row = 0; row < NPU_ROWS; row++)
        rows |= (unsigned)tile_is_used(recording, tile_in(col, row)) << row;
    return rows;
}

static unsigned used_columns(const struct recording *recording)
{
    unsigned columns = 0;
    for (unsigned col = 0; col < NPU_MAX_COLUMNS; col++)
        columns |= (unsigned)(used_rows(recording, col) != 0) << col;
    return columns ? columns : 1;
}

unsigned floorplan_columns(const struct view *view)
{
    unsigned used = used_columns(view->recording), involved = 0;
    if (view->finding && !view->all_columns && __builtin_popcount(used) > 2)
        VEC_FOR (link, view->finding->chain)
            if (link->actor != CONTROLLER)
                involved |= 1U << actor_tile(link->actor).col;
    return involved ? involved | 1U << view->tile.col : used;
}

static void choose_sides(struct floorplan *plan, const struct recording *recording)
{
    for (unsigned actor = 0; actor < FAR_END_BIT; actor++) {
        bool on_shim = actor_tile((actor_id)actor).row == 0;
        plan->sides[actor] = (actor_direction((actor_id)actor) == MM2S) == on_shim ? LEFT : RIGHT;
    }
    VEC_FOR (route, recording->routes) {
        if (route->from >= FAR_END_BIT || route->to >= FAR_END_BIT)
            continue;
        int climb = actor_tile(route->to).row - actor_tile(route->from).row;
        if (climb && actor_tile(route->from).row == 1)
            plan->sides[route->from] = climb > 0 ? LEFT : RIGHT;
        if (climb && actor_tile(route->to).row == 1)
            plan->sides[route->to] = climb > 0 ? LEFT : RIGHT;
    }
}

static bool has_seat(const struct view *view, actor_id actor)
{
    return view->recording->actors[actor] || finding_link(view->finding, actor) ||
           actor == finding_culprit(view->finding);
}

/* Seats the tile's actors in `box` under its header, and returns how many lines they take. */
static unsigned seat_actors(struct floorplan *plan, const struct view *view, struct tile tile,
                            struct box box, double line)
{
    unsigned wide = 0, lines[2] = {0, 0};
    cut_top(&box, plan->header);
    for (actor_id actor = core_actor(tile); actor <= control_port_actor(tile); actor++)
        if (has_seat(view, actor)) {
            plan->seats[actor] = cut_top(&box, line);
            wide++;
        }
    for (actor_id actor = channel_actor(tile, S2MM, 0); actor < core_actor(tile); actor++)
        if (has_seat(view, actor)) {
            enum side side = plan->sides[actor];
            plan->seats[actor] = (struct box){box.x + (side == RIGHT ? box.w / 2 : 0),
                                              box.y + line * lines[side]++, box.w / 2, line};
        }
    return wide + MAX(lines[LEFT], lines[RIGHT]);
}

struct rows {
    unsigned used, count, lines[NPU_ROWS], all_lines;
};

static struct rows measure_rows(struct floorplan *plan, const struct view *view, unsigned columns)
{
    struct rows rows = {.used = 1};
    for (unsigned col = 0; col < NPU_MAX_COLUMNS; col++)
        if (columns >> col & 1)
            for (unsigned row = 0; row < NPU_ROWS; row++) {
                struct tile tile = tile_in(col, row);
                unsigned lines = seat_actors(plan, view, tile, (struct box){0}, 0);
                rows.lines[row] = MAX(rows.lines[row], lines);
                rows.used |= (unsigned)(lines || tile_is_used(view->recording, tile)) << row;
            }
    rows.count = (unsigned)__builtin_popcount(rows.used);
    for (unsigned row = 0; row < NPU_ROWS; row++)
        rows.all_lines += rows.lines[row];
    return rows;
}

/* Sets the header and the gaps, and returns the height of an actor's line. */
static double share_height(struct floorplan *plan, const struct rows *rows, double height)
{
    double each = height / rows->count, lines = (double)MAX(rows->all_lines, 1) / rows->count;
    plan->labelled = plan->labelled && each >= 17 + 4 + 10 + lines * 13;
    plan->header = plan->labelled && each > 40 + lines * 18 ? 21 : plan->labelled ? 17 : 13;
    double line = floor((each - plan->header - 4 - 10) / lines);
    line = CLAMP(line, 4, plan->labelled ? TALLEST_LINE : 18);
    plan->row_gap = floor(MIN(each - plan->header - 4 - line * lines, 56));
    return line;
}

void floorplan_make(struct floorplan *plan, const struct view *view, struct box box)
{
    unsigned columns = floorplan_columns(view);
    plan->columns_shown = (unsigned)__builtin_popcount(columns);
    plan->columns_used = (unsigned)__builtin_popcount(used_columns(view->recording));
    double pitch = floor(MIN(box.w / plan->columns_shown, WIDEST_TILE * 1.5));
    /* A wait chain's markers and arrows need more room beside the tiles than routes do. */
    bool chained = view->finding && view->finding->chain.count && plan->columns_shown <= 2;
    plan->side_room = floor(MIN(pitch * (chained ? 0.2 : 0.17), 80));
    double width = MIN(pitch - 2 * plan->side_room, WIDEST_TILE);
    plan->labelled = width >= LABELLED_TILE;
    choose_sides(plan, view->recording);
    struct rows rows = measure_rows(plan, view, columns);
    double line = share_height(plan, &rows, box.h - CONTROLLER_HEIGHT);

    double height =
        CONTROLLER_HEIGHT + rows.count * (plan->header + 4 + plan->row_gap) + rows.all_lines * line;
    struct box room = box_around(box_centre(box), pitch * plan->columns_shown, height);
    room = (struct box){round(room.x), round(room.y), room.w, room.h};
    plan->seats[CONTROLLER] = cut_bottom(&room, CONTROLLER_HEIGHT);
    for (unsigned row = 0; row < NPU_ROWS; row++) {
        if (!(rows.used >> row & 1))
            continue;
        cut_bottom(&room, plan->row_gap);
        struct box strip = cut_bottom(&room, plan->header + rows.lines[row] * line + 4);
        for (unsigned col = 0; col < NPU_MAX_COLUMNS; col++)
            if (columns >> col & 1) {
                plan->tiles[col][row] = box_inset(cut_left(&strip, pitch), (pitch - width) / 2, 0);
                seat_actors(plan, view, tile_in(col, row), plan->tiles[col][row], line);
            }
    }
}

static struct box tile_of(const struct floorplan *plan, actor_id actor)
{
    return plan->tiles[actor_tile(actor).col][actor_tile(actor).row];
}

struct point floorplan_port(const struct floorplan *plan, actor_id actor, enum side side,
                            double out)
{
    struct box tile = tile_of(plan, actor);
    return (struct point){side == LEFT ? tile.x - out : box_right(tile) + out,
                          box_centre(plan->seats[actor]).y};
}

/* A distance between `near` and `far`. Lanes are used again when they run out. */
static double lane(struct gutter *gutter, unsigned key, double near, double far)
{
    unsigned index = 0;
    while (index < gutter->count && gutter->keys[index] != key)
        index++;
    if (index == gutter->count && index < LANE_LIMIT)
        gutter->keys[gutter->count++] = key;
    double spacing = far - near > 20 ? 6 : far - near > 10 ? 3 : 2;
    return near + spacing * (index % (unsigned)(MAX(far - near, 0) / spacing + 1));
}

static struct point lane_beside(struct floorplan *plan, struct path_end end, unsigned key,
                                double out)
{
    struct gutter *gutter = &plan->gutters[2 * actor_tile(end.actor).col + end.side];
    double near = out + (plan->side_room > 24 ? 10 : 3);
    return floorplan_port(plan, end.actor, end.side, lane(gutter, key, near, plan->side_room - 1));
}

static void add_point(struct path *path, double x, double y)
{
    path->points[path->count++] = (struct point){x, y};
}

static void add_port(struct path *path, const struct floorplan *plan, struct path_end end,
                     double out)
{
    struct point at = floorplan_port(plan, end.actor, end.side, out);
    add_point(path, at.x, at.y);
}

struct path floorplan_path(struct floorplan *plan, struct path_end from, struct path_end to,
                           unsigned key, double out)
{
    struct path path = {0};
    struct point first = lane_beside(plan, from.actor == CONTROLLER ? to : from, key, out);
    struct point last = lane_beside(plan, to.actor == CONTROLLER ? from : to, key, out);
    if (from.actor == CONTROLLER) {
        add_point(&path, first.x, plan->seats[CONTROLLER].y);
    } else {
        add_port(&path, plan, from, out);
        add_point(&path, first.x, first.y);
    }
    if (first.x != last.x) {
        struct box target = tile_of(plan, to.actor);
        bool below = actor_tile(from.actor).row <= actor_tile(to.actor).row;
        unsigned gap = 2U * NPU_MAX_COLUMNS + actor_tile(to.actor).row + !below;
        double away =
            lane(&plan->gutters[gap], key, MAX(floor(plan->row_gap / 4), 3), plan->row_gap - 3);
        double y = below ? box_bottom(target) + away : target.y - away;
        add_point(&path, first.x, y);
        add_point(&path, last.x, y);
    }
    if (to.actor == CONTROLLER) {
        add_point(&path, last.x, plan->seats[CONTROLLER].y);
    } else {
        add_point(&path, last.x, last.y);
        add_port(&path, plan, to, out);
    }
    return path;
}
