#include "fuzz/judge/external.h"

#include "load/file.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LOG_BYTES = 64 << 10, POLL_US = 500, SHELL_SIGNAL_BASE = 128, OPEN_FOLDERS = 8 };

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int type G_GNUC_UNUSED, struct FTW *place G_GNUC_UNUSED)
{
    return remove(path);
}

/* A compiler may leave files of its own beside its output. */
static void remove_folder(const char *path)
{
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

bool external_open(struct external_compiler *compiler, const char *command, double seconds,
                   const atomic_bool *stop, struct findings *findings)
{
    *compiler = (struct external_compiler){.command = command, .seconds = seconds, .stop = stop};
    g_autoptr(GError) error = NULL;
    if (!g_shell_parse_argv(command, NULL, &compiler->words, &error))
        return refuse_input(findings, NULL, "--compiler cannot be split into words: %s",
                            error->message);
    if (!strstr(command, "{mlir}") || !strstr(command, "{insts}"))
        return refuse_input(
            findings, NULL,
            "--compiler must name both files, as in 'my-compiler {mlir} -o {insts}'");
    g_autofree char *program = g_find_program_in_path(compiler->words[0]);
    if (!program)
        return refuse_input(findings, NULL, "--compiler: there is no program named '%s'",
                            compiler->words[0]);
    compiler->scratch = g_dir_make_tmp("aiesim-fuzz-XXXXXX", &error);
    return compiler->scratch || refuse_input(findings, NULL, "%s", error->message);
}

void external_close(struct external_compiler *compiler)
{
    if (compiler->scratch)
        remove_folder(compiler->scratch);
    g_free(compiler->scratch);
    g_strfreev(compiler->words);
}

struct run_files {
    const char *folder, *mlir, *insts, *log;
};

static char **fill_in(struct arena *arena, char *const *words, const struct run_files *files)
{
    char **filled = ARENA_ARRAY(arena, char *, g_strv_length((char **)words) + 1);
    for (size_t i = 0; words[i]; i++) {
        g_autoptr(GString) word = g_string_new(words[i]);
        g_string_replace(word, "{mlir}", files->mlir, 0);
        g_string_replace(word, "{insts}", files->insts, 0);
        filled[i] = arena_strdup(arena, word->str);
    }
    return filled;
}

/* In a process group of its own, Ctrl-C does not look like a crash, and a time-out ends the
 * compiler's children too. Returns an errno. */
static int spawn(pid_t *child, char *const *words, const char *log)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log, O_WRONLY | O_CREAT, 0600);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    int error = posix_spawnp(child, words[0], &actions, &attributes, words, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

/* False if it had to be killed. */
static bool wait_for(pid_t child, const struct external_compiler *compiler, int *status)
{
    int64_t deadline = g_get_monotonic_time() + (int64_t)(compiler->seconds * G_USEC_PER_SEC);
    while (waitpid(child, status, WNOHANG) == 0) {
        if (*compiler->stop || g_get_monotonic_time() > deadline) {
            kill(-child, SIGKILL);
            waitpid(child, status, 0);
            return false;
        }
        g_usleep(POLL_US);
    }
    return true;
}

static const char *read_log(struct arena *arena, const char *path)
{
    char log[LOG_BYTES];
    FILE *file = fopen(path, "rbe");
    size_t length = file ? fread(log, 1, LOG_BYTES, file) : 0;
    if (file)
        fclose(file);
    return arena_strndup(arena, log, length);
}

/* The scratch folder's name differs from run to run, and means nothing to the reader. */
static const char *without_folder(struct arena *arena, const char *log, const char *folder)
{
    g_autoptr(GString) text = g_string_new(log);
    g_string_replace(text, arena_printf(arena, "%s/", folder), "", 0);
    return arena_strdup(arena, text->str);
}

static const char *first_error(struct arena *arena, const char *log, int status)
{
    const char *marked = strcasestr(log, "error: ");
    const char *error = marked ? marked + strlen("error: ") : strcasestr(log, "error");
    return error ? arena_strndup(arena, error, strcspn(error, "\n"))
                 : arena_printf(arena, "the compiler ended with status %d", status);
}

static void read_output(struct arena *arena, const char *path, struct external_run *run)
{
    struct findings findings = {.arena = arena};
    const struct input_file *file = file_read(path, NULL, &findings);
    struct stream stream;
    run->accepted =
        file && file->kind == FILE_STREAM && stream_decode(&file->words, false, &stream, &findings);
    if (run->accepted) {
        run->bytes = file->bytes;
        run->size = file->size;
        run->instructions = stream.insns;
        return;
    }
    run->broke = true;
    run->failure = FAILURE_OUTPUT;
    run->message =
        file ? "the compiler reported success, but its output is not a sound instruction stream"
             : "the compiler reported success, but wrote no instructions";
}

static void run_in(struct arena *arena, const struct external_compiler *compiler,
                   const struct run_files *files, struct external_run *run)
{
    pid_t child;
    int status = 0, error = spawn(&child, fill_in(arena, compiler->words, files), files->log);
    if (error) {
        run->message = arena_printf(arena, "the compiler cannot be started: %s", g_strerror(error));
        return;
    }
    bool ended = wait_for(child, compiler, &status);
    run->log = without_folder(arena, read_log(arena, files->log), files->folder);
    /* A wrapper script reports the signal that ended its last command. */
    int signal = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status) - SHELL_SIGNAL_BASE;
    if (!ended && *compiler->stop) {
        run->interrupted = true;
        run->message = "the campaign was stopped";
    } else if (!ended) {
        run->broke = true;
        run->failure = FAILURE_TIMEOUT;
        run->message =
            arena_printf(arena, "the compiler was still running after %g s", compiler->seconds);
    } else if (signal > 0 && signal <= SIGSYS) {
        run->broke = true;
        run->failure = FAILURE_CRASH;
        run->message = arena_printf(arena, "the compiler was ended by signal %d (%s)", signal,
                                    g_strsignal(signal));
    } else if (WEXITSTATUS(status)) {
        run->message = first_error(arena, run->log, WEXITSTATUS(status));
    } else {
        read_output(arena, files->insts, run);
    }
}

struct external_run run_external(struct arena *arena, const struct external_compiler *compiler,
                                 const char *mlir)
{
    struct external_run run = {.log = ""};
    char *folder = arena_printf(arena, "%s/XXXXXX", compiler->scratch);
    bool has_folder = g_mkdtemp(folder) != NULL;
    struct run_files files = {folder, arena_printf(arena, "%s/design.mlir", folder),
                              arena_printf(arena, "%s/insts.bin", folder),
                              arena_printf(arena, "%s/compiler.log", folder)};
    if (has_folder &&
        g_file_set_contents_full(files.mlir, mlir, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL))
        run_in(arena, compiler, &files, &run);
    else
        run.message = arena_printf(arena, "cannot write %s: %s", files.mlir, g_strerror(errno));
    if (has_folder)
        remove_folder(folder);
    return run;
}

const char *external_version(struct arena *arena, const struct external_compiler *compiler)
{
    char **words = ARENA_ARRAY(arena, char *, g_strv_length(compiler->words) + 2), **next = words;
    for (char **word = compiler->words; *word && **word != '-' && !strchr(*word, '{'); word++)
        *next++ = *word;
    *next = "--version";
    const char *log = arena_printf(arena, "%s/version", compiler->scratch);
    pid_t child;
    int status;
    if (spawn(&child, words, log) || !wait_for(child, compiler, &status) || status)
        return NULL;
    char *version = g_strstrip(arena_strdup(arena, read_log(arena, log)));
    return *version ? version : NULL;
}
