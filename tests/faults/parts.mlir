// A lowered split: two channels each send half of an object, with a pair of locks for each.
aie.device(npu2) {
  %shim = aie.tile(0, 0)
  %mem = aie.tile(0, 1)
  %object = aie.buffer(%mem) {sym_name = "in_cons_buff_0"} : memref<512xi32>
  %free0 = aie.lock(%mem, 0) {init = 1 : i32, sym_name = "in_cons_prod_lock_0"}
  %full0 = aie.lock(%mem, 1) {init = 0 : i32, sym_name = "in_cons_cons_lock_0"}
  %free1 = aie.lock(%mem, 2) {init = 1 : i32, sym_name = "in_cons_prod_lock_1"}
  %full1 = aie.lock(%mem, 3) {init = 0 : i32, sym_name = "in_cons_cons_lock_1"}
  aie.flow(%shim, DMA : 0, %mem, DMA : 0)
  aie.flow(%mem, DMA : 0, %shim, DMA : 0)
  aie.flow(%mem, DMA : 1, %shim, DMA : 1)
  aie.shim_dma_allocation @in(%shim, MM2S, 0)
  aie.shim_dma_allocation @low(%shim, S2MM, 0)
  aie.shim_dma_allocation @high(%shim, S2MM, 1)
  aie.memtile_dma(%mem) {
    aie.dma_start(S2MM, 0, ^take0, ^second)
  ^take0:
    aie.use_lock(%free0, AcquireGreaterEqual, 1)
    aie.dma_bd(%object : memref<512xi32> offset = 0 len = 256)
    aie.use_lock(%full0, Release, 1)
    aie.next_bd ^take1
  ^take1:
    aie.use_lock(%free1, AcquireGreaterEqual, 1)
    aie.dma_bd(%object : memref<512xi32> offset = 256 len = 256)
    aie.use_lock(%full1, Release, 1)
    aie.next_bd ^take0
  ^second:
    aie.dma_start(MM2S, 0, ^send0, ^third)
  ^send0:
    aie.use_lock(%full0, AcquireGreaterEqual, 1)
    aie.dma_bd(%object : memref<512xi32> offset = 0 len = 256)
    aie.use_lock(%free0, Release, 1)
    aie.next_bd ^send0
  ^third:
    aie.dma_start(MM2S, 1, ^send1, ^end)
  ^send1:
    aie.use_lock(%full1, AcquireGreaterEqual, 1)
    aie.dma_bd(%object : memref<512xi32> offset = 256 len = 256)
    aie.use_lock(%free1, Release, 1)
    aie.next_bd ^send1
  ^end:
    aie.end
  }
  aie.runtime_sequence(%X: memref<1024xi32>, %Y: memref<512xi32>, %Z: memref<512xi32>) {
    aiex.npu.dma_memcpy_nd(%X[0, 0, 0, 0][1, 1, 1, 1024][0, 0, 0, 1]) {id = 0, metadata = @in} : memref<1024xi32>
    aiex.npu.dma_memcpy_nd(%Y[0, 0, 0, 0][1, 1, 1, 512][0, 0, 0, 1]) {id = 1, metadata = @low} : memref<512xi32>
    aiex.npu.dma_memcpy_nd(%Z[0, 0, 0, 0][1, 1, 1, 512][0, 0, 0, 1]) {id = 2, metadata = @high} : memref<512xi32>
    aiex.npu.dma_wait {symbol = @low}
    aiex.npu.dma_wait {symbol = @high}
  }
}
