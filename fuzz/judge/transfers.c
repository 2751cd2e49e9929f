#include "fuzz/judge/transfers.h"

#include "load/compare/pushes.h"

#include <string.h>

enum { NO_PACKET = -1, MOST_DIMENSIONS = 4 };

/* What all the words of a BD have in common. */
struct bd_marks {
    int32_t arg, packet;
    int32_t acquires, releases;
};

/* How far the instructions have got through the starts of one end. */
struct word_cursor {
    struct arena *arena;
    const struct fuzz_case *c;
    unsigned end;
    const struct word_places *start, *last; /* `last` is past them all */
    struct bd_marks marks;                  /* of `start` */
    uint32_t base;                          /* of its buffer, in words */
    unsigned word;                          /* in `start` */
    uint64_t moved;
    const char *difference;
};

static void enter_start(struct word_cursor *cursor, const struct word_places *start)
{
    cursor->start = start;
    cursor->word = 0;
    if (start == cursor->last)
        return;
    const struct fuzz_case *c = cursor->c;
    const struct transfer_spec *transfer = &c->transfers[start->start->subject];
    const struct tile_spec *tile = end_spec(c, cursor->end);
    int32_t lock = transfer->locked ? (int32_t)end_lock_value(cursor->end) : 0;
    cursor->marks = (struct bd_marks){
        tile->kind == TILE_SHIM ? end_direction(cursor->end) == S2MM : NO_HOST_BUFFER,
        end_sends_packets(c, cursor->end) ? (int32_t)stream_packet_id(cursor->end / 2) : NO_PACKET,
        lock, lock};
    uint32_t window = tile->kind == TILE_MEM ? WINDOW_OWN * tile->memory_bytes : 0;
    cursor->base =
        tile->kind == TILE_SHIM ? 0 : (window + buffer_address(buffer_end(transfer))) / 4;
}

static const char *describe_word(struct arena *arena, struct bd_marks marks, uint64_t place)
{
    const char *word = place == PADDING_WORD ? "padding"
                       : marks.arg == NO_HOST_BUFFER
                           ? arena_printf(arena, "at address 0x%lX", 4 * place)
                           : arena_printf(arena, "word %lu of argument %d", place, marks.arg);
    if (marks.packet != NO_PACKET)
        word = arena_printf(arena, "%s, in packet %d", word, marks.packet);
    if (marks.acquires || marks.releases)
        word = arena_printf(arena, "%s, acquiring %d and releasing %d", word, marks.acquires,
                            marks.releases);
    return word;
}

static uint64_t wanted_place(const struct word_cursor *cursor)
{
    uint32_t place = cursor->start->words[cursor->word];
    return place == PADDING_WORD ? place : cursor->base + place;
}

static bool differ(struct word_cursor *cursor, const char *got)
{
    struct arena *arena = cursor->arena;
    const struct case_end *at = end_at(cursor->c, cursor->end);
    cursor->difference = arena_printf(
        arena, "word %lu that %s %s %u moves should be %s, but is %s", cursor->moved,
        tile_text(cursor->c->device, at->tile).text, direction_name(end_direction(cursor->end)),
        at->channel,
        cursor->start == cursor->last ? "none"
                                      : describe_word(arena, cursor->marks, wanted_place(cursor)),
        got);
    return false;
}

static bool take_word(struct word_cursor *cursor, const struct bd_marks *marks, uint64_t place)
{
    if (cursor->start == cursor->last || place != wanted_place(cursor) ||
        memcmp(marks, &cursor->marks, sizeof *marks) != 0)
        return differ(cursor, describe_word(cursor->arena, *marks, place));
    cursor->moved++;
    if (++cursor->word == cursor->start->count)
        enter_start(cursor, cursor->start + !cursor->start->endless);
    return true;
}

/* A BD's dimensions up to the first that does not wrap, which has the size 0. */
static unsigned read_dimensions(const struct tile_spec *tile, const uint32_t *words,
                                struct access_dimension *dimensions)
{
    for (unsigned d = 0;; d++) {
        bool wraps = d + 1 < tile->dimensions && bd_get(tile, words, BD_D0_WRAP + d);
        dimensions[d] =
            (struct access_dimension){.stride = bd_get(tile, words, BD_D0_STEP + d) + 1};
        if (d + 1 < MOST_DIMENSIONS) {
            dimensions[d].zeros_before = bd_get(tile, words, BD_D0_PAD_BEFORE + d);
            dimensions[d].zeros_after = bd_get(tile, words, BD_D0_PAD_AFTER + d);
        }
        if (!wraps)
            return d + 1;
        dimensions[d].size = bd_get(tile, words, BD_D0_WRAP + d);
    }
}

static uint64_t place_of(const struct access_dimension *at, unsigned count, uint64_t first,
                         unsigned word)
{
    for (; count--; at++) {
        unsigned padded = at->zeros_before + at->size + at->zeros_after;
        unsigned step = at->size ? word % padded : word;
        if (step < at->zeros_before || (at->size && step >= at->zeros_before + at->size))
            return PADDING_WORD;
        first += (uint64_t)(step - at->zeros_before) * at->stride;
        word = at->size ? word / padded : 0;
    }
    return first;
}

static struct bd_marks read_marks(const struct tile_spec *tile, const struct pushed_bd *bd)
{
    const uint32_t *words = bd->words;
    return (struct bd_marks){
        bd->arg,
        bd_get(tile, words, BD_PACKET) ? (int32_t)bd_get(tile, words, BD_PACKET_ID) : NO_PACKET,
        bd_get(tile, words, BD_ACQUIRE) ? -lock_operand(bd_get(tile, words, BD_ACQUIRE_VALUE)) : 0,
        lock_operand(bd_get(tile, words, BD_RELEASE_VALUE))};
}

static bool take_bd(struct word_cursor *cursor, const struct pushed_bd *bd, unsigned run)
{
    const struct tile_spec *tile = end_spec(cursor->c, cursor->end);
    const uint32_t *words = bd->words;
    struct access_dimension dimensions[MOST_DIMENSIONS];
    unsigned count = read_dimensions(tile, words, dimensions);
    bool is_linear = count == 1 && dimensions->stride == 1 && !dimensions->zeros_before;
    struct bd_marks marks = read_marks(tile, bd);
    uint64_t iteration = (bd_get(tile, words, BD_ITERATION_CURRENT) + run) %
                         (bd_get(tile, words, BD_ITERATION_WRAP) + 1);
    uint64_t first = (tile->kind == TILE_SHIM ? bd->offset / 4 : bd_get(tile, words, BD_ADDRESS)) +
                     iteration * (bd_get(tile, words, BD_ITERATION_STEP) + 1);
    for (unsigned word = 0, length = bd_get(tile, words, BD_LENGTH); word < length; word++)
        if (!take_word(cursor, &marks,
                       is_linear ? first + word : place_of(dimensions, count, first, word)))
            return false;
    return true;
}

/* An endless chain is followed twice round its cycle. */
static bool take_task(struct word_cursor *cursor, const struct pushed_task *task)
{
    bool is_endless = task->loops_to < task->count;
    for (unsigned run = 0; run < (is_endless ? 2 : task->runs); run++)
        for (unsigned bd = is_endless && run ? task->loops_to : 0; bd < task->count; bd++)
            if (!take_bd(cursor, &task->bds[bd], run))
                return false;
    if (!is_endless)
        return true;
    if (cursor->start == cursor->last || !cursor->start->endless)
        return differ(cursor, "in a chain that never ends");
    enter_start(cursor, cursor->start + 1);
    return true;
}

static bool take_tasks(struct word_cursor *cursor, const struct pushed_tasks *tasks)
{
    return VEC_ALL(task, *tasks, take_task(cursor, task)) &&
           (cursor->start == cursor->last || differ(cursor, "missing"));
}

const char *find_wrong_word(struct arena *arena, const struct fuzz_case *c,
                            const struct case_bytes *bytes, const struct insn_list *insns)
{
    const struct pushes_by_channel *pushes = read_pushes(arena, c->device, insns);
    if (!pushes)
        return "the instructions start millions of BDs";
    for (unsigned end = 0; end < CASE_ENDS; end++) {
        if (!end_exists(c, end))
            continue;
        const struct word_places *starts = bytes->starts[end].items;
        struct word_cursor cursor = {arena, c, end,
                                     .last = starts ? starts + bytes->starts[end].count : NULL};
        enter_start(&cursor, starts);
        const struct case_end *at = end_at(c, end);
        if (!take_tasks(&cursor,
                        &pushes->of[channel_actor(at->tile, end_direction(end), at->channel)]))
            return cursor.difference;
    }
    return NULL;
}
