#include "model/timing.h"

#include <math.h>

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
#define SCALE(name, clock, npu1, npu2, meaning) timing.name *= scales[BY_##clock];
    TIMING_PARAMETERS(SCALE)
    timing.clock_mhz = mhz;
    return timing;
}
