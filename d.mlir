// A core sums each pair of 4 x 8 tiles of A, side by side, into one tile of C.
aie.device(npu2) {
  %shim = aie.tile(0, 0)
  %core = aie.tile(0, 2)
  aie.objectfifo @in(%shim, {%core}, 2 : i32) : !aie.objectfifo<memref<32xi32>>
  aie.objectfifo @out(%core, {%shim}, 2 : i32) : !aie.objectfifo<memref<32xi32>>
  %gain = aie.buffer(%core) {sym_name = "gain"} : memref<2xi32>
  func.func private @add(memref<32xi32>, memref<32xi32>, i32)
  aie.core(%core) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %pair = arith.constant 2 : index
    %forever = arith.constant 65536 : index
    scf.for %n = %c0 to %forever step %c1 {
      %sum = aie.objectfifo.acquire @out(Produce, 1) : memref<32xi32>
      scf.for %k = %c0 to %pair step %c1 {
        %tile = aie.objectfifo.acquire @in(Consume, 1) : memref<32xi32>
        %factor = memref.load %gain[%k] : memref<2xi32>
        func.call @add(%tile, %sum, %factor) : (memref<32xi32>, memref<32xi32>, i32) -> ()
        aie.objectfifo.release @in(Consume, 1)
      }
      aie.objectfifo.release @out(Produce, 1)
    }
    %s = aie.objectfifo.acquire @out(Produce, 1) : memref<32xi32> aie.objectfifo.release @out(Produce, 1) %z = arith.constant 0 : i32 memref.store %z, %s[%c0] : memref<32xi32> aie.end
  }
  aie.runtime_sequence(%A: memref<2x2097152xi32>, %C: memref<2097152xi32>) {
    aiex.npu.rtp_write(@gain, 0, 3)
    aiex.npu.rtp_write(@gain, 1, 5)
    aiex.npu.dma_memcpy_nd(%A[0, 0, 0, 0][1, 1, 2, 2097152][0, 0, 2097152, 1]) {id = 0, metadata = @in} : memref<2x2097152xi32>
    aiex.npu.dma_memcpy_nd(%C[0, 0, 0, 0][1, 1, 1, 2097152][0, 0, 0, 1]) {id = 1, metadata = @out} : memref<2097152xi32>
    aiex.npu.dma_wait {symbol = @out}
  }
}
