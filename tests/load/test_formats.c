/* Each binary format: recognised by content, read, and refused when damaged. */
#include "load/binary/product.h"
#include "load/summary.h"
#include "model/registers.h"
#include "tests/load/fixture.h"
#include "tests/support/npu.h"

#include <elf.h>

static const struct product *read_blob(struct blob blob, struct findings *findings)
{
    const struct input_file *file = file_from_bytes("file", blob.bytes, blob.size, findings);
    return file ? product_read(file, findings) : NULL;
}

static const struct product *read_good(struct blob blob, struct findings *findings)
{
    const struct product *product = read_blob(blob, findings);
    assert_string_equal(take_messages(findings), "");
    return product;
}

static const char *first_configuration(struct blob blob, struct findings *findings)
{
    return listing_of(findings->arena, &read_good(blob, findings)->configurations.items->writes);
}

static const char *refusal_of(struct blob blob, struct findings *findings)
{
    assert_null(read_blob(blob, findings));
    return take_messages(findings);
}

static struct blob text_blob(struct arena *arena, const char *text)
{
    return blob_of(arena, text, strlen(text));
}

READER_TEST(text_is_recognised_by_its_start)
{
    static const struct {
        const char *name, *text;
        enum file_kind kind;
    } cases[] = {
        {"a", "\xEF\xBB\xBF; note\r\n# note\r\n  [design]\r\n", FILE_SCENARIO},
        {"a", "// note\n#loc = loc(\"a.py\":1:1)\nmodule {}", FILE_MLIR},
        {"a.ini", "\"builtin.module\"() ({})", FILE_MLIR},
        {"a", "AIE.device(ipu) {}", FILE_MLIR},
        {"a.MLIR", "Traceback", FILE_MLIR},
        {"a.ini", "mlir = x", FILE_SCENARIO},
        {"a", "[1, 2]", FILE_UNKNOWN},
        {"a", "12345678\n12345678\n", FILE_UNKNOWN},
        {"a.mlir", "ML\xEFR", FILE_UNKNOWN},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *text = cases[i].text;
        assert_int_equal(file_from_bytes(cases[i].name, text, strlen(text), findings)->kind,
                         cases[i].kind);
    }
    static const char utf16[] = "\xFF\xFEm\0o\0d\0u\0l\0e\0";
    assert_string_equal(file_from_bytes("a", utf16, sizeof utf16 - 1, findings)->source.text,
                        "module");
}

READER_TEST(streams_read_alike_in_every_wrapping)
{
    static const char *const names[] = {"insts.bin", "insts.txt", "insts.elf", "full.elf"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const struct product *product = read_good(sample_named(arena, names[i]), findings);
        assert_string_equal(listing_of(arena, &product->streams.items->stream.insns),
                            loopback_steps);
    }
    const char *hex = "\xEF\xBB\xBF# made by hand\r\n0x06030001\r\n\r\n  00000104 ; columns\r\n"
                      "00000001\n0000001c\n00000000\n0001f000\n00000400";
    const struct insn_list *insns =
        &read_good(text_blob(arena, hex), findings)->streams.items->stream.insns;
    assert_string_equal(listing_of(arena, insns), "mux shim 0,0 mm2s0=1\n");
    assert_int_equal(insns->items->origin->line, 7);
}

READER_TEST(a_legacy_shim_bd_is_a_write_and_a_patch)
{
    const struct stream *stream =
        &read_good(sample_named(arena, "legacy.txt"), findings)->streams.items->stream;
    assert_int_equal(stream->ops, 3);
    assert_string_equal(listing_of(arena, &stream->insns), "bd shim 0,0 2 length=16 address=0x40\n"
                                                           "patch shim 0,0 2 arg=1 offset=64\n"
                                                           "push shim 0,0 S2MM 0 bd=2 token\n"
                                                           "sync shim 0,0 S2MM 0\n");
    struct blob others = make_legacy_stream(arena, WORDS(arena, 0, 0x01000200, 1, 2, 3, 4, 5, 6));
    assert_string_equal(
        listing_of(arena, &read_good(others, findings)->streams.items->stream.insns),
        "nothing code=0\nunknown code=1\n");
}

READER_TEST(configurations_read_alike_in_every_wrapping)
{
    static const char *const names[] = {"init.cdo", "main.pdi", "final.xclbin", "full.elf"};
    struct insn_list expected = parse_steps(arena, loopback_config);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        assert_string_equal(first_configuration(sample_named(arena, names[i]), findings),
                            listing_of(arena, &expected));
    const struct product *xclbin = read_good(sample_named(arena, "final.xclbin"), findings);
    assert_int_equal(xclbin->columns, 1);
    assert_int_equal(xclbin->start_columns.items[1], 2);
    assert_int_equal(xclbin->configurations.items->writes.items->origin->column, 536 + 288 + 0x164);
}

READER_TEST(rarer_cdo_commands_are_read)
{
    struct blob commands =
        WORDS(arena, 0x10111, 0, 0x30108, 0, 0x100000, 5, 0x40107, 0, 0x100000, 0xF, 6, 0x4010C, 0,
              0x100000, 4, 9, 0x40101, 0x100000, 3, 1, 99, 0x999);
    assert_string_equal(first_configuration(make_raw_cdo(arena, commands), findings),
                        "write 0x00100000 0x00000005\n"
                        "maskwrite 0x00100000 0x00000006 0x0000000F\n"
                        "blockwrite 0x00100000 0x9*4\n"
                        "maskpoll 0x00100000 0x00000001 0x00000003\n"
                        "unknown code=2457\n");
    assert_string_equal(first_configuration(sample_named(arena, "transformed.pdi"), findings),
                        "lock mem 0,1 0 value=1\n"
                        "mux shim 0,0 mm2s0=1 mask=0xC00\n"
                        "blockwrite 0x00100000 0x7 0x8\n"
                        "blockwrite 0x00100010 0*3\n");
}

READER_TEST(an_elf_names_its_parts)
{
    const struct product *full = read_good(sample_named(arena, "full.elf"), findings);
    assert_true(full->is_full_elf);
    assert_int_equal(full->columns, 8);
    assert_int_equal(full->configurations.items->id, 2);
    assert_string_equal(full->streams.items[1].kernel, "main");
    assert_string_equal(full->streams.items[1].sequence, "run");
    const struct product *plain = read_good(sample_named(arena, "insts.elf"), findings);
    assert_false(plain->is_full_elf);
    assert_int_equal(plain->streams.items->packets.count, 15);
}

/* One zstd frame, whose one block is stored as it is. */
static struct blob compressed_elf(struct arena *arena, struct blob stream, uint32_t claimed_size)
{
    struct blob content = blob_of(arena, NULL, 24 + stream.size);
    uint32_t words[] = {2,
                        claimed_size,
                        4,
                        0xFD2FB528,
                        0xA0 | (uint32_t)stream.size << 8,
                        ((uint32_t)stream.size << 3 | 1) << 8};
    memcpy(content.bytes, words, sizeof words);
    memcpy(content.bytes + sizeof words, stream.bytes, stream.size);
    struct blob elf = make_elf(arena, &(struct elf_section){".ctrltext", content, NULL}, 1);
    set_word(elf, elf.size - sizeof(Elf32_Shdr) + offsetof(Elf32_Shdr, sh_flags), SHF_COMPRESSED);
    return elf;
}

READER_TEST(an_elf_may_be_compressed)
{
    struct blob stream = make_stream(arena, "npu2", STREAM_0_1, loopback_steps);
    const struct product *read =
        read_good(compressed_elf(arena, stream, (uint32_t)stream.size), findings);
    assert_int_equal(read->streams.items->stream.insns.count,
                     parse_steps(arena, loopback_steps).count);
    assert_contains(refusal_of(compressed_elf(arena, stream, 8), findings), "damaged");
    assert_contains(refusal_of(compressed_elf(arena, stream, UINT32_MAX), findings), "limit");
}

READER_TEST(an_elf_of_a_later_generation_is_refused_as_that)
{
    struct blob elf = sample_named(arena, "insts.elf");
    elf.bytes[EI_OSABI] = 75;
    assert_contains(refusal_of(elf, findings), "another generation");
}

READER_TEST(packets_may_be_padded_and_may_read)
{
    struct blob blob = WORDS(arena, with_parity(3), with_parity(0x100400), 0, 8, 0, 0,
                             with_parity(4), with_parity(0x700400), 0);
    const struct word_span *span = &read_good(blob, findings)->packets;
    struct control_packet packet;
    size_t next = 0;
    assert_true(control_packet_next(span, &next, &packet));
    assert_int_equal(packet.data[packet.data_words - 1], 8);
    assert_true(control_packet_next(span, &next, &packet));
    assert_int_equal(packet.word, 6);
    assert_int_equal(packet.data_words, 0);
    assert_false(control_packet_next(span, &next, &packet));
}

READER_TEST(a_census_follows_chains_and_repeats)
{
    struct insn_list insns = parse_steps(arena, "bd shim 1,0 0 length=10 next=1\n"
                                                "bd shim 1,0 1 length=5 next=0\n"
                                                "bd-word shim 1,0 1 word=0 value=6\n"
                                                "push shim 1,0 MM2S 0 bd=0 repeat=2\n"
                                                "push shim 1,0 S2MM 1 bd=9\n"
                                                "blockwrite 0x0021D000 0*14\n"
                                                "blockwrite 0x00200000 1*64\n"
                                                "push core 0,2 MM2S 0 bd=0\n"
                                                "core-control core 0,2 enable\n"
                                                "core-control core 0,3 enable\n"
                                                "core-control core 0,3 enable=0 mask=1\n"
                                                "sync shim 1,0 S2MM 1 columns=3");
    const struct insn_summary *summary = summary_of(arena, REAL_NPU, &insns);
    assert_int_equal(summary->shim_bytes[MM2S], 4 * 16 * 3);
    assert_int_equal(summary->pushes, 3);
    assert_int_equal(summary->unwritten_pushes, 1);
    assert_int_equal(summary->bd_writes, 5);
    assert_int_equal(summary->cores_enabled, 1);
    assert_int_equal(summary->columns_written, 3);
    assert_int_equal(summary->columns, 4);
}

static struct blob changed(struct arena *arena, const char *sample, size_t byte, uint32_t word)
{
    struct blob blob = sample_named(arena, sample);
    set_word(blob, byte, word);
    return blob;
}

static struct blob runs(struct arena *arena, struct blob words, uint32_t run_bytes)
{
    return make_pdi(arena, make_raw_cdo(arena, words), run_bytes);
}

READER_TEST(damage_is_refused_with_its_cause)
{
    struct blob packets = make_packets(arena, 10), bad_parity = make_packets(arena, 10);
    packets.size -= 4;
    set_word(bad_parity, 108, 3);
    const struct elf_section no_text = {".pdi.1", sample_named(arena, "main.pdi"), NULL};
    const struct {
        struct blob blob;
        const char *cause;
    } cases[] = {
        {{0}, "the file is empty"},
        {text_blob(arena, "\177ELF\1\1\1"), "a program for the host"},
        {text_blob(arena, "ML\xEFR"), "MLIR bytecode"},
        {text_blob(arena, "version https://git-lfs.github.com/spec/v1"), "Git LFS pointer"},
        {text_blob(arena, "hello"), "this is not a scenario"},
        {text_blob(arena, "module {}"), "this is MLIR, where instructions"},
        {blob_of(arena, "module {\n\0}", 11), "NUL byte"},
        {text_blob(arena, "06030100\n00000104\n0000001\n"), "eight hex digits"},
        {make_legacy_stream(arena, WORDS(arena, 0x12000000)), "unknown code 18"},
        {make_legacy_stream(arena, WORDS(arena, 0x02000000, 0)), "truncated inside op 0"},
        {make_legacy_stream(arena, WORDS(arena, 0x02FF0000, 0, 0)), "a tile that no NPU has"},
        {changed(arena, "init.cdo", 12, UINT32_MAX), "the CDO is truncated"},
        {make_raw_cdo(arena, WORDS(arena, 0xFF0105, UINT32_MAX)), "past the end of the CDO"},
        {make_raw_cdo(arena, WORDS(arena, 0x10103, 0)), "needs 2 words"},
        {make_raw_cdo(arena, WORDS(arena, 0x4010C, 0, 0, UINT32_MAX, 1)), "more than the limit"},
        {changed(arena, "main.pdi", 0x20, 9), "header table fails its checksum"},
        {changed(arena, "main.pdi", 0x150, 9), "header of a CDO"},
        {runs(arena, WORDS(arena, 9, 1), 8), "unknown command 9"},
        {runs(arena, WORDS(arena, 3, 2, 0, 0), 16), "past the end of the commands"},
        {runs(arena, WORDS(arena, 3, 1, 0, 0), 400), "past the end of the PDI"},
        {runs(arena, WORDS(arena, 5, 1, 0, 0, 0, 99), 24), "lies outside the PDI"},
        {changed(arena, "final.xclbin", 448, UINT32_MAX), "table of sections"},
        {changed(arena, "final.xclbin", 496, 18), "no AIE partition"},
        {changed(arena, "final.xclbin", 524, UINT32_MAX), "the AIE partition is said to be"},
        {changed(arena, "final.xclbin", 528, 8), "too short"},
        {changed(arena, "final.xclbin", 536 + 120, UINT32_MAX), "outside the AIE partition"},
        {changed(arena, "final.xclbin", 536 + 120, 0), "holds no PDI"},
        {changed(arena, "final.xclbin", 536 + 288, 0), "signature of a PDI"},
        {changed(arena, "full.elf", 4, 0x45010102), "32-bit little-endian"},
        {make_elf(arena, &no_text, 1), "no .ctrltext"},
        {packets, "last control packet is truncated"},
        {bad_parity, "odd parity"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_null(read_blob(cases[i].blob, findings));
        assert_contains(take_messages(findings), cases[i].cause);
    }
}

/* Three formats state no true length, so some of their cuts cannot be seen. */
READER_TEST(every_truncation_is_refused)
{
    for (const struct sample *sample = make_samples(arena); sample->name; sample++) {
        if (strstr(sample->name, "legacy") || strstr(sample->name, "packets") ||
            strstr(sample->name, "transformed"))
            continue;
        for (struct blob cut = {sample->blob.bytes, 0, 0}; cut.size + 1 < sample->blob.size;
             cut.size++) {
            if (read_blob(cut, findings))
                fail_msg("%s is read when cut to %zu bytes", sample->name, cut.size);
            assert_contains(take_messages(findings), "error: ");
        }
    }
}
