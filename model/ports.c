#include "model/ports.h"

#include <glib.h>

struct port_range {
    uint8_t first, count;
};

/* clang-format off */
static const struct port_range ranges[TILE_KINDS][2][BUNDLE_COUNT] = {
    /*             core    DMA     FIFO    south   west     north    east */
    [TILE_SHIM] = {{{0},    {0},    {1, 1}, {2, 6}, {8, 4},  {12, 6}, {18, 4}, [BUNDLE_CONTROL] = {0, 1}},
                   {{0},    {0},    {1, 1}, {2, 8}, {10, 4}, {14, 4}, {18, 4}, [BUNDLE_TRACE] = {22, 1}, {0, 1}}},
    [TILE_MEM] =  {{{0},    {0, 6}, {0},    {7, 4}, {0},     {11, 6}, {0},     [BUNDLE_CONTROL] = {6, 1}},
                   {{0},    {0, 6}, {0},    {7, 6}, {0},     {13, 4}, {0},     [BUNDLE_TRACE] = {17, 1}, {6, 1}}},
    [TILE_CORE] = {{{0, 1}, {1, 2}, {4, 1}, {5, 4}, {9, 4},  {13, 6}, {19, 4}, [BUNDLE_CONTROL] = {3, 1}},
                   {{0, 1}, {1, 2}, {4, 1}, {5, 6}, {11, 4}, {15, 4}, {19, 4}, [BUNDLE_TRACE] = {23, 2}, {3, 1}}},
};
/* clang-format on */

const struct shim_dma_port shim_dma_ports[2][2] = {
    [S2MM] = {{2, BITS(5, 4)}, {3, BITS(7, 6)}},
    [MM2S] = {{3, BITS(11, 10)}, {7, BITS(15, 14)}},
};

int port_index(enum tile_kind tile, enum port_side side, struct port port)
{
    struct port_range range = ranges[tile][side][port.bundle];
    return port.channel < range.count ? (int)(range.first + port.channel) : -1;
}

struct port port_at(enum tile_kind tile, enum port_side side, unsigned index)
{
    for (enum bundle bundle = 0; bundle < BUNDLE_COUNT; bundle++) {
        struct port_range range = ranges[tile][side][bundle];
        if (index - range.first < range.count)
            return (struct port){bundle, index - range.first};
    }
    return (struct port){BUNDLE_COUNT, 0};
}

struct port port_in_switch(struct tile tile, enum port_side side, struct port port)
{
    if (tile.row != 0 || port.bundle != BUNDLE_DMA || port.channel >= 2)
        return port;
    return (struct port){BUNDLE_SOUTH,
                         shim_dma_ports[side == SLAVE ? MM2S : S2MM][port.channel].south};
}

struct flow_end port_facing(struct flow_end end)
{
    static const struct {
        int columns, rows;
        enum bundle opposite;
    } steps[] = {
        {0, -1, BUNDLE_NORTH}, {-1, 0, BUNDLE_EAST}, {0, 1, BUNDLE_SOUTH}, {1, 0, BUNDLE_WEST}};
    unsigned side = (unsigned)end.port.bundle - BUNDLE_SOUTH;
    if (side >= G_N_ELEMENTS(steps))
        return end;
    struct tile tile = {(uint8_t)(end.tile.col + steps[side].columns),
                        (uint8_t)(end.tile.row + steps[side].rows)};
    return (struct flow_end){tile, {steps[side].opposite, end.port.channel}};
}

const char *bundle_name(enum bundle bundle)
{
    static const char *const names[BUNDLE_COUNT] = {
        "Core", "DMA",  "FIFO", "South", "West",        "North",
        "East", "PLIO", "NOC",  "Trace", "TileControl",
    };
    return names[bundle];
}
