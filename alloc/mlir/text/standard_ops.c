/* The ops of MLIR's own dialects whose text no format describes. */
#include "alloc/mlir/text/parser.h"

void parse_constant(struct mlir_parser *p, struct draft *draft)
{
    if (peek(p) == '{')
        skip_token(p);
    if (peek(p) == '%')
        fail_expecting(p, "a constant");
    p->literal_type = NULL;
    struct ir_attr value = parse_attr(p);
    const struct ir_type *untyped = *draft->spec->name == 'i' ? &ir_index : &ir_i64;
    PUSH(p, types,
         p->literal_type          ? p->literal_type
         : value.kind == ATTR_INT ? untyped
                                  : &ir_other);
    push_attr(p, KEY_value, value);
}

static void accept_result_types(struct mlir_parser *p, const struct draft *draft)
{
    if (ACCEPT(p, "->"))
        parse_types(p, draft);
}

void parse_function(struct mlir_parser *p, struct draft *draft)
{
    if (is_letter(peek(p)))
        scan_word(p); /* its visibility */
    PARSE_FORMAT(p, draft, "S", KEY_sym_name);
    struct cursor start = p->cursor;
    bool names_arguments = accept(p, '(') && peek(p) == '%';
    p->cursor = start;
    if (names_arguments)
        parse_arguments(p);
    else
        PARSE_FORMAT(p, draft, peek(p) == '(' ? "X" : "(", 0);
    accept_result_types(p, draft);
    if (ACCEPT(p, "attributes"))
        skip_token(p);
    if (peek(p) == '{')
        parse_region(p, draft);
}

void parse_yield(struct mlir_parser *p, struct draft *draft G_GNUC_UNUSED)
{
    if (peek(p) == '{')
        skip_token(p);
    if (!at_op_end(p))
        parse_values(p);
}

void parse_condition(struct mlir_parser *p, struct draft *draft)
{
    PARSE_FORMAT(p, draft, "(V)", 0);
    parse_yield(p, draft);
}

/* (%a = %x, %b = %y) */
static void parse_assignments(struct mlir_parser *p, struct draft *draft)
{
    expect(p, '(');
    while (!accept(p, ')')) {
        PUSH(p, arguments, ((struct argument){scan_value_name(p), &ir_index}));
        PARSE_FORMAT(p, draft, "=V{,}", 0);
    }
}

/* Gives the draft's types to its last arguments. */
static void type_arguments(struct mlir_parser *p, const struct draft *draft, size_t count)
{
    if (p->types.count - draft->types != count)
        fail_at(p, draft->origin, "this loop carries %zu values, but lists %zu types", count,
                p->types.count - draft->types);
    for (size_t i = 0; i < count; i++)
        p->arguments.items[p->arguments.count - count + i].type = p->types.items[draft->types + i];
}

void parse_loop_body(struct mlir_parser *p, struct draft *draft)
{
    if (ACCEPT(p, "iter_args"))
        parse_assignments(p, draft);
    accept_result_types(p, draft);
    type_arguments(p, draft, p->arguments.count - draft->arguments - 1);
    if (accept(p, ':'))
        p->arguments.items[draft->arguments].type = parse_type(p);
    parse_region(p, draft);
}

void parse_loop_variable(struct mlir_parser *p, struct draft *draft)
{
    PUSH(p, arguments, ((struct argument){scan_value_name(p), &ir_index}));
    PARSE_FORMAT(p, draft, "=", 0);
}

void parse_for(struct mlir_parser *p, struct draft *draft)
{
    if (ACCEPT(p, "unsigned"))
        push_attr(p, KEY_unsignedCmp, IR_INT(1));
    parse_loop_variable(p, draft);
    PARSE_FORMAT(p, draft, "V to V step V", 0);
    parse_loop_body(p, draft);
}

void parse_if(struct mlir_parser *p, struct draft *draft)
{
    PUSH(p, operands, parse_value(p));
    accept_result_types(p, draft);
    parse_region(p, draft);
    if (ACCEPT(p, "else"))
        parse_region(p, draft);
}

void parse_while(struct mlir_parser *p, struct draft *draft)
{
    if (peek(p) == '(')
        parse_assignments(p, draft);
    PARSE_FORMAT(p, draft, ":(", 0);
    if (peek(p) != ')')
        parse_types(p, draft);
    type_arguments(p, draft, p->arguments.count - draft->arguments);
    PARSE_FORMAT(p, draft, ")->", 0);
    parse_types(p, draft);
    PARSE_FORMAT(p, draft, "G do G", 0);
}

void parse_execute_region(struct mlir_parser *p, struct draft *draft)
{
    accept_result_types(p, draft);
    PARSE_FORMAT(p, draft, "{no_inline}G", 0);
}

void parse_index_switch(struct mlir_parser *p, struct draft *draft)
{
    PARSE_FORMAT(p, draft, "VT", 0);
    accept_result_types(p, draft);
    size_t first = p->attrs.count;
    PUSH(p, regions, (struct ir_region){0}); /* the default comes first, and is written last */
    while (ACCEPT(p, "case")) {
        push_attr(p, KEY_NONE, IR_INT(scan_integer(p)));
        parse_region(p, draft);
    }
    push_attr(p, KEY_cases, pop_items(p, first, ATTR_LIST));
    PARSE_FORMAT(p, draft, "default G", 0);
    p->regions.items[draft->regions] = p->regions.items[--p->regions.count];
}

void parse_switch(struct mlir_parser *p, struct draft *draft)
{
    PARSE_FORMAT(p, draft, "VU,[default:B", 0);
    size_t first = p->attrs.count;
    while (accept(p, ',')) {
        push_attr(p, KEY_NONE, IR_INT(scan_integer(p)));
        PARSE_FORMAT(p, draft, ":B", 0);
    }
    push_attr(p, KEY_cases, pop_items(p, first, ATTR_LIST));
    expect(p, ']');
}

/* What stands between the memref and the types says nothing that the result's type does not. */
void parse_memref_cast(struct mlir_parser *p, struct draft *draft G_GNUC_UNUSED)
{
    PUSH(p, operands, parse_value(p));
    while (peek(p) != ':' && !at_op_end(p))
        skip_token(p);
}
