#include "sim/prove/race/footprints.h"

#include "sim/prove/race/overlap.h"

#include <string.h>

enum { HOST_SHIFT = 44 };

/* Each tile gets the room of a mem tile, row by row, so a pattern may run on into its neighbour. */
static unsigned tile_shift(const struct machine *machine)
{
    return (unsigned)__builtin_ctz(
        machine->program->device->generation->tiles[TILE_MEM]->memory_bytes / 4);
}

uint64_t tile_word(const struct machine *machine, struct tile tile, uint64_t word)
{
    return word + (((uint64_t)tile.row * NPU_MAX_COLUMNS + tile.col) << tile_shift(machine));
}

uint64_t host_word(const struct machine *machine, size_t arg, uint64_t word)
{
    const struct host_data *data = machine->options->data;
    size_t count = data && arg < machine->program->args.count && data[arg].place
                       ? machine->program->args.count
                       : 0;
    for (size_t other = 0; other < count; other++) {
        uint64_t offset = data[arg].place - data[other].place;
        if (offset < data[other].init_bytes && (offset || other < arg))
            return host_word(machine, other, word + offset / 4);
    }
    return ((uint64_t)(arg + 1) << HOST_SHIFT) + word;
}

struct word_place place_of(const struct machine *machine, uint64_t word)
{
    unsigned shift = word >> HOST_SHIFT ? HOST_SHIFT : tile_shift(machine);
    struct word_place place = {.on_host = shift == HOST_SHIFT,
                               .byte = (word & ((UINT64_C(1) << shift) - 1)) * 4};
    if (place.on_host)
        place.arg = (word >> shift) - 1;
    else
        place.tile =
            tile_in((word >> shift) % NPU_MAX_COLUMNS, (unsigned)(word >> shift) / NPU_MAX_COLUMNS);
    return place;
}

const struct named_buffer *buffer_at_word(const struct machine *machine, uint64_t word)
{
    struct word_place place = place_of(machine, word);
    return place.on_host ? NULL : image_buffer_at(machine->image, place.tile, (uint32_t)place.byte);
}

#define ORDER(a, b)                    \
    do {                               \
        if ((a) != (b))                \
            return (a) < (b) ? -1 : 1; \
    } while (0)

/* Readers sort apart from the rest, so that a reader need not look at other readers. */
static int compare(const void *left, const void *right)
{
    const struct footprint *a = left, *b = right;
    ORDER(a->kind == ACCESS_READ, b->kind == ACCESS_READ);
    ORDER(a->width_class, b->width_class);
    ORDER(a->first_byte, b->first_byte);
    ORDER(a->last_byte, b->last_byte);
    ORDER(a->actor_index, b->actor_index);
    ORDER(a->kind, b->kind);
    ORDER(a->sparse, b->sparse);
    ORDER(a->is_flag, b->is_flag);
    ORDER(a->pattern.length, b->pattern.length);
    return memcmp(a->pattern.of, b->pattern.of,
                  a->pattern.dimensions == b->pattern.dimensions
                      ? a->pattern.dimensions * sizeof *a->pattern.of
                      : sizeof a->pattern.of);
}

void footprints_init(struct footprints *footprints, const struct machine *machine, uint64_t *work)
{
    *footprints =
        (struct footprints){.machine = machine, .work = work, .tree = g_tree_new(compare)};
}

void footprints_free(struct footprints *footprints)
{
    g_tree_destroy(footprints->tree);
}

static bool is_on_host(const struct footprint *footprint)
{
    return footprint->pattern.base >> HOST_SHIFT;
}

static bool are_rivals(uint64_t *work, const struct footprint *a, const struct footprint *b)
{
    uint64_t address;
    /* On a tile an actor's own writes count too: they tell whether what it reads was written. */
    bool own = a->actor == b->actor && (is_on_host(a) || a->kind == b->kind);
    return !own && b->last_byte >= a->first_byte &&
           stretches_overlap((struct pattern_span){&a->pattern, 0, a->pattern.length},
                             (struct pattern_span){&b->pattern, 0, b->pattern.length}, &address,
                             work);
}

static void find_rivals_in(struct footprints *footprints, struct footprint *footprint, bool readers,
                           unsigned width_class)
{
    const struct machine *machine = footprints->machine;
    uint64_t widest = footprints->widest[is_on_host(footprint)][readers][width_class];
    struct footprint start = {.first_byte =
                                  footprint->first_byte - MIN(footprint->first_byte, widest),
                              .width_class = width_class,
                              .kind = readers ? ACCESS_READ : ACCESS_WRITE};
    for (GTreeNode *node = g_tree_lower_bound(footprints->tree, &start); node;
         node = g_tree_node_next(node)) {
        struct footprint *other = g_tree_node_key(node);
        if ((other->kind == ACCESS_READ) != readers || other->width_class != width_class ||
            other->first_byte > footprint->last_byte)
            break;
        ++*footprints->work;
        if (are_rivals(footprints->work, footprint, other)) {
            *VEC_ADD(machine->arena, footprint->rivals) = other;
            *VEC_ADD(machine->arena, other->rivals) = footprint;
        }
    }
}

static void find_rivals(struct footprints *footprints, struct footprint *footprint, bool readers)
{
    for (unsigned width_class = 0; width_class < WIDTH_CLASSES; width_class++)
        if (footprints->widest[is_on_host(footprint)][readers][width_class])
            find_rivals_in(footprints, footprint, readers, width_class);
}

struct footprint *footprints_find(struct footprints *footprints, struct footprint model)
{
    if (!model.last_byte) {
        model.first_byte = model.pattern.base * 4;
        model.last_byte =
            MAX(model.pattern.base, pattern_last(&model.pattern, model.pattern.length)) * 4 + 3;
    }
    uint64_t width = model.last_byte - model.first_byte + 1;
    model.width_class = (g_bit_storage(width) - 1) / 4;
    model.actor_index = model.actor->index;
    *footprints->work += TREE_WORK;
    struct footprint *footprint = g_tree_lookup(footprints->tree, &model);
    if (footprint)
        return footprint;
    footprint = alloc_on_line(footprints->machine->arena, sizeof model);
    *footprint = model;
    uint64_t work = *footprints->work;
    find_rivals(footprints, footprint, false);
    if (model.kind != ACCESS_READ)
        find_rivals(footprints, footprint, true);
    if (is_on_host(footprint)) {
        footprints->host_work += *footprints->work - work;
        *VEC_ADD(footprints->machine->arena, footprints->on_host) = footprint;
    }
    uint64_t *widest =
        &footprints->widest[is_on_host(footprint)][model.kind == ACCESS_READ][model.width_class];
    *widest = MAX(*widest, width);
    g_tree_insert(footprints->tree, footprint, footprint);
    return footprint;
}

void footprints_forget_steps(struct footprints *footprints, bool and_touches)
{
    for (GTreeNode *node = g_tree_node_first(footprints->tree); node;
         node = g_tree_node_next(node)) {
        struct footprint *footprint = g_tree_node_key(node);
        footprint->last_step = footprint->earlier_end = 0;
        footprint->touched &= !and_touches;
    }
}
