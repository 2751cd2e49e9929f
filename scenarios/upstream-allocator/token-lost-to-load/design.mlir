module {
  aie.device(npu2_2col) @main {
    %shim0 = aie.tile(0, 0)
    %core1_3 = aie.tile(1, 3)
    aie.flow(%shim0, DMA : 1, %core1_3, DMA : 0)
    aie.shim_dma_allocation @in1(%shim0, MM2S, 1)
    %inbox1 = aie.buffer(%core1_3) {address = 3072 : i32, sym_name = "inbox1"} : memref<16xi32> = dense<[3000, 3001, 3002, 3003, 3004, 3005, 3006, 3007, 3008, 3009, 3010, 3011, 3012, 3013, 3014, 3015]>
    aie.mem(%core1_3) {
      aie.dma_start(S2MM, 0, ^bd, ^end)
    ^bd:
      aie.dma_bd(%inbox1 : memref<16xi32> offset = 0 len = 4)
      aie.next_bd ^bd
    ^end:
      aie.end
    }
    aie.runtime_sequence(%input: memref<16xi32>, %output: memref<1xi32>) {
      aiex.npu.load_pdi {device_ref = @main, id = 1 : i32}
      %t0 = aiex.dma_configure_task(%shim0, MM2S, 1) {
        aie.dma_bd(%input : memref<16xi32> offset = 0 len = 4)
        aie.end
      } {issue_token = true}
      aiex.dma_start_task(%t0)
      aiex.npu.load_pdi {device_ref = @empty, id = 2 : i32}
      aiex.npu.load_pdi {device_ref = @main, id = 1 : i32}
      aiex.dma_await_task(%t0)
    }
  }
  aie.device(npu2_2col) @empty {
  }
}
