#include "driver/output.h"

#include "load/scenario/npy.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool fill_and_close(FILE *out, output_writer *write, const void *context)
{
    if (!out)
        return false;
    write(out, context);
    bool failed = ferror(out);
    return fclose(out) == 0 && !failed;
}

static bool replace_file(const char *path, output_writer *write, const void *context)
{
    g_autofree char *draft = g_strconcat(path, ".XXXXXX", NULL);
    int descriptor = g_mkstemp_full(draft, O_WRONLY, 0666);
    if (descriptor < 0)
        return false;
    if (fill_and_close(fdopen(descriptor, "wb"), write, context) && rename(draft, path) == 0)
        return true;
    int cause = errno;
    unlink(draft);
    errno = cause;
    return false;
}

/* An interrupt waits until the draft has its name, or is gone. */
static bool replace_undisturbed(const char *path, output_writer *write, const void *context)
{
    sigset_t interrupts, before;
    sigemptyset(&interrupts);
    sigaddset(&interrupts, SIGINT);
    sigaddset(&interrupts, SIGTERM);
    sigaddset(&interrupts, SIGHUP);
    sigaddset(&interrupts, SIGQUIT);
    pthread_sigmask(SIG_BLOCK, &interrupts, &before);
    bool replaced = replace_file(path, write, context);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return replaced;
}

bool is_standard_output(const char *path)
{
    return path && (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0);
}

bool write_output_with(const char *path, output_writer *write, const void *context,
                       const struct origin *named_at, struct findings *findings)
{
    if (is_standard_output(path)) {
        write(stdout, context); /* main() sees whether that failed */
        return true;
    }
    /* Renaming a new file into place would replace a device, a pipe or a link itself. */
    struct stat status;
    bool special = stat(path, &status) == 0 && !S_ISREG(status.st_mode);
    g_autofree char *target = realpath(path, NULL);
    return (special ? fill_and_close(fopen(path, "wb"), write, context)
                    : replace_undisturbed(target ? target : path, write, context)) ||
           refuse_input(findings, named_at, "cannot write %s: %s", path, g_strerror(errno));
}

static void write_bytes(FILE *out, const void *context)
{
    const struct byte_span *bytes = context;
    fwrite(bytes->bytes, 1, bytes->size, out);
}

bool write_output(const char *path, const void *bytes, size_t size, const struct origin *named_at,
                  struct findings *findings)
{
    return write_output_with(path, write_bytes, &(struct byte_span){bytes, size}, named_at,
                             findings);
}

/* The same for each spelling of a file that does not exist yet. */
static char *full_name(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path), *name = g_path_get_basename(path);
    g_autofree char *real = realpath(folder, NULL);
    return g_build_filename(real ? real : folder, name, NULL);
}

bool is_same_file(const char *output, const char *other)
{
    struct stat first, second;
    if (!other)
        return false;
    if (stat(is_standard_output(output) ? "/dev/stdout" : output, &first) == 0)
        return stat(other, &second) == 0 && S_ISREG(first.st_mode) &&
               first.st_dev == second.st_dev && first.st_ino == second.st_ino;
    g_autofree char *a = full_name(output), *b = full_name(other);
    return strcmp(a, b) == 0;
}
