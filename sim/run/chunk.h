/* How many words a sender can move before anything else has to happen, and when they are sent. */
#ifndef AIESIM_SIM_RUN_CHUNK_H
#define AIESIM_SIM_RUN_CHUNK_H

#include "sim/chip/machine.h"

struct chunk {
    uint64_t words;
    ticks began, done;  /* with the host to itself */
    float host_load[2]; /* on host memory for each byte, by enum direction */
};

/* False if no word can move, or if moving some would only fill FIFOs and `fill` is not set. */
bool chunk_plan(struct net *net, bool fill, ticks earliest, struct chunk *chunk);

#endif
