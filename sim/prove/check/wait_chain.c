/* Follows the waits from the controller on, to their end or round a cycle. */
#include "sim/prove/check/deadlock.h"

/* Who feeds a lock in the ordinary course of things, even if it has stopped for good. */
static const struct actor *usual_feeder(const struct machine *machine, const struct lock *lock,
                                        const struct actor *waiter)
{
    if (lock->feeder && lock->feeder != waiter)
        return lock->feeder;
    VEC_FOR (actor, machine->actors) {
        const struct channel *channel = as_channel(*actor);
        if (*actor != waiter && core_surely(actor_core(*actor), CORE_EVER_RELEASES, lock->id))
            return *actor;
        if (*actor != waiter && (*actor)->kind == ACTOR_CHANNEL && channel->tasks_begun &&
            chain_releases(machine, channel, chain_from(channel, channel->task.bd).bds, lock))
            return *actor;
    }
    return NULL;
}

static size_t find(const struct deadlock *deadlock, const struct actor *actor)
{
    size_t i = 0;
    while (i < deadlock->links.count && deadlock->links.items[i].actor != actor)
        i++;
    return i;
}

static const struct actor *choose_next(const struct machine *machine,
                                       const struct deadlock *deadlock,
                                       const struct chain_link *link)
{
    const struct wait *wait = &link->wait;
    const struct actor *chosen = NULL;
    for (unsigned i = wait->blocker_count; i-- > 0;) {
        const struct actor *blocker = wait->blockers[i].actor;
        bool is_new = find(deadlock, blocker) == deadlock->links.count;
        if (blocker->kind != ACTOR_CONTROL_PORT && (!chosen || is_new))
            chosen = blocker;
    }
    if (wait->lock && wait->op.kind == LOCK_TAKE_EQUAL && wait->lock->value > wait->op.value)
        return NULL;
    if (wait->reason == WAIT_TOKEN_FIFO)
        return &machine->controller.actor;
    return chosen || !wait->lock ? chosen : usual_feeder(machine, wait->lock, link->actor);
}

void follow_wait_chain(const struct machine *machine, struct deadlock *deadlock)
{
    for (const struct actor *actor = &machine->controller.actor; actor;) {
        deadlock->cycle_start = find(deadlock, actor);
        deadlock->is_cycle = deadlock->cycle_start < deadlock->links.count;
        if (deadlock->is_cycle)
            break;
        struct chain_link *link = VEC_ADD(machine->arena, deadlock->links);
        link->actor = actor;
        wait_of(machine, actor, 1, &link->wait);
        actor = link->next = choose_next(machine, deadlock, link);
    }
}
