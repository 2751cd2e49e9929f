#include "tests/support/test.h"

#include <glib.h>

static struct CMUnitTest *tests;
static size_t count;

void add_test(struct CMUnitTest test)
{
    tests = g_renew(struct CMUnitTest, tests, count + 1);
    tests[count++] = test;
}

int run_added_tests(void)
{
    return !count || _cmocka_run_group_tests("tests", tests, count, NULL, NULL);
}
