/* A core's body as compact register code. alloc/core writes it and sim/chip/core runs it. */
#ifndef AIESIM_MODEL_CORE_PROGRAM_H
#define AIESIM_MODEL_CORE_PROGRAM_H

#include "model/actor.h"
#include "model/origin.h"

/* a, b and c are registers unless the comment says otherwise. */
enum core_op {
    /* Calculations. A value is held sign-extended from `bits`, floats too, so true is -1. */
    DO_ADD,
    DO_SUBTRACT,
    DO_MULTIPLY,
    DO_DIVIDE,
    DO_DIVIDE_UNSIGNED,
    DO_REMAINDER,
    DO_REMAINDER_UNSIGNED,
    DO_DIVIDE_UP,
    DO_DIVIDE_UP_UNSIGNED,
    DO_DIVIDE_DOWN,
    DO_AND,
    DO_OR,
    DO_XOR,
    DO_SHIFT_LEFT,
    DO_SHIFT_RIGHT,
    DO_SHIFT_RIGHT_UNSIGNED,
    DO_MIN,
    DO_MAX,
    DO_MIN_UNSIGNED,
    DO_MAX_UNSIGNED,
    DO_COMPARE,   /* mode: the ORDER_* bits for which it holds */
    DO_INDEX,     /* a + b * c */
    DO_TIMES,     /* a * b for counts; it stops at CORE_COUNT_LIMIT */
    DO_TRIPS,     /* of a loop from a to b in steps of c; mode: the ORDER_* bits of its test */
    DO_FLOAT_ADD, /* from here to DO_CONVERT, the mode is a float_mode() */
    DO_FLOAT_SUBTRACT,
    DO_FLOAT_MULTIPLY,
    DO_FLOAT_DIVIDE,
    DO_FLOAT_MIN,
    DO_FLOAT_MAX,
    DO_FLOAT_COMPARE,
    DO_CONVERT,
    DO_SELECT, /* a ? b : c */

    DO_MOVE,
    DO_UNKNOWN, /* text: what it is the result of. With `bits`, a DO_CALL just made gives it */
    DO_INHERIT, /* unknown, for the same cause as the branch that was just skipped */
    DO_RECEIVE, /* what the last DO_GET brought */
    DO_ARM,     /* sets a loop's counter to a */
    DO_LOAD,    /* from address a; mode: bytes */

    /* Only in the full code of a design whose kernels have stand-ins. */
    DO_PASS, /* a is argument number `mode` of the next call */
    DO_CALL, /* makes `call`; the kernel's DO_FORGETs, which follow, then do nothing */

    /* These take an address a. If that is unknown they mean all of the buffer that b points into,
     * and if that is unknown too, all the buffers of `group`. */
    DO_STORE,  /* c; mode: bytes */
    DO_FORGET, /* makes c bytes unknown */
    DO_TOUCH,  /* c bytes are accessed; mode: TOUCH_* */
    DO_CHARGE, /* a calls of `kernel`, or a scalar ops, in CHARGE_UNITs; b if a is unknown */

    DO_JUMP,   /* to position b */
    DO_BRANCH, /* to position b if a is false; if it is unknown, to position c unless that is 0 */
    DO_COUNT,  /* the same for a counter that has run out; otherwise takes 1 from it */

    /* Actions. Each has a `pause`. */
    DO_ACQUIRE, /* lock a, value b */
    DO_ACQUIRE_EQUAL,
    DO_RELEASE,
    DO_WRITE, /* b to register address a */
    DO_POLL,  /* until register address a, under mask c, is b */
    DO_PUT,   /* c as b words on stream port a, or with mode 1 on the cascade */
    DO_GET,
    DO_SPIN, /* lets time pass, if the core has come round to it again with no action */
    DO_END,
    DO_STOP, /* text, in place of a pause: why it cannot be simulated from here */
};

_Static_assert(DO_DIVIDE_DOWN == DO_DIVIDE + 6 && DO_CONVERT == DO_FLOAT_ADD + 7 &&
                   DO_CONVERT < DO_SELECT && DO_SELECT < DO_LOAD && DO_LOAD < DO_TOUCH &&
                   DO_TOUCH < DO_ACQUIRE && DO_ACQUIRE < DO_RELEASE && DO_RELEASE < DO_POLL &&
                   DO_POLL < DO_GET && DO_GET < DO_END,
               "code compares by order, so the groups above keep theirs");

enum { ORDER_LESS = 1, ORDER_EQUAL = 2, ORDER_GREATER = 4, ORDER_NONE = 8, ORDER_UNSIGNED = 16 };
enum number_format { AS_SIGNED, AS_UNSIGNED, AS_F16, AS_BF16, AS_F32, AS_F64 };
enum { CHARGE_GUESS = 1 }; /* the mode of a DO_CHARGE whose real time may be any */

enum {
    TOUCH_READ,
    TOUCH_WRITE,
    TOUCH_KERNEL,
    TOUCH_KIND = 3,
    TOUCH_GAPS = 4,    /* not every byte of the range */
    TOUCH_PERHAPS = 8, /* it may not happen, or not reach the ends of the range */
    TOUCH_FLAG = 16,   /* the read of a loop that only waits for these bytes to change */
};
enum { REGISTER_UNKNOWN, REGISTER_ZERO, FIRST_REGISTER };
enum { CHARGE_UNIT = 256, SCALAR_OPS = 0xFFFF, CORE_LOCKS = 64, POINTER_BITS = 40 };

#define CORE_COUNT_LIMIT (INT64_C(1) << 58)

/* `detail` is the format to convert to, or a comparison's ORDER_* bits. */
static inline uint8_t float_mode(enum number_format operands, unsigned detail)
{
    return (uint8_t)(detail << 3 | operands);
}

/* An address names its buffer above the offset in the tile, so arithmetic keeps both. */
static inline int64_t core_pointer(uint32_t buffer, uint32_t address)
{
    return ((int64_t)buffer + 1) << POINTER_BITS | address;
}

struct core_value {
    int64_t number;
    uint32_t cause; /* 0: it is known. Else 1, or 2 + the position that made it unknown */
};

/* What matters of a core that stands at an action. */
struct core_pause {
    uint32_t id;
    uint32_t value_count, counter_count;
    const uint32_t *registers; /* those that can still steer: the values, then the loop counters */
    uint64_t releases;         /* a bit for each of the program's locks that it may yet release */
};

struct core_insn {
    uint8_t op, bits, mode;
    uint32_t result, a, b, c;
    union {
        uint32_t group, kernel;
        const char *text;
        const struct core_pause *pause;
        const struct kernel_call *call; /* model/stand_in.h */
    };
    const struct origin *origin;
};

struct core_buffer {
    const char *name;
    struct tile tile;
    bool is_private; /* on the stack or global: no one else sees it, and its address is 0 */
    bool is_state;   /* this core writes it and is steered by it */
    uint32_t address, bytes;
    uint32_t group;      /* buffers that one memref may stand for share a group */
    const void *initial; /* of a private buffer, or NULL */
};

struct core_program {
    struct tile tile;
    /* Both act alike and take the same time. `lean` leaves out what only computes data. */
    const struct core_insn *lean, *full;
    const struct core_value *registers; /* as they start */
    const struct core_buffer *buffers;
    const lock_id *locks;
    uint32_t lean_count, register_count, buffer_count, lock_count;
    struct core_pause start;
    bool may_hide_locks; /* it calls a kernel whose use of locks is not described */
    bool awaits_flag;    /* it has a TOUCH_FLAG */
};

#endif
