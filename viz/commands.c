/* The commands, and the keys that run them. */
#include "viz/commands.h"

#include "viz/input.h"

#include <math.h>

static void step_to(struct view *view, uint64_t cycle)
{
    view->playing = false;
    if (cycle == NOT_YET)
        view->notice = "Nothing more happens in that direction";
    else
        view_seek(view, cycle);
}

static void play(struct view *view, int direction G_GNUC_UNUSED)
{
    if (!view->playing && view->cursor == view->recording->end)
        view_seek(view, view->run->start);
    view->playing = !view->playing;
}

static void change_speed(struct view *view, int direction)
{
    double speed = ldexp(view->speed, direction);
    view->speed = CLAMP(speed, 1.0 / 64, 64);
}

static void step_event(struct view *view, int direction)
{
    step_to(view, change_near(view->recording, NO_ACTOR, view->cursor, direction > 0));
}

static void step_row(struct view *view, int direction)
{
    step_to(view, change_near(view->recording, view->actor, view->cursor, direction > 0));
}

static void step_instruction(struct view *view, int direction)
{
    const struct actor_history *controller = view->recording->actors[CONTROLLER];
    size_t count = SERIES_UNTIL(controller->samples, cycle, view->cursor);
    if (direction > 0) {
        step_to(view, count ? sample_end(controller, instruction_last_sample(controller, count - 1))
                            : view->run->start);
        return;
    }
    count = view->cursor ? SERIES_UNTIL(controller->samples, cycle, view->cursor - 1) : 0;
    while (count > 1 && instruction_last_sample(controller, count - 2) >= count - 1)
        count--;
    step_to(view, count ? SERIES_AT(controller->samples, count - 1)->cycle : NOT_YET);
}

static void go_to_end(struct view *view, int direction)
{
    step_to(view, direction > 0 ? view->recording->end : view->run->start);
}

static size_t stepped(size_t index, size_t count, int direction)
{
    if (index == count)
        return direction > 0 ? 0 : count - 1;
    return (index + (direction > 0 ? 1 : count - 1)) % count;
}

static void step_finding(struct view *view, int direction)
{
    const struct findings *findings = &view->session->job->findings;
    size_t index = VEC_INDEX(finding, findings->list, *finding == view->finding);
    if (findings->list.count)
        view_show_finding(view,
                          findings->list.items[stepped(index, findings->list.count, direction)]);
    else
        view->notice = "There are no findings";
}

static void follow(struct view *view, int direction G_GNUC_UNUSED)
{
    view_follow(view, view->actor);
}

static void select_controller(struct view *view, int direction G_GNUC_UNUSED)
{
    view_select(view, CONTROLLER);
}

static void switch_run(struct view *view, int direction G_GNUC_UNUSED)
{
    if (finding_has_witness(view->finding))
        view_show_witness(view, !view->run->witnessed);
    else
        view->notice = run_shows(view->run, view->finding) ? "The nominal run itself shows this"
                                                           : "Only a race has a witness";
}

static void step_selection(struct view *view, int direction)
{
    size_t index = VEC_INDEX(row, view->rows, *row == view->actor);
    if (view->rows.count)
        view_select(view, view->rows.items[stepped(index, view->rows.count, direction)]);
}

static void step_bd(struct view *view, int direction)
{
    size_t count = view_tile_spec(view, view->tile)->bds;
    view->bd = (unsigned)stepped(MIN(view->bd, count), count, direction);
}

static void zoom(struct view *view, int direction)
{
    double cursor = (double)view->cursor;
    view_zoom(view, direction > 0 ? 1.5 : 1 / 1.5,
              CLAMP(cursor, view->from, view->from + view->span));
}

static void pan(struct view *view, int direction)
{
    view_pan(view, direction * view->span / 8);
}

static void fit(struct view *view, int direction G_GNUC_UNUSED)
{
    view_fit(view);
}

static void mark(struct view *view, int direction G_GNUC_UNUSED)
{
    view->mark = view->mark == NOT_YET ? view->cursor : NOT_YET;
}

static void toggle_path(struct view *view, int direction G_GNUC_UNUSED)
{
    view_show_path(view, !view->path);
}

static void toggle_dataflow(struct view *view, int direction G_GNUC_UNUSED)
{
    view->enlarged = view->enlarged == PANE_DATAFLOW ? PANE_NONE : PANE_DATAFLOW;
}

static void filter(struct view *view, int direction G_GNUC_UNUSED)
{
    view->filtering = true;
}

static void toggle_array(struct view *view, int direction G_GNUC_UNUSED)
{
    view->whole_array = !view->whole_array;
}

static void enlarge(struct view *view, int direction)
{
    view->enlarged = (enum pane)stepped(view->enlarged, PANE_DATAFLOW + 1, direction);
    view->source.reveal = view->listing.reveal = view->timeline.reveal = true;
}

static void page(struct view *view, int direction)
{
    struct point centre = box_centre(canvas_bounds(&view->ui.canvas));
    input_scroll(view, view->enlarged ? centre : view->ui.pointer.at, direction * -3);
}

static void reload(struct view *view, int direction G_GNUC_UNUSED)
{
    view->wants_reload = true;
}

static void help(struct view *view, int direction G_GNUC_UNUSED)
{
    view->helping = !view->helping;
}

static void dismiss(struct view *view, int direction G_GNUC_UNUSED)
{
    if (view->helping) {
        view->helping = false;
        return;
    }
    view->enlarged = PANE_NONE;
    view->mark = NOT_YET;
    view->filter[0] = '\0';
    view_list_rows(view);
}

static void quit(struct view *view, int direction G_GNUC_UNUSED)
{
    view->quitting = true;
}

const struct key_command commands[] = {
    {"Findings", {"p", "n"}, "previous or next finding", step_finding},
    {NULL, {"c"}, "select the controller", select_controller},
    {NULL, {"Return"}, "go to what the selection waits for", follow},
    {NULL, {"r"}, "a race: nominal run or witness", switch_run},
    {NULL, {"t"}, "whole array, or the wait chain", toggle_array},
    {"Time", {"Space"}, "play or pause", play},
    {NULL, {"<", ">"}, "play slower or faster", change_speed},
    {NULL, {"Left", "Right"}, "step by event", step_event},
    {NULL, {"Shift+Left", "Shift+Right"}, "by event of the selection", step_row},
    {NULL, {"[", "]"}, "step by instruction", step_instruction},
    {NULL, {"Home", "End"}, "first instruction, last event", go_to_end},
    {"Timeline", {"w", "s"}, "zoom in or out", zoom},
    {NULL, {"a", "d"}, "pan", pan},
    {NULL, {"f"}, "fit the measurement, or the run", fit},
    {NULL, {"m"}, "measure from the cursor", mark},
    {NULL, {"k"}, "mark the critical path", toggle_path},
    {NULL, {"g"}, "show where the data goes", toggle_dataflow},
    {NULL, {"/"}, "filter rows by name", filter},
    {NULL, {"Up", "Down"}, "select a row", step_selection},
    {"Window", {"B", "b"}, "previous or next BD", step_bd},
    {NULL, {"Shift+Tab", "Tab"}, "enlarge each pane in turn", enlarge},
    {NULL, {"PageUp", "PageDown"}, "scroll", page},
    {NULL, {"F5"}, "reload now", reload},
    {NULL, {"Escape"}, "clear the filter and the mark", dismiss},
    {NULL, {"?"}, "this help", help},
    {NULL, {"q"}, "quit", quit},
};
const size_t command_count = G_N_ELEMENTS(commands);

void command_press(struct view *view, const char *key)
{
    for (size_t index = 0; index < command_count; index++)
        for (int which = 0; which < 2; which++)
            if (g_strcmp0(commands[index].keys[which], key) == 0) {
                view->notice = NULL;
                commands[index].run(view, which ? 1 : -1);
            }
}

static void click_command(struct view *view, const struct hit *hit)
{
    command_press(view, hit->target);
}

struct hit command_hit(struct view *view, struct box box, const char *key, const char *tip)
{
    return (struct hit){box, .click = click_command, .target = key,
                        .tip = tip ? ui_format(&view->ui, "%s  (%s)", tip, key) : NULL};
}
