/* Gathers what many runs have shown into one list of findings. */
#ifndef AIESIM_SIM_VERDICT_JUDGE_H
#define AIESIM_SIM_VERDICT_JUDGE_H

#include "sim/verdict/run.h"

struct evidence {
    struct arena *arena;
    VEC(struct incident) incidents;
    VEC(const char *) assumptions;
    bool some_run_passed; /* without an error that its timing could not have avoided */
    bool tasks_outlive;
    bool *waited; /* by instruction: in some least state, it could not run at once */
};

void evidence_add(struct evidence *evidence, const struct run *run, const char *order,
                  uint64_t jitter);
struct incident *evidence_find(const struct evidence *evidence, const struct finding *like);
bool evidence_has_error(const struct evidence *evidence);

/* Examines every timing, given the nominal run, and fills in the coverage. */
void judge_every_timing(struct run *nominal, unsigned dispatches_asked, struct evidence *evidence,
                        struct sim_result *result);

#endif
