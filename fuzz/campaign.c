#include "fuzz/campaign.h"

#include "fuzz/shrink.h"

#include <string.h>

enum {
    FIRST_ROUND = 64,
    FIRST_EXTERNAL_ROUND = 2, /* its shrinkings are too slow to spend many on one cause */
    LONGEST_ROUND = 1 << 15,
    SHRINK_ANYWAY = 64, /* one failure in this many, among those that a known cause may explain */
    LONG_FIND = 12,     /* ops */
    TICK_US = G_USEC_PER_SEC / 10,
};

/* Within a round the known causes stay as they are, so no thread depends on another's pace. */
struct round {
    struct fuzz_campaign *campaign;
    int64_t deadline;
    atomic_uint_fast64_t next; /* counts this shard's cases */
    uint64_t end;
    GMutex mutex;
    GCond worker_left;
    unsigned working;
    struct find_list finds;
};

struct worker {
    struct round *round;
    struct arena arena;
    struct campaign_tally tally;
    struct find *find; /* being shrunk */
};

void campaign_case(const struct fuzz_campaign *campaign, uint64_t index, struct fuzz_case *c)
{
    generate_case(c, hash_mix(hash_mix(0, campaign->seed), index), campaign->barred);
}

static bool must_stop(const struct round *round)
{
    return round->campaign->stop || g_get_monotonic_time() >= round->deadline;
}

static void count_trial(struct campaign_tally *tally, const struct fuzz_case *c,
                        const struct fuzz_trial *trial)
{
    tally->cases++;
    tally->hangs_confirmed += trial->hang_confirmed;
    tally->transfers += c->transfer_count;
    tally->outcomes[trial->outcome]++;
    tally->sampled += trial->outcome == OUTCOME_PASSED && !trial->proved;
    for (situation_set left = trial->situations; left; left &= left - 1)
        tally->situations[__builtin_ctz(left)]++;
    tally->precautions.polls += trial->precautions.polls;
    tally->precautions.needless_polls += trial->precautions.needless_polls;
    tally->precautions.needless_warnings += trial->precautions.needless_warnings;
}

/* A tally is nothing but counters. */
static void add_tally(struct campaign_tally *sum, const struct campaign_tally *part)
{
    uint64_t sums[sizeof *sum / sizeof(uint64_t)], parts[G_N_ELEMENTS(sums)];
    memcpy(sums, sum, sizeof sums);
    memcpy(parts, part, sizeof parts);
    for (size_t i = 0; i < G_N_ELEMENTS(sums); i++)
        sums[i] += parts[i];
    memcpy(sum, sums, sizeof sums);
}

static bool may_be_known(const struct fuzz_campaign *campaign, failure_kind kind,
                         const struct fuzz_case *c)
{
    trait_set traits = case_traits(c);
    VEC_FOR (find, campaign->finds)
        if (find->kind == kind && !(find->traits & ~traits))
            return true;
    return false;
}

/* Our own compiler is quick enough to finish a shrinking when the campaign is stopped. */
static bool still_fails(void *context, const struct fuzz_case *c)
{
    struct worker *worker = context;
    const struct subject *subject = &worker->round->campaign->subject;
    if (subject->external && must_stop(worker->round))
        return false;
    arena_reset(&worker->arena);
    struct fuzz_trial trial = run_trial(&worker->arena, c, subject);
    if (trial.outcome != OUTCOME_FAILED)
        return false;
    if (failure_is(trial.kind, KIND_ROOT_CAUSE) && failure_is(worker->find->kind, KIND_SYMPTOM))
        worker->find->kind = trial.kind;
    return trial.kind == worker->find->kind;
}

static bool is_smaller(const struct find *a, const struct find *b)
{
    unsigned a_size = case_size(&a->smallest), b_size = case_size(&b->smallest);
    return a_size != b_size ? a_size < b_size : a->index < b->index;
}

static bool is_same_cause(const struct find *a, const struct find *b)
{
    return a->traits == b->traits && a->kind == b->kind;
}

static void keep_smallest(struct arena *arena, struct find_list *finds, const struct find *find)
{
    VEC_FOR (known, *finds)
        if (is_same_cause(known, find)) {
            *known = is_smaller(find, known) ? *find : *known;
            return;
        }
    *VEC_ADD(arena, *finds) = *find;
}

static void follow_failure(struct worker *worker, struct find *find)
{
    struct round *round = worker->round;
    struct fuzz_campaign *campaign = round->campaign;
    bool known = may_be_known(campaign, find->kind, &find->smallest);
    bool is_cheap = !campaign->subject.external && find->smallest.transfer_count <= FEW_TRANSFERS;
    if (known && !is_cheap && hash_mix(0, find->index) % SHRINK_ANYWAY)
        return;
    worker->find = find;
    shrink_case(&find->smallest, still_fails, worker);
    if (known && campaign->subject.external && must_stop(round))
        return;
    find->traits = case_traits(&find->smallest);
    g_mutex_lock(&round->mutex);
    keep_smallest(&campaign->arena, &round->finds, find);
    g_mutex_unlock(&round->mutex);
}

static void run_case(struct worker *worker, uint64_t index)
{
    struct fuzz_campaign *campaign = worker->round->campaign;
    struct find find = {.index = index, .is_new = true};
    campaign_case(campaign, index, &find.smallest);
    arena_reset(&worker->arena);
    struct fuzz_trial trial = run_trial(&worker->arena, &find.smallest, &campaign->subject);
    count_trial(&worker->tally, &find.smallest, &trial);
    find.kind = trial.kind;
    if (trial.outcome == OUTCOME_FAILED)
        follow_failure(worker, &find);
}

static void *work(void *context)
{
    struct worker worker = {.round = context};
    struct round *round = worker.round;
    struct fuzz_campaign *campaign = round->campaign;
    for (uint64_t n; !must_stop(round) && (n = round->next++) < round->end;)
        run_case(&worker, n * campaign->shards + campaign->shard);
    arena_free(&worker.arena);
    g_mutex_lock(&round->mutex);
    add_tally(&campaign->tally, &worker.tally);
    round->working--;
    g_cond_signal(&round->worker_left);
    g_mutex_unlock(&round->mutex);
    return NULL;
}

static void run_round(struct round *round, int64_t began)
{
    struct fuzz_campaign *campaign = round->campaign;
    unsigned count = round->working = (unsigned)MIN(campaign->jobs, round->end - round->next);
    GThread **threads = g_new(GThread *, count);
    for (unsigned i = 0; i < count; i++)
        threads[i] = g_thread_new("fuzz", work, round);
    g_mutex_lock(&round->mutex);
    while (round->working) {
        g_cond_wait_until(&round->worker_left, &round->mutex, g_get_monotonic_time() + TICK_US);
        campaign->elapsed = (double)(g_get_monotonic_time() - began) / G_USEC_PER_SEC;
        if (campaign->on_tick)
            campaign->on_tick(campaign, MIN(round->next, round->end), campaign->context);
    }
    g_mutex_unlock(&round->mutex);
    for (unsigned i = 0; i < count; i++)
        g_thread_join(threads[i]);
    g_free((void *)threads);
}

static int compare_finds(const void *first, const void *second)
{
    const struct find *a = first, *b = second;
    int order = __builtin_popcount(a->traits) - __builtin_popcount(b->traits);
    order = order ? order : (a->traits > b->traits) - (a->traits < b->traits);
    order = order ? order : failure_is(a->kind, KIND_SYMPTOM) - failure_is(b->kind, KIND_SYMPTOM);
    return order ? order : (int)a->kind - (int)b->kind;
}

/* Another symptom of a known cause, or a case of it that has kept needless traits. The run-time
 * pool is an allocator of its own, and a cause with no traits says little about short cases. */
static bool explains(const struct find *known, const struct find *find)
{
    bool same_kind = known->kind == find->kind;
    if (known->traits & ~find->traits || (known->traits ^ find->traits) & TRAIT(POOL))
        return false;
    return known->traits ? same_kind || !failure_is(find->kind, KIND_ROOT_CAUSE)
                         : same_kind && case_size(&find->smallest) > LONG_FIND;
}

static bool adds_nothing(const struct fuzz_campaign *campaign, const struct find *find)
{
    bool explained = false;
    VEC_FOR (known, campaign->finds) {
        if (is_same_cause(known, find))
            return false;
        explained |= explains(known, find);
    }
    return explained;
}

static void sort_finds(struct find_list *finds)
{
    if (finds->count)
        qsort(finds->items, finds->count, sizeof *finds->items, compare_finds);
}

static void merge_finds(struct round *round)
{
    struct fuzz_campaign *campaign = round->campaign;
    VEC_FOR (find, campaign->finds)
        find->is_new = false;
    sort_finds(&round->finds);
    VEC_FOR (find, round->finds)
        if (!adds_nothing(campaign, find))
            keep_smallest(&campaign->arena, &campaign->finds, find);
    round->finds.count = 0;
    sort_finds(&campaign->finds);
}

void campaign_run(struct fuzz_campaign *campaign)
{
    int64_t began = g_get_monotonic_time();
    struct round round = {.campaign = campaign,
                          .deadline = campaign->seconds > 0
                                          ? began + (int64_t)(campaign->seconds * G_USEC_PER_SEC)
                                          : INT64_MAX};
    uint64_t cases =
        campaign->cases / campaign->shards + (campaign->cases % campaign->shards > campaign->shard);
    uint64_t first_round = campaign->subject.external ? FIRST_EXTERNAL_ROUND : FIRST_ROUND;
    g_mutex_init(&round.mutex);
    g_cond_init(&round.worker_left);
    while (round.end < cases && !must_stop(&round) &&
           (!campaign->enough_finds || campaign->finds.count < campaign->enough_finds)) {
        round.next = round.end;
        round.end += MIN(cases - round.end, CLAMP(round.end, first_round, LONGEST_ROUND));
        run_round(&round, began);
        merge_finds(&round);
        if (campaign->on_round)
            campaign->on_round(campaign, campaign->context);
    }
    g_cond_clear(&round.worker_left);
    g_mutex_clear(&round.mutex);
}

void campaign_free(struct fuzz_campaign *campaign)
{
    arena_free(&campaign->arena);
}
