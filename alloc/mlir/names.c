#include "alloc/mlir/names.h"

#include <string.h>

static uint64_t mix(uint64_t hash, const char *text, size_t size)
{
    uint64_t word = 0;
    memcpy(&word, text, size);
    hash = (hash ^ word) * 0x9E3779B97F4A7C15U;
    return hash ^ hash >> 32;
}

/* The last piece may overlap the one before it. */
static uint32_t hash_text(const char *text, size_t length)
{
    uint64_t hash = length;
    if (length >= 8) {
        for (size_t i = 0; i + 8 < length; i += 8)
            hash = mix(hash, text + i, 8);
        return (uint32_t)(mix(hash, text + length - 8, 8) * 0x9E3779B97F4A7C15U >> 32);
    }
    if (length >= 4)
        return (uint32_t)mix(mix(hash, text, 4), text + length - 4, 4);
    for (size_t i = 0; i < length; i++)
        hash = mix(hash, text + i, 1);
    return (uint32_t)hash;
}

static inline struct name *find(const struct name_table *table, const char *text, size_t length,
                                uint32_t hash)
{
    struct name *name = table->count ? table->buckets[hash & (table->capacity - 1)] : NULL;
    while (name &&
           (name->hash != hash || name->length != length || memcmp(name->text, text, length) != 0))
        name = name->next;
    return name;
}

static void link_name(struct name_table *table, struct name *name)
{
    struct name **bucket = &table->buckets[name->hash & (table->capacity - 1)];
    name->next = *bucket;
    *bucket = name;
}

G_GNUC_NO_INLINE static void grow(struct arena *arena, struct name_table *table)
{
    struct name_table old = *table;
    table->capacity = old.capacity ? 4 * old.capacity : 64;
    table->buckets = ARENA_ARRAY(arena, struct name *, table->capacity);
    for (uint32_t i = 0; i < old.capacity; i++)
        for (struct name *name = old.buckets[i], *next; name; name = next) {
            next = name->next;
            link_name(table, name);
        }
}

struct name *names_find(const struct name_table *table, const char *text, size_t length)
{
    return find(table, text, length, hash_text(text, length));
}

struct name *names_intern(struct arena *arena, struct name_table *table, const char *text,
                          size_t length)
{
    uint32_t hash = hash_text(text, length);
    struct name *name = find(table, text, length, hash);
    if (name)
        return name;
    if (table->count == table->capacity)
        grow(arena, table);
    name = arena_alloc(arena, sizeof *name + length + 1);
    name->hash = hash;
    name->length = (uint32_t)length;
    memcpy(name->text, text, length);
    link_name(table, name);
    table->count++;
    return name;
}
