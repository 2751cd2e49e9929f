#include "model/timing.h"

#include <math.h>

#define AS_ROW(name, clock, npu1, npu2, meaning) \
    {#name, meaning, offsetof(struct timing, name), {npu1, npu2}, BY_##clock},
const struct timing_parameter timing_parameters[] = {TIMING_PARAMETERS(AS_ROW)};
const size_t timing_parameter_count = sizeof timing_parameters / sizeof *timing_parameters;

struct timing timing_defaults(enum arch arch)
{
    struct timing timing;
    for (size_t i = 0; i < timing_parameter_count; i++)
        *timing_value(&timing, &timing_parameters[i]) = timing_parameters[i].defaults[arch];
    return timing;
}

double power_mode_mhz(enum arch arch, enum power_mode mode)
{
    static const double clocks[][2] = {[POWER_PERFORMANCE] = {1800, 1800},
                                       [POWER_TURBO] = {1800, 1810},
                                       [POWER_BALANCED] = {1028, 1267},
                                       [POWER_SAVER] = {800, 800}};
    return clocks[mode][arch];
}

/* The driver sets both clocks together, in steps. Between steps, the nearest one's ratio holds. */
static double array_cycles_per_firmware_cycle(enum arch arch, double mhz)
{
    /* clang-format off */
    static const struct step { double array, firmware; } steps[][8] = {
        {{800, 400}, {1024, 600}, {1309, 720}, {1600, 847}, {1800, 847}},
        {{792, 396}, {1056, 600}, {1152, 792}, {1267, 975}, {1408, 1056}, {1584, 1152}, {1800, 1267}},
    };
    /* clang-format on */
    const struct step *nearest = steps[arch];
    for (const struct step *step = nearest; step->array > 0; step++)
        if (fabs(step->array - mhz) < fabs(nearest->array - mhz))
            nearest = step;
    return nearest->array / nearest->firmware;
}

struct timing timing_at_clock(enum arch arch, double mhz)
{
    struct timing timing = timing_defaults(arch);
    const double scales[] = {[BY_ARRAY] = 1,
                             [BY_FIRMWARE] =
                                 array_cycles_per_firmware_cycle(arch, mhz) /
                                 array_cycles_per_firmware_cycle(arch, timing.clock_mhz),
                             [BY_HOST] = mhz / timing.clock_mhz};
    for (size_t i = 0; i < timing_parameter_count; i++)
        *timing_value(&timing, &timing_parameters[i]) *= scales[timing_parameters[i].clock];
    timing.clock_mhz = mhz;
    return timing;
}
