module {
  aie.device(npu2_2col) @main {
    %shim0 = aie.tile(0, 0)
    %core0_3 = aie.tile(0, 3)
    aie.flow(%shim0, DMA : 0, %core0_3, DMA : 0)
    aie.shim_dma_allocation @in0(%shim0, MM2S, 0)
    %inbox0 = aie.buffer(%core0_3) {address = 2048 : i32, sym_name = "inbox0"} : memref<16xi32> = dense<[1000, 1001, 1002, 1003, 1004, 1005, 1006, 1007, 1008, 1009, 1010, 1011, 1012, 1013, 1014, 1015]>
    %turn0 = aie.lock(%core0_3, 0) {init = 1 : i32}
    aie.mem(%core0_3) {
      aie.dma(S2MM, 0) [{
        %one = arith.constant 1 : i32
        aie.use_lock(%turn0, AcquireGreaterEqual, %one)
        aie.dma_bd(%inbox0 : memref<16xi32> offset = 0 len = 4)
        aie.use_lock(%turn0, Release, %one)
      }]
      aie.end
    }
    aie.runtime_sequence(%input: memref<16xi32>, %output: memref<1xi32>) {
      %c119336 = arith.constant 119336 : i32
      %c0 = arith.constant 0 : i32
      %c7864380 = arith.constant 7864380 : i32
      %c4194304 = arith.constant 4194304 : i32
      aiex.npu.maskpoll(%c119336, %c0, %c7864380) : i32, i32, i32
      %t0 = aiex.dma_configure_task(%shim0, MM2S, 0) {
        aie.dma_bd(%input : memref<16xi32> offset = 0 len = 4)
        aie.end
      }
      %t1 = aiex.dma_configure_task(%shim0, MM2S, 0) {
        aie.dma_bd(%input : memref<16xi32> offset = 1 len = 4)
        aie.end
      }
      aiex.dma_start_task(%t1)
      aiex.dma_start_task(%t1)
      aiex.dma_start_task(%t1)
      aiex.dma_start_task(%t0)
      %t2 = aiex.dma_configure_task(%shim0, MM2S, 0) {
        aie.dma_bd(%input : memref<16xi32> offset = 2 len = 4)
        aie.end
      }
      aiex.dma_start_task(%t2)
      aiex.dma_start_task(%t2)
      aiex.dma_start_task(%t2)
      aiex.npu.maskpoll(%c119336, %c0, %c4194304) : i32, i32, i32
      aiex.dma_free_task(%t1)
      %t3 = aiex.dma_configure_task(%shim0, MM2S, 0) {
        aie.dma_bd(%input : memref<16xi32> offset = 3 len = 4)
        aie.end
      }
      aiex.dma_channel_reset(%core0_3, S2MM, 0)
    }
  }
}
