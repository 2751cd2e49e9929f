#include "sim/prove/dataflow/grids.h"

#include "model/rng.h"

#include <string.h>

enum {
    MOST_ROWS = 1 << 16, /* sorting their ends takes about 20 ms */
    LEAST_GAIN = 8,      /* folding goes on while a round takes away one grid in so many */
    FEW_GRIDS = 64,      /* or while there are only so many */
};

struct grid grid_of_range(uint64_t first, uint64_t count)
{
    struct grid grid = {.base = first};
    grid_add_dimension(&grid, count, 1);
    return grid;
}

struct grid grid_scaled(struct grid grid, uint64_t factor)
{
    struct grid scaled = grid_of_range(grid.base * factor, factor);
    for (unsigned d = grid.dimensions; d-- > 0;)
        grid_add_dimension(&scaled, grid.of[d].count, grid.of[d].step * factor);
    return scaled;
}

void grids_add_pattern(struct arena *arena, struct used_grids *grids, const struct pattern *pattern,
                       uint64_t words, struct uses uses)
{
    struct grid boxes[MAX_BOXES];
    for (unsigned i = pattern_boxes(pattern, 0, words, boxes); i-- > 0;)
        *VEC_ADD(arena, *grids) = (struct used_grid){boxes[i], uses};
}

static int compare_shapes(const struct grid *a, const struct grid *b)
{
    return a->dimensions != b->dimensions ? COMPARE(a->dimensions, b->dimensions)
                                          : memcmp(a->of, b->of, a->dimensions * sizeof *a->of);
}

bool grids_equal(const struct grid *a, const struct grid *b)
{
    return a->base == b->base && compare_shapes(a, b) == 0;
}

static int compare_places(const void *left, const void *right)
{
    const struct used_grid *a = left, *b = right;
    int order = compare_shapes(&a->grid, &b->grid);
    return order ? order : COMPARE(a->grid.base, b->grid.base);
}

static int compare_uses_first(const void *left, const void *right)
{
    const struct used_grid *a = left, *b = right;
    int order = memcmp(&a->uses, &b->uses, sizeof a->uses);
    return order ? order : compare_places(a, b);
}

static void add_uses(struct uses *sum, struct uses more, uint32_t sign)
{
    sum->reads += sign * more.reads;
    sum->writes += sign * more.writes;
    sum->traces += sign * more.traces;
}

static guint hash_place(gconstpointer key)
{
    const struct grid *grid = key;
    return (guint)hash_mix(grid->base, grid_size(grid));
}

static gboolean is_same_place(gconstpointer left, gconstpointer right)
{
    return compare_places(left, right) == 0;
}

static void join_equal(struct used_grids *grids)
{
    g_autoptr(GHashTable) known = g_hash_table_new(hash_place, is_same_place);
    size_t kept = 0;
    VEC_FOR (item, *grids) {
        struct used_grid *same = g_hash_table_lookup(known, item);
        if (same) {
            add_uses(&same->uses, item->uses, 1);
        } else {
            grids->items[kept] = *item;
            g_hash_table_add(known, &grids->items[kept++]);
        }
    }
    grids->count = kept;
}

static bool are_alike(const struct used_grid *a, const struct used_grid *b)
{
    return memcmp(&a->uses, &b->uses, sizeof a->uses) == 0 &&
           compare_shapes(&a->grid, &b->grid) == 0;
}

/* Joins what it can of `count` grids that are alike, from the first on. Returns how many. */
static size_t join_from(struct used_grid *first, size_t count)
{
    uint64_t step = count > 1 ? first[1].grid.base - first->grid.base : 0;
    size_t spaced = 1;
    while (spaced < count && first[spaced].grid.base == first->grid.base + spaced * step)
        spaced++;
    struct grid joined = first->grid;
    /* One dimension stays free, for a smaller unit. */
    if (!grid_add_dimension(&joined, spaced, step) || joined.dimensions == GRID_DIMENSIONS)
        return 1;
    /* Any two are evenly spaced, and the second may belong with those that follow. */
    if (spaced == 2 && count > 2 && joined.dimensions > first->grid.dimensions)
        return 1;
    first->grid = joined;
    return spaced;
}

static void join_evenly_spaced(struct used_grids *grids)
{
    qsort(grids->items, grids->count, sizeof *grids->items, compare_uses_first);
    size_t kept = 0;
    for (size_t i = 0, end = 0; i < grids->count;) {
        if (i == end)
            while (end < grids->count && are_alike(&grids->items[i], &grids->items[end]))
                end++;
        size_t joined = join_from(&grids->items[i], end - i);
        grids->items[kept++] = grids->items[i];
        i += joined;
    }
    grids->count = kept;
}

void grids_fold(struct used_grids *grids)
{
    for (size_t before = SIZE_MAX;
         grids->count > 1 && grids->count < before - (before > FEW_GRIDS) * before / LEAST_GAIN;) {
        before = grids->count;
        join_equal(grids);
        join_evenly_spaced(grids);
    }
}

/* Where a row begins, or with the uses negated, where it ends. */
struct row_edge {
    uint64_t at;
    struct uses change;
};

static int compare_edges(const void *left, const void *right)
{
    return COMPARE(((const struct row_edge *)left)->at, ((const struct row_edge *)right)->at);
}

static struct row_edge *add_edges(struct row_edge *edge, const struct used_grid *used)
{
    const struct grid *grid = &used->grid;
    uint64_t length = grid_row_length(grid);
    for (uint64_t row = 0, rows = grid_size(grid) / length; row < rows; row++) {
        uint64_t at = grid_row_start(grid, row);
        *edge++ = (struct row_edge){at, used->uses};
        *edge = (struct row_edge){.at = at + length};
        add_uses(&edge++->change, used->uses, UINT32_MAX);
    }
    return edge;
}

static void add_range(struct arena *arena, struct used_grids *ranges, uint64_t first, uint64_t end,
                      struct uses uses)
{
    struct used_grid *last = ranges->count ? &ranges->items[ranges->count - 1] : NULL;
    if (last && memcmp(&last->uses, &uses, sizeof uses) == 0)
        last->grid = grid_of_range(last->grid.base, end - last->grid.base);
    else
        *VEC_ADD(arena, *ranges) = (struct used_grid){grid_of_range(first, end - first), uses};
}

bool grids_flatten(struct arena *arena, struct used_grids *grids, uint64_t end)
{
    uint64_t rows = 0;
    VEC_FOR (used, *grids)
        rows += grid_size(&used->grid) / grid_row_length(&used->grid);
    if (rows > MOST_ROWS)
        return false;
    g_autofree struct row_edge *edges = g_new(struct row_edge, 2 * rows + 1);
    struct row_edge *last = edges;
    VEC_FOR (used, *grids)
        last = add_edges(last, used);
    *last = (struct row_edge){.at = end};
    qsort(edges, 2 * rows + 1, sizeof *edges, compare_edges);
    grids->count = 0;
    struct uses uses = {0};
    uint64_t at = 0;
    for (const struct row_edge *edge = edges; edge <= last; at = edge++->at) {
        if (edge->at > at)
            add_range(arena, grids, at, edge->at, uses);
        add_uses(&uses, edge->change, 1);
    }
    return true;
}
