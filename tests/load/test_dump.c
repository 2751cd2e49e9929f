/* aiesim dump, and the limits on a file's size, through the command line. */
#include "load/file.h"
#include "model/registers.h"
#include "tests/load/fixture.h"
#include "tests/support/command.h"

static void put_samples(struct arena *arena)
{
    for (const struct sample *sample = make_samples(arena); sample->name; sample++)
        put_blob(sample->name, sample->blob);
}

static json_int_t number_at(json_t *root, const char *path)
{
    assert_true(json_is_integer(json_at(root, path)));
    return json_integer_value(json_at(root, path));
}

SCRATCH_READER_TEST(each_format_is_listed)
{
    static const char *const cases[][2] = {
        {"insts.bin", "7 ops, 2 queue pushes; the shims send 64 bytes and receive 64"},
        {"insts.bin", " ; byte 112\n"},
        {"insts.txt", " ; line 5\n"},
        {"legacy.txt", "version legacy"},
        {"init.cdo", "master mem 0,1 DMA:0 enable from=South:0"},
        {"final.xclbin", "pdi.0: 15 commands; 2 BDs, 2 queue starts, 4 switch masters"},
        {"transformed.pdi", ", mem 0,1 memory\n"},
        {"full.elf", ".ctrltext.1 (run of main)"},
        {"insts.elf", "5 control packets in 60 bytes"},
        {"packets.bin", "packet id=27 type=0 write offset=0x1F010 0x1"},
        {"read.bin", "read offset=0x00400 words=4 reply_id=2"},
        {"program.bin", "; 2 words of the program of core 0,2"},
        {"program.bin --full", "blockwrite 0x00220000 0x1 0x2"},
    };
    put_samples(arena);
    put_blob("read.bin", WORDS(arena, with_parity(1), with_parity(0x02700400)));
    put_blob("program.bin", make_cdo(arena, "blockwrite 0x00220000 1 2"));
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(ran) result = run_shell("aiesim dump %s", cases[i][0]);
        assert_int_equal(result.status, 0);
        assert_contains(result.out, cases[i][1]);
    }
}

SCRATCH_READER_TEST(json_has_the_counts_of_the_entry_stream)
{
    put_samples(arena);
    g_auto(ran) full = run_shell("aiesim dump --json full.elf");
    assert_int_equal(number_at(full.json, "ops"), 8);
    assert_int_equal(number_at(full.json, "queue_pushes"), 2);
    assert_int_equal(number_at(full.json, "shim_mm2s_bytes"), 64);
    assert_int_equal(number_at(full.json, "shim_s2mm_bytes"), 64);
    assert_int_equal(number_at(full.json, "configurations.0.master_ports_enabled"), 4);
    assert_string_equal(json_text_at(full.json, "streams.1.steps.0"), "load-pdi id=2");
    g_auto(ran) brief = run_shell("aiesim dump --json --summary insts.elf");
    assert_int_equal(number_at(brief.json, "streams.0.control_packets.packets"), 5);
    assert_null(json_at(brief.json, "streams.0.steps"));
}

SCRATCH_READER_TEST(a_dump_is_a_sequence_that_compiles_to_the_same_bytes)
{
    put_samples(arena);
    g_auto(ran) result = run_shell(
        "(echo '[design]\ndevice = npu2\n[sequence]'; aiesim dump insts.bin) >again.ini && "
        "aiesim compile again.ini -o again.bin && cmp insts.bin again.bin");
    assert_int_equal(result.status, 0);
}

SCRATCH_READER_TEST(a_pipe_is_read_to_its_end)
{
    put_blob("long.bin", make_packets(arena, 20000));
    g_auto(ran) result = run_shell("cat long.bin | aiesim dump --summary /dev/stdin");
    assert_contains(result.out, "20000 control packets");
}

SCRATCH_READER_TEST(bad_use_and_oversized_files_are_refused)
{
    static const char *const cases[][2] = {
        {"aiesim dump", "takes one file"},
        {"aiesim dump scenarios/copy.ini", "this is a scenario"},
        {"head -c 99 insts.bin >cut.bin; aiesim dump cut.bin", "cut.bin, byte 12: error"},
        {"truncate -s 8G huge; aiesim dump huge", "larger than the limit of 256 MiB"},
        {"aiesim dump /dev/zero", "larger than the limit of 256 MiB"},
    };
    put_samples(arena);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(ran) result = run_shell("%s", cases[i][0]);
        assert_int_equal(result.status, 2);
        assert_contains(result.err, cases[i][1]);
    }
}
