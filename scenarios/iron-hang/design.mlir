// Centres rows on their mean, as IRON prints it. A row is four blocks: one core averages them,
// and another subtracts that mean from the same four blocks.
module {
  aie.device(npu2_1col) {
    %shim = aie.logical_tile<ShimNOCTile>(?, ?)
    %averager = aie.logical_tile<CoreTile>(?, ?)
    %subtracter = aie.logical_tile<CoreTile>(?, ?)
    aie.objectfifo @rows(%shim, {%averager, %subtracter}, 2 : i32) : !aie.objectfifo<memref<512xbf16>>
    aie.objectfifo @mean(%averager, {%subtracter}, 2 : i32) : !aie.objectfifo<memref<1xf32>>
    aie.objectfifo @centred(%subtracter, {%shim}, 2 : i32) : !aie.objectfifo<memref<512xbf16>>
    func.func private @accumulate(memref<512xbf16>, memref<1xf32>) attributes {link_with = "centre.o"}
    func.func private @subtract(memref<512xbf16>, memref<1xf32>, memref<512xbf16>) attributes {link_with = "centre.o"}
    %0 = aie.core(%averager) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c4 = arith.constant 4 : index
      %c9223372036854775807 = arith.constant 9223372036854775807 : index
      scf.for %row = %c0 to %c9223372036854775807 step %c1 {
        %sum = aie.objectfifo.acquire @mean(Produce, 1) : memref<1xf32>
        scf.for %i = %c0 to %c4 step %c1 {
          %block = aie.objectfifo.acquire @rows(Consume, 1) : memref<512xbf16>
          func.call @accumulate(%block, %sum) : (memref<512xbf16>, memref<1xf32>) -> ()
          aie.objectfifo.release @rows(Consume, 1)
        }
        aie.objectfifo.release @mean(Produce, 1)
      }
      aie.end
    }
    %1 = aie.core(%subtracter) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c4 = arith.constant 4 : index
      %c9223372036854775807 = arith.constant 9223372036854775807 : index
      scf.for %row = %c0 to %c9223372036854775807 step %c1 {
        %mean = aie.objectfifo.acquire @mean(Consume, 1) : memref<1xf32>
        scf.for %i = %c0 to %c4 step %c1 {
          %block = aie.objectfifo.acquire @rows(Consume, 1) : memref<512xbf16>
          %result = aie.objectfifo.acquire @centred(Produce, 1) : memref<512xbf16>
          func.call @subtract(%block, %mean, %result) : (memref<512xbf16>, memref<1xf32>, memref<512xbf16>) -> ()
          aie.objectfifo.release @rows(Consume, 1)
          aie.objectfifo.release @centred(Produce, 1)
        }
        aie.objectfifo.release @mean(Consume, 1)
      }
      aie.end
    }
    aie.runtime_sequence(%arg0: memref<16384xbf16>, %arg1: memref<16384xbf16>) {
      %2 = aiex.dma_configure_task_for @rows {
        aie.dma_bd(%arg0 : memref<16384xbf16> offset = 0 len = 16384)
        aie.end
      }
      aiex.dma_start_task(%2)
      %3 = aiex.dma_configure_task_for @centred {
        aie.dma_bd(%arg1 : memref<16384xbf16> offset = 0 len = 16384)
        aie.end
      } {issue_token = true}
      aiex.dma_start_task(%3)
      aiex.dma_await_task(%3)
      aiex.dma_free_task(%2)
    }
  }
}
