/* The checks on fifos that lower well but cannot work. V1 to V35 restate tests of mlir-aie. */
#include "tests/alloc/fifo/lowered.h"
#include "tests/support/test.h"

static const struct compile_options checked = {0};

/* clang-format off */
#define WHOLE(settings) "{" SEGMENT(all, "offset = 0, size = 16" settings) "} "
#define HOST BARE_END("@host(%s) DMA")

TEST(each_segment_has_one_filler_and_one_drainer)
{
    static const struct lowering_case cases[] = {
        /* V1 */
        {POOL(p, "%a", "depth = 2") WHOLE(", manualFill") CORE_END("@c(%a) drains @p"), "accepted"},
        /* V2 */
        {POOL(p, "%a", "depth = 2") "{" SEGMENT(low, "offset = 0, size = 8, manualFill")
         SEGMENT(high, "offset = 8, size = 8") "}" HOST DMA_END("@in(%a) fills @p {segments = [@high]}")
         CORE_END("@c(%a) drains @p {segments = [@low, @high]}") ROUTE("@host to [@in]"), "accepted"},
        /* V3 */
        {POOL(p, "%a", "depth = 2") WHOLE(", manualFill") "\n" DMA_END("@in(%a) fills @p")
         CORE_END("@c(%a) drains @p"), "error 2: more than one end fills segment 0|note 3: @in"},
        /* V4 */
        {POOL(p, "%a", "depth = 2") WHOLE("") "\n" CORE_END("@c(%a) drains @p"),
         "error 2: nothing fills segment 0"},

        {POOL(p, "%a", "depth = 2") CORE_END("@c(%a) drains @p") "\n" CORE_END("@e(%b) drains @p"),
         "error 2: more than one end drains|note 3: @e"},
        {FIFO(f, "%s, {%a}, 2") OF_M, "error 2: nothing drains the objects of @f on tile (0, 2)|no core"},
        {"%x = aie.external_buffer {sym_name = \"x\"} : !m " POOL(p, "%s", "depth = 1, buffers = [@x]")
         DMA_END("@out(%s) drains @p") BARE_END("@far(%a) Core {channelIndex = 0}") ROUTE("@out to [@far]"),
         "accepted"},
    };
    CHECK_LOWERING(TILES, &checked, cases);
}

#define FULL_POOL(name, tile) POOL(name, tile, "depth = 1, initValues = [dense<1> : !m]")
#define SINKS BARE_END("@x(%a) Core {channelIndex = 0}") BARE_END("@y(%b) Core {channelIndex = 0}")
#define DEALER(turns) FULL_POOL(p, "%m") SINKS "\n" DMA_END("@deal(%m) drains @p {dispatch = [" turns "]}") "\n"
#define WIDE_POOL "aie.objectfifo.pool @wide(%b) {depth = 1, initValues = [dense<1> : memref<32xi32>]} : memref<32xi32> "
#define FAN_IN(walk) \
    FULL_POOL(p, "%a") WIDE_POOL POOL(q, "%d", "depth = 2") DMA_END("@one(%a) drains @p") \
    DMA_END("@two(%b) drains @wide " walk) DMA_END("@in(%d) fills @q") CORE_END("@c(%d) drains @q") \
    "\n" ROUTE("[@one, @two] to [@in] " PACKET)

TEST(routes_join_ends_that_agree)
{
    static const struct lowering_case cases[] = {
        /* V5 */
        {BARE_END("@x(%m) DMA") BARE_END("@y(%m) DMA") HOST ROUTE("@x to [@host] " PACKET_ID(1))
         ROUTE("@y to [@host] " PACKET_ID(2)),
         "accepted|flow 0,1 DMA 0 to 0,0 DMA 0 id 1|flow 0,1 DMA 1 to 0,0 DMA 0 id 2"},
        /* V6 */
        {DEALER("@x, @y") ROUTE("@deal to [@x]") "\n" ROUTE("@deal to [@y] " PACKET),
         "error 4: @deal dispatches by packet header"},
        /* V7 */
        {DEALER("@x") ROUTE("@deal to [@x] " PACKET) "\n" ROUTE("@deal to [@y] " PACKET),
         "error 5: this route leads to @y, which never gets a turn|note 3"},
        /* V8 */
        {DEALER("@x, @y") ROUTE("@deal to [@x] " PACKET) HOST ROUTE("@host to [@y]"),
         "error 3: @deal has a turn for @y, but no route"},
        /* V9 */
        {DEALER("@x, @y") ROUTE("@deal to [@x, @y] " PACKET), "error 4|one source and one destination"},
        /* V10 */
        {FAN_IN(""), "error 3|@one moves 16 elements and @two moves 32"},
        /* V11 */
        {FAN_IN("{dimensions = #aie<bd_dim_layout_array_array[[<size = 4, stride = 8>, <size = 4, stride = 1>]]>}"),
         "accepted"},
        /* V35 */
        {FIFO(f, "%s, {%a, %b}, [2, 2, 3]") "{transport = #aie.transport<dma, out_of_order = true>}" OF_M
         "\n" CORE("%a", PASS(CONSUME(f))) CORE("%b", PASS(CONSUME(f))),
         "error 2|tile (0, 2) has 2 of 64 bytes and tile (0, 3) has 3 of 64"},

        {FIFO(f, "%a, {%d}, [2, 3]") "{out_of_order}" OF_M CORE("%a", PASS(PRODUCE(f))) CORE("%d", PASS(CONSUME(f))),
         "error 2: the ends of an out-of-order route"},
        {HOST, "error 2: no route starts or ends at @host"},
        {FULL_POOL(p, "%m") SINKS DMA_END("@out(%m) drains @p") ROUTE("@out to [@x]") "\n" ROUTE("@out to [@y]"),
         "error 2: @out is one channel, but routes name it 2 times|note 3"},
        {WIDE_POOL POOL(q, "%d", "depth = 2") DMA_END("@in(%d) fills @q") CORE_END("@c(%d) drains @q") "\n"
         DMA_END("@deal(%b) drains @wide {dispatch = [@in]}") ROUTE("@deal to [@in] " PACKET),
         "error 3: each turn of @deal sends 32 elements, but an object of @in takes 16"},
    };
    CHECK_LOWERING(TILES, &checked, cases);
}

#define INPUT(settings) FIFO(f, "%s, {%a}, 2") "{" settings "}" OF_M "\n"
#define OUTPUT(settings) FIFO(f, "%a, {%s}, 2") "{" settings "}" OF_M "\n"
#define SECOND_INPUT FIFO(g, "%s, {%a}, 3") OF_M
#define PERHAPS(body) \
    "%flag = memref.load %word[%c0] : !m %set = arith.trunci %flag : i32 to i1 scf.if %set { " body " } "
#define WORD "%word = aie.buffer(%a) : !m "

TEST(a_loop_releases_no_more_than_it_acquires)
{
    static const struct lowering_case cases[] = {
        {INPUT("") CORE("%a", TIMES(4, "\n" TAKE(CONSUME(f)) "\n" GIVE(CONSUME(f)) GIVE(CONSUME(f)))),
         "error 4: each pass of the loop releases 2 objects of @f, but acquires only 1|note 3"},
        {INPUT("") CORE("%a", TAKE(CONSUME(f)) FOR_EVER("\n" GIVE(CONSUME(f)))), "error 4: each pass"},
        {INPUT("") CORE("%a", TIMES(4, TIMES(2, TAKE(CONSUME(f))) GIVE(CONSUME(f)))), "accepted"},
    };
    CHECK_LOWERING(TILES, &checked, cases);
}

TEST(a_core_and_a_bounded_dma_move_as_many_objects)
{
    static const struct lowering_case cases[] = {
        /* V12 */
        {INPUT("iter_count = 2") CORE("%a", TIMES(8, TAKE(CONSUME(f)) "\n" GIVE(CONSUME(f)))),
         "error 4|releases 8 objects of @f|stops after 4|waits for ever|note 2"},
        /* V13 */
        {INPUT("iter_count = 2") CORE("%a", TIMES(4, PASS(CONSUME(f)))), "accepted"},
        /* V14 */
        {INPUT("iter_count = 2") CORE("%a", TIMES(4294967295, PASS(CONSUME(f)))), "accepted"},
        /* V15 */
        {WORD INPUT("iter_count = 2") CORE("%a", TIMES(8, PERHAPS(PASS(CONSUME(f))))), "accepted"},
        /* V16 */
        {OUTPUT("iter_count = 2") CORE("%a", TIMES(5, TAKE(PRODUCE(f)) "\n" GIVE(PRODUCE(f)))),
         "error 4|releases 5|stops after 4, so 1 are never sent"},
        /* V17 */
        {FIFO(f, "%a, {%d}, 2") "{iter_count = 2, repeat_count = 2}" OF_M
         CORE("%a", TIMES(4, PASS(PRODUCE(f)))) CORE("%d", TIMES(8, PASS(CONSUME(f)))), "accepted"},

        {OUTPUT("iter_count = 2") CORE("%a", TIMES(3, PASS(PRODUCE(f)))),
         "error 2|set to send 4 objects|waits for ever after 3|note 3"},
        {INPUT("iter_count = 2") CORE("%a", TIMES(2, PASS(CONSUME(f)))), "accepted"},
        {INPUT("iter_count = 2") CORE("%a", PASS(CONSUME(f))), "error 2|receive 4 objects|after 3"},
    };
    CHECK_LOWERING(TILES, &checked, cases);
}

#define WINDOW(name) TAKE_TWO(CONSUME(name)) GIVE(CONSUME(name))

TEST(a_core_ends_holding_nothing)
{
    static const struct lowering_case cases[] = {
        /* V18 */
        {INPUT("") SECOND_INPUT CORE("%a", TAKE(CONSUME(f)) TIMES(4, PASS(CONSUME(g))) GIVE(CONSUME(f))),
         "accepted"},
        /* V19 */
        {SECOND_INPUT "\n" CORE("%a", TIMES(4, "\n" WINDOW(g))), "error 3|holding 1 object of @g|note 4"},
        /* V20 */
        {SECOND_INPUT CORE("%a", TIMES(4, WINDOW(g)) GIVE(CONSUME(g))), "accepted"},
        /* V21 */
        {WORD INPUT("") CORE("%a", TAKE(CONSUME(f)) PERHAPS(GIVE(CONSUME(f)))), "accepted"},
        /* V22 */
        {INPUT("disable_synchronization = true") CORE("%a", TAKE(CONSUME(f))), "accepted"},
        /* V23 */
        {FIFO(f, "%a, {%a}, 1") OF_M "= [dense<7> : !m] " CORE("%a", TAKE(CONSUME(f))), "accepted|!is lock"},

        {INPUT("") CORE("%a", TIMES(0, TAKE(CONSUME(f)))), "accepted"},
    };
    CHECK_LOWERING(TILES, &checked, cases);
}

#define IN_PASS(n, body) \
    "%k = arith.constant " #n " : index %is = arith.cmpi eq, %i3, %k : index scf.if %is { " body " } "

TEST(an_endless_loop_advances)
{
    static const struct lowering_case cases[] = {
        /* V24 */
        {INPUT("") CORE("%a", FOR_EVER("\n" TAKE(CONSUME(f)))), "error 4|the same objects|note 2"},
        /* V25 */
        {OUTPUT("") CORE("%a", FOR_EVER("\n" TAKE(PRODUCE(f)))), "error 4|never sent"},
        /* V26 */
        {INPUT("") SECOND_INPUT CORE("%a", FOR_EVER(PASS(CONSUME(f)) WINDOW(g))), "accepted"},
        /* V27 */
        {INPUT("") SECOND_INPUT CORE("%a", TAKE(CONSUME(f)) FOR_EVER(PASS(CONSUME(g)))), "accepted"},
        /* V28 */
        {INPUT("iter_count = 1") CORE("%a", FOR_EVER(TAKE(CONSUME(f)))), "accepted"},
        /* V29 */
        {OUTPUT("disable_synchronization = true") CORE("%a", FOR_EVER(TAKE(PRODUCE(f)))), "accepted"},

        {FIFO(f, "%b, {%a}, 2") OF_M CORE("%b", FOR_EVER(PASS(PRODUCE(f)))) "\n"
         CORE("%a", FOR_EVER(TAKE(CONSUME(f)))), "error 3: an endless loop"},
        {FIFO(f, "%b, {%a}, 2") OF_M CORE("%b", PASS(PRODUCE(f))) CORE("%a", FOR_EVER(TAKE(CONSUME(f)))),
         "accepted"},
        {INPUT("") CORE("%a", FOR_EVER(TAKE(CONSUME(f)) TIMES(3, TAKE(CONSUME(f)) IN_PASS(2, GIVE(CONSUME(f)))))),
         "accepted"},
        {INPUT("") CORE("%a", FOR_EVER(TAKE(CONSUME(f)) TIMES(3, TAKE(CONSUME(f)) IN_PASS(5, GIVE(CONSUME(f)))))),
         "error 3: an endless loop"},
    };
    CHECK_LOWERING(TILES, &checked, cases);
}

#define WAITING(tile, end, elements) \
    CORE(tile, FOR_EVER("aiex.wait_scratchpad_parameters\naie.objectfifo.acquire " end "1) : memref<" #elements "xi32> " GIVE(end)))
#define MOVING(name, elements) \
    "\naie.runtime_sequence @" #name "(%host : memref<64xi32>) { aiex.sync_scratchpad_parameters_from_host " \
    "%task = aiex.dma_configure_task_for @f { aie.dma_bd(%host : memref<64xi32> offset = 0 len = " #elements ") " \
    "aie.end } aiex.dma_start_task(%task) } "
#define PAIRS FIFO(f, "%a, {%s}, 2") OF(2) WAITING("%a", PRODUCE(f), 2)
#define DEALT FIFO(f, "%s, {%m}, 2") OF(32) FIFO(g, "%m, {%a}, 2") OF_M FIFO(h, "%m, {%b}, 2") OF_M \
    LINK("[@f] -> [@g, @h] ([] [0, 16])") WAITING("%a", CONSUME(g), 16) WAITING("%b", CONSUME(h), 16)

TEST(a_waiting_core_moves_what_a_dispatch_moves)
{
    static const struct lowering_case cases[] = {
        /* V30 */
        {PAIRS MOVING(run, 4), "error 3|hands over 1 of the objects of @f and the host moves 2|note 4"},
        /* V31 */
        {PAIRS MOVING(run, 2), "accepted"},
        /* V32 */
        {DEALT MOVING(run, 64), "error 3|takes 1 of the objects of @g and the host moves 2"},
        /* V33 */
        {DEALT MOVING(run, 32), "accepted"},
        /* V34 */
        {PAIRS MOVING(run, 4) MOVING(other, 2), "accepted"},

        {PAIRS "aie.runtime_sequence @run() { aiex.npu.dma_wait {symbol = @f} }", "accepted"},
    };
    CHECK_LOWERING(TILES, &(struct compile_options){.sequence = "run"}, cases);
}

TEST(a_design_that_comes_with_instructions_is_only_warned_of)
{
    static const struct lowering_case cases[] = {
        {INPUT("") CORE("%a", TAKE(CONSUME(f))), "warning 3: this core ends still holding|accepted"}};
    CHECK_LOWERING(TILES, &(struct compile_options){.instructions = &(struct insn_list){0}}, cases);
}
/* clang-format on */
