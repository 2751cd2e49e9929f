/* A generation of the array, as data. model/generations holds the descriptions. */
#ifndef AIESIM_MODEL_GENERATION_H
#define AIESIM_MODEL_GENERATION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum tile_kind { TILE_SHIM, TILE_MEM, TILE_CORE, TILE_KINDS };
enum direction { S2MM, MM2S };

/* The sizes of arrays, not facts of a chip. tests/model holds each description to them. */
enum {
    NPU_MAX_COLUMNS = 8,
    NPU_MAX_ROWS = 6,
    MAX_CHANNELS = 6, /* each way */
    MAX_SHIM_CHANNELS = 2,
    MAX_BDS = 48,
    MAX_SHIM_BDS = 16,
    MAX_LOCKS = 64,
    MAX_QUEUE_DEPTH = 4,
    BD_WORDS = 8,
};

/* Values are as the registers hold them: words, and steps minus 1. ADDRESS counts bytes on a shim,
 * whose low two bits are ignored. */
/* clang-format off */
#define BD_FIELDS(X) \
    X(LENGTH, "length") X(ADDRESS, "address") X(ADDRESS_HIGH, "address_high") X(PACKET, "packet") \
    X(PACKET_ID, "packet_id") X(PACKET_TYPE, "packet_type") X(OUT_OF_ORDER_ID, "out_of_order_id") \
    X(D0_STEP, "d0_step") X(D1_STEP, "d1_step") X(D2_STEP, "d2_step") X(D3_STEP, "d3_step") \
    X(D0_WRAP, "d0_wrap") X(D1_WRAP, "d1_wrap") X(D2_WRAP, "d2_wrap") \
    X(D0_PAD_BEFORE, "d0_pad_before") X(D1_PAD_BEFORE, "d1_pad_before") \
    X(D2_PAD_BEFORE, "d2_pad_before") X(D0_PAD_AFTER, "d0_pad_after") \
    X(D1_PAD_AFTER, "d1_pad_after") X(D2_PAD_AFTER, "d2_pad_after") \
    X(ITERATION_STEP, "iteration_step") X(ITERATION_WRAP, "iteration_wrap") \
    X(ITERATION_CURRENT, "iteration_current") X(COMPRESSION, "compression") \
    X(NO_TLAST, "no_tlast") X(NEXT, "next") X(USE_NEXT, "use_next") X(VALID, "valid") \
    X(ACQUIRE, "acquire") X(ACQUIRE_LOCK, "acquire_lock") X(ACQUIRE_VALUE, "acquire_value") \
    X(RELEASE_LOCK, "release_lock") X(RELEASE_VALUE, "release_value") X(BURST, "burst") \
    X(SECURE, "secure") X(SMID, "smid") X(AXCACHE, "axcache") X(AXQOS, "axqos")
/* clang-format on */
#define BD_FIELD_ENUM(id, name) BD_##id,
enum bd_field { BD_FIELDS(BD_FIELD_ENUM) BD_FIELD_COUNT };

_Static_assert(BD_D3_STEP == BD_D0_STEP + 3 && BD_D2_WRAP == BD_D0_WRAP + 2 &&
                   BD_D2_PAD_BEFORE == BD_D0_PAD_BEFORE + 2 &&
                   BD_D2_PAD_AFTER == BD_D0_PAD_AFTER + 2,
               "the field of dimension d is that of D0 plus d");

struct bd_place {
    uint8_t word;
    uint32_t mask; /* 0: the tile has no such field */
};

/* What one bit of a channel's status register says. */
/* clang-format off */
enum status_flag {
    NO_FLAG, FLAG_RUNNING, FLAG_OVERFLOW,
    FLAG_STALLED_ACQUIRE, FLAG_STALLED_RELEASE, FLAG_STALLED_STREAM, FLAG_STALLED_TOKEN,
    FLAG_ERROR_LOCK, FLAG_ERROR_MEMORY, FLAG_ERROR_BD_UNAVAILABLE, FLAG_ERROR_BD_INVALID,
    FLAG_ERROR_LENGTH, STATUS_FLAGS,
};
/* clang-format on */

struct tile_spec {
    enum tile_kind kind;
    const char *name;
    uint8_t channels, bds, bd_words, locks, dimensions, banks;
    uint8_t queue_depth;        /* waiting tasks; the running one has left the queue */
    uint8_t neighbour_channels; /* so many, from 0, also reach the tiles to the west and east */
    bool splits_bds;            /* even channels have the low half, and odd ones the high */
    uint32_t memory_bytes;
    struct bd_place bd[BD_FIELD_COUNT];
    const struct reg_block *registers; /* model/registers.h; ends with a zeroed block */
    const struct port_map *ports;      /* model/ports.h */

    /* The fields of the other registers, as masks. */
    uint32_t queue_bd, queue_token, queue_repeat; /* runs, minus 1 */
    uint32_t control_reset;        /* a shim has no reset: there it pauses memory traffic */
    uint32_t control_pause_stream; /* shim only */
    uint32_t control_out_of_order, control_compression, control_finish_on_tlast;
    uint32_t control_controller_id;
    uint32_t status_state, status_queue_size, status_bd, status_flags[STATUS_FLAGS];
    uint32_t count_pop_words, count_pop_bd, count_pop_last, count_pop_valid;
    uint32_t lock_value;
    uint32_t port_enable, port_packet, master_drop_header;
    uint32_t master_slave;                   /* circuit mode */
    uint32_t master_arbiter, master_selects; /* packet mode; a bit for each select value */
    uint32_t slot_enable, slot_id, slot_mask, slot_arbiter, slot_select, merge_enable;
    uint32_t core_enable, core_reset, core_done;
};

struct device {
    const char *name;
    const struct generation *generation;
    uint8_t columns, rows, mem_rows; /* row 0 holds shims; then come mem tiles, then cores */
    bool is_npu;                     /* Versal parts can be compiled for, not simulated */
    uint64_t shim_dma_columns;       /* a bit for each column whose shim has a DMA */
};

struct quirks {
    bool has_pad_value;          /* else padding is zeros, whatever REG_PAD_VALUE holds */
    bool has_column_to_the_west; /* a partition's first mem tile has a neighbour there */
    bool polls_no_versal_shim;   /* mlir-aie knows no status register for such a shim */
    bool joins_control_packets;  /* mlir-aie sends those in a row for one tile with one BD */
    const struct generation *early_streams_claim; /* in their headers, in place of this one */
};

struct generation {
    const char *name;    /* also that of its whole NPU, among `devices` */
    uint8_t stream_code; /* in the header of an instruction stream */
    uint8_t longest_burst_code;
    uint8_t vector_bytes;                 /* the most that a core loads or stores at once */
    uint8_t controller_ids[NPU_MAX_ROWS]; /* the packet id that mlir-aie gives each row's tokens */
    const struct tile_spec *tiles[TILE_KINDS];
    const struct timing_spec *timing; /* model/timing.h */
    const struct isa *isa;            /* model/isa/isa.h */
    struct quirks quirks;
    const struct device *devices; /* NPUs first, narrowest first; ends with a zeroed one */
};

extern const struct generation aie2, aie2p;
/* Oldest first; ends with NULL. */
extern const struct generation *const generations[];

#define FOR_EACH_GENERATION(each) \
    for (const struct generation *const *at_ = generations, *each; (each = *at_); at_++)
#define FOR_EACH_DEVICE(each)         \
    FOR_EACH_GENERATION (generation_) \
        for (const struct device *each = generation_->devices; each->name; each++)

#endif
