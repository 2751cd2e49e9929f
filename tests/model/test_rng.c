#include "model/rng.h"
#include "tests/support/test.h"

#include <glib.h>

TEST(pairs_of_small_numbers_have_different_hashes)
{
    enum { SIDE = 64 };
    static uint64_t hashes[SIDE][SIDE];
    g_autoptr(GHashTable) seen = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (unsigned first = 0; first < SIDE; first++)
        for (unsigned second = 0; second < SIDE; second++) {
            hashes[first][second] = hash_mix(first, second);
            assert_true(g_hash_table_add(seen, &hashes[first][second]));
        }
}

/* SplitMix64's first two numbers from a state of 0. */
TEST(a_stored_seed_gives_the_same_numbers_in_every_release)
{
    struct rng rng = {0};
    assert_int_equal(rng_next(&rng), 0xE220A8397B1DCDAFU);
    assert_int_equal(rng_next(&rng), 0x6E789E6AA1B965F4U);
    assert_int_equal(seed_at(3, 4), seed_at(7, 0));
}
