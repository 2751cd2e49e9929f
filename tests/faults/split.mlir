// The mem tile deals half of each block to two cores, and joins their results.
aie.device(npu2) {
  %shim = aie.tile(0, 0)
  %mem = aie.tile(0, 1)
  %left = aie.tile(0, 2)
  %right = aie.tile(0, 3)
  aie.objectfifo @in(%shim, {%mem}, 2 : i32) : !aie.objectfifo<memref<512xi32>>
  aie.objectfifo @a(%mem, {%left}, 2 : i32) : !aie.objectfifo<memref<256xi32>>
  aie.objectfifo @b(%mem, {%right}, 2 : i32) : !aie.objectfifo<memref<256xi32>>
  aie.objectfifo.link [@in] -> [@a, @b]([] [0, 256])
  aie.objectfifo @c(%left, {%mem}, 2 : i32) : !aie.objectfifo<memref<256xi32>>
  aie.objectfifo @d(%right, {%mem}, 2 : i32) : !aie.objectfifo<memref<256xi32>>
  aie.objectfifo @out(%mem, {%shim}, 2 : i32) : !aie.objectfifo<memref<512xi32>>
  aie.objectfifo.link [@c, @d] -> [@out]([0, 256] [])
  func.func private @work(memref<256xi32>, memref<256xi32>)
  aie.core(%left) {
    cf.br ^again
  ^again:
    %x = aie.objectfifo.acquire @a(Consume, 1) : memref<256xi32>
    %y = aie.objectfifo.acquire @c(Produce, 1) : memref<256xi32>
    func.call @work(%x, %y) : (memref<256xi32>, memref<256xi32>) -> ()
    aie.objectfifo.release @a(Consume, 1)
    aie.objectfifo.release @c(Produce, 1)
    cf.br ^again
  }
  aie.core(%right) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %forever = arith.constant 9223372036854775807 : index
    scf.for %n = %c0 to %forever step %c1 {
      %u = aie.objectfifo.acquire @b(Consume, 1) : memref<256xi32>
      %v = aie.objectfifo.acquire @d(Produce, 1) : memref<256xi32>
      func.call @work(%u, %v) : (memref<256xi32>, memref<256xi32>) -> ()
      aie.objectfifo.release @b(Consume, 1)
      aie.objectfifo.release @d(Produce, 1)
    }
    aie.end
  }
  aie.runtime_sequence(%X: memref<4096xi32>, %Y: memref<4096xi32>) {
    aiex.npu.dma_memcpy_nd(%X[0, 0, 0, 0][1, 1, 1, 4096][0, 0, 0, 1]) {id = 0, metadata = @in} : memref<4096xi32>
    aiex.npu.dma_memcpy_nd(%Y[0, 0, 0, 0][1, 1, 1, 4096][0, 0, 0, 1]) {id = 1, metadata = @out} : memref<4096xi32>
    aiex.npu.dma_wait {symbol = @out}
  }
}
