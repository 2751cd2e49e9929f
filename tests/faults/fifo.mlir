// One core works on eight blocks between two fifos.
aie.device(npu2) {
  %shim = aie.tile(0, 0)
  %core = aie.tile(0, 2)
  aie.objectfifo @in(%shim, {%core}, 2 : i32) : !aie.objectfifo<memref<256xi32>>
  aie.objectfifo @out(%core, {%shim}, 2 : i32) : !aie.objectfifo<memref<256xi32>>
  func.func private @work(memref<256xi32>, memref<256xi32>)
  aie.core(%core) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %forever = arith.constant 9223372036854775807 : index
    scf.for %n = %c0 to %forever step %c1 {
      %x = aie.objectfifo.acquire @in(Consume, 1) : memref<256xi32>
      %y = aie.objectfifo.acquire @out(Produce, 1) : memref<256xi32>
      func.call @work(%x, %y) : (memref<256xi32>, memref<256xi32>) -> ()
      aie.objectfifo.release @in(Consume, 1)
      aie.objectfifo.release @out(Produce, 1)
    }
    aie.end
  }
  aie.runtime_sequence(%X: memref<2048xi32>, %Y: memref<2048xi32>, %Z: memref<2048xi32>) {
    aiex.npu.dma_memcpy_nd(%X[0, 0, 0, 0][1, 1, 1, 2048][0, 0, 0, 1]) {id = 0, metadata = @in} : memref<2048xi32>
    aiex.npu.dma_memcpy_nd(%Y[0, 0, 0, 0][1, 1, 1, 2048][0, 0, 0, 1]) {id = 1, metadata = @out} : memref<2048xi32>
    aiex.npu.dma_wait {symbol = @out}
  }
}
