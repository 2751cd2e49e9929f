/* A judged design and its recorded runs: everything that a reload replaces. */
#ifndef AIESIM_VIZ_SESSION_H
#define AIESIM_VIZ_SESSION_H

#include "driver/job.h"
#include "sim/observe/profile/profile.h"
#include "sim/observe/trace/summary.h"

struct recorded_run {
    struct recording *recording;
    uint64_t start; /* of the first dispatch */
    struct summary summaries[ACTOR_LIMIT];
    const struct finding *witnessed; /* NULL in the nominal run */
};

struct source_lines {
    const struct source_file *file;
    VEC(const char *) starts;
};

/* Of the nominal run's first dispatch. */
struct critical_path {
    struct profile profile;
    SERIES(struct stretch) of[ACTOR_LIMIT];
    VEC(actor_id) actors; /* those on it, the longest first */
};

struct session {
    struct job job;
    enum verdict verdict;
    struct recorded_run nominal, witness;
    struct source_lines lines;
    struct critical_path *path;
};

/* Always returns a session. If its verdict is VERDICT_REJECTED it has findings but no runs. */
struct session *session_open(const struct request *request);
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
const struct source_lines *session_lines(struct session *session, const struct source_file *file);
/* Differs whenever one of the request's inputs, or a file that the session read, has changed. */
uint64_t session_stamp(const struct session *session, const struct request *request);

#endif
