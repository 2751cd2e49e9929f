/* The executor alone. A program shows a value by releasing a lock with it. The expected times are
 * counts of the lines that run. */
#include "tests/isa/planned.h"
#include "tests/load/fixture.h"

#define START "movxm sp, #0x70000\n"
#define SLOTS "nop*5\n"
/* r1 gets a word that a DMA has brought. */
#define LOAD_DATA "movxm p0, #0x71000\nlda r1, [p0, #0]\nnop*6\n"

static const struct code_plan *plan_of(struct arena *arena, const struct generation *generation,
                                       const char *source)
{
    struct plan_request request =
        request_for(arena, generation, assemble(arena, generation, source));
    return plan_code(arena, &request);
}

struct plan_case {
    const char *source, *actions;
};

static void check_cases(struct arena *arena, const struct plan_case *cases, size_t count)
{
    FOR_EACH_GENERATION (generation)
        for (size_t i = 0; i < count; i++)
            assert_string_equal(actions_text(arena, plan_of(arena, generation, cases[i].source), 8),
                                cases[i].actions);
}

#define CHECK_PLANS(...)                                      \
    do {                                                      \
        static const struct plan_case list[] = {__VA_ARGS__}; \
        check_cases(arena, list, G_N_ELEMENTS(list));         \
    } while (0)

READER_TEST(results_land_after_their_latency)
{
    CHECK_PLANS(
        {"movx r1, #3\nmul r1, r1, r1\nrel #48, r1\nrel #48, r1\ndone",
         "3:rel 48 3, 1:rel 48 9, 1:end"},
        {"movx r1, #3; mov r2, #5\nor r1, r2, r2; mov r2, r1\nrel #48, r1\nrel #48, r2\ndone",
         "3:rel 48 5, 1:rel 48 3, 1:end"},
        {START "movx r1, #3\nst r1, [sp, #-4]; movx r1, #4\nlda r1, [sp, #-4]\nnop*5\nrel #48, "
               "r1\nrel #48, r1\ndone",
         "10:rel 48 4, 1:rel 48 3, 1:end"},
        /* A byte's store reads its data six bundles late. */
        {"movxm p0, #0x7E000\nst.s8 r1, [p0, #1]\nnop*4\nmovx r1, #-2\nmovx r1, #7\n"
         "lda.s8 r2, [p0, #1]\nlda.u8 r3, [p0, #1]\nnop*6\nrel #48, r2\nrel #48, r3\ndone",
         "17:rel 48 -2, 1:rel 48 254, 1:end"});
    assert_string_equal(actions_text(arena,
                                     plan_of(arena, &aie2p,
                                             "movx r1, #3; mov r2, #1\nmac r2, r2, r1, r1\nmac r2, "
                                             "r2, r1, r1\nnop\nrel #48, r2\ndone"),
                                     1),
                        "5:rel 48 19");
}

READER_TEST(scalars_are_computed)
{
    static const struct {
        const char *op;
        int a, b, result;
    } cases[] = {
        {"sub r3, r1, r2", 3, 5, -2},
        {"lshl r3, r1, r2", -8, -28, 15},
        {"ashl r3, r1, r2", -8, -1, -4},
        {"lshl r3, r1, r2", 3, 4, 48},
        {"lt r3, r1, r2", -1, 1, 1},
        {"ltu r3, r1, r2", -1, 1, 0},
        {"geu r3, r1, r2", 4, 4, 1},
        {"xor r3, r1, r2", 6, 3, 5},
        {"abs r3, r1", -9, 0, 9},
        {"clz r3, r1", 5, 0, 29},
        {"extend.s8 r3, r1", 0x180, 0, -128},
        {"eqz r3, r1", 0, 7, 1},
        {"add r3, r1, r2\nadc r3, r2, r2", -1, 2, 5},
        {"sub r3, r1, r2\nsbc r3, r2, r1", 1, 4, 2},
        {"movx r27, #0\nsel.nez r3, r1, r2, r27", 1, 2, 2},
        {"mov p0, r1\nmov r3, p0", -1, 0, 0xFFFFF},
        {"mov r3, core_id", 0, 0, 0x10003},
        {"mov r31, r1; movx r3, #0\nmovx lc, #32\nmovxm ls, #step\nmovxm le, #step\nstep:\ndivs "
         "r3, r31, r3, r2\nmov r3, r31",
         100, 7, 14},
    };
    FOR_EACH_GENERATION (generation)
        for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
            const char *source =
                arena_printf(arena, "movxm r1, #%d\nmovxm r2, #%d\n%s\nrel #48, r3\ndone",
                             cases[i].a, cases[i].b, cases[i].op);
            assert_int_equal(plan_of(arena, generation, source)->steps.items->action->value,
                             cases[i].result);
        }
}

READER_TEST(jumps_have_five_delay_slots)
{
    CHECK_PLANS(
        {"movx r1, #1\nj #on\nnop*4\nrel #48, r1\nrel #49, r1\non:\ndone", "7:rel 48 1, 1:end"},
        /* The third slot of a call still sees the old lr. */
        {START "jl #outer\n" SLOTS
               "done\nouter:\njl #inner\nnop*2\nmov r8, lr\nnop*2\nmov lr, r8\nret lr\n" SLOTS
               "inner:\nret lr\n" SLOTS,
         "27:end"},
        {"movxm p0, #again\nmovx r1, #2\nagain:\njnzd r1, r1, p0\nrel #48, r1\nnop*4\ndone",
         "4:rel 48 1, 6:rel 48 0, 6:rel 48 -1, 5:end"},
        {"movx r26, #0; mov r1, #-1\nacq.cond #48, r1, r26\nmovx r26, #1; mov r2, #17\nacq.cond "
         "r2, r1, r26\ndone",
         "4:acq 17 -1, 1:end"},
        {"mov r1, ss\nmov ms, r1\ndone", "1:get, 1:put, 1:end"});
}

READER_TEST(long_loops_cost_nothing)
{
    const struct code_plan *plan = plan_of(arena, &aie2,
                                           "movxm r1, #30000\nouter:\nmovxm lc, #100000\nmovxm ls, "
                                           "#body\nmovxm le, #last\nbody:\nnop\nlast:\nnop\n"
                                           "add r1, r1, #-1\njnz r1, #outer\n" SLOTS "done");
    assert_string_equal(actions_text(arena, plan, 1), "6000300002:end");
    assert_in_range(plan->bundles_run, 1, 200);
}

READER_TEST(a_counter_of_64_bits_makes_an_endless_loop)
{
    const struct code_plan *plan =
        plan_of(arena, &aie2p,
                "movx r1, #0; mov r2, #0\nmovx r3, #-1; mov r4, #0\nmovxm r5, "
                "#0x7FFFFFFF\nloop:\nacq #49, r3\n"
                "add r1, r1, #1\nadc r2, r2, r4\nxor r6, r1, r3\nxor r7, r2, r5\nor r6, r6, "
                "r7\njnz r6, #loop\n" SLOTS "done");
    assert_int_equal(plan->ending, ENDS_NEVER);
    assert_string_equal(actions_text(arena, plan, 3), "4:acq 49 -1, 12:acq 49 -1, 12:acq 49 -1");
    assert_in_range(plan->steps.count, 1, 6);
}

READER_TEST(a_call_is_reused_though_the_callers_counter_passes_through_it)
{
    const char *call = "jl #kernel\n" SLOTS "add r8, r8, #1\n";
    const struct code_plan *plan =
        plan_of(arena, &aie2,
                arena_printf(arena,
                             START "movx r8, #0\n%s%s%srel #48, r8\ndone\n"
                                   "kernel:\npaddb [sp], #32\nst r8, [sp, #-4]; movx r8, #99\nlda "
                                   "r8, [sp, #-4]\nnop*300\nret lr\npaddb [sp], #-32\nnop*4",
                             call, call, call));
    assert_string_equal(actions_text(arena, plan, 1), "951:rel 48 3");
    assert_in_range(plan->bundles_run, 309, 400);
    assert_int_equal(plan->steps.items->action->calls->count, 3);
    assert_int_equal(plan->stack.end - plan->stack.first, 32);
}

READER_TEST(branches_on_data_are_joined)
{
    CHECK_PLANS({LOAD_DATA "movx r2, #1\njz r1, #on\n" SLOTS "nop*10\non:\nrel #48, r2\ndone",
                 "16..26:rel 48 1, 1:end"},
                /* One arm lies after the end, and jumps back. */
                {LOAD_DATA "movx r2, #1\njz r1, #away\n" SLOTS "back:\nj #on\n" SLOTS
                           "away:\nj #back\n" SLOTS "on:\nrel #48, r2\ndone",
                 "22..28:rel 48 1, 1:end"},
                {LOAD_DATA "movx r2, #1\nloop:\nadd r1, r1, #-1\njnz r1, #loop\n" SLOTS
                           "rel #48, r2\ndone",
                 "17..?:rel 48 1, 1:end"});
}

READER_TEST(two_accesses_to_one_bank_stall)
{
    CHECK_PLANS({"movxm p0, #0x71000\nmovxm p1, #0x72000\nmovxm p2, #0x74000\n"
                 "lda r1, [p0, #0]; st r2, [p1, #0]\nlda r1, [p0, #0]; st r2, [p2, #0]\ndone",
                 "6+1:end"});
}

READER_TEST(accesses_are_summed_up_and_reads_ahead_are_dropped)
{
    const struct code_action *action =
        plan_of(arena, &aie2,
                "movxm p0, #0x71000\nmovxm p1, #0x72000\nmovxm lc, #129\nmovxm ls, #body\nmovxm "
                "le, #last\nbody:\n"
                "vlda wl0, [p0], #32\nlast:\nvst wl0, [p1], #32\ndone")
            ->steps.items->action;
    assert_int_equal(action->access_count, 2);
    assert_true(!action->accesses[0].is_write && action->accesses[0].range.end == 0x72000);
    assert_true(action->accesses[1].is_write && action->accesses[1].range.end == 0x73020);
    assert_false(action->accesses[1].has_gaps || action->accesses[1].perhaps);
}

READER_TEST(a_walk_in_two_dimensions_wraps)
{
    CHECK_PLANS({"movxm p0, #0\nmova m0, #100\nmova dn0, #2\nmova dj0, #4\nmova dc0, #0\nmovxm lc, "
                 "#3001\nmovxm ls, #body\n"
                 "movxm le, #body\nbody:\npadda.2d [p0], d0\nmov r1, p0\nrel #48, r1\ndone",
                 "3011:rel 48 108004, 1:end"});
}

READER_TEST(parameters_hold_from_their_action_on)
{
    struct plan_request request = request_for(
        arena, &aie2,
        assemble(
            arena, &aie2,
            "movxm p0, #0x7F000\nloop:\nlda r1, [p0, #0]\nnop\nj #loop\nnop*4\nrel #48, r1\n"));
    const struct parameter_values history[] = {{0, 1, {3}}, {1000, 1, {5}}};
    request.history = history;
    request.history_count = 2;
    const struct code_plan *plan = plan_code(arena, &request);
    struct plan_walk walk;
    plan_seek(plan, &walk, 999);
    assert_int_equal(plan_tell(plan, &walk), 999);
    assert_int_equal(plan_next(plan, &walk)->value, 3);
    assert_int_equal(plan_next(plan, &walk)->value, 5);
    assert_int_equal(plan_tell(plan, &walk), 1001);
}

READER_TEST(what_cannot_be_followed_ends_the_plan_at_its_address)
{
    static const struct {
        const char *source;
        enum plan_ending ending;
        uint32_t line;
    } cases[] = {
        {LOAD_DATA "jz r1, #on\n" SLOTS "movx r2, #1\nrel #48, r2\non:\ndone",
         ENDS_AT_UNKNOWN_BRANCH, 8},
        {LOAD_DATA "rel #48, r1\ndone", ENDS_AT_UNKNOWN_OPERAND, 8},
        {LOAD_DATA "mov p1, r1\nj p1\n" SLOTS, ENDS_AT_UNKNOWN_TARGET, 9},
        {"wait:\n" LOAD_DATA "jz r1, #wait\n" SLOTS "done", ENDS_AWAITING_FLAG, 0},
        {"nop\nmov.nb r1, ss\ndone", ENDS_AT_SPECIAL_STREAM, 1},
        {"nop*3", ENDS_CUT_OFF, 3},
        {"j #0\nj #0\n" SLOTS, ENDS_INVALID, 1},
        {START "self:\njl #self\n" SLOTS, ENDS_AT_DEPTH_LIMIT, 1},
        {"nop\nidle:\nj #idle\n" SLOTS, ENDS_IDLING, 1},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const struct code_plan *plan = plan_of(arena, &aie2p, cases[i].source);
        assert_int_equal(plan->ending, cases[i].ending);
        assert_int_equal(plan->ending_pc, cases[i].line * ISA_LONGEST_BUNDLE);
    }
}

READER_TEST(a_loop_that_cannot_be_summed_up_meets_the_limit)
{
    struct plan_request request =
        request_for(arena, &aie2,
                    assemble(arena, &aie2,
                             "movx r1, #3; mov r3, #37\nloop:\nmul r2, r1, r3\nnop\nadd r1, r2, "
                             "#1\njnz r1, #loop\n" SLOTS "done"));
    request.most_bundles = 5000;
    assert_int_equal(plan_code(arena, &request)->ending, ENDS_AT_STEP_LIMIT);
}

READER_TEST(an_unaligned_vector_counts_unless_it_is_shifted_into_place)
{
    const char *load = "movxm p0, #0x71004\nvlda wl0, [p0, #0]\n";
    assert_int_equal(plan_of(arena, &aie2, arena_printf(arena, "%sdone", load))->misaligned.address,
                     0x71004);
    assert_int_equal(
        plan_of(arena, &aie2, arena_printf(arena, "%svshift x0, x0, x1, r0\ndone", load))
            ->misaligned.pc,
        0);
}
