module {
  aie.device(npu2_2col) @main {
    %shim0 = aie.tile(0, 0)
    %mem0 = aie.tile(0, 1)
    %core0_2 = aie.tile(0, 2) {controller_id = #aie.packet_info<pkt_type = 0, pkt_id = 27>}
    aie.packet_flow(27) {
      aie.packet_source<%core0_2, TileControl : 0>
      aie.packet_dest<%shim0, South : 0>
    } {keep_pkt_header = true, priority_route = true}
    aie.flow(%mem0, DMA : 0, %core0_2, DMA : 0)
    %outbox1 = aie.buffer(%mem0) {address = 3584 : i32, sym_name = "outbox1"} : memref<16xi32> = dense<[4000, 4001, 4002, 4003, 4004, 4005, 4006, 4007, 4008, 4009, 4010, 4011, 4012, 4013, 4014, 4015]>
    %inbox1 = aie.buffer(%core0_2) {address = 3072 : i32, sym_name = "inbox1"} : memref<16xi32> = dense<[3000, 3001, 3002, 3003, 3004, 3005, 3006, 3007, 3008, 3009, 3010, 3011, 3012, 3013, 3014, 3015]>
    aie.runtime_sequence(%input: memref<16xi32>, %output: memref<1xi32>) {
      %t0 = aiex.dma_configure_task(%core0_2, S2MM, 0) {
        aie.next_bd ^bd0
      ^bd0:
        aie.dma_bd(%inbox1 : memref<16xi32> offset = 0 len = 4)
        aie.next_bd ^bd0
      } {issue_token = true}
      aiex.dma_start_task(%t0)
      %t1 = aiex.dma_configure_task(%mem0, MM2S, 0) {
        aie.dma_bd(%outbox1 : memref<16xi32> offset = 1 len = 4)
        aie.end
      }
      aiex.dma_start_task(%t1)
      aiex.dma_await_task(%t0)
    }
  }
}
