#include "sim/run/timed.h"

#include "sim/chip/steps.h"
#include "sim/run/chunk.h"

enum {
    INDEX_BITS = 11,
    BEAT_PATIENCE =
        30000, /* work; many periods of a full array, if the beat had been well chosen */
};
_Static_assert(ACTOR_LIMIT <= 1 << INDEX_BITS, "a timer's key holds its actor's index");

static void start_timer(struct timed *timed, struct actor *actor, ticks due)
{
    actor->timer = TIMER_CLOCK;
    actor->due = MIN(due, 2 * END_OF_TIME);
    uint64_t key = actor->due << INDEX_BITS | actor->index;
    (void)VEC_ADD(timed->machine->arena, timed->timers);
    uint64_t *heap = timed->timers.items;
    size_t at = timed->timers.count - 1;
    for (; at > 0 && heap[(at - 1) / 2] > key; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = key;
}

static uint64_t pop_timer(struct timed *timed)
{
    uint64_t *heap = timed->timers.items;
    size_t count = --timed->timers.count, at = 0;
    uint64_t first = heap[0], key = heap[count];
    for (size_t child = 1; child < count; child = 2 * at + 1) {
        child += heap[child + 1] < heap[child];
        if (heap[child] >= key)
            break;
        heap[at] = heap[child];
        at = child;
    }
    heap[at] = key;
    return first;
}

static void map_scheduler(void *context, struct state_map *map)
{
    struct timed *timed = context;
    host_share_map(&timed->host, map);
    VEC_FOR (actor, timed->machine->actors)
        MAP_CLOCKS(map, (*actor)->due, NULL);
}

void timed_init(struct timed *timed, struct machine *machine)
{
    const struct sim_options *options = machine->options;
    *timed = (struct timed){.machine = machine, .jitter = {options->jitter}};
    host_share_init(&timed->host, &machine->timing);
    timed->skipper = skipper_create(machine, false, map_scheduler, timed);
    timed->hold_ended = ARENA_ARRAY(machine->arena, bool, options->hold_count);
    if (options->jitter)
        timed->jittered = ARENA_ARRAY(machine->arena, uint64_t, ACTOR_LIMIT);
    timed->unusual = options->jitter || options->hold_count || WANTED(machine, EV_WAIT);
}

void timed_free(struct timed *timed)
{
    skipper_free(&timed->skipper);
}

void timed_adopt(struct timed *timed, struct machine *machine)
{
    machine->throttle = NULL;
    timed_init(timed, machine);
    VEC_FOR (actor, machine->actors) {
        (*actor)->timer = TIMER_NONE;
        (*actor)->chunk = 0;
        actor_wake(machine, *actor);
    }
    stream_settle(machine);
}

/* Each actor has its own scale of delays, so that some are fast while others crawl. */
static void delay_at_random(struct timed *timed, struct actor *actor)
{
    static const uint32_t scales[] = {0, 0, 0, 10, 300, 3000, 30000, 300000};
    if (actor->phase == PHASE_IDLE || timed->jittered[actor->id] == actor->steps + 1)
        return;
    timed->jittered[actor->id] = actor->steps + 1;
    uint32_t scale =
        scales[seed_at(timed->machine->options->jitter, actor->id) % G_N_ELEMENTS(scales)];
    if (scale && rng_below(&timed->jitter, 2))
        actor->time = MAX(actor->time, timed->now) +
                      (ticks)rng_below(&timed->jitter, scale) * TICKS_PER_CYCLE;
}

static const struct actor *first_idle_sink(const struct net *net)
{
    VEC_FOR (tap, net->taps)
        if (!(*tap)->want)
            return (*tap)->sink;
    return NULL;
}

static void report_wait(struct machine *machine, struct actor *actor)
{
    struct wait wait; /* too large to clear at every wait */
    wait.lock = NULL;
    const struct actor *other = NULL;
    if (actor->phase == PHASE_IDLE || actor->phase == PHASE_STOPPED ||
        actor->kind == ACTOR_CONTROL_PORT)
        return;
    if (actor->parked) {
        wait.reason = WAIT_LOCK;
        wait.lock = wait_lock(machine, actor, &wait.op);
        other = wait.lock->feeder;
    } else if (actor->phase == PHASE_MOVE && !actor_held(actor) && actor->in) {
        wait.reason = WAIT_DATA;
        other = actor->in->net->source;
    } else if (actor->phase == PHASE_MOVE && !actor_held(actor) && !actor->out->framed) {
        wait.reason = WAIT_ROOM;
        other = first_idle_sink(actor->out);
    } else {
        wait_of(machine, actor, 1, &wait);
        other = wait.channel         ? &wait.channel->actor
                : wait.blocker_count ? wait.blockers[0].actor
                                     : NULL;
    }
    /* The controller's clock is already at the end of what the instruction costs with no wait. */
    ticks since = actor->kind == ACTOR_CONTROLLER ? machine->controller.insn_began : actor->time;
    machine_emit(machine, &(struct event){.kind = EV_WAIT,
                                          .actor = actor->id,
                                          .cycle = to_cycles(since),
                                          .index = (uint16_t)wait.reason,
                                          .lock = wait.lock ? wait.lock->id : NO_LOCK,
                                          .value = wait.lock ? wait.op.value : 0,
                                          .other = other ? other->id : NO_ACTOR});
}

static G_GNUC_NO_INLINE void share_host(struct timed *timed, struct actor *actor,
                                        const struct chunk *chunk)
{
    if (timed->machine->disturbed)
        host_share_prune(&timed->host, timed->now);
    ticks duration = chunk->done - timed->now, moving = MAX(duration, chunk->done - chunk->began);
    float rate =
        4.0F * TICKS_PER_CYCLE * LOAD_UNIT * (float)(int64_t)chunk->words / (float)(int64_t)moving;
    struct host_chunk shared = {
        .left = duration, .bytes = (uint64_t)(rate + 0.5F), .sender = actor};
    for (enum direction direction = S2MM; direction <= MM2S; direction++)
        if (chunk->host_load[direction] > 0)
            shared.load[direction] =
                (uint32_t)CLAMP(rate * chunk->host_load[direction] + 0.5F, 1, 1e9F);
    actor->timer = TIMER_HOST;
    host_share_add(&timed->host, timed->now, shared);
}

/* True if the words went at once, so that the sender may have more to do. */
static inline bool send(struct timed *timed, struct actor *actor)
{
    struct chunk chunk;
    if (!chunk_plan(actor->out, timed->flushing, timed->machine->earliest, &chunk))
        return false;
    bool uses_host = chunk.host_load[S2MM] + chunk.host_load[MM2S] > 0;
    if (chunk.done <= timed->now + (uses_host ? 0 : QUANTUM)) {
        stream_send(timed->machine, actor->out, chunk.words, chunk.done);
        return true;
    }
    actor->chunk = (uint32_t)chunk.words;
    if (uses_host)
        share_host(timed, actor, &chunk);
    else
        start_timer(timed, actor, chunk.done);
    return false;
}

static inline void run_actor(struct timed *timed, struct actor *actor)
{
    struct machine *machine = timed->machine;
    /* What the controller does depends on a channel's state, so it is never early. */
    ticks horizon =
        timed->now + (actor->kind == ACTOR_CONTROLLER || actor->shares_lock ? 0 : QUANTUM);
    if (G_UNLIKELY(actor->shares_lock) && actor->phase == PHASE_ACT)
        actor_reach(actor, timed->now);
    while (actor->timer == TIMER_NONE) {
        machine->work++;
        if (actor->phase == PHASE_MOVE) {
            if (G_UNLIKELY(timed->jittered) && machine->options->stalls_transfers)
                delay_at_random(timed, actor);
            if (!actor->out || !send(timed, actor))
                break;
            continue;
        }
        if (G_UNLIKELY(timed->jittered))
            delay_at_random(timed, actor);
        if (actor->time > horizon && actor->phase != PHASE_IDLE)
            start_timer(timed, actor, actor->time);
        else if (!(G_UNLIKELY(timed->jittered) ? actor_step(machine, actor)
                                               : actor_run(machine, actor, horizon)))
            break;
    }
    if (WANTED(machine, EV_WAIT) && actor->timer == TIMER_NONE)
        report_wait(machine, actor);
}

static void lift_hold(struct timed *timed, size_t index)
{
    struct machine *machine = timed->machine;
    const struct sim_options *options = machine->options;
    struct actor *actor = machine_actor(machine, options->holds[index].actor);
    timed->hold_ended[index] = true;
    if (!actor)
        return;
    uint64_t next = ENDLESS;
    for (size_t i = 0; i < options->hold_count; i++)
        if (!timed->hold_ended[i] && options->holds[i].actor == actor->id)
            next = MIN(next, options->holds[i].step);
    if (actor_held(actor)) {
        const struct actor *other = machine_actor(machine, options->holds[index].other);
        ticks end = MAX(timed->now, other ? other->time : 0);
        timed->held_for = end - MIN(end, actor->time);
        actor_reach(actor, end);
    }
    actor_set_hold(machine, actor, next);
}

static void end_holds(struct timed *timed)
{
    const struct sim_options *options = timed->machine->options;
    for (size_t i = 0; i < options->hold_count; i++) {
        const struct actor *other = machine_actor(timed->machine, options->holds[i].other);
        if (!timed->hold_ended[i] && other && other->steps >= options->holds[i].other_step)
            lift_hold(timed, i);
    }
}

bool timed_holds_left(const struct timed *timed)
{
    return ANY_BELOW(i, timed->machine->options->hold_count, !timed->hold_ended[i]);
}

bool timed_give_way(struct timed *timed)
{
    struct machine *machine = timed->machine;
    if (timed->keeps_turns)
        return false;
    if (machine_turns_left(machine)) {
        for (size_t i = 0; i < machine->contest_count; i++)
            machine->contests[i].count = 0;
        VEC_FOR (actor, machine->actors)
            actor_wake(machine, *actor);
        stream_settle(machine);
        return true;
    }
    bool any = false;
    for (size_t i = 0; i < machine->options->hold_count; i++)
        if (!timed->hold_ended[i]) {
            lift_hold(timed, i);
            any = timed->hold_broken = true;
        }
    return any;
}

static inline void run_awake(struct timed *timed)
{
    struct machine *machine = timed->machine;
    while (machine->awake) {
        struct actor *actor = machine->awake;
        machine->awake = actor->next_awake;
        actor->awake = false;
        run_actor(timed, actor);
        if (G_UNLIKELY(timed->dispatching && controller_done(machine)))
            return;
        if (G_UNLIKELY(timed->unusual))
            end_holds(timed);
        if (G_UNLIKELY(machine->controller.watches) && actor->kind != ACTOR_CONTROLLER) {
            machine->controller.news = timed->now;
            actor_wake(machine, &machine->controller.actor);
        }
    }
}

static inline void fire(struct timed *timed, struct actor *actor)
{
    actor->timer = TIMER_NONE;
    actor->firings++;
    actor_wake(timed->machine, actor);
    uint64_t words = actor->chunk;
    if (!words)
        return;
    actor->chunk = 0;
    /* Only a write to a register can have taken room away since the chunk was planned. */
    if (G_UNLIKELY(timed->machine->disturbed)) {
        uint64_t room = stream_room(actor->out);
        words = MIN(words, MIN(room, actor->out->offer));
    }
    if (words)
        stream_send(timed->machine, actor->out, words, timed->now);
}

/* Words that would only fill FIFOs are held back while things move, since nothing can tell. */
static bool flush(struct timed *timed)
{
    struct machine *machine = timed->machine;
    uint64_t before = 0, after = 0;
    timed->flushing = true;
    VEC_FOR (net, machine->nets)
        if ((*net)->offer) {
            before += (*net)->sent;
            run_actor(timed, (*net)->source);
            after += (*net)->sent + ((*net)->source->timer != TIMER_NONE);
        }
    timed->flushing = false;
    return after != before || machine->awake;
}

/* The actor whose timer fires most often marks the shortest period that a design can have. */
static struct actor *busiest_actor(struct machine *machine)
{
    struct actor *busiest = machine->actors.items[0];
    uint64_t most = 0;
    VEC_FOR (actor, machine->actors) {
        if ((*actor)->firings > most + most / 2 && (*actor)->kind != ACTOR_CONTROLLER) {
            busiest = *actor;
            most = busiest->firings;
        }
        (*actor)->firings = 0;
    }
    return busiest;
}

static void set_now(struct timed *timed, ticks now)
{
    struct machine *machine = timed->machine;
    timed->now = now;
    if (!machine->options->hold_count) /* a held actor's clock says how long it was held */
        machine->earliest = now - MIN(now, machine_lateness(machine));
}

static G_GNUC_NO_INLINE void take_checkpoint(struct timed *timed, struct actor *fired, ticks until,
                                             uint64_t work)
{
    struct machine *machine = timed->machine;
    bool is_eager = machine->options->skips_eagerly;
    if (!is_eager && (!timed->beat || machine->work > timed->beat_overdue)) {
        timed->beat = busiest_actor(machine);
        timed->beat_overdue = machine->work + BEAT_PATIENCE;
        skipper_free(&timed->skipper);
    }
    if ((!is_eager && fired != timed->beat) || machine->controller.watches)
        return;
    if (skipper_take(&timed->skipper, &timed->now, until, work)) {
        timed->timers.count = 0;
        VEC_FOR (actor, machine->actors)
            if ((*actor)->timer == TIMER_CLOCK)
                start_timer(timed, *actor, (*actor)->due);
        host_share_resume(&timed->host);
        set_now(timed, timed->now);
    }
    timed->beat_overdue = is_eager ? 0 : machine->work + BEAT_PATIENCE;
}

enum timed_stop timed_run(struct timed *timed, ticks until, uint64_t work)
{
    struct machine *machine = timed->machine;
    timed->dispatching = !controller_done(machine);
    if (timed->unusual)
        end_holds(timed);
    skipper_interrupt(&timed->skipper);
    for (struct actor *actor = NULL;;) {
        run_awake(timed);
        if (G_UNLIKELY(is_cancelled(machine->options)))
            machine->halted = true;
        if (G_UNLIKELY(machine->halted))
            return STOP_HALTED;
        if (timed->dispatching && controller_done(machine))
            return STOP_DISPATCH_END;
        if (G_UNLIKELY(machine->work >= work))
            return STOP_WORK;
        if (skipper_awake(&timed->skipper) &&
            (actor == timed->beat || machine->work > timed->beat_overdue))
            take_checkpoint(timed, actor, until, work);
        ticks timer = timed->timers.count ? timed->timers.items[0] >> INDEX_BITS : NEVER;
        ticks next = MIN(timer, timed->host.due);
        if (G_UNLIKELY(next > until)) {
            if (next != NEVER)
                return STOP_TIME;
            skipper_interrupt(&timed->skipper);
            actor = NULL;
            if (!flush(timed))
                return STOP_QUIET;
            continue;
        }
        set_now(timed, MAX(timed->now, next));
        bool by_clock = next == timer;
        actor = by_clock ? machine->actors.items[pop_timer(timed) & ((1U << INDEX_BITS) - 1)]
                         : host_share_finish(&timed->host);
        /* A reset may have taken the timer away. */
        if (by_clock ? actor->timer == TIMER_CLOCK && actor->due == timer
                     : actor->timer == TIMER_HOST)
            fire(timed, actor);
        else
            skipper_interrupt(&timed->skipper);
    }
}
