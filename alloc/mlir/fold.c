/* Integer arithmetic as the arith dialect defines it. */
#include "alloc/mlir/ir.h"

#include "model/core_compute.h"

enum { FOLD_STEPS = 256 };

static unsigned width_of(const struct ir_type *type)
{
    return type->bits && type->bits < 64 ? type->bits : 64;
}

int64_t ir_wrap(const struct ir_type *type, int64_t number)
{
    return type->bits == 1 ? number & 1 : sign_extend((uint64_t)number, width_of(type));
}

struct calculation ir_calculation(const struct ir_op *op)
{
    enum { LT = ORDER_LESS, EQ = ORDER_EQUAL, GT = ORDER_GREATER, U = ORDER_UNSIGNED };
    static const uint8_t orders[] = {
        [CMP_EQ] = EQ,      [CMP_NE] = LT | GT,      [CMP_SLT] = LT,     [CMP_SLE] = LT | EQ,
        [CMP_SGT] = GT,     [CMP_SGE] = GT | EQ,     [CMP_ULT] = U | LT, [CMP_ULE] = U | LT | EQ,
        [CMP_UGT] = U | GT, [CMP_UGE] = U | GT | EQ,
    };
    _Static_assert(IR_CMPI - IR_ADDI == DO_COMPARE - DO_ADD, "the integer ops are in one order");
    return (struct calculation){(uint8_t)(op->kind - IR_ADDI + DO_ADD),
                                op->kind == IR_CMPI ? orders[ir_get_int(op, KEY_predicate, 0)] : 0};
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
    unsigned bits = width_of(ir_operand(op, 0)->type);
    int64_t number = sign_extend((uint64_t)operands[0], bits);
    if (op->kind == IR_SELECT) {
        number = number ? operands[1] : operands[2];
    } else if (op->kind == IR_EXTUI || op->kind == IR_INDEX_CASTUI) {
        number = (int64_t)zero_extend(number, bits);
    } else if (op->kind <= IR_CMPI) {
        struct calculation calculation = ir_calculation(op);
        if (!core_compute(calculation.op, bits, calculation.mode, number,
                          sign_extend((uint64_t)operands[1], bits), 0, &number))
            return false;
    }
    *result = ir_wrap(op->results->type, number);
    return true;
}

static bool fold_within(struct ir_value *value, const struct ir_known *known, int64_t *number,
                        int *steps)
{
    for (const struct ir_known *given = known; given; given = given->outer)
        if (given->value == ir_resolve(value)) {
            *number = given->number;
            return true;
        }
    const struct ir_op *op = ir_resolve(value)->op;
    if (!op || --*steps < 0)
        return false;
    if (op->kind == IR_CONSTANT) {
        const struct ir_attr *attr = ir_get(op, KEY_value);
        return attr->kind == ATTR_INT && ir_attr_fold(attr, number);
    }
    int64_t operands[3] = {0};
    return is_integer_op(op) &&
           ALL_BELOW(i, op->operand_count,
                     fold_within(op->operands[i], known, &operands[i], steps)) &&
           ir_evaluate(op, operands, number);
}

bool ir_fold_with(struct ir_value *value, const struct ir_known *known, int64_t *number)
{
    int steps = FOLD_STEPS;
    return fold_within(value, known, number, &steps);
}

int64_t ir_loop_trips(const int64_t bounds[3])
{
    int64_t trips = 0;
    core_compute(DO_TRIPS, 64, ORDER_LESS, bounds[0], bounds[1], bounds[2], &trips);
    return trips;
}
