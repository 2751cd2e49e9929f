aie.device(npu2) { %shim = aie.tile(0, 0) %mem = aie.tile(0, 1) %core = aie.tile(0, 2)
%m = aie.buffer(%mem) : memref<12xi32> %x = aie.buffer(%core) {sym_name = "x"} : memref<16xi32>
%m0 = aie.lock(%mem) {init = 1 : i32} %m1 = aie.lock(%mem) {init = 0 : i32}
%x0 = aie.lock(%core) {init = 1 : i32} %x1 = aie.lock(%core) {init = 0 : i32}
aie.flow(%shim, DMA : 0, %mem, DMA : 0) aie.flow(%mem, DMA : 0, %core, DMA : 0)
aie.shim_dma_allocation @in(%shim, MM2S, 0)
aie.objectfifo @out(%core, {%shim}, 2 : i32) : !aie.objectfifo<memref<16xi32>>
aie.memtile_dma(%mem) { aie.dma_start(S2MM, 0, ^a, ^next)
^a: aie.use_lock(%m0, AcquireGreaterEqual, 1) aie.dma_bd(%m : memref<12xi32>) aie.use_lock(%m1, Release, 1) aie.next_bd ^a
^next: aie.dma_start(MM2S, 0, ^b, ^end)
^b: aie.use_lock(%m1, AcquireGreaterEqual, 1) aie.dma_bd(%m : memref<12xi32> offset = 0 len = 16 sizes = [12] strides = [1] pad [<const_pad_before = 2, const_pad_after = 2>]) aie.use_lock(%m0, Release, 1) aie.next_bd ^b
^end: aie.end }
aie.mem(%core) { aie.dma_start(S2MM, 0, ^a, ^end)
^a: aie.use_lock(%x0, AcquireGreaterEqual, 1) aie.dma_bd(%x : memref<16xi32> offset = 0 len = 16) aie.use_lock(%x1, Release, 1) aie.next_bd ^a
^end: aie.end }
func.func private @copy(memref<16xi32>, memref<16xi32>)
aie.core(%core) { %0 = arith.constant 0 : index %1 = arith.constant 1 : index
%n = arith.constant 100000000 : index scf.for %i = %0 to %n step %1 {
%y = aie.objectfifo.acquire @out(Produce, 1) : memref<16xi32>
aie.use_lock(%x1, AcquireGreaterEqual, 1)
func.call @copy(%x, %y) : (memref<16xi32>, memref<16xi32>) -> ()
aie.use_lock(%x0, Release, 1)
aie.objectfifo.release @out(Produce, 1) } aie.end }
aie.runtime_sequence(%X: memref<36xi32>, %Y: memref<48xi32>) {
aiex.npu.dma_memcpy_nd(%X[0, 0, 0, 0][1, 1, 1, 36][0, 0, 0, 1]) {id = 0, metadata = @in} : memref<36xi32>
aiex.npu.dma_memcpy_nd(%Y[0, 0, 0, 0][1, 1, 1, 48][0, 0, 0, 1]) {id = 1, metadata = @out} : memref<48xi32>
aiex.npu.dma_wait {symbol = @out} } }
// A mem tile pads 12 words to 16 for a core, with locks of its own. Tests name these lines by number.
