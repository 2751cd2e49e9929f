/* What the parts of the parser share. On an error it jumps back to mlir_parse. */
#ifndef AIESIM_ALLOC_MLIR_TEXT_PARSER_H
#define AIESIM_ALLOC_MLIR_TEXT_PARSER_H

#include "alloc/mlir/ir.h"

#include <inttypes.h>
#include <setjmp.h>
#include <string.h>

enum { MAX_NESTING = 200, MAX_OP_PARTS = UINT16_MAX, MAX_RANK = 32 };

/* Ops that exist only until normalize() has rewritten them. */
enum raw_kind {
    RAW_DMA = IR_KIND_COUNT,
    RAW_BD_PACKET,
    RAW_WIRE,
    RAW_GET_BUFFER,
    RAW_ACCESS,
    RAW_MULTICAST,
    RAW_MULTI_DEST,
    RAW_BROADCAST,
    RAW_BROADCAST_ID,
    RAW_BROADCAST_DEST,
    RAW_AFFINE_APPLY,
    RAW_AFFINE_MIN,
    RAW_AFFINE_MAX,
    RAW_KIND_END,
};

/* It always rests on the first character of a token. */
struct cursor {
    const char *at, *line_start;
    uint32_t line;
};

struct slice {
    const char *text;
    size_t length;
};

struct argument {
    struct name *name;
    const struct ir_type *type;
};

struct alias {
    struct cursor definition;
    struct ir_attr attr; /* ATTR_TYPE for a type */
    const struct origin *location;
    bool is_located;
};

/* What a %name or ^name means in the region being read. */
struct name_binding {
    struct name *name;
    struct name_binding *shadowed, *older;
    struct ir_value *values;
    struct ir_block *block;
    uint32_t count, region;
    struct cursor first_use;
};

/* A stand-in for a value that is defined further on, or named by a symbol. */
struct early_use {
    struct name *name;
    struct ir_value *value;
    uint32_t number, region;
    struct cursor where;
    struct early_use *next; /* of the same name */
};

struct located {
    struct origin *origin;
    struct cursor where;
};

struct mlir_parser {
    struct cursor cursor;
    struct ir *ir;
    const struct source_file *source;
    struct arena scratch;
    jmp_buf failure;
    unsigned depth;
    struct ir_block *block;

    struct name_table names, op_names, lists, type_texts, aliases, early_names, files, functions;
    struct name_table resources; /* each means the cursor at its string */
    struct name_binding *bindings, *spare_bindings;
    uint32_t region, region_count;
    VEC(struct early_use *) early_uses;
    VEC(struct located) located;

    /* Stacks that hold the parts of the ops being read. */
    VEC(struct ir_value *) operands;
    VEC(struct ir_attr) attrs;
    VEC(const struct ir_type *) types;
    VEC(struct ir_region) regions;
    VEC(struct ir_successor) successors;
    VEC(struct argument) arguments;
    VEC(uint8_t) bytes;
    struct ir_value *shims[UINT8_MAX + 1]; /* the tile last found for each column */
    const struct ir_type *literal_type;    /* of the last literal, if it had one */
};

#define PUSH(p, stack, item)                            \
    do {                                                \
        __typeof__(*(p)->stack.items) pushed_ = (item); \
        *VEC_ADD(&(p)->scratch, (p)->stack) = pushed_;  \
    } while (0)

/* An op being read: where its parts start on the parser's stacks. */
struct draft {
    const struct op_spec *spec;
    struct origin *origin;
    size_t operands, attrs, types, regions, successors, arguments;
};

/* How one op is written. format.c explains `format`. */
struct op_syntax {
    const char *format;
    uint16_t keys[6];
    uint16_t needs[6]; /* further attributes that it must have */
    int8_t results;    /* AS_TYPED: as many as its text has types */
    void (*parse)(struct mlir_parser *p,
                  struct draft *draft); /* then `format` gives only the shape */
};
enum { AS_TYPED = -1 };

/* An op name, and what follows from its syntax. */
struct op_spec {
    const char *name;
    unsigned kind; /* enum ir_kind or enum raw_kind */
    const struct op_syntax *syntax;
    char operands[4]; /* the format's letters for those that it always has */
    bool is_variadic, is_aie;
    uint8_t operand_count, regions, successors, need_count, number_count;
    uint16_t needs[12], numbers[6];
};

/* scan.c */
_Noreturn void fail_at(struct mlir_parser *p, const struct origin *origin, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
#define FAIL(p, ...) fail_at(p, origin_at(p, (p)->cursor), __VA_ARGS__)
_Noreturn void fail_expecting(struct mlir_parser *p, const char *what);
_Noreturn void fail_expecting_mark(struct mlir_parser *p, char punctuation);
struct origin *origin_at(struct mlir_parser *p, struct cursor cursor);
void enter_nesting(struct mlir_parser *p);
void skip_space(struct mlir_parser *p);
void expect_text(struct mlir_parser *p, const char *text);
#define ACCEPT(p, literal) accept_text(p, literal, sizeof(literal) - 1)
struct slice scan_word(struct mlir_parser *p);
struct slice scan_name(struct mlir_parser *p); /* with its sigil */
const char *scan_string(struct mlir_parser *p);
struct slice scan_key(struct mlir_parser *p); /* a word, or a string */
const char *scan_symbol(struct mlir_parser *p);
int64_t scan_any_integer(struct mlir_parser *p);
bool at_float(const struct mlir_parser *p);
double scan_float(struct mlir_parser *p);
void skip_token(struct mlir_parser *p); /* a bracketed group counts as one */

static inline char peek(const struct mlir_parser *p)
{
    return *p->cursor.at;
}

static inline void advance(struct mlir_parser *p, size_t length)
{
    p->cursor.at += length;
    p->cursor.at += *p->cursor.at == ' ';
    if ((signed char)*p->cursor.at <= ' ' || *p->cursor.at == '/')
        skip_space(p);
}

static inline bool accept(struct mlir_parser *p, char punctuation)
{
    if (peek(p) != punctuation)
        return false;
    advance(p, 1);
    return true;
}

static inline void expect(struct mlir_parser *p, char punctuation)
{
    if (!accept(p, punctuation))
        fail_expecting_mark(p, punctuation);
}

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool is_letter(char c)
{
    return (unsigned)((c | 32) - 'a') < 26 || c == '_';
}

extern const bool word_parts[256];

static inline bool is_word_part(char c)
{
    return word_parts[(unsigned char)c];
}

static inline struct slice peek_word(const struct mlir_parser *p)
{
    const char *start = p->cursor.at, *end = start;
    if (is_letter(*start))
        while (is_word_part(*end))
            end++;
    return (struct slice){start, (size_t)(end - start)};
}

/* A word must be whole: "to" is not taken from "token". */
static inline bool accept_text(struct mlir_parser *p, const char *text, size_t length)
{
    const char *at = p->cursor.at;
    for (size_t i = 0; i < length; i++)
        if (at[i] != text[i])
            return false;
    if (is_letter(*text) && is_word_part(at[length]))
        return false;
    advance(p, length);
    return true;
}

static inline bool at_number(const struct mlir_parser *p)
{
    return is_digit(p->cursor.at[peek(p) == '-']);
}

/* Nearly every number is a few decimal digits. */
static inline bool accept_small_integer(struct mlir_parser *p, int64_t *number)
{
    const char *at = p->cursor.at;
    size_t length = 0;
    uint64_t sum = 0;
    for (; is_digit(at[length]); length++)
        sum = sum * 10 + (uint64_t)(at[length] - '0');
    if (length == 0 || length > strlen("999999999999999999") || is_word_part(at[length]))
        return false;
    *number = (int64_t)sum;
    advance(p, length);
    return true;
}

static inline int64_t scan_integer(struct mlir_parser *p)
{
    int64_t number;
    return accept_small_integer(p, &number) ? number : scan_any_integer(p);
}

static inline void push_attr(struct mlir_parser *p, enum ir_key key, struct ir_attr attr)
{
    attr.key = (uint16_t)key;
    PUSH(p, attrs, attr);
}

static inline bool slice_is(struct slice slice, const char *text)
{
    return strncmp(slice.text, text, slice.length) == 0 && !text[slice.length];
}

/* type.c */
bool at_type(const struct mlir_parser *p);
const struct ir_type *parse_type(struct mlir_parser *p);
void parse_types(struct mlir_parser *p, const struct draft *draft); /* they replace the draft's */

/* literal.c */
struct ir_attr parse_attr(struct mlir_parser *p);
struct ir_attr parse_trace_value(struct mlir_parser *p);
void parse_keyed_value(struct mlir_parser *p, enum ir_key key);
void parse_dictionary(struct mlir_parser *p, bool is_checked);
struct ir_attr pop_items(struct mlir_parser *p, size_t first, enum attr_kind kind);
const struct alias *find_alias(struct mlir_parser *p);

/* keys.c */
enum ir_key find_key(struct slice text);
/* Turns enum words into numbers and single items into lists; refuses what the key cannot hold. */
struct ir_attr conform_attr(struct mlir_parser *p, struct cursor where, enum ir_key key,
                            struct ir_attr attr);

/* dense.c */
struct ir_attr parse_dense(struct mlir_parser *p, bool is_resource);

/* location.c */
void parse_location(struct mlir_parser *p, struct origin *origin);
void resolve_locations(struct mlir_parser *p);

/* scope.c */
struct name *scan_local_name(struct mlir_parser *p);
struct name *scan_value_name(struct mlir_parser *p);
struct ir_value *use_name(struct mlir_parser *p, struct name *name, struct cursor where);
struct ir_value *parse_value(struct mlir_parser *p);
struct ir_value *parse_symbol_use(struct mlir_parser *p);
void parse_values(struct mlir_parser *p);
void define_values(struct mlir_parser *p, struct name *name, struct ir_value *values,
                   uint32_t count, const struct origin *origin);
struct ir_block *parse_label(struct mlir_parser *p);
void parse_successor(struct mlir_parser *p);
void close_scope(struct mlir_parser *p, const struct name_binding *outer);
void check_early_uses(struct mlir_parser *p);

/* syntax.c */
const struct op_spec *find_op(struct mlir_parser *p, struct slice text);

/* format.c */
void derive_shape(struct op_spec *spec);
struct ir_attr parse_plain_number(struct mlir_parser *p); /* or an SSA value */
void parse_format(struct mlir_parser *p, struct draft *draft, const char *format,
                  const uint16_t *keys);
#define PARSE_FORMAT(p, draft, format, ...) \
    parse_format(p, draft, format, (const uint16_t[]){__VA_ARGS__})
void parse_tail(struct mlir_parser *p, struct draft *draft);

/* parse.c */
bool at_region(struct mlir_parser *p);
void parse_arguments(struct mlir_parser *p);
void parse_region(struct mlir_parser *p,
                  const struct draft *draft); /* with the draft's arguments */
struct ir_attr *draft_attr(struct mlir_parser *p, const struct draft *draft, enum ir_key key);

/* aie_ops.c, standard_ops.c, affine.c */
typedef void op_parser(struct mlir_parser *p, struct draft *draft);
op_parser parse_dma_bd, parse_dma, parse_fifo, parse_trace_item, parse_trace_body, parse_constant,
    parse_function, parse_for, parse_loop_variable, parse_loop_body, parse_while,
    parse_index_switch, parse_switch, parse_affine_for, parse_affine_apply, parse_affine_access,
    parse_external_buffers, parse_yield, parse_if, parse_condition, parse_execute_region,
    parse_memref_cast;

/* generic.c, unknown.c */
op_parser parse_generic, parse_unknown;
bool at_op_end(struct mlir_parser *p); /* by the look of what follows */

/* normalize.c, check.c. Until then, an op's mark is its struct op_spec. */
void normalize(struct mlir_parser *p);
void check_shape(struct mlir_parser *p, const struct ir_op *op);
void check_uses(struct mlir_parser *p, struct ir_op *op);

#endif
