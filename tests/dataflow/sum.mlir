aie.device(npu2) { %shim = aie.tile(0, 0) %core = aie.tile(0, 2)
aie.objectfifo @a(%shim, {%core}, 2 : i32) : !aie.objectfifo<memref<8xi32>>
aie.objectfifo @b(%shim, {%core}, 2 : i32) : !aie.objectfifo<memref<8xi32>>
aie.objectfifo @c(%core, {%shim}, 2 : i32) : !aie.objectfifo<memref<8xi32>>
func.func private @add(memref<8xi32>, memref<8xi32>, memref<8xi32>)
aie.core(%core) { %0 = arith.constant 0 : index %1 = arith.constant 1 : index
%n = arith.constant 100000000 : index scf.for %i = %0 to %n step %1 {
%x = aie.objectfifo.acquire @a(Consume, 1) : memref<8xi32>
%y = aie.objectfifo.acquire @b(Consume, 1) : memref<8xi32>
%z = aie.objectfifo.acquire @c(Produce, 1) : memref<8xi32>
func.call @add(%x, %y, %z) : (memref<8xi32>, memref<8xi32>, memref<8xi32>) -> ()
aie.objectfifo.release @a(Consume, 1) aie.objectfifo.release @b(Consume, 1)
aie.objectfifo.release @c(Produce, 1) } aie.end }
aie.runtime_sequence(%A: memref<16xi32>, %B: memref<16xi32>, %C: memref<16xi32>) {
aiex.npu.dma_memcpy_nd(%A[0, 0, 0, 0][1, 1, 1, 8][0, 0, 0, 1]) {id = 0, metadata = @a} : memref<16xi32>
aiex.npu.dma_memcpy_nd(%A[0, 0, 0, 8][1, 1, 1, 8][0, 0, 0, 1]) {id = 1, metadata = @a} : memref<16xi32>
aiex.npu.dma_memcpy_nd(%B[0, 0, 0, 0][1, 1, 1, 8][0, 0, 0, 1]) {id = 2, metadata = @b} : memref<16xi32>
aiex.npu.dma_memcpy_nd(%B[0, 0, 0, 8][1, 1, 1, 8][0, 0, 0, 1]) {id = 3, metadata = @b} : memref<16xi32>
aiex.npu.dma_memcpy_nd(%C[0, 0, 0, 0][1, 1, 1, 8][0, 0, 0, 1]) {id = 4, metadata = @c} : memref<16xi32>
aiex.npu.dma_memcpy_nd(%C[0, 0, 0, 8][1, 1, 1, 8][0, 0, 0, 1]) {id = 5, metadata = @c} : memref<16xi32>
aiex.npu.dma_wait {symbol = @c} aiex.npu.dma_wait {symbol = @c} } }
// A core adds %A to %B into %C, in two halves. Tests name these lines by number.
