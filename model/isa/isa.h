/* The machine code of the cores: bundles decoded for their control side, and as text. */
#ifndef AIESIM_MODEL_ISA_ISA_H
#define AIESIM_MODEL_ISA_ISA_H

#include "model/device.h"

#include <glib.h>

/* The scalar registers that can steer a core. From CORE_P0 to CORE_LE they have 20 bits. */
enum scalar_register {
    CORE_R0,
    CORE_P0 = CORE_R0 + 32,
    CORE_M0 = CORE_P0 + 8,
    CORE_DN0 = CORE_M0 + 8,
    CORE_DJ0 = CORE_DN0 + 8,
    CORE_DC0 = CORE_DJ0 + 8,
    CORE_SP = CORE_DC0 + 8,
    CORE_LR,
    CORE_LS,
    CORE_LE,
    CORE_LC,
    CORE_CARRY,
    CORE_MCD_ENABLE,
    CORE_SCD_ENABLE,
    CORE_CORE_ID,
    CORE_EL0, /* exponents, in which Chess parks scalars */
    CORE_EH0 = CORE_EL0 + 12,
    CORE_UNTRACKED = CORE_EH0 + 12, /* vectors, modes and flags */
    CORE_REGISTERS,
    CORE_IMMEDIATE = CORE_REGISTERS, /* as an operand */
};

/* What an instruction does to scalars and memory. */
enum isa_op {
    ISA_NOTHING,
    ISA_OPAQUE,  /* dst gets a result of the vector or float unit */
    ISA_REALIGN, /* shifts the bytes of vectors, as after an access that is unaligned on purpose */

    ISA_MOVE, /* from here to ISA_DIVIDE_STEP, dst = a OP b */
    ISA_ADD_QUIET,
    ISA_ADD, /* these four set the carry */
    ISA_ADD_CARRY,
    ISA_SUB,
    ISA_SUB_CARRY,
    ISA_MUL,
    ISA_MAC,
    ISA_MSC,
    ISA_AND,
    ISA_OR,
    ISA_XOR,
    ISA_SHIFT, /* left for a positive count */
    ISA_SHIFT_SIGNED,
    ISA_EQ,
    ISA_NE,
    ISA_LT,
    ISA_GE,
    ISA_LTU,
    ISA_GEU,
    ISA_SELECT_ZERO, /* a if r27 is, else b */
    ISA_SELECT_NONZERO,
    ISA_ABS,
    ISA_CLZ,
    ISA_POPCOUNT,
    ISA_EXTEND, /* the low `bytes` */
    ISA_EXTEND_SIGNED,
    ISA_DIVIDE_STEP,

    ISA_POINTER, /* these take an address from `pointer` and b */
    ISA_LOAD,
    ISA_LOAD_SIGNED,
    ISA_STORE, /* of a */
    ISA_VECTOR_LOAD,
    ISA_VECTOR_STORE,

    ISA_JUMP, /* these go to b; a is the condition */
    ISA_CALL,
    ISA_RETURN,
    ISA_JUMP_ZERO,
    ISA_JUMP_NONZERO,
    ISA_JUMP_COUNT, /* also, dst = a - 1 */

    ISA_ACQUIRE, /* lock a, value b */
    ISA_RELEASE,
    ISA_ACQUIRE_IF, /* r26 is not 0 */
    ISA_RELEASE_IF,
    ISA_GET,
    ISA_PUT,
    ISA_CASCADE_GET,
    ISA_CASCADE_PUT,
    ISA_STREAM_SPECIAL, /* does not block, or frames a packet */
    ISA_TILE_ACCESS,    /* to the registers of the core's tile */
    ISA_DONE,
};

enum isa_addressing {
    AT_NO_ADDRESS,
    AT_OFFSET, /* pointer + b */
    AT_POST,   /* pointer, to which b is then added */
    AT_WALK_2D,
    AT_WALK_3D,
    AT_FIFO, /* the pointer follows the data, or a fill level in dst */
    AT_FIFO_2D,
    AT_FIFO_3D,
};

enum {
    ISA_SLOTS = 6, /* that one bundle can fill */
    ISA_LONGEST_BUNDLE = 16,
    ISA_TARGET_ALIGNMENT = 16,
    ISA_DELAY_SLOTS = 5,
    ISA_PROGRAM_BYTES = 16 << 10,
};

struct isa_instruction {
    uint8_t op, addressing; /* enum isa_op, enum isa_addressing */
    uint8_t bytes;
    uint8_t latency; /* bundles from this one to the first that sees dst */
    uint8_t dst, a, b, pointer;
    bool writes_pair;   /* the register after dst too */
    uint32_t immediate; /* 0 if there is none */
};

/* Instructions that do nothing to scalars or memory are left out. */
struct isa_bundle {
    uint8_t size, count;
    struct isa_instruction instructions[ISA_SLOTS];
};

enum isa_decoding { ISA_DECODED, ISA_CUT_OFF, ISA_INVALID };

extern const struct isa aie2_isa, aie2p_isa;

const char *isa_name(const struct isa *isa);

/* Reads the bundle at the start of `size` bytes, and appends its assembly to `text` unless that is
 * NULL. */
enum isa_decoding isa_decode(const struct isa *isa, const uint8_t *bytes, size_t size,
                             struct isa_bundle *bundle, GString *text);

static inline bool isa_is_jump(enum isa_op op)
{
    return op >= ISA_JUMP && op <= ISA_JUMP_COUNT;
}

#endif
