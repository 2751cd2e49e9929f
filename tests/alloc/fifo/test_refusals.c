/* Fifos, links, pools and routes that cannot be lowered, even with the checks turned off. */
#include "tests/alloc/fifo/lowered.h"
#include "tests/support/test.h"

static const struct compile_options unchecked = {.skip_fifo_checks = true};

/* clang-format off */
#define WALK "[<size = 4, stride = 1>, <size = 4, stride = 4>]"
#define STREAM(end) "aie_stream = " #end ", aie_stream_port = 0"

TEST(wrong_fifos)
{
    static const struct lowering_case cases[] = {
        {FIFO(f, "%a, {%b, %d}, [2, 2]") OF_M, "error 2: @f lists 2 depths, but needs 3"},
        {FIFO(f, "%a, {%b}, 100000") OF_M, "error 2: the depth is 100000, but must be from 0 to 256"},
        {FIFO(f, "%a, {%b}, 2") OF(0), "error 2: an object must be"},
        {FIFO(f, "%a, {%b}, 2") OF_M "= [dense<1> : !m]", "error 2|initial values for 1 objects"},
        {FIFO(f, "%a, {%b}, 1") OF_M "= [dense<[1, 2]> : memref<2xi32>]", "error 2: initial value 0 does not fill"},
        {FIFO(f, "%a, {%b}, 2") "{repeat_count = 0}" OF_M, "error 2: repeat_count is 0"},
        {FIFO(f, "%a, {%b}, 2") "{iter_count = 257}" OF_M, "error 2: iter_count is 257"},
        {FIFO(f, "%a, {%b}, 2") OF_M "-> !aie.objectfifo<memref<8xi16>>", "error 2|differ in their element"},
        {FIFO(f, "%a, {%b}, 2") OF_M "-> !aie.objectfifo<memref<5xi32>>", "error 2|do not divide"},
        {FIFO(f, "%a, {%b}, 2") "{aie_stream = 0}" OF_M, "error 2|go together"},
        {FIFO(f, "%a, {%b}, 2") "{" STREAM(3) "}" OF_M, "error 2: aie_stream is 3"},
        {FIFO(f, "%a, {%b}, 2") "{" STREAM(0) ", prod_dma_channel = 1}" OF_M, "error 2|cannot pin"},
        {FIFO(f, "%a, {%b, %d}, 2") "{" STREAM(0) "}" OF_M, "error 2|needs one consumer"},
        {FIFO(f, "%a, {%m}, 2") "{" STREAM(1) "}" OF_M, "error 2: the consumer of @f is a mem tile"},
        {FIFO(f, "%a, {%m}, 2") "{" STREAM(0) ", iter_count = 1}" OF_M, "error 2|stream port|an iter_count"},
        {FIFO(f, "%s, {%m}, 2") "{repeat_count = 2}" OF_M, "error 2|is a shim|a repeat_count"},
        {FIFO(f, "%s, {%m}, 1") OF_M "= [dense<1> : !m]", "error 2|is a shim|initial values"},
        {FIFO(f, "%m, {%s dimensionsFromStream " WALK "}, 1") OF_M, "error 2: the consumer|dimensions"},
        {FIFO(f, "%m dimensionsToStream " WALK ", {%a}, 1") OF(8), "error 2|reach element 15 of only 8"},
        {FIFO(f, "%m dimensionsToStream [<size = 0, stride = 1>], {%a}, 1") OF_M, "error 2: a size is 0"},
        {FIFO(f, "%m, {%a}, 1") "{padValue = 1}" OF_M, "error 2|no padDimensions"},
        {FIFO(f, "%m, {%a}, 1") "{padDimensions = #aie<bd_pad_layout_array[<const_pad_before = 1, const_pad_after = 1>]>}" OF_M,
         "error 2: @f pads 1 dimensions, but walks 0"},
        {FIFO(f, "%m, {%a}, 1") "{packet_id = 1}" OF_M, "error 2: packet_id means nothing"},
        {FIFO(f, "%m, {%a}, 1") "{packet, packet_id = 32}" OF_M, "error 2: the packet id is 32"},
        {FIFO(f, "%a, {%d}, 1") "{transport = #aie.transport<shared_mem>}" OF_M, "error 2|needs a DMA"},
        {FIFO(f, "%m, {%a}, 2") "{repeat_count = 9999}" OF_M, "error 2: @f needs 19998 BDs"},
        {FIFO(f, "%m, {%a}, 2") "{repeat_count = 2, iter_count = 200}" OF_M, "error 2: @f needs 400 runs"},
        {FIFO(f, "%a, {%m}, 2") "{out_of_order}" OF_M, "error 2|needs a core on tile (0, 1)"},
        {FIFO(f, "%m, {%a}, 2") "{release_strategy = #aie.release_strategy<push_queue>}" OF_M,
         "error 2: no core fills @f"},
    };
    CHECK_LOWERING(TILES, &unchecked, cases);
}

#define IN FIFO(in, "%s, {%m}, 2") OF(32)
#define OUTS FIFO(x, "%m, {%a}, 2") OF_M FIFO(y, "%m, {%b}, 2") OF_M "\n"
#define SHARED FIFO(f, "%a, {%b}, 2") OF_M "\n"
#define EXTERNAL "aie.objectfifo.register_external_buffers "

TEST(wrong_links_and_placements)
{
    static const struct lowering_case cases[] = {
        {IN OUTS LINK("[@in] -> [@z] ([] [])"), "error 3: there is no objectFIFO @z"},
        {IN OUTS LINK("[@in] -> [] ([] [])"), "error 3: a link needs"},
        {IN OUTS LINK("[@in] -> [@x] ([] [])") "\n" LINK("[@in] -> [@y] ([] [])"),
         "error 2: @in is linked twice|note 3|note 4"},
        {IN OUTS LINK("[@x] -> [@y] ([] [])"), "error 3|@x does not end on (0, 1)"},
        {IN OUTS LINK("[@in] -> [@x] ([0] [0])"), "error 3|takes no offsets"},
        {IN OUTS LINK("[@in] -> [@x, @y] ([] [0])"), "error 3: this link needs 0 source and 2 destination"},
        {IN OUTS LINK("[@in] -> [@x, @y] ([] [0, 0])"), "error 3|must rise"},
        {IN OUTS LINK("[@in] -> [@x, @y] ([] [0, 32])"), "error 3: an offset is 32"},
        {IN OUTS LINK("[@in] -> [@x, @y] ([] [4, 16])"), "error 3|starts at element 4 where 0 is next"},
        {IN FIFO(more, "%d, {%m}, 2") OF_M OUTS LINK("[@in, @more] -> [@x, @y] ([0, 16] [0, 16])"),
         "error 3|but not both"},
        {IN FIFO(r, "%m, {%d}, 2") "{repeat_count = 2}" OF_M OUTS LINK("[@in] -> [@x, @r] ([] [0, 16])"),
         "error 3|need one repeat_count"},
        {IN FIFO(r, "%m, {%a, %d}, 2") OF_M OUTS LINK("[@in] -> [@x, @r] ([] []) {mode = #aie.link_mode<time>}"),
         "error 3: @r is a broadcast"},
        {FIFO(in, "%a, {%s}, 2") OF(32) FIFO(x, "%s, {%b}, 2") OF_M FIFO(y, "%s, {%d}, 2") OF_M
         LINK("[@in] -> [@x, @y] ([] [0, 16])"), "error 2: a shim cannot join or distribute"},
        {SHARED "aie.objectfifo.allocate @f(%d)", "error 3|do not both reach"},
        {SHARED "aie.objectfifo.allocate @f(%a) aie.objectfifo.allocate @f(%b)", "error 2|placed twice"},
        {FIFO(f, "%a, {%b}, 2") "{via_DMA = true}" OF_M "\naie.objectfifo.allocate @f(%a)", "error 3|no shared memory"},
        {SHARED "%e = aie.external_buffer : !m " EXTERNAL "@f(%a, {%e}) : (!m)", "error 3: only a shim"},
        {IN "%e = aie.buffer(%a) : !m " EXTERNAL "@in(%s, {%e}) : (!m)", "error 2|not an aie.external_buffer"},
    };
    CHECK_LOWERING(TILES, &unchecked, cases);
}

#define DRAINED POOL(p, "%a", "depth = 1") CORE_END("@c(%a) drains @p") "\n"

TEST(wrong_accesses)
{
    static const struct lowering_case cases[] = {
        {SHARED "func.func @g() { " PASS(CONSUME(f)) " return }", "error 3|in the body of a core"},
        {SHARED CORE("%a", PASS(CONSUME(g))), "error 3: there is no objectFIFO @g"},
        {SHARED CORE("%a", "\n" PASS(CONSUME(f))), "error 3: tile (0, 2) is not a consumer of @f|note 4"},
        {SHARED CORE("%b", PASS(PRODUCE(f))), "error 3|not a producer"},
        {SHARED CORE("%b", PASS("@f(")), "error 3|Produce or Consume"},
        {SHARED CORE("%b", "aie.objectfifo.acquire @f(Consume, 1) : memref<8xi32>"), "error 3: the type here|note 2"},
        {SHARED CORE("%b", "aie.objectfifo.release @f(Consume, 99)"), "error 3: the number of objects is 99"},
        {SHARED CORE("%b", PASS(CONSUME(f))) CORE("%b", PASS(CONSUME(f))), "error 3|two cores"},
        {FIFO(f, "%a, {%b}, 1") OF_M "\n" CORE("%b", TAKE_TWO(CONSUME(f))), "error 3: this needs 2 objects|note 2"},
        {FIFO(f, "%s, {%b}, 1") OF_M "\n" CORE("%b", TAKE_TWO(CONSUME(f))), "warning 3|accepted|f_cons_buff_2"},
        {FIFO(f, "%a, {%b}, 2") "{" STREAM(1) "}" OF_M CORE("%b", PASS(CONSUME(f))), "error 2|is a stream port"},
        {FIFO(f, "%s, {%a}, 2") OF_M FIFO(g, "%a, {%d}, 2") OF_M "\n" LINK("[@f] -> [@g] ([] [])") "\n"
         CORE("%a", PASS(CONSUME(f))), "error 3: this link forwards @f|note 4"},
        {DRAINED CORE("%a", PASS(CONSUME(c))), "error 3|takes no port"},
        {DRAINED CORE("%b", PASS("@c(")), "error 3: this core uses @c, which is on tile (0, 2)"},
    };
    CHECK_LOWERING(TILES, &unchecked, cases);
}

#define PLAIN POOL(p, "%m", "depth = 2") "\n"
#define HALVED POOL(p, "%m", "depth = 2") HALVES "\n"
#define ENDS BARE_END("@x(%s) DMA") BARE_END("@y(%a) DMA") BARE_END("@z(%b) DMA") "\n"

TEST(wrong_pools_and_routes)
{
    static const struct lowering_case cases[] = {
        {POOL(p, "%m", "depth = 2, buffers = [@q]"), "error 2|lists 1 buffers"},
        {POOL(p, "%m", "depth = 1, buffers = [@q]"), "error 2: @q is not a buffer"},
        {POOL(p, "%m", "depth = 1, locks = [@q]"), "error 2|AIE1"},
        {POOL(p, "%m", "depth = 1") "{" SEGMENT(x, "offset = 0, size = 8") "}", "error 2|parts add up to 8"},
        {POOL(p, "%m", "depth = 1") "{" SEGMENT(x, "offset = 8, size = 16") "}", "error 2: a segment's size is 16"},
        {POOL(p, "%m", "depth = 1") "{" SEGMENT(x, "offset = 0, size = 16, produceLock = @p") "}", "error 2|not a lock"},
        {POOL(p, "%m", "depth = 1, contiguous, zeroObjects = [1, 1]"), "gap 2"},
        {POOL(p, "%s", "depth = 1") "\n" CORE_END("@c(%a) fills @p"), "error 3|a pool on a shim"},
        {PLAIN DMA_END("@e(%m) fills @q"), "error 3: @q is not a pool"},
        {PLAIN DMA_END("@e(%m) fills @p {turns = [@e, @f]}") DMA_END("@f(%m) drains @p {turns = [@e, @f]}"),
         "error 3: @e and @f take turns"},
        {PLAIN DMA_END("@e(%m) fills @p {turns = [@e], iterCount = 2}"), "error 3: to take turns"},
        {PLAIN DMA_END("@e(%m) fills @p {dispatch = [@e]}"), "error 3|must drain"},
        {PLAIN DMA_END("@e(%m) drains @p {dispatch = [@p]}"), "error 3: @p is not a DMA or route endpoint"},
        {PLAIN DMA_END("@e(%m) fills @p {channelIndex = -1}"), "error 3: channelIndex is -1"},
        {PLAIN DMA_END("@e(%m) fills @p {out_of_order}"), "error 3|needs a packet header"},
        {PLAIN DMA_END("@e(%m) fills @p {padDimensions = [[]]}"), "error 3|only a sender pads"},
        {PLAIN CORE_END("@e(%a) fills @p {core_push = #aie.core_push<channel = 0, bd_tags = [7]>}"),
         "error 3|each of its 2 buffers"},
        {HALVED DMA_END("@e(%m) fills @p"), "error 3|which of the pool's segments"},
        {HALVED DMA_END("@e(%m) fills @p {segments = [@high, @low]}"), "error 3|each once and in order"},
        {HALVED DMA_END("@e(%m) fills @p {segments = [@low, @high], dimensions = [[]]}"), "error 3|a list for each"},
        {POOL(p, "%a", "depth = 1") "{" SEGMENT(x, "offset = 0, size = 4") SEGMENT(y, "offset = 4, size = 4")
         SEGMENT(z, "offset = 8, size = 8") "}" CORE_END("@e(%a) fills @p {segments = [@x, @z]}"), "error 2|cannot skip"},
        {BARE_END("@x(%a) Core"), "error 2|which stream port"},
        {BARE_END("@x(%a) North"), "error 2|DMA, Core or PLIO"},
        {ENDS ROUTE("@x to []"), "error 3|needs a source and a destination"},
        {ENDS ROUTE("[@x, @y] to [@z]"), "error 3|several sources"},
        {ENDS ROUTE("@x to [@y]") "\n" ROUTE("@y to [@z]"), "error 4: @y receives, so it cannot be a source"},
        {ENDS ROUTE("@x to [@y] " PACKET_ID(1)) "\n" ROUTE("@x to [@z] " PACKET), "error 2|with an id|note 4"},
        {PLAIN ENDS DMA_END("@e(%m) drains @p {dispatch = [@y, @y, @y], iterCount = 4}") ROUTE("@e to [@y] " PACKET),
         "error 4|every 3 passes"},
        {ENDS ROUTE("@x to [@y]") "aie.mem(%b) { aie.dma_start(S2MM, @y, ^end, ^end) ^end: aie.end }",
         "error 3: @y is not a DMA route endpoint of this tile"},
    };
    CHECK_LOWERING(TILES, &unchecked, cases);
}

#define TO_A(name) FIFO(name, "%m, {%a}, 1")

TEST(resources_run_out)
{
    static const struct lowering_case cases[] = {
        {TO_A(f) OF_M "\n" TO_A(g) OF_M "\n" TO_A(h) OF_M,
         "error 1: tile (0, 2) has no S2MM channel left for @h|note 2|note 3|note 4"},
        {TO_A(f) "{cons_dma_channels = array<i32: 2>}" OF_M, "error 2|a core tile has 2 channels"},
        {TO_A(f) "{prod_dma_channel = 3}" OF_M "\n" TO_A(g) "{prod_dma_channel = 3}" OF_M,
         "error 3: @g is pinned to MM2S 3|note 2"},
        {FIFO(f, "%s, {%s}, 1") OF_M "aie.runtime_sequence() {\naiex.dma_channel_reset_for(@f) }",
         "error 3: @f has no channel or lock"},
    };
    CHECK_LOWERING(TILES, &unchecked, cases);
}
/* clang-format on */

TEST(packet_ids_run_out)
{
    g_autoptr(GString) prelude = g_string_new(TILES);
    for (int id = 0; id < 32; id++)
        g_string_append_printf(prelude,
                               "aie.packet_flow(%d) { aie.packet_source<%%b, DMA : 0> "
                               "aie.packet_dest<%%d, DMA : 0> } ",
                               id);
    static const struct lowering_case cases[] = {
        {TO_A(f) "{packet}" OF_M, "error 2: this needs a packet id"}};
    CHECK_LOWERING(prelude->str, &unchecked, cases);
}
