/* Every spelling of an op comes to its one form, and wrong text is refused with the cause. */
#include "tests/alloc/mlir/printing.h"
#include "tests/support/test.h"

/* %n is a value that is not known. */
static const char *in_device(struct arena *arena, const char *text)
{
    return arena_printf(arena,
                        "!m = memref<8xi32>\n#map = affine_map<(d0)[s0] -> (d0 + s0 * 4, 9)>\n"
                        "aie.device(npu2) {\n%%t = aie.tile(0, 2)\n"
                        "%%l = aie.lock(%%t) {sym_name = \"lock\"}\n"
                        "%%b = aie.buffer(%%t) {sym_name = \"buffer\"} : !m\n"
                        "%%one = arith.constant 1 : i32\n%%n = ub.poison : i32\n%s\n}",
                        text);
}

static const struct {
    const char *form, *spellings[5];
} forms[] = {
    {"aie.flow(%t,%t){source_bundle=1 source_channel=0 dest_bundle=1 dest_channel=1};",
     {"aie.flow(%t, DMA : 0, %t, DMA : 1) via (%t : DMA : 0 -> DMA : 1)",
      "aie.flow(%t, DMA : 0, %t, DMA : 1) {newer = #aie.newer<field = 1>}"}},
    {"aie.packet_flow(){id=5}[aie.packet_source(%t){channel=0 bundle=1};];aie.packet_flow(){id=4}",
     {"aie.packet_flow(4, mask = 30) { aie.packet_source<%t, DMA : 0> }"}},
    {"scf.yield(%n);", {"%x = scf.execute_region -> i32 { scf.yield\n %n : i32 }"}},
    {"memref.cast(%b):memref 4 i64",
     {"%x = memref.collapse_shape %b\n [[0]]\n : !m into memref<4xi64>"}},
    {"aie.buffer(%t):memref 8 i32",
     {"%x = arith.constant 170141183460469231731687303715884105727 : i128\n"
      "%y = aie.buffer(%t) : !m = dense_resource<__elided__>"}},
    {"aie.use_lock(%l){action=2 value=1};",
     {"aie.use_lock(%l, AcquireGreaterEqual, 1)", "aie.use_lock(%l, \"AcquireGreaterEqual\")",
      "aie.use_lock(@lock, AcquireGreaterEqual, %one)",
      "\"aie.use_lock\"(%l, %one) <{action = 2 : i32}> : (index, i32) -> ()"}},
    {"{action=1 value=1 blocking=0}",
     {"aie.use_lock(%l, Release, NonBlocking)", "aie.use_lock(%l, Release, 0x1, NonBlocking)"}},
    {"aie.dma_bd(%b){offset=1 len=4 sizes=[2,2] strides=[4,1]};",
     {"aie.dma_bd(%b : !m, 1, 4, [<size = 2, stride = 4>, <size = 2, stride = 1>])",
      "aie.dma_bd(%b : !m offset = %one len = 4 sizes = [2, 2] strides = [4, %one : i32])",
      "aie.dma_bd(@buffer : !m) {len = 4, offset = 1, dimensions = #aie<bd_dim_layout_arr[<size = "
      "2, stride = 4>, <size = 2, stride = 1>]>}",
      "%v = aie.get_buffer @buffer : !m\naie.dma_bd(%v : !m offset = 1 len = 4 sizes = [2, 2] "
      "strides = [4, 1])",
      "\"aie.dma_bd\"(%b, %one, %one) <{operandSegmentSizes = array<i32: 1, 1, 0, 0, 1>, "
      "static_len = 4, static_sizes = array<i64: 2, 2>, static_strides = array<i64: 4, "
      "-9223372036854775808>}> : (!m, i32, i32) -> ()"}},
    {"{pad_value=7 sizes=[2] strides=[1] pad_dimensions=[{const_pad_before=1 const_pad_after=2}]}",
     {"aie.dma_bd(%b : !m, [<size = 2, stride = 1>], [<const_pad_before = 1, const_pad_after = "
      "2>], pad_value = 7)",
      "aie.dma_bd(%b : !m sizes = [2] strides = [1] pad [<const_pad_before = 1, const_pad_after = "
      "2>] pad_value = 7)"}},
    {"aie.dma_bd(%b){len=1 packet={pkt_type=1 pkt_id=3} bd_id_val=%n};",
     {"aie.dma_bd_packet(1, 3)\naie.dma_bd(%b : !m len = 1) bd_id_val %n : i32",
      "\"aie.dma_bd\"(%b, %one, %n) <{operandSegmentSizes = array<i32: 1, 0, 1, 0, 0, 1>, packet = "
      "#aie.packet_info<pkt_id = 3, pkt_type = 1>}> : (!m, i32, i32) -> ()"}},
    {"[aie.dma_start(){direction=0 "
     "channel=1 "
     "loop=1}^1^3;|aie.dma_bd(%b);aie.next_bd()^2;|aie.dma_bd(%b);aie.next_bd()^1;|aie.end();]",
     {"aie.mem(%t) { aie.dma(S2MM, 1) [{ aie.dma_bd(%b : !m) }, { aie.dma_bd(%b : !m) }] }",
      "aie.mem(%t) { %s = aie.dma_start(\"S2MM\", 1, ^a, ^end) {loop} ^a: aie.dma_bd(%b : !m) "
      "aie.next_bd "
      "^b ^b: aie.dma_bd(%b : !m) aie.next_bd ^a ^end: aie.end }"}},
    {"repeat_count=2 loop=0}^1^2;|aie.dma_bd(%b);aie.end();|aie.end();]",
     {"aie.mem(%t) { aie.dma(MM2S, 0, loop = false, repeat_count = 2) [{ aie.dma_bd(%b : !m) }] "
      "aie.end }",
      "aie.mem(%t) { aie.dma(MM2S, 0) {loop = false, repeat_count = 2 : i32} [{ aie.dma_bd(%b : "
      "!m) aie.end }] }"}},
    {"{direction=0 endpoint=e}^1^1",
     {"aie.mem(%t) { aie.dma_start(S2MM, @e, ^x, ^x) ^x: aie.end }"}},
    {"aie.dma_push_queue(){direction=1 channel=0 out_of_order=1 bd_id=3}",
     {"aie.dma_push_queue(MM2S : 0) bd_id 3 {out_of_order}"}},
    {"aie.flow(%t,%t){source_bundle=10 source_channel=0 dest_bundle=1 dest_channel=1};",
     {"aie.flow(%t, TileControl : 0, %t, DMA:1)", "aie.flow(%t, \"Ctrl\" : 0, %t, \"dma\" : 1)",
      "aiex.multicast(%t, TileControl : 0) { aiex.multi_dest<%t, DMA : 1> }"}},
    {"aie.packet_flow(){id=17}[aie.packet_source(%t){channel=0 "
     "bundle=1};aie.packet_dest(%t){channel=1 bundle=1};];",
     {"aie.packet_flow(0x11) { aie.packet_source<%t, DMA : 0> aie.packet_dest<%t, DMA : 1> aie.end "
      "}",
      "aiex.broadcast_packet(%t, DMA : 0) { aiex.bp_id(17) { aiex.bp_dest<%t, DMA : 1> } }"}},
    {"aie.masterset(%a){channel=1 bundle=5};",
     {"%a = aie.amsel<1> (2) aie.masterset(North : 1, %a) aie.wire(%t : East, %t : West)",
      "%a = aie.amsel<1> (2) \"aie.masterset\"(%a) <{dest_bundle = 5, dest_channel = 1}> : (index) "
      "-> index"}},
    {"direction=1 channel=0",
     {"aie.shim_dma_allocation @x(MM2S, 0, 2)",
      "aie.shim_dma_allocation @x(%t, MM2S, 0, <pkt_type = 0, pkt_id = 1>)"}},
    {"aie.logical_tile(){row=1 tile_type=1}", {"%x = aie.logical_tile<MemTile>(?, 1)"}},
    {"elem_type=memref 8 i32 depth=[2,3] dimensionsToStream=[{size=2 stride=1}] "
     "dimensionsFromStream=[[],[{size=4 stride=2}]]",
     {"aie.objectfifo @f(%t toStream [<size = 2, stride = 1>], {%t, %t fromStream [<size = 4, "
      "stride = 2>]}, [2, 3]) : !aie.objectfifo<!m>",
      "aie.objectfifo @f (%t dimensionsToStream [<size = 2, stride = 1>], {%t, %t "
      "dimensionsFromStream [<size = 4, stride = 2>]}, [2 : i32, 3 : i32]) : "
      "!aie.objectfifo<memref<8xi32>>"}},
    {"consumer_type=memref 1 i8 repeat_count=3 depth=1 dimensionsFromStream=[[]] initValues=[0102] "
     "memtile_repeat=2",
     {"aie.objectfifo @f(%t, {%t}, 1) {memtile_repeat = 2} : !aie.objectfifo<memref<2xi8>> -> "
      "!aie.objectfifo<memref<1xi8>> = [dense<[1, 2]> : memref<2xi8>]"}},
    {"transport={out_of_order=1 packet= mode=dma} prod_port={channel=1 bundle=1}",
     {"aie.objectfifo @f(%t, {%t}, 1) {transport = #aie.transport<dma, packet = "
      "#aie.packet_info<>, out_of_order>, prod_port = #aie.end_port<DMA : 1>} : "
      "!aie.objectfifo<!m>"}},
    {"fifoIns=[a] fifoOuts=[b,c]",
     {"aie.objectfifo.link [@a] -> [@b, @c] ()",
      "aie.objectfifo.link [@a] -> [@b, @\"c\"] ([] [0, 16])"}},
    {"register_external_buffers(%t,%b){symbol=f}",
     {"aie.objectfifo.register_external_buffers @f(%t, {%b}) : (!m)",
      "aie.objectfifo.register_external_buffers @f(%t, [@buffer])"}},
    {"{symbol=f size=2 port=1}:memref 8 i32:memref 8 i32;memref.copy(%o,%b);",
     {"%o = aie.objectfifo.acquire @f(Consume, 2) : !aie.objectfifosubview<!m>\n%x = "
      "aie.objectfifo.subview.access %o[0] : <!m> -> !m\nmemref.copy %x, %b : !m to !m",
      "%o:2 = aie.objectfifo.acquire @f(Consume, 2) : !m, !m\nmemref.copy %o#1, %b : !m to !m"}},
    {"offset=4 size=4};];aie.objectfifo.core_endpoint(%t){sym_name=c segments=[1] pool=p drains=1}",
     {"aie.objectfifo.pool @p(%t) {depth = 2} : !m { aie.objectfifo.segment @x {offset = 0, size = "
      "4} aie.objectfifo.segment @y {offset = 4, size = 4} }\naie.objectfifo.core_endpoint @c(%t) "
      "drains @p {segments = [@y]}",
      "aie.objectfifo.pool @p(%t) {depth = 2, segments = [#aie.objectfifo_segment<offset = 0, size "
      "= 4>, #aie.objectfifo_segment<offset = 4, size = 4>]} : !m\naie.objectfifo.core_endpoint "
      "@c(%t) drains @p {segments = array<i32: 1>}"}},
    {"packet={pkt_type=0 pkt_id=4}",
     {"aie.route from [@a] to [@b] {packet = #aie.packet_info<pkt_type = 0, pkt_id = 4>}",
      "aie.objectfifo.flow from @a to [@b] {packet, packet_id = 4 : i8}"}},
    {"aie.route(){from=[a] to=[b]}", {"aie.objectfifo.flow from @a to [@b] {packet = false}"}},
    {"rearm_binding(%t,%l){sym_name=r channel_dirs=[0]",
     {"aie.objectfifo_rearm_binding @r channels(%t : index) locks(%l : index) {channel_dirs = "
      "array<i32: 0>, channel_indices = array<i32: 1>, lock_inits = array<i32: 2>}"}},
    {"aie.runtime_sequence(){sym_name=sequence}[aiex.npu.dma_wait(){symbol=x};];",
     {"aie.runtime_sequence(%a: !m) { aiex.npu.dma_wait {symbol = @x} }",
      "aiex.runtime_sequence @sequence() { aiex.npu.dma_wait {symbol = @x} }",
      "func.func @sequence(%a: !m) { aiex.ipu.dma_wait {symbol = @x}\nreturn }"}},
    {"offsets=[0,0,0,%n] sizes=[1,1,2,4] strides=[0,0,4,1] id=2 metadata=x}",
     {"aiex.ipu.dma_memcpy_nd(0, 0, %b[0, 0, 0, %n][1, 1, 2, 4][0, 0, 4]) {id = 2 : i64, metadata "
      "= @x} : !m",
      "aiex.npu.dma_memcpy_nd(%b[0, 0, 0, %n][1, 1, 2, 4][0, 0, 4, %one]) {metadata = @x, id = 2} "
      ": !m"}},
    {"aiex.npu.write32(){address=1 value=1};",
     {"aiex.npu.write32 {address = 1 : ui32, value = 1 : ui32}",
      "aiex.npu.write32(%one, %one) : i32, i32",
      "\"aiex.npu.write32\"(%one, %one) : (i32, i32) -> ()"}},
    {"{address=%n values=[1,%n]}",
     {"aiex.npu.blockwrite_values(%n : i32) values %one, %n : i32, i32",
      "\"aiex.npu.blockwrite_values\"(%n, %one, %n) : (i32, i32, i32) -> ()"}},
    {"value=1 buffer=rtp index=2}",
     {"aiex.npu.rtp_write(@rtp, 2, %one) : i32",
      "aiex.ipu.rtp_write(0, 2, 2, 1) {buffer_sym_name = \"rtp\"}"}},
    {"direction=1 channel=1 repeat_count=1 bd_id=1",
     {"aiex.npu.push_queue(0, 0, MM2S : 1) bd_id %one repeat %one {issue_token = true} : i32, i32",
      "aiex.npu.push_queue(0, 0, MM2S:1) {bd_id = 1 : i32, repeat_count = 1 : i32}"}},
    {"{addr=1 arg_idx=0 arg_plus=%n}",
     {"aiex.npu.address_patch(%n : i32) addr %one : i32 {arg_idx = 0}"}},
    {"{direction=1 channel=0 bd_id_val=%n}[aie.dma_bd(%b);aie.end();]",
     {"%k = aiex.dma_configure_task(%t, MM2S, 0) bd_id %n : i32 { aie.dma_bd(%b : !m) }",
      "%k = \"aiex.dma_configure_task\"(%t, %n) <{direction = 1, channel = 0, operandSegmentSizes "
      "= array<i32: 1, 0, 1>}> ({ aie.dma_bd(%b : !m) }) : (index, i32) -> index"}},
    {"aiex.dma_start_bd_chain(%t,%b,%l){callee=c direction=0 channel=1}",
     {"%k = aiex.dma_start_bd_chain @c(%b, %l) : (!m, index)\n on (%t, S2MM, 1)"}},
    {"{column=0 row=1 id=3 partition=[0,24]}:i32",
     {"%k = aiex.dma_bd_pool_pop(0, 1) partition [0, 24) : i32 {id = 3}"}},
    {"{address=4 state_table_idx=1 func=0}",
     {"aiex.npu.update_from_scratchpad<mul> {state_table_idx = 1 : ui8, address = 4 : ui32}"}},
    {"aie.trace.port(){items=[0] direction=S2MM channel=1 port=DMA};aie.trace.start(){items=[] "
     "event=TRUE};aie.trace.combo_event(){items=[1,A,AND,B]};aie.trace.mode(){items=[Event-Time]};",
     {"aie.trace @x(%t) {\naie.trace.port<0> port=DMA channel=1 direction=S2MM\naie.trace.start "
      "event=<\"TRUE\">\naie.trace.combo_event<1> <\"A\"> AND <\"B\">\naie.trace.mode "
      "\"Event-Time\"\n}"}},
    {"{sym_name=x packet_type=core}",
     {"aie.trace.config @x(%t) packet_type = core { aie.trace.reg register = \"R\" value = 1 "
      "comment = \"a\\\"b\" }"}},
    {"aie.objectfifo.acquire(){symbol=f size=2 port=1}",
     {"%o:2 = aie.objectfifo.acquire @f(Consume, 2) : !m, !m",
      "%o:2 = \"aie.objectfifo.acquire\"() <{objFifo_name = @f, port = 1 : i32}> : () -> (!m, "
      "!m)"}},
    {"repeat_count=%n bd_id=1",
     {"aiex.npu.push_queue(0, 0, MM2S : 1) bd_id %one repeat %n : i32, i32",
      "\"aiex.npu.push_queue\"(%n, %one) <{channel = 1, column = 0, direction = 1, row = 0}> : "
      "(i32, i32) -> ()"}},
    {"{sym_name=c pool=p drains=1};aie.route(){from=[a] to=[b]}",
     {"\"aie.objectfifo.dma_endpoint\"(%t) <{pool = @p, role = 1 : i32, sym_name = \"c\"}> : "
      "(index) -> ()\n"
      "\"aie.objectfifo.flow\"() <{destinations = [@b], source = @a}> : () -> ()"}},
    {"{symbol=x}",
     {"\"aie.trace.start_config\"() <{trace_config = @x}> : () -> ()",
      "\"aiex.dma_channel_reset_for\"() <{objfifo = @x}> : () -> ()",
      "%p = \"aiex.read_scratchpad_parameter\"() <{parameter = @x}> : () -> i32"}},
    {"{items=[1,A,2,B]",
     {"\"aie.trace.combo_event\"() <{eventA = #aie.trace_event<\"A\">, eventB = "
      "#aie.trace_event<Core::B>, logic = 2 : i32, slot = 1 : i32}> : () -> ()"}},
    {"{items=[3] direction=0 channel=1 port=1",
     {"\"aie.trace.port\"() <{channel = 1, direction = 0, port = 1, slot = 3}> : () -> ()"}},
    {"scf.for(0,4,1,%n)[scf.yield(%c);]:i32;",
     {"%z = index.constant 0 %f = arith.constant 4 : index\n%r = scf.for %i = %z to %f step %one "
      "iter_args(%c = %n) -> (i32) : i32 { scf.yield %c : i32 }",
      "%r = affine.for %i = 0 to 4 iter_args(%c = %n) -> i32 { affine.yield %c : i32 }"}},
    {"scf.for(2,5,3)[scf.yield();]",
     {"affine.for %i = max affine_map<(d0) -> (d0, 2)>(%one) to min #map(%one)[%one] step 3 { }"}},
    {"memref.store(%n,%b,3)",
     {"%i = affine.apply affine_map<(d0) -> (-(d0 - 8) mod 4)>(%one)\nmemref.store %n, %b[%i] : !m",
      "affine.store %n, %b[symbol(%one) * 7 floordiv 3 + 1 ceildiv 2] : !m"}},
    {"memref.load(%b,1):i32", {"%x = memref.load %b[%one] : !m", "%x = affine.load %b[%one] : !m"}},
    {"arith.cmpi(%n,1){predicate=6}:i1",
     {"%x = arith.cmpi ult, %n, %one : i32", "%x = index.cmp ult(%n, %one)",
      "%x = \"arith.cmpi\"(%n, %one) <{predicate = 6}> : (i32, i32) -> i1"}},
    {"arith.addi(%n,1):i32", {"%x = arith.addi %n, %one overflow<nsw> : i32"}},
    {"scf.if(%n)[scf.yield();][];", {"scf.if %n { }"}},
    {"scf.if(%n)[scf.yield(1);][scf.yield(%n);]:i32",
     {"%x = scf.if %n -> (i32) { scf.yield %one : i32 } else { scf.yield %n : i32 }"}},
    {"scf.while(1)[scf.condition(%n,%a);][scf.yield(%c);]:i32",
     {"%x = scf.while (%a = %one) : (i32) -> i32 { scf.condition(%n) %a : i32 } do { ^bb0(%c: "
      "i32): scf.yield %c : i32 }"}},
    {"{cases=[5]}[scf.yield(%n);][scf.yield(1);]:i32",
     {"%x = scf.index_switch %n -> i32 case 5 { scf.yield %one : i32 } default { scf.yield %n : "
      "i32 }"}},
    {"cf.switch(%n){cases=[-2]}^1,1^2;|cf.cond_br(%n)^1,%n^2;|cf.br()^1,%n;",
     {"scf.execute_region { cf.switch %n : i32, [ default: ^a(%one : i32), -2: ^b ] ^a(%x: i32): "
      "cf.cond_br %n, ^a(%n : i32), ^b ^b: cf.br ^a(%n : i32) }",
      "scf.execute_region { \"cf.switch\"(%n, %one)[^a, ^b] <{case_operand_segments = array<i32: "
      "0>, case_values = dense<-2> : vector<1xi32>, operandSegmentSizes = array<i32: 1, 1, 0>}> : "
      "(i32, i32) -> () ^a(%x: i32): \"cf.cond_br\"(%n, %n)[^a, ^b] <{operandSegmentSizes = "
      "array<i32: 1, 1, 0>}> : (i1, i32) -> () ^b: \"cf.br\"(%n)[^a] : (i32) -> () }"}},
    {"|arith.addi(%late,1):i32;aie.end();|",
     {"aie.core(%t) { cf.br ^b ^a: %x = arith.addi %late, %one : i32 aie.end ^b: %late = "
      "arith.muli %n, %n : i32 cf.br ^a }"}},
    {"memref.subview(%b){offsets=[%n] sizes=[4] strides=[1]}:memref 4 i32",
     {"%x = memref.subview %b[%n] [4] [1] : !m to memref<4xi32, strided<[1], offset: ?>, 2 : i32>",
      "%x = \"memref.subview\"(%b, %n) <{static_offsets = array<i64: -9223372036854775808>, "
      "static_sizes = array<i64: 4>, static_strides = array<i64: 1>}> : (!m, index) -> "
      "memref<4xi32>"}},
    {"memref.cast(%b):memref 2 4 i32",
     {"%x = memref.expand_shape %b [[0, 1]] output_shape [2, 4] : !m into memref<2x4xi32>",
      "%x = \"memref.cast\"(%b) : (!m) -> memref<2x4xi32>"}},
    {":memref -1 0 ?72;", {"%x = memref.alloca(%n) : memref<?x0x!aiex.bfp<\"v8bfp16ebs8\">>"}},
    {":memref 2 vector 4 ui8;",
     {"%x = memref.alloc() : memref<2xvector<4xui8>, affine_map<(d0) -> (d0)>>"}},
    {"initial_value=803f00c0",
     {"%x = aie.buffer(%t) : memref<2xbf16> = dense<[1.0, -2.0e+00]>",
      "memref.global \"private\" constant @g : memref<2xbf16> = dense<\"0x803F00C0\">",
      "%x = aie.buffer(%t) : memref<1x2xbf16> = dense<[[0x3F80, 0xC000]]>"}},
    {"initial_value=003c007c01000000",
     {"memref.global @g : memref<4xf16> = dense<[1.0, 1.0e9, 6.0e-8, 0.0]>"}},
    {"initial_value=0100", {"memref.global @g : memref<2xi1> = dense<[true, false]>"}},
    {"{sym_name=g elem_type=memref 8 i32};",
     {"memref.global @g : !m = uninitialized", "memref.global @g : !m = dense_resource<blob>"}},
    {"{value=1.5}:f32", {"%x = arith.constant 1.5 : f32", "%x = arith.constant 0x3FC00000 : f32"}},
    {"func.func(){sym_name=k}[];func.call(%b){callee=k}:i32",
     {"func.func private @k(!m {llvm.noalias}) -> i32 attributes {link_with = \"k.o\"}\n%x = "
      "func.call @k(%b) : (!m) -> i32"}},
    {"vector.load(%b,1):vector 4 i32;aievec.srs(%x,",
     {"%x = vector.load %b[%one] : !m, vector<4xi32>\n%y = aievec.srs %x, %n {shift = 1 : i8} :\n "
      "vector<4xi32>, i32, vector<4xi16>"}},
    {"arith.cmpf(%n,%n):i1;aie.event();", {"%x = arith.cmpf olt, %n, %n : f32 aie.event(0)"}},
    {"odd.set(%n,%t,%b):vector 2 i8;",
     {"%x = odd.set %n, {%t} to (8, 1) [%b] {a.b = 1 : i8}\xC2\xA0: vector<2xi8>"}},
    {"arith.sitofp(%n):f32;",
     {"%x = arith.sitofp %n : i32 to f32",
      "%x = \"arith.sitofp\"(%n) {a = #x.y<(1)>, id = \"text\"} : (i32) -> f32"}},
    {"linalg.generic(%b,%b)[linalg.yield(%p);];aie.event();",
     {"linalg.generic {indexing_maps = [#map, #map], iterator_types = [\"parallel\"]}\n ins(%b : "
      "!m) outs(%b : !m) {\n^bb0(%p: i32, %q: i32):\n linalg.yield %p : i32\n}\naie.event(0)"}},
    {"scf.parallel(1,%n,1)[aie.use_lock(%l){action=1 value=%i};]",
     {"scf.parallel (%i) = (%one) to (%n) step (%one) {\naie.use_lock(%l, Release, %i)\n}"}},
    {"odd.view(%b):?;memref.load(%x,1):i32",
     {"%x = odd.view @s::@t %b : !odd.type<3>, complex<f32>\n%y = memref.load %x[%one] : !m"}},
    {"llvm.br()^1,%n;", {"func.func @f() {\nllvm.br ^next(%n : i32)\n^next(%a: i32):\nreturn\n}"}},
    {"aie.lock(%t){sym_name=inner};aie.mem(%t)[aie.end();]",
     {"aie.mem(%t) { aie.lock @inner(%t) }"}},
};

struct refusal {
    const char *text, *message;
};

static const struct refusal bad_files[] = {
    {"aie.tile(0 2)", "1:12: expected ',', not '2'"},
    {"aie.tile(0,", "the file ends where a whole number"},
    {"aie.tile(0, 99999999999999999999)", "does not fit in 64 bits"},
    {"\x7f", "the byte 0x7F"},
    {"func.func private @f() func.func private @f()", "@f is defined twice"},
    {"tile(0, 2)", "expected an op"},
    {"AIE.tile(0, 2)", "before 2024"},
    {"module {\n", "1:1: the file ends before the '}'"},
    {"% = aie.tile(0, 2)", "a name should follow"},
    {"aie.end {a = \"x}", "no closing quote"},
    {"aie.end {a = [1}", "never closed"},
    {"%a:0 = aie.tile(0, 2)", "named results"},
    {"aie.core(%x) { }", "%x is not defined"},
    {"%x = arith.addi %x, %x : i32", "%x is not defined"},
    {"func.func @f() { cf.br ^a ^a: %x = arith.addi %y, %y : i32 cf.br ^b ^b: %y = arith.addi %x, "
     "%x : i32 cf.br ^a }",
     "%y is not defined"},
    {"\"aie.tile\"() <{col = 0}> : () -> index", "needs 'row'"},
    {"\"aie.core\"() : () -> ()", "takes 1 operands"},
    {"\"aie.end\"() ({ }) : () -> ()", "takes 0 regions"},
    {"\"aie.next_bd\"() : () -> ()", "takes 1 successors"},
    {"%x = memref.alloc() : memref<99999999999x99999999999xi32>", "larger than"},
    {"%x = memref.alloc() : memref<4yi32>", "expected 'x'"},
    {"%x = memref.alloc() : memref<4xi0>", "1 to 65536 bits"},
    {"%x = memref.alloc() : !nothing", "!nothing is not defined"},
    {"%x = memref.alloc() : memref<4xi32\n}", "expected '>'"},
    {"%x = memref.alloc() : memref<4x!aiex.bfp<\"x\">>", "block float"},
    {"%x = memref.alloc() : i32", "needs a memref type"},
    {"%x = memref.alloc() : 3", "expected a type"},
    {"memref.global @g : memref<3xi8> = dense<[1, 2]>", "2 values here, but the type has 3"},
    {"memref.global @g : memref<3xi8> = dense<\"0x1\">", "two hexadecimal digits"},
    {"memref.global @g : memref<3xi8> = dense<\"12\">", "\"0x\""},
    {"memref.global @g : memref<?xi8> = dense<1>", "fixed shape"},
    {"memref.global @g : memref<999999999xi8> = dense<1>", "limited to 64 MiB"},
};

static const struct refusal bad_ops[] = {
    {"%t = aie.tile(0, 3)", "%t is defined twice"},
    {"aie.core(%t#1) { }", "%t has no result #1"},
    {"aie.core(%l) { }", "needs a tile, and %l is not one"},
    {"aie.use_lock(%t, Release, 1)", "needs a lock"},
    {"aie.dma_bd(%l : !m)", "needs a memref"},
    {"aie.use_lock(@none, Release, 1)", "no lock or buffer @none"},
    {"aie.use_lock(%l, Take, 1)", "one of: Acquire Release"},
    {"aie.lock(%t) {init = \"two\"}", "'init' must be a whole number"},
    {"aie.lock(%t) {init = %n}", "expected a constant"},
    {"aie.dma_bd(%b : !m sizes = [@a] strides = [1])", "a list of whole numbers"},
    {"aie.dma_bd(%b : !m sizes = [1, 2] strides = [1])", "2 sizes but 1 strides"},
    {"aie.dma_bd(%b : !m, 0, 1, [<size = 1>])", "a size and a stride"},
    {"aie.dma_bd(%b : !m, 0, 1, [<sise = 1>])", "this field is not"},
    {"aie.dma_bd(%b : !m pad [1])", "items like <const_pad_before"},
    {"aie.dma_bd(%b : !m) {packet = 1}", "a packet header"},
    {"aie.dma_bd_packet(0, 1)", "no aie.dma_bd"},
    {"\"aie.dma_bd\"(%b) <{static_sizes = array<i64: -9223372036854775808>}> : (!m) -> ()",
     "fewer operands"},
    {"aie.mem(%t) { aie.next_bd ^x }", "no block ^x"},
    {"aie.mem(%t) { ^x: aie.end ^x: aie.end }", "label is defined twice"},
    {"aie.mem(%t) { aie.dma_start(S2MM, , ^x, ^x) ^x: }", "needs a channel"},
    {"aie.mem(%t) { aie.dma(S2MM, 0) [{ }] }", "one block, with one BD"},
    {"aie.mem(%t) { aie.dma(S2MM, 0) [{ aie.end }] ^x: }", "not both"},
    {"aiex.multi_dest<%t, DMA : 0>", "cannot stand here"},
    {"aie.shim_dma_allocation @x(MM2S, 0, -1)", "no shim in column -1"},
    {"aie.objectfifo @f(%t, {%t}, []) : !aie.objectfifo<!m>", "for its depth"},
    {"aie.objectfifo @f(%t, {%t}, 1) : !aie.objectfifo<!m> = [1]", "dense<...>"},
    {"%x = aie.objectfifo.subview.access %b[0] : !m", "straight from"},
    {"%s = aie.objectfifo.acquire @f(Consume, 1) : !m %x = aie.objectfifo.subview.access %s[1] : "
     "!m",
     "no object 1 among the 1"},
    {"aie.objectfifo.acquire @f(Consume, 70000) : !m", "at most 65535"},
    {"aie.objectfifo.core_endpoint @c(%t) fills @p {segments = [@s]}", "no segment @s"},
    {"aie.objectfifo.pool @p(%t) {depth = 1, segments = [1]} : !m", "an offset and a size"},
    {"aie.objectfifo.pool @p(%t) {depth = 1}", "':' and a type"},
    {"aie.route from @a into [@b]", "expected 'to'"},
    {"aie.objectfifo_rearm_binding @r channels(%t : index) {channel_dirs = [], channel_indices = "
     "[], lock_inits = []}",
     "for each tile"},
    {"aiex.npu.dma_memcpy_nd(%b[0][1][1]) {id = 0, metadata = @x}", "4 offsets"},
    {"aiex.npu.push_queue {bd_id = 1}", "needs a channel"},
    {"scf.for %i = %n to %n step %n { scf.yield ^x: }", "one block"},
    {"%x = scf.for %i = %n to %n step %n iter_args(%a = %n) { }", "lists 0 types"},
    {"%x = scf.for %i = %n to %n step %n iter_args(%a = %n) -> i32 { }", "should hand on 1 values"},
    {"%x = scf.if %n -> i32 { scf.yield %n : i32 }", "needs a body"},
    {"scf.while : () -> () { } do { }", "scf.condition"},
    {"aie.core(%t) { cf.br ^a(%n : i32) ^a: }", "takes 0"},
    {"memref.load %b[] : !m", "needs 1 indices"},
    {"func.func @f(%a: i32) { return }\nfunc.call @f() : () -> ()", "must give @f 1 arguments"},
    {"%x = affine.apply #map(%n)", "takes 2 operands"},
    {"%x = affine.apply affine_map<(d0) -> (d1)>(%n)", "a dimension of the map"},
    {"odd.op %n]", "do not match"},
};

TEST(spellings_come_to_one_form)
{
    struct arena arena = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++)
        for (size_t j = 0; j < G_N_ELEMENTS(forms[i].spellings) && forms[i].spellings[j]; j++)
            assert_contains(parse_and_print(&arena, in_device(&arena, forms[i].spellings[j])),
                            forms[i].form);
    arena_free(&arena);
}

TEST(a_resource_gives_its_bytes)
{
    struct arena arena = {0};
    struct ir ir =
        parse_text(&arena, "memref.global @g : memref<2xi16> = dense_resource<second>\n"
                           "{-# dialect_resources: { builtin: { first: \"0x04000000FF\", "
                           "\"second\": \"0x0400000001020304\" } } #-}");
    const struct ir_dense *dense = ir_get(ir_body(ir.module)->first, KEY_initial_value)->dense;
    assert_int_equal(dense->size, 4);
    assert_memory_equal(dense->bytes, "\1\2\3\4", 4);
    arena_free(&arena);
}

TEST(wrong_text_is_refused)
{
    struct arena arena = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(bad_files); i++)
        assert_contains(parse_and_print(&arena, bad_files[i].text), bad_files[i].message);
    for (size_t i = 0; i < G_N_ELEMENTS(bad_ops); i++)
        assert_contains(parse_and_print(&arena, in_device(&arena, bad_ops[i].text)),
                        bad_ops[i].message);
    arena_free(&arena);
}

TEST(a_file_cut_short_is_refused)
{
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        struct arena arena = {0};
        const char *text = in_device(&arena, forms[i].spellings[0]);
        for (size_t length = strlen(in_device(&arena, "")) - 2; length < strlen(text); length++) {
            g_autofree char *start = g_strndup(text, length);
            assert_true(g_ascii_isdigit(*parse_and_print(&arena, start)));
        }
        arena_free(&arena);
    }
}

TEST(nesting_has_a_limit)
{
    static const char *const cases[][2] = {
        {"", "module {"}, {"#a = ", "["}, {"!a = ", "memref<"}, {"a.b ", "<"}};
    struct arena arena = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) text = g_string_new(cases[i][0]);
        for (int depth = 0; depth < 10000; depth++)
            g_string_append(text, cases[i][1]);
        assert_contains(parse_and_print(&arena, text->str), "nested more than 200 deep");
    }
    arena_free(&arena);
}

TEST(aliases_cannot_multiply_without_bound)
{
    struct arena arena = {0};
    g_autoptr(GString) text = g_string_new("#a0 = [1]");
    for (int i = 0; i < 60; i++)
        g_string_append_printf(text, " #a%d = [#a%d, #a%d]", i + 1, i, i);
    assert_contains(parse_and_print(&arena, text->str), "an alias is limited");
    arena_free(&arena);
}

TEST(devices_come_out_of_any_wrapping)
{
    static const char *const files[] = {
        "aie.device(npu2) { }",
        "\xEF\xBB\xBF// note\r\nmodule @m attributes {a.b = {c}} {\r\n\tmodule { aie.device(npu4) "
        "@main { aie.end } }\r\n}\r\n{-# dialect_resources: { a: \"0x\" } #-}",
        "\"builtin.module\"() ({ \"aie.device\"() <{device = 8 : i32}> ({ }) : () -> () }) : () -> "
        "()",
        "hal.executable @e {\nbuiltin.module { aie.device(npu2) { } }\n}",
    };
    struct arena arena = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        assert_contains(parse_and_print(&arena, files[i]),
                        "builtin.module()[aie.device(){sym_name=main device=npu2}[];");
    arena_free(&arena);
}

TEST(ops_know_their_place_and_the_users_line)
{
    struct arena arena = {0};
    struct ir ir = parse_text(
        &arena, "#lib = loc(\"/v/site-packages/aie/x.py\":9:1)\r"
                "  %a = aie.tile(0, 0) loc(#call)\r\n"
                "aie.tile(0, 1) loc(fused<\"x\">[unknown, \"name\"(\"aie.mlir\":4:2)])\n"
                "aie.tile(0, 2) loc(#self)\n"
                "aie.tile(0, 3) loc(\"-\":1:1)\n"
                "#call = loc(callsite(#lib at \"my design.py\":31:5 to :9))\n#self = loc(#self)");
    const struct ir_op *op = ir_body(ir.module)->first;
    assert_int_equal(op->origin->line, 2);
    assert_int_equal(op->origin->column, 8);
    assert_string_equal(op->origin->user->file->path, "my design.py");
    assert_int_equal(op->origin->user->line, 31);
    assert_int_equal(op->next->origin->line, 3);
    assert_int_equal(op->next->origin->user->line, 4);
    assert_null(op->next->next->origin->user);
    assert_null(op->next->next->next->origin->user);
    arena_free(&arena);
}
