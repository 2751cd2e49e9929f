#include "alloc/mlir/names.h"

#include <string.h>

static uint32_t hash_text(const char *text, size_t length)
{
    uint64_t hash = length;
    for (; length >= 8; text += 8, length -= 8) {
        uint64_t word;
        memcpy(&word, text, 8);
        hash = (hash ^ word) * 0x9E3779B97F4A7C15U;
        hash ^= hash >> 32;
    }
    for (size_t i = 0; i < length; i++)
        hash = hash * 131 + (uint8_t)text[i];
    return (uint32_t)(hash * 0x9E3779B97F4A7C15U >> 32);
}

static struct name *find(const struct name_table *table, const char *text, size_t length,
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

static void grow(struct arena *arena, struct name_table *table)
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
