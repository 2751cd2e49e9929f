/* Machine code in whole designs, through the command line. */
#include "tests/isa/assembler.h"
#include "tests/load/fixture.h"
#include "tests/support/command.h"

#include <elf.h>

#define SLOTS "nop*5\n"
#define RETURN "ret lr\n" SLOTS
#define TAKE "acq #49, r8\nacq #50, r8\n"
#define CALLS                                                                        \
    "jl #zero\nmovxm p0, #0x70500\nnop*4\njl #scale\nmovxm p0, #0x70400\nmovxm p1, " \
    "#0x70500\nnop*3\n"
#define GIVE "rel #48, r9\nrel #51, r9\n"
/* 3 + 4 * trips bundles; `body` is one of them. */
#define LOOP(trips, body)                                                     \
    "movxm lc, #" #trips "\nmovxm ls, #first\nmovxm le, #last\nfirst:\n" body \
    "\nnop*2\nlast:\nnop\n"
#define SCALE LOOP(64, "st r9, [p1], #4")

static char *design_text;

static struct blob program_with(struct arena *arena, const char *trip, const char *scale)
{
    return assemble(
        arena, &aie2p,
        arena_printf(arena,
                     "movxm sp, #0x70000\nmovx r8, #-1; mov r9, #1\nloop:\n%sj #loop\n" SLOTS
                     "zero:\nnop*4\n" RETURN "scale:\n%s\n" RETURN,
                     trip, scale));
}

static struct program compile_design(struct arena *arena)
{
    struct source_file *source =
        arena_copy(arena, &(struct source_file){"design.mlir", design_text}, sizeof *source);
    struct program compiled = {0};
    assert_true(compile_mlir(source, &(struct compile_options){0}, &compiled,
                             &(struct findings){.arena = arena}));
    return compiled;
}

/* Writes design.mlir, and the insts.bin and final.xclbin of a build with this program. */
static void put_build(struct arena *arena, struct blob program)
{
    const struct program compiled = compile_design(arena);
    const char *steps = arena_printf(arena, "%s%s", listing_of(arena, &compiled.boot->config),
                                     steps_loading(arena, tile_in(0, 2), program));
    struct blob pdi = make_pdi(arena, make_cdo(arena, steps), 0);
    put_blob("final.xclbin", make_xclbin(arena, 1, &pdi, 1));
    put_blob("insts.bin",
             make_stream(arena, "npu2", STREAM_0_1, listing_of(arena, &compiled.sequence)));
    put_file("design.mlir", design_text);
}

static void build(struct arena *arena, const char *trip, const char *scale)
{
    put_build(arena, program_with(arena, trip, scale));
}

#define ALONE "aiesim final.xclbin insts.bin"
#define BOTH ALONE " design.mlir"

static json_int_t cycles_of(const char *line)
{
    g_auto(ran) result = run_shell("%s --json", line);
    assert_int_equal(result.status, 0);
    return json_integer_value(json_at(result.json, "cycles"));
}

SCRATCH_READER_TEST(an_xclbin_alone_is_proved_with_its_cores)
{
    build(arena, TAKE CALLS GIVE, SCALE);
    CHECK_EXAMPLES(
        {ALONE, 0, "ok: every timing examined (proved)"},
        {ALONE " --json", 0, "\"runs\": \"machine-code\""},
        {ALONE " --json", 0, "\"time_is_guess\": false"},
        {ALONE " --profile", 0, "265  core_0_2_at_0x0220"},
        {ALONE " --set design.ignore_code=true", 0, "(a guess: the cores are not known)"},
        {"aiesim design.mlir", 0, "(a guess: kernel zero has the default cost)"});
    build(arena, TAKE CALLS "rel #51, r9\n", SCALE);
    CHECK_EXAMPLES({ALONE, 1, "which holds 0, at 0x0020 of its code"});
    build(arena, "movx r1, #0\nacq #50, r1\n" TAKE CALLS GIVE, SCALE);
    CHECK_EXAMPLES({BOTH, 0, "with the machine code of 1 core"});
    put_build(arena, assemble(arena, &aie2p, "movx r1, #-1\nacq #63, r1\nidle:\nj #idle\n" SLOTS));
    CHECK_EXAMPLES({ALONE, 3, "holds only a stub"});
}

SCRATCH_READER_TEST(each_trip_of_a_kernel_adds_its_bundles)
{
    build(arena, TAKE CALLS GIVE, LOOP(10000, "nop"));
    json_int_t shorter = cycles_of(ALONE);
    build(arena, TAKE CALLS GIVE, LOOP(100000000, "nop"));
    assert_int_equal(cycles_of(ALONE) - shorter, INT64_C(4) * 4 * (100000000 - 10000));
    assert_int_equal(cycles_of(BOTH), cycles_of(ALONE));
}

SCRATCH_READER_TEST(the_mlir_names_the_kernels_and_given_costs_win)
{
    build(arena, TAKE CALLS GIVE, LOOP(10000, "nop"));
    CHECK_EXAMPLES(
        {BOTH " --profile", 0, " 10  zero (from its code)"},
        {BOTH " --profile", 0, " 40009  scale (from its code)"},
        {"aiesim init final.xclbin insts.bin design.mlir -o -", 0, "\n; scale = 40009, from"},
        {BOTH " --profile --set kernels.scale=50009", 0, " 50009  scale (given)"});
    assert_int_equal(cycles_of(BOTH " --set kernels.scale=50009") - cycles_of(BOTH), 4 * 10000);
}

SCRATCH_READER_TEST(other_locks_than_the_mlirs_are_a_mismatch)
{
    build(arena, TAKE CALLS "rel #51, r9\nrel #48, r9\n", SCALE);
    CHECK_EXAMPLES({BOTH, 1,
                    "design.mlir:25:9: error: mismatch: after 2 lock operations core 0,2 releases "
                    "1 of @in_free here, but its machine code releases 1 of @out_full"});
    build(arena, TAKE CALLS GIVE, "rel #60, r9\nacq #60, r8\n" SCALE);
    CHECK_EXAMPLES({BOTH, 0, "ok: every timing examined (proved)"});
}

#define ON_DATA "movxm p3, #0x70400\nlda r1, [p3, #0]\nnop*6\njz r1, #past\n" SLOTS

SCRATCH_READER_TEST(locks_under_a_branch_on_data_need_the_mlir)
{
    build(arena, TAKE CALLS ON_DATA "rel #60, r9\npast:\n" GIVE, SCALE);
    CHECK_EXAMPLES(
        {ALONE, 3,
         "core 0,2 takes locks or ends under a branch on data that is not known at address 0x0180"},
        {BOTH, 0, "the MLIR body is run, since the machine code of core 0,2 takes locks"},
        {BOTH " --json", 0, "\"runs\": \"mlir\""});
}

SCRATCH_READER_TEST(a_branch_on_data_makes_the_time_a_range)
{
    build(arena, TAKE CALLS GIVE, ON_DATA LOOP(1000, "st r9, [p1, #0]") "past:");
    CHECK_EXAMPLES({BOTH, 0, "cycles with the quickest data)"},
                   {BOTH " --profile", 0, "4023  scale (at most; 20 with the quickest data)"});
    build(arena, TAKE CALLS GIVE,
          "lda r1, [p0, #0]\nnop*6\nagain:\nadd r1, r1, #-1\njnz r1, #again\n" SLOTS SCALE);
    CHECK_EXAMPLES({BOTH, 0, "(a guess: a loop's count depends on data)"});
}

SCRATCH_READER_TEST(what_only_the_code_shows_is_found)
{
    build(arena, TAKE CALLS GIVE,
          "paddxm [sp], #1088\nst r9, [sp, #-4]\npaddxm [sp], #-1088\n" SCALE);
    CHECK_EXAMPLES({BOTH, 1,
                    "stack-overrun: core 0,2 needs a stack of 1088 bytes and has room for 1024, so "
                    "it overwrites @in"},
                   {BOTH, 1, "deepest in scale"}, {ALONE, 1, "overwrites the buffer at 0x400"});
    build(arena, TAKE CALLS GIVE,
          "paddxm [sp], #1024\nst r9, [sp, #-4]\npaddxm [sp], #-1024\n" SCALE);
    CHECK_EXAMPLES({BOTH, 0, "ok: every"});
    build(arena, TAKE CALLS GIVE, LOOP(65, "st r9, [p1], #4"));
    CHECK_EXAMPLES(
        {BOTH, 0, "writes past the end of @out: it reaches 260 bytes into a buffer of 256"});
    build(arena, TAKE CALLS GIVE, "mova dj0, #8\nvlda x0, [p0, dj0]\n" SCALE);
    CHECK_EXAMPLES(
        {BOTH, 0, "misaligned: core 0,2, in scale, moves a vector of 64 bytes at 0x408 of @in"});
}

SCRATCH_READER_TEST(the_codes_accesses_count_for_races)
{
    build(arena, TAKE GIVE CALLS, SCALE);
    CHECK_EXAMPLES({ALONE, 4, "data-race"});
}

SCRATCH_READER_TEST(bad_code_is_told_with_its_address)
{
    struct blob program = program_with(arena, TAKE CALLS GIVE, SCALE);
    program.size -= 40;
    put_build(arena, program);
    CHECK_EXAMPLES(
        {ALONE, 3,
         "core 0,2 runs past the end of its program, which is cut off, at address 0x02C0"});
    set_word(program, 32, 0xF8000018);
    put_build(arena, program);
    CHECK_EXAMPLES({ALONE, 3, "core 0,2 has bytes that are no valid instruction at address 0x0020"},
                   {BOTH, 0, "warning: the MLIR body is run"});
    memset(program.bytes, 0, program.size);
    put_build(arena, program);
    CHECK_EXAMPLES({ALONE, 0, "(partial)"});
}

/* After the first object, the core takes as many more as the parameter at 0x2000 says. */
SCRATCH_READER_TEST(parameters_are_read_as_the_run_finds_them)
{
    build(arena,
          TAKE "movxm p3, #0x72000\nlda r10, [p3, #0]\n" CALLS GIVE "more:\n" TAKE CALLS GIVE
               "add r10, r10, #-1\njnz r10, #more\n" SLOTS "rel #60, r9\n",
          SCALE);
    const char *round =
        "write 0x00202000 %d\nbd 0,0 0 length=%d\npatch 0,0 0 arg=0\npush 0,0 MM2S 0 bd=0\n"
        "bd 0,0 1 length=%d\npatch 0,0 1 arg=1\npush 0,0 S2MM 0 bd=1 token\nsync 0,0 S2MM "
        "0\nacquire 0,2 12 value=-1\n";
    const char *first = arena_printf(arena, round, 2, 3 * 64, 3 * 64);
    put_blob("insts.bin", make_stream(arena, "npu2", STREAM_0_1,
                                      arena_printf(arena, "%s%s", first,
                                                   arena_printf(arena, round, 5, 6 * 64, 6 * 64))));
    CHECK_EXAMPLES({ALONE, 0, "ok: every timing examined (proved)"});
    put_blob("insts.bin", make_stream(arena, "npu2", STREAM_0_1,
                                      arena_printf(arena, "%s%s", first,
                                                   arena_printf(arena, round, 6, 6 * 64, 6 * 64))));
    CHECK_EXAMPLES({ALONE, 1, "deadlock"});
}

/* The kernel's count of trips is a byte of its own data, which comes by a masked write. */
SCRATCH_READER_TEST(initial_data_steers_and_is_no_unwritten_buffer)
{
    const struct program compiled = compile_design(arena);
    struct blob program =
        program_with(arena, TAKE CALLS GIVE,
                     "movxm p3, #0x73001\nlda.u8 r1, [p3, #0]\nnop*6\nagain:\nadd r1, r1, #-1\njnz "
                     "r1, #again\nst r9, [p1], #4\nnop*4");
    put_build(arena, program);
    put_blob("config.cdo",
             make_cdo(arena, arena_printf(arena, "%smaskwrite 0x00203000 0x4000 0xFF00\n%s",
                                          listing_of(arena, &compiled.boot->config),
                                          steps_loading(arena, tile_in(0, 2), program))));
    CHECK_EXAMPLES(
        {"aiesim config.cdo insts.bin design.mlir --profile", 0, " 462  scale (from its code)"},
        {"aiesim config.cdo insts.bin design.mlir", 0, "ok: every"});
}

SCRATCH_READER_TEST(the_sequence_may_load_the_program)
{
    struct blob program = program_with(arena, TAKE CALLS GIVE, SCALE);
    const struct program compiled = compile_design(arena);
    const char *load = steps_loading(arena, tile_in(0, 2), program),
               *steps = listing_of(arena, &compiled.sequence);
    put_blob("config.cdo", make_cdo(arena, listing_of(arena, &compiled.boot->config)));
    put_blob("insts.bin",
             make_stream(arena, "npu2", STREAM_0_1, arena_printf(arena, "%s%s", load, steps)));
    CHECK_EXAMPLES({"aiesim config.cdo insts.bin --json", 0, "\"runs\": \"machine-code\""});
    /* A second program is not followed. */
    program.bytes[4] ^= 1;
    put_blob("insts.bin", make_stream(arena, "npu2", STREAM_0_1,
                                      arena_printf(arena, "%s%s%s", load, steps,
                                                   steps_loading(arena, tile_in(0, 2), program))));
    CHECK_EXAMPLES({"aiesim config.cdo insts.bin --json", 0, "\"runs\": \"unknown\""});
}

#define FIRST_TRIP "movxm sp, #0x70000\nmovx r8, #-1; mov r9, #1\nloop:\n"
#define NEXT_TRIP "j #loop\n" SLOTS

/* Core 0,3 sends for ever, or just three times; core 0,2 needs one word for each object. */
SCRATCH_READER_TEST(the_cascade_joins_two_cores)
{
    const struct program compiled = compile_design(arena);
    const char *receiver = steps_loading(
        arena, tile_in(0, 2), program_with(arena, TAKE "vmov x0, scd\n" CALLS GIVE, SCALE));
    const char *senders[] = {FIRST_TRIP "vmov mcd, x0\n" NEXT_TRIP,
                             "vmov mcd, x0\nvmov mcd, x0\nvmov mcd, x0\ndone"};
    put_blob("insts.bin",
             make_stream(arena, "npu2", STREAM_0_1, listing_of(arena, &compiled.sequence)));
    for (int i = 0; i < 2; i++) {
        put_blob("config.cdo",
                 make_cdo(arena, arena_printf(arena, "%s%s%s",
                                              listing_of(arena, &compiled.boot->config), receiver,
                                              steps_loading(arena, tile_in(0, 3),
                                                            assemble(arena, &aie2p, senders[i])))));
        g_auto(ran) result = run_shell("aiesim config.cdo insts.bin");
        assert_int_equal(result.status, i);
        assert_contains(result.out, i ? "core 0,3" : "(proved)");
    }
}

static struct blob core_elf(struct arena *arena, struct blob program, uint32_t function)
{
    struct elf_layout {
        Elf32_Ehdr header;
        Elf32_Phdr text;
        Elf32_Shdr sections[3];
        Elf32_Sym symbols[2];
        char names[16];
    } layout = {
        {{0x7F, 'E', 'L', 'F', ELFCLASS32, ELFDATA2LSB, EV_CURRENT},
         ET_EXEC,
         264,
         EV_CURRENT,
         .e_phoff = offsetof(struct elf_layout, text),
         offsetof(struct elf_layout, sections),
         3,
         sizeof(Elf32_Ehdr),
         sizeof(Elf32_Phdr),
         1,
         sizeof(Elf32_Shdr),
         3,
         2},
        {PT_LOAD, sizeof layout, .p_filesz = (uint32_t)program.size, (uint32_t)program.size, PF_X},
        {{0},
         {.sh_type = SHT_SYMTAB,
          .sh_offset = offsetof(struct elf_layout, symbols),
          2 * sizeof(Elf32_Sym),
          2,
          .sh_entsize = sizeof(Elf32_Sym)},
         {.sh_type = SHT_STRTAB, .sh_offset = offsetof(struct elf_layout, names), 16}},
        {{0}, {1, function, .st_info = STT_FUNC}},
        "\0my_kernel"};
    struct blob elf = {arena_alloc(arena, sizeof layout + program.size),
                       .size = sizeof layout + program.size};
    memcpy(elf.bytes, &layout, sizeof layout);
    memcpy(elf.bytes + sizeof layout, program.bytes, program.size);
    return elf;
}

SCRATCH_READER_TEST(a_folders_elfs_give_names_or_stand_in_for_the_xclbin)
{
    struct blob program = program_with(arena, TAKE CALLS GIVE, SCALE),
                elf = core_elf(arena, program, 0x220);
    put_build(arena, program);
    put_blob("core_0_2.elf", elf);
    elf.size -= 8;
    put_blob("cut/core_0_2.elf", elf);
    CHECK_EXAMPLES({"aiesim dump core_0_2.elf", 0, "my_kernel:\n  0x0220"},
                   {"aiesim design.mlir core_0_2.elf --profile", 0, "265  scale (from its code)"},
                   {"aiesim design.mlir cut/core_0_2.elf", 2, "the ELF is cut off"},
                   {"cp core_0_2.elf cut/core_0_3.elf; aiesim design.mlir cut/core_0_3.elf", 0,
                    "core_0_3.elf is not used"},
                   {"cp core_0_2.elf cut/a.elf; aiesim design.mlir cut/a.elf", 2, "which core"},
                   {"mkdir a.prj; cp design.mlir core_0_2.elf a.prj; aiesim a.prj --json", 0,
                    "\"runs\": \"machine-code\""},
                   {"mkdir b; cp final.xclbin insts.bin core_0_2.elf b; aiesim b --profile", 0,
                    "265  my_kernel"});
}

int main(void)
{
    return !g_file_get_contents("tests/isa/design.mlir", &design_text, NULL, NULL) ||
           run_added_tests();
}
