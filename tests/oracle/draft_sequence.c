/* Writes a draft's sequence: in each round, every job's tasks, and then some waits. */
#include "tests/oracle/draft.h"
#include "tests/support/aie2_fields.h"
#include "tests/support/npu.h"

#include <string.h>

enum wait_style { BY_TOKEN, BY_POLL, NOT_AT_ALL };

/* How the sequence treats one job, round after round. */
struct habit {
    struct job *job;
    enum wait_style wait;
    unsigned first_bd, bd_count, bds_used, waits_owed;
    struct rig_lock_use acquire, release; /* by the first and last task of each round */
    bool gate_is_set;                     /* the controller opens `acquire` */
    bool polls_for_room, lags;            /* lags: it is awaited only after the last round */
};

/* Returns how many words the BD can reach. */
static uint32_t scatter(struct draft *draft, struct rig_bd *bd, const struct tile_spec *spec)
{
    uint32_t wraps = pick(draft, 0, spec->dimensions - 1U);
    uint32_t rest = bd->length, reach = 1;
    for (unsigned d = 0; d <= wraps; d++) {
        uint32_t digits = d < wraps ? bd->wrap[d] = pick(draft, 1, 3) : rest;
        bd->step[d] = pick(draft, 1, 4);
        reach += (digits - 1) * bd->step[d];
        rest = (rest + digits - 1) / digits;
    }
    return reach;
}

static void place(struct draft *draft, const struct job *job, struct rig_bd *bd, unsigned runs)
{
    struct tile tile = actor_tile(job->channel);
    const struct tile_spec *spec = spec_at(tile);
    bool sends = actor_direction(job->channel) == MM2S;
    uint32_t reach = one_in(draft, 3) ? scatter(draft, bd, spec) : bd->length;
    if (runs > 1 && !one_in(draft, 3)) {
        bd->iterations = pick(draft, 2, runs);
        bd->iteration_step = reach;
        reach *= bd->iterations;
    }
    bd->arg = sends != slips(draft, 24) ? 0 : 1;
    bd->address =
        take_words(draft, spec->kind == TILE_SHIM ? SPACE_HOST + bd->arg : tile_index(tile), reach);
    if (slips(draft, 64)) {
        uint32_t end = spec->kind == TILE_SHIM ? DRAFT_ARG_WORDS : spec->memory_bytes / 4;
        bd->address = (int32_t)(end - pick(draft, 1, reach));
    } else if (sends && spec->kind != TILE_SHIM && !one_in(draft, 8)) {
        draft->rig->list = &draft->rig->image->config;
        rig_fill(draft->rig, tile, (uint32_t)bd->address, reach, pick(draft, 3, 99) << 16);
        rig_sequence(draft->rig);
    }
}

static unsigned next_bd(const struct habit *habit, unsigned ahead)
{
    return habit->first_bd + (habit->bds_used + ahead) % habit->bd_count;
}

static void push(struct draft *draft, struct habit *habit, unsigned bd, unsigned runs, bool last)
{
    bool token = last && habit->wait == BY_TOKEN;
    if (habit->polls_for_room)
        rig_await_room(draft->rig, habit->job->channel);
    rig_push(draft->rig, habit->job->channel, bd, runs,
             token != slips(draft, 32) ? QUEUE_TOKEN : 0);
}

/* One of `tasks` that together move the job's words. */
static void write_task(struct draft *draft, struct habit *habit, unsigned task, unsigned tasks)
{
    const struct job *job = habit->job;
    uint32_t words = job->words / tasks;
    bool is_gated = habit->acquire.value || habit->release.value;
    unsigned runs = job->packets || job->one_buffer || is_gated ? 1 : pick_divisor(draft, words, 3);
    words /= runs;
    unsigned links = !job->packets && habit->bd_count > 1 && one_in(draft, 4) ? 2 : 1;
    uint32_t split = links == 2 ? pick(draft, job->model.packet, words) : words;
    bool one_packet = links == 2 && split < words && one_in(draft, 2);
    for (unsigned link = 0; link < links; link++) {
        struct rig_bd bd = job->model;
        bd.length = link ? words - split : split;
        bd.chains = link + 1 < links;
        bd.next = bd.chains ? next_bd(habit, 1) : 0;
        bd.no_tlast = one_packet && link == 0;
        bd.packet &= !(one_packet && link == 1);
        bd.packet_id += job->takes_turns ? task : 0;
        bd.out_of_order_id += job->takes_turns ? task : 0;
        bd.invalid = slips(draft, 128);
        if (task == 0 && link == 0 && habit->acquire.value) {
            bd.acquire = habit->acquire;
            bd.acquire_equal = habit->gate_is_set && one_in(draft, 4);
        }
        if (task + 1 == tasks && link + 1 == links)
            bd.release = habit->release;
        if (job->one_buffer || bd.length == 0)
            bd.address += (int32_t)(job->one_buffer ? task * words + link * split : 0);
        else
            place(draft, job, &bd, runs);
        rig_bd(draft->rig, actor_tile(job->channel), next_bd(habit, link), &bd);
    }
    push(draft, habit, next_bd(habit, 0), runs, task + 1 == tasks);
    habit->bds_used += links;
}

static void start_job(struct draft *draft, struct habit *habit)
{
    const struct job *job = habit->job;
    habit->waits_owed++;
    if (job->bare_push) {
        push(draft, habit, 0, 2, true);
    } else if (job->model.length) {
        if (habit->bds_used++ == 0 || slips(draft, 4))
            rig_bd(draft->rig, actor_tile(job->channel), habit->first_bd, &job->model);
        push(draft, habit, habit->first_bd, job->words / job->model.length, true);
    } else {
        unsigned tasks = job->packets ? job->packets : pick_divisor(draft, job->words, 2);
        for (unsigned task = 0; task < tasks; task++)
            write_task(draft, habit, task, tasks);
    }
}

static void await_job(struct draft *draft, struct habit *habit)
{
    for (; habit->waits_owed; habit->waits_owed--)
        if (habit->wait == BY_TOKEN)
            rig_sync(draft->rig, habit->job->channel);
        else if (habit->wait == BY_POLL && habit->waits_owed == 1)
            rig_await_idle(draft->rig, habit->job->channel);
}

static struct habit choose_habit(struct draft *draft, struct job *job, bool lags)
{
    struct habit habit = {.job = job, .lags = lags};
    habit.wait = one_in(draft, 4) ? BY_POLL : BY_TOKEN;
    if (job->must_wait ? slips(draft, 12) : one_in(draft, 2))
        habit.wait = NOT_AT_ALL;
    habit.polls_for_room = lags && one_in(draft, 3);
    habit.bd_count = job->model.length ? 1 : lags ? 8 : slips(draft, 3) ? pick(draft, 1, 3) : 4;
    habit.first_bd = take_bds(draft, job->channel, habit.bd_count);
    bool is_shim = actor_tile(job->channel).row == 0;
    if (habit.wait == BY_TOKEN && (is_shim ? one_in(draft, 2) : !slips(draft, 16)))
        rig_token_route(draft->rig, job->channel);
    return habit;
}

static bool takes_gates(const struct job *job)
{
    return !job->model.length && !job->bare_push;
}

/* Makes one job wait at a lock: for the controller, or for other jobs of its tile. Now and then
 * a second job waits at the same lock. */
static void add_gate(struct draft *draft, struct habit *habits)
{
    struct habit *waiter = &habits[pick(draft, 0, draft->job_count - 1)];
    struct tile tile = actor_tile(waiter->job->channel);
    if (!takes_gates(waiter->job))
        return;
    waiter->acquire = (struct rig_lock_use){1, take_lock(draft, tile, one_in(draft, 3))};
    waiter->gate_is_set = true;
    for (struct habit *other = habits; other < habits + draft->job_count; other++) {
        if (!takes_gates(other->job) || !tile_equal(actor_tile(other->job->channel), tile))
            continue;
        if (other != waiter && one_in(draft, 4))
            other->acquire = waiter->acquire;
        if (one_in(draft, other == waiter ? 4 : 2)) {
            other->release = waiter->acquire;
            waiter->gate_is_set = one_in(draft, 8);
        }
    }
}

static void shuffle(struct draft *draft, struct habit *habits)
{
    for (unsigned i = 1; i < draft->job_count; i++) {
        unsigned j = pick(draft, 0, i);
        struct habit other = habits[j];
        habits[j] = habits[i];
        habits[i] = other;
    }
}

static void write_phase(struct draft *draft, struct habit *habits, unsigned phase, bool last_round)
{
    struct habit *end = habits + draft->job_count;
    shuffle(draft, habits);
    for (struct habit *habit = habits; habit < end; habit++)
        if (habit->job->phase == phase)
            start_job(draft, habit);
    for (struct habit *habit = habits; habit < end; habit++)
        if (habit->job->phase == phase && habit->gate_is_set)
            rig_set_lock(draft->rig, habit->acquire.lock, 1);
    shuffle(draft, habits);
    for (struct habit *habit = habits; habit < end; habit++)
        if (habit->job->phase == phase && (last_round || !habit->lags))
            await_job(draft, habit);
    if (actor_tile(habits->job->channel).row > 0 && one_in(draft, 6))
        rig_reset(draft->rig, habits->job->channel);
    if (habits->release.value && one_in(draft, 3))
        rig_poll(draft->rig, lock_tile(habits->release.lock),
                 (struct reg){.kind = REG_LOCK, .index = lock_index(habits->release.lock)},
                 LOCK_VALUE, pick(draft, 0, 1));
}

/* Moves one push, wait or lock write elsewhere, but never between a BD and its patch. */
static void misplace_one(struct draft *draft)
{
    struct insn_list *list = draft->rig->list;
    unsigned last = (unsigned)list->count - 1, from = pick(draft, 0, last);
    struct insn insn = list->items[from];
    if (insn.op == OP_BLOCK_WRITE || insn.op == OP_PATCH)
        return;
    memmove(list->items + from, list->items + from + 1, (last - from) * sizeof insn);
    unsigned to = pick(draft, insn.op == OP_WRITE ? from : 0, last);
    to += to < last && list->items[to].op == OP_PATCH;
    memmove(list->items + to + 1, list->items + to, (last - to) * sizeof insn);
    list->items[to] = insn;
}

void draft_sequence(struct draft *draft)
{
    if (!draft->job_count) { /* cores at both ends: the controller only looks on */
        rig_sequence(draft->rig);
        rig_set_lock(draft->rig, tile_lock(TILE(0, 0), 0), 0);
        return;
    }
    struct habit habits[DRAFT_JOBS];
    bool lags = draft->rounds > 2 ? !one_in(draft, 4) : one_in(draft, 5);
    for (unsigned i = 0; i < draft->job_count; i++)
        habits[i] = choose_habit(draft, &draft->jobs[i], lags);
    if (one_in(draft, 4))
        add_gate(draft, habits);
    rig_sequence(draft->rig);
    for (unsigned round = 1; round <= draft->rounds; round++)
        for (unsigned phase = 0; phase < draft->phases; phase++)
            write_phase(draft, habits, phase, round == draft->rounds);
    while (slips(draft, 3))
        misplace_one(draft);
}
