/* The state after a seek, against a fresh run that heeds only the events up to that cycle. */
#include "model/rng.h"
#include "sim/observe/trace/summary.h"
#include "tests/sim/trace/recorded.h"
#include "tests/support/aie2_fields.h"
#include "tests/support/test.h"

#include <inttypes.h>

static const char *const designs[] = {
    "scenarios/add-one/scenario.ini",
    "scenarios/arbiter-deadlock/scenario.ini",
    "scenarios/broadcast-deadlock/scenario.ini",
    "scenarios/dropped-pushes/scenario.ini",
    "scenarios/overwritten-bds/scenario.ini",
    "scenarios/core-ends/twice.ini",
    "scenarios/early-free.ini",
    "scenarios/queue-polls.ini",
    "scenarios/relay.ini",
    "scenarios/wrong-bank.ini",
    "tests/sim/trace/reset.ini",
};

enum { SEEKS = 60, TASK_LIMIT = 64 };

struct plain_actor {
    uint32_t tasks[TASK_LIMIT]; /* in order of pushing */
    size_t pushed, begun, ended, dropped;
    int tokens;
    enum wait_reason wait;
    bool moving, failed, loaded;
    unsigned bd;
    int64_t done, length;
};

struct plain {
    uint64_t until;
    int64_t insn;
    struct plain_actor actors[ACTOR_LIMIT];
    int64_t locks[LOCK_LIMIT];
    uint32_t bds[TILE_LIMIT][MAX_BDS][BD_WORDS];
};

static void heed_actor(struct plain *plain, const struct event *event)
{
    struct plain_actor *actor = &plain->actors[event->actor % ACTOR_LIMIT];
    struct plain_actor *other = &plain->actors[event->other % ACTOR_LIMIT];
    switch (event->kind) {
    case EV_PUSH:
        other->tasks[other->pushed++ % TASK_LIMIT] = event->task;
        return;
    case EV_PUSH_DROPPED:
        other->dropped++;
        return;
    case EV_RESET:
        other->begun = other->ended = other->pushed;
        other->wait = WAIT_NONE;
        other->failed = other->loaded = false;
        return;
    case EV_TOKEN:
        actor->tokens++;
        return;
    case EV_WAIT:
        actor->wait = event->index;
        return;
    case EV_TOKEN_TAKEN:
        other->tokens--;
        return;
    case EV_TASK_BEGIN:
        actor->begun++;
        break;
    case EV_TASK_END:
        actor->ended++;
        actor->loaded = false;
        break;
    case EV_BD_LOAD:
        actor->loaded = true;
        actor->bd = event->bd;
        actor->length = event->value;
        actor->done = 0;
        break;
    case EV_MOVE:
        actor->moving = event->cycle > plain->until;
        actor->done += actor->moving ? 0 : event->value;
        bool wants_more =
            !actor->moving && other != actor &&
            (actor->done < actor->length || actor_kind(event->actor) == ACTOR_FAR_END);
        actor->wait = wants_more ? WAIT_DATA : WAIT_NONE;
        return;
    case EV_CHANNEL_ERROR:
        actor->failed = true;
        break;
    case EV_ACQUIRE:
    case EV_COMPUTE:
    case EV_INSN_BEGIN:
    case EV_INSN_END:
        break;
    default:
        return;
    }
    actor->wait = WAIT_NONE;
}

static void heed(void *context, const struct event *event)
{
    struct plain *plain = context;
    bool lasts = event->kind == EV_MOVE || event->kind == EV_COMPUTE;
    if ((lasts ? event->since : event->cycle) > plain->until)
        return;
    heed_actor(plain, event);
    if (event->kind == EV_INSN_BEGIN)
        plain->insn = event->value;
    if (event->kind == EV_ACQUIRE || event->kind == EV_RELEASE)
        plain->locks[event->lock] += event->kind == EV_ACQUIRE ? -event->value : event->value;
    if (event->kind == EV_LOCK_SET)
        plain->locks[event->lock] = event->value;
    if (event->kind == EV_BD_WRITE)
        plain->bds[tile_index(event->tile)][event->bd][event->index] = (uint32_t)event->value;
}

static void compare_activity(const struct plain_actor *plain, const struct sample *sample)
{
    static const enum activity waits[] = {
        [WAIT_LOCK] = ACTIVITY_LOCK,        [WAIT_DATA] = ACTIVITY_STARVED,
        [WAIT_ROOM] = ACTIVITY_PUSHED_BACK, [WAIT_ARBITER] = ACTIVITY_ARBITER,
        [WAIT_TOKEN] = ACTIVITY_TOKEN,      [WAIT_POLL] = ACTIVITY_POLL,
        [WAIT_HOLD] = ACTIVITY_HELD,        [WAIT_FOREVER] = ACTIVITY_ENDED,
    };
    if (plain->failed)
        assert_int_equal(sample->activity, ACTIVITY_ERROR);
    else if (plain->wait)
        assert_int_equal(sample->activity, waits[plain->wait]);
    else
        assert_true(activities[sample->activity].group < GROUP_LOCK);
    assert_int_equal(sample->activity == ACTIVITY_MOVING, plain->moving);
}

static void compare_channel(const struct plain_actor *plain, const struct channel_state *state)
{
    size_t early = state->early != NULL;
    assert_int_equal(early + state->queued_count, plain->pushed - plain->begun);
    for (size_t slot = 0; slot < state->queued_count; slot++)
        assert_int_equal(state->queued[slot]->number,
                         plain->tasks[(plain->begun + early + slot) % TASK_LIMIT]);
    assert_int_equal(state->running ? state->running->number : UINT32_MAX,
                     plain->begun > plain->ended ? plain->tasks[plain->ended % TASK_LIMIT]
                                                 : UINT32_MAX);
    assert_int_equal(state->dropped_count, plain->dropped);
    assert_int_equal(state->tokens, MAX(plain->tokens, 0));
    assert_int_equal(field_get(STATUS_QUEUE_SIZE, state->status), state->queued_count);
    if (!plain->loaded || plain->failed)
        return;
    assert_int_equal(state->sample.bd, plain->bd);
    assert_int_equal(state->sample.length, plain->length);
    assert_in_range(state->sample.done, plain->done,
                    plain->done + (plain->moving ? state->sample.moved : 0));
}

static void compare_at(const struct recorded *recorded, uint64_t cycle)
{
    const struct recording *recording = recorded->recording;
    g_autofree struct plain *plain = g_new0(struct plain, 1);
    plain->until = cycle;
    struct arena arena = {0};
    job_rerun(&recorded->job, NULL, 0, &(struct observer){ALL_EVENTS, heed, plain},
              &(struct findings){.arena = &arena});
    arena_free(&arena);

    assert_int_equal(sample_at(recording, CONTROLLER, cycle).insn, plain->insn);
    for (unsigned actor = 0; actor < ACTOR_LIMIT; actor++) {
        struct channel_state state = channel_at(recording, (actor_id)actor, cycle);
        compare_activity(&plain->actors[actor], &state.sample);
        if (actor_kind((actor_id)actor) == ACTOR_CHANNEL)
            compare_channel(&plain->actors[actor], &state);
    }
    for (unsigned lock = 0; lock < LOCK_LIMIT; lock++)
        assert_int_equal(lock_at(recording, (lock_id)lock, cycle), plain->locks[lock]);
    for (unsigned tile = 0; tile < TILE_LIMIT; tile++) {
        struct bd_state bds[MAX_BDS];
        bds_at(recording, tile_at(tile), cycle, bds);
        for (unsigned bd = 0; bd < MAX_BDS; bd++)
            assert_memory_equal(bds[bd].version->words, plain->bds[tile][bd],
                                sizeof plain->bds[tile][bd]);
    }
}

/* Random order goes forwards and backwards; most cycles are those of a change, or just before. */
TEST(a_seek_gives_the_state_of_a_fresh_run)
{
    struct rng rng = {1};
    for (size_t design = 0; design < G_N_ELEMENTS(designs); design++) {
        struct recorded *recorded = recorded_open(designs[design], 0);
        const struct recording *recording = recorded->recording;
        uint64_t start = recording->dispatches.items[0].begun;
        compare_at(recorded, recording->end);
        compare_at(recorded, 0);
        for (unsigned seek = 0; seek < SEEKS; seek++) {
            uint64_t cycle = start + rng_next(&rng) % (recording->end - start + 1);
            uint64_t change = change_near(recording, NO_ACTOR, cycle, seek % 2);
            cycle = change == NOT_YET || !change || seek % 3 == 2 ? cycle : change - seek % 3;
            print_message("%s at %" PRIu64 "\n", designs[design], cycle);
            compare_at(recorded, cycle);
        }
        recorded_free(recorded);
    }
}

TEST(stepping_back_undoes_stepping_forward)
{
    struct recorded *recorded = recorded_open("scenarios/dropped-pushes/scenario.ini", 0);
    const struct recording *recording = recorded->recording;
    size_t steps = 0;
    for (uint64_t at = 0, next; (next = change_near(recording, NO_ACTOR, at, true)) != NOT_YET;
         at = next, steps++)
        assert_int_equal(change_near(recording, NO_ACTOR, next, false), at);
    assert_true(steps > 50);
    assert_int_equal(change_near(recording, NO_ACTOR, 0, false), NOT_YET);
    recorded_free(recorded);
}

static void record(struct recording *recording, struct event event)
{
    recording_observer(recording).notify(recording, &event);
}

TEST(lock_changes_that_come_out_of_order_are_put_in_order)
{
    struct recording *recording = recording_create(npu_of(&aie2p));
    record(recording, (struct event){EV_LOCK_SET, .lock = 5, .value = 2, .cycle = 1});
    record(recording, (struct event){EV_ACQUIRE, .lock = 5, .old = 2, .value = 1, .cycle = 30});
    record(recording, (struct event){EV_RELEASE, .lock = 5, .old = 1, .value = 4, .cycle = 20});
    assert_int_equal(lock_at(recording, 5, 19), 2);
    assert_int_equal(lock_at(recording, 5, 20), 6);
    assert_int_equal(lock_at(recording, 5, 30), 5);
    recording_free(recording);
}

TEST(loading_an_image_clears_queues_locks_bds_and_routes)
{
    struct recording *recording = recording_create(npu_of(&aie2p));
    struct image image = {0};
    struct tile tile = {1, 1};
    actor_id channel = channel_actor(tile, MM2S, 0);
    record(recording, (struct event){EV_ROUTE, .actor = channel, .other = 0, .cycle = 1});
    record(recording, (struct event){EV_LOCK_SET, .lock = 5, .value = 2, .cycle = 1});
    record(recording, (struct event){EV_BD_WRITE, .tile = tile, .bd = 3, .value = 9, .cycle = 1});
    record(recording, (struct event){EV_PUSH, .other = channel, .bd = 3, .value = 1, .cycle = 2});
    record(recording, (struct event){EV_IMAGE, .image = &image, .cycle = 10});
    for (uint64_t cycle = 9; cycle <= 10; cycle++) {
        bool before = cycle < 10;
        struct bd_state bds[MAX_BDS];
        bds_at(recording, tile, cycle, bds);
        assert_int_equal(bds[3].owner, before ? OWNER_QUEUED : OWNER_NONE);
        assert_int_equal(lock_at(recording, 5, cycle), before ? 2 : 0);
        assert_int_equal(channel_at(recording, channel, cycle).queued_count, before);
        assert_int_equal(route_exists_at(recording->routes.items, cycle), before);
    }
    recording_free(recording);
}

TEST(a_bd_written_under_a_task_is_overwritten_from_then_on)
{
    struct recorded *recorded = recorded_open("scenarios/overwritten-bds/scenario.ini", 0);
    const struct finding *finding = recorded->job.findings.list.items[0];
    assert_int_equal(finding->kind, FINDING_BD_REUSE);
    const struct actor_history *channel = recorded->recording->actors[finding->actor];
    for (int later = 0; later < 2; later++) {
        uint64_t cycle = later ? finding->cycle : SERIES_AT(channel->tasks, 1)->pushed;
        struct bd_state bds[MAX_BDS];
        bds_at(recorded->recording, actor_tile(finding->actor), cycle, bds);
        bool overwritten = false;
        for (unsigned bd = 0; bd < MAX_BDS; bd++)
            overwritten |= bds[bd].owner == OWNER_OVERWRITTEN && bds[bd].channel == finding->actor;
        assert_int_equal(overwritten, later);
    }
    recorded_free(recorded);
}

TEST(following_waits_retraces_a_deadlock)
{
    struct recorded *recorded = recorded_open("scenarios/arbiter-deadlock/scenario.ini", 0);
    const struct finding *finding = recorded->job.findings.list.items[0];
    assert_true(finding->chain.count > 4);
    for (size_t link = 0; link < 4; link++)
        assert_int_equal(awaited_at(recorded->recording, finding->chain.items[link].actor,
                                    recorded->recording->end),
                         finding->chain.items[link + 1].actor);
    recorded_free(recorded);
}

TEST(a_summary_adds_up_to_the_samples)
{
    struct rng rng = {2};
    struct recording *recording = recording_create(npu_of(&aie2p));
    for (uint64_t cycle = 5; cycle < 20000; cycle += 1 + rng_below(&rng, cycle % 64 ? 4 : 400))
        record(recording, (struct event){EV_WAIT, .index = (uint16_t)rng_below(&rng, WAIT_FOREVER),
                                         .cycle = cycle});
    struct summary summary = summary_create(&recording->arena, recording->actors[0]);
    for (int round = 0; round < 40; round++) {
        enum { COLUMNS = 10 };
        uint64_t from = rng_below(&rng, 15000), width = 1 + rng_below(&rng, 600);
        struct group_times columns[COLUMNS];
        summary_columns(&summary, (double)from, (double)width, COLUMNS, columns);
        for (uint64_t column = 0; column < COLUMNS; column++, from += width) {
            struct group_times counted = {0};
            for (uint64_t cycle = from; cycle < from + width; cycle++)
                counted.cycles[activities[sample_at(recording, 0, cycle).activity].group]++;
            for (int group = 0; group < ACTIVITY_GROUPS; group++)
                assert_in_range(columns[column].cycles[group] + width / 4, counted.cycles[group],
                                counted.cycles[group] + width / 2);
        }
    }
    recording_free(recording);
}

TEST(a_recording_that_reaches_its_limit_says_so)
{
    struct recorded *whole = recorded_open("scenarios/add-one/scenario.ini", 0);
    struct recorded *part = recorded_open("scenarios/add-one/scenario.ini", 20000);
    assert_false(whole->recording->cut_short);
    assert_true(part->recording->cut_short);
    assert_true(part->recording->end < whole->recording->end);
    recorded_free(whole);
    recorded_free(part);
}
