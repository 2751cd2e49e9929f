/* Types. Each distinct spelling of a memref or vector is read once. */
#include "alloc/mlir/text/parser.h"

#define MAX_TYPE_BITS (INT64_C(1) << 56)

static struct ir_type *new_type(struct mlir_parser *p, enum ir_type_kind kind, uint32_t bits)
{
    struct ir_type *type = ARENA_NEW(p->ir->arena, struct ir_type);
    type->kind = kind;
    type->bits = bits;
    return type;
}

static bool is_shaped(struct slice word)
{
    return slice_is(word, "memref") || slice_is(word, "vector") || slice_is(word, "tensor");
}

/* The length of the letters in i32, ui8, si16, f32, bf16 or tf32; 0 for other words. */
static size_t scalar_prefix(const char *text)
{
    size_t length = text[0] == 'i' || text[0] == 'f' ? 1 : 0;
    if (((text[0] == 'u' || text[0] == 's') && text[1] == 'i') ||
        ((text[0] == 'b' || text[0] == 't') && text[1] == 'f'))
        length = 2;
    return length && is_digit(text[length]) ? length : 0;
}

bool at_type(const struct mlir_parser *p)
{
    if (peek(p) == '!' || scalar_prefix(p->cursor.at))
        return true;
    struct slice word = peek_word(p);
    return is_shaped(word) || slice_is(word, "index") || slice_is(word, "none") ||
           slice_is(word, "complex") || slice_is(word, "tuple");
}

static const struct ir_type *parse_scalar(struct mlir_parser *p, struct slice word, size_t prefix)
{
    struct name *known = names_intern(&p->scratch, &p->type_texts, word.text, word.length);
    if (!known->meaning) {
        uint64_t bits = g_ascii_strtoull(word.text + prefix, NULL, 10);
        if (bits == 0 || bits > 1 << 16)
            FAIL(p, "a scalar has 1 to 65536 bits");
        bool is_integer = word.text[prefix - 1] == 'i';
        enum ir_type_kind kind = is_integer          ? TYPE_INTEGER
                                 : *word.text == 'b' ? TYPE_BFLOAT
                                                     : TYPE_FLOAT;
        struct ir_type *type = new_type(p, kind, (uint32_t)bits);
        type->is_unsigned = *word.text == 'u';
        known->meaning = type;
    }
    advance(p, word.length);
    return known->meaning;
}

static int64_t parse_extent(struct mlir_parser *p)
{
    return accept(p, '?') ? IR_DYNAMIC : scan_integer(p);
}

/* "0x4xi32" starts with a zero, not with a hexadecimal number. */
static int64_t parse_dimension(struct mlir_parser *p)
{
    if (ACCEPT(p, "0x"))
        return 0;
    bool scalable = accept(p, '[');
    int64_t extent = parse_extent(p);
    if (scalable)
        expect(p, ']');
    if (peek(p) != 'x')
        fail_expecting(p, "'x' and the element type");
    if (extent < 0 && extent != IR_DYNAMIC)
        FAIL(p, "this size is too large");
    advance(p, 1);
    return extent;
}

static void parse_strides(struct mlir_parser *p, struct ir_type *type)
{
    int64_t *strides = ARENA_ARRAY(p->ir->arena, int64_t, type->rank);
    expect(p, '<');
    expect(p, '[');
    for (uint32_t i = 0; i < type->rank; i++) {
        if (i)
            expect(p, ',');
        strides[i] = parse_extent(p);
    }
    expect(p, ']');
    if (accept(p, ',')) {
        expect_text(p, "offset");
        expect(p, ':');
        type->offset = parse_extent(p);
    }
    expect(p, '>');
    type->strides = strides;
}

static void count_elements(struct mlir_parser *p, struct ir_type *type, bool is_dynamic)
{
    int64_t elements = 1;
    for (uint32_t i = 0; i < type->rank; i++) {
        if (type->shape[i] == IR_DYNAMIC)
            is_dynamic = true;
        else if (__builtin_mul_overflow(elements, type->shape[i], &elements) ||
                 elements > MAX_TYPE_BITS / MAX(type->bits, 8))
            FAIL(p, "this type is larger than 2^53 bytes, which is the limit");
    }
    type->elements = is_dynamic ? IR_DYNAMIC : elements;
}

static struct ir_type *parse_shape(struct mlir_parser *p, enum ir_type_kind kind)
{
    struct ir_type *type = new_type(p, kind, 0);
    int64_t shape[MAX_RANK];
    expect(p, '<');
    bool unranked = ACCEPT(p, "*x");
    while (is_digit(peek(p)) || peek(p) == '?' || peek(p) == '[') {
        if (type->rank == MAX_RANK)
            FAIL(p, "a type has at most %d dimensions", MAX_RANK);
        shape[type->rank++] = parse_dimension(p);
    }
    type->shape = arena_copy(p->ir->arena, shape, type->rank * sizeof *shape);
    type->element = parse_type(p);
    type->bits = type->element->element ? (uint32_t)MIN(ir_type_bytes(type->element), 1U << 20) * 8
                                        : type->element->bits;
    type->is_unsigned = type->element->is_unsigned;
    count_elements(p, type, unranked);
    while (!accept(p, '>')) {
        if (!peek(p) || strchr(")]}%", peek(p)))
            fail_expecting(p, "'>'");
        if (ACCEPT(p, "strided"))
            parse_strides(p, type);
        else
            skip_token(p);
    }
    return type;
}

static const struct ir_type *parse_shaped(struct mlir_parser *p, struct slice word)
{
    size_t length = word.length + 1;
    if (word.text[word.length] == '<')
        length += strcspn(word.text + length, "<>\r\n");
    struct name *known = NULL;
    if (word.text[word.length] == '<' && word.text[length] == '>')
        known = names_intern(&p->scratch, &p->type_texts, word.text, ++length);
    if (known && known->meaning) {
        advance(p, length);
        return known->meaning;
    }
    advance(p, word.length);
    struct ir_type *type = parse_shape(p, *word.text == 'm' ? TYPE_MEMREF : TYPE_VECTOR);
    if (known)
        known->meaning = type;
    return type;
}

/* A fifo's type, and a subview's, stand for the type of one object. */
static const struct ir_type *parse_wrapped(struct mlir_parser *p)
{
    expect(p, '<');
    const struct ir_type *type = parse_type(p);
    expect(p, '>');
    return type;
}

/* v8bfp16ebs8 is eight one-byte mantissas and the exponent that they share. */
static const struct ir_type *parse_block_float(struct mlir_parser *p)
{
    expect(p, '<');
    const char *name = peek(p) == '"' ? scan_string(p) : "";
    uint64_t lanes = *name == 'v' ? g_ascii_strtoull(name + 1, NULL, 10) : 0;
    if (lanes == 0 || lanes > 1024)
        FAIL(p, "a block float is named like \"v8bfp16ebs8\"");
    expect(p, '>');
    return new_type(p, TYPE_OTHER, (uint32_t)(lanes + 1) * 8);
}

static const struct ir_type *parse_dialect_type(struct mlir_parser *p)
{
    const struct alias *alias = find_alias(p);
    if (alias)
        return alias->attr.type;
    struct cursor start = p->cursor;
    struct slice name = scan_name(p);
    if (slice_is(name, "!aie.objectfifo") || slice_is(name, "!aie.objectfifosubview"))
        return parse_wrapped(p);
    if (slice_is(name, "!aiex.bfp"))
        return parse_block_float(p);
    if (peek(p) == '<')
        skip_token(p);
    else if (!memchr(name.text, '.', name.length))
        fail_at(p, origin_at(p, start), "the type %.*s is not defined", (int)name.length,
                name.text);
    return &ir_other;
}

static const struct ir_type *parse_composite(struct mlir_parser *p, struct slice word)
{
    if (is_shaped(word))
        return parse_shaped(p, word);
    if (peek(p) == '!')
        return parse_dialect_type(p);
    if (peek(p) == '<')
        return parse_wrapped(p);
    if (peek(p) == '(') {
        struct draft function = {.types = p->types.count};
        parse_types(p, &function);
        p->types.count = function.types;
        return &ir_other;
    }
    if (!at_type(p))
        fail_expecting(p, "a type");
    advance(p, word.length);
    if (peek(p) == '<')
        skip_token(p);
    return &ir_other;
}

const struct ir_type *parse_type(struct mlir_parser *p)
{
    if (ACCEPT(p, "i32"))
        return &ir_i32;
    if (ACCEPT(p, "index"))
        return &ir_index;
    struct slice word = peek_word(p);
    size_t prefix = scalar_prefix(word.text);
    if (prefix)
        return parse_scalar(p, word, prefix);
    enter_nesting(p);
    const struct ir_type *type = parse_composite(p, word);
    p->depth--;
    return type;
}

static bool accept_comma_before_type(struct mlir_parser *p)
{
    struct cursor start = p->cursor;
    if (!accept(p, ','))
        return false;
    if (!at_type(p))
        p->cursor = start;
    return p->cursor.at != start.at;
}

void parse_types(struct mlir_parser *p, const struct draft *draft)
{
    do {
        p->types.count = draft->types;
        if (!accept(p, '(')) {
            do
                PUSH(p, types, parse_type(p));
            while (accept_comma_before_type(p));
            continue;
        }
        while (!accept(p, ')')) {
            if (p->types.count > draft->types)
                expect(p, ',');
            PUSH(p, types, parse_type(p));
            if (peek(p) == '{')
                skip_token(p);
        }
    } while (ACCEPT(p, "->") || ACCEPT(p, "to") || ACCEPT(p, "into"));
}
