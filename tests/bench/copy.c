/* The baseline for moving data. copy BYTES TIMES fills a buffer and copies it that many times. */
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    size_t bytes = strtoul(argv[1], NULL, 10), times = strtoul(argv[2], NULL, 10);
    char *from = malloc(2 * bytes);
    if (!from)
        return 2;
    /* Called through a volatile pointer, so that the compiler leaves no copy out. */
    void *(*volatile copy)(void *, const void *, size_t) = memcpy;
    memset(from, 1, bytes);
    for (size_t turn = 0; turn < times; turn++)
        copy(from + bytes, from, bytes);
    free(from);
    return 0;
}
