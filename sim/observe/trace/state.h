/* The state of a recorded run at any cycle: after everything that happened in that cycle. */
#ifndef AIESIM_SIM_OBSERVE_TRACE_STATE_H
#define AIESIM_SIM_OBSERVE_TRACE_STATE_H

#include "sim/observe/trace/recording.h"

struct channel_state {
    struct sample sample;
    const struct task_record *running; /* or NULL */
    const struct task_record *early;   /* one that a shim has taken off a full queue, or NULL */
    const struct task_record *queued[MAX_QUEUE_DEPTH];
    const struct task_record *dropped; /* the latest, or NULL */
    size_t queued_count, dropped_count, tokens;
    uint32_t status; /* as its status register would read */
};

/* Compared by order: a later one is the stronger claim on a BD. */
enum bd_owner { OWNER_NONE, OWNER_FREE, OWNER_QUEUED, OWNER_RUNNING, OWNER_OVERWRITTEN };
_Static_assert(OWNER_FREE == 1 && OWNER_QUEUED == 2 && OWNER_OVERWRITTEN == 4, "claims ascend");

struct bd_state {
    const struct bd_version *version; /* never NULL */
    enum bd_owner owner;              /* OWNER_NONE: it was never written */
    actor_id channel;                 /* whose task needs it, or NO_ACTOR */
};

/* A moving channel's `done` is brought up to `cycle`. */
struct sample sample_at(const struct recording *recording, actor_id actor, uint64_t cycle);
/* When the sample with that index gives way to the next, or NOT_YET. */
uint64_t sample_end(const struct actor_history *history, size_t index);
/* The index of the last sample of the instruction that the sample with that index is part of. */
size_t instruction_last_sample(const struct actor_history *controller, size_t index);
struct channel_state channel_at(const struct recording *recording, actor_id channel,
                                uint64_t cycle);
size_t queue_depth_at(const struct actor_history *channel, uint64_t cycle);
size_t tokens_at(const struct actor_history *channel, uint64_t cycle);
int lock_at(const struct recording *recording, lock_id lock, uint64_t cycle);
void bds_at(const struct recording *recording, struct tile tile, uint64_t cycle,
            struct bd_state bds[MAX_BDS]);

static inline bool bd_changed_since(const struct bd_version *version,
                                    const struct task_record *task)
{
    return version->pushes_before > task->number;
}

static inline bool route_exists_at(const struct route_record *route, uint64_t cycle)
{
    return route->since <= cycle && cycle < route->until;
}

/* Far ends pace each other with locks of their own, in a row that no device has. */
static inline bool is_far_end_lock(lock_id lock)
{
    return lock_tile(lock).row >= NPU_MAX_ROWS;
}

/* The actor that must move before this one can, or NO_ACTOR. */
actor_id awaited_at(const struct recording *recording, actor_id actor, uint64_t cycle);

/* The nearest cycle, after or before `cycle`, in which a channel's queue changes, or its tokens, or
 * anything of an actor; or NOT_YET. NO_ACTOR stands for any actor. */
uint64_t queue_change_near(const struct actor_history *channel, uint64_t cycle, bool forward);
uint64_t token_change_near(const struct actor_history *channel, uint64_t cycle, bool forward);
uint64_t change_near(const struct recording *recording, actor_id actor, uint64_t cycle,
                     bool forward);

/* The user's name for a channel or a lock, in whichever image first gives one; or NULL. */
const struct named_channel *recorded_channel(const struct recording *recording, actor_id channel);
const struct named_lock *recorded_lock(const struct recording *recording, lock_id lock);

#endif
