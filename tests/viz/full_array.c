/* A design that uses every tile of an npu2. */
#include "tests/support/npu.h"
#include "tests/support/test.h"
#include "tests/viz/stage.h"

#include <glib/gstdio.h>

static void append_column(GString *design, int col)
{
    g_autoptr(GString) text =
        g_string_new("%s# = aie.tile(#, 0)\n%m# = aie.tile(#, 1)\n%c2_# = aie.tile(#, 2)\n"
                     "%c3_# = aie.tile(#, 3)\n%c4_# = aie.tile(#, 4)\n%c5_# = aie.tile(#, 5)\n"
                     "aie.objectfifo @in#(%s#, {%m#}, 2 : i32) : FIFO\n"
                     "aie.objectfifo @stage2_#(%m#, {%c2_#}, 2 : i32) : FIFO\n"
                     "aie.objectfifo.link [@in#] -> [@stage2_#]([] [])\n"
                     "aie.objectfifo @stage3_#(%c2_#, {%c3_#}, 2 : i32) : FIFO\n"
                     "aie.objectfifo @stage4_#(%c3_#, {%c4_#}, 2 : i32) : FIFO\n"
                     "aie.objectfifo @stage5_#(%c4_#, {%c5_#}, 2 : i32) : FIFO\n"
                     "aie.objectfifo @stage6_#(%c5_#, {%m#}, 2 : i32) : FIFO\n"
                     "aie.objectfifo @out#(%m#, {%s#}, 2 : i32) : FIFO\n"
                     "aie.objectfifo.link [@stage6_#] -> [@out#]([] [])\n");
    for (int row = 2; row < REAL_NPU->rows; row++)
        g_string_append_printf(
            text,
            "aie.core(%%c%d_#) {\n%%0 = arith.constant 0 : index\n%%1 = arith.constant 1 : index\n"
            "%%n = arith.constant 999999 : index\nscf.for %%i = %%0 to %%n step %%1 {\n"
            "%%x = aie.objectfifo.acquire @stage%d_#(Consume, 1) : memref<64xi32>\n"
            "%%y = aie.objectfifo.acquire @stage%d_#(Produce, 1) : memref<64xi32>\n"
            "aie.objectfifo.release @stage%d_#(Consume, 1)\n"
            "aie.objectfifo.release @stage%d_#(Produce, 1)\n}\naie.end\n}\n",
            row, row, row + 1, row, row + 1);
    g_string_replace(text, "FIFO", "!aie.objectfifo<memref<64xi32>>", 0);
    g_string_replace(text, "#", (char[]){(char)('0' + col), '\0'}, 0);
    g_string_append(design, text->str);
}

struct stage *stage_open_full_array(int starved, const int size[2])
{
    g_autoptr(GString) design = g_string_new("module {\naie.device(npu2) {\n");
    for (int col = 0; col < NPU_MAX_COLUMNS; col++)
        append_column(design, col);
    g_string_append(design, "aie.runtime_sequence(%in: memref<131072xi32>, "
                            "%out: memref<131072xi32>) {\n");
    for (int task = 0; task < 2 * NPU_MAX_COLUMNS; task++) {
        const char *way = task % 2 ? "out" : "in";
        g_string_append_printf(
            design,
            "%%t%d = aiex.dma_configure_task_for @%s%d {\n"
            "aie.dma_bd(%%%s : memref<131072xi32> offset = %d len = %d)\naie.end\n"
            "} {issue_token = true}\naiex.dma_start_task(%%t%d)\n",
            task, way, task / 2, way, task / 2 * 16384, task == 2 * starved ? 64 : 16384, task);
    }
    for (int task = 0; task < 2 * NPU_MAX_COLUMNS; task++)
        g_string_append_printf(design, "aiex.dma_await_task(%%t%d)\n", task);
    g_string_append(design, "}\n}\n}\n");

    g_autofree char *path = NULL;
    g_close(g_file_open_tmp("XXXXXX.mlir", &path, NULL), NULL);
    assert_true(g_file_set_contents(path, design->str, -1, NULL));
    struct stage *stage = stage_open(path, size[0], size[1]);
    g_remove(path);
    return stage;
}
