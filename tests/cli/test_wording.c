/* A report says each thing once, in names that the author knows. */
#include "tests/support/command.h"
#include "tests/support/test.h"

#define FIFOS                                                                         \
    "aie.device(npu2) {\n"                                                            \
    "%shim = aie.tile(0, 0)\n"                                                        \
    "%mem = aie.tile(0, 1)\n"                                                         \
    "aie.objectfifo @in(%shim, {%mem}, 2 : i32) : !aie.objectfifo<memref<64xi32>>\n"  \
    "aie.objectfifo @out(%mem, {%shim}, 2 : i32) : !aie.objectfifo<memref<64xi32>>\n" \
    "aie.objectfifo.link [@in] -> [@out]([] [])\n"

#define TASK(name, fifo, argument, offset, attributes)                               \
    name " = aiex.dma_configure_task_for " fifo " {\n"                               \
         "aie.dma_bd(" argument " : memref<128xi32> offset = " offset " len = 64)\n" \
         "aie.end\n}" attributes "\n"                                                \
         "aiex.dma_start_task(" name ")\n"

/* The usual round: await the output, and free the input that it needed. */
#define ROUND(fill, drain, offset)                             \
    TASK(fill, "@in", "%a", offset, "")                        \
    TASK(drain, "@out", "%b", offset, " {issue_token = true}") \
    "aiex.dma_await_task(" drain ")\naiex.dma_free_task(" fill ")\n"

SCRATCH_TEST(an_error_is_not_buried_under_doubts_of_the_allocator)
{
    put_file("d.mlir",
             FIFOS "aie.runtime_sequence(%a: memref<128xi32>, %b: memref<128xi32>) {\n" ROUND(
                 "%0", "%1", "0") ROUND("%2", "%3", "64") "}}\n");
    CHECK_EXAMPLES(
        {"aiesim d.mlir --nominal", 0, "the task is freed here"},
        {"aiesim d.mlir --set kernels.none=1 2>&1 | grep -c 'warning\\|error:'", 0, "1\n"},
        {"aiesim d.mlir --set arg0.size=256", 1, "fault: 1 error;"},
        {"aiesim d.mlir --set arg0.size=256 --allow out-of-bounds --nominal", 0, "is freed here"});
}

SCRATCH_TEST(a_barrier_that_is_never_set_gets_a_hint)
{
    put_file("d.mlir",
             "aie.device(npu2) {\n"
             "%shim = aie.tile(0, 0)\n"
             "%core = aie.tile(0, 2)\n"
             "%0 = aie.lock(%core, 5)\n"
             "aie.objectfifo @out(%core, {%shim}, 2 : i32) : !aie.objectfifo<memref<64xi32>>\n"
             "aie.core(%core) {\n"
             "aie.use_lock(%0, Acquire, 1)\n"
             "%o = aie.objectfifo.acquire @out(Produce, 1) : memref<64xi32>\n"
             "aie.objectfifo.release @out(Produce, 1)\n"
             "aie.end\n}\n"
             "aie.runtime_sequence(%b: memref<128xi32>) {\n" TASK(
                 "%1", "@out", "%b", "0", " {issue_token = true}") "aiex.dma_await_task(%1)\n}}\n");
    CHECK_EXAMPLES({"aiesim d.mlir --no-mends", 1, "nothing releases lock 5 of tile 0,2"},
                   {"aiesim d.mlir --no-mends", 1, "hint: if it is a barrier"});
}
