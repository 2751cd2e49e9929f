module {
  aie.device(npu2_2col) @main {
    %shim0 = aie.tile(0, 0)
    %core0_3 = aie.tile(0, 3)
    func.func private @dawdle() attributes {link_with = "dawdle.o"}
    aie.objectfifo @in0(%shim0, {%core0_3}, 1 : i32) {prod_dma_channel = 1 : i32, cons_dma_channels = array<i32: 0>} : !aie.objectfifo<memref<4xi32>>
    aie.objectfifo @out0(%core0_3, {%shim0}, 1 : i32) {prod_dma_channel = 0 : i32, cons_dma_channels = array<i32: 1>} : !aie.objectfifo<memref<4xi32>>
    aie.core(%core0_3) {
      %zero = arith.constant 0 : index
      %one = arith.constant 1 : index
      %words = arith.constant 4 : index
      %rounds = arith.constant 9223372036854775807 : index
      scf.for %round = %zero to %rounds step %one {
        %from0_0 = aie.objectfifo.acquire @in0(Consume, 1) : memref<4xi32>
        %to0_0 = aie.objectfifo.acquire @out0(Produce, 1) : memref<4xi32>
        func.call @dawdle() : () -> ()
        scf.for %i = %zero to %words step %one {
          %word0 = memref.load %from0_0[%i] : memref<4xi32>
          memref.store %word0, %to0_0[%i] : memref<4xi32>
        }
        aie.objectfifo.release @in0(Consume, 1)
        aie.objectfifo.release @out0(Produce, 1)
      }
      aie.end
    }
    aie.runtime_sequence(%input: memref<16xi32>, %output: memref<40xi32>) {
      %c0 = arith.constant 0 : i32
      %c1 = arith.constant 1 : i32
      %t0 = aiex.dma_configure_task(%shim0, S2MM, 1) {
        aie.dma_bd(%output : memref<40xi32> offset = 0 len = 4)
        aie.end
      }
      aiex.dma_start_task(%t0)
      %t1 = aiex.dma_configure_task(%shim0, MM2S, 1) {
        aie.dma_bd(%input : memref<16xi32> offset = 0 len = 8)
        aie.end
      }
      aiex.dma_start_task(%t1)
      aiex.dma_start_task(%t0)
      aiex.dma_start_task(%t0)
      %t2 = aiex.dma_configure_task(%shim0, MM2S, 1) {
        aie.dma_bd(%input : memref<16xi32> offset = 1 len = 8)
        aie.end
      }
      aiex.dma_start_task(%t2)
      aiex.dma_start_task(%t1)
      %t3 = aiex.dma_configure_task(%shim0, S2MM, 1) {
        aie.dma_bd(%output : memref<40xi32> offset = 4 len = 4)
        aie.end
      }
      aiex.dma_start_task(%t3)
      %t4 = aiex.dma_configure_task(%shim0, MM2S, 1) {
        aie.dma_bd(%input : memref<16xi32> offset = 2 len = 4)
        aie.end
      }
      aiex.dma_start_task(%t4)
      %t5 = aiex.dma_configure_task(%shim0, S2MM, 1) {
        aie.dma_bd(%output : memref<40xi32> offset = 8 len = 4)
        aie.end
      }
      aiex.dma_start_task(%t5)
      %t6 = aiex.dma_configure_task(%shim0, MM2S, 1) {
        aie.dma_bd(%input : memref<16xi32> offset = 3 len = 4)
        aie.end
      }
      %t7 = aiex.dma_configure_task(%shim0, S2MM, 1) {
        aie.dma_bd(%output : memref<40xi32> offset = 12 len = 4)
        aie.end
      }
      aiex.dma_start_task(%t7)
      %t8 = aiex.dma_configure_task(%shim0, S2MM, 1) {
        aie.dma_bd(%output : memref<40xi32> offset = 16 len = 4)
        aie.end
      } {issue_token = true}
      aiex.dma_start_task(%t8)
      %t9 = aiex.dma_configure_task(%shim0, MM2S, 1) {
        aie.dma_bd(%input : memref<16xi32> offset = 4 len = 4)
        aie.end
      }
      %t10 = aiex.dma_configure_task(%shim0, S2MM, 1) {
        aie.dma_bd(%output : memref<40xi32> offset = 20 len = 4)
        aie.end
      }
      %t11 = aiex.dma_configure_task(%shim0, S2MM, 1) {
        aie.dma_bd(%output : memref<40xi32> offset = 24 len = 4)
        aie.end
      }
      %t12 = aiex.dma_configure_task(%shim0, MM2S, 1) {
        aie.dma_bd(%input : memref<16xi32> offset = 5 len = 4)
        aie.end
      }
      %t13 = aiex.dma_configure_task(%shim0, MM2S, 1) {
        aie.dma_bd(%input : memref<16xi32> offset = 6 len = 4)
        aie.end
      }
      %t14 = aiex.dma_configure_task(%shim0, S2MM, 1) {
        aie.dma_bd(%output : memref<40xi32> offset = 28 len = 4)
        aie.end
      }
      %t15 = aiex.dma_configure_task(%shim0, S2MM, 1) {
        aie.dma_bd(%output : memref<40xi32> offset = 32 len = 4)
        aie.end
      }
      %t16 = aiex.dma_configure_task(%shim0, S2MM, 1) {
        aie.dma_bd(%output : memref<40xi32> offset = 36 len = 4)
        aie.end
      }
      aiex.npu.sync(%c0, %c0, %c0, %c1, %c1, %c1) : i32, i32, i32, i32, i32, i32
    }
  }
}
