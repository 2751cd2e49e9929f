#include "fuzz/case/text.h"

#include <string.h>

enum { FIRST_CAPACITY = 12 << 10 };

static void append(struct text *text, const char *bytes, size_t length)
{
    if (text->length + length >= text->capacity) {
        text->capacity = MAX(2 * (text->length + length), (size_t)FIRST_CAPACITY);
        char *grown = arena_alloc(text->arena, text->capacity);
        text->bytes = text->length ? memcpy(grown, text->bytes, text->length) : grown;
    }
    memcpy(text->bytes + text->length, bytes, length);
    text->length += length;
}

static void append_number(struct text *text, unsigned number)
{
    char digits[16], *first = digits + sizeof digits;
    do
        *--first = (char)('0' + number % 10);
    while (number /= 10);
    append(text, first, (size_t)(digits + sizeof digits - first));
}

void text_put(struct text *text, const char *pattern, ...)
{
    va_list args;
    va_start(args, pattern);
    while (*pattern) {
        size_t plain = strcspn(pattern, "$~");
        append(text, pattern, plain);
        pattern += plain;
        if (*pattern == '$') {
            append_number(text, va_arg(args, unsigned));
        } else if (*pattern == '~') {
            const char *string = va_arg(args, const char *);
            append(text, string, strlen(string));
        }
        pattern += *pattern != '\0';
    }
    va_end(args);
}
