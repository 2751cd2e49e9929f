/* The chain of waits from a stuck controller, and what is at its end. */
#ifndef AIESIM_SIM_PROVE_CHECK_DEADLOCK_H
#define AIESIM_SIM_PROVE_CHECK_DEADLOCK_H

#include "sim/prove/check/checker.h"

struct chain_link {
    const struct actor *actor;
    struct wait wait;
    const struct actor *next; /* whom it waits for, or NULL */
};

/* The comments name the members of `struct deadlock` that are set. */
enum deadlock_cause {
    CAUSE_CYCLE,
    CAUSE_ARBITER,        /* arbiter */
    CAUSE_LOCK_PASSED,    /* it is above the exact value that is waited for */
    CAUSE_LOCK_SET_LATER, /* later */
    CAUSE_LOCK_UNRELEASED,
    CAUSE_ENDLESS_CHAIN,  /* channel */
    CAUSE_TOKEN_UNROUTED, /* channel */
    CAUSE_NO_TOKEN,       /* channel, or NULL */
    CAUSE_NO_PACKET_ROUTE,
    CAUSE_DEAD_END,
    CAUSE_TRACE,
    CAUSE_UNROUTED, /* for a channel: channel, loose_end */
    CAUSE_CORE_UNKNOWN,
    CAUSE_CORE_OFF,
    CAUSE_CORE_ENDED,
    CAUSE_KERNEL_STREAM,
    CAUSE_LOST_PUSH,     /* channel, as for the five below */
    CAUSE_STARTED_LATER, /* later */
    CAUSE_RESET,
    CAUSE_NEVER_STARTED, /* loose_end */
    CAUSE_OPEN_PACKET,
    CAUSE_OUT_OF_TASKS,
    CAUSE_LAST_LINK, /* nothing more can be said than what that waits for */
};

struct deadlock {
    VEC(struct chain_link) links;
    bool is_cycle;
    size_t cycle_start; /* the link that the last one waits for */

    enum deadlock_cause cause;
    const struct channel *channel;
    const struct channel
        *loose_end; /* it has the route or the task that `channel` lacks; or NULL */
    const struct arbiter *arbiter;
    const struct insn *later; /* would end the wait, if the sequence could go on */
    bool is_guess;            /* something that is not known could end the wait */
    bool kernel_may_release;

    const struct origin *culprit;    /* NULL: none is likelier than the wait itself */
    const struct lock *tight_lock;   /* of a cycle: the one that is blamed, or NULL */
    const struct insn *skipped_load; /* that would have restarted a core which has ended */
};

static inline const struct chain_link *last_link(const struct deadlock *deadlock)
{
    return &deadlock->links.items[deadlock->links.count - 1];
}

/* Who waits for the last link, or NULL. */
static inline const struct actor *last_waiter(const struct deadlock *deadlock)
{
    return deadlock->links.count > 1 ? last_link(deadlock)[-1].actor : NULL;
}

/* The channel whose task the controller waits to see finished, or NULL. */
static inline const struct channel *awaited_channel(const struct deadlock *deadlock)
{
    const struct chain_link *first = deadlock->links.items;
    const struct channel *channel = first->wait.channel;
    return channel && first->next == &channel->actor && channel_busy(channel) &&
                   channel->actor.phase != PHASE_STOPPED
               ? channel
               : NULL;
}

static inline uint32_t lock_address(const struct machine *machine, lock_id lock)
{
    return reg_address(machine->program->device, lock_tile(lock),
                       (struct reg){.kind = REG_LOCK, .index = lock_index(lock)});
}

static inline uint32_t channel_address(const struct machine *machine, const struct channel *channel,
                                       enum reg_kind kind)
{
    return reg_address(machine->program->device, channel->tile->at,
                       (struct reg){kind, channel->sends, channel->number, 0});
}

static inline struct tile arbiter_tile(const struct arbiter *arbiter)
{
    return tile_at((arbiter->resource - FIRST_ARBITER) / PORT_STRIDE);
}

/* culprit.c */
const struct origin *find_culprit(const struct machine *machine, struct deadlock *deadlock);
int lock_initial_value(const struct machine *machine, const struct lock *lock);
const struct direct_flow *flow_of(const struct machine *machine, const struct channel *channel);
/* Where a channel that has a task or a route, but not both, is given the one that it has. */
const struct origin *loose_end_origin(const struct machine *machine, const struct channel *channel);

/* wait_chain.c */
void follow_wait_chain(const struct machine *machine, struct deadlock *deadlock);

#endif
