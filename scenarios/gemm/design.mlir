// C = A x B, in tiles of 16 x 16. Each of two cores makes one row of tiles, and both get all of B.
module {
  aie.device(npu2) {
    %shim0 = aie.tile(0, 0)
    %shim1 = aie.tile(1, 0)
    %core0 = aie.tile(0, 2)
    %core1 = aie.tile(1, 2)
    aie.objectfifo @b(%shim0, {%core0, %core1}, 2 : i32) : !aie.objectfifo<memref<16x16xf32>>
    aie.objectfifo @a0(%shim0, {%core0}, 2 : i32) : !aie.objectfifo<memref<16x16xf32>>
    aie.objectfifo @a1(%shim1, {%core1}, 2 : i32) : !aie.objectfifo<memref<16x16xf32>>
    aie.objectfifo @c0(%core0, {%shim0}, 2 : i32) : !aie.objectfifo<memref<16x16xf32>>
    aie.objectfifo @c1(%core1, {%shim1}, 2 : i32) : !aie.objectfifo<memref<16x16xf32>>
    func.func private @fill(memref<16x16xf32>, f32)
    func.func private @matmul(memref<16x16xf32>, memref<16x16xf32>, memref<16x16xf32>)

    aie.core(%core0) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c4 = arith.constant 4 : index
      %ever = arith.constant 9223372036854775807 : index
      %zero = arith.constant 0.0 : f32
      scf.for %tile = %c0 to %ever step %c1 {
        %c = aie.objectfifo.acquire @c0(Produce, 1) : memref<16x16xf32>
        func.call @fill(%c, %zero) : (memref<16x16xf32>, f32) -> ()
        scf.for %k = %c0 to %c4 step %c1 {
          %a = aie.objectfifo.acquire @a0(Consume, 1) : memref<16x16xf32>
          %b = aie.objectfifo.acquire @b(Consume, 1) : memref<16x16xf32>
          func.call @matmul(%a, %b, %c) : (memref<16x16xf32>, memref<16x16xf32>, memref<16x16xf32>) -> ()
          aie.objectfifo.release @a0(Consume, 1)
          aie.objectfifo.release @b(Consume, 1)
        }
        aie.objectfifo.release @c0(Produce, 1)
      }
      aie.end
    }

    aie.core(%core1) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c4 = arith.constant 4 : index
      %ever = arith.constant 9223372036854775807 : index
      %zero = arith.constant 0.0 : f32
      scf.for %tile = %c0 to %ever step %c1 {
        %c = aie.objectfifo.acquire @c1(Produce, 1) : memref<16x16xf32>
        func.call @fill(%c, %zero) : (memref<16x16xf32>, f32) -> ()
        scf.for %k = %c0 to %c4 step %c1 {
          %a = aie.objectfifo.acquire @a1(Consume, 1) : memref<16x16xf32>
          %b = aie.objectfifo.acquire @b(Consume, 1) : memref<16x16xf32>
          func.call @matmul(%a, %b, %c) : (memref<16x16xf32>, memref<16x16xf32>, memref<16x16xf32>) -> ()
          aie.objectfifo.release @a1(Consume, 1)
          aie.objectfifo.release @b(Consume, 1)
        }
        aie.objectfifo.release @c1(Produce, 1)
      }
      aie.end
    }

    aie.runtime_sequence(%A: memref<32x64xf32>, %B: memref<64x48xf32>, %C: memref<32x48xf32>) {
      aiex.npu.dma_memcpy_nd(%B[0, 0, 0, 0][3, 4, 16, 16][16, 768, 48, 1]) {id = 0 : i64, metadata = @b} : memref<64x48xf32>
      aiex.npu.dma_memcpy_nd(%A[0, 0, 0, 0][3, 4, 16, 16][0, 16, 64, 1]) {id = 1 : i64, metadata = @a0} : memref<32x64xf32>
      aiex.npu.dma_memcpy_nd(%A[0, 0, 16, 0][3, 4, 16, 16][0, 16, 64, 1]) {id = 1 : i64, metadata = @a1} : memref<32x64xf32>
      aiex.npu.dma_memcpy_nd(%C[0, 0, 0, 0][1, 3, 16, 16][0, 16, 48, 1]) {id = 2 : i64, metadata = @c0} : memref<32x48xf32>
      aiex.npu.dma_memcpy_nd(%C[0, 0, 16, 0][1, 3, 16, 16][0, 16, 48, 1]) {id = 2 : i64, metadata = @c1} : memref<32x48xf32>
      aiex.npu.dma_wait {symbol = @c0}
      aiex.npu.dma_wait {symbol = @c1}
    }
  }
}
