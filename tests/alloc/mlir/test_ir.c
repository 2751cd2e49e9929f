/* Folding, cloning and looking up symbols. */
#include "tests/alloc/mlir/printing.h"
#include "tests/support/test.h"

TEST(integers_fold_as_arith_defines)
{
    static const struct {
        const char *op;
        int a, b, result;
    } cases[] = {
        {"addi", 127, 1, -128},   {"subi", 1, 2, -1},         {"muli", 16, 17, 16},
        {"divsi", -7, 2, -3},     {"divsi", -128, -1, -128},  {"divui", -2, 2, 127},
        {"remsi", -7, 2, -1},     {"remui", -1, 10, 5},       {"ceildivsi", 7, 2, 4},
        {"ceildivsi", -7, 2, -3}, {"ceildivui", -1, 2, -128}, {"floordivsi", -7, 2, -4},
        {"andi", 6, 3, 2},        {"ori", 6, 3, 7},           {"xori", 6, 3, 5},
        {"shli", 3, 6, -64},      {"shrsi", -8, 2, -2},       {"shrui", -8, 2, 62},
        {"minsi", -1, 1, -1},     {"maxsi", -1, 1, 1},        {"minui", -1, 1, 1},
        {"maxui", -1, 1, -1},     {"cmpi slt,", -1, 1, 1},    {"cmpi ult,", -1, 1, 0},
        {"select %a,", 0, 9, 9},  {"divui", 1, 0, 999},
    };
    struct arena arena = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct ir ir =
            parse_text(&arena, arena_printf(&arena,
                                            "%%a = arith.constant %d : i8 %%b = arith.constant %d "
                                            ": i8 %%c = arith.%s %%a, %%b : i8",
                                            cases[i].a, cases[i].b, cases[i].op));
        assert_int_equal(ir_attr_int(&IR_VALUE(ir_body(ir.module)->last->results), 999),
                         cases[i].result);
    }
    struct ir ir = parse_text(&arena, "%a = arith.constant 255 : i8 %b = arith.extui %a : i8 to "
                                      "i32 %c = arith.extsi %a : i8 to i32");
    assert_int_equal(ir_attr_int(&IR_VALUE(ir_body(ir.module)->last->prev->results), 0), 255);
    assert_int_equal(ir_attr_int(&IR_VALUE(ir_body(ir.module)->last->results), 0), -1);
    arena_free(&arena);
}

TEST(a_symbol_is_found_in_its_own_device_first)
{
    struct arena arena = {0};
    struct ir ir = parse_text(
        &arena, "func.func private @x()\n"
                "aie.device(npu2) @a { aie.bd_chain @x() { } memref.global @x : memref<1xi8> }\n"
                "aie.device(npu2) @b { }");
    struct ir_op *a = ir_symbol(&ir, ir.module, "a"), *b = ir_symbol(&ir, a, "b");
    assert_int_equal(ir_symbol(&ir, b, "x")->kind, IR_FUNC);
    assert_int_equal(ir_symbol(&ir, a, "x")->kind, IR_BD_CHAIN);
    ir_erase(ir_symbol(&ir, a, "x"));
    assert_int_equal(ir_symbol(&ir, a, "x")->kind, IR_GLOBAL);
    assert_null(ir_symbol(&ir, a, "y"));
    arena_free(&arena);
}
