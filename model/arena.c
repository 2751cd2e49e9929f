#include "model/arena.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

enum { FIRST_BLOCK = 16 << 10, LARGEST_BLOCK = 1 << 20, HUGE_PAGE = 2 << 20 };

struct arena_block {
    struct arena_block *next;
    size_t mapped; /* its size if it is from mmap, else 0 */
    uint64_t bytes[];
};

static void *link_block(struct arena *arena, struct arena_block *block, size_t size)
{
    block->next = arena->blocks;
    arena->blocks = block;
    arena->total += size;
    return block->bytes;
}

static void *add_block(struct arena *arena, size_t size)
{
    return link_block(arena, g_malloc0(sizeof(struct arena_block) + size), size);
}

/* A large arena would spend a third of its time faulting in small pages. */
static void *add_huge_pages(struct arena *arena, size_t size)
{
    size = (size + sizeof(struct arena_block) + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
    struct arena_block *block =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (block == MAP_FAILED)
        g_error("out of memory");
    madvise(block, size, MADV_HUGEPAGE);
    block->mapped = size;
    return link_block(arena, block, size);
}

void *arena_alloc(struct arena *arena, size_t size)
{
    size = (size + 7) & ~(size_t)7;
    if (!arena->next || size > (size_t)(arena->end - arena->next)) {
        size_t block_size = CLAMP(arena->total, FIRST_BLOCK, LARGEST_BLOCK);
        if (size > block_size / 2)
            return size < HUGE_PAGE ? add_block(arena, size) : add_huge_pages(arena, size);
        bool is_huge = block_size == LARGEST_BLOCK;
        arena->next = is_huge ? add_huge_pages(arena, block_size) : add_block(arena, block_size);
        arena->end = arena->next + (is_huge ? HUGE_PAGE - sizeof(struct arena_block) : block_size);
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
        if (arena->blocks->mapped)
            munmap(arena->blocks, arena->blocks->mapped);
        else
            g_free(arena->blocks);
        arena->blocks = next;
    }
    *arena = (struct arena){0};
}

void arena_reset(struct arena *arena)
{
    if (arena->next && !arena->blocks->next) {
        char *first = (char *)arena->blocks->bytes;
        arena->next = memset(first, 0, (size_t)(arena->next - first));
        return;
    }
    size_t size = CLAMP(arena->total, FIRST_BLOCK, LARGEST_BLOCK);
    arena_free(arena);
    arena->next = add_block(arena, size);
    arena->end = arena->next + size;
}

void *vec_grow(struct arena *arena, void *items, size_t *capacity, size_t item_size)
{
    size_t old = *capacity;
    *capacity = old ? 2 * old : 4;
    void *grown = arena_alloc(arena, *capacity * item_size);
    return old ? memcpy(grown, items, old * item_size) : grown;
}
