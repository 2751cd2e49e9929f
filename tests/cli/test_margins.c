/* The margin that a race is reported with must be the true one. */
#include "tests/support/command.h"
#include "tests/support/test.h"

#define SLOW_KERNEL                                                                            \
    "aiesim tests/cli/slow_kernel.mlir --no-enforce-queue-depth --set timing.push=1000 --set " \
    "kernels.consume="

TEST(a_race_names_the_kernel_cost_that_brings_it_about)
{
    CHECK_EXAMPLES({SLOW_KERNEL "10", 4, "it happens if @consume takes over 2000 cycles a call"},
                   {SLOW_KERNEL "2000 --nominal | grep -c dropped-push", 1, "0"},
                   {SLOW_KERNEL "2200 --nominal | grep dropped-push", 0, "dropped-push"},
                   {SLOW_KERNEL "5000", 4, "it happens at the nominal timing"});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_race_names_the_kernel_cost_that_brings_it_about),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
