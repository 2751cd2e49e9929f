/* Turns events into the edges of happens-before. */
#include "sim/prove/race/races.h"

#include <string.h>

enum {
    LONGEST_ROUTE_WORDS = 8192, /* no word is further than this behind its sender */
    MOST_AWAITED = 64, /* a task seldom waits in its queue for more tokens of one channel */
    MOST_RELEASES = 2 * LOCK_MAX, /* a lock cannot hold the units of more */
};

bool races_put_off(struct races *races, const struct actor *actor)
{
    return clock_of(&races->clocks, actor)->slot < 0 &&
           suspect_slot(races->more_suspects, actor->id) >= 0;
}

bool races_can_judge(struct races *races, const struct actor *actor)
{
    if (clock_of(&races->clocks, actor)->slot >= 0)
        return true;
    struct suspects *more = races->more_suspects;
    if (!races_put_off(races, actor) && more->count < G_N_ELEMENTS(more->ids))
        more->ids[more->count++] = actor->id;
    return false;
}

/* Of the tile that has this one. */
static unsigned lock_count(const struct races *races, lock_id id)
{
    unsigned row = lock_tile(id).row;
    return row < NPU_MAX_ROWS ? device_tile(races->machine->program->device, row)->locks
                              : MAX_LOCKS;
}

static inline struct lock_order *lock_history(struct races *races, lock_id id)
{
    struct lock_order **tile = &races->locks[id / MAX_LOCKS];
    if (G_UNLIKELY(!*tile))
        *tile = ARENA_ARRAY(races->machine->arena, struct lock_order, lock_count(races, id));
    return &(*tile)[lock_index(id)];
}

static void forget_units(struct lock_order *history)
{
    history->releases.first = history->releases.end;
    history->acquires.first = history->acquires.end;
    history->units_unknown = 0;
}

/* Units are taken in the order that they were given, so an acquire follows the releases that bring
 * the supply up to what has been taken. */
static G_GNUC_NO_INLINE void on_acquire(struct races *races, const struct actor *actor,
                                        const struct event *event)
{
    struct clocks *clocks = &races->clocks;
    struct vector_clock *clock = clock_of(clocks, actor);
    struct lock_order *history = lock_history(races, event->lock);
    struct stamps *releases = &history->releases;
    history->taken += (uint64_t)event->value;
    uint64_t needed = event->value ? history->taken : UINT64_MAX;
    for (uint64_t number = releases->first; number < releases->end; number++) {
        const struct stamp *stamp = stamp_at(clocks, releases, number);
        if (stamp->mark >= needed)
            break;
        clocks_learn(clocks, clock, stamp, stamp->step);
        if (number > releases->first)
            releases->first++;
    }
    stamps_add(clocks, &history->acquires, actor, actor->steps + 1, (uint64_t)event->value);
    history->units_unknown += (uint64_t)event->value;
    races->units_unknown += (uint64_t)event->value * (event->lock + 1U);
}

static G_GNUC_NO_INLINE void report_overflow(struct races *races, const struct actor *feeder,
                                             const struct event *event, const struct actor *taker,
                                             uint64_t known)
{
    if (races->only_early_reads)
        return;
    races->unordered_pairs++;
    if (lock_tile(event->lock).row >= NPU_MAX_ROWS || !races_can_judge(races, taker))
        return;
    const struct lock *lock = machine_lock(races->machine, event->lock);
    if (lock->contested)
        return;
    bool counted = feeder->kind == ACTOR_CHANNEL || feeder->kind == ACTOR_FAR_END;
    checker_add(races->checker,
                FACT(LOCK_RUNS_AHEAD,
                     races->machine->has_unknowns ? SEVERITY_UNDECIDED : SEVERITY_ERROR, true,
                     .origin = origin_of_actor(races->machine, feeder),
                     .replay = held_until(taker->id, known, feeder->id, feeder->steps + !counted)),
                DETAIL(feeder, .lock = {lock, taker, 0}));
}

static G_GNUC_NO_INLINE void on_release(struct races *races, const struct actor *actor,
                                        const struct event *event)
{
    struct clocks *clocks = &races->clocks;
    const struct vector_clock *clock = clock_of(clocks, actor);
    struct lock_order *history = lock_history(races, event->lock);
    if (history->releases.end - history->releases.first > MOST_RELEASES)
        history->releases.first++;
    stamps_add(clocks, &history->releases, actor, actor->steps, history->taken + event->old);
    for (struct stamps *acquires = &history->acquires; acquires->first < acquires->end;
         acquires->first++) {
        const struct stamp *stamp = stamp_at(clocks, acquires, acquires->first);
        uint64_t known =
            stamp->who == actor->index ? ENDLESS : clocks_known(clocks, clock, stamp->who);
        if (stamp->step > known) {
            if (G_LIKELY(event->old + (uint64_t)event->value + history->units_unknown <= LOCK_MAX))
                break;
            report_overflow(races, actor, event, races->machine->actors.items[stamp->who], known);
        }
        history->units_unknown -= stamp->mark;
        races->units_unknown -= stamp->mark * (event->lock + 1U);
    }
}

static void on_lock_set(struct races *races, const struct actor *actor, const struct event *event)
{
    struct lock_order *history = lock_history(races, event->lock);
    forget_units(history);
    if (!races->machine->configuring)
        stamps_add(&races->clocks, &history->releases, actor, actor->steps, history->taken);
}

/* Learns what the other actor knew when it moved its word number `word`, counted from 1. Returns
 * the last word for which that same knowledge holds. */
static uint64_t learn_move(struct races *races, const struct actor *actor,
                           const struct actor *other, uint64_t word)
{
    const struct stamps *moves = &races_history(races, other)->moves;
    uint64_t number = stamps_search(&races->clocks, moves, word);
    if (number == moves->end)
        return ENDLESS;
    const struct stamp *stamp = stamp_at(&races->clocks, moves, number);
    clocks_learn(&races->clocks, clock_of(&races->clocks, actor), stamp,
                 stamp->step - MIN(stamp->step, stamp->mark - word));
    return stamp->mark;
}

static void record_move(struct races *races, const struct actor *actor)
{
    struct stamps *moves = &races_history(races, actor)->moves;
    while (moves->end - moves->first > 1 &&
           stamp_at(&races->clocks, moves, moves->first + 1)->mark + LONGEST_ROUTE_WORDS <
               actor->words)
        moves->first++;
    stamps_add(&races->clocks, moves, actor, actor->steps, actor->words);
}

/* A word can enter a full route only after one has left it, and passes a fork only when every
 * branch has room. `position` is that of the actor's word on its net. */
static void learn_from_back_pressure(struct races *races, const struct actor *actor,
                                     uint64_t position)
{
    VEC_FOR (item, net_in_use(actor)->taps) {
        const struct tap *tap = *item;
        if (!tap->sink || tap == actor->in)
            continue;
        uint64_t held = lead_over(actor, tap);
        if (position <= held)
            continue;
        uint64_t taken = position - held;
        if (taken > tap->taken)
            clocks_meet(&races->clocks, actor, tap->sink,
                        tap->sink->steps + MIN(tap->want, taken - tap->taken));
        else if (tap->sink->words > tap->taken - taken)
            learn_move(races, actor, tap->sink, tap->sink->words - (tap->taken - taken));
    }
}

/* The words of memory that the actor's transfer had moved, `ago` words back. */
static uint64_t words_accessed(const struct actor *actor, uint64_t ago)
{
    const struct channel *channel = as_channel(actor);
    if (actor->kind != ACTOR_CHANNEL || channel->awaits_header)
        return 0;
    return channel->transfer->length - actor->left - ago - channel->transfer->has_header;
}

/* `skip` of the event's words are done with, and `count` more follow. Returns how many it took. */
static inline uint64_t access_words(struct races *races, const struct actor *actor,
                                    const struct event *event, uint64_t skip, uint64_t count)
{
    uint64_t after = (uint64_t)event->value - skip - count, to = words_accessed(actor, after);
    return to ? count - (to - access_by_channel(races, as_channel(actor), to - MIN(to, count), to,
                                                actor->steps - after))
              : count;
}

static G_GNUC_NO_INLINE void on_move_with_suspects(struct races *races, const struct actor *actor,
                                                   const struct event *event)
{
    uint64_t words = (uint64_t)event->value;
    uint64_t position = stream_position(actor);
    if (actor->out) /* with what it knew before the first of these words */
        record_move(races, actor);
    const struct actor *sender =
        actor->in && event->other != NO_ACTOR ? machine_actor(races->machine, event->other) : NULL;
    /* What the earlier words teach is part of what the last one does, so only a race needs it. */
    bool may_race = words_accessed(actor, 0) && transfer_may_race(races, as_channel(actor));
    for (uint64_t done = may_race ? 0 : access_words(races, actor, event, 0, words);
         done < words;) {
        uint64_t first = event->sender_words - words + done + 1;
        uint64_t count = sender ? learn_move(races, actor, sender, first) - first + 1 : words;
        learn_from_back_pressure(races, actor, position - words + done + 1);
        done += access_words(races, actor, event, done, MIN(count, words - done));
    }
    if (sender)
        learn_move(races, actor, sender, event->sender_words);
    learn_from_back_pressure(races, actor, position);
    if (actor->in)
        record_move(races, actor);
}

static void learn_oldest(struct races *races, const struct actor *actor, struct stamps *stamps)
{
    if (stamps->first == stamps->end)
        return;
    const struct stamp *stamp = stamp_at(&races->clocks, stamps, stamps->first++);
    clocks_learn(&races->clocks, clock_of(&races->clocks, actor), stamp, stamp->step);
}

static void on_token_taken(struct races *races, const struct actor *controller,
                           const struct actor *sender)
{
    struct actor_order *history = races_history(races, sender);
    learn_oldest(races, controller, &history->tokens);
    if (history->awaited.end - history->awaited.first > MOST_AWAITED)
        history->awaited.first++;
    stamps_add(&races->clocks, &history->awaited, sender,
               clock_of(&races->clocks, controller)->direct[sender->index], controller->steps + 1);
}

uint64_t races_known(struct races *races, const struct actor *actor, const struct actor *other)
{
    struct vector_clock *clock = clock_of(&races->clocks, actor);
    const struct stamps *awaited = &races_history(races, other)->awaited;
    uint64_t after = stamps_search(&races->clocks, awaited,
                                   clock->direct[races->machine->controller.actor.index] + 1);
    if (after > awaited->first)
        clock->direct[other->index] =
            MAX(clock->direct[other->index], stamp_at(&races->clocks, awaited, after - 1)->step);
    return clocks_known(&races->clocks, clock, other->index);
}

static void on_poll(struct races *races, const struct actor *controller, const struct insn *insn)
{
    struct reg reg;
    const struct tile_state *tile = mmio_decode(races->machine, insn->address, &reg);
    if (!tile || reg.kind == REG_LOCK_REQUEST)
        return;
    if (!poll_is_steady(races->machine,
                        insn)) { /* what it proves is not worked out: take it to prove everything */
        VEC_FOR (other, races->machine->actors)
            clocks_meet(&races->clocks, controller, *other, (*other)->steps);
        return;
    }
    const struct channel *channel = tile_channel(tile, reg);
    uint64_t pushed = channel->tasks_begun + channel->queued;
    uint64_t unfinished = insn->mask & tile->spec->status_flags[FLAG_RUNNING]
                              ? 0
                              : field_get(tile->spec->status_queue_size, ~insn->mask) + 1;
    const struct stamps *ends = &races_history(races, &channel->actor)->task_ends;
    if (pushed <= unfinished || ends->first == ends->end)
        return;
    uint64_t number = stamps_search(&races->clocks, ends, pushed - unfinished);
    const struct stamp *stamp = stamp_at(&races->clocks, ends, MIN(number, ends->end - 1));
    clocks_learn(&races->clocks, clock_of(&races->clocks, controller), stamp, stamp->step);
}

static void note_writes(struct races *races, const struct insn *insn, uint64_t step)
{
    if (insn->op <= OP_MASK_WRITE || insn->op == OP_UPDATE)
        access_by_writer(races, &races->machine->controller.actor, insn->address,
                         insn->op == OP_BLOCK_WRITE ? insn->block.count : 1, step, insn->origin);
}

static void on_image(struct races *races, const struct image *image, bool loses_memory)
{
    footprints_forget_steps(&races->footprints, loses_memory);
    for (unsigned tile = 0; tile < TILE_LIMIT; tile++)
        for (unsigned i = 0;
             races->locks[tile] && i < lock_count(races, (lock_id)(tile * MAX_LOCKS)); i++)
            forget_units(&races->locks[tile][i]);
    for (size_t i = 0; i < races->machine->actors.count; i++)
        if (races->actors[i])
            races->actors[i]->pushes.first = races->actors[i]->pushes.end;
    VEC_FOR (insn, image->config)
        note_writes(races, insn, 0);
    VEC_FOR (actor, races->machine->actors)
        clocks_meet(&races->clocks, *actor, &races->machine->controller.actor,
                    races->machine->controller.actor.steps);
}

static void on_task_end(struct races *races, const struct actor *actor)
{
    struct stamps *ends = &races_history(races, actor)->task_ends;
    if (ends->end - ends->first > 2 * (uint64_t)MAX_QUEUE_DEPTH)
        ends->first++;
    stamps_add(&races->clocks, ends, actor, actor->steps, as_channel(actor)->tasks_ended);
}

static G_GNUC_NO_INLINE void on_rare_event(struct races *races, const struct actor *actor,
                                           const struct event *event)
{
    struct clocks *clocks = &races->clocks;
    switch (event->kind) {
    case EV_LOCK_SET:
        on_lock_set(races, actor, event);
        break;
    case EV_PUSH:
        stamps_add(clocks,
                   &races_history(races, machine_actor(races->machine, event->other))->pushes,
                   actor, actor->steps, 0);
        break;
    case EV_TASK_BEGIN:
        learn_oldest(races, actor, &races_history(races, actor)->pushes);
        break;
    case EV_TASK_END:
        on_task_end(races, actor);
        break;
    case EV_TOKEN:
        stamps_add(clocks, &races_history(races, actor)->tokens, actor, actor->steps, 0);
        break;
    case EV_TOKEN_TAKEN:
        on_token_taken(races, actor, machine_actor(races->machine, event->other));
        break;
    case EV_RESET: {
        const struct actor *other = machine_actor(races->machine, event->other);
        races_history(races, other)->pushes.first = races_history(races, other)->pushes.end;
        clocks_meet(clocks, actor, other, other->steps);
        clocks_meet(clocks, other, actor, actor->steps);
        break;
    }
    case EV_IMAGE:
        on_image(races, event->image, event->value);
        break;
    case EV_MEMORY_WRITE:
        if (actor->kind != ACTOR_CONTROLLER)
            access_by_writer(races, actor, tile_address(event->tile, (uint32_t)event->value), 1,
                             actor->steps, event->origin);
        break;
    case EV_CORE_START:
        clocks_meet(clocks, machine_actor(races->machine, event->other), actor, actor->steps);
        break;
    default: {
        const struct insn *insn = &races->machine->program->sequence.items[event->value];
        if (insn->op == OP_MASK_POLL)
            on_poll(races, actor, insn);
        note_writes(races, insn, actor->steps);
        break;
    }
    }
}

static void on_event(void *context, const struct event *event)
{
    struct races *races = context;
    const struct actor *actor = event->subject;
    if (event->kind == EV_ACQUIRE) {
        on_acquire(races, actor, event);
    } else if (event->kind == EV_RELEASE) {
        on_release(races, actor, event);
    } else if (event->kind == EV_COMPUTE) {
        accesses_by_core(races, actor, event->core_action);
    } else if (event->kind != EV_MOVE) {
        on_rare_event(races, actor, event);
    } else if (races->clocks.width) {
        on_move_with_suspects(races, actor, event);
    } else {
        access_words(races, actor, event, 0, (uint64_t)event->value);
    }
}

struct observer races_watch(struct races *races, struct checker *checker,
                            const struct suspects *suspects, struct suspects *more_suspects,
                            uint64_t *work)
{
    *races = (struct races){.checker = checker,
                            .machine = checker->machine,
                            .more_suspects = more_suspects,
                            .work = work};
    clocks_init(&races->clocks, races->machine, suspects, work);
    footprints_init(&races->footprints, races->machine, work);
    uint32_t wants = EVENT_BIT(EV_ACQUIRE) | EVENT_BIT(EV_RELEASE) | EVENT_BIT(EV_LOCK_SET) |
                     EVENT_BIT(EV_MOVE) | EVENT_BIT(EV_COMPUTE) | EVENT_BIT(EV_PUSH) |
                     EVENT_BIT(EV_TASK_BEGIN) | EVENT_BIT(EV_TASK_END) | EVENT_BIT(EV_TOKEN) |
                     EVENT_BIT(EV_TOKEN_TAKEN) | EVENT_BIT(EV_RESET) | EVENT_BIT(EV_IMAGE) |
                     EVENT_BIT(EV_MEMORY_WRITE) | EVENT_BIT(EV_INSN_END) | EVENT_BIT(EV_CORE_START);
    return (struct observer){wants, on_event, races};
}

void races_map(void *context, struct state_map *map)
{
    struct races *races = context;
    MAP_REPEATS(map, races->units_unknown);
    map_still(map, &races->unordered_pairs);
}

void races_learn_in_time(void *context, const struct actor *actor)
{
    struct races *races = context;
    clocks_meet(&races->clocks, &races->machine->controller.actor, actor, actor->steps);
}

void races_free(struct races *races)
{
    footprints_free(&races->footprints);
}
