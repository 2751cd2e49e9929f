/* Each BD walks rows of evenly spaced words. Two walks are held against each other a row at a time,
 * and no further than their periods ask: the cost follows descriptors, not bytes. */
#include "load/compare/transfers.h"

#include "model/pattern.h"

#include <string.h>

struct transfer_cursor {
    const struct tile_spec *tile;
    const struct pushed_tasks *tasks;
    size_t task;
    unsigned run, bd;
    uint64_t word;
};

/* A BD that the list did not write is the configuration's, and stands as one word. */
static uint64_t length_of(const struct tile_spec *tile, const struct pushed_bd *bd)
{
    return bd_get(tile, bd->words, BD_VALID) ? bd_get(tile, bd->words, BD_LENGTH) : 1;
}

static uint64_t task_words(const struct tile_spec *tile, const struct pushed_task *task)
{
    uint64_t words = 0;
    for (unsigned i = 0; i < task->count; i++)
        words += length_of(tile, &task->bds[i]);
    return words * task->runs;
}

static const struct pushed_task *task_under(const struct transfer_cursor *cursor)
{
    return cursor->task < cursor->tasks->count ? &cursor->tasks->items[cursor->task] : NULL;
}

static const struct pushed_bd *bd_under(const struct transfer_cursor *cursor)
{
    return task_under(cursor) ? &task_under(cursor)->bds[cursor->bd] : NULL;
}

/* The words of this run of the BD, with no dimension that could be merged into the one below. */
static struct pattern walk_under(const struct transfer_cursor *cursor)
{
    const struct tile_spec *tile = cursor->tile;
    const struct pushed_bd *bd = bd_under(cursor);
    uint64_t position = (bd_get(tile, bd->words, BD_ITERATION_CURRENT) + cursor->run) %
                        (bd_get(tile, bd->words, BD_ITERATION_WRAP) + 1);
    struct pattern given = pattern_decode(tile, bd->words, 0, false), walk = {0};
    walk.base = (bd->arg == NO_HOST_BUFFER ? 0 : bd->offset / 4) +
                position * (bd_get(tile, bd->words, BD_ITERATION_STEP) + 1);
    for (unsigned d = 0; d < given.dimensions; d++) {
        unsigned last = walk.dimensions - 1;
        if (walk.dimensions &&
            given.of[d].step == (uint64_t)walk.of[last].step * walk.of[last].wrap)
            walk.of[last].wrap *= given.of[d].wrap;
        else if (given.of[d].wrap != 1)
            walk.of[walk.dimensions++] = given.of[d];
    }
    return walk;
}

static uint64_t word_at(const struct pattern *walk, uint64_t index)
{
    return pattern_row(walk, index, 1).address;
}

/* The distances from each word to the next repeat after so many. */
static uint64_t period_of(const struct pattern *walk)
{
    uint64_t period = 1;
    for (unsigned d = 0; d + 1 < walk->dimensions; d++)
        period *= walk->of[d].wrap;
    return period;
}

/* Moves on by words of the present BD, and past any BDs that have none. */
static void advance(struct transfer_cursor *cursor, uint64_t words, uint64_t *rows)
{
    cursor->word += words;
    for (const struct pushed_task *task;
         (task = task_under(cursor)) && cursor->word == length_of(cursor->tile, bd_under(cursor));
         ++*rows) {
        cursor->word = 0;
        if (++cursor->bd < task->count)
            continue;
        cursor->bd = 0;
        if (++cursor->run == task->runs || !task_words(cursor->tile, task)) {
            cursor->run = 0;
            cursor->task++;
        }
    }
}

/* Some compilers leave out the header that an allocation names, so only two headers can differ. */
static bool have_one_target(const struct tile_spec *tile, const struct pushed_bd *a,
                            const struct pushed_bd *b)
{
    bool headers = bd_get(tile, a->words, BD_PACKET) && bd_get(tile, b->words, BD_PACKET);
    return a->arg == b->arg && (!headers || bd_get(tile, a->words, BD_PACKET_ID) ==
                                                bd_get(tile, b->words, BD_PACKET_ID));
}

static bool at_equal_tasks(const struct transfer_cursor *a, const struct transfer_cursor *b)
{
    const struct pushed_task *left = task_under(a), *right = task_under(b);
    if (a->run || a->bd || a->word || b->run || b->bd || b->word || left->runs != right->runs ||
        left->count != right->count)
        return false;
    for (const struct pushed_bd *x = left->bds, *y = right->bds; x < left->bds + left->count;
         x++, y++)
        if (x->arg != y->arg || x->offset != y->offset ||
            memcmp(x->words, y->words, sizeof x->words) != 0)
            return false;
    return true;
}

/* How many of the next `most` words are alike. Two periodic rows of distances that agree over the
 * sum of their periods agree for ever (Fine and Wilf, 1965). */
static uint64_t words_alike(const struct transfer_cursor *a, const struct transfer_cursor *b,
                            uint64_t most, uint64_t *rows)
{
    g_assert(bd_under(a) && bd_under(b));
    if (!have_one_target(a->tile, bd_under(a), bd_under(b)))
        return 0;
    struct pattern left = walk_under(a), right = walk_under(b);
    if (bd_under(a)->arg == NO_HOST_BUFFER)
        right.base += word_at(&left, a->word) - word_at(&right, b->word);
    if (a->word == b->word && left.base == right.base &&
        memcmp(left.of, right.of, sizeof left.of) == 0)
        return most;
    uint64_t enough = MIN(most, period_of(&left) + period_of(&right) + 1);
    for (uint64_t done = 0; done < enough; ++*rows) {
        struct row x = pattern_row(&left, a->word + done, enough - done),
                   y = pattern_row(&right, b->word + done, x.count);
        if (x.address != y.address)
            return done;
        if (y.count > 1 && x.step != y.step)
            return done + 1;
        done += y.count;
    }
    return most;
}

static struct transfer_place place_of(const struct transfer_cursor *cursor)
{
    const struct pushed_tasks *tasks = cursor->tasks;
    struct transfer_place place = {task_under(cursor), .bd = bd_under(cursor)};
    if (place.bd) {
        struct pattern walk = walk_under(cursor);
        place.byte = 4 * word_at(&walk, cursor->word);
    } else if (tasks->count) {
        place.task = &tasks->items[tasks->count - 1];
    }
    VEC_FOR (task, *tasks)
        place.words += task_words(cursor->tile, task);
    return place;
}

enum transfer_likeness compare_transfers(const struct tile_spec *tile, const struct pushed_tasks *a,
                                         const struct pushed_tasks *b, uint64_t *rows,
                                         struct transfer_difference *difference)
{
    struct transfer_cursor left = {tile, .tasks = a}, right = {tile, .tasks = b};
    uint64_t word = 0, alike = 0, most = 0;
    while (*rows <= MAX_ROWS_COMPARED) {
        word += alike;
        advance(&left, alike, rows);
        advance(&right, alike, rows);
        if (!task_under(&left) && !task_under(&right))
            return TRANSFERS_ALIKE;
        if (alike < most || !task_under(&left) || !task_under(&right)) {
            *difference = (struct transfer_difference){word, {place_of(&left), place_of(&right)}};
            return TRANSFERS_DIFFER;
        }
        if (at_equal_tasks(&left, &right)) {
            word += task_words(tile, task_under(&left));
            left.task++;
            right.task++;
            alike = most = 0;
        } else {
            most = MIN(length_of(tile, bd_under(&left)) - left.word,
                       length_of(tile, bd_under(&right)) - right.word);
            alike = words_alike(&left, &right, most, rows);
        }
    }
    return TRANSFERS_TOO_LONG;
}
