module {
  aie.device(npu2_2col) @main {
    %shim0 = aie.tile(0, 0)
    %core0_3 = aie.tile(0, 3)
    %shim1 = aie.tile(1, 0)
    %core1_3 = aie.tile(1, 3)
    aie.flow(%core0_3, DMA : 0, %shim0, DMA : 0)
    %outbox0 = aie.buffer(%core0_3) {address = 2560 : i32, sym_name = "outbox0"} : memref<16xi32> = dense<[2000, 2001, 2002, 2003, 2004, 2005, 2006, 2007, 2008, 2009, 2010, 2011, 2012, 2013, 2014, 2015]>
    aie.mem(%core0_3) {
      aie.dma_start(MM2S, 0, ^bd, ^end)
    ^bd:
      aie.dma_bd(%outbox0 : memref<16xi32> offset = 0 len = 4)
      aie.next_bd ^bd
    ^end:
      aie.end
    }
    aie.shim_dma_allocation @out0(%shim0, S2MM, 0)
    aie.flow(%core1_3, DMA : 0, %shim1, DMA : 0)
    %outbox1 = aie.buffer(%core1_3) {address = 3584 : i32, sym_name = "outbox1"} : memref<16xi32> = dense<[4000, 4001, 4002, 4003, 4004, 4005, 4006, 4007, 4008, 4009, 4010, 4011, 4012, 4013, 4014, 4015]>
    aie.mem(%core1_3) {
      aie.dma_start(MM2S, 0, ^bd, ^end)
    ^bd:
      aie.dma_bd(%outbox1 : memref<16xi32> offset = 0 len = 4)
      aie.next_bd ^bd
    ^end:
      aie.end
    }
    aie.shim_dma_allocation @out1(%shim1, S2MM, 0)
    aie.runtime_sequence(%input: memref<16xi32>, %output: memref<8xi32>) {
      %c0 = arith.constant 0 : i32
      %c2 = arith.constant 2 : i32
      %c1 = arith.constant 1 : i32
      %t0 = aiex.dma_configure_task(%shim1, S2MM, 0) {
        aie.dma_bd(%output : memref<8xi32> offset = 0 len = 4)
        aie.end
      } {issue_token = true}
      aiex.dma_start_task(%t0)
      %t1 = aiex.dma_configure_task(%shim0, S2MM, 0) {
        aie.dma_bd(%output : memref<8xi32> offset = 4 len = 4)
        aie.end
      } {issue_token = true}
      aiex.dma_start_task(%t1)
      aiex.npu.sync(%c0, %c0, %c0, %c0, %c2, %c1) : i32, i32, i32, i32, i32, i32
      aiex.dma_await_task(%t1)
    }
  }
}
