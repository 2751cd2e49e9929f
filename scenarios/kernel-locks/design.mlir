// The core only calls a kernel. The kernel's own code takes the locks of both buffers.
module {
  aie.device(npu2_1col) {
    %shim = aie.tile(0, 0)
    %tile = aie.tile(0, 2)
    %in = aie.buffer(%tile) {sym_name = "in"} : memref<64xi32>
    %out = aie.buffer(%tile) {sym_name = "out"} : memref<64xi32>
    %in_free = aie.lock(%tile, 0) {init = 1 : i32, sym_name = "in_free"}
    %in_full = aie.lock(%tile, 1) {sym_name = "in_full"}
    %out_free = aie.lock(%tile, 2) {init = 1 : i32, sym_name = "out_free"}
    %out_full = aie.lock(%tile, 3) {sym_name = "out_full"}
    aie.flow(%shim, DMA : 0, %tile, DMA : 0)
    aie.flow(%tile, DMA : 0, %shim, DMA : 0)
    aie.shim_dma_allocation @fill(%shim, MM2S, 0)
    aie.shim_dma_allocation @drain(%shim, S2MM, 0)

    func.func private @fused_step(memref<64xi32>, memref<64xi32>)

    aie.core(%tile) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %forever = arith.constant 4294967295 : index
      scf.for %i = %c0 to %forever step %c1 {
        func.call @fused_step(%in, %out) : (memref<64xi32>, memref<64xi32>) -> ()
      }
      aie.end
    }

    aie.mem(%tile) {
      aie.dma_start(S2MM, 0, ^receive, ^next)
    ^receive:
      aie.use_lock(%in_free, AcquireGreaterEqual, 1)
      aie.dma_bd(%in : memref<64xi32>)
      aie.use_lock(%in_full, Release, 1)
      aie.next_bd ^receive
    ^next:
      aie.dma_start(MM2S, 0, ^send, ^end)
    ^send:
      aie.use_lock(%out_full, AcquireGreaterEqual, 1)
      aie.dma_bd(%out : memref<64xi32>)
      aie.use_lock(%out_free, Release, 1)
      aie.next_bd ^send
    ^end:
      aie.end
    }

    aie.runtime_sequence(%a: memref<256xi32>, %b: memref<256xi32>) {
      aiex.npu.dma_memcpy_nd(%a[0, 0, 0, 0][1, 1, 1, 256][0, 0, 0, 1]) {id = 0 : i64, metadata = @fill} : memref<256xi32>
      aiex.npu.dma_memcpy_nd(%b[0, 0, 0, 0][1, 1, 1, 256][0, 0, 0, 1]) {id = 1 : i64, metadata = @drain} : memref<256xi32>
      aiex.npu.dma_wait {symbol = @drain}
    }
  }
}
