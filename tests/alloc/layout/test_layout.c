/* Placement, addresses, lock ids, control routes, parameters and traces. */
#include "alloc/layout/trace.h"
#include "tests/alloc/fifo/lowered.h"
#include "tests/support/test.h"

static const struct compile_options unchecked = {.skip_fifo_checks = true};

/* clang-format off */
/* A buffer named after the tile shows where that went. */
#define LOGICAL(name, kind, at) "%" #name " = aie.logical_tile<" #kind ">(" at ") "
#define MARKED(name, kind, at) \
    LOGICAL(name, kind, at) "%in_" #name " = aie.buffer(%" #name ") {sym_name = \"" #name "\"} : !m "
#define WORKER(name) MARKED(name, CoreTile, "?, ?")
#define FROM_TO(from, to) FIFO(from##_##to, "%" #from ", {%" #to "}, 1") OF_M
#define USES(user, owner) CORE("%" #user, "memref.load %in_" #owner "[%c0] : !m")

TEST(cores_fill_columns_around_their_constraints)
{
    static const struct lowering_case cases[] = {
        {WORKER(p) WORKER(q) MARKED(r, CoreTile, "0, 2") MARKED(t, CoreTile, "?, 4") MARKED(u, CoreTile, "3, ?"),
         "buffer p 0,3|buffer q 0,5|buffer r 0,2|buffer t 0,4|buffer u 3,2"},
        {WORKER(p) WORKER(q) "aie.cascade_flow(%p, %q)", "buffer p 0,2|buffer q 1,2"},
        {MARKED(p, CoreTile, "2, 4") WORKER(q) USES(q, p), "buffer q 2,3"},
        {WORKER(other) WORKER(p) WORKER(q) WORKER(r) WORKER(t) WORKER(hub)
         FROM_TO(p, hub) FROM_TO(q, hub) FROM_TO(r, hub) FROM_TO(t, hub),
         "buffer other 1,3|buffer p 0,2|buffer q 0,4|buffer hub 0,3"},
        {MARKED(p, CoreTile, "2, 4") "\n" MARKED(q, CoreTile, "5, ?") USES(q, p), "error 3: no free core tile|note 2: it shares a buffer"},
        {MARKED(p, CoreTile, "2, 4") "\n" MARKED(q, CoreTile, "2, 5") "aie.cascade_flow(%p, %q)", "error 2|its cascade|note 3"},
        {WORKER(p) LOGICAL(x, MemTile, "?, ?") LOGICAL(y, MemTile, "?, ?") LOGICAL(z, MemTile, "?, ?")
         FROM_TO(x, p) FROM_TO(y, p) FROM_TO(z, p), "error 2: this needs 3 S2MM and 0 MM2S channels"},
        {LOGICAL(p, MemTile, "0, 2"), "error 2: row 2 has no mem tiles"},
        {LOGICAL(p, ShimPLTile, "?, ?"), "error 2|must be given its coordinates"},
    };
    CHECK_LOWERING("", &unchecked, cases);
    static const struct lowering_case limited[] = {{WORKER(p) WORKER(q), "buffer p 0,2|buffer q 1,2"}};
    CHECK_LOWERING("", &(struct compile_options){.cores_per_column = 1}, limited);
}

#define SHIM(name) LOGICAL(name, ShimNOCTile, "?, ?")
#define FAR_CORES MARKED(p, CoreTile, "2, 2") MARKED(q, CoreTile, "6, 2")

TEST(mem_tiles_and_shims_go_near_those_they_serve)
{
    static const struct lowering_case cases[] = {
        {SHIM(s) MARKED(m, MemTile, "?, ?") FROM_TO(s, m) FIFO(f, "%m, {%p, %q}, 1") OF_M LINK("[@s_m] -> [@f] ([] [])"),
         "buffer m 4,1|flow 4,0 DMA 0 to 4,1"},
        {SHIM(x) SHIM(y) SHIM(z) FROM_TO(x, p) FROM_TO(y, p) FROM_TO(z, q), "flow 2,0 DMA 0|flow 2,0 DMA 1|flow 6,0 DMA 0"},
        {SHIM(x) SHIM(y) "aie.flow(%x, DMA : 0, %p, DMA : 0) aie.flow(%x, DMA : 1, %p, DMA : 1) "
         "aie.packet_flow(1) { aie.packet_source<%y, DMA : 0> aie.packet_dest<%p, Core : 0> }",
         "flow 2,0 DMA 0|flow 1,0 DMA 0"},
        {MARKED(m, MemTile, "5, ?") FROM_TO(m, p), "buffer m 5,1"},
        {SHIM(x) FROM_TO(x, p) FROM_TO(x, q) FIFO(third, "%x, {%q}, 1") OF_M, "error 2: no shim tile has 0 S2MM and 3 MM2S"},
    };
    CHECK_LOWERING(FAR_CORES, &unchecked, cases);
}

#define BUFFER(name, tile, bytes, settings) \
    "aie.buffer(" tile ") {sym_name = \"" #name "\"" settings "} : memref<" #bytes "xi8> "

TEST(buffers_spread_over_banks_or_lie_in_sequence)
{
    static const struct lowering_case cases[] = {
        {BUFFER(x, "%a", 4, "") BUFFER(y, "%a", 8, "") CORE("%a", ""), "buffer x 0,2 at 16384|buffer y 0,2 at 1024"},
        {BUFFER(x, "%a", 4, ", mem_bank = 2") BUFFER(y, "%a", 4, ", address = 32") BUFFER(z, "%a", 4, ""),
         "x 0,2 at 32768|y 0,2 at 32|z 0,2 at 64"},
        {BUFFER(x, "%a", 20000, "") BUFFER(y, "%a", 4, ", address = 64") BUFFER(z, "%a", 3, ", aligned = false"),
         "x 0,2 at 96|z 0,2 at 20096"},
        {"%e = aie.tile(1, 1) {allocation_scheme = \"basic-sequential\"} " BUFFER(x, "%e", 6, "") BUFFER(y, "%e", 4, ""),
         "x 1,1 at 0|y 1,1 at 8"},
        {BUFFER(x, "%a", 8, ", address = 0") BUFFER(y, "%a", 8, ", address = 0"), "accepted"},
        {BUFFER(x, "%a", 64, ", address = 0") "\n" BUFFER(y, "%a", 8, ", address = 32") BUFFER(z, "%a", 8, ""),
         "error 3: y starts at byte 32, inside x|note 2"},
        {BUFFER(x, "%a", 8, ", address = 0") BUFFER(y, "%a", 8, "") CORE("%a", ""), "error 2: x lies in the core's stack"},
        {BUFFER(x, "%a", 65000, "") CORE("%a", ""), "error 1: tile (0, 2) needs 66024 bytes|note 2: x takes 65000"},
        {"%e = aie.tile(1, 2) {allocation_scheme = \"bank-aware\"} " BUFFER(x, "%e", 20000, ""), "error 2|banks of 16384"},
        {BUFFER(x, "%s", 8, ""), "error 2: a buffer must lie"},
        {BUFFER(x, "%a", 8, ", address = 70000"), "error 2: address 70000"},
    };
    CHECK_LOWERING(TILES, &unchecked, cases);
}

#define FOUR(text) text text text text

TEST(locks_take_the_lowest_free_ids)
{
    static const struct lowering_case cases[] = {
        {"aie.lock(%a) {sym_name = \"own\"} aie.lock(%a, 1) " FIFO(f, "%a, {%b}, 1") OF_M,
         "f_prod_lock_0 is lock 0|f_cons_lock_0 is lock 2|own is lock 3"},
        {"aie.lock(%a, 1)\naie.lock(%a, 1)", "error 3: lock 1 of tile (0, 2) is declared twice|note 2"},
        {"aie.lock(%a, 16)", "error 2: a core tile has locks 0 to 15"},
        {FOUR(FOUR("aie.lock(%a) ")) "\naie.lock(%a)", "error 3: this needs a lock, and all 16"},
    };
    CHECK_LOWERING(TILES, &unchecked, cases);
}

#define WRITING(body) \
    BUFFER(rtp, "%a", 8, "") BUFFER(big, "%a", 40, "") BUFFER(small, "%a", 4, "") CORE("%a", "") \
    "aie.lock(%a) {sym_name = \"other\"} %go = aie.lock(%a) {sym_name = \"go\"} " \
    "aie.runtime_sequence() { " body " }"
#define SETTINGS "aiex.npu.rtp_write(@rtp, 1, 7) aiex.npu.rtp_write(@rtp, 0, 7) aiex.set_lock(%go, 1) "

static void check_with_writes(uint32_t second_word, uint32_t first_word, const char *expected)
{
    struct insn writes[] = {{.op = OP_WRITE, .address = 0x200000 + second_word},
                            {.op = OP_WRITE, .address = 0x200000 + first_word},
                            {.op = OP_WRITE, .address = 0x21F000}};
    struct lowering_case cases[] = {{WRITING(SETTINGS SETTINGS), expected}};
    CHECK_LOWERING(TILES, &(struct compile_options){.instructions = &((struct insn_list){writes, 3, 3})}, cases);
}

TEST(given_instructions_show_where_another_compiler_put_things)
{
    check_with_writes(16388, 16384, "rtp 0,2 at 16384|big 0,2 at 1024|small 0,2 at 32768|!assumed");
    check_with_writes(1092, 1088, "rtp 0,2 at 1088|big 0,2 at 1024|small 0,2 at 1120|!assumed");
    check_with_writes(1036, 1032, "rtp 0,2 at 1032|big 0,2 at 1040|small 0,2 at 1024|other is lock 1|go is lock 0");
    check_with_writes(2000, 3000, "assumed: the instructions were built with the buffer addresses|rtp 0,2 at 16384");
}

#define TOKEN_FLOW(id) \
    "aie.packet_flow(" #id ") { aie.packet_source<%s, TileControl : 0> aie.packet_dest<%s, South : 0> } "

TEST(each_shim_gets_one_route_for_its_tokens)
{
    static const struct lowering_case cases[] = {
        {"%s = aie.tile(1, 0)", "flow 1,0 TileControl 0 to 1,0 South 0 id 15 kept"},
        {"%s = aie.tile(1, 0) {controller_id = #aie.packet_info<pkt_type = 0, pkt_id = 4>} " TOKEN_FLOW(4), "id 4|!kept"},
        {"%s = aie.tile(1, 0) " TOKEN_FLOW(4), "id 4|id 15 kept"},
        {"%m = aie.tile(1, 1) %c = aie.tile(1, 2) %b = aie.buffer(%m) : !m aie.runtime_sequence() { "
         "aiex.dma_configure_task(%m, S2MM, 0) { aie.dma_bd(%b : !m) aie.end } {issue_token = true} }",
         "flow 1,1 TileControl 0 to 1,0 South 0 id 26 kept|!flow 1,2"},
    };
    CHECK_LOWERING("", &unchecked, cases);
    static const struct lowering_case overlaid[] = {
        {"%b = aie.tile(1, 3)", "flow 1,0 DMA 0 to 1,0 TileControl 0 id 15|flow 1,0 DMA 0 to 1,2 TileControl 0 id 27|"
                                "flow 1,0 DMA 1 to 1,3 TileControl 0 id 29|!1,4"},
        {"%b = aie.tile(1, 3)", "flow 1,0 TileControl 0 to 1,0 South 0"}};
    CHECK_LOWERING("", &(struct compile_options){.control_overlay = true}, overlaid);
}

#define PARAMETER(name, type) "aiex.scratchpad_parameter @" #name " : " #type " "
#define TWO(name) PARAMETER(name##0, i32) PARAMETER(name##1, i32)
#define EIGHT(name) TWO(name##0) TWO(name##1) TWO(name##2) TWO(name##3)
#define READ(name, type) "aiex.read_scratchpad_parameter @" #name " : " #type " "
#define SENDING(on_bd, on_start) \
    "aie.runtime_sequence(%host : !m) { %task = aiex.dma_configure_task(%s, MM2S, 0) { " \
    "aie.dma_bd(%host : !m offset = 0 len = 4) {" on_bd "} aie.end } aiex.dma_start_task(%task) {" on_start "} }"

TEST(parameters_reach_cores_and_descriptors)
{
    static const struct lowering_case cases[] = {
        {PARAMETER(p, i32) PARAMETER(q, bf16) CORE("%a", READ(q, bf16) READ(q, bf16)) "\naie.runtime_sequence() { }",
         "buffer __param_q_0_2 0,2 at 1024|scratchpad bytes=8 ; line 3|0x00200400 0x0|update 0x00200400|lock core 0,2 0 value=1"},
        {PARAMETER(p, i32) PARAMETER(q, i32) SENDING("offset_parameter = @q", ""), "scratchpad bytes=8|patch|update"},
        {PARAMETER(p, i32) CORE("%a", READ(p, i32)) "aie.runtime_sequence() { aiex.npu.load_pdi {device_ref = @main} }",
         "load-pdi|scratchpad"},
        {PARAMETER(p, i32) "aie.runtime_sequence() { }", "accepted|!scratchpad"},
        {SENDING("offset_parameter = @q", ""), "error 2: there is no scratchpad parameter @q"},
        {PARAMETER(p, i16) "\n" SENDING("offset_parameter = @p", ""), "error 3: @p must be an i32|note 2"},
        {PARAMETER(p, i32) "\n" CORE("%a", READ(p, i32)) SENDING("offset_parameter = @p", ""),
         "error 2: @p serves as an offset and as a value for a core"},
        /* S7 */
        {PARAMETER(p, i32) "\n" SENDING("length_parameter = @p, length_unit = 4", "repeat_parameter = @p"),
         "error 2: @p serves as a repeat count and as a length"},
        {PARAMETER(p, i32) "aie.runtime_sequence() { " READ(p, i32) "}", "error 2: only a core"},
        {PARAMETER(p, i32) "{state_table_idx = 32}", "error 2|room for 32"},
        {EIGHT(a) EIGHT(b) EIGHT(c) EIGHT(d) PARAMETER(p, i32) SENDING("offset_parameter = @p", ""),
         "scratchpad bytes=4|update"},
    };
    CHECK_LOWERING(TILES, &unchecked, cases);
}

#define TRACE(name, tile, body) \
    "aie.trace @" #name "(" tile ") { " body "\naie.trace.start broadcast = 15\naie.trace.stop broadcast = 14\n} "
#define STARTING(settings, name) \
    "aie.runtime_sequence(%out : !m) { aie.trace.host_config {buffer_size = 4096" settings "}\n" \
    "aie.trace.start_config @" #name " }"
#define GENERIC(op, properties) "\"aie.trace." op "\"() <{" properties "}> : () -> ()\n"
#define TO_SHIM(channel) "aie.flow(%m, DMA : " #channel ", %s, DMA : " #channel ") "

TEST(traces_become_flows_and_writes)
{
    static const struct lowering_case cases[] = {
        {TRACE(t, "%a", "aie.trace.mode \"Event-PC\"\naie.trace.event <\"INSTR_EVENT_0\">\naie.trace.event <\"PORT_RUNNING_1\">\n"
                        "aie.trace.port<1> port = DMA channel = 0 direction = S2MM") STARTING("", t),
         "argument of 64|argument of 4096|flow 0,2 Trace 0 to 0,0 DMA 1 id 1 kept|"
         "0x002340D4 0x00000001|0x002340D0 0x797A0001|0x0023FF00 0x00002100|0x002340E0 0x00004F21|0x00234000 0x00007A00|"
         "bd shim 0,0 15 length=1024|patch shim 0,0 15 arg=1|push shim 0,0 S2MM 1 bd=15 token|"
         "0x0003404C 0x0000007F|0x00034048 0x0000007E"},
        {TRACE(t, "%a", "aie.trace.packet type = mem") TRACE(u, "%m", "") TRACE(v, "%s", "aie.trace.packet id = 1 type = shimtile")
         TO_SHIM(1) STARTING(", reuse_output_buffer = true", v),
         "flow 0,2 Trace 1 to 0,0 DMA 0 id 3|flow 0,1 Trace 0 to 0,0 DMA 0 id 2|0x000340D0 0x7E7F0000|"
         "0x00194000 0x00009D00|arg=0 offset=64|!argument of 4096"},
        {TRACE(t, "%a", "aie.trace.edge_event<1> event = <\"LOCK_STALL\"> trigger = BOTH\n"
                        "aie.trace.combo_event<1> <\"LOCK_STALL\"> OR <CoreEventAIE2::INSTR_VECTOR>") STARTING("", t),
         "0x00234400 0x251A0000|0x00234404 0x00000200|0x00234408 0x061A0000"},
        {TRACE(t, "%a", GENERIC("mode", "mode = 1") GENERIC("port", "slot = 1, port = 1, channel = 0, direction = 0")
                        GENERIC("combo_event", "slot = 1, eventA = \"LOCK_STALL\", logic = 2, eventB = \"INSTR_VECTOR\"")
                        GENERIC("edge_event", "slot = 1, event = \"LOCK_STALL\", trigger = 3")) STARTING("", t),
         "0x00234404 0x00000200|0x00234408 0x061A0000|0x002340D0 0x797A0001|0x0023FF00 0x00002100|!warning"},
        {TRACE(t, "%a", GENERIC("packet", "type = 1")) STARTING("", t), "flow 0,2 Trace 1"},
        {"aie.trace.config @t(%a) packet_type = mem { aie.trace.reg register = \"Trace_Event0\" value = 7\n"
         "aie.trace.reg register = \"Trace_Event0\" field = \"Trace_Event1\" value = \"TRUE\"\n"
         "aie.trace.reg register = \"Other\" value = 1\n}" STARTING("", t), "warning 4|write 0x002140E0 0x00000107|!Trace"},
        {TRACE(t, "%a", "aie.trace.event <\"NO_SUCH\">") STARTING("", t), "warning 2|no such event|accepted"},

        {TRACE(t, "%a", "") "aie.runtime_sequence() { }", "error|needs aie.trace.host_config"},
        {"aie.trace @t(%a) { }", "error 2: a trace needs"},
        {TRACE(t, "%a", "aie.trace.packet id = 40 type = core"), "error 2|32 packet ids"},
        {TRACE(t, "%a", "") TRACE(u, "%a", ""), "error 5|the same trace unit|note 2"},
        {TRACE(t, "%a", "") STARTING(", egress_shim_col = 9", t), "error 5: column 9"},
        {TRACE(t, "%a", "") TO_SHIM(0) "aie.shim_dma_allocation @x(%s, S2MM, 1) " STARTING("", t), "error 5|both are taken"},
        {FIFO(f, "%m, {%s}, 1") OF_M FIFO(g, "%m, {%s}, 1") OF_M TRACE(t, "%a", "") STARTING("", t), "error 2|already has a source"},
        {TRACE(t, "%a", "") STARTING("", u), "error 6: there is no trace @u"},
    };
    CHECK_LOWERING(TILES, &unchecked, cases);
}
/* clang-format on */

TEST(events_have_the_drivers_numbers)
{
    assert_int_equal(event_number(UNIT_CORE, "PROCESSOR_BUS_ERROR"), 72);
    assert_int_equal(event_number(UNIT_MEMORY, "DMA_MM2S_1_MEMORY_STARVATION"), 42);
    assert_int_equal(event_number(UNIT_MEMORY, "LOCK_SEL7_EQUAL_TO_VALUE"), 75);
    assert_int_equal(event_number(UNIT_SHIM, "BROADCAST_A_15"), 125);
    assert_int_equal(event_number(UNIT_MEM_TILE, "DMA_S2MM_SEL1_FINISHED_BD"), 26);
    assert_int_equal(event_number(UNIT_MEM_TILE, "CONFLICT_DM_BANK_15"), 127);
    assert_int_equal(event_number(UNIT_SHIM, "LOCK_6_REL"), NO_EVENT);
    assert_int_equal(event_number(UNIT_MEMORY, "PORT_IDLE_0"), NO_EVENT);
}
