module {
  aie.device(npu2_2col) @main {
    %shim0 = aie.tile(0, 0)
    %mem1 = aie.tile(1, 1)
    aie.objectfifo @in1(%shim0, {%mem1}, 3 : i32) {prod_dma_channel = 0 : i32, cons_dma_channels = array<i32: 2>} : !aie.objectfifo<memref<4xi32>>
    aie.objectfifo @out1(%mem1, {%shim0}, 3 : i32) {prod_dma_channel = 2 : i32, cons_dma_channels = array<i32: 1>} : !aie.objectfifo<memref<4xi32>>
    aie.objectfifo.link [@in1] -> [@out1] ([] [])
    aie.runtime_sequence(%input: memref<16xi32>, %output: memref<4xi32>) {
      %c0 = arith.constant 0 : i32
      %t0 = aiex.dma_configure_task(%shim0, MM2S, 0) {
        aie.dma_bd(%input : memref<16xi32> offset = 0 len = 4)
        aie.end
      }
      aiex.dma_start_task(%t0)
      aiex.npu.writebd {column = 0 : i32, bd_id = 0 : i32, buffer_length = 4 : i32, valid_bd = 1 : i32, buffer_offset = 0 : i32, d0_size = 0 : i32, d0_stride = 0 : i32, d0_zero_after = 0 : i32, d0_zero_before = 0 : i32, d1_size = 0 : i32, d1_stride = 0 : i32, d1_zero_after = 0 : i32, d1_zero_before = 0 : i32, d2_size = 0 : i32, d2_stride = 0 : i32, d2_zero_after = 0 : i32, d2_zero_before = 0 : i32, enable_packet = 0 : i32, iteration_current = 0 : i32, iteration_size = 0 : i32, iteration_stride = 0 : i32, lock_acq_enable = 0 : i32, lock_acq_id = 0 : i32, lock_acq_val = 0 : i32, lock_rel_id = 0 : i32, lock_rel_val = 0 : i32, next_bd = 0 : i32, out_of_order_id = 0 : i32, packet_id = 0 : i32, packet_type = 0 : i32, row = 0 : i32, use_next_bd = 0 : i32}
      aiex.npu.address_patch(%c0 : i32) {addr = 118788 : ui32, arg_idx = 1 : i32}
    }
  }
}
