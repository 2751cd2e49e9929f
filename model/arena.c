#include "model/arena.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

enum {
    FIRST_BLOCK = 16 << 10,
    MAPPED_BLOCK = 128 << 10, /* from here on, page faults cost more than asking for all pages */
    HUGE_PAGE = 2 << 20,
    BREAK_EVEN = 256 << 10, /* small pages for this much cost as much as one huge page */
    BLOCK_SIZES = 8,        /* the powers of two from FIRST_BLOCK to HUGE_PAGE */
#ifdef __SANITIZE_ADDRESS__
    MOST_SPARE_BYTES = 0, /* so that a use after free is seen */
#else
    MOST_SPARE_BYTES = 16 << 20, /* the runs of a full array that are alive at once */
#endif
};

struct arena_block {
    struct arena_block *next;
    size_t size; /* with this header */
    size_t used; /* of `bytes`; the rest are still zero */
    uint64_t bytes[];
};

/* A verdict makes and frees up to thousands of runs, so each thread keeps the blocks it frees. */
struct spare_blocks {
    struct arena_block *by_size[BLOCK_SIZES];
    size_t bytes;
    size_t mapped; /* in blocks that are less than a huge page, so far */
    char *uncut;   /* what is left of the huge page that those are cut from */
    size_t uncut_size;
};

static void release(struct arena_block *block)
{
    if (block->size >= MAPPED_BLOCK)
        munmap(block, block->size);
    else
        g_free(block);
}

static void release_spares(void *context)
{
    struct spare_blocks *spares = context;
    for (unsigned i = 0; i < BLOCK_SIZES; i++)
        for (struct arena_block *block; (block = spares->by_size[i]); release(block))
            spares->by_size[i] = block->next;
    if (spares->uncut_size)
        munmap(spares->uncut, spares->uncut_size);
    g_free(spares);
}

static struct spare_blocks *thread_spares(void)
{
    static GPrivate key = G_PRIVATE_INIT(release_spares);
    struct spare_blocks *spares = g_private_get(&key);
    if (!spares)
        g_private_set(&key, spares = g_new0(struct spare_blocks, 1));
    return spares;
}

static struct arena_block **spare_list(struct spare_blocks *spares, size_t size)
{
    return &spares->by_size[g_bit_storage(size / FIRST_BLOCK) - 1];
}

static void *map_pages(size_t size)
{
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | (size < HUGE_PAGE ? MAP_POPULATE : 0), -1, 0);
    if (pages == MAP_FAILED)
        g_error("out of memory");
    if (size >= HUGE_PAGE)
        madvise(pages, size, MADV_HUGEPAGE);
    return pages;
}

static void *new_block(struct spare_blocks *spares, size_t size)
{
    if (size < MAPPED_BLOCK)
        return g_malloc0(size);
    if (size >= HUGE_PAGE || (spares->mapped += size) <= BREAK_EVEN)
        return map_pages(size);
    if (spares->uncut_size < size) {
        if (spares->uncut_size)
            munmap(spares->uncut, spares->uncut_size);
        spares->uncut = map_pages(spares->uncut_size = HUGE_PAGE);
    }
    return spares->uncut + (spares->uncut_size -= size);
}

/* Puts a zeroed block of at least `size` bytes, its header included, at `link`. */
static struct arena_block *add_block(struct arena *arena, struct arena_block **link, size_t size)
{
    size = size > HUGE_PAGE ? (size + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE
                            : (size_t)1 << g_bit_storage(MAX(size, FIRST_BLOCK) - 1);
    struct spare_blocks *spares = thread_spares();
    struct arena_block *block = size <= HUGE_PAGE ? *spare_list(spares, size) : NULL;
    if (block) {
        *spare_list(spares, size) = block->next;
        spares->bytes -= size;
        memset(block->bytes, 0, block->used);
    } else {
        block = new_block(spares, size);
    }
    *block = (struct arena_block){*link, size, 0};
    arena->total += size;
    return *link = block;
}

/* The first block is the one that is being filled. */
static void close_block(struct arena *arena)
{
    if (arena->next)
        arena->blocks->used = (size_t)(arena->next - (char *)arena->blocks->bytes);
}

static G_GNUC_NO_INLINE void *alloc_in_new_block(struct arena *arena, size_t size)
{
    size_t usual = arena->total < HUGE_PAGE / 2 ? MAX(arena->total, FIRST_BLOCK) : HUGE_PAGE;
    size_t needed = sizeof(struct arena_block) + size;
    if (needed > usual / 2) {
        struct arena_block *own =
            add_block(arena, arena->next ? &arena->blocks->next : &arena->blocks, needed);
        own->used = size;
        return own->bytes;
    }
    close_block(arena);
    struct arena_block *block = add_block(arena, &arena->blocks, usual);
    arena->next = (char *)block->bytes + size;
    arena->end = (char *)block + block->size;
    return block->bytes;
}

void *arena_alloc(struct arena *arena, size_t size)
{
    size = (size + 7) & ~(size_t)7;
    if (!arena->next || size > (size_t)(arena->end - arena->next))
        return alloc_in_new_block(arena, size);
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

void arena_adopt(struct arena *arena, struct arena *other)
{
    close_block(other);
    struct arena_block **link = arena->next ? &arena->blocks->next : &arena->blocks;
    for (struct arena_block *block; (block = other->blocks); *link = block) {
        other->blocks = block->next;
        block->next = *link;
    }
    arena->total += other->total;
    *other = (struct arena){0};
}

void arena_free(struct arena *arena)
{
    close_block(arena);
    for (struct arena_block *block; (block = arena->blocks);) {
        arena->blocks = block->next;
        struct spare_blocks *spares = thread_spares();
        if (block->size > HUGE_PAGE || spares->bytes + block->size > MOST_SPARE_BYTES) {
            release(block);
            continue;
        }
        block->next = *spare_list(spares, block->size);
        *spare_list(spares, block->size) = block;
        spares->bytes += block->size;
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
