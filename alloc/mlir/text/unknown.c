/* An op in a custom form that is not known. Its values, regions and successors are kept. */
#include "alloc/mlir/text/parser.h"

/* A bound on looking ahead, which would otherwise be quadratic in a long list of operands. */
enum { MOST_NAMES = 64 };

static bool at_result_names(struct mlir_parser *p)
{
    for (unsigned names = 0; names < MOST_NAMES && peek(p) == '%'; names++) {
        scan_name(p);
        if (accept(p, ':') && at_number(p))
            scan_integer(p);
        if (!accept(p, ','))
            return peek(p) == '=';
    }
    return false;
}

static bool at_op_name(struct mlir_parser *p)
{
    struct slice word = peek_word(p);
    if (peek(p) != '"')
        return memchr(word.text, '.', word.length) || slice_is(word, "return") ||
               slice_is(word, "call") || slice_is(word, "module");
    skip_token(p);
    return peek(p) == '(';
}

static bool at_op(struct mlir_parser *p)
{
    struct cursor start = p->cursor;
    bool found = peek(p) == '%' ? at_result_names(p) : at_op_name(p);
    p->cursor = start;
    return found;
}

/* Tells a region from a dictionary, whose keys may have dots as op names do. */
bool at_region(struct mlir_parser *p)
{
    struct cursor start = p->cursor;
    if (!accept(p, '{'))
        return false;
    bool found = peek(p) == '^' || peek(p) == '}' || (peek(p) == '%' && at_op(p));
    if (!found && at_op(p)) {
        bool is_on_new_line = p->cursor.line != start.line;
        skip_token(p);
        found = peek(p) != '=' && peek(p) != ',' && (peek(p) != '}' || is_on_new_line);
    }
    p->cursor = start;
    return found;
}

/* A name that is not defined is taken for an argument of the region that follows. */
static void take_value(struct mlir_parser *p)
{
    struct cursor where = p->cursor;
    struct name *name = scan_local_name(p);
    if (name->meaning)
        PUSH(p, operands, use_name(p, name, where));
    else
        PUSH(p, arguments, ((struct argument){name, &ir_other}));
}

/* Outside brackets, a type after one of these words is surely that of a result. */
static bool accept_result_types(struct mlir_parser *p, const struct draft *draft)
{
    if (!ACCEPT(p, "->") && !ACCEPT(p, "to") && !ACCEPT(p, "into"))
        return false;
    struct cursor start = p->cursor;
    accept(p, '(');
    bool has_types = at_type(p);
    p->cursor = start;
    if (has_types)
        parse_types(p, draft);
    return true;
}

static void take_token(struct mlir_parser *p, struct draft *draft)
{
    if (peek(p) == '%')
        take_value(p);
    else if (peek(p) == '^')
        parse_successor(p);
    else if (ACCEPT(p, "permutation_map"))
        push_attr(p, KEY_permutation_map, IR_INT(1));
    else if (peek(p) == '@' || peek(p) == '#' || peek(p) == '!')
        advance(p, 1 + strspn(p->cursor.at + 1, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_.$"));
    else if (!peek(p) || strchr(")]}", peek(p)))
        fail_at(p, draft->origin, "the brackets of this op do not match");
    else
        skip_token(p);
}

static bool accept_any(struct mlir_parser *p, const char *brackets)
{
    return peek(p) && strchr(brackets, peek(p)) && accept(p, peek(p));
}

static bool starts_line(const struct mlir_parser *p)
{
    const char *at = p->cursor.at;
    while (at > p->cursor.line_start && (at[-1] == ' ' || at[-1] == '\t'))
        at--;
    return at == p->cursor.line_start;
}

bool at_op_end(struct mlir_parser *p)
{
    if (!peek(p) || peek(p) == '}' || (slice_is(peek_word(p), "loc") && p->cursor.at[3] == '('))
        return true;
    if (starts_line(p))
        return peek(p) == '^' || peek(p) == '#' || at_op(p);
    /* Within a line, `%i =` may as well be part of this op. */
    struct cursor start = p->cursor;
    bool found = (peek(p) != '%' || (at_result_names(p) && accept(p, '='))) && at_op_name(p);
    p->cursor = start;
    return found;
}

void parse_unknown(struct mlir_parser *p, struct draft *draft)
{
    const struct ir_type *last_type = NULL;
    unsigned types = 0;
    if (strcmp(draft->spec->name, "arith.cmpf") == 0)
        push_attr(p, KEY_predicate, parse_attr(p));
    for (size_t depth = 0; depth || !at_op_end(p);) {
        if (ACCEPT(p, "attributes")) {
            skip_token(p); /* even an empty dictionary is no region */
        } else if (peek(p) == '{' && at_region(p)) {
            parse_region(p, draft);
        } else if (accept_any(p, "([{")) {
            depth++;
        } else if (depth && accept_any(p, ")]}")) {
            depth--;
        } else if (!depth && at_type(p)) {
            last_type = parse_type(p);
            types++;
        } else if (depth || !accept_result_types(p, draft)) {
            take_token(p, draft);
        }
    }
    for (size_t i = draft->arguments; i < p->arguments.count; i++)
        PUSH(p, operands, use_name(p, p->arguments.items[i].name, p->cursor));
    /* Otherwise a last vector, or a lone scalar, is the result's type by MLIR's conventions. */
    if (p->types.count == draft->types && last_type &&
        (last_type->kind == TYPE_VECTOR || (types == 1 && !last_type->element)))
        PUSH(p, types, last_type);
}
