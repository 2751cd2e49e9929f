/* Constants, and the integer and float ops on scalars. */
#include "alloc/core/translate.h"

#include <string.h>

static enum number_format format_of(const struct ir_type *type, enum number_format integer)
{
    return is_float(type) ? float_format(type->bits, type->kind == TYPE_BFLOAT) : integer;
}

bool yields(struct translator *t, const struct ir_op *op, struct core_node *value)
{
    bind_value(t, op->results, (struct value_binding){.value = value});
    return true;
}

static bool computes(struct translator *t, const struct ir_op *op, struct core_node node)
{
    struct core_node *value = calculate(t, node);
    t->uncharged_ops += !is_constant(value);
    return yields(t, op, value);
}

static bool translate_constant(struct translator *t, const struct ir_op *op, unsigned bits)
{
    const struct ir_attr *attr = ir_get(op, KEY_value);
    const struct ir_type *type = op->results->type;
    if (attr->kind != ATTR_INT && !(attr->kind == ATTR_FLOAT && is_float(type)))
        return false;
    uint64_t number = attr->kind == ATTR_INT ? (uint64_t)attr->integer
                                             : float_bits(format_of(type, AS_SIGNED), attr->real);
    return yields(t, op, constant(t, sign_extend(number, bits)));
}

static struct core_node *without_sign(struct translator *t, struct core_node *value, unsigned bits)
{
    return bits == 64 ? value : wide(t, DO_AND, value, constant(t, (int64_t)zero_extend(-1, bits)));
}

static bool translate_cast(struct translator *t, const struct ir_op *op, unsigned from, unsigned to)
{
    struct core_node *value = operand(t, op, 0);
    if (to < from)
        value = calculate(
            t, (struct core_node){DO_SUBTRACT, (uint8_t)to, .in = {value, constant(t, 0)}});
    else if (to > from && (op->kind == IR_EXTUI || op->kind == IR_INDEX_CASTUI))
        value = without_sign(t, value, from);
    return yields(t, op, value);
}

static bool translate_select(struct translator *t, const struct ir_op *op)
{
    const struct ir_type *type = op->results->type;
    if (type->kind != TYPE_MEMREF)
        return computes(
            t, op,
            (struct core_node){DO_SELECT, 64,
                               .in = {operand(t, op, 0), operand(t, op, 1), operand(t, op, 2)}});
    bind_value(t, op->results,
               choose_memref(t, type, operand(t, op, 0), *binding_of(t, op->operands[1]),
                             *binding_of(t, op->operands[2])));
    return true;
}

bool translate_arithmetic(struct translator *t, const struct ir_op *op)
{
    if (op->kind < IR_CONSTANT || op->kind > IR_BITCAST || op->result_count != 1)
        return false;
    unsigned bits = scalar_bits(op->results->type);
    if (op->kind == IR_SELECT)
        return translate_select(t, op);
    if (op->kind == IR_CONSTANT)
        return bits && translate_constant(t, op, bits);
    unsigned from = scalar_bits(ir_operand(op, 0)->type);
    if (!bits || !from)
        return false;
    if (op->kind >= IR_EXTSI)
        return translate_cast(t, op, from, bits);
    struct calculation calculation = ir_calculation(op);
    return computes(t, op,
                    (struct core_node){calculation.op, (uint8_t)bits, calculation.mode,
                                       .in = {operand(t, op, 0), operand(t, op, 1)}});
}

/* -1 if the predicate is not known. */
static int float_order(const struct ir_attr *predicate)
{
    enum { LT = ORDER_LESS, EQ = ORDER_EQUAL, GT = ORDER_GREATER, NO = ORDER_NONE };
    static const struct {
        const char *name;
        int order;
    } known[] = {{"false", 0},          {"oeq", EQ},
                 {"ogt", GT},           {"oge", GT | EQ},
                 {"olt", LT},           {"ole", LT | EQ},
                 {"one", LT | GT},      {"ord", LT | EQ | GT},
                 {"ueq", NO | EQ},      {"ugt", NO | GT},
                 {"uge", NO | GT | EQ}, {"ult", NO | LT},
                 {"ule", NO | LT | EQ}, {"une", NO | LT | GT},
                 {"uno", NO},           {"true", NO | LT | EQ | GT}};
    for (int i = 0; i < (int)G_N_ELEMENTS(known); i++)
        if (ir_attr_int(predicate, -1) == i || !g_strcmp0(ir_attr_string(predicate), known[i].name))
            return known[i].order;
    return -1;
}

struct float_op {
    const char *name;
    enum core_op op;
    enum number_format integers;
};

static const struct float_op *find_float_op(const char *name)
{
    static const struct float_op ops[] = {{"arith.addf", DO_FLOAT_ADD, 0},
                                          {"arith.subf", DO_FLOAT_SUBTRACT, 0},
                                          {"arith.mulf", DO_FLOAT_MULTIPLY, 0},
                                          {"arith.divf", DO_FLOAT_DIVIDE, 0},
                                          {"arith.minimumf", DO_FLOAT_MIN, 0},
                                          {"arith.maximumf", DO_FLOAT_MAX, 0},
                                          {"arith.minnumf", DO_FLOAT_MIN, 0},
                                          {"arith.maxnumf", DO_FLOAT_MAX, 0},
                                          {"arith.cmpf", DO_FLOAT_COMPARE, 0},
                                          {"arith.negf", DO_XOR, 0},
                                          {"math.absf", DO_AND, 0},
                                          {"arith.extf", DO_CONVERT, 0},
                                          {"arith.truncf", DO_CONVERT, 0},
                                          {"arith.sitofp", DO_CONVERT, AS_SIGNED},
                                          {"arith.fptosi", DO_CONVERT, AS_SIGNED},
                                          {"arith.uitofp", DO_CONVERT, AS_UNSIGNED},
                                          {"arith.fptoui", DO_CONVERT, AS_UNSIGNED}};
    for (size_t i = 0; i < G_N_ELEMENTS(ops); i++)
        if (!strcmp(name, ops[i].name))
            return &ops[i];
    return NULL;
}

bool translate_float(struct translator *t, const struct ir_op *op)
{
    const struct float_op *known = find_float_op(ir_op_name(op));
    if (!known || op->result_count != 1 ||
        op->operand_count != 1 + (known->op >= DO_FLOAT_ADD && known->op <= DO_FLOAT_COMPARE))
        return false;
    const struct ir_type *from = ir_operand(op, 0)->type, *to = op->results->type;
    unsigned bits = scalar_bits(from);
    enum number_format format = format_of(from, known->integers);
    int detail = known->op == DO_FLOAT_COMPARE ? float_order(ir_get(op, KEY_predicate))
                 : known->op == DO_CONVERT     ? (int)format_of(to, known->integers)
                                               : 0;
    if (!bits || !scalar_bits(to) || detail < 0 || (known->op != DO_CONVERT && !is_float(from)))
        return false;
    struct core_node node = {(uint8_t)known->op,
                             known->op == DO_FLOAT_COMPARE ? 1 : (uint8_t)scalar_bits(to),
                             float_mode(format, (unsigned)detail), .in = {operand(t, op, 0)}};
    int64_t sign = sign_extend(UINT64_C(1) << (bits - 1), bits);
    if (op->operand_count == 2)
        node.in[1] = operand(t, op, 1);
    else if (known->op != DO_CONVERT)
        node.in[1] = constant(t, known->op == DO_XOR ? sign : ~sign);
    else if (format == AS_UNSIGNED)
        node.in[0] = without_sign(t, node.in[0], bits);
    return computes(t, op, node);
}
