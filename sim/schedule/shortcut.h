/* Skips what a run has been through before.
 *
 * At checkpoints the machine's state is looked up among those already seen. The stretch from one
 * checkpoint to the next is remembered as a leg: where it leads, how long it takes, and what it
 * needs of the loop counters and word counts, which are not part of a state. From a known state,
 * legs are followed for as long as the counts allow, and only the last state is written back. */
#ifndef AIESIM_SIM_SCHEDULE_SHORTCUT_H
#define AIESIM_SIM_SCHEDULE_SHORTCUT_H

#include "sim/engine/machine.h"
#include "sim/state_map.h"

struct shortcut {
    struct machine *machine;
    /* Adds the scheduler's own state to the map. */
    void (*map_more)(void *context, struct state_map *map);
    void *context;
    /* For a run that is watched for races: skip only whole cycles that it has just been round
     * twice, and leave the tallies alone. The watcher then sees a run whose loops are shorter, in
     * which the same accesses are unordered. */
    bool whole_cycles;

    uint64_t wakes_at; /* the machine's work at which checkpoints are worth taking again */
    int64_t credit;    /* work saved, less work spent */
    uint64_t cost;     /* of a checkpoint, in work */
    struct memo *memo;
};

struct shortcut shortcut_create(struct machine *machine, bool usable,
                                void (*map_more)(void *context, struct state_map *map),
                                void *context);
void shortcut_free(struct shortcut *shortcut);

static inline bool shortcut_awake(const struct shortcut *shortcut)
{
    return shortcut->machine->work >= shortcut->wakes_at;
}

/* Takes a checkpoint at `*now`, and skips ahead to no later than `until` and less work than
 * `work`. True if it has changed the machine. */
bool shortcut_take(struct shortcut *shortcut, ticks *now, ticks until, uint64_t work);
/* What has happened since the last checkpoint is no leg. */
void shortcut_interrupt(struct shortcut *shortcut);

#endif
