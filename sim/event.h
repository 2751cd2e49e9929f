/* What the chip tells checkers, the profile, the viewer and the exporters. */
#ifndef AIESIM_SIM_EVENT_H
#define AIESIM_SIM_EVENT_H

#include "model/program.h"

/* Events come in causal order. One actor's cycles never fall, but different actors' may be out of
 * order by a route's latency. A span is reported at its end, with `since`. */
enum event_kind {
    EV_DISPATCH_BEGIN, /* value: which, from 0 */
    EV_DISPATCH_END,   /* value: which */
    EV_INSN_BEGIN,     /* value: index in the sequence. Any wait comes after this */
    EV_INSN_END,       /* span; value: index */
    EV_IMAGE,          /* image: all but memories and tokens is reset; its writes follow.
                          value: 1 if what the memories held is lost too */
    EV_ROUTE,    /* actor can send to `other`. value: words that the route holds; flag: packets */
    EV_BD_WRITE, /* tile, bd; index: word; value: new; old. flag: the DMA's own write-back */
    EV_PUSH,     /* other: channel; bd; value: runs; flag: token; task */
    EV_PUSH_DROPPED,  /* the same */
    EV_TASK_BEGIN,    /* task leaves the queue */
    EV_TASK_READY,    /* its fixed cost is paid, just after its first BD is loaded */
    EV_TASK_END,      /* span; task */
    EV_BD_LOAD,       /* bd; value: words; task */
    EV_MOVE,          /* span; value: words that actor sent or received; other: the sender */
    EV_BD_END,        /* bd */
    EV_RESET,         /* other: a channel, whose tasks are gone, or a core */
    EV_CHANNEL_ERROR, /* bd; value: its FLAG_ERROR_*. The channel has stopped */
    EV_TOKEN,         /* a token of channel `actor` reaches the controller; task */
    EV_TOKEN_TAKEN,   /* other: channel; task: the token's */
    EV_ACQUIRE,       /* lock; value: what was taken; old: the lock's value before */
    EV_RELEASE,       /* lock; value: what was added; old */
    EV_LOCK_SET,      /* lock; value; old */
    EV_COMPUTE, /* span; index: the costliest kernel, or NO_KERNEL; core_action: what follows */
    EV_WAIT,    /* index: enum wait_reason, with lock or other. Ends at its next event */
    EV_CORE_END,
    EV_MEMORY_WRITE, /* tile; value: byte address. One word, by the controller or a packet */
    EV_CORE_START,   /* other: a core that a write has switched on */
    EV_LOCK_USER, /* lock: the actor is not the one that last took from it, or last added to it */
    EV_TURN,      /* a contested lock or arbiter is used; the actor is the controller */
    EVENT_KINDS,
};

enum wait_reason {
    WAIT_NONE,
    WAIT_LOCK,    /* lock; value: the units wanted */
    WAIT_DATA,    /* starved */
    WAIT_ROOM,    /* pushed back by `other` */
    WAIT_ARBITER, /* `other` has the grant */
    WAIT_TOKEN,   /* a sync, for channel `other` */
    WAIT_POLL,    /* a poll, of channel `other` if it is a status */
    WAIT_TOKEN_FIFO,
    WAIT_TASK,    /* an idle channel */
    WAIT_HOLD,    /* held for a witness, or paused */
    WAIT_FOREVER, /* ended, or stopped by an error */
};

struct event {
    enum event_kind kind;
    actor_id actor, other;
    lock_id lock;
    struct tile tile;
    uint8_t bd;
    bool flag;
    uint16_t index;
    uint32_t old;
    uint32_t task; /* pushes are numbered from 0 through the whole run */
    int64_t value;
    uint64_t cycle, since; /* from the loading of the design; the first dispatch begins later */
    const struct origin *origin;
    const struct actor *subject; /* the chip's record of `actor`; may be NULL */
    union {
        const struct image *image;
        const struct core_action *core_action;
        uint64_t sender_words; /* EV_MOVE: how many the sender had sent, up to the last of these */
    };
};

#define EVENT_BIT(kind) (1U << (kind))
#define ALL_EVENTS (EVENT_BIT(EVENT_KINDS) - 1)
/* All that an array does while it goes round its loops. Every other kind is rare. */
#define STEADY_EVENTS                                                                             \
    (EVENT_BIT(EV_BD_LOAD) | EVENT_BIT(EV_ACQUIRE) | EVENT_BIT(EV_MOVE) | EVENT_BIT(EV_RELEASE) | \
     EVENT_BIT(EV_BD_END) | EVENT_BIT(EV_COMPUTE) | EVENT_BIT(EV_WAIT))

struct totals {
    uint64_t instructions, pushes, descriptors, shim_mm2s_bytes, shim_s2mm_bytes;
};

struct observer {
    uint32_t wants; /* EVENT_BITs */
    void (*notify)(void *context, const struct event *event);
    void *context;
};

#endif
