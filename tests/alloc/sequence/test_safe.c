/* The safe allocator beside the plain one, on sequences that the plain one gets wrong. */
#include "tests/alloc/sequence/notation.h"
#include "tests/support/test.h"

/* A closing wait, after which earlier pushes are trusted to be over in the next dispatch. */
#define END "; go Z s0@1,0 tok #15; await Z"
#define STALE_RECLAIM                                                                 \
    "go A m0 tok; poll m0 0x78003C; free A; go B m1; go D m1; 14*cfg _ s1; await A; " \
    "poll m1 0x78003C; cfg C s0 x2"
#define TWIN "%twin0_0 = aie.tile(0, 0)"
#define LOOPING_DMA                                                                              \
    "aie.memtile_dma(%t0_1) { aie.dma(MM2S, 0) [{ aie.dma_bd(%block : memref<64xi32>, 0, 8) }] " \
    "aie.end }"
#define REARMED                                                            \
    STATIC_BD("MM2S", 0, "^bd")                                            \
    "aie.objectfifo_rearm_binding @again channels(%t0_1 : index) locks() " \
    "{channel_dirs = array<i32: 1>, channel_indices = array<i32: 0>, lock_inits = array<i32>}"

TEST(ids_that_something_else_needs)
{
    static const struct sequence_case cases[] = {
        {"a copy in flight", "copy m0 #0; go A m1" END, .outcome = "ids 0 0 15"},
        {"a copy in flight, safe", "copy m0 #0; go A m1" END, .outcome = "ids 0 1 15",
         .flags = SAFE},
        {"a finished copy", "copy m0 #0 tok; wait m0; go A m1" END, .outcome = "ids 0 0 15"},
        {"a finished copy, safe", "copy m0 #0 tok; wait m0; go A m1" END, .outcome = "ids 0 0 15",
         .flags = SAFE},
        {"a later copy", "go A m1; copy m0 #0; copy m0 #1" END, .outcome = "ids 0 0 1 15"},
        {"a later copy, safe", "go A m1; copy m0 #0; copy m0 #1" END, .outcome = "ids 2 0 1 15",
         .flags = SAFE},
        {"a raw push", "push m0 #0; go A m1" END, .outcome = "ids 0 15"},
        {"a raw push, safe", "push m0 #0; go A m1" END, .outcome = "ids 1 15", .flags = SAFE},
        {"a raw BD pushed later", "writebd m0 #0; go A m1 tok; await A; push m0 #0" END,
         .outcome = "ids 0 0 15"},
        {"no id is lost to the chain that a void walk took for a raw BD's",
         "writebd m0 #0; go A m1 tok x4; await A; push m0 #0; 15*cfg _ m1",
         .outcome = "ids 0 1 2 3 4 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15; poll@1 1D228/78003C",
         .flags = SAFE},
        {"a raw BD pushed later, safe", "writebd m0 #0; go A m1 tok; await A; push m0 #0" END,
         .outcome = "ids 0 1 15", .flags = SAFE},
        {"a chain that reclaims its own id", STALE_RECLAIM,
         .outcome = "ids 0 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 0 0", .flags = RECLAIM},
        {"a chain that reclaims its own id, safe", STALE_RECLAIM,
         .outcome = "ids 0 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 0 1", .flags = SAFE | RECLAIM},
        {"a double free", "cfg A m0; free A; go B m0; free A; go C m1" END,
         .outcome = "ids 0 0 0 15"},
        {"a double free, safe", "cfg A m0; free A; go B m0; free A; go C m1" END,
         .outcome = "ids 0 0 1 15", .flags = SAFE},
        {"an await after a free",
         "go A m0 tok; go X m0 tok; sync m0; free A; go B m1; await A; go C s0" END,
         .outcome = "ids 0 1 0 0 15"},
        {"an await after a free, safe",
         "go A m0 tok; go X m0 tok; sync m0; free A; go B m1; await A; go C s0" END,
         .outcome = "ids 0 1 0 2 15", .flags = SAFE},
        {"a skipped load", "load @a; go A m0; aiex.npu.preempt; load @a; go B m1" END,
         .outcome = "ids 0 0 15", .outside = OTHER_DEVICE("a", "")},
        {"a skipped load, safe", "load @a; go A m0; aiex.npu.preempt; load @a; go B m1" END,
         .outcome = "ids 0 1 15", .flags = SAFE, .outside = OTHER_DEVICE("a", "")},
        {"a real load", "load @a; go A m0; load @b; go B m1" END, .outcome = "ids 0 0 15",
         .outside = OTHER_DEVICE("a", "") OTHER_DEVICE("b", "")},
        {"a real load, safe", "load @a; go A m0; load @b; go B m1" END, .outcome = "ids 0 0 15",
         .flags = SAFE, .outside = OTHER_DEVICE("a", "") OTHER_DEVICE("b", "")},
        {"a hidden token", "raw m0 #9 tok; go A m0 tok; await A; go B m1; sync m0" END,
         .outcome = "ids 0 0 15"},
        {"a hidden token, safe", "raw m0 #9 tok; go A m0 tok; await A; go B m1; sync m0" END,
         .outcome = "ids 0 1 15", .flags = SAFE},
        {"a tile declared twice", "go A m0; go B m1 twin" END, .outcome = "ids 0 0 15",
         .in_device = TWIN},
        {"a tile declared twice, safe", "go A m0; go B m1 twin" END, .outcome = "ids 0 1 15",
         .flags = SAFE, .in_device = TWIN},
        {"a poll after a possible drop",
         "go A m0; go B m0; 4*go _ m0; poll m0 0x400000; free B; cfg C m1" END,
         .outcome = "ids 0 1 2 3 4 5 1 15; warning@5 start", .flags = UNENFORCED},
        {"a poll after a possible drop, safe",
         "go A m0; go B m0; 4*go _ m0; poll m0 0x400000; free B; cfg C m1" END,
         .outcome = "ids 0 1 2 3 4 5 6 15; warning@5 start", .flags = SAFE | UNENFORCED},
        {"a free that is warned of", "go I m0; go O s0 tok; await O; free I; go J m0" END,
         .outcome = "ids 0 1 0 15; warning@5 bd, note@4"},
        {"a free that is warned of, safe", "go I m0; go O s0 tok; await O; free I; go J m0" END,
         .outcome = "ids 0 1 0 15; warning@5 bd, note@4", .flags = SAFE},
        {"a double free into the pool",
         "if{; cfg A m0; 2*free A; go B m0; go C m1; }; copy s0 #15; wait s0",
         .outcome = "ids 0 0 0 15"},
        {"a double free into the pool, safe",
         "if{; cfg A m0; 2*free A; go B m0; go C m1; }; copy s0 #15; wait s0",
         .outcome = "ids 0 0 1 15", .flags = SAFE},
    };
    CHECK_CASES(cases);
}

TEST(ids_that_the_user_chose)
{
    static const struct sequence_case cases[] = {
        {"pinned over a copy", "copy m0 #0; go A m1 #0", .outcome = "ids 0 0"},
        {"pinned over a copy, safe", "copy m0 #0; go A m1 #0", .outcome = "error@2 bd, note@1",
         .flags = SAFE},
        {"the same after a wait", "copy m0 #0; copy s0 #1; wait s0; go A m1 #0" END,
         .outcome = "ids 0 1 0 15"},
        {"the same after a wait, safe", "copy m0 #0; copy s0 #1; wait s0; go A m1 #0" END,
         .outcome = "ids 0 1 0 15; warning@4 bd, note@1", .flags = SAFE},
        {"a copy over a pinned task", "cfg A m1 #0; copy m0 #0; start A", .outcome = "ids 0 0"},
        {"a copy over a pinned task, safe", "cfg A m1 #0; copy m0 #0; start A",
         .outcome = "error@2, note@1 bd", .flags = SAFE},
        {"an adjustment of a BD",
         "cfg A m1; aiex.npu.write32 {address = 118784 : ui32, value = 4 : ui32}; start A" END,
         .outcome = "ids 0 15"},
        {"an adjustment of a BD, safe",
         "cfg A m1; aiex.npu.write32 {address = 118784 : ui32, value = 4 : ui32}; start A" END,
         .outcome = "ids 0 15", .flags = SAFE},
    };
    CHECK_CASES(cases);
}

TEST(tokens)
{
    static const struct sequence_case cases[] = {
        {"a spare token", "go A m0 tok; await A; go B m0 tok" END,
         .outcome = "ids 0 0 15; push 0t 0t 0t", .flags = SHOW_PUSHES},
        {"a spare token, safe", "go A m0 tok; await A; go B m0 tok" END,
         .outcome = "ids 0 0 15; push 0t 0 0t; warning@3 start", .flags = SAFE | SHOW_PUSHES},
        {"a spare raw token", "go A m0 tok; await A; raw m0 #0 tok", .outcome = "ids 0"},
        {"a spare raw token, safe", "go A m0 tok; await A; raw m0 #0 tok", .outcome = "error@3",
         .flags = SAFE},
        {"a token and a load", "go A m0 tok; load @a; await A", .outcome = "ids 0",
         .outside = OTHER_DEVICE("a", "")},
        {"a token and a load, safe", "go A m0 tok; load @a; await A",
         .outcome = "error@3, note@1 start, note@2", .flags = SAFE,
         .outside = OTHER_DEVICE("a", "")},
        {"a token and a reset", "go A m0@0,1 tok; reset m0@0,1; await A", .outcome = "ids 0"},
        {"a token and a reset, safe", "go A m0@0,1 tok; reset m0@0,1; await A",
         .outcome = "error@3, note@1 start, note@2", .flags = SAFE},
        {"a token that may survive", "go A m0@0,1 tok; reset m0@0,1; go B m0@0,1 tok; await B",
         .outcome = "ids 0 1"},
        {"a token that may survive, safe",
         "go A m0@0,1 tok; reset m0@0,1; go B m0@0,1 tok; await B",
         .outcome = "ids 0 1; warning@4, note@1 start, note@2", .flags = SAFE},
        {"a sync over two columns", "go A m0 tok; go B m0@1,0 tok; wide m0; await A",
         .outcome = "ids 0 0"},
        {"a sync over two columns, safe", "go A m0 tok; go B m0@1,0 tok; wide m0; await A",
         .outcome = "error@4", .flags = SAFE},
    };
    CHECK_CASES(cases);
}

#define HIDDEN_TOKEN "raw m0 #9 tok; cfg A m0 tok; await A"
#define RESET_THEN_SKIPPED_LOAD "load @a; reset m0@0,1; load @a; go A m0@0,1"
#define MISSED_TOKEN \
    "go A m0 tok; go B m0@1,0 tok; wide m0; go C m0 tok; await C; 14*cfg _ s1; cfg D s1"
#define FREE_AFTER_SKIPPED_LOAD \
    "load @a; go I m0; go O s0 tok; await O; load @a; free I; 15*cfg _ s1; cfg D s1"

TEST(sound_sequences_that_only_the_audit_understands)
{
    static const struct sequence_case cases[] = {
        {"the token of a bare write", HIDDEN_TOKEN, .outcome = "error@3"},
        {"the token of a bare write, safe", HIDDEN_TOKEN, .outcome = "ids 0", .flags = SAFE},
        {"a loop that stays reset", RESET_THEN_SKIPPED_LOAD,
         .outcome = "error@4 start, note@design",
         .outside = OTHER_DEVICE("a", STATIC_BD("MM2S", 0, "^bd"))},
        {"a loop that stays reset, safe", RESET_THEN_SKIPPED_LOAD, .outcome = "ids 1",
         .flags = SAFE, .outside = OTHER_DEVICE("a", STATIC_BD("MM2S", 0, "^bd"))},
        {"a token that a wide sync took", MISSED_TOKEN, .outcome = "error@20"},
        {"a token that a wide sync took, safe", MISSED_TOKEN,
         .outcome = "ids 0 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 1", .flags = SAFE},
        {"a free after a skipped load, safe", FREE_AFTER_SKIPPED_LOAD,
         .outcome = "ids 0 1 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 0; warning@22 bd, note@6",
         .flags = SAFE, .outside = OTHER_DEVICE("a", "")},
    };
    CHECK_CASES(cases);
}

TEST(queues)
{
    static const struct sequence_case cases[] = {
        {"raw writes fill the queue", "5*raw m0; go A m0" END, .outcome = "ids 0 15"},
        {"raw writes fill the queue, safe", "5*raw m0; go A m0" END,
         .outcome = "ids 0 15; poll@6 1D228/400000", .flags = SAFE},
        {"behind an aie.dma", "go A m0@0,1", .outcome = "ids 1", .in_device = LOOPING_DMA},
        {"behind an aie.dma, safe", "go A m0@0,1", .outcome = "error@1 start, note@design",
         .flags = SAFE, .in_device = LOOPING_DMA},
        {"behind a cyclic task", "go A m0 loop; copy m0", .outcome = "ids 0 13"},
        {"behind a cyclic task, safe", "go A m0 loop; copy m0", .outcome = "error@2, note@1 start",
         .flags = SAFE},
        {"behind a loop that is cut",
         "go A m0 loop #0; aiex.npu.maskwrite32 {address = 118812 : ui32, value = 0 : ui32, mask = "
         "67108864 : ui32}; copy m0" END,
         .outcome = "ids 0 12 15"},
        {"behind a loop that is cut, safe",
         "go A m0 loop #0; aiex.npu.maskwrite32 {address = 118812 : ui32, value = 0 : ui32, mask = "
         "67108864 : ui32}; copy m0" END,
         .outcome = "ids 0 12 15", .flags = SAFE},
        {"behind a re-armed chain", "reset m0@0,1; aiex.dma_channel_reset_for(@again); go A m0@0,1",
         .outcome = "ids 1", .in_device = REARMED},
        {"behind a re-armed chain, safe",
         "reset m0@0,1; aiex.dma_channel_reset_for(@again); go A m0@0,1",
         .outcome = "error@3 start, note@2", .flags = SAFE, .in_device = REARMED},
        {"reclaiming from a cyclic task", "go A m0 loop; go G m1 x15; go N s0 tok; await N",
         .outcome = ALL_16 " 0; poll@3 1D228/78003C; note@3, note@1", .flags = RECLAIM},
        {"reclaiming from a cyclic task, safe", "go A m0 loop; go G m1 x15; go N s0 tok; await N",
         .outcome = ALL_16 " 1; poll@3 1D22C/78003C; note@3, note@2", .flags = SAFE | RECLAIM},
    };
    CHECK_CASES(cases);
}

TEST(the_next_dispatch)
{
    static const struct sequence_case cases[] = {
        {"nothing is awaited", "4*go _ m0", .outcome = "ids 0 1 2 3"},
        {"nothing is awaited, safe", "4*go _ m0", .outcome = "ids 0 1 2 3; poll@1 1D228/78003C",
         .flags = SAFE},
        {"the output is awaited", "go I m0; go O s0 tok; await O", .outcome = "ids 0 1"},
        {"the output is awaited, safe", "go I m0; go O s0 tok; await O", .outcome = "ids 0 1",
         .flags = SAFE},
        {"the same, with no trust", "go O s0 tok; go I m0; await O", .outcome = "ids 0 1",
         .flags = TWICE},
        {"the same, with no trust, safe", "go O s0 tok; go I m0; await O",
         .outcome = "ids 0 1; poll@2 1D228/78003C", .flags = SAFE | TWICE},
        {"a load clears it", "load @a; go A m0; load @b; go B m1", .outcome = "ids 0 0",
         .flags = TWICE, .outside = OTHER_DEVICE("a", "") OTHER_DEVICE("b", "")},
        {"a load clears it, safe", "load @a; go A m0; load @b; go B m1", .outcome = "ids 0 0",
         .flags = SAFE | TWICE, .outside = OTHER_DEVICE("a", "") OTHER_DEVICE("b", "")},
        {"a cyclic task, once", "go A m0 loop", .outcome = "ids 0"},
        {"a cyclic task, once, safe", "go A m0 loop", .outcome = "ids 0", .flags = SAFE},
        {"a cyclic task, twice", "go A m0 loop", .outcome = "ids 0", .flags = TWICE},
        {"a cyclic task, twice, safe", "go A m0 loop", .outcome = "error@1 bd, note@1 start",
         .flags = SAFE | TWICE},
        {"a loop of the last load, safe", "go A m0@0,1; load @a",
         .outcome = "error@1 start, note@design", .flags = SAFE | TWICE,
         .outside = OTHER_DEVICE("a", STATIC_BD("MM2S", 0, "^bd"))},
        {"a later load clears it, safe",
         "go A m0 tok; await A; go B m0; load @a; go C m0 tok; await C; load @b",
         .outcome = "ids 0 0 0", .flags = SAFE | TWICE,
         .outside = OTHER_DEVICE("a", "") OTHER_DEVICE("b", "")},
        {"behind a static program, safe", "push m0@0,1 #0", .outcome = "poll@1 1A0680/400000",
         .flags = SAFE | TWICE, .in_device = STATIC_BD("MM2S", 0, "^end")},
        {"ids of the last load", "go A m0@0,1 tok; await A; load @a", .outcome = "ids 0",
         .flags = TWICE, .outside = OTHER_DEVICE("a", STATIC_BD("S2MM", 0, "^end"))},
        {"ids of the last load, safe", "go A m0@0,1 tok; await A; load @a", .outcome = "ids 1",
         .flags = SAFE | TWICE, .outside = OTHER_DEVICE("a", STATIC_BD("S2MM", 0, "^end"))},
    };
    CHECK_CASES(cases);
}

TEST(explanations)
{
    static const struct sequence_case cases[] = {
        {"ids and releases", "go A m0 tok; cfg B m0 #5; await A; free B",
         .outcome = "ids 0 5; note@1; note@2; note@3; note@4", .flags = EXPLAINED,
         .says = "task %A releases BD 0: it was awaited"},
        {"a queue poll", "5*push m0", .outcome = "poll@5 1D228/400000; note@5", .flags = EXPLAINED,
         .says = "poll for room in the queue of shim 0,0 MM2S 0"},
        {"a veto", "copy m0 #0; go A m1 x2",
         .outcome = "ids 0 1 2; poll@1 1D228/78003C; poll@2 1D22C/78003C; note@1; note@2; note@2; "
                    "note@2 bd",
         .flags = SAFE | EXPLAINED, .says = "task %A passes over BD 0"},
        {"a reclaim without a poll", "go A m0 tok x16; sync m0; cfg B m0",
         .outcome = ALL_16 " 0; note@1; note@3; note@3", .flags = RECLAIM | EXPLAINED,
         .says = "no BD is free, and it is known to be over"},
        {"the pool", "if{; go A m0 tok; await A; free A; }", .outcome = "ids 0; note@2; note@4",
         .flags = EXPLAINED, .says = "from the top of the run-time pool"},
    };
    CHECK_CASES(cases);
}

/* Two pieces, since a BD has at most 64 runs. */
#define SPLIT_COPY(id, allocation)                                                             \
    "aiex.npu.dma_memcpy_nd(%big[0, 0, 0, 0][100, 1, 2, 2][8, 0, 4, 1]) {id = " #id " : i64, " \
    "metadata = @" allocation "} : memref<16777216xi32>"

TEST(copies_that_are_split)
{
    static const struct sequence_case cases[] = {
        {"an id that another channel uses", SPLIT_COPY(7, "MM2S0") "; copy m1 #8",
         .outcome = "ids 7 9 8; poll@1 1D228/78003C; poll@2 1D22C/78003C", .flags = SAFE},
        {"upstream overlooks it", SPLIT_COPY(7, "MM2S0") "; copy m1 #8", .outcome = "ids 7 8 8"},
        {"the last id", SPLIT_COPY(15, "MM2S0") "; writebd m1 #0",
         .outcome = "ids 15 1 0; poll@1 1D228/78003C", .flags = SAFE},
        {"one token for each copy",
         SPLIT_COPY(0, "S2MM0") "; wait s0; " SPLIT_COPY(0, "S2MM0") "; wait s0",
         .outcome = "ids 0 1 0 1; push 63 35t 63 35t", .flags = SAFE | SHOW_PUSHES},
    };
    CHECK_CASES(cases);
}
