/* SplitMix64: a generator that is one word, so a seed fixes a run and a copy forks it. */
#ifndef AIESIM_MODEL_RNG_H
#define AIESIM_MODEL_RNG_H

#include <stdint.h>

struct rng {
    uint64_t state;
};

/* One of the seeds that follow from a seed. Stored replays name seeds, so this must not change. */
static inline uint64_t seed_at(uint64_t seed, uint64_t index)
{
    uint64_t z = seed + index + 0x9E3779B97F4A7C15U;
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9U;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EBU;
    return z ^ (z >> 31);
}

/* Either may be a small number: the factor keeps pairs with one sum apart. */
static inline uint64_t hash_mix(uint64_t hash, uint64_t value)
{
    return seed_at(hash * 0xD6E8FEB86659FD93U, value);
}

static inline uint64_t rng_next(struct rng *rng)
{
    uint64_t value = seed_at(rng->state, 0);
    rng->state += 0x9E3779B97F4A7C15U;
    return value;
}

/* 0 to bound - 1. */
static inline uint32_t rng_below(struct rng *rng, uint32_t bound)
{
    return (uint32_t)(((rng_next(rng) >> 32) * bound) >> 32);
}

#endif
