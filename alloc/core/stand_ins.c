/* Calls of kernels that have a stand-in. Only the full code makes them. */
#include "alloc/core/translate.h"
#include "model/stand_in.h"

static void describe_layout(struct arena *arena, const struct ir_type *type,
                            struct kernel_parameter *parameter)
{
    int64_t *strides = ARENA_ARRAY(arena, int64_t, type->rank);
    int64_t dense = 1, extent = 1;
    if (type->elements <= 0 || type->elements > INT32_MAX)
        return;
    for (unsigned i = type->rank; i--; dense *= type->shape[i]) {
        strides[i] = type->strides ? type->strides[i] : dense;
        if (strides[i] < 0 || strides[i] > INT32_MAX)
            return;
        extent += (type->shape[i] - 1) * strides[i];
    }
    parameter->rank = type->rank;
    parameter->shape = arena_copy(arena, type->shape, type->rank * sizeof *type->shape);
    parameter->strides = strides;
    parameter->bytes = (uint64_t)MIN(extent, INT32_MAX) * parameter->element.bytes;
}

/* False for a type that is neither a number nor a memref. */
static bool describe(struct arena *arena, const struct ir_type *type,
                     struct kernel_parameter *parameter)
{
    if (type->kind == TYPE_MEMREF) {
        parameter->element = ir_element_type(type->element);
        if (type->element->bits % 8 == 0 && type->element->kind != TYPE_VECTOR &&
            type->element->bits)
            describe_layout(arena, type, parameter);
        return true;
    }
    parameter->bits = (uint8_t)scalar_bits(type);
    parameter->element = ir_element_type(type);
    if (parameter->element.kind == ELEMENT_OPAQUE || (parameter->bits & (parameter->bits - 1)))
        parameter->element = (struct element_type){ELEMENT_INTEGER, parameter->bits <= 8 ? 1 : 8};
    return parameter->bits;
}

static struct kernel_call *describe_call(struct arena *arena, const struct ir_op *op)
{
    struct kernel_call *call = ARENA_NEW(arena, struct kernel_call);
    struct kernel_parameter *parameters =
        ARENA_ARRAY(arena, struct kernel_parameter, op->operand_count);
    *call = (struct kernel_call){ir_get_string(op, KEY_callee), op->origin, parameters,
                                 .count = op->operand_count};
    bool can_pass = call->count <= MAX_KERNEL_ARGUMENTS && op->result_count <= 1;
    for (unsigned i = 0; i < call->count; i++)
        can_pass &= describe(arena, ir_operand(op, i)->type, &parameters[i]);
    if (op->result_count)
        can_pass &= describe(arena, op->results->type, &call->result) && call->result.bits;
    return can_pass ? call : NULL;
}

void call_stand_in(struct translator *t, const struct ir_op *op)
{
    const struct stand_in_source *source = t->ir->options->stand_ins;
    struct kernel_call *call = describe_call(t->ir->arena, op);
    if (!call)
        refuse_input(t->ir->findings, op->origin,
                     "@%s cannot have a stand-in: one takes up to %d memrefs and numbers, and "
                     "returns a number or nothing",
                     ir_get_string(op, KEY_callee), MAX_KERNEL_ARGUMENTS);
    if (!call || !source->bind(source, call, t->ir->findings)) {
        t->is_refused = true;
        return;
    }
    for (unsigned i = 0; i < call->count; i++) {
        struct core_node *value =
            call->parameters[i].bits ? operand(t, op, i) : binding_of(t, op->operands[i])->value;
        append(t, (struct core_node){DO_PASS, .mode = (uint8_t)i, .in = {value}});
    }
    append(t, (struct core_node){DO_CALL, .call = call});
}
