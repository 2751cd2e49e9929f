module {
  aie.device(npu1_2col) @main {
    %core0_3 = aie.tile(0, 3)
    %mem1 = aie.tile(1, 1)
    aie.flow(%mem1, DMA : 4, %core0_3, DMA : 0)
    %outbox0 = aie.buffer(%mem1) {address = 2560 : i32, sym_name = "outbox0"} : memref<16xi32> = dense<[2000, 2001, 2002, 2003, 2004, 2005, 2006, 2007, 2008, 2009, 2010, 2011, 2012, 2013, 2014, 2015]>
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
      %t0 = aiex.dma_configure_task(%mem1, MM2S, 4) {
        aie.dma_bd(%outbox0 : memref<16xi32> offset = 0 len = 4)
        aie.end
      }
      aiex.dma_start_task(%t0)
    }
  }
}
