/* A draft's rings: objects in a tile's memory, guarded by a lock of free and one of full ones. */
#ifndef AIESIM_TESTS_ORACLE_DRAFT_BUFFERS_H
#define AIESIM_TESTS_ORACLE_DRAFT_BUFFERS_H

#include "tests/oracle/draft.h"

struct ring {
    struct tile tile;
    int32_t address;
    uint32_t length, depth, objects; /* objects: in each round */
    unsigned phase;
    lock_id free, full;
};

/* `words` pass through it in each round. */
struct ring new_ring(struct draft *draft, struct tile tile, uint32_t words, unsigned phase);
struct ring ring_like(struct draft *draft, const struct ring *other);
/* Has the channel fill or empty it. Returns the channel's words in each round, with padding. */
uint32_t ring_attach(struct draft *draft, const struct ring *ring, actor_id channel);
/* A core that empties one ring into another. Either may be NULL. */
void ring_core(struct draft *draft, const struct ring *inputs, const struct ring *outputs);
/* A join or a distribute: `halves` each move `words` a round, and `whole` twice that. */
void ring_of_halves(struct draft *draft, actor_id whole, const actor_id *halves, uint32_t words);

#endif
