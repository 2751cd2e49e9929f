/* Many cases on many threads. What is found depends on the seed and the cases run, and on nothing
 * else. */
#ifndef AIESIM_FUZZ_CAMPAIGN_H
#define AIESIM_FUZZ_CAMPAIGN_H

#include "fuzz/finds.h"
#include "fuzz/reasons.h"

#include <stdatomic.h>

struct campaign_tally {
    uint64_t cases, transfers, sampled, hangs_confirmed;
    uint64_t outcomes[OUTCOME_COUNT];
    uint64_t situations[SITUATION_COUNT];
    struct precautions precautions;
};

struct fuzz_campaign {
    struct subject subject;
    const char *version; /* of the subject, for reports */
    feature_set barred;
    uint64_t seed;
    uint64_t cases;         /* of all shards together */
    unsigned shard, shards; /* it runs the cases whose index leaves the remainder `shard` */
    double seconds;         /* 0: no limit */
    size_t enough_finds;    /* it stops once it has made this many; 0: never */
    unsigned jobs;
    atomic_bool stop; /* may be set from a signal handler */

    /* Called on the thread that runs the campaign, with the results below at rest. May be NULL. */
    void (*on_finds)(struct fuzz_campaign *campaign, void *context);
    void (*on_tick)(const struct fuzz_campaign *campaign, uint64_t cases, void *context);
    void *context;

    struct arena arena;
    struct campaign_tally tally;
    struct find_list finds;
    struct reason_list refusals, doubts; /* why cases were refused, and undecided */
    double elapsed;
};

void campaign_run(struct fuzz_campaign *campaign);
void campaign_free(struct fuzz_campaign *campaign);

#endif
