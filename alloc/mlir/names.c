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
static inline uint32_t hash_text(const char *text, size_t length)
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

/* The slot of that name, or the empty one where it belongs. */
static inline struct name_slot *find(const struct name_table *table, const char *text,
                                     size_t length, uint32_t hash)
{
    for (uint32_t at = hash;; at++) {
        struct name_slot *slot = &table->slots[at & (table->capacity - 1)];
        if (!slot->name || (slot->hash == hash && slot->name->length == length &&
                            memcmp(slot->name->text, text, length) == 0))
            return slot;
    }
}

G_GNUC_NO_INLINE static void grow(struct arena *arena, struct name_table *table)
{
    struct name_table old = *table;
    table->capacity = old.capacity ? 4 * old.capacity : 64;
    table->slots = ARENA_ARRAY(arena, struct name_slot, table->capacity);
    for (uint32_t i = 0; i < old.capacity; i++) {
        uint32_t at = old.slots[i].hash;
        while (old.slots[i].name && table->slots[at & (table->capacity - 1)].name)
            at++;
        if (old.slots[i].name)
            table->slots[at & (table->capacity - 1)] = old.slots[i];
    }
}

struct name *names_find(const struct name_table *table, const char *text, size_t length)
{
    return table->count ? find(table, text, length, hash_text(text, length))->name : NULL;
}

struct name *names_intern(struct arena *arena, struct name_table *table, const char *text,
                          size_t length)
{
    if (table->count == table->capacity / 4 * 3)
        grow(arena, table);
    uint32_t hash = hash_text(text, length);
    struct name_slot *slot = find(table, text, length, hash);
    if (!slot->name) {
        *slot =
            (struct name_slot){hash, arena_alloc(arena, offsetof(struct name, text) + length + 1)};
        slot->name->length = (uint32_t)length;
        memcpy(slot->name->text, text, length);
        table->count++;
    }
    return slot->name;
}
