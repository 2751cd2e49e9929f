/* The devices, and what each kind of tile holds. */
#ifndef AIESIM_MODEL_DEVICE_H
#define AIESIM_MODEL_DEVICE_H

#include "model/generation.h"

#include <stdlib.h>

/* The widths of queue_repeat and lock_value, which all generations share. */
enum { MAX_REPEAT = 255, LOCK_MAX = 63 };

struct tile {
    uint8_t col, row;
};

/* Letter case is ignored. NULL if no device has that name. */
const struct device *device_find(const char *name);
/* The narrowest NPU of the generation with at least `columns`, or NULL. */
const struct device *device_for(const struct generation *generation, unsigned columns);

/* For reading addresses before a device is chosen: a generation's NPUs differ only in width. A file
 * that names no generation (NULL) is read as one of the oldest. */
static inline const struct device *npu_of(const struct generation *generation)
{
    return (generation ? generation : generations[0])->devices;
}

static inline enum tile_kind device_tile_kind(const struct device *device, unsigned row)
{
    return row == 0 ? TILE_SHIM : row <= device->mem_rows ? TILE_MEM : TILE_CORE;
}

static inline const struct tile_spec *device_tile(const struct device *device, unsigned row)
{
    return device->generation->tiles[device_tile_kind(device, row)];
}

static inline bool device_has_tile(const struct device *device, struct tile tile)
{
    return tile.col < device->columns && tile.row < device->rows;
}

/* For tables with an entry for each tile of the device. */
static inline size_t tile_slots(const struct device *device)
{
    return (size_t)device->columns * device->rows;
}

static inline size_t tile_slot(const struct device *device, struct tile tile)
{
    return (size_t)tile.col * device->rows + tile.row;
}

static inline struct tile tile_in(unsigned col, unsigned row)
{
    return (struct tile){(uint8_t)col, (uint8_t)row};
}

static inline int tile_distance(struct tile a, struct tile b)
{
    return abs(a.col - b.col) + abs(a.row - b.row);
}

static inline bool tile_equal(struct tile a, struct tile b)
{
    return a.col == b.col && a.row == b.row;
}

/* A bit for each BD that the channel may use. */
static inline uint64_t channel_bds(const struct tile_spec *tile, unsigned channel)
{
    unsigned count = tile->bds >> tile->splits_bds;
    return ((UINT64_C(1) << count) - 1) << (channel & tile->splits_bds) * count;
}

static inline bool channel_reaches_bd(const struct tile_spec *tile, unsigned channel, unsigned bd)
{
    return bd < MAX_BDS && channel_bds(tile, channel) >> bd & 1;
}

static inline const char *direction_name(enum direction direction)
{
    return direction == S2MM ? "S2MM" : "MM2S";
}

/* "shim 0,0", "mem 0,1", "core 0,2" */
struct tile_text {
    char text[16];
};
struct tile_text tile_text(const struct device *device, struct tile tile);

/* A mem tile's DMA sees three windows, each as large as its memory and its locks (AM020, table 12).
 */
enum mem_window { WINDOW_WEST, WINDOW_OWN, WINDOW_EAST };

/* The window in which a tile's DMA sees another tile: 0 where it has only one, -1 if in none. */
int dma_window_on(const struct device *device, struct tile tile, struct tile other);

static inline unsigned default_controller_id(const struct device *device, unsigned row)
{
    return device->generation->controller_ids[row % NPU_MAX_ROWS];
}

#endif
