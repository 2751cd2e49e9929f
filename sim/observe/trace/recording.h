/* A run, kept as one short history for each actor, lock and BD. Every entry is a checkpoint: it
 * holds all of its owner's state, so a seek is a binary search and replays nothing. */
#ifndef AIESIM_SIM_OBSERVE_TRACE_RECORDING_H
#define AIESIM_SIM_OBSERVE_TRACE_RECORDING_H

#include "model/bd.h"
#include "sim/event.h"
#include "sim/observe/trace/series.h"

#define NOT_YET UINT64_MAX

/* Activities fall into a few groups, which is all that a summary of a long stretch tells apart. */
enum activity_group {
    GROUP_IDLE,
    GROUP_MOVING,
    GROUP_WORKING,
    GROUP_LOCK,
    GROUP_STARVED,
    GROUP_BLOCKED,
    GROUP_AWAITING,
    GROUP_ERROR,
    ACTIVITY_GROUPS,
};

#define ACTIVITIES(X)                         \
    X(IDLE, "idle", IDLE)                     \
    X(STARTING, "starting", WORKING)          \
    X(MOVING, "moving", MOVING)               \
    X(COMPUTING, "computing", WORKING)        \
    X(EXECUTING, "executing", WORKING)        \
    X(LOCK, "lock wait", LOCK)                \
    X(STARVED, "starved", STARVED)            \
    X(PUSHED_BACK, "pushed back", BLOCKED)    \
    X(ARBITER, "arbiter wait", BLOCKED)       \
    X(TOKEN_FIFO, "token FIFO full", BLOCKED) \
    X(TOKEN, "token wait", AWAITING)          \
    X(POLL, "polling", AWAITING)              \
    X(HELD, "held", AWAITING)                 \
    X(ENDED, "ended", IDLE)                   \
    X(ERROR, "error", ERROR)

#define ACTIVITY_ENUM(id, name, group) ACTIVITY_##id,
enum activity { ACTIVITIES(ACTIVITY_ENUM) ACTIVITY_COUNT };

extern const struct activity_spec {
    const char *name;
    enum activity_group group;
} activities[ACTIVITY_COUNT];

/* What an actor does from `cycle` until its next sample. */
struct sample {
    uint64_t cycle;
    union {
        struct {
            uint32_t done, length; /* a channel: words of its BD */
        };
        const struct origin *origin; /* a core */
        uint32_t insn;               /* the controller */
    };
    union {
        uint32_t moved;  /* ACTIVITY_MOVING: words, in this sample */
        uint32_t error;  /* ACTIVITY_ERROR: a FLAG_ERROR_* */
        uint32_t kernel; /* ACTIVITY_COMPUTING; may be NO_KERNEL */
        struct {
            uint16_t subject; /* a wait: the lock, or the other actor or NO_ACTOR */
            int16_t wanted;
        };
    };
    union {
        uint16_t
            run; /* a channel: times that it has begun its chain; the controller: the dispatch */
        uint16_t pc; /* a core: its next action, if it runs machine code; else 0 */
    };
    uint8_t activity, bd;
};

/* A time that has not come is NOT_YET. A reset ends a task, begun or not. */
struct task_record {
    uint64_t pushed, begun, ended;
    const struct origin *origin;
    uint32_t number; /* among all the pushes of the run */
    uint16_t runs;
    actor_id pusher;
    uint8_t bd;
    bool token;
};

struct token_record {
    uint64_t arrived, taken;
    uint32_t task;
};

/* Packed, since a large run has millions. */
struct __attribute__((packed)) lock_sample {
    uint64_t cycle;
    int8_t value;
};

struct bd_version {
    uint64_t cycle;
    uint32_t words[BD_WORDS];
    const struct origin *origin; /* of the last write by a program */
    uint32_t pushes_before;      /* how many pushes came before a program last changed it */
    bool written;
};

struct actor_history {
    const struct tile_spec *tile;
    actor_id actor;
    SERIES(struct sample) samples;
    SERIES(struct task_record) tasks, dropped;
    SERIES(struct token_record) tokens;

    /* Used while recording. */
    struct sample now, *last;
    size_t tasks_begun, tasks_ended, tokens_taken;
    uint8_t first_bd;
};

struct lock_history {
    SERIES(struct lock_sample) samples;
    struct lock_sample *last;
    actor_id feeder; /* who last released it, or NO_ACTOR */
};

struct bd_history {
    SERIES(struct bd_version) versions;
};

struct route_record {
    actor_id from, to;

    uint64_t since, until;
};

struct dispatch_record {
    uint64_t begun, ended;
};

/* Histories are NULL for whatever the run never touched. */
struct recording {
    const struct device *device;
    struct arena arena;
    size_t byte_limit;
    bool cut_short; /* the limit was reached at `end` */
    uint64_t end, events;
    uint32_t pushes;
    struct actor_history *actors[ACTOR_LIMIT];
    struct lock_history *locks[LOCK_LIMIT];
    struct bd_history *bds[TILE_LIMIT][MAX_BDS];
    VEC(struct route_record) routes;
    VEC(const struct image *) images; /* in order of loading */
    VEC(struct dispatch_record) dispatches;
};

struct recording *recording_create(const struct device *device);
void recording_free(struct recording *recording);
/* The recording points into the Program that is run, which must outlive it. */
struct observer recording_observer(struct recording *recording);

#endif
