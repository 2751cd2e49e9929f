// y[n] = f(x[n], x[n - 1]): one core hands each object on to its neighbour, one trip late.
aie.device(npu2) {
  %shim = aie.tile(0, 0)
  %early = aie.tile(0, 2)
  %late = aie.tile(0, 3)
  aie.objectfifo @in(%shim, {%early, %late}, 4 : i32) : !aie.objectfifo<memref<8xi32>>
  aie.objectfifo @old(%early, {%late}, 1 : i32) : !aie.objectfifo<memref<8xi32>> = [dense<0> : memref<8xi32>]
  aie.objectfifo @out(%late, {%shim}, 2 : i32) : !aie.objectfifo<memref<8xi32>>
  func.func private @copy(memref<8xi32>, memref<8xi32>)
  func.func private @mix(memref<8xi32>, memref<8xi32>, memref<8xi32>)
  aie.core(%early) {
    cf.br ^again
  ^again:
    %x = aie.objectfifo.acquire @in(Consume, 1) : memref<8xi32>
    %kept = aie.objectfifo.acquire @old(Produce, 1) : memref<8xi32>
    func.call @copy(%x, %kept) : (memref<8xi32>, memref<8xi32>) -> ()
    aie.objectfifo.release @in(Consume, 1)
    aie.objectfifo.release @old(Produce, 1)
    cf.br ^again
  }
  aie.core(%late) {
    cf.br ^again
  ^again:
    %y = aie.objectfifo.acquire @out(Produce, 1) : memref<8xi32>
    %now = aie.objectfifo.acquire @in(Consume, 1) : memref<8xi32>
    %before = aie.objectfifo.acquire @old(Consume, 1) : memref<8xi32>
    func.call @mix(%now, %before, %y) : (memref<8xi32>, memref<8xi32>, memref<8xi32>) -> ()
    aie.objectfifo.release @in(Consume, 1)
    aie.objectfifo.release @old(Consume, 1)
    aie.objectfifo.release @out(Produce, 1)
    cf.br ^again
  }
  aie.runtime_sequence(%X: memref<32xi32>, %Y: memref<32xi32>) {
    aiex.npu.dma_memcpy_nd(%X[0, 0, 0, 0][1, 1, 1, 32][0, 0, 0, 1]) {id = 0, metadata = @in} : memref<32xi32>
    aiex.npu.dma_memcpy_nd(%Y[0, 0, 0, 0][1, 1, 1, 32][0, 0, 0, 1]) {id = 1, metadata = @out} : memref<32xi32>
    aiex.npu.dma_wait {symbol = @out}
  }
}
