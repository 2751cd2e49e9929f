/* Files that disagree are found, and what was not run is said. */
#include "model/ports.h"
#include "tests/load/fixture.h"
#include "tests/support/aie2_fields.h"
#include "tests/support/command.h"
#include "tests/support/npu.h"

#define GOOD "scenarios/add-one/design.mlir"
#define RELAY "scenarios/../tests/cli/relay.mlir"
#define EDIT(file, script) "sed '" script "' " file " >a.mlir && "
#define HELD "aiesim a.mlir insts.bin"
#define BUILD(file) "aiesim compile " file " -o insts.bin && "

/* The relay as another compiler would build it: other BD ids, lock ids and addresses, and routed.
 */
static const char relay_config[] =
    "lock mem 0,1 9 value=2\nlock mem 0,1 4 value=3\n"
    "bd mem 0,1 10 length=16 address=0x20100 next=3 acquire=1 acquire_lock=73 acquire_value=-1 "
    "release_lock=70 release_value=1\n"
    "bd mem 0,1 3 length=16 address=0x20110 next=10 acquire=1 acquire_lock=73 acquire_value=-1 "
    "release_lock=70 release_value=1\n"
    "bd mem 0,1 5 length=16 address=0x20100 next=6 acquire=1 acquire_lock=70 acquire_value=-1 "
    "release_lock=73 release_value=1\n"
    "bd mem 0,1 6 length=16 address=0x20110 next=5 acquire=1 acquire_lock=70 acquire_value=-1 "
    "release_lock=73 release_value=1\n"
    "push mem 0,1 S2MM 0 bd=10\npush mem 0,1 MM2S 0 bd=5\n";

static void put_relay_config(struct arena *arena)
{
    static const struct {
        uint8_t row;
        struct port from, to;
    } circuits[] = {{0, {BUNDLE_SOUTH, 3}, {BUNDLE_NORTH, 2}},
                    {1, {BUNDLE_SOUTH, 2}, {BUNDLE_DMA, 0}},
                    {1, {BUNDLE_DMA, 0}, {BUNDLE_SOUTH, 1}},
                    {0, {BUNDLE_NORTH, 1}, {BUNDLE_SOUTH, 2}}};
    g_autoptr(GString) steps = g_string_new(relay_config);
    for (size_t i = 0; i < G_N_ELEMENTS(circuits); i++) {
        struct tile tile = {0, circuits[i].row};
        const struct tile_spec *spec = device_tile(REAL_NPU, tile.row);
        uint32_t slave = (uint32_t)port_index(spec, SLAVE, circuits[i].from),
                 master = (uint32_t)port_index(spec, MASTER, circuits[i].to);
        g_string_append_printf(
            steps, "write %#x %#x\nwrite %#x %#x\n",
            reg_address(REAL_NPU, tile, (struct reg){REG_MASTER, .index = master}),
            PORT_ENABLE | slave,
            reg_address(REAL_NPU, tile, (struct reg){REG_SLAVE, .index = slave}), PORT_ENABLE);
    }
    for (enum direction direction = S2MM; direction <= MM2S; direction++)
        g_string_append_printf(
            steps, "write %#x %#x\n",
            reg_address(REAL_NPU, (struct tile){0},
                        (struct reg){.kind = direction == MM2S ? REG_MUX : REG_DEMUX}),
            field_put(SHIM_SPEC->ports->shim_dma[direction][0].mux_field, MUX_DMA));
    put_blob("built.pdi", make_pdi(arena, make_cdo(arena, steps->str), 0));
}

SCRATCH_READER_TEST(instructions_are_held_against_the_sequence)
{
    CHECK_EXAMPLES(
        {BUILD(RELAY) "aiesim " RELAY " insts.bin", 0, "ok: "},
        {EDIT(RELAY, "s/id = 7/id = 9/; s/1, 1, 1, 64..0, 0, 0, 1/1, 2, 1, 32][0, 32, 0, 1/") HELD,
         0, "ok: "},
        {EDIT(RELAY, "s/0 len = 64/0 len = 48/") HELD, 1,
         "a.mlir:44:9: error: mismatch: @in (shim 0,0 MM2S 0) reads 192 bytes in all here, but 256 "
         "in insts.bin"},
        {"aiesim a.mlir insts.bin --allow mismatch", 0, "allowed error: mismatch"},
        {EDIT(RELAY, "s/dma_bd(%a/dma_bd(%b/") HELD, 1,
         "byte 0 of argument 1 here, but byte 0 of argument 0"},
        {EDIT(RELAY, "s/1, 1, 1, 64..0, 0, 0, 1/1, 1, 8, 8][0, 0, 1, 8/") HELD, 1,
         "writes byte 32 of argument 1 here, but byte 4"},
        {EDIT(RELAY, "s/@in(%shim, MM2S, 0/@in(%shim, MM2S, 1/") HELD, 1, "2 channels differ"},
        {"(printf '[design]\\nmlir = a.mlir\\n[sequence]\\n'; aiesim dump insts.bin) >own.ini && "
         "aiesim own.ini",
         0, "ok: "});
}

/* mlir-aie gives the task the BD that the copy has pinned, and so does aiesim in its name. */
SCRATCH_READER_TEST(a_miscompile_that_aiesim_repeats_is_found)
{
    CHECK_EXAMPLES({EDIT(RELAY, "s/id = 7/id = 0/") BUILD("--allocator upstream a.mlir") HELD, 1,
                    "reads byte 0 of argument 0 here, but byte 0 of argument 1"});
}

SCRATCH_READER_TEST(a_configuration_is_held_against_the_design)
{
#define BUILT "aiesim a.mlir built.pdi"
    put_relay_config(arena);
    CHECK_EXAMPLES(
        {"aiesim " RELAY " built.pdi", 0, "ok: "},
        {EDIT(RELAY, "s/init = 2/init = 1/") BUILT, 1,
         "a.mlir:7:14: error: mismatch: this lock of @in (mem 0,1 S2MM 0) starts at 1 here, but at "
         "2"},
        {EDIT(RELAY, "s/init = 3/init = 4/") BUILT, 1, "a.mlir:9:14: error: mismatch"},
        {EDIT(RELAY, "24s/len = 16/len = 8/") BUILT, 1, "a.mlir:24:7: error: mismatch"},
        {EDIT(RELAY, "24s/offset = 16/offset = 8/") BUILT, 1, "lies 32 bytes further on"},
        {EDIT(RELAY, "24s/16)/16 sizes = [4, 4] strides = [1, 4])/") BUILT, 1,
         "has d0_wrap=4 here, but 0"},
        {EDIT(RELAY, "24s/16)/16 sizes = [4, 4] strides = [4, 1])/") BUILT, 0, "ok: "},
        {EDIT(RELAY, "25s/full/spare/") BUILT, 1, "releases another lock"},
        {EDIT(RELAY, "26s/in0/in1/") BUILT, 1, "runs 2 BDs with a loop of 1 here"},
        {EDIT(RELAY, "12s/shim, DMA : 0/shim, DMA : 1/") BUILT, 1,
         "a.mlir:12:5: error: mismatch: shim 0,0 MM2S 1 sends to"},
        {EDIT(RELAY, "12d") BUILT, 1, "in built.pdi, but not here"},
        {BUILD(RELAY) EDIT(RELAY, "s/init = 2/init = 1/") "aiesim .", 1, "but at 2 in built.pdi"},
        {"rm insts.bin && aiesim .", 1, "but at 2 in built.pdi"},
        {"truncate -s 200 built.pdi && aiesim .", 0, "built.pdi is not held against the MLIR"});
}

SCRATCH_READER_TEST(a_changed_source_is_not_passed_over)
{
#define SOURCE(script, age) \
    "sed '" script "' " GOOD " >b/x.mlir && touch -d '" age "' b/x.mlir && aiesim b"
    CHECK_EXAMPLES(
        {"mkdir -p b/x.mlir.prj && cp " GOOD
         " b/x.mlir.prj/input_physical.mlir && aiesim compile " GOOD
         " -o b/insts.bin && " SOURCE("", "1 hour ago"),
         0, "held against its source, b/x.mlir"},
        {SOURCE("31s/len = 1024/len = 512/", "1 hour ago"), 1, "b/x.mlir:31:9: error: mismatch"},
        {"cd b/x.mlir.prj && aiesim .", 1, "x.mlir:31:9: error: mismatch"},
        {SOURCE("s/128/64/g", "1 hour ago"), 1, "has length=64 here, but 128"},
        {SOURCE("s/constant 1 : i32/constant 2 : i32/", "1 hour"), 0,
         "warning: mismatch: this file is newer"},
        {"cp " RELAY " b/other.mlir && aiesim b", 0, "not run: other.mlir"});
}

SCRATCH_READER_TEST(what_was_not_run_is_said)
{
    put_relay_config(arena);
    put_file("empty.txt", "06040100\n00000108\n00000000\n00000010\n");
    CHECK_EXAMPLES(
        {BUILD(GOOD) "aiesim insts.bin", 0,
         "a hang in the unknown cores is not ruled out (partial)"},
        {"aiesim insts.bin --json --set expect.coverage=partial", 0, "\"coverage\": \"partial\""},
        {"aiesim empty.txt", 3, "this stream is empty"},
        {EDIT(RELAY, "43,49d") "aiesim a.mlir", 0, "warning: unmodelled: this sequence is empty"},
        {"cat " GOOD " " RELAY " >a.mlir && aiesim a.mlir", 2, "a second device named @main"},
        {"(cat " GOOD "; sed 's/1col)/1col) @relay/' " RELAY ") >a.mlir && aiesim a.mlir", 0,
         "not @relay; --device"},
        {"(printf '[design]\\nmlir = " GOOD
         "\\n[sequence]\\n'; aiesim dump insts.bin | sed s/arg=1/arg=2/) >a.ini && aiesim a.ini",
         1, "writes argument 2, but there is no such argument"},
        {"aiesim a.ini --set arg2.size=4096", 0, "ok: "},
        {EDIT(RELAY, "12s/.*/aie.packet_flow(1) { aie.packet_source<%shim, DMA : 0> "
                     "aie.packet_dest<%relay, DMA : 0> }/; 44s/$/ {packet = "
                     "#aie.packet_info<pkt_type = 0, pkt_id = 1>}/") "aiesim a.mlir",
         0, "assumed: the router lets"},
        {EDIT(RELAY,
              "44s/64)/8)/; 48s/.*/&\\n&\\n&\\n&\\n&\\n&\\n&\\n&/") "aiesim a.mlir --nominal",
         0, "assumed: the compiler polls"});
}

SCRATCH_READER_TEST(a_setting_that_cannot_be_applied_is_refused)
{
    put_relay_config(arena);
    CHECK_EXAMPLES({BUILD(RELAY) "cp " RELAY " aie.mlir && aiesim . --set depths.in=3", 2,
                    "no such objectFIFO"},
                   {"aiesim . --sequence other", 2, "there is no sequence @other"},
                   {"aiesim . --allocator safe", 2, "compile.allocator cannot be applied"},
                   {"aiesim insts.bin --sequence other", 2, "design.sequence cannot be applied"},
                   {"aiesim aie.mlir --set arg1.value=3", 2, "is no scalar"},
                   {"printf '[design]\\nfolder = .\\n[compile]\\nreclaim_bds = true\\n' >a.ini && "
                    "aiesim a.ini",
                    0, "warning: compile.reclaim_bds cannot be applied"});
}

SCRATCH_READER_TEST(old_and_partial_files_are_read_as_they_were_meant)
{
#define DATA " --set arg0.init=iota --set arg1.expect=iota"
    CHECK_EXAMPLES(
        {EDIT(RELAY, "s/npu2_1col/ipu/; s/offset = 16/offset = 64/") "aiesim a.mlir" DATA, 0,
         "offsets of BDs count bytes"},
        {EDIT(RELAY, "s/npu2_1col/ipu/") "aiesim a.mlir" DATA, 0, "offsets of BDs count elements"},
        {EDIT(RELAY, "s/(0, 1)/(0, 2)/; s/memtile_dma/mem/; s/init = 3/init = 0/; s/full, "
                     "Acq/spare, Acq/") "aiesim a.mlir",
         3, "has no cores at all"},
        {EDIT(RELAY, "s/init = 2/init = 0/") "aiesim a.mlir", 1, "error: deadlock"});
}
