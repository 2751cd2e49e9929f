/* Lays the tiles out to fit the pane, and finds lanes between them. */
#include "viz/panes/floorplan.h"

#include <math.h>

enum {
    CONTROLLER_HEIGHT = 24,
    WIDEST_TILE = 300,
    LABELLED_TILE = 130,
    WIDEST_GAP = 56,
    TITLE_WIDTH = 60
};

static bool tile_is_used(const struct recording *recording, struct tile tile)
{
    return ANY_BELOW(slot, CONTROL_PORT_SLOT + 1,
                     recording->actors[channel_actor(tile, S2MM, 0) + slot]) ||
           ANY_BELOW(lock, MAX_LOCKS, recording->locks[tile_lock(tile, lock)]);
}

static unsigned used_rows(const struct recording *recording, unsigned col)
{
    unsigned rows = 0;
    for (unsigned row = 0; row < NPU_MAX_ROWS; row++)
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

static bool has_chain(const struct view *view)
{
    return view->finding && view->finding->chain.count > 1;
}

unsigned floorplan_columns(const struct view *view)
{
    unsigned used = used_columns(view->recording);
    if (!has_chain(view) || view->whole_array || __builtin_popcount(used) <= 2)
        return used;
    unsigned involved = 1U << view->tile.col;
    VEC_FOR (link, view->finding->chain)
        if (link->actor != CONTROLLER)
            involved |= 1U << actor_tile(link->actor).col;
    return involved;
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
        if (climb && device_tile_kind(recording->device, actor_tile(route->from).row) == TILE_MEM)
            plan->sides[route->from] = climb > 0 ? LEFT : RIGHT;
        if (climb && device_tile_kind(recording->device, actor_tile(route->to).row) == TILE_MEM)
            plan->sides[route->to] = climb > 0 ? LEFT : RIGHT;
    }
}

static bool has_seat(const struct floorplan *plan, const struct view *view, actor_id actor)
{
    if (finding_link(view->finding, actor) || finding_link(view->finding, actor | FAR_END_BIT) ||
        actor == finding_actor(view->finding))
        return true;
    return view->recording->actors[actor] && (!plan->chain_only || actor == view->actor);
}

/* Seats the tile's actors in `box`, and returns how many lines they take under its header. */
static unsigned seat_actors(struct floorplan *plan, const struct view *view, struct tile tile,
                            struct box box, double line)
{
    unsigned lines[2] = {0, 0};
    struct box header = cut_top(&box, plan->header);
    for (unsigned place = 0; place <= CONTROL_PORT_SLOT; place++) {
        actor_id actor = tile_actor(tile, place);
        if (!has_seat(plan, view, actor))
            continue;
        enum side side = plan->sides[actor];
        if (actor == core_actor(tile) && plan->style == STYLE_TIGHT)
            plan->seats[actor] = cut_right(&header, header.w - TITLE_WIDTH);
        else if (actor_kind(actor) == ACTOR_CHANNEL && !plan->chain_only)
            plan->seats[actor] = (struct box){box.x + (side == RIGHT ? box.w / 2 : 0),
                                              box.y + line * lines[side]++, box.w / 2, line};
        else {
            double below = MAX(lines[LEFT], lines[RIGHT]);
            plan->seats[actor] = (struct box){box.x, box.y + line * below, box.w, line};
            lines[LEFT] = lines[RIGHT] = (unsigned)below + 1;
        }
    }
    return MAX(lines[LEFT], lines[RIGHT]);
}

struct rows {
    unsigned used, lines[NPU_MAX_ROWS];
    double line, height;
};

static void count_lines(struct floorplan *plan, const struct view *view, unsigned columns,
                        struct rows *rows)
{
    *rows = (struct rows){.used = 1};
    for (unsigned index = 0; index < TILE_LIMIT; index++) {
        struct tile tile = tile_at(index);
        if (!(columns >> tile.col & 1) || tile.row >= NPU_MAX_ROWS)
            continue;
        unsigned lines = seat_actors(plan, view, tile, (struct box){0}, 0);
        rows->lines[tile.row] = MAX(rows->lines[tile.row], lines);
        if (lines || has_seat(plan, view, core_actor(tile)) ||
            (!plan->chain_only && tile_is_used(view->recording, tile)))
            rows->used |= 1U << tile.row;
    }
}

/* Shares out the height in that style. False if that leaves lines too low for it. */
static bool try_style(struct floorplan *plan, const struct view *view, unsigned columns,
                      enum tile_style style, double height, struct rows *rows)
{
    static const struct {
        double header, foot, least_gap, least_line, tallest_line;
    } styles[] = {
        [STYLE_ROOMY] = {20, 4, 12, 17, 26},
        [STYLE_TIGHT] = {15, 2, 6, 11, 17},
        [STYLE_SYMBOLS] = {13, 4, 10, 4, 18},
    };
    plan->style = style;
    plan->header = styles[style].header;
    plan->foot = styles[style].foot;
    count_lines(plan, view, columns, rows);
    unsigned count = (unsigned)__builtin_popcount(rows->used), lines = 0;
    for (unsigned row = 0; row < NPU_MAX_ROWS; row++)
        lines += rows->lines[row];
    double free = height - CONTROLLER_HEIGHT - count * (plan->header + plan->foot);
    double line = floor((free - count * styles[style].least_gap) / MAX(lines, 1));
    rows->line = CLAMP(line, styles[style].least_line, styles[style].tallest_line);
    plan->row_gap = floor(MIN((free - rows->line * lines) / count, WIDEST_GAP));
    rows->height = height - free + rows->line * lines + plan->row_gap * count;
    return line >= styles[style].least_line;
}

/* The roomiest style that fits. Rather than crowd a wait chain, it leaves the others out. */
static struct rows choose_style(struct floorplan *plan, const struct view *view, unsigned columns,
                                double tile_width, double height)
{
    struct rows rows;
    bool labelled = tile_width >= LABELLED_TILE;
    if (try_style(plan, view, columns, STYLE_ROOMY, height, &rows) && labelled)
        return rows;
    plan->crowded = true;
    plan->chain_only = has_chain(view) && !view->whole_array;
    if (!labelled || !(try_style(plan, view, columns, STYLE_ROOMY, height, &rows) ||
                       try_style(plan, view, columns, STYLE_TIGHT, height, &rows)))
        try_style(plan, view, columns, STYLE_SYMBOLS, height, &rows);
    return rows;
}

static void place_tile(struct floorplan *plan, const struct view *view, struct tile tile,
                       struct box box, double line)
{
    bool seated =
        seat_actors(plan, view, tile, box, line) || floorplan_shows(plan, core_actor(tile));
    if (seated || !plan->chain_only)
        plan->tiles[tile.col][tile.row] = box;
}

void floorplan_make(struct floorplan *plan, const struct view *view, struct box box)
{
    unsigned columns = floorplan_columns(view);
    plan->columns = (unsigned)__builtin_popcount(columns);
    plan->crowded = __builtin_popcount(used_columns(view->recording)) > 2;
    double pitch = floor(MIN(box.w / plan->columns, WIDEST_TILE * 1.5));
    /* A wait chain's markers and arrows need more room beside the tiles than routes do. */
    plan->side_room = floor(pitch * (has_chain(view) && plan->columns <= 2 ? 0.2 : 0.15));
    double width = MIN(pitch - 2 * plan->side_room, WIDEST_TILE);
    choose_sides(plan, view->recording);
    struct rows rows = choose_style(plan, view, columns, width, box.h);

    struct box room = box_around(box_centre(box), pitch * plan->columns, rows.height);
    room = (struct box){round(room.x), round(room.y), room.w, room.h};
    plan->seats[CONTROLLER] = cut_bottom(&room, CONTROLLER_HEIGHT);
    for (unsigned row = 0; row < NPU_MAX_ROWS; row++) {
        if (!(rows.used >> row & 1))
            continue;
        cut_bottom(&room, plan->row_gap);
        struct box strip =
            cut_bottom(&room, plan->header + rows.lines[row] * rows.line + plan->foot);
        for (unsigned col = 0; col < NPU_MAX_COLUMNS; col++)
            if (columns >> col & 1)
                place_tile(plan, view, tile_in(col, row),
                           box_inset(cut_left(&strip, pitch), (pitch - width) / 2, 0), rows.line);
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

static void add_point(struct polyline *path, double x, double y)
{
    path->points[path->count++] = (struct point){x, y};
}

static void add_port(struct polyline *path, const struct floorplan *plan, struct path_end end,
                     double out)
{
    struct point at = floorplan_port(plan, end.actor, end.side, out);
    add_point(path, at.x, at.y);
}

struct polyline floorplan_path(struct floorplan *plan, struct path_end from, struct path_end to,
                               unsigned key, double out)
{
    struct polyline path = {0};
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
