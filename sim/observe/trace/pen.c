#include "sim/observe/trace/pen.h"

enum { MOST_DIGITS = 20 }; /* of a 64-bit number */

void pen_flush(struct pen *pen)
{
    fwrite(pen->bytes, 1, pen->used, pen->out);
    pen->used = 0;
}

void pen_number(struct pen *pen, uint64_t number, unsigned digits)
{
    if (pen->used + MOST_DIGITS > PEN_BYTES)
        pen_flush(pen);
    unsigned count = 1;
    for (uint64_t power = 10; count < MOST_DIGITS && (power <= number || count < digits);
         power *= 10)
        count++;
    char *first = pen->bytes + pen->used;
    pen->used += count;
    for (char *digit = first + count; digit > first; number /= 10)
        *--digit = (char)('0' + number % 10);
}

void pen_printf(struct pen *pen, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    pen_text(pen, text);
}
