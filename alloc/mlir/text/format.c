/* Reads the custom form of an op from a format.
 *
 * Punctuation and lower-case words stand for themselves. {...} is taken only if its start is there.
 * These letters take the next key:          These take none:
 *   I  a whole number                         V  an operand       W  any number of operands
 *   N  that, or an SSA value                  Z  a tile           K  a lock      M  a memref
 *   E  an enum's word                         B  a successor      G  a region    P  its arguments
 *   S  a symbol                               U  `: types`, if there
 *   A  any attribute     L  a, b, c           T  a dictionary, then the same
 *   Y  as T, keeping the last type            X  a token or group, to be skipped
 * Every op may end in a dictionary, types and a dictionary; its results have the last types. */
#include "alloc/mlir/text/parser.h"

static bool takes_key(char letter)
{
    static const bool keyed[128] = {
        ['I'] = 1, ['N'] = 1, ['E'] = 1, ['S'] = 1, ['A'] = 1, ['L'] = 1, ['Y'] = 1};
    return keyed[(unsigned char)letter];
}

static bool is_lower(char c)
{
    return (c >= 'a' && c <= 'z') || c == '_';
}

static size_t literal_length(const char *format)
{
    if (!is_lower(*format))
        return *format == '-' ? 2 : 1;
    size_t length = 1;
    while (is_lower(format[length]))
        length++;
    return length;
}

void derive_shape(struct op_spec *spec)
{
    const uint16_t *key = spec->syntax->keys;
    int depth = 0;
    for (const char *at = spec->syntax->format; *at; key += takes_key(*at++)) {
        depth += (*at == '{') - (*at == '}');
        spec->is_variadic |= *at == 'W';
        spec->regions = (uint8_t)(spec->regions + (*at == 'G'));
        spec->successors = (uint8_t)(spec->successors + (*at == 'B'));
        if (strchr("VZKM", *at))
            spec->operands[spec->operand_count++] = *at;
        if (*at == 'N')
            spec->numbers[spec->number_count++] = *key;
        if (takes_key(*at) && depth == 0)
            spec->needs[spec->need_count++] = *key;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(spec->syntax->needs) && spec->syntax->needs[i]; i++)
        spec->needs[spec->need_count++] = spec->syntax->needs[i];
}

static bool at_item(struct mlir_parser *p, char letter)
{
    switch (letter) {
    case 'I':
        return at_number(p);
    case 'N':
    case 'L':
        return at_number(p) || peek(p) == '%';
    case 'E':
        return is_letter(peek(p)) || peek(p) == '"';
    case 'S':
        return peek(p) == '@';
    case 'G':
        return at_region(p);
    case 'P':
        return peek(p) == '(';
    case 'A':
        return peek(p) && (is_letter(peek(p)) || strchr("[<#\"", peek(p)));
    case 'V':
    case 'Z':
        return peek(p) == '%';
    default:
        return true;
    }
}

/* Takes the literals that start a group, if they are there and its first item follows them.
 * Returns the rest of the format, or NULL. */
static const char *enter_group(struct mlir_parser *p, const char *format)
{
    if (!g_ascii_isupper(*format) && peek(p) != *format)
        return NULL;
    struct cursor start = p->cursor;
    for (size_t length; format && !g_ascii_isupper(*format) && *format != '}';) {
        length = literal_length(format);
        format = *format == ' ' || accept_text(p, format, length) ? format + length : NULL;
    }
    if (format && at_item(p, *format))
        return format;
    p->cursor = start;
    return NULL;
}

struct ir_attr parse_plain_number(struct mlir_parser *p)
{
    return peek(p) == '%' ? IR_VALUE(parse_value(p)) : IR_INT(scan_integer(p));
}

static void parse_keyed(struct mlir_parser *p, struct draft *draft, char letter, enum ir_key key)
{
    struct cursor where = p->cursor;
    size_t first = p->attrs.count;
    switch (letter) {
    case 'I':
        push_attr(p, key, conform_attr(p, where, key, IR_INT(scan_integer(p))));
        break;
    case 'N':
        push_attr(p, key, parse_plain_number(p));
        break;
    case 'S':
        push_attr(p, key, conform_attr(p, where, key, IR_STRING(scan_symbol(p))));
        break;
    case 'L':
        do
            push_attr(p, KEY_NONE, parse_plain_number(p));
        while (accept(p, ','));
        push_attr(p, key, pop_items(p, first, ATTR_LIST));
        break;
    case 'Y':
        PARSE_FORMAT(p, draft, "T", 0);
        if (p->types.count == draft->types)
            fail_expecting(p, "':' and a type");
        push_attr(p, key, IR_TYPE(p->types.items[p->types.count - 1]));
        break;
    case 'E':
        if (is_letter(peek(p))) {
            struct slice text = scan_word(p);
            char word[32] = "";
            memcpy(word, text.text, MIN(text.length, sizeof word - 1));
            push_attr(p, key, conform_attr(p, where, key, IR_STRING(word)));
            break;
        }
        /* fall through */
    default:
        parse_keyed_value(p, key);
    }
}

/* Other dialects keep nothing that matters in the dictionary of a custom form. */
static void parse_own_dictionary(struct mlir_parser *p, const struct draft *draft)
{
    size_t attrs = p->attrs.count;
    parse_dictionary(p, draft->spec->is_aie);
    if (draft->spec->kind >= IR_FUNC && draft->spec->kind < IR_KIND_COUNT)
        p->attrs.count = attrs;
}

static void accept_dictionary(struct mlir_parser *p, const struct draft *draft)
{
    if ((peek(p) == '{' && p->cursor.at[1] != '-') || ACCEPT(p, "attributes"))
        parse_own_dictionary(p, draft);
}

static void parse_item(struct mlir_parser *p, struct draft *draft, char letter)
{
    switch (letter) {
    case 'W':
        parse_values(p);
        break;
    case 'B':
        parse_successor(p);
        break;
    case 'G':
        if (ACCEPT(p, "attributes"))
            parse_own_dictionary(p, draft);
        parse_region(p, draft);
        break;
    case 'X':
        skip_token(p);
        break;
    case 'P':
        parse_arguments(p);
        break;
    case 'T':
        accept_dictionary(p, draft);
        /* fall through */
    case 'U':
        if (accept(p, ':'))
            parse_types(p, draft);
        break;
    default:
        PUSH(p, operands,
             peek(p) == '@' && (letter == 'K' || letter == 'M') ? parse_symbol_use(p)
                                                                : parse_value(p));
    }
}

/* Groups do not nest. Returns the closing brace. */
static const char *skip_group(const char *format, const uint16_t **keys)
{
    for (; *format != '}'; format++)
        *keys += takes_key(*format);
    return format;
}

void parse_format(struct mlir_parser *p, struct draft *draft, const char *format,
                  const uint16_t *keys)
{
    while (*format) {
        char letter = *format++;
        if (takes_key(letter)) {
            parse_keyed(p, draft, letter, *keys++);
        } else if (g_ascii_isupper(letter)) {
            parse_item(p, draft, letter);
        } else if (letter == '{') {
            const char *rest = enter_group(p, format);
            format = rest ? rest : skip_group(format, &keys) + 1;
        } else if (is_lower(letter) || letter == '-') {
            size_t length = literal_length(--format);
            if (!accept_text(p, format, length))
                expect_text(p, arena_strndup(&p->scratch, format, length));
            format += length;
        } else if (letter != '}' && letter != ' ' && !accept(p, letter)) {
            expect(p, letter);
        }
    }
}

void parse_tail(struct mlir_parser *p, struct draft *draft)
{
    accept_dictionary(p, draft);
    if (accept(p, ':')) {
        parse_types(p, draft);
        accept_dictionary(p, draft);
    }
}
