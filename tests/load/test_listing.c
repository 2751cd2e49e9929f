/* Steps as text: what they mean, that they read back as printed, and how mistakes are told. */
#include "load/listing.h"
#include "model/bd.h"
#include "model/rng.h"
#include "tests/load/fixture.h"
#include "tests/support/npu.h"

READER_TEST(named_steps_mean_these_writes)
{
    static const char *const pairs[][2] = {
        {"push shim 1,0 MM2S 1 bd=3 repeat=2 token", "write 0x0201D21C 0x80020003"},
        {"push mem 0,1 S2MM 5 bd=40", "write 0x001A062C 40"},
        {"lock mem 0,1 5 value=2", "write 0x001C0050 2"},
        {"poll core 0,2 MM2S 1 idle", "maskpoll 0x0021DF14 0 0x78003C"},
        {"poll shim 0,0 S2MM 0 value=0x100000 mask=0x700000", "maskpoll 0x1D220 0x100000 0x700000"},
        {"acquire core 0,2 14 value=-1", "maskpoll 0x00243BFC 1 1"},
        {"release core 0,2 15 value=1", "maskpoll 0x00243C04 1 1"},
        {"control mem 0,1 MM2S 0 reset=0 mask=0x2", "maskwrite 0x001A0630 0 2"},
        {"control shim 0,0 S2MM 0 value=0x1 mask=0x0", "maskwrite 0x1D200 1 0"},
        {"master core 0,2 DMA:0 enable from=South:1", "write 0x0023F004 0x80000006"},
        {"master shim 0,0 South:0 enable packet arbiter=5 selects=0x8", "write 0x3F008 0xC0000045"},
        {"slot mem 0,1 DMA:1 rule=2 enable id=3 id_mask=0x1F arbiter=1 select=2",
         "write 0x001B0218 0x031F0121"},
        {"mux shim 0,0 mm2s1=1", "write 0x1F000 0x4000"},
        {"core-control core 0,2 enable mask=0x1", "maskwrite 0x00232000 1 1"},
        {"bd-word shim 0,0 2 word=7 value=0x2000000", "write 0x1D05C 0x2000000"},
        {"bd shim 0,0 1 length=64 d0_step=2 d0_wrap=8 next=0",
         "blockwrite 0x1D020 64 0 0 0x800001 0*3 0x06000000"},
        {"bd core 0,2 0 length=4 valid=0 acquire_lock=0 acquire_value=-1",
         "blockwrite 0x0021D000 4 0*4 0x1FE0"},
        {"patch shim 0,0 2 arg=1", "patch-at 0x1D044 arg=1 offset=0"},
        {"sync shim 3,0 MM2S 1", "sync-at column=3 row=0 direction=1 channel=1"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
        for (size_t side = 0; side < 2; side++) {
            struct insn_list insns = parse_steps(arena, pairs[i][side]);
            assert_string_equal(listing_of(arena, &insns),
                                arena_printf(arena, "%s\n", pairs[i][0]));
        }
}

READER_TEST(spelling_is_free)
{
    struct insn_list insns = parse_steps(arena, "  PUSH 0 , 0 mm2s 0\tToken BD = 0x0A\r\n"
                                                "Load_PDI id=010");
    assert_string_equal(listing_of(arena, &insns),
                        "push shim 0,0 MM2S 0 bd=10 token\nload-pdi id=10\n");
    uint32_t words[BD_WORDS];
    assert_true(listing_parse_bd("length=8 iteration_wrap=4", MEM_SPEC, words, NULL, findings));
    assert_int_equal(bd_get(MEM_SPEC, words, BD_ITERATION_WRAP), 3);
}

/* Mostly a few bits, so that values often fit a register's named fields. */
static uint32_t random_word(struct rng *rng)
{
    uint32_t word = (uint32_t)rng_next(rng);
    for (uint32_t thinning = rng_below(rng, 7); thinning; thinning--)
        word &= (uint32_t)rng_next(rng);
    return word;
}

static uint32_t random_address(struct rng *rng)
{
    static const uint32_t bases[] = {0x1D000, 0x1D200, 0x1DE00, 0x1DF00, 0x14000, 0x1F000, 0x32000,
                                     0x3F000, 0x3F100, 0x3F200, 0x40200, 0x40000, 0xA0000, 0xA0600,
                                     0xA0660, 0xB0000, 0xB0200, 0xC0000, 0xD0200, 0};
    struct tile tile = {(uint8_t)rng_below(rng, 9),
                        (uint8_t)(rng_below(rng, 20) ? rng_below(rng, 3) : 7)};
    return tile_address(tile,
                        bases[rng_below(rng, G_N_ELEMENTS(bases))] + (random_word(rng) & 0x7C));
}

static struct insn random_insn(struct arena *arena, struct rng *rng)
{
    struct insn insn = {(uint8_t)rng_below(rng, OP_PATCH + 1), .address = random_address(rng)};
    if (insn.op == OP_BLOCK_WRITE) {
        uint32_t *words = ARENA_ARRAY(arena, uint32_t, BD_WORDS);
        for (size_t i = 0; i < BD_WORDS; i++)
            words[i] = random_word(rng);
        insn.block.words = words;
        insn.block.count = rng_below(rng, 4) ? 6 + 2 * rng_below(rng, 2) : rng_below(rng, BD_WORDS);
    } else if (insn.op == OP_SYNC) {
        uint32_t bits = random_word(rng) & 0x0F070707;
        insn = (struct insn){OP_SYNC, .sync = {{(uint8_t)(bits >> 24), (uint8_t)(bits >> 16)},
                                               (uint8_t)rng_below(rng, 3),
                                               (uint8_t)rng_below(rng, 3),
                                               (uint8_t)(bits >> 8),
                                               (uint8_t)bits,
                                               NULL}};
    } else if (insn.op == OP_PATCH) {
        insn.patch.offset = rng_next(rng) >> rng_below(rng, 64) & -(uint64_t)rng_below(rng, 2)
                                                                      << 32;
        insn.patch.arg = rng_below(rng, 8);
    } else if (insn.op == OP_MERGE_SYNC) {
        insn = (struct insn){OP_MERGE_SYNC, .value = rng_below(rng, 256), rng_below(rng, 9)};
    } else {
        insn.value = rng_below(rng, 8) ? random_word(rng) : 1;
        insn.mask = insn.value == 1 ? 1 : rng_below(rng, 8) ? random_word(rng) : UINT32_MAX;
    }
    return insn;
}

READER_TEST(random_instructions_read_back_the_same)
{
    const struct device *device = device_find("npu2");
    struct rng rng = {1};
    for (int i = 0; i < 30000; i++) {
        struct insn insn = random_insn(arena, &rng);
        struct insn_list one = {&insn, 1, 1};
        const char *text = listing_of(arena, &one);
        struct insn_list again = parse_steps(arena, text);
        struct word_span before = stream_encode(arena, device, &one, (struct stream_format){0});
        struct word_span after = stream_encode(arena, device, &again, (struct stream_format){0});
        if (before.count != after.count || memcmp(before.words, after.words, 4 * after.count) != 0)
            fail_msg("case %d reads back differently: %s", i, text);
    }
}

READER_TEST(mistakes_are_named)
{
    static const char *const cases[][2] = {
        {"", "expected a step such as"},
        {"psuh shim 0,0", "at 'psuh shim 0,0'"},
        {"push shim", "a tile such as shim 0,0 at the end"},
        {"push shim 8,0 MM2S 0 bd=0", "the column is 8; it must be from 0 to 7"},
        {"push shim 0 0 MM2S 0 bd=0", "a comma and the row"},
        {"push shim 0,2 MM2S 0 bd=0", "row 2 holds core tiles, not shim"},
        {"push shim 0,0 out 0 bd=0", "S2MM or MM2S"},
        {"push shim 0,0 MM2S 2 bd=0", "the channel is 2"},
        {"push shim 0,0 MM2S 0", "expected bd at the end"},
        {"push shim 0,0 MM2S 0 bd", "= after bd"},
        {"push shim 0,0 MM2S 0 bd=16", "bd is 16; it must be from 0 to 15"},
        {"push shim 0,0 MM2S 0 bd=-1", "bd is -1"},
        {"push shim 0,0 MM2S 0 bd=1.5", "a number for bd"},
        {"push shim 0,0 MM2S 0 bd=1 bd=2", "has set already"},
        {"push shim 0,0 MM2S 0 bd=1 tokn", "one of bd, repeat, token"},
        {"bd shim 0,0 16 length=1", "the BD is 16"},
        {"bd shim 0,0 0 d3_step=2", "one of length"},
        {"bd shim 0,0 0 d0_step=0", "it must be from 1 to 1048576"},
        {"bd shim 0,0 0 acquire_value=-65", "from -64 to 63"},
        {"bd-word core 0,2 0 word=7 value=1", "no such register"},
        {"patch mem 0,1 0 arg=0", "not for a mem tile"},
        {"patch shim 0,0 0 arg=0 offset=99999999999999999999", "offset is 9999"},
        {"poll shim 0,0 MM2S 0", "idle, space or a mask"},
        {"master mem 0,1 East:0", "no master port East:0"},
        {"master mem 0,1 Up", "a port such as"},
        {"slave mem 0,1 30", "no such register"},
        {"write 0x10", "expected value"},
        {"write 0x10 1 2", "the end of the line"},
        {"blockwrite 0 1*262144 1", "longer than a tile"},
        {"blockwrite 0 zz", "a number for the word"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct insn_list insns = {0};
        assert_false(listing_parse(REAL_NPU, cases[i][0], NULL, &insns, findings));
        assert_int_equal(insns.count, 0);
        assert_contains(take_messages(findings), cases[i][1]);
    }
}
