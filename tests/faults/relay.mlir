// Eight blocks pass through one buffer of the mem tile.
aie.device(npu2) {
  %shim = aie.tile(0, 0)
  %mem = aie.tile(0, 1)
  %stage = aie.buffer(%mem) {sym_name = "stage"} : memref<256xi32>
  %free = aie.lock(%mem, 0) {init = 1 : i32, sym_name = "free"}
  %full = aie.lock(%mem, 1) {init = 0 : i32, sym_name = "full"}
  aie.flow(%shim, DMA : 0, %mem, DMA : 0)
  aie.flow(%mem, DMA : 0, %shim, DMA : 0)
  aie.shim_dma_allocation @in(%shim, MM2S, 0)
  aie.shim_dma_allocation @out(%shim, S2MM, 0)
  aie.memtile_dma(%mem) {
    aie.dma_start(S2MM, 0, ^take, ^second)
  ^take:
    aie.use_lock(%free, AcquireGreaterEqual, 1)
    aie.dma_bd(%stage : memref<256xi32> offset = 0 len = 256) {bd_id = 0 : i32}
    aie.use_lock(%full, Release, 1)
    aie.next_bd ^take
  ^second:
    aie.dma_start(MM2S, 0, ^send, ^end)
  ^send:
    aie.use_lock(%full, AcquireGreaterEqual, 1)
    aie.dma_bd(%stage : memref<256xi32> offset = 0 len = 256) {bd_id = 1 : i32}
    aie.use_lock(%free, Release, 1)
    aie.next_bd ^send
  ^end:
    aie.end
  }
  aie.runtime_sequence(%X: memref<2048xi32>, %Y: memref<2048xi32>) {
    %fill = aiex.dma_configure_task_for @in {
      aie.dma_bd(%X : memref<2048xi32> offset = 0 len = 2048)
      aie.end
    }
    %drain = aiex.dma_configure_task_for @out {
      aie.dma_bd(%Y : memref<2048xi32> offset = 0 len = 2048)
      aie.end
    } {issue_token = true}
    aiex.dma_start_task(%fill)
    aiex.dma_start_task(%drain)
    aiex.dma_await_task(%drain)
  }
}
