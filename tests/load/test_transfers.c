/* The comparison of transfers, held against listing every word. */
#include "load/compare/transfers.h"
#include "model/rng.h"
#include "tests/load/fixture.h"
#include "tests/load/moved_words.h"
#include "tests/support/npu.h"

#define ROWS(text) "bd shim 0,0 0 " text "\npatch shim 0,0 0 arg=0\npush shim 0,0 MM2S 0 bd=0"

struct comparison {
    enum transfer_likeness likeness;
    struct transfer_difference difference;
    uint64_t rows;
};

static struct comparison compare(struct arena *arena, struct insn_list a, struct insn_list b)
{
    actor_id channel = channel_actor((struct tile){0, 0}, MM2S, 0);
    struct comparison result = {0};
    result.likeness = compare_transfers(SHIM_SPEC, &read_pushes(arena, REAL_NPU, &a)->of[channel],
                                        &read_pushes(arena, REAL_NPU, &b)->of[channel],
                                        &result.rows, &result.difference);
    return result;
}

/* Few values, so that two draws often move the same words in different ways. */
static void draw_tasks(GString *text, struct rng *rng, unsigned words)
{
    static const unsigned steps[] = {1, 1, 1, 2, 2, 4, 4, 6};
    for (unsigned done = 0; done < words;) {
        unsigned id = rng_below(rng, 4), left = words - done;
        unsigned runs = left % 2 ? 1 : 1 + rng_below(rng, 2);
        unsigned length = rng_below(rng, 2) ? left / runs : 1 + rng_below(rng, left / runs);
        g_string_append_printf(text, "bd shim 0,0 %u length=%u", id, length);
        if (rng_below(rng, 2))
            g_string_append_printf(text, " d0_wrap=%u d1_wrap=%u d0_step=%u d1_step=%u d2_step=%u",
                                   rng_below(rng, 5), rng_below(rng, 4), steps[rng_below(rng, 4)],
                                   steps[rng_below(rng, 8)], steps[rng_below(rng, 8)]);
        if (runs > 1 && rng_below(rng, 4))
            g_string_append_printf(text, " iteration_wrap=2 iteration_step=%u", length);
        g_string_append_printf(
            text, "\npatch shim 0,0 %u arg=0 offset=%u\npush shim 0,0 MM2S 0 bd=%u repeat=%u\n", id,
            4 * done, id, runs - 1);
        done += length * runs;
    }
}

READER_TEST(random_tasks_are_alike_exactly_when_their_words_are)
{
    struct rng rng = {7};
    unsigned counts[2] = {0};
    for (unsigned i = 0; i < 4000; i++) {
        struct insn_list lists[2];
        struct moved_words moved[2];
        unsigned words = 1 + rng_below(&rng, i % 2 ? 8 : 60);
        g_autoptr(GString) all = g_string_new(NULL);
        for (int side = 0; side < 2; side++) {
            size_t start = all->len;
            draw_tasks(all, &rng, words + (rng_below(&rng, 30) == 0));
            lists[side] = parse_steps(arena, all->str + start);
            g_string_append(all, "--\n");
            assert_true(list_moved_words(REAL_NPU, &lists[side], 1000, &moved[side]));
        }
        bool alike = memcmp(&moved[0], &moved[1], sizeof *moved) == 0;
        if ((compare(arena, lists[0], lists[1]).likeness == TRANSFERS_ALIKE) != alike)
            fail_msg("these are %s:\n%s", alike ? "alike" : "not alike", all->str);
        counts[alike]++;
        arena_free(arena);
    }
    assert_true(counts[false] > 1000 && counts[true] > 500);
}

READER_TEST(the_cost_follows_descriptors)
{
    struct insn_list whole =
        parse_steps(arena, ROWS("length=2000000000 d0_wrap=1000 d1_step=2000"));
    struct comparison same = compare(
        arena, whole,
        parse_steps(
            arena,
            ROWS("length=2000000000 d0_wrap=1000 d1_step=2000 d1_wrap=500 d2_step=1000000")));
    assert_int_equal(same.likeness, TRANSFERS_ALIKE);
    assert_in_range(same.rows, 0, 10);
    struct comparison late = compare(
        arena, whole,
        parse_steps(
            arena,
            ROWS("length=2000000000 d0_wrap=1000 d1_step=2000 d1_wrap=500 d2_step=1000001")));
    assert_int_equal(late.likeness, TRANSFERS_DIFFER);
    assert_int_equal(late.difference.word, 500000);
    assert_int_equal(late.difference.of[0].byte, 4000000);
    assert_int_equal(late.difference.of[1].byte, 4000004);
    assert_in_range(late.rows, 0, 1000);
}

READER_TEST(a_chain_is_its_bds_in_turn_and_an_iteration_goes_on_at_the_next_push)
{
    struct insn_list plain = parse_steps(arena, ROWS("length=32"));
    const char *chain = "bd shim 0,0 5 length=24\npatch shim 0,0 5 arg=0 offset=32\n" ROWS(
        "length=8 next=5 use_next=1");
    const char *iterated =
        ROWS("length=8 iteration_wrap=4 iteration_step=8") "\n"
                                                           "push shim 0,0 MM2S 0 bd=0 repeat=2";
    assert_int_equal(compare(arena, plain, parse_steps(arena, chain)).likeness, TRANSFERS_ALIKE);
    assert_int_equal(compare(arena, plain, parse_steps(arena, iterated)).likeness, TRANSFERS_ALIKE);
}
