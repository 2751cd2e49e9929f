/* Reads and checks aie.objectfifo ops, and the ops that say where their objects are. */
#include "alloc/fifo/declared.h"

enum { STREAM_PRODUCER, STREAM_CONSUMER, STREAM_BOTH, MAX_ITERATIONS = 256 };

struct fifo *find_fifo(struct plan *plan, const struct ir_op *user, const char *name)
{
    const struct ir_op *op = ir_symbol(plan->ir, user, name);
    if (op && op->kind == IR_FIFO && ir_parent(op) == plan->device)
        return op->mark;
    ir_error(plan->ir, user, "there is no objectFIFO @%s in this device", name ? name : "");
    return NULL;
}

struct fifo_end *fifo_consumer_on(const struct fifo *fifo, struct tile tile)
{
    for (size_t i = 1; i < fifo->end_count; i++)
        if (tile_equal(fifo->ends[i].at, tile))
            return &fifo->ends[i];
    return NULL;
}

static const struct ir_attr *unless_empty(const struct ir_attr *list)
{
    return ir_count(list) ? list : NULL;
}

static void read_port(const struct ir_op *op, size_t index, struct fifo_end *end)
{
    const struct ir_attr *port =
        index ? ir_item(ir_get(op, KEY_cons_ports), index - 1) : ir_get(op, KEY_prod_port);
    const struct ir_attr *pin = index ? ir_item(ir_get(op, KEY_cons_dma_channels), index - 1)
                                      : ir_get(op, KEY_prod_dma_channel);
    int64_t stream = ir_get_int(op, KEY_aie_stream, UNASSIGNED);
    if (stream == STREAM_BOTH || stream == (index ? STREAM_CONSUMER : STREAM_PRODUCER)) {
        end->is_stream = true;
        pin = ir_get(op, KEY_aie_stream_port);
    } else if (port) {
        end->is_stream = ir_field_int(port, KEY_bundle, BUNDLE_DMA) == BUNDLE_CORE;
        pin = ir_field(port, KEY_channel);
    }
    end->channel = MAX(ir_attr_int(pin, UNASSIGNED), UNASSIGNED);
}

static void read_end(struct plan *plan, struct fifo *fifo, size_t index)
{
    const struct ir_op *op = fifo->op;
    const struct ir_attr *depth = ir_get(op, KEY_depth), *own_type = ir_get(op, KEY_consumer_type);
    struct fifo_end *end = &fifo->ends[index];
    end->tile = ir_operand(op, (unsigned)index);
    ir_tile(end->tile, &end->at);
    end->type = (index && own_type ? own_type : ir_get(op, KEY_elem_type))->type;
    end->dimensions = unless_empty(index ? ir_item(ir_get(op, KEY_dimensionsFromStream), index - 1)
                                         : ir_get(op, KEY_dimensionsToStream));
    end->depth = chosen_depth(plan, fifo->name,
                              ir_attr_int(fifo->lists_depths ? ir_item(depth, index) : depth, -1));
    read_port(op, index, end);
}

static bool is_word(const struct ir_attr *dictionary, const char *prefix)
{
    const char *word = ir_attr_string(ir_field(dictionary, KEY_mode));
    return word && g_str_has_prefix(word, prefix);
}

static void read_settings(struct fifo *fifo)
{
    const struct ir_op *op = fifo->op;
    const struct ir_attr *transport = ir_get(op, KEY_transport);
    fifo->name = ir_sym_name(op);
    fifo->lists_depths = ir_get(op, KEY_depth)->kind == ATTR_LIST;
    fifo->repeat = ir_get_int(op, KEY_repeat_count, 0);
    fifo->iterations = ir_get_int(op, KEY_iter_count, 0);
    fifo->initial = unless_empty(ir_get(op, KEY_initValues));
    fifo->padding = unless_empty(ir_get(op, KEY_padDimensions));
    fifo->out_of_order =
        ir_get_flag(op, KEY_out_of_order) || ir_field_int(transport, KEY_out_of_order, 0);
    fifo->core_pushes = is_word(ir_get(op, KEY_release_strategy), "push_queue");
    fifo->wants_shared_memory = is_word(transport, "shared");
    fifo->wants_dma = ir_get_flag(op, KEY_via_DMA) || is_word(transport, "dma") || fifo->repeat ||
                      ir_get(op, KEY_consumer_type) || fifo->out_of_order || fifo->core_pushes;
}

static bool check_counts(struct plan *plan, const struct fifo *fifo)
{
    const struct ir_op *op = fifo->op;
    uint32_t depths = ir_get_count(op, KEY_depth);
    if (fifo->end_count < 2)
        return ir_error(plan->ir, op, "@%s has no consumer", fifo->name);
    if (fifo->lists_depths && depths != fifo->end_count)
        return ir_error(plan->ir, op,
                        "@%s lists %u depths, but needs %zu: the producer's, then each consumer's",
                        fifo->name, depths, fifo->end_count);
    for (size_t i = 0; i < fifo->end_count; i++)
        if (!require_range(plan, op, "the depth", fifo->ends[i].depth, 0, MAX_FIFO_DEPTH))
            return false;
    if (fifo->initial && fifo->initial->count != fifo->ends[0].depth)
        return ir_error(plan->ir, op, "@%s has depth %ld, but initial values for %u objects",
                        fifo->name, fifo->ends[0].depth, fifo->initial->count);
    return require_range(plan, op, "repeat_count", ir_get_int(op, KEY_repeat_count, 1), 1,
                         MAX_FIFO_COUNT) &&
           require_range(plan, op, "iter_count", ir_get_int(op, KEY_iter_count, 1), 1,
                         MAX_ITERATIONS);
}

static bool check_consumer_type(struct plan *plan, const struct fifo *fifo)
{
    const struct ir_type *sent = fifo->ends[0].type, *taken = fifo->ends[1].type;
    if (!ir_type_equal(sent->element, taken->element))
        return ir_error(plan->ir, fifo->op, "the two object types of @%s differ in their element",
                        fifo->name);
    if (sent->elements % taken->elements != 0)
        return ir_error(
            plan->ir, fifo->op,
            "@%s sends objects of %ld elements, which do not divide into objects of %ld",
            fifo->name, sent->elements, taken->elements);
    return true;
}

static bool check_stream_spelling(struct plan *plan, const struct fifo *fifo)
{
    const struct ir_op *op = fifo->op;
    bool streams = ir_get(op, KEY_aie_stream) != NULL;
    if (streams != (ir_get(op, KEY_aie_stream_port) != NULL))
        return ir_error(plan->ir, op, "aie_stream and aie_stream_port go together");
    if (!streams)
        return true;
    if (ir_get(op, KEY_prod_dma_channel) || ir_get(op, KEY_cons_dma_channels))
        return ir_error(plan->ir, op, "@%s uses aie_stream, so it cannot pin DMA channels",
                        fifo->name);
    if (fifo->end_count > 2 || fifo->ends[1].dimensions)
        return ir_error(plan->ir, op,
                        "@%s uses aie_stream, so it needs one consumer, with no dimensions",
                        fifo->name);
    return require_range(plan, op, "aie_stream", ir_get_int(op, KEY_aie_stream, -1),
                         STREAM_PRODUCER, STREAM_BOTH);
}

/* A setting of the end that only a DMA with objects in its own memory can honour, or NULL. */
static const char *setting_for_memory(const struct fifo *fifo, const struct fifo_end *end)
{
    if (end->dimensions)
        return "dimensions";
    if (end != fifo->ends)
        return NULL;
    if (fifo->repeat)
        return "a repeat_count";
    if (fifo->initial)
        return "initial values";
    return end->is_stream && fifo->iterations ? "an iter_count" : NULL;
}

static bool check_end(struct plan *plan, const struct fifo *fifo, const struct fifo_end *end)
{
    enum tile_kind kind = plan_tile_kind(plan, end->at);
    const char *role = end == fifo->ends ? "producer" : "consumer";
    const char *setting = setting_for_memory(fifo, end);
    if (end->is_stream && kind != TILE_CORE)
        return ir_error(plan->ir, fifo->op,
                        "the %s of @%s is a %s tile, and only a core has stream ports", role,
                        fifo->name, device_tile(plan->ir->device, end->at.row)->name);
    if (setting && (end->is_stream || kind == TILE_SHIM))
        return ir_error(plan->ir, fifo->op,
                        "the %s of @%s is a %s, which holds no objects, so it cannot have %s", role,
                        fifo->name, end->is_stream ? "stream port" : "shim", setting);
    return true;
}

bool declare_fifo(struct plan *plan, struct ir_op *op)
{
    const struct ir_attr *own_type = ir_get(op, KEY_consumer_type);
    if (!require_object_type(plan, op, ir_get(op, KEY_elem_type)) ||
        (own_type && !require_object_type(plan, op, own_type)))
        return false;
    struct fifo *fifo = op->mark = ARENA_NEW(plan->ir->arena, struct fifo);
    fifo->op = op;
    fifo->end_count = op->operand_count;
    fifo->ends = ARENA_ARRAY(plan->ir->arena, struct fifo_end, fifo->end_count);
    read_settings(fifo);
    for (size_t i = 0; i < fifo->end_count; i++)
        read_end(plan, fifo, i);
    if (!check_counts(plan, fifo) || !check_consumer_type(plan, fifo) ||
        !check_stream_spelling(plan, fifo))
        return false;
    /* A depth from the options counts as a list, or a core would never get it. */
    fifo->lists_depths |= chosen_depth(plan, fifo->name, UNASSIGNED) != UNASSIGNED;
    for (size_t i = 0; i < fifo->end_count; i++) {
        if (!check_end(plan, fifo, &fifo->ends[i]))
            return false;
        fifo->wants_dma |= fifo->ends[i].is_stream;
    }
    return true;
}

static bool declare_allocate(struct plan *plan, struct fifo *fifo, struct ir_op *op)
{
    if (fifo->allocate)
        return ir_error(plan->ir, fifo->op, "the objects of @%s are placed twice", fifo->name) ||
               ir_note(plan->ir, fifo->allocate, "first here") ||
               ir_note(plan->ir, op, "and again here");
    if (fifo->end_count > 2 || fifo->wants_dma || fifo->ends[0].dimensions)
        return ir_error(plan->ir, op,
                        "@%s needs a DMA or a stream, so it has no shared memory to place",
                        fifo->name) ||
               ir_note(plan->ir, fifo->op, "it is declared here");
    fifo->allocate = op;
    return true;
}

static bool declare_external(struct plan *plan, struct fifo *fifo, struct ir_op *op)
{
    struct tile tile = ir_op_tile(op);
    struct fifo_end *end =
        tile_equal(fifo->ends[0].at, tile) ? fifo->ends : fifo_consumer_on(fifo, tile);
    if (plan_tile_kind(plan, tile) != TILE_SHIM)
        return ir_error(plan->ir, op, "only a shim can use external buffers");
    for (unsigned i = 1; end && i < op->operand_count; i++) {
        struct ir_op *buffer = ir_operand_op(op, i, IR_EXTERNAL_BUFFER);
        if (!buffer)
            return ir_error(plan->ir, op, "operand %u is not an aie.external_buffer", i);
        if (!require_object_type(plan, buffer, &IR_TYPE(buffer->results->type)))
            return false;
        *VEC_ADD(plan->ir->arena, end->external) = buffer;
    }
    return true;
}

bool declare_placement(struct plan *plan, struct ir_op *op)
{
    struct fifo *fifo = find_fifo(plan, op, ir_get_string(op, KEY_symbol));
    return fifo &&
           (op->kind == IR_FIFO_ALLOCATE ? declare_allocate : declare_external)(plan, fifo, op);
}
