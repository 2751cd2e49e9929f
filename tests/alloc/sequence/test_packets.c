/* Control packets in a sequence reach their tile, and `compile` hands them over. */
#include "tests/support/command.h"
#include "tests/support/test.h"

static void put_design(void)
{
    put_file("design.mlir",
             "!m = memref<6xi32> aie.device(npu2) { %shim = aie.tile(0, 0) %mem = aie.tile(0, 1)\n"
             "%b = aie.buffer(%mem) {address = 0} : !m aie.flow(%mem, DMA : 0, %shim, DMA : 0)\n"
             "aie.runtime_sequence(%host : !m) {\n"
             "aiex.control_packet {address = 0x100000, data = array<i32: 0, 1, 2, 3, 4>}\n"
             "aiex.control_packet {address = 0x100014, data = array<i32: 5>}\n"
             "%out = aiex.dma_configure_task(%mem, MM2S, 0) { aie.dma_bd(%b : !m) aie.end }\n"
             "%in = aiex.dma_configure_task(%shim, S2MM, 0) { aie.dma_bd(%host : !m) aie.end } "
             "{issue_token}\n"
             "aiex.dma_start_task(%out) aiex.dma_start_task(%in) aiex.dma_await_task(%in) } }");
}

TEST(packets_write_a_tiles_memory)
{
    put_design();
    g_auto(ran) run = run_shell("aiesim design.mlir --nominal --set arg0.expect=iota");
    assert_int_equal(run.status, 0);
}

TEST(instructions_are_not_written_without_their_packets)
{
    put_design();
    g_auto(ran) alone = run_shell("aiesim compile design.mlir -o i.bin || test -e i.bin");
    assert_int_not_equal(alone.status, 0);
    assert_contains(alone.err, "--packets");
    g_auto(ran) both =
        run_shell("aiesim compile design.mlir -o i.bin --packets p.bin && aiesim dump p.bin");
    assert_contains(both.out, "3 control packets in 48 bytes");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(packets_write_a_tiles_memory),
        cmocka_unit_test(instructions_are_not_written_without_their_packets),
    };
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
