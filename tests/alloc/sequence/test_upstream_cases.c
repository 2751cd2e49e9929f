/* What mlir-aie's own tests expect of its allocator, queue model and lowering, case by case. */
#include "alloc/sequence/lowering.h"
#include "tests/alloc/sequence/notation.h"
#include "tests/support/test.h"

#define SHIM_PROGRAM                                                                              \
    "%far = aie.external_buffer : memref<8xi32> aie.shim_dma(%t0_0) { "                           \
    "aie.dma_start(MM2S, 0, ^bd, ^end) ^bd: aie.dma_bd(%far : memref<8xi32>, 0, 8) {bd_id = 0 : " \
    "i32} "                                                                                       \
    "aie.next_bd ^end ^end: aie.end }"
#define PARAMETER "aiex.scratchpad_parameter @p : i32"
#define HEADED "aie.shim_dma_allocation @headed(%t1_0, MM2S, 0, <pkt_type = 0, pkt_id = 5>)"
#define COPY_64(size, attributes)                             \
    "aiex.npu.dma_memcpy_nd(%host[0, 0, 0, 0][1, 1, 1, " size \
    "][0, 0, 0, 1]) {id = 0 : i64, " attributes "} : memref<64xi32>"
#define CARRIED(body)                                                                           \
    "go I m0 tok; %LAST = scf.for %i = %c0 to %n step %c1 iter_args(%PREV = %I) -> (index) {; " \
    "go T m0 tok; " body "; scf.yield %T : index; }; await LAST; free LAST"

TEST(token_order_and_release)
{
    static const struct sequence_case cases[] = {
        {"T1",
         "cfg A m0 tok; cfg B m0; cfg C m0 tok; start A; start B; start C; await C; free B; cfg D "
         "m0; cfg E m0",
         .outcome = "ids 0 1 2 1 3; warning@9 bd, note@8"},
        {"T2", "cfg A m0 tok #0; cfg B m0 tok #1; start A; start B; await B; sync m0; cfg C m0 #1",
         .outcome = "ids 0 1 1"},
        {"T3", "go A m0 tok; start A; await A; free A; cfg B m0",
         .outcome = "ids 0 0; warning@5 bd, note@4"},
        {"T4",
         "cfg A m0 tok; cfg B m0 tok; start A; start B; await A; cfg C m0; await A; cfg D m0; free "
         "A; cfg E m0",
         .outcome = "ids 0 1 0 2 3"},
        {"T5", "go A m0 tok; await A; cfg B m0; start A; await A; cfg C m0",
         .outcome = "ids 0 1 0"},
        {"T6", "cfg A m0 tok #0; cfg B m0 tok #1; start A; start B; await B; await A; cfg C m0 #1",
         .outcome = "ids 0 1 1"},
        {"T7",
         "cfg R m0 #7; cfg A m0 tok #0; push m0 tok #7; start A; await A; cfg B m0; await A; cfg C "
         "m0 #0",
         .outcome = "ids 7 0 1 0"},
        {"T8", "cfg A m0 tok #0; copy m0 #7 tok; start A; await A; cfg B m0; await A; cfg C m0 #0",
         .outcome = "ids 0 7 1 0"},
        {"T9", "cfg A s0 tok #0; copy s0 #7; start A; await A; cfg B s0; await A; cfg C s0 #0",
         .outcome = "ids 0 7 1 0"},
        {"T10",
         "cfg A m0 tok #0; copy m0 #7 tok; wait m0; start A; await A; cfg B m0 tok #0; cfg C m0 "
         "tok #1; start B; start C; await C; wait m0; cfg D m0 #1",
         .outcome = "ids 0 7 0 1 1"},
        {"T11", "go A m0; go B m0 tok; await B; free A; go C m0", .outcome = "ids 0 1 0"},
        {"T12", "go A m0; free A; go B m0", .outcome = "ids 0 0", .flags = QUIET},
        {"T13", "go A m0; free A; go B m1; start A", .outcome = "warning@3 bd, note@2; error@4",
         .says = "after it was freed"},
        {"T14", "go A m0 tok; await A; free A; start A", .outcome = "error@4",
         .says = "after it was freed"},
        {"T15", "cfg A m0@0,1; cfg B m1@0,1", .outcome = "ids 0 24"},
        {"T16", "cfg A s1", .outcome = "ids 1", .in_device = SHIM_PROGRAM},
    };
    CHECK_CASES(cases);
}

TEST(queue_depth_in_a_straight_line)
{
    static const struct sequence_case cases[] = {
        {"Q1", "4*go _ m0", .outcome = "ids 0 1 2 3", .flags = UNENFORCED},
        {"Q2", "5*go _ m0", .outcome = "ids 0 1 2 3 4; warning@5 start", .flags = UNENFORCED,
         .says = "and 4 earlier pushes"},
        {"Q3", "2*go _ m0; go C m0 tok; go D m0; await C; 4*go _ m0",
         .outcome = "ids 0 1 2 3 2 4 5 6; warning@9 start", .flags = UNENFORCED,
         .says = "and 4 earlier pushes"},
        {"Q4", "4*go _ m0; 4*go _ s0", .outcome = "ids 0 1 2 3 4 5 6 7", .flags = UNENFORCED},
        {"Q5", "4*go _ m0; 4*go _ m0@1,0", .outcome = "ids 0 1 2 3 0 1 2 3", .flags = UNENFORCED},
        {"Q6", "4*go _ m0 r8", .outcome = "ids 0 1 2 3", .flags = UNENFORCED},
        {"Q7", "5*go _ m0", .outcome = "ids 0 1 2 3 4; poll@5 1D228/400000"},
        {"Q8", "5*go _ m0", .outcome = "warning@5 start, note; error@design",
         .says = "no poll can guard it", .device = "xcve3858"},
        {"Q9", "5*copy m0", .outcome = "ids 14 13 12 11 10; warning@5", .flags = UNENFORCED,
         .says = "and 4 earlier pushes", .device = "npu1"},
        {"Q10", "4*copy m0", .outcome = "ids 14 13 12 11", .flags = UNENFORCED},
        {"Q11", "4*copy m0; 4*copy s0", .outcome = "ids 14 13 12 11 10 9 8 15",
         .flags = UNENFORCED},
        {"Q12",
         "copy m0 tok; sync m0; copy m0 tok; sync m0; copy m0 tok; sync m0; copy m0 tok; sync m0; "
         "copy m0",
         .outcome = "ids 14 12 10 8 14", .flags = UNENFORCED},
        {"Q13",
         "copy m1 tok; sync m1; copy m1 tok; sync m1; copy m1 tok; sync m1; copy m1 tok; sync m1; "
         "copy m1 tok; sync m1",
         .outcome = "ids 14 12 10 8 14", .flags = UNENFORCED},
        {"Q14",
         "4*copy m0 tok; %0 = arith.constant 0 : i32 %1 = arith.constant 1 : i32 aiex.npu.sync(%0, "
         "%0, %1, %word, %1, %1) : i32, i32, i32, i32, i32, i32; copy m0",
         .outcome = "ids 14 13 12 11 9; warning@6", .flags = UNENFORCED},
        {"Q15", "4*copy m0 tok; sync m1; copy m0", .outcome = "ids 14 13 12 11 9; warning@6",
         .flags = UNENFORCED},
        {"Q16", "4*copy m0 tok; sync s0; copy m0", .outcome = "ids 14 13 12 11 9; warning@6",
         .flags = UNENFORCED},
        {"Q17", "go A m0 #7; copy m0; push m0; 2*copy m0",
         .outcome = "ids 7 13 11 10; poll@5 1D228/400000"},
        {"Q18", "3*push m0; go A m0 tok #7; wait m0; copy m0", .outcome = "ids 7 9"},
        {"Q19", "cfg A m0; 5*start A; 5*push m1", .outcome = "ids 0; warning@6; warning@11",
         .flags = UNENFORCED},
        {"Q21", "push m0 tok; 3*push m0; push m0 tok; sync m0; push m0",
         .outcome = "poll@5 1D228/400000; poll@7 1D228/400000"},
        {"Q22", "5*push m0; 5*push m1", .outcome = "poll@5 1D228/400000; poll@10 1D22C/400000"},
    };
    CHECK_CASES(cases);
}

TEST(queue_depth_under_control_flow)
{
    static const struct sequence_case cases[] = {
        {"F1", "4*push m0 tok; for{; sync m0; }; push m0", .outcome = "poll@8 1D228/400000"},
        {"F2", "for0{; for{; push m0; }; }; 4*push m0", .outcome = ""},
        {"F3", "4*push m0 tok; if{; sync m0; }; push m0", .outcome = "poll@8 1D228/400000"},
        {"F4", "if{; 2*push m0; }else{; 2*push m0; }; push m0", .outcome = ""},
        {"F5", "4*push m0; for{; poll m0 0x400000; push m0; }", .outcome = ""},
        {"F6",
         "if{; push m0; }; if{; push m1; }; if{; push m0@0,2; }; if{; push m1@0,2; }; if{; push "
         "m0@0,3; }; if{; push m1@0,3; }; if{; push m0@0,4; }; push m0",
         .outcome = ""},
        {"F7", "for{; 3*copy m0; }",
         .outcome = "ids 13 12 11 13 12 11 13 12 11; poll@2 1D228/400000; poll@3 1D228/400000; "
                    "poll@4 1D228/400000"},
        {"F8", "for{; copy s0; wait s0; }", .outcome = "ids 13 13 13"},
    };
    CHECK_CASES(cases);
}

TEST(reclaim)
{
    static const struct sequence_case cases[] = {
        {"R1", "go A m0; go B m0; go G m1 x14; go N s0",
         .outcome = ALL_16 " 0; poll@4 1D228/700000; note@4, note@1", .flags = RECLAIM,
         .says = "takes back BD 0"},
        {"R2", "go A m0; 2*go _ m0; go G m1 x13; go N s0",
         .outcome = ALL_16 " 0; poll@5 1D228/600000; note@5, note@1", .flags = RECLAIM},
        {"R3", "go A m0; 3*go _ m0; go G m1 x12; go N s0",
         .outcome = ALL_16 " 0; poll@6 1D228/600000; note@6, note@1", .flags = RECLAIM},
        {"R4", "go A m0; 4*go _ m0; go G m1 x11; go N s0",
         .outcome = ALL_16 " 0; poll@5 1D228/400000; poll@7 1D228/400000; note@7, note@1",
         .flags = RECLAIM},
        {"R5", "go A m0; go B m0; go G m1 x14; go N s0; start A",
         .outcome = ALL_16 " 1; poll@4 1D228/78003C; note@4, note@2", .flags = RECLAIM},
        {"R6", "go A m0 tok; go B m0; go G m1 x14; go N s0; await A; free A",
         .outcome = ALL_16 " 0; poll@4 1D228/700000; note@4, note@1", .flags = RECLAIM},
        {"R7",
         "go P m1@0,1; go Q m1@0,1; go A m0@0,1; go B m0@0,1; go C s0@0,1 x11; go D s2@0,1 x11; go "
         "N m4@0,1",
         .outcome = "ids 24 25 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 0; "
                    "poll@7 1A0680/700000; note@7, note@3",
         .flags = RECLAIM},
        {"R8",
         "go A m0 x4; go B m1 x4; go C s0 x4; go D s1 x4; go N m0; start A; start B; start C; "
         "start D",
         .outcome = "error@5", .flags = RECLAIM, .says = "none can be taken back"},
    };
    CHECK_CASES(cases);
}

TEST(loads_and_endless_programs)
{
    static const struct sequence_case cases[] = {
        {"L1", "load @a; go A m0@0,1 tok; load @b; go B m0@0,1; await A", .outcome = "ids 3 2",
         .in_device = STATIC_BD("S2MM", 0, "^end"),
         .outside = OTHER_DEVICE("a", STATIC_BD("MM2S", 1, "^end") STATIC_BD("S2MM", 2, "^end"))
             OTHER_DEVICE("b", STATIC_BD("MM2S", 1, "^end"))},
        {"L2", "cfg A m0@0,1; load @a; start A", .outcome = "error@3", .says = "before a PDI load",
         .outside = OTHER_DEVICE("a", "")},
        {"L3", "load ?; go A m0@0,1", .outcome = "error@2 bd, note@1"},
        {"L4", "load ?; go A m0@0,1 #5", .outcome = "ids 5"},
        {"L5", "go A m0@0,1; reset s0@0,1; go B s0@0,1", .outcome = "ids 2 3",
         .in_device = STATIC_BD("MM2S", 0, "^end") STATIC_BD("S2MM", 1, "^bd")},
        {"L6", "reset m0@0,1; load @a; go A m0@0,1", .outcome = "error@3 start, note@design",
         .says = "never ends", .outside = OTHER_DEVICE("a", STATIC_BD("MM2S", 0, "^bd"))},
        {"L7", "load @a; go A m0@0,1", .outcome = "ids 1", .in_device = STATIC_BD("MM2S", 0, "^bd"),
         .outside = OTHER_DEVICE("a", "")},
    };
    CHECK_CASES(cases);
}

TEST(long_repeats_and_the_repeat_parameter)
{
    static const struct sequence_case cases[] = {
        {"S1", "go A m0 tok r255; await A", .outcome = "ids 0; push 255t", .flags = SHOW_PUSHES},
        {"S2", "go A m0 r511", .outcome = "ids 0; push 255 255", .flags = SHOW_PUSHES},
        {"S3",
         "cfg A m0 tok r7; start A {repeat_count = 3 : i32}; start A {repeat_count = 300 : i32, "
         "no_token}; start A; 2*await A",
         .outcome = "ids 0; push 3t 255 44 7t", .flags = SHOW_PUSHES},
        {"S4", "go A m0 r1279",
         .outcome = "ids 0; poll@1 1D228/400000; push 255 255 255 255 255; warning@1 start",
         .flags = SHOW_PUSHES, .says = "takes 5 pushes"},
        {"S5", "cfg A m0 tok; %k = arith.constant 300 : i32; start A repeat %k : i32; await A",
         .outcome = "ids 0; push 255 44t", .flags = SHOW_PUSHES},
        {"S6", "cfg A m0; start A {repeat_count = 1 : i32, repeat_parameter = @p}",
         .outcome = "error@2", .says = "not both", .outside = PARAMETER},
        {"S7",
         "%A = aiex.dma_configure_task(%t0_0, MM2S, 0) { aie.dma_bd(%host : memref<64xi32> offset "
         "= 0 len = 8) {length_parameter = @p, length_unit = 4 : i32} aie.end }; start A "
         "{repeat_parameter = @p}",
         .outcome = "error@design, note@2, note@1 bd", .says = "@p", .outside = PARAMETER},
        {"S8",
         "%A = aiex.dma_configure_task(%t0_0, MM2S, 0) repeat %word : i32 { aie.dma_bd(%host : "
         "memref<64xi32>) aie.end }; start A {repeat_parameter = @p}",
         .outcome = "error@2", .says = "is a constant", .outside = PARAMETER},
        {"S9", "cfg A m0 #1; start A {repeat_parameter = @p}", .outcome = "error@2",
         .says = "multiple of 4", .outside = PARAMETER},
        {"S10", "cfg A m0 r300; start A {repeat_parameter = @p}", .outcome = "error@2",
         .says = "at most 255", .outside = PARAMETER},
        {"S11",
         "cfg A m0; cfg B m0; %C = arith.select %flag, %A, %B : index; start C {repeat_parameter = "
         "@p}",
         .outcome = "error@4", .says = "not a task", .outside = PARAMETER},
    };
    CHECK_CASES(cases);
}

TEST(frees_in_rolled_sequences)
{
    static const struct sequence_case cases[] = {
        {"D1", CARRIED("free PREV"),
         .outcome = "ids 0 1 0 1; poll@3 1D228/400000; warning@4; warning@8"},
        {"D1, quiet", CARRIED("free PREV"), .outcome = "ids 0 1 0 1; poll@3 1D228/400000",
         .flags = QUIET},
        {"D2", CARRIED("await PREV; free PREV"), .outcome = "ids 0 1 0 1"},
        {"D3", "if{; copy m0 #7 tok; go A m0 tok; await A; free A; }",
         .outcome = "ids 7 0; warning@5"},
        {"D4", "if{; copy s0 #7; go A s0 tok; await A; free A; }", .outcome = "ids 7 0; warning@5"},
        {"D5", "if{; go A m0 tok; sync m0; free A; }", .outcome = "ids 0"},
        {"D6", "if{; go A m0 tok; wait m0; free A; }", .outcome = "ids 0"},
        {"D7", "if{; push s0 tok; go A m0 tok; await A; free A; }", .outcome = "ids 0"},
        {"D8", "if{; go A m0 x2; 4*push m0; free A; }",
         .outcome = "ids 0 1; poll@6 1D228/400000; warning@7"},
        {"D9", "if{; go A m0; 5*push m0; free A; }",
         .outcome = "ids 0; poll@6 1D228/400000; poll@7 1D228/400000"},
        {"D10", "if{; go A m0; poll m0 0x78003C; free A; }", .outcome = "ids 0"},
        {"D11", "if{; go A m0; poll s0 0x78003C; poll m0 0x780038; poll m0 0x78003C 4; free A; }",
         .outcome = "ids 0; warning@6"},
    };
    CHECK_CASES(cases);
}

TEST(words_written)
{
    static const struct sequence_case cases[] = {
        {"N1", COPY_64("64", "metadata = @MM2S0, axcache = 5 : i32"),
         .outcome =
             "block 1D000 40 0 0 0 80000000 5000000 0 2000000; patch 1D004 arg0+0; write 1D214 0",
         .flags = SHOW_WORDS, .device = "npu1"},
        {"N2", COPY_64("64", "metadata = @MM2S0"),
         .outcome =
             "block 1D000 40 0 0 0 80000000 2000000 0 2000000; patch 1D004 arg0+0; write 1D214 0",
         .flags = SHOW_WORDS, .device = "npu1"},
        {"N3", COPY_64("64", "metadata = @headed"),
         .outcome = "block 201D000 40 0 40280000 0 C0000000 2000000 0 2000000; patch 201D004 "
                    "arg0+0; write 201D214 0",
         .flags = SHOW_WORDS, .in_device = HEADED},
        {"N4", COPY_64("64", "metadata = @MM2S0"),
         .outcome =
             "block 1D000 40 0 0 0 C0000000 2000000 0 2000000; patch 1D004 arg0+0; write 1D214 0",
         .flags = SHOW_WORDS},
        {"N5",
         "%size = arith.index_cast %n : index to i64; " COPY_64("%size", "metadata = @headed"),
         .outcome = "block 201D000 3 0 40280000 0 C0000000 2000000 0 2000000; patch 201D004 "
                    "arg0+0; write 201D214 0",
         .flags = SHOW_WORDS, .in_device = HEADED},
        {"N6",
         "aiex.npu.maskpoll {buffer = @flags, address = 200 : ui32, value = 1 : ui32, mask = 3 : "
         "ui32}",
         .outcome = "poll 300720 1/3", .flags = SHOW_WORDS,
         .in_device = "%t0_3 = aie.tile(0, 3) %flags = aie.buffer(%t0_3) {sym_name = \"flags\", "
                      "address = 1024 : i32} : memref<256xi32>"},
    };
    CHECK_CASES(cases);
}

/* The allocator and the lowering each have a switch for queue polls, and here they differ. */
TEST(Q20_polls_follow_an_earlier_warning)
{
    struct arena arena = {0};
    struct findings findings = {.arena = &arena};
    struct program program = {.device = device_find("npu2")};
    struct sequence sequence;
    sequence_init(&sequence, &program, &(struct compile_options){0}, &findings);
    struct task_bd bd = {0};
    uint32_t task = sequence_configure(
        &sequence, &(struct dma_task){.channel = {.direction = MM2S}, .bds = &bd, .bd_count = 1});
    for (int i = 0; i < 5; i++)
        sequence_start(&sequence, task, 0, false, NULL);
    for (int i = 0; i < 5; i++)
        sequence_push(&sequence, (struct dma_channel){.direction = MM2S, .index = 1}, 7, 0, false,
                      NULL);
    assert_true(check_channel_use(&sequence));
    sequence.options.enforce_queue_depth = true;
    assert_true(lower_steps(&sequence));

    assert_int_equal(findings.list.count, 1);
    assert_contains(findings.list.items[0]->message, "shim 0,0 MM2S 0 may be full");
    assert_int_equal(program.sequence.count, 13);
    assert_int_equal(program.sequence.items[5].address, 0x1D228);
    assert_int_equal(program.sequence.items[11].address, 0x1D22C);
    arena_free(&arena);
}
