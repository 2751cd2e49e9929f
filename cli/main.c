/* aiesim: picks the command. */
#include "cli/commands.h"
#include "driver/help.h"
#include "driver/report.h"
#include "load/scenario/values.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

static const struct command {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} commands[] = {
    {"view", view_command, "show the run in a window"},
    {"compile", compile_command, "turn a runtime sequence into instructions"},
    {"dump", dump_command, "decode instructions or a configuration"},
    {"fuzz", fuzz_command, "look for allocator bugs with random sequences"},
    {"init", init_command, "write a scenario file for a design"},
    {"keys", keys_command, "list every scenario key"},
};

static const char statuses[] =
    "Exit status:\n"
    "  0  ok         no error; there may be warnings\n"
    "  1  fault      an error that no timing avoids\n"
    "  2  rejected   bad input or usage, or the design does not compile\n"
    "  3  undecided  something that bears on the answer is not modelled or not known\n"
    "  4  race       an error under some timings and not under others\n"
    "A scenario with an [expect] section gives 0 exactly when that section holds.";

static bool is_bare_word(const char *word)
{
    return *word && !word[strspn(word, G_CSET_a_2_z)];
}

static int refuse_command(const char *word, char **argv)
{
    struct arena arena = {0};
    struct guess guess = {.typed = word};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        guess_consider(&arena, &guess, commands[i].name);
    int status = refuse_usage(
        argv, arena_printf(&arena, "there is no file or command named '%s'%s", word,
                           guess.best ? guess_text(&arena, &guess) : "; see aiesim --help"));
    arena_free(&arena);
    return status;
}

static int run_command(int argc, char **argv)
{
    /* --json is every command's option, so it may come before the name. */
    int at = argc > 2 && strcmp(argv[1], "--json") == 0 ? 2 : 1;
    const char *word = argc > at ? argv[at] : "";
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (strcmp(word, commands[i].name) == 0) {
            argv[at] = argv[1];
            return commands[i].run(argc - 1, argv + 1);
        }
    if (is_bare_word(word) && !g_file_test(word, G_FILE_TEST_EXISTS))
        return refuse_command(word, argv);

    g_autoptr(GString) epilogue = g_string_new("Commands, each with a --help of its own:\n");
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        help_row(epilogue, commands[i].name, commands[i].summary);
    g_string_append_printf(epilogue, "\n%s", statuses);
    return judge_command(argc, argv, epilogue->str);
}

int main(int argc, char **argv)
{
    /* Past a limit on file size, a write then fails and its draft is removed. */
    signal(SIGXFSZ, SIG_IGN);
    report_lack_of_memory(argv);
    int status = run_command(argc, argv);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    fprintf(stderr, "aiesim: error: cannot write the output: %s\n", g_strerror(errno));
    return VERDICT_REJECTED;
}
