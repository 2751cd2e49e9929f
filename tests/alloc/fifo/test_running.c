/* Lowered fifos carry the right objects in the right order. */
#include "tests/alloc/fifo/lowered.h"
#include "tests/support/command.h"
#include "tests/support/test.h"

enum { WORDS = 16 };

/* The host sends objects 0 to `sent` - 1 through @in, each filled with its number, and must get
 * back through @out objects whose first words are `expected`. */
static void check_run(const char *ops, size_t sent, const uint32_t *expected, size_t count)
{
    g_autofree char *design =
        g_strdup_printf("!m = memref<16xi32> aie.device(npu2) { %s\n%s\n"
                        "aie.runtime_sequence(%%from : memref<%zuxi32>, %%to : memref<%zuxi32>) {\n"
                        "aiex.npu.dma_memcpy_nd(%%from[0, 0, 0, 0][1, 1, 1, %zu][0, 0, 0, 1]) "
                        "{id = 0, metadata = @in} : memref<%zuxi32>\n"
                        "aiex.npu.dma_memcpy_nd(%%to[0, 0, 0, 0][1, 1, 1, %zu][0, 0, 0, 1]) "
                        "{id = 1, metadata = @out} : memref<%zuxi32>\n"
                        "aiex.npu.dma_wait {symbol = @out} } }",
                        TILES, ops, sent * WORDS, count * WORDS, sent * WORDS, sent * WORDS,
                        count * WORDS, count * WORDS);
    g_autofree uint32_t *input = g_new(uint32_t, sent * WORDS);
    for (size_t i = 0; i < sent * WORDS; i++)
        input[i] = (uint32_t)(i / WORDS);
    put_file("design.mlir", design);
    assert_true(g_file_set_contents("in.bin", (char *)input, (gssize)(sent * WORDS * 4), NULL));
    g_auto(ran) result =
        run_shell("aiesim design.mlir --set 'arg0.init=file in.bin' --set arg1.save=out.bin");
    if (result.status != 0)
        fail_msg("%s%s", result.out, result.err);
    g_autofree char *bytes = NULL;
    assert_true(g_file_get_contents("out.bin", &bytes, NULL, NULL));
    for (size_t i = 0; i < count; i++)
        assert_int_equal(((const uint32_t *)bytes)[i * WORDS], expected[i]);
}

#define CHECK_RUN(ops, sent, ...) \
    check_run(ops, sent, (const uint32_t[]){__VA_ARGS__}, G_N_ELEMENTS(((uint32_t[]){__VA_ARGS__})))

/* clang-format off */
#define FILL(from, to) \
    "%result = " TAKE(to) "%last = arith.constant 16 : index scf.for %at = %c0 to %last step %c1 { " \
    "memref.store " from ", %result[%at] : !m } " GIVE(to)
#define FORWARD(from, to) \
    "%object = " TAKE(from) "%word = memref.load %object[%c0] : !m " FILL("%word", to) GIVE(from)
#define RELAY(tile, from, to) CORE(tile, FOR_EVER(FORWARD(CONSUME(from), PRODUCE(to))))
#define IN(to) FIFO(in, "%s, {" to "}, 2") OF_M
#define OUT(from) FIFO(out, from ", {%s}, 2") OF_M

SCRATCH_TEST(a_window_slides_over_rotating_buffers)
{
    CHECK_RUN(IN("%a") OUT("%a")
              CORE("%a", TIMES(5, "%old, %new = " TAKE_TWO(CONSUME(in))
                                  "%x = memref.load %old[%c0] : !m %y = memref.load %new[%c0] : !m "
                                  "%square = arith.muli %y, %y : i32 %sum = arith.addi %x, %square : i32 "
                                  FILL("%sum", PRODUCE(out)) GIVE(CONSUME(in)))
                         GIVE(CONSUME(in))),
              6, 1, 5, 11, 19, 29);
}

SCRATCH_TEST(objects_pass_through_shared_memory_and_repeat)
{
    CHECK_RUN(IN("%a") FIFO(f, "%a, {%b}, 3") OF_M FIFO(out, "%b, {%s}, 2") "{repeat_count = 2}" OF_M
              RELAY("%a", in, f) RELAY("%b", f, out),
              4, 0, 0, 1, 1, 2, 2, 3, 3);
}

/* One channel fills two pools, and one empties them in another order. */
#define TAKING_TURNS(first, second) \
    POOL(p, "%m", first) POOL(q, "%m", second) \
    DMA_END("@p_in(%m) fills @p {turns = [@p_in, @p_in, @q_in]}") \
    DMA_END("@q_in(%m) fills @q {turns = [@p_in, @p_in, @q_in]}") \
    DMA_END("@p_out(%m) drains @p {turns = [@q_out, @p_out, @p_out]}") \
    DMA_END("@q_out(%m) drains @q {turns = [@q_out, @p_out, @p_out]}") \
    BARE_END("@in(%s) DMA") BARE_END("@out(%s) DMA") \
    ROUTE("@in to [@p_in, @q_in]") ROUTE("[@p_out, @q_out] to [@out]" PACKET)

SCRATCH_TEST(endpoints_take_turns_on_a_channel)
{
    CHECK_RUN(TAKING_TURNS("depth = 4", "depth = 1"), 9, 2, 0, 1, 5, 3, 4, 8, 6, 7);
}

SCRATCH_TEST(the_bds_of_a_contiguous_pool_step_through_it)
{
    CHECK_RUN(TAKING_TURNS("depth = 60, contiguous", "depth = 2, contiguous"), 9, 2, 0, 1, 5, 3, 4, 8, 6, 7);
}

#define WORKERS \
    FIFO(x, "%m, {%a}, 2") OF_M FIFO(y, "%m, {%d}, 2") OF_M FIFO(u, "%a, {%m}, 2") OF_M \
    FIFO(v, "%d, {%m}, 2") OF_M FIFO(out, "%m, {%s}, 2") OF(32) RELAY("%a", x, u) RELAY("%d", y, v)

SCRATCH_TEST(links_distribute_deal_and_join)
{
    CHECK_RUN(FIFO(in, "%s, {%m}, 2") OF(32) WORKERS LINK("[@in] -> [@x, @y] ([] [0, 16])")
              LINK("[@v, @u] -> [@out] ([0, 16] [])"), 6, 1, 0, 3, 2, 5, 4);
    CHECK_RUN(IN("%m") WORKERS LINK("[@in] -> [@y, @x] ([] []) {mode = #aie.link_mode<time>}")
              LINK("[@u, @v] -> [@out] ([0, 16] [])"), 6, 1, 0, 3, 2, 5, 4);
}

SCRATCH_TEST(a_core_sees_only_its_segment)
{
    CHECK_RUN(FIFO(in, "%s, {%a}, 2") OF(32) FIFO(x, "%a, {%d}, 2") OF_M FIFO(y, "%a, {%b}, 2") OF_M
              "aie.objectfifo.allocate @y(%a) " LINK("[@in] -> [@x, @y] ([] [0, 16])")
              CORE("%d", FOR_EVER(PASS(CONSUME(x))))
              OUT("%b") RELAY("%b", y, out), 4, 1, 3);
}

SCRATCH_TEST(a_core_pushes_two_fifos_down_one_channel)
{
    CHECK_RUN(IN("%a") FIFO(u, "%a, {%m}, 2") "{prod_dma_channel = 0}" OF_M
              FIFO(v, "%a, {%m}, 2") "{prod_dma_channel = 0}" OF_M FIFO(out, "%m, {%s}, 2") OF(32)
              LINK("[@v, @u] -> [@out] ([0, 16] [])")
              CORE("%a", FOR_EVER(TIMES(1, FORWARD(CONSUME(in), PRODUCE(u))) FORWARD(CONSUME(in), PRODUCE(v)))),
              6, 1, 0, 3, 2, 5, 4);
}

SCRATCH_TEST(a_core_keeps_an_out_of_order_receiver_going)
{
    uint32_t numbers[600];
    for (uint32_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        numbers[i] = i;
    check_run(IN("%a") FIFO(f, "%a, {%d}, 2") "{out_of_order}" OF_M OUT("%d") RELAY("%a", in, f) RELAY("%d", f, out),
              G_N_ELEMENTS(numbers), numbers, G_N_ELEMENTS(numbers));
}
/* clang-format on */
