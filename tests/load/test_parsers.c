/* The fuzz targets on a short, seeded diet: good files, and those with a few bytes changed. */
#include "model/rng.h"
#include "tests/load/fixture.h"
#include "tests/support/parsers.h"

enum { MUTANTS = 60 };

/* Returns how many mutants were refused. None may crash, or be refused without a message. */
static unsigned refused_mutants(struct arena *arena, enum verdict (*try)(const uint8_t *, size_t),
                                struct blob good)
{
    struct rng rng = {good.size};
    unsigned refused = 0;
    assert_int_not_equal(try(good.bytes, good.size), VERDICT_REJECTED);
    for (unsigned i = 0; i < MUTANTS; i++) {
        struct blob mutant = blob_of(arena, good.bytes, good.size);
        for (unsigned changes = 1 + rng_below(&rng, 4); changes; changes--)
            mutant.bytes[rng_below(&rng, (uint32_t)good.size)] ^=
                (uint8_t)(1U << rng_below(&rng, 8));
        refused += try(mutant.bytes, mutant.size) == VERDICT_REJECTED;
    }
    return refused;
}

static struct blob own_file(struct arena *arena, const char *path)
{
    g_autofree char *text = NULL;
    gsize size = 0;
    assert_true(g_file_get_contents(path, &text, &size, NULL));
    return blob_of(arena, text, size);
}

READER_TEST(mutants_are_run_or_refused)
{
    for (const struct sample *sample = make_samples(arena); sample->name; sample++)
        assert_in_range(refused_mutants(arena, try_binary, sample->blob), 1, MUTANTS);
    assert_in_range(refused_mutants(arena, try_scenario, own_file(arena, "scenarios/relay.ini")), 1,
                    MUTANTS - 1);
    assert_in_range(
        refused_mutants(arena, try_mlir, own_file(arena, "scenarios/add-one/design.mlir")), 1,
        MUTANTS - 1);
}
