// One core filters a 256 by 4096 image of bytes, fetched as tiles of 64 rows of 64 bytes.
module {
  aie.device(npu1_1col) {
    %shim = aie.tile(0, 0)
    %core = aie.tile(0, 2)
    func.func private @filter(memref<4096xi8>, memref<4096xi8>)
    aie.objectfifo @tiles(%shim, {%core}, 2 : i32) : !aie.objectfifo<memref<4096xi8>>
    aie.objectfifo @filtered(%core, {%shim}, 2 : i32) : !aie.objectfifo<memref<4096xi8>>

    aie.core(%core) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %rounds = arith.constant 9223372036854775807 : index
      scf.for %round = %c0 to %rounds step %c1 {
        %from = aie.objectfifo.acquire @tiles(Consume, 1) : memref<4096xi8>
        %to = aie.objectfifo.acquire @filtered(Produce, 1) : memref<4096xi8>
        func.call @filter(%from, %to) : (memref<4096xi8>, memref<4096xi8>) -> ()
        aie.objectfifo.release @tiles(Consume, 1)
        aie.objectfifo.release @filtered(Produce, 1)
      }
      aie.end
    }

    aie.runtime_sequence(%image: memref<1048576xi8>, %result: memref<1048576xi8>) {
      %fill = aiex.dma_configure_task_for @tiles {
        aie.dma_bd(%image : memref<1048576xi8> offset = 0 len = 262144 sizes = [4, 64, 64, 64] strides = [262144, 64, 4096, 1])
        aie.end
      } {repeat_count = 3 : i32}
      %drain = aiex.dma_configure_task_for @filtered {
        aie.dma_bd(%result : memref<1048576xi8> offset = 0 len = 1048576)
        aie.end
      } {issue_token = true}
      aiex.dma_start_task(%fill)
      aiex.dma_start_task(%drain)
      aiex.dma_await_task(%drain)
      aiex.dma_free_task(%fill)
    }
  }
}
