#include "model/ports.h"

#include <glib.h>

int port_index(const struct tile_spec *tile, enum port_side side, struct port port)
{
    struct port_range range = tile->ports->ranges[side][port.bundle];
    return port.channel < range.count ? (int)(range.first + port.channel) : -1;
}

struct port port_at(const struct tile_spec *tile, enum port_side side, unsigned index)
{
    for (enum bundle bundle = 0; bundle < BUNDLE_COUNT; bundle++) {
        struct port_range range = tile->ports->ranges[side][bundle];
        if (index - range.first < range.count)
            return (struct port){bundle, index - range.first};
    }
    return (struct port){BUNDLE_COUNT, 0};
}

struct port port_in_switch(const struct tile_spec *tile, enum port_side side, struct port port)
{
    if (tile->kind != TILE_SHIM || port.bundle != BUNDLE_DMA || port.channel >= tile->channels)
        return port;
    return (struct port){BUNDLE_SOUTH,
                         tile->ports->shim_dma[side == SLAVE ? MM2S : S2MM][port.channel].south};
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
