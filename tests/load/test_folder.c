/* Which files are taken from a folder, and what is said when there is no one answer. */
#include "load/load.h"
#include "tests/load/fixture.h"

#include <fcntl.h>
#include <sys/stat.h>

static const char source[] = "module { aie.device(npu2) { aie.runtime_sequence() {} } }";
static const char routed[] = "module { aie.device(npu2) { %t = aie.tile(0, 0) aie.switchbox(%t) {} "
                             "aie.runtime_sequence() {} } }";

#define PUT_SAMPLE(path, name) put_blob(path, sample_named(arena, name))
#define PUT_TEXT(path, text) put_blob(path, blob_of(arena, text, strlen(text)))

/* The choice, or the refusal. */
static const char *choice_in(const char *folder, struct findings *findings)
{
    struct inputs inputs = {0};
    return inputs_add(&inputs, folder, ROLE_ANY, NULL, findings) ? inputs.choice
                                                                 : take_messages(findings);
}

SCRATCH_READER_TEST(the_truest_files_of_a_build_are_taken)
{
    PUT_TEXT("p/build/notes.txt", "See aie.device(npu2) in aie.mlir");
    PUT_TEXT("p/build/lowered.mlir", "module { llvm.func @f() }");
    PUT_SAMPLE("p/build/insts.txt", "insts.txt");
    assert_string_equal(choice_in("p/build", findings),
                        "build folder p/build: took insts.txt; it has no MLIR");
    PUT_SAMPLE("p/build/aie.mlir.prj/init.bin", "init.cdo");
    put_blob("p/build/aie.mlir.prj/enable.bin", make_cdo(arena, "core-control core 0,2 enable"));
    assert_contains(choice_in("p/build", findings), "enable.bin, aie.mlir.prj/init.bin;");
    PUT_SAMPLE("p/build/final.xclbin", "final.xclbin");
    assert_contains(choice_in("p/build", findings), "took insts.txt, final.xclbin;");
    PUT_TEXT("p/build/aie.mlir", source);
    assert_contains(choice_in("p/build", findings), "took aie.mlir, insts.txt");
    PUT_TEXT("p/build/aie.mlir.prj/input_physical.mlir", routed);
    PUT_TEXT("p/build/aie.mlir.prj/later_physical.mlir",
             arena_printf(arena, "%s aie.core(%%t) {\n aie.end\n } {elf_file = \"a\"} address = 0",
                          routed));
    assert_contains(choice_in("p", findings),
                    "p/build: took aie.mlir.prj/input_physical.mlir, insts.txt");
    assert_contains(choice_in("p/build/aie.mlir.prj/", findings),
                    "aiecc project p/build/aie.mlir.prj/: took input_physical.mlir, ../insts.txt");
}

SCRATCH_READER_TEST(the_outermost_stream_is_taken)
{
    PUT_SAMPLE("f/a.bin", "insts.bin");
    PUT_SAMPLE("f/copy.bin", "insts.bin");
    assert_contains(choice_in("f", findings), "took a.bin;");
    put_blob("f/main.bin", make_stream(arena, "npu2", STREAM_0_1, "load-pdi id=1"));
    put_blob("f/empty.pdi", make_pdi(arena, make_cdo(arena, ""), 0));
    PUT_SAMPLE("f/one.pdi", "main.pdi");
    assert_contains(choice_in("f", findings), "took main.bin, one.pdi;");
    PUT_SAMPLE("f/aie.elf", "full.elf");
    assert_contains(choice_in("f", findings), "took aie.elf;");
}

SCRATCH_READER_TEST(several_builds_are_named_in_pairs)
{
    PUT_TEXT("f/aie_256.mlir.prj/input_physical.mlir", routed);
    PUT_TEXT("f/aie_512.mlir.prj/input_physical.mlir", arena_printf(arena, "%s\n", routed));
    assert_contains(choice_in("f", findings), "holds 2 builds");
    PUT_SAMPLE("f/insts_512.txt", "insts.txt");
    assert_contains(choice_in("f", findings),
                    "took aie_512.mlir.prj/input_physical.mlir, insts_512");
    assert_contains(choice_in("f/aie_256.mlir.prj", findings), "it has no instructions");
    PUT_SAMPLE("f/insts_256.txt", "insts.bin");
    const char *refusal = choice_in("f", findings);
    assert_contains(refusal, "aiesim 'f/insts_256.txt' 'f/aie_256.mlir.prj/input_physical.mlir'\n");
    assert_contains(refusal, "aiesim 'f/insts_512.txt' 'f/aie_512.mlir.prj/input_physical.mlir'\n");
    assert_contains(choice_in("f/aie_256.mlir.prj", findings), "../insts_256.txt");
    PUT_SAMPLE("g/insts.bin", "insts.bin");
    for (unsigned i = 1; i <= 9; i++) {
        struct blob pdi = sample_named(arena, "main.pdi");
        put_blob(arena_printf(arena, "g/%u a.xclbin", i), make_xclbin(arena, i, &pdi, 1));
    }
    refusal = choice_in("g", findings);
    assert_contains(refusal, "aiesim 'g/8 a.xclbin' 'g/insts.bin'\nand 1 more");
}

SCRATCH_READER_TEST(builds_are_counted_by_their_designs)
{
    const char *other = arena_printf(arena, "%s\n", routed);
    PUT_TEXT("f/input_with_addresses.mlir", other);
    PUT_TEXT("f/input_physical.mlir", routed);
    PUT_SAMPLE("f/insts.bin", "insts.bin");
    assert_contains(choice_in("f", findings), "took input_physical.mlir, insts.bin");

    PUT_TEXT("g/aie_256.mlir.prj/input_physical.mlir", routed);
    PUT_TEXT("g/aie_512.mlir.prj/input_physical.mlir", other);
    PUT_SAMPLE("g/insts.bin", "insts.bin");
    PUT_SAMPLE("g/insts_512.bin", "insts.bin");
    assert_contains(choice_in("g", findings),
                    "took aie_512.mlir.prj/input_physical.mlir, insts_512");
    PUT_SAMPLE("g/insts_256.bin", "insts.bin");
    assert_contains(choice_in("g", findings), "holds 2 builds");

    PUT_TEXT("h/a.mlir.prj/input_physical.mlir", routed);
    PUT_TEXT("h/b.mlir.prj/input.mlir", source);
    assert_contains(choice_in("h", findings), "holds 2 builds");
}

SCRATCH_READER_TEST(a_folder_with_nothing_to_run_says_so)
{
    PUT_TEXT("f/readme", "hello");
    assert_int_equal(mkfifo("f/pipe", 0600), 0);
    assert_contains(choice_in("f", findings), "holds no MLIR with an aie.device");
    PUT_SAMPLE("f/final.xclbin", "final.xclbin");
    assert_contains(choice_in("f", findings), "a configuration (final.xclbin) but no instructions");
    struct blob cut = sample_named(arena, "insts.bin");
    cut.size /= 2;
    put_blob("f/insts.bin", cut);
    assert_contains(choice_in("f", findings), "the stream is truncated");
    PUT_TEXT("f/insts.bin", "06030100\n00000104\noops\n");
    assert_contains(choice_in("f", findings), "eight hex digits");
    assert_contains(choice_in("absent", findings), "cannot read absent: No such file");
    assert_false(inputs_add(&(struct inputs){0}, "f", ROLE_MLIR, NULL, findings));
    assert_contains(take_messages(findings), "Is a directory");
}

SCRATCH_READER_TEST(packets_are_taken_only_if_they_are_sent)
{
    PUT_SAMPLE("f/insts.bin", "insts.bin");
    put_blob("f/long.bin", make_packets(arena, 50));
    assert_contains(choice_in("f", findings), "took insts.bin;");
    struct blob padded = blob_of(arena, NULL, 96);
    memcpy(padded.bytes, make_packets(arena, 5).bytes, 60);
    put_blob("f/sent.bin", padded);
    assert_contains(choice_in("f", findings), "took insts.bin, sent.bin;");
}

SCRATCH_READER_TEST(a_scenario_speaks_for_its_folder)
{
    struct inputs inputs = {0};
    PUT_SAMPLE("f/insts.bin", "insts.bin");
    PUT_TEXT("f/scenario.ini", "[design]\nfolder = .");
    assert_true(inputs_add(&inputs, "f", ROLE_ANY, NULL, findings));
    assert_string_equal(inputs.scenario->source.path, "f/scenario.ini");
    assert_int_equal(inputs.binaries.count, 0);
    assert_true(inputs_add(&inputs, "f", ROLE_ANY, NULL, findings));
    assert_int_equal(inputs.binaries.count, 1);
}

SCRATCH_READER_TEST(the_xclbin_stands_in_for_mlir_that_is_refused)
{
    struct inputs inputs = {0};
    struct program program = {0};
    PUT_SAMPLE("f/insts.bin", "insts.bin");
    PUT_SAMPLE("f/final.xclbin", "final.xclbin");
    PUT_TEXT("f/aie.mlir", "module { aie.device(npu2) {");
    assert_true(inputs_add(&inputs, "f", ROLE_ANY, NULL, findings));
    assert_true(inputs_load(&inputs, &(struct compile_options){0}, &program, findings));
    assert_int_equal(findings_verdict(findings), VERDICT_OK);
    assert_contains(take_messages(findings), "the cores are taken from f/final.xclbin");
    assert_int_not_equal(program.boot->config.count, 0);
}

SCRATCH_READER_TEST(the_latest_entry_is_the_newest_with_a_design)
{
    g_setenv("NPU_CACHE_HOME", "cache", TRUE);
    assert_null(latest_cache_entry(findings));
    PUT_TEXT("cache/d/.lock", "");
    assert_null(latest_cache_entry(findings));
    assert_contains(take_messages(findings), "holds no compiled design");
    static const time_t times[] = {20, 30, 10};
    for (size_t i = 0; i < G_N_ELEMENTS(times); i++) {
        const char *entry = arena_printf(arena, "cache/%c", (int)('a' + i));
        PUT_TEXT(arena_printf(arena, "%s/aie.mlir", entry), source);
        PUT_TEXT(arena_printf(arena, "%s/.lock", entry), "");
        utimensat(AT_FDCWD, entry, (struct timespec[]){{times[i], 0}, {times[i], 0}}, 0);
    }
    assert_contains(choice_in(latest_cache_entry(findings), findings), "IRON cache entry cache/b:");
}
