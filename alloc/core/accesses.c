/* Loads, stores and copies, and the bytes that other ops may touch. */
#include "alloc/core/translate.h"

#include <string.h>

enum { COPY_RANK_LIMIT = 8 };

struct element {
    const struct value_binding *memref;
    const struct ir_type *type;
    struct core_node *address;
};

static struct element first_element(struct translator *t, struct ir_value *memref)
{
    const struct value_binding *binding = binding_of(t, memref);
    return (struct element){binding, ir_resolve(memref)->type, binding->value};
}

static void step(struct translator *t, struct element *element, unsigned dimension,
                 struct core_node *index)
{
    element->address = step_address(t, element->type, element->address, index,
                                    memref_stride(t, element->memref, element->type, dimension));
}

/* The operand at `at` is a memref, and its indices follow it. */
static struct element indexed(struct translator *t, const struct ir_op *op, unsigned at)
{
    struct element element = first_element(t, op->operands[at]);
    for (unsigned i = 0; i < element.type->rank; i++)
        step(t, &element, i, operand(t, op, at + 1 + i));
    return element;
}

static struct core_node at_element(enum core_op op, unsigned mode, struct element element,
                                   struct core_node *c)
{
    return (struct core_node){(uint8_t)op, .mode = (uint8_t)mode,
                              .in = {element.address, element.memref->base, c},
                              .group = element.memref->group};
}

/* Bytes that an op of unknown effect may have written become unknown. */
static struct core_node *touch(struct translator *t, struct element element, unsigned mode,
                               struct core_node *bytes)
{
    if (mode & TOUCH_KIND)
        append(t, at_element(DO_FORGET, t->op->kind == IR_CALL ? TOUCH_KERNEL : TOUCH_WRITE,
                             element, bytes));
    return append(t, at_element(DO_TOUCH, mode, element, bytes));
}

static unsigned element_bits(const struct ir_type *type)
{
    return !type->element ? 0 : type->element->kind == TYPE_INDEX ? 32 : scalar_bits(type->element);
}

static struct core_node *load(struct translator *t, struct element element)
{
    unsigned bits = element_bits(element.type);
    /* What a mask may discard need not have been written. */
    bool may_be_idle = g_hash_table_contains(t->masked, t->op->results);
    struct core_node *touched = touch(t, element, TOUCH_READ | (may_be_idle ? TOUCH_PERHAPS : 0),
                                      element_bytes(t, element.type));
    struct core_node node = {DO_UNKNOWN, .text = "a value too wide to be tracked"};
    if (bits)
        node = (struct core_node){DO_LOAD, (uint8_t)bits, (uint8_t)((bits + 7) / 8),
                                  .in = {element.address}, .group = element.memref->group};
    group_root(element.memref->group)->is_loaded = true;
    t->uncharged_ops++;
    return touched->other = append(t, node);
}

static void store(struct translator *t, struct element element, struct core_node *value)
{
    unsigned bits = element_bits(element.type);
    struct core_node *bytes = element_bytes(t, element.type);
    value->is_used = group_root(element.memref->group)->is_stored = true;
    t->uncharged_ops++;
    if (!bits) {
        touch(t, element, TOUCH_WRITE, bytes);
        return;
    }
    append(t, at_element(DO_TOUCH, TOUCH_WRITE, element, bytes));
    append(t, at_element(DO_STORE, (bits + 7) / 8, element, value))->bits = (uint8_t)bits;
}

static void copy_from_dimension(struct translator *t, struct element from, struct element to,
                                unsigned dimension)
{
    if (dimension == from.type->rank) {
        store(t, to, load(t, from));
        return;
    }
    struct block *exit;
    struct core_node *index =
        open_loop(t, memref_size(t, from.memref, from.type, dimension), &exit);
    step(t, &from, dimension, index);
    step(t, &to, dimension, index);
    copy_from_dimension(t, from, to, dimension + 1);
    close_loop(t, index, exit);
}

static void use_variable(struct translator *t, const struct ir_op *op, unsigned variable)
{
    if (op->kind == IR_STORE) {
        spend(t->graph, 8 * (size_t)t->variable_count);
        t->variables =
            arena_copy(t->arena, t->variables, t->variable_count * sizeof(struct core_node *));
        t->variables[variable] = operand(t, op, 0);
    } else {
        yields(t, op, t->variables[variable]);
    }
}

void translate_access(struct translator *t, const struct ir_op *op)
{
    unsigned variable =
        GPOINTER_TO_UINT(g_hash_table_lookup(t->variable_of, ir_operand(op, op->kind == IR_STORE)));
    if (variable && variable <= t->variable_count) {
        use_variable(t, op, variable - 1);
    } else if (op->kind == IR_STORE) {
        store(t, indexed(t, op, 1), operand(t, op, 0));
    } else if (op->kind == IR_LOAD) {
        yields(t, op, load(t, indexed(t, op, 0)));
    } else {
        struct element from = first_element(t, op->operands[0]),
                       to = first_element(t, op->operands[1]);
        if (from.type->rank == to.type->rank && from.type->rank <= COPY_RANK_LIMIT)
            copy_from_dimension(t, from, to, 0);
        else
            translate_opaque(t, op);
    }
}

void touch_memref(struct translator *t, struct ir_value *memref, unsigned mode)
{
    struct element first = first_element(t, memref);
    const struct ir_type *type = first.type;
    if (!first.memref->group)
        return;
    if (type->kind != TYPE_MEMREF || (!type->rank && type->elements != 1)) {
        touch(t, first, mode, t->graph->unknown);
        return;
    }
    struct core_node *one = constant(t, 1), *extent = one;
    if (!type->strides && type->elements != IR_DYNAMIC)
        extent = constant(t, type->elements);
    for (unsigned i = extent == one ? type->rank : 0; i--;) {
        struct core_node *size = memref_size(t, first.memref, type, i);
        struct core_node *stride = memref_stride(t, first.memref, type, i);
        if (type->strides && !is_number(size, 1) &&
            !(is_constant(stride) && is_number(extent, stride->number)))
            mode |= TOUCH_GAPS;
        extent = node_index(t->graph, t->block, extent, wide(t, DO_SUBTRACT, size, one), stride);
    }
    touch(t, first, mode, wide(t, DO_MULTIPLY, extent, element_bytes(t, type)));
}

const struct ir_type *vector_access(const struct ir_op *op, bool *writes)
{
    const char *name = ir_op_name(op);
    bool reads = !strcmp(name, "vector.load") || !strcmp(name, "vector.transfer_read");
    *writes = !strcmp(name, "vector.store") || !strcmp(name, "vector.transfer_write");
    if ((!(reads && op->result_count) && !*writes) || op->operand_count <= *writes)
        return NULL;
    const struct ir_type *type = ir_operand(op, *writes)->type;
    if (type->kind != TYPE_MEMREF || op->operand_count < *writes + 1 + type->rank)
        return NULL;
    return *writes ? ir_operand(op, 0)->type : op->results->type;
}

bool translate_vector_access(struct translator *t, const struct ir_op *op)
{
    bool is_write;
    const struct ir_type *vector = vector_access(op, &is_write);
    if (!vector)
        return false;
    unsigned mode = is_write ? TOUCH_WRITE : TOUCH_READ;
    struct element element = indexed(t, op, is_write);
    /* A transfer may be masked, permuted or cut short; only a row of elements is taken as exact. */
    bool is_row = vector->kind == TYPE_VECTOR && vector->rank && vector->elements > 0 &&
                  vector->shape[vector->rank - 1] == vector->elements;
    bool is_transfer = IR_NAMED(op, "vector.transfer");
    if (is_row && (!is_transfer || element.type->rank == 1))
        touch(t, element, mode | (is_transfer ? TOUCH_PERHAPS : 0),
              wide(t, DO_MULTIPLY, constant(t, vector->elements), element_bytes(t, element.type)));
    else
        touch_memref(t, op->operands[is_write], mode | TOUCH_PERHAPS);
    return true;
}
