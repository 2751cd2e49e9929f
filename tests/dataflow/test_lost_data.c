/* Makes one change to a sound design, and reads the report. */
#include "tests/support/command.h"
#include "tests/support/test.h"

#define TILES "scenarios/tiles/design.mlir"
#define BESIDE "scenarios/../tests/dataflow/"
#define WITH(edit, options) "sed -e '" edit "' " TILES " >d.mlir; aiesim d.mlir --no-mends " options
#define IN_CORE(ops) WITH("s/%factor = /" ops " &/", "")
/* The kernel gives way to a copy of `words` words. */
#define COPYING(words)                                                                      \
    WITH("s/func.call.*/%w = arith.constant " words " : index scf.for %i = %c0 to %w step " \
         "%c1 { %v = memref.load %tile[%i] : memref<32xi32> memref.store %v, %sum[%i] : "   \
         "memref<32xi32> }/",                                                               \
         "")

SCRATCH_TEST(the_account_is_in_the_memrefs_own_indices)
{
    CHECK_EXAMPLES(
        {"aiesim " TILES " --dataflow", 0, "A[0:8, 0:16]                           read once"},
        {"aiesim " TILES " --call 0,2:4", 0, "takes @in_cons_buff_1 from A[4:8, 8:16]"},
        {"aiesim " TILES " --call 0,2:3", 0, "makes @out_buff_1 for C[4:8, 0:8]"},
        {WITH("s/8x16xi32/128xi32/", "--call 0,2:4"), 0, "A.reshape(-1, 16)[4:8, 8:16]"},
        {WITH("s/8x16xi32/2x4x16xi32/", "--call 0,2:4"), 0, "A[1, 0:4, 8:16]"},
        {"aiesim " TILES " --call 0,2:5", 0, "call 5 of 4: there is no such call"},
        {"aiesim " TILES " --call 0,3:1", 2, "no such core"},
        {"aiesim " TILES " --call 0,2:0", 2, "a call from 1"},
        {"aiesim " TILES " --call x", 2, "such as 0,2:5"}, );
}

SCRATCH_TEST(data_left_on_the_chip_is_an_error)
{
    CHECK_EXAMPLES(
        {WITH("s/.1, 2, 4, 8./[1, 1, 4, 8]/", ""), 1, "take 1 object, and leave 1 object"},
        {WITH("s/.1, 2, 4, 8./[1, 1, 4, 8]/", ""), 1, "never written: C[4:8, 0:8]"},
        {WITH("s/.1, 2, 4, 8./[1, 1, 4, 8]/", "--set run.ignore_lost_data=true --dispatches 1"), 0,
         "ok: every"},
        {WITH("s/.2, 2, 4, 8..64, 8/[1, 5, 4, 8][0, 8/", ""), 1, "core 0,2 out of step"},
        {WITH("s/.2, 2, 4, 8..64, 8/[1, 5, 4, 8][0, 8/; s/%forever step/%pair step/", ""), 1,
         "@in is sent 5 objects, and 4 are taken"},
        {WITH("s/.2, 2, 4, 8..64, 8, 16/[1, 1, 17, 8][0, 0, 1/", ""), 1, "4 objects and 32 bytes"},
        {WITH("/id = 1/p", ""), 1, "error: unfinished"},
        /* With no output, the dispatch may be loading data for the next. */
        {WITH("/@out}/d; s/%forever step/%c0 step/", "--dispatches 1"), 0, "warning: unfin"}, );
}

SCRATCH_TEST(a_trip_of_a_cores_loop_may_end_with_input)
{
#define DROPS(words, more)                                                                        \
    WITH("s/.*release @out.*/& %spare = aie.objectfifo.acquire @in(Consume, 1) : memref<32xi32> " \
         "aie.objectfifo.release @in(Consume, 1)" more "/; s/8x16x/" words "x/; "                 \
         "s/.2, 2, 4, 8..64, 8, 16/[1, 1, 1, " words "][0, 0, 0/",                                \
         "")
    CHECK_EXAMPLES(
        {DROPS("192", ""), 0, "any number of dispatches work"},
        {DROPS("224", ""), 1, "core 0,2 out of step"},
        /* A result that is begun and never released. */
        {DROPS("192", " %lost = aie.objectfifo.acquire @out(Produce, 1) : memref<32xi32>"), 1,
         "core 0,2 out of step"}, );
}

SCRATCH_TEST(data_that_only_a_later_dispatch_leaves_is_told_at_that_one)
{
#define WEIGHTS(options)                                                                    \
    WITH("s/%gain = /aie.objectfifo @w(%shim, {%core}, 1 : i32) : "                         \
         "!aie.objectfifo<memref<4xi32>> &/; s/%pair = /%w = aie.objectfifo.acquire "       \
         "@w(Consume, 1) : memref<4xi32> &/; s/%C: /%W: memref<4xi32>, &/; "                \
         "s/.*@gain, 1.*/& aiex.npu.dma_memcpy_nd(%W[0, 0, 0, 0][1, 1, 1, 4][0, 0, 0, 1]) " \
         "{id = 2, metadata = @w} : memref<4xi32>/",                                        \
         options)
    CHECK_EXAMPLES({WEIGHTS(""), 0, "warning: unfinished: in dispatch 2"},
                   {WEIGHTS(""), 0, "(proved); 1"},
                   {WEIGHTS("--dispatches 9"), 1, "@w is sent 2 objects, and 1 is taken"}, );
}

SCRATCH_TEST(a_delay_line_may_end_as_full_as_it_began)
{
#define DELAY(edit) "sed -e '" edit "' " BESIDE "delay.mlir | aiesim - --no-mends"
    CHECK_EXAMPLES({DELAY(""), 0, "ok: every"}, {DELAY("14{h; d}; 15G"), 0, "ok: every"},
                   {DELAY("s/ = .dense<0>.*//; s/, 1 : i32/, 2 : i32/; 12s/^/%first = "
                          "aie.objectfifo.acquire @old(Produce, 1) : memref<8xi32> "
                          "func.call @copy(%first, %first) : (memref<8xi32>, memref<8xi32>) -> () "
                          "aie.objectfifo.release @old(Produce, 1)/"),
                    0, "ok: every"},
                   {DELAY("/%X.0/s/32/40/g; s/%X: memref<32/%X: memref<40/; s/xi40/xi32/"), 1,
                    "results never reach the host"}, );
}

SCRATCH_TEST(a_source_without_input_may_run_ahead)
{
    CHECK_EXAMPLES({WITH("/@in\\|%factor =/d; s/(%tile, %sum, %factor)/(%sum, %sum, %z)/; "
                         "s/%c0 = /%z = arith.constant 0 : i32 &/; s/.1, 2, 4, 8./[1, 1, 4, 8]/; "
                         "s/8x8xi32/4x8xi32/",
                         "--dataflow"),
                    0, "4       1       3"});
}

SCRATCH_TEST(arguments_are_judged_by_their_counts)
{
    CHECK_EXAMPLES(
        {WITH("s/.0, 32, 8, 1./[0, 16, 8, 1]/", ""), 1, "C[2:4, 0:8] is written twice"},
        {WITH("s/.64, 8, 16, 1./[0, 8, 16, 1]/", ""), 0, "never read: A[4:8, 0:16]"},
        {WITH("s/.1, 2, 4, 8..0, 32/[2, 1, 4, 8][0, 0/; s/8x8xi32/4x8xi32/", ""), 0,
         "warning: lost-data: results replace each other"},
        {WITH("s/8x8xi32/9x8xi32/", ""), 0, "never written: C[8, 0:8]"},
        {WITH("s/(%C.\\(.*\\)8x8/(%A[\\18x16/", ""), 0, "while nothing touches arg1 (C)"}, );
}

SCRATCH_TEST(an_account_that_is_left_out_is_named)
{
    CHECK_EXAMPLES({WITH("s/8x16x/1024x256x/; s/8x8x/65536x/; s/.2, 2, 4, 8..64, 8, 16, 1./[1, 1, "
                         "1024, 128][0, 0, 256, 2]/; "
                         "s/.1, 2, 4, 8..0, 32, 8/[1, 1, 1, 65536][0, 0, 0/",
                         ""),
                    0, "too scattered to count"});
}

SCRATCH_TEST(fills_that_add_up_to_an_argument_must_cover_it)
{
    CHECK_EXAMPLES(
        {WITH("s/.64, 8, 16, 1./[64, 4, 16, 1]/", ""), 1,
         "A[0:8, 4:8] is read twice, while A[0:8, 12:16] is never read"},
        /* Windows that overlap, in an argument that is larger than they need. */
        {WITH("s/.64, 8, 16, 1./[64, 4, 16, 1]/; s/8x16x/9x16x/", ""), 0, "warning: lost-data"}, );
}

SCRATCH_TEST(an_idle_twin_may_be_a_dummy_but_one_that_lacks_a_part_is_an_error)
{
#define SUM(edit) "sed -e '" edit "' " BESIDE "sum.mlir >d.mlir; aiesim d.mlir --no-mends"
    CHECK_EXAMPLES(
        {SUM(""), 0, "ok: every"},
        {SUM("s/(%C/(%A/"), 0, "d.mlir:19:1: warning: lost-data: A[0:16] is both read and written"},
        {SUM("s/(%B/(%A/"), 0, "is read by two fills, while nothing touches arg1 (B)"},
        {SUM("18s/(%B/(%A/"), 1,
         "d.mlir:18:1: error: lost-data: this transfer seems meant for arg1"},
        {SUM("20s/(%C/(%B/"), 1, "B[8:16] is written once, while C[8:16] is never written"},
        /* In place: without a spare argument, with a small dummy, and with two dummies. */
        {SUM("s/(%C/(%A/; s/, %C: memref<16xi32>//"), 0, "ok: every"},
        {SUM("s/(%C/(%A/; s/%C: memref<16/%C: memref<1/"), 0, "ok: every"},
        {SUM("s/(%C/(%A/; s/%C: memref<16xi32>/&, %D: memref<16xi32>/"), 0, "ok: 1 warning"}, );
}

SCRATCH_TEST(a_parameter_with_the_wrong_index_is_an_error)
{
#define PRESET "/aie.buffer/s/$/ = dense<1>/; s/memref<2xi32>/memref<4xi32>/; "
    CHECK_EXAMPLES(
        {WITH("s/@gain, 1/@gain, 2/", ""), 1, "this writes word 2 of @gain, which has only 2"},
        {WITH(PRESET "s/@gain, 1/@gain, 2/", ""), 1, "word 2 of @gain is written and never loaded"},
        {WITH(PRESET "s/@gain, 0/@gain, 1/", ""), 1, "d.mlir:27:5: error: lost-data: word 1 of"},
        /* A default may be kept, and a parameter may be unused. */
        {WITH(PRESET "/@gain, 1/d", ""), 0, "ok: every"},
        {WITH(PRESET "/@gain, 1/{p; s/1/2/}", ""), 0, "ok: every"}, );
}

SCRATCH_TEST(a_pattern_as_long_as_its_buffer_must_cover_it)
{
#define SHUFFLED(stride)                                                                     \
    WITH("s/{%core}/{%core dimensionsFromStream [<size = 4, stride = 1>, <size = 8, stride " \
         "= " stride ">]}/",                                                                 \
         "")
    CHECK_EXAMPLES({SHUFFLED("4"), 0, "ok: every"},
                   {SHUFFLED("2"), 1, "56 of them are never written, from byte 72 on"}, );
#define SPLIT(stride)                                                                           \
    "sed '0,/%mem, {%[a-z0-9]*}/{/%mem, {%shim/!s/(%mem,/(%mem dimensionsToStream [<size = 4, " \
    "stride = 1>, <size = 64, stride = " stride ">],/}' "                                       \
    "scenarios/../tests/faults/split.mlir | aiesim - --no-mends"
    CHECK_EXAMPLES({SPLIT("4"), 0, "ok: every"},
                   {SPLIT("2"), 1, ":8:3: error: lost-data: @a (mem 0,1 MM2S 0) and its peers"}, );
}

#define PADDER(edit) "sed -e '" edit "' " BESIDE "pad.mlir >d.mlir; aiesim d.mlir --no-mends"

SCRATCH_TEST(objects_must_not_drift_apart)
{
    CHECK_EXAMPLES({PADDER(""), 0, "ok: every"},
                   /* Three objects of 16 are four of 12, so nothing is left over. */
                   {PADDER("14s/len = 16/len = 12/; s/48/64/g"), 1,
                    "takes 12 words at a time, but is sent 16, with padding"},
                   {PADDER("14s/len = 16/len = 14/"), 1, "objects drift apart"},
                   {PADDER("14s/len = 16/len = 8/; s/48/96/g"), 0, "ok: "}, );
}

SCRATCH_TEST(a_declared_lock_guards_the_buffer_of_its_bd)
{
    CHECK_EXAMPLES({PADDER("21{h; d}; 22G; s/36/12/g; s/48/16/g"), 1,
                    "d.mlir:21:1: error: data-race: core 0,2 releases @x here, and then still"});
}

SCRATCH_TEST(a_late_use_is_found_however_long_the_run_before_it)
{
#define EPILOGUE(rounds, elements)                                                              \
    WITH("s/9223372036854775807/" rounds "/; s/8x16x/2x" elements "x/; s/8x8x/" elements "x/; " \
         "s/.2, 2, 4, 8..64, 8, 16/[1, 1, 2, " elements "][0, 0, " elements "/; "               \
         "s/.1, 2, 4, 8..0, 32, 8/[1, 1, 1, " elements "][0, 0, 0/; "                           \
         "s/aie.end/%s = aie.objectfifo.acquire @out(Produce, 1) : memref<32xi32> "             \
         "aie.objectfifo.release @out(Produce, 1) %z = arith.constant 0 : i32 "                 \
         "memref.store %z, %s[%c0] : memref<32xi32> &/",                                        \
         "")
    CHECK_EXAMPLES({EPILOGUE("4096", "131072"), 1, "releases its object of @out here"},
                   {EPILOGUE("65536", "2097152"), 4, "which alone was followed"}, );
}

SCRATCH_TEST(bytes_that_nothing_wrote_are_an_error_where_they_matter)
{
    CHECK_EXAMPLES({WITH("/@gain, 1/d", ""), 1, "loads 4 bytes that nothing has written"},
                   {WITH("/@gain, 1/{h; d}; /dma_wait/G", ""), 1, "comes too late [d.mlir:31]"},
                   {WITH("/@gain, 1/d", ""), 1, "(proved); 1"}, /* so no dispatch works */
                   {COPYING("32"), 0, "ok: every"},
                   {COPYING("24"), 1, "sends 32 bytes that nothing has written, from byte 96"},
                   {COPYING("24"), 1, "they reach the host here, in arg1 (C)"},
                   {COPYING("1"), 0, "warning: data-race"},
                   {COPYING("33"), 1, "bytes 0 to 131 of @in_cons_buff_0, which has only 128"},
                   {WITH("/@gain, /d; s/func.call.*/%i = arith.index_cast %factor : i32 to index "
                         "%b = arith.cmpi eq, %i, %c0 : index scf.if %b { aie.objectfifo.release "
                         "@in(Consume, 1) }/",
                         "--set compile.skip_fifo_checks=true"),
                    1, "that nothing has written"}, );
}

SCRATCH_TEST(a_word_that_a_loop_counter_masks_need_not_be_written)
{
#define SELECTING(test)                                                                          \
    WITH("/@gain, 1/d; s/func.call.*/%z = arith.constant 0 : i32 %v = memref.load %tile[%c0] : " \
         "memref<32xi32> "                                                                       \
         "%b = arith.cmpi eq, " test                                                             \
         " %f = arith.select %b, %factor, %z : i32 &/; s/%sum, %factor/%sum, %f/",               \
         "")
    CHECK_EXAMPLES({SELECTING("%k, %c0 : index"), 0, "ok: every"},
                   {SELECTING("%v, %z : i32"), 1, "loads 4 bytes that nothing has written"}, );
}

SCRATCH_TEST(a_view_must_start_on_a_word_and_hold_its_transfer)
{
#define VIEWED(offset, size)                                                          \
    WITH("s/8x16xi32/260xi16/; s/.*id = 0.*/%v = memref.subview %A[" offset "][" size \
         "][1] : memref<260xi16> to "                                                 \
         "memref<" size "xi16, strided<[1], offset: " offset                          \
         ">> aiex.npu.dma_memcpy_nd(%v[0, 0, 0, 0]"                                   \
         "[1, 1, 1, 256][0, 0, 0, 1]) {id = 0, metadata = @in} : memref<" size        \
         "xi16, strided<[1], offset: " offset ">>/",                                  \
         "--set run.ignore_lost_data=true")
    CHECK_EXAMPLES({VIEWED("2", "256"), 0, "ok: every"},
                   {VIEWED("1", "256"), 1, "misaligned: this transfer starts at byte 2"},
                   {VIEWED("2", "128"), 0, "reaches 256 elements into a view that has 128"}, );
}

SCRATCH_TEST(an_element_of_less_than_a_byte_takes_a_whole_one)
{
    CHECK_EXAMPLES({WITH("s/32xi32/128xi4/g", ""), 0, "ok: every"},
                   {WITH("s/8x16xi32/1024xi4/", ""), 2, "whole bytes, not 4 bits"}, );
}

SCRATCH_TEST(a_kernel_may_get_its_object_by_way_of_unknown_ops)
{
#define GIVEN(type, ops)                                                                 \
    WITH("s/, memref<32xi32>, i32)/, " type ", i32)/; s/func.call @add(%tile, %sum/" ops \
         " func.call @add(%tile, %view/",                                                \
         "")
    CHECK_EXAMPLES(
        {GIVEN("!llvm.ptr", "%at = memref.extract_aligned_pointer_as_index %sum : memref<32xi32> "
                            "-> index %number = arith.index_cast %at : index to i64 "
                            "%view = llvm.inttoptr %number : i64 to !llvm.ptr"),
         0, "ok: every"},
        {GIVEN("memref<4x8xi32>", "%view = builtin.unrealized_conversion_cast %sum : "
                                  "memref<32xi32> to memref<4x8xi32>"),
         0, "ok: every"}, );
}

SCRATCH_TEST(a_race_of_the_sequence_is_not_mended_by_turning_to_other_bytes)
{
#define PASSES(edit) "sed -e '" edit "' " BESIDE "passes.mlir | aiesim -"
    CHECK_EXAMPLES(
        {PASSES(""), 0, "ok: every"},
        {PASSES("/first wait/{h; d}; /second wait/G; /rtp_write/d"), 4,
         "hint: wait for the one transfer"},
        {PASSES(
             "/first wait/{h; d}; /second wait/G; s/%T.0, 0, 0, 0.\\(.*@in\\)/%A[0, 0, 0, 0]\\1/"),
         4, "only after awaiting the results"}, );
}

SCRATCH_TEST(an_object_is_not_to_be_used_after_its_release)
{
    CHECK_EXAMPLES(
        {WITH("/release @in/d; s/%factor = /aie.objectfifo.release @in(Consume, 1) &/", ""), 1,
         "d.mlir:18:9: error: data-race: core 0,2 releases its object of @in"});
}

SCRATCH_TEST(a_wait_for_a_word_needs_a_writer)
{
#define SPIN                                                                                   \
    "/aie.buffer/s/$/ = dense<0>/; s/%factor = .*/%z = arith.constant 0 : i32 scf.while : () " \
    "-> () { %f = memref.load %gain[%c0] : memref<2xi32> %b = arith.cmpi eq, %f, %z : i32 "    \
    "scf.condition(%b) } do { scf.yield } %factor = arith.constant 1 : i32/"
    CHECK_EXAMPLES({WITH(SPIN, ""), 0, "ok: "},
                   {WITH(SPIN "; /@gain, 0/d", ""), 1, "nothing is left to write it"}, );
}

SCRATCH_TEST(frames_and_vectors_are_checked_in_the_source)
{
#define LOAD(index, lanes)                                                        \
    IN_CORE("%at = arith.constant " index " : index %q = vector.load %tile[%at] " \
            ": memref<32xi32>, vector<" lanes "xi32>")
    CHECK_EXAMPLES({IN_CORE("%s = memref.alloca() : memref<256xi32>"), 0, "ok: "},
                   {IN_CORE("%s = memref.alloca() : memref<257xi32>"), 1, "need 1028 bytes"},
                   {LOAD("16", "16"), 0, "ok: "}, {LOAD("8", "8"), 0, "ok: "},
                   {LOAD("8", "16"), 1, "misaligned: this vector access is at byte 32"},
                   {IN_CORE("%q = vector.load %tile[%k] : memref<32xi32>, vector<8xi32>"), 1,
                    "is at byte 4"}, );
}

SCRATCH_TEST(a_packet_needs_its_header_and_a_trace_its_own_place)
{
    put_file("p.ini", "[setup]\nflow shim 0,0 MM2S 0 -> shim 1,0 S2MM 0 packet=1\n[sequence]\n"
                      "configure d shim 1,0 S2MM 0 arg=1 length=256 token\n"
                      "configure a shim 0,0 MM2S 0 arg=0 length=256\nstart d\nstart a\nawait d\n");
    CHECK_EXAMPLES(
        {"aiesim p.ini", 1, "even if that word happens to match"},
        {"sed -i '/arg=0/s/256/260/' p.ini; aiesim p.ini", 3, "that word is not known"},
        {WITH("s/^  func.func/aie.packet_flow(1) { aie.packet_source<%core, Trace : 0> "
              "aie.packet_dest<%shim, DMA : 1> } aie.shim_dma_allocation @events(%shim, "
              "S2MM, 1) &/; s/aiex.npu.dma_wait/aiex.npu.dma_memcpy_nd(%C[0, 0, 0, 56][1, "
              "1, 1, 8][0, 0, 0, 1]) {id = 2, metadata = @events} : memref<8x8xi32> &/",
              ""),
         4, "can write over the results in C[7, 0:8]"}, );
}
