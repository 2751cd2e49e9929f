/* A libFuzzer target. TRY names one function of tests/support/parsers.h. */
#include "tests/support/parsers.h"

#ifndef TRY
#define TRY try_binary
#endif

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    TRY(bytes, size);
    return 0;
}
