/* Timing parameters. Each is the scenario key timing.NAME; docs/timing.md gives the sources. */
#ifndef AIESIM_MODEL_TIMING_H
#define AIESIM_MODEL_TIMING_H

#include "model/device.h"

/* clang-format off */
#define TIMING_PARAMETERS(X) /* name, npu1, npu2, meaning; in array cycles unless it says otherwise */ \
    X(clock_mhz,           1800,  1800,  "the array clock") \
    X(write,               100,   180,   "a register write") \
    X(push,                100,   270,   "a write to a task queue") \
    X(block_write,         100,   60,    "a block write, before its words") \
    X(block_write_word,    13,    10.5,  "each word of a block write") \
    X(mask_write,          210,   360,   "a masked write") \
    X(patch,               550,   360,   "an address patch") \
    X(sync,                500,   540,   "a sync whose token is there, for each column") \
    X(poll,                110,   180,   "one read of a mask poll") \
    X(token_interrupt,     2050,  0,     "controller time lost to each token that arrives") \
    X(sync_wake,           2550,  2500,  "from a token to the next instruction, for a waiting sync") \
    X(first_sync_wake,     8100,  2500,  "the same, the first time in a dispatch") \
    X(pdi_load,            72000, 72000, "the reset part of a PDI load") \
    X(head_start,          30000, 30000, "how long cores run before the first instruction") \
    X(stream_bytes,        4,     8,     "bytes a cycle on a stream") \
    X(core_stream_bytes,   4,     4,     "bytes a cycle at a core's stream port") \
    X(task_start,          6,     6,     "from a push to the first BD, on a mem or core tile") \
    X(next_bd,             1,     1,     "from one BD to the next") \
    X(lock_wake,           2,     2,     "from a lock's release until its waiter moves") \
    X(core_lock,           4,     4,     "a lock operation in a core, with its bookkeeping") \
    X(core_op,             1,     1,     "a scalar operation in a core") \
    X(kernel,              1000,  1000,  "a call of an external kernel whose cost is not given") \
    X(switch_onward,       4,     4,     "crossing a switch towards another tile") \
    X(switch_local,        3,     3,     "crossing a switch to one of its own ports") \
    X(arbitrate,           1,     1,     "granting a packet its arbiter") \
    X(token_row,           4,     4,     "a token's travel, for each row") \
    X(shim_efficiency,     0.96,  0.96,  "the share of the stream rate that a shim sustains") \
    X(read_latency,        300,   540,   "a shim MM2S task's wait for its first byte") \
    X(first_read,          1100,  2000,  "more, on a channel's first task") \
    X(first_read_decay,    0.33,  0.33,  "what is left of that on each later task") \
    X(write_latency,       175,   315,   "a shim S2MM task's fixed cost") \
    X(first_write,         700,   1260,  "the least time of a channel's first S2MM task") \
    X(host_read_bytes,     16,    32,    "bytes a cycle, all reads of host memory together") \
    X(host_write_bytes,    16,    32,    "bytes a cycle, all writes together") \
    X(host_total_bytes,    32,    42,    "bytes a cycle, reads and writes together") \
    X(host_run_ns,         27,    0,     "least nanoseconds for each contiguous run of a strided BD") \
    X(aliased_rows_bytes,  0,     8.3,   "bytes a cycle in all for short rows 4 KiB apart; 0: no limit") \
    X(short_burst_rate,    1,     0.84,  "the share of the rate left with 64-byte bursts") \
    X(uncached_rate,       1,     0.5,   "the share of the rate left with AxCache 0") \
    X(dispatch_us,         170,   75,    "host microseconds around each dispatch") \
    X(watchdog_us,         2e6,   2e6,   "microseconds after which the driver kills a dispatch") \
    X(switch_words,        8,     16,    "words that a switch holds on the way to another tile") \
    X(last_switch_words,   6,     12,    "words that the last switch of a route holds") \
    X(intake_words,        16,    32,    "words that an S2MM channel takes in while it waits for a lock") \
    X(shim_lookahead,      0.5,   0.5,   "1: a shim MM2S channel holds a sixth task; 0: it drops it; between: not known") \
    X(token_depth,         0,     0,     "tokens that a channel may have waiting; 0: no limit")
/* clang-format on */

#define TIMING_MEMBER(name, npu1, npu2, meaning) double name;
struct timing {
    TIMING_PARAMETERS(TIMING_MEMBER)
};

struct timing_parameter {
    const char *name, *meaning;
    size_t offset;      /* in struct timing */
    double defaults[2]; /* by enum arch */
};

extern const struct timing_parameter timing_parameters[];
extern const size_t timing_parameter_count;

struct timing timing_defaults(enum arch arch);

static inline double *timing_value(struct timing *timing, const struct timing_parameter *parameter)
{
    return (double *)((char *)timing + parameter->offset);
}

#endif
