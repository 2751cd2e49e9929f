#include "driver/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct content {
    void (*write)(FILE *out, const void *context);
    const void *context;
};

static bool fill_and_close(FILE *out, struct content content)
{
    if (!out)
        return false;
    content.write(out, content.context);
    bool failed = ferror(out);
    return fclose(out) == 0 && !failed;
}

static bool replace_file(const char *path, struct content content)
{
    g_autofree char *draft = g_strconcat(path, ".XXXXXX", NULL);
    int descriptor = g_mkstemp_full(draft, O_WRONLY, 0666);
    if (descriptor < 0)
        return false;
    if (fill_and_close(fdopen(descriptor, "wb"), content) && rename(draft, path) == 0)
        return true;
    int cause = errno;
    unlink(draft);
    errno = cause;
    return false;
}

bool write_output_with(const char *path, void (*write)(FILE *out, const void *context),
                       const void *context, const struct origin *named_at,
                       struct findings *findings)
{
    /* Renaming a new file into place would replace a device, a pipe or a link itself. */
    struct content content = {write, context};
    struct stat status;
    bool special = stat(path, &status) == 0 && !S_ISREG(status.st_mode);
    g_autofree char *target = realpath(path, NULL);
    return (special ? fill_and_close(fopen(path, "wb"), content)
                    : replace_file(target ? target : path, content)) ||
           refuse_input(findings, named_at, "cannot write %s: %s", path, g_strerror(errno));
}

struct bytes {
    const void *start;
    size_t size;
};

static void write_bytes(FILE *out, const void *context)
{
    const struct bytes *bytes = context;
    fwrite(bytes->start, 1, bytes->size, out);
}

bool write_output(const char *path, const void *bytes, size_t size, const struct origin *named_at,
                  struct findings *findings)
{
    return write_output_with(path, write_bytes, &(struct bytes){bytes, size}, named_at, findings);
}

bool is_same_file(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && S_ISREG(first.st_mode) &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}
