/* Finds the cause of a deadlock: the cycle, or the source that has run out, at the chain's end. */
#include "sim/prove/check/deadlock.h"

static const struct insn *later_write(const struct machine *machine, uint32_t address)
{
    const struct insn_list *sequence = &machine->program->sequence;
    for (size_t i = machine->controller.pc; i < sequence->count; i++)
        if (sequence->items[i].op == OP_WRITE && sequence->items[i].address == address)
            return &sequence->items[i];
    return NULL;
}

static bool is_core_tile(const struct machine *machine, struct tile tile)
{
    return device_tile_kind(machine->program->device, tile.row) == TILE_CORE;
}

/* An external kernel can use locks with nothing to show for it in the MLIR. But a body that works
 * one lock of a pair does not leave the other to its kernels. */
static bool kernel_may_release(const struct machine *machine, const struct chain_link *link)
{
    const struct lock *lock = link->wait.lock;
    const struct named_lock *named = image_lock(machine->image, lock->id);
    const struct transfer *transfer = actor_transfer(link->actor);
    struct tile owner = lock_tile(lock->id);
    if (lock->feeder || lock->contested || (named && named->fifo) || !is_core_tile(machine, owner))
        return false;
    bool may = false;
    VEC_FOR (actor, machine->actors) {
        const struct core *core = actor_core(*actor);
        struct tile at = actor_tile((*actor)->id);
        if (core_surely(core, CORE_USES_LOCK, lock->id) ||
            (transfer && transfer->release &&
             core_surely(core, CORE_USES_LOCK, transfer->release->id)))
            return false;
        may |= core_may(core, CORE_HIDES_LOCKS, 0) && as_processor(*actor)->has_called &&
               tile_distance(at, owner) <= 1;
    }
    return may;
}

static enum deadlock_cause cause_at_lock(const struct machine *machine, struct deadlock *deadlock)
{
    const struct chain_link *link = last_link(deadlock);
    const struct lock *lock = link->wait.lock;
    if (link->wait.op.kind == LOCK_TAKE_EQUAL && lock->value > link->wait.op.value)
        return CAUSE_LOCK_PASSED;
    if (link->actor->kind != ACTOR_FAR_END)
        deadlock->later = later_write(machine, lock_address(machine, lock->id));
    if (deadlock->later)
        return CAUSE_LOCK_SET_LATER;
    deadlock->is_guess = deadlock->kernel_may_release = kernel_may_release(machine, link);
    return CAUSE_LOCK_UNRELEASED;
}

static bool has_route_or_task_alone(const struct machine *machine, const struct channel *channel)
{
    bool is_routed =
        channel->sends ? channel->net.taps.count > 0 : channel->tap.net != &machine->no_net;
    return is_routed != (channel->tasks_begun > 0);
}

/* A sibling that has what the channel lacks; else a possible partner that lacks a route too. */
static const struct channel *find_loose_end(const struct machine *machine,
                                            const struct channel *channel)
{
    const struct channel *sibling = NULL, *partner = NULL;
    FOR_EACH_CHANNEL (other, machine) {
        if (!has_route_or_task_alone(machine, other))
            continue;
        bool lacks_the_same = !other->tasks_begun == !channel->tasks_begun;
        if (other->tile == channel->tile && other->sends == channel->sends && !lacks_the_same)
            sibling = other;
        else if (other->sends != channel->sends && other->tasks_begun && lacks_the_same)
            partner = other;
    }
    return sibling ? sibling : partner;
}

static bool packet_end_is_awaited(const struct machine *machine, const struct deadlock *deadlock)
{
    const struct actor *receiver = last_waiter(deadlock);
    return VEC_ANY(net, machine->nets, (*net)->arbiter && (*net)->arbiter->waiting.count) ||
           (receiver && receiver->in && receiver->in->ends_at_last);
}

static enum deadlock_cause cause_at_idle_channel(const struct machine *machine,
                                                 struct deadlock *deadlock,
                                                 const struct channel *channel)
{
    deadlock->channel = channel;
    deadlock->later = later_write(machine, channel_address(machine, channel, REG_QUEUE));
    if (channel->overflowed)
        return CAUSE_LOST_PUSH;
    if (deadlock->later)
        return CAUSE_STARTED_LATER;
    if (channel_was_killed(channel))
        return CAUSE_RESET;
    if (!channel->tasks_begun) {
        deadlock->loose_end = find_loose_end(machine, channel);
        deadlock->is_guess =
            channel->tile->kind == TILE_CORE && processor_unknown_near(machine, channel->tile->at);
        return CAUSE_NEVER_STARTED;
    }
    return channel->sends && packet_is_open(&channel->net) &&
                   packet_end_is_awaited(machine, deadlock)
               ? CAUSE_OPEN_PACKET
               : CAUSE_OUT_OF_TASKS;
}

static enum deadlock_cause cause_at_token(const struct machine *machine, struct deadlock *deadlock)
{
    const struct channel *channel = deadlock->channel;
    if (channel && token_oldest(channel))
        return CAUSE_TOKEN_UNROUTED;
    return channel && (channel->overflowed || channel_was_killed(channel))
               ? cause_at_idle_channel(machine, deadlock, channel)
               : CAUSE_NO_TOKEN;
}

static enum deadlock_cause cause_on_route(const struct machine *machine, struct deadlock *deadlock)
{
    const struct chain_link *link = last_link(deadlock);
    const struct junction *junction = link->wait.no_rule;
    deadlock->arbiter = link->wait.arbiter;
    if (junction && packet_at(junction->in.net, junction->in.taken))
        return CAUSE_NO_PACKET_ROUTE;
    if (link->wait.dead_end)
        return CAUSE_DEAD_END;
    if (link->wait.arbiter) /* packets wait in a circle, which no actor is part of */
        return CAUSE_ARBITER;
    deadlock->is_guess = link->actor->in && link->actor->in->from_trace;
    if (deadlock->is_guess)
        return CAUSE_TRACE;
    if (link->actor->kind != ACTOR_CHANNEL)
        return CAUSE_UNROUTED;
    const struct channel *channel = deadlock->channel = as_channel(link->actor);
    deadlock->loose_end = find_loose_end(machine, channel);
    /* Nobody has measured how many words an unconnected shim channel swallows. */
    deadlock->is_guess = channel->sends && channel->tile->kind == TILE_SHIM &&
                         !deadlock->loose_end &&
                         (double)chain_words_left(channel) <= machine->timing.switch_words;
    return CAUSE_UNROUTED;
}

static enum deadlock_cause cause_at_core(struct deadlock *deadlock,
                                         const struct processor *processor)
{
    deadlock->is_guess = !processor->core && processor->enabled;
    return !processor->core                          ? CAUSE_CORE_UNKNOWN
           : processor->actor.phase != PHASE_STOPPED ? CAUSE_CORE_OFF
                                                     : CAUSE_CORE_ENDED;
}

static enum deadlock_cause cause_at_end(const struct machine *machine, struct deadlock *deadlock)
{
    const struct chain_link *link = last_link(deadlock);
    const struct channel *channel = deadlock->channel = link->wait.channel;
    enum wait_reason reason = link->wait.reason;
    if (link->wait.lock)
        return cause_at_lock(machine, deadlock);
    if (channel && !token_oldest(channel) && chain_words_left(channel) == ENDLESS)
        return CAUSE_ENDLESS_CHAIN;
    if (reason == WAIT_TOKEN)
        return cause_at_token(machine, deadlock);
    if (reason == WAIT_DATA || reason == WAIT_ROOM || reason == WAIT_ARBITER)
        return cause_on_route(machine, deadlock);
    if (link->actor->kind == ACTOR_CORE)
        return cause_at_core(deadlock, as_processor(link->actor));
    if (link->actor->kind == ACTOR_CHANNEL && link->actor->phase == PHASE_IDLE &&
        deadlock->links.count > 2)
        return cause_at_idle_channel(machine, deadlock, as_channel(link->actor));
    return CAUSE_LAST_LINK;
}

static enum deadlock_cause find_cause(const struct machine *machine, struct deadlock *deadlock)
{
    const struct channel *awaited = awaited_channel(deadlock);
    if (awaited && chain_words_left(awaited) == ENDLESS) {
        deadlock->channel = awaited;
        deadlock->links.count = 2; /* whatever else it waits for, that is no matter */
        return CAUSE_ENDLESS_CHAIN;
    }
    if (!deadlock->is_cycle)
        return cause_at_end(machine, deadlock);
    for (size_t i = deadlock->cycle_start; !deadlock->arbiter && i < deadlock->links.count; i++)
        deadlock->arbiter = deadlock->links.items[i].wait.arbiter;
    return deadlock->arbiter ? CAUSE_ARBITER : CAUSE_CYCLE;
}

static void weigh_unknowns(const struct machine *machine, struct deadlock *deadlock)
{
    VEC_FOR (link, deadlock->links) {
        /* A core whose program is not known may release any lock within its reach. */
        const struct lock *lock = link->wait.lock;
        deadlock->is_guess |= lock && is_core_tile(machine, lock_tile(lock->id)) &&
                              processor_unknown_near(machine, lock_tile(lock->id));
        /* A stream that leads to a core whose code never touches it is for the core's kernels. */
        bool on_stream = link->wait.reason == WAIT_DATA || link->wait.reason == WAIT_ROOM;
        if (on_stream && link->next && actor_core(link->next) && !link->next->words &&
            as_processor(link->next)->has_called) {
            deadlock->is_guess = true;
            deadlock->cause = CAUSE_KERNEL_STREAM;
        }
    }
}

bool check_spinning(struct checker *checker)
{
    const struct machine *machine = checker->machine;
    const struct actor *spinner = NULL;
    VEC_FOR (item, machine->actors) {
        const struct actor *actor = *item;
        const struct core_action *action = actor_core(actor) ? as_processor(actor)->action : NULL;
        if (action && action->kind == CORE_BUSY && action->spins &&
            core_surely(actor_core(actor), CORE_AWAITS_FLAG, 0))
            spinner = spinner ? spinner : actor;
        else if (actor->timer != TIMER_NONE || actor->phase == PHASE_LOAD)
            return false;
    }
    if (!spinner || machine->has_unknowns || checker_skipped_something(checker))
        return false;
    checker_add(checker,
                FACT(ENDLESS_SPIN, SEVERITY_ERROR, .origin = origin_of_actor(machine, spinner)),
                DETAIL(spinner));
    return true;
}

void check_deadlock(struct checker *checker)
{
    VEC_FOR (fact, checker->facts)
        if (fact->kind == FACT_CORE_BOUNDS) /* the chip would go on, with other bytes */
            return;
    const struct actor *headless = checker->machine->seen.headless_sender;
    if (headless) {
        checker_add(checker,
                    FACT(NO_HEADER, SEVERITY_ERROR, .origin = checker->machine->seen.headless_bd),
                    DETAIL(headless));
        return;
    }
    const struct machine *machine = checker->machine;
    if (checker_skipped_something(checker) || checker->guessed)
        return; /* that may be the cause, and is reported in its place */
    const struct origin *origin = controller_insn(machine)->origin;
    struct deadlock deadlock = {0};
    follow_wait_chain(machine, &deadlock);
    deadlock.cause = find_cause(machine, &deadlock);
    if (deadlock.cause == CAUSE_NO_TOKEN)
        checker_add(checker, FACT(NO_TOKEN, SEVERITY_ERROR, .origin = origin),
                    DETAIL(deadlock.channel ? &deadlock.channel->actor : NULL));
    weigh_unknowns(machine, &deadlock);
    deadlock.culprit = find_culprit(machine, &deadlock);
    struct fact *fact = checker_add(
        checker,
        FACT(DEADLOCK, deadlock.is_guess ? SEVERITY_UNDECIDED : SEVERITY_ERROR, .origin = origin),
        DETAIL(last_link(&deadlock)->actor, .deadlock = &deadlock));
    if (fact)
        fact->cycle = to_cycles(machine_latest_time(machine));
}
