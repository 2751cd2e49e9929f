#include "model/core_compute.h"

#include <glib.h>
#include <math.h>
#include <string.h>

/* The 16-bit formats differ only in where the exponent ends. */
static int fraction_bits(enum number_format format)
{
    return format == AS_F16 ? 10 : 7;
}

static double half_value(int fraction, uint64_t bits)
{
    int top = 0x7FFF >> fraction, exponent = (int)(bits & 0x7FFF) >> fraction;
    int digits = (int)bits & ((1 << fraction) - 1);
    double size = exponent == top ? (digits ? NAN : INFINITY)
                  : exponent      ? ldexp(digits | 1 << fraction, exponent - top / 2 - fraction)
                                  : ldexp(digits, 1 - top / 2 - fraction);
    return bits & 0x8000 ? -size : size;
}

static uint64_t half_bits(int fraction, double value)
{
    int top = 0x7FFF >> fraction, sign = signbit(value) ? 0x8000 : 0, infinity = top << fraction;
    if (!isfinite(value))
        return (uint64_t)(sign | infinity | (isnan(value) ? 1 << (fraction - 1) : 0));
    int exponent = value == 0 ? 1 : MAX(ilogb(value) + top / 2, 1);
    int digits = (int)rint(ldexp(fabs(value), fraction - exponent + top / 2));
    return (uint64_t)(sign | MIN(((exponent - 1) << fraction) + digits, infinity));
}

double number_value(enum number_format format, int64_t bits)
{
    float single;
    double value;
    switch (format) {
    case AS_SIGNED:
        return (double)bits;
    case AS_UNSIGNED:
        return (double)(uint64_t)bits;
    case AS_F32:
        memcpy(&single, &(uint32_t){(uint32_t)bits}, sizeof single);
        return single;
    case AS_F64:
        memcpy(&value, &bits, sizeof value);
        return value;
    default:
        return half_value(fraction_bits(format), (uint64_t)bits & 0xFFFF);
    }
}

uint64_t float_bits(enum number_format format, double value)
{
    uint32_t single;
    uint64_t bits;
    switch (format) {
    case AS_F32:
        memcpy(&single, &(float){(float)value}, sizeof single);
        return single;
    case AS_F64:
        memcpy(&bits, &value, sizeof bits);
        return bits;
    default:
        return half_bits(fraction_bits(format), value);
    }
}

static bool convert(enum number_format format, unsigned bits, double value, uint64_t *result)
{
    if (format >= AS_F16) {
        *result = float_bits(format, value);
        return true;
    }
    double limit = ldexp(1, (int)bits - (format == AS_SIGNED));
    value = trunc(value);
    if (!(value < limit && value >= (format == AS_SIGNED ? -limit : 0)))
        return false;
    *result = format == AS_SIGNED ? (uint64_t)(int64_t)value : (uint64_t)value;
    return true;
}

static double float_arithmetic(enum core_op op, double x, double y)
{
    switch (op) {
    case DO_FLOAT_ADD:
        return x + y;
    case DO_FLOAT_SUBTRACT:
        return x - y;
    case DO_FLOAT_MULTIPLY:
        return x * y;
    case DO_FLOAT_DIVIDE:
        return x / y;
    default:
        return op == DO_FLOAT_MIN ? fmin(x, y) : fmax(x, y);
    }
}

static bool compute_float(enum core_op op, unsigned bits, unsigned mode, int64_t a, int64_t b,
                          uint64_t *result)
{
    enum number_format format = mode & 7;
    double x = number_value(format, a), y = number_value(format, b);
    if (op == DO_CONVERT)
        return convert(mode >> 3, bits, x, result);
    unsigned order = x < y ? ORDER_LESS : x > y ? ORDER_GREATER : x == y ? ORDER_EQUAL : ORDER_NONE;
    *result = op == DO_FLOAT_COMPARE ? (mode >> 3 & order) != 0
                                     : float_bits(format, float_arithmetic(op, x, y));
    /* The several spellings of minimum and maximum disagree about a NaN. */
    return order != ORDER_NONE || (op != DO_FLOAT_MIN && op != DO_FLOAT_MAX);
}

static uint64_t trips(unsigned mode, int64_t from, int64_t to, int64_t step)
{
    if (!order_holds(mode, from, to))
        return 0;
    bool rises = mode & ORDER_LESS;
    if (rises ? step <= 0 : step >= 0)
        return INT64_MAX;
    uint64_t distance = rises ? (uint64_t)to - (uint64_t)from : (uint64_t)from - (uint64_t)to;
    uint64_t steps =
        (distance - !(mode & ORDER_EQUAL)) / (rises ? (uint64_t)step : -(uint64_t)step);
    return MIN(steps, (uint64_t)INT64_MAX - 1) + 1;
}

static uint64_t divide_signed(enum core_op op, int64_t a, int64_t b)
{
    int64_t rest = b == -1 ? 0 : a % b;
    if (op == DO_REMAINDER)
        return (uint64_t)rest;
    uint64_t quotient = b == -1 ? -(uint64_t)a : (uint64_t)(a / b);
    bool is_negative = (a ^ b) < 0;
    return quotient + (rest && op == DO_DIVIDE_UP && !is_negative) -
           (rest && op == DO_DIVIDE_DOWN && is_negative);
}

static uint64_t compute_integer(enum core_op op, unsigned bits, unsigned mode, int64_t a, int64_t b,
                                int64_t c)
{
    uint64_t x = zero_extend(a, bits), y = zero_extend(b, bits), product;
    switch (op) {
    case DO_ADD:
        return x + y;
    case DO_SUBTRACT:
        return x - y;
    case DO_MULTIPLY:
        return x * y;
    case DO_DIVIDE_UNSIGNED:
        return x / y;
    case DO_REMAINDER_UNSIGNED:
        return x % y;
    case DO_DIVIDE_UP_UNSIGNED:
        return x / y + (x % y > 0);
    case DO_AND:
        return x & y;
    case DO_OR:
        return x | y;
    case DO_XOR:
        return x ^ y;
    case DO_SHIFT_LEFT:
        return y < 64 ? x << y : 0;
    case DO_SHIFT_RIGHT:
        return (uint64_t)(a >> MIN(y, 63));
    case DO_SHIFT_RIGHT_UNSIGNED:
        return y < 64 ? x >> y : 0;
    case DO_MIN:
    case DO_MAX:
        return (a < b) == (op == DO_MIN) ? x : y;
    case DO_MIN_UNSIGNED:
    case DO_MAX_UNSIGNED:
        return (x < y) == (op == DO_MIN_UNSIGNED) ? x : y;
    case DO_COMPARE:
        return order_holds(mode, a, b);
    case DO_INDEX:
        return x + y * (uint64_t)c;
    case DO_TIMES:
        return __builtin_mul_overflow(x, y, &product) ? CORE_COUNT_LIMIT
                                                      : MIN(product, CORE_COUNT_LIMIT);
    case DO_TRIPS:
        return trips(mode, a, b, c);
    case DO_SELECT:
        return (uint64_t)(a ? b : c);
    default:
        return divide_signed(op, a, b);
    }
}

bool core_compute(enum core_op op, unsigned bits, unsigned mode, int64_t a, int64_t b, int64_t c,
                  int64_t *result)
{
    uint64_t number = 0;
    bool is_defined = true;
    if (op >= DO_FLOAT_ADD && op <= DO_CONVERT)
        is_defined = compute_float(op, bits, mode, a, b, &number);
    else if (op >= DO_DIVIDE && op <= DO_DIVIDE_DOWN && zero_extend(b, bits) == 0)
        is_defined = false;
    else
        number = compute_integer(op, bits, mode, a, b, c);
    *result = sign_extend(number, bits);
    return is_defined;
}
