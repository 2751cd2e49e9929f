/* What everything that takes steps has in common.
 *
 * Every actor has its own clock, which a step moves past the clocks of what the step waited for.
 * So times come out right even when a scheduler takes a step a little early or late. */
#ifndef AIESIM_SIM_ENGINE_STATE_ACTOR_H
#define AIESIM_SIM_ENGINE_STATE_ACTOR_H

#include "model/actor.h"
#include "model/arena.h"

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

enum timer { TIMER_NONE, TIMER_CLOCK, TIMER_HOST };

struct actor {
    uint8_t kind;  /* enum actor_kind */
    uint8_t phase; /* enum phase */
    uint8_t timer; /* enum timer: what the timed scheduler has it wait for */
    bool awake, parked;
    bool visited; /* for walks along wait chains */
    actor_id id;
    uint16_t index; /* in the machine's list */
    bool careful;   /* its words must be looked at, not just counted */
    bool punctual;  /* it shares a lock with other waiters, so it takes no step early */
    ticks time;
    uint64_t steps, hold; /* it takes no step past `hold` */
    uint64_t left;        /* words of the present transfer */
    struct actor *next_awake, *next_parked;
    uint64_t words;    /* ever moved */
    struct net *out;   /* where it is sending, or */
    struct tap *in;    /* where it is receiving */
    ticks due;         /* under TIMER_CLOCK */
    uint64_t chunk;    /* words that are sent when the timer fires */
    uint64_t firings;  /* of its timer, since that was last asked */
    uint64_t stuck_at; /* the lazy scheduler's moment at which it could not be made to move */
};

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
