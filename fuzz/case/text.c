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

/* The pieces are too short to be worth a call each, so they are copied byte by byte. */
void text_put(struct case_text *text, const char *pattern, ...)
{
    va_list args;
    va_start(args, pattern);
    size_t longest = strlen(pattern) * MOST_DIGITS; /* but for its strings */
    reserve(text, longest);
    char *next = text->bytes + text->length;
    for (char letter; (letter = *pattern++);) {
        if (letter == '$') {
            next = put_number(next, va_arg(args, unsigned));
        } else if (letter != '~') {
            *next++ = letter;
        } else {
            const char *string = va_arg(args, const char *);
            size_t length = strlen(string);
            text->length = (size_t)(next - text->bytes);
            reserve(text, length + longest);
            next = mempcpy(text->bytes + text->length, string, length);
        }
    }
    text->length = (size_t)(next - text->bytes);
    va_end(args);
}
