#include "model/arena.h"
#include "model/rng.h"
#include "tests/support/test.h"

#include <string.h>

struct piece {
    uint8_t *bytes;
    size_t size;
};

static bool is_all(struct piece piece, uint8_t value)
{
    return !piece.size ||
           (piece.bytes[0] == value && memcmp(piece.bytes, piece.bytes + 1, piece.size - 1) == 0);
}

/* Blocks are reused, and pass from one arena to another. */
TEST(memory_starts_zeroed_and_keeps_its_contents)
{
    struct rng rng = {1};
    for (unsigned round = 0; round < 40; round++) {
        struct arena arenas[2] = {0};
        struct piece pieces[64];
        for (unsigned i = 0; i < G_N_ELEMENTS(pieces); i++) {
            size_t size = rng_below(&rng, 1U << rng_below(&rng, 23));
            pieces[i] = (struct piece){arena_alloc(&arenas[rng_below(&rng, 2)], size), size};
            assert_true(is_all(pieces[i], 0));
            memset(pieces[i].bytes, (int)i + 1, size);
            if (!rng_below(&rng, 16))
                arena_adopt(&arenas[0], &arenas[1]);
        }
        arena_adopt(&arenas[0], &arenas[1]);
        assert_int_equal(arenas[1].total, 0);
        arena_free(&arenas[1]);
        for (unsigned i = 0; i < G_N_ELEMENTS(pieces); i++)
            assert_true(is_all(pieces[i], (uint8_t)(i + 1)));
        arena_free(&arenas[0]);
    }
}
