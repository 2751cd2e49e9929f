#include "fuzz/campaign.h"

#include "fuzz/finds.h"
#include "fuzz/shrink.h"

/* The known causes change only between rounds, so no thread depends on another's pace. A round is
 * as long as all before it, within these bounds: short ones steer sooner, and long ones leave the
 * threads less idle. */
enum {
    SHORTEST_ROUND = 64,
    LONGEST_ROUND = 4096,
    SHORTEST_EXTERNAL_ROUND = 8,
    LONGEST_EXTERNAL_ROUND = 128,
    MOST_FAILURES = 128, /* kept from one round, each with its trial; the smallest are */
    TICK_US = G_USEC_PER_SEC / 10,
};

struct campaign_worker;
typedef void chore(struct campaign_worker *worker, uint64_t number);

/* Threads that share out the numbers from `next` to before `end`. */
struct campaign_crew {
    struct fuzz_campaign *campaign;
    int64_t began, deadline;
    chore *chore;
    atomic_uint_fast64_t next;
    uint64_t end;
    GMutex mutex;
    GCond worker_left;
    unsigned working;
    struct find_list failures; /* of this round, smallest first */
    struct find_list shrinking;
};

struct campaign_worker {
    struct campaign_crew *crew;
    struct arena arena;
    struct find *find; /* being shrunk */
};

static bool must_stop(const struct campaign_crew *crew)
{
    return crew->campaign->stop || g_get_monotonic_time() >= crew->deadline;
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

static void swap_arenas(struct arena *a, struct arena *b)
{
    struct arena first = *a;
    *a = *b;
    *b = first;
}

static void keep_failure(struct campaign_worker *worker, struct find *failure)
{
    struct campaign_crew *crew = worker->crew;
    failure->traits = case_traits(&failure->smallest);
    if (is_explained(&crew->campaign->finds, failure))
        return;
    failure = g_memdup2(failure, sizeof *failure);
    swap_arenas(&failure->arena, &worker->arena);
    g_mutex_lock(&crew->mutex);
    struct find **place = VEC_ADD(&crew->campaign->arena, crew->failures);
    for (; place > crew->failures.items && compare_sizes(failure, place[-1]) < 0; place--)
        *place = place[-1];
    *place = failure;
    if (crew->failures.count > MOST_FAILURES)
        find_free(crew->failures.items[--crew->failures.count]);
    g_mutex_unlock(&crew->mutex);
}

static void run_case(struct campaign_worker *worker, uint64_t number)
{
    struct campaign_crew *crew = worker->crew;
    struct fuzz_campaign *campaign = crew->campaign;
    if (must_stop(crew)) {
        crew->next = crew->end;
        return;
    }
    struct find find = {.index = number * campaign->shards + campaign->shard};
    draw_steered_case(&find.smallest, seed_at(seed_at(campaign->seed, 0), find.index),
                      campaign->barred, &campaign->finds, campaign->subject.external);
    arena_free(&worker->arena);
    find.trial = run_trial(&worker->arena, &find.smallest, &campaign->subject);
    if (find.trial.external.interrupted)
        return;
    g_mutex_lock(&crew->mutex);
    count_trial(&campaign->tally, &find.smallest, &find.trial);
    if (find.trial.outcome == OUTCOME_REFUSED || find.trial.outcome == OUTCOME_UNDECIDED)
        count_reason(&campaign->arena,
                     find.trial.outcome == OUTCOME_REFUSED ? &campaign->refusals
                                                           : &campaign->doubts,
                     find.trial.message, find.index);
    g_mutex_unlock(&crew->mutex);
    if (find.trial.is_find)
        keep_failure(worker, &find);
}

/* Our own compiler is quick enough to finish a shrinking when the campaign is stopped. A shrinking
 * may pass from a symptom to its root cause. */
static bool still_fails(void *context, const struct fuzz_case *c)
{
    struct campaign_worker *worker = context;
    struct find *find = worker->find;
    const struct subject *subject = &worker->crew->campaign->subject;
    if (subject->external && must_stop(worker->crew))
        return false;
    arena_free(&worker->arena);
    struct fuzz_trial trial = run_trial(&worker->arena, c, subject);
    bool goes_deeper =
        failure_is(trial.kind, KIND_ROOT_CAUSE) && failure_is(find->trial.kind, KIND_SYMPTOM);
    if (!trial.is_find || !(goes_deeper || fail_alike(&trial, &find->trial)))
        return false;
    find->trial = trial;
    swap_arenas(&find->arena, &worker->arena);
    return true;
}

static void shrink_failure(struct campaign_worker *worker, uint64_t number)
{
    struct find *find = worker->find = worker->crew->shrinking.items[number];
    shrink_case(&find->smallest, still_fails, worker);
    find->traits = case_traits(&find->smallest);
}

static void *work(void *context)
{
    struct campaign_worker worker = {.crew = context};
    struct campaign_crew *crew = worker.crew;
    for (uint64_t number; (number = crew->next++) < crew->end;)
        crew->chore(&worker, number);
    arena_free(&worker.arena);
    g_mutex_lock(&crew->mutex);
    crew->working--;
    g_cond_signal(&crew->worker_left);
    g_mutex_unlock(&crew->mutex);
    return NULL;
}

static void share_out(struct campaign_crew *crew, chore *each, uint64_t first, uint64_t end)
{
    struct fuzz_campaign *campaign = crew->campaign;
    crew->chore = each;
    crew->next = first;
    crew->end = end;
    unsigned count = crew->working = (unsigned)MIN(campaign->jobs, end - first);
    GThread **threads = g_new(GThread *, count);
    for (unsigned i = 0; i < count; i++)
        threads[i] = g_thread_new("fuzz", work, crew);
    g_mutex_lock(&crew->mutex);
    do {
        if (crew->working)
            g_cond_wait_until(&crew->worker_left, &crew->mutex, g_get_monotonic_time() + TICK_US);
        campaign->elapsed = (double)(g_get_monotonic_time() - crew->began) / G_USEC_PER_SEC;
        if (campaign->on_tick)
            campaign->on_tick(campaign, campaign->tally.cases, campaign->context);
    } while (crew->working);
    g_mutex_unlock(&crew->mutex);
    for (unsigned i = 0; i < count; i++)
        g_thread_join(threads[i]);
    g_free((void *)threads);
}

/* Picks the smallest failure of each kind that is still a mystery. */
static bool pick_failures(struct campaign_crew *crew)
{
    size_t kept = crew->shrinking.count = 0;
    VEC_FOR (failure, crew->failures) {
        if (is_explained(&crew->campaign->finds, *failure))
            find_free(*failure);
        else if (VEC_ANY(picked, crew->shrinking,
                         fail_alike(&(*picked)->trial, &(*failure)->trial)))
            crew->failures.items[kept++] = *failure;
        else
            *VEC_ADD(&crew->campaign->arena, crew->shrinking) = *failure;
    }
    crew->failures.count = kept;
    return crew->shrinking.count;
}

static bool goes_on(const struct campaign_crew *crew)
{
    const struct fuzz_campaign *campaign = crew->campaign;
    return !must_stop(crew) &&
           (!campaign->enough_finds || count_reported(&campaign->finds) < campaign->enough_finds);
}

/* Each cause that is found spares the shrinking of the failures that it explains. */
static void shrink_failures(struct campaign_crew *crew)
{
    struct fuzz_campaign *campaign = crew->campaign;
    for (bool more = true; more && pick_failures(crew); more = goes_on(crew)) {
        share_out(crew, shrink_failure, 0, crew->shrinking.count);
        VEC_FOR (find, campaign->finds)
            (*find)->is_new = false;
        VEC_FOR (find, crew->shrinking)
            add_find(&campaign->arena, &campaign->finds, *find);
        if (campaign->on_finds)
            campaign->on_finds(campaign, campaign->context);
    }
    VEC_FOR (failure, crew->failures)
        find_free(*failure);
    crew->failures.count = 0;
}

void campaign_run(struct fuzz_campaign *campaign)
{
    struct campaign_crew crew = {.campaign = campaign, .began = g_get_monotonic_time()};
    crew.deadline = campaign->seconds > 0
                        ? crew.began + (int64_t)(campaign->seconds * G_USEC_PER_SEC)
                        : INT64_MAX;
    uint64_t cases =
        campaign->cases / campaign->shards + (campaign->cases % campaign->shards > campaign->shard);
    uint64_t shortest = campaign->subject.external ? SHORTEST_EXTERNAL_ROUND : SHORTEST_ROUND;
    uint64_t longest = campaign->subject.external ? LONGEST_EXTERNAL_ROUND : LONGEST_ROUND;
    g_mutex_init(&crew.mutex);
    g_cond_init(&crew.worker_left);
    for (uint64_t done = 0, length; done < cases && goes_on(&crew); done += length) {
        length = MIN(cases - done, CLAMP(done, shortest, longest));
        share_out(&crew, run_case, done, done + length);
        shrink_failures(&crew);
    }
    sort_reasons(&campaign->refusals);
    sort_reasons(&campaign->doubts);
    g_cond_clear(&crew.worker_left);
    g_mutex_clear(&crew.mutex);
}

void campaign_free(struct fuzz_campaign *campaign)
{
    VEC_FOR (find, campaign->finds)
        find_free(*find);
    arena_free(&campaign->arena);
}
