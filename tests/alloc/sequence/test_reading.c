/* From ops to instructions: BD words, large patterns, control flow, and all that is refused. */
#include "tests/alloc/sequence/notation.h"
#include "tests/support/test.h"

#define TASK(tile, body) "%A = aiex.dma_configure_task(" tile ", MM2S, 0) { " body " aie.end }"
#define COPY(pattern, attributes)                                                         \
    "aiex.npu.dma_memcpy_nd(%big" pattern ") {id = 0 : i64, metadata = @MM2S0" attributes \
    "} : memref<16777216xi32>"
#define LARGE(length, sizes, strides)                                               \
    TASK("%t0_0", "aie.dma_bd(%big : memref<16777216xi32> offset = 0 len = " length \
                  " sizes = [" sizes "] strides = [" strides "])")
#define CONTROL_PACKET "aiex.control_packet {address = 0x100000, data = array<i32: 1, 2, 3, 4, 5>}"
#define REPEAT(count) " {repeat_count = " #count " : i32}"
#define LOCKS                                                                             \
    "%t1_1 = aie.tile(1, 1) %own = aie.lock(%t0_1, 2) %east = aie.lock(%t1_1, 3) %far = " \
    "aie.lock(%t0_2, 1) "                                                                 \
    "%local = aie.buffer(%t0_2) {address = 2048 : i32} : memref<64xi32>"
#define PARAMETERS "aiex.scratchpad_parameter @p : i32 aiex.scratchpad_parameter @q : i32"
#define CHAIN                                                                                     \
    "aie.bd_chain @pair(%b: memref<64xi32>) { aie.dma_bd(%b : memref<64xi32>, 0, 8) aie.next_bd " \
    "^second "                                                                                    \
    "^second: aie.dma_bd(%b : memref<64xi32>, 8, 8) aie.end }"
#define CALLEE(body)                                                                      \
    "aie.device(npu2) @a { %t = aie.tile(2, 0) aie.shim_dma_allocation @in(%t, S2MM, 0) " \
    "aie.runtime_sequence @part(%x: memref<64xi32>) { " body " } }"
#define RUN "aiex.configure @a { aiex.run @part(%host) : (memref<64xi32>) }"
#define WRITE(value) "aiex.npu.write32(%word, " value ") : i32, i32"

TEST(descriptor_words)
{
    static const struct sequence_case cases[] = {
        {"four dimensions",
         TASK("%t0_0", "aie.dma_bd(%big : memref<16777216xi32> offset = 4 len = 24 sizes = [5, 2, "
                       "3, 4] strides = [1000, 100, 10, 2]) "),
         .outcome =
             "block 1D000 18 10 0 400001 C0300009 2000063 4003E7 2000000; patch 1D004 arg1+16",
         .flags = SHOW_WORDS},
        {"bytes",
         TASK("%t0_0", "aie.dma_bd(%bytes : memref<64x64xi8> offset = 8 len = 32 sizes = [4, 8] "
                       "strides = [64, 1])"),
         .outcome = "block 1D000 8 8 0 200000 C040000F 2000000 0 2000000; patch 1D004 arg2+8",
         .flags = SHOW_WORDS},
        {"attributes",
         TASK("%t0_0", "aie.dma_bd(%big : memref<16777216xi32> offset = 0 len = 8) {burst_length = "
                       "128 : i32, out_of_order_id = 3 : i32, next_bd_id = 2 : i32, packet = "
                       "#aie.packet_info<pkt_type = 1, pkt_id = 2>, iteration = "
                       "#aie.bd_iteration<size = 4, stride = 16, current = 1>}"),
         .outcome =
             "block 1D000 8 0 43110000 0 40000000 2000000 430000F 16000000; patch 1D004 arg1+0",
         .flags = SHOW_WORDS},
        {"locks of two mem tiles",
         TASK("%t0_1", "aie.use_lock(%own, AcquireGreaterEqual, 1) aie.dma_bd(%block : "
                       "memref<64xi32> offset = 2 len = 8) aie.use_lock(%east, Release, 2)"),
         .outcome = "block 1A0000 8 8 0 0 0 0 0 8283FF42; mask 1A0004 20002/7FFFF",
         .flags = SHOW_WORDS, .in_device = LOCKS},
        {"padding",
         TASK("%t0_1", "aie.dma_bd(%block : memref<64xi32> offset = 0 len = 14 sizes = [2, 4] "
                       "strides = [8, 1] pad [<const_pad_before = 1, const_pad_after = 2>])"),
         .outcome =
             "block 1A0000 E 4000000 80000 40007 0 40000 0 80000000; mask 1A0004 20000/7FFFF",
         .flags = SHOW_WORDS},
        {"padding counts elements",
         TASK("%t0_1", "aie.dma_bd(%halves : memref<64xbf16> offset = 0 len = 64 sizes = [4, 8] "
                       "strides = [8, 1] pad [<const_pad_before = 2, const_pad_after = 6>])"),
         .outcome =
             "block 1A0000 20 4000000 80000 80003 0 60000 0 80000000; mask 1A0004 20100/7FFFF",
         .flags = SHOW_WORDS,
         .in_device = "%halves = aie.buffer(%t0_1) {address = 1024 : i32} : memref<64xbf16>"},
        {"or words, where the length leaves it out",
         TASK("%t0_1", "aie.dma_bd(%halves : memref<64xbf16> offset = 0 len = 32 sizes = [4, 8] "
                       "strides = [8, 1] pad [<const_pad_before = 1, const_pad_after = 3>])"),
         .outcome =
             "block 1A0000 10 4000000 80000 80003 0 60000 0 80000000; mask 1A0004 20100/7FFFF",
         .flags = SHOW_WORDS,
         .in_device = "%halves = aie.buffer(%t0_1) {address = 1024 : i32} : memref<64xbf16>"},
        {"npu1 has windows too", TASK("%t0_1", "aie.dma_bd(%block : memref<64xi32>)"),
         .outcome = "block 1A0000 40 0 0 0 0 0 0 80000000; mask 1A0004 20000/7FFFF",
         .flags = SHOW_WORDS, .device = "npu1"},
        {"a core tile", TASK("%t0_2", "aie.dma_bd(%local : memref<64xi32> offset = 1 len = 8)"),
         .outcome = "block 21D000 4008 0 0 0 0 2000000; mask 21D000 804000/FFFC000",
         .flags = SHOW_WORDS, .in_device = LOCKS},
        {"run-time values on a mem tile",
         "%k = arith.index_cast %n : index to i32; " TASK(
             "%t0_1", "aie.use_lock(%own, AcquireGreaterEqual, %k) aie.dma_bd(%block : "
                      "memref<64xi32> offset = %k len = %k) aie.use_lock(%own, Release, %k)"),
         .outcome = "block 1A0000 3 0 0 0 0 0 0 8342FD42; mask 1A0004 20003/7FFFF",
         .flags = SHOW_WORDS, .in_device = LOCKS},
        {"out of order",
         "%A = aiex.dma_configure_task(%t0_1, S2MM, 0) { aie.dma_bd(%block : memref<64xi32>, 0, 8) "
         "aie.use_lock(%own, Release, 1) aie.next_bd ^b ^b: aie.dma_bd(%block : memref<64xi32>, 8, "
         "8) aie.end } {out_of_order}",
         .outcome = "mask 1A0600 8/8; block 1A0000 8 0 0 0 0 0 0 81420000; mask 1A0004 "
                    "20000/7FFFF; block 1A0020 8 20 0 0 0 0 0 80000000; mask 1A0024 20008/7FFFF",
         .flags = SHOW_WORDS, .in_device = LOCKS},
        {"a view",
         "%v = memref.subview %bytes[2, 0] [4, 64] [1, 1] : memref<64x64xi8> to memref<4x64xi8, "
         "strided<[64, 1], offset: 128>>; %w = memref.cast %v : memref<4x64xi8, strided<[64, 1], "
         "offset: 128>> to memref<4x64xi8>; " TASK("%t0_0", "aie.dma_bd(%w : memref<4x64xi8>)"),
         .outcome = "block 1D000 40 0 0 0 C0000000 2000000 0 2000000; patch 1D004 arg2+128",
         .flags = SHOW_WORDS},
        {"a token", "go A s1 tok r2; await A",
         .outcome = "block 1D000 8 0 0 0 C0000000 2000000 0 2000000; patch 1D004 arg0+0; mask "
                    "1D208 F00/1F00; write 1D20C 80020000; sync 0,0 S2MM 1",
         .flags = SHOW_WORDS},
        {"parameters",
         COPY("[0, 0, 0, 0][1, 1, 2, 8][0, 0, 16, 1]",
              ", offset_parameter = @p, length_parameter = @q, length_unit = 8"),
         .outcome = "scratchpad 8; block 1D000 10 0 0 800000 C0100000 200000F 0 2000000; patch "
                    "1D004 arg1+0; update 1D004 entry0 * 4; update 1D000 entry1 * 8; write 1D214 0",
         .flags = SHOW_WORDS, .outside = PARAMETERS},
        {"an aligned head", "cfg B m1; cfg A m0 r7; start A {repeat_parameter = @q}",
         .outcome = "scratchpad 8; block 1D000 8 0 0 0 C0000000 2000000 0 2000000; patch 1D004 "
                    "arg0+0; block 1D080 8 0 0 0 C0000000 2000000 0 2000000; patch 1D084 arg0+0; "
                    "update 1D214 entry1 + 4",
         .flags = SHOW_WORDS, .outside = PARAMETERS},
        {"a template",
         "%A = aiex.dma_start_bd_chain_for @pair(%host) : (memref<64xi32>) for @MM2S1",
         .outcome = "block 1D000 8 0 0 0 C0000000 2000000 0 E000000; patch 1D004 arg0+0; block "
                    "1D020 8 20 0 0 C0000000 2000000 0 2000000; patch 1D024 arg0+32; write 1D21C 0",
         .flags = SHOW_WORDS, .in_device = CHAIN},
    };
    CHECK_CASES(cases);
}

TEST(raw_ops)
{
    static const struct sequence_case cases[] = {
        {"writes",
         "aiex.npu.write32 {column = 1, row = 2, address = 16 : ui32, value = 5 : ui32}; "
         "aiex.npu.rtp_write(@block, 2, 7); aiex.set_lock(%own, 3); aiex.core_reset(%t0_2); "
         "aiex.npu.preempt {level = 1}",
         .outcome = "write 2200010 5; write 100008 7; write 1C0020 3; mask 232000 2/2; mask 232000 "
                    "0/2; preempt 1",
         .flags = SHOW_WORDS, .in_device = LOCKS},
        {"blocks",
         "%d = memref.get_global @data : memref<2xi32>; aiex.npu.blockwrite(%d) {buffer = @block, "
         "address = 1 : ui32} : memref<2xi32>; aiex.npu.blockwrite_values(%word : i32) values "
         "%word, %word : i32, i32",
         .outcome = "block 100004 A B; block 0 0", .flags = SHOW_WORDS,
         .in_device = "memref.global \"private\" constant @data : memref<2xi32> = dense<[10, 11]>"},
        {"patches",
         "aiex.npu.address_patch {addr = 118788 : ui32, arg_idx = 2 : i32, arg_plus = 8 : i32}; "
         "aiex.npu.writebd_shimtile {column = 1, bd_id = 1, ddr_id = 1, buffer_offset = 4}",
         .outcome =
             "patch 1D004 arg2+8; block 201D020 0 4 0 0 C0000000 2000000 0 0; patch 201D024 arg1+4",
         .flags = SHOW_WORDS},
        {"the scratchpad",
         "aiex.npu.create_scratchpad {size = 8 : ui32}; aiex.npu.update_from_scratchpad<mul> "
         "{state_table_idx = 1 : ui8, func_arg = 4 : ui32, address = 64 : ui32}",
         .outcome = "scratchpad 8; update 40 entry1 * 4", .flags = SHOW_WORDS},
        {"another device", RUN "; load @a", .outcome = "load 2; sync 2,0 S2MM 0; load 2",
         .flags = SHOW_WORDS, .outside = CALLEE("aiex.npu.dma_wait {symbol = @in}")},
        {"two loads in a row", "2*load @a", .outcome = "load 2", .flags = SHOW_WORDS,
         .outside = CALLEE("")},
        {"something unknown", "for{; aiex.npu.newer_op; }", .outcome = "gap@2"},
        {"a configuration written out", "aiex.npu.write_config @a; aiex.npu.write_teardown @a",
         .outcome = "load FFFF; load 2; load FFFF", .flags = SHOW_WORDS, .outside = CALLEE("")},
        {"an expanded load is never skipped",
         "2*aiex.npu.load_pdi {device_ref = @a, expand_mode = 1}",
         .outcome = "load FFFF; load 2; load FFFF; load 2", .flags = SHOW_WORDS,
         .outside = CALLEE("")},
        {"nor can it be written", "aiex.npu.write_config @a", .outcome = "error@1",
         .flags = FOR_OUTPUT, .outside = CALLEE("")},
        {"control packets in a row", "2*" CONTROL_PACKET, .outcome = "ids 0"},
        {"one by one on npu1", CONTROL_PACKET, .outcome = "ids 0 0", .device = "npu1"},
        {"with an id to spare", "copy m1 #0; " CONTROL_PACKET, .outcome = "ids 0 1", .flags = SAFE},
    };
    CHECK_CASES(cases);
}

TEST(large_patterns)
{
    static const struct sequence_case cases[] = {
        {"factored", COPY("[0, 0, 0, 0][1, 1, 1080, 1920][0, 0, 1921, 1]", ""),
         .outcome = "block 1D000 1FA400 0 0 3C000000 C02003BF 2000780 0 2000000; patch 1D004 "
                    "arg1+0; write 1D214 0",
         .flags = SHOW_WORDS},
        {"cut into copies",
         "copy m0 #1; " COPY("[0, 0, 0, 0][1, 1, 1031, 2][0, 0, 3, 1]", ", issue_token = true"),
         .outcome = "ids 1 0 2; push 0 0 0t", .flags = SHOW_PUSHES},
        {"more than 64 runs", COPY("[0, 0, 0, 0][100, 1, 2, 2][8, 0, 4, 1]", ""),
         .outcome = "ids 0 1; push 63 35", .flags = SHOW_PUSHES},
        {"cut into a chain",
         TASK("%t0_0", "aie.dma_bd(%big : memref<16777216xi32> offset = 0 len = 2062 sizes = "
                       "[1031, 2] strides = [3, 1]) "),
         .outcome =
             "block 1D000 7FE 0 0 200000 FFF00002 2000000 0 E000000; patch 1D004 arg1+0; block "
             "1D020 10 2FF4 0 200000 C0800002 2000000 0 2000000; patch 1D024 arg1+12276",
         .flags = SHOW_WORDS},
        {"moved into the runs", LARGE("12288", "3, 2, 2048", "10000, 4096, 1") "; start A",
         .outcome = "ids 0; push 2", .flags = SHOW_PUSHES},
        {"cut into single indices", LARGE("4124", "2, 1031, 2", "5000, 3, 1"),
         .outcome = "ids 0 1 2 3"},
        {"a stride too long", COPY("[0, 0, 0, 0][1, 1, 2, 8][0, 0, 2000000, 1]", ""),
         .outcome = "ids 0 1"},
        {"a long repeat of the same data",
         LARGE("64", "100, 1, 4, 16", "0, 0, 32, 1") REPEAT(99) "; start A",
         .outcome = "ids 0; push 99", .flags = SHOW_PUSHES},
        {"a dimension of size 1 goes",
         LARGE("64", "2, 2, 1, 4, 16", "1024, 128, 0, 32, 1") REPEAT(3) "; start A",
         .outcome = "block 1D000 80 0 0 1000000 C040001F 200007F 1003FF 2000000; patch 1D004 "
                    "arg1+0; write 1D214 10000",
         .flags = SHOW_WORDS},
        {"part of a pass",
         LARGE("64", "2, 2, 1, 4, 16", "1024, 128, 0, 32, 1") REPEAT(2) "; start A",
         .outcome = "error@2", .says = "whole passes"},
        {"slices, with the token on the last",
         LARGE("8", "100, 1, 1, 8", "16, 0, 0, 1") " {issue_token = true, repeat_count = 199 : "
                                                   "i32}; start A; await A; free A; cfg B m0 #0",
         .outcome = "ids 0 1 0; push 63 35 63 35t", .flags = SHOW_PUSHES},
        {"an await gives back the ids of all slices",
         LARGE("8", "100, 1, 1, 8", "16, 0, 0, 1") " {issue_token = true, repeat_count = 99 : "
                                                   "i32}; start A; await A; cfg B m0 x2",
         .outcome = "ids 0 1 0 1"},
        {"no slice is put off past a raw push",
         LARGE("8", "100, 1, 1, 8", "16, 0, 0, 1") REPEAT(99) "; start A; raw m0 #9; go B s0 r7",
         .outcome = "ids 0 1 2; push 63 35 0 7", .flags = SHOW_PUSHES},
        {"later slices follow the starts around them",
         LARGE("8", "3, 2, 2, 2, 2", "900, 70, 20, 4, 1")
             REPEAT(5) "; cfg B s0 r7; start A; start B; cfg C s1",
         .outcome = "ids 0 1 2 3 4; push 1 7 1 1", .flags = SHOW_PUSHES},
        {"slices in place of a long chain", LARGE("40", "5, 8", "2000000, 1") "; start A",
         .outcome = "ids 0 1 2 3 4; poll@2 1D228/400000"},
        {"but not for the safe allocator",
         LARGE("40", "5, 8", "2000000, 1") "; start A; poll m0 0x78003C",
         .outcome = "ids 0 1 2 3 4; push 0", .flags = SAFE | SHOW_PUSHES},
        {"slices under run-time control", "if{; " LARGE("8", "100, 1, 1, 8", "16, 0, 0, 1") "; }",
         .outcome = "error@2 bd", .says = "needs 2 tasks"},
        {"an out-of-order packet",
         TASK("%t0_0", "aie.dma_bd(%big : memref<16777216xi32> offset = 0 len = 2062 sizes = "
                       "[1031, 2] strides = [3, 1]) {out_of_order_id = 1 : i32}"),
         .outcome = "error@1 bd", .says = "out-of-order"},
    };
    CHECK_CASES(cases);
}

TEST(control_flow)
{
    static const struct sequence_case cases[] = {
        {"constant loops and branches",
         "%c3 = arith.constant 3 : index; go I m0 tok; %L = scf.for %i = %c0 to %c3 step %c1 "
         "iter_args(%P = %I) -> (index) {; go T m0 tok; await P; %odd = arith.cmpi eq, %i, %c1 : "
         "index; scf.if %odd {; copy m1 #9; }; scf.yield %T : index; }; await L",
         .outcome = "ids 0 1 0 9 1"},
        {"the other branch", "if{; 5*push m0; }else{; 4*push m1; }; push m1",
         .outcome = "poll@13 1D22C/400000", .flags = FLAG_FALSE},
        {"a yielded task",
         "%R = scf.if %flag -> (index) {; go A m0 tok; scf.yield %A : index; }else{; go B m0 tok; "
         "scf.yield %B : index; }; await R; free R; cfg C m0",
         .outcome = "ids 0 0"},
        {"tasks that swap places",
         "go A m0 tok; go B m0 tok; await A; %R:2 = scf.for %i = %c0 to %n step %c1 iter_args(%X = "
         "%A, %Y = %B) -> (index, index) {; scf.yield %Y, %X : index, index; }; free A; free R#0",
         .outcome = "ids 0 1; warning@8"},
        {"only arithmetic is rolled",
         "%v = scf.if %flag -> (i32) {; scf.yield %word : i32; }else{; scf.yield %word : i32; }; "
         "go A m0 #3",
         .outcome = "ids 3"},
        {"a while",
         "%r = scf.while (%i = %c0) : (index) -> (index) {; %more = arith.cmpi slt, %i, %n : "
         "index; scf.condition(%more) %i : index; } do { ^bb0(%j: index):; copy m0 #1; %k = "
         "arith.addi %j, %c1 : index; scf.yield %k : index; }",
         .outcome = "ids 1 1 1; poll@5 1D228/400000"},
        {"a constant switch",
         "scf.index_switch %c1; case 0 {; copy m0 #1; } case 1 {; go A m0 #2; } default {; copy m0 "
         "#3; }",
         .outcome = "ids 2"},
        {"a run-time switch",
         "scf.index_switch %n; case 0 {; copy m0 #1; } case 3 {; copy m0 #2; } default {; copy m0 "
         "#3; }; copy m1 #4",
         .outcome = "ids 2 4; poll@5 1D228/400000"},
        {"no wait in a switch counts",
         "go A m0 tok; scf.index_switch %n; default {; await A; free A; }",
         .outcome = "ids 0; warning@5"},
        {"a push in a switch may be of any task",
         "go A m0 tok; await A; scf.index_switch %n; default {; start A; }; free A",
         .outcome = "ids 0; poll@5 1D228/400000; warning@7"},
        {"until the channel is idle",
         "go A m0; scf.index_switch %n; default {; start A; }; poll m0 0x78003C; free A",
         .outcome = "ids 0; poll@4 1D228/400000"},
        {"a loop without sign",
         "%low = arith.constant 127 : i8; %high = arith.constant 130 : i8; %by = arith.constant 2 "
         ": i8; "
         "scf.for unsigned %i = %low to %high step %by : i8 {; %v = arith.extui %i : i8 to "
         "i32; " WRITE("%v") "; }",
         .outcome = "write 7F; write 81", .flags = SHOW_WORDS},
        {"a region with a result",
         "%v = scf.execute_region -> i32 {; %k = arith.constant 7 : i32; cf.br ^next(%k : i32); "
         "^next(%x: i32):; scf.yield %x : i32; }; " WRITE("%v"),
         .outcome = "write 7", .flags = SHOW_WORDS},
        {"a loop made of blocks",
         "cf.br ^test(%c0 : index); ^test(%i: index):; %more = arith.cmpi slt, %i, %n : index; "
         "cf.cond_br %more, ^body, ^done; ^body:; copy m0 #1; %j = arith.addi %i, %c1 : index; "
         "cf.br ^test(%j : index); ^done:; copy m1 #2; aie.end",
         .outcome = "ids 1 1 1 2; poll@6 1D228/400000; poll@10 1D22C/400000"},
        {"a pool by hand",
         "%held = aiex.dma_bd_pool_pop(0, 0) partition [0, 16) {id = 0 : i32} : i32; for{; %id = "
         "aiex.dma_bd_pool_pop(0, 0) partition [0, 16) : i32; " TASK(
             "%t0_0",
             "aie.dma_bd(%host : memref<64xi32>) bd_id_val %id : i32") "; aiex.dma_bd_pool_push(0, "
                                                                       "0) partition [0, 16) bd_id "
                                                                       "%id : i32; }",
         .outcome = "ids 1 1 1"},
        {"the pool avoids copies", "copy m1 #0; if{; cfg A m0; }", .outcome = "ids 0 1"},
        {"too many tasks to follow",
         "if{; %c300 = arith.constant 300 : index; scf.for %i = %c0 to %c300 step %c1 {; cfg A m0; "
         "}; }; go B m0 tok; await B; free B",
         .outcome = "ids 0; warning@9, note", .flags = FLAG_FALSE},
        {"a long repeat in a loop", "for{; go A m0 r1024; }",
         .outcome = "ids 0 1 2; poll@2 1D228/400000; warning@2 start +2"},
        {"a task pushed out of sight", "if{; go A m0; 6*push m0; free A; }",
         .outcome = "ids 0; warning@6; warning@9", .flags = UNENFORCED},
        {"a warning for each BD in the source",
         "%c40 = arith.constant 40 : index; scf.for %i = %c0 to %c40 step %c1 {; cfg A m0; start "
         "A; poll m0 0x400000; free A; }; cfg B m0 #0; cfg C m0 #0",
         .outcome = "warning@3 bd, note@6 +38; warning@8 bd, note@6; error@9"},
    };
    CHECK_CASES(cases);
}

TEST(refusals)
{
    static const struct sequence_case cases[] = {
        {"a missing value", "for{; push m0; }", .outcome = "error@1", .flags = NO_VALUES,
         .says = "[arg0] value = ..."},
        {"a value that is not needed", "push m0", .outcome = "", .flags = NO_VALUES},
        {"an endless unrolling",
         "%huge = arith.constant 1000000000000 : index; scf.for %i = %c0 to %huge step %c1 {; }",
         .outcome = "error@2", .says = "limit"},
        {"an absurd repeat", "go A m0 r2000000000", .outcome = "error@1 start", .says = "limit"},
        {"a step of zero", "scf.for %i = %c0 to %c1 step %c0 {; }", .outcome = "error@1",
         .says = "step is 0"},
        {"an await with no token", "go A m0; await A", .outcome = "error@2, note@1",
         .says = "issues no token"},
        {"an await too many", "go A m0 tok; 2*await A", .outcome = "error@3",
         .says = "never returns"},
        {"a second free", "cfg A m0; 2*free A", .outcome = "error@3", .says = "a second time"},
        {"out of ids", "cfg A m0 x16; cfg B m0", .outcome = "error@2", .says = "--reclaim-bds"},
        {"the wrong half", "cfg A m1@0,1 #3", .outcome = "error@1 bd", .says = "24 to 47"},
        {"no such BD", "cfg A m0 #16", .outcome = "error@1 bd", .says = "has no BD 16"},
        {"no such channel", "cfg A m2", .outcome = "error@1", .says = "no MM2S channel 2"},
        {"an empty pool", "for{; cfg A m0 x6; }", .outcome = "error@2",
         .says = "pool of shim 0,0 is empty"},
        {"an empty pool by hand", "%id = aiex.dma_bd_pool_pop(0, 0) partition [3, 3) : i32",
         .outcome = "error@1", .says = "no id to give"},
        {"pinned in the pool", "if{; cfg A m0 #1; }", .outcome = "error@2 bd",
         .says = "cannot be pinned"},
        {"no id beside given ones",
         "cfg B m0; " TASK("%t0_0", "aie.dma_bd(%host : memref<64xi32>) bd_id_val %word : i32"),
         .outcome = "error@1 bd", .says = "has no id"},
        {"two channels",
         "%R = scf.if %flag -> (index) {; cfg A m0; scf.yield %A : index; }else{; cfg B m1; "
         "scf.yield %B : index; }",
         .outcome = "error@1", .says = "MM2S 1 on another"},
        {"a task on one path",
         "%R = scf.if %flag -> (index) {; cfg A m0; scf.yield %A : index; }else{; scf.yield %n : "
         "index; }",
         .outcome = "error@1", .says = "something else"},
        {"tasks in a while",
         "scf.while : () -> () {; scf.condition(%flag); } do {; cfg A m0; scf.yield; }",
         .outcome = "error@1", .says = "not scf.while"},
        {"a failed assertion", "cf.assert %flag, \"too wide\"", .outcome = "error@1",
         .flags = FLAG_FALSE, .says = "too wide"},
        {"a field guard",
         "%k = arith.index_cast %n : index to i32; aiex.npu.assert_bd_field(%k) {max = 2 : i32} : "
         "i32",
         .outcome = "error@2", .says = "the host would refuse"},
        {"a divisor guard",
         "%k = arith.index_cast %n : index to i32; aiex.npu.assert_bd_divisible(%k) {divisor = 2 : "
         "i32} : i32",
         .outcome = "error@2", .says = "not a multiple of 2"},
        {"a division by zero", "%k = arith.divui %word, %word : i32; " WRITE("%k"),
         .outcome = "error@2", .says = "%k cannot be worked out"},
        {"a run-time walk too far",
         "%k = arith.index_cast %n : index to i64; " COPY(
             "[0, 0, %k, 0][1, 1, 1, 8][0, 0, 6000000, 1]", ""),
         .outcome = "error@2", .says = "of a host buffer of 67108864"},
        {"a repeat parameter on a core tile",
         "%A = aiex.dma_configure_task(%t0_2, MM2S, 0) { aie.dma_bd(%local : memref<64xi32>) "
         "aie.end }; start A {repeat_parameter = @p}",
         .outcome = "error@2", .says = "only a shim or a mem tile", .in_device = LOCKS,
         .outside = PARAMETERS},
        {"what has no instructions", "memref.store %word, %host[%c0] : memref<64xi32>",
         .outcome = "error@1", .flags = FOR_OUTPUT,
         .says = "no instructions can be written for memref.store"},
        {"a size of zero", COPY("[0, 0, 0, 0][1, 1, 0, 8][0, 0, 8, 1]", ""), .outcome = "error@1",
         .says = "at least 1"},
        {"a stride of zero", COPY("[0, 0, 0, 0][2, 1, 2, 8][8, 0, 0, 1]", ""), .outcome = "error@1",
         .says = "second stride is 0"},
        {"a stride too long, in more pieces than ids",
         COPY("[0, 0, 0, 0][1, 1, 17, 8][0, 0, 2000000, 1]", ""), .outcome = "error@1",
         .says = "at most 1048576"},
        {"part of a word",
         TASK("%t0_0", "aie.dma_bd(%bytes : memref<64x64xi8> offset = 0 len = 6)"),
         .outcome = "error@1 bd", .says = "whole 32-bit words"},
        {"an odd offset", TASK("%t0_0", "aie.dma_bd(%bytes : memref<64x64xi8> offset = 3 len = 8)"),
         .outcome = "error@1 bd", .says = "the offset, 3 elements"},
        {"an odd size",
         TASK("%t0_0", "aie.dma_bd(%bytes : memref<64x64xi8> offset = 0 len = 8 sizes = [4, 2] "
                       "strides = [64, 1])"),
         .outcome = "error@1 bd", .says = "innermost size"},
        {"an odd stride",
         TASK("%t0_0", "aie.dma_bd(%bytes : memref<64x64xi8> offset = 0 len = 8 sizes = [2, 4] "
                       "strides = [6, 1])"),
         .outcome = "error@1 bd", .says = "second stride"},
        {"runs in the length", LARGE("64", "4, 1, 2, 8", "64, 0, 16, 1"), .outcome = "error@1 bd",
         .says = "the fourth size counts runs"},
        {"five dimensions in a chain",
         TASK("%t0_0",
              "aie.dma_bd(%host : memref<64xi32> offset = 0 len = 8 sizes = [2, 2, 2, 2, 2] "
              "strides = [16, 8, 4, 2, 1]) aie.next_bd ^b ^b: aie.dma_bd(%host : memref<64xi32>)"),
         .outcome = "error@1 bd", .says = "holds 4 dimensions, not 5"},
        {"a negative offset",
         TASK("%t0_0", "aie.dma_bd(%big : memref<16777216xi32> offset = -4 len = 8) "),
         .outcome = "error@1 bd", .says = "16 bytes before"},
        {"a burst",
         TASK("%t0_0", "aie.dma_bd(%big : memref<16777216xi32> offset = 0 len = 8) {burst_length = "
                       "512 : i32}"),
         .outcome = "error@1 bd", .says = "from 64 to 256", .device = "npu1"},
        {"an iteration past its field",
         TASK("%t0_1", "aie.dma_bd(%block : memref<64xi32> offset = 0 len = 16) {iteration = "
                       "#aie.bd_iteration<size = 4, stride = 16, current = 65>}"),
         .outcome = "error@1 bd", .says = "65 in its iteration_current"},
        {"a header",
         TASK("%t0_0", "aie.dma_bd(%big : memref<16777216xi32> offset = 0 len = 8) {packet = "
                       "#aie.packet_info<pkt_type = 0, pkt_id = 32>}"),
         .outcome = "error@1 bd", .says = "0 to 31"},
        {"a length parameter",
         TASK("%t0_0", "aie.dma_bd(%big : memref<16777216xi32> offset = 0 len = 8) "
                       "{length_parameter = @p, length_unit = 3}"),
         .outcome = "error@1 bd", .says = "multiples of 16", .outside = PARAMETERS},
        {"padding on a shim",
         TASK("%t0_0", "aie.dma_bd(%big : memref<16777216xi32> offset = 0 len = 8 sizes = [4] "
                       "strides = [2] pad [<const_pad_before = 2, const_pad_after = 2>]) "),
         .outcome = "error@1 bd", .says = "can pad"},
        {"a host buffer on a mem tile", TASK("%t0_1", "aie.dma_bd(%host : memref<64xi32>)"),
         .outcome = "error@1 bd", .says = "only a shim can reach"},
        {"a strided view",
         "%v = memref.subview %bytes[0, 0] [4, 8] [1, 1] : memref<64x64xi8> to memref<4x8xi8, "
         "strided<[64, 1]>>; " TASK("%t0_0", "aie.dma_bd(%v : memref<4x8xi8, strided<[64, 1]>>)"),
         .outcome = "error@2 bd", .says = "contiguous view"},
        {"a lock out of reach",
         TASK("%t0_1", "aie.use_lock(%far, Acquire, 1) aie.dma_bd(%block : memref<64xi32> offset = "
                       "0 len = 8) aie.use_lock(%own, Release, 1)"),
         .outcome = "error@design, note@1", .says = "cannot reach a lock", .in_device = LOCKS},
        {"one lock",
         TASK("%t0_1", "aie.use_lock(%own, Acquire, 1) aie.dma_bd(%block : memref<64xi32> offset = "
                       "0 len = 8)"),
         .outcome = "error@1", .says = "one acquire and one release", .in_device = LOCKS},
        {"two BDs in a block",
         TASK("%t0_1", "aie.dma_bd(%block : memref<64xi32>) aie.dma_bd(%block : memref<64xi32> "
                       "offset = 0 len = 8)"),
         .outcome = "error@1", .says = "more than one"},
        {"a block with no BD",
         TASK("%t0_1",
              "aie.dma_bd(%block : memref<64xi32> offset = 0 len = 8) aie.next_bd ^last ^last:"),
         .outcome = "error@1", .says = "has no aie.dma_bd"},
        {"a task with no BD", TASK("%t0_0", ""), .outcome = "error@1", .says = "has no aie.dma_bd"},
        {"an unknown name", "aiex.npu.dma_wait {symbol = @block}", .outcome = "error@1",
         .says = "@block names no aie.shim_dma_allocation"},
        {"a template's arguments",
         "%A = aiex.dma_start_bd_chain @pair(%big) : (memref<16777216xi32>) on (%t0_0, MM2S, 0)",
         .outcome = "error@1", .says = "not of the type", .in_device = CHAIN},
        {"a sequence that runs itself", RUN, .outcome = "error@design", .says = "@part runs itself",
         .outside = CALLEE("aiex.configure @a { aiex.run @part(%x) : (memref<64xi32>) }")},
        {"a bare run", "aiex.run @part() : ()", .outcome = "error@1",
         .says = "inside an aiex.configure"},
        {"a reset of a shim", "reset m0", .outcome = "error@1", .says = "cannot be reset"},
        {"a core that is not there", "aiex.core_reset(%t0_1)", .outcome = "error@1",
         .says = "has no core"},
        {"a lock value", "aiex.set_lock(%own, 64)", .outcome = "error@1", .says = "from 0 to 63",
         .in_device = LOCKS},
    };
    CHECK_CASES(cases);
}
