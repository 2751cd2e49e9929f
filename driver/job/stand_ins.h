/* Finds the stand-in for each kernel, among the caller's functions or in a shared library. */
#ifndef AIESIM_DRIVER_JOB_STAND_INS_H
#define AIESIM_DRIVER_JOB_STAND_INS_H

#include "driver/job.h"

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

#endif
