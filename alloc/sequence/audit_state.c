#include "alloc/sequence/audit_state.h"

void adopt_static_programs(struct audit *audit, struct audit_tile *tile)
{
    struct lowering *lowering = audit->lowering;
    const struct static_tile *programs = static_tile(lowering->statics, audit->image, tile->tile);
    tile->static_bds = programs->held;
    for (bd_ids ids = programs->held; ids; ids &= ids - 1)
        memcpy(tile->words[__builtin_ctzll(ids)], programs->words[__builtin_ctzll(ids)],
               sizeof *tile->words);
    for (unsigned slot = 0; slot < TILE_CHANNELS; slot++) {
        const struct static_channel *program = &programs->channels[slot];
        struct audit_channel *channel = &tile->channels[slot];
        channel->static_pushes = program->pushes;
        channel->out_of_order = program->out_of_order;
        channel->endless = program->out_of_order ? 0 : program->endless;
        channel->endless_origin = program->origin;
        channel->caught_up |= audit->array_was_reset;
    }
}

/* Until its first load, a later dispatch runs on what the last load left. */
static void adopt_last_image(struct audit *audit, struct audit_tile *tile)
{
    struct lowering *lowering = audit->lowering;
    const struct image *last = program_image(lowering->sequence->program, audit->last_load->value);
    const struct static_tile *programs = static_tile(lowering->statics, last, tile->tile);
    tile->static_bds |= programs->held;
    for (unsigned slot = 0; slot < TILE_CHANNELS; slot++) {
        const struct static_channel *program = &programs->channels[slot];
        tile->channels[slot].static_pushes =
            MAX(tile->channels[slot].static_pushes, program->pushes);
        if (program->endless && !program->out_of_order) {
            tile->channels[slot].endless = program->endless;
            tile->channels[slot].endless_origin = program->origin;
        }
    }
}

struct audit_tile *audit_tile(struct audit *audit, struct tile at)
{
    const struct device *device = audit->lowering->device;
    struct audit_tile **tile = &audit->tiles[tile_slot(device, at)];
    if (*tile)
        return *tile;
    *tile = ARENA_NEW(audit->lowering->arena, struct audit_tile);
    (*tile)->tile = at;
    (*tile)->spec = device_tile(device, at.row);
    for (unsigned id = 0; id < MAX_BDS; id++)
        (*tile)->bds[id].task = NO_TASK;
    adopt_static_programs(audit, *tile);
    if (!audit->load && audit->last_load && audit->lowering->sequence->options.redispatched)
        adopt_last_image(audit, *tile);
    return *tile;
}

struct tile_constraints *audit_constraints(struct audit *audit, struct tile tile)
{
    struct tile_constraints **constraints =
        &audit->constraints[tile_slot(audit->lowering->device, tile)];
    if (!*constraints)
        *constraints = ARENA_NEW(audit->lowering->arena, struct tile_constraints);
    return *constraints;
}
