module {
  aie.device(npu2_2col) @main {
    %shim0 = aie.tile(0, 0)
    %shim1 = aie.tile(1, 0)
    %core1_3 = aie.tile(1, 3) {controller_id = #aie.packet_info<pkt_type = 0, pkt_id = 29>}
    aie.packet_flow(29) {
      aie.packet_source<%core1_3, TileControl : 0>
      aie.packet_dest<%shim1, South : 0>
    } {keep_pkt_header = true, priority_route = true}
    aie.flow(%shim0, DMA : 0, %core1_3, DMA : 0)
    aie.shim_dma_allocation @in1(%shim0, MM2S, 0)
    %inbox1 = aie.buffer(%core1_3) {address = 3072 : i32, sym_name = "inbox1"} : memref<16xi32> = dense<[3000, 3001, 3002, 3003, 3004, 3005, 3006, 3007, 3008, 3009, 3010, 3011, 3012, 3013, 3014, 3015]>
    %turn1 = aie.lock(%core1_3, 0) {init = 1 : i32}
    aie.mem(%core1_3) {
      aie.dma(S2MM, 0) [{
        %one = arith.constant 1 : i32
        aie.use_lock(%turn1, AcquireGreaterEqual, %one)
        aie.dma_bd(%inbox1 : memref<16xi32> offset = 0 len = 4)
        aie.use_lock(%turn1, Release, %one)
      }]
      aie.end
    }
    aie.runtime_sequence(%input: memref<16xi32>, %output: memref<1xi32>) {
      %t0 = aiex.dma_configure_task(%shim0, MM2S, 0) {
        aie.dma_bd(%input : memref<16xi32> offset = 0 len = 4)
        aie.end
      }
      aiex.dma_start_task(%t0)
      %t1 = aiex.dma_configure_task(%core1_3, S2MM, 0) {
        aie.dma_bd(%inbox1 : memref<16xi32> offset = 1 len = 4)
        aie.end
      } {issue_token = true}
      aiex.dma_start_task(%t1)
      aiex.dma_await_task(%t1)
    }
  }
}
