/* Bytes, and which of them are known. Offsets are checked by the caller. */
#ifndef AIESIM_SIM_MEMORY_H
#define AIESIM_SIM_MEMORY_H

#include "model/actor.h"
#include "model/arena.h"

enum { WORD_KNOWN = 0xF, WORD_UNTOUCHED = 0x10 /* unknown, since nothing has written it */ };

struct memory {
    uint8_t *bytes;
    uint8_t *known; /* one entry a word, with a bit for each of its bytes */
    uint64_t size;
};

/* Every byte starts unknown. */
struct memory memory_create(struct arena *arena, uint64_t size);
void memory_write(struct memory *memory, uint64_t offset, const void *bytes, uint64_t size);
void memory_copy(struct memory *memory, uint64_t offset, const struct memory *source,
                 uint64_t source_offset, uint64_t size);
void memory_mark(struct memory *memory, uint64_t offset, uint64_t size, bool known);
bool memory_known(const struct memory *memory, uint64_t offset, uint64_t size);

/* The data memories of the array. Each is only as large as what has been touched, since a small
 * run would spend most of its time clearing the rest. */
struct tile_memories {
    struct arena *arena;
    const struct device *device;
    struct memory of[TILE_LIMIT];
};

static inline uint32_t tile_memory_bytes(const struct tile_memories *memories, struct tile tile)
{
    return device_tile(memories->device, tile.row)->memory_bytes;
}

void tile_memory_grow(struct tile_memories *memories, struct tile tile, uint64_t end);

/* It reaches at least to `end`, or to the end of the tile's memory. Growing moves its bytes. */
static inline struct memory *tile_memory_to(struct tile_memories *memories, struct tile tile,
                                            uint64_t end)
{
    struct memory *memory = &memories->of[tile_index(tile)];
    if (end > memory->size)
        tile_memory_grow(memories, tile, end);
    return memory;
}

static inline struct memory *tile_memory(struct tile_memories *memories, struct tile tile)
{
    return tile_memory_to(memories, tile, tile_memory_bytes(memories, tile));
}

#endif
