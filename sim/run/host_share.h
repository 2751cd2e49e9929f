/* Host memory bandwidth, shared by the chunks in flight: when they ask for more than there is, all
 * slow down alike. Everything is an integer, so that a state can come round again exactly. */
#ifndef AIESIM_SIM_RUN_HOST_SHARE_H
#define AIESIM_SIM_RUN_HOST_SHARE_H

#include "sim/chip/machine.h"

#define NEVER UINT64_MAX

enum {
    LOAD_UNIT = 1 << 12,                   /* one byte a cycle */
    MAX_HOST_CHUNKS = 4 * NPU_MAX_COLUMNS, /* each has a shim channel at one end */
};

struct host_chunk {
    ticks left;       /* at full speed */
    uint32_t load[2]; /* by enum direction */
    uint64_t bytes;   /* the same, but with each byte counted once, however costly */
    struct actor *sender;
};

struct host_pool {
    uint64_t demand, bytes, slowness; /* `slowness` is 1 << 16 at full speed */
    uint64_t count;
    struct host_chunk chunks[MAX_HOST_CHUNKS]; /* the first to end comes last; unused ones are 0 */
};

struct host_share {
    struct host_pool pools[2];
    uint32_t in_flight;
    uint64_t next;  /* the pool whose chunk is due */
    ticks now, due; /* `due`: when the next chunk ends, or NEVER */
    uint64_t limits[2], total_limit;
};

void host_share_init(struct host_share *share, const struct timing *timing);
void host_share_add(struct host_share *share, ticks now, struct host_chunk chunk);
struct actor *host_share_finish(struct host_share *share); /* the sender whose chunk is due */
/* Drops the chunks of senders that a reset has stopped. */
void host_share_prune(struct host_share *share, ticks now);

void host_share_map(struct host_share *share, struct state_map *map);
void host_share_resume(struct host_share *share); /* after what is mapped has been restored */

#endif
