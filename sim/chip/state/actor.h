/* What everything that takes steps has in common.
 *
 * Every actor has its own clock, which a step moves past the clocks of what the step waited for.
 * So times come out right even when a scheduler takes a step a little early or late. */
#ifndef AIESIM_SIM_CHIP_STATE_ACTOR_H
#define AIESIM_SIM_CHIP_STATE_ACTOR_H

#include "model/actor.h"
#include "sim/chip/state_map.h"

/* Fractions of a cycle, so that two words a cycle needs no rounding. */
typedef uint64_t ticks;
enum { TICKS_PER_CYCLE = 256 };
#define ENDLESS (UINT64_MAX / 4) /* words or steps; small enough to add to */

enum phase {
    PHASE_IDLE,    /* a channel without a task, a core that is off, a finished dispatch */
    PHASE_LOAD,    /* about to read a BD, compute, or begin an instruction */
    PHASE_ACT,     /* about to acquire, or to carry out an action or instruction */
    PHASE_MOVE,    /* sending or receiving words */
    PHASE_RELEASE, /* a BD's release waits for its turn */
    PHASE_TOKEN,   /* the token FIFO is full */
    PHASE_STOPPED,
};

enum timer { TIMER_NONE, TIMER_CLOCK, TIMER_HOST /* when host memory has served it */ };

struct actor {
    /* clang-format off */
    PART(repeats,
        uint8_t phase;       /* enum phase */
        uint8_t timer;       /* enum timer: a step has been begun, and lands when this fires */
        bool awake, parked;
        bool visited;        /* by a walk along a wait chain that is in progress */
        bool inspects_words; /* they must be looked at, not just counted */
        bool shares_lock;    /* with other waiters, so the moment of its acquire matters */
        uint8_t kind;        /* enum actor_kind */
        uint32_t chunk;      /* words that are sent when the timer fires */
        float host_load;     /* what each byte of its transfer costs host memory */
    );
    PART(clocks, ticks time;);
    PART(counts, uint64_t steps, words;);
    /* clang-format on */
    uint64_t hold;     /* it takes no step past this one */
    uint64_t attempts; /* at any step but the moving of words, the end of a transfer included */
    struct actor *next_awake, *next_parked;
    uint64_t left;   /* words of the present transfer */
    struct net *out; /* where it is sending, or */
    struct tap *in;  /* where it is receiving */
    actor_id id;
    uint16_t index; /* in the machine's list */

    /* For whoever runs the machine. The chip does not look at these. */
    ticks due;
    uint64_t firings, stuck_at;
};

/* The record that an actor is the first member of; const if the actor is. */
#define ACTOR_AS(type, pointer) \
    _Generic((pointer), const struct actor *: (const type *)(pointer), struct actor *: (type *)(pointer))

static inline uint64_t to_cycles(ticks time)
{
    return time / TICKS_PER_CYCLE;
}

static inline ticks to_ticks(double cycles)
{
    return (ticks)(cycles * TICKS_PER_CYCLE + 0.5);
}

static inline void actor_reach(struct actor *actor, ticks time)
{
    actor->time = MAX(actor->time, time);
}

static inline bool actor_held(const struct actor *actor)
{
    return actor->steps >= actor->hold;
}

#endif
