/* The elements of a host buffer as numbers, and when they count as the expected ones. */
#ifndef AIESIM_SIM_ELEMENTS_H
#define AIESIM_SIM_ELEMENTS_H

#include "model/core_compute.h"
#include "sim/options.h"

#include <math.h>
#include <string.h>

/* Of a type that is not opaque, and has up to 8 bytes. */
static inline double element_value(struct element_type type, const uint8_t *bytes)
{
    uint64_t bits = 0;
    memcpy(&bits, bytes, type.bytes);
    if (type.kind == ELEMENT_UNSIGNED)
        return (double)bits;
    return number_value(type.kind == ELEMENT_INTEGER
                            ? AS_SIGNED
                            : float_format(8U * type.bytes, type.kind == ELEMENT_BFLOAT),
                        sign_extend(bits, 8U * type.bytes));
}

/* With no tolerance, the bytes must be equal. */
static inline bool element_differs(const struct host_data *data, struct element_type type,
                                   const uint8_t *buffer, uint64_t at, uint64_t length)
{
    if (memcmp(buffer + at, data->expect + at, length) == 0)
        return false;
    if (!(data->tolerance > 0 || data->relative_tolerance > 0) || type.kind == ELEMENT_OPAQUE ||
        length != type.bytes || length > sizeof(uint64_t))
        return true;
    double expected = element_value(type, data->expect + at);
    return !isfinite(expected) || !(fabs(element_value(type, buffer + at) - expected) <=
                                    data->tolerance + data->relative_tolerance * fabs(expected));
}

#endif
