#include "model/arena.h"

#include <stdio.h>
#include <string.h>

enum { FIRST_BLOCK = 16 << 10, LARGEST_BLOCK = 1 << 20 };

struct arena_block {
    struct arena_block *next;
    uint64_t bytes[];
};

static void *add_block(struct arena *arena, size_t size)
{
    struct arena_block *block = g_malloc0(sizeof *block + size);
    block->next = arena->blocks;
    arena->blocks = block;
    arena->total += size;
    return block->bytes;
}

void *arena_alloc(struct arena *arena, size_t size)
{
    size = (size + 7) & ~(size_t)7;
    if (!arena->next || size > (size_t)(arena->end - arena->next)) {
        size_t block_size = CLAMP(arena->total, FIRST_BLOCK, LARGEST_BLOCK);
        if (size > block_size / 2)
            return add_block(arena, size);
        arena->next = add_block(arena, block_size);
        arena->end = arena->next + block_size;
    }
    void *bytes = arena->next;
    arena->next += size;
    return bytes;
}

void *arena_copy(struct arena *arena, const void *bytes, size_t size)
{
    void *copy = arena_alloc(arena, size);
    return size ? memcpy(copy, bytes, size) : copy;
}

char *arena_strndup(struct arena *arena, const char *text, size_t length)
{
    return memcpy(arena_alloc(arena, length + 1), text, length);
}

char *arena_strdup(struct arena *arena, const char *text)
{
    return arena_strndup(arena, text, strlen(text));
}

char *arena_vprintf(struct arena *arena, const char *format, va_list args)
{
    g_autofree char *text = g_strdup_vprintf(format, args);
    return arena_strdup(arena, text);
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text = arena_vprintf(arena, format, args);
    va_end(args);
    return text;
}

void arena_free(struct arena *arena)
{
    while (arena->blocks) {
        struct arena_block *next = arena->blocks->next;
        g_free(arena->blocks);
        arena->blocks = next;
    }
    *arena = (struct arena){0};
}

void *vec_grow(struct arena *arena, void *items, size_t *capacity, size_t item_size)
{
    size_t old = *capacity;
    *capacity = old ? 2 * old : 4;
    void *grown = arena_alloc(arena, *capacity * item_size);
    return old ? memcpy(grown, items, old * item_size) : grown;
}
