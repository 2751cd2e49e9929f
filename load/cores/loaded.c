#include "load/cores/loaded.h"

#include "model/pattern.h"
#include "model/rng.h"

#include <string.h>

/* The longest block write that is taken for parameters. */
enum { MOST_PARAMETERS_AT_ONCE = 32 };

struct loaded_array *loaded_array_create(struct arena *arena, const struct device *device)
{
    struct loaded_array *array = ARENA_NEW(arena, struct loaded_array);
    array->arena = arena;
    array->binaries.device = device;
    return array;
}

struct loaded_tile *loaded_tile_at(struct loaded_array *array, struct tile tile)
{
    struct loaded_tile **place = &array->tiles[tile_index(tile)];
    return *place ? *place : (*place = ARENA_NEW(array->arena, struct loaded_tile));
}

void ranges_add(struct arena *arena, struct code_ranges *ranges, struct code_range range)
{
    size_t first = VEC_INDEX(other, *ranges, other->end > range.first);
    size_t end = first;
    for (; end < ranges->count && ranges->items[end].first < range.end; end++)
        range = (struct code_range){MIN(range.first, ranges->items[end].first),
                                    MAX(range.end, ranges->items[end].end)};
    size_t later = ranges->count - end;
    if (end == first)
        (void)VEC_ADD(arena, *ranges);
    memmove(&ranges->items[first + 1], &ranges->items[end], later * sizeof range);
    ranges->items[first] = range;
    ranges->count = first + 1 + later;
}

/* From the first word that a BD moves, in any of its iterations, to the last. */
static struct code_range bd_range(const struct tile_spec *spec, const uint32_t *bd)
{
    struct pattern pattern = pattern_decode(spec, bd, 0, false);
    pattern.base = bd_get(spec, bd, BD_ADDRESS);
    uint64_t last =
        pattern_last(&pattern, pattern.length) +
        (uint64_t)bd_get(spec, bd, BD_ITERATION_WRAP) * (bd_get(spec, bd, BD_ITERATION_STEP) + 1);
    return (struct code_range){4 * (uint32_t)pattern.base,
                               (uint32_t)MIN(4 * (last + 1), CORE_WINDOW_BYTES)};
}

static void write_bd(struct loaded_array *array, struct loaded_tile *tile, struct reg reg,
                     struct stores stores, bool in_sequence)
{
    static const enum bd_field telling[] = {BD_ADDRESS, BD_LENGTH, BD_ACQUIRE_LOCK,
                                            BD_RELEASE_LOCK};
    const struct tile_spec *spec = array->binaries.device->generation->tiles[TILE_CORE];
    uint32_t *bd = tile->bds[reg.index];
    bd_store(spec, bd, reg.word, stores);
    if (!bd_get(spec, bd, BD_VALID) || !bd_get(spec, bd, BD_LENGTH))
        return;
    ranges_add(array->arena, &tile->moved, bd_range(spec, bd));
    uint64_t hash = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(telling) && !in_sequence; i++)
        hash = hash_mix(hash, bd_get(spec, bd, telling[i]));
    tile->bd_hash += hash;
}

static void write_parameters(struct loaded_array *array, struct loaded_tile *tile,
                             const struct insn *insn)
{
    struct stores stores = insn_stores(insn);
    uint32_t offset = address_offset(insn->address), count = MAX(stores.count, 1);
    if (count > MOST_PARAMETERS_AT_ONCE) {
        ranges_add(array->arena, &tile->overwritten,
                   (struct code_range){offset, offset + 4 * count});
        return;
    }
    for (uint32_t i = 0; i < count; i++, offset += 4) {
        bool is_new = offset < CORE_WINDOW_BYTES,
             is_whole = stores.count && stores.mask == UINT32_MAX;
        uint32_t value = is_whole ? stores.words[i] : 0;
        VEC_FOR (word, tile->words)
            if (word->offset == offset) {
                tile->changes += !is_whole || word->last_value != value;
                word->last_value = value;
                is_new = false;
            }
        if (is_new && tile->words.count < MAX_PARAMETERS)
            *VEC_ADD(array->arena, tile->words) =
                (struct written_word){offset, value, value, is_whole};
        else if (is_new)
            ranges_add(array->arena, &tile->overwritten, (struct code_range){offset, offset + 4});
    }
}

static bool changes_program(const struct core_binary *binary, struct reg reg, struct stores stores)
{
    return !binary || 4 * ((uint64_t)reg.index + stores.count) > binary->text_size ||
           memcmp(binary->text + (size_t)4 * reg.index, stores.words, (size_t)4 * stores.count) !=
               0;
}

void loaded_array_write(struct loaded_array *array, const struct insn *insn, bool in_sequence)
{
    const struct device *device = array->binaries.device;
    struct tile at = address_tile(insn->address);
    struct stores stores = insn_stores(insn);
    if ((!stores.count && insn->op != OP_UPDATE) || !device_has_tile(device, at) ||
        device_tile_kind(device, at.row) != TILE_CORE)
        return;
    struct loaded_tile *tile = loaded_tile_at(array, at);
    const struct core_binary *binary = array->binaries.of[tile_index(at)];
    struct reg reg = reg_at(device, insn->address);
    /* A tile whose core never runs may still hold a neighbour's parameters. */
    bool is_late = in_sequence && (tile->is_enabled || !binary || !binary->text_size);
    if (reg.kind == REG_BD && stores.count)
        write_bd(array, tile, reg, stores, in_sequence);
    else if (reg.kind == REG_CORE_CONTROL && stores.count)
        tile->is_enabled |=
            (*stores.words & stores.mask & device_tile(device, at.row)->core_enable) != 0;
    else if (reg.kind == REG_CASCADE_CONTROL && stores.count)
        tile->cascade_control = *stores.words;
    else if (reg.kind == REG_DATA_MEMORY && is_late)
        write_parameters(array, tile, insn);
    else if (reg.kind != REG_PROGRAM_MEMORY || !in_sequence || !tile->is_enabled)
        core_binaries_write(&array->binaries, array->arena, insn);
    else if (!tile->replaced && changes_program(binary, reg, stores))
        tile->replaced = insn;
}

static struct code_range in_window(struct code_range range, enum core_window window)
{
    uint32_t start = CORE_DATA_START + window * CORE_WINDOW_BYTES;
    return (struct code_range){start + range.first, start + MIN(range.end, CORE_WINDOW_BYTES)};
}

static void add_window(struct arena *arena, struct code_setting *setting,
                       const struct loaded_tile *tile, enum core_window window,
                       struct parameter_values *values)
{
    VEC_FOR (buffer, *(tile->named.count ? &tile->named : &tile->moved))
        if (setting->buffers.count < MAX_CODE_BUFFERS / 2)
            *VEC_ADD(arena, setting->buffers) = in_window(*buffer, window);
    VEC_FOR (word, tile->words) {
        size_t index = setting->parameters.count;
        if (index == MAX_PARAMETERS)
            return;
        *VEC_ADD(arena, setting->parameters) =
            in_window((struct code_range){word->offset, 0}, window).first;
        values->words[index] = word->value;
        values->known |= (uint64_t)word->is_known << index;
    }
}

struct code_setting *setting_of(struct loaded_array *array, struct tile at, bool with_neighbours,
                                struct parameter_values *values)
{
    const struct device *device = array->binaries.device;
    const struct loaded_tile *own = loaded_tile_at(array, at);
    struct code_setting *setting = ARENA_NEW(array->arena, struct code_setting);
    setting->isa = device->generation->isa;
    setting->binary = array->binaries.of[tile_index(at)];
    setting->lists_all_buffers = own->named.count && own->named.count < MAX_CODE_BUFFERS / 2;
    *values = (struct parameter_values){0};
    add_window(array->arena, setting, own, CORE_OWN, values);
    struct tile tile;
    for (enum core_window window = 0; with_neighbours && window < CORE_OWN; window++)
        if (core_window_tile(device, at, window, &tile))
            add_window(array->arena, setting, loaded_tile_at(array, tile), window, values);
    VEC_FOR (range, own->moved)
        *VEC_ADD(array->arena, setting->shared) = in_window(*range, CORE_OWN);
    VEC_FOR (range, own->overwritten)
        *VEC_ADD(array->arena, setting->shared) = in_window(*range, CORE_OWN);
    return setting;
}
