/* What a device's static ops come to in its image, and which of them are refused. */
#include "alloc/compile.h"
#include "model/bd.h"
#include "tests/support/aie2_fields.h"
#include "tests/support/npu.h"
#include "tests/support/test.h"

struct build {
    struct arena arena;
    struct findings findings;
    struct program program;
    struct compile_options options;
};

static bool compile_file(struct build *build, const char *text)
{
    struct source_file *source = ARENA_NEW(&build->arena, struct source_file);
    *source = (struct source_file){.path = "test.mlir", .text = text};
    build->findings = (struct findings){.arena = &build->arena};
    build->program = (struct program){0};
    return compile_mlir(source, &build->options, &build->program, &build->findings);
}

static const char *last_message(const struct build *build)
{
    size_t count = build->findings.list.count;
    return count ? build->findings.list.items[count - 1]->message : "accepted";
}

/* `ops` starts on line 2. */
static bool compile_ops(struct build *build, const char *ops)
{
    return compile_file(
        build,
        arena_printf(
            &build->arena,
            "!m = memref<64xi16> aie.device(npu2) { aie.runtime_sequence() { } "
            "%%s = aie.tile(1, 0) %%m = aie.tile(1, 1) %%c = aie.tile(1, 2) %%e = aie.tile(2, 1) "
            "%%b = aie.buffer(%%c) {address = 2048} : !m %%mb = aie.buffer(%%m) {address = 64} : "
            "!m "
            "%%east = aie.buffer(%%e) {address = 0} : !m %%host = aie.external_buffer {address = "
            "0x100000040} : !m "
            "%%n = ub.poison : i32 %%l = aie.lock(%%c, 3) {init = 2}\n%s}",
            ops));
}

static const struct image *image_of(struct build *build, const char *ops)
{
    if (!compile_ops(build, ops))
        fail_msg("%s", last_message(build));
    return build->program.boot;
}

static const struct insn *write_to(const struct image *image, uint32_t address)
{
    VEC_FOR (insn, image->config)
        if (insn->address == address)
            return insn;
    return NULL;
}

static uint32_t written(const struct image *image, uint32_t address)
{
    const struct insn *insn = write_to(image, address);
    return insn ? insn->value : 0xDEAD;
}

static void assert_words(const struct image *image, uint32_t address, const char *expected)
{
    const struct insn *insn = write_to(image, address);
    g_autoptr(GString) words = g_string_new(NULL);
    for (uint32_t i = 0; insn && i < insn->block.count; i++)
        g_string_append_printf(words, "%s%x", i ? " " : "", insn->block.words[i]);
    assert_string_equal(words->str, expected);
}

TEST(wrong_designs_are_refused_at_their_line)
{
    static const char *const cases[][2] = {
        {"aie.tile(8, 0)", "npu2 has no column 8"},
        {"aie.tile(0, -1)", "no row -1"},
        {"aie.use_lock(%l, Release, 1)", "cannot stand directly in aie.device"},
        {"aie.core(%c) { aie.flow(%c, DMA : 0, %m, DMA : 0) }",
         "cannot stand directly in aie.core"},
        {"aie.mem(%c) { aie.connect<DMA : 0, DMA : 0> }", "cannot stand"},
        {"aiex.token(0)\n", "no meaning on an NPU"},
        {"aie.buffer(%c) {sym_name = \"x\"} : !m aie.buffer(%c) {sym_name = \"x\"} : !m",
         "@x is defined twice"},
        {"aie.core(%m) { }", "has no core"},
        {"aie.core(%c) { } aie.core(%c) { }", "second core"},
        {"aie.shim_dma_allocation @x(%m, MM2S, 0)", "on a shim tile"},
        {"aie.mem(%m) { aie.dma(S2MM, 0) [{ aie.dma_bd(%mb : !m) }] }",
         "whose program is an aie.memtile_dma"},
        {"aie.mem(%c) { aie.dma(S2MM, 2) [{ aie.dma_bd(%b : !m) }] }", "no S2MM channel 2"},
        {"aie.mem(%c) { aie.dma(S2MM, 0, repeat_count = 256) [{ aie.dma_bd(%b : !m) }] }",
         "0 to 255"},
        {"aie.mem(%c) { aie.dma(MM2S, 0) {out_of_order} [{ aie.dma_bd(%b : !m) }] }",
         "out of order"},
        {"aie.mem(%c) { aie.dma(S2MM, 0) {pad_value = 1} [{ aie.dma_bd(%b : !m) }] }",
         "has a pad value"},
        {"aie.mem(%c) { aie.dma(S2MM, 0) [{ aie.use_lock(%l, Release, 1) }] }",
         "this block has none"},
        {"aie.mem(%c) { aie.dma(S2MM, 0) [{ aie.dma_bd(%b : !m) aie.dma_bd(%b : !m) }] }",
         "a block of its own"},
        {"aie.mem(%c) { aie.dma(S2MM, 0) [{ aie.dma_bd(%b : !m len = %n) }] }",
         "'len' must be a constant"},
        {"aie.mem(%c) { aie.dma(S2MM, 0) [{ aie.dma_bd(%b : !m offset = -4) }] }",
         "-4 is out of range"},
        {"aie.mem(%c) { aie.dma(S2MM, 0) [{ aie.dma_bd(%mb : !m) }] }",
         "cannot reach a buffer on tile 1,1"},
        {"aie.memtile_dma(%m) { aie.dma(MM2S, 4) [{ aie.dma_bd(%east : !m) }] }",
         "cannot reach a buffer on tile 2,1"},
        {"aie.mem(%c) { aie.dma(S2MM, 0) [{ aie.dma_bd(%host : !m) }] }", "needs an aie.buffer"},
        {"aie.mem(%c) { aie.dma(S2MM, 0) [{ aie.dma_bd(%b : !m len = 3) }] }",
         "length, 3 elements"},
        {"aie.mem(%c) { aie.dma(S2MM, 0) [{ aie.dma_bd(%b : !m offset = 1 len = 2) }] }",
         "offset, 1 elements"},
        {"aie.mem(%c) { aie.dma(S2MM, 0) [{ aie.dma_bd(%b : !m len = 40000) }] }",
         "20000 in its length field"},
        {"aie.mem(%c) { aie.dma(S2MM, 0) [{ aie.dma_bd(%b : !m) {burst_length = 64} }] }",
         "has a burst length"},
        {"aie.shim_dma(%s) { aie.dma(S2MM, 0) [{ aie.dma_bd(%host : !m) {burst_length = 96} }] }",
         "from 64 to 512"},
        {"aie.mem(%c) { aie.dma(S2MM, 0) [{ aie.dma_bd(%b : !m) {bd_id = 16} }] }",
         "BDs are 0 to 15"},
        {"aie.memtile_dma(%m) { aie.dma(S2MM, 0) [{ aie.dma_bd(%mb : !m) {bd_id = 24} }] }",
         "channel 0 cannot use BD 24"},
        {"aie.mem(%c) { aie.dma(S2MM, 0) [{ aie.dma_bd(%b : !m) {bd_id = 1} }, { aie.dma_bd(%b : "
         "!m) {bd_id = 1} }] }",
         "BD 1 of tile 1,2 is already taken"},
        {"aie.mem(%c) { aie.dma(S2MM, 0) [{ aie.dma_bd(%b : !m) aie.use_lock(%l, Release, 1) "
         "aie.use_lock(%l, Release, 1) }] }",
         "release only one lock"},
        {"aie.mem(%c) { aie.dma(S2MM, 0) [{ aie.dma_bd(%b : !m) aie.use_lock(%l, Release, %n) }] }",
         "must be constants"},
        {"aie.mem(%c) { aie.dma(S2MM, 0) [{ aie.dma_bd(%b : !m) aie.use_lock(%l, Release, 64) }] }",
         "64 cannot be used"},
        {"aie.memtile_dma(%m) { aie.dma(S2MM, 0) [{ aie.dma_bd(%mb : !m) aie.use_lock(%l, Release, "
         "1) }] }",
         "cannot reach a lock"},
        {"aie.mem(%c) { aie.dma(S2MM, 0) [{ aie.dma_bd(%b : !m sizes = [1, 1, 1, 2] strides = [2, "
         "2, 2, 1]) }] }",
         "at most 3 dimensions"},
        {"aie.mem(%c) { aie.dma(S2MM, 0) [{ aie.dma_bd(%b : !m sizes = [2, 2] strides = [0, 1]) }] "
         "}",
         "must be positive"},
        {"aie.mem(%c) { aie.dma(S2MM, 0) [{ aie.dma_bd(%b : !m sizes = [2] strides = [2]) }] }",
         "innermost stride must be 1"},
        {"aie.mem(%c) { aie.dma(S2MM, 0) [{ aie.dma_bd(%b : !m sizes = [9, 8] strides = [8, 1]) }] "
         "}",
         "reach element 71 of a buffer that has 64"},
        {"aie.mem(%c) { aie.dma(S2MM, 0) [{ aie.dma_bd(%b : !m sizes = [2] strides = [1] pad "
         "[<const_pad_before = 2, const_pad_after = 2>]) }] }",
         "can pad"},
        {"aie.memtile_dma(%m) { aie.dma(MM2S, 0) [{ aie.dma_bd(%mb : !m pad [<const_pad_before = "
         "2, const_pad_after = 2>]) }] }",
         "but sizes for 0"},
        {"aie.memtile_dma(%m) { aie.dma(MM2S, 0) [{ aie.dma_bd(%mb : !m sizes = [64] strides = [1] "
         "pad [<const_pad_before = 2, const_pad_after = 2>]) }] }",
         "sends 68 elements"},
        {"aie.memtile_dma(%m) { aie.dma(MM2S, 0) [{ aie.dma_bd(%mb : !m sizes = [2] strides = [1] "
         "pad [<const_pad_before = 1, const_pad_after = 1>]) }] }",
         "innermost padding"},
        {"aie.mem(%c) { aie.dma_start(S2MM, 0, ^a, ^b) ^a: aie.dma_bd(%b : !m) aie.next_bd ^b ^b: "
         "aie.dma_start(MM2S, 0, ^c, ^c) ^c: }",
         "or just aie.end"},
        {"%x = aie.tile(0, 2) {aiex.reserved_bd_ids = array<i32: 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, "
         "11, 12, 13, 14, 15>} %y = aie.buffer(%x) : !m aie.mem(%x) { aie.dma(S2MM, 0) [{ "
         "aie.dma_bd(%y : !m) }] }",
         "no id left"},
        {"aie.mem(%c) { aie.dma(S2MM, 0) [{ aie.dma_bd(%b : !m) {bd_tag = 1, bd_id = 1} }] } "
         "aie.memtile_dma(%m) { aie.dma(S2MM, 0) [{ aie.dma_bd(%mb : !m) {bd_tag = 1, bd_id = 2} "
         "}] }",
         "pinned to different ids"},
        {"aie.mem(%c) { aie.dma(S2MM, 0) [{ aie.dma_bd(%b : !m) {bd_tag = 1} }] } "
         "aie.memtile_dma(%m) { aie.dma(S2MM, 1) [{ aie.dma_bd(%mb : !m) {bd_tag = 1} }] }",
         "no one id is free"},
        {"aie.mem(%c) { aie.dma(S2MM, 0) [{ aie.dma_bd(%b : !m) {out_of_order_tag = 5} }] }",
         "no BD has the tag 5"},
        {"aie.core(%c) { aie.dma_push_queue(MM2S : 0) {bd_tag = 5} }", "of this core's tile"},
        {"aie.lock(%c, 5) {init = 64}", "cannot start at 64"},
        {"aie.switchbox(%c) { aie.connect<DMA : 2, South : 0> }", "no source port DMA : 2"},
        {"aie.switchbox(%c) { aie.connect<DMA : 0, South : 0> aie.connect<DMA : 1, South : 0> }",
         "driven twice"},
        {"aie.switchbox(%c) { aie.connect<DMA : 0, South : 0> aie.packet_rules(DMA : 0) { } }",
         "either circuits or"},
        {"aie.switchbox(%c) { aie.masterset(DMA : 0, %n) }", "result of an aie.amsel"},
        {"aie.switchbox(%c) { %a = aie.amsel<6> (0) aie.masterset(DMA : 0, %a) }", "6 arbiters"},
        {"aie.switchbox(%c) { %a = aie.amsel<0> (0) %z = aie.amsel<1> (0) aie.masterset(DMA : 0, "
         "%a, %z) }",
         "only one arbiter"},
        {"aie.switchbox(%c) { %a = aie.amsel<0> (0) aie.packet_rules(DMA : 0) { aie.rule(1, 1, %a) "
         "aie.rule(1, 1, %a) aie.rule(1, 1, %a) aie.rule(1, 1, %a) aie.rule(1, 1, %a) } }",
         "room for 4 rules"},
        {"aie.shim_mux(%s) { aie.connect<DMA : 0, North : 2> }", "a shim mux joins"},
        {"aie.flow(%s, DMA : 0, %c, DMA : 2)", "no destination port DMA : 2"},
        {"aie.flow(%s, DMA : 0, %c, DMA : 0) aie.flow(%m, DMA : 0, %c, DMA : 0)",
         "already has a source"},
        {"aie.packet_flow(32) { }", "0 to 31"},
        {"aie.cascade_flow(%c, %m)", "next core east or south"},
        {"aie.configure_cascade(%c, East, East)", "North or West"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct build build = {0};
        bool compiled = compile_ops(&build, cases[i][0]);
        assert_contains(last_message(&build), cases[i][1]);
        assert_false(compiled);
        g_assert_nonnull(build.findings.list.items);
        assert_int_equal(build.findings.list.items[0]->origin->line, 2);
        arena_free(&build.arena);
    }
}

TEST(programs_become_bds_and_pushes)
{
    struct build build = {0};
    const struct image *image = image_of(
        &build,
        "aie.buffer(%c) {address = 4096} : memref<3xi16> = dense<7>\n"
        "aie.mem(%c) { aie.dma(MM2S, 1) {loop = false, repeat_count = 2} [{\n"
        "  aie.use_lock(%l, AcquireGreaterEqual, 2) aie.dma_bd_packet(1, 5)\n"
        "  aie.dma_bd(%b : !m offset = 2 len = 8 sizes = [2, 4] strides = [8, 1])\n"
        "  aie.use_lock(%l, Release, 1) }, {\n"
        "  aie.dma_bd(%b : !m) {bd_id = 0, iteration = #aie.bd_iteration<size = 2, stride = 4, "
        "current = 1>} }] }\n"
        "aie.memtile_dma(%m) { aie.dma(MM2S, 1) {pad_value = 9} [{ aie.dma_bd(%east : !m len = 8 "
        "sizes = [2] strides = [1]\n"
        "  pad [<const_pad_before = 2, const_pad_after = 4>]) }] }\n"
        "aie.shim_dma(%s) { aie.dma(S2MM, 0) {loop = false} [{ aie.dma_bd(%host : !m) }] }");
    assert_words(image, 0x2201000, "70007 7");
    assert_int_equal(written(image, 0x221F030), 2);
    assert_words(image, 0x221D020, "804004 40290000 6000 404000 0 6047fc3");
    assert_int_equal(write_to(image, 0x221D020)->origin->line, 5);
    assert_words(image, 0x221D000, "800020 0 0 0 82001 2000000");
    assert_int_equal(written(image, 0x221DE1C), 0x20001);
    assert_words(image, 0x21A0300, "4 58c0000 20000 0 0 40000 0 80000000");
    assert_int_equal(written(image, 0x21A063C), 24);
    assert_int_equal(written(image, reg_address(build.program.device, (struct tile){1, 1},
                                                (struct reg){REG_PAD_VALUE, MM2S, 1, 0})),
                     9);
    assert_words(image, 0x201D000, "20 40 1 0 c0000000 2000000 0 2000000");
    assert_int_equal(written(image, 0x201D204), QUEUE_TOKEN);
    arena_free(&build.arena);
}

TEST(a_tag_gets_one_id_on_every_tile)
{
    struct build build = {0};
    const struct image *image =
        image_of(&build, "aie.mem(%c) { aie.dma(S2MM, 0) {out_of_order} [{ aie.dma_bd(%b : !m) }, "
                         "{ aie.dma_bd(%b : !m) {bd_tag = 7} }] }\n"
                         "aie.memtile_dma(%m) { aie.dma(MM2S, 0) [{ aie.dma_bd(%mb : !m) {bd_id = "
                         "0, out_of_order_tag = 7} }]\n"
                         "  aie.dma(S2MM, 0) [{ aie.dma_bd(%mb : !m) {bd_tag = 7} }] }\n"
                         "aie.runtime_sequence @other() { aiex.dma_configure_task(%c, MM2S, 0) { "
                         "aie.dma_bd(%b : !m) {bd_id = 1} } }");
    assert_int_equal(written(image, 0x221DE00), CONTROL_OUT_OF_ORDER);
    assert_null(write_to(image, 0x221D020));
    assert_int_equal(bd_get(CORE_SPEC, write_to(image, 0x221D040)->block.words, BD_USE_NEXT), 0);
    assert_int_equal(written(image, 0x21A0604), 2);
    assert_int_equal(bd_get(MEM_SPEC, write_to(image, 0x21A0000)->block.words, BD_OUT_OF_ORDER_ID),
                     2);
    arena_free(&build.arena);
}

TEST(a_rearm_binding_learns_its_head_and_repeat_count)
{
    struct build build = {.options.sequence = "rearm"};
    image_of(&build,
             "aie.mem(%c) { aie.dma(MM2S, 0) [{ aie.dma_bd(%b : !m) }] aie.dma(S2MM, 1, "
             "repeat_count = 4) [{ aie.dma_bd(%b : !m) }] }\n"
             "aie.objectfifo_rearm_binding @r channels(%c : index) locks(%l : index) {channel_dirs "
             "= array<i32: 0>, channel_indices = array<i32: 1>, lock_inits = array<i32: 1>}\n"
             "aie.runtime_sequence @rearm() { aiex.dma_channel_reset_for(@r) }");
    assert_int_equal(written(&(struct image){.config = build.program.sequence}, 0x221DE0C),
                     0x40001);
    arena_free(&build.arena);
}

static const struct direct_flow *flow_into(const struct image *image, unsigned row,
                                           unsigned channel)
{
    VEC_FOR (flow, image->flows)
        if (flow->to.tile.row == row && flow->to.port.bundle == BUNDLE_DMA &&
            flow->to.port.channel == channel)
            return flow;
    return NULL;
}

TEST(only_flows_without_a_route_are_direct)
{
    struct build build = {0};
    const struct image *image = image_of(
        &build,
        "aie.switchbox(%c) { %a = aie.amsel<2> (1) aie.masterset(DMA : 0, %a) aie.packet_rules(DMA "
        ": 0) { aie.rule(30, 4, %a) } aie.connect<DMA : 1, DMA : 1> }\n"
        "aie.packet_flow(5) { aie.packet_source<%c, DMA : 0> aie.packet_dest<%c, DMA : 0> }\n"
        "aie.flow(%c, DMA : 1, %c, DMA : 1)\n"
        "aie.shim_mux(%s) { aie.connect<DMA : 1, North : 7> } aie.flow(%s, South : 7, %m, DMA : "
        "2)\n"
        "aie.packet_flow(6) { aie.packet_source<%c, DMA : 0> aie.packet_dest<%m, DMA : 3> } "
        "{keep_pkt_header = true}");
    assert_int_equal(written(image, 0x223F004), 0xC0000092);
    assert_int_equal(written(image, 0x223F210), 0x041E0112);
    assert_int_equal(written(image, 0x223F008), 0x80000002);
    assert_int_equal(written(image, 0x201F000), 0x4000);
    assert_null(flow_into(image, 2, 0));
    assert_null(flow_into(image, 2, 1));
    assert_int_equal(flow_into(image, 1, 2)->from.port.bundle, BUNDLE_DMA);
    assert_true(flow_into(image, 1, 3)->keeps_header);
    arena_free(&build.arena);
}

TEST(a_circuit_can_carry_the_tokens)
{
    struct build build = {0};
    const struct image *image = image_of(&build, "aie.flow(%s, CTRL : 0, %s, SOUTH : 0)");
    assert_int_equal(image->flows.count, 1);
    assert_false(image->flows.items[0].is_packet);
    assert_int_equal(
        image_of(&build, "aie.switchbox(%s) { aie.connect<CTRL : 0, SOUTH : 0> }")->flows.count, 0);
    arena_free(&build.arena);
}

TEST(cascades_join_cores_that_face_each_other)
{
    struct build build = {0};
    const struct image *image =
        image_of(&build, "%x = aie.tile(2, 2) %y = aie.tile(1, 3) %z = aie.tile(2, 3)\n"
                         "aie.core(%c) { } aie.core(%x) { } aie.core(%y) { aie.put_cascade(%n : "
                         "i32) } aie.core(%z) { }\n"
                         "aie.cascade_flow(%c, %x) aie.configure_cascade(%z, North, South)");
    assert_int_equal(image->cascades.count, 2);
    assert_int_equal(image->cascades.items[0].to.col, 2);
    assert_int_equal(image->cascades.items[1].from.row, 3);
    assert_int_equal(image->cascades.items[1].to.col, 1);
    arena_free(&build.arena);
}

TEST(fifos_are_recovered_from_names)
{
    struct build build = {0};
    const struct image *image = image_of(
        &build,
        "%x = aie.buffer(%c) {sym_name = \"w_1_cons_buff_0\"} : !m %y = aie.buffer(%m) {sym_name = "
        "\"in_0_cons_buff_0\"} : !m\n"
        "aie.lock(%c, 0) {sym_name = \"w_1_cons_prod_lock_0\"} aie.lock(%m, 0) {sym_name = "
        "\"in_0_cons_cons_lock\"}\n"
        "aie.mem(%c) { aie.dma(S2MM, 0) [{ aie.dma_bd(%x : !m) }] }\n"
        "aie.memtile_dma(%m) { aie.dma(S2MM, 0) [{ aie.dma_bd(%y : !m) }] aie.dma(MM2S, 0) [{ "
        "aie.dma_bd(%y : !m) }] }\n"
        "aie.shim_dma_allocation @in_0_shim_alloc(%s, MM2S, 0) aie.flow(%s, DMA : 0, %m, DMA : 0)\n"
        "aie.switchbox(%m) { aie.connect<DMA : 0, North : 1> }\n"
        "aie.switchbox(%c) { aie.connect<South : 1, DMA : 0> aie.connect<South : 1, North : 0> }");
    struct tile shim = {1, 0}, mem = {1, 1}, core = {1, 2};
    assert_string_equal(image_lock(image, tile_lock(core, 0))->fifo, "w");
    assert_int_equal(image_lock(image, tile_lock(core, 0))->counts, COUNTS_FREE_OBJECTS);
    assert_string_equal(image_lock(image, tile_lock(mem, 0))->fifo, "in_0");
    assert_int_equal(image_lock(image, tile_lock(mem, 0))->counts, COUNTS_FULL_OBJECTS);
    assert_string_equal(image_lock(image, tile_lock(core, 3))->name, "l");
    assert_null(image_buffer_at(image, core, 2048)->fifo);
    assert_string_equal(image_channel(image, channel_actor(shim, MM2S, 0))->name, "in_0");
    assert_string_equal(image_channel(image, channel_actor(mem, MM2S, 0))->name, "w");
    arena_free(&build.arena);
}

TEST(an_unknown_op_is_a_gap_only_if_it_could_matter)
{
    struct build build = {0};
    image_of(&build, "air.channel @x [1, 1]\naie.plio(0)\nsome.wrapper {\naie.novelty\n}\n");
    assert_int_equal(build.program.gaps.count, 2);
    g_assert_nonnull(build.program.gaps.items);
    assert_int_equal(build.program.gaps.items[0].origin->line, 4);
    assert_true(compile_file(&build, "aie.device(npu1) { aie.tile(4, 2) }"));
    assert_int_equal(build.program.device->columns, 5);
    assert_contains(build.program.gaps.items[0].message, "no runtime sequence");
    arena_free(&build.arena);
}

TEST(the_device_and_sequence_are_chosen)
{
    static const char text[] =
        "aie.device(npu1) @idle { }\n"
        "aie.device(npu2) @a { aie.runtime_sequence @p(%n: i32, %x: memref<2x3xbf16>) { } "
        "aie.runtime_sequence @q(%y: memref<?xui8>) { } }\n"
        "aie.device(npu2) @b { aie.runtime_sequence @r(%z: memref<1xf32>) { } }";
    struct build build = {0};
    assert_true(compile_file(&build, text));
    g_assert_nonnull(build.program.boot);
    assert_int_equal(build.program.boot->pdi_id, 2);
    assert_int_equal(build.program.args.count, 1);
    assert_int_equal(build.program.args.items[0].bytes, 12);
    assert_int_equal(build.program.args.items[0].element.kind, ELEMENT_BFLOAT);
    assert_contains(build.findings.assumptions.items[1], "@p, of @p, @q");
    build.options.sequence = "@r";
    assert_true(compile_file(&build, text));
    assert_string_equal(build.program.boot->name, "b");
    build.options.device = "a";
    assert_false(compile_file(&build, text));
    assert_contains(last_message(&build), "no sequence @r here; the choices are: @p, @q");
    build.options.device = "c";
    assert_false(compile_file(&build, text));
    assert_contains(last_message(&build), "@idle, @a, @b");
    assert_false(compile_file(&build, "module { }"));
    assert_false(compile_file(&build, "aie.device(xcvc1902) { }"));
    assert_false(compile_file(&build, "aie.tile(0, 0)"));
    assert_contains(last_message(&build), "inside an aie.device");
    arena_free(&build.arena);
}

TEST(foreign_instructions_find_their_ops)
{
    static const char ops[] =
        "aie.runtime_sequence @run(%a: !m) {\n"
        "%t = aiex.dma_configure_task(%s, MM2S, 0) { aie.dma_bd(%a : !m) } {issue_token = true}\n"
        "aiex.dma_start_task(%t)\naiex.dma_await_task(%t)\naiex.dma_await_task(%t) }";
    static const uint32_t words[BD_WORDS];
    /* This compiler chose BD 5, wrote it twice, and polled. Ours refuses the second await. */
    struct insn given[] = {
        {OP_WRITE, .address = 0x201D0A4},
        {OP_BLOCK_WRITE, .address = 0x201D0A0, .block = {words, BD_WORDS}},
        {OP_MASK_POLL, .address = 0x201D228},
        {OP_WRITE, .address = 0x201D214, .value = QUEUE_TOKEN | 5},
        {OP_SYNC, .sync = {{1, 0}, 1, 1, MM2S, 0, NULL}},
        {OP_WRITE, .address = 0x221F000},
    };
    struct build build = {
        .options = {.sequence = "run",
                    .instructions = &(struct insn_list){given, G_N_ELEMENTS(given), 0}}};
    image_of(&build, ops);
    assert_int_equal(build.findings.list.count, 0);
    g_autoptr(GString) sound = g_string_new(ops);
    g_string_replace(sound, "\naiex.dma_await_task(%t) }", "}", 1);
    image_of(&build, sound->str);
    g_assert_nonnull(build.program.sequence.items);
    static const uint32_t lines[] = {4, 3, 4, 4, 5, 0};
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        const struct origin *origin = build.program.sequence.items[i].origin;
        assert_int_equal(origin ? origin->line : 0, lines[i]);
    }
    arena_free(&build.arena);
}
