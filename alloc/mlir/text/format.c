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
    return letter == 'I' || letter == 'N' || letter == 'E' || letter == 'S' || letter == 'A' ||
           letter == 'L' || letter == 'Y';
}

static bool is_lower(char c)
{
    return (c >= 'a' && c <= 'z') || c == '_';
}

static size_t literal_length(const char *format)
{
    size_t length = 1;
    while (is_lower(*format) && is_lower(format[length]))
        length++;
    return *format == '-' ? 2 : length;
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
            spec->operands[strlen(spec->operands)] = *at;
        if (*at == 'N')
            spec->numbers[spec->number_count++] = *key;
        if (takes_key(*at) && depth == 0)
            spec->needs[spec->need_count++] = *key;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(spec->syntax->needs) && spec->syntax->needs[i]; i++)
        spec->needs[spec->need_count++] = spec->syntax->needs[i];
}

static bool at_item(struct parser *p, char letter)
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

/* Whether the text has the literals that start a group, and then its first item. */
static bool at_group(struct parser *p, const char *format)
{
    if (!g_ascii_isupper(*format) && peek(p) != *format)
        return false;
    struct cursor start = p->cursor;
    bool matches = true;
    for (; matches && !g_ascii_isupper(*format) && *format != '}' && *format != '{';
         format += literal_length(format))
        matches = *format == ' ' || accept_text(p, format, literal_length(format));
    matches = matches && at_item(p, *format);
    p->cursor = start;
    return matches;
}

static struct ir_attr parse_plain_number(struct parser *p)
{
    return peek(p) == '%' ? IR_VALUE(parse_value(p)) : IR_INT(scan_integer(p));
}

static void parse_keyed(struct parser *p, struct draft *draft, char letter, enum ir_key key)
{
    struct cursor where = p->cursor;
    size_t first = p->attrs.count;
    char word[32] = "";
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
            memcpy(word, text.text, MIN(text.length, sizeof word - 1));
            push_attr(p, key, conform_attr(p, where, key, IR_STRING(word)));
            break;
        }
        /* fall through */
    default:
        push_attr(p, key, conform_attr(p, where, key, parse_attr(p)));
    }
}

/* Other dialects keep nothing that matters in the dictionary of a custom form. */
static void parse_own_dictionary(struct parser *p, const struct draft *draft)
{
    size_t attrs = p->attrs.count;
    parse_dictionary(p, draft->spec->is_aie);
    if (draft->spec->kind >= IR_FUNC && draft->spec->kind < IR_KIND_COUNT)
        p->attrs.count = attrs;
}

static void accept_dictionary(struct parser *p, const struct draft *draft)
{
    if ((peek(p) == '{' && p->cursor.at[1] != '-') || ACCEPT(p, "attributes"))
        parse_own_dictionary(p, draft);
}

static void parse_item(struct parser *p, struct draft *draft, char letter)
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

void parse_format(struct parser *p, struct draft *draft, const char *format, const uint16_t *keys)
{
    for (; *format; format++) {
        if (*format >= 'A' && *format <= 'Z') {
            if (takes_key(*format))
                parse_keyed(p, draft, *format, *keys++);
            else
                parse_item(p, draft, *format);
        } else if (*format == '{') {
            for (int depth = !at_group(p, format + 1); depth; keys += takes_key(*format)) {
                format++;
                depth += (*format == '{') - (*format == '}');
            }
        } else if (is_lower(*format) || *format == '-') {
            size_t length = literal_length(format);
            if (!accept_text(p, format, length))
                expect_text(p, arena_strndup(&p->scratch, format, length));
            format += length - 1;
        } else if (*format != '}' && *format != ' ' && !accept(p, *format)) {
            expect(p, *format);
        }
    }
}

void parse_tail(struct parser *p, struct draft *draft)
{
    accept_dictionary(p, draft);
    if (accept(p, ':')) {
        parse_types(p, draft);
        accept_dictionary(p, draft);
    }
}
