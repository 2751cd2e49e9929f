/* The values of scalars, for many trips of the loops around them at once.
 *
 * A loop is summed up by running one trip on trial, in which a value stands for
 * number + step * trip. Each outcome that the trial rests on, such as that of a comparison,
 * confines a value to a range, and those ranges tell for how many trips the trial holds. Trials
 * nest, each with a level of its own. */
#ifndef AIESIM_SIM_CHIP_CORE_CODE_SCALAR_H
#define AIESIM_SIM_CHIP_CORE_CODE_SCALAR_H

#include "model/arena.h"
#include "model/isa/isa.h"

enum { LEVELS = 8, FLAT = 0, NOT_KNOWN = 0xFFFF, NO_BUFFER = 0, STACK_BUFFER = 255 };

#define UNLIMITED_TRIPS UINT64_MAX

struct scalar {
    uint32_t number; /* in the first trip; 0 if it is not known */
    uint16_t slope;  /* an index, FLAT or NOT_KNOWN */
    uint8_t buffer;  /* 1 + the index of the buffer that it points into, known or not */
    uint8_t input;   /* 1 + the word that it is a plain copy of, as the function was entered */
};

struct slope {
    int32_t steps[LEVELS];
    uint16_t erratic; /* a bit for each level at which it changes in some other way */
    uint16_t nonzero; /* erratic, but never 0 */
};

/* How far values of one slope may fall and rise. */
struct sloped_room {
    struct slope slope;
    int64_t down, up;
};

enum { SLOPE_SLOTS = 4096 };

struct slopes {
    struct arena *arena;
    unsigned levels; /* trials that are open */
    VEC(struct sloped_room) all;
    uint16_t slots[SLOPE_SLOTS];
};

static const struct scalar unknown_scalar = {.slope = NOT_KNOWN};

static inline struct scalar constant(uint32_t number)
{
    return (struct scalar){.number = number};
}

static inline bool is_known(struct scalar value)
{
    return value.slope != NOT_KNOWN;
}

static inline bool is_sloped(struct scalar value)
{
    return value.slope != FLAT && value.slope != NOT_KNOWN;
}

static inline bool same_value(struct scalar a, struct scalar b)
{
    return a.number == b.number && a.slope == b.slope && a.buffer == b.buffer;
}

static inline const struct slope *slope_of(const struct slopes *slopes, struct scalar value)
{
    return &slopes->all.items[value.slope].slope;
}

/* Opens a level. False if there are too many. */
bool slopes_open(struct slopes *slopes);
/* These concern the innermost level. */
struct scalar scalar_with_step(struct slopes *slopes, struct scalar value, int32_t step);
struct scalar scalar_made_erratic(struct slopes *slopes, struct scalar value);
int32_t scalar_step(const struct slopes *slopes, struct scalar value);
bool scalar_is_erratic(const struct slopes *slopes, struct scalar value);
/* For how many trips all that was confined stays so. */
uint64_t slopes_trips(const struct slopes *slopes);
/* The value in the last of so many trips. */
struct scalar scalar_after(struct slopes *slopes, struct scalar value, uint64_t trips);
/* Hands what was confined on to the outer levels, now that the number of trips is settled. */
void slopes_close(struct slopes *slopes, uint64_t trips);

void slopes_confine(struct slopes *slopes, struct scalar value, int64_t down, int64_t up);

/* Keeps the value in its aligned block of `size`, a power of two. */
static inline void confine_to_block(struct slopes *slopes, struct scalar value, int64_t size)
{
    int64_t offset = value.number & (size - 1);
    if (is_sloped(value))
        slopes_confine(slopes, value, offset, size - 1 - offset);
}

struct scalar scalar_add(struct slopes *slopes, struct scalar a, struct scalar b);
/* Of a + b + carry. */
struct scalar scalar_carry(struct slopes *slopes, struct scalar a, struct scalar b,
                           struct scalar carry);
struct scalar scalar_invert(struct slopes *slopes, struct scalar value);
/* The value must be known. */
bool scalar_is_zero(struct slopes *slopes, struct scalar value);
/* A number that was worked out from a and b, and changes in no plain way if they change. */
struct scalar scalar_derived(struct slopes *slopes, uint32_t number, struct scalar a,
                             struct scalar b);
/* From ISA_MUL to ISA_EXTEND_SIGNED, but for the sums and selections. An extension takes its bytes
 * as b. */
struct scalar scalar_compute(struct slopes *slopes, enum isa_op op, struct scalar a,
                             struct scalar b);

/* What is so on both of two ways. */
static inline struct scalar scalar_join(struct scalar a, struct scalar b)
{
    if (same_value(a, b))
        return a;
    return (struct scalar){.slope = NOT_KNOWN, .buffer = a.buffer == b.buffer ? a.buffer : 0};
}

#endif
