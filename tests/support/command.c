#include "tests/support/command.h"

#include "tests/support/test.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

void ran_clear(struct ran *result)
{
    g_free(result->out);
    g_free(result->err);
    json_decref(result->json);
}

struct ran run_shell(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *line = g_strdup_vprintf(format, args);
    va_end(args);
    g_autofree char *script = g_strconcat("PATH=${AIESIM%/*}:$PATH; ", line, NULL);
    char *argv[] = {"/bin/sh", "-c", script, NULL};
    struct ran result = {0};
    int status;
    assert_non_null(g_getenv("AIESIM"));
    assert_true(g_spawn_sync(NULL, argv, NULL,
                             G_SPAWN_STDIN_FROM_DEV_NULL | G_SPAWN_LEAVE_DESCRIPTORS_OPEN, NULL,
                             NULL, &result.out, &result.err, &status, NULL));
    result.status = WEXITSTATUS(status);
    if (!WIFEXITED(status) || result.status > 125 || strstr(result.err, "Sanitizer") ||
        strstr(result.err, "runtime error"))
        fail_msg("'%s' crashed:\n%s", line, result.err);
    result.json = json_loads(result.out, 0, NULL);
    return result;
}

int enter_scratch(void **state)
{
    char *home = g_get_current_dir();
    *state = home;
    g_autofree char *scenarios = g_build_filename(home, "scenarios", NULL);
    g_autofree char *scratch = g_dir_make_tmp("aiesim-test-XXXXXX", NULL);
    return !scratch || chdir(scratch) != 0 || symlink(scenarios, "scenarios") != 0;
}

int leave_scratch(void **state)
{
    g_autofree char *home = *state;
    g_autofree char *scratch = g_get_current_dir();
    char *argv[] = {"rm", "-r", scratch, NULL};
    return !strstr(scratch, "/aiesim-test-") || chdir(home) != 0 ||
           !g_spawn_sync(NULL, argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL, NULL, NULL);
}

void put_file(const char *path, const char *text)
{
    assert_true(
        g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0644, NULL));
}

json_t *json_at(json_t *root, const char *path)
{
    g_auto(GStrv) steps = g_strsplit(path, ".", 0);
    for (char **step = steps; *step; step++)
        root = json_is_array(root) ? json_array_get(root, strtoul(*step, NULL, 10))
                                   : json_object_get(root, *step);
    return root;
}

const char *json_text_at(json_t *root, const char *path)
{
    const char *text = json_string_value(json_at(root, path));
    if (!text)
        fail_msg("the JSON has no text at %s", path);
    return text;
}

void check_examples(const struct example *examples, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        g_auto(ran) run = run_shell("{ %s; } 2>&1", examples[i].line);
        if (run.status != examples[i].status || !strstr(run.out, examples[i].says))
            fail_msg("%s\nshould give %d and say \"%s\", but gave %d:\n%s", examples[i].line,
                     examples[i].status, examples[i].says, run.status, run.out);
    }
}
