/* Tokens, and the parser's errors. */
#include "alloc/mlir/text/parser.h"

struct origin *origin_at(struct mlir_parser *p, struct cursor cursor)
{
    struct origin *origin = ARENA_NEW(p->ir->arena, struct origin);
    origin->file = p->source;
    origin->line = cursor.line;
    origin->column = (uint32_t)(cursor.at - cursor.line_start) + 1;
    return origin;
}

void fail_at(struct mlir_parser *p, const struct origin *origin, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    findings_vadd(p->ir->findings, FINDING_INPUT, SEVERITY_ERROR, origin, format, args);
    va_end(args);
    longjmp(p->failure, 1);
}

const bool word_parts[256] = {
    ['a' ... 'z'] = true, ['A' ... 'Z'] = true, ['0' ... '9'] = true,
    ['_'] = true,         ['.'] = true,         ['$'] = true,
};

void fail_expecting(struct mlir_parser *p, const char *what)
{
    const char *at = p->cursor.at;
    if (!*at)
        FAIL(p, "the file ends where %s should follow", what);
    if (!g_ascii_isprint(*at))
        FAIL(p, "expected %s, not the byte 0x%02X", what, (unsigned char)*at);
    int length = 1;
    while (length < 40 && (is_word_part(*at) || strchr("%@^#!", *at)) && is_word_part(at[length]))
        length++;
    FAIL(p, "expected %s, not '%.*s'", what, length, at);
}

void enter_nesting(struct mlir_parser *p)
{
    if (++p->depth > MAX_NESTING)
        FAIL(p, "this is nested more than %d deep, which is the limit", MAX_NESTING);
}

static bool ends_line(const char *at)
{
    return *at == '\n' || (*at == '\r' && at[1] != '\n');
}

void skip_space(struct mlir_parser *p)
{
    const char *at = p->cursor.at;
    for (;;) {
        while (*at == ' ')
            at++;
        if (ends_line(at)) {
            p->cursor.line++;
            p->cursor.line_start = ++at;
        } else if (*at >= '\t' && *at <= '\r') {
            at++;
        } else if (at[0] == '\xC2' && at[1] == '\xA0') { /* a no-break space, from a web page */
            at += 2;
        } else if (at[0] == '/' && at[1] == '/') {
            at += strcspn(at, "\r\n");
        } else {
            break;
        }
    }
    p->cursor.at = at;
}

void fail_expecting_mark(struct mlir_parser *p, char punctuation)
{
    fail_expecting(p, (const char[]){'\'', punctuation, '\'', 0});
}

void expect_text(struct mlir_parser *p, const char *text)
{
    if (!accept_text(p, text, strlen(text)))
        fail_expecting(p, arena_printf(&p->scratch, "'%s'", text));
}

struct slice scan_word(struct mlir_parser *p)
{
    struct slice word = peek_word(p);
    if (!word.length)
        fail_expecting(p, "a word");
    advance(p, word.length);
    return word;
}

struct slice scan_name(struct mlir_parser *p)
{
    const char *start = p->cursor.at, *end = start + 1;
    while (is_word_part(*end) || (*end == '-' && end[1] != '>'))
        end++;
    if (end == start + 1)
        FAIL(p, "a name should follow '%c'", *start);
    advance(p, (size_t)(end - start));
    return (struct slice){start, (size_t)(end - start)};
}

static const char *closing_quote(struct mlir_parser *p)
{
    const char *end = p->cursor.at + 1;
    for (;; end += 2) {
        end += strcspn(end, "\"\\\n");
        if (*end == '"')
            return end;
        if (*end != '\\' || !end[1] || end[1] == '\n')
            FAIL(p, "this string has no closing quote");
    }
}

const char *scan_string(struct mlir_parser *p)
{
    const char *at = p->cursor.at + 1, *end = closing_quote(p);
    char *text = arena_alloc(p->ir->arena, (size_t)(end - at) + 1), *out = text;
    for (; at < end; at++) {
        if (*at != '\\') {
            *out++ = *at;
        } else if (g_ascii_isxdigit(at[1]) && g_ascii_isxdigit(at[2])) {
            *out++ = (char)(g_ascii_xdigit_value(at[1]) * 16 + g_ascii_xdigit_value(at[2]));
            at += 2;
        } else {
            at++;
            *out++ = (char)(*at == 'n' ? '\n' : *at == 't' ? '\t' : *at);
        }
    }
    advance(p, (size_t)(end + 1 - p->cursor.at));
    return text;
}

struct slice scan_key(struct mlir_parser *p)
{
    const char *quoted = peek(p) == '"' ? scan_string(p) : NULL;
    return quoted ? (struct slice){quoted, strlen(quoted)} : scan_word(p);
}

const char *scan_symbol(struct mlir_parser *p)
{
    if (peek(p) != '@')
        fail_expecting(p, "a @name");
    if (p->cursor.at[1] == '"') {
        p->cursor.at++;
        return scan_string(p);
    }
    struct slice name = scan_name(p);
    return names_intern(p->ir->arena, &p->names, name.text, name.length)->text + 1;
}

/* Up to 64 bits of either sign; larger unsigned numbers wrap, as they do in an i64. */
int64_t scan_any_integer(struct mlir_parser *p)
{
    if (!at_number(p))
        fail_expecting(p, "a whole number");
    bool negative = peek(p) == '-', overflows = false;
    const char *at = p->cursor.at + negative;
    uint64_t number = 0;
    if (at[0] == '0' && (at[1] | 32) == 'x' && g_ascii_isxdigit(at[2])) {
        for (at += 2; g_ascii_isxdigit(*at); at++) {
            overflows |= number >> 60 != 0;
            number = number << 4 | (uint64_t)g_ascii_xdigit_value(*at);
        }
    } else {
        for (; is_digit(*at); at++) {
            overflows |= __builtin_mul_overflow(number, 10U, &number);
            overflows |= __builtin_add_overflow(number, (uint64_t)(*at - '0'), &number);
        }
    }
    if (overflows || (negative && number > (uint64_t)INT64_MAX + 1))
        FAIL(p, "this number does not fit in 64 bits");
    advance(p, (size_t)(at - p->cursor.at));
    return (int64_t)(negative ? 0 - number : number);
}

bool at_float(const struct mlir_parser *p)
{
    const char *at = p->cursor.at + 1;
    while (is_digit(*at))
        at++;
    return *at == '.';
}

double scan_float(struct mlir_parser *p)
{
    char *end;
    double number = g_ascii_strtod(p->cursor.at, &end);
    advance(p, (size_t)(end - p->cursor.at));
    return number;
}

static void skip_group(struct mlir_parser *p, char closer)
{
    struct cursor start = p->cursor;
    enter_nesting(p);
    advance(p, 1);
    while (!accept(p, closer)) {
        if (!peek(p) || strchr(")]}", peek(p)))
            fail_at(p, origin_at(p, start), "this '%c' is never closed", *start.at);
        if (is_digit(peek(p))) /* initial values are long lists of numbers */
            advance(p, strspn(p->cursor.at, "0123456789, "));
        else
            skip_token(p);
    }
    p->depth--;
}

void skip_token(struct mlir_parser *p)
{
    static const char openers[] = "([{<", closers[] = ")]}>";
    const char *at = p->cursor.at, *opener = strchr(openers, *at);
    if (!*at)
        fail_expecting(p, "more");
    if (*at == '"')
        advance(p, (size_t)(closing_quote(p) + 1 - at));
    else if (ACCEPT(p, "->") || ACCEPT(p, "<="))
        return;
    else if (opener)
        skip_group(p, closers[opener - openers]);
    else
        advance(p, MAX(peek_word(p).length, 1));
}
