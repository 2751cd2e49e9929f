// A core with hand-written DMA programs: two input buffers and one output buffer.
aie.device(npu1_1col) {
  %shim = aie.tile(0, 0)
  %core = aie.tile(0, 2)
  %ping = aie.buffer(%core) {sym_name = "ping"} : memref<256xi32>
  %pong = aie.buffer(%core) {sym_name = "pong"} : memref<256xi32>
  %y = aie.buffer(%core) {sym_name = "y"} : memref<256xi32>
  %x_free = aie.lock(%core, 0) {init = 2 : i32, sym_name = "x_free"}
  %x_full = aie.lock(%core, 1) {init = 0 : i32, sym_name = "x_full"}
  %y_free = aie.lock(%core, 2) {init = 1 : i32, sym_name = "y_free"}
  %y_full = aie.lock(%core, 3) {init = 0 : i32, sym_name = "y_full"}
  aie.flow(%shim, DMA : 0, %core, DMA : 0)
  aie.flow(%core, DMA : 0, %shim, DMA : 0)
  aie.shim_dma_allocation @in(%shim, MM2S, 0)
  aie.shim_dma_allocation @out(%shim, S2MM, 0)
  func.func private @work(memref<256xi32>, memref<256xi32>)
  aie.core(%core) {
    cf.br ^again
  ^again:
    aie.use_lock(%x_full, AcquireGreaterEqual, 1)
    aie.use_lock(%y_free, AcquireGreaterEqual, 1)
    func.call @work(%ping, %y) : (memref<256xi32>, memref<256xi32>) -> ()
    aie.use_lock(%x_free, Release, 1)
    aie.use_lock(%y_full, Release, 1)
    aie.use_lock(%x_full, AcquireGreaterEqual, 1)
    aie.use_lock(%y_free, AcquireGreaterEqual, 1)
    func.call @work(%pong, %y) : (memref<256xi32>, memref<256xi32>) -> ()
    aie.use_lock(%x_free, Release, 1)
    aie.use_lock(%y_full, Release, 1)
    cf.br ^again
  }
  aie.mem(%core) {
    aie.dma_start(S2MM, 0, ^ping, ^second)
  ^ping:
    aie.use_lock(%x_free, AcquireGreaterEqual, 1)
    aie.dma_bd(%ping : memref<256xi32> offset = 0 len = 256)
    aie.use_lock(%x_full, Release, 1)
    aie.next_bd ^pong
  ^pong:
    aie.use_lock(%x_free, AcquireGreaterEqual, 1)
    aie.dma_bd(%pong : memref<256xi32> offset = 0 len = 256)
    aie.use_lock(%x_full, Release, 1)
    aie.next_bd ^ping
  ^second:
    aie.dma_start(MM2S, 0, ^send, ^end)
  ^send:
    aie.use_lock(%y_full, AcquireGreaterEqual, 1)
    aie.dma_bd(%y : memref<256xi32> offset = 0 len = 256)
    aie.use_lock(%y_free, Release, 1)
    aie.next_bd ^send
  ^end:
    aie.end
  }
  aie.runtime_sequence(%X: memref<2048xi32>, %Y: memref<2048xi32>) {
    aiex.npu.dma_memcpy_nd(%X[0, 0, 0, 0][1, 1, 1, 2048][0, 0, 0, 1]) {id = 0, metadata = @in} : memref<2048xi32>
    aiex.npu.dma_memcpy_nd(%Y[0, 0, 0, 0][1, 1, 1, 2048][0, 0, 0, 1]) {id = 1, metadata = @out} : memref<2048xi32>
    aiex.npu.dma_wait {symbol = @out}
  }
}
