/* BD tags, as mlir-aie resolves them. Each test bears the id of its row among upstream's cases. */
#include "alloc/passes.h"
#include "tests/alloc/mlir/printing.h"
#include "tests/support/test.h"

/* Tiles X and Y receive, on lines 2 and 3, and Z sends. Yields the IR, or "LINE: error". */
static const char *numbered(struct arena *arena, const char *x, const char *y, const char *core)
{
    struct ir ir = parse_text(
        arena,
        arena_printf(
            arena,
            "!m = memref<4xi32> aie.device(npu2) { %%x = aie.tile(0, 2) {aiex.reserved_bd_ids = "
            "array<i32: 1>} %%y = aie.tile(1, 2) %%z = aie.tile(2, 2)"
            " %%bx = aie.buffer(%%x) : !m %%by = aie.buffer(%%y) : !m %%bz = aie.buffer(%%z) : !m\n"
            "aie.mem(%%x) { aie.dma(S2MM, 0) {loop = false} [{ aie.dma_bd(%%bx : !m) {%s} }] }\n"
            "aie.mem(%%y) { aie.dma(S2MM, 0) {loop = false} [{ aie.dma_bd(%%by : !m) {%s} }] }\n"
            "aie.mem(%%z) { aie.dma(MM2S, 0) {loop = false} [{ aie.dma_bd(%%bz : !m) "
            "{out_of_order_tag = 7} }] }\n"
            "aie.core(%%x) { %s } }",
            x, y, core));
    struct ir_op *device = ir_body(ir.module)->first;
    if (select_device(&ir, device) && assign_bd_ids(&ir, device))
        return print_op(arena, device);
    const struct finding *error = ir.findings->list.items[0];
    return arena_printf(arena, "%u: %s", error->origin->line, error->message);
}

static const char push[] = "aie.dma_push_queue(S2MM : 0) {bd_tag = 7}";

TEST(B1_receivers_pinned_to_different_ids_are_refused)
{
    struct arena arena = {0};
    assert_contains(numbered(&arena, "bd_tag = 7, bd_id = 0", "bd_tag = 7, bd_id = 1", ""),
                    "3: the BDs with tag 7 are pinned to different ids");
    arena_free(&arena);
}

TEST(B2_one_pinned_receiver_decides_for_all)
{
    struct arena arena = {0};
    const char *ir = numbered(&arena, "bd_tag = 7, bd_id = 3", "bd_tag = 7", "");
    assert_contains(ir, "aie.dma_bd(%bx){bd_id=3 ");
    assert_contains(ir, "aie.dma_bd(%by){bd_id=3 ");
    assert_contains(ir, "aie.dma_bd(%bz){bd_id=0 out_of_order_id=3}");
    arena_free(&arena);
}

TEST(B3_a_core_cannot_push_the_tag_of_another_tile)
{
    struct arena arena = {0};
    assert_contains(numbered(&arena, "", "bd_tag = 7", push),
                    "5: no BD of this core's tile has the tag 7");
    arena_free(&arena);
}

TEST(B4_a_push_gets_the_id_of_its_tag)
{
    struct arena arena = {0};
    assert_contains(numbered(&arena, "bd_tag = 7, bd_id = 3", "", push),
                    "aie.dma_push_queue(){direction=0 channel=0 bd_id=3}");
    arena_free(&arena);
}

/* The last argument closes the core, and opens a task. */
#define TASK_WITH(attributes)                                            \
    "} aie.runtime_sequence() { aiex.dma_configure_task(%y, S2MM, 1) { " \
    "aie.dma_bd(%by : !m) {" attributes "} aie.end }"

TEST(a_pinned_bd_of_a_task_can_bear_the_tag)
{
    struct arena arena = {0};
    assert_contains(numbered(&arena, "", "", TASK_WITH("bd_tag = 7, bd_id = 5")),
                    "out_of_order_id=5");
    assert_contains(numbered(&arena, "bd_tag = 7", "", TASK_WITH("bd_tag = 7, bd_id = 5")),
                    "5: the BDs with tag 7 are pinned to different ids");
    assert_contains(numbered(&arena, "", "", TASK_WITH("bd_tag = 7")), "no BD has the tag 7");
    arena_free(&arena);
}

TEST(a_bd_that_no_channel_reaches_must_lead_to_a_bd_too)
{
    struct arena arena = {0};
    assert_contains(numbered(&arena, "bd_tag = 7", "",
                             "} aie.mem(%y) { ^start: aie.dma_start(MM2S, 0, ^end, ^end) ^lost: "
                             "aie.dma_bd(%by : !m) aie.next_bd ^start ^end: aie.end"),
                    "5: the block after this BD must hold another BD");
    arena_free(&arena);
}
