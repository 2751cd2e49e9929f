/* Buffered text for exports of millions of lines, where printf would take most of the time. */
#ifndef AIESIM_SIM_OBSERVE_TRACE_PEN_H
#define AIESIM_SIM_OBSERVE_TRACE_PEN_H

#include <glib.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { PEN_BYTES = 64 << 10 }; /* stays in the cache */

struct pen {
    FILE *out;
    size_t used;
    char bytes[PEN_BYTES];
};

void pen_flush(struct pen *pen);
/* In decimal, with leading zeros up to `digits`. */
void pen_number(struct pen *pen, uint64_t number, unsigned digits);
void pen_printf(struct pen *pen, const char *format, ...) G_GNUC_PRINTF(2, 3);

static inline void pen_bytes(struct pen *pen, const char *bytes, size_t count)
{
    if (count > PEN_BYTES - pen->used) {
        pen_flush(pen);
        fwrite(bytes, 1, count, pen->out);
        return;
    }
    memcpy(pen->bytes + pen->used, bytes, count);
    pen->used += count;
}

static inline void pen_text(struct pen *pen, const char *text)
{
    pen_bytes(pen, text, strlen(text));
}

static inline void pen_char(struct pen *pen, char character)
{
    pen_bytes(pen, &character, 1);
}

#endif
