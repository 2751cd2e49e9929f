/* A loop that compares without sign, as one that compares with it. */
#include "alloc/mlir/text/rewrites.h"

static struct ir_value *widened(struct op_builder at, struct ir_value *value)
{
    return value->type->bits < 64 ? build_value(at, IR_EXTUI, &ir_i64, value, NULL) : value;
}

/* No run is long enough to tell a count of 2^63 from a larger one. */
static struct ir_value *clamped(struct op_builder at, struct ir_value *value)
{
    return build_value(at, IR_MINUI, value->type, value,
                       build_constant(at, value->type, INT64_MAX));
}

/* The new loop counts from 0 in 64 bits, and its body first works out the old variable. */
void count_with_sign(struct mlir_parser *p, struct ir_op *loop)
{
    struct op_builder at = {p->ir, loop};
    struct ir_value *lower = widened(at, ir_operand(loop, 0));
    const struct ir_type *wide = lower->type;
    struct ir_value *upper =
        build_value(at, IR_MAXUI, wide, widened(at, ir_operand(loop, 1)), lower);
    loop->operands[0] = build_constant(at, wide, 0);
    loop->operands[1] = clamped(at, build_value(at, IR_SUBI, wide, upper, lower));
    loop->operands[2] = clamped(at, widened(at, ir_operand(loop, 2)));
    ir_unset(loop, KEY_unsignedCmp);

    struct ir_block *body = ir_body(loop);
    struct ir_value *old = body->args;
    body->args = arena_copy(p->ir->arena, old, body->arg_count * sizeof *old);
    body->args->type = wide;
    for (unsigned i = 1; i < body->arg_count; i++)
        ir_replace(&old[i], &body->args[i]);
    at.next = body->first;
    struct ir_value *variable = build_value(at, IR_ADDI, wide, body->args, lower);
    ir_replace(old, old->type->bits < 64 ? build_value(at, IR_TRUNCI, old->type, variable, NULL)
                                         : variable);
}
