/* What an image's static DMA programs hold on each tile, read from its register writes. */
#ifndef AIESIM_ALLOC_SEQUENCE_STATICS_H
#define AIESIM_ALLOC_SEQUENCE_STATICS_H

#include "alloc/sequence/channel.h"

struct static_channel {
    unsigned pushes;
    bool out_of_order;
    bd_ids endless;              /* the BDs of a chain that never ends */
    const struct origin *origin; /* where that chain is started */
};

struct static_tile {
    bd_ids held;
    uint32_t words[MAX_BDS][BD_WORDS];
    struct static_channel channels[TILE_CHANNELS];
};

/* Each image is read when it is first asked about. */
struct statics {
    const struct program *program;
    struct arena *arena;
    struct static_tile ***tiles; /* by image, then by tile_slot */
};

/* Never NULL: no image, or a tile without programs, gives an empty one. */
const struct static_tile *static_tile(struct statics *statics, const struct image *image,
                                      struct tile tile);

#endif
