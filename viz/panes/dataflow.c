/* Each argument as a map of how often its parts are read and written, and each fifo's fill. */
#include "driver/report.h"
#include "viz/panes/panes.h"

#include <inttypes.h>
#include <math.h>

enum {
    MAP_HEIGHT = 132,
    FIFO_HEIGHT = 46,
    MOST_KEYS = 4,
    MOST_ROWS_DRAWN = 2048, /* of one part; more than a map has pixels for */
    MOST_PARTS_DRAWN = 512,
    MOST_SAMPLES_SEEN = 16, /* of a lock, for one column */
};

static colour part_ink(const struct argument_part *part)
{
    if (part_is_idle(part))
        return INK_RAISED;
    colour ink = part->writes > 1 && !part->reads ? INK_ORANGE
                 : part->reads && part->writes    ? INK_VIOLET
                 : part->writes                   ? INK_GREEN
                 : part->reads                    ? INK_BLUE
                                                  : INK_YELLOW;
    return faded(ink, MIN(0.55 + 0.15 * log2(MAX(part->reads + part->writes, 1)), 1));
}

/* The memref's own rows; else those that its transfers suggest; else about a square. */
static uint64_t row_bytes(const struct host_buffer *buffer, const struct argument_account *account)
{
    if (buffer->rank > 1 && buffer->shape[buffer->rank - 1] > 0)
        return (uint64_t)buffer->shape[buffer->rank - 1] * MAX(buffer->element.bytes, 1);
    VEC_FOR (part, account->parts)
        if (part->bytes.dimensions > 1)
            return part->bytes.of[part->bytes.dimensions - 2].step;
    return UINT64_C(2) << g_bit_storage(account->bytes) / 2;
}

struct byte_map {
    struct box box;
    uint64_t row_bytes, rows;
};

static void fill_block(struct canvas *canvas, const struct byte_map *map, uint64_t first,
                       uint64_t width, uint64_t height, colour ink)
{
    double across = map->box.w / (double)map->row_bytes, down = map->box.h / (double)map->rows;
    uint64_t row = first / map->row_bytes;
    double x = round((double)(first % map->row_bytes) * across), y = round((double)row * down);
    double right = round((double)(first % map->row_bytes + width) * across);
    double bottom = round((double)(row + height) * down);
    struct box block = {map->box.x + x, map->box.y + y, MAX(right - x, 1), MAX(bottom - y, 1)};
    draw_fill(canvas, block, INK_PANE);
    draw_fill(canvas, block, ink);
}

/* A ragged head, whole rows and a ragged tail. */
static void fill_range(struct canvas *canvas, const struct byte_map *map, uint64_t first,
                       uint64_t bytes, colour ink)
{
    while (bytes) {
        uint64_t width = MIN(bytes, map->row_bytes - first % map->row_bytes);
        uint64_t height = width == map->row_bytes ? bytes / width : 1;
        fill_block(canvas, map, first, width, height, ink);
        first += width * height;
        bytes -= width * height;
    }
}

static void draw_map(struct view *view, struct box box, size_t arg)
{
    const struct job *job = view->session->job;
    const struct argument_account *account = &job->result.dataflow.args[arg];
    uint64_t across = MIN(row_bytes(&job->program.args.items[arg], account), account->bytes);
    struct byte_map map = {box, across, (account->bytes + across - 1) / across};
    for (size_t i = 0; i < MIN(account->parts.count, MOST_PARTS_DRAWN); i++) {
        const struct argument_part *part = &account->parts.items[i];
        uint64_t length = grid_row_length(&part->bytes), rows = grid_size(&part->bytes) / length;
        for (uint64_t row = 0; row < rows; row += rows / MOST_ROWS_DRAWN + 1)
            fill_range(&view->ui.canvas, &map, grid_row_start(&part->bytes, row), length,
                       part_ink(part));
    }
}

static void draw_argument(struct view *view, struct box box, size_t arg)
{
    struct ui *ui = &view->ui;
    const struct job *job = view->session->job;
    const struct argument_account *account = &job->result.dataflow.args[arg];
    const char *name = job->program.args.items[arg].name;
    struct box line = cut_top(&box, LINE + 4);
    text_left(ui, &line, FACE_BOLD, INK_BRIGHT, name ? name : ui_format(ui, "arg%zu", arg));
    text_left(ui, &line, FACE_SMALL, INK_DIM,
              account->is_counted ? ui_format(ui, "  %s bytes", ui_number(ui, account->bytes))
                                  : "  too scattered to be counted");
    cut_bottom(&box, PAD);
    struct box map = cut_left(&box, round(box.w * 0.42));
    if (account->parts.count)
        draw_map(view, map, arg);
    cut_left(&box, PAD);
    for (size_t i = 0; i < MIN(account->parts.count, MOST_KEYS); i++) {
        const struct argument_part *part = &account->parts.items[i];
        line = cut_top(&box, LINE + 4);
        draw_rounded(&ui->canvas, box_around(box_centre(cut_left(&line, 18)), 11, 11), 2,
                     part_ink(part));
        text_left(ui, &line, FACE_SMALL, INK_TEXT, part_uses_text(&ui->arena, part));
        cut_left(&line, PAD);
        text_left(ui, &line, FACE_SMALL, INK_DIM,
                  slice_text(&ui->arena, &job->program, arg, part->bytes));
    }
    line = cut_top(&box, LINE);
    if (account->parts.count > MOST_KEYS)
        text_left(ui, &line, FACE_SMALL, INK_FAINT,
                  ui_format(ui, "and %zu more parts", account->parts.count - MOST_KEYS));
}

static int fullest_between(const struct lock_history *lock, uint64_t from, uint64_t to)
{
    size_t first = SERIES_UNTIL(lock->samples, cycle, from);
    size_t end = MIN(SERIES_UNTIL(lock->samples, cycle, to), first + MOST_SAMPLES_SEEN);
    int most = 0;
    for (size_t i = first ? first - 1 : 0; i < end; i++)
        most = MAX(most, SERIES_AT(lock->samples, i)->value);
    return most;
}

static void seek_to_click(struct view *view, const struct hit *hit)
{
    double share = CLAMP((view->ui.pointer.at.x - hit->box.x) / hit->box.w, 0, 1);
    view_seek(view, (uint64_t)MAX(view->from + share * view->span, 0));
}

/* Over the timeline's span. Returns the most that it shows. */
static int draw_fill_level(struct view *view, struct box box, const struct lock_history *lock)
{
    struct ui *ui = &view->ui;
    size_t columns = (size_t)box.w;
    int *levels = ARENA_ARRAY(&ui->arena, int, columns), most = 0;
    double each = view->span / box.w;
    for (size_t x = 0; x < columns; x++) {
        double from = MAX(view->from + (double)x * each, 0);
        if (from <= (double)view->recording->end)
            levels[x] = fullest_between(lock, (uint64_t)from, (uint64_t)(from + each));
        most = MAX(most, levels[x]);
    }
    draw_fill(&ui->canvas, box, INK_CARD);
    for (size_t x = 0; x < columns; x++) {
        double height = round(box.h * levels[x] / MAX(most, 1));
        draw_fill(&ui->canvas, (struct box){box.x + (double)x, box_bottom(box) - height, 1, height},
                  INK_CYAN);
    }
    struct box cursor = {timeline_x(view, box, view->cursor), box.y, 1, box.h};
    draw_fill(&ui->canvas, box_meet(cursor, box), INK_BRIGHT);
    ui_hit(ui, (struct hit){box, .click = seek_to_click, .drag = seek_to_click});
    return most;
}

static void draw_fifo(struct view *view, struct box box, const struct fifo_account *fifo)
{
    struct ui *ui = &view->ui;
    struct box line = cut_top(&box, LINE);
    cut_bottom(&box, GAP);
    const struct lock_history *lock =
        fifo->lock == NO_LOCK ? NULL : view->recording->locks[fifo->lock];
    if (lock)
        text_right(ui, &line, FACE_SMALL, INK_CYAN,
                   ui_format(ui, "   %d ready, of at most %d",
                             lock_at(view->recording, fifo->lock, view->cursor),
                             draw_fill_level(view, box, lock)));
    text_right(ui, &line, FACE_SMALL, fifo->left || fifo->odd_bytes ? INK_ORANGE : INK_DIM,
               ui_format(ui, "%" PRIu64 " sent, %" PRIu64 " taken, %" PRIu64 " left", fifo->sent,
                         fifo->taken, fifo->left));
    cut_right(&line, PAD);
    text_left(ui, &line, FACE_SMALL_BOLD, INK_TEXT,
              fifo_title(&ui->arena, view->recording->device, fifo));
}

static void draw_list(struct view *view, struct box window, struct scroll *scroll, bool of_fifos)
{
    const struct job *job = view->session->job;
    const struct dataflow *account = &job->result.dataflow;
    size_t count = of_fifos ? account->fifos.count : account->args ? job->program.args.count : 0;
    double height = of_fifos ? FIFO_HEIGHT : MAP_HEIGHT + LINE;
    struct box clip = canvas_clip(&view->ui.canvas, window);
    scroll->content = (double)count * height;
    struct box room = box_inset(ui_scroll(&view->ui, scroll, window, 0, 0), PAD, 0);
    for (size_t i = 0; i < count; i++) {
        struct box box = cut_top(&room, height);
        if (box_meet(box, window).h > 0 && of_fifos)
            draw_fifo(view, box, &account->fifos.items[i]);
        else if (box_meet(box, window).h > 0)
            draw_argument(view, box, i);
    }
    ui_fade_edges(&view->ui, scroll, window);
    view->ui.canvas.clip = clip;
}

void draw_dataflow(struct view *view, struct box box)
{
    struct box header = begin_pane(view, PANE_DATAFLOW, &box, "Dataflow");
    text_left(
        &view->ui, &header, FACE_SMALL, INK_DIM,
        "counts of the first dispatch at nominal timing; objects ready over the timeline's span");
    cut_top(&box, GAP);
    draw_list(view, cut_left(&box, round(box.w / 2)), &view->arguments, false);
    draw_list(view, box, &view->fifos, true);
}
