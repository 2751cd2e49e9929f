// A mem tile forwards blocks through one buffer. @room should start at 1: the buffer is free.
module {
  aie.device(npu2_1col) {
    %shim = aie.tile(0, 0)
    %mem = aie.tile(0, 1)
    %block = aie.buffer(%mem) {sym_name = "block"} : memref<256xi32>
    %room = aie.lock(%mem, 0) {init = 0 : i32, sym_name = "room"}
    %ready = aie.lock(%mem, 1) {init = 0 : i32, sym_name = "ready"}
    aie.flow(%shim, DMA : 0, %mem, DMA : 0)
    aie.flow(%mem, DMA : 0, %shim, DMA : 0)
    aie.shim_dma_allocation @in(%shim, MM2S, 0)
    aie.shim_dma_allocation @out(%shim, S2MM, 0)

    aie.memtile_dma(%mem) {
      %one = arith.constant 1 : i32
      aie.dma_start(S2MM, 0, ^receive, ^second)
    ^receive:
      aie.use_lock(%room, AcquireGreaterEqual, %one)
      aie.dma_bd(%block : memref<256xi32> offset = 0 len = 256)
      aie.use_lock(%ready, Release, %one)
      aie.next_bd ^receive
    ^second:
      aie.dma_start(MM2S, 0, ^send, ^end)
    ^send:
      aie.use_lock(%ready, AcquireGreaterEqual, %one)
      aie.dma_bd(%block : memref<256xi32> offset = 0 len = 256)
      aie.use_lock(%room, Release, %one)
      aie.next_bd ^send
    ^end:
      aie.end
    }

    aie.runtime_sequence(%from: memref<1024xi32>, %to: memref<1024xi32>) {
      aiex.npu.dma_memcpy_nd(%from[0, 0, 0, 0][1, 1, 1, 1024][0, 0, 0, 1]) {id = 0 : i64, metadata = @in} : memref<1024xi32>
      aiex.npu.dma_memcpy_nd(%to[0, 0, 0, 0][1, 1, 1, 1024][0, 0, 0, 1]) {id = 1 : i64, issue_token = true, metadata = @out} : memref<1024xi32>
      aiex.npu.dma_wait {symbol = @out}
    }
  }
}
