/* The source and the instructions, with the current lines marked. A click goes to when one runs. */
#include "viz/panes/panes.h"
#include "viz/words.h"

#include <math.h>
#include <string.h>

enum { CODE_LINE = 16, LONGEST_LINE = 600, SUBHEADER = 24, MARGIN = 20 };

static bool is_at(const struct view *view, const struct origin *origin,
                  const struct source_file *file, size_t line)
{
    struct origin place = session_place(view->session, origin);
    return origin && place.file == file && place.line == line;
}

struct wanted {
    const struct insn *insn; /* or NULL, for any at the line */
    const struct source_file *file;
    size_t line;
};

static bool sample_matches(const struct view *view, actor_id actor, const struct sample *sample,
                           const struct wanted *wanted)
{
    const struct insn_list *sequence = &view->session->job->program.sequence;
    if (activities[sample->activity].group == GROUP_IDLE)
        return false;
    if (actor != CONTROLLER)
        return is_at(view, sample->origin, wanted->file, wanted->line);
    const struct insn *insn = &sequence->items[sample->insn];
    return wanted->insn ? insn == wanted->insn
                        : is_at(view, insn->origin, wanted->file, wanted->line);
}

/* Looks on from the cursor, and then from the start. */
static bool go_to_next_run(struct view *view, actor_id actor, const struct wanted *wanted)
{
    const struct actor_history *history = view->recording->actors[actor];
    size_t count = SERIES_COUNT(history->samples);
    size_t first = SERIES_UNTIL(history->samples, cycle, view->cursor);
    for (size_t step = 0; step < count; step++) {
        const struct sample *sample = SERIES_AT(history->samples, (first + step) % count);
        if (sample_matches(view, actor, sample, wanted)) {
            view->playing = false;
            view_seek(view, sample->cycle);
            view_select(view, actor);
            return true;
        }
    }
    return false;
}

/* Shows the channel or BD that the instruction at the cursor is about. */
static void select_target(struct view *view)
{
    const struct insn *insn = view_insn(view);
    struct tile tile = insn->op == OP_SYNC ? insn->sync.first : address_tile(insn->address);
    if (insn->op == OP_MERGE_SYNC || insn->op > OP_PATCH ||
        !device_has_tile(view->session->job->program.device, tile))
        return;
    struct reg reg = insn->op == OP_SYNC
                         ? (struct reg){REG_QUEUE, insn->sync.direction, insn->sync.channel, 0}
                         : reg_at(view->recording->device, insn->address);
    view->tile = tile;
    if (reg.kind == REG_BD)
        view->bd = reg.index;
    if (reg.kind >= REG_CONTROL && reg.kind <= REG_STATUS && reg.index < MAX_CHANNELS)
        view_select(view, channel_actor(tile, reg.direction, reg.index));
    view_show_origin(view, insn->origin);
}

static void click_insn(struct view *view, const struct hit *hit)
{
    if (go_to_next_run(view, CONTROLLER, &(struct wanted){.insn = hit->target}))
        select_target(view);
    else
        view->notice = "This run never reaches that instruction";
}

static void click_line(struct view *view, const struct hit *hit)
{
    struct wanted wanted = {.file = hit->target, .line = hit->value};
    if (go_to_next_run(view, CONTROLLER, &wanted)) {
        select_target(view);
        return;
    }
    for (unsigned id = 0; id < FAR_END_BIT; id++) {
        actor_id actor = (actor_id)id;
        if (!view->recording->actors[actor])
            continue;
        const struct named_channel *named = recorded_channel(view->recording, actor);
        if (named && is_at(view, named->origin, wanted.file, wanted.line)) {
            view_select(view, actor);
            view_show_origin(view, named->origin);
            return;
        }
        if (actor_kind(actor) == ACTOR_CORE && go_to_next_run(view, actor, &wanted))
            return;
    }
    view->notice = "Nothing in this run stops at that line";
}

static size_t token_length(const char *text, colour *ink)
{
    size_t length = 1;
    while (g_ascii_isalnum(text[length]) || text[length] == '_' || text[length] == '.' ||
           (text[length] & 0x80))
        length++;
    if (g_str_has_prefix(text, "//") || *text == ';' || g_str_has_prefix(text, "# ")) {
        *ink = INK_FAINT;
        return strlen(text);
    }
    *ink = *text == '@'                    ? INK_YELLOW
           : *text == '%'                  ? INK_TEXT
           : g_ascii_isdigit(*text)        ? INK_ORANGE
           : g_str_has_prefix(text, "aie") ? INK_ACCENT
                                           : INK_DIM;
    return g_ascii_isalnum(*text) || *text == '@' || *text == '%' || (*text & 0x80) ? length : 1;
}

static void draw_code(struct ui *ui, struct box room, const char *text)
{
    double width, dots = text_width(ui, FACE_MONO, "…");
    size_t length = strlen(text);
    bool whole = font_fit(ui->fonts, FACE_MONO, text, length, room.w, &width) == length;
    if (!whole) {
        ui_hit(ui, (struct hit){room, .tip = text + strspn(text, " \t")});
        length = font_fit(ui->fonts, FACE_MONO, text, length, room.w - dots, &width);
        text = arena_strndup(&ui->arena, text, length);
    }
    while (*text) {
        colour ink;
        length = token_length(text, &ink);
        text_left(ui, &room, FACE_MONO, ink, arena_strndup(&ui->arena, text, length));
        text += length;
    }
    if (!whole)
        text_left(ui, &room, FACE_MONO, INK_FAINT, "…");
}

struct line_marks {
    bool current, blamed, selected;
    size_t link;
};

/* Draws a line's background, marks and number, and returns the room for its text. */
static struct box draw_margin(struct view *view, struct hit hit, size_t number, size_t last,
                              struct line_marks marks)
{
    struct ui *ui = &view->ui;
    struct box line = hit.box;
    ui_row(ui, hit,
           marks.blamed     ? faded(finding_ink(view->finding), 0.2)
           : marks.current  ? faded(INK_ACCENT, 0.18)
           : marks.selected ? faded(INK_BRIGHT, 0.09)
                            : 0);
    struct point at = box_centre(cut_left(&line, MARGIN + 4));
    if (marks.link)
        draw_link_badge(view, at, marks.link, marks.link == view->finding->chain.count);
    else if (marks.current)
        draw_arrowhead(&ui->canvas, at, (struct point){at.x + 4, at.y}, 8, INK_ACCENT);
    struct box digits = cut_left(&line, text_width(ui, FACE_MONO, ui_format(ui, "%zu", last)));
    text_right(ui, &digits, FACE_MONO, marks.current || marks.blamed ? INK_BRIGHT : INK_FAINT,
               ui_format(ui, "%zu", number));
    cut_left(&line, PAD);
    return line;
}

static struct line_marks source_marks(const struct view *view, const struct source_file *file,
                                      size_t line)
{
    const struct finding *evident = view_evident_finding(view);
    struct line_marks marks = {
        .current = is_at(view, view_actor_origin(view, CONTROLLER), file, line),
        .blamed = view->finding && is_at(view, view->finding->origin, file, line),
        .selected = is_at(view, view->origin, file, line),
    };
    for (size_t link = 0; evident && link < evident->chain.count; link++)
        if (is_at(view, evident->chain.items[link].origin, file, line))
            marks.link = link + 1;
    return marks;
}

struct visible_lines {
    struct box room;
    size_t first, end;
};

/* Scrolls by whole lines, so that none is cut. */
static struct visible_lines scroll_lines(struct ui *ui, struct scroll *scroll, struct box box,
                                         size_t count, size_t current)
{
    box.h = floor(box.h / CODE_LINE) * CODE_LINE;
    scroll->content = (double)count * CODE_LINE;
    box.w = ui_scroll(ui, scroll, box, (double)current * CODE_LINE, CODE_LINE).w;
    size_t first = (size_t)(scroll->offset / CODE_LINE);
    return (struct visible_lines){box, first, MIN(first + (size_t)(box.h / CODE_LINE), count)};
}

static void draw_source(struct view *view, struct box box, const struct source_file *file)
{
    struct ui *ui = &view->ui;
    const struct source_lines *lines = session_lines(view->session, file);
    struct visible_lines visible =
        scroll_lines(ui, &view->source, box, lines->starts.count,
                     view->origin ? session_place(view->session, view->origin).line - 1 : 0);
    size_t indent = LONGEST_LINE;
    for (size_t index = visible.first; index < visible.end; index++) {
        const char *start = lines->starts.items[index];
        if (!strchr("\r\n", start[strspn(start, " ")]))
            indent = MIN(indent, strspn(start, " "));
    }
    for (size_t index = visible.first; index < visible.end; index++) {
        struct hit hit = {cut_top(&visible.room, CODE_LINE), .click = click_line, .target = file,
                          .value = index + 1};
        struct box room = draw_margin(view, hit, index + 1, lines->starts.count,
                                      source_marks(view, file, index + 1));
        const char *start = lines->starts.items[index];
        start += MIN(indent, strspn(start, " "));
        draw_code(ui, room,
                  arena_strndup(&ui->arena, start, MIN(strcspn(start, "\r\n"), LONGEST_LINE)));
    }
}

static void draw_listing(struct view *view, struct box box)
{
    struct ui *ui = &view->ui;
    const struct insn_list *sequence = &view->session->job->program.sequence;
    const struct insn *current = view_insn(view);
    const struct finding *finding = view->finding;
    struct origin selected = session_place(view->session, view->origin);
    struct visible_lines visible = scroll_lines(ui, &view->listing, box, sequence->count,
                                                current ? (size_t)(current - sequence->items) : 0);
    for (size_t index = visible.first; index < visible.end; index++) {
        const struct insn *insn = &sequence->items[index];
        struct line_marks marks = {
            .current = insn == current,
            .blamed = finding && finding->actor != NO_ACTOR && finding->insn == index,
            .selected = view->origin && is_at(view, insn->origin, selected.file, selected.line),
        };
        struct hit hit = {cut_top(&visible.room, CODE_LINE), .click = click_insn, .target = insn};
        struct box room = draw_margin(view, hit, index, sequence->count, marks);
        if (insn->insertion != FROM_SOURCE)
            text_right(ui, &room, FACE_SMALL, INK_CYAN, " inserted ");
        draw_code(ui, room, insn_text(view, insn));
    }
}

static const struct source_file *shown_file(const struct view *view)
{
    return view->origin ? session_place(view->session, view->origin).file
                        : view->session->job->mlir;
}

void draw_program(struct view *view, struct box box)
{
    struct ui *ui = &view->ui;
    const struct source_file *file = shown_file(view);
    struct box header = begin_pane(view, PANE_PROGRAM, &box, "Program");
    cut_top(&box, 4);
    if (file) {
        text_left(ui, &header, FACE_TEXT, INK_DIM,
                  origin_text(view, &(struct origin){.file = file}));
        double lines = round((box.h - SUBHEADER) * 0.64 / CODE_LINE);
        draw_source(view, cut_top(&box, lines * CODE_LINE), file);
        header = cut_top(&box, SUBHEADER);
        cut_top(&header, 4);
        draw_fill(&ui->canvas, cut_top(&header, 1), INK_RULE);
        cut_left(&header, PAD);
    }
    text_left(ui, &header, FACE_SMALL_BOLD, INK_DIM, "INSTRUCTIONS");
    draw_listing(view, box);
}
