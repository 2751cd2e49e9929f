/* A case of another sort, which tests the objectFIFO checks and not the allocator: a core and one
 * fifo, with counts drawn regardless of each other. The sequence waits for the fifo's DMA to move
 * all that it is set to, and for the core to end, so whichever of them hangs, it does too. */
#ifndef AIESIM_FUZZ_CASE_PROBE_H
#define AIESIM_FUZZ_CASE_PROBE_H

#include "model/arena.h"
#include "model/rng.h"

struct fifo_probe {
    uint8_t acquires;   /* objects in each trip of the core's loop; 0: the case is no probe */
    uint8_t releases;   /* likewise */
    uint8_t trips;      /* 0: endless */
    uint8_t iterations; /* the fifo's iter_count; 0: none */
    bool core_fills;
};

struct fifo_probe draw_probe(struct rng *rng);
const char *print_probe(struct arena *arena, const struct fifo_probe *probe);
/* The ops in its sequence. */
unsigned probe_size(const struct fifo_probe *probe);

#endif
