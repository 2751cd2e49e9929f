/* AIE2 (npu1) and AIE2P (npu2), whose tiles differ only where noted. Sources:
 *   AM020, AM025  AMD's AIE-ML architecture manual and register reference
 *   aie-rt        driver/src/global: xaiemlgbl_params.h, xaie2pgbl_params.h and *_reginit.c
 *   mlir-aie      AIETargetModel.h and .cpp */
#include "model/generations/describe.h"
#include "model/isa/isa.h"

/* clang-format off */
#define BD_LAYOUT(X) /*  shim           mem            core; AM025 */ \
    X(LENGTH,            AT(0, 31,  0), AT(0, 16,  0), AT(0, 13,  0)) \
    X(ADDRESS,           AT(1, 31,  0), AT(1, 18,  0), AT(0, 27, 14)) \
    X(ADDRESS_HIGH,      AT(2, 15,  0), ABSENT,        ABSENT) \
    X(PACKET,            AT(2, 30, 30), AT(0, 31, 31), AT(1, 30, 30)) \
    X(PACKET_ID,         AT(2, 23, 19), AT(0, 27, 23), AT(1, 23, 19)) \
    X(PACKET_TYPE,       AT(2, 18, 16), AT(0, 30, 28), AT(1, 18, 16)) \
    X(OUT_OF_ORDER_ID,   AT(2, 29, 24), AT(0, 22, 17), AT(1, 29, 24)) \
    X(D0_STEP,           AT(3, 19,  0), AT(2, 16,  0), AT(2, 12,  0)) \
    X(D1_STEP,           AT(4, 19,  0), AT(3, 16,  0), AT(2, 25, 13)) \
    X(D2_STEP,           AT(5, 19,  0), AT(4, 16,  0), AT(3, 12,  0)) \
    X(D3_STEP,           ABSENT,        AT(5, 16,  0), ABSENT) \
    X(D0_WRAP,           AT(3, 29, 20), AT(2, 26, 17), AT(3, 20, 13)) \
    X(D1_WRAP,           AT(4, 29, 20), AT(3, 26, 17), AT(3, 28, 21)) \
    X(D2_WRAP,           ABSENT,        AT(4, 26, 17), ABSENT) \
    X(D0_PAD_BEFORE,     ABSENT,        AT(1, 31, 26), ABSENT) \
    X(D1_PAD_BEFORE,     ABSENT,        AT(3, 31, 27), ABSENT) \
    X(D2_PAD_BEFORE,     ABSENT,        AT(4, 30, 27), ABSENT) \
    X(D0_PAD_AFTER,      ABSENT,        AT(5, 22, 17), ABSENT) \
    X(D1_PAD_AFTER,      ABSENT,        AT(5, 27, 23), ABSENT) \
    X(D2_PAD_AFTER,      ABSENT,        AT(5, 31, 28), ABSENT) \
    X(ITERATION_STEP,    AT(6, 19,  0), AT(6, 16,  0), AT(4, 12,  0)) \
    X(ITERATION_WRAP,    AT(6, 25, 20), AT(6, 22, 17), AT(4, 18, 13)) \
    X(ITERATION_CURRENT, AT(6, 31, 26), AT(6, 28, 23), AT(4, 24, 19)) \
    X(COMPRESSION,       ABSENT,        AT(4, 31, 31), AT(1, 31, 31)) \
    X(NO_TLAST,          AT(7, 31, 31), AT(2, 31, 31), AT(5, 31, 31)) \
    X(NEXT,              AT(7, 30, 27), AT(1, 25, 20), AT(5, 30, 27)) \
    X(USE_NEXT,          AT(7, 26, 26), AT(1, 19, 19), AT(5, 26, 26)) \
    X(VALID,             AT(7, 25, 25), AT(7, 31, 31), AT(5, 25, 25)) \
    X(ACQUIRE,           AT(7, 12, 12), AT(7, 15, 15), AT(5, 12, 12)) \
    X(ACQUIRE_LOCK,      AT(7,  3,  0), AT(7,  7,  0), AT(5,  3,  0)) \
    X(ACQUIRE_VALUE,     AT(7, 11,  5), AT(7, 14,  8), AT(5, 11,  5)) \
    X(RELEASE_LOCK,      AT(7, 16, 13), AT(7, 23, 16), AT(5, 16, 13)) \
    X(RELEASE_VALUE,     AT(7, 24, 18), AT(7, 30, 24), AT(5, 24, 18)) \
    X(BURST,             AT(4, 31, 30), ABSENT,        ABSENT) \
    X(SECURE,            AT(3, 30, 30), ABSENT,        ABSENT) \
    X(SMID,              AT(5, 31, 28), ABSENT,        ABSENT) \
    X(AXCACHE,           AT(5, 27, 24), ABSENT,        ABSENT) \
    X(AXQOS,             AT(5, 23, 20), ABSENT,        ABSENT)

#define FIELDS /* AM025 */ \
    .queue_repeat = BITS(23, 16), .queue_token = BIT(31), \
    .control_reset = BIT(1), .control_pause_stream = BIT(2), .control_out_of_order = BIT(3), \
    .control_compression = BIT(4), .control_controller_id = BITS(15, 8), .control_finish_on_tlast = BITS(17, 16), \
    .status_state = BITS(1, 0), .status_queue_size = BITS(22, 20), .status_bd = BITS(29, 24), \
    .status_flags = {[FLAG_STALLED_ACQUIRE] = BIT(2), [FLAG_STALLED_RELEASE] = BIT(3), \
        [FLAG_STALLED_STREAM] = BIT(4), [FLAG_STALLED_TOKEN] = BIT(5), [FLAG_ERROR_LOCK] = BIT(8), \
        [FLAG_ERROR_MEMORY] = BIT(9), [FLAG_ERROR_BD_UNAVAILABLE] = BIT(10), [FLAG_ERROR_BD_INVALID] = BIT(11), \
        [FLAG_ERROR_LENGTH] = BIT(12), [FLAG_OVERFLOW] = BIT(18), [FLAG_RUNNING] = BIT(19)}, \
    .count_pop_words = BITS(17, 0), .count_pop_bd = BITS(29, 24), .count_pop_last = BIT(30), .count_pop_valid = BIT(31), \
    .lock_value = BITS(5, 0), .port_enable = BIT(31), .port_packet = BIT(30), .master_drop_header = BIT(7), \
    .master_slave = BITS(4, 0), .master_arbiter = BITS(2, 0), .master_selects = BITS(6, 3), \
    .slot_id = BITS(28, 24), .slot_mask = BITS(20, 16), .slot_enable = BIT(8), .slot_select = BITS(5, 4), \
    .slot_arbiter = BITS(2, 0), .merge_enable = BIT(0), .core_enable = BIT(0), .core_reset = BIT(1), .core_done = BIT(20)

/* In the order of AM025's switch registers. The mux fields are of Mux_Config and Demux_Config. */
static const struct port_map /* core, DMA, FIFO, south, west, north, east */
    shim_ports = {{{{0},    {0},    {1, 1}, {2, 6}, {8, 4},  {12, 6}, {18, 4}, [BUNDLE_CONTROL] = {0, 1}},
                   {{0},    {0},    {1, 1}, {2, 8}, {10, 4}, {14, 4}, {18, 4}, [BUNDLE_TRACE] = {22, 1}, {0, 1}}},
                  {[S2MM] = {{2, BITS(5, 4)}, {3, BITS(7, 6)}}, [MM2S] = {{3, BITS(11, 10)}, {7, BITS(15, 14)}}}},
    mem_ports = {.ranges =
                  {{{0},    {0, 6}, {0},    {7, 4}, {0},     {11, 6}, {0},     [BUNDLE_CONTROL] = {6, 1}},
                   {{0},    {0, 6}, {0},    {7, 6}, {0},     {13, 4}, {0},     [BUNDLE_TRACE] = {17, 1}, {6, 1}}}},
    core_ports = {.ranges =
                  {{{0, 1}, {1, 2}, {4, 1}, {5, 4}, {9, 4},  {13, 6}, {19, 4}, [BUNDLE_CONTROL] = {3, 1}},
                   {{0, 1}, {1, 2}, {4, 1}, {5, 6}, {11, 4}, {15, 4}, {19, 4}, [BUNDLE_TRACE] = {23, 2}, {3, 1}}}};
/* clang-format on */

/* Offsets are from aie-rt. */
static const struct reg_block shim_blocks[] = {
    {REG_BD, S2MM, 0x1D000, 16, 32, 8},
    CHANNELS(S2MM, 2, 0x1D200, 0x1D220),
    CHANNELS(MM2S, 2, 0x1D210, 0x1D228),
    {REG_WRITE_COUNT, S2MM, 0x1D230, 2, 4, 1},
    {REG_COUNT_POP, S2MM, 0x1D238, 2, 4, 1},
    {REG_LOCK, S2MM, 0x14000, 16, 16, 1},
    RANGE(REG_LOCK_FLAGS, 0x14100, 0x14130),
    {REG_LOCK_REQUEST, S2MM, 0x40000, 16, 0x400, 256},
    ONE(REG_MUX, 0x1F000),
    ONE(REG_DEMUX, 0x1F004),
    SWITCH(0x3F000, 22, 23),
    ONE(REG_TILE_CONTROL, 0x36030),
    ONE(REG_TILE_CONTROL, 0xFFF40), /* AIE2P */
    ONE(REG_COLUMN_RESET, 0xFFF28),
    RANGE(REG_MONITOR, 0x15000, 0x15020),
    RANGE(REG_MONITOR, 0x33000, 0x33010), /* widths of ports to the PL, which an NPU lacks */
    RANGE(REG_MONITOR, 0x31000, 0x31100),
    RANGE(REG_MONITOR, 0x34000, 0x35100),
    {0},
};

static const struct reg_block mem_blocks[] = {
    {REG_BD, S2MM, 0xA0000, 48, 32, 8},
    CHANNELS(S2MM, 6, 0xA0600, 0xA0660),
    CHANNELS(MM2S, 6, 0xA0630, 0xA0680),
    {REG_WRITE_COUNT, S2MM, 0xA06B0, 6, 4, 1},
    {REG_COUNT_POP, S2MM, 0xA06C8, 6, 4, 1},
    {REG_PAD_VALUE, MM2S, 0xA06E0, 6, 4, 1}, /* AIE2P */
    {REG_LOCK, S2MM, 0xC0000, 64, 16, 1},
    RANGE(REG_LOCK_FLAGS, 0xC0400, 0xC0430),
    {REG_LOCK_REQUEST, S2MM, 0xD0000, 64, 0x400, 256},
    RANGE(REG_DATA_MEMORY, 0, 0x80000),
    SWITCH(0xB0000, 17, 18),
    ONE(REG_TILE_CONTROL, 0x96030),
    ONE(REG_TILE_CONTROL, 0xFFF20), /* AIE2P */
    RANGE(REG_MONITOR, 0x91000, 0x91100),
    RANGE(REG_MONITOR, 0x94000, 0x94600),
    ONE(REG_MONITOR, 0xA06A0),
    {0},
};

static const struct reg_block core_blocks[] = {
    {REG_BD, S2MM, 0x1D000, 16, 32, 6},
    CHANNELS(S2MM, 2, 0x1DE00, 0x1DF00),
    CHANNELS(MM2S, 2, 0x1DE10, 0x1DF10),
    {REG_WRITE_COUNT, S2MM, 0x1DF18, 2, 4, 1},
    {REG_COUNT_POP, S2MM, 0x1DF20, 2, 4, 1},
    {REG_LOCK, S2MM, 0x1F000, 16, 16, 1},
    RANGE(REG_LOCK_FLAGS, 0x1F100, 0x1F130),
    {REG_LOCK_REQUEST, S2MM, 0x40000, 16, 0x400, 256},
    RANGE(REG_DATA_MEMORY, 0, 0x10000),
    RANGE(REG_PROGRAM_MEMORY, 0x20000, 0x24000),
    ONE(REG_CORE_CONTROL, 0x32000),
    ONE(REG_CORE_STATUS, 0x32004),
    ONE(REG_PROCESSOR_BUS, 0x32038),
    SWITCH(0x3F000, 23, 25),
    ONE(REG_TILE_CONTROL, 0x36030),
    ONE(REG_TILE_CONTROL, 0x60020), /* AIE2P */
    RANGE(REG_MONITOR, 0x11000, 0x11100),
    RANGE(REG_MONITOR, 0x14000, 0x14600),
    RANGE(REG_MONITOR, 0x31500, 0x31600),
    RANGE(REG_MONITOR, 0x32034, 0x32038), /* which error halts the core */
    ONE(REG_CASCADE_CONTROL, 0x36060),
    RANGE(REG_MONITOR, 0x34000, 0x34600),
    {0},
};

/* clang-format off */
/* Counts are from AM020, chapters 2, 3 and 5; the depth of a queue is from AM025. */
static const struct tile_spec
    shim = {TILE_SHIM, "shim", .channels = 2, .bds = 16, .bd_words = 8, .locks = 16, .dimensions = 3,
            .queue_depth = 4, .queue_bd = BITS(3, 0), .bd = {BD_LAYOUT(SHIM_PLACE)}, shim_blocks, &shim_ports, FIELDS},
    mem  = {TILE_MEM, "mem", .channels = 6, .bds = 48, .bd_words = 8, .locks = 64, .dimensions = 4,
            .banks = 8, .memory_bytes = 512 << 10, .neighbour_channels = 4, .splits_bds = true,
            .queue_depth = 4, .queue_bd = BITS(5, 0), .bd = {BD_LAYOUT(MEM_PLACE)}, mem_blocks, &mem_ports, FIELDS},
    core = {TILE_CORE, "core", .channels = 2, .bds = 16, .bd_words = 6, .locks = 16, .dimensions = 3,
            .banks = 4, .memory_bytes = 64 << 10,
            .queue_depth = 4, .queue_bd = BITS(3, 0), .bd = {BD_LAYOUT(CORE_PLACE)}, core_blocks, &core_ports, FIELDS};

/* Devices and controller ids are mlir-aie's. "npu" and "ipu" are Phoenix under its early names,
 * with all five columns; its streams count them from the partition's first. */
#define NPU(name, generation, columns) {name, &(generation), columns, 6, 1, true, (1U << (columns)) - 1}
static const struct device aie2_devices[] = {
    NPU("npu1_1col", aie2, 1), NPU("npu1_2col", aie2, 2), NPU("npu1_3col", aie2, 3),
    NPU("npu1", aie2, 4), NPU("npu1_4col", aie2, 4), NPU("npu", aie2, 5), NPU("ipu", aie2, 5),
    {"xcve2302", &aie2, 17, 4, 1, false, 0xCCC},
    {"xcve2802", &aie2, 38, 11, 2, false, 0xCC0C0C0CC},
    {0},
}, aie2p_devices[] = {
    NPU("npu2_1col", aie2p, 1), NPU("npu2_2col", aie2p, 2), NPU("npu2_3col", aie2p, 3),
    NPU("npu2_4col", aie2p, 4), NPU("npu2_5col", aie2p, 5), NPU("npu2_6col", aie2p, 6),
    NPU("npu2_7col", aie2p, 7), NPU("npu2", aie2p, 8),
    {"xcve3858", &aie2p, 36, 7, 2, false, 0xFFFFFFFFF},
    {0},
};
/* clang-format on */

/* docs/timing.md gives the sources of the defaults. Clock steps are amd/xdna-driver's
 * (npu1_regs.c, npu4_regs.c). */
#define NPU1_DEFAULT(name, clock, npu1, npu2, meaning) npu1,
#define NPU2_DEFAULT(name, clock, npu1, npu2, meaning) npu2,
static const struct timing_spec aie2_timing = {
    {TIMING_PARAMETERS(NPU1_DEFAULT)},
    {1800, 1800, 1028, 800}, /* performance, turbo, balanced, saver */
    {{800, 400}, {1024, 600}, {1309, 720}, {1600, 847}, {1800, 847}},
};
static const struct timing_spec aie2p_timing = {
    {TIMING_PARAMETERS(NPU2_DEFAULT)},
    {1800, 1810, 1267, 800}, /* performance, turbo, balanced, saver */
    {{792, 396}, {1056, 600}, {1152, 792}, {1267, 975}, {1408, 1056}, {1584, 1152}, {1800, 1267}},
};

const struct generation aie2 = {
    .name = "npu1",
    .stream_code = 3,
    .longest_burst_code = 2,
    .controller_ids = {15, 26, 27, 29, 30, 31},
    .tiles = {&shim, &mem, &core},
    .timing = &aie2_timing,
    .isa = &aie2_isa,
    .vector_bytes = 32,
    /* Partitions start at physical column 1 (first_col in amd/xdna-driver). */
    .quirks = {.has_column_to_the_west = true},
    .devices = aie2_devices,
};

const struct generation aie2p = {
    .name = "npu2",
    .stream_code = 4,
    .longest_burst_code = 3,
    .controller_ids = {15, 26, 27, 29, 30, 31},
    .tiles = {&shim, &mem, &core},
    .timing = &aie2p_timing,
    .isa = &aie2p_isa,
    .vector_bytes = 64,
    /* mlir-aie gave it a header of its own in March 2025. */
    .quirks = {.has_pad_value = true,
               .polls_no_versal_shim = true,
               .joins_control_packets = true,
               .early_streams_claim = &aie2},
    .devices = aie2p_devices,
};
