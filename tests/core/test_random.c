/* Random bodies act and cost the same with and without data and replay, and in a plain walk. */
#include "model/rng.h"
#include "tests/core/random_body.h"
#include "tests/support/test.h"

#include <inttypes.h>
#include <stdio.h>

enum { SEEDS = 600, STEPS = 120 };
enum mode { LEAN, INTERPRETED, ALL_DATA, SOME_DATA, MODES };

struct trial {
    struct lone_core lone;
    const char *body;
    struct runner runners[MODES];
    size_t known_words, exact_writes;
};

#define REQUIRE(trial, holds, ...)              \
    do {                                        \
        if (!(holds)) {                         \
            (void)fputs((trial)->body, stderr); \
            fail_msg(__VA_ARGS__);              \
        }                                       \
    } while (0)

static void start_runners(struct trial *trial, const uint32_t *words, struct rng *rng)
{
    for (enum mode mode = 0; mode < MODES; mode++) {
        struct runner *runner = &trial->runners[mode];
        *runner = lone_core_start(&trial->lone,
                                  (struct core_environment){.with_data = mode >= ALL_DATA,
                                                            .list_accesses = true,
                                                            .every_step = mode == INTERPRETED});
        for (size_t at = 0; at < WALKED_WORDS; at++)
            if (at >= P_ADDRESS / 4 || mode == ALL_DATA || (mode == SOME_DATA && rng_below(rng, 8)))
                memory_write(runner->memory, at * 4, &words[at], 4);
    }
}

/* Every written word is listed, and a word that is listed as written for certain was written. */
static void check_writes(struct trial *trial, const struct core_action *action,
                         const struct walk_step *step)
{
    for (uint32_t at = 0; at < WALKED_WORDS; at++) {
        bool is_listed = false, is_certain = false;
        for (uint32_t i = 0; i < action->access_count; i++) {
            const struct core_access *access = &action->accesses[i];
            bool covers = access->kind != ACCESS_READ && at * 4 - access->address < access->bytes;
            is_listed |= covers;
            is_certain |= covers && !access->sparse;
        }
        REQUIRE(trial, step->was_written[at] ? is_listed : !is_certain, "word %u in %s", at,
                describe_action(&trial->lone.arena, action));
        trial->exact_writes += is_certain;
    }
}

static void check_memory(struct trial *trial, enum mode mode, const struct walk_step *step)
{
    const struct memory *memory = trial->runners[mode].memory;
    bool must_know = mode == ALL_DATA && !trial->lone.program.kernels.count;
    for (size_t at = 0; at < WALKED_WORDS; at++) {
        bool is_known = memory->known[at] == WORD_KNOWN;
        REQUIRE(trial, is_known ? !memcmp(memory->bytes + at * 4, &step->words[at], 4) : !must_know,
                "word %zu is wrong in mode %d", at, mode);
        trial->known_words += is_known && step->was_written[at];
    }
}

static void check_step(struct trial *trial, const struct walk_step *step)
{
    const struct core_action *action = next_action(trial->runners[LEAN].core);
    const char *lean = describe_action(&trial->lone.arena, action);
    REQUIRE(trial,
            action->kind == step->kind &&
                (step->kind == CORE_END ||
                 (lock_index(action->lock) == step->lock && action->value == step->value)),
            "%s is not action %d on lock %u with %d", lean, step->kind, step->lock, step->value);
    check_writes(trial, action, step);
    for (enum mode mode = INTERPRETED; mode < MODES; mode++) {
        struct core *core = trial->runners[mode].core;
        const char *other = describe_action(&trial->lone.arena, next_action(core));
        REQUIRE(trial, !strcmp(lean, other), "%s, but in mode %d %s", lean, mode, other);
        if (mode == INTERPRETED)
            REQUIRE(trial, fingerprint_of(core) == fingerprint_of(trial->runners[LEAN].core),
                    "replay changes the fingerprint at %s", lean);
        else
            check_memory(trial, mode, step);
    }
}

TEST(every_way_of_running_a_body_agrees)
{
    size_t known_words = 0, exact_writes = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct trial trial = {0};
        struct rng rng = {seed};
        trial.body = random_body(&trial.lone.arena, seed);
        REQUIRE(&trial, lone_core_compile(&trial.lone, trial.body, NULL), "seed %" PRIu64 ": %s",
                seed, trial.lone.findings.list.items[0]->message);
        uint32_t words[WALKED_WORDS];
        for (size_t at = 0; at < WALKED_WORDS; at++)
            words[at] = rng_below(&rng, 2) ? rng_below(&rng, 8) : (uint32_t)rng_next(&rng);
        start_runners(&trial, words, &rng);
        walk_steps steps = walk_body(&trial.lone, words, STEPS);
        assert_true(steps.count > 64);
        VEC_FOR (step, steps)
            check_step(&trial, step);
        known_words += trial.known_words;
        exact_writes += trial.exact_writes;
        arena_free(&trial.lone.arena);
    }
    /* Calling everything unknown and sparse would pass the checks above. */
    assert_true(known_words > 10 * (size_t)SEEDS && exact_writes > 10 * (size_t)SEEDS);
}
