/* Skips what a run has been through before.
 *
 * At checkpoints the machine's state is looked up among those already seen. The stretch from one
 * checkpoint to the next is remembered as a transition: where it leads, how long it takes, and what
 * it needs of the loop counters and word counts, which are not part of a state. From a known state,
 * transitions are followed for as long as the counts allow, and only the last state is written
 * back. */
#ifndef AIESIM_SIM_RUN_SKIP_SKIPPER_H
#define AIESIM_SIM_RUN_SKIP_SKIPPER_H

#include "sim/chip/machine.h"

/* A step that falls due within this is taken at once, which saves a timer for most short waits.
 * The actor's own clock keeps its time right. */
enum { QUANTUM = 128 * TICKS_PER_CYCLE };

struct skipper {
    struct machine *machine;
    /* Adds the scheduler's own state to the map. */
    void (*map_more)(void *context, struct state_map *map);
    void *context;
    /* For a run that is watched for races: skip only whole cycles that it has just been round,
     * and leave the counts alone. The watcher then sees a run whose loops are shorter, in
     * which the same accesses are unordered. */
    bool whole_cycles;

    uint64_t wakes_at; /* the machine's work at which checkpoints are worth taking again */
    int64_t credit;    /* work saved, less work spent */
    uint64_t cost;     /* of a checkpoint, in work */
    uint64_t skipped;  /* work, in all */
    struct skip_memo *memo;
};

struct skipper skipper_create(struct machine *machine, bool whole_cycles,
                              void (*map_more)(void *context, struct state_map *map),
                              void *context);
/* How far behind the present a step can rightly be dated: a route's words at the slowest pace,
 * and two of the timed scheduler's quanta. */
static inline ticks machine_lateness(const struct machine *machine)
{
    return (ticks)(machine->widest_span + 1) * machine->slowest_pace + 2 * (ticks)QUANTUM;
}

void skipper_free(struct skipper *skipper);

static inline bool skipper_awake(const struct skipper *skipper)
{
    return skipper->machine->work >= skipper->wakes_at;
}

/* Takes a checkpoint at `*now`, and skips ahead to no later than `until` and less work than
 * `work`. True if it has changed the machine. */
bool skipper_take(struct skipper *skipper, ticks *now, ticks until, uint64_t work);
/* What has happened since the last checkpoint is no transition. */
void skipper_interrupt(struct skipper *skipper);

#endif
