/* Buffers, and the memrefs that view them. */
#include "alloc/core/translate.h"

enum { PRIVATE_BYTE_LIMIT = 1 << 24, BUFFER_LIMIT = 4096 };

struct group *group_create(struct translator *t)
{
    struct group *group = ARENA_NEW(t->device_arena, struct group);
    group->id = t->group_count++;
    return group;
}

static struct value_binding add_buffer(struct translator *t, struct core_buffer buffer,
                                       struct group *group)
{
    struct graph *graph = t->graph;
    if (graph->buffers.count == BUFFER_LIMIT)
        *graph->budget = -1;
    struct core_node *address =
        constant(t, core_pointer((uint32_t)graph->buffers.count, buffer.address));
    *VEC_ADD(t->arena, graph->buffers) = (struct graph_buffer){buffer, group};
    return (struct value_binding){.value = address, .base = address, .group = group};
}

struct value_binding bind_buffer(struct translator *t, const struct ir_op *op)
{
    struct core_buffer buffer = {
        .name = ir_sym_name(op),
        .tile = ir_op_tile(op),
        .address = (uint32_t)ir_get_int(op, KEY_address, 0),
        .bytes = (uint32_t)MIN(ir_type_bytes(op->results->type), UINT32_MAX),
    };
    if (ir_parent(op) != t->device)
        refuse(t, "a core's buffers must be declared in its device");
    else
        check_reach(t, buffer.tile, "buffer", buffer.name);
    return add_buffer(t, buffer, t->is_refused ? group_create(t) : op->mark);
}

static struct value_binding bind_private(struct translator *t, const struct ir_type *type,
                                         const struct ir_op *global)
{
    const struct ir_attr *initial = global ? ir_get(global, KEY_initial_value) : NULL;
    uint64_t bytes = ir_type_bytes(type),
             most = device_tile(t->ir->device, t->graph->tile.row)->memory_bytes;
    struct core_buffer buffer = {.is_private = true,
                                 .bytes = (uint32_t)(bytes && bytes < most ? bytes : most)};
    struct group *group = group_create(t);
    t->private_bytes += buffer.bytes;
    if (t->private_bytes > PRIVATE_BYTE_LIMIT)
        *t->graph->budget = -1;
    if (initial && initial->kind == ATTR_DENSE && bytes == buffer.bytes) {
        uint32_t words;
        const uint32_t *contents = ir_dense_words(t->ir, initial->dense, type, &words);
        buffer.initial = words * UINT64_C(4) >= bytes ? contents : NULL;
    }
    buffer.name = global ? ir_sym_name(global) : NULL;
    group->is_initialised = buffer.initial != NULL;
    return add_buffer(t, buffer, group);
}

/* Each core has its own copy of a global. */
static struct value_binding bind_global(struct translator *t, const struct ir_op *op)
{
    const char *name = ir_get_string(op, KEY_symbol);
    const struct ir_op *global = ir_symbol(t->ir, t->device, name);
    if (global && global->kind == IR_BUFFER)
        return *binding_of(t, global->results);
    VEC_FOR (known, t->graph->buffers)
        if (known->buffer.is_private && !g_strcmp0(known->buffer.name, name)) {
            uint32_t index = (uint32_t)(known - t->graph->buffers.items);
            return (struct value_binding){.value = constant(t, core_pointer(index, 0)),
                                          .group = known->group};
        }
    if (!global || global->kind != IR_GLOBAL)
        refuse(t, "there is no memref.global named @%s", name);
    return bind_private(t, op->results->type, global);
}

struct core_node *memref_size(struct translator *t, const struct value_binding *memref,
                              const struct ir_type *type, unsigned dimension)
{
    if (type->shape[dimension] != IR_DYNAMIC)
        return constant(t, type->shape[dimension]);
    return dimension < memref->rank && memref->sizes[dimension] ? memref->sizes[dimension]
                                                                : t->graph->unknown;
}

struct core_node *memref_stride(struct translator *t, const struct value_binding *memref,
                                const struct ir_type *type, unsigned dimension)
{
    if (type->strides && type->strides[dimension] != IR_DYNAMIC)
        return constant(t, type->strides[dimension]);
    if (type->strides)
        return dimension < memref->rank && memref->strides[dimension] ? memref->strides[dimension]
                                                                      : t->graph->unknown;
    struct core_node *stride = constant(t, 1);
    for (unsigned i = dimension + 1; i < type->rank; i++)
        stride = wide(t, DO_MULTIPLY, stride, memref_size(t, memref, type, i));
    return stride;
}

struct core_node *element_bytes(struct translator *t, const struct ir_type *type)
{
    /* An index has 32 bits on a core. */
    if (type->element && type->element->kind == TYPE_INDEX)
        return constant(t, 4);
    return type->bits ? constant(t, (type->bits + 7) / 8) : t->graph->unknown;
}

struct core_node *step_address(struct translator *t, const struct ir_type *type,
                               struct core_node *address, struct core_node *count,
                               struct core_node *stride)
{
    return node_index(t->graph, t->block, address, count,
                      wide(t, DO_MULTIPLY, stride, element_bytes(t, type)));
}

void set_rank(struct translator *t, struct value_binding *memref, unsigned rank)
{
    memref->rank = rank;
    memref->sizes = ARENA_ARRAY(t->arena, struct core_node *, 2 * (size_t)rank);
    memref->strides = memref->sizes + rank;
}

static struct core_node *choose(struct translator *t, struct core_node *condition,
                                struct core_node *a, struct core_node *b)
{
    return calculate(t, (struct core_node){DO_SELECT, 64, .in = {condition, a, b}});
}

struct value_binding choose_memref(struct translator *t, const struct ir_type *type,
                                   struct core_node *condition, struct value_binding a,
                                   struct value_binding b)
{
    struct value_binding chosen = {.value = choose(t, condition, a.value, b.value),
                                   .group = a.group};
    if (a.group && b.group)
        group_merge(a.group, b.group);
    if (type->elements != IR_DYNAMIC && !type->strides)
        return chosen;
    set_rank(t, &chosen, type->rank);
    for (unsigned i = 0; i < type->rank; i++) {
        chosen.sizes[i] =
            choose(t, condition, memref_size(t, &a, type, i), memref_size(t, &b, type, i));
        chosen.strides[i] =
            choose(t, condition, memref_stride(t, &a, type, i), memref_stride(t, &b, type, i));
    }
    return chosen;
}

static struct core_node *listed(struct translator *t, const struct ir_op *op, enum ir_key key,
                                unsigned index, int64_t fallback)
{
    return attribute(t, ir_item(ir_get(op, key), index), fallback);
}

/* A subview of lower rank drops dimensions of size 1. */
static void take_subview(struct translator *t, const struct ir_op *op,
                         const struct value_binding *source, struct value_binding *view)
{
    const struct ir_type *from = ir_operand(op, 0)->type, *to = op->results->type;
    for (unsigned i = 0, kept = 0; i < from->rank; i++) {
        struct core_node *stride = memref_stride(t, source, from, i),
                         *size = listed(t, op, KEY_sizes, i, 1);
        view->value = step_address(t, from, view->value, listed(t, op, KEY_offsets, i, 0), stride);
        if (kept == to->rank ||
            (from->rank - i > to->rank - kept && is_number(size, 1) && to->shape[kept] != 1))
            continue;
        view->sizes[kept] = size;
        view->strides[kept++] = wide(t, DO_MULTIPLY, stride, listed(t, op, KEY_strides, i, 1));
    }
}

static void take_sizes(struct translator *t, const struct ir_op *op, unsigned first_operand,
                       struct value_binding *view)
{
    for (unsigned i = 0, next = first_operand; i < view->rank && next < op->operand_count; i++)
        if (op->results->type->shape[i] == IR_DYNAMIC)
            view->sizes[i] = operand(t, op, next++);
}

static void recast(struct translator *t, const struct ir_op *op, const struct value_binding *source,
                   struct value_binding *view)
{
    const struct ir_type *from = ir_operand(op, 0)->type, *to = op->results->type;
    if (to->elements != IR_DYNAMIC && !to->strides)
        return;
    for (unsigned i = 0; from->rank == to->rank && i < to->rank; i++) {
        view->sizes[i] = memref_size(t, source, from, i);
        view->strides[i] = memref_stride(t, source, from, i);
    }
}

static struct value_binding derive_view(struct translator *t, const struct ir_op *op)
{
    const struct ir_type *type = op->results->type;
    const struct value_binding *source = binding_of(t, op->operands[0]);
    struct value_binding view = *source;
    set_rank(t, &view, type->rank);
    if (op->kind == IR_SUBVIEW) {
        take_subview(t, op, source, &view);
    } else if (op->kind == IR_VIEW) {
        view.base = view.value = wide(t, DO_ADD, view.value, operand(t, op, 1));
        take_sizes(t, op, 2, &view);
    } else if (op->kind == IR_REINTERPRET_CAST) {
        view.value =
            step_address(t, type, view.base, listed(t, op, KEY_offsets, 0, 0), constant(t, 1));
        for (unsigned i = 0; i < type->rank; i++) {
            view.sizes[i] = listed(t, op, KEY_sizes, i, 1);
            view.strides[i] = listed(t, op, KEY_strides, i, 1);
        }
    } else {
        recast(t, op, source, &view);
    }
    return view;
}

void translate_view(struct translator *t, const struct ir_op *op)
{
    struct value_binding view;
    if (op->result_count != 1 || g_hash_table_contains(t->variable_of, op->results))
        return;
    if (op->kind == IR_GET_GLOBAL) {
        view = bind_global(t, op);
    } else if (op->kind == IR_ALLOC) {
        view = bind_private(t, op->results->type, NULL);
        set_rank(t, &view, op->results->type->rank);
        take_sizes(t, op, 0, &view);
    } else {
        view = derive_view(t, op);
    }
    bind_value(t, op->results, view);
}
