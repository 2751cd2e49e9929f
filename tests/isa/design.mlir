// Four objects of 64 words go through core 0,2, which calls `zero` and `scale` for each.
module {
  aie.device(npu2_1col) {
    %shim = aie.tile(0, 0)
    %mem = aie.tile(0, 1)
    %tile = aie.tile(0, 2)
    %in = aie.buffer(%tile) {address = 1024 : i32, sym_name = "in"} : memref<64xi32>
    %out = aie.buffer(%tile) {address = 1280 : i32, sym_name = "out"} : memref<64xi32>
    %next = aie.buffer(%tile) {address = 1536 : i32, sym_name = "next"} : memref<64xi32>
    %in_free = aie.lock(%tile, 0) {init = 1 : i32, sym_name = "in_free"}
    %in_full = aie.lock(%tile, 1) {init = 0 : i32, sym_name = "in_full"}
    %out_free = aie.lock(%tile, 2) {init = 1 : i32, sym_name = "out_free"}
    %out_full = aie.lock(%tile, 3) {init = 0 : i32, sym_name = "out_full"}
    func.func private @zero(memref<64xi32>)
    func.func private @scale(memref<64xi32>, memref<64xi32>)
    aie.core(%tile) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %many = arith.constant 4294967295 : index
      scf.for %i = %c0 to %many step %c1 {
        aie.use_lock(%in_full, AcquireGreaterEqual, 1)
        aie.use_lock(%out_free, AcquireGreaterEqual, 1)
        func.call @zero(%out) : (memref<64xi32>) -> ()
        func.call @scale(%in, %out) : (memref<64xi32>, memref<64xi32>) -> ()
        aie.use_lock(%in_free, Release, 1)
        aie.use_lock(%out_full, Release, 1)
      }
      aie.end
    }
    aie.mem(%tile) {
      aie.dma_start(S2MM, 0, ^fill, ^second)
    ^fill:
      aie.use_lock(%in_free, AcquireGreaterEqual, 1)
      aie.dma_bd(%in : memref<64xi32>, 0, 64)
      aie.use_lock(%in_full, Release, 1)
      aie.next_bd ^fill
    ^second:
      aie.dma_start(MM2S, 0, ^drain, ^end)
    ^drain:
      aie.use_lock(%out_full, AcquireGreaterEqual, 1)
      aie.dma_bd(%out : memref<64xi32>, 0, 64)
      aie.use_lock(%out_free, Release, 1)
      aie.next_bd ^drain
    ^end:
      aie.end
    }
    aie.shim_mux(%shim) {
      aie.connect<DMA : 0, North : 3>
      aie.connect<North : 2, DMA : 0>
    }
    aie.switchbox(%shim) {
      aie.connect<South : 3, North : 0>
      aie.connect<North : 0, South : 2>
    }
    aie.switchbox(%mem) {
      aie.connect<South : 0, North : 0>
      aie.connect<North : 0, South : 0>
    }
    aie.switchbox(%tile) {
      aie.connect<South : 0, DMA : 0>
      aie.connect<DMA : 0, South : 0>
    }
    aie.shim_dma_allocation @fill(%shim, MM2S, 0)
    aie.shim_dma_allocation @drain(%shim, S2MM, 0)
    aie.runtime_sequence(%a: memref<256xi32>, %b: memref<256xi32>) {
      aiex.npu.dma_memcpy_nd(%a[0, 0, 0, 0][1, 1, 1, 256][0, 0, 0, 1]) {id = 0 : i64, metadata = @fill} : memref<256xi32>
      aiex.npu.dma_memcpy_nd(%b[0, 0, 0, 0][1, 1, 1, 256][0, 0, 0, 1]) {id = 1 : i64, metadata = @drain} : memref<256xi32>
      aiex.npu.dma_wait {symbol = @drain}
    }
  }
}
