/* One run of a program from boot to rest, under one scheduler, with its checkers. */
#ifndef AIESIM_SIM_PROVE_CHECKED_RUN_H
#define AIESIM_SIM_PROVE_CHECKED_RUN_H

#include "sim/prove/check/checker.h"
#include "sim/prove/groups.h"
#include "sim/prove/rest_state.h"

struct run_plan {
    const struct program *program;
    struct sim_options options; /* `dispatches` is at least 1, and `races` says whether to look */
    bool lazy, with_data;
    bool bounded;        /* a lazy run keeps to the bounds on speed */
    bool may_read_early; /* and that could hide a data race */
    /* It looks only for data races in which a read comes first, and lets no bound order them. */
    bool only_early_reads;
    const struct suspects *suspects; /* known beforehand, which saves a run to find them; or NULL */
    bool only_suspects;              /* races of others are not judged */
    struct run_ending ending;
    bool wants_one_error; /* the first that is shown; later ones get no witness */
    bool keeps_account;   /* of where the data goes, and judges it. Only a timed run can */
    bool frees_merges;    /* arbiters, and locks with one taker, are no contests of this lazy run */
    bool host_shared[MAX_HOST_BUFFERS + 1]; /* reads of the other host buffers cannot race */
    struct data_history *history;           /* to be filled in, or NULL */
    const struct observer *observer;
    const struct contest *contests; /* their turns are kept to, and all their uses are logged */
    size_t contest_count;
    const struct narrator *narrator;
    struct arena *arena;      /* for what outlives the run */
    struct runs_ahead *ahead; /* or NULL */
    uint64_t *effort;         /* gains that of each run that is asked for; may be NULL */
};

struct run {
    struct run_plan plan;
    struct arena arena;
    const struct machine *machine;
    struct checker checker;
    struct lazy lazy;

    bool finished;     /* every dispatch reached its end */
    bool cut_short;    /* by a limit, or by something unknown */
    bool still_moving; /* when the run was ended */
    bool out_of_turn;  /* the planned turns could not be kept to */
    bool repeats;      /* further dispatches would be like those that were run */
    unsigned dispatches_finished;
    bool hold_broken;
    bool merges_are_harmless;        /* where they were left free */
    struct tile_groups groups;       /* by the bytes that they share, if races were looked for */
    const struct suspects *suspects; /* or NULL */
    bool tasks_outlive;              /* a dispatch ended before all the tasks that it started */
    ticks held_for;
    uint64_t work_skipped;
    uint64_t effort; /* what making it took, in plain steps */

    /* Of the first round of the program's dispatches. */
    uint64_t cycles, *dispatch_cycles;
    struct totals totals;
    struct memory *buffers;
    struct dataflow dataflow;
    struct rest_state before, after; /* timed runs only; `before` is empty if it was not at rest */
    unsigned
        after_dispatch; /* whose end `after` is of: the round's last that finished, or its first */
};

/* Takes the run that was begun ahead, or else makes it. */
struct run *run_execute(const struct run_plan *plan);
struct run *run_make(const struct run_plan *plan);
void run_free(struct run *run);
uint64_t run_cost(const struct run *run); /* in the machine's units of work */
bool run_has_certain_error(const struct run *run);

#endif
