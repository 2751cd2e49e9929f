module {
  aie.device(npu2_2col) @main {
    %shim0 = aie.tile(0, 0)
    %core0_2 = aie.tile(0, 2) {controller_id = #aie.packet_info<pkt_type = 0, pkt_id = 27>}
    aie.packet_flow(27) {
      aie.packet_source<%core0_2, TileControl : 0>
      aie.packet_dest<%shim0, South : 0>
    } {keep_pkt_header = true, priority_route = true}
    %mem1 = aie.tile(1, 1)
    aie.flow(%mem1, DMA : 0, %core0_2, DMA : 1)
    %outbox0 = aie.buffer(%mem1) {address = 2560 : i32, sym_name = "outbox0"} : memref<16xi32> = dense<[2000, 2001, 2002, 2003, 2004, 2005, 2006, 2007, 2008, 2009, 2010, 2011, 2012, 2013, 2014, 2015]>
    %inbox0 = aie.buffer(%core0_2) {address = 2048 : i32, sym_name = "inbox0"} : memref<16xi32> = dense<[1000, 1001, 1002, 1003, 1004, 1005, 1006, 1007, 1008, 1009, 1010, 1011, 1012, 1013, 1014, 1015]>
    aie.runtime_sequence(%input: memref<16xi32>, %output: memref<1xi32>) {
      %t0 = aiex.dma_configure_task(%core0_2, S2MM, 1) {
        aie.dma_bd(%inbox0 : memref<16xi32> offset = 0 len = 4)
        aie.end
      } {issue_token = true}
      %t1 = aiex.dma_configure_task(%core0_2, S2MM, 1) {
        aie.next_bd ^bd0
      ^bd0:
        aie.dma_bd(%inbox0 : memref<16xi32> offset = 1 len = 4)
        aie.next_bd ^bd0
      } {issue_token = true}
      aiex.dma_start_task(%t1)
      aiex.dma_await_task(%t0)
    }
  }
}
