/* Small numbers that name what acts in an NPU, and its locks. Both fit as table indices. */
#ifndef AIESIM_MODEL_ACTOR_H
#define AIESIM_MODEL_ACTOR_H

#include "model/device.h"

typedef uint16_t actor_id;
typedef uint16_t lock_id;

enum actor_kind { ACTOR_CHANNEL, ACTOR_CORE, ACTOR_CONTROL_PORT, ACTOR_CONTROLLER, ACTOR_FAR_END };

enum {
    TILE_LIMIT = 64,
    CORE_SLOT = 2 * MAX_CHANNELS,
    CONTROL_PORT_SLOT,
    CONTROLLER = 15,
    FAR_END_BIT = TILE_LIMIT * 16, /* with a channel: whatever a scenario puts at its other end */
    ACTOR_LIMIT = 2 * FAR_END_BIT,
    NO_ACTOR = 0xFFFF,
    LOCK_LIMIT = TILE_LIMIT * MAX_LOCKS,
    NO_LOCK = 0xFFFF,
};

static inline unsigned tile_index(struct tile tile)
{
    return (unsigned)tile.col << 3 | tile.row;
}

static inline struct tile tile_at(unsigned index)
{
    return (struct tile){(uint8_t)(index >> 3 & 7), (uint8_t)(index & 7)};
}

static inline actor_id channel_actor(struct tile tile, enum direction direction, unsigned channel)
{
    return (actor_id)(tile_index(tile) << 4 | (direction * MAX_CHANNELS + channel));
}

static inline actor_id core_actor(struct tile tile)
{
    return (actor_id)(tile_index(tile) << 4 | CORE_SLOT);
}

static inline actor_id control_port_actor(struct tile tile)
{
    return (actor_id)(tile_index(tile) << 4 | CONTROL_PORT_SLOT);
}

static inline enum actor_kind actor_kind(actor_id actor)
{
    if (actor & FAR_END_BIT)
        return ACTOR_FAR_END;
    unsigned slot = actor & 15;
    return slot < CORE_SLOT            ? ACTOR_CHANNEL
           : slot == CORE_SLOT         ? ACTOR_CORE
           : slot == CONTROL_PORT_SLOT ? ACTOR_CONTROL_PORT
                                       : ACTOR_CONTROLLER;
}

static inline struct tile actor_tile(actor_id actor)
{
    return tile_at(actor >> 4);
}

static inline enum direction actor_direction(actor_id channel)
{
    return (channel & 15) < MAX_CHANNELS ? S2MM : MM2S;
}

static inline unsigned actor_channel(actor_id channel)
{
    return (channel & 15U) % MAX_CHANNELS;
}

static inline lock_id tile_lock(struct tile tile, unsigned index)
{
    return (lock_id)(tile_index(tile) * MAX_LOCKS + index);
}

static inline struct tile lock_tile(lock_id lock)
{
    return tile_at(lock / MAX_LOCKS);
}

static inline unsigned lock_index(lock_id lock)
{
    return lock % MAX_LOCKS;
}

/* "controller", "core 0,2", "shim 0,0 MM2S 1", "far end of shim 0,0 MM2S 1", "control port 0,2" */
struct actor_text {
    char text[40];
};
struct actor_text actor_text(const struct device *device, actor_id actor);
/* "lock 3 of tile 0,2", for a lock that has no name. */
struct actor_text lock_text(lock_id lock);

/* Reads that form in any letter case; a channel's first word may be left out. Returns the rest of
 * the text, or NULL if it does not start with an actor that some NPU has. */
const char *actor_parse(const char *text, actor_id *actor);

#endif
