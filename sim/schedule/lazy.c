#include "sim/schedule/lazy.h"

#include "sim/engine/engine.h"

enum { FEEDER_PATIENCE = 4096, LONGEST_DEMAND = 1 << 30, LONG_WAIT = 12 };

static bool force(struct lazy *lazy, struct actor *actor, uint64_t words);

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

static bool send(struct lazy *lazy, struct actor *actor, uint64_t words)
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
    stream_take(machine, actor->in, MIN(words, available));
    if (machine->stirred)
        junctions_run(machine);
    return true;
}

static bool step(struct lazy *lazy, struct actor *actor, uint64_t words)
{
    struct machine *machine = lazy->machine;
    /* Only the end of a task can end such a wait, so asking again is no novelty. */
    if (actor->kind == ACTOR_CONTROLLER && machine->controller.waiting &&
        !machine->controller.watches && controller_blocked(machine))
        return false;
    if (actor->phase != PHASE_MOVE)
        return actor_step(lazy->machine, actor);
    return actor->out ? send(lazy, actor, words) : receive(lazy->machine, actor, words);
}

/* Called each time round a loop in which the actor waits. What the next turns do depends on nothing
 * but the machine and that wait, so long as no other loop has taken a checkpoint in between. */
static inline void go_round(struct lazy *lazy, struct actor *actor, uint64_t words, unsigned turn,
                            uint64_t *number)
{
    if (G_LIKELY(turn < LONG_WAIT || lazy->steps < lazy->checkpoint_due) ||
        !shortcut_awake(&lazy->shortcut))
        return;
    if (!*number)
        *number = ++lazy->loops;
    if (lazy->loop_number != *number)
        shortcut_interrupt(&lazy->shortcut);
    lazy->loop_number = *number;
    lazy->loop.actor = actor;
    lazy->loop.words = words;
    lazy->loop.insn = actor->kind == ACTOR_CONTROLLER ? actor->steps : 0;
    shortcut_take(&lazy->shortcut, &(ticks){0}, 0, lazy->work_limit);
    lazy->checkpoint_due = lazy->steps + 2 * lazy->shortcut.cost;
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

static G_GNUC_NO_INLINE bool force_any_helper(struct lazy *lazy, struct actor *actor,
                                              uint64_t words)
{
    struct wait wait;
    wait_of(lazy->machine, actor, words, &wait);
    /* Who helps may depend on what a shortcut does not look at, unless the way there is plain. */
    lazy->machine->novelty += wait.lock || wait.arbiter || wait.helper_count != 1;
    lazy->controller_gave_way |= wait.for_turn && wait.lock && actor->kind == ACTOR_CONTROLLER;
    for (unsigned i = 0; i < wait.helper_count; i++)
        if (force(lazy, wait.helpers[i].actor, wait.helpers[i].words))
            return true;
    return false;
}

static bool help(struct lazy *lazy, struct actor *actor, uint64_t words)
{
    if (actor->parked && force_usual_feeder(lazy, actor))
        return true;
    if (actor->phase == PHASE_MOVE && actor->in && actor->in->net->source && !tap_level(actor->in))
        return force(lazy, actor->in->net->source, MIN(words, actor->in->want));
    return force_any_helper(lazy, actor, words);
}

/* An actor that could not move is not asked again until something has, or the search is a new one.
 * Otherwise a stuck pipeline would be walked once for each path through it. */
static uint64_t moment(const struct lazy *lazy)
{
    return lazy->steps + lazy->searches;
}

static bool force(struct lazy *lazy, struct actor *actor, uint64_t words)
{
    struct machine *machine = lazy->machine;
    if (actor->visited || actor->stuck_at == moment(lazy))
        return false;
    actor->visited = true;
    uint64_t own_steps = actor->steps;
    uint64_t number = 0;
    bool moved = false;
    for (unsigned turn = 0; !moved && machine->work++ < lazy->work_limit && !machine->halted;
         turn++) {
        go_round(lazy, actor, words, turn, &number);
        if (step(lazy, actor, words)) {
            lazy->steps++;
            moved = true;
            break;
        }
        if (actor->kind == ACTOR_CONTROLLER && lazy->waited)
            lazy->waited[machine->controller.pc] = true;
        /* A helper that failed may still have moved others, who may have ended the wait. */
        uint64_t steps = lazy->steps;
        if (!help(lazy, actor, words) && lazy->steps == steps) {
            actor->stuck_at = moment(lazy);
            break;
        }
        moved = actor->steps != own_steps;
    }
    actor->visited = false;
    return moved;
}

static void map_loop(void *context, struct state_map *map)
{
    struct lazy *lazy = context;
    map_exact(map, &lazy->loop, sizeof lazy->loop);
    map_exact(map, &lazy->machine->watched_state, sizeof lazy->machine->watched_state);
}

void lazy_init(struct lazy *lazy, struct machine *machine, uint64_t work_limit)
{
    *lazy = (struct lazy){.machine = machine, .work_limit = work_limit};
    lazy->shortcut = shortcut_create(machine, true, map_loop, lazy);
}

void lazy_free(struct lazy *lazy)
{
    shortcut_free(&lazy->shortcut);
}

bool lazy_force(struct lazy *lazy, struct actor *actor, uint64_t words)
{
    struct actor *controller = &lazy->machine->controller.actor;
    bool was_visited = controller->visited;
    controller->visited = true;
    lazy->searches++;
    bool moved = force(lazy, actor, words);
    lazy->searches++;
    controller->visited = was_visited;
    return moved;
}

bool lazy_run(struct lazy *lazy)
{
    struct machine *machine = lazy->machine;
    machine->on_demand = true;
    lazy->searches++;
    while (!controller_done(machine))
        if (!force(lazy, &machine->controller.actor, ENDLESS))
            return false;
    return true;
}
