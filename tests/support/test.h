/* cmocka, after the headers that it needs first, and how a test is defined. */
#ifndef AIESIM_TESTS_SUPPORT_TEST_H
#define AIESIM_TESTS_SUPPORT_TEST_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <string.h>

/* Defining a test adds it to those that are run. A suite with no main gets that of main.c. */
void add_test(struct CMUnitTest test);
int run_added_tests(void);
#define TEST_BETWEEN(name, set_up, tear_down)                                                  \
    static void name(void **state);                                                            \
    __attribute__((constructor)) static void name##_add(void)                                  \
    {                                                                                          \
        add_test((struct CMUnitTest)cmocka_unit_test_setup_teardown(name, set_up, tear_down)); \
    }                                                                                          \
    static void name(void **state __attribute__((unused)))
#define TEST(name) TEST_BETWEEN(name, NULL, NULL)

#define assert_contains(text, part)                                                 \
    do {                                                                            \
        const char *whole_ = (text);                                                \
        if (!whole_ || !strstr(whole_, part))                                       \
            fail_msg("\"%s\" is not in:\n%s", part, whole_ ? whole_ : "(nothing)"); \
    } while (0)

#endif
