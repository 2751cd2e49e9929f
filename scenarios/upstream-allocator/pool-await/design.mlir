module {
  aie.device(npu2_2col) @main {
    %shim0 = aie.tile(0, 0)
    %shim1 = aie.tile(1, 0)
    aie.flow(%shim1, DMA : 1, %shim0, DMA : 0)
    aie.shim_dma_allocation @in3(%shim1, MM2S, 1)
    aie.shim_dma_allocation @out3(%shim0, S2MM, 0)
    aie.runtime_sequence(%input: memref<16xi32>, %output: memref<4xi32>, %n0: index) {
      %from0 = arith.constant 0 : index
      %step0 = arith.constant 1 : index
      scf.for %i = %from0 to %n0 step %step0 {
        %t0 = aiex.dma_configure_task(%shim1, MM2S, 1) {
          aie.dma_bd(%input : memref<16xi32> offset = 0 len = 4)
          aie.end
        }
      }
      %t1 = aiex.dma_configure_task(%shim0, S2MM, 0) {
        aie.dma_bd(%output : memref<4xi32> offset = 0 len = 4)
        aie.end
      } {issue_token = true}
      aiex.dma_await_task(%t1)
    }
  }
}
