/* A judged design and its recorded runs: everything that a reload replaces. */
#ifndef AIESIM_VIZ_SESSION_H
#define AIESIM_VIZ_SESSION_H

#include "lib/job.h"
#include "sim/observe/profile/profile.h"
#include "sim/observe/trace/summary.h"

struct recorded_run {
    struct recording *recording;
    uint64_t start; /* of the first dispatch */
    struct summary summaries[ACTOR_LIMIT];
    bool is_opening;                 /* the rest is still being recorded */
    const struct finding *witnessed; /* NULL in the nominal run */
};

struct source_lines {
    const struct source_file *file;
    VEC(const char *) starts;
};

struct script_file {
    const struct source_file *named; /* as a loc(...) has it */
    struct source_file found;        /* with no text if it is no script, or cannot be read */
};

/* Of the nominal run's first dispatch. */
struct critical_path {
    struct profile profile;
    SERIES(struct stretch) of[ACTOR_LIMIT];
    VEC(actor_id) actors; /* those on it, the longest first */
};

struct session {
    struct aiesim_job *whole;
    struct job *job; /* of a script's designs, the first that is not ok; else the first */
    enum verdict verdict;
    struct recorded_run nominal, witness;
    struct source_lines lines;
    VEC(struct script_file *) scripts;
    struct critical_path *path;
};

struct session *session_new(const struct request *request);
/* False if the verdict is VERDICT_REJECTED; the session then has findings, but gets no runs. */
bool session_judge(struct session *session);
/* The nominal run, up to so many steps, or all of it for 0. It only reads the session. */
struct recording *session_record(const struct session *session, uint64_t steps);
void session_show(struct session *session, struct recording *recording, bool is_opening);
void session_free(struct session *session);

/* Whether another run than the nominal one makes the finding happen. */
bool finding_has_witness(const struct finding *finding);
/* Runs the finding's replay, unless it was the last one asked for. */
struct recorded_run *session_witness(struct session *session, const struct finding *finding);
bool run_shows(const struct recorded_run *run, const struct finding *finding);
/* When a finding that the run shows is plain to see. */
uint64_t run_cycle_of(const struct recorded_run *run, const struct finding *finding);
/* Made when it is first needed. */
const struct summary *run_summary(struct recorded_run *run, actor_id actor);

/* Costs one more run, the first time. */
const struct critical_path *session_path(struct session *session);
/* The line to show for an op: its Python if that can be read, else its own. All zeros for NULL. */
struct origin session_place(struct session *session, const struct origin *origin);
const struct source_lines *session_lines(struct session *session, const struct source_file *file);
/* Differs whenever one of the request's inputs, or a file that the session read, has changed. */
uint64_t session_stamp(const struct session *session, const struct request *request);

#endif
