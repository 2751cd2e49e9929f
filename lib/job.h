/* What is behind the public header. The command and the viewer fill in the request from their
 * words. */
#ifndef AIESIM_LIB_JOB_H
#define AIESIM_LIB_JOB_H

#include "driver/job.h"
#include "lib/aiesim.h"

#include <jansson.h>

struct aiesim_job {
    struct request request; /* in the arena of `first` */
    struct job first;
    VEC(struct job *) jobs;     /* once judged: one for each design, from `first` on */
    VEC(const char *) sweeps;   /* each is SECTION.KEY=A,B,C */
    json_t *table;              /* once they are judged, unless they are refused */
    enum verdict sweep_verdict; /* the first that is not ok */
    bool wants_csv;
    void (*progress)(void *context, const char *stage, double done);
    void *progress_context;
    gint cancelled;
};

void judge_design_of(struct aiesim_job *whole, struct job *job, const struct request *request);
void judge_sweep(struct aiesim_job *whole);

#endif
