/* Makes one change to a sound design, and reads the report. */
#include "tests/support/command.h"
#include "tests/support/test.h"

#define TILES "scenarios/tiles/design.mlir"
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
        {WITH("s/8x8xi32/9x8xi32/", ""), 0, "never written: C[8, 0:8]"},
        {WITH("s/(%C.\\(.*\\)8x8/(%A[\\18x16/", ""), 0, "while nothing touches arg1 (C)"}, );
}

SCRATCH_TEST(bytes_that_nothing_wrote_are_an_error_where_they_matter)
{
    CHECK_EXAMPLES({WITH("/@gain, 1/d", ""), 1, "loads 4 bytes that nothing has written"},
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
