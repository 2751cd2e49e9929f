/* The hardware situations that a timed run reaches, to show what a campaign has covered. */
#ifndef AIESIM_FUZZ_JUDGE_SITUATIONS_H
#define AIESIM_FUZZ_JUDGE_SITUATIONS_H

#include "sim/event.h"

#define SITUATIONS(X)                                        \
    X(SHIM_TASK, "a task on a shim")                         \
    X(MEM_TASK, "a task on a mem tile")                      \
    X(CORE_TASK, "a task on a core tile")                    \
    X(LONGEST_REPEAT, "a push of 256 runs")                  \
    X(BD_AGAIN, "a BD that passes to another channel")       \
    X(FULL_QUEUE, "a queue with four tasks waiting")         \
    X(DROPPED_PUSH, "a dropped push")                        \
    X(WAITING_POLL, "a poll that has to wait")               \
    X(WAITING_SYNC, "a sync that has to wait")               \
    X(SEVERAL_TOKENS, "several tokens waiting on a channel") \
    X(LOCK_STALL, "a channel stalled on a lock")             \
    X(BACK_PRESSURE, "a sender pushed back by its stream")   \
    X(BUSY_RESET, "a reset of a busy channel")               \
    X(RELOAD, "a PDI load that resets the array")            \
    X(LEFTOVER, "a task still running when a dispatch ends")

#define SITUATION_ENUM(id, description) SITUATION_##id,
enum situation { SITUATIONS(SITUATION_ENUM) SITUATION_COUNT };

typedef uint32_t situation_set;

struct situation_watch {
    const struct device *device;
    situation_set reached;
    bool dispatching;
    unsigned unfinished_in_all;
    uint8_t unfinished[FAR_END_BIT], tokens[FAR_END_BIT]; /* by channel */
    actor_id readers[TILE_LIMIT][MAX_BDS]; /* 1 + the last channel that loaded each BD */
};

struct observer watch_situations(struct situation_watch *watch, const struct device *device);
const char *situation_description(enum situation situation);

#endif
