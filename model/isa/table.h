/* The layout of the tables of instructions, aie2.c and aie2p.c. */
#ifndef AIESIM_MODEL_ISA_TABLE_H
#define AIESIM_MODEL_ISA_TABLE_H

#include "model/isa/isa.h"

typedef unsigned __int128 bundle_bits;

enum { SLOT_KINDS = 8, MOST_OPERANDS = 6 };

/* Registers whose numbers and codes both go up in steps. A class is a list of these, ended by one
 * with no name. */
struct register_run {
    const char *name;
    bool is_numbered;
    uint8_t scalar; /* enum scalar_register: what number 0 is */
    uint8_t first, step, count;
    uint16_t code, code_step;
};

/* Where an operand goes in a struct isa_instruction. */
enum operand_role { ROLE_END, ROLE_TEXT, ROLE_DST, ROLE_DST_PAIR, ROLE_A, ROLE_B, ROLE_PTR };

struct isa_operand {
    uint8_t role;
    uint8_t type;   /* enum operand_type */
    uint8_t detail; /* a class, a fixed register, or the unit of an immediate */
    uint8_t low, width, upper_low, upper_width; /* its bits in the slot, in one piece or two */
};

enum operand_type {
    OPERAND_REGISTER,
    OPERAND_FIXED,
    OPERAND_UNSIGNED,
    OPERAND_SIGNED,
    OPERAND_NEGATIVE, /* the field less 2^width */
};

/* In `syntax`, $N is operand N, and <N:x|y> is x or y as bit N of the slot is 0 or 1. The bits fit
 * a form if they match under its mask, and each register's code is in its class. */
struct isa_form {
    uint64_t mask, match;
    const char *syntax;
    uint8_t op, latency, addressing, bytes;
    struct isa_operand operands[MOST_OPERANDS];
};

struct bundle_format {
    bundle_bits mask, match;
    uint8_t size;
    /* The lowest bit of the slots lda, ldb, st, alu, mv, lng, vec and nop; 0 for one it lacks. */
    uint8_t slot_at[SLOT_KINDS];
};

/* The instructions that real programs use come mostly first. */
struct isa_slot {
    const struct isa_form *forms;
    size_t count;
    unsigned width;
};

struct isa {
    const char *name;
    const struct register_run *const *classes;
    const struct bundle_format *formats;
    size_t format_count;
    struct isa_slot slots[SLOT_KINDS];
    uint8_t fifo_level; /* the register that holds it for p0, with those for p1 and p2 after it */
};

/* clang-format off */
#define RUN(name, scalar, ...) {name, true, CORE_##scalar, __VA_ARGS__}
#define ONE(name, scalar, code) {name, false, CORE_##scalar, 0, 1, 1, code, 1}
#define CLASS(class, ...) [IN_##class] = (const struct register_run[]){__VA_ARGS__, {0}}
#define WIDE(high, low) ((bundle_bits)(high) << 64 | (low))
#define SLOT(forms, width) {forms, G_N_ELEMENTS(forms), width}

#define REG(role, class, ...) {ROLE_##role, OPERAND_REGISTER, IN_##class, .low = __VA_ARGS__}
#define FIXED(role, scalar) {ROLE_##role, OPERAND_FIXED, .detail = CORE_##scalar}
#define UIMM(role, unit, ...) {ROLE_##role, OPERAND_UNSIGNED, unit, .low = __VA_ARGS__}
#define SIMM(role, unit, ...) {ROLE_##role, OPERAND_SIGNED, unit, .low = __VA_ARGS__}
#define NIMM(role, unit, ...) {ROLE_##role, OPERAND_NEGATIVE, unit, .low = __VA_ARGS__}

#define ACCESS(mask, match, syntax, op, latency, addressing, bytes, ...) \
    {mask, match, syntax, ISA_##op, latency, AT_##addressing, bytes, {__VA_ARGS__}}
#define SCALAR(mask, match, syntax, op, latency, ...) \
    {mask, match, syntax, ISA_##op, latency, AT_NO_ADDRESS, 0, {__VA_ARGS__}}
#define PLAIN(mask, match, syntax, ...) \
    {mask, match, syntax, ISA_NOTHING, 0, AT_NO_ADDRESS, 0, {__VA_ARGS__}}

/* One way of addressing, for an instruction that has several. Its syntax is `name`, a ".2d" or
 * ".3d", `rest` and the address. The pointer and offset are $0 and $1, and its own operands follow. */
#define MODE(mask, match, walk, address, addressing, pointer, offset, name, rest, op, latency, bytes, ...) \
    ACCESS(mask, match, name walk rest address, op, latency, addressing, bytes, pointer, offset, __VA_ARGS__)
/* Those whose offset is a register, with its code from bit `low` and the pointer's above that. */
#define INDEXED(low, mask, match, ...) \
    MODE(mask, match, "", "[$0, $1]", OFFSET, REG(PTR, P, (low) + 3, 3), REG(B, DJ, low, 3), __VA_ARGS__)
#define STEPPED(low, mask, match, match_2d, match_3d, ...) \
    MODE(mask, match, "", "[$0], $1", POST, REG(PTR, P, (low) + 3, 3), REG(B, M, low, 3), __VA_ARGS__), \
    MODE(mask, match_2d, ".2d", "[$0], $1", WALK_2D, REG(PTR, P, (low) + 3, 3), REG(B, D, low, 3), __VA_ARGS__), \
    MODE((mask) | 4 << (low), match_3d, ".3d", "[$0], $1", WALK_3D, REG(PTR, P, (low) + 3, 3), REG(B, D3, low, 2), __VA_ARGS__)

/* What AIE2 and AIE2P encode alike. The heads of their files name the sources. They differ in the
 * first codes of the unary and the lock operations, and in the mask of a lock named by a register. */
#define COMMON_ALU(unary, lock, by_register) \
    SCALAR(0x3ff, (unary) + 0x200, "abs $0, $1", ABS, 1, REG(DST, R, 10, 5), REG(A, R, 15, 5)), \
    SCALAR(0x3c1f, (lock) + 0x400, "acq #$0, $1", ACQUIRE, 0, UIMM(A, 1, 14, 6), REG(B, R, 5, 5)), \
    SCALAR(by_register, (lock) + 0x2400, "acq $0, $1", ACQUIRE, 0, REG(A, R, 15, 5), REG(B, R, 5, 5)), \
    SCALAR(0x3c1f, (lock) + 0xc00, "acq.cond #$0, $1, r26", ACQUIRE_IF, 0, UIMM(A, 1, 14, 6), REG(B, R, 5, 5)), \
    SCALAR(by_register, (lock) + 0x2c00, "acq.cond $0, $1, r26", ACQUIRE_IF, 0, REG(A, R, 15, 5), REG(B, R, 5, 5)), \
    SCALAR(0x3ff, unary, "clb $0, $1", OPAQUE, 1, REG(DST, R, 10, 5), REG(A, R, 15, 5)), \
    SCALAR(0x3ff, (unary) + 0x40, "clz $0, $1", CLZ, 1, REG(DST, R, 10, 5), REG(A, R, 15, 5)), \
    SCALAR(0x3ff, (unary) + 0x180, "eqz $0, $1", EQ, 1, REG(DST, R, 10, 5), REG(A, R, 15, 5)), \
    ACCESS(0x3ff, (unary) + 0xc0, "extend.s16 $0, $1", EXTEND_SIGNED, 1, NO_ADDRESS, 2, REG(DST, R, 10, 5), REG(A, R, 15, 5)), \
    ACCESS(0x3ff, (unary) + 0x80, "extend.s8 $0, $1", EXTEND_SIGNED, 1, NO_ADDRESS, 1, REG(DST, R, 10, 5), REG(A, R, 15, 5)), \
    ACCESS(0x3ff, (unary) + 0x140, "extend.u16 $0, $1", EXTEND, 1, NO_ADDRESS, 2, REG(DST, R, 10, 5), REG(A, R, 15, 5)), \
    ACCESS(0x3ff, (unary) + 0x100, "extend.u8 $0, $1", EXTEND, 1, NO_ADDRESS, 1, REG(DST, R, 10, 5), REG(A, R, 15, 5)), \
    SCALAR(0x3ff, (unary) + 0x1c0, "nez $0, $1", NE, 1, REG(DST, R, 10, 5), REG(A, R, 15, 5)), \
    SCALAR(0x3c1f, lock, "rel #$0, $1", RELEASE, 0, UIMM(A, 1, 14, 6), REG(B, R, 5, 5)), \
    SCALAR(by_register, (lock) + 0x2000, "rel $0, $1", RELEASE, 0, REG(A, R, 15, 5), REG(B, R, 5, 5)), \
    SCALAR(0x3c1f, (lock) + 0x800, "rel.cond #$0, $1, r26", RELEASE_IF, 0, UIMM(A, 1, 14, 6), REG(B, R, 5, 5)), \
    SCALAR(by_register, (lock) + 0x2800, "rel.cond $0, $1, r26", RELEASE_IF, 0, REG(A, R, 15, 5), REG(B, R, 5, 5)), \
    SCALAR(0x1f, 0x5, "adc $0, $1, $2", ADD_CARRY, 1, REG(DST, R, 10, 5), REG(A, R, 15, 5), REG(B, R, 5, 5)), \
    SCALAR(0x1f, 0x1, "add $0, $1, $2", ADD, 1, REG(DST, R, 10, 5), REG(A, R, 15, 5), REG(B, R, 5, 5)), \
    SCALAR(0x7, 0x6, "add $0, $1, #$2", ADD, 1, REG(DST, R, 10, 5), REG(A, R, 15, 5), SIMM(B, 1, 3, 7)), \
    SCALAR(0x1f, 0x9, "and $0, $1, $2", AND, 1, REG(DST, R, 10, 5), REG(A, R, 15, 5), REG(B, R, 5, 5)), \
    SCALAR(0x1f, 0x1d, "ashl $0, $1, $2", SHIFT_SIGNED, 1, REG(DST, R, 10, 5), REG(A, R, 15, 5), REG(B, R, 5, 5)), \
    SCALAR(0x1f, 0xf, "eq $0, $1, $2", EQ, 1, REG(DST, R, 10, 5), REG(A, R, 15, 5), REG(B, R, 5, 5)), \
    SCALAR(0x1f, 0x13, "ge $0, $1, $2", GE, 1, REG(DST, R, 10, 5), REG(A, R, 15, 5), REG(B, R, 5, 5)), \
    SCALAR(0x1f, 0x17, "geu $0, $1, $2", GEU, 1, REG(DST, R, 10, 5), REG(A, R, 15, 5), REG(B, R, 5, 5)), \
    SCALAR(0x1f, 0x1b, "lshl $0, $1, $2", SHIFT, 1, REG(DST, R, 10, 5), REG(A, R, 15, 5), REG(B, R, 5, 5)), \
    SCALAR(0x1f, 0x15, "lt $0, $1, $2", LT, 1, REG(DST, R, 10, 5), REG(A, R, 15, 5), REG(B, R, 5, 5)), \
    SCALAR(0x1f, 0x19, "ltu $0, $1, $2", LTU, 1, REG(DST, R, 10, 5), REG(A, R, 15, 5), REG(B, R, 5, 5)), \
    SCALAR(0x7, 0x2, "movx $0, #$1", MOVE, 1, REG(DST, R_LC, 9, 6), SIMM(A, 1, 3, 6, 15, 5)), \
    SCALAR(0x1f, 0x1f, "mul $0, $1, $2", MUL, 2, REG(DST, R, 10, 5), REG(A, R, 15, 5), REG(B, R, 5, 5)), \
    SCALAR(0x1f, 0x11, "ne $0, $1, $2", NE, 1, REG(DST, R, 10, 5), REG(A, R, 15, 5), REG(B, R, 5, 5)), \
    SCALAR(0x1f, 0xb, "or $0, $1, $2", OR, 1, REG(DST, R, 10, 5), REG(A, R, 15, 5), REG(B, R, 5, 5)), \
    SCALAR(0x1f, 0x7, "sbc $0, $1, $2", SUB_CARRY, 1, REG(DST, R, 10, 5), REG(A, R, 15, 5), REG(B, R, 5, 5)), \
    SCALAR(0x1f, 0x3, "sub $0, $1, $2", SUB, 1, REG(DST, R, 10, 5), REG(A, R, 15, 5), REG(B, R, 5, 5)), \
    SCALAR(0x1f, 0xd, "xor $0, $1, $2", XOR, 1, REG(DST, R, 10, 5), REG(A, R, 15, 5), REG(B, R, 5, 5))
#define COMMON_JUMPS \
    SCALAR(0x3e00001ffff, 0x2, "j #$0", JUMP, 0, UIMM(B, 1, 17, 20)), \
    SCALAR(0x3e00001ffff, 0x4, "jl #$0", CALL, 0, UIMM(B, 1, 17, 20)), \
    SCALAR(0x1ffff, 0x10006, "jnz $0, #$1", JUMP_NONZERO, 0, REG(A, R, 37, 5), UIMM(B, 1, 17, 20)), \
    SCALAR(0x1ffff, 0x6, "jz $0, #$1", JUMP_ZERO, 0, REG(A, R, 37, 5), UIMM(B, 1, 17, 20))
/* clang-format on */

#endif
