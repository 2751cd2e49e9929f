#include "model/actor.h"

#include <glib.h>
#include <stdio.h>
#include <string.h>

struct actor_text actor_text(const struct device *device, actor_id actor)
{
    struct actor_text out;
    struct tile tile = actor_tile(actor);
    enum actor_kind kind = actor_kind(actor);
    if (kind == ACTOR_CONTROLLER)
        snprintf(out.text, sizeof out.text, "controller");
    else if (kind == ACTOR_CORE || kind == ACTOR_CONTROL_PORT)
        snprintf(out.text, sizeof out.text, "%s %u,%u",
                 kind == ACTOR_CORE ? "core" : "control port", tile.col, tile.row);
    else
        snprintf(out.text, sizeof out.text, "%s%s %u,%u %s %u",
                 kind == ACTOR_FAR_END ? "far end of " : "", device_tile(device, tile.row)->name,
                 tile.col, tile.row, direction_name(actor_direction(actor)), actor_channel(actor));
    return out;
}

struct actor_text lock_text(lock_id lock)
{
    struct actor_text out;
    struct tile tile = lock_tile(lock);
    snprintf(out.text, sizeof out.text, "lock %u of tile %u,%u", lock_index(lock), tile.col,
             tile.row);
    return out;
}

static bool take_word(const char **text, const char *word)
{
    const char *at = *text + strspn(*text, " \t");
    if (g_ascii_strncasecmp(at, word, strlen(word)) != 0)
        return false;
    *text = at + strlen(word);
    return true;
}

static bool take_digit(const char **text, unsigned limit, uint8_t *digit)
{
    const char *at = *text + strspn(*text, " \t");
    if (!g_ascii_isdigit(at[0]) || g_ascii_isdigit(at[1]) || (unsigned)(at[0] - '0') >= limit)
        return false;
    *digit = (uint8_t)(at[0] - '0');
    *text = at + 1;
    return true;
}

static bool take_tile(const char **text, struct tile *tile)
{
    return take_digit(text, NPU_MAX_COLUMNS, &tile->col) && take_word(text, ",") &&
           take_digit(text, NPU_MAX_ROWS, &tile->row);
}

static const char *parse_on(const struct device *device, const char *text, actor_id *actor)
{
    struct tile tile;
    if (take_word(&text, "controller")) {
        *actor = CONTROLLER;
        return text;
    }
    if (take_word(&text, "control port")) {
        if (!take_tile(&text, &tile))
            return NULL;
        *actor = control_port_actor(tile);
        return text;
    }
    bool far = take_word(&text, "far end of");
    enum tile_kind named = 0;
    while (named < TILE_KINDS && !take_word(&text, device->generation->tiles[named]->name))
        named++;
    if (!take_tile(&text, &tile) ||
        (named < TILE_KINDS && named != device_tile_kind(device, tile.row)))
        return NULL;
    bool sends = take_word(&text, "MM2S");
    if (!sends && !take_word(&text, "S2MM")) {
        *actor = core_actor(tile);
        return named == TILE_CORE && !far ? text : NULL;
    }
    uint8_t channel;
    if (!take_digit(&text, device_tile(device, tile.row)->channels, &channel))
        return NULL;
    *actor =
        (actor_id)(channel_actor(tile, sends ? MM2S : S2MM, channel) | (far ? FAR_END_BIT : 0));
    return text;
}

const char *actor_parse(const char *text, actor_id *actor)
{
    const char *rest = NULL;
    FOR_EACH_GENERATION (generation)
        rest = rest ? rest : parse_on(generation->devices, text, actor);
    return rest;
}
