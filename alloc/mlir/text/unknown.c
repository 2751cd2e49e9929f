/* An op in a custom form that is not known. Its values, regions and successors are kept. */
#include "alloc/mlir/text/parser.h"

static bool at_result_names(struct parser *p)
{
    while (peek(p) == '%') {
        scan_name(p);
        if (accept(p, ':') && at_number(p))
            scan_integer(p);
        if (!accept(p, ','))
            return peek(p) == '=';
    }
    return false;
}

static bool at_op_name(struct parser *p)
{
    struct slice word = peek_word(p);
    if (peek(p) != '"')
        return memchr(word.text, '.', word.length) || slice_is(word, "return") ||
               slice_is(word, "call") || slice_is(word, "module");
    skip_token(p);
    return peek(p) == '(';
}

static bool at_op(struct parser *p)
{
    struct cursor start = p->cursor;
    bool found = peek(p) == '%' ? at_result_names(p) : at_op_name(p);
    p->cursor = start;
    return found;
}

/* Tells a region from a dictionary, whose keys may have dots as op names do. */
bool at_region(struct parser *p)
{
    struct cursor start = p->cursor;
    if (!accept(p, '{'))
        return false;
    bool found = peek(p) == '^' || peek(p) == '%' || peek(p) == '}';
    if (!found && at_op(p)) {
        bool is_on_new_line = p->cursor.line != start.line;
        skip_token(p);
        found = peek(p) != '=' && peek(p) != ',' && (peek(p) != '}' || is_on_new_line);
    }
    p->cursor = start;
    return found;
}

/* What has been seen of the op's types. Only some places surely hold those of its results. */
struct typing {
    bool is_result_next;
    unsigned seen;
    const struct ir_type *last;
};

static void take_types(struct parser *p, const struct draft *draft, struct typing *typing)
{
    if (typing->is_result_next) {
        parse_types(p, draft);
    } else {
        typing->last = parse_type(p);
        typing->seen++;
    }
}

/* A name that is not defined is taken for an argument of the region that follows. */
static void take_value(struct parser *p)
{
    struct cursor where = p->cursor;
    struct name *name = scan_local_name(p);
    if (is_defined(name))
        PUSH(p, operands, use_name(p, name, where));
    else
        PUSH(p, arguments, ((struct argument){name, &ir_other}));
}

static void take_token(struct parser *p, struct draft *draft, struct typing *typing)
{
    bool leads_to_result = false;
    if (peek(p) == '%')
        take_value(p);
    else if (peek(p) == '^')
        parse_successor(p);
    else if (peek(p) == '{' && at_region(p))
        parse_region(p, draft);
    else if (peek(p) == '{')
        parse_dictionary(p, false);
    else if (ACCEPT(p, "->") || ACCEPT(p, "to") || ACCEPT(p, "into"))
        leads_to_result = true;
    else if (at_type(p) ||
             (typing->is_result_next && *p->cursor.at == '(' && p->cursor.at[1] != '%'))
        take_types(p, draft, typing);
    else if (peek(p) == '@' || peek(p) == '#')
        advance(p, 1), skip_token(p);
    else
        skip_token(p);
    typing->is_result_next = leads_to_result;
}

static bool at_location(const struct parser *p)
{
    return slice_is(peek_word(p), "loc") && p->cursor.at[3] == '(';
}

static bool starts_line(const struct parser *p)
{
    const char *at = p->cursor.at;
    while (at > p->cursor.line_start && (at[-1] == ' ' || at[-1] == '\t'))
        at--;
    return at == p->cursor.line_start;
}

static bool at_end(struct parser *p)
{
    if (!peek(p) || peek(p) == '}' || at_location(p))
        return true;
    if (starts_line(p))
        return peek(p) == '^' || peek(p) == '#' || at_op(p);
    /* Within a line, `%i =` may as well be part of this op. */
    struct cursor start = p->cursor;
    bool found = (peek(p) != '%' || (at_result_names(p) && accept(p, '='))) && at_op_name(p);
    p->cursor = start;
    return found;
}

void parse_unknown(struct parser *p, struct draft *draft)
{
    struct typing typing = {0};
    if (strcmp(draft->spec->name, "arith.cmpf") == 0) {
        struct slice word = scan_word(p);
        push_attr(p, KEY_predicate, IR_STRING(arena_strndup(p->ir->arena, word.text, word.length)));
    }
    for (unsigned depth = 0; depth || !at_end(p);) {
        if (!typing.is_result_next && (accept(p, '(') || accept(p, '[')))
            depth++;
        else if (depth && (accept(p, ')') || accept(p, ']')))
            depth--;
        else if (!peek(p) || strchr(")]}", peek(p)))
            fail_at(p, draft->origin, "the brackets of this op do not match");
        else if (typing.is_result_next &&
                 (peek(p) == '[' || (peek(p) == '(' && p->cursor.at[1] == '%')))
            typing.is_result_next = false;
        else
            take_token(p, draft, &typing);
    }
    for (size_t i = draft->arguments; i < p->arguments.count; i++)
        PUSH(p, operands, use_name(p, p->arguments.items[i].name, p->cursor));
    if (p->types.count == draft->types && typing.last &&
        (typing.last->kind == TYPE_VECTOR || (typing.seen == 1 && !typing.last->element)))
        PUSH(p, types, typing.last);
}
