/* Attribute values and dictionaries. */
#include "alloc/mlir/text/parser.h"

struct ir_attr pop_items(struct mlir_parser *p, size_t first, enum attr_kind kind)
{
    struct ir_attr list = ir_list(p->ir, p->attrs.count - first);
    list.kind = (uint8_t)kind;
    for (uint32_t i = 0; i < list.count; i++)
        list.items[i] = p->attrs.items[first + i];
    p->attrs.count = first;
    return list;
}

/* Takes a #name or !name if it is an alias. */
const struct alias *find_alias(struct mlir_parser *p)
{
    if (!p->aliases.count)
        return NULL;
    struct cursor start = p->cursor;
    struct slice text = scan_name(p);
    const struct name *name = names_find(&p->aliases, text.text, text.length);
    if (name)
        return name->meaning;
    p->cursor = start;
    return NULL;
}

static const struct ir_type *parse_literal_type(struct mlir_parser *p)
{
    return p->literal_type = accept(p, ':') ? parse_type(p) : NULL;
}

/* Takes a number that may not fit 64 bits, if its type is wider. Nothing computes with those. */
static bool accept_wide_number(struct mlir_parser *p)
{
    size_t length = 1;
    while (g_ascii_isalnum(p->cursor.at[length]))
        length++;
    if (length <= strlen("0xFFFFFFFFFFFFFFFF"))
        return false;
    struct cursor start = p->cursor;
    advance(p, length);
    if (parse_literal_type(p) && p->literal_type->bits > 64)
        return true;
    p->cursor = start;
    return false;
}

static inline struct ir_attr parse_number(struct mlir_parser *p)
{
    int64_t number;
    if (!accept_small_integer(p, &number)) {
        if (at_float(p)) {
            struct ir_attr attr = {.kind = ATTR_FLOAT, .real = scan_float(p)};
            parse_literal_type(p);
            return attr;
        }
        if (accept_wide_number(p))
            return (struct ir_attr){.kind = ATTR_OTHER};
        number = scan_integer(p);
    }
    const struct ir_type *type = parse_literal_type(p);
    if (!type || (type->kind != TYPE_FLOAT && type->kind != TYPE_BFLOAT))
        return IR_INT(number);
    /* A float may be written as its bits. */
    if (type->kind == TYPE_FLOAT && type->bits != 32)
        return (struct ir_attr){.kind = ATTR_OTHER};
    union {
        uint32_t bits;
        float real;
    } single = {(uint32_t)number << (type->kind == TYPE_BFLOAT ? 16 : 0)};
    return (struct ir_attr){.kind = ATTR_FLOAT, .real = single.real};
}

static struct ir_attr parse_items(struct mlir_parser *p, char closer)
{
    size_t first = p->attrs.count;
    while (!accept(p, closer)) {
        if (p->attrs.count > first)
            expect(p, ',');
        push_attr(p, KEY_NONE, at_number(p) ? parse_number(p) : parse_attr(p));
    }
    return pop_items(p, first, ATTR_LIST);
}

void parse_keyed_value(struct mlir_parser *p, enum ir_key key)
{
    struct cursor where = p->cursor;
    push_attr(p, key, conform_attr(p, where, key, parse_attr(p)));
}

/* One of `key = value`, `Bundle : channel`, a leading word for the mode, or a flag. */
static void parse_field(struct mlir_parser *p, bool is_first)
{
    struct cursor start = p->cursor;
    if (peek(p) == '"') {
        parse_keyed_value(p, KEY_mode);
        return;
    }
    enum ir_key key = find_key(scan_word(p));
    if (peek(p) == '=' && key == KEY_NONE)
        fail_at(p, origin_at(p, start), "this field is not one that the aie dialect has");
    if (accept(p, '=')) {
        parse_keyed_value(p, key);
    } else if (peek(p) == ':') {
        p->cursor = start;
        parse_keyed_value(p, KEY_bundle);
        expect(p, ':');
        parse_keyed_value(p, KEY_channel);
    } else if (is_first) {
        p->cursor = start;
        parse_keyed_value(p, KEY_mode);
    } else {
        push_attr(p, key, IR_INT(1));
    }
}

static struct ir_attr parse_fields(struct mlir_parser *p)
{
    size_t first = p->attrs.count;
    expect(p, '<');
    while (!accept(p, '>')) {
        if (p->attrs.count > first)
            expect(p, ',');
        parse_field(p, p->attrs.count == first);
    }
    return pop_items(p, first, ATTR_DICT);
}

static struct ir_attr parse_dialect_attr(struct mlir_parser *p)
{
    const struct alias *alias = find_alias(p);
    if (alias)
        return alias->attr;
    if (ACCEPT(p, "#aie.trace_event"))
        return parse_trace_value(p);
    struct slice name = scan_name(p);
    if (slice_is(name, "#aie") || slice_is(name, "#aiex")) {
        expect(p, '<');
        scan_word(p);
        struct ir_attr attr = parse_attr(p);
        expect(p, '>');
        return attr;
    }
    if (peek(p) != '<')
        return (struct ir_attr){.kind = ATTR_OTHER};
    if (strncmp(name.text, "#aie.", 5) == 0)
        return parse_fields(p);
    skip_token(p);
    return (struct ir_attr){.kind = ATTR_OTHER};
}

static struct ir_attr parse_word_attr(struct mlir_parser *p)
{
    if (ACCEPT(p, "dense"))
        return parse_dense(p, false);
    if (ACCEPT(p, "dense_resource"))
        return parse_dense(p, true);
    if (ACCEPT(p, "array")) {
        expect(p, '<');
        parse_type(p);
        accept(p, ':');
        return parse_items(p, '>');
    }
    struct slice word = scan_word(p);
    if (slice_is(word, "true") || slice_is(word, "false") || slice_is(word, "unit")) {
        p->literal_type = &ir_i1;
        return IR_INT(*word.text != 'f');
    }
    char after = word.text[word.length];
    if (after != '<' && after != '(')
        return IR_STRING(arena_strndup(p->ir->arena, word.text, word.length));
    skip_token(p);
    parse_literal_type(p);
    return (struct ir_attr){.kind = ATTR_OTHER};
}

static struct ir_attr parse_compound(struct mlir_parser *p)
{
    size_t first = p->attrs.count;
    switch (peek(p)) {
    case '[':
        advance(p, 1);
        return parse_items(p, ']');
    case '{':
        parse_dictionary(p, false);
        return pop_items(p, first, ATTR_DICT);
    case '<':
        return parse_fields(p);
    case '#':
        return parse_dialect_attr(p);
    case '"':
        return IR_STRING(scan_string(p));
    case '@': {
        const char *name = scan_symbol(p);
        while (ACCEPT(p, "::"))
            name = scan_symbol(p);
        return IR_STRING(name);
    }
    case '%': {
        struct ir_value *value = parse_value(p);
        parse_literal_type(p);
        return IR_VALUE(value);
    }
    default:
        if (peek(p) == '(' || at_type(p))
            return IR_TYPE(parse_type(p));
        if (!is_letter(peek(p)))
            fail_expecting(p, "a value");
        return parse_word_attr(p);
    }
}

struct ir_attr parse_attr(struct mlir_parser *p)
{
    if (at_number(p))
        return parse_number(p);
    enter_nesting(p);
    struct ir_attr attr = parse_compound(p);
    p->depth--;
    return attr;
}

/* Keys that no pass reads are dropped. Unchecked ones belong to other dialects. */
void parse_dictionary(struct mlir_parser *p, bool is_checked)
{
    expect(p, '{');
    while (!accept(p, '}')) {
        struct cursor start = p->cursor;
        enum ir_key key = find_key(scan_key(p));
        if (!accept(p, '=')) {
            if (key != KEY_NONE)
                push_attr(p, key, is_checked ? conform_attr(p, start, key, IR_INT(1)) : IR_INT(1));
        } else if (key == KEY_NONE) {
            while (peek(p) != ',' && peek(p) != '}')
                skip_token(p);
        } else if (peek(p) == '%') {
            fail_expecting(p, "a constant");
        } else if (is_checked) {
            parse_keyed_value(p, key);
        } else {
            push_attr(p, key, parse_attr(p));
        }
        if (peek(p) != '}')
            expect(p, ',');
    }
}
