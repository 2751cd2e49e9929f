/* Host memory bandwidth, shared by the chunks in flight.
 *
 * When they ask for more than there is, all slow down alike. So reads and writes each get a clock
 * that runs slow by that factor, and a chunk ends at a fixed time on its clock. */
#ifndef AIESIM_SIM_SCHEDULE_HOST_SHARE_H
#define AIESIM_SIM_SCHEDULE_HOST_SHARE_H

#include "sim/engine/machine.h"

#define NEVER UINT64_MAX

struct host_chunk {
    double ends;    /* on its pool's clock */
    double load[2]; /* bytes a cycle, by enum direction */
    struct actor *sender;
    ticks ticket;
};

struct host_pool {
    double clock, speed, demand;
    VEC(struct host_chunk) chunks; /* the first to end comes last */
};

struct host_share {
    struct machine *machine;
    struct host_pool pools[2];
    ticks now, due; /* `due`: when the next chunk ends, or NEVER */
    enum direction next;
};

void host_share_init(struct host_share *share, struct machine *machine);
/* `duration` is what the chunk would take with the host to itself. */
void host_share_add(struct host_share *share, ticks now, ticks duration, struct host_chunk chunk);
struct host_chunk host_share_finish(struct host_share *share); /* the one that is due */

#endif
