#include "model/timing.h"

#define AS_ROW(name, npu1, npu2, meaning) \
    {#name, meaning, offsetof(struct timing, name), {npu1, npu2}},
const struct timing_parameter timing_parameters[] = {TIMING_PARAMETERS(AS_ROW)};
const size_t timing_parameter_count = sizeof timing_parameters / sizeof *timing_parameters;

struct timing timing_defaults(enum arch arch)
{
    struct timing timing;
    for (size_t i = 0; i < timing_parameter_count; i++)
        *timing_value(&timing, &timing_parameters[i]) = timing_parameters[i].defaults[arch];
    return timing;
}
