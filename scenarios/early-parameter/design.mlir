// The core reads @level with nothing to say that the sequence has written it yet.
module {
  aie.device(npu2_1col) {
    %shim = aie.tile(0, 0)
    %core = aie.tile(0, 2)
    %level = aie.buffer(%core) {sym_name = "level"} : memref<1xi32>
    aie.objectfifo @out(%core, {%shim}, 1 : i32) : !aie.objectfifo<memref<64xi32>>

    aie.core(%core) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c64 = arith.constant 64 : index
      %rounds = arith.constant 9223372036854775807 : index
      scf.for %round = %c0 to %rounds step %c1 {
        %block = aie.objectfifo.acquire @out(Produce, 1) : memref<64xi32>
        %value = memref.load %level[%c0] : memref<1xi32>
        scf.for %i = %c0 to %c64 step %c1 {
          memref.store %value, %block[%i] : memref<64xi32>
        }
        aie.objectfifo.release @out(Produce, 1)
      }
      aie.end
    }

    aie.runtime_sequence(%result: memref<64xi32>) {
      %seven = arith.constant 7 : i32
      aiex.npu.rtp_write(@level, 0, %seven) : i32
      aiex.npu.dma_memcpy_nd(%result[0, 0, 0, 0][1, 1, 1, 64][0, 0, 0, 1]) {id = 0 : i64, issue_token = true, metadata = @out} : memref<64xi32>
      aiex.npu.dma_wait {symbol = @out}
    }
  }
}
