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
void memory_mark(struct memory *memory, uint64_t offset, uint64_t size, bool known);
bool memory_known(const struct memory *memory, uint64_t offset, uint64_t size);

/* The data memories of the array, each made when it is first touched. */
struct tile_memories {
    struct arena *arena;
    struct memory of[TILE_LIMIT];
};

static inline struct memory *tile_memory(struct tile_memories *memories, struct tile tile)
{
    struct memory *memory = &memories->of[tile_index(tile)];
    if (!memory->bytes)
        *memory = memory_create(memories->arena, tile_specs[npu_tile_kind(tile.row)].memory_bytes);
    return memory;
}

#endif
