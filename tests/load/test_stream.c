/* Transaction streams, against words written out by hand. */
#include "tests/load/fixture.h"

static bool decode(struct blob blob, bool unbiased, struct stream *stream,
                   struct findings *findings)
{
    struct word_span span = {(const uint32_t *)blob.bytes, blob.size / 4, .offset = 0};
    return stream_decode(&span, unbiased, stream, findings);
}

READER_TEST(each_op_has_its_words)
{
    const struct {
        enum stream_version version;
        const char *step;
        struct blob words;
    } cases[] = {
        {STREAM_0_1, "write 0x00200400 0x00000007", WORDS(arena, 0, 0, 0x200400, 0, 7, 24)},
        {STREAM_1_0, "write 0x00200400 0x00000007", WORDS(arena, 0, 0x200400, 7)},
        {STREAM_0_1, "blockwrite 0x00200400 0x1 0x2", WORDS(arena, 1, 0, 0x200400, 24, 1, 2)},
        {STREAM_1_0, "blockwrite 0x00200400 0x1 0x2", WORDS(arena, 1, 0x200400, 20, 1, 2)},
        {STREAM_0_1, "control shim 0,0 S2MM 0 controller_id=15 mask=0x1F00",
         WORDS(arena, 3, 0, 0x1D200, 0, 0xF00, 0x1F00, 28)},
        {STREAM_1_0, "control shim 0,0 S2MM 0 controller_id=15 mask=0x1F00",
         WORDS(arena, 3, 0x1D200, 0xF00, 0x1F00)},
        {STREAM_0_1, "poll shim 0,0 MM2S 0 space", WORDS(arena, 4, 0, 0x1D228, 0, 0, 0x400000, 28)},
        {STREAM_0_1, "sync mem 2,1 MM2S 3 columns=2", WORDS(arena, 128, 16, 0x020101, 0x03020100)},
        {STREAM_0_1, "patch shim 0,0 1 arg=4 offset=8",
         WORDS(arena, 129, 48, 0, 0, 0, 0, 0x1D024, 0, 4, 0, 8, 0)},
        {STREAM_0_1, "patch shim 0,0 1 arg=5 offset=8",
         WORDS(arena, 129, 48, 0, 0, 0, 0, 0x1D024, 0, 5, 0, 0x80000008, 0)},
        {STREAM_1_0, "patch shim 0,0 1 arg=2 offset=4294967304",
         WORDS(arena, 129, 24, 0x1D024, 2, 8, 1)},
        {STREAM_0_1, "merge-sync tokens=3 columns=2", WORDS(arena, 132, 16, 0x11000203, 0)},
        {STREAM_0_1, "preempt level=2", WORDS(arena, 0x206)},
        {STREAM_0_1, "load-pdi id=3", WORDS(arena, 0x30008, 0, 0, 0)},
        {STREAM_0_1, "scratchpad bytes=16", WORDS(arena, 10, 16, 0, 0)},
        {STREAM_0_1, "update 0x0001D004 index=3 function=1 operand=4",
         WORDS(arena, 0x1030C, 4, 0x1D004)},
        {STREAM_0_1, "nothing code=131 id=9", WORDS(arena, 131, 12, 9)},
        {STREAM_0_1, "nothing code=5", WORDS(arena, 5)},
        {STREAM_0_1, "unknown code=200", WORDS(arena, 200, 8)},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct blob blob = make_stream(arena, "npu2_4col", cases[i].version, cases[i].step);
        struct blob header = WORDS(arena, cases[i].version == STREAM_0_1 ? 0x06040100 : 0x06040001,
                                   0x104, 1, 16 + (uint32_t)cases[i].words.size);
        assert_int_equal(blob.size, 16 + cases[i].words.size);
        assert_memory_equal(blob.bytes, header.bytes, 16);
        assert_memory_equal(blob.bytes + 16, cases[i].words.bytes, cases[i].words.size);
        struct stream stream;
        assert_true(decode(blob, false, &stream, findings));
        assert_string_equal(listing_of(arena, &stream.insns),
                            arena_printf(arena, "%s\n", cases[i].step));
        assert_int_equal(stream.insns.items->origin->column, 16);
    }
}

READER_TEST(a_full_elf_has_no_bias)
{
    struct stream stream;
    struct blob blob = make_stream(arena, "npu2", STREAM_0_1, "patch shim 0,0 0 arg=6 offset=4");
    assert_true(decode(blob, true, &stream, findings));
    assert_int_equal(stream.insns.items->patch.offset, 0x80000004);
}

READER_TEST(a_block_write_keeps_its_tile_word)
{
    struct stream stream;
    struct blob blob = WORDS(arena, 0x06030100, 0x104, 1, 36, 1, 0x0302, 0x04300400, 20, 9);
    assert_true(decode(blob, false, &stream, findings));
    struct word_span again =
        stream_encode(arena, device_find("npu1"), &stream.insns, (struct stream_format){0});
    assert_memory_equal(again.words, blob.bytes, blob.size);
}

READER_TEST(amd_padding_is_ignored)
{
    struct stream stream;
    struct blob blob = WORDS(arena, 0x06040100, 0x108, 2, 52, 0x7FAB1207, 0xDEAD, 0x1D220, 0, 0,
                             0x78003C, 32, 0xBEEF, 0x106, 0, 0);
    assert_true(decode(blob, false, &stream, findings));
    assert_string_equal(listing_of(arena, &stream.insns),
                        "poll shim 0,0 S2MM 0 idle\npreempt level=1\n");
}

READER_TEST(damage_is_refused_at_its_byte)
{
    const uint32_t first = 0x06030100;
    const struct {
        struct blob blob;
        const char *message;
        unsigned byte;
    } cases[] = {
        {WORDS(arena, 0x06050100, 1, 0, 16), "does not begin an instruction stream", 0},
        {WORDS(arena, first, 1), "truncated inside its 16-byte header", 8},
        {WORDS(arena, first, 1, 1, 40, 0), "promises 40 bytes, and only 20", 12},
        {WORDS(arena, first, 1, UINT32_MAX, 16), "cannot hold its 4294967295 ops", 8},
        {WORDS(arena, first, 1, 0, 16, 5), "more data follows", 16},
        {WORDS(arena, first, 1, 2, 24, 131, 12), "op 0 runs past the end", 16},
        {WORDS(arena, first, 1, 2, 28, 131, 12, 0), "ends after 1 of the 2 ops", 28},
        {WORDS(arena, first, 1, 1, 20, 2), "unknown code 2", 16},
        {WORDS(arena, first, 1, 1, 24, 200, 0), "cannot be 0 bytes long", 16},
        {WORDS(arena, first, 1, 1, 32, 1, 0, 0, 0xFFFFFFFC), "runs past the end", 16},
        {WORDS(arena, first, 1, 1, 24, 5, 5), "4 bytes remain", 20},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct stream stream;
        assert_false(decode(cases[i].blob, false, &stream, findings));
        assert_int_equal(findings->list.items[0]->origin->column, cases[i].byte);
        assert_contains(take_messages(findings), cases[i].message);
    }
}
