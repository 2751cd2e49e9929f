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

static inline void append(struct case_text *text, const char *bytes, size_t length)
{
    reserve(text, length);
    memcpy(text->bytes + text->length, bytes, length);
    text->length += length;
}

static void append_number(struct case_text *text, unsigned number)
{
    reserve(text, MOST_DIGITS);
    for (unsigned rest = number; rest /= 10;)
        text->length++;
    char *digit = text->bytes + text->length++;
    do
        *digit-- = (char)('0' + number % 10);
    while (number /= 10);
}

void text_put(struct case_text *text, const char *pattern, ...)
{
    va_list args;
    va_start(args, pattern);
    for (const char *mark; *(mark = pattern + strcspn(pattern, "$~")); pattern = mark + 1) {
        append(text, pattern, (size_t)(mark - pattern));
        if (*mark == '$') {
            append_number(text, va_arg(args, unsigned));
        } else {
            const char *string = va_arg(args, const char *);
            append(text, string, strlen(string));
        }
    }
    append(text, pattern, strlen(pattern));
    va_end(args);
}
