// One dispatch brings a bias, which the core keeps. Each later one has it added to a vector.
module {
  aie.device(npu2) {
    %shim = aie.tile(0, 0)
    %core = aie.tile(0, 2)
    aie.objectfifo @bias(%shim, {%core}, 1 : i32) : !aie.objectfifo<memref<16xi32>>
    aie.objectfifo @in(%shim, {%core}, 2 : i32) : !aie.objectfifo<memref<16xi32>>
    aie.objectfifo @out(%core, {%shim}, 2 : i32) : !aie.objectfifo<memref<16xi32>>

    aie.core(%core) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c16 = arith.constant 16 : index
      %forever = arith.constant 0xFFFFFFFF : index
      %bias = aie.objectfifo.acquire @bias(Consume, 1) : memref<16xi32>
      scf.for %n = %c0 to %forever step %c1 {
        %x = aie.objectfifo.acquire @in(Consume, 1) : memref<16xi32>
        %y = aie.objectfifo.acquire @out(Produce, 1) : memref<16xi32>
        scf.for %i = %c0 to %c16 step %c1 {
          %a = memref.load %x[%i] : memref<16xi32>
          %b = memref.load %bias[%i] : memref<16xi32>
          %sum = arith.addi %a, %b : i32
          memref.store %sum, %y[%i] : memref<16xi32>
        }
        aie.objectfifo.release @in(Consume, 1)
        aie.objectfifo.release @out(Produce, 1)
      }
      aie.objectfifo.release @bias(Consume, 1)
      aie.end
    }

    aie.runtime_sequence @load(%bias : memref<16xi32>) {
      aiex.npu.dma_memcpy_nd(%bias[0, 0, 0, 0][1, 1, 1, 16][0, 0, 0, 1]) {metadata = @bias, id = 0 : i64, issue_token = true} : memref<16xi32>
      aiex.npu.dma_wait {symbol = @bias}
    }

    aie.runtime_sequence @add(%x : memref<64xi32>, %y : memref<64xi32>) {
      aiex.npu.dma_memcpy_nd(%x[0, 0, 0, 0][1, 1, 1, 64][0, 0, 0, 1]) {metadata = @in, id = 0 : i64} : memref<64xi32>
      aiex.npu.dma_memcpy_nd(%y[0, 0, 0, 0][1, 1, 1, 64][0, 0, 0, 1]) {metadata = @out, id = 1 : i64, issue_token = true} : memref<64xi32>
      aiex.npu.dma_wait {symbol = @out}
    }
  }
}
