/* Level-of-detail summaries: the difference of two running totals describes all between them. */
#include "sim/observe/trace/summary.h"

/* Totals then take little room beside the samples, and a query walks only a few of those. */
enum { SAMPLES_PER_TOTAL = 16 };

/* A place in a history, with the totals up to it. */
struct position {
    size_t total, next_sample;
    uint64_t cycle;
    enum activity_group group;
    struct group_times times;
};

static inline void walk(const struct actor_history *history, struct position *at, uint64_t cycle)
{
    for (; at->next_sample < SERIES_COUNT(history->samples); at->next_sample++) {
        const struct sample *sample = SERIES_AT(history->samples, at->next_sample);
        if (sample->cycle > cycle)
            break;
        at->times.cycles[at->group] += sample->cycle - at->cycle;
        at->cycle = sample->cycle;
        at->group = activities[sample->activity].group;
    }
    at->times.cycles[at->group] += cycle - at->cycle;
    at->cycle = cycle;
}

struct summary summary_create(struct arena *arena, const struct actor_history *history)
{
    size_t count = (SERIES_COUNT(history->samples) + SAMPLES_PER_TOTAL - 1) / SAMPLES_PER_TOTAL;
    struct summary summary = {history, ARENA_ARRAY(arena, uint64_t, count),
                              ARENA_ARRAY(arena, struct group_times, count), count};
    struct position at = {0};
    for (size_t total = 0; total < count; total++) {
        walk(history, &at, SERIES_AT(history->samples, total * SAMPLES_PER_TOTAL)->cycle);
        summary.cycles[total] = at.cycle;
        summary.totals[total] = at.times;
    }
    return summary;
}

/* How many totals were taken up to `cycle`, given that at least `low` were. */
static size_t totals_until(const struct summary *summary, size_t low, uint64_t cycle)
{
    size_t stride = 1;
    for (; low + stride <= summary->count && summary->cycles[low + stride - 1] <= cycle;
         stride *= 2)
        low += stride;
    for (stride /= 2; stride; stride /= 2)
        if (low + stride <= summary->count && summary->cycles[low + stride - 1] <= cycle)
            low += stride;
    return low;
}

/* Stops short at a total that is within `slack`, so that no sample need be read. */
static void advance(const struct summary *summary, struct position *at, uint64_t cycle,
                    uint64_t slack)
{
    size_t total = totals_until(summary, at->total, cycle);
    if (total > at->total) {
        *at = (struct position){total, (total - 1) * SAMPLES_PER_TOTAL, summary->cycles[total - 1],
                                GROUP_IDLE, summary->totals[total - 1]};
        if (cycle - at->cycle <= slack)
            return;
    }
    walk(summary->history, at, cycle);
}

static struct group_times difference(const struct group_times *later,
                                     const struct group_times *earlier)
{
    struct group_times times;
    for (int group = 0; group < ACTIVITY_GROUPS; group++)
        times.cycles[group] = later->cycles[group] - earlier->cycles[group];
    return times;
}

void summary_columns(const struct summary *summary, double from, double width, size_t count,
                     struct group_times *columns)
{
    struct position at = {0};
    uint64_t slack = (uint64_t)(width / 4);
    advance(summary, &at, (uint64_t)MAX(from, 0), slack);
    for (size_t column = 0; column < count; column++) {
        struct group_times before = at.times;
        advance(summary, &at, (uint64_t)MAX(from + width * (double)(column + 1), 0), slack);
        columns[column] = difference(&at.times, &before);
    }
}
