/* The affine dialect, read straight into arith, scf and memref ops. */
#include "alloc/mlir/text/parser.h"

/* The names of a map's dimensions and symbols, which stand for the operands from `first` on. */
struct affine_scope {
    const struct origin *origin;
    struct slice names[MAX_RANK];
    size_t count, first;
};

static struct ir_value *constant(struct mlir_parser *p, const struct origin *origin, int64_t number)
{
    return ir_append(p->block, ir_constant(p->ir, origin, &ir_index, number))->results;
}

static struct ir_value *compute(struct mlir_parser *p, const struct origin *origin,
                                enum ir_kind kind, struct ir_value *a, struct ir_value *b)
{
    return ir_append(p->block, IR_MAKE(p->ir, kind, origin, 1, a, b))->results;
}

static struct ir_value *parse_sum(struct mlir_parser *p, const struct affine_scope *scope);

static struct ir_value *parse_named(struct mlir_parser *p, const struct affine_scope *scope)
{
    struct slice word = peek_word(p);
    for (size_t i = 0; i < scope->count; i++)
        if (scope->names[i].length == word.length &&
            accept_text(p, scope->names[i].text, word.length))
            return p->operands.items[scope->first + i];
    fail_expecting(p, "a number, a value or a dimension of the map");
}

static struct ir_value *parse_factor(struct mlir_parser *p, const struct affine_scope *scope)
{
    if (at_number(p))
        return constant(p, scope->origin, scan_integer(p));
    if (peek(p) == '%')
        return parse_value(p);
    struct ir_value *value;
    enter_nesting(p);
    ACCEPT(p, "symbol");
    if (accept(p, '-')) {
        value = parse_factor(p, scope);
        value = compute(p, scope->origin, IR_SUBI, constant(p, scope->origin, 0), value);
    } else if (accept(p, '(')) {
        value = parse_sum(p, scope);
        expect(p, ')');
    } else {
        value = parse_named(p, scope);
    }
    p->depth--;
    return value;
}

static struct ir_value *parse_product(struct mlir_parser *p, const struct affine_scope *scope)
{
    const struct origin *origin = scope->origin;
    struct ir_value *value = parse_factor(p, scope);
    for (;;) {
        if (accept(p, '*')) {
            value = compute(p, origin, IR_MULI, value, parse_factor(p, scope));
        } else if (ACCEPT(p, "floordiv")) {
            value = compute(p, origin, IR_FLOORDIVSI, value, parse_factor(p, scope));
        } else if (ACCEPT(p, "ceildiv")) {
            value = compute(p, origin, IR_CEILDIVSI, value, parse_factor(p, scope));
        } else if (ACCEPT(p, "mod")) {
            struct ir_value *divisor = parse_factor(p, scope);
            struct ir_value *quotient = compute(p, origin, IR_FLOORDIVSI, value, divisor);
            value =
                compute(p, origin, IR_SUBI, value, compute(p, origin, IR_MULI, quotient, divisor));
        } else {
            return value;
        }
    }
}

static struct ir_value *parse_sum(struct mlir_parser *p, const struct affine_scope *scope)
{
    struct ir_value *value = parse_product(p, scope);
    while (peek(p) == '+' || peek(p) == '-') {
        enum ir_kind kind = peek(p) == '+' ? IR_ADDI : IR_SUBI;
        advance(p, 1);
        value = compute(p, scope->origin, kind, value, parse_product(p, scope));
    }
    return value;
}

static void parse_names(struct mlir_parser *p, struct affine_scope *scope, char closer)
{
    while (!accept(p, closer)) {
        if (scope->count == MAX_RANK)
            FAIL(p, "a map has at most %d dimensions and symbols", MAX_RANK);
        scope->names[scope->count++] = scan_word(p);
        accept(p, ',');
    }
}

/* A map and its operands. Where it has several results, `combine` makes them one. */
static struct ir_value *parse_application(struct mlir_parser *p, struct draft *draft,
                                          enum ir_kind combine)
{
    struct affine_scope scope = {draft->origin, .first = p->operands.count};
    const struct alias *alias = peek(p) == '#' ? find_alias(p) : NULL;
    struct cursor map = alias ? alias->definition : p->cursor;
    if (!alias) {
        expect_text(p, "affine_map");
        skip_token(p);
    }
    PARSE_FORMAT(p, draft, "(W){[W]}", 0);
    struct cursor resume = p->cursor;
    p->cursor = map;
    PARSE_FORMAT(p, draft, "affine_map<(", 0);
    parse_names(p, &scope, ')');
    if (accept(p, '['))
        parse_names(p, &scope, ']');
    if (scope.count != p->operands.count - scope.first)
        fail_at(p, draft->origin, "this map takes %zu operands", scope.count);
    PARSE_FORMAT(p, draft, "->(", 0);
    struct ir_value *value = parse_sum(p, &scope);
    while (accept(p, ','))
        value = compute(p, draft->origin, combine, value, parse_sum(p, &scope));
    expect(p, ')');
    p->cursor = resume;
    p->operands.count = scope.first;
    return value;
}

void parse_affine_apply(struct mlir_parser *p, struct draft *draft)
{
    PUSH(p, operands,
         parse_application(p, draft, draft->spec->kind == RAW_AFFINE_MAX ? IR_MAXSI : IR_MINSI));
}

static void parse_bound(struct mlir_parser *p, struct draft *draft, enum ir_kind combine)
{
    struct affine_scope scope = {.origin = draft->origin};
    PARSE_FORMAT(p, draft, "{min}{max}", 0);
    PUSH(p, operands,
         at_number(p) || peek(p) == '%' ? parse_factor(p, &scope)
                                        : parse_application(p, draft, combine));
}

void parse_affine_for(struct mlir_parser *p, struct draft *draft)
{
    parse_loop_variable(p, draft);
    parse_bound(p, draft, IR_MAXSI);
    expect_text(p, "to");
    parse_bound(p, draft, IR_MINSI);
    PUSH(p, operands, constant(p, draft->origin, ACCEPT(p, "step") ? scan_integer(p) : 1));
    parse_loop_body(p, draft);
}

void parse_affine_access(struct mlir_parser *p, struct draft *draft)
{
    struct affine_scope scope = {.origin = draft->origin};
    PARSE_FORMAT(p, draft, draft->spec->kind == IR_STORE ? "V,M[" : "M[", 0);
    while (!accept(p, ']')) {
        PUSH(p, operands, parse_sum(p, &scope));
        if (peek(p) != ']')
            expect(p, ',');
    }
}
