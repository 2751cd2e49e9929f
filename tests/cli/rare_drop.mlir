// Without queue polls, one sampled run hangs on a lost push before another reports the push itself.
module {
  aie.device(npu1_2col) @main {
    %shim0 = aie.tile(0, 0)
    %core0_3 = aie.tile(0, 3)
    %shim1 = aie.tile(1, 0)
    %core1_3 = aie.tile(1, 3)
    %core1_4 = aie.tile(1, 4)
    aie.flow(%core0_3, DMA : 0, %shim1, DMA : 1)
    %outbox0 = aie.buffer(%core0_3) {address = 2560 : i32, sym_name = "outbox0"} : memref<16xi32> = dense<1>
    aie.mem(%core0_3) {
      aie.dma_start(MM2S, 0, ^bd, ^end)
    ^bd:
      aie.dma_bd(%outbox0 : memref<16xi32> offset = 0 len = 4)
      aie.next_bd ^bd
    ^end:
      aie.end
    }
    aie.shim_dma_allocation @out0(%shim1, S2MM, 1)
    aie.flow(%shim0, DMA : 0, %core1_3, DMA : 0)
    aie.shim_dma_allocation @in1(%shim0, MM2S, 0)
    %inbox1 = aie.buffer(%core1_3) {address = 3072 : i32, sym_name = "inbox1"} : memref<16xi32> = dense<1>
    aie.mem(%core1_3) {
      aie.dma_start(S2MM, 0, ^bd, ^end)
    ^bd:
      aie.dma_bd(%inbox1 : memref<16xi32> offset = 0 len = 4)
      aie.next_bd ^bd
    ^end:
      aie.end
    }
    aie.flow(%shim1, DMA : 1, %core1_4, DMA : 0)
    aie.shim_dma_allocation @in3(%shim1, MM2S, 1)
    %inbox3 = aie.buffer(%core1_4) {address = 5120 : i32, sym_name = "inbox3"} : memref<16xi32> = dense<1>
    %turn3 = aie.lock(%core1_4, 0) {init = 1 : i32}
    aie.mem(%core1_4) {
      aie.dma(S2MM, 0) [{
        %one = arith.constant 1 : i32
        aie.use_lock(%turn3, AcquireGreaterEqual, %one)
        aie.dma_bd(%inbox3 : memref<16xi32> offset = 0 len = 4)
        aie.use_lock(%turn3, Release, %one)
      }]
      aie.end
    }
    aie.runtime_sequence(%input: memref<16xi32>, %output: memref<24xi32>) {
      %c1 = arith.constant 1 : i32
      %c0 = arith.constant 0 : i32
      %t0 = aiex.dma_configure_task(%shim1, MM2S, 1) {
        aie.dma_bd(%input : memref<16xi32> offset = 0 len = 8)
        aie.end
      } {repeat_count = 2 : i32}
      aiex.dma_start_task(%t0)
      %t1 = aiex.dma_configure_task(%shim1, MM2S, 1) {
        aie.dma_bd(%input : memref<16xi32> offset = 1 len = 4)
        aie.end
      }
      aiex.dma_start_task(%t1)
      %t2 = aiex.dma_configure_task(%shim1, MM2S, 1) {
        aie.dma_bd(%input : memref<16xi32> offset = 2 len = 4)
        aie.next_bd ^bd1
      ^bd1:
        aie.dma_bd(%input : memref<16xi32> offset = 3 len = 4)
        aie.end
      }
      aiex.dma_start_task(%t2)
      %t3 = aiex.dma_configure_task(%shim1, MM2S, 1) {
        aie.dma_bd(%input : memref<16xi32> offset = 4 len = 4)
        aie.next_bd ^bd1
      ^bd1:
        aie.dma_bd(%input : memref<16xi32> offset = 5 len = 4)
        aie.next_bd ^bd2
      ^bd2:
        aie.dma_bd(%input : memref<16xi32> offset = 6 len = 4)
        aie.end
      }
      %t4 = aiex.dma_configure_task(%shim1, MM2S, 1) {
        aie.dma_bd(%input : memref<16xi32> offset = 7 len = 4)
        aie.end
      }
      aiex.dma_start_task(%t4)
      %t5 = aiex.dma_configure_task(%shim1, MM2S, 1) {
        aie.dma_bd(%input : memref<16xi32> offset = 8 len = 4)
        aie.end
      }
      %t6 = aiex.dma_configure_task(%shim1, MM2S, 1) {
        aie.dma_bd(%input : memref<16xi32> offset = 0 len = 4)
        aie.end
      }
      %t7 = aiex.dma_configure_task(%shim1, S2MM, 1) {
        aie.dma_bd(%output : memref<24xi32> offset = 0 len = 4)
        aie.end
      }
      aiex.dma_start_task(%t7)
      %t8 = aiex.dma_configure_task(%shim1, MM2S, 1) {
        aie.dma_bd(%input : memref<16xi32> offset = 1 len = 4)
        aie.end
      }
      aiex.dma_start_task(%t8)
      aiex.dma_channel_reset(%core1_4, S2MM, 0)
      %t9 = aiex.dma_configure_task(%shim1, S2MM, 1) {
        aie.dma_bd(%output : memref<24xi32> offset = 4 len = 4)
        aie.end
      }
      aiex.dma_start_task(%t9)
      %t10 = aiex.dma_configure_task(%shim1, MM2S, 1) {
        aie.dma_bd(%input : memref<16xi32> offset = 2 len = 4)
        aie.next_bd ^bd1
      ^bd1:
        aie.dma_bd(%input : memref<16xi32> offset = 3 len = 4)
        aie.end
      }
      %t11 = aiex.dma_configure_task(%shim1, MM2S, 1) {
        aie.dma_bd(%input : memref<16xi32> offset = 4 len = 4)
        aie.next_bd ^bd1
      ^bd1:
        aie.dma_bd(%input : memref<16xi32> offset = 5 len = 4)
        aie.end
      }
      %t12 = aiex.dma_configure_task(%shim1, S2MM, 1) {
        aie.dma_bd(%output : memref<24xi32> offset = 8 len = 4)
        aie.end
      }
      aiex.dma_start_task(%t12)
      %t13 = aiex.dma_configure_task(%shim1, S2MM, 1) {
        aie.dma_bd(%output : memref<24xi32> offset = 12 len = 4)
        aie.end
      }
      aiex.dma_start_task(%t13)
      %t14 = aiex.dma_configure_task(%shim1, S2MM, 1) {
        aie.dma_bd(%output : memref<24xi32> offset = 16 len = 4)
        aie.end
      }
      aiex.dma_start_task(%t14)
      %t15 = aiex.dma_configure_task(%shim1, S2MM, 1) {
        aie.dma_bd(%output : memref<24xi32> offset = 20 len = 4)
        aie.end
      } {issue_token = true}
      aiex.dma_start_task(%t15)
      aiex.npu.sync(%c1, %c0, %c0, %c1, %c1, %c1) : i32, i32, i32, i32, i32, i32
    }
  }
}
