/* The decoder, the listing and the assembler, held against each other and against known bytes. */
#include "model/isa/table.h"
#include "model/rng.h"
#include "tests/isa/assembler.h"
#include "tests/load/fixture.h"
#include "tests/support/command.h"

static enum isa_decoding decode_hex(const struct generation *generation, const char *hex,
                                    struct isa_bundle *bundle, GString *text)
{
    uint8_t bytes[ISA_LONGEST_BUNDLE];
    size_t size = strlen(hex) / 2;
    for (size_t i = 0; i < size; i++)
        bytes[i] =
            (uint8_t)(g_ascii_xdigit_value(hex[2 * i]) * 16 + g_ascii_xdigit_value(hex[2 * i + 1]));
    return isa_decode(generation->isa, bytes, size, bundle, text);
}

TEST(bytes_of_real_programs_give_their_text)
{
    static const struct {
        const struct generation *generation;
        const char *hex, *text;
    } cases[] = {
        {&aie2, "19121210", "acq r0, r1"},
        {&aie2, "150100601b00", "jl #14016"},
        {&aie2, "77100462cc0180c2ff8f5000",
         "lda r2, [p0, #0]; st lr, [sp, #-4]; movxm r3, #472072"},
        {&aie2p, "18181210", "acq r0, r1"},
        {&aie2p, "3a7960e94d4021b087fd", "st lr, [sp, #-20]; ge r20, r16, r0; mov r15, p1"},
        {&aie2p, "4cc039865629", "vldb x10, [p1], m2; vst.srs.2x cmh1, s0, srsSign0, [p3], #64"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) text = g_string_new(NULL);
        struct isa_bundle bundle;
        assert_int_equal(decode_hex(cases[i].generation, cases[i].hex, &bundle, text), ISA_DECODED);
        assert_string_equal(text->str, cases[i].text);
        assert_int_equal(bundle.size, strlen(cases[i].hex) / 2);
    }
}

TEST(operands_go_where_the_control_side_reads_them)
{
    struct isa_bundle bundle;
    decode_hex(&aie2p, "3a7960e94d4021b087fd", &bundle, NULL);
    const struct isa_instruction *store = &bundle.instructions[0], *move = &bundle.instructions[2];
    assert_int_equal(bundle.count, 3);
    assert_true(store->op == ISA_STORE && store->a == CORE_LR && store->pointer == CORE_SP);
    assert_true(store->b == CORE_IMMEDIATE && store->immediate == (uint32_t)-20);
    assert_true(move->op == ISA_MOVE && move->dst == CORE_R0 + 15 && move->a == CORE_P0 + 1);
}

TEST(a_short_bundle_is_told_from_a_wrong_one)
{
    struct isa_bundle bundle;
    assert_int_equal(decode_hex(&aie2, "15010060", &bundle, NULL), ISA_CUT_OFF);
    assert_int_equal(decode_hex(&aie2, "", &bundle, NULL), ISA_CUT_OFF);
    assert_int_equal(decode_hex(&aie2, "190000f8", &bundle, NULL), ISA_INVALID);
}

static char *without_nops(const char *text)
{
    g_auto(GStrv) parts = g_strsplit(text, "; ", 0);
    GString *kept = g_string_new(NULL);
    for (char **part = parts; *part; part++)
        if (!g_str_has_prefix(*part, "nop"))
            g_string_append_printf(kept, "%s; ", *part);
    return g_string_free(kept, FALSE);
}

READER_TEST(what_decodes_assembles_to_the_same)
{
    struct rng rng = {16};
    for (unsigned decoded = 0; decoded < 3000;) {
        const struct generation *generation = decoded % 2 ? &aie2 : &aie2p;
        uint64_t bytes[] = {rng_next(&rng), rng_next(&rng)};
        g_autoptr(GString) text = g_string_new(NULL), again = g_string_new(NULL);
        struct isa_bundle bundle;
        if (isa_decode(generation->isa, (uint8_t *)bytes, sizeof bytes, &bundle, text) !=
            ISA_DECODED)
            continue;
        struct blob blob = assemble(arena, generation, text->str);
        assert_int_equal(isa_decode(generation->isa, blob.bytes, blob.size, &bundle, again),
                         ISA_DECODED);
        g_autofree char *first = without_nops(text->str), *second = without_nops(again->str);
        assert_string_equal(first, second);
        decoded++;
    }
}

SCRATCH_READER_TEST(dump_lists_each_program_once)
{
    struct blob program = assemble(arena, &aie2, "start:\nacq #49, r1\nj #start\nnop*5");
    struct blob zeros = WORDS(arena, 0, 0);
    put_blob(
        "cores.cdo",
        make_cdo(arena, arena_printf(arena, "%s%s%s", steps_loading(arena, tile_in(0, 2), program),
                                     steps_loading(arena, tile_in(0, 3), program),
                                     steps_loading(arena, tile_in(1, 2), zeros))));
    CHECK_EXAMPLES({"aiesim dump --code cores.cdo", 0, "; core 0,2: 112 bytes of AIE2 code\n"},
                   {"aiesim dump --code cores.cdo", 0, "0x0010  nopa; nopb; nops; j #0; nopv\n"},
                   {"aiesim dump --code cores.cdo", 0, "core 0,3: 112 bytes, the same as core 0,2"},
                   {"aiesim dump --code cores.cdo", 0, "core 1,2: 8 bytes, all zeros"});
    g_auto(ran) result = run_shell("aiesim dump --code --json cores.cdo");
    assert_contains(json_text_at(result.json, "cores.0.bundles.0.text"), "acq #49, r1");
    assert_string_equal(json_text_at(result.json, "cores.1.same_as"), "core 0,2");
}
