/* The devices, and what each kind of tile holds. */
#ifndef AIESIM_MODEL_DEVICE_H
#define AIESIM_MODEL_DEVICE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum arch { ARCH_AIE2, ARCH_AIE2P };
enum tile_kind { TILE_SHIM, TILE_MEM, TILE_CORE, TILE_KINDS };
enum direction { S2MM, MM2S };

enum {
    NPU_MAX_COLUMNS = 8,
    NPU_ROWS = 6,
    MAX_CHANNELS = 6, /* each way */
    MAX_BDS = 48,
    MAX_LOCKS = 64,
    QUEUE_DEPTH = 4, /* waiting tasks; the running one has left the queue */
    MAX_REPEAT = 255,
    LOCK_MAX = 63,
};

struct device {
    const char *name;
    enum arch arch;
    uint8_t columns, rows, mem_rows;
    bool is_npu;               /* Versal parts can be compiled for, not simulated */
    uint64_t shim_dma_columns; /* a bit for each column whose shim has a DMA */
};

struct tile_spec {
    const char *name;
    uint8_t channels, bds, bd_words, locks, dimensions, banks;
    uint32_t memory_bytes;
};

struct tile {
    uint8_t col, row;
};

extern const struct tile_spec tile_specs[TILE_KINDS];
extern const struct device devices[];
extern const size_t device_count;

/* Letter case is ignored. NULL if no device has that name. */
const struct device *device_find(const char *name);
/* The narrowest NPU of `arch` with at least `columns`, or NULL. */
const struct device *device_for(enum arch arch, unsigned columns);

static inline enum tile_kind device_tile_kind(const struct device *device, unsigned row)
{
    return row == 0 ? TILE_SHIM : row <= device->mem_rows ? TILE_MEM : TILE_CORE;
}

static inline enum tile_kind npu_tile_kind(unsigned row)
{
    return row == 0 ? TILE_SHIM : row == 1 ? TILE_MEM : TILE_CORE;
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

static inline bool tile_equal(struct tile a, struct tile b)
{
    return a.col == b.col && a.row == b.row;
}

/* A bit for each BD. A mem tile gives its even channels the low half, and its odd ones the high. */
static inline uint64_t channel_bds(enum tile_kind kind, unsigned channel)
{
    if (kind != TILE_MEM)
        return (UINT64_C(1) << tile_specs[kind].bds) - 1;
    return ((UINT64_C(1) << MAX_BDS / 2) - 1) << (channel & 1) * MAX_BDS / 2;
}

static inline bool channel_reaches_bd(enum tile_kind kind, unsigned channel, unsigned bd)
{
    return bd < MAX_BDS && channel_bds(kind, channel) >> bd & 1;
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
struct tile_text npu_tile_text(struct tile tile);

/* Mem-tile channels 0 to 3 see three windows of memory and of locks; 4 and 5 only their own. */
enum mem_window { WINDOW_WEST, WINDOW_OWN, WINDOW_EAST };
enum { MEM_WINDOW_BYTES = 0x80000, MEM_NEIGHBOUR_CHANNELS = 4 };

/* The window in which a tile's DMA sees another tile: 0 where it has only one, -1 if in none. */
int dma_window_on(const struct device *device, struct tile tile, struct tile other);

/* The packet id that the compiler gives the tokens of a row. */
unsigned default_controller_id(unsigned row);

#endif
