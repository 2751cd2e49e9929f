/* Runs the plain model cycle by cycle, with a speed for each of its movers. */
#ifndef AIESIM_TESTS_ORACLE_CLOCKED_H
#define AIESIM_TESTS_ORACLE_CLOCKED_H

#include "tests/oracle/plain.h"

enum pace {
    PACE_SLOW,   /* the array comes to rest before each instruction */
    PACE_FREE,   /* instructions take no time, but waking from a wait may */
    PACE_RANDOM, /* the controller has a speed like any other mover */
};

/* What a run came to, in parts that can be compared one by one. */
struct outcome {
    uint32_t errors; /* KIND_BITs. The rest means nothing after an error */
    uint64_t order;  /* every channel's tasks and BDs, in their order */
    uint64_t bytes;  /* the arguments as the first dispatch left them, and which words are known */
    uint64_t tile_bytes; /* likewise the tiles' memories */
};

static inline uint64_t outcome_add_word(uint64_t bytes, struct plain_value word)
{
    return hash_mix(bytes, word.known ? word.value : UINT64_MAX);
}

static inline uint64_t outcome_order(const uint64_t *histories)
{
    uint64_t order = 0;
    for (unsigned actor = 0; actor < FAR_END_BIT; actor++)
        order += histories[actor] ? hash_mix(histories[actor], actor) : 0;
    return order;
}

/* `seed` picks the speeds; with 0, everything takes a step each cycle. */
struct outcome run_clocked(const struct rig *rig, enum pace pace, uint64_t seed);

/* One mover steps only while all the others rest. Speeds alone never delay the first word that a
 * rested mover takes. */
struct outcome run_with_laggard(const struct rig *rig, enum pace pace, unsigned mover);

/* Keeps each actor from getting further, before each instruction and acquire, than the rig's events
 * show. That is one more order of the plain model's own steps, and one that random speeds may never
 * hit.
 */
struct outcome run_in_step(const struct rig *rig);

#endif
