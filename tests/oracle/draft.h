/* A random design in the making: generate.c wires it, and draft_sequence.c drives it. */
#ifndef AIESIM_TESTS_ORACLE_DRAFT_H
#define AIESIM_TESTS_ORACLE_DRAFT_H

#include "model/rng.h"
#include "tests/oracle/generate.h"

enum { DRAFT_ARG_WORDS = 2048, DRAFT_JOBS = 24, SPACE_HOST = TILE_LIMIT };

/* What the sequence has one channel do in each round. */
struct job {
    actor_id channel;
    unsigned phase; /* a round pushes and awaits one phase after the other */
    uint32_t words;
    /* Its BDs start as `model`. With a length there, the job is one task that repeats that BD. */
    struct rig_bd model;
    unsigned packets; /* if not 0, each task is one BD and there are this many */
    bool one_buffer;  /* its words lie in a row at the model's address */
    bool takes_turns; /* successive tasks alternate between two packet ids, and two receiving BDs */
    bool bare_push;   /* out-of-order: its BDs are written already */
    bool must_wait;   /* later phases or the host rely on it */
};

struct draft {
    struct rig *rig;
    struct rng rng;
    bool tiny;
    unsigned rounds, phases, lanes;
    unsigned care; /* 0 makes no mistakes on purpose; otherwise, the lower the more */
    struct job jobs[DRAFT_JOBS];
    unsigned job_count;
    uint8_t channels[TILE_LIMIT][2], bds[TILE_LIMIT][2], locks[TILE_LIMIT];
    uint32_t words[SPACE_HOST + 2];
};

static inline unsigned pick(struct draft *draft, unsigned low, unsigned high)
{
    return low + rng_below(&draft->rng, high - low + 1);
}

static inline bool one_in(struct draft *draft, unsigned chances)
{
    return rng_below(&draft->rng, chances) == 0;
}

static inline bool slips(struct draft *draft, unsigned rarity)
{
    return draft->care && one_in(draft, draft->care * rarity);
}

struct job *add_job(struct draft *draft, actor_id channel, unsigned phase);
uint32_t pick_divisor(struct draft *draft, uint32_t number, uint32_t limit);
int32_t take_words(struct draft *draft, unsigned space, uint32_t words);
unsigned take_bds(struct draft *draft, actor_id channel, unsigned count);
lock_id take_lock(struct draft *draft, struct tile tile, unsigned value);

void draft_sequence(struct draft *draft);
/* generate_gather.c: a whole design, with its sequence. */
void draft_gather(struct draft *draft);

#endif
