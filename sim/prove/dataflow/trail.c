/* Follows words through a history: from memory to stream to memory, as far as a core or the host.
 * Only the words that are asked about are walked. */
#include "sim/prove/dataflow/history.h"

enum {
    MOST_HOPS = 16,       /* a ring of channels could pass words on for ever */
    MOST_WORDS = 1 << 26, /* looked at for one trail: about a second */
};

struct trail_walk {
    struct data_history *history;
    struct arena scratch;
    bool forward;
    uint64_t work;
    struct data_trail trail;
};

/* A word at the other end of a stream. */
struct far_word {
    struct touch_index touch;
    uint64_t address;
};

NAMED_VEC(far_words, struct far_word);

/* The words that are being followed in one memory. */
struct word_search {
    struct word_list words;
    bool *is_over;
    size_t live;
    struct far_words found;
};

void words_add_range(struct arena *arena, struct word_list *words, uint64_t first, uint64_t count)
{
    for (uint64_t word = first; word < first + count; word++)
        *VEC_ADD(arena, *words) = word;
}

static int compare_words(const void *left, const void *right)
{
    return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

static int compare_far_words(const void *left, const void *right)
{
    const struct far_word *a = left, *b = right;
    if (a->touch.memory != b->touch.memory)
        return a->touch.memory->id - b->touch.memory->id;
    if (a->touch.index != b->touch.index)
        return a->touch.index < b->touch.index ? -1 : 1;
    return compare_words(&a->address, &b->address);
}

/* The touches at the far end of the stream that move some of the same words. */
static void cross_stream(struct trail_walk *walk, const struct data_touch *touch,
                         const struct word_list *indices, struct far_words *found)
{
    const struct stream_history *sender = history_of(walk->history, touch->sender);
    const struct touch_index *others = walk->forward ? sender->receipts.items : sender->sends.items;
    size_t count = walk->forward ? sender->receipts.count : sender->sends.count;
    walk->work += count;
    for (size_t i = 0; i < count; i++) {
        const struct data_touch *other = touch_at(others[i]);
        uint64_t length = other->to - other->from;
        if (other->position >= touch->position + (touch->to - touch->from) ||
            other->position + length <= touch->position)
            continue;
        VEC_FOR (index, *indices) {
            uint64_t offset = touch->position + (*index - touch->from) - other->position;
            if (offset >= length)
                continue;
            struct row row = pattern_row(&other->place->pattern, other->from + offset, 1);
            if (!row.is_padding)
                *VEC_ADD(&walk->scratch, *found) = (struct far_word){others[i], row.address};
        }
    }
}

/* Lists which words of the touch are being followed, and if it `ends` them, stops that. */
static struct word_list match(struct trail_walk *walk, struct word_search *search,
                              const struct data_touch *touch, bool ends)
{
    struct word_list indices = {0};
    walk->work += touch->to - touch->from;
    for (uint64_t index = touch->from; index < touch->to;) {
        struct row row = pattern_row(&touch->place->pattern, index, touch->to - index);
        for (uint64_t i = 0; i < row.count && !row.is_padding; i++) {
            uint64_t address = row.address + i * row.step;
            const uint64_t *word = bsearch(&address, search->words.items, search->words.count,
                                           sizeof address, compare_words);
            bool *is_over = word ? &search->is_over[word - search->words.items] : NULL;
            if (!is_over || *is_over)
                continue;
            *VEC_ADD(&walk->scratch, indices) = index + i;
            *is_over = ends;
            search->live -= ends;
        }
        index += row.count;
    }
    return indices;
}

/* True if the touch has handed some of the words over. */
static bool visit(struct trail_walk *walk, struct word_search *search,
                  const struct data_touch *touch)
{
    const struct data_place *place = touch->place;
    bool hands_over = walk->forward ? place_takes(place) : place_makes(place);
    if (!hands_over && !place_makes(place))
        return false;
    struct word_list indices = match(walk, search, touch, place_makes(place) && !place->sparse);
    if (!hands_over || !indices.count)
        return false;
    if (place->actor->kind == ACTOR_CORE)
        *VEC_ADD(&walk->history->arena, walk->trail.calls) = touch;
    else if (touch->sender)
        cross_stream(walk, touch, &indices, &search->found);
    return true;
}

static void reach_host(struct trail_walk *walk, struct touch_index at, struct word_list words)
{
    if (!walk->trail.host_touch)
        walk->trail.host_touch = touch_at(at);
    for (size_t first = 0, end = 1; first < words.count; first = end++) {
        while (end < words.count && words.items[end] == words.items[end - 1] + 1)
            end++;
        *VEC_ADD(&walk->history->arena, walk->trail.host[at.memory->arg]) =
            (struct used_grid){grid_of_range(words.items[first], end - first), {.reads = 1}};
    }
}

static void follow(struct trail_walk *walk, struct touch_index from, struct word_list words,
                   unsigned hops);

static void follow_each(struct trail_walk *walk, struct far_words *found, unsigned hops)
{
    VEC_SORT(*found, compare_far_words);
    for (size_t i = 0; i < found->count;) {
        struct touch_index at = found->items[i].touch;
        struct word_list words = {0};
        for (; i < found->count && touch_at(found->items[i].touch) == touch_at(at); i++)
            if (!words.count || words.items[words.count - 1] != found->items[i].address)
                *VEC_ADD(&walk->scratch, words) = found->items[i].address;
        if (at.memory->arg >= 0)
            reach_host(walk, at, words);
        else if (hops < MOST_HOPS)
            follow(walk, at, words, hops + 1);
    }
}

/* A core may go on working on an object, so its own touches count only once that has left. */
static void follow(struct trail_walk *walk, struct touch_index from, struct word_list words,
                   unsigned hops)
{
    struct word_search search = {words, ARENA_ARRAY(&walk->scratch, bool, words.count),
                                 .live = words.count};
    const struct data_touch *start = touch_at(from);
    const struct actor *owner =
        start->place->actor->kind == ACTOR_CORE ? start->place->actor : NULL;
    if (hops == 0 && !owner)
        visit(walk, &search, start);
    for (size_t index = from.index;
         (walk->forward ? ++index : --index) < from.memory->touches.count && search.live &&
         walk->work++ < MOST_WORDS;) {
        const struct data_touch *touch = &from.memory->touches.items[index];
        if (touch->place->actor != owner && touch->place->first <= words.items[words.count - 1] &&
            touch->place->last >= words.items[0] && visit(walk, &search, touch))
            owner = walk->forward ? NULL : owner;
    }
    follow_each(walk, &search.found, hops);
}

struct data_trail trail_of(struct data_history *history, struct touch_index from,
                           struct word_list words, bool forward)
{
    size_t args = history->machine->program->args.count;
    struct trail_walk walk = {history, .forward = forward,
                              .trail.host = ARENA_ARRAY(&history->arena, struct used_grids, args)};
    if (words.count)
        follow(&walk, from, words, 0);
    walk.trail.is_cut_short = walk.work >= MOST_WORDS;
    arena_free(&walk.scratch);
    return walk.trail;
}
