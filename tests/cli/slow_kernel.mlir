// Twelve pushes with no wait between them: the queue overflows only if the kernel is slow.
module {
  aie.device(npu2_1col) {
    %shim = aie.tile(0, 0)
    %core = aie.tile(0, 2)
    aie.objectfifo @in(%shim, {%core}, 2 : i32) : !aie.objectfifo<memref<64xi32>>
    func.func private @consume(memref<64xi32>)

    aie.core(%core) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %rounds = arith.constant 9223372036854775807 : index
      scf.for %round = %c0 to %rounds step %c1 {
        %object = aie.objectfifo.acquire @in(Consume, 1) : memref<64xi32>
        func.call @consume(%object) : (memref<64xi32>) -> ()
        aie.objectfifo.release @in(Consume, 1)
      }
      aie.end
    }

    aie.runtime_sequence(%numbers: memref<64xi32>) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c12 = arith.constant 12 : index
      %fill = aiex.dma_configure_task_for @in {
        aie.dma_bd(%numbers : memref<64xi32> offset = 0 len = 64)
        aie.end
      }
      scf.for %i = %c0 to %c12 step %c1 {
        aiex.dma_start_task(%fill)
      }
    }
  }
}
