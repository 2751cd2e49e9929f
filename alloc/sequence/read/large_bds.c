/* A task's BD as one descriptor, or as several where its pattern is too large for one. */
#include "alloc/sequence/read/reader.h"

#include <inttypes.h>

void build_task_bd(struct sequence_reader *reader, const struct bd_spec *spec, struct task_bd *bd)
{
    if (spec->dimensions > DIMENSIONS)
        read_error(
            reader, spec->op,
            "a BD holds %d dimensions, not %u; more are split off only from a task's one BD, "
            "if it is constant and has no locks, padding or iteration",
            DIMENSIONS, spec->dimensions);
    if (!build_bd(reader, *spec, bd) || !spec->dimensions ||
        ir_get(spec->op, KEY_length_state_table_idx))
        return;
    int64_t sent = padded_elements(spec, ITERATION);
    if (spec->length != pattern_elements(&spec->pattern) && spec->length != sent)
        read_error(reader, spec->op,
                   "the length is %" PRId64 " elements, but the three inner sizes walk %" PRId64
                   "%s",
                   spec->length, sent,
                   spec->pattern.sizes[ITERATION] > 1
                       ? "; the fourth size counts runs and is no part of the length"
                       : "");
}

/* The runs that one pass over the source's pattern takes: one for each index past the third. */
static int64_t runs_of_pass(struct sequence_reader *reader, const struct bd_spec *spec)
{
    const struct ir_attr *sizes = ir_get(spec->op, KEY_sizes);
    int64_t runs = spec->pattern.sizes[ITERATION];
    for (uint32_t i = 0; i + DIMENSIONS < ir_count(sizes); i++)
        runs = pattern_multiply(runs, attr_number(reader, spec->op, &sizes->items[i], 0));
    return runs;
}

/* A chain cannot stand for pieces that iterate: each run would visit all of them in turn. */
static bool can_chain(const struct pieces *pieces, const struct tile_spec *tile, int64_t runs)
{
    return !VEC_ANY(piece, pieces->list, piece->sizes[ITERATION] > 1) && runs == 1 &&
           pieces->list.count <= tile->bds;
}

/* Slices need queue polls, which can wait where a chain would not. mlir-aie has preferred them to a
 * chain longer than a queue since it has had such polls. */
static bool prefers_slices(const struct sequence_reader *reader, const struct dma_task *task,
                           const struct tile_spec *tile)
{
    const struct compile_options *options = reader->ir->options;
    return options->allocator == ALLOCATOR_UPSTREAM && options->enforce_queue_depth &&
           !task->runtime_repeat && reader->pieces.list.count > tile->queue_depth;
}

static void build_pieces(struct sequence_reader *reader, struct bd_spec spec, struct dma_task *task,
                         bool slices)
{
    const struct pieces *pieces = &reader->pieces;
    struct task_bd first = task->bds[0];
    task->bd_count = (uint32_t)pieces->list.count;
    task->bds = ARENA_ARRAY(reader->ir->arena, struct task_bd, task->bd_count);
    task->bds[0] = first;
    task->is_sliced = slices;
    spec.dimensions = DIMENSIONS;
    for (uint32_t i = 0; i < task->bd_count; i++) {
        struct task_bd *bd = &task->bds[i];
        spec.pattern = pieces->list.items[i];
        spec.length = pattern_elements(&spec.pattern);
        build_task_bd(reader, &spec, bd);
        bd->runs = (uint8_t)spec.pattern.sizes[ITERATION];
        bd->has_next = !slices && i + 1 < task->bd_count;
        bd->next = (uint8_t)(i + 1);
    }
}

void build_only_bd(struct sequence_reader *reader, struct bd_spec spec, struct dma_task *task)
{
    struct access_pattern *pattern = &spec.pattern;
    bool fits = spec.dimensions <= DIMENSIONS && pattern_fits(pattern, NULL);
    if (fits || reader->ir->options->whole_bds) {
        build_task_bd(reader, &spec, task->bds);
        return;
    }
    /* The repeat count alone can send the same data again. */
    if (spec.dimensions == DIMENSIONS && !pattern->strides[ITERATION])
        pattern->sizes[ITERATION] = MIN(pattern->sizes[ITERATION], 1);
    int64_t runs = runs_of_pass(reader, &spec);
    if (spec.length != pattern_elements(pattern) ||
        !split_pattern(reader, spec.op, pattern, MAX_PIECES)) {
        if (spec.dimensions > DIMENSIONS && spec.length == pattern_elements(pattern))
            read_error(reader, spec.op, "these %u dimensions cannot be split into %d BDs or fewer",
                       spec.dimensions, MAX_PIECES);
        else if (spec.dimensions > DIMENSIONS)
            spec.dimensions = DIMENSIONS; /* for the error about its length */
        build_task_bd(reader, &spec, task->bds);
        return;
    }
    size_t count = reader->pieces.list.count;
    if (spec.locks->use && (count > 1 || reader->pieces.list.items->sizes[ITERATION] != runs)) {
        build_task_bd(reader, &spec, task->bds); /* it takes its locks once for each run */
        return;
    }
    bool chains = count == 1 || can_chain(&reader->pieces, pattern->tile, runs);
    /* The first reading cannot know yet, and its steps are the same either way. */
    bool may_slice = reader->outlining || !reader->rolled;
    if (count > 1 && (ir_get(spec.op, KEY_out_of_order_id) || task->out_of_order))
        read_error(reader, spec.op,
                   "this pattern needs several BDs, but an out-of-order packet must be one");
    if (!chains && !may_slice)
        read_error(reader, spec.op,
                   "this pattern needs %zu tasks, which a sequence with run-time control flow "
                   "cannot be given",
                   count);
    task->pass_runs = (uint32_t)MIN(runs, UINT32_MAX);
    build_pieces(reader, spec, task,
                 !chains || (may_slice && prefers_slices(reader, task, pattern->tile)));
}
