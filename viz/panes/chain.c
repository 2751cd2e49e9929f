/* Numbered markers beside the waiters, joined by arrows. A thin arrow closes a cycle. */
#include "viz/panes/chain.h"

#include "viz/panes/panes.h"

#include <math.h>
#include <string.h>

enum { MARKER_OUT = 9, MARKER_RADIUS = 8, BOW_POINTS = 20, NEIGHBOURS = 30 };

struct drawing {
    struct view *view;
    struct floorplan *plan;
    const struct finding *finding;
    uint8_t *marked; /* for each link, a bit for each side of its tile that has a marker */
    VEC(struct box) markers;
};

static bool has_markers(const struct floorplan *plan)
{
    return plan->side_room >= MARKER_OUT + MARKER_RADIUS;
}

/* A far end is drawn at its channel. */
static actor_id link_actor(const struct drawing *drawing, size_t link)
{
    return drawing->finding->chain.items[link].actor % FAR_END_BIT;
}

/* A core spans its tile, so an arrow meets it on the side of the channel at the other end. */
static struct path_end link_end(struct drawing *drawing, size_t link, size_t partner)
{
    actor_id actor = link_actor(drawing, link), other = link_actor(drawing, partner);
    enum side side = actor_kind(actor) == ACTOR_CHANNEL   ? drawing->plan->sides[actor]
                     : actor_kind(other) == ACTOR_CHANNEL ? drawing->plan->sides[other]
                     : drawing->marked[MIN(link, partner)] >> RIGHT & 1 ? RIGHT
                                                                        : LEFT;
    drawing->marked[link] |= (uint8_t)(1U << side);
    return (struct path_end){actor, side};
}

static void draw_arrow(struct canvas *canvas, const struct point *points, int count, double width)
{
    for (int point = 1; point < count; point++)
        draw_line(canvas, points[point - 1], points[point], width, INK_RED);
    draw_arrowhead(canvas, points[count - (count == BOW_POINTS ? 3 : 2)], points[count - 1], 7,
                   INK_RED);
}

/* From the rim of one marker to the rim of another above or below it. */
static void draw_bow(struct canvas *canvas, struct point from, struct point to, double out,
                     double room, double width)
{
    double down = to.y > from.y ? 1 : -1, rim = MARKER_RADIUS + 1, length = fabs(to.y - from.y);
    if (length < NEIGHBOURS && length >= 2 * rim + 2) {
        struct point ends[] = {{from.x, from.y + down * rim}, {to.x, to.y - down * rim}};
        draw_arrow(canvas, ends, 2, width);
        return;
    }
    double bulge = out * MIN(14 + length * 0.14, MAX(room * 1.3, 8));
    from = (struct point){from.x + out * rim * 0.9, from.y + down * rim * 0.42};
    to = (struct point){to.x + out * rim * 0.9, to.y - down * rim * 0.42};
    struct point points[BOW_POINTS];
    for (int point = 0; point < BOW_POINTS; point++) {
        double t = (double)point / (BOW_POINTS - 1), eased = (t + t * t * (3 - 2 * t)) / 2;
        points[point] =
            (struct point){from.x + 3 * t * (1 - t) * bulge, from.y + (to.y - from.y) * eased};
    }
    draw_arrow(canvas, points, BOW_POINTS, width);
}

static void draw_wait(struct drawing *drawing, size_t waiter, size_t awaited)
{
    struct floorplan *plan = drawing->plan;
    struct canvas *canvas = &drawing->view->ui.canvas;
    struct path_end from = link_end(drawing, waiter, awaited);
    struct path_end to = link_end(drawing, awaited, waiter);
    if (from.actor == to.actor || !floorplan_shows(plan, from.actor) ||
        !floorplan_shows(plan, to.actor))
        return;
    double width = awaited < waiter ? 1 : 2;
    double beyond = has_markers(plan) ? MARKER_OUT + MARKER_RADIUS : 0;
    if (beyond > 0 && from.actor != CONTROLLER && to.actor != CONTROLLER && from.side == to.side &&
        actor_tile(from.actor).col == actor_tile(to.actor).col) {
        draw_bow(canvas, floorplan_port(plan, from.actor, from.side, MARKER_OUT),
                 floorplan_port(plan, to.actor, to.side, MARKER_OUT), from.side == LEFT ? -1 : 1,
                 plan->side_room - beyond, width);
        return;
    }
    struct polyline path = floorplan_path(plan, from, to, ACTOR_LIMIT + (unsigned)waiter, beyond);
    draw_arrow(canvas, path.points, path.count, width);
}

static void draw_marker(struct drawing *drawing, size_t link, enum side side)
{
    const struct wait_link *waiter = &drawing->finding->chain.items[link];
    actor_id actor = link_actor(drawing, link);
    bool stands_in = waiter->actor != actor && finding_link(drawing->finding, actor);
    if (!(drawing->marked[link] >> side & 1) || stands_in || actor == CONTROLLER ||
        !floorplan_shows(drawing->plan, actor))
        return;
    struct point centre = floorplan_port(drawing->plan, actor, side, MARKER_OUT);
    struct box box = box_around(centre, 2 * MARKER_RADIUS, 2 * MARKER_RADIUS);
    VEC_FOR (other, drawing->markers)
        if (box_meet(box, *other).w > 2 && box_meet(box, *other).h > 2)
            return;
    *VEC_ADD(&drawing->view->ui.arena, drawing->markers) = box;
    struct hit hit = follow_hit(box, waiter->actor);
    hit.tip = waiter->message;
    ui_hit(&drawing->view->ui, hit);
    draw_link_badge(drawing->view, centre, link + 1, link + 1 == drawing->finding->chain.count);
}

void draw_chain(struct view *view, struct floorplan *plan, const struct finding *finding)
{
    size_t count = finding->chain.count;
    struct drawing drawing = {view, plan, finding,
                              .marked = ARENA_ARRAY(&view->ui.arena, uint8_t, count)};
    memset(plan->gutters, 0, sizeof plan->gutters);
    for (size_t link = 1; link < count; link++)
        draw_wait(&drawing, link - 1, link);
    size_t again =
        finding_link(finding, awaited_at(view->recording, finding_actor(finding), view->cursor));
    if (again)
        draw_wait(&drawing, count - 1, again - 1);
    /* Where markers would cover each other, the one nearer to the culprit is drawn. */
    for (size_t link = has_markers(plan) ? count : 0; link--;) {
        draw_marker(&drawing, link, LEFT);
        draw_marker(&drawing, link, RIGHT);
    }
}
