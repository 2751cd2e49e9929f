/* From several files to one Program: roles, devices, images, and files that do not fit. */
#include "load/load.h"
#include "tests/load/fixture.h"

struct outcome {
    bool loaded;
    struct program program;
    const char *said; /* messages, assumptions and gaps */
};

/* The files are named a, b, c... so that only their content can tell them apart. */
static struct outcome load_with(struct findings *findings, struct compile_options options,
                                const struct blob *blobs, size_t count)
{
    struct inputs inputs = {0};
    struct outcome outcome = {.loaded = true};
    for (size_t i = 0; i < count && outcome.loaded; i++) {
        const char name[] = {(char)('a' + i), 0};
        outcome.loaded =
            inputs_add_file(&inputs, file_from_bytes(name, blobs[i].bytes, blobs[i].size, findings),
                            ROLE_ANY, findings);
    }
    outcome.loaded = outcome.loaded && inputs_load(&inputs, &options, &outcome.program, findings);
    VEC_FOR (gap, outcome.program.gaps)
        findings_assume(findings, "gap: %s", gap->message);
    outcome.said = take_messages(findings);
    return outcome;
}

#define LOAD_WITH(option, ...)                                                          \
    load_with(findings, (struct compile_options){option}, (struct blob[]){__VA_ARGS__}, \
              sizeof((struct blob[]){__VA_ARGS__}) / sizeof(struct blob))
#define LOAD(...) LOAD_WITH(.device = NULL, __VA_ARGS__)
#define SAMPLE(name) sample_named(arena, name)
#define STREAM(device, ...) make_stream(arena, device, STREAM_0_1, arena_printf(arena, __VA_ARGS__))
#define PDI(steps) make_pdi(arena, make_cdo(arena, steps), 0)

static void assert_boots_loopback(struct arena *arena, struct outcome outcome)
{
    struct insn_list config = parse_steps(arena, loopback_config);
    assert_true(outcome.loaded);
    assert_non_null(outcome.program.boot);
    assert_string_equal(listing_of(arena, &outcome.program.boot->config),
                        listing_of(arena, &config));
    assert_string_equal(listing_of(arena, &outcome.program.sequence), loopback_steps);
}

static void assert_refused(struct outcome outcome, const char *cause)
{
    assert_false(outcome.loaded);
    assert_contains(outcome.said, cause);
}

READER_TEST(instructions_alone_have_no_boot_image)
{
    struct outcome outcome = LOAD(SAMPLE("insts.txt"));
    assert_string_equal(outcome.said, "");
    assert_null(outcome.program.boot);
    assert_string_equal(outcome.program.device->name, "npu1");
    assert_int_equal(outcome.program.args.count, 2);
    assert_int_equal(outcome.program.args.items[1].bytes, 0);
}

READER_TEST(any_configuration_goes_with_instructions_in_either_order)
{
    static const char *const names[] = {"config.bin", "init.cdo", "main.pdi", "final.xclbin"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        assert_boots_loopback(arena, LOAD(SAMPLE(names[i]), SAMPLE("insts.bin")));
        assert_boots_loopback(arena, LOAD(SAMPLE("insts.bin"), SAMPLE(names[i])));
    }
    struct outcome outcome = LOAD(SAMPLE("main.pdi"), SAMPLE("final.xclbin"), SAMPLE("insts.bin"));
    assert_boots_loopback(arena, outcome);
    assert_contains(outcome.said, "a is not used: b gives the configuration");
    assert_string_equal(outcome.program.device->name, "npu2_1col");
}

READER_TEST(cdos_are_merged_in_the_order_of_a_build)
{
    struct outcome outcome =
        LOAD(make_cdo(arena, "core-control core 0,2 enable"), SAMPLE("init.cdo"),
             make_cdo(arena, "blockwrite 0x00220000 1"), SAMPLE("insts.bin"));
    const struct insn_list *config = &outcome.program.boot->config;
    assert_int_equal(config->items[0].address, 0x00220000);
    assert_int_equal(config->items[config->count - 1].address, 0x00232000);
}

READER_TEST(an_old_stream_that_claims_npu1_may_be_for_npu2)
{
    struct blob pdi = SAMPLE("main.pdi");
    struct outcome outcome = LOAD(SAMPLE("insts.txt"), make_xclbin(arena, 8, &pdi, 1));
    assert_string_equal(outcome.program.device->name, "npu2");
    assert_contains(outcome.said, "as all did before March 2025");
    outcome = LOAD_WITH(.device = "NPU2_4col", SAMPLE("insts.txt"));
    assert_string_equal(outcome.program.device->name, "npu2_4col");
    assert_string_equal(LOAD(STREAM("npu", "%s", loopback_steps)).program.device->name, "npu1");
    assert_refused(LOAD_WITH(.device = "npu1", SAMPLE("insts.bin")), "are for npu2");
    assert_refused(LOAD_WITH(.device = "npu2", SAMPLE("legacy.txt")), "are for npu1");
    assert_refused(LOAD_WITH(.device = "npu3", SAMPLE("insts.bin")), "there is no device npu3");
    assert_refused(LOAD_WITH(.device = "xcve2802", SAMPLE("insts.bin")), "is not an NPU");
}

READER_TEST(a_stream_from_another_build_is_noticed)
{
    assert_refused(LOAD(SAMPLE("final.xclbin"), STREAM("npu2", "sync shim 3,0 S2MM 0")),
                   "uses column 3, and a has only 1 column; they cannot be from the same build");
    struct outcome outcome =
        LOAD(SAMPLE("final.xclbin"),
             STREAM("npu2", "push shim 0,0 MM2S 1 bd=0\npush shim 0,0 S2MM 1 bd=0"));
    assert_true(outcome.loaded);
    assert_contains(outcome.said, "warning: this starts shim 0,0 S2MM 1, which a does not connect");
    assert_contains(outcome.said, "1 more shim channel");
    assert_refused(
        LOAD_WITH(.device = "npu2_1col", PDI("lock mem 2,1 0 value=1"), SAMPLE("insts.bin")),
        "configures 3 columns");
}

READER_TEST(files_that_cannot_go_together_are_refused)
{
    assert_refused(LOAD(SAMPLE("insts.bin"), SAMPLE("insts.txt")), "b is for npu1, and a for npu2");
    assert_refused(LOAD(SAMPLE("config.bin")), "no instructions to run");
    assert_refused(LOAD(SAMPLE("main.pdi"), SAMPLE("main.pdi"), SAMPLE("insts.bin")),
                   "a and b are both configurations");
    assert_refused(LOAD(blob_of(arena, "module", 6), blob_of(arena, "module", 6)), "both MLIR");
    assert_refused(LOAD(blob_of(arena, "?", 1)), "this is not a scenario");
    static const char *const strays[][2] = {
        {"write 0x10000000 0", "names a tile that no NPU has"},
        {"blockwrite 0x000FFFFC 1 2", "runs past the end of its tile"},
        {"patch shim 0,0 0 arg=255", "past the limit of 255"},
        {"sync-at channel=6", "a channel that no tile has"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(strays); i++)
        assert_refused(LOAD(STREAM("npu2", "%s", strays[i][0])), strays[i][1]);
}

READER_TEST(a_file_in_the_wrong_role_is_refused)
{
    const struct {
        struct blob blob;
        enum role role;
        const char *message;
    } cases[] = {
        {SAMPLE("insts.bin"), ROLE_CONFIG, "a runtime sequence (it waits"},
        {SAMPLE("final.xclbin"), ROLE_INSTRUCTIONS, "an xclbin, where instructions are needed"},
        {SAMPLE("insts.bin"), ROLE_MLIR, "where MLIR is needed"},
        {blob_of(arena, "[run]", 5), ROLE_CONFIG, "a scenario, where a configuration is needed"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct blob blob = cases[i].blob;
        assert_false(inputs_add_file(&(struct inputs){0},
                                     file_from_bytes("a", blob.bytes, blob.size, findings),
                                     cases[i].role, findings));
        assert_contains(take_messages(findings), cases[i].message);
    }
}

READER_TEST(of_several_pdis_the_one_that_fits_is_taken)
{
    struct blob pdis[] = {PDI("mux shim 0,0 mm2s1=1"), SAMPLE("main.pdi"), SAMPLE("main.pdi")};
    struct outcome outcome = LOAD(make_xclbin(arena, 1, pdis, 2), SAMPLE("insts.bin"));
    assert_boots_loopback(arena, outcome);
    assert_contains(outcome.said, "are for pdi.1 of a");
    struct blob twins = make_xclbin(arena, 1, pdis, 3);
    outcome = LOAD(twins, SAMPLE("insts.bin"));
    assert_null(outcome.program.boot);
    assert_contains(outcome.said, "design.device=NAME from pdi.1, pdi.2");
    assert_boots_loopback(arena, LOAD_WITH(.device = "pdi.2", twins, SAMPLE("insts.bin")));
    assert_refused(LOAD_WITH(.device = "pdi.7", twins, SAMPLE("insts.bin")), "nor one of: pdi.0");
}

READER_TEST(a_full_elf_starts_at_main)
{
    struct outcome outcome = LOAD(SAMPLE("full.elf"));
    assert_string_equal(outcome.said, "");
    assert_int_equal(outcome.program.sequence.items->op, OP_LOAD_PDI);
    assert_int_equal(outcome.program.boot->config.count, 0);
    assert_int_not_equal(program_image(&outcome.program, 2)->config.count, 0);
    outcome = LOAD_WITH(.sequence = "other", SAMPLE("full.elf"));
    assert_string_equal(listing_of(arena, &outcome.program.sequence), loopback_steps);
    assert_null(outcome.program.boot);
    assert_refused(LOAD_WITH(.sequence = "run", SAMPLE("full.elf")), ".ctrltext.1 (run of main)");
    assert_refused(LOAD_WITH(.sequence = "walk", SAMPLE("full.elf")), "no such stream");
    const struct elf_section lacking = {".ctrltext.0", STREAM("npu2", "load-pdi id=4"), "main"};
    assert_refused(LOAD(make_elf(arena, &lacking, 1)), "loads PDI 4, which the ELF does not hold");
}

READER_TEST(bare_pdis_are_matched_only_by_elimination)
{
    struct blob loading = STREAM("npu2", "load-pdi id=2\n%s", loopback_steps);
    struct outcome outcome = LOAD(loading, PDI(""), SAMPLE("main.pdi"));
    assert_contains(outcome.said, "PDI 2 is c");
    assert_non_null(outcome.program.boot);
    outcome = LOAD(loading, SAMPLE("main.pdi"), SAMPLE("main.pdi"));
    assert_contains(outcome.said, "gap: it is not known which configuration PDI 2 is");
    assert_null(outcome.program.boot);
    outcome = LOAD(STREAM("npu2", "load-pdi id=1\n%score-control core 0,4 enable\n%s",
                          loopback_config, loopback_steps));
    assert_contains(outcome.said, "PDI 1 is empty");
    assert_true(program_image(&outcome.program, 1)->cores.items->dormant);
    assert_int_equal(program_image(&outcome.program, 1)->cores.items->tile.row, 4);
    assert_int_equal(program_image(&outcome.program, 1)->config.count, 0);
}

READER_TEST(a_core_that_the_stream_enables_is_expected)
{
    struct outcome outcome = LOAD(
        SAMPLE("main.pdi"), STREAM("npu2", "core-control core 0,3 enable\n%s", loopback_steps));
    assert_int_equal(outcome.program.boot->cores.count, 1);
    assert_true(outcome.program.boot->cores.items->dormant);
}

READER_TEST(a_recorded_channel_enable_keeps_the_mode)
{
    static const char mode[] = "control mem 0,1 S2MM 0 out_of_order\n";
    struct outcome outcome =
        LOAD(STREAM("npu2", "%s%scontrol mem 0,1 S2MM 0 value=1", loopback_config, mode),
             SAMPLE("insts.bin"));
    assert_true(g_str_has_suffix(listing_of(arena, &outcome.program.boot->config), mode));
    assert_contains(outcome.said, "change nothing, as in a PDI");
}

READER_TEST(an_unmodelled_configuration_command_is_a_gap)
{
    assert_contains(LOAD(make_raw_cdo(arena, WORDS(arena, 0x999)), SAMPLE("insts.bin")).said,
                    "gap: this configuration command is not modelled");
    assert_contains(LOAD(make_cdo(arena, "write 0x00232038 1"), SAMPLE("insts.bin")).said,
                    "gap: this lets a core write registers");
}

READER_TEST(control_packets_become_the_buffer_that_is_sent)
{
    struct blob sending = STREAM("npu2",
                                 "%sbd shim 0,0 2 length=9\npatch shim 0,0 2 arg=2 offset=24\n"
                                 "push shim 0,0 MM2S 1 bd=2",
                                 loopback_steps);
    struct blob packets = make_packets(arena, 5);
    const struct elf_section sections[] = {{".ctrltext", sending, NULL},
                                           {".ctrldata", packets, NULL}};
    const struct outcome outcomes[] = {LOAD(packets, sending), LOAD(make_elf(arena, sections, 2))};
    for (size_t i = 0; i < G_N_ELEMENTS(outcomes); i++) {
        const struct host_buffer *buffer = &outcomes[i].program.args.items[2];
        assert_int_equal(buffer->bytes, packets.size);
        assert_memory_equal(buffer->contents, packets.bytes, packets.size);
    }
    assert_contains(LOAD(make_packets(arena, 50), sending).said, "gap: no host buffer");
}

static struct blob design(struct arena *arena, const char *device)
{
    const char *text = arena_printf(arena,
                                    "module { aie.device(%s) {\n"
                                    "  %%shim = aie.tile(0, 0)\n  %%mem = aie.tile(0, 1)\n"
                                    "  %%lock = aie.lock(%%mem, 0) {init = 1 : i32}\n"
                                    "  aie.flow(%%shim, DMA : 0, %%mem, DMA : 0)\n"
                                    "  aie.flow(%%mem, DMA : 0, %%shim, DMA : 0)\n"
                                    "  aie.runtime_sequence(%%in: memref<16xi32>) {}\n} }",
                                    device);
    return blob_of(arena, text, strlen(text));
}

READER_TEST(mlir_gives_the_design_for_instructions)
{
    struct outcome outcome = LOAD(SAMPLE("insts.txt"), SAMPLE("main.pdi"), design(arena, "npu2"));
    assert_true(outcome.loaded);
    assert_null(strstr(outcome.said, "warning"));
    assert_contains(outcome.said, "the stream is for npu2");
    assert_contains(outcome.said, "mem 0,1 S2MM 0 starts with 0 tasks here, but with 1 in b");
    assert_int_equal(outcome.program.args.count, 2);
    assert_int_equal(outcome.program.args.items->bytes, 64);
    assert_contains(LOAD(STREAM("npu1", "%s", loopback_steps), design(arena, "npu2")).said,
                    "warning: these instructions say npu1");
    assert_refused(LOAD(SAMPLE("insts.bin"), design(arena, "npu1")),
                   "are for npu2, and b is for npu1");
}

READER_TEST(an_expanded_load_does_not_configure_twice)
{
    struct outcome outcome = LOAD(design(arena, "npu2"), STREAM("npu2", "load-pdi id=1\n%s%s",
                                                                loopback_config, loopback_steps));
    assert_true(outcome.loaded);
    const struct program *program = &outcome.program;
    assert_int_equal(program_image(program, program->sequence.items->value)->config.count, 0);
}

READER_TEST(expanded_loads_run_the_cores_of_the_devices_in_order)
{
    static const char text[] =
        "module {\n"
        "aie.device(npu2) { aie.runtime_sequence() {\n"
        "  aiex.npu.load_pdi {device_ref = @late}\n  aiex.npu.load_pdi {device_ref = @early}\n} }\n"
        "aie.device(npu2) @early { %t = aie.tile(0, 2)\n aie.core(%t) { aie.end } }\n"
        "aie.device(npu2) @late { %t = aie.tile(0, 3)\n aie.core(%t) { aie.end } }\n}";
    struct outcome outcome =
        LOAD(blob_of(arena, text, strlen(text)),
             STREAM("npu2", "load-pdi id=2\nmux shim 0,0 mm2s0=1\nload-pdi id=1\nmux shim 0,0 "
                            "mm2s0=1\nblockwrite 0x00220000 0"));
    assert_string_equal(outcome.said, "");
    const struct program *program = &outcome.program;
    for (size_t i = 0; i < 2; i++) {
        const struct image *image = program_image(program, program->sequence.items[2 * i].value);
        assert_int_equal(image->config.count, 0);
        assert_int_equal(image->cores.items->tile.row, 3 - i);
    }
    assert_int_equal(program->sequence.items[4].op, OP_NOTHING);
}
