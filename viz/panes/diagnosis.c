/* The finding in words: what happened, who is to blame, who waits for whom, and what mends it. */
#include "viz/panes/panes.h"
#include "viz/words.h"

enum { BADGE_COLUMN = 24, LISTED_FINDINGS = 50, PATH_LINES = 4 };

static void draw_heading(struct ui *ui, struct box *room, const char *heading)
{
    cut_top(room, 8);
    struct box line = cut_top(room, LINE);
    text_left(ui, &line, FACE_SMALL_BOLD, INK_DIM, heading);
}

static void draw_place(struct view *view, struct box *line, const struct origin *origin,
                       enum face face)
{
    if (!origin || !origin->file)
        return;
    const char *text = origin_text(view, origin);
    if (text_width(&view->ui, face, text) > line->w / 2 && origin->line)
        text = ui_format(&view->ui, "line %u", session_place(view->session, origin).line);
    struct box place = cut_right(line, MIN(text_width(&view->ui, face, text), line->w * 0.6));
    ui_link(&view->ui, &place, face, text, origin_hit(place, origin));
    cut_right(line, GAP);
}

static void draw_statement(struct view *view, struct box *room, const struct finding *finding)
{
    struct ui *ui = &view->ui;
    struct box line = cut_top(room, 22);
    ui_pill(ui, &line, finding_ink(finding), true, finding_kind_name(finding->kind));
    draw_place(view, &line, finding->origin, FACE_TEXT);
    text_left(ui, &line, FACE_TEXT, INK_DIM,
              ui_format(ui, "%s%s%s", severity_name(finding->severity),
                        finding->allowed ? ", allowed" : "",
                        finding->some_timings ? ", some timings" : ""));
    cut_top(room, 4);
    text_wrapped(ui, room, FACE_BOLD, INK_BRIGHT, finding->message);
    if (finding->repeats)
        text_wrapped(ui, room, FACE_TEXT, INK_DIM,
                     ui_format(ui, "and %u more like it", finding->repeats));
}

static void draw_blame(struct ui *ui, struct box *room, colour ink, const char *role,
                       const char *text, struct hit hit)
{
    cut_top(room, GAP);
    hit.box = cut_top(room, 24);
    draw_rounded(&ui->canvas, hit.box, 4, faded(ink, 0.14));
    ui_hit(ui, hit);
    struct box line = box_inset(hit.box, 8, 0);
    text_left(ui, &line, FACE_BOLD, ink, role);
    text_left(ui, &line, FACE_TEXT, INK_BRIGHT, text);
}

/* Where the line to change is not the one that fails, the actor only suffers from it. */
static void draw_culprit(struct view *view, struct box *room, const struct finding *finding)
{
    const char *role = finding->severity == SEVERITY_ERROR ? "Culprit  " : "Concerns  ";
    colour ink = finding_ink(finding);
    if (finding->shown_at) {
        draw_blame(&view->ui, room, ink, role, line_text(view, finding->origin),
                   origin_hit(*room, finding->origin));
        role = "Symptom  ";
        ink = INK_DIM;
    }
    actor_id actor = finding_actor(finding);
    if (actor < ACTOR_LIMIT)
        draw_blame(&view->ui, room, ink, role, actor_title(view, actor), select_hit(*room, actor));
}

static void draw_link(struct view *view, struct box *room, const struct finding *finding,
                      size_t index)
{
    struct ui *ui = &view->ui;
    const struct wait_link *link = &finding->chain.items[index];
    bool last = index + 1 == finding->chain.count;
    struct box words = *room;
    struct point badge = {cut_left(&words, BADGE_COLUMN).x + 8, words.y + LINE / 2.0};
    colour ink = link->actor == view->actor ? INK_BRIGHT : INK_TEXT;
    text_wrapped(ui, &words, FACE_TEXT, ink,
                 link->message ? link->message : actor_title(view, link->actor));
    struct box row = cut_top(room, words.y - room->y + 3);
    ui_row(ui, last ? select_hit(row, link->actor) : follow_hit(row, link->actor), 0);
    if (!last)
        draw_fill(&ui->canvas, (struct box){badge.x - 0.5, badge.y, 1, row.h}, faded(INK_RED, 0.6));
    draw_link_badge(view, badge, index + 1, last);
}

static bool chain_says(const struct finding *finding, const char *message)
{
    return VEC_ANY(link, finding->chain, g_strcmp0(link->message, message) == 0);
}

static void draw_notes(struct view *view, struct box *room, const struct finding *finding)
{
    VEC_FOR (note, finding->notes) {
        if (chain_says(finding, note->message))
            continue;
        cut_top(room, 5);
        const char *text = note->message;
        if (note->origin && note->origin->line)
            text = ui_format(&view->ui, "%s (line\u00A0%u)", text,
                             session_place(view->session, note->origin).line);
        struct box row = text_wrapped(&view->ui, room, FACE_TEXT, INK_TEXT, text);
        row.w = room->w;
        if (note->origin)
            ui_row(&view->ui, origin_hit(row, note->origin), 0);
    }
}

static void draw_finding(struct view *view, struct box *room, const struct finding *finding)
{
    struct ui *ui = &view->ui;
    draw_statement(view, room, finding);
    draw_culprit(view, room, finding);
    if (finding_has_witness(finding)) {
        cut_top(room, 5);
        text_wrapped(ui, room, FACE_TEXT, INK_ORANGE,
                     view->run->witnessed ? "This run is a witness. Press r for the nominal one."
                                          : "The nominal run escapes it. Press r for a witness.");
    }
    draw_notes(view, room, finding);
    if (finding->hint) {
        cut_top(room, 5);
        text_wrapped(ui, room, FACE_TEXT, INK_GREEN, ui_format(ui, "Hint: %s", finding->hint));
    }
    if (finding->chain.count) {
        draw_heading(ui, room, "WHO WAITS FOR WHOM");
        cut_top(room, 2);
    }
    for (size_t link = 0; link < finding->chain.count; link++)
        draw_link(view, room, finding, link);
}

static void draw_figure(struct ui *ui, struct box *room, const char *name, const char *value)
{
    struct box line = cut_top(room, LINE + 1);
    struct box label = cut_left(&line, 100);
    text_left(ui, &label, FACE_TEXT, INK_DIM, name);
    text_left(ui, &line, FACE_TEXT, INK_TEXT, value);
}

static void draw_success(struct view *view, struct box *room)
{
    static const char *const claims[] = {
        [COVERAGE_NOMINAL] = "No error at the nominal timing; no other was tried",
        [COVERAGE_SAMPLED] = "No error under the timings that were sampled",
        [COVERAGE_PROVED] = "No error under any timing",
        [COVERAGE_PARTIAL] = "No error in the sequence; a hang in the cores is not ruled out",
    };
    struct ui *ui = &view->ui;
    const struct sim_result *result = &view->session->job->result;
    const struct totals *totals = &result->totals;
    bool allowed = VEC_ANY(finding, view->session->job->findings.list, (*finding)->allowed);
    text_wrapped(ui, room, FACE_BOLD, INK_GREEN,
                 allowed ? "Passes, with findings that were allowed" : claims[result->coverage]);
    cut_top(room, GAP);
    draw_figure(ui, room,
                view->session->job->program.dispatches.count ? "dispatches" : "one dispatch",
                duration_text(view, result->cycles));
    draw_figure(ui, room, "instructions", ui_number(ui, totals->instructions));
    draw_figure(ui, room, "pushes", ui_number(ui, totals->pushes));
    draw_figure(ui, room, "BDs run", ui_number(ui, totals->descriptors));
    draw_figure(ui, room, "host bytes",
                ui_format(ui, "%s read, %s written", ui_number(ui, totals->shim_mm2s_bytes),
                          ui_number(ui, totals->shim_s2mm_bytes)));
}

static void draw_others(struct view *view, struct box *room)
{
    struct ui *ui = &view->ui;
    const struct findings *findings = &view->session->job->findings;
    if (findings->list.count > (view->finding != NULL))
        draw_heading(ui, room, view->finding ? "OTHER FINDINGS" : "FINDINGS");
    for (size_t index = 0; index < MIN(findings->list.count, LISTED_FINDINGS); index++) {
        const struct finding *finding = findings->list.items[index];
        if (finding == view->finding)
            continue;
        struct box line = cut_top(room, 22);
        ui_row(ui, finding_hit(line, finding), 0);
        ui_pill(ui, &line, finding_ink(finding), false, finding_kind_name(finding->kind));
        text_left(ui, &line, FACE_TEXT, INK_DIM, finding->message);
    }
    if (findings->assumptions.count)
        draw_heading(ui, room, "ASSUMED");
    VEC_FOR (assumption, findings->assumptions)
        text_wrapped(ui, room, FACE_TEXT, INK_DIM, *assumption);
}

static void draw_path(struct ui *ui, struct box *room, const struct profile *profile)
{
    struct box heading = cut_top(room, LINE + 2);
    text_left(ui, &heading, FACE_BOLD, INK_PINK, "Critical path of the first dispatch");
    for (size_t index = 0; index < MIN(profile->lines.count, PATH_LINES); index++) {
        const struct path_line *line = &profile->lines.items[index];
        struct box words = *room, share = cut_left(&words, 38);
        share.h = LINE;
        text_right(
            ui, &share, FACE_BOLD, INK_TEXT,
            ui_format(ui, "%.0f%%",
                      100.0 * (double)line->cycles / (double)(profile->ended - profile->begun)));
        cut_left(&words, 8);
        cut_top(room, text_wrapped(ui, &words, FACE_TEXT, INK_TEXT, line->text).h);
    }
    cut_top(room, PAD);
}

static void draw_refusal(struct view *view, struct box *room)
{
    struct ui *ui = &view->ui;
    text_wrapped(ui, room, FACE_BOLD, INK_RED,
                 "The changed input was refused. The last good one is still shown.");
    VEC_FOR (finding, view->refused->job->findings.list)
        if ((*finding)->severity == SEVERITY_ERROR)
            text_wrapped(ui, room, FACE_TEXT, INK_TEXT,
                         ui_format(ui, "%s: %s", origin_text(view, (*finding)->origin),
                                   (*finding)->message));
    cut_top(room, 2 * PAD);
}

static double draw_content(struct view *view, struct box room)
{
    double top = room.y;
    cut_left(&room, PAD + 2);
    cut_right(&room, 2);
    cut_top(&room, 8);
    if (view->refused)
        draw_refusal(view, &room);
    if (view->path)
        draw_path(&view->ui, &room, &view->path->profile);
    if (view->finding)
        draw_finding(view, &room, view->finding);
    else
        draw_success(view, &room);
    draw_others(view, &room);
    return room.y - top + GAP;
}

double diagnosis_height(struct view *view, double width)
{
    struct box clip = canvas_clip(&view->ui.canvas, (struct box){0});
    view->diagnosis.content = draw_content(view, (struct box){0, 0, width - PAD, 1e9});
    view->ui.canvas.clip = clip;
    return PANE_HEADER + view->diagnosis.content + 4;
}

void draw_diagnosis(struct view *view, struct box box)
{
    struct ui *ui = &view->ui;
    const struct findings *findings = &view->session->job->findings;
    if (view->enlarged)
        diagnosis_height(view, box.w);
    struct box header = begin_pane(view, PANE_DIAGNOSIS, &box, "Diagnosis");
    if (findings->list.count) {
        key_button(view, &header, "›", "n", "Next finding", false);
        key_button(view, &header, "‹", "p", "Previous finding", false);
    }
    for (size_t index = 0; index < findings->list.count; index++)
        if (findings->list.items[index] == view->finding)
            text_left(ui, &header, FACE_TEXT, INK_DIM,
                      ui_format(ui, "finding %zu of %zu", index + 1, findings->list.count));
    canvas_clip(&ui->canvas, box);
    draw_content(view, ui_scroll(ui, &view->diagnosis, box, 0, 1));
    ui_fade_edges(ui, &view->diagnosis, box);
}
