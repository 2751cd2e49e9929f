#include "sim/chip/core/code/scalar.h"

#include "model/rng.h"

#include <stdlib.h>
#include <string.h>

/* Steps stay below this, so that the difference of two cannot wrap. */
#define STEEPEST (1 << 30)
/* A mask or shift of at least so many bits leaves long runs of trips alike. */
enum { LONG_RUN_BITS = 8 };

static const struct slope flat;

static void forget_slopes(struct slopes *slopes)
{
    memset(slopes->slots, 0, sizeof slopes->slots);
    slopes->all.count = 0;
    *VEC_ADD(slopes->arena, slopes->all) = (struct sloped_room){flat, INT64_MAX, INT64_MAX};
}

static struct scalar sloped(struct slopes *slopes, struct scalar value, struct slope slope)
{
    uint64_t hash = 0;
    for (unsigned level = 0; level < slopes->levels; level++) {
        if (slope.steps[level] >= STEEPEST || slope.steps[level] <= -STEEPEST)
            slope.erratic |= (uint16_t)(1U << level);
        if (slope.erratic >> level & 1)
            slope.steps[level] = 0;
        hash += (uint32_t)slope.steps[level] * (UINT64_C(1) << 4 * level | 1);
    }
    slope.nonzero &= slope.erratic != 0;
    value.input = 0;
    value.slope = FLAT;
    if (memcmp(&slope, &flat, sizeof slope) == 0)
        return value;
    size_t slot = hash_mix(hash, slope.erratic) % SLOPE_SLOTS;
    for (; (value.slope = slopes->slots[slot]); slot = (slot + 1) % SLOPE_SLOTS)
        if (memcmp(slope_of(slopes, value), &slope, sizeof slope) == 0)
            return value;
    if (slopes->all.count > SLOPE_SLOTS / 2)
        return scalar_join(value, (struct scalar){.slope = NOT_KNOWN, .buffer = value.buffer});
    value.slope = slopes->slots[slot] = (uint16_t)slopes->all.count;
    *VEC_ADD(slopes->arena, slopes->all) = (struct sloped_room){slope, INT64_MAX, INT64_MAX};
    return value;
}

bool slopes_open(struct slopes *slopes)
{
    if (slopes->levels == LEVELS)
        return false;
    if (!slopes->all.count || (!slopes->levels && slopes->all.count > SLOPE_SLOTS / 64))
        forget_slopes(slopes);
    slopes->levels++;
    return true;
}

struct scalar scalar_with_step(struct slopes *slopes, struct scalar value, int32_t step)
{
    struct slope slope = *slope_of(slopes, value);
    slope.steps[slopes->levels - 1] = step;
    slope.nonzero = false;
    return sloped(slopes, value, slope);
}

struct scalar scalar_made_erratic(struct slopes *slopes, struct scalar value)
{
    struct slope slope = *slope_of(slopes, value);
    slope.erratic |= (uint16_t)(1U << (slopes->levels - 1));
    slope.nonzero = false;
    return sloped(slopes, value, slope);
}

int32_t scalar_step(const struct slopes *slopes, struct scalar value)
{
    return is_sloped(value) ? slope_of(slopes, value)->steps[slopes->levels - 1] : 0;
}

bool scalar_is_erratic(const struct slopes *slopes, struct scalar value)
{
    return is_sloped(value) && slope_of(slopes, value)->erratic >> (slopes->levels - 1) & 1;
}

void slopes_confine(struct slopes *slopes, struct scalar value, int64_t down, int64_t up)
{
    if (!is_sloped(value))
        return;
    struct sloped_room *room = &slopes->all.items[value.slope];
    room->down = MIN(room->down, down);
    room->up = MIN(room->up, up);
}

uint64_t slopes_trips(const struct slopes *slopes)
{
    uint64_t trips = UNLIMITED_TRIPS;
    unsigned level = slopes->levels - 1;
    VEC_FOR (room, slopes->all) {
        int64_t step = room->slope.steps[level];
        if (room->down == INT64_MAX)
            continue;
        if (room->slope.erratic >> level & 1)
            return 1;
        if (step)
            trips = MIN(trips, (uint64_t)((step > 0 ? room->up : room->down) / llabs(step)) + 1);
    }
    return trips;
}

struct scalar scalar_after(struct slopes *slopes, struct scalar value, uint64_t trips)
{
    if (!is_sloped(value))
        return value;
    if (trips > 1 && scalar_is_erratic(slopes, value))
        return (struct scalar){.slope = NOT_KNOWN, .buffer = value.buffer};
    unsigned level = slopes->levels - 1;
    struct slope slope = *slope_of(slopes, value);
    if (!slope.steps[level] && !(slope.erratic >> level & 1))
        return value;
    value.number += (uint32_t)slope.steps[level] * (uint32_t)(trips - 1);
    slope.steps[level] = 0;
    slope.erratic &= (uint16_t) ~(1U << level);
    return sloped(slopes, value, slope);
}

void slopes_close(struct slopes *slopes, uint64_t trips)
{
    for (size_t i = 1, count = slopes->all.count; i < count; i++) {
        struct sloped_room room = slopes->all.items[i];
        struct scalar value = {.slope = (uint16_t)i};
        if (room.down == INT64_MAX)
            continue;
        struct scalar outer = scalar_after(slopes, value, 1);
        if (outer.slope == value.slope)
            continue;
        int64_t moved = scalar_step(slopes, value) * (int64_t)(trips - 1);
        slopes->all.items[i].down = slopes->all.items[i].up = INT64_MAX;
        /* With no room for its slope, what was confined holds for no other trip. */
        for (size_t k = 1; !is_known(outer) && k < count; k++)
            slopes_confine(slopes, (struct scalar){.slope = (uint16_t)k}, 0, 0);
        slopes_confine(slopes, outer, room.down + MIN(moved, 0), room.up - MAX(moved, 0));
    }
    slopes->levels--;
}

/* a + factor * b, whose number the caller has put in `result`. */
static struct scalar combined(struct slopes *slopes, struct scalar result, struct scalar a,
                              uint32_t factor, struct scalar b)
{
    if (a.slope == FLAT && (b.slope == FLAT || factor == 0))
        return result;
    struct slope slope = *slope_of(slopes, a);
    const struct slope *other = slope_of(slopes, b);
    for (unsigned level = 0; level < slopes->levels; level++)
        slope.steps[level] =
            (int32_t)((uint32_t)slope.steps[level] + factor * (uint32_t)other->steps[level]);
    slope.erratic |= other->erratic;
    slope.nonzero = false;
    return sloped(slopes, result, slope);
}

static struct scalar scaled(struct slopes *slopes, struct scalar value, uint32_t factor)
{
    return combined(slopes, constant(value.number * factor), constant(0), factor, value);
}

static bool has_erratic_level(const struct slopes *slopes, struct scalar value)
{
    return is_sloped(value) && slope_of(slopes, value)->erratic;
}

struct scalar scalar_add(struct slopes *slopes, struct scalar a, struct scalar b)
{
    struct scalar sum = {.buffer = a.buffer && b.buffer ? NO_BUFFER : a.buffer | b.buffer};
    if (!is_known(a) || !is_known(b)) {
        sum.slope = NOT_KNOWN;
        return sum;
    }
    sum.number = a.number + b.number;
    if (b.slope == FLAT && !has_erratic_level(slopes, a)) {
        sum.slope = a.slope;
        return sum;
    }
    return combined(slopes, sum, a, 1, b);
}

/* The buffer stays, so that the difference of two pointers has none. */
struct scalar scalar_invert(struct slopes *slopes, struct scalar value)
{
    struct scalar result = {~value.number, .buffer = value.buffer};
    return is_known(value) ? combined(slopes, result, constant(0), UINT32_MAX, value) : value;
}

static struct scalar erratic(struct slopes *slopes, uint32_t number, struct scalar a,
                             struct scalar b, bool nonzero)
{
    if (a.slope == FLAT && b.slope == FLAT)
        return constant(number);
    const struct slope *first = slope_of(slopes, a), *second = slope_of(slopes, b);
    struct slope slope = {.erratic = first->erratic | second->erratic, .nonzero = nonzero};
    for (unsigned level = 0; level < slopes->levels; level++)
        if (first->steps[level] || second->steps[level])
            slope.erratic |= (uint16_t)(1U << level);
    return sloped(slopes, constant(number), slope);
}

struct scalar scalar_derived(struct slopes *slopes, uint32_t number, struct scalar a,
                             struct scalar b)
{
    return is_known(a) && is_known(b) ? erratic(slopes, number, a, b, false) : unknown_scalar;
}

/* Keeps the value from wrapping, and returns it. */
static int64_t unwrapped(struct slopes *slopes, struct scalar value, bool is_signed)
{
    uint32_t above_least = value.number ^ (is_signed ? 0x80000000 : 0);
    slopes_confine(slopes, value, above_least, UINT32_MAX - above_least);
    return is_signed ? (int64_t)(int32_t)value.number : (int64_t)value.number;
}

/* Whether `exact`, which changes as `value` does, is below 0. */
static bool is_negative(struct slopes *slopes, struct scalar value, int64_t exact)
{
    const int64_t far = INT64_C(1) << 40;
    slopes_confine(slopes, value, exact < 0 ? far : exact, exact < 0 ? -1 - exact : far);
    return exact < 0;
}

struct scalar scalar_carry(struct slopes *slopes, struct scalar a, struct scalar b,
                           struct scalar carry)
{
    if (!is_known(a) || !is_known(b) || !is_known(carry))
        return unknown_scalar;
    int64_t sum = (int64_t)a.number + b.number + (carry.number & 1);
    struct scalar result = constant((uint32_t)(sum >> 32));
    if (a.slope == FLAT && b.slope == FLAT && carry.slope == FLAT)
        return result;
    struct scalar both = scalar_add(slopes, a, b);
    if (!is_known(both) || has_erratic_level(slopes, both) || is_sloped(carry))
        return scalar_derived(slopes, result.number, scalar_derived(slopes, 0, a, b), carry);
    unwrapped(slopes, a, false);
    unwrapped(slopes, b, false);
    is_negative(slopes, both, sum - (INT64_C(1) << 32));
    return result;
}

static bool is_never_zero(const struct slopes *slopes, struct scalar value)
{
    return is_sloped(value) ? slope_of(slopes, value)->nonzero : value.number != 0;
}

bool scalar_is_zero(struct slopes *slopes, struct scalar value)
{
    if (value.number == 0)
        slopes_confine(slopes, value, 0, 0);
    else if (!is_never_zero(slopes, value))
        slopes_confine(slopes, value, value.number - 1, UINT32_MAX - value.number);
    return value.number == 0;
}

static struct scalar compare(struct slopes *slopes, enum isa_op op, struct scalar a,
                             struct scalar b)
{
    struct scalar difference =
        b.slope == FLAT && b.number == 0
            ? a
            : combined(slopes, constant(a.number - b.number), a, UINT32_MAX, b);
    if (!is_known(difference))
        return unknown_scalar;
    if (op == ISA_EQ || op == ISA_NE)
        return constant(scalar_is_zero(slopes, difference) == (op == ISA_EQ));
    bool is_signed = op == ISA_LT || op == ISA_GE;
    int64_t exact = unwrapped(slopes, a, is_signed) - unwrapped(slopes, b, is_signed);
    return constant(is_negative(slopes, difference, exact) == (op == ISA_LT || op == ISA_LTU));
}

/* The low bits that no trip changes. */
static uint32_t steady_bits(const struct slopes *slopes, struct scalar value)
{
    const struct slope *slope = slope_of(slopes, value);
    uint32_t steps = slope->erratic != 0;
    for (unsigned level = 0; level < slopes->levels; level++)
        steps |= (uint32_t)slope->steps[level];
    return (steps & -steps) - 1;
}

static struct scalar masked(struct slopes *slopes, enum isa_op op, struct scalar a, uint32_t mask,
                            uint32_t number)
{
    uint32_t steady = steady_bits(slopes, a), changing = mask & ~steady;
    struct scalar alike = combined(slopes, constant(number), a, 0, constant(0));
    if (op == ISA_OR && mask == 0)
        return a;
    if (changing == (op == ISA_AND ? ~steady : 0))
        return alike;
    if (changing == (op == ISA_AND ? 0 : ~steady))
        return op == ISA_XOR ? combined(slopes, constant(number), constant(0), UINT32_MAX, a)
                             : constant(number);
    if (op == ISA_AND && !(mask & (mask + 1)) && mask >> (LONG_RUN_BITS - 1) &&
        !has_erratic_level(slopes, a)) {
        confine_to_block(slopes, a, (int64_t)mask + 1);
        return alike;
    }
    /* Compilers test 64 bits for equality with xor, or, and a test for zero. */
    bool differs = op == ISA_XOR && !has_erratic_level(slopes, a) &&
                   compare(slopes, ISA_NE, a, constant(mask)).number;
    return erratic(slopes, number, a, a, differs || (op == ISA_OR && mask));
}

static struct scalar bitwise(struct slopes *slopes, enum isa_op op, struct scalar a,
                             struct scalar b)
{
    if (b.slope != FLAT && a.slope == FLAT)
        return bitwise(slopes, op, b, a);
    uint32_t number = op == ISA_AND  ? a.number & b.number
                      : op == ISA_OR ? a.number | b.number
                                     : a.number ^ b.number;
    struct scalar result = unknown_scalar;
    if (a.slope == FLAT && b.slope == FLAT)
        result = constant(number);
    else if (is_sloped(a) && b.slope == FLAT)
        result = masked(slopes, op, a, b.number, number);
    else if (is_known(a) && is_known(b))
        result = erratic(slopes, number, a, b,
                         op == ISA_OR && (is_never_zero(slopes, a) || is_never_zero(slopes, b)));
    /* A pointer stays one where only its low bits are changed. */
    if (op != ISA_AND)
        result.buffer = a.buffer && b.buffer ? NO_BUFFER : a.buffer | b.buffer;
    else
        result.buffer = (b.number & 0x70000) == 0x70000 && a.buffer    ? a.buffer
                        : (a.number & 0x70000) == 0x70000 && !a.buffer ? b.buffer
                                                                       : NO_BUFFER;
    return result;
}

static struct scalar shift(struct slopes *slopes, bool is_signed, struct scalar a, struct scalar b)
{
    int32_t count = (int32_t)b.number;
    if (count > 31 || count < -31) /* sources disagree */
        return unknown_scalar;
    if (count >= 0 && b.slope == FLAT)
        return scaled(slopes, a, 1U << count);
    uint32_t number = count >= 0  ? a.number << count
                      : is_signed ? (uint32_t)((int32_t)a.number >> -count)
                                  : a.number >> -count;
    if (a.slope == FLAT || b.slope != FLAT || has_erratic_level(slopes, a))
        return erratic(slopes, number, a, b, false);
    int64_t unit = INT64_C(1) << -count;
    if (steady_bits(slopes, a) >= unit - 1) {
        struct slope slope = *slope_of(slopes, a);
        for (unsigned level = 0; level < slopes->levels; level++)
            slope.steps[level] >>= -count;
        unwrapped(slopes, a, is_signed);
        return sloped(slopes, constant(number), slope);
    }
    if (-count < LONG_RUN_BITS)
        return erratic(slopes, number, a, b, false);
    confine_to_block(slopes, a, unit);
    return constant(number);
}

static struct scalar extend_signed(struct slopes *slopes, struct scalar a, unsigned bits)
{
    struct scalar half = constant(1U << (bits - 1));
    struct scalar low =
        bitwise(slopes, ISA_AND, scalar_add(slopes, a, half), constant(2 * half.number - 1));
    return scalar_add(slopes, low, constant(-half.number));
}

struct scalar scalar_compute(struct slopes *slopes, enum isa_op op, struct scalar a,
                             struct scalar b)
{
    if (op >= ISA_AND && op <= ISA_XOR)
        return bitwise(slopes, op, a, b);
    if (!is_known(a) || !is_known(b))
        return unknown_scalar;
    switch (op) {
    case ISA_MUL:
        return b.slope == FLAT   ? scaled(slopes, a, b.number)
               : a.slope == FLAT ? scaled(slopes, b, a.number)
                                 : erratic(slopes, a.number * b.number, a, b, false);
    case ISA_SHIFT:
    case ISA_SHIFT_SIGNED:
        return shift(slopes, op == ISA_SHIFT_SIGNED, a, b);
    case ISA_ABS:
        return scaled(slopes, a,
                      is_negative(slopes, a, unwrapped(slopes, a, true)) ? UINT32_MAX : 1);
    case ISA_CLZ:
        return erratic(slopes, a.number ? (uint32_t)__builtin_clz(a.number) : 32, a, a, false);
    case ISA_POPCOUNT:
        return erratic(slopes, (uint32_t)__builtin_popcount(a.number), a, a, false);
    case ISA_EXTEND:
        return bitwise(slopes, ISA_AND, a, constant((1U << 8 * b.number) - 1));
    case ISA_EXTEND_SIGNED:
        return extend_signed(slopes, a, 8 * b.number);
    default:
        return compare(slopes, op, a, b);
    }
}
