/* The buffers, locks, channels and BDs that fifos come to. */
#include "tests/alloc/fifo/lowered.h"
#include "tests/support/test.h"

static const struct compile_options unchecked = {.skip_fifo_checks = true};

/* clang-format off */
#define WINDOW(name) TIMES(4, TAKE_TWO(CONSUME(name)) GIVE(CONSUME(name)))
#define CONSTANTS OF_M "= [dense<1> : !m, dense<2> : !m] "

TEST(neighbours_share_one_pool)
{
    static const struct lowering_case cases[] = {
        {FIFO(f, "%a, {%b}, 3") OF_M CORE("%a", PASS(PRODUCE(f))),
         "buffer f_buff_2 0,2 at 32768 of @f|lock core 0,2 0 value=3 ; line 2|!DMA|!bd "},
        {FIFO(f, "%a, {%b}, 1") "{via_shared_mem = 1}" OF_M, "buffer f_buff_0 0,3"},
        {"%e = aie.tile(1, 2) " FIFO(f, "%e, {%a}, 1") OF_M, "buffer f_buff_0 0,2|!DMA"},
        {"%e = aie.tile(1, 1) " FIFO(f, "%m, {%e}, 1") OF_M, "buffer f_buff_0 0,1|!DMA"},
        {FIFO(f, "%a, {%b}, 1") OF_M "aie.objectfifo.allocate @f(%b)", "buffer f_buff_0 0,3"},
        {FIFO(f, "%a, {%b}, 1") "{via_DMA = true}" OF_M, "flow 0,2 DMA 0 to 0,3 DMA 0"},
    };
    CHECK_LOWERING(TILES, &unchecked, cases);
}

TEST(each_end_gets_the_depth_that_it_needs)
{
    static const struct lowering_case cases[] = {
        {FIFO(f, "%m, {%a}, 4") OF_M CORE("%a", PASS(CONSUME(f))), "f_buff_3|f_cons_buff_1|!f_cons_buff_2"},
        {FIFO(f, "%m, {%a}, 2") OF_M CORE("%a", WINDOW(f)), "f_cons_buff_2|lock core 0,2 0 value=3"},
        {FIFO(f, "%m, {%a}, 1") OF_M CORE("%a", PASS(CONSUME(f))), "f_cons_buff_0|!f_cons_buff_1"},
        {FIFO(f, "%m, {%a, %d}, [1, 4, 2]") OF_M CORE("%a", PASS(CONSUME(f))),
         "f_0_cons_buff_3|f_1_cons_buff_1|flow 0,1 DMA 0 to 0,2 DMA 0|flow 0,1 DMA 0 to 0,5 DMA 0|!f_buff_1"},
        {FIFO(f, "%m, {%a}, 1") OF_M "-> !aie.objectfifo<memref<4xi32>>", "bd core 0,2 0 length=4|bd mem 0,1 0 length=16"},
    };
    CHECK_LOWERING(TILES, &unchecked, cases);
}

TEST(options_replace_depths_and_circuits)
{
    static const struct lowering_case cases[] = {
        {FIFO(f, "%s, {%m}, 2") OF_M, "f_cons_buff_4|to 0,1 DMA 0 id 0|lock mem 0,1 0 value=5"},
        {FIFO(f, "%s, {%a}, 2") OF_M CORE("%a", PASS(CONSUME(f))), "f_cons_buff_4"},
        {POOL(f, "%m", "depth = 1"), "f_buff_4"},
        {FIFO(g, "%s, {%m}, 2") OF_M, "error 0: a depth is set for @f"},
    };
    struct compile_options options = {.skip_fifo_checks = true, .packet_fifos = true,
                                      .fifo_depths = {&(struct named_value){"f", 5}, 1, 1}};
    CHECK_LOWERING(TILES, &options, cases);
}

#define IN(elements) FIFO(in, "%s, {%m}, 2") OF(elements)
#define OUTS FIFO(x, "%m, {%a}, 2") OF_M FIFO(y, "%m, {%b}, 2") OF_M
#define JOINED FIFO(x, "%a, {%m}, 2") OF_M FIFO(y, "%b, {%m}, 2") OF_M
#define IN_TURNS " ([] []) {mode = #aie.link_mode<time>}"

TEST(links_share_a_pool)
{
    static const struct lowering_case cases[] = {
        {IN(32) OUTS LINK("[@in] -> [@x, @y] ([] [0, 16])"),
         "in_cons_prod_lock_1 is lock 2|bd mem 0,1 1 length=16 address=0x20010 next=2 acquire_lock=66|"
         "bd mem 0,1 24 length=16 address=0x20010 next=25 acquire_lock=67|!x_buff"},
        {IN(32) OUTS LINK("[@in] -> [@x, @y] ()"), "bd mem 0,1 24 length=16 address=0x20010"},
        {JOINED FIFO(out, "%m, {%s}, 1") OF(32) LINK("[@x, @y] -> [@out] ([0, 16] [])"),
         "out_buff_0|bd mem 0,1 24 length=16 address=0x20010 next=24|!out_buff_1|!x_cons_buff"},
        {IN(8) FIFO(x, "%m, {%a}, 3") OF_M LINK("[@in] -> [@x] ([] [])"), "x_buff_2|!in_cons_buff"},
        {IN(8) FIFO(x, "%m dimensionsToStream [<size = 8, stride = 1>], {%a}, 2")
         "{padDimensions = #aie<bd_pad_layout_array[<const_pad_before = 3, const_pad_after = 5>]>, padValue = 9}" OF_M
         LINK("[@in] -> [@x] ([] [])"), "in_cons_buff_1|bd mem 0,1 2 length=16|d0_pad_before=3 d0_pad_after=5"},
        {IN(16) OUTS LINK("[@in] -> [@y, @x]" IN_TURNS),
         "flow 0,1 DMA 0 to 0,2 DMA 0 id 0|flow 0,1 DMA 0 to 0,3 DMA 0 id 1|"
         "bd mem 0,1 2 length=16 address=0x20000 packet_id=1|bd mem 0,1 3 length=16 address=0x24000 packet_id=0"},
        {JOINED FIFO(out, "%m, {%s}, 2") OF_M LINK("[@x, @y] -> [@out]" IN_TURNS),
         "flow 0,2 DMA 0 to 0,1 DMA 0 id 0|flow 0,3 DMA 0 to 0,1 DMA 0 id 0|!mem 0,1 S2MM 1"},
    };
    CHECK_LOWERING(TILES, &unchecked, cases);
}

TEST(counts_shape_the_chains)
{
    static const struct lowering_case cases[] = {
        {FIFO(f, "%m, {%s}, 2") "{repeat_count = 2}" OF_M,
         "lock mem 0,1 0 value=4|bd mem 0,1 1 length=16 address=0x20000 next=2|bd mem 0,1 3 length=16 address=0x24000 next=0"},
        {FIFO(f, "%m, {%s}, 1") "{repeat_count = 3}" OF_M, "push mem 0,1 MM2S 0 bd=0 repeat=2|!bd mem 0,1 1"},
        {FIFO(f, "%m, {%a}, 1") "{repeat_count = 2, iter_count = 3}" OF_M,
         "bd core 0,2 0 length=16 acquire|push core 0,2 S2MM 0 bd=0 repeat=5|push mem 0,1 MM2S 0 bd=0 repeat=2"},
        {FIFO(f, "%m, {%s}, 2") CONSTANTS, "0x1*16|0x2*16|!is lock"},
        {FIFO(f, "%a, {%s}, 2") CONSTANTS CORE("%a", PASS(PRODUCE(f))), "lock core 0,2 0 value=0|lock core 0,2 1 value=2"},
        {FIFO(f, "%m, {%s}, 2") "{disable_synchronization = true}" OF_M, "push mem|!acquire"},
        {FIFO(f, "%m, {%s}, 0") OF_M, "flow 0,1 DMA 0|!push"},
        {FIFO(f, "%m, {%a}, 2") "{out_of_order, iter_count = 3}" OF_M,
         "id 0 kept|control core 0,2 S2MM 0 out_of_order|push core 0,2 S2MM 0 bd=0 repeat=5|bd mem 0,1 1|out_of_order_id=1"},
    };
    CHECK_LOWERING(TILES, &unchecked, cases);
}

#define SMALL(name, settings) FIFO(name, "%s, {%m}, 1") "{" settings "}" OF_M
#define SEQUENCE(body) "aie.runtime_sequence(%host : !m) { " body " }"
#define TASK(name, buffer) \
    "%task = aiex.dma_configure_task_for @" #name " { aie.dma_bd(" buffer " : !m offset = 0 len = 16) aie.end } " \
    "aiex.dma_start_task(%task) "
#define SPARE "%spare = aie.buffer(%m) : !m "

TEST(channels_go_to_the_most_constrained_first)
{
    static const struct lowering_case cases[] = {
        {SMALL(f, "") SMALL(g, "prod_dma_channel = 0, cons_dma_channels = array<i32: 4>"),
         "flow 0,0 DMA 1 to 0,1 DMA 0|flow 0,0 DMA 0 to 0,1 DMA 4"},
        {SMALL(f, "prod_port = #aie.end_port<DMA : 1>"), "flow 0,0 DMA 1 to 0,1 DMA 0"},
        {"aie.shim_dma_allocation @other(%s, MM2S, 0) " SMALL(f, ""), "flow 0,0 DMA 1"},
        {SPARE "aie.memtile_dma(%m) { aie.dma(S2MM, 0) [{ aie.dma_bd(%spare : !m) }] aie.end }" SMALL(f, ""),
         "to 0,1 DMA 1"},
        {"%e = aie.tile(1, 1) " FIFO(small, "%s, {%e}, 1") OF_M FIFO(big, "%s, {%e}, 3") OF(100000),
         "big_cons_buff_1 0,1|flow 0,0 DMA 0 to 1,1 DMA 1|flow 0,0 DMA 1 to 1,1 DMA 0"},
        {FIFO(f, "%a, {%d}, 1") "{aie_stream = 2, aie_stream_port = 0}" OF_M, "flow 0,2 Core 0 to 0,5 Core 0|!buffer"},
        {FIFO(f, "%a, {%d}, 1") "{cons_ports = [#aie.end_port<Core : 0>]}" OF_M, "flow 0,2 DMA 0 to 0,5 Core 0"},
        {SMALL(f, "packet") SMALL(g, "packet, packet_id = 0"), "DMA 0 id 1|DMA 1 id 0"},
    };
    CHECK_LOWERING(TILES, &unchecked, cases);
}

#define TO_HOST BARE_END("@out(%m) DMA") BARE_END("@far(%s) DMA") ROUTE("@out to [@far] " PACKET_ID(3))

TEST(what_named_a_fifo_finds_its_channel)
{
    static const struct lowering_case cases[] = {
        {SMALL(g, "") SMALL(f, "packet") SEQUENCE(TASK(f, "%host")), "bd shim 0,0 0 length=16 packet_id=0|push shim 0,0 MM2S 1"},
        {SMALL(f, "") SEQUENCE(TASK(f_shim_alloc, "%host")), "push shim 0,0 MM2S 0"},
        {"%e = aie.tile(1, 0) " FIFO(f, "%m, {%e, %s}, 1") OF_M SEQUENCE(TASK(f, "%host")), "push shim 1,0 S2MM 0"},
        {SPARE SMALL(f, "") TO_HOST SEQUENCE(TASK(out, "%spare")), "packet_id=3|push mem 0,1 MM2S 1 bd=24"},
        {SPARE TO_HOST "aie.memtile_dma(%m) { aie.dma_start(MM2S, @out, ^bd, ^end) "
         "^bd: aie.dma_bd(%spare : !m) aie.next_bd ^bd ^end: aie.end }", "packet_id=3|push mem 0,1 MM2S 0"},
        {"%e = aie.external_buffer {address = 64} : !m " SMALL(f, "")
         "aie.objectfifo.register_external_buffers @f(%s, {%e}) : (!m)", "bd shim 0,0 0 length=16 address=0x40"},
        {"aie.lock(%b) {sym_name = \"f_rearm\"} " FIFO(f, "%m, {%a}, 2") CONSTANTS
         SEQUENCE("\naiex.dma_channel_reset_for(@f) aiex.dma_channel_reset_for(@f)"),
         "lock mem 0,1 1 value=2 ; line 3|lock core 0,2 0 value=2 ; line 3|push core 0,2 S2MM 0 bd=0 ; line 3"},
        {"%own = aie.buffer(%m) {sym_name = \"own\"} : !m aie.lock(%m, 9) {sym_name = \"free\"} "
         POOL(p, "%m", "depth = 1, buffers = [@own]") "{" SEGMENT(all, "offset = 0, size = 16, produceLock = @free") "}"
         DMA_END("@in(%m) fills @p"), "acquire_lock=73 acquire_value=-1 release_lock=64|!p_buff"},
    };
    CHECK_LOWERING(TILES, &unchecked, cases);
}
/* clang-format on */
