#include "model/device.h"

#include <glib.h>

const struct device *device_find(const char *name)
{
    FOR_EACH_DEVICE (device)
        if (g_ascii_strcasecmp(device->name, name) == 0)
            return device;
    return NULL;
}

const struct device *device_for(const struct generation *generation, unsigned columns)
{
    for (const struct device *device = generation->devices; device->is_npu; device++)
        if (device->columns >= columns)
            return device;
    return NULL;
}

struct tile_text tile_text(const struct device *device, struct tile tile)
{
    struct tile_text out;
    g_snprintf(out.text, sizeof out.text, "%s %u,%u", device_tile(device, tile.row)->name, tile.col,
               tile.row);
    return out;
}

int dma_window_on(const struct device *device, struct tile tile, struct tile other)
{
    bool is_mem = device_tile_kind(device, tile.row) == TILE_MEM;
    int window = WINDOW_OWN + other.col - tile.col;
    if (tile_equal(tile, other))
        return is_mem ? WINDOW_OWN : 0;
    return is_mem && other.row == tile.row && window >= WINDOW_WEST && window <= WINDOW_EAST
               ? window
               : -1;
}
