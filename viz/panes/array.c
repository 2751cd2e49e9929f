/* The array at the cursor: its tiles, their actors, and the routes between them. */
#include "viz/draw/symbols.h"
#include "viz/panes/chain.h"
#include "viz/panes/panes.h"
#include "viz/words.h"

enum { STUB = 14 };

static enum activity_group group_of(const struct view *view, actor_id actor)
{
    return activities[sample_at(view->recording, actor, view->cursor).activity].group;
}

static enum activity_group route_group(const struct view *view, const struct route_record *route)
{
    enum activity_group sender = group_of(view, route->from), receiver = group_of(view, route->to);
    if (sender == GROUP_BLOCKED)
        return GROUP_BLOCKED;
    if (sender == GROUP_MOVING && receiver == GROUP_MOVING)
        return GROUP_MOVING;
    return receiver == GROUP_STARVED ? GROUP_STARVED : GROUP_IDLE;
}

static bool is_on(actor_id actor, struct tile tile)
{
    return actor != CONTROLLER && actor < ACTOR_LIMIT && tile_equal(actor_tile(actor), tile);
}

static struct path_end end_of(const struct floorplan *plan, actor_id actor)
{
    return (struct path_end){actor, plan->sides[actor]};
}

/* A route to something that is not drawn, such as a far end, is a short stub. */
static struct polyline route_path(struct floorplan *plan, const struct route_record *route)
{
    bool from_shown = floorplan_shows(plan, route->from);
    bool to_shown = floorplan_shows(plan, route->to);
    if (route->from == CONTROLLER || route->to == CONTROLLER || (!from_shown && !to_shown))
        return (struct polyline){0};
    if (from_shown && to_shown)
        return floorplan_path(plan, end_of(plan, route->from), end_of(plan, route->to), route->from,
                              0);
    actor_id actor = from_shown ? route->from : route->to;
    double length = MIN(STUB, plan->side_room - 1);
    return (struct polyline){
        {floorplan_port(plan, actor, plan->sides[actor], from_shown ? 0 : length),
         floorplan_port(plan, actor, plan->sides[actor], from_shown ? length : 0)},
        2};
}

static void draw_routes(struct view *view, struct floorplan *plan, bool chosen, double opacity)
{
    struct canvas *canvas = &view->ui.canvas;
    VEC_FOR (route, view->recording->routes) {
        bool touches =
            plan->columns <= 2 || is_on(route->from, view->tile) || is_on(route->to, view->tile);
        if (touches != chosen || !route_exists_at(route, view->cursor))
            continue;
        struct polyline path = route_path(plan, route);
        enum activity_group group = route_group(view, route);
        for (int point = 1; point < path.count; point++)
            draw_group_line(canvas, group, path.points[point - 1], path.points[point],
                            plan->style == STYLE_ROOMY && chosen && group != GROUP_IDLE ? 2 : 1,
                            opacity);
        if (path.count && chosen)
            draw_arrowhead(canvas, path.points[path.count - 2], path.points[path.count - 1],
                           plan->style != STYLE_SYMBOLS ? 7 : 4,
                           faded(group_looks[group].ink, opacity));
    }
}

static void draw_seat_background(struct view *view, actor_id actor, struct box seat)
{
    const struct finding *finding = view_evident_finding(view);
    struct canvas *canvas = &view->ui.canvas;
    if (finding && actor == finding_actor(finding))
        draw_rounded(canvas, seat, 3, faded(finding_ink(finding), 0.38));
    else if (finding_link(finding, actor))
        draw_rounded(canvas, seat, 3, faded(INK_RED, 0.13));
    if (actor == view->actor)
        draw_outline(canvas, seat, 3, 1, INK_ACCENT);
}

static const char *seat_label(struct view *view, actor_id actor, const struct sample *sample,
                              double room)
{
    struct ui *ui = &view->ui;
    if (actor_kind(actor) != ACTOR_CHANNEL) {
        const char *full = sample_text(view, actor, sample);
        return text_width(ui, FACE_SMALL, full) <= room ? full : activities[sample->activity].name;
    }
    const char *name = actor_name(view, actor), *part = actor_part(view, actor);
    const char *both = ui_format(ui, "%s %s", part, name);
    if (text_width(ui, FACE_SMALL, both) <= room)
        return *name ? both : part;
    return *name && text_width(ui, FACE_SMALL, name) <= room ? name : part;
}

static void draw_seat(struct view *view, const struct floorplan *plan, actor_id actor)
{
    struct ui *ui = &view->ui;
    struct sample sample = sample_at(view->recording, actor, view->cursor);
    struct box seat = box_inset(plan->seats[actor], plan->style != STYLE_SYMBOLS ? 3 : 1, 0);
    draw_seat_background(view, actor, seat);
    /* A second click on a waiter goes on to what it waits for. */
    struct hit hit = actor == view->actor ? follow_hit(seat, actor) : select_hit(seat, actor);
    if (box_holds(seat, ui->pointer.at))
        hit.tip =
            ui_format(ui, "%s\n%s", actor_title(view, actor), sample_text(view, actor, &sample));
    ui_row(ui, hit, 0);

    bool is_channel = actor_kind(actor) == ACTOR_CHANNEL;
    bool right = is_channel && plan->sides[actor] == RIGHT;
    double size = MIN(seat.h - 2, plan->style == STYLE_TIGHT ? 8 : 10);
    struct box symbol = plan->style == STYLE_SYMBOLS ? seat
                        : right                      ? cut_right(&seat, 18)
                                                     : cut_left(&seat, 18);
    draw_group_symbol(&ui->canvas, activities[sample.activity].group, box_centre(symbol), size);
    if (plan->style != STYLE_SYMBOLS)
        (right ? text_right : text_left)(ui, &seat, FACE_SMALL, INK_TEXT,
                                         seat_label(view, actor, &sample, seat.w - 4));
}

static void click_tile(struct view *view, const struct hit *hit)
{
    view_select_tile(view, tile_at((unsigned)hit->value));
}

static void draw_tile(struct view *view, const struct floorplan *plan, struct tile tile)
{
    struct ui *ui = &view->ui;
    struct box box = plan->tiles[tile.col][tile.row];
    const struct finding *finding = view_evident_finding(view);
    bool blamed = is_on(finding_actor(finding), tile), chosen = tile_equal(tile, view->tile);
    ui_hit(ui, (struct hit){box, .click = click_tile, .value = tile_index(tile)});
    draw_rounded(&ui->canvas, box, 5, INK_CARD);
    draw_outline(&ui->canvas, box, 5, blamed ? 2 : 1,
                 blamed   ? finding_ink(finding)
                 : chosen ? INK_ACCENT
                          : INK_RAISED);
    struct box header = cut_top(&box, plan->header + 1);
    colour ink = chosen || blamed ? INK_BRIGHT : INK_DIM;
    if (plan->style != STYLE_SYMBOLS) {
        header = box_inset(header, 7, 0);
        text_left(ui, &header, FACE_SMALL_BOLD, ink, tile_title(view, tile));
        const char *tag = blamed && finding->shown_at ? "SYMPTOM" : "CULPRIT";
        bool has_room = (plan->style == STYLE_ROOMY || !floorplan_shows(plan, core_actor(tile))) &&
                        header.w > text_width(ui, FACE_SMALL_BOLD, tag);
        if (blamed && has_room && finding->severity == SEVERITY_ERROR)
            text_right(ui, &header, FACE_SMALL_BOLD, INK_RED, tag);
    } else {
        text_centred(ui, header, FACE_SMALL, ink, ui_format(ui, "%u,%u", tile.col, tile.row));
    }
    for (actor_id actor = channel_actor(tile, S2MM, 0); actor <= control_port_actor(tile); actor++)
        if (floorplan_shows(plan, actor))
            draw_seat(view, plan, actor);
}

static void draw_controller(struct view *view, struct box box)
{
    struct ui *ui = &view->ui;
    struct sample sample = sample_at(view->recording, CONTROLLER, view->cursor);
    const struct finding *finding = view_evident_finding(view);
    size_t link = finding_link(finding, CONTROLLER);
    const char *doing = sample_text(view, CONTROLLER, &sample);
    draw_rounded(&ui->canvas, box, 5, INK_CARD);
    draw_outline(&ui->canvas, box, 5, 1, INK_RAISED);
    draw_seat_background(view, CONTROLLER, box);
    bool waits = activities[sample.activity].group == GROUP_AWAITING;
    struct hit hit = waits ? follow_hit(box, CONTROLLER) : select_hit(box, CONTROLLER);
    hit.tip = doing;
    ui_row(ui, hit, 0);
    box = box_inset(box, 4, 0);
    if (link)
        draw_link_badge(view, box_centre(cut_left(&box, 20)), link, link == finding->chain.count);
    draw_group_symbol(&ui->canvas, activities[sample.activity].group,
                      box_centre(cut_left(&box, 18)), 10);
    text_left(ui, &box, FACE_SMALL_BOLD, INK_TEXT, "controller  ");
    text_left(ui, &box, FACE_SMALL, INK_DIM,
              text_width(ui, FACE_SMALL, doing) <= box.w || !waits
                  ? doing
                  : activities[sample.activity].name);
}

double array_width(const struct view *view)
{
    return 130 + 230.0 * __builtin_popcount(floorplan_columns(view));
}

void draw_array(struct view *view, struct box box)
{
    struct ui *ui = &view->ui;
    struct box header = begin_pane(view, PANE_ARRAY, &box, "Array");
    struct floorplan *plan = ARENA_NEW(&ui->arena, struct floorplan);
    floorplan_make(plan, view, box_inset(box, PAD, 8));
    if (view->finding && view->finding->chain.count > 1 && plan->crowded) {
        key_button(view, &header, "Whole array", "t", "Also show what is not in the wait chain",
                   view->whole_array);
        if (!view->whole_array)
            text_left(ui, &header, FACE_TEXT, INK_DIM, "around the wait chain");
    }
    const struct finding *finding = view_evident_finding(view);
    bool chained = finding && finding->chain.count;
    draw_routes(view, plan, false, chained ? 0.2 : 0.4);
    draw_routes(view, plan, true, chained ? 0.35 : 1);
    for (unsigned col = 0; col < NPU_MAX_COLUMNS; col++)
        for (unsigned row = 0; row < NPU_MAX_ROWS; row++)
            if (plan->tiles[col][row].w > 0)
                draw_tile(view, plan, tile_in(col, row));
    draw_controller(view, plan->seats[CONTROLLER]);
    if (chained)
        draw_chain(view, plan, finding);
}
