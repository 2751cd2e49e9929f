/* The pen writes what printf would, across the ends of its buffer. */
#include "sim/observe/trace/pen.h"
#include "tests/support/test.h"

#include <inttypes.h>
#include <stdlib.h>

TEST(writes_what_printf_would)
{
    char *written;
    size_t size;
    g_autofree struct pen *pen = g_new0(struct pen, 1);
    g_autofree char *long_text = g_strnfill(PEN_BYTES + 1, 'x');
    g_autoptr(GString) expected = g_string_new(long_text);
    pen->out = open_memstream(&written, &size);
    pen_text(pen, long_text);
    for (unsigned turn = 0; turn < 20000; turn++) {
        uint64_t number = turn % 2 ? UINT64_MAX >> turn / 2 % 64 : turn / 2;
        pen_number(pen, number, 3);
        pen_printf(pen, " %u\n", turn);
        g_string_append_printf(expected, "%03" PRIu64 " %u\n", number, turn);
    }
    pen_flush(pen);
    assert_int_equal(fclose(pen->out), 0);
    assert_true(strcmp(written, expected->str) == 0);
    free(written);
}
