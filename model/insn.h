/* The controller's instruction set. A static configuration is a list of the same writes. */
#ifndef AIESIM_MODEL_INSN_H
#define AIESIM_MODEL_INSN_H

#include "model/arena.h"
#include "model/device.h"
#include "model/origin.h"

#include <string.h>

enum opcode {
    OP_WRITE,             /* address, value */
    OP_BLOCK_WRITE,       /* address, block */
    OP_MASK_WRITE,        /* address, value, mask */
    OP_MASK_POLL,         /* address, value, mask */
    OP_SYNC,              /* sync: one token from each channel in a range of tiles */
    OP_MERGE_SYNC,        /* value: that many tokens, from any channels */
    OP_PATCH,             /* address (of a shim BD's BD_ADDRESS), patch */
    OP_LOAD_PDI,          /* value: the image's id */
    OP_CREATE_SCRATCHPAD, /* value: bytes */
    OP_UPDATE,            /* address, update */
    OP_PREEMPT,           /* value: level */
    OP_DELAY,             /* value: cycles. Only a scenario has this probe and the next */
    OP_ASSERT,            /* address, value, mask */
    OP_NOTHING,           /* value: its code in the stream. No-ops, timers, register dumps */
    OP_UNKNOWN,           /* value: its code in the stream. Could matter, and is not modelled */
};

_Static_assert(
    OP_BLOCK_WRITE == 1 && OP_MASK_WRITE == 2 && OP_MASK_POLL == 3 && OP_PATCH == 6 &&
        OP_NOTHING + 1 == OP_UNKNOWN,
    "code compares by order: writes, the poll, syncs, the patch; what is skipped comes last");

/* A simulated BD keeps its buffer's number, plus 1, in the top byte of its 48-bit address. */
enum { MAX_HOST_BUFFERS = 255 };

enum update_function { UPDATE_MULTIPLY, UPDATE_ADD, UPDATE_SUBTRACT };

/* Why an instruction is there, if the source did not ask for it. The allocator inserts polls, and
 * the last two stand for a load that the driver makes between two dispatches. */
enum insertion { FROM_SOURCE, FOR_QUEUE_SPACE, FOR_BD_RECLAIM, FOR_NEXT_KERNEL, FOR_LOST_STATE };

struct insn {
    uint8_t op;        /* enum opcode */
    uint8_t insertion; /* enum insertion */
    bool names_tile;   /* a block write whose encoding repeats its column and row */
    uint32_t address;
    union {
        struct {
            uint32_t value, mask;
        };
        struct {
            const uint32_t *words;
            uint32_t count;
        } block;
        struct {
            struct tile first;
            uint8_t columns, rows, direction, channel;
            const struct origin *meant; /* where the task that the source awaits was started */
        } sync;
        struct {
            uint64_t offset; /* true bytes into the buffer: without the bias of later arguments */
            uint32_t arg;
        } patch;
        struct {
            uint32_t operand;
            uint8_t index, function;
        } update;
    };
    const struct origin *origin;
};

/* What a write, block write or masked write puts at its address and on. Other ops store nothing. */
struct stores {
    const uint32_t *words;
    uint32_t count, mask;
};

static inline struct stores insn_stores(const struct insn *insn)
{
    if (insn->op == OP_BLOCK_WRITE)
        return (struct stores){insn->block.words, insn->block.count, UINT32_MAX};
    return (struct stores){&insn->value, insn->op == OP_WRITE || insn->op == OP_MASK_WRITE,
                           insn->op == OP_MASK_WRITE ? insn->mask : UINT32_MAX};
}

static inline bool insn_is_drivers(const struct insn *insn)
{
    return insn->insertion >= FOR_NEXT_KERNEL;
}

/* An encoding is a list of these, ended by an empty one: the low bytes of a member, and where. */
struct insn_part {
    uint8_t member, size, at;
};
#define INSN_PART(member, size, word, byte)                      \
    {                                                            \
        offsetof(struct insn, member), size, 4 * (word) + (byte) \
    }

static inline void insn_pack(const struct insn *insn, const struct insn_part *part, uint32_t *words)
{
    for (; part->size; part++)
        memcpy((char *)words + part->at, (const char *)insn + part->member, part->size);
}

static inline void insn_unpack(struct insn *insn, const struct insn_part *part,
                               const uint32_t *words)
{
    for (; part->size; part++)
        memcpy((char *)insn + part->member, (const char *)words + part->at, part->size);
}

NAMED_VEC(insn_list, struct insn);

#endif
