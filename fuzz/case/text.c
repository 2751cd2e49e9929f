#include "fuzz/case/text.h"

#include <string.h>

enum { FIRST_CAPACITY = 12 << 10, MOST_DIGITS = 10 };

static void reserve(struct case_text *text, size_t length)
{
    if (text->length + length < text->capacity)
        return;
    text->capacity = MAX(2 * (text->length + length), (size_t)FIRST_CAPACITY);
    char *grown = arena_alloc(text->arena, text->capacity);
    text->bytes = text->length ? memcpy(grown, text->bytes, text->length) : grown;
}

static char *put_number(char *next, unsigned number)
{
    for (unsigned rest = number; rest /= 10;)
        next++;
    char *digit = next;
    do
        *digit-- = (char)('0' + number % 10);
    while (number /= 10);
    return next + 1;
}

static void put_bytes(struct case_text *text, const char *bytes, size_t length)
{
    reserve(text, length + MOST_DIGITS);
    memcpy(text->bytes + text->length, bytes, length);
    text->length += length;
}

void text_put(struct case_text *text, const char *pattern, ...)
{
    va_list args;
    va_start(args, pattern);
    for (;; pattern++) {
        size_t length = strcspn(pattern, "$~");
        put_bytes(text, pattern, length);
        pattern += length;
        if (!*pattern)
            break;
        if (*pattern == '$') {
            char *end = put_number(text->bytes + text->length, va_arg(args, unsigned));
            text->length = (size_t)(end - text->bytes);
        } else {
            const char *string = va_arg(args, const char *);
            put_bytes(text, string, strlen(string));
        }
    }
    va_end(args);
}
