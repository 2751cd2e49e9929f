/* dense<...> and dense_resource<...> literals, as the bytes that they would put in memory. */
#include "alloc/mlir/text/parser.h"

#include "model/core_compute.h"

enum { MAX_DENSE_BYTES = 64 << 20 };
/* They come before the data of a resource. */
enum { ALIGNMENT_BYTES = 4 };

static uint64_t parse_element(struct mlir_parser *p, const struct ir_type *type)
{
    if (ACCEPT(p, "true"))
        return 1;
    if (ACCEPT(p, "false"))
        return 0;
    if (type->kind == TYPE_INTEGER || type->kind == TYPE_INDEX || !at_number(p) || !at_float(p))
        return (uint64_t)scan_integer(p);
    return float_bits(float_format(type->bits, type->kind == TYPE_BFLOAT), scan_float(p));
}

/* The nesting of the lists is not checked, only the number of elements. */
static void parse_elements(struct mlir_parser *p, const struct ir_type *element)
{
    while (peek(p) != '>') {
        if (accept(p, '[') || accept(p, ']') || accept(p, ','))
            continue;
        uint64_t bits = parse_element(p, element);
        for (uint32_t shift = 0; shift < element->bits; shift += 8)
            PUSH(p, bytes, (uint8_t)(bits >> shift));
    }
}

static void parse_hex(struct mlir_parser *p, size_t skipped)
{
    if (strncmp(p->cursor.at + 1, "0x", 2) != 0)
        fail_expecting(p, "\"0x\" and hexadecimal digits");
    for (const char *at = p->cursor.at + 3; *at != '"'; at += 2) {
        if (!g_ascii_isxdigit(at[0]) || !g_ascii_isxdigit(at[1]))
            FAIL(p, "this string must hold two hexadecimal digits for each byte");
        if (skipped)
            skipped--;
        else
            PUSH(p, bytes,
                 (uint8_t)(g_ascii_xdigit_value(at[0]) * 16 + g_ascii_xdigit_value(at[1])));
    }
}

/* The file ends in {-# dialect_resources: { builtin: { name: "0x...", ... } } #-}. */
static void list_resources(struct mlir_parser *p)
{
    struct cursor use = p->cursor;
    names_intern(&p->scratch, &p->resources, "", 0); /* so that this is done once */
    while (peek(p) && !ACCEPT(p, "{-#"))
        if (strchr("([{<", peek(p)))
            advance(p, 1);
        else
            skip_token(p);
    while (peek(p) && !ACCEPT(p, "#-}")) {
        if (peek(p) != '"' && !is_letter(peek(p))) {
            advance(p, 1);
            continue;
        }
        struct slice name = scan_key(p);
        if (accept(p, ':') && peek(p) == '"') {
            names_intern(&p->scratch, &p->resources, name.text, name.length)->meaning =
                arena_copy(&p->scratch, &p->cursor, sizeof p->cursor);
            skip_token(p);
        }
    }
    p->cursor = use;
}

/* Moves from a resource's name to its string. False if the file leaves that out. */
static bool go_to_resource(struct mlir_parser *p)
{
    struct slice text = scan_key(p);
    if (!p->resources.count)
        list_resources(p);
    const struct name *name = names_find(&p->resources, text.text, text.length);
    if (name && name->meaning)
        p->cursor = *(const struct cursor *)name->meaning;
    return name && name->meaning;
}

/* After the word. With no type of its own, it has the one last read, which is its buffer's. */
struct ir_attr parse_dense(struct mlir_parser *p, bool is_resource)
{
    struct cursor start = p->cursor;
    if (peek(p) != '<')
        fail_expecting(p, "'<'");
    skip_token(p);
    const struct ir_type *type = p->types.count ? p->types.items[p->types.count - 1] : &ir_other;
    if (accept(p, ':'))
        type = parse_type(p);
    p->literal_type = type;
    struct cursor end = p->cursor;
    p->cursor = start;
    if (!type->element || type->elements == IR_DYNAMIC)
        FAIL(p, "these values need a type with a fixed shape");
    if (ir_type_bytes(type) > MAX_DENSE_BYTES)
        FAIL(p, "initial values are limited to %d MiB", MAX_DENSE_BYTES >> 20);
    advance(p, 1);
    bool is_list = peek(p) == '[';
    p->bytes.count = 0;
    if (is_resource ? go_to_resource(p) : peek(p) == '"') {
        parse_hex(p, is_resource ? ALIGNMENT_BYTES : 0);
    } else if (!is_resource && scalar_bits(type->element)) {
        parse_elements(p, type->element);
    } else {
        p->cursor = end;
        return (struct ir_attr){.kind = ATTR_OTHER};
    }
    size_t element_bytes = MAX((type->bits + 7) / 8, 1), size = p->bytes.count;
    bool is_splat = !is_list && size == element_bytes;
    if (!is_splat && size != (size_t)type->elements * element_bytes && size != ir_type_bytes(type))
        fail_at(p, origin_at(p, start), "there are %zu values here, but the type has %" PRId64,
                size / element_bytes, type->elements);
    struct ir_dense *dense = ARENA_NEW(p->ir->arena, struct ir_dense);
    *dense = (struct ir_dense){arena_copy(p->ir->arena, p->bytes.items, size), size, is_splat};
    p->cursor = end;
    return (struct ir_attr){.kind = ATTR_DENSE, .dense = dense};
}
