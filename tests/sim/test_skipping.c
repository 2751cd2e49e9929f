/* A run that skips what repeats gives exactly the results of one that takes every step.
 *
 * SKIPPING_SCALE in the environment multiplies the number of designs. */
#include "alloc/compile.h"
#include "fuzz/case/generate.h"
#include "fuzz/case/print.h"
#include "tests/sim/repeating.h"
#include "tests/support/rig_test.h"

#include <inttypes.h>

struct comparisons {
    uint64_t designs, skipped, mostly_skipped;
    unsigned verdicts; /* a bit for each */
};

static uint64_t scaled(uint64_t designs)
{
    const char *scale = g_getenv("SKIPPING_SCALE");
    return designs * (scale ? g_ascii_strtoull(scale, NULL, 10) : 1);
}

/* All that a user is told. */
static char *outcome(const struct program *program, struct sim_options options,
                     struct sim_result *result, enum verdict *verdict)
{
    struct arena arena = {0};
    struct findings findings = {.arena = &arena};
    *result = simulate(program, &options, NULL, &findings);
    *verdict = findings_verdict(&findings);
    GString *text = g_string_new(NULL);
    g_string_append_printf(text,
                           "%s, coverage %d, %" PRIu64 " cycles, %" PRIu64 " steps, %" PRIu64
                           " BDs, %" PRIu64 " and %" PRIu64 " bytes\n",
                           verdict_name(*verdict), result->coverage, result->cycles, result->steps,
                           result->totals.descriptors, result->totals.shim_mm2s_bytes,
                           result->totals.shim_s2mm_bytes);
    VEC_FOR (finding, findings.list) {
        g_string_append_printf(text, "%s, %u repeats\n", (*finding)->message, (*finding)->repeats);
        VEC_FOR (note, (*finding)->notes)
            g_string_append_printf(text, "  %s\n", note->message);
        VEC_FOR (link, (*finding)->chain)
            g_string_append_printf(text, "  %s\n", link->message);
        VEC_FOR (setting, (*finding)->replay)
            g_string_append_printf(text, "  %s\n", *setting);
    }
    arena_free(&arena);
    return g_string_free(text, FALSE);
}

static void compare(struct comparisons *so_far, uint64_t seed, const struct program *program,
                    struct sim_options options)
{
    struct sim_result quick, plain;
    enum verdict verdict;
    options.threads = 3;
    g_autofree char *with_skips = outcome(program, options, &quick, &verdict);
    options.every_step = true;
    options.threads = 1;
    g_autofree char *without = outcome(program, options, &plain, &verdict);
    if (!g_str_equal(with_skips, without))
        fail_msg("seed %" PRIu64 ":\n%s\nbut step by step:\n%s", seed, with_skips, without);
    assert_int_equal(plain.steps_skipped, 0);
    so_far->designs++;
    so_far->skipped += quick.steps_skipped > 0;
    so_far->mostly_skipped += quick.steps_skipped > quick.steps / 2;
    so_far->verdicts |= 1U << verdict;
}

static void compare_mlir(struct comparisons *so_far, uint64_t seed, const char *text, bool eagerly)
{
    struct rng rng = {seed_at(seed, 2)};
    struct arena arena = {0};
    struct findings findings = {.arena = &arena};
    struct program program = {0};
    if (compile_mlir(&(struct source_file){"design.mlir", text}, &(struct compile_options){0},
                     &program, &findings)) {
        struct sim_options options = {.timing = program.device->generation->timing->defaults,
                                      .skips_eagerly = eagerly,
                                      .ignores_loss = seed % 4 != 1, /* else few races are left */
                                      .brief = true};
        options.timing.kernel = rng_below(&rng, 1U << between(&rng, 3, 13));
        if (rng_below(&rng, 3) == 0)
            options.timing.host_read_bytes = options.timing.host_write_bytes = between(&rng, 1, 12);
        compare(so_far, seed, &program, options);
    }
    arena_free(&arena);
}

static void expect_variety(struct comparisons all, uint64_t designs)
{
    unsigned wanted = 1U << VERDICT_OK | 1U << VERDICT_FAULT | 1U << VERDICT_RACE;
    print_message("%" PRIu64 " designs, %" PRIu64 " skipped in part, %" PRIu64 " mostly\n",
                  all.designs, all.skipped, all.mostly_skipped);
    assert_true(all.designs > designs * 3 / 4);
    assert_int_equal(all.verdicts & wanted, wanted);
}

TEST(the_oracles_designs_with_rings_far_ends_and_resets)
{
    struct comparisons all = {0};
    for (uint64_t seed = 0; seed < scaled(600); seed++) {
        struct rig *rig = repeating_rig(seed);
        rig->options.skips_eagerly = true;
        compare(&all, seed, &rig->program, rig->options);
        rig_free(rig);
    }
    expect_variety(all, scaled(600));
    assert_true(all.skipped > all.designs / 3);
}

/* While the sequence waits for the sender alone, a lazy run leaves the sink owing what it is sent.
 * Its second task goes through the states of its first, but ends sooner, within an object. The
 * objects go in halves, so that a checkpoint comes after a send. */
TEST(a_sink_that_owes_words_is_near_its_end)
{
    enum { WORDS = 16, LONG = 60 * WORDS, BOTH = 100 * WORDS };
    struct comparisons all = {0};
    for (unsigned rest = 1; rest < WORDS; rest++) {
        RIG(rig, rig_with_route(SHIM_OUT, MEM_IN));
        lock_id empty = tile_lock(MEM, 0), full = tile_lock(MEM, 1);
        rig_route(rig, MEM_OUT, RECEIVER(CORE, 0), ROUTE(.lane = 1));
        rig_set_lock(rig, empty, 1);
        rig_task(rig, MEM_IN, 0,
                 BD(.length = WORDS, THEN(0), .acquire = {1, empty}, .release = {1, full}), 0);
        rig_bd(rig, MEM, 2, BD(.length = WORDS / 2, THEN(1), .release = {1, empty}));
        rig_task(rig, MEM_OUT, 1, BD(.length = WORDS / 2, THEN(2), .acquire = {1, full}), 0);
        rig_sequence(rig);
        rig_task(rig, RECEIVER(CORE, 0), 0, BD(.length = LONG), 0);
        rig_task(rig, RECEIVER(CORE, 0), 1, BD(.length = BOTH - LONG - rest), 0);
        rig_task(rig, RECEIVER(CORE, 0), 2, BD(.length = LONG + rest), 0);
        rig_task(rig, SHIM_OUT, 0, BD(.arg = rig_arg(rig, BOTH + LONG, 0), .length = BOTH + LONG),
                 QUEUE_TOKEN);
        rig_sync(rig, SHIM_OUT);
        rig->options.data = NULL;
        rig->options.nominal = false;
        rig->options.skips_eagerly = true;
        compare(&all, rest, &rig->program, rig->options);
    }
    assert_int_equal(all.verdicts, 1U << VERDICT_OK);
}

TEST(columns_of_cores)
{
    struct comparisons all = {0};
    for (uint64_t seed = 0; seed < scaled(100); seed++) {
        g_autofree char *text = repeating_columns(&(struct rng){seed_at(seed, 0)});
        compare_mlir(&all, seed, text, seed % 2);
    }
    expect_variety(all, scaled(100));
    assert_true(all.mostly_skipped > all.designs / 4);
}

/* As they are drawn, transfers are over before a ring has come round. Those through objectFIFOs
 * can be longer. False if there are none. */
static bool lengthen(struct fuzz_case *fuzz_case, unsigned times)
{
    bool has_any = false;
    for (unsigned i = 0; i < fuzz_case->transfer_count; i++) {
        struct transfer_spec *transfer = &fuzz_case->transfers[i];
        if (fuzz_case->streams[transfer->end / 2].route == ROUTE_FLOW)
            continue;
        transfer->units = (uint8_t)(transfer->units * times);
        has_any = true;
    }
    return has_any;
}

TEST(the_fuzzers_cases)
{
    feature_set barred = FEATURE(RUN_TIME) | FEATURE(FIFO_PROBE) | FEATURE(WIDE_PATTERNS) |
                         FEATURE(LONG_REPEATS) | FEATURE(CUT_TASKS) | FEATURE(CUT_COPIES);
    struct comparisons all = {0};
    for (uint64_t seed = 0; seed < scaled(200); seed++) {
        struct arena arena = {0};
        struct fuzz_case *fuzz_case = ARENA_NEW(&arena, struct fuzz_case);
        generate_case(fuzz_case, seed, barred, FEATURE(FIFOS));
        if (lengthen(fuzz_case, 30 + (unsigned)(seed % 60)))
            compare_mlir(&all, seed, print_case(&arena, fuzz_case), true);
        arena_free(&arena);
    }
    expect_variety(all, scaled(100));
    assert_true(all.skipped > all.designs / 3);
}
