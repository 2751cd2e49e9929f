// A mem tile passes 64 numbers from the host back to it, 16 at a time. Nothing is left to lower.
module {
  aie.device(npu2_1col) {
    %shim = aie.tile(0, 0)
    %relay = aie.tile(0, 1)
    %ring = aie.buffer(%relay) {sym_name = "ring"} : memref<32xi32>
    %empty = aie.lock(%relay, 0) {init = 2 : i32, sym_name = "empty"}
    %full = aie.lock(%relay, 1) {init = 0 : i32, sym_name = "full"}
    %spare = aie.lock(%relay, 2) {init = 3 : i32, sym_name = "spare"}
    aie.shim_dma_allocation @in(%shim, MM2S, 0)
    aie.shim_dma_allocation @out(%shim, S2MM, 0)
    aie.flow(%shim, DMA : 0, %relay, DMA : 0)
    aie.flow(%relay, DMA : 0, %shim, DMA : 0)
    aie.memtile_dma(%relay) {
      %one = arith.constant 1 : i32
      aie.dma_start(S2MM, 0, ^in0, ^other)
    ^in0:
      aie.use_lock(%empty, AcquireGreaterEqual, %one)
      aie.dma_bd(%ring : memref<32xi32> offset = 0 len = 16)
      aie.use_lock(%full, Release, %one)
      aie.next_bd ^in1
    ^in1:
      aie.use_lock(%empty, AcquireGreaterEqual, %one)
      aie.dma_bd(%ring : memref<32xi32> offset = 16 len = 16)
      aie.use_lock(%full, Release, %one)
      aie.next_bd ^in0
    ^other:
      aie.dma_start(MM2S, 0, ^out0, ^end)
    ^out0:
      aie.use_lock(%full, AcquireGreaterEqual, %one)
      aie.dma_bd(%ring : memref<32xi32> offset = 0 len = 16)
      aie.use_lock(%empty, Release, %one)
      aie.next_bd ^out1
    ^out1:
      aie.use_lock(%full, AcquireGreaterEqual, %one)
      aie.dma_bd(%ring : memref<32xi32> offset = 16 len = 16)
      aie.use_lock(%empty, Release, %one)
      aie.next_bd ^out0
    ^end:
      aie.end
    }
    aie.runtime_sequence(%a: memref<64xi32>, %b: memref<64xi32>) {
      %fill = aiex.dma_configure_task_for @in {
        aie.dma_bd(%a : memref<64xi32> offset = 0 len = 64)
        aie.end
      }
      aiex.npu.dma_memcpy_nd(%b[0, 0, 0, 0][1, 1, 1, 64][0, 0, 0, 1]) {id = 7 : i64, metadata = @out} : memref<64xi32>
      aiex.dma_start_task(%fill)
      aiex.npu.dma_wait {symbol = @out}
    }
  }
}
