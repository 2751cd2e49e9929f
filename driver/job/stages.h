/* The stages of opening and judging a job, in their order. */
#ifndef AIESIM_DRIVER_JOB_STAGES_H
#define AIESIM_DRIVER_JOB_STAGES_H

#include "driver/job.h"

/* script.c */
/* Fills `job->designs` with at least one, or refuses. */
bool run_script(struct job *job, const struct request *request);
/* Where the script is that a location in that MLIR names. It was named from where it was run, which
 * is mostly beside the MLIR. The caller frees the path. */
char *script_path(const char *mlir, const char *name);

/* stand_ins.c */
struct stand_ins {
    struct stand_in_source source;
    VEC(struct given_kernel) kernels;
    const char *path;
    void *library;
};

/* Sets `job->stand_ins` if the request has any. */
bool stand_ins_open(struct job *job, const struct request *request);
/* Once the program is built: has its runs move bytes, or refuses stand-ins that nothing calls. */
bool stand_ins_engage(struct job *job);
/* May be given NULL. */
void stand_ins_close(struct stand_ins *stand_ins);

/* arrays.c */
/* Makes the request's arrays the first contents of the built job's arguments. */
bool bind_arrays(struct job *job, const struct request *request);
/* Writes into them what the first dispatch changed. Unknown bytes stay as they were. */
void return_arrays(struct job *job);

/* bind.c */
/* Buffer sizes and far ends go into the program, and the rest into the options. */
bool bind_settings(const struct settings *settings, struct program *program,
                   struct sim_options *options, struct findings *findings);
/* Writes the buffers that a save key names. */
bool save_buffers(const struct settings *settings, const struct program *program,
                  const struct sim_result *result, struct findings *findings);

/* trace.c */
bool check_trace_path(const struct text_setting *path, struct findings *findings);
/* Simulates the job, and writes the file that its settings name. `observer` may be NULL. */
struct sim_result simulate_traced(struct job *job, const struct observer *observer);

/* allow.c */
void apply_allowances(const struct job *job, struct findings *findings);
/* Refuses the name of a fifo that the design lacks. */
void check_allowed_fifos(struct job *job);

/* mend.c */
/* For a judged job, or one that was refused: if an edit mends the first error, that finding moves
 * to the edited line, and its hint is the edit. */
void try_mends(struct job *job);

/* core_times.c */
enum cost_source { COST_GUESSED, COST_GIVEN, COST_FROM_CODE };
enum cost_source cost_source(const struct job *job, size_t kernel);
/* Whether the run that was timed followed the core's machine code. */
bool runs_machine_code(const struct job *job, const struct image_core *core);
/* Why the time is a guess, or NULL if it is none. The caller frees it. */
char *time_guess(const struct job *job);
/* Sets the job's `least_cycles`, with one more run, if the machine code makes a range of them. */
void time_shortest_ways(struct job *job);

/* next_limit.c */
struct next_limit {
    const char *change; /* "if kernel matmul took no time" */
    uint64_t cycles;
    struct profile profile;
};

/* Sets the profiled job's `next_limit`, unless its bound is not one that timing can lift, or the
 * faster run fails. */
void find_next_limit(struct job *job);

/* expect.c */
static inline bool job_is_test(const struct job *job)
{
    return job->settled && job->settings.expect.given;
}

/* How the outcome differs from [expect], or NULL if it holds. Free it with g_free. */
char *unmet_expectation(const struct job *job);
int job_status(const struct job *job);

#endif
