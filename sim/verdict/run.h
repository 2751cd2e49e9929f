/* One run of a program from boot to rest, under one scheduler, with its checkers. */
#ifndef AIESIM_SIM_VERDICT_RUN_H
#define AIESIM_SIM_VERDICT_RUN_H

#include "sim/check/checker.h"
#include "sim/race/clocks.h"

struct run_plan {
    const struct program *program;
    struct sim_options options; /* `dispatches` is at least 1, and `races` says whether to look */
    bool lazy, with_data;
    bool host_written[MAX_HOST_ARGS + 1]; /* reads of the other host buffers cannot race */
    const struct observer *observer;
    const struct contest *contests; /* their turns are kept to, and all their uses are logged */
    size_t contest_count;
    struct arena *findings_arena;
};

/* One thing about the machine at rest, which the next dispatch inherits. */
struct trait {
    uint32_t key;
    uint64_t value;
};

struct traits {
    struct trait *items;
    size_t count, capacity;
};

struct run {
    struct run_plan plan;
    struct arena arena;
    struct machine *machine;
    struct checker checker;
    struct lazy lazy;

    bool finished;    /* every dispatch reached its end */
    bool cut_short;   /* by a limit, or by something unknown */
    bool restless;    /* things were still moving when the run was ended */
    bool out_of_turn; /* the planned turns could not be kept to */
    bool hold_broken;
    bool not_least;     /* the lazy scheduler had to let everything run */
    bool tasks_outlive; /* a dispatch ended before all the tasks that it started */
    ticks held_for;

    /* Of the first dispatch. */
    uint64_t cycles;
    struct totals totals;
    struct memory *buffers;
    struct traits before, after; /* timed runs only; `before` is empty if it was not at rest */
};

struct run *run_execute(const struct run_plan *plan);
void run_free(struct run *run);
bool run_has_certain_error(const struct run *run);

/* traits.c */
struct traits traits_of(struct machine *machine);
/* Whether a second dispatch would start just as the first did. */
bool run_returned_to_start(const struct run *run);
/* Adds notes on what the first dispatch left changed. */
void run_note_changes(struct run *run, struct finding *finding);

#endif
