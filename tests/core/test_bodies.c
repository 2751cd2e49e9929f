/* What small core bodies do, with and without data. */
#include "tests/core/lone_core.h"
#include "tests/support/test.h"

#define SHOW(value) " aie.use_lock(%l0, Release, " value ") "
#define TAKE " aie.use_lock(%l1, AcquireGreaterEqual, 1) "
#define LOAD_A " %x = memref.load %a[%c0] : memref<64xi32> "
#define X_IS_0 " %z = arith.cmpi eq, %x, %i0 : i32 "
#define PARAMETER_N \
    " %r = memref.load %p[%c0] : memref<4xi32> %n = arith.index_cast %r : i32 to index "
#define CALL_K " func.call @k(%a) : (memref<64xi32>) -> () "
#define A_8X8                                                                          \
    " %m = memref.expand_shape %a [[0, 1]] output_shape [8, 8] : memref<64xi32> into " \
    "memref<8x8xi32> "

enum { SHOWN_ACTIONS = 6 };

/* A kernel's bytes are uncertain in a body that takes no lock, as the kernel may take them. */
struct example {
    const char *body, *actions, *beside;
};

/* p[0] is 3 and p[1] is 0; all else is unknown. */
static struct runner start(struct lone_core *lone, bool with_data)
{
    struct runner runner = lone_core_start(
        lone, (struct core_environment){.with_data = with_data, .list_accesses = true});
    memory_write(runner.memory, P_ADDRESS, (uint32_t[]){3, 0}, 8);
    return runner;
}

static const char *transcript(struct lone_core *lone, struct runner runner)
{
    const char *text = "";
    for (int i = 0; i < SHOWN_ACTIONS; i++) {
        const struct core_action *action = next_action(runner.core);
        text = arena_printf(&lone->arena, "%s%s%s", text, i ? "; " : "",
                            describe_action(&lone->arena, action));
        if (action->kind >= CORE_END)
            break;
        if (action->kind == CORE_GET) {
            memset(action->known, WORD_KNOWN, action->words);
            action->data[0] = 9;
        }
    }
    return text;
}

static void compile(struct lone_core *lone, const char *body, const char *beside)
{
    if (!lone_core_compile(lone, body, beside))
        fail_msg("%s\nis refused: %s", body, lone->findings.list.items[0]->message);
}

static void check(const struct example *examples, size_t count)
{
    int wrong = 0;
    for (const struct example *example = examples; example < examples + count; example++) {
        struct lone_core lone = {0};
        compile(&lone, example->body, example->beside);
        for (int with_data = 0; with_data < 2; with_data++) {
            const char *actions = transcript(&lone, start(&lone, with_data));
            if (strcmp(actions, example->actions) != 0) {
                print_error("example %td, data %d:\n  gives %s\n  not   %s\n", example - examples,
                            with_data, actions, example->actions);
                wrong++;
            }
        }
        arena_free(&lone.arena);
    }
    assert_int_equal(wrong, 0);
}

#define CHECK(examples) check(examples, G_N_ELEMENTS(examples))

/* clang-format off */
TEST(control_flow_is_followed)
{
    static const struct example examples[] = {
        {TAKE "aie.use_lock(%l4, Acquire, 2) aie.use_lock(%l2, AcquireGreaterEqual, %i0)" SHOW("3"),
         "acquire 1 1; equal 4 2; release 0 3; end", NULL},
        {"%x:2 = scf.for %i = %c0 to %c3 step %c1 iter_args(%u = %i1, %v = %i2) -> (i32, i32) {"
         SHOW("%u") "scf.yield %v, %u : i32, i32 }" SHOW("%x#0"),
         "1: release 0 1; 2: release 0 2; 2: release 0 1; 2: release 0 2; end", NULL},
        {"%x = scf.while (%u = %i1) : (i32) -> i32 { %go = arith.cmpi slt, %u, %i3 : i32 scf.condition(%go) %u : i32 }"
         " do { ^bb0(%v: i32):" SHOW("%v") "%w = arith.muli %v, %i2 : i32 scf.yield %w : i32 }" SHOW("%x"),
         "1: release 0 1; 2: release 0 2; 2: release 0 4; end", NULL},
        {"scf.for %i = %c0 to %c3 step %c1 { %x = scf.index_switch %i -> i32 case 2 { scf.yield %i3 : i32 }"
         " case 0 { scf.yield %i2 : i32 } default { scf.yield %i1 : i32 }" SHOW("%x") "}",
         "1: release 0 2; 2: release 0 1; 2: release 0 3; 2: end", NULL},
        {"cf.br ^head(%i3 : i32) ^head(%u: i32): %go = arith.cmpi sgt, %u, %i1 : i32 cf.cond_br %go, ^body, ^done"
         " ^body:" SHOW("%u") "%v = arith.subi %u, %i1 : i32 cf.br ^head(%v : i32) ^done:",
         "1: release 0 3; 2: release 0 2; 2: end", NULL},
        {PARAMETER_N "cf.switch %r : i32, [default: ^join(%a : memref<64xi32>), 3: ^join(%b : memref<64xi32>)]"
         " ^join(%m: memref<64xi32>): func.call @k(%m) : (memref<64xi32>) -> ()",
         "R512+4 K256+256~ 101: end", NULL},
        {"affine.for %i = 1 to 3 { %x = affine.apply affine_map<(d) -> (d * 2)>(%i)"
         " %y = arith.index_cast %x : index to i32" SHOW("%y") "}",
         "2: release 0 2; 3: release 0 4; 2: end", NULL},
        {"%x = func.call @twice(%i1) : (i32) -> i32 %y = func.call @twice(%x) : (i32) -> i32" SHOW("%y"),
         "release 0 1; release 0 2; 1: release 0 4; end",
         "func.func @twice(%v: i32) -> i32 {" SHOW("%v") "%w = arith.addi %v, %v : i32 return %w : i32 }"},
        {"%v = memref.alloca() : memref<1xi32> memref.store %i1, %v[%c0] : memref<1xi32>"
         " scf.for %i = %c0 to %c2 step %c1 { %x = memref.load %v[%c0] : memref<1xi32>" SHOW("%x")
         "%y = arith.addi %x, %i2 : i32 memref.store %y, %v[%c0] : memref<1xi32> }",
         "1: release 0 1; 3: release 0 3; 3: end", NULL},
        {"%g = memref.get_global @table : memref<2xi32> %x = memref.load %g[%c1] : memref<2xi32>" SHOW("%x")
         "%h = memref.get_global @table : memref<2xi32> memref.store %i2, %h[%c1] : memref<2xi32>"
         " %y = memref.load %g[%c1] : memref<2xi32>" SHOW("%y"),
         "1: release 0 6; 2: release 0 2; end", "memref.global @table : memref<2xi32> = dense<[5, 6]>"},
    };
    CHECK(examples);
}

TEST(streams_and_queues_are_actions)
{
    static const struct example examples[] = {
        {"%x = aie.get_stream(%i0 : i32) : i32" SHOW("%x") "aie.put_stream(%i0 : i32, %x : i32)"
         " %w = aie.get_stream(%i0 : i32) : i128",
         "get 1; release 0 9; put 1; get 4; end", NULL},
        {"%v = aie.get_cascade() : vector<16xi32> aie.put_cascade(%v : vector<16xi32>)",
         "get 16 cascade; put 16 cascade; end", NULL},
        {"aie.dma_poll_for_queue_space(MM2S : 1) aie.dma_push_queue(MM2S : 1) bd_id 3 {repeat_count = 2 : i32}",
         "poll 231df14 0 400000; write 231de1c 20003 0; end", NULL},
    };
    CHECK(examples);
}

TEST(a_silent_loop_costs_its_time_and_lists_its_bytes)
{
    static const struct example examples[] = {
        {"scf.for %i = %c0 to %c64 step %c1 { %x = memref.load %a[%i] : memref<64xi32>"
         " memref.store %x, %b[%i] : memref<64xi32> }", "R0+256 W256+256 256: end", NULL},
        {"scf.for %i = %c0 to %c8 step %c2 { memref.store %i1, %b[%i] : memref<64xi32> }", "W256+1 W256+28~ 12: end", NULL},
        {A_8X8 "scf.for %i = %c0 to %c8 step %c1 { scf.for %j = %c1 to %c8 step %c1 {"
         " %k = arith.subi %c7, %j : index memref.store %i1, %m[%k, %i] : memref<8x8xi32> } }",
         "W0+224 240: end", NULL},
        {"scf.for %i = %c0 to %c2 step %c1 { %lo = arith.shli %i, %c2 : index %hi = arith.addi %lo, %c4 : index"
         " scf.for %j = %lo to %hi step %c1 { memref.store %i1, %b[%j] : memref<64xi32> } }", "W256+32 32: end", NULL},
        {PARAMETER_N "scf.for %i = %c0 to %n step %c1 { memref.store %i1, %b[%i] : memref<64xi32> }",
         "R512+4 W256+12 10: end", NULL},
        {"%n = arith.constant 1000000 : index scf.for %i = %c0 to %n step %c1 { scf.for %j = %c0 to %n step %c1 {"
         CALL_K "} }" TAKE, "K0+256 102000002000000: acquire 1 1; end", NULL},
        {"scf.for %i = %c0 to %c4 step %c1 { %first = arith.cmpi eq, %i, %c0 : index scf.if %first {" CALL_K "} }",
         "K0+256~ 113: end", NULL},
        {"scf.for %i = %c0 to %c3 step %c1 { scf.for %j = %c0 to %i step %c1 {" CALL_K "} }", "K0+256~ 313: end", NULL},
        {"scf.for %i = %c0 to %c0 step %c1 {" CALL_K "}" LOAD_A, "1: end", NULL},
        {"memref.copy %a, %b : memref<64xi32> to memref<64xi32>", "R0+256 W256+256 128: end", NULL},
    };
    CHECK(examples);
}

TEST(views_narrow_what_is_touched)
{
    static const struct example examples[] = {
        {A_8X8 "%v = memref.subview %m[2, 0] [1, 4] [1, 1] : memref<8x8xi32> to memref<4xi32, strided<[1], offset: 16>>"
         " linalg.fill ins(%i0 : i32) outs(%v : memref<4xi32, strided<[1], offset: 16>>)", "K64+16~ 1: end", NULL},
        {A_8X8 "%v = memref.subview %m[1, 2] [2, 2] [1, 1] : memref<8x8xi32> to memref<2x2xi32, strided<[8, 1], offset: 10>>"
         " func.call @tile(%v) : (memref<2x2xi32, strided<[8, 1], offset: 10>>) -> ()", "K40+40~ 100: end",
         "func.func private @tile(memref<2x2xi32, strided<[8, 1], offset: 10>>)"},
        {PARAMETER_N "%v = memref.reinterpret_cast %b to offset: [2], sizes: [%n], strides: [%c2] : memref<64xi32> to"
         " memref<?xi32, strided<[?], offset: ?>> %yes = arith.cmpi eq, %n, %c3 : index"
         " %u = arith.select %yes, %v, %v : memref<?xi32, strided<[?], offset: ?>>"
         " cf.br ^next(%u : memref<?xi32, strided<[?], offset: ?>>) ^next(%w: memref<?xi32, strided<[?], offset: ?>>):"
         " %size = memref.dim %w, %c0 : memref<?xi32, strided<[?], offset: ?>>"
         " memref.store %i1, %w[%size] : memref<?xi32, strided<[?], offset: ?>>", "R512+4 W288+4 3: end", NULL},
        {"%v = memref.view %bytes[%c8][%c3] : memref<64xi8> to memref<?xi16> %u = memref.cast %v : memref<?xi16> to memref<?xi16>"
         " func.call @some(%u) : (memref<?xi16>) -> ()", "K4104+6~ 100: end",
         "func.func private @some(memref<?xi16>)"},
        {"%v = vector.load %a[%c4] : memref<64xi32>, vector<8xi32> %w = arith.addi %v, %v : vector<8xi32>"
         " vector.store %w, %b[%c8] : memref<64xi32>, vector<8xi32>", "R16+32 W288+32 3: end", NULL},
        {A_8X8 "%v = vector.transfer_read %m[%c0, %c0], %i0 : memref<8x8xi32>, vector<2x2xi32>", "R0+256~ 1: end", NULL},
        {LOAD_A "%i = arith.index_cast %x : i32 to index memref.store %i1, %b[%i] : memref<64xi32>",
         "R0+4 W256+256~ 2: end", NULL},
        {LOAD_A X_IS_0 "%m = arith.select %z, %a, %b : memref<64xi32> memref.store %i1, %m[%c0] : memref<64xi32>",
         "R0+4 W0+256~ W256+256~ 3: end", NULL},
    };
    CHECK(examples);
}

TEST(leaving_a_buffer_is_out_of_bounds)
{
    static const struct example examples[] = {
        {"memref.store %i1, %a[%c64] : memref<64xi32>",
         "out: core 1,3 writes bytes 256 to 259 of @a, which has only 256", NULL},
        {"%i = arith.constant -1 : index %x = memref.load %a[%i] : memref<64xi32>" SHOW("%x"),
         "out: core 1,3 reads bytes -4 to -1 of @a, which has only 256", NULL},
        {"%n = arith.constant 16384 : index scf.for %i = %c0 to %n step %c1 { memref.store %i1, %b[%i] : memref<64xi32> }",
         "16384: out: core 1,3 writes bytes 0 to 65535 of @b, which has only 256", NULL},
    };
    CHECK(examples);
}

TEST(unknown_values_stop_only_what_they_steer)
{
    static const struct example examples[] = {
        {LOAD_A X_IS_0 "scf.if %z { memref.store %i1, %b[%c0] : memref<64xi32>" CALL_K "}" TAKE,
         "R0+4 W256+4~ K0+256~ 53: acquire 1 1; end", NULL},
        {LOAD_A X_IS_0 "scf.if %z {" TAKE "}", "R0+4 2: undecided for data: core 1,3 branches on what it loads from @a"
         " at line 2, which is not known", NULL},
        {"%x = func.call @answer(%i0) : (i32) -> i32" X_IS_0
         "%y = scf.if %z -> i32 { scf.yield %i1 : i32 } else { scf.yield %i2 : i32 }" TAKE SHOW("%y"),
         "101: acquire 1 1; undecided: core 1,3 takes an operand from the result of @answer at line 2, which is not known", NULL},
        {"%r = memref.load %p[%c2] : memref<4xi32> %n = arith.index_cast %r : i32 to index"
         " scf.for %i = %c0 to %n step %c1 {" CALL_K "} scf.for %i = %c0 to %n step %c1 {" TAKE "}",
         "R520+4 K0+256~ 104: undecided for data: core 1,3 takes a trip count from what it loads from @p at line 2,"
         " which is not known", NULL},
        {"%x = arith.divsi %i1, %i0 : i32" SHOW("%x"), "1: undecided: core 1,3 takes an operand from a calculation"
         " with no defined result at line 2, which is not known", NULL},
        {"func.call @slow(%p) : (memref<4xi32>) -> ()" PARAMETER_N SHOW("%r"), "K512+16 R512+4 1001: release 0 3; end", NULL},
        {"memref.store %i1, %west[%c0] : memref<4xi32> func.call @slow(%west) : (memref<4xi32>) -> ()"
         " %x = memref.load %west[%c0] : memref<4xi32>" SHOW("%x"), "W2048+4 K2048+16 R2048+4 1002: undecided for data:"
         " core 1,3 takes an operand from what it loads from @west at line 2, which is not known", NULL},
        {TAKE "aiex.novelty(%l0)", "acquire 1 1; undecided: core 1,3 reaches aiex.novelty, which is not modelled", NULL},
        {"\"test.loop\"() ({" TAKE "}) : () -> ()",
         "undecided: core 1,3 reaches test.loop with aie.use_lock inside, which is not modelled", NULL},
        {"func.call @self() : () -> ()", "undecided: core 1,3 calls @self from within itself, which is not modelled",
         "func.func @self() { func.call @self() : () -> () return }"},
    };
    CHECK(examples);
}

TEST(a_loop_with_no_action_costs_little)
{
    static const struct example examples[] = {
        {TAKE "cf.br ^spin ^spin: cf.br ^spin ^never:", "acquire 1 1; end", NULL},
        {"scf.for %i = %c0 to %forever step %c1 {" CALL_K "}", "K0+256~ 114841790497947648: end", NULL},
        {"scf.for %i = %c0 to %forever step %c1 { memref.store %i1, %b[%c0] : memref<64xi32> }",
         "W256+4 6: busy; W256+4 16: spin; W256+4 17: spin; W256+4 18: spin; W256+4 19: spin; W256+4 20: spin", NULL},
        {"scf.for %i = %c0 to %forever step %c1 {" PARAMETER_N "%now = arith.cmpi sgt, %i, %n : index scf.if %now {" TAKE "} }",
         "R512+4 8: busy; R512+4 8: busy; R512+4 3: acquire 1 1; R512+4 4: acquire 1 1; R512+4 4: acquire 1 1;"
         " R512+4 4: acquire 1 1", NULL},
    };
    CHECK(examples);
}
/* clang-format on */

TEST(a_poll_lets_time_pass_until_its_word_changes)
{
    static const char *const bodies[] = {
        "scf.while : () -> () { %x = memref.load %p[%c1] : memref<4xi32>" X_IS_0
        "scf.condition(%z) } do { scf.yield }" TAKE,
        "scf.for %i = %c0 to %forever step %c1 { %x = memref.load %p[%c1] : memref<4xi32>"
        " %n = arith.index_cast %x : i32 to index scf.for %j = %c0 to %n step %c1 {" TAKE "} }"};
    for (size_t i = 0; i < G_N_ELEMENTS(bodies); i++) {
        struct lone_core lone = {0};
        compile(&lone, bodies[i], NULL);
        struct runner runner = start(&lone, false);
        uint64_t cycles = 0;
        for (int calls = 0; calls < 400; calls++) {
            const struct core_action *action = next_action(runner.core);
            assert_true(action->kind == CORE_BUSY && action->spins == (calls > 0));
            cycles += action->cycles;
        }
        assert_true(cycles > UINT64_C(1000000000000));
        memory_write(runner.memory, P_ADDRESS + 4, &(uint32_t){1}, 4);
        assert_int_equal(next_action(runner.core)->kind, CORE_ACQUIRE);
        arena_free(&lone.arena);
    }
}

TEST(the_fingerprint_returns_with_the_state)
{
    static const char *const bounds[] = {"9223372036854775807", "4294967295", "16777215", "900"};
    for (size_t i = 0; i < G_N_ELEMENTS(bounds); i++) {
        struct lone_core lone = {0};
        compile(&lone,
                arena_printf(&lone.arena,
                             "%%n = arith.constant %s : index scf.for %%i = %%c0 to %%n step %%c1 {"
                             " scf.for %%j = %%c0 to %%c3 step %%c1 { %s } }",
                             bounds[i], TAKE),
                NULL);
        struct runner runner = start(&lone, false);
        next_action(runner.core);
        uint64_t first = fingerprint_of(runner.core);
        for (int step = 1; step < 100; step++) {
            next_action(runner.core);
            assert_int_equal(fingerprint_of(runner.core) == first, step % 3 == 0 && i < 3);
        }
        runner.core->ops->restart(runner.core);
        next_action(runner.core);
        assert_int_equal(fingerprint_of(runner.core), first);
        arena_free(&lone.arena);
    }
}

TEST(a_core_knows_what_it_may_still_release)
{
    struct lone_core lone = {0};
    compile(&lone, TAKE SHOW("1") TAKE, NULL);
    struct runner runner = start(&lone, false);
    struct tile tile = {1, 3};
    for (int step = 0; step < 5; step++) {
        assert_int_equal(core_may(runner.core, CORE_WILL_RELEASE, tile_lock(tile, 0)), step < 3);
        assert_false(core_may(runner.core, CORE_WILL_RELEASE, tile_lock(tile, 1)));
        assert_false(core_may(runner.core, CORE_WILL_RELEASE, tile_lock(tile, 2)));
        next_action(runner.core);
    }
    arena_free(&lone.arena);
}

TEST(a_store_that_steers_a_neighbour_is_made_without_data)
{
    struct lone_core lone = {0};
    compile(&lone,
            "memref.store %i2, %s[%c0] : memref<16xi32> memref.store %i2, %b[%c0] : memref<64xi32>",
            "aie.core(%te) { %x = memref.load %s[%c0] : memref<16xi32>" SHOW("%x") "aie.end }");
    struct runner runner = start(&lone, false);
    next_action(runner.core);
    assert_true(memory_known(runner.memory, S_ADDRESS, 4));
    assert_false(memory_known(runner.memory, B_ADDRESS, 4));
    arena_free(&lone.arena);
}

TEST(a_kernel_takes_the_locks_that_are_described)
{
    static const char *const cases[][2] = {
        {"acquire @l0 2, release 20", "acquire 0 2; K0+256 100: release 4 1; end"},
        {"release l0,CALL , acquire 49", "release 0 1; K0+256 100: acquire 1 1; end"},
        {"acquire l0", "acquire 0 1; K0+256 100: end"},
        {"take l0", "a step is"},
        {"acquire l9", "no such lock"},
        {"acquire l0 64", "from 1 to 63"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct lone_core lone = {0};
        *VEC_ADD(&lone.arena, lone.options.kernel_locks) =
            (struct kernel_locks){"k", cases[i][0], NULL};
        assert_contains(lone_core_compile(&lone, CALL_K, NULL)
                            ? transcript(&lone, start(&lone, false))
                            : lone.findings.list.items[0]->message,
                        cases[i][1]);
        arena_free(&lone.arena);
    }
}

TEST(what_a_core_cannot_do_is_refused)
{
    static const char *const cases[][2] = {
        {"memref.store %i1, %east[%c0] : memref<4xi32>", "cannot reach buffer @east on tile 2,3"},
        {"aie.use_lock(%l5, Release, 1)", "cannot reach a lock on tile 2,3"},
        {"%g = memref.get_global @none : memref<2xi32>", "none"},
        {"aie.dma_poll_for_queue_space(MM2S : 2)", "no channel 2"},
        {"aie.dma_push_queue(MM2S : 0) bd_id 16", "bd_id is 16"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct lone_core lone = {0};
        assert_false(lone_core_compile(&lone, cases[i][0], NULL));
        assert_contains(lone.findings.list.items[0]->message, cases[i][1]);
        assert_int_equal(lone.findings.list.items[0]->origin->line, BODY_LINE);
        arena_free(&lone.arena);
    }
}

TEST(calls_that_multiply_meet_the_limit)
{
    struct lone_core lone = {0};
    g_autoptr(GString) functions = g_string_new("func.func @f40() { return }");
    for (int i = 0; i < 40; i++)
        g_string_append_printf(
            functions, " func.func @f%d() { call @f%d() : () -> () call @f%d() : () -> () return }",
            i, i + 1, i + 1);
    compile(&lone, "func.call @f0() : () -> ()", functions->str);
    assert_null(lone.program.images.items[0].cores.items[0].code);
    assert_contains(lone.program.gaps.items[0].message, "limit");
    arena_free(&lone.arena);
}

/* clang-format off */
TEST(floats_round_as_their_format_does)
{
    static const struct { const char *type, *a, *b, *ops; uint32_t bits; } cases[] = {
        {"bf16", "3.0", "4.0", "%r = arith.mulf %x, %y : bf16", 0x4140},
        {"bf16", "256.0", "1.0", "%r = arith.addf %x, %y : bf16", 0x4380},
        {"bf16", "256.0", "3.0", "%r = arith.addf %x, %y : bf16", 0x4382},
        {"f16", "1.0", "3.0", "%r = arith.divf %x, %y : f16", 0x3555},
        {"f16", "60000.0", "-60000.0", "%r = arith.subf %x, %y : f16", 0x7C00},
        {"f16", "0.0001", "0.001", "%u = arith.mulf %x, %y : f16 %r = arith.addf %u, %u : f16", 0x0004},
        {"f16", "0.0", "0.0", "%u = arith.divf %x, %y : f16 %t1 = arith.cmpf uno, %u, %x : f16 %r = arith.uitofp %t1 : i1 to f16", 0x3C00},
        {"f32", "1.5", "2.5", "%u = arith.maximumf %x, %y : f32 %r = arith.negf %u : f32", 0xC0200000},
        {"f32", "-1.5", "2.5", "%u = arith.minnumf %x, %y : f32 %r = math.absf %u : f32", 0x3FC00000},
        {"f32", "1.5", "2.5", "%u = arith.cmpf olt, %x, %y : f32 %r = arith.select %u, %y, %x : f32", 0x40200000},
        {"f32", "-7.9", "0.0", "%u = arith.extf %x : f32 to f64 %v = arith.fptosi %u : f64 to i16 %r = arith.sitofp %v : i16 to f32", 0xC0E00000},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct lone_core lone = {0};
        const char *type = cases[i].type;
        struct arena *arena = &lone.arena;
        compile(&lone,
                arena_printf(arena, "%%x = arith.constant %s : %s %%y = arith.constant %s : %s %s"
                             " %%f = memref.view %%bytes[%%c0][] : memref<64xi8> to memref<%s> memref.store %%r, %%f[] : memref<%s>",
                             cases[i].a, type, cases[i].b, type, cases[i].ops, type, type),
                NULL);
        struct runner runner = start(&lone, true);
        next_action(runner.core);
        assert_true(memory_known(runner.memory, 4096, 2));
        assert_memory_equal(runner.memory->bytes + 4096, &cases[i].bits, 4);
        arena_free(arena);
    }
}
/* clang-format on */
