// Two columns each copy half of the input.
aie.device(npu2) {
  %shim0 = aie.tile(0, 0)
  %mem0 = aie.tile(0, 1)
  %shim1 = aie.tile(1, 0)
  %mem1 = aie.tile(1, 1)
  aie.objectfifo @in0(%shim0, {%mem0}, 2 : i32) : !aie.objectfifo<memref<256xi32>>
  aie.objectfifo @out0(%mem0, {%shim0}, 2 : i32) : !aie.objectfifo<memref<256xi32>>
  aie.objectfifo.link [@in0] -> [@out0]([] [])
  aie.objectfifo @in1(%shim1, {%mem1}, 2 : i32) : !aie.objectfifo<memref<256xi32>>
  aie.objectfifo @out1(%mem1, {%shim1}, 2 : i32) : !aie.objectfifo<memref<256xi32>>
  aie.objectfifo.link [@in1] -> [@out1]([] [])
  aie.runtime_sequence(%X: memref<2048xi32>, %Y: memref<2048xi32>, %Z: memref<2048xi32>) {
    aiex.npu.dma_memcpy_nd(%X[0, 0, 0, 0][1, 1, 1, 1024][0, 0, 0, 1]) {id = 0, metadata = @in0} : memref<2048xi32>
    aiex.npu.dma_memcpy_nd(%Y[0, 0, 0, 0][1, 1, 1, 1024][0, 0, 0, 1]) {id = 1, metadata = @out0} : memref<2048xi32>
    aiex.npu.dma_memcpy_nd(%X[0, 0, 0, 1024][1, 1, 1, 1024][0, 0, 0, 1]) {id = 0, metadata = @in1} : memref<2048xi32>
    aiex.npu.dma_memcpy_nd(%Y[0, 0, 0, 1024][1, 1, 1, 1024][0, 0, 0, 1]) {id = 1, metadata = @out1} : memref<2048xi32>
    aiex.npu.dma_wait {symbol = @out0}
    aiex.npu.dma_wait {symbol = @out1}
  }
}
