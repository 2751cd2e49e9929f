/* Moving the cursor, the selection and the timeline. The panes are linked through these. */
#include "viz/view.h"

#include "viz/words.h"

#include <math.h>
#include <string.h>

enum { LEAST_SPAN = 20, SECONDS_TO_CROSS = 10 };
#define FALL_SECONDS 0.6

actor_id finding_actor(const struct finding *finding)
{
    if (!finding)
        return NO_ACTOR;
    return finding->chain.count ? finding->chain.items[finding->chain.count - 1].actor
                                : finding->actor;
}

size_t finding_link(const struct finding *finding, actor_id actor)
{
    for (size_t link = 0; finding && link < finding->chain.count; link++)
        if (finding->chain.items[link].actor == actor)
            return link + 1;
    return 0;
}

const struct finding *view_evident_finding(const struct view *view)
{
    bool evident = run_shows(view->run, view->finding) &&
                   view->cursor >= run_cycle_of(view->run, view->finding);
    return evident ? view->finding : NULL;
}

const struct insn *view_insn(const struct view *view)
{
    const struct insn_list *sequence = &view->session->job->program.sequence;
    uint32_t index = sample_at(view->recording, CONTROLLER, view->cursor).insn;
    return view->cursor >= view->run->start && index < sequence->count ? &sequence->items[index]
                                                                       : NULL;
}

const struct origin *view_actor_origin(const struct view *view, actor_id actor)
{
    if (actor == CONTROLLER)
        return view_insn(view) ? view_insn(view)->origin : NULL;
    if (actor_kind(actor) == ACTOR_CORE)
        return sample_at(view->recording, actor, view->cursor).origin;
    const struct task_record *task = channel_at(view->recording, actor, view->cursor).running;
    if (task && task->origin && task->origin->line)
        return task->origin;
    const struct named_channel *named = recorded_channel(view->recording, actor);
    return named ? named->origin : NULL;
}

void view_show_origin(struct view *view, const struct origin *origin)
{
    if (!origin || !origin->line || !origin->file || !origin->file->text)
        return;
    view->origin = origin;
    view->source.reveal = true;
}

static void keep_window_on_run(struct view *view)
{
    double end = (double)view->recording->end;
    view->span = MAX(MIN(view->span, end * 1.5), LEAST_SPAN);
    view->from = MAX(MIN(view->from, end - view->span / 2), -view->span * 0.05);
}

void view_zoom(struct view *view, double factor, double about)
{
    double share = (about - view->from) / view->span;
    view->span *= factor;
    keep_window_on_run(view);
    view->from = about - share * view->span;
    keep_window_on_run(view);
}

void view_pan(struct view *view, double cycles)
{
    view->from += cycles;
    keep_window_on_run(view);
}

void view_fit(struct view *view)
{
    bool measured = view->mark != NOT_YET && view->mark != view->cursor;
    double first = (double)(measured ? MIN(view->mark, view->cursor) : view->run->start);
    double last = (double)(measured ? MAX(view->mark, view->cursor) : view->recording->end);
    /* A hang needs room on the right to show that nothing changes any more. */
    double after = !measured && view->finding && view->finding->chain.count ? 0.3 : 0.04;
    view->from = first - (last - first) * 0.02;
    view->span = (last - first) * (1.02 + after);
    keep_window_on_run(view);
}

static size_t drops_on_tile(const struct view *view)
{
    size_t drops = 0;
    for (unsigned slot = 0; slot < CORE_SLOT; slot++) {
        const struct actor_history *channel =
            view->recording->actors[channel_actor(view->tile, S2MM, 0) + slot];
        drops += channel ? SERIES_UNTIL(channel->dropped, pushed, view->cursor) : 0;
    }
    return drops;
}

void view_seek(struct view *view, uint64_t cycle)
{
    size_t drops = drops_on_tile(view);
    view->cursor = MIN(cycle, view->recording->end);
    if (drops_on_tile(view) > drops)
        view->fall = 0;
    double at = (double)view->cursor;
    if (at < view->from || at > view->from + view->span)
        view_pan(view, at - view->span * (view->playing ? 0.05 : 0.5) - view->from);
    bool follows_core = actor_kind(view->actor) == ACTOR_CORE;
    view_show_origin(view, view_actor_origin(view, follows_core ? view->actor : CONTROLLER));
    view->listing.reveal = true;
}

void view_select(struct view *view, actor_id actor)
{
    if (actor >= ACTOR_LIMIT)
        return;
    view->actor = actor;
    view->bd = NO_BD;
    if (actor != CONTROLLER)
        view->tile = actor_tile(actor);
    view->channels.reveal = view->timeline.reveal = view->listing.reveal = true;
    view_show_origin(view, view_actor_origin(view, actor));
}

void view_select_tile(struct view *view, struct tile tile)
{
    view->tile = tile;
    view->bd = NO_BD;
    for (unsigned slot = 0; slot <= CORE_SLOT; slot++) {
        actor_id actor = tile_actor(tile, slot);
        if (view->recording->actors[actor]) {
            view_select(view, actor);
            return;
        }
    }
}

void view_follow(struct view *view, actor_id actor)
{
    const struct finding *finding = view_evident_finding(view);
    size_t link = finding_link(finding, actor);
    if (link && link < finding->chain.count) {
        view_select(view, finding->chain.items[link].actor);
        view_show_origin(view, finding->chain.items[link].origin);
        return;
    }
    actor_id awaited = awaited_at(view->recording, actor, view->cursor);
    view_select(view, awaited == NO_ACTOR ? actor : awaited);
    if (awaited == NO_ACTOR)
        view->notice = "It waits for no other actor";
}

static void add_row(struct view *view, actor_id actor, bool *listed)
{
    if (actor >= ACTOR_LIMIT || listed[actor] || !view->recording->actors[actor])
        return;
    listed[actor] = true;
    g_autofree char *title = g_ascii_strdown(actor_title(view, actor), -1);
    g_autofree char *filter = g_ascii_strdown(ui_format(&view->ui, "*%s*", view->filter), -1);
    if (g_pattern_match_simple(filter, title))
        *VEC_ADD(&view->session->job->arena, view->rows) = actor;
}

/* Those on the critical path or in the finding come first; then shims, mem tiles and cores. */
void view_list_rows(struct view *view)
{
    bool listed[ACTOR_LIMIT] = {false};
    view->rows.count = 0;
    add_row(view, CONTROLLER, listed);
    if (view->path)
        VEC_FOR (actor, view->path->actors)
            add_row(view, *actor, listed);
    if (view->finding) {
        VEC_FOR (link, view->finding->chain)
            add_row(view, link->actor, listed);
        add_row(view, view->finding->actor, listed);
    }
    for (unsigned row = 0; row < NPU_MAX_ROWS; row++)
        for (unsigned col = 0; col < NPU_MAX_COLUMNS; col++)
            for (unsigned slot = 0; slot <= CONTROL_PORT_SLOT; slot++) {
                unsigned actor = channel_actor(tile_in(col, row), S2MM, 0) + slot;
                add_row(view, (actor_id)actor, listed);
                add_row(view, (actor_id)(actor | FAR_END_BIT), listed);
            }
}

void view_show_witness(struct view *view, bool witness)
{
    view->run = witness ? session_witness(view->session, view->finding) : &view->session->nominal;
    view->recording = view->run->recording;
    view->playing = false;
    view->path = NULL;
    view->mark = NOT_YET;
    view_list_rows(view);
    view_fit(view);
    bool shown = run_shows(view->run, view->finding);
    view_seek(view,
              shown ? run_cycle_of(view->run, view->finding) : MAX(view->cursor, view->run->start));
}

void view_show_path(struct view *view, bool shown)
{
    if (shown && !session_path(view->session)->profile.complete) {
        view->notice = "The dispatch never ends, so it has no critical path";
        return;
    }
    if (view->run->witnessed)
        view_show_witness(view, false);
    view->path = shown ? session_path(view->session) : NULL;
    view->timeline.offset = view->diagnosis.offset = 0;
    view->timeline.reveal = false;
    view_list_rows(view);
}

void view_show_finding(struct view *view, const struct finding *finding)
{
    view->finding = finding;
    view->diagnosis.offset = view->timeline.offset = 0;
    view->fall = 0;
    view_show_witness(view, finding_has_witness(finding));
    for (size_t link = 0; link < finding->chain.count; link++)
        view_select(view, finding->chain.items[link].actor);
    view_select(view, finding_actor(finding));
    view_show_origin(view, finding->origin);
}

void view_open(struct view *view, struct session *session)
{
    view->session = session;
    view->finding = NULL;
    view->origin = NULL;
    view->held = (struct hit){0};
    view->ui.hits.count = 0;
    memset(&view->rows, 0, sizeof view->rows);
    view_show_witness(view, false);

    /* With nothing wrong, a moment well into the first dispatch shows the design at work. */
    uint64_t end = view->recording->end;
    if (view->recording->dispatches.count)
        end = MIN(end, view->recording->dispatches.items[0].ended);
    view_select(view, view->rows.count > 1 ? view->rows.items[1] : CONTROLLER);
    view_seek(view, view->run->start + (end - MIN(end, view->run->start)) * 2 / 5);
    if (session->verdict != VERDICT_OK && session->job->findings.list.count)
        view_show_finding(view, session->job->findings.list.items[0]);
    if (wants_dataflow(&session->job->options))
        view->enlarged = PANE_DATAFLOW;
    if (session->job->settings.profile)
        view_show_path(view, true);
}

void view_extend(struct view *view)
{
    if (!view->is_touched) {
        view_open(view, view->session);
        return;
    }
    view->held = (struct hit){0};
    view->ui.hits.count = 0;
    view->recording = view->run->recording;
    view_list_rows(view);
}

void view_init(struct view *view, const struct request *request)
{
    view->request = request;
    view->actor = CONTROLLER;
    view->speed = view->fall = 1;
    view->timeline.gently = true;
    view->ui.pointer.at = (struct point){-1, -1};
}

void view_free(struct view *view)
{
    session_free(view->session);
    session_free(view->refused);
    ui_free(&view->ui);
}

void view_reload(struct view *view, struct session *session)
{
    view->notice = NULL;
    session_free(view->refused);
    view->refused = NULL;
    if (session->verdict == VERDICT_REJECTED) {
        view->refused = session;
        view->diagnosis.offset = 0;
        return;
    }
    struct view old = *view;
    bool was_ok = old.session->verdict == VERDICT_OK;
    session_free(view->session);
    view_open(view, session);
    view->notice = "Reloaded";
    if (was_ok && session->verdict == VERDICT_OK) {
        view->from = old.from;
        view->span = old.span;
        keep_window_on_run(view);
        if (view->recording->actors[old.actor])
            view_select(view, old.actor);
        view_seek(view, old.cursor);
    }
}

bool view_tick(struct view *view, double seconds)
{
    bool moves = view->playing || view->fall < 1;
    view->fall = MIN(view->fall + seconds / FALL_SECONDS, 1);
    if (view->playing) {
        double whole;
        view->play_carry =
            modf(view->play_carry + seconds * view->speed * view->span / SECONDS_TO_CROSS, &whole);
        view_seek(view, view->cursor + (uint64_t)whole);
        view->playing = view->cursor < view->recording->end;
    }
    return moves;
}
