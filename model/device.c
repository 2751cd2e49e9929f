#include "model/device.h"

#include <glib.h>

const struct tile_spec tile_specs[TILE_KINDS] = {
    /* name, channels, BDs, BD words, locks, dimensions, banks, memory */
    [TILE_SHIM] = {"shim", 2, 16, 8, 16, 3, 0, 0},
    [TILE_MEM] = {"mem", 6, 48, 8, 64, 4, 8, 512 << 10},
    [TILE_CORE] = {"core", 2, 16, 6, 16, 3, 4, 64 << 10},
};

#define NPU(name, arch, columns) name, arch, columns, NPU_ROWS, 1, true, (1U << (columns)) - 1

const struct device devices[] = {
    {NPU("npu1_1col", ARCH_AIE2, 1)},
    {NPU("npu1_2col", ARCH_AIE2, 2)},
    {NPU("npu1_3col", ARCH_AIE2, 3)},
    {NPU("npu1", ARCH_AIE2, 4)},
    {NPU("npu1_4col", ARCH_AIE2, 4)},
    /* Phoenix under its early names. Its streams count columns from the partition's first. */
    {NPU("npu", ARCH_AIE2, 5)},
    {NPU("ipu", ARCH_AIE2, 5)},
    {NPU("npu2_1col", ARCH_AIE2P, 1)},
    {NPU("npu2_2col", ARCH_AIE2P, 2)},
    {NPU("npu2_3col", ARCH_AIE2P, 3)},
    {NPU("npu2_4col", ARCH_AIE2P, 4)},
    {NPU("npu2_5col", ARCH_AIE2P, 5)},
    {NPU("npu2_6col", ARCH_AIE2P, 6)},
    {NPU("npu2_7col", ARCH_AIE2P, 7)},
    {NPU("npu2", ARCH_AIE2P, 8)},
    {"xcve2302", ARCH_AIE2, 17, 4, 1, false, 0xCCC},
    {"xcve2802", ARCH_AIE2, 38, 11, 2, false, 0xCC0C0C0CC},
    {"xcve3858", ARCH_AIE2P, 36, 7, 2, false, 0xFFFFFFFFF},
};
const size_t device_count = G_N_ELEMENTS(devices);

const struct device *device_find(const char *name)
{
    for (size_t i = 0; i < device_count; i++)
        if (g_ascii_strcasecmp(devices[i].name, name) == 0)
            return &devices[i];
    return NULL;
}

const struct device *device_for(enum arch arch, unsigned columns)
{
    for (size_t i = 0; i < device_count; i++)
        if (devices[i].is_npu && devices[i].arch == arch && devices[i].columns >= columns)
            return &devices[i];
    return NULL;
}

static struct tile_text kind_and_place(enum tile_kind kind, struct tile tile)
{
    struct tile_text out;
    g_snprintf(out.text, sizeof out.text, "%s %u,%u", tile_specs[kind].name, tile.col, tile.row);
    return out;
}

struct tile_text tile_text(const struct device *device, struct tile tile)
{
    return kind_and_place(device_tile_kind(device, tile.row), tile);
}

struct tile_text npu_tile_text(struct tile tile)
{
    return kind_and_place(npu_tile_kind(tile.row), tile);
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

unsigned default_controller_id(unsigned row)
{
    static const uint8_t ids[NPU_ROWS] = {15, 26, 27, 29, 30, 31};
    return ids[row % NPU_ROWS];
}
