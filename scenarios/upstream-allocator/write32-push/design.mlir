module {
  aie.device(npu2_2col) @main {
    %shim0 = aie.tile(0, 0)
    %core0_3 = aie.tile(0, 3)
    aie.flow(%shim0, DMA : 0, %core0_3, DMA : 0)
    aie.shim_dma_allocation @in0(%shim0, MM2S, 0)
    %inbox0 = aie.buffer(%core0_3) {address = 2048 : i32, sym_name = "inbox0"} : memref<16xi32> = dense<[1000, 1001, 1002, 1003, 1004, 1005, 1006, 1007, 1008, 1009, 1010, 1011, 1012, 1013, 1014, 1015]>
    aie.mem(%core0_3) {
      aie.dma_start(S2MM, 0, ^bd, ^end)
    ^bd:
      aie.dma_bd(%inbox0 : memref<16xi32> offset = 0 len = 4)
      aie.next_bd ^bd
    ^end:
      aie.end
    }
    aie.runtime_sequence(%input: memref<16xi32>, %output: memref<1xi32>) {
      %c4 = arith.constant 4 : i32
      %c119316 = arith.constant 119316 : i32
      %c12 = arith.constant 12 : i32
      %t0 = aiex.dma_configure_task(%shim0, MM2S, 0) {
        aie.dma_bd(%input : memref<16xi32> offset = 0 len = 4)
        aie.end
      }
      aiex.dma_start_task(%t0)
      aiex.dma_start_task(%t0)
      aiex.dma_start_task(%t0)
      aiex.dma_start_task(%t0)
      aiex.dma_start_task(%t0)
      aiex.npu.writebd {column = 0 : i32, bd_id = 12 : i32, buffer_length = 4 : i32, valid_bd = 1 : i32, buffer_offset = 0 : i32, d0_size = 0 : i32, d0_stride = 0 : i32, d0_zero_after = 0 : i32, d0_zero_before = 0 : i32, d1_size = 0 : i32, d1_stride = 0 : i32, d1_zero_after = 0 : i32, d1_zero_before = 0 : i32, d2_size = 0 : i32, d2_stride = 0 : i32, d2_zero_after = 0 : i32, d2_zero_before = 0 : i32, enable_packet = 0 : i32, iteration_current = 0 : i32, iteration_size = 0 : i32, iteration_stride = 0 : i32, lock_acq_enable = 0 : i32, lock_acq_id = 0 : i32, lock_acq_val = 0 : i32, lock_rel_id = 0 : i32, lock_rel_val = 0 : i32, next_bd = 0 : i32, out_of_order_id = 0 : i32, packet_id = 0 : i32, packet_type = 0 : i32, row = 0 : i32, use_next_bd = 0 : i32}
      aiex.npu.address_patch(%c4 : i32) {addr = 119172 : ui32, arg_idx = 0 : i32}
      aiex.npu.write32(%c119316, %c12) : i32, i32
    }
  }
}
