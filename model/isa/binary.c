#include "model/isa/binary.h"

#include "model/registers.h"

#include <string.h>

static bool is_core_tile(const struct device *device, struct tile tile)
{
    return device_has_tile(device, tile) && device_tile_kind(device, tile.row) == TILE_CORE;
}

void core_binary_put_text(struct core_binary *binary, struct arena *arena, uint32_t address,
                          const void *bytes, uint32_t size)
{
    uint32_t end = address + size;
    if (!size)
        return;
    if (end > binary->text_capacity) {
        binary->text_capacity = MAX(end, 2 * binary->text_capacity);
        uint8_t *larger = arena_alloc(arena, binary->text_capacity);
        if (binary->text)
            memcpy(larger, binary->text, binary->text_size);
        binary->text = larger;
    }
    memcpy(binary->text + address, bytes, size);
    binary->text_size = MAX(binary->text_size, end);
}

void core_binaries_write(struct core_binaries *binaries, struct arena *arena,
                         const struct insn *insn)
{
    struct stores stores = insn_stores(insn);
    if (!stores.count || !stores.mask)
        return;
    struct tile tile = address_tile(insn->address);
    struct reg reg = reg_at(binaries->device, insn->address);
    bool is_text = reg.kind == REG_PROGRAM_MEMORY;
    if (!is_core_tile(binaries->device, tile) || (!is_text && reg.kind != REG_DATA_MEMORY))
        return;
    uint32_t offset = 4 * reg.index;
    struct core_binary **place = &binaries->of[tile_index(tile)];
    if (!*place)
        *place = arena_copy(arena, &(struct core_binary){.tile = tile}, sizeof **place);
    struct core_binary *binary = *place;
    uint32_t room = (is_text ? ISA_PROGRAM_BYTES : CORE_WINDOW_BYTES) - offset;
    uint32_t size = (uint32_t)MIN(UINT64_C(4) * stores.count, room);
    const uint8_t *bytes = (const uint8_t *)stores.words;
    /* aie-rt writes the odd bytes at the ends of a section under a mask. */
    if (stores.mask != UINT32_MAX) {
        uint32_t skipped = (uint32_t)__builtin_ctz(stores.mask) / 8;
        size = MIN(size, 4 - (uint32_t)__builtin_clz(stores.mask) / 8);
        size -= MIN(size, skipped);
        offset += skipped;
        bytes += skipped;
    }
    if (!is_text) {
        *VEC_ADD(arena, binary->data) = (struct data_segment){CORE_OWN_START + offset, size, bytes};
        return;
    }
    binary->origin = binary->origin ? binary->origin : insn->origin;
    core_binary_put_text(binary, arena, offset, bytes, size);
}

bool core_binary_has_code(const struct core_binary *binary)
{
    return binary && ANY_BELOW(i, binary->text_size, binary->text[i]);
}

/* How far the first bundles decode. Zeros decode in both, and say nothing. */
static uint32_t decodable_bytes(const struct core_binary *binary, const struct isa *isa)
{
    enum { ENOUGH = 256 };
    struct isa_bundle bundle;
    uint32_t at = 0;
    while (at < MIN(ENOUGH, binary->text_size) &&
           isa_decode(isa, binary->text + at, binary->text_size - at, &bundle, NULL) == ISA_DECODED)
        at += bundle.size;
    return at;
}

const struct generation *core_binary_generation(const struct core_binary *binary)
{
    const struct generation *best = *generations;
    FOR_EACH_GENERATION (generation)
        if (decodable_bytes(binary, generation->isa) > decodable_bytes(binary, best->isa))
            best = generation;
    return best;
}

const char *core_binary_function(const struct core_binary *binary, uint32_t address)
{
    VEC_FOR (symbol, binary->functions)
        if (symbol->address == address)
            return symbol->name;
    return NULL;
}

bool core_window_tile(const struct device *device, struct tile core, enum core_window window,
                      struct tile *tile)
{
    int col = core.col - (window == CORE_WEST);
    int row = core.row - (window == CORE_SOUTH) + (window == CORE_NORTH);
    *tile = tile_in((unsigned)col, (unsigned)row);
    return col >= 0 && is_core_tile(device, *tile);
}

bool core_address_tile(const struct device *device, struct tile core, uint32_t address,
                       struct tile *tile)
{
    uint32_t window = (address - CORE_DATA_START) / CORE_WINDOW_BYTES;
    return window < CORE_WINDOWS && core_window_tile(device, core, window, tile);
}

lock_id core_lock(const struct device *device, struct tile core, uint32_t number)
{
    struct tile tile;
    return core_window_tile(device, core, number / CORE_WINDOW_LOCKS, &tile)
               ? tile_lock(tile, number % CORE_WINDOW_LOCKS)
               : NO_LOCK;
}
