/* BDs that are just as long as their buffer are meant to move all of it, in whatever order. */
#include "sim/prove/check/checker.h"
#include "sim/prove/dataflow/history.h"

/* Alone, or with the others of a split or a join. Of those, one that leaves gaps or comes back to
 * its own words is the suspect. */
static bool is_as_long_as_its_buffer(const struct data_place *bd)
{
    const struct pattern *pattern = &bd->pattern;
    if (bd->actor->kind != ACTOR_CHANNEL || !bd->buffer || bd->words != pattern->length ||
        pattern_is_padded(pattern))
        return false;
    if (4 * pattern->length == bd->buffer->bytes)
        return true;
    if (bd->last + 1 - bd->first == pattern->length)
        return false;
    uint64_t words = 0;
    VEC_FOR (peer, bd->memory->places)
        if ((*peer)->buffer == bd->buffer && (*peer)->kind == bd->kind)
            words += (*peer)->actor->kind == ACTOR_CHANNEL ? (*peer)->pattern.length : 0;
    return 4 * words == bd->buffer->bytes;
}

/* Another BD may move what this one leaves out. A sender misses only what has been written, unless
 * it sends words from outside in their place. */
static bool check_bd(struct data_history *history, const struct data_place *bd,
                     struct arena *scratch)
{
    uint64_t first = bd->buffer->address / 4, end = first + bd->buffer->bytes / 4;
    if (bd->first == first && bd->last + 1 == end && bd->pattern.dimensions == 1)
        return false;
    struct used_grids grids = {0};
    VEC_FOR (item, bd->memory->places) {
        const struct data_place *place = *item;
        if (place->kind != ACCESS_KERNEL && place->first < end && place->last >= first)
            grids_add_pattern(scratch, &grids, &place->pattern, place->pattern.length,
                              (struct uses){.reads = place->kind == ACCESS_READ,
                                            .writes = place->kind == ACCESS_WRITE});
    }
    grids_fold(&grids);
    if (!grids_flatten(scratch, &grids, end))
        return false;
    struct fact_detail detail = DETAIL(bd->actor, .missed = {.place = bd});
    VEC_FOR (range, grids) {
        uint64_t from = MAX(range->grid.base, first),
                 to = MIN(range->grid.base + grid_size(&range->grid), end);
        bool is_missed = bd->kind == ACCESS_WRITE
                             ? !range->uses.writes
                             : !range->uses.reads && (range->uses.writes || bd->last >= end);
        if (is_missed && from < to) {
            detail.missed.first = detail.missed.words ? detail.missed.first : from;
            detail.missed.words += to - from;
        }
    }
    /* A link makes the BD, but its pattern is written at the fifo. */
    const struct named_channel *end_of_fifo =
        bd->buffer->fifo ? image_channel(history->machine->image, bd->actor->id) : NULL;
    const struct origin *origin =
        end_of_fifo && end_of_fifo->origin ? end_of_fifo->origin : bd->origin;
    if (detail.missed.words)
        checker_add(history->checker,
                    FACT(MISPLACED_WORDS, SEVERITY_ERROR, .is_inherent = true, .origin = origin),
                    detail);
    return detail.missed.words;
}

void check_misplaced(struct data_history *history)
{
    VEC_FOR (memory, history->memories)
        VEC_FOR (place, (*memory)->places) {
            struct arena scratch = {0};
            bool found = is_as_long_as_its_buffer(*place) && check_bd(history, *place, &scratch);
            arena_free(&scratch);
            if (found)
                return;
        }
}
