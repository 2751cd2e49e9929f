module {
  aie.device(npu2_2col) @main {
    %core0_2 = aie.tile(0, 2)
    %core0_3 = aie.tile(0, 3)
    %shim1 = aie.tile(1, 0)
    aie.flow(%core0_2, DMA : 0, %core0_3, DMA : 0)
    %outbox0 = aie.buffer(%core0_2) {address = 2560 : i32, sym_name = "outbox0"} : memref<16xi32> = dense<[2000, 2001, 2002, 2003, 2004, 2005, 2006, 2007, 2008, 2009, 2010, 2011, 2012, 2013, 2014, 2015]>
    %inbox0 = aie.buffer(%core0_3) {address = 2048 : i32, sym_name = "inbox0"} : memref<16xi32> = dense<[1000, 1001, 1002, 1003, 1004, 1005, 1006, 1007, 1008, 1009, 1010, 1011, 1012, 1013, 1014, 1015]>
    aie.mem(%core0_3) {
      aie.dma_start(S2MM, 0, ^bd, ^end)
    ^bd:
      aie.dma_bd(%inbox0 : memref<16xi32> offset = 0 len = 4)
      aie.next_bd ^bd
    ^end:
      aie.end
    }
    aie.flow(%shim1, DMA : 1, %core0_2, DMA : 1)
    aie.shim_dma_allocation @in1(%shim1, MM2S, 1)
    %inbox1 = aie.buffer(%core0_2) {address = 3072 : i32, sym_name = "inbox1"} : memref<16xi32> = dense<[3000, 3001, 3002, 3003, 3004, 3005, 3006, 3007, 3008, 3009, 3010, 3011, 3012, 3013, 3014, 3015]>
    aie.runtime_sequence(%input: memref<16xi32>, %output: memref<1xi32>) {
      %t0 = aiex.dma_configure_task(%core0_2, S2MM, 1) {
        aie.dma_bd(%inbox1 : memref<16xi32> offset = 0 len = 4)
        aie.next_bd ^bd1
      ^bd1:
        aie.dma_bd(%inbox1 : memref<16xi32> offset = 1 len = 4)
        aie.next_bd ^bd2
      ^bd2:
        aie.dma_bd(%inbox1 : memref<16xi32> offset = 2 len = 4)
        aie.next_bd ^bd3
      ^bd3:
        aie.dma_bd(%inbox1 : memref<16xi32> offset = 3 len = 4)
        aie.end
      }
      aiex.dma_start_task(%t0)
      %t1 = aiex.dma_configure_task(%core0_2, MM2S, 0) {
        aie.dma_bd(%outbox0 : memref<16xi32> offset = 4 len = 4)
        aie.next_bd ^bd1
      ^bd1:
        aie.dma_bd(%outbox0 : memref<16xi32> offset = 5 len = 4)
        aie.end
      }
      %t2 = aiex.dma_configure_task(%core0_2, S2MM, 1) {
        aie.dma_bd(%inbox1 : memref<16xi32> offset = 6 len = 4)
        aie.next_bd ^bd1
      ^bd1:
        aie.dma_bd(%inbox1 : memref<16xi32> offset = 7 len = 4)
        aie.next_bd ^bd2
      ^bd2:
        aie.dma_bd(%inbox1 : memref<16xi32> offset = 8 len = 4)
        aie.next_bd ^bd3
      ^bd3:
        aie.dma_bd(%inbox1 : memref<16xi32> offset = 0 len = 4)
        aie.end
      }
      %t3 = aiex.dma_configure_task(%core0_2, S2MM, 1) {
        aie.dma_bd(%inbox1 : memref<16xi32> offset = 1 len = 4)
        aie.end
      }
      %t4 = aiex.dma_configure_task(%core0_2, MM2S, 0) {
        aie.dma_bd(%outbox0 : memref<16xi32> offset = 2 len = 4)
        aie.next_bd ^bd1
      ^bd1:
        aie.dma_bd(%outbox0 : memref<16xi32> offset = 3 len = 4)
        aie.next_bd ^bd2
      ^bd2:
        aie.dma_bd(%outbox0 : memref<16xi32> offset = 4 len = 4)
        aie.end
      }
      %t5 = aiex.dma_configure_task(%core0_2, MM2S, 0) {
        aie.dma_bd(%outbox0 : memref<16xi32> offset = 5 len = 4)
        aie.end
      }
      %t6 = aiex.dma_configure_task(%core0_2, S2MM, 1) {
        aie.dma_bd(%inbox1 : memref<16xi32> offset = 6 len = 4)
        aie.next_bd ^bd1
      ^bd1:
        aie.dma_bd(%inbox1 : memref<16xi32> offset = 7 len = 4)
        aie.end
      }
    }
  }
}
