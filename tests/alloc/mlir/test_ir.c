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

TEST(a_clone_uses_its_own_values_and_blocks)
{
    struct arena arena = {0};
    struct ir ir = parse_text(
        &arena,
        "func.func @f(%m: memref<4xi32>, %i: index) { cf.br ^a(%i : index)\n"
        "^a(%j: index): %v = memref.subview %m[%i] [%j] [1] : memref<4xi32> to memref<?xi32>\n"
        "cf.br ^a(%j : index) }");
    struct ir_op *function = ir_body(ir.module)->first;
    struct ir_map map = ir_new_map(&ir);
    ir_map_set(map, &ir_body(function)->args[1], ir_constant(&ir, NULL, &ir_index, 3)->results);
    ir_clone(&ir, function, map);
    struct ir_op *copy = ir_clone(&ir, function, map);
    assert_contains(print_op(&arena, copy),
                    "[cf.br()^1,3;|memref.subview(%m){offsets=[3] sizes=[%j]");
    assert_contains(print_op(&arena, function), "offsets=[%i]");
    struct ir_block *loop = copy->regions->last;
    assert_ptr_equal(loop->last->successors->block, loop);
    assert_ptr_equal(loop->last->successors->operands[0], loop->args);
    assert_ptr_equal(ir_operand(loop->first, 0), ir_body(copy)->args);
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
