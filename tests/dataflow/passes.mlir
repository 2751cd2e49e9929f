// Two passes through one core, from A to T and from T to C, each with its own gain.
aie.device(npu2) {
  %shim = aie.tile(0, 0)
  %core = aie.tile(0, 2)
  aie.objectfifo @in(%shim, {%core}, 2 : i32) : !aie.objectfifo<memref<16xi32>>
  aie.objectfifo @out(%core, {%shim}, 2 : i32) : !aie.objectfifo<memref<16xi32>>
  %gain = aie.buffer(%core) {sym_name = "gain"} : memref<4xi32> = dense<1>
  func.func private @scale(memref<16xi32>, memref<16xi32>, i32)
  aie.core(%core) {
    %c0 = arith.constant 0 : index
    cf.br ^again
  ^again:
    %x = aie.objectfifo.acquire @in(Consume, 1) : memref<16xi32>
    %y = aie.objectfifo.acquire @out(Produce, 1) : memref<16xi32>
    %factor = memref.load %gain[%c0] : memref<4xi32>
    func.call @scale(%x, %y, %factor) : (memref<16xi32>, memref<16xi32>, i32) -> ()
    aie.objectfifo.release @in(Consume, 1)
    aie.objectfifo.release @out(Produce, 1)
    cf.br ^again
  }
  aie.runtime_sequence(%A: memref<64xi32>, %C: memref<64xi32>, %T: memref<64xi32>) {
    aiex.npu.rtp_write(@gain, 0, 3)
    aiex.npu.dma_memcpy_nd(%A[0, 0, 0, 0][1, 1, 1, 64][0, 0, 0, 1]) {id = 0, metadata = @in} : memref<64xi32>
    aiex.npu.dma_memcpy_nd(%T[0, 0, 0, 0][1, 1, 1, 64][0, 0, 0, 1]) {id = 1, metadata = @out} : memref<64xi32>
    aiex.npu.dma_wait {symbol = @out} // first wait
    aiex.npu.rtp_write(@gain, 0, 5)
    aiex.npu.dma_memcpy_nd(%T[0, 0, 0, 0][1, 1, 1, 64][0, 0, 0, 1]) {id = 2, metadata = @in} : memref<64xi32>
    aiex.npu.dma_memcpy_nd(%C[0, 0, 0, 0][1, 1, 1, 64][0, 0, 0, 1]) {id = 3, metadata = @out} : memref<64xi32>
    aiex.npu.dma_wait {symbol = @out} // second wait
  }
}
