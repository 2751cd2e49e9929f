/* The ops of the aie dialects whose text no format describes. */
#include "alloc/mlir/text/parser.h"

/* `, 0, 64, [dimensions], [padding], pad_value = 0`, where any may be left out. */
static void parse_positional_bd(struct mlir_parser *p, struct draft *draft)
{
    PARSE_FORMAT(p, draft, "{,I}{,I}", KEY_offset, KEY_len);
    while (accept(p, ',')) {
        if (peek(p) != '[') {
            PARSE_FORMAT(p, draft, "pad_value=I", KEY_pad_value);
            return;
        }
        struct ir_attr list = parse_attr(p);
        if (list.count)
            push_attr(p, ir_field(list.items, KEY_size) ? KEY_dimensions : KEY_pad_dimensions,
                      list);
    }
}

static void parse_length(struct mlir_parser *p, struct draft *draft, enum ir_key key)
{
    expect(p, '=');
    push_attr(p, key, parse_plain_number(p));
    if (accept(p, ':'))
        parse_types(p, draft);
}

/* BDs repeat a few patterns, so each spelling of a list of constants is read once, and shared. */
static void parse_list(struct mlir_parser *p, enum ir_key key)
{
    expect(p, '=');
    const char *text = p->cursor.at;
    size_t length = strspn(text, "[0123456789, ");
    struct name *known =
        text[length] == ']' ? names_intern(&p->scratch, &p->lists, text, length) : NULL;
    if (known && known->meaning) {
        push_attr(p, key, *(struct ir_attr *)known->meaning);
        advance(p, length + 1);
        return;
    }
    parse_keyed_value(p, key);
    if (known)
        known->meaning =
            arena_copy(&p->scratch, &p->attrs.items[p->attrs.count - 1], sizeof(struct ir_attr));
}

/* Most of a long file is BDs, so their usual clauses are read without a format. */
void parse_dma_bd(struct mlir_parser *p, struct draft *draft)
{
    PARSE_FORMAT(p, draft, "(M", 0);
    if (accept(p, ':'))
        parse_type(p);
    if (peek(p) == ',')
        parse_positional_bd(p, draft);
    if (ACCEPT(p, "offset"))
        parse_length(p, draft, KEY_offset);
    if (ACCEPT(p, "len"))
        parse_length(p, draft, KEY_len);
    if (ACCEPT(p, "sizes"))
        parse_list(p, KEY_sizes);
    if (ACCEPT(p, "strides"))
        parse_list(p, KEY_strides);
    if (peek(p) != ')')
        PARSE_FORMAT(p, draft, "{pad A}{pad_value=I}", KEY_pad_dimensions, KEY_pad_value);
    expect(p, ')');
    if (peek(p) == 'b')
        PARSE_FORMAT(p, draft, "{bd_id_val NU}", KEY_bd_id_val);
}

void parse_dma(struct mlir_parser *p, struct draft *draft)
{
    PARSE_FORMAT(p, draft, "(E,I{,loop=A}{,repeat_count=I})T[G", KEY_direction, KEY_channel,
                 KEY_loop, KEY_repeat_count);
    while (accept(p, ','))
        parse_region(p, draft);
    expect(p, ']');
}

static void parse_consumers(struct mlir_parser *p)
{
    size_t first = p->attrs.count;
    expect(p, '{');
    do {
        PUSH(p, operands, parse_value(p));
        bool walks = ACCEPT(p, "dimensionsFromStream") || ACCEPT(p, "fromStream");
        push_attr(p, KEY_NONE,
                  walks ? conform_attr(p, p->cursor, KEY_dimensions, parse_attr(p))
                        : ir_list(p->ir, 0));
    } while (accept(p, ','));
    expect(p, '}');
    push_attr(p, KEY_dimensionsFromStream, pop_items(p, first, ATTR_LIST));
}

void parse_fifo(struct mlir_parser *p, struct draft *draft)
{
    PARSE_FORMAT(p, draft, "S(Z", KEY_sym_name);
    if (ACCEPT(p, "dimensionsToStream") || ACCEPT(p, "toStream"))
        PARSE_FORMAT(p, draft, "A", KEY_dimensionsToStream);
    expect(p, ',');
    parse_consumers(p);
    PARSE_FORMAT(p, draft, ",A)", KEY_depth);
    if (peek(p) == '{')
        parse_dictionary(p, true);
    expect(p, ':');
    const struct ir_type *type = parse_type(p);
    PUSH(p, types, type);
    push_attr(p, KEY_elem_type, IR_TYPE(type));
    if (ACCEPT(p, "->"))
        push_attr(p, KEY_consumer_type, IR_TYPE(parse_type(p)));
    if (accept(p, '='))
        PARSE_FORMAT(p, draft, "A", KEY_initValues);
}

void parse_external_buffers(struct mlir_parser *p, struct draft *draft)
{
    PARSE_FORMAT(p, draft, "S(Z,", KEY_symbol);
    char closer = accept(p, '[') ? ']' : '}';
    if (closer == '}')
        expect(p, '{');
    do
        PARSE_FORMAT(p, draft, "M", 0);
    while (accept(p, ','));
    expect(p, closer);
    expect(p, ')');
}

struct ir_attr parse_trace_value(struct mlir_parser *p)
{
    if (!accept(p, '<'))
        return parse_attr(p);
    struct ir_attr value = parse_attr(p);
    if (ACCEPT(p, "::")) /* an event, after the name of its enum */
        value = parse_attr(p);
    expect(p, '>');
    return value;
}

/* Takes `key = value`, if that is next. */
static bool accept_trace_setting(struct mlir_parser *p)
{
    struct cursor start = p->cursor;
    struct slice word = peek_word(p);
    advance(p, word.length);
    if (!word.length || !accept(p, '=')) {
        p->cursor = start;
        return false;
    }
    enum ir_key key = find_key(word);
    struct ir_attr value = parse_trace_value(p);
    if (key != KEY_NONE && key != KEY_sym_name)
        push_attr(p, key, value);
    return true;
}

void parse_trace_item(struct mlir_parser *p, struct draft *draft)
{
    VEC(struct ir_attr) items = {0};
    for (;;) {
        if (accept(p, ',') || accept_trace_setting(p))
            continue;
        struct slice word = peek_word(p);
        bool is_bare_word = word.length && p->cursor.line == draft->origin->line &&
                            !memchr(word.text, '.', word.length) && !slice_is(word, "loc");
        if (!is_bare_word && peek(p) != '<' &&
            (peek(p) != '"' || p->cursor.line != draft->origin->line))
            break;
        struct ir_attr item = parse_trace_value(p);
        *VEC_ADD(p->ir->arena, items) = item;
    }
    push_attr(
        p, KEY_items,
        (struct ir_attr){.kind = ATTR_LIST, .count = (uint32_t)items.count, .items = items.items});
}

void parse_trace_body(struct mlir_parser *p, struct draft *draft)
{
    PARSE_FORMAT(p, draft, "S(Z)", KEY_sym_name);
    while (accept_trace_setting(p))
        accept(p, ',');
    PARSE_FORMAT(p, draft, "G", 0);
}
