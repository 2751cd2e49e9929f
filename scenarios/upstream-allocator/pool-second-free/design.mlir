module {
  aie.device(npu2_2col) @main {
    %core0_3 = aie.tile(0, 3)
    %shim1 = aie.tile(1, 0)
    aie.flow(%shim1, DMA : 1, %core0_3, DMA : 0)
    aie.shim_dma_allocation @in0(%shim1, MM2S, 1)
    %inbox0 = aie.buffer(%core0_3) {address = 2048 : i32, sym_name = "inbox0"} : memref<16xi32> = dense<[1000, 1001, 1002, 1003, 1004, 1005, 1006, 1007, 1008, 1009, 1010, 1011, 1012, 1013, 1014, 1015]>
    aie.mem(%core0_3) {
      aie.dma_start(S2MM, 0, ^bd, ^end)
    ^bd:
      aie.dma_bd(%inbox0 : memref<16xi32> offset = 0 len = 4)
      aie.next_bd ^bd
    ^end:
      aie.end
    }
    aie.runtime_sequence(%input: memref<16xi32>, %output: memref<1xi32>, %n4: index) {
      %t0 = aiex.dma_configure_task(%shim1, MM2S, 1) {
        aie.dma_bd(%input : memref<16xi32> offset = 0 len = 4)
        aie.end
      }
      %n1 = arith.constant 2 : index
      %from1 = arith.constant 0 : index
      %step1 = arith.constant 1 : index
      scf.for %i = %from1 to %n1 step %step1 {
        aiex.dma_free_task(%t0)
      }
      %from4 = arith.constant 0 : index
      %step4 = arith.constant 1 : index
      scf.for %i = %from4 to %n4 step %step4 {
        %t1 = aiex.dma_configure_task(%shim1, MM2S, 1) {
          aie.dma_bd(%input : memref<16xi32> offset = 1 len = 4)
          aie.end
        }
        aiex.dma_start_task(%t1)
      }
    }
  }
}
