/* Many cases on many threads. What is found depends on the seed and the cases run, and on nothing
 * else. */
#ifndef AIESIM_FUZZ_CAMPAIGN_H
#define AIESIM_FUZZ_CAMPAIGN_H

#include "fuzz/case/generate.h"
#include "fuzz/case/traits.h"
#include "fuzz/judge/trial.h"

#include <stdatomic.h>

/* The smallest case known for one cause. A cause is a kind of failure with a set of traits. */
struct find {
    failure_kind kind;
    trait_set traits;
    uint64_t index; /* of the case that it was shrunk from */
    struct fuzz_case smallest;
    bool is_new; /* or smaller, since the last round */
};

struct find_list {
    struct find *items;
    size_t count, capacity;
};

struct campaign_tally {
    uint64_t cases, transfers, sampled, hangs_confirmed;
    uint64_t outcomes[OUTCOME_COUNT];
    uint64_t situations[SITUATION_COUNT];
    struct precautions precautions;
};

struct fuzz_campaign {
    struct subject subject;
    feature_set barred;
    uint64_t seed;
    uint64_t cases;         /* of all shards together */
    unsigned shard, shards; /* it runs the cases whose index leaves the remainder `shard` */
    double seconds;         /* 0: no limit */
    size_t enough_finds;    /* it stops after the round that has made this many; 0: never */
    unsigned jobs;
    atomic_bool stop; /* may be set from a signal handler */

    /* Called on the thread that runs the campaign, with the results below at rest. May be NULL. */
    void (*on_round)(struct fuzz_campaign *campaign, void *context);
    void (*on_tick)(const struct fuzz_campaign *campaign, uint64_t cases, void *context);
    void *context;

    struct arena arena;
    struct campaign_tally tally;
    struct find_list finds;
    double elapsed;
};

void campaign_run(struct fuzz_campaign *campaign);
void campaign_free(struct fuzz_campaign *campaign);

void campaign_case(const struct fuzz_campaign *campaign, uint64_t index, struct fuzz_case *c);

#endif
