/* cmocka, after the headers that it needs first. */
#ifndef AIESIM_TESTS_SUPPORT_TEST_H
#define AIESIM_TESTS_SUPPORT_TEST_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <string.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

#define assert_contains(text, part)                                                 \
    do {                                                                            \
        const char *whole_ = (text);                                                \
        if (!whole_ || !strstr(whole_, part))                                       \
            fail_msg("\"%s\" is not in:\n%s", part, whole_ ? whole_ : "(nothing)"); \
    } while (0)

#endif
