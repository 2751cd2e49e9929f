/* The generator, the contract, the expected bytes and the shrinker, without the command. */
#include "fuzz/campaign.h"
#include "fuzz/case/contract.h"
#include "fuzz/case/print.h"
#include "fuzz/case/traits.h"
#include "fuzz/finds.h"
#include "fuzz/judge/excuses.h"
#include "fuzz/judge/transfers.h"
#include "fuzz/shrink.h"
#include "tests/support/test.h"

enum { SEND, RECEIVE };

#define ON_TRANSFER(kind, transfer) \
    {                               \
        kind, 0, transfer, 0        \
    }
#define CONFIGURE(transfer) ON_TRANSFER(DO_CONFIGURE, transfer)
#define START(transfer) ON_TRANSFER(DO_START, transfer)
#define GO(transfer) CONFIGURE(transfer), START(transfer)
#define AWAIT(transfer) ON_TRANSFER(DO_AWAIT, transfer)
#define FREE(transfer) ON_TRANSFER(DO_FREE, transfer)
#define SYNC(end) ON_TRANSFER(DO_SYNC, end)
#define LOOP(trips, ...) {DO_BEGIN, 0, 0, trips}, __VA_ARGS__, ON_TRANSFER(DO_END, 0)
#define RELAY(...)                               \
    relay((const struct case_op[]){__VA_ARGS__}, \
          sizeof((const struct case_op[]){__VA_ARGS__}) / sizeof(struct case_op))

/* One shim sends to another, and only the receiving task has a token. */
static struct fuzz_case relay(const struct case_op *ops, size_t count)
{
    struct fuzz_case c = {
        .device = case_device(&aie2p),
        .unit = 4,
        .dispatches = 1,
        .streams = {{.ends = {{.tile = {1, 0}}, {.tile = {0, 0}}},
                     .route = ROUTE_FLOW,
                     .burst = 1,
                     .partner = NO_STREAM}},
        .transfers =
            {{.end = MM2S, .bds = 1, .units = 1, .id = NO_ID, .inbox = NO_STREAM},
             {.end = S2MM, .bds = 1, .units = 1, .id = NO_ID, .inbox = NO_STREAM, .token = true}},
        .transfer_count = 2,
        .op_count = (unsigned)count,
    };
    memcpy(c.ops, ops, count * sizeof *ops);
    return c;
}

TEST(a_task_is_freed_only_once_its_data_has_arrived)
{
    struct fuzz_case c = RELAY(GO(SEND), GO(RECEIVE), AWAIT(RECEIVE), FREE(SEND));
    assert_true(keeps_contract(&c));
    c = RELAY(GO(SEND), GO(RECEIVE), FREE(SEND), AWAIT(RECEIVE));
    assert_int_equal(first_breach(&c), 4);
    c = RELAY(GO(SEND), START(SEND), GO(RECEIVE), AWAIT(RECEIVE), FREE(SEND));
    assert_int_equal(first_breach(&c), 6);
}

TEST(a_case_never_hangs_or_ends_early_by_itself)
{
    struct fuzz_case c = RELAY(GO(RECEIVE), AWAIT(RECEIVE), GO(SEND));
    assert_int_equal(first_breach(&c), 2);
    c = RELAY(GO(SEND), GO(RECEIVE));
    assert_false(keeps_contract(&c));
    c = RELAY(GO(SEND), START(SEND), START(SEND), START(SEND), START(SEND), START(SEND));
    assert_int_equal(first_breach(&c), 6);
}

TEST(expected_bytes_follow_the_source)
{
    struct arena arena = {0};
    struct fuzz_case c = RELAY(GO(SEND), GO(RECEIVE), AWAIT(RECEIVE));
    c.transfers[SEND].shape = SHAPE_TRANSPOSED;
    c.transfers[SEND].bds = c.transfers[RECEIVE].units = 2;
    static const uint32_t expected[] = {1, 3, 2, 4, 2, 4, 3, 5};
    struct case_bytes bytes = case_bytes(&arena, &c);
    assert_int_equal(bytes.output_bytes, sizeof expected);
    assert_memory_equal(bytes.output, expected, sizeof expected);
    assert_int_equal(run_trial(&arena, &c, &(struct subject){0}).outcome, OUTCOME_PASSED);
    arena_free(&arena);
}

static void check_places(struct fuzz_case *c, const char *expected)
{
    struct arena arena = {0};
    assert_true(keeps_contract(c));
    struct word_places places = case_bytes(&arena, c).starts[MM2S].items[0];
    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned i = 0; i < places.count; i++)
        g_string_append_printf(text, places.words[i] == PADDING_WORD ? "- " : "%u ",
                               places.words[i]);
    assert_string_equal(g_strchomp(text->str), expected);
    assert_int_equal(run_trial(&arena, c, &(struct subject){0}).outcome, OUTCOME_PASSED);
    arena_free(&arena);
}

TEST(each_shape_takes_its_words_in_its_own_order)
{
    struct fuzz_case c = RELAY(GO(SEND), GO(RECEIVE), AWAIT(RECEIVE));
    struct transfer_spec *send = &c.transfers[SEND];
    c.unit = 8;
    send->shape = SHAPE_CUBE;
    check_places(&c, "0 4 1 5 2 6 3 7");
    send->shape = SHAPE_SPARSE;
    check_places(&c, "0 2 4 6 8 10 12 14");
    c.streams[0].ends[MM2S].tile.row = 1;
    assert_false(keeps_contract(&c));
    send->shape = SHAPE_PADDED_ROWS;
    check_places(&c, "- 0 1 2 - 4 5 6");
    send->shape = SHAPE_PADDED_BLOCK;
    check_places(&c, "- - 0 1 - - - -");
    c.unit = 2;
    *send = (struct transfer_spec){MM2S,        FORM_TASK,          SHAPE_TRANSPOSED,
                                   .bds = 2,    .units = 1,         .repeat = 1,
                                   .id = NO_ID, .inbox = NO_STREAM, .iterates = true};
    check_places(&c, "0 1 1 2 3 4 4 5");
}

/* The difference between the instructions of one case and the words of another; or NULL. */
static char *wrong_word(const struct fuzz_case *compiled, const struct fuzz_case *meant)
{
    struct arena arena = {0};
    struct findings findings = {.arena = &arena};
    struct source_file source = {"design.mlir", print_case(&arena, compiled)};
    struct program program = {0};
    assert_true(compile_mlir(&source, &(struct compile_options){0}, &program, &findings));
    struct case_bytes bytes = case_bytes(&arena, meant);
    char *difference = g_strdup(find_wrong_word(&arena, meant, &bytes, &program.sequence));
    arena_free(&arena);
    return difference;
}

#define CHECK_DIFFERENCE(change, words)                       \
    do {                                                      \
        struct fuzz_case other = c;                           \
        other.change;                                         \
        g_autofree char *difference = wrong_word(&other, &c); \
        assert_contains(difference, words);                   \
    } while (0)

TEST(words_are_checked_though_they_never_come_back)
{
    struct fuzz_case c = RELAY(GO(SEND));
    c.transfers[SEND].repeat = 1;
    assert_null(wrong_word(&c, &c));
    CHECK_DIFFERENCE(
        transfers[SEND].outer_offset = true,
        "word 0 that shim 0,0 MM2S 0 moves should be word 0 of argument 0, but is word 1 ");
    CHECK_DIFFERENCE(transfers[SEND].shape = SHAPE_TRANSPOSED,
                     "word 1 of argument 0, but is word 2");
    CHECK_DIFFERENCE(transfers[SEND].iterates = true, "word 4 that");
    CHECK_DIFFERENCE(transfers[SEND].repeat = 0, "but is missing");
    CHECK_DIFFERENCE(transfers[SEND].repeat = 2, "should be none");
    CHECK_DIFFERENCE(transfers[SEND].cyclic = true, "should be none");
    CHECK_DIFFERENCE(transfers[SEND].locked = true, "acquiring 2 and releasing 2");
    CHECK_DIFFERENCE(streams[0].packets = true, "in packet 1");
}

TEST(regions_nest)
{
    struct arena arena = {0};
    struct fuzz_case c =
        RELAY(CONFIGURE(SEND), CONFIGURE(RECEIVE),
              LOOP(2, LOOP(3, START(SEND), START(RECEIVE), SYNC(S2MM)), START(SEND)));
    assert_int_equal(case_bytes(&arena, &c).starts[MM2S].count, 8);
    assert_int_equal(run_trial(&arena, &c, &(struct subject){0}).outcome, OUTCOME_PASSED);
    struct fuzz_case outer = c;
    remove_ops(&c, 2, 1);
    assert_int_equal(case_bytes(&arena, &c).starts[MM2S].count, 4);
    remove_ops(&outer, 3, 1);
    assert_int_equal(case_bytes(&arena, &outer).starts[MM2S].count, 4);
    assert_int_equal(case_bytes(&arena, &outer).starts[S2MM].count, 2);
    arena_free(&arena);
}

TEST(a_case_may_be_refused_only_for_a_cause)
{
    struct fuzz_case c = RELAY(GO(SEND), GO(RECEIVE), AWAIT(RECEIVE), FREE(RECEIVE), FREE(SEND));
    assert_false(may_be_refused(&c));
    c = RELAY(GO(SEND), GO(RECEIVE), AWAIT(RECEIVE), FREE(SEND), FREE(SEND));
    assert_true(may_be_refused(&c));
    c = RELAY(GO(SEND), GO(RECEIVE), AWAIT(RECEIVE), AWAIT(RECEIVE));
    assert_true(may_be_refused(&c));
    c = RELAY(GO(SEND));
    c.transfers[SEND].cyclic = true;
    assert_false(may_be_refused(&c));
    c.transfers[SEND].repeat = MAX_REPEAT + 1;
    assert_true(may_be_refused(&c));
    c = RELAY(LOOP(16, GO(SEND), GO(RECEIVE), AWAIT(RECEIVE)));
    assert_false(may_be_refused(&c));
    c.ops[0].count++; /* no send is freed, and a shim has 16 ids */
    assert_true(may_be_refused(&c));
}

TEST(a_warning_excuses_only_its_own_hazard_on_its_own_channel)
{
    struct arena arena = {0};
    struct fuzz_case c = RELAY(GO(SEND));
    struct findings findings = {.arena = &arena};
    struct finding drop = {FINDING_DROPPED_PUSH, .actor = channel_actor(tile_in(0, 0), MM2S, 0)};
    struct finding *warning =
        findings_add(&findings, FINDING_COMPILE, SEVERITY_WARNING, NULL, "of a queue");
    warning->channel = drop.actor;
    struct program program = {0};
    struct excuses excuses = excuses_of_findings(&c, &program, &findings);
    assert_false(is_excused(&excuses, &c, &drop, false));
    warning->code = COMPILE_QUEUE_OVERFLOW;
    excuses = excuses_of_findings(&c, &program, &findings);
    assert_true(is_excused(&excuses, &c, &drop, false));
    assert_false(
        is_excused(&excuses, &c, &(struct finding){FINDING_BD_REUSE, .actor = drop.actor}, true));
    assert_true(is_excused(&excuses, &c, &(struct finding){.kind = FINDING_DEADLOCK}, true));
    assert_false(is_excused(&excuses, &c, &(struct finding){.kind = FINDING_WATCHDOG}, true));
    drop.actor = channel_actor(tile_in(1, 0), S2MM, 0);
    assert_false(is_excused(&excuses, &c, &drop, true));
    arena_free(&arena);
}

/* The sixth receive is dropped, so the last token comes before the first send is over. */
TEST(a_reuse_that_only_follows_a_warned_drop_is_excused)
{
    static const struct transfer_spec transfers[] = {
        {MM2S, .units = 2, .repeat = 1}, {S2MM, .units = 1},
        {MM2S, .units = 2, .repeat = 3}, {S2MM, .units = 2, .token = true},
        {S2MM, .units = 1, .repeat = 3}, {S2MM, .units = 1},
        {S2MM, .units = 2, .repeat = 3}, {MM2S, .units = 2},
        {MM2S, .units = 1, .repeat = 3}, {S2MM, .units = 1, .token = true},
        {MM2S, FORM_COPY, .units = 1}};
    struct fuzz_case c =
        RELAY(GO(0), GO(1), GO(2), GO(3), GO(4), GO(5), START(5), GO(6), SYNC(S2MM), GO(7), GO(8),
              GO(9), SYNC(S2MM), FREE(8), ON_TRANSFER(DO_RESET, 2), GO(10));
    c.streams[1] = (struct case_stream){.ends = {{{1, 3}, 0, STATIC_DMA_LOOP}, {{0, 0}, 1, 0}},
                                        .route = ROUTE_FLOW,
                                        .burst = 1,
                                        .partner = NO_STREAM};
    c.transfer_count = G_N_ELEMENTS(transfers);
    for (unsigned i = 0; i < c.transfer_count; i++) {
        c.transfers[i] = transfers[i];
        c.transfers[i].bds = 1;
        c.transfers[i].id = is_task(&transfers[i]) ? NO_ID : 0;
        c.transfers[i].inbox = NO_STREAM;
    }
    c.unenforced = true;
    struct arena arena = {0};
    assert_true(keeps_contract(&c));
    assert_int_equal(run_trial(&arena, &c, &(struct subject){.allocator = ALLOCATOR_SAFE}).outcome,
                     OUTCOME_EXCUSED);
    arena_free(&arena);
}

TEST(messages_are_grouped_without_their_numbers_and_names)
{
    assert_int_equal(reason_key("BD 4 of shim 0,0 holds %t1 for @in0, 1 word"),
                     reason_key("BD 24 of mem 1,1 holds %task for @out, 2 words"));
    assert_int_not_equal(reason_key("BD 4 is in use"), reason_key("BD 4 is not in use"));
}

TEST(a_campaign_steers_round_a_known_cause_but_returns_to_it)
{
    struct find late_free = {.traits = TRAIT(LATE_FREE)}, queue = {.traits = TRAIT(DEEP_QUEUE)};
    struct find_list finds = {(struct find *[]){&late_free, &queue}, 2, 2};
    unsigned with_one = 0, with_both = 0, unsteered = 0;
    trait_set both = late_free.traits | queue.traits;
    for (uint64_t seed = 0; seed < 400; seed++) {
        struct fuzz_case c;
        draw_steered_case(&c, seed, 0, &finds, false);
        with_one += (case_traits(&c) & both) != 0;
        with_both += (case_traits(&c) & both) == both;
        draw_steered_case(&c, seed, 0, &(struct find_list){0}, false);
        unsteered += (case_traits(&c) & both) != 0;
    }
    assert_in_range(with_one, 70, 130); /* one in four */
    assert_true(with_both < 4);
    assert_true(unsteered > 200);
}

TEST(a_costly_trial_gets_small_cases_with_every_trait_early)
{
    trait_set seen = 0;
    unsigned small = 0;
    for (uint64_t seed = 0; seed < 300; seed++) {
        struct fuzz_case c;
        draw_steered_case(&c, seed, 0, &(struct find_list){0}, true);
        seen |= case_traits(&c);
        small += c.transfer_count < 20;
    }
    assert_int_equal(seen, (UINT64_C(1) << TRAIT_COUNT) - 1);
    assert_in_range(small, 260, 299);
}

TEST(a_wrong_word_and_the_hang_that_it_causes_are_one_find)
{
    struct arena arena = {0};
    struct find_list finds = {0};
    static const failure_kind kinds[] = {FINDING_DEADLOCK, FINDING_MISMATCH};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        struct find find = {.trial.kind = kinds[i], .traits = TRAIT(CUT_TASK)};
        add_find(&arena, &finds, g_memdup2(&find, sizeof find));
    }
    assert_int_equal(count_reported(&finds), 1);
    VEC_FOR (find, finds)
        find_free(*find);
    arena_free(&arena);
}

TEST(generated_cases_keep_the_contract_and_have_every_trait)
{
    trait_set seen = 0;
    for (uint64_t seed = 0; seed < 3000; seed++) {
        struct fuzz_case c;
        generate_case(&c, seed * 7919, 0, 0);
        assert_true(keeps_contract(&c));
        seen |= case_traits(&c);
    }
    assert_int_equal(seen, (UINT64_C(1) << TRAIT_COUNT) - 1);
}

TEST(the_august_dialect_has_nothing_newer)
{
    static const char *const newer[] = {"maskpoll",   "no_token", ") {repeat_count",
                                        ": index) {", ": i1) {",  " pad ["};
    struct arena arena = {0};
    for (uint64_t seed = 0; seed < 1000; seed++) {
        struct fuzz_case c;
        generate_case(&c, seed, NEWER_THAN_AUGUST, 0);
        arena_free(&arena);
        const char *mlir = print_case(&arena, &c);
        for (size_t i = 0; i < G_N_ELEMENTS(newer); i++)
            assert_null(strstr(mlir, newer[i]));
        assert_false(case_traits(&c) & (TRAIT(LONG_REPEAT) | TRAIT(POOL) | TRAIT(RECLAIM)));
    }
    arena_free(&arena);
}

static bool frees_twice(void *context G_GNUC_UNUSED, const struct fuzz_case *c)
{
    assert_true(keeps_contract(c));
    return case_traits(c) & TRAIT(SECOND_FREE);
}

TEST(shrinking_leaves_only_what_the_failure_needs)
{
    unsigned shrunk = 0;
    for (uint64_t seed = 0; shrunk < 10; seed++) {
        struct fuzz_case c;
        generate_case(&c, seed, FEATURE(REGIONS), 0);
        if (!frees_twice(NULL, &c))
            continue;
        shrink_case(&c, frees_twice, NULL);
        assert_int_equal(case_size(&c), 3);
        assert_int_equal(case_traits(&c) & ~TRAIT(STATIC), TRAIT(SECOND_FREE));
        shrunk++;
    }
}

static bool restarts(void *context G_GNUC_UNUSED, const struct fuzz_case *c)
{
    return case_traits(c) & TRAIT(RESTART);
}

TEST(shrinking_does_not_pass_from_one_cause_to_another)
{
    enum { AGAIN = 2 };
    struct fuzz_case c =
        RELAY(GO(SEND), GO(RECEIVE), AWAIT(SEND), GO(AGAIN), FREE(SEND), AWAIT(RECEIVE));
    c.transfers[SEND].token = true;
    c.transfers[c.transfer_count++] = c.transfers[SEND];
    assert_true(keeps_contract(&c));
    shrink_case(&c, restarts, NULL);
    assert_int_equal(case_traits(&c), TRAIT(LATE_FREE));
}

static bool has_many_trips(void *context G_GNUC_UNUSED, const struct fuzz_case *c)
{
    return c->probe.trips >= 5;
}

TEST(a_foretold_hang_is_confirmed)
{
    struct arena arena = {0};
    struct fuzz_case c = {.device = case_device(&aie2p),
                          .probe = {.acquires = 1, .releases = 1, .trips = 9, .iterations = 2}};
    struct fuzz_trial trial = run_probe(&arena, &c.probe);
    assert_contains(trial.message, "the core waits for ever");
    assert_true(trial.hang_confirmed);
    c.probe.trips = 4;
    assert_null(run_probe(&arena, &c.probe).message);
    c.probe.trips = 9;
    shrink_case(&c, has_many_trips, NULL);
    assert_int_equal(c.probe.trips, 5);
    assert_int_equal(c.probe.iterations, 1);
    arena_free(&arena);
}
