/* What the host supplies beside the instructions: control packets and parameters. */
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

SCRATCH_TEST(packets_write_a_tiles_memory)
{
    put_design();
    g_auto(ran) run = run_shell("aiesim design.mlir --nominal --set arg0.expect=iota");
    assert_int_equal(run.status, 0);
}

SCRATCH_TEST(instructions_are_not_written_without_their_packets)
{
    put_design();
    g_auto(ran) alone = run_shell("aiesim compile design.mlir -o i.bin || test -e i.bin");
    assert_int_not_equal(alone.status, 0);
    assert_contains(alone.err, "--packets");
    g_auto(ran) both =
        run_shell("aiesim compile design.mlir -o i.bin --packets p.bin && aiesim dump p.bin");
    assert_contains(both.out, "3 control packets in 48 bytes");
}

SCRATCH_TEST(a_table_beside_the_packets_gives_their_host_addresses)
{
    /* The packet is BD 1 of the shim, four words long, which the sequence then pushes. */
    put_file("design.mlir",
             "aie.device(npu2) { %shim = aie.tile(0, 0) aie.flow(%shim, DMA : 1, %shim, DMA : 1)\n"
             "aie.runtime_sequence(%host : memref<8xi32>) {\n"
             "aiex.control_packet {address = 0x1D020, data = array<i32: 4, 0, 0, 0, 0, 0, 0, "
             "0x2000000>}\n"
             "aiex.npu.push_queue(0, 0, MM2S : 1) {bd_id = 1, issue_token = false} } }");
    put_file(
        "p_meta.json",
        "{\"ctrl_pkt_patch_info\": [{\"offset\": 12, \"xrt_arg_idx\": 0, \"bo_offset\": 64}]}");
    g_auto(ran) run = run_shell("aiesim compile design.mlir -o i.bin --packets p.bin && "
                                "aiesim design.mlir i.bin p.bin --nominal");
    assert_contains(run.out, "as p_meta.json says");
    assert_contains(run.out, "out-of-bounds");
    put_file("p_meta.json", "{\"ctrl_pkt_patch_info\": [{\"offset\": 4000}]}");
    g_auto(ran) bad = run_shell("aiesim design.mlir i.bin p.bin");
    assert_int_equal(bad.status, 2);
    assert_contains(bad.err, "p_meta.json");
}

SCRATCH_TEST(a_parameter_is_given_by_name_and_shifted)
{
    put_file("design.mlir",
             "!m = memref<4xi32> aiex.scratchpad_parameter @n : i32 aie.device(npu2) {\n"
             "%shim = aie.tile(0, 0) aie.flow(%shim, DMA : 0, %shim, DMA : 0)\n"
             "aie.runtime_sequence(%from : !m, %to : memref<12xi32>) {\n"
             "%out = aiex.dma_configure_task(%shim, MM2S, 0) { aie.dma_bd(%from : !m) aie.end } "
             "{repeat_count = 7}\n"
             "%in = aiex.dma_configure_task(%shim, S2MM, 0) { aie.dma_bd(%to : memref<12xi32>) "
             "aie.end } "
             "{issue_token}\n"
             "aiex.dma_start_task(%in) aiex.dma_start_task(%out) {repeat_parameter = @n}\n"
             "aiex.dma_await_task(%in) } }");
    g_auto(ran) run =
        run_shell("for set in n=2 n=1 m=2 n=70000; do "
                  "aiesim design.mlir --set scratchpad.$set >/dev/null; echo -n $?; done");
    assert_string_equal(run.out, "0122");
}
