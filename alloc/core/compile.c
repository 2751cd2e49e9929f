/* The bodies of a device's cores to core programs. */
#include "alloc/core/translate.h"
#include "alloc/passes.h"

enum { WORK_LIMIT = 1 << 27, VIEW_LIMIT = 64 };

/* Notes who besides the cores uses each buffer. Returns whether the sequence polls. */
static bool note_users(struct translator *t, const struct ir_op *root)
{
    bool polls = false;
    for (const struct ir_op *op = root; op; op = ir_walk(root, op)) {
        polls |= op->kind == IR_MASKPOLL;
        if (op->kind == IR_DMA_BD || op->kind == IR_START_CHAIN || op->kind == IR_START_CHAIN_FOR) {
            for (unsigned i = 0; i < op->operand_count; i++) {
                const struct ir_op *buffer = ir_operand(op, i)->op;
                for (int views = 0; views < VIEW_LIMIT && buffer && buffer->kind >= IR_SUBVIEW;
                     views++)
                    buffer = ir_operand(buffer, 0)->op;
                if (buffer && buffer->kind == IR_BUFFER && ir_parent(buffer) == t->device)
                    ((struct group *)buffer->mark)->is_moved = true;
            }
        } else if (root->kind == IR_SEQUENCE) {
            const struct ir_op *buffer = ir_get_symbol(t->ir, op, KEY_buffer);
            if (buffer && buffer->kind == IR_BUFFER && ir_parent(buffer) == t->device)
                ((struct group *)buffer->mark)->is_set_by_sequence = true;
        }
    }
    return polls;
}

/* Marks each buffer's op with a group of its own. */
static void index_device(struct translator *t)
{
    IR_FOR_KIND (op, t->device, IR_BUFFER) {
        struct group *group = op->mark = group_create(t);
        group->is_initialised = ir_get(op, KEY_initial_value) != NULL;
    }
    bool polls = false;
    IR_FOR_OPS (op, ir_body(t->device))
        if (op->kind == IR_MEM || op->kind == IR_SEQUENCE || op->kind == IR_BD_CHAIN)
            polls |= note_users(t, op);
    /* The controller may be waiting for a word that a core stores. */
    IR_FOR_KIND (op, t->device, IR_BUFFER)
        if (polls)
            ((struct group *)op->mark)->steers = !((struct group *)op->mark)->is_moved;
}

/* A core with a binary of its own, and nothing in its body, does things that are not known. */
static bool has_code(const struct ir_op *core)
{
    const struct ir_block *body = ir_body(core);
    return !ir_get(core, KEY_elf_file) || (body && body->first && body->first->kind != IR_END);
}

/* A body that leaves all of its tile's locks alone most likely leaves them to its kernels, and then
 * it is not known when those touch their buffers. */
static void doubt_kernel_accesses(const struct graph *graph, const struct ir_op *device)
{
    if (!graph->may_hide_locks || graph->locks.count ||
        !IR_ANY_OP(op, ir_body(device),
                   op->kind == IR_LOCK && tile_equal(ir_op_tile(op), graph->tile)))
        return;
    VEC_FOR (block, graph->blocks)
        FOR_NODES (node, *block)
            if (node->op == DO_TOUCH && (node->mode & TOUCH_KIND) == TOUCH_KERNEL)
                node->mode |= TOUCH_PERHAPS;
}

static bool build_graph(struct translator *t, const struct ir_op *core)
{
    struct graph *graph = t->graph;
    graph->tile = ir_op_tile(core);
    translate_core(t, core);
    if (t->is_refused || !spend(graph, 0))
        return false;
    tidy_graph(graph);
    doubt_kernel_accesses(graph, t->device);
    find_loops(graph);
    find_regions(graph);
    return spend(graph, 0);
}

static void finish_graphs(struct ir *ir, struct graph *graphs, size_t count, struct image *image)
{
    find_certainty(graphs, count);
    for (size_t i = 0; i < count; i++)
        summarise_regions(&graphs[i]);
    if (!spend(graphs, 0))
        return;
    slice_graphs(graphs, count);
    for (size_t i = 0; i < count; i++) {
        const struct core_program *code = emit_program(&graphs[i], ir->arena);
        VEC_FOR (core, image->cores)
            if (tile_equal(core->tile, graphs[i].tile))
                core->code = code;
    }
}

static bool loads_buffer(const struct ir_op *op)
{
    return (op->kind == IR_LOAD || op->kind == IR_COPY) && !ir_operand_op(op, 0, IR_ALLOC);
}

/* Only a load lets one core's code depend on what another's does. */
static bool cores_load_buffers(const struct ir_op *device)
{
    return IR_ANY_OP(code, ir_body(device),
                     (code->kind == IR_CORE || code->kind == IR_FUNC) &&
                         IR_ANY_WITHIN(op, code, loads_buffer(op)));
}

/* Cores that are independent are finished one by one, each in the memory of the last. */
static void compile_all(struct translator *t, int64_t *budget, struct image *image)
{
    struct graph *graphs = ARENA_ARRAY(t->device_arena, struct graph, image->cores.count);
    size_t count = 0;
    bool are_independent = !cores_load_buffers(t->device);
    index_device(t);
    IR_FOR_KIND (op, t->device, IR_CORE) {
        if (!has_code(op))
            continue;
        t->graph = &graphs[count++];
        *t->graph = (struct graph){t->arena, .budget = budget};
        if (!build_graph(t, op))
            return;
        if (are_independent) {
            finish_graphs(t->ir, graphs, count, image);
            arena_free(t->arena);
            count = 0;
        }
    }
    if (count)
        finish_graphs(t->ir, graphs, count, image);
}

bool cores_compile(struct ir *ir, struct ir_op *device, struct image *image)
{
    IR_FOR_KIND (op, device, IR_CORE)
        *VEC_ADD(ir->arena, image->cores) =
            (struct image_core){ir_op_tile(op), .origin = op->origin};
    if (!image->cores.count || !ir->device->is_npu)
        return true;

    struct arena scratch = {0}, graph_scratch = {0};
    int64_t budget = WORK_LIMIT;
    g_autoptr(GHashTable) kernels = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < ir->program->kernels.count; i++)
        g_hash_table_insert(kernels, (void *)ir->program->kernels.items[i],
                            GSIZE_TO_POINTER(i + 1));
    g_autoptr(GHashTable) bindings = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) variable_of = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) masked = g_hash_table_new(NULL, NULL);
    struct translator t = {
        .ir = ir,
        .device = device,
        .device_arena = &scratch,
        .bindings = bindings,
        .variable_of = variable_of,
        .masked = masked,
        .kernels = kernels,
        .arena = &graph_scratch,
    };
    compile_all(&t, &budget, image);
    arena_free(&graph_scratch);
    arena_free(&scratch);
    if (budget < 0 && !t.is_refused) {
        VEC_FOR (core, image->cores)
            core->code = NULL;
        ir_gap(
            ir, device,
            "the cores' bodies, with their calls inlined, are past the limit of size or nesting");
    }
    return !t.is_refused;
}
