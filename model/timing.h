/* Timing parameters. Each is the scenario key timing.NAME; docs/timing.md gives the sources. */
#ifndef AIESIM_MODEL_TIMING_H
#define AIESIM_MODEL_TIMING_H

#include "model/device.h"

/* Whose clock a cost follows. The defaults below are for an array clock of 1800 MHz. */
enum timing_clock { BY_ARRAY, BY_FIRMWARE, BY_HOST };

/* clang-format off */
#define TIMING_PARAMETERS(X) /* name, clock, npu1, npu2, meaning; in array cycles unless it says otherwise */ \
    X(clock_mhz,          ARRAY,    1800,  1800,  "the array clock; the defaults of controller and host costs follow it") \
    X(write,              FIRMWARE, 125,   180,   "a register write") \
    X(push,               FIRMWARE, 125,   270,   "a write to a task queue") \
    X(block_write,        FIRMWARE, 125,   60,    "a block write, before its words") \
    X(block_write_word,   FIRMWARE, 16,    10.5,  "each word of a block write") \
    X(mask_write,         FIRMWARE, 260,   360,   "a masked write") \
    X(patch,              FIRMWARE, 680,   360,   "an address patch") \
    X(sync,               FIRMWARE, 620,   540,   "a sync whose token is there, for each column") \
    X(poll,               FIRMWARE, 135,   180,   "one read of a mask poll") \
    X(token_interrupt,    FIRMWARE, 2550,  2050,  "controller time lost to each token that arrives") \
    X(sync_wake,          FIRMWARE, 3170,  2500,  "from a token to the next instruction, for a waiting sync") \
    X(first_sync_wake,    FIRMWARE, 10000, 2500,  "the same, the first time in a dispatch") \
    X(pdi_load,           FIRMWARE, 72000, 72000, "the reset part of a PDI load") \
    X(head_start,         ARRAY,    30000, 30000, "how long cores run before the first instruction") \
    X(stream_bytes,       ARRAY,    4,     8,     "bytes a cycle on a stream") \
    X(core_stream_bytes,  ARRAY,    4,     4,     "bytes a cycle at a core's stream port") \
    X(task_start,         ARRAY,    6,     6,     "from a push to the first BD, on a mem or core tile") \
    X(next_bd,            ARRAY,    1,     1,     "from one BD to the next") \
    X(lock_wake,          ARRAY,    2,     2,     "from a lock's release until its waiter moves") \
    X(core_lock,          ARRAY,    4,     4,     "a lock operation in a core, with its bookkeeping") \
    X(core_op,            ARRAY,    1,     1,     "a scalar operation in a core") \
    X(kernel,             ARRAY,    1000,  1000,  "a call of an external kernel whose cost is not given") \
    X(switch_onward,      ARRAY,    4,     4,     "crossing a switch towards another tile") \
    X(switch_local,       ARRAY,    3,     3,     "crossing a switch to one of its own ports") \
    X(arbitrate,          ARRAY,    1,     1,     "granting a packet its arbiter") \
    X(token_row,          ARRAY,    4,     4,     "a token's travel, for each row") \
    X(shim_efficiency,    ARRAY,    0.96,  0.96,  "the share of the stream rate that a shim sustains") \
    X(read_latency,       HOST,     540,   540,   "a shim MM2S task's wait for its first byte") \
    X(first_read,         HOST,     2000,  2000,  "more, on a channel's first task") \
    X(first_read_decay,   ARRAY,    0.33,  0.33,  "what is left of that on each later task") \
    X(write_latency,      HOST,     315,   315,   "a shim S2MM task's fixed cost") \
    X(first_write,        HOST,     1260,  1260,  "the least time of a channel's first S2MM task") \
    X(host_read_bytes,    ARRAY,    16,    32,    "bytes a cycle, all reads of host memory together") \
    X(host_write_bytes,   ARRAY,    16,    32,    "bytes a cycle, all writes together") \
    X(host_total_bytes,   ARRAY,    32,    42,    "bytes a cycle, reads and writes together") \
    X(host_run_ns,        ARRAY,    7,     0,     "least nanoseconds for each row of a strided shim BD") \
    X(host_page_ns,       ARRAY,    12.5,  0,     "more, for each 4 KiB page that those rows enter") \
    X(host_runs,          ARRAY,    4,     4,     "such rows that host memory serves at once, each way") \
    X(aliased_rows_bytes, ARRAY,    0,     8.3,   "bytes a cycle from one DRAM channel, which holds short rows 4 KiB apart; 0: no limit") \
    X(short_burst_rate,   ARRAY,    1,     0.84,  "the share of the host's rate left with 64-byte bursts") \
    X(uncached_rate,      ARRAY,    1,     0.5,   "the share of the host's rate left with AxCache 0") \
    X(dispatch_us,        ARRAY,    155,   75,    "host microseconds around each dispatch") \
    X(watchdog_us,        ARRAY,    2e6,   2e6,   "microseconds after which the driver kills a dispatch") \
    X(switch_words,       ARRAY,    8,     16,    "words that a switch holds on the way to another tile") \
    X(last_switch_words,  ARRAY,    6,     12,    "words that the last switch of a route holds") \
    X(intake_words,       ARRAY,    16,    32,    "words that an S2MM channel takes in while it waits for a lock") \
    X(shim_lookahead,     ARRAY,    0.5,   0.5,   "1: a shim MM2S channel holds a sixth task; 0: it drops it; between: not known") \
    X(token_depth,        ARRAY,    0,     0,     "tokens that a channel may have waiting; 0: no limit")
/* clang-format on */

#define TIMING_MEMBER(name, clock, npu1, npu2, meaning) double name;
struct timing {
    TIMING_PARAMETERS(TIMING_MEMBER)
};

enum power_mode { POWER_PERFORMANCE, POWER_TURBO, POWER_BALANCED, POWER_SAVER, POWER_MODES };

struct timing_spec {
    struct timing defaults;
    double power_mode_mhz[POWER_MODES];
    struct clock_step {
        double array, firmware; /* MHz */
    } steps[8];                 /* the driver sets both together; ends with a zeroed one */
};

/* The defaults under another array clock, where the controller and the host take other numbers of
 * array cycles. */
struct timing timing_at_clock(const struct generation *generation, double mhz);

static inline double *timing_value(struct timing *timing, size_t offset)
{
    return (double *)((char *)timing + offset);
}

/* In cycles. That is later than any run ends, so a longer computation is as good as endless. */
#define LONGEST_COMPUTE (UINT64_C(1) << 42)

#endif
