#include "sim/run/deadlines.h"

#include "sim/chip/steps.h"
#include "sim/run/lazy.h"

#define NO_BOUND UINT64_MAX

/* Stopping early only leaves the state smaller. This is far more than a full array needs to come up
 * against the host or a kernel; it bounds loops that never do. */
enum { MOST_STEPS_A_PASS = 4096 };
enum { ACTORS_PER_STEP = 8 }; /* looking at so many takes as long as one step of the chip */

static bool is_on_chip(const struct actor *actor)
{
    return actor && !actor_held(actor) &&
           (actor->kind == ACTOR_CHANNEL ? as_channel(actor)->tile->kind != TILE_SHIM
                                         : actor_core(actor) != NULL);
}

/* Only words that every sink is ready for count, so that no deadline rests on the size of a FIFO.
 * Packets may have to wait for an arbiter. */
static ticks stream_time(const struct net *net, uint64_t *position)
{
    uint64_t last = net->sent + (is_on_chip(net->source) ? net->offer : 0), first = ENDLESS;
    uint32_t pace = net->pace, latency = 0;
    if (net->framed || net->arbiter)
        return NO_BOUND;
    VEC_FOR (tap, net->taps) {
        if (!is_on_chip((*tap)->sink) || !(*tap)->want)
            return NO_BOUND;
        last = MIN(last, (*tap)->taken + (*tap)->want);
        first = MIN(first, (*tap)->taken);
        pace = MAX(pace, (*tap)->pace);
        latency = MAX(latency, (*tap)->latency);
    }
    *position = last;
    return last > first ? (last - first) * pace + latency : NO_BOUND;
}

static bool is_computing(const struct actor *actor, const struct deadline *deadline)
{
    return actor->kind == ACTOR_CORE && actor->phase == PHASE_ACT &&
           deadline->computed != actor->steps;
}

static ticks action_time(const struct machine *machine, const struct actor *actor,
                         struct deadline *next)
{
    const struct core_action *action =
        actor->kind == ACTOR_CORE ? as_processor(actor)->action : NULL;
    if (action && is_computing(actor, next))
        return action->is_timed && action->cycles < UINT32_MAX
                   ? action->cycles * TICKS_PER_CYCLE + machine->cost.core_lock
                   : NO_BOUND;
    if (action && !is_lock_action(action))
        return action->kind == CORE_PUT || action->kind == CORE_GET ? 0 : NO_BOUND;
    struct lock_op op;
    const struct lock *lock = wait_lock(machine, actor, &op);
    if (lock ? lock->open || !lock_allows(lock->value, op) : action != NULL)
        return NO_BOUND;
    next->turn = lock && lock->contest ? lock_contest(machine, lock)->next : 0;
    return machine->cost.lock_wake + (action ? 0 : machine->cost.next_bd);
}

/* The nominal time of the actor's next step; NO_BOUND if it has to wait, or may be slow. A shim
 * reads its BD on the chip, and does all else with the host. */
static ticks step_time(const struct machine *machine, const struct actor *actor,
                       struct deadline *next)
{
    if (actor->kind == ACTOR_CHANNEL && actor->phase == PHASE_LOAD && !actor_held(actor))
        return MAX(machine->cost.next_bd,
                   as_channel(actor)->starting ? machine->cost.task_start : 0);
    if (!is_on_chip(actor))
        return NO_BOUND;
    if (actor->phase == PHASE_MOVE)
        return actor->in && actor->in->position == 0 ? stream_time(actor->in->net, &next->position)
                                                     : NO_BOUND;
    return actor->phase == PHASE_ACT || actor->phase == PHASE_RELEASE
               ? action_time(machine, actor, next)
               : NO_BOUND;
}

/* Gives every step that has become possible its deadline. Returns the actor with the first. */
static struct actor *set_deadlines(struct machine *machine, struct deadlines *deadlines)
{
    struct actor *first = NULL;
    machine->work += machine->actors.count / ACTORS_PER_STEP;
    for (size_t i = 0; i < machine->actors.count; i++) {
        struct actor *actor = machine->actors.items[i];
        if (deadlines->of.count == i)
            *VEC_ADD(machine->arena, deadlines->of) = (struct deadline){0};
        /* Only computing tells how long it takes. No other actor sees it until the action. */
        if (actor->kind == ACTOR_CORE && actor->phase == PHASE_LOAD)
            actor_step(machine, actor);
        struct deadline *deadline = &deadlines->of.items[i],
                        next = {true, .steps = actor->steps, .computed = deadline->computed};
        ticks time = step_time(machine, actor, &next);
        next.due = deadlines->now + time * SLOWEST_STEP;
        if (time == NO_BOUND)
            deadline->is_set = false;
        else if (!deadline->is_set || deadline->steps != next.steps ||
                 deadline->turn != next.turn || deadline->position > next.position)
            *deadline = next;
        if (deadline->is_set && (!first || deadline->due < deadlines->of.items[first->index].due))
            first = actor;
    }
    return first;
}

static void tell_met(const struct lazy *lazy, const struct actor *actor)
{
    if (lazy->deadlines.on_met)
        lazy->deadlines.on_met(lazy->watcher, actor);
}

static void pass_words(struct lazy *lazy, const struct net *net, uint64_t position)
{
    if (position > net->sent && lazy_force(lazy, net->source, position - net->sent))
        tell_met(lazy, net->source);
    VEC_FOR (tap, net->taps) {
        uint64_t there = MIN(position, net->sent);
        if (there > (*tap)->taken)
            lazy_force(lazy, (*tap)->sink, there - (*tap)->taken);
        tell_met(lazy, (*tap)->sink);
    }
}

/* By the deadline somebody has had the lock, and the plan says who. */
static void take_turn(struct lazy *lazy, const struct contest *contest)
{
    const struct actor *party = machine_actor(lazy->machine, contest->turns[contest->next]);
    for (size_t turn = contest->next; contest->next == turn && !lazy->deadlines.too_late;)
        lazy->deadlines.too_late =
            !party || party->kind == ACTOR_CONTROLLER || !lazy_force(lazy, party, ENDLESS);
    if (!lazy->deadlines.too_late)
        tell_met(lazy, party);
}

static void meet(struct lazy *lazy, const struct actor *actor, struct deadline *deadline)
{
    struct lock_op op;
    const struct lock *lock = wait_lock(lazy->machine, actor, &op);
    deadline->is_set = false;
    if (is_computing(actor, deadline)) {
        deadline->computed = actor->steps;
        tell_met(lazy, actor);
    } else if (actor->phase == PHASE_MOVE) {
        pass_words(lazy, actor->in->net, deadline->position);
    } else if (lock && !has_turn(lock_contest(lazy->machine, lock), actor->id)) {
        take_turn(lazy, lock_contest(lazy->machine, lock));
    } else if (lazy_force(lazy, actor, 1)) {
        tell_met(lazy, actor);
    }
}

static bool is_sync(const struct insn *insn)
{
    return insn->op == OP_SYNC || insn->op == OP_MERGE_SYNC;
}

/* From the controller's last effect, or the token that it last waited for, to its next effect. A
 * sync's time is counted after its wait: it either finds its token there, or has to wake. */
static ticks least_time(const struct machine *machine, const struct insn *last)
{
    const struct timing *timing = &machine->timing;
    const struct insn *next = controller_insn(machine);
    double cycles = next && !is_sync(next) ? controller_cost(machine, next) : 0;
    if (last && is_sync(last))
        cycles += MIN(timing->sync, MIN(timing->sync_wake, timing->first_sync_wake));
    double host = last                           ? 0
                  : machine->controller.dispatch ? timing->dispatch_us * timing->clock_mhz
                                                 : timing->head_start;
    return to_ticks(cycles / FASTEST_INSTRUCTION + host / FASTEST_HOST);
}

void deadlines_pass(struct lazy *lazy)
{
    struct machine *machine = lazy->machine;
    struct deadlines *deadlines = &lazy->deadlines;
    size_t pc = machine->controller.pc;
    const struct insn *last =
        pc > machine->controller.first ? &machine->program->sequence.items[pc - 1] : NULL;
    if (last && last->op == OP_LOAD_PDI) /* the same step of an actor may be another by now */
        deadlines->of.count = 0;
    ticks until = deadlines->now + least_time(machine, last);
    for (unsigned steps = 0; steps < MOST_STEPS_A_PASS && !deadlines->too_late; steps++) {
        const struct actor *first = set_deadlines(machine, deadlines);
        if (!first || deadlines->of.items[first->index].due >= until)
            break;
        deadlines->now = MAX(deadlines->now, deadlines->of.items[first->index].due);
        meet(lazy, first, &deadlines->of.items[first->index]);
    }
    deadlines->now = until;
}
