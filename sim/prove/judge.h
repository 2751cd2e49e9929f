/* From a plan to a ruling on each cause: proof where it can be had, else samples. */
#ifndef AIESIM_SIM_PROVE_JUDGE_H
#define AIESIM_SIM_PROVE_JUDGE_H

#include "sim/prove/dataflow/follow.h"

struct judgement {
    struct run *nominal;          /* the caller frees it */
    struct followed_run followed; /* for follow_objects */
    struct evidence evidence;
    struct run_summary runs;
    unsigned obstacle;           /* why not every timing is covered, or 0 */
    unsigned slack;              /* the proof covers FIFOs up to so many times their size */
    uint64_t work;               /* of the searches and samples */
    struct rest_changes changes; /* that the first dispatch leaves */
    unsigned dispatches;         /* as in `struct sim_result` */
    bool *poll_needless;         /* as in `struct sim_result` */
};

bool host_data_fits(const struct program *program);
#define MOST_HOST_BYTES (UINT64_C(1) << 30)

/* `plan.options.dispatches` may be 0: one must work, and more are tried. */
struct judgement judge_design(struct run_plan plan);

#endif
