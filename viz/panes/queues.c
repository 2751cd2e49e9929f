/* The selected tile's channels: four slots, the running task, tokens and status bits. */
#include "viz/draw/symbols.h"
#include "viz/panes/panes.h"
#include "viz/words.h"

#include <math.h>

enum { TITLE_LINE = 22, SLOT_HEIGHT = 30, STATUS_LINE = 20, DROP_LINE = 36, SIDE_BY_SIDE = 720 };

static double card_height(const struct view *view, actor_id actor)
{
    if (actor_kind(actor) != ACTOR_CHANNEL)
        return TITLE_LINE + 6;
    bool dropped = channel_at(view->recording, actor, view->cursor).dropped;
    return TITLE_LINE + SLOT_HEIGHT + STATUS_LINE + 5 + (dropped ? DROP_LINE : 0);
}

static void draw_title(struct view *view, struct box line, actor_id actor,
                       const struct sample *sample)
{
    struct ui *ui = &view->ui;
    enum activity_group group = activities[sample->activity].group;
    draw_group_symbol(&ui->canvas, group, box_centre(cut_left(&line, 12)), 11);
    cut_left(&line, GAP);
    text_left(ui, &line, FACE_BOLD, INK_BRIGHT, actor_part(view, actor));
    cut_left(&line, GAP);
    struct box name = line;
    name.w *= 0.45;
    cut_left(&line, text_left(ui, &name, FACE_TEXT, INK_TEXT, actor_name(view, actor)).w + PAD);

    actor_id awaited = awaited_at(view->recording, actor, view->cursor);
    const char *doing = sample_text(view, actor, sample);
    if (sample->activity == ACTIVITY_STARVED && awaited != NO_ACTOR)
        doing = ui_format(ui, "starved by %s", actor_title(view, awaited));
    const char *full = doing;
    if (text_width(ui, FACE_TEXT, doing) > line.w - 18)
        doing = activities[sample->activity].name;
    struct box whole = line;
    if (awaited != NO_ACTOR)
        text_right(ui, &line, FACE_TEXT, INK_ACCENT, " →");
    text_right(ui, &line, FACE_TEXT, group == GROUP_IDLE ? INK_DIM : group_looks[group].ink, doing);
    cut_left(&whole, line.w);
    struct hit hit = follow_hit(whole, actor);
    hit.tip = full;
    if (awaited != NO_ACTOR)
        ui_row(ui, hit, 0);
}

static void click_task(struct view *view, const struct hit *hit)
{
    const struct task_record *task = hit->target;
    view_select(view, (actor_id)hit->value);
    view->bd = task->bd;
    view_show_origin(view, task->origin);
}

static void task_hit(struct view *view, struct box box, actor_id actor,
                     const struct task_record *task)
{
    struct ui *ui = &view->ui;
    const char *tip = ui_format(
        ui, "starts at BD %u, runs %u time%s, %s\npushed at cycle %s, from %s", task->bd,
        task->runs, plural(task->runs), task->token ? "sends a token" : "no token",
        ui_number(ui, task->pushed), task->origin ? origin_text(view, task->origin) : "the set-up");
    ui_hit(ui, (struct hit){box, .click = click_task, .value = actor, .target = task, .tip = tip});
}

static void draw_token_mark(struct ui *ui, struct box box, const struct task_record *task)
{
    if (task->token)
        draw_diamond(&ui->canvas, (struct point){box_right(box) - 5, box.y + 5}, 7, INK_CYAN);
}

static void draw_slot(struct view *view, struct box box, actor_id actor,
                      const struct task_record *task, const struct bd_state *bds, const char *note)
{
    struct ui *ui = &view->ui;
    if (!task) {
        draw_outline(&ui->canvas, box, 4, 1, INK_RAISED);
        return;
    }
    bool overwritten = bd_changed_since(bds[task->bd % MAX_BDS].version, task);
    colour ink = overwritten ? INK_RED : INK_ACCENT;
    task_hit(view, box, actor, task);
    draw_rounded(&ui->canvas, box, 4, faded(ink, 0.2));
    if (overwritten)
        draw_hatch(&ui->canvas, box_inset(box, 1, 1), faded(ink, 0.4));
    draw_outline(&ui->canvas, box, 4, 1, faded(ink, 0.7));
    draw_token_mark(ui, box, task);
    box = box_inset(box, 0, 2);
    if (note || task->runs > 1)
        text_centred(ui, cut_bottom(&box, 12), FACE_SMALL, INK_DIM,
                     note ? note : ui_format(ui, "×%u", task->runs));
    text_centred(ui, box, FACE_SMALL, INK_BRIGHT, ui_format(ui, "BD %u", task->bd));
}

static void draw_running(struct view *view, struct box box, actor_id actor,
                         const struct channel_state *state, const struct bd_state *bds)
{
    struct ui *ui = &view->ui;
    const struct sample *sample = &state->sample;
    if (!state->running) {
        draw_outline(&ui->canvas, box, 4, 1, INK_RAISED);
        text_centred(ui, box, FACE_SMALL, INK_FAINT, "no task running");
        return;
    }
    bool overwritten = bd_changed_since(bds[sample->bd % MAX_BDS].version, state->running);
    task_hit(view, box, actor, state->running);
    draw_rounded(&ui->canvas, box, 4, overwritten ? faded(INK_RED, 0.25) : INK_RAISED);
    draw_token_mark(ui, box, state->running);
    box = box_inset(box, 8, 0);
    struct box bar = box_inset(cut_bottom(&box, 12), 0, 4);
    draw_rounded(&ui->canvas, bar, 2, INK_WINDOW);
    bar.w *= sample->length ? MIN((double)sample->done / sample->length, 1) : 0;
    draw_rounded(&ui->canvas, bar, 2, INK_GREEN);
    cut_top(&box, 3);
    cut_right(&box, 3);
    text_left(ui, &box, FACE_SMALL_BOLD, INK_BRIGHT, ui_format(ui, "BD %u ", sample->bd));
    if (overwritten)
        text_left(ui, &box, FACE_SMALL, INK_RED, " overwritten ");
    else if (state->running->runs > 1)
        text_left(ui, &box, FACE_SMALL, INK_TEXT,
                  ui_format(ui, " run %u/%u ", MAX(sample->run, 1), state->running->runs));
    const char *words = ui_format(ui, "%u/%u words", sample->done, sample->length);
    if (text_width(ui, FACE_SMALL, words) > box.w)
        words = ui_format(ui, "%.0f%%", 100.0 * sample->done / MAX(sample->length, 1));
    text_right(ui, &box, FACE_SMALL, INK_DIM, words);
}

/* The task comes to the back of the queue, finds no slot, and tips over as it falls. */
static void draw_drop(struct view *view, struct box line, struct box last_slot, actor_id actor,
                      const struct channel_state *state)
{
    struct ui *ui = &view->ui;
    double fall = view->fall * view->fall, angle = -0.3 * view->fall;
    struct point from = box_centre(last_slot), rest = {from.x + 2, box_centre(line).y + 3};
    struct point centre = {from.x + (rest.x - from.x) * fall, from.y + (rest.y - from.y) * fall};
    struct point corners[4];
    for (int corner = 0; corner < 4; corner++) {
        double x = corner == 1 || corner == 2 ? 20 : -20, y = corner < 2 ? -10 : 10;
        corners[corner] = (struct point){centre.x + x * cos(angle) - y * sin(angle),
                                         centre.y + x * sin(angle) + y * cos(angle)};
    }
    draw_polygon(&ui->canvas, corners, 4, INK_RED);
    text_centred(ui, box_around(centre, 40, 12), FACE_SMALL_BOLD, INK_WINDOW,
                 ui_format(ui, "BD %u", state->dropped->bd));
    task_hit(view, line, actor, state->dropped);
    cut_left(&line, last_slot.w + 12);
    cut_top(&line, GAP);
    text_left(ui, &line, FACE_BOLD, INK_RED,
              state->dropped_count == 1
                  ? "push dropped"
                  : ui_format(ui, "%zu pushes dropped", state->dropped_count));
    text_left(ui, &line, FACE_TEXT, INK_TEXT, ": the queue was full");
}

static void draw_status(struct ui *ui, struct box line, const struct tile_spec *spec,
                        const struct channel_state *state)
{
    static const struct {
        enum status_flag flag;
        colour ink;
        const char *name;
    } bits[] = {
        {FLAG_RUNNING, INK_TEXT, "running"},
        {FLAG_STALLED_ACQUIRE, INK_VIOLET, "lock stall"},
        {FLAG_STALLED_STREAM, INK_ORANGE, "stream stall"},
        {FLAG_STALLED_TOKEN, INK_CYAN, "token stall"},
        {FLAG_OVERFLOW, INK_RED, "overflow"},
        {FLAG_ERROR_LOCK, INK_RED, "lock out of reach"},
        {FLAG_ERROR_MEMORY, INK_RED, "memory out of reach"},
        {FLAG_ERROR_BD_UNAVAILABLE, INK_RED, "BD out of reach"},
        {FLAG_ERROR_BD_INVALID, INK_RED, "invalid BD"},
        {FLAG_ERROR_LENGTH, INK_RED, "length exceeded"},
    };
    text_right(ui, &line, FACE_SMALL, state->tokens ? INK_CYAN : INK_FAINT,
               ui_format(ui, " %zu token%s", state->tokens, plural(state->tokens)));
    for (size_t token = 0; token < MIN(state->tokens, 4); token++)
        draw_diamond(&ui->canvas, box_centre(cut_right(&line, 10)), 9, INK_CYAN);
    text_left(ui, &line, FACE_SMALL, INK_DIM, ui_format(ui, "status 0x%08X", state->status));
    for (size_t bit = 0; bit < G_N_ELEMENTS(bits); bit++)
        if (state->status & spec->status_flags[bits[bit].flag]) {
            cut_left(&line, 9);
            text_left(ui, &line, FACE_SMALL, bits[bit].ink, bits[bit].name);
        }
}

static void draw_channel(struct view *view, struct box room, actor_id actor,
                         const struct bd_state *bds)
{
    struct ui *ui = &view->ui;
    struct channel_state state = channel_at(view->recording, actor, view->cursor);
    struct box line = cut_top(&room, SLOT_HEIGHT);
    double width = floor(CLAMP(line.w * 0.125, 44, 64));
    struct box last_slot = {line.x, line.y, width - 3, line.h};
    for (int slot = view_tile_spec(view, actor_tile(actor))->queue_depth - 1; slot >= 0; slot--) {
        draw_slot(view, cut_left(&line, width - 3), actor, state.queued[slot], bds, NULL);
        cut_left(&line, 3);
    }
    struct point arrow = box_centre(cut_left(&line, 11));
    draw_arrowhead(&ui->canvas, (struct point){arrow.x - 1, arrow.y},
                   (struct point){arrow.x + 2, arrow.y}, 6, INK_FAINT);
    if (state.early) {
        draw_slot(view, cut_left(&line, width - 3), actor, state.early, bds, "taken");
        cut_left(&line, 3);
    }
    draw_running(view, line, actor, &state, bds);
    if (state.dropped)
        draw_drop(view, cut_top(&room, DROP_LINE), last_slot, actor, &state);
    draw_status(ui, cut_top(&room, STATUS_LINE), view_tile_spec(view, actor_tile(actor)), &state);
}

static void draw_card(struct view *view, struct box box, actor_id actor, const struct bd_state *bds)
{
    struct ui *ui = &view->ui;
    const struct finding *finding = view_evident_finding(view);
    ui_hit(ui, select_hit(box, actor));
    draw_rounded(&ui->canvas, box, 5, INK_CARD);
    if (actor == finding_actor(finding))
        draw_outline(&ui->canvas, box, 5, 1, finding_ink(finding));
    else if (actor == view->actor)
        draw_outline(&ui->canvas, box, 5, 1, INK_ACCENT);
    box = box_inset(box, 8, 3);
    struct sample sample = sample_at(view->recording, actor, view->cursor);
    draw_title(view, cut_top(&box, TITLE_LINE), actor, &sample);
    if (actor_kind(actor) == ACTOR_CHANNEL)
        draw_channel(view, box, actor, bds);
}

struct cards {
    actor_id actors[CORE_SLOT + 1];
    double tops[CORE_SLOT + 2];
    size_t count, selected;
};

static struct cards list_cards(const struct view *view)
{
    struct cards cards = {.tops = {GAP}};
    for (unsigned slot = 0; slot <= CORE_SLOT; slot++) {
        actor_id actor = tile_actor(view->tile, slot);
        if (!view->recording->actors[actor])
            continue;
        if (actor == view->actor)
            cards.selected = cards.count;
        cards.tops[cards.count + 1] = cards.tops[cards.count] + card_height(view, actor) + 4;
        cards.actors[cards.count++] = actor;
    }
    return cards;
}

/* Scrolls by whole cards, so that none is cut. Shrinks `list` to those shown, and counts them. */
static size_t draw_cards(struct view *view, struct box *list, const struct cards *cards)
{
    struct ui *ui = &view->ui;
    struct box box = *list;
    size_t last_first = cards->count;
    while (last_first && cards->tops[cards->count] - cards->tops[last_first - 1] + GAP <= box.h)
        last_first--;
    size_t first = (size_t)round(MAX(view->channels.offset, 0) / SCROLL_STEP);
    if (view->channels.reveal && cards->count) {
        first = MIN(first, cards->selected);
        while (first < cards->selected &&
               cards->tops[cards->selected + 1] - cards->tops[first] + GAP > box.h)
            first++;
    }
    first = MIN(first, last_first);
    size_t end = MIN(first + 1, cards->count);
    while (end < cards->count && cards->tops[end + 1] - cards->tops[first] + GAP <= box.h)
        end++;
    list->h = cards->tops[end] - cards->tops[first] + GAP;
    view->channels = (struct scroll){.offset = (double)first * SCROLL_STEP,
                                     .content = list->h + (double)last_first * SCROLL_STEP};
    double width = ui_scroll(ui, &view->channels, *list, 0, 1).w - PAD;

    struct bd_state bds[MAX_BDS];
    bds_at(view->recording, view->tile, view->cursor, bds);
    for (size_t index = first; index < end; index++)
        draw_card(view,
                  (struct box){box.x + PAD, box.y + GAP + cards->tops[index] - cards->tops[first],
                               width, cards->tops[index + 1] - cards->tops[index] - 4},
                  cards->actors[index], bds);
    return end - first;
}

static double tables_height(struct view *view, double width)
{
    struct box clip = canvas_clip(&view->ui.canvas, (struct box){0});
    struct box room = {0, 0, width, 1e9};
    draw_tables(view, &room);
    view->ui.canvas.clip = clip;
    return room.y + GAP;
}

void draw_queues(struct view *view, struct box box)
{
    struct ui *ui = &view->ui;
    struct box header = begin_pane(view, PANE_QUEUES, &box, "Queues");
    text_left(ui, &header, FACE_TEXT, INK_ACCENT, tile_title(view, view->tile));
    struct cards cards = list_cards(view);
    bool beside = box.w >= SIDE_BY_SIDE;
    struct box list = beside ? cut_left(&box, round(box.w * 0.56)) : box;
    view->tables.content = tables_height(view, box.w - 2 * PAD);
    if (!beside)
        list.h = MAX(round(box.h * 0.66), box.h - view->tables.content);
    size_t shown = draw_cards(view, &list, &cards);
    if (shown < cards.count)
        text_right(ui, &header, FACE_SMALL, INK_DIM,
                   ui_format(ui, "%zu of %zu shown; scroll for more", shown, cards.count));
    cut_top(&box, beside ? 0 : list.h);

    canvas_clip(&ui->canvas, box);
    struct box room = ui_scroll(ui, &view->tables, box, 0, 1);
    cut_left(&room, PAD);
    draw_tables(view, &room);
    ui_fade_edges(ui, &view->tables, box);
}
