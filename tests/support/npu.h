/* The tiles of the real NPUs, for tests whose addresses and figures are written out. */
#ifndef AIESIM_TESTS_SUPPORT_NPU_H
#define AIESIM_TESTS_SUPPORT_NPU_H

#include "model/device.h"

#define REAL_NPU npu_of(&aie2p)
#define SHIM_SPEC (aie2p.tiles[TILE_SHIM])
#define MEM_SPEC (aie2p.tiles[TILE_MEM])
#define CORE_SPEC (aie2p.tiles[TILE_CORE])

static inline const struct tile_spec *spec_at(struct tile tile)
{
    return device_tile(REAL_NPU, tile.row);
}

#endif
