/* The selected tile's BDs, with their owners and fields, and its locks, with their waiters. */
#include "viz/draw/symbols.h"
#include "viz/panes/panes.h"
#include "viz/words.h"

#include <stdlib.h>

enum { CELL_HEIGHT = 20, LEAST_CELL = 22, FIELD_LINE = 15, LOCK_LINE = 18 };

static const struct {
    const char *name;
    colour ink;
} owners[] = {
    [OWNER_NONE] = {"never written", INK_FAINT},    [OWNER_FREE] = {"free", INK_DIM},
    [OWNER_QUEUED] = {"queued", INK_ACCENT},        [OWNER_RUNNING] = {"running", INK_GREEN},
    [OWNER_OVERWRITTEN] = {"overwritten", INK_RED},
};

/* Plain, ringed, solid and hatched. Returns the ink for a label on it. */
static colour draw_owner(struct canvas *canvas, struct box box, enum bd_owner owner)
{
    colour ink = owners[owner].ink;
    if (owner == OWNER_RUNNING) {
        draw_rounded(canvas, box, 3, ink);
        return INK_WINDOW;
    }
    draw_rounded(canvas, box, 3, owner == OWNER_NONE ? INK_CARD : faded(ink, 0.24));
    if (owner == OWNER_OVERWRITTEN)
        draw_hatch(canvas, box_inset(box, 1, 1), faded(ink, 0.7));
    if (owner >= OWNER_QUEUED)
        draw_outline(canvas, box, 3, 1, ink);
    return owner == OWNER_NONE ? INK_FAINT : INK_BRIGHT;
}

static void click_bd(struct view *view, const struct hit *hit)
{
    view->bd = (unsigned)hit->value;
    view_show_origin(view, hit->target);
}

static unsigned shown_bd(const struct view *view, const struct bd_state *bds, unsigned count)
{
    if (view->bd < count)
        return view->bd;
    unsigned best = 0, best_rank = 0;
    for (unsigned bd = 0; bd < count; bd++) {
        unsigned rank = bds[bd].owner + (bds[bd].channel == view->actor ? OWNER_OVERWRITTEN : 0);
        bool newer =
            bds[bd].owner == OWNER_OVERWRITTEN && bds[bd].version->cycle > bds[best].version->cycle;
        if (rank > best_rank || (rank == best_rank && newer)) {
            best = bd;
            best_rank = rank;
        }
    }
    return best;
}

static void draw_cells(struct view *view, struct box *room, const struct bd_state *bds,
                       unsigned count, unsigned shown)
{
    struct ui *ui = &view->ui;
    unsigned across = room->w >= 16 * (LEAST_CELL - 2) ? 16 : 8;
    struct box line = {0};
    for (unsigned bd = 0; bd < count; bd++) {
        if (bd % across == 0)
            line = cut_top(room, CELL_HEIGHT + 2);
        struct box cell = box_inset(cut_left(&line, room->w / across), 1, 1);
        ui_hit(ui,
               (struct hit){cell, .click = click_bd, .value = bd, .target = bds[bd].version->origin,
                            .tip = owners[bds[bd].owner].name});
        colour ink = draw_owner(&ui->canvas, cell, bds[bd].owner);
        if (bd == shown)
            draw_outline(&ui->canvas, box_inset(cell, -1, -1), 4, 1, INK_BRIGHT);
        text_centred(ui, cell, FACE_SMALL, ink, ui_format(ui, "%u", bd));
    }
}

/* NULL for a field that is not in use. Steps and wraps that are stored minus 1 are shown true. */
static const char *field_text(struct ui *ui, const struct tile_spec *tile, const uint32_t *words,
                              enum bd_field field)
{
    uint32_t value = bd_get(tile, words, field);
    bool shown = value != 0;
    switch (field) {
    case BD_ADDRESS:
        return ui_format(ui, "0x%X", tile->kind == TILE_SHIM ? value : 4 * value);
    case BD_LENGTH:
        return ui_format(ui, "%s words", ui_number(ui, value));
    case BD_VALID:
        return value ? NULL : "no";
    case BD_USE_NEXT:
    case BD_ACQUIRE:
    case BD_PACKET:
        return NULL;
    case BD_ACQUIRE_VALUE:
    case BD_RELEASE_VALUE:
        return shown ? ui_format(ui, "%+d", lock_operand(value)) : NULL;
    case BD_NEXT:
        shown = bd_get(tile, words, BD_USE_NEXT);
        break;
    case BD_ACQUIRE_LOCK:
        shown = bd_get(tile, words, BD_ACQUIRE);
        break;
    case BD_RELEASE_LOCK:
        shown = bd_get(tile, words, BD_RELEASE_VALUE);
        break;
    case BD_PACKET_ID:
        shown = bd_get(tile, words, BD_PACKET);
        break;
    default:
        break;
    }
    return shown ? ui_format(ui, "%u", value + bd_field_is_biased(field)) : NULL;
}

static void draw_fields(struct view *view, struct box *room, unsigned bd,
                        const struct bd_state *state)
{
    struct ui *ui = &view->ui;
    struct box line = cut_top(room, LINE + 4);
    text_left(ui, &line, FACE_BOLD, INK_BRIGHT, ui_format(ui, "BD %u  ", bd));
    text_left(ui, &line, FACE_TEXT, owners[state->owner].ink, owners[state->owner].name);
    if (state->channel != NO_ACTOR)
        text_left(ui, &line, FACE_TEXT, INK_DIM,
                  ui_format(ui, " %s %s  ", state->owner == OWNER_OVERWRITTEN ? "under" : "on",
                            actor_part(view, state->channel)));
    if (state->owner == OWNER_NONE)
        return;
    const struct origin *origin = state->version->origin;
    if (origin && origin->line) {
        struct box place = text_right(
            ui, &line, FACE_SMALL, INK_ACCENT,
            ui_format(ui, "written at line %u", session_place(view->session, origin).line));
        ui_hit(ui, origin_hit(place, origin));
    }
    line = (struct box){0};
    for (enum bd_field field = 0; field < BD_FIELD_COUNT; field++) {
        const char *value =
            field_text(ui, view_tile_spec(view, view->tile), state->version->words, field);
        if (!value)
            continue;
        const char *name = ui_format(ui, "%s ", bd_field_names[field]);
        if (text_width(ui, FACE_SMALL, name) + text_width(ui, FACE_SMALL, value) > line.w)
            line = cut_top(room, FIELD_LINE);
        text_left(ui, &line, FACE_SMALL, INK_DIM, name);
        text_left(ui, &line, FACE_SMALL, INK_BRIGHT, value);
        cut_left(&line, 12);
    }
}

static void draw_bds(struct view *view, struct box *room)
{
    struct ui *ui = &view->ui;
    struct box line = cut_top(room, 22);
    text_left(ui, &line, FACE_SMALL_BOLD, INK_DIM, "BDs");
    for (enum bd_owner owner = OWNER_OVERWRITTEN; owner > OWNER_NONE; owner--) {
        text_right(ui, &line, FACE_SMALL, INK_DIM, owners[owner].name);
        draw_owner(&ui->canvas, box_around(box_centre(cut_right(&line, 18)), 10, 10), owner);
        cut_right(&line, 4);
    }
    struct bd_state bds[MAX_BDS];
    bds_at(view->recording, view->tile, view->cursor, bds);
    unsigned count = view_tile_spec(view, view->tile)->bds;
    unsigned shown = shown_bd(view, bds, count);
    draw_cells(view, room, bds, count, shown);
    draw_fields(view, room, shown, &bds[shown]);
}

struct waiter {
    actor_id actor;
    lock_id lock;
    int wanted;
};

static void draw_lock(struct view *view, struct box line, lock_id lock,
                      const struct waiter *waiters, size_t count)
{
    struct ui *ui = &view->ui;
    const struct named_lock *named = recorded_lock(view->recording, lock);
    struct hit hit = origin_hit(line, named ? named->origin : NULL);
    hit.tip = ui_format(ui, "%s\nlock %u of %s", lock_name(view, lock), lock_index(lock),
                        tile_title(view, view->tile));
    ui_row(ui, hit, 0);
    int value = lock_at(view->recording, lock, view->cursor);
    struct box cell = box_inset(cut_left(&line, 24), 1, 1);
    draw_rounded(&ui->canvas, cell, 3, value ? faded(INK_VIOLET, 0.3) : INK_CARD);
    text_centred(ui, cell, FACE_SMALL_BOLD, value ? INK_BRIGHT : INK_DIM,
                 ui_format(ui, "%d", value));
    cut_left(&line, GAP);
    for (const struct waiter *waiter = waiters; waiter < waiters + count; waiter++) {
        if (waiter->lock != lock || line.w < 180)
            continue;
        bool local = tile_equal(actor_tile(waiter->actor), view->tile);
        const char *who =
            local ? actor_part(view, waiter->actor) : actor_title(view, waiter->actor);
        struct box text = text_right(ui, &line, FACE_SMALL, INK_VIOLET,
                                     ui_format(ui, "%s wants %d", who, waiter->wanted));
        ui_row(ui, follow_hit(text, waiter->actor), 0);
        draw_group_symbol(&ui->canvas, GROUP_LOCK, box_centre(cut_right(&line, 18)), 9);
    }
    const char *meaning = lock_meaning(view, lock, false), *name = lock_name(view, lock);
    text_left(ui, &line, FACE_SMALL, INK_TEXT, meaning ? meaning : name);
    cut_left(&line, PAD);
    if (meaning && text_width(ui, FACE_SMALL, name) <= line.w)
        text_left(ui, &line, FACE_SMALL, INK_FAINT, name);
}

/* Only the tile's own actors and its neighbours' can reach its locks. */
static size_t find_waiters(const struct view *view, struct waiter *waiters)
{
    size_t count = 0;
    for (unsigned id = 0; id < FAR_END_BIT; id++) {
        struct tile tile = actor_tile((actor_id)id);
        if (abs(tile.col - view->tile.col) + abs(tile.row - view->tile.row) > 1)
            continue;
        struct sample sample = sample_at(view->recording, (actor_id)id, view->cursor);
        if (sample.activity == ACTIVITY_LOCK)
            waiters[count++] = (struct waiter){(actor_id)id, sample.subject, sample.wanted};
    }
    return count;
}

static void draw_locks(struct view *view, struct box *room)
{
    struct waiter waiters[5 * 16];
    size_t count = find_waiters(view, waiters);
    bool waited_on[MAX_LOCKS] = {false}, any = false;
    for (size_t waiter = 0; waiter < count; waiter++)
        if (tile_equal(lock_tile(waiters[waiter].lock), view->tile))
            waited_on[lock_index(waiters[waiter].lock)] = true;
    /* Locks with waiters come first. */
    for (unsigned turn = 0; turn < 2 * MAX_LOCKS; turn++) {
        unsigned index = turn % MAX_LOCKS;
        lock_id lock = tile_lock(view->tile, index);
        if (turn < MAX_LOCKS ? !waited_on[index]
                             : waited_on[index] || !view->recording->locks[lock])
            continue;
        if (!any) {
            struct box line = cut_top(room, 22);
            text_left(&view->ui, &line, FACE_SMALL_BOLD, INK_DIM, "LOCKS");
        }
        any = true;
        draw_lock(view, cut_top(room, LOCK_LINE), lock, waiters, count);
    }
}

void draw_tables(struct view *view, struct box *room)
{
    draw_bds(view, room);
    cut_top(room, 2);
    draw_locks(view, room);
}
