module {
  aie.device(npu2_2col) @main {
    %shim0 = aie.tile(0, 0)
    %core0_3 = aie.tile(0, 3) {controller_id = #aie.packet_info<pkt_type = 0, pkt_id = 29>}
    aie.packet_flow(29) {
      aie.packet_source<%core0_3, TileControl : 0>
      aie.packet_dest<%shim0, South : 0>
    } {keep_pkt_header = true, priority_route = true}
    aie.flow(%shim0, DMA : 1, %core0_3, DMA : 0)
    aie.shim_dma_allocation @in0(%shim0, MM2S, 1)
    %inbox0 = aie.buffer(%core0_3) {address = 2048 : i32, sym_name = "inbox0"} : memref<16xi32> = dense<[1000, 1001, 1002, 1003, 1004, 1005, 1006, 1007, 1008, 1009, 1010, 1011, 1012, 1013, 1014, 1015]>
    aie.mem(%core0_3) {
      aie.dma_start(S2MM, 0, ^bd, ^end)
    ^bd:
      aie.dma_bd(%inbox0 : memref<16xi32> offset = 0 len = 4)
      aie.next_bd ^bd
    ^end:
      aie.end
    }
    aie.runtime_sequence(%input: memref<16xi32>, %output: memref<1xi32>, %n2: index) {
      %t0 = aiex.dma_configure_task(%shim0, MM2S, 1) {
        aie.dma_bd(%input : memref<16xi32> offset = 0 len = 4)
        aie.end
      }
      aiex.dma_start_task(%t0)
      %from2 = arith.constant 0 : index
      %step2 = arith.constant 1 : index
      scf.for %i = %from2 to %n2 step %step2 {
        %t1 = aiex.dma_configure_task(%shim0, MM2S, 1) {
          aie.dma_bd(%input : memref<16xi32> offset = 1 len = 4)
          aie.end
        }
      }
      %t2 = aiex.dma_configure_task(%core0_3, S2MM, 0) {
        aie.dma_bd(%inbox0 : memref<16xi32> offset = 2 len = 4)
        aie.end
      } {issue_token = true}
      aiex.dma_start_task(%t2)
      aiex.dma_await_task(%t2)
    }
  }
}
