#include "model/timing.h"

#include <math.h>

#define AS_ROW(name, clock, npu1, npu2, meaning) \
    {#name, meaning, offsetof(struct timing, name), BY_##clock},
const struct timing_parameter timing_parameters[] = {TIMING_PARAMETERS(AS_ROW)};
const size_t timing_parameter_count = sizeof timing_parameters / sizeof *timing_parameters;

/* Between steps, the nearest one's ratio holds. */
static double array_cycles_per_firmware_cycle(const struct timing_spec *spec, double mhz)
{
    const struct clock_step *nearest = spec->steps;
    for (const struct clock_step *step = nearest; step->array > 0; step++)
        if (fabs(step->array - mhz) < fabs(nearest->array - mhz))
            nearest = step;
    return nearest->array / nearest->firmware;
}

struct timing timing_at_clock(const struct generation *generation, double mhz)
{
    struct timing timing = generation->timing->defaults;
    const double scales[] = {
        [BY_ARRAY] = 1,
        [BY_FIRMWARE] = array_cycles_per_firmware_cycle(generation->timing, mhz) /
                        array_cycles_per_firmware_cycle(generation->timing, timing.clock_mhz),
        [BY_HOST] = mhz / timing.clock_mhz};
    for (size_t i = 0; i < timing_parameter_count; i++)
        *timing_value(&timing, &timing_parameters[i]) *= scales[timing_parameters[i].clock];
    timing.clock_mhz = mhz;
    return timing;
}
