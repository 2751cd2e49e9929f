/* It differs from AIE2 wherever a description can: rows, counts, BD fields, registers and ports. */
#include "tests/model/made_up.h"

#include "model/generations/describe.h"
#include "model/isa/isa.h"

/* clang-format off */
#define BD_LAYOUT(X) /*  shim           mem            core */ \
    X(LENGTH,            AT(3, 31,  2), AT(6, 31, 15), AT(4, 30, 17)) \
    X(ADDRESS,           AT(5, 31,  0), AT(2, 29, 12), AT(3, 13,  0)) \
    X(ADDRESS_HIGH,      AT(6, 15,  0), ABSENT,        ABSENT)        \
    X(PACKET,            AT(6, 16, 16), AT(6,  0,  0), AT(3, 14, 14)) \
    X(PACKET_ID,         AT(6, 21, 17), AT(6,  5,  1), AT(3, 19, 15)) \
    X(PACKET_TYPE,       AT(6, 24, 22), AT(6,  8,  6), AT(3, 22, 20)) \
    X(OUT_OF_ORDER_ID,   AT(6, 30, 25), AT(6, 14,  9), AT(3, 28, 23)) \
    X(D0_STEP,           AT(1, 31, 12), AT(3, 31, 16), AT(1, 12,  0)) \
    X(D1_STEP,           AT(2, 31, 12), AT(3, 15,  0), AT(1, 25, 13)) \
    X(D2_STEP,           AT(4, 31, 12), AT(4, 31, 16), AT(2, 12,  0)) \
    X(D0_WRAP,           AT(1,  9,  0), AT(1,  9,  0), AT(2, 20, 13)) \
    X(D1_WRAP,           AT(2,  9,  0), AT(1, 19, 10), AT(2, 28, 21)) \
    X(ITERATION_STEP,    AT(7, 31, 12), AT(4, 15,  0), AT(5, 31, 19)) \
    X(ITERATION_WRAP,    AT(7,  5,  0), AT(2,  5,  0), AT(5,  5,  0)) \
    X(ITERATION_CURRENT, AT(7, 11,  6), AT(2, 11,  6), AT(5, 11,  6)) \
    X(NO_TLAST,          AT(3,  1,  1), AT(2, 30, 30), AT(4, 31, 31)) \
    X(NEXT,              AT(4,  2,  0), AT(5,  4,  0), AT(4,  3,  0)) \
    X(USE_NEXT,          AT(3,  0,  0), AT(2, 31, 31), AT(6,  0,  0)) \
    X(VALID,             AT(0,  0,  0), AT(0,  0,  0), AT(0,  0,  0)) \
    X(ACQUIRE,           AT(0,  1,  1), AT(0,  1,  1), AT(0,  1,  1)) \
    X(ACQUIRE_LOCK,      AT(0,  5,  2), AT(0,  8,  2), AT(0,  5,  2)) \
    X(ACQUIRE_VALUE,     AT(0, 15,  9), AT(0, 15,  9), AT(0, 15,  9)) \
    X(RELEASE_LOCK,      AT(0, 19, 16), AT(0, 22, 16), AT(0, 19, 16)) \
    X(RELEASE_VALUE,     AT(0, 31, 25), AT(0, 31, 25), AT(0, 31, 25)) \
    X(BURST,             AT(4,  4,  3), ABSENT,        ABSENT)        \
    X(AXCACHE,           AT(4,  8,  5), ABSENT,        ABSENT)

/* No field lies where it does on AIE2. */
#define FIELDS \
    .queue_repeat = BITS(31, 24), .queue_token = BIT(0), \
    .control_reset = BIT(30), .control_pause_stream = BIT(29), .control_out_of_order = BIT(28), \
    .control_compression = BIT(27), .control_controller_id = BITS(7, 0), .control_finish_on_tlast = BITS(25, 24), \
    .status_state = BITS(31, 30), .status_queue_size = BITS(4, 2), .status_bd = BITS(13, 8), \
    .status_flags = {[FLAG_STALLED_ACQUIRE] = BIT(29), [FLAG_STALLED_RELEASE] = BIT(28), \
        [FLAG_STALLED_STREAM] = BIT(27), [FLAG_STALLED_TOKEN] = BIT(26), [FLAG_ERROR_LOCK] = BIT(25), \
        [FLAG_ERROR_MEMORY] = BIT(24), [FLAG_ERROR_BD_UNAVAILABLE] = BIT(23), [FLAG_ERROR_BD_INVALID] = BIT(22), \
        [FLAG_ERROR_LENGTH] = BIT(21), [FLAG_OVERFLOW] = BIT(1), [FLAG_RUNNING] = BIT(0)}, \
    .count_pop_words = BITS(31, 14), .count_pop_bd = BITS(7, 2), .count_pop_last = BIT(1), .count_pop_valid = BIT(0), \
    .lock_value = BITS(13, 8), .port_enable = BIT(0), .port_packet = BIT(1), .master_drop_header = BIT(2), \
    .master_slave = BITS(28, 24), .master_arbiter = BITS(18, 16), .master_selects = BITS(23, 20), \
    .slot_id = BITS(4, 0), .slot_mask = BITS(13, 9), .slot_enable = BIT(31), .slot_select = BITS(17, 16), \
    .slot_arbiter = BITS(22, 20), .merge_enable = BIT(9), .core_enable = BIT(5), .core_reset = BIT(4), .core_done = BIT(3)

static const struct port_map /* core, DMA, FIFO, south, west, north, east */
    shim_ports = {{{{0},     {0},     {0}, {0, 6}, {6, 4}, {10, 6}, {16, 4}, [BUNDLE_CONTROL] = {20, 1}},
                   {{0},     {0},     {0}, {0, 8}, {8, 4}, {12, 4}, {16, 4}, [BUNDLE_CONTROL] = {20, 1}}},
                  {[S2MM] = {{4, BITS(1, 0)}, {5, BITS(3, 2)}}, [MM2S] = {{1, BITS(1, 0)}, {2, BITS(3, 2)}}}},
    mem_ports = {.ranges =
                  {{{0},     {10, 4}, {0}, {0, 4}, {0},    {4, 6},  {0},     [BUNDLE_CONTROL] = {14, 1}},
                   {{0},     {10, 4}, {0}, {0, 6}, {0},    {6, 4},  {0},     [BUNDLE_CONTROL] = {14, 1}}}},
    core_ports = {.ranges =
                  {{{20, 1}, {18, 2}, {0}, {0, 4}, {4, 4}, {8, 6},  {14, 4}, [BUNDLE_CONTROL] = {21, 1}},
                   {{20, 1}, {18, 2}, {0}, {0, 6}, {6, 4}, {10, 4}, {14, 4}, [BUNDLE_CONTROL] = {21, 1}}}};

#define DMA(base, channels, bds, bd_words, locks) \
    {REG_BD, S2MM, base, bds, 64, bd_words}, \
    CHANNELS(S2MM, channels, (base) + 0x1000, (base) + 0x1100), \
    CHANNELS(MM2S, channels, (base) + 0x1200, (base) + 0x1300), \
    {REG_COUNT_POP, S2MM, (base) + 0x1400, channels, 4, 1}, \
    {REG_LOCK, S2MM, (base) + 0x2000, locks, 4, 1}
static const struct reg_block
    shim_blocks[] = {DMA(0x9000, 2, 8, 8, 16), ONE(REG_MUX, 0x100), ONE(REG_DEMUX, 0x200), SWITCH(0x20000, 21, 21), {0}},
    mem_blocks[]  = {DMA(0x50000, 4, 32, 7, 32), RANGE(REG_DATA_MEMORY, 0, 0x40000), SWITCH(0x60000, 15, 15), {0}},
    core_blocks[] = {DMA(0x70000, 2, 16, 7, 16), RANGE(REG_DATA_MEMORY, 0, 0x8000), SWITCH(0x80000, 22, 22),
                     ONE(REG_CORE_CONTROL, 0x38000), ONE(REG_CORE_STATUS, 0x38004), {0}};

static const struct tile_spec
    shim = {TILE_SHIM, "shim", .channels = 2, .bds = 8, .bd_words = 8, .locks = 16, .dimensions = 3,
            .queue_depth = 2, .queue_bd = BITS(6, 4), .bd = {BD_LAYOUT(SHIM_PLACE)}, shim_blocks, &shim_ports, FIELDS},
    mem  = {TILE_MEM, "mem", .channels = 4, .bds = 32, .bd_words = 7, .locks = 32, .dimensions = 3,
            .banks = 4, .memory_bytes = 256 << 10, .neighbour_channels = 4,
            .queue_depth = 2, .queue_bd = BITS(8, 4), .bd = {BD_LAYOUT(MEM_PLACE)}, mem_blocks, &mem_ports, FIELDS},
    core = {TILE_CORE, "core", .channels = 2, .bds = 16, .bd_words = 7, .locks = 16, .dimensions = 3,
            .banks = 2, .memory_bytes = 32 << 10,
            .queue_depth = 4, .queue_bd = BITS(7, 4), .bd = {BD_LAYOUT(CORE_PLACE)}, core_blocks, &core_ports, FIELDS};
/* clang-format on */

#define AS_ON_NPU2(name, clock, npu1, npu2, meaning) npu2,
static const struct timing_spec timing = {
    {TIMING_PARAMETERS(AS_ON_NPU2)}, {1800, 1800, 1200, 900}, {{1800, 900}}};

const struct generation made_up = {
    .name = "npu9",
    .stream_code = 9,
    .longest_burst_code = 1,
    .controller_ids = {20, 21, 22, 23, 24},
    .tiles = {&shim, &mem, &core},
    .timing = &timing,
    .isa = &aie2p_isa,
    .devices = (const struct device[]){{"npu9", &made_up, 2, 5, 2, true, 3}, {0}},
};
