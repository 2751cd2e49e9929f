/* The register map: what an address means, and the fields of everything but a BD.
 * Fields are from AMD's AIE-ML register reference (AM025), and every generation shares them. */
#ifndef AIESIM_MODEL_REGISTERS_H
#define AIESIM_MODEL_REGISTERS_H

#include "model/device.h"

enum reg_kind {
    REG_UNKNOWN,
    REG_DATA_MEMORY,    /* index: word */
    REG_PROGRAM_MEMORY, /* index: word */
    REG_BD,             /* index: BD, with `word` */
    REG_CONTROL,        /* from here to REG_PAD_VALUE: index is a channel, with `direction` */
    REG_QUEUE,
    REG_STATUS,
    REG_WRITE_COUNT,
    REG_COUNT_POP,
    REG_PAD_VALUE,
    REG_LOCK,         /* index: lock */
    REG_LOCK_REQUEST, /* index: lock; `word` holds LOCK_REQUEST_* */
    REG_LOCK_FLAGS,
    REG_MASTER, /* index: port */
    REG_SLAVE,  /* index: port */
    REG_SLOT,   /* index: slave port; word: slot */
    REG_MERGE,  /* index: arbiter */
    REG_MUX,
    REG_DEMUX,
    REG_CORE_CONTROL,
    REG_CORE_STATUS,
    REG_TILE_CONTROL,
    REG_COLUMN_RESET,
    REG_MONITOR, /* events, trace, timers, counters, interrupts: they observe and steer nothing */
    REG_PROCESSOR_BUS,   /* lets a core reach its tile's registers */
    REG_CASCADE_CONTROL, /* an image lists the links of known cores */
    REG_KINDS,
};

_Static_assert(REG_STATUS == REG_CONTROL + 2 && REG_PAD_VALUE == REG_CONTROL + 5 &&
                   REG_DEMUX == REG_MASTER + 5,
               "code compares by order: a channel's registers lie together, as do a switch's");

struct reg {
    enum reg_kind kind;
    enum direction direction;
    uint32_t index, word;
};

/* `count` instances, `stride` bytes apart, of `words` registers each. */
struct reg_block {
    enum reg_kind kind;
    enum direction direction;
    uint32_t base, count, stride, words;
};

/* Chapter 2 of AMD's AIE-ML architecture manual (AM020). */
static inline uint32_t tile_address(struct tile tile, uint32_t offset)
{
    return (uint32_t)tile.col << 25 | (uint32_t)tile.row << 20 | offset;
}

static inline struct tile address_tile(uint32_t address)
{
    return (struct tile){(uint8_t)(address >> 25), (uint8_t)(address >> 20 & 0x1F)};
}

static inline uint32_t address_offset(uint32_t address)
{
    return address & 0xFFFFF;
}

struct reg reg_decode(const struct tile_spec *tile, uint32_t offset);
/* The inverse. The tile must have that kind of register; the index is not range-checked. */
uint32_t reg_offset(const struct tile_spec *tile, struct reg reg);
const char *reg_kind_name(enum reg_kind kind);

static inline uint32_t reg_address(const struct device *device, struct tile tile, struct reg reg)
{
    return tile_address(tile, reg_offset(device_tile(device, tile.row), reg));
}

static inline struct reg reg_at(const struct device *device, uint32_t address)
{
    return reg_decode(device_tile(device, address_tile(address).row), address_offset(address));
}

/* A field is named by its mask. */
#define BITS(high, low) ((0xFFFFFFFFU >> (31 - (high))) & (0xFFFFFFFFU << (low)))
#define BIT(n) BITS(n, n)

static inline uint32_t field_get(uint32_t mask, uint32_t word)
{
    return (word & mask) >> __builtin_ctz(mask);
}

static inline uint32_t field_put(uint32_t mask, uint32_t value)
{
    return (value << __builtin_ctz(mask)) & mask;
}

#define CONTROL_RESET BIT(1)        /* a shim has no reset: there it pauses memory traffic */
#define CONTROL_PAUSE_STREAM BIT(2) /* shim only */
#define CONTROL_OUT_OF_ORDER BIT(3)
#define CONTROL_COMPRESSION BIT(4)
#define CONTROL_CONTROLLER_ID BITS(15, 8)
#define CONTROL_FINISH_ON_TLAST BITS(17, 16)
#define CONTROL_MODES (BITS(4, 1) | CONTROL_FINISH_ON_TLAST) /* all that changes how it runs */

#define QUEUE_REPEAT BITS(23, 16) /* runs, minus 1 */
#define QUEUE_TOKEN BIT(31)

#define STATUS_STATE BITS(1, 0)
#define STATUS_STALLED_ACQUIRE BIT(2)
#define STATUS_STALLED_RELEASE BIT(3)
#define STATUS_STALLED_STREAM BIT(4)
#define STATUS_STALLED_TOKEN BIT(5)
#define STATUS_ERROR_LOCK BIT(8)
#define STATUS_ERROR_MEMORY BIT(9)
#define STATUS_ERROR_BD_UNAVAILABLE BIT(10)
#define STATUS_ERROR_BD_INVALID BIT(11)
#define STATUS_ERROR_LENGTH BIT(12)
#define STATUS_OVERFLOW BIT(18)
#define STATUS_RUNNING BIT(19)
#define STATUS_QUEUE_SIZE BITS(22, 20)
#define STATUS_BD BITS(29, 24)
/* What aie-rt polls for an idle channel (dma/xaie_dma_aieml.c). */
#define STATUS_BUSY (STATUS_QUEUE_SIZE | STATUS_RUNNING | BITS(5, 2))

/* The bit that a poll for room tests: the depth of a queue is a power of two. */
static inline uint32_t status_queue_full(const struct tile_spec *tile)
{
    return field_put(STATUS_QUEUE_SIZE, tile->queue_depth);
}

enum status_state { STATUS_IS_IDLE, STATUS_IS_STARTING, STATUS_IS_RUNNING };

/* `flags` holds the bits for stalls, errors and overflow. */
static inline uint32_t status_word(enum status_state state, unsigned queued, unsigned bd,
                                   uint32_t flags)
{
    return flags | field_put(STATUS_STATE, state) | field_put(STATUS_QUEUE_SIZE, queued) |
           field_put(STATUS_BD, bd) | (state != STATUS_IS_IDLE || queued ? STATUS_RUNNING : 0);
}

#define COUNT_POP_WORDS BITS(17, 0)
#define COUNT_POP_BD BITS(29, 24)
#define COUNT_POP_LAST BIT(30)
#define COUNT_POP_VALID BIT(31)

#define LOCK_VALUE BITS(5, 0)
/* In the word offset of a read, as aie-rt makes it (locks/xaie_locks_aieml.c). */
#define LOCK_REQUEST_VALUE BITS(6, 0)
#define LOCK_REQUEST_ACQUIRE BIT(7)

#define PORT_ENABLE BIT(31)
#define PORT_PACKET BIT(30)
#define MASTER_DROP_HEADER BIT(7)
#define MASTER_SLAVE BITS(4, 0)   /* circuit mode */
#define MASTER_ARBITER BITS(2, 0) /* packet mode */
#define MASTER_SELECTS BITS(6, 3) /* packet mode: a bit for each select value */
#define SLOT_ID BITS(28, 24)
#define SLOT_MASK BITS(20, 16)
#define SLOT_ENABLE BIT(8)
#define SLOT_SELECT BITS(5, 4)
#define SLOT_ARBITER BITS(2, 0)
#define MERGE_ENABLE BIT(0)

#define CORE_ENABLE BIT(0)
#define CORE_RESET BIT(1)
#define CORE_DONE BIT(20)

/* A packet header (AM020, table 2). */
#define HEADER_ID BITS(4, 0)
#define HEADER_TYPE BITS(14, 12)
#define HEADER_ROW BITS(20, 16)
#define HEADER_COLUMN BITS(27, 21)
#define HEADER_PARITY BIT(31) /* makes the number of set bits odd */

/* The word after a control packet's stream header (mlir-aie, AIETargetNPU.cpp). */
#define COMMAND_OFFSET BITS(19, 0)
#define COMMAND_WORDS BITS(21, 20) /* minus 1 */
#define COMMAND_OPERATION BITS(23, 22)
#define COMMAND_REPLY_ID BITS(28, 24)
enum { COMMAND_WRITE, COMMAND_READ, COMMAND_WRITE_AND_REPLY };

static inline uint32_t with_parity(uint32_t word)
{
    return word | (__builtin_parity(word) ? 0 : HEADER_PARITY);
}

static inline uint32_t packet_header(struct tile source, unsigned type, unsigned id)
{
    return with_parity(field_put(HEADER_COLUMN, source.col) | field_put(HEADER_ROW, source.row) |
                       field_put(HEADER_TYPE, type) | field_put(HEADER_ID, id));
}

/* Lock values in BDs and requests are 7-bit two's complement. */
static inline int lock_operand(uint32_t bits)
{
    return (int)(bits & 0x3F) - (int)(bits & 0x40);
}

#endif
