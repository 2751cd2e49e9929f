/* How a Program is to be run. */
#ifndef AIESIM_SIM_OPTIONS_H
#define AIESIM_SIM_OPTIONS_H

#include "model/program.h"
#include "model/timing.h"

/* Keeps `actor` from passing `step` until `other` has reached `other_step`, or nothing else can
 * move. A step is an instruction, a core's action, or a channel's BD load, acquire or word. Its
 * text form is the value of the key run.hold, which may be given many times:
 * "ACTOR at STEP until OTHER at STEP". */
struct hold {
    actor_id actor, other;
    uint64_t step, other_step;
};

/* Giving any of these makes real bytes move. */
struct host_data {
    const uint8_t *init, *expect; /* each may be NULL, or shorter than the buffer */
    uint64_t init_bytes, expect_bytes;
    const struct origin *expect_origin;
    /* An element passes if it is within tolerance + relative_tolerance * |expected|. */
    double tolerance, relative_tolerance;
    bool keep; /* hand the final bytes back */
    /* Where it lies in the host's memory, or 0. A dispatch finds there what earlier ones wrote. */
    uint64_t place;
};

#define ANY_DISPATCHES UINT32_MAX

enum { SCRATCHPAD_WORDS = 32 };

struct scratchpad {
    uint32_t words[SCRATCHPAD_WORDS];
    uint32_t given; /* a bit for each word */
};

struct sim_options {
    struct timing timing;
    const uint64_t *kernel_cycles; /* by index in the program's kernels; NULL: all as usual */
    const struct host_data *data;  /* by argument; or NULL */
    const struct scratchpad *scratchpads; /* for each of the program's dispatches; or NULL */

    bool nominal; /* run.nominal: one timed run, and no more */
    /* Races that only a speed outside the bounds could bring about are no errors; not run.strict.
     */
    bool trusts_bounds;
    unsigned dispatches;  /* run.dispatches: so many rounds must work. 0: one, and more are tried */
    bool races;           /* run.races: look for data races even under `nominal` */
    double host_slowdown; /* run.host_slowdown: host memory is so many times slower; 0: 1 */
    uint64_t jitter;      /* run.jitter: seeds random speeds for every actor; 0: none */
    bool stalls_transfers; /* with `jitter`, also between a BD's acquire and its words */
    const struct hold *holds;
    size_t hold_count;
    const char *order;  /* run.order: who goes first at each choice point, as a replay gives it */
    uint64_t max_steps; /* run.max_steps: 0 for the default */
    unsigned max_mib;   /* run.max_mib: of one run's memory; 0 for the default */
    /* run.slack: hazards are ruled out up to this many times the FIFO sizes; 0: 2 */
    unsigned slack;
    unsigned threads;   /* run.threads: for the runs behind a verdict; 0: one for each processor */
    bool keeps_state;   /* report.state: as the nominal run ends */
    bool every_step;    /* run.every_step: skip nothing where the run repeats itself */
    bool skips_eagerly; /* for tests: try to skip from the first step on, whether it pays or not */
    bool runs_past_errors; /* for as long as it takes, since some of them may be allowed */
    bool ends_at_error;    /* a trial: that it fails, or runs very long, is all that is asked */
    bool hangs_only;       /* a clean nominal run in which nobody had a choice is answer enough */
    bool ignores_loss;    /* run.ignore_lost_data: the data means nothing, so none counts as lost */
    bool lists_calls;     /* report.dataflow: account for a call of each core */
    const char *call;     /* report.call: for this one only, as "COL,ROW:N" */
    bool assumes_headers; /* an unknown first word of a packet matches a port's only rule */
    bool terse;           /* skip witnesses and margins, which cost further runs */
    bool brief;           /* where no proof can be had, sample only a few timings */
    bool shortest_ways;   /* at a branch on data, machine code takes the shortest way */
    bool with_data;       /* move real bytes from the first run on, even with no `data` */

    /* Called now and then, with a few words and a share from 0 to 1. May be NULL. */
    void (*progress)(void *context, const char *stage, double done);
    void *progress_context;
    /* Once another thread sets it, every run ends at once, and what is found means nothing. */
    const gint *cancelled;
};

/* The default leaves room for the most host data three times over. */
static inline unsigned memory_limit_mib(const struct sim_options *options)
{
    return options->max_mib ? options->max_mib : 4096;
}

static inline bool is_cancelled(const struct sim_options *options)
{
    return options->cancelled && g_atomic_int_get(options->cancelled);
}

static inline uint64_t kernel_cost(const struct program *program, const struct sim_options *options,
                                   size_t kernel)
{
    return options->kernel_cycles ? options->kernel_cycles[kernel]
                                  : kernel_usual_cycles(program, kernel, options->timing.kernel);
}

static inline bool wants_dataflow(const struct sim_options *options)
{
    return options->lists_calls || options->call;
}

#endif
