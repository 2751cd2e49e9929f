/* Integer arithmetic as the arith dialect defines it. */
#include "alloc/mlir/ir.h"

enum { FOLD_STEPS = 256 };

static uint64_t as_unsigned(const struct ir_type *type, int64_t number)
{
    return type->bits && type->bits < 64 ? (uint64_t)number & ((UINT64_C(1) << type->bits) - 1)
                                         : (uint64_t)number;
}

static int64_t as_signed(const struct ir_type *type, int64_t number)
{
    uint64_t sign = type->bits && type->bits < 64 ? UINT64_C(1) << (type->bits - 1) : 0;
    return (int64_t)((as_unsigned(type, number) ^ sign) - sign);
}

int64_t ir_wrap(const struct ir_type *type, int64_t number)
{
    return type->bits == 1 ? number & 1 : as_signed(type, number);
}

static bool compare(enum predicate predicate, int64_t a, int64_t b, uint64_t ua, uint64_t ub)
{
    const bool holds[] = {a == b,  a != b, a<b, a <= b, a> b, a >= b, ua<ub, ua <= ub, ua> ub,
                          ua >= ub};
    return holds[predicate];
}

static uint64_t divide(enum ir_kind kind, int64_t a, int64_t b, uint64_t ua, uint64_t ub)
{
    uint64_t quotient = b == -1 ? 0 - (uint64_t)a : (uint64_t)(a / b);
    int64_t remainder = b == -1 ? 0 : a % b;
    switch (kind) {
    case IR_DIVSI:
        return quotient;
    case IR_DIVUI:
        return ua / ub;
    case IR_REMSI:
        return (uint64_t)remainder;
    case IR_REMUI:
        return ua % ub;
    case IR_CEILDIVSI:
        return quotient + (remainder && (a < 0) == (b < 0));
    case IR_CEILDIVUI:
        return ua / ub + (ua % ub != 0);
    default:
        return quotient - (remainder && (a < 0) != (b < 0));
    }
}

static uint64_t binary(const struct ir_op *op, int64_t a, int64_t b, uint64_t ua, uint64_t ub)
{
    switch (op->kind) {
    case IR_ADDI:
        return ua + ub;
    case IR_SUBI:
        return ua - ub;
    case IR_MULI:
        return ua * ub;
    case IR_ANDI:
        return ua & ub;
    case IR_ORI:
        return ua | ub;
    case IR_XORI:
        return ua ^ ub;
    case IR_SHLI:
        return ub < 64 ? ua << ub : 0;
    case IR_SHRSI:
        return (uint64_t)(a >> MIN(ub, 63));
    case IR_SHRUI:
        return ub < 64 ? ua >> ub : 0;
    case IR_MINSI:
        return (uint64_t)MIN(a, b);
    case IR_MAXSI:
        return (uint64_t)MAX(a, b);
    case IR_MINUI:
        return MIN(ua, ub);
    case IR_MAXUI:
        return MAX(ua, ub);
    case IR_CMPI:
        return compare((enum predicate)ir_get_int(op, KEY_predicate, 0), a, b, ua, ub);
    default:
        return divide(op->kind, a, b, ua, ub);
    }
}

static bool is_integer_op(const struct ir_op *op)
{
    return op->kind >= IR_ADDI && op->kind <= IR_BITCAST &&
           (op->results->type->kind == TYPE_INTEGER || op->results->type->kind == TYPE_INDEX);
}

bool ir_evaluate(const struct ir_op *op, const int64_t *operands, int64_t *result)
{
    if (!is_integer_op(op))
        return false;
    const struct ir_type *type = ir_operand(op, 0)->type;
    int64_t number = as_signed(type, operands[0]);
    if (op->kind == IR_SELECT) {
        number = number ? operands[1] : operands[2];
    } else if (op->kind == IR_EXTUI || op->kind == IR_INDEX_CASTUI) {
        number = (int64_t)as_unsigned(type, number);
    } else if (op->kind <= IR_CMPI) {
        int64_t right = as_signed(type, operands[1]);
        if (right == 0 && op->kind >= IR_DIVSI && op->kind <= IR_FLOORDIVSI)
            return false;
        number =
            (int64_t)binary(op, number, right, as_unsigned(type, number), as_unsigned(type, right));
    }
    *result = ir_wrap(op->results->type, number);
    return true;
}

static bool fold_within(struct ir_value *value, int64_t *number, int *steps)
{
    const struct ir_op *op = ir_resolve(value)->op;
    if (!op || --*steps < 0)
        return false;
    if (op->kind == IR_CONSTANT) {
        const struct ir_attr *attr = ir_get(op, KEY_value);
        return attr->kind == ATTR_INT && ir_attr_fold(attr, number);
    }
    int64_t operands[3] = {0};
    if (!is_integer_op(op))
        return false;
    for (unsigned i = 0; i < op->operand_count; i++)
        if (!fold_within(op->operands[i], &operands[i], steps))
            return false;
    return ir_evaluate(op, operands, number);
}

bool ir_fold(struct ir_value *value, int64_t *number)
{
    int steps = FOLD_STEPS;
    return fold_within(value, number, &steps);
}
