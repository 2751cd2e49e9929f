module {
  aie.device(npu2_2col) @main {
    %shim0 = aie.tile(0, 0)
    %core0_4 = aie.tile(0, 4)
    aie.flow(%shim0, DMA : 0, %core0_4, DMA : 0)
    aie.shim_dma_allocation @in2(%shim0, MM2S, 0)
    %inbox2 = aie.buffer(%core0_4) {address = 4096 : i32, sym_name = "inbox2"} : memref<16xi32> = dense<[5000, 5001, 5002, 5003, 5004, 5005, 5006, 5007, 5008, 5009, 5010, 5011, 5012, 5013, 5014, 5015]>
    aie.mem(%core0_4) {
      aie.dma_start(S2MM, 0, ^bd, ^end)
    ^bd:
      aie.dma_bd(%inbox2 : memref<16xi32> offset = 0 len = 4)
      aie.next_bd ^bd
    ^end:
      aie.end
    }
    aie.runtime_sequence(%input: memref<16xi32>, %output: memref<1xi32>) {
      aiex.npu.load_pdi {device_ref = @main, id = 1 : i32}
      %t0 = aiex.dma_configure_task(%shim0, MM2S, 0) {
        aie.dma_bd(%input : memref<16xi32> offset = 0 len = 4)
        aie.end
      }
      aiex.dma_start_task(%t0)
      aiex.npu.load_pdi {device_ref = @main, id = 1 : i32}
      %t1 = aiex.dma_configure_task(%shim0, MM2S, 0) {
        aie.dma_bd(%input : memref<16xi32> offset = 1 len = 4)
        aie.end
      }
    }
  }
}
