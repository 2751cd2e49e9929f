/* Places in a host buffer, as NumPy would index them. */
#include "sim/dataflow.h"

#include <inttypes.h>

enum { MOST_AXES = 8 };

struct axis_slice {
    uint64_t size, stride; /* of the axis, in elements */
    uint64_t first, count, step;
};

struct slicing {
    unsigned rank;
    struct axis_slice axes[MOST_AXES];
};

/* Gives one dimension of a grid to the outermost axis whose stride divides its step, and what does
 * not fit there to the axes around that. */
static bool place_dimension(struct slicing *slicing, uint64_t count, uint64_t step)
{
    struct axis_slice *axis = slicing->axes;
    while (step % axis->stride)
        axis++;
    if (axis->count > 1)
        return false;
    axis->step = step / axis->stride;
    uint64_t turn = axis->size / axis->step;
    bool wraps = axis > slicing->axes && count > turn && turn * axis->step == axis->size &&
                 count % turn == 0;
    axis->count = wraps ? turn : count;
    return axis->first + (axis->count - 1) * axis->step < axis->size &&
           (!wraps || place_dimension(slicing, count / turn, turn * step));
}

static bool slice(struct slicing *slicing, const struct grid *grid)
{
    uint64_t stride = 1;
    for (unsigned i = slicing->rank; i-- > 0; stride *= slicing->axes[i].size) {
        struct axis_slice *axis = &slicing->axes[i];
        uint64_t index = grid->base / stride;
        *axis = (struct axis_slice){axis->size, stride, i ? index % axis->size : index, 1, 1};
    }
    for (unsigned d = 0; d < grid->dimensions; d++)
        if (!place_dimension(slicing, grid->of[d].count, grid->of[d].step))
            return false;
    return true;
}

static void append_indices(GString *text, const struct slicing *slicing)
{
    for (unsigned i = 0; i < slicing->rank; i++) {
        const struct axis_slice *axis = &slicing->axes[i];
        g_string_append_printf(text, "%s%" PRIu64, i ? ", " : "[", axis->first);
        if (axis->count > 1)
            g_string_append_printf(text, ":%" PRIu64,
                                   axis->first + (axis->count - 1) * axis->step + 1);
        if (axis->count > 1 && axis->step > 1)
            g_string_append_printf(text, ":%" PRIu64, axis->step);
    }
    g_string_append_c(text, ']');
}

static bool append_as_declared(GString *text, const struct host_buffer *buffer,
                               const struct grid *grid)
{
    bool is_shaped = buffer->rank > 1 && buffer->rank <= MOST_AXES;
    struct slicing slicing = {.rank = is_shaped ? buffer->rank : 1};
    for (unsigned i = 1; i < slicing.rank; i++)
        slicing.axes[i].size = (uint64_t)MAX(buffer->shape[i], 1);
    slicing.axes[0].size = INT64_MAX; /* the host may have allocated more */
    bool fits = slice(&slicing, grid);
    if (fits)
        append_indices(text, &slicing);
    return fits;
}

/* In a shape with an axis for each step, if each of those divides the one before. */
static bool append_reshaped(GString *text, const struct grid *grid)
{
    struct slicing slicing = {1, {{.size = INT64_MAX}}};
    for (unsigned d = 0; d + 1 < grid->dimensions; d++) {
        uint64_t inner = d + 2 < grid->dimensions ? grid->of[d + 1].step : 1;
        if (grid->of[d].step % inner)
            return false;
        slicing.axes[slicing.rank++].size = grid->of[d].step / inner;
    }
    if (!slice(&slicing, grid))
        return false;
    g_string_append(text, slicing.rank > 1 ? ".reshape(-1" : ".flat");
    for (unsigned i = 1; i < slicing.rank; i++)
        g_string_append_printf(text, ", %" PRIu64, slicing.axes[i].size);
    g_string_append(text, slicing.rank > 1 ? ")" : "");
    append_indices(text, &slicing);
    return true;
}

static void append_as_sum(GString *text, const struct grid *grid)
{
    g_string_append_printf(text, ".flat[%" PRIu64, grid->base);
    for (unsigned d = 0; d < grid->dimensions; d++) {
        g_string_append_printf(text, " + (0:%" PRIu64 ")", grid->of[d].count);
        if (grid->of[d].step > 1)
            g_string_append_printf(text, " * %" PRIu64, grid->of[d].step);
    }
    g_string_append_c(text, ']');
}

/* An element that is there in part counts. */
static struct grid in_elements(struct grid grid, uint64_t size)
{
    unsigned kept = 0;
    for (unsigned d = 0; d < grid.dimensions; d++) {
        uint64_t count = grid.of[d].count, step = grid.of[d].step;
        if (step < size)
            count = (grid.base % size + (count - 1) * step) / size + 1;
        grid.of[kept].count = count;
        grid.of[kept].step = MAX(step / size, 1);
        kept += count > 1;
    }
    grid.dimensions = kept;
    grid.base /= size;
    return grid;
}

const char *slice_text(struct arena *arena, const struct program *program, size_t arg,
                       struct grid bytes)
{
    const struct host_buffer *buffer = &program->args.items[arg];
    struct grid grid = in_elements(bytes, MAX(buffer->element.bytes, 1));
    g_autoptr(GString) text = g_string_new(buffer->name);
    /* In a list of dispatches, names come again. */
    if (!buffer->name || g_ascii_isdigit(*buffer->name) || program->dispatches.count)
        g_string_printf(text, "arg%zu", arg);
    if (!append_as_declared(text, buffer, &grid) && !append_reshaped(text, &grid))
        append_as_sum(text, &grid);
    return arena_strdup(arena, text->str);
}
