// The core's loop makes four rounds, which is one dispatch, and then the core ends.
module {
  aie.device(npu1_1col) {
    %shim = aie.tile(0, 0)
    %core = aie.tile(0, 2)
    aie.objectfifo @noise(%core, {%shim}, 2 : i32) : !aie.objectfifo<memref<64xi32>>
    func.func private @generate(memref<64xi32>) attributes {link_with = "generate.o"}

    aie.core(%core) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c4 = arith.constant 4 : index
      scf.for %round = %c0 to %c4 step %c1 {
        %block = aie.objectfifo.acquire @noise(Produce, 1) : memref<64xi32>
        func.call @generate(%block) : (memref<64xi32>) -> ()
        aie.objectfifo.release @noise(Produce, 1)
      }
      aie.end
    }

    aie.runtime_sequence(%samples: memref<256xi32>) {
      aiex.npu.dma_memcpy_nd(%samples[0, 0, 0, 0][1, 1, 1, 256][0, 0, 0, 1]) {id = 0 : i64, issue_token = true, metadata = @noise} : memref<256xi32>
      aiex.npu.dma_wait {symbol = @noise}
    }
  }
}
