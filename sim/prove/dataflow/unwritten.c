/* Words that are read before anything has written them, and that then matter. */
#include "sim/prove/check/checker.h"
#include "sim/prove/dataflow/history.h"

enum { SCALAR_WORDS = 2 }; /* a reduction often puts its one result into a larger object */

/* Within one call the order is known only of a loop that updates what it reads. */
static bool may_write_first(const struct data_place *writer, const struct data_place *reader)
{
    if (writer->first_touch < reader->first_touch)
        return true;
    if (writer->actor != reader->actor || reader->actor->kind != ACTOR_CORE)
        return false;
    const struct data_touch *touches = reader->memory->touches.items;
    bool is_update = writer->first == reader->first && writer->last == reader->last;
    /* What a core keeps to itself, such as a counter, may start from what the memory held. */
    return (!reader->is_fed && !reader->is_drained) ||
           (touches[writer->first_touch].call == touches[reader->first_touch].call && !is_update);
}

static struct word_list unwritten_words(const struct data_place *reader, struct arena *arena)
{
    struct used_grids grids = {0};
    grids_add_pattern(arena, &grids, &reader->pattern, reader->words, (struct uses){.reads = 1});
    VEC_FOR (place, reader->memory->places)
        if ((*place)->kind != ACCESS_READ && places_meet(*place, reader) &&
            may_write_first(*place, reader))
            grids_add_pattern(arena, &grids, &(*place)->pattern, (*place)->pattern.length,
                              (struct uses){.writes = 1});
    VEC_FOR (preset, reader->memory->presets)
        if (preset->grid.base <= reader->last &&
            preset->grid.base + grid_size(&preset->grid) > reader->first)
            *VEC_ADD(arena, grids) = *preset;
    VEC_FOR (write, reader->memory->parameters)
        if (write->touches_before <= reader->first_touch && write->word >= reader->first &&
            write->word <= reader->last)
            *VEC_ADD(arena, grids) =
                (struct used_grid){grid_of_range(write->word, 1), {.writes = 1}};
    struct word_list words = {0};
    grids_fold(&grids);
    if (grids_flatten(arena, &grids, 0))
        VEC_FOR (range, grids)
            if (range->uses.reads && !range->uses.writes)
                words_add_range(arena, &words, range->grid.base, grid_size(&range->grid));
    return words;
}

/* NULL if the words end in a kernel, which may leave them alone, or nowhere. */
static const struct data_touch *user_of(struct data_history *history,
                                        const struct data_place *reader, struct word_list words)
{
    struct touch_index first = {reader->memory, reader->first_touch};
    if (reader->actor->kind == ACTOR_CORE)
        return touch_at(first);
    if (words.count < reader->words && reader->words - words.count <= SCALAR_WORDS)
        return NULL;
    struct data_trail trail = trail_of(history, first, words, true);
    VEC_FOR (call, trail.calls)
        if (is_certain_load((*call)->place))
            return *call;
    return trail.host_touch;
}

static bool check_place(struct data_history *history, const struct data_place *place)
{
    bool is_sent = place->actor->kind == ACTOR_CHANNEL && place->kind == ACCESS_READ;
    if (!place->words || !(is_sent || is_certain_load(place)))
        return false;
    struct arena scratch = {0};
    struct word_list words = unwritten_words(place, &scratch);
    const struct data_touch *user = words.count ? user_of(history, place, words) : NULL;
    struct fact *fact = NULL;
    if (user)
        fact = checker_add(
            history->checker,
            FACT(UNWRITTEN_USE, SEVERITY_ERROR, .is_inherent = true, .origin = place->origin),
            DETAIL(place->actor, .unwritten_use = &(struct unwritten_use){place, words.items[0],
                                                                          words.count, user}));
    if (fact)
        fact->dispatch = place->dispatch;
    arena_free(&scratch);
    return user;
}

void check_unwritten(struct data_history *history)
{
    VEC_FOR (memory, history->memories)
        for (size_t i = 0; (*memory)->arg < 0 && i < (*memory)->places.count; i++)
            if (check_place(history, (*memory)->places.items[i]))
                return;
}
