/* Stands in until sim/ defines simulate(), which then wins. */
#include "sim/sim.h"

__attribute__((weak)) struct sim_result simulate(const struct program *program G_GNUC_UNUSED,
                                                 const struct sim_options *options G_GNUC_UNUSED,
                                                 const struct observer *observer G_GNUC_UNUSED,
                                                 struct findings *findings)
{
    findings_add(findings, FINDING_UNMODELLED, SEVERITY_UNDECIDED, NULL,
                 "this build has no engine");
    return (struct sim_result){0};
}
