/* Runs the aiesim under test, and keeps a scratch folder for its files. */
#ifndef AIESIM_TESTS_SUPPORT_COMMAND_H
#define AIESIM_TESTS_SUPPORT_COMMAND_H

#include <glib.h>
#include <jansson.h>

typedef struct ran {
    int status;
    char *out, *err;
    json_t *json; /* standard output, if that is JSON */
} ran;

void ran_clear(struct ran *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ran, ran_clear)

/* Runs a line of shell in the current folder, where `aiesim` is the program under test. A death by
 * a signal fails the test. */
struct ran run_shell(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* The test runs in an empty folder with a link to scenarios/. */
#define SCRATCH_TEST(name) TEST_BETWEEN(name, enter_scratch, leave_scratch)
int enter_scratch(void **state);
int leave_scratch(void **state);
void put_file(const char *path, const char *text);

/* The value at a path such as "findings.0.kind", or NULL. */
json_t *json_at(json_t *root, const char *path);
const char *json_text_at(json_t *root, const char *path);

/* A line of shell, its exit status, and part of what it prints on either stream. */
struct example {
    const char *line;
    int status;
    const char *says;
};

void check_examples(const struct example *examples, size_t count);

#define CHECK_EXAMPLES(...)                                 \
    do {                                                    \
        static const struct example list[] = {__VA_ARGS__}; \
        check_examples(list, G_N_ELEMENTS(list));           \
    } while (0)

#endif
