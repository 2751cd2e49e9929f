/* The simulator's front door: a Program in, findings out. */
#ifndef AIESIM_SIM_SIM_H
#define AIESIM_SIM_SIM_H

#include "model/finding.h"
#include "sim/dataflow.h"
#include "sim/event.h"
#include "sim/final_state.h"
#include "sim/memory.h"
#include "sim/options.h"

/* PARTIAL: as SAMPLED or PROVED, but with stand-ins for cores or far ends that are not known. */
enum coverage { COVERAGE_NOMINAL, COVERAGE_SAMPLED, COVERAGE_PROVED, COVERAGE_PARTIAL };

struct sim_result {
    enum coverage coverage;
    const char *why_sampled;
    uint64_t cycles; /* from the first instruction to the last, or to the last thing that moved */
    const uint64_t *dispatch_cycles; /* their parts, for each of the program's dispatches */
    struct totals totals;            /* of the first round of those, at nominal timing */
    uint64_t effort;               /* of all its runs, in plain steps; the same on every machine */
    uint64_t steps, steps_skipped; /* of the nominal run; the skipped ones are among the steps */
    bool needed_data;    /* they come from a run with bytes, after the one that was observed */
    unsigned dispatches; /* so many in a row are known to work; may be ANY_DISPATCHES */
    struct dataflow dataflow;
    struct final_state state;    /* under `keeps_state` */
    uint64_t machine_code_cores; /* those that ran theirs in it: a bit for each by tile_index */
    struct memory *buffers;      /* by argument, where `keep` asked; as the first round left them */
    const bool *buffers_written; /* by argument: a drain has named it */
    /* By index in the sequence, for inserted polls under COVERAGE_PROVED: it can never wait. */
    bool *poll_needless;
};

/* Refuses host buffers that are too large for their bytes to be kept. */
bool check_host_data_fits(const struct program *program, struct findings *findings);

/* Judges the program. Findings are appended, root cause first; they and the result live in the
 * findings' arena. `observer`, if any, sees the first timed run. */
struct sim_result simulate(const struct program *program, const struct sim_options *options,
                           const struct observer *observer, struct findings *findings);

#endif
