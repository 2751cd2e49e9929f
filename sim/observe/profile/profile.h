/* Where the time of the first dispatch went: by actor, and along the critical path. */
#ifndef AIESIM_SIM_OBSERVE_PROFILE_PROFILE_H
#define AIESIM_SIM_OBSERVE_PROFILE_PROFILE_H

#include "model/timing.h"
#include "sim/event.h"

#define SHARES(X)                 \
    X(BUSY, "busy")               \
    X(STARVED, "starved")         \
    X(PUSHED_BACK, "pushed_back") \
    X(WAITING, "waiting")         \
    X(IDLE, "idle")

#define SHARE_ENUM(id, name) SHARE_##id,
enum share { SHARES(SHARE_ENUM) SHARE_COUNT };

/* What a stretch of the critical path is spent on. */
enum path_cause {
    CAUSE_KERNEL,       /* detail: the kernel, or NO_KERNEL for a core's own code */
    CAUSE_HOST_STREAM,  /* a shim channel at its full rate */
    CAUSE_HOST_ROWS,    /* the same, slowed by short rows; detail: words in a row */
    CAUSE_HOST_SHARED,  /* channels together ask for more than host memory gives */
    CAUSE_HOST_LATENCY, /* a shim task's fixed cost */
    CAUSE_INSTRUCTIONS,
    CAUSE_WAKING, /* from a token to the next instruction */
    CAUSE_STREAM,
    CAUSE_HANDOVER, /* BD loads, lock hand-overs and switches on the chip */
    CAUSE_FAR_END,
};

enum bound { BOUND_KERNEL, BOUND_HOST, BOUND_CONTROLLER, BOUND_STREAM, BOUND_FAR_END, BOUND_COUNT };

/* Cycles are those of events. Each stretch begins where the one before it ends. */
struct stretch {
    uint64_t from, to;
    actor_id actor;
    uint16_t detail;
    enum path_cause cause;
};

/* Stretches with one cause, on one kernel or on fifos whose names differ in a last number. */
struct path_line {
    enum path_cause cause;
    enum bound bound;
    uint16_t detail;
    uint64_t cycles;
    const char *subject; /* "matmul", "@B_*", "shim 0,0 MM2S 0"; or "" */
    const char *text;    /* "host reads of @B_*: rows of 64 bytes" */
};

struct actor_profile {
    actor_id actor;
    const char *name; /* a channel's fifo, or NULL */
    uint64_t cycles[SHARE_COUNT];
    uint64_t bytes;
    double contended;     /* a shim's load on host memory while that was the limit, in bytes */
    uint16_t row_words;   /* of those transfers, if their rows made them costly */
    unsigned most_queued; /* tasks behind the running one */
};

struct profile {
    const struct device *device;
    bool complete; /* false if the dispatch never ended; then the rest is empty */
    uint64_t begun, ended;
    VEC(struct actor_profile) actors;
    uint8_t most_bds[TILE_LIMIT]; /* that unfinished tasks needed at one time */
    VEC(struct stretch) path;
    VEC(struct path_line) lines; /* longest first */
    enum bound bound;
    uint64_t bound_cycles;
    const struct path_line *culprit; /* the longest line of that bound; NULL with no lines */
    const char *rivals; /* who takes host memory from the culprit: "@A (rows of 64 bytes)", or "" */
};

/* The profile is filled in when the observed run ends its first dispatch. All that it needs is
 * taken from `arena`. */
struct observer profile_observer(struct arena *arena, struct profile *profile,
                                 const struct program *program, const struct timing *timing);

/* "@B_*" for one of several fifos that differ in last numbers, "@B", or the actor's own name. */
const char *profile_family(struct arena *arena, const struct profile *profile,
                           const struct actor_profile *actor);

#endif
