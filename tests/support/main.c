#include "tests/support/test.h"

int main(void)
{
    return run_added_tests();
}
