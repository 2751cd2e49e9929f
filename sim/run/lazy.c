#include "sim/run/lazy.h"

#include "sim/chip/steps.h"
#include "sim/run/throttle.h"

enum {
    FEEDER_PATIENCE = 4096, /* its steps without a release, before others are asked: far more than a
                               BD or a loop takes */
    LONGEST_DEMAND =
        1 << 30,    /* words; an endless far end moves in pieces that the counts can hold */
    LONG_WAIT = 12, /* turns: one object passes a link in fewer, and repeats nothing */
};

static inline bool force(struct lazy *lazy, struct actor *actor, uint64_t words);

/* A sink that lacks room for all the words will have to get further anyway. Taking it there first
 * lets them go in one piece. It may fail for want of those same words, which does no harm. */
static void make_room(struct lazy *lazy, const struct net *net, uint64_t words)
{
    for (size_t i = 0; i < net->taps.count; i++) {
        const struct tap *tap = net->taps.items[i];
        while (tap->sink && tap->want <= tap_level(tap) &&
               tap->taken + tap->capacity + MAX(tap->want, tap->intake) < net->sent + words &&
               force(lazy, tap->sink, ENDLESS))
            continue;
    }
}

static G_GNUC_NO_INLINE bool send(struct lazy *lazy, struct actor *actor, uint64_t words)
{
    struct net *net = actor->out;
    words = MIN(MIN(words, LONGEST_DEMAND), net->offer);
    if (!net->framed)
        make_room(lazy, net, words);
    uint64_t room = stream_room(net);
    if (room && words)
        stream_send(lazy->machine, net, MIN(words, room), actor->time);
    return room && words;
}

static bool receive(struct machine *machine, struct actor *actor, uint64_t words)
{
    uint64_t available = tap_level(actor->in) ? stream_available(actor->in) : 0;
    if (!available)
        return false;
    throttle_take(machine, actor->in, MIN(words, available));
    return true;
}

/* A release is one step with its BD's last word. If the controller has had to wait for that word,
 * its own turn at the lock cannot come first. */
static void check_turn_order(struct lazy *lazy, const struct lock *lock)
{
    FOR_EACH_CHANNEL (channel, lazy->machine)
        lazy->turns_impossible |=
            channel->actor.phase == PHASE_RELEASE && channel->transfer->release == lock;
}

static G_GNUC_NO_INLINE bool step_controller(struct lazy *lazy, struct actor *actor)
{
    struct machine *machine = lazy->machine;
    if (actor->phase != PHASE_ACT)
        return actor_step(machine, actor);
    /* Only the end of a task can end such a wait, so the controller need not try. */
    if (machine->controller.waiting && !machine->controller.watches && controller_blocked(machine))
        return false;
    struct lock_op op;
    const struct lock *lock = machine->contest_count ? controller_lock(machine, &op) : NULL;
    bool has_the_turn = !lock || has_turn(lock_contest(machine, lock), CONTROLLER);
    if (lock && lock->contest && has_the_turn)
        check_turn_order(lazy, lock);
    enum opcode code = controller_insn(machine)->op;
    lazy->pauses = has_the_turn && lazy->paused_at != actor->steps + 1 && code != OP_SYNC &&
                   code != OP_MERGE_SYNC && code != OP_MASK_POLL;
    if (lazy->pauses)
        lazy->paused_at = actor->steps + 1;
    return lazy->pauses || actor_step(machine, actor);
}

static inline bool step(struct lazy *lazy, struct actor *actor, uint64_t words)
{
    bool moved = G_UNLIKELY(actor->kind == ACTOR_CONTROLLER) ? step_controller(lazy, actor)
                 : actor->phase != PHASE_MOVE                ? actor_step(lazy->machine, actor)
                 : actor->out                                ? send(lazy, actor, words)
                                                             : receive(lazy->machine, actor, words);
    lazy->steps += moved;
    return moved;
}

/* Called each time round a loop in which the actor waits. What the next turns do depends on nothing
 * but the machine and that wait, so long as no other loop has taken a checkpoint in between. */
static inline void go_round(struct lazy *lazy, struct actor *actor, uint64_t words, unsigned turn,
                            uint64_t *number)
{
    if (G_LIKELY(turn < lazy->long_wait || lazy->steps < lazy->checkpoint_due) ||
        !skipper_awake(&lazy->skipper))
        return;
    if (!*number)
        *number = ++lazy->loops;
    if (lazy->loop_number != *number)
        skipper_interrupt(&lazy->skipper);
    lazy->loop_number = *number;
    lazy->loop.actor = actor;
    lazy->loop.words = words;
    lazy->loop.insn = actor->kind == ACTOR_CONTROLLER ? actor->steps : 0;
    skipper_take(&lazy->skipper, &(ticks){0}, 0, lazy->work_limit);
    if (!lazy->machine->options->skips_eagerly) /* checkpoints take at most a third of the time */
        lazy->checkpoint_due = lazy->steps + 2 * lazy->skipper.cost;
}

/* Nearly always, whoever fed a lock last is the one who will feed it next. */
static bool force_usual_feeder(struct lazy *lazy, struct actor *actor)
{
    struct lock_op op;
    struct lock *lock = wait_lock(lazy->machine, actor, &op);
    if (!lock->feeder || lock->contested || lock->contest)
        return false;
    uint64_t number = 0;
    for (unsigned turn = 0; actor->parked; turn++) {
        go_round(lazy, actor, 0, turn, &number);
        if (turn == FEEDER_PATIENCE || !force(lazy, lock->feeder, ENDLESS))
            return false;
    }
    return true;
}

static G_GNUC_NO_INLINE bool force_any_blocker(struct lazy *lazy, struct actor *actor,
                                               uint64_t words)
{
    struct wait wait;
    wait_of(lazy->machine, actor, words, &wait);
    lazy->machine->work += wait.work;
    /* Only with no choice of whom to ask is this a routine step. */
    if (wait.lock || wait.arbiter || wait.blocker_count != 1)
        skipper_interrupt(&lazy->skipper);
    lazy->controller_gave_way |= wait.for_turn && wait.lock && actor->kind == ACTOR_CONTROLLER;
    for (unsigned i = 0; i < wait.blocker_count; i++)
        if (force(lazy, wait.blockers[i].actor, wait.blockers[i].words)) {
            lazy->not_least |= wait.blockers[i].is_guess;
            return true;
        }
    return false;
}

static bool help(struct lazy *lazy, struct actor *actor, uint64_t words)
{
    if (actor->parked && force_usual_feeder(lazy, actor))
        return true;
    if (actor->phase == PHASE_MOVE && actor->in && actor->in->net->source && !tap_level(actor->in))
        return force(lazy, actor->in->net->source, MIN(words, actor->in->want));
    return force_any_blocker(lazy, actor, words);
}

/* An actor that could not move is not asked again until something has, or the search is a new one.
 * Otherwise a stuck pipeline would be walked once for each path through it. */
static uint64_t moment(const struct lazy *lazy)
{
    return lazy->steps + lazy->searches;
}

static bool has_work_left(struct lazy *lazy)
{
    return lazy->machine->work++ < lazy->work_limit && !lazy->machine->halted;
}

/* After a step that it could not take. */
static G_GNUC_NO_INLINE bool force_with_help(struct lazy *lazy, struct actor *actor, uint64_t words,
                                             uint64_t own_steps)
{
    struct machine *machine = lazy->machine;
    if (G_UNLIKELY(is_cancelled(machine->options)))
        machine->halted = true;
    uint64_t number = 0;
    for (unsigned turn = 1;; turn++) {
        if (actor->kind == ACTOR_CONTROLLER)
            lazy->waited[machine->controller.pc] = true;
        /* A blocker that failed may still have moved others, who may have ended the wait. */
        uint64_t steps = lazy->steps;
        if (!help(lazy, actor, words) && lazy->steps == steps) {
            actor->stuck_at = moment(lazy);
            return false;
        }
        if (actor->steps != own_steps || !has_work_left(lazy))
            return actor->steps != own_steps;
        go_round(lazy, actor, words, turn, &number);
        if (step(lazy, actor, words))
            return true;
    }
}

static inline bool force(struct lazy *lazy, struct actor *actor, uint64_t words)
{
    if (actor->visited || actor->stuck_at == moment(lazy) || !has_work_left(lazy))
        return false;
    actor->visited = true;
    uint64_t own_steps = actor->steps;
    bool moved = step(lazy, actor, words) || force_with_help(lazy, actor, words, own_steps);
    actor->visited = false;
    return moved;
}

static void map_loop(void *context, struct state_map *map)
{
    struct lazy *lazy = context;
    MAP_REPEATS(map, lazy->loop);
    if (lazy->map_watcher)
        lazy->map_watcher(lazy->watcher, map);
}

void lazy_init(struct lazy *lazy, struct machine *machine, uint64_t work_limit)
{
    *lazy = (struct lazy){
        .machine = machine,
        .throttle = machine->throttle,
        .work_limit = work_limit,
        .long_wait = machine->options->skips_eagerly ? 1 : LONG_WAIT,
        .waited = ARENA_ARRAY(machine->arena, bool, machine->program->sequence.count + 1)};
    lazy->skipper = skipper_create(machine, true, map_loop, lazy);
}

void lazy_free(struct lazy *lazy)
{
    skipper_free(&lazy->skipper);
}

bool lazy_force(struct lazy *lazy, const struct actor *actor, uint64_t words)
{
    struct actor *controller = &lazy->machine->controller.actor;
    g_assert(!controller->visited && !lazy->machine->configuring); /* never from inside a step */
    controller->visited = true;
    lazy->searches++;
    bool moved = force(lazy, lazy->machine->actors.items[actor->index], words);
    lazy->searches++;
    controller->visited = false;
    return moved;
}

bool lazy_run(struct lazy *lazy)
{
    struct machine *machine = lazy->machine;
    machine->throttle = lazy->throttle;
    lazy->pauses = false;
    lazy->searches++;
    while (!controller_done(machine) && !lazy->pauses) {
        if (G_UNLIKELY(lazy->bounded) && machine->controller.actor.phase == PHASE_LOAD)
            deadlines_pass(lazy);
        if (!force(lazy, &machine->controller.actor, ENDLESS))
            return false;
    }
    return true;
}
