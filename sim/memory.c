#include "sim/memory.h"

#include <string.h>

struct memory memory_create(struct arena *arena, uint64_t size)
{
    uint64_t words = (size + 3) / 4;
    return (struct memory){arena_alloc(arena, words * 4), arena_alloc(arena, words), size};
}

void tile_memory_grow(struct tile_memories *memories, struct tile tile, uint64_t end)
{
    struct memory *memory = &memories->of[tile_index(tile)];
    uint64_t size = MIN(2 * end / 4 * 4, tile_memory_bytes(memories, tile));
    if (size <= memory->size)
        return;
    struct memory grown = memory_create(memories->arena, size);
    if (memory->size) {
        memcpy(grown.bytes, memory->bytes, memory->size);
        memcpy(grown.known, memory->known, memory->size / 4);
    }
    *memory = grown;
}

void memory_write(struct memory *memory, uint64_t offset, const void *bytes, uint64_t size)
{
    memcpy(memory->bytes + offset, bytes, size);
    memory_mark(memory, offset, size, true);
}

static void mark_byte(struct memory *memory, uint64_t offset, bool known)
{
    unsigned bit = 1U << offset % 4;
    uint8_t *entry = &memory->known[offset / 4];
    *entry = (uint8_t)(known ? *entry | bit : *entry & ~bit);
}

void memory_copy(struct memory *memory, uint64_t offset, const struct memory *source,
                 uint64_t source_offset, uint64_t size)
{
    memory_write(memory, offset, source->bytes + source_offset, size);
    if (!memory_known(source, source_offset, size))
        for (uint64_t i = 0; i < size; i++)
            mark_byte(memory, offset + i, memory_known(source, source_offset + i, 1));
}

void memory_mark(struct memory *memory, uint64_t offset, uint64_t size, bool known)
{
    uint64_t end = offset + size;
    while (offset < end && offset % 4)
        mark_byte(memory, offset++, known);
    while (offset < end && end % 4)
        mark_byte(memory, --end, known);
    memset(memory->known + offset / 4, known ? WORD_KNOWN : 0, (end - offset) / 4);
}

bool memory_known(const struct memory *memory, uint64_t offset, uint64_t size)
{
    uint64_t end = offset + size;
    for (; offset < end && offset % 4; offset++)
        if (!(memory->known[offset / 4] >> offset % 4 & 1))
            return false;
    const uint8_t *known = memory->known + offset / 4;
    uint64_t words = (end - offset) / 4;
    unsigned rest = (1U << (end - offset) % 4) - 1;
    /* All are like the first if each is like the next. */
    return (!words || (*known == WORD_KNOWN && memcmp(known, known + 1, words - 1) == 0)) &&
           (!rest || (known[words] & rest) == rest);
}
