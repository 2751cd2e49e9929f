/* Stream switch ports. A slave takes words into the switch and a master sends them out. */
#ifndef AIESIM_MODEL_PORTS_H
#define AIESIM_MODEL_PORTS_H

#include "model/registers.h"

/* Numbered as in the aie dialect. */
enum bundle {
    BUNDLE_CORE,
    BUNDLE_DMA,
    BUNDLE_FIFO,
    BUNDLE_SOUTH,
    BUNDLE_WEST,
    BUNDLE_NORTH,
    BUNDLE_EAST,
    BUNDLE_PLIO,
    BUNDLE_NOC,
    BUNDLE_TRACE,
    BUNDLE_CONTROL,
    BUNDLE_COUNT,
};

_Static_assert(BUNDLE_SOUTH == BUNDLE_FIFO + 1 && BUNDLE_WEST == BUNDLE_SOUTH + 1 &&
                   BUNDLE_NORTH == BUNDLE_SOUTH + 2 && BUNDLE_EAST == BUNDLE_SOUTH + 3,
               "code compares by order: the FIFO, then the sides clockwise");

enum port_side { MASTER, SLAVE };
enum { MAX_PORTS = 25 }; /* of one side of a switch: the size of arrays */
/* AM025: the slot, master and Mux_Config registers. */
enum { SLOTS = 4, ARBITERS = 6, SELECTS = 4, MUX_DMA = 1 };

struct port {
    enum bundle bundle;
    unsigned channel;
};

/* The port's register index, or -1 if the tile has no such port. */
int port_index(const struct tile_spec *tile, enum port_side side, struct port port);
/* The inverse; the bundle is BUNDLE_COUNT past the last port. */
struct port port_at(const struct tile_spec *tile, enum port_side side, unsigned index);
const char *bundle_name(enum bundle bundle);

/* A shim's DMA channels join its switch at South ports, when their mux field holds MUX_DMA. */
struct shim_dma_port {
    unsigned south;
    uint32_t mux_field; /* of REG_DEMUX for S2MM, of REG_MUX for MM2S */
};

struct port_map {
    struct port_range {
        uint8_t first, count;                            /* register indices */
    } ranges[2][BUNDLE_COUNT];                           /* by side */
    struct shim_dma_port shim_dma[2][MAX_SHIM_CHANNELS]; /* by direction, then channel */
};

static inline bool mux_joins_channel(const struct tile_spec *shim, uint32_t mux,
                                     enum direction direction, unsigned channel)
{
    return field_get(shim->ports->shim_dma[direction][channel].mux_field, mux) == MUX_DMA;
}

/* The port of the switch itself: for a shim's channel a South port, else the same one. */
struct port port_in_switch(const struct tile_spec *tile, enum port_side side, struct port port);

/* A shim's channels are BUNDLE_DMA here; its token exit is South TOKEN_SOUTH_PORT. */
struct flow_end {
    struct tile tile;
    struct port port;
};

/* The port of the next tile that a port faces. A port that faces no tile is returned as it is. */
struct flow_end port_facing(struct flow_end end);

/* Tokens reach the firmware through this South master of a shim (mlir-aie, PR 1691). */
enum { TOKEN_SOUTH_PORT = 0 };

#endif
