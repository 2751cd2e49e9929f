/* The calculations of core code, for folding constants and for running it. */
#ifndef AIESIM_MODEL_CORE_COMPUTE_H
#define AIESIM_MODEL_CORE_COMPUTE_H

#include "model/core_program.h"

static inline int64_t sign_extend(uint64_t number, unsigned bits)
{
    return (int64_t)(number << (-bits & 63)) >> (-bits & 63);
}

static inline uint64_t zero_extend(int64_t number, unsigned bits)
{
    return (uint64_t)number << (-bits & 63) >> (-bits & 63);
}

static inline bool order_holds(unsigned mode, int64_t a, int64_t b)
{
    bool less = mode & ORDER_UNSIGNED ? (uint64_t)a < (uint64_t)b : a < b;
    return mode & (less ? ORDER_LESS : a == b ? ORDER_EQUAL : ORDER_GREATER);
}

/* Of 16, 32 or 64 bits. */
static inline enum number_format float_format(unsigned bits, bool is_bfloat)
{
    return is_bfloat ? AS_BF16 : bits == 16 ? AS_F16 : bits == 32 ? AS_F32 : AS_F64;
}

/* Any op up to DO_SELECT. False where it has no defined result, as for a division by zero. */
bool core_compute(enum core_op op, unsigned bits, unsigned mode, int64_t a, int64_t b, int64_t c,
                  int64_t *result);
double number_value(enum number_format format, int64_t bits);
/* Rounds to the nearest value of a float format. */
uint64_t float_bits(enum number_format format, double value);

#endif
