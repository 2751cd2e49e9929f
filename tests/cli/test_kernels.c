/* --kernels, and tolerances. */
#include "tests/support/command.h"
#include "tests/support/test.h"

#define BUILD "cc -shared -fPIC scenarios/gemm/kernels.c -o k.so && "
#define ONES " --kernels k.so --set 'arg0.init=fill 1' --set 'arg1.init=fill 0.5' "
#define GEMM "aiesim scenarios/gemm/design.mlir"

SCRATCH_TEST(c_functions_stand_in_for_kernels)
{
    CHECK_EXAMPLES(
        {BUILD GEMM ONES "--set 'arg2.expect=fill 32'", 0, "ok: "},
        {GEMM ONES "--set 'arg2.expect=fill 32.25'", 1,
         "1536 of 1536 elements; the first is element [0, 0], which is 32 and should be 32.25\n"},
        {GEMM ONES "--set 'arg2.expect=fill 32.25' --set arg2.tolerance=0.25", 0, "ok: "},
        {GEMM ONES "--set 'arg2.expect=fill 32.25' --set arg2.tolerance=0.2", 1,
         "element [0, 3] is 32 and should be 32.25\n"},
        {GEMM ONES "--set 'arg2.expect=fill 32.25' --set arg2.relative_tolerance=0.01", 0, "ok: "},
        {GEMM ONES "--set 'arg2.expect=fill 33' | grep -c wrong-data", 0, "1\n"},
        {"sed /call..fill/d scenarios/gemm/design.mlir >d.mlir; aiesim d.mlir" ONES
         "--set 'arg2.expect=fill 32'",
         1, "wrong-data"});
}

SCRATCH_TEST(kernels_that_cannot_be_used_are_refused)
{
    CHECK_EXAMPLES(
        {GEMM " --kernels none.so", 2, "cannot load the kernels"},
        {BUILD "aiesim scenarios/add-one/design.mlir --kernels k.so", 2, "no external kernel"},
        {"aiesim scenarios/copy.ini --kernels k.so", 2, "there is no MLIR"},
        {GEMM " --kernels k.so --set arg2.save=k.so", 2, "is an input"},
        {"sed s/@fill/@puts/ scenarios/gemm/design.mlir >d.mlir; "
         "cc -shared -fPIC -Wl,--no-as-needed scenarios/gemm/kernels.c -o c.so; "
         "aiesim d.mlir --kernels c.so",
         2, "kernel puts has no stand-in"});
}
