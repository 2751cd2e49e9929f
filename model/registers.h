/* The register map: what an address means, and the words that registers and packets hold. */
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

static inline const struct tile_spec *address_spec(const struct device *device, uint32_t address)
{
    return device_tile(device, address_tile(address).row);
}

static inline struct reg reg_at(const struct device *device, uint32_t address)
{
    return reg_decode(address_spec(device, address), address_offset(address));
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

/* All that changes how a channel runs. */
static inline uint32_t control_modes(const struct tile_spec *tile)
{
    return tile->control_reset | tile->control_pause_stream | tile->control_out_of_order |
           tile->control_compression | tile->control_finish_on_tlast;
}

/* What aie-rt polls for an idle channel (dma/xaie_dma_aieml.c). */
static inline uint32_t status_busy(const struct tile_spec *tile)
{
    const uint32_t *flags = tile->status_flags;
    return tile->status_queue_size | flags[FLAG_RUNNING] | flags[FLAG_STALLED_ACQUIRE] |
           flags[FLAG_STALLED_RELEASE] | flags[FLAG_STALLED_STREAM] | flags[FLAG_STALLED_TOKEN];
}

/* The bit that a poll for room tests: the depth of a queue is a power of two. */
static inline uint32_t status_queue_full(const struct tile_spec *tile)
{
    return field_put(tile->status_queue_size, tile->queue_depth);
}

/* The bits that are clear when at most `most` tasks wait, which is one less than a power of two. */
static inline uint32_t status_queue_beyond(const struct tile_spec *tile, unsigned most)
{
    return field_put(tile->status_queue_size, ~most);
}

enum status_state { STATUS_IS_IDLE, STATUS_IS_STARTING, STATUS_IS_RUNNING };

static inline uint32_t status_word(const struct tile_spec *tile, enum status_state state,
                                   unsigned queued, unsigned bd, enum status_flag stall,
                                   enum status_flag error, bool overflowed)
{
    const uint32_t *flags = tile->status_flags;
    return field_put(tile->status_state, state) | field_put(tile->status_queue_size, queued) |
           field_put(tile->status_bd, bd) | flags[stall] | flags[error] |
           (overflowed ? flags[FLAG_OVERFLOW] : 0) |
           (state != STATUS_IS_IDLE || queued ? flags[FLAG_RUNNING] : 0);
}

/* In the word offset of a read, as aie-rt makes it (locks/xaie_locks_aieml.c). */
#define LOCK_REQUEST_VALUE BITS(6, 0)
#define LOCK_REQUEST_ACQUIRE BIT(7)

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
