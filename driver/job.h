/* One design on its way from the user's files to a verdict. */
#ifndef AIESIM_DRIVER_JOB_H
#define AIESIM_DRIVER_JOB_H

#include "driver/request.h"
#include "load/load.h"
#include "load/scenario/settings.h"
#include "sim/observe/profile/profile.h"

struct job_file {
    const char *role; /* "scenario", "mlir", "insts", "config" or "packets" */
    const struct source_file *source;
};

/* It points into itself, so it must not be moved after job_init. */
struct job {
    struct arena arena;
    struct findings findings;
    struct settings settings;

    const char *command; /* what repeats this job in a shell */
    struct inputs inputs;
    VEC(struct given_text) designs; /* that a script made; the job has the first */
    struct stand_ins *stand_ins;    /* or NULL */
    VEC(struct given_array) arrays;
    VEC(struct job_file) files;     /* those that were read, even if the job was then refused */
    const struct source_file *mlir; /* or NULL */
    bool compiled_here;             /* the sequence comes from the MLIR, not from instructions */
    size_t polls_dropped;
    struct program program;
    struct sim_options options; /* the settings, tied to the program */

    bool settled; /* every setting has been read, so [expect] holds whatever follows */
    bool judged;
    struct sim_result result;
    uint64_t least_cycles;  /* if machine code branches on data, by its shortest ways; else 0 */
    struct profile profile; /* under report.profile */
    struct next_limit *next_limit; /* with it, where a rerun has found one */
};

void job_init(struct job *job);
void job_free(struct job *job);
void job_report_stage(const struct job *job, const char *stage);

/* Reads the request's files and settings, and makes the program and its options. False if they are
 * refused; the findings say why. Files that are in `job->inputs` already are used too. */
bool job_open(struct job *job, const struct request *request);

/* Gives the open job its findings and result, with mends tried, --allow applied, and buffers and
 * traces saved. */
enum verdict job_judge(struct job *job);

/* One more run, which leaves the job as it is. `extra` are SECTION.KEY=VALUE settings on top of the
 * job's, such as a finding's replay with "run.nominal=true". The result and what is found live in
 * the arena of `findings`. */
struct sim_result job_rerun(const struct job *job, const char *const *extra, size_t extra_count,
                            const struct observer *observer, struct findings *findings);

/* One round of the dispatches at nominal timing: on the array, and as the host sees it. */
double job_array_us(const struct job *job);
double job_host_us(const struct job *job);
const char *coverage_name(enum coverage coverage);

/* Makes the job's program afresh under other settings, with options to run it. */
bool job_build(const struct job *job, const struct settings *settings, struct program *program,
               struct sim_options *options, struct findings *findings);

#endif
